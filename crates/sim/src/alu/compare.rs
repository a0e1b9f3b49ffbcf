//! Comparisons and other tests.

use std::cmp::Ordering;

use super::{Formula, Inputs, Operation};
use crate::float::{Mode, is_signalling};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// The conditions, each at the index that is the set of outcomes for which it holds.
const CONDITIONS: [&str; 16] =
    ["F", "LT", "EQ", "LE", "GT", "LG", "GE", "O", "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "T"];

pub(super) fn find(stem: &str) -> Option<Operation> {
    Some(Operation::new(match stem.split_once('_').unwrap_or((stem, "")) {
        ("BITCMP0", _) => Formula::Test(|x| !chosen_bit(x)),
        ("BITCMP1", _) => Formula::Test(chosen_bit),
        ("CMP" | "CMPX", "CLASS") => Formula::Test(|x| x.bits[1] >> class(x) & 1 == 1),
        ("CMP" | "CMPX", "NE") => Formula::Compare(LESS | GREATER),
        ("CMP" | "CMPX" | "CMPK", condition) => {
            Formula::Compare(CONDITIONS.iter().position(|&known| known == condition)? as u8)
        }
        _ => return None,
    }))
}

pub(super) fn outcome(x: &Inputs<'_>) -> u8 {
    let floats = x.op.sources[0].format().is_some();
    match if floats { x.x().partial_cmp(&x.y()) } else { x.a().partial_cmp(&x.b()) } {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    }
}

fn chosen_bit(x: &Inputs<'_>) -> bool {
    x.bits[0] >> (x.bits[1] % u64::from(x.width())) & 1 == 1
}

/// The two kinds of NaN, then the eight kinds of number in ascending order.
fn class(x: &Inputs<'_>) -> u32 {
    let value = x.real(0, Mode::EXACT);
    if value.is_nan() {
        return u32::from(!is_signalling(value));
    }
    let magnitude = match value {
        0.0 => 0,
        _ if x.format().is_denormal(value) => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    if value.is_sign_negative() { 5 - magnitude } else { 6 + magnitude }
}
