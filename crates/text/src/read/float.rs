//! Float literals, in the spellings of every version of LLVM.

use wavelift_ir::{Result, Type, TypeKind, decimal_float, round_float};

use super::Reader;
use super::cursor::Cursor;
use super::scan::{hexadecimal, short_number};

/// The length of an `f64` in hexadecimal, as LLVM prints it.
const DOUBLE_LEN: usize = "0x".len() + 16;

#[inline(always)]
fn printed_double(text: &[u8]) -> Option<u64> {
    hexadecimal(text.strip_prefix(b"0x")?.first_chunk()?)
}

/// The bits and the length of the number that `text` starts with, if it is spelled as usual and `ty` holds it.
#[inline(always)]
pub(super) fn exact_float(text: &[u8], ty: Type) -> Option<(u64, usize)> {
    let (value, len) = match printed_double(text) {
        Some(bits) => (f64::from_bits(bits), DOUBLE_LEN),
        None => leading_decimal(text)?,
    };
    let (bits, is_exact) = round_float(ty, value);
    is_exact.then_some((bits, len))
}

/// Takes the bits of an `f64` in hexadecimal.
fn double_bits(cursor: &mut Cursor<'_>) -> Option<u64> {
    if let Some(bits) = printed_double(cursor.rest()).filter(|_| cursor.ends_name(DOUBLE_LEN)) {
        cursor.advance(DOUBLE_LEN);
        return Some(bits);
    }
    prefixed_bits(cursor, "0x", 64)
}

/// Takes `prefix` and a hexadecimal number of at most `width` bits.
fn prefixed_bits(cursor: &mut Cursor<'_>, prefix: &str, width: u32) -> Option<u64> {
    cursor.eat_keyword(|word| {
        let digits = word.strip_prefix(prefix).filter(|digits| !digits.starts_with('-'))?;
        u64::from_str_radix(digits, 16).ok().filter(|bits| bits.leading_zeros() >= 64 - width)
    })
}

/// The decimal number that `bytes` start with, and its length.
fn leading_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let is_numeric = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
    printed_decimal(bytes).filter(|&(_, len)| !bytes.get(len).is_some_and(is_numeric)).or_else(|| {
        let len = bytes.iter().take_while(|byte| is_numeric(byte)).count();
        Some((str::from_utf8(&bytes[..len]).ok()?.parse().ok()?, len))
    })
}

/// The same for the form `-1.234567e+01`, if its digits and its power of ten are both exact. Then only their product
/// or quotient is rounded.
fn printed_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 13] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let text: &[u8; 12] = bytes[sign..].first_chunk()?;
    let [unit @ b'0'..=b'9', b'.', .., b'e', direction @ (b'+' | b'-'), b'0', exponent @ b'0'..=b'9'] = *text
    else {
        return None;
    };
    let (fraction, 6) = short_number(&text[2..])? else { return None };
    let digits = f64::from(u32::from(unit - b'0') * 1_000_000 + fraction);
    let scale = i32::from(exponent - b'0') * if direction == b'+' { 1 } else { -1 } - 6;
    let power = POWERS.get(scale.unsigned_abs() as usize)?;
    let magnitude = if scale < 0 { digits / power } else { digits * power };
    Some((if sign == 0 { magnitude } else { -magnitude }, sign + text.len()))
}

/// Takes a decimal number, and gives its text too.
fn decimal<'a>(cursor: &mut Cursor<'a>) -> Option<(f64, &'a [u8])> {
    let rest = cursor.rest();
    let (value, len) = leading_decimal(rest).filter(|&(_, len)| cursor.ends_name(len))?;
    cursor.advance(len);
    Some((value, &rest[..len]))
}

/// Takes an infinity or a NaN that is spelled by name: `-inf`, `+qnan`, `+snan(0x1)`.
fn special(cursor: &mut Cursor<'_>, ty: Type) -> Option<u64> {
    let infinity = match cursor.peek() {
        b'+' => f64::INFINITY,
        b'-' => f64::NEG_INFINITY,
        _ => return None,
    };
    let infinity = round_float(ty, infinity).0;
    let quiet_bit = infinity.trailing_zeros() - 1;
    cursor.advance(1);
    let name = cursor.word();
    let mut payload = || {
        let payload = cursor.eat(b'(').then(|| prefixed_bits(cursor, "0x", quiet_bit))??;
        cursor.eat(b')').then_some(payload)
    };
    let fraction = match name {
        "inf" => 0,
        "qnan" => 1 << quiet_bit,
        "nan" => 1 << quiet_bit | payload()?,
        "snan" => payload().filter(|&payload| payload != 0)?,
        _ => return None,
    };
    Some(infinity | fraction)
}

/// Takes a number in metadata, where `is_single` says how bits are meant.
pub(super) fn number(cursor: &mut Cursor<'_>, is_single: bool) -> Option<f64> {
    if is_single && let Some(bits) = prefixed_bits(cursor, "f0x", 32) {
        return Some(f32::from_bits(bits as u32).into());
    }
    double_bits(cursor).map(f64::from_bits).or_else(|| Some(decimal(cursor)?.0))
}

impl Reader<'_> {
    /// Reads a literal of the scalar float type `ty`.
    pub(super) fn float_bits(&mut self, ty: Type) -> Result<u64> {
        let start = self.cursor;
        let cannot_hold = |how| start.invalid(format_args!("`{ty}` cannot hold this number{how}"));
        if let Some(bits) = double_bits(&mut self.cursor) {
            let (bits, is_exact) = round_float(ty, f64::from_bits(bits));
            return if is_exact { Ok(bits) } else { Err(cannot_hold(" exactly")) };
        }
        if let Some((value, text)) = decimal(&mut self.cursor) {
            return match round_float(ty, value) {
                (bits, true) => Ok(bits),
                _ => decimal_float(ty, &String::from_utf8_lossy(text)).ok_or_else(|| cannot_hold("")),
            };
        }
        let prefixes: &[&str] = match ty.kind() {
            TypeKind::F16 => &["0xH", "f0x"],
            TypeKind::BF16 => &["0xR", "f0x"],
            _ => &["f0x"],
        };
        let own_bits = prefixes.iter().find_map(|prefix| prefixed_bits(&mut self.cursor, prefix, ty.bits()));
        own_bits.or_else(|| special(&mut self.cursor, ty)).ok_or_else(|| self.not_a_value(&start, ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_decimals_are_read_as_by_the_library() {
        for digits in (0..10_000_000).step_by(9_973) {
            for (sign, exponent) in
                [("", -10..11), ("-", -1..2)].into_iter().flat_map(|(s, all)| all.map(move |e| (s, e)))
            {
                let text = format!("{sign}{}.{:06}e{exponent:+03}", digits / 1_000_000, digits % 1_000_000);
                let (value, len) = leading_decimal(format!("{text}, 1").as_bytes()).unwrap();
                assert_eq!((value.to_bits(), len), (text.parse::<f64>().unwrap().to_bits(), text.len()));
            }
        }
        assert_eq!(leading_decimal(b"1.000000e+001 "), Some((10.0, 13)));
    }
}
