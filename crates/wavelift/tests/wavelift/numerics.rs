//! The values on which shortened sequences for division, square root and conversion go wrong.

use crate::floats::{decode, encode, integer, within};
use crate::operations::{Operation, Row, check, mask, signed, width};
use crate::support::{Setup, random_numbers};

/// One processor for each set of sequences.
fn processors() -> impl Iterator<Item = Setup> {
    ["gfx600", "gfx900", "gfx1200"].into_iter().map(Setup::new)
}

#[test]
fn quotients_next_to_whole_numbers_are_exact() {
    for bits in [32, 64] {
        let mut random = random_numbers(bits.into());
        let near_powers = [23, 24, 25, 31, 32, 33, 48, 63]
            .into_iter()
            .flat_map(|power| [-1, 0, 1].map(|step| (1u64 << power).wrapping_add_signed(step)));
        let others = random_numbers(9).take(40).map(|number| number >> (number % 64));
        let divisors =
            near_powers.chain(others).map(|divisor| divisor & mask(bits)).filter(|&divisor| divisor != 0);
        let around = |divisor: u64| {
            let [top, any] =
                [mask(bits), random.next().unwrap() & mask(bits)].map(|bound| bound / divisor * divisor);
            [mask(bits), 0xff_ffff, top, top - 1, any, any.wrapping_sub(1)]
                .map(|dividend| [dividend, divisor, 0])
        };
        let rows: Vec<Row> = divisors.flat_map(around).collect();
        let s = move |value| signed(value, bits);
        let narrow = "%x = and T %a, 16777215; %m = and T %b, 16777215; %y = or T %m, 1; %r = udiv T %x, %y";
        let operations = [
            integer("%r = udiv T %a, %b", bits, |[a, b, _]| Some(a / b)),
            integer("%r = urem T %a, %b", bits, |[a, b, _]| Some(a % b)),
            integer("%r = sdiv T %a, %b", bits, move |[a, b, _]| Some(s(a).checked_div(s(b))? as u64)),
            integer("%r = srem T %a, %b", bits, move |[a, b, _]| Some(s(a).checked_rem(s(b))? as u64)),
            integer(narrow, bits, |[a, b, _]| Some((a & 0xff_ffff) / (b & 0xff_ffff | 1))),
        ];
        check(processors(), &format!("i{bits}"), "", &operations, &rows);
    }
}

#[test]
fn narrowing_rounds_once_in_the_direction_asked_for() {
    for (from, to) in [("double", "half"), ("double", "bfloat"), ("double", "float"), ("float", "half")] {
        // The midpoints between neighbours, the floats next to those, and the neighbours themselves.
        let largest = encode(to, f64::INFINITY) - 1;
        let lower = random_numbers(3).take(40).map(|bits| bits % largest).chain([0, 1, 2, largest - 1]);
        let around = |low: u64| {
            let middle = encode(from, (decode(to, low) + decode(to, low + 1)) / 2.0);
            [middle - 1, middle, middle + 1, encode(from, decode(to, low))]
        };
        let values = lower.flat_map(around).chain([encode(from, f64::INFINITY) - 1]);
        let rows: Vec<Row> =
            values.flat_map(|bits| [[bits; 3], [bits | 1 << (width(from) - 1); 3]]).collect();
        let directed = |(word, outward): (&str, fn(f64) -> bool)| {
            let code = format!("%r = call {to} @llvm.fptrunc.round(T %a, metadata !\"round.{word}\")");
            within(0, code, to, move |[a, ..]| {
                let (x, nearest) = (decode(from, a), encode(to, decode(from, a).abs()));
                let below = nearest - u64::from(decode(to, nearest) > x.abs());
                Some(decode(to, below + u64::from(outward(x) && decode(to, below) != x.abs())).copysign(x))
            })
        };
        type Direction = fn(f64) -> bool;
        let directions: [(&str, Direction); 3] =
            [("towardzero", |_| false), ("upward", |x| x > 0.0), ("downward", |x| x < 0.0)];
        let nearest =
            within(0, format!("%r = fptrunc T %a to {to}"), to, move |[a, ..]| Some(decode(from, a)));
        let operations: Vec<Operation> = directions.into_iter().map(directed).chain([nearest]).collect();
        check(processors(), from, "", &operations, &rows);
    }
}

#[test]
fn division_and_square_root_are_exact_at_the_ends_of_the_range() {
    for (ty, fraction) in [("float", 23), ("double", 52)] {
        let top = (encode(ty, f64::INFINITY) >> fraction) - 1;
        let exponents =
            [0, 0, 1, 2, fraction, fraction + 2, top / 2, top / 2 + 1, top * 3 / 4, top - 2, top - 1, top];
        let mut random = random_numbers(fraction);
        let mut with = |exponent: u64| {
            exponent << fraction
                | random.next().map(|bits| (bits & mask(fraction as u32)) >> (bits % 4 / 3 * 15)).unwrap()
        };
        let pairs = (0..3).flat_map(|_| exponents).flat_map(|a| exponents.map(|b| (a, b)));
        let rows: Vec<Row> = pairs.map(|(a, b)| [with(a), with(b), 0]).collect();
        let operations = [
            within(0, "%r = fdiv T %a, %b", ty, move |[a, b, _]| Some(decode(ty, a) / decode(ty, b))),
            within(0, "%r = fdiv T 1.0, %a", ty, move |[a, ..]| Some(decode(ty, a).recip())),
            within(0, "%r = call T @llvm.sqrt(T %a)", ty, move |[a, ..]| Some(decode(ty, a).sqrt())),
        ];
        check(processors(), ty, "", &operations, &rows);
    }
}

#[test]
fn extremes_order_the_zeros_and_treat_nans_as_their_kind_says() {
    for ty in ["half", "float", "double"] {
        let values = [0.0, -0.0, 1.0, f64::NEG_INFINITY, f64::NAN, -f64::NAN].map(|value| encode(ty, value));
        let rows: Vec<Row> = values.iter().flat_map(|&a| values.map(|b| [a, b, 0])).collect();
        let each = |name: &'static str| {
            within(0, format!("%r = call T @llvm.{name}(T %a, T %b)"), ty, move |[a, b, _]| {
                let mut both = [a, b].map(|bits| decode(ty, bits));
                both.sort_by(f64::total_cmp);
                let mut numbers = both.into_iter().filter(|value| !value.is_nan());
                let extreme = if name.starts_with("min") { numbers.next() } else { numbers.next_back() };
                let is_spoilt = !name.ends_with("num") && both.iter().any(|value| value.is_nan());
                Some(extreme.filter(|_| !is_spoilt).unwrap_or(f64::NAN))
            })
        };
        let names = ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"];
        check(processors(), ty, "", &names.map(each), &rows);
    }
}

#[test]
fn division_is_exact_when_the_fraction_of_the_divisor_is_all_ones() {
    let divisors = [0x3fff_ffff_ffff_ffff, 0x9b1f_ffff_ffff_ffff, 0x000f_ffff_ffff_ffff, f64::MAX.to_bits()];
    let dividends = [1.0, -0.25, 3.0, f64::MAX, 1f64.next_up(), 1f64.next_down(), 1e-300].map(f64::to_bits);
    let rows: Vec<Row> = divisors.into_iter().flat_map(|b| dividends.map(|a| [a, b, 0])).collect();
    let divide =
        within(0, "%r = fdiv T %a, %b", "double", |[a, b, _]| Some(f64::from_bits(a) / f64::from_bits(b)));
    check(processors(), "double", "", &[divide], &rows);
}

#[test]
fn quotients_of_short_integers_are_exact() {
    let most = mask(18);
    let divisors =
        random_numbers(3).take(150).map(|number| (number & most) >> (number % 18)).chain([1, 3, most]);
    let around = |divisor: u64| {
        let (top, half) = (most / divisor * divisor, most / 2 + 1);
        [0, most, top, top - 1, half, half / divisor * divisor].map(|dividend| [dividend, divisor, 0])
    };
    let rows: Vec<Row> = divisors.filter(|&divisor| divisor != 0).flat_map(around).collect();
    let on_short = |op: &str, widen: &str| {
        format!(
            "%p = trunc T %a to i18; %q = trunc T %b to i18; %x = {widen} i18 %p to T; %y = {widen} i18 %q to T; %r = {op} T %x, %y"
        )
    };
    for bits in [32, 64] {
        let s = |value| signed(value, 18);
        let operations = [
            integer(on_short("udiv", "zext"), bits, |[a, b, _]| Some(a / b)),
            integer(on_short("urem", "zext"), bits, |[a, b, _]| Some(a % b)),
            integer(on_short("sdiv", "sext"), bits, move |[a, b, _]| Some((s(a) / s(b)) as u64)),
            integer(on_short("srem", "sext"), bits, move |[a, b, _]| Some((s(a) % s(b)) as u64)),
        ];
        check(processors(), &format!("i{bits}"), "", &operations, &rows);
    }
}

#[test]
fn quotients_of_halves_are_exact_on_and_beside_ties() {
    let mut random = random_numbers(5);
    // A dividend that is nearly the divisor times a midpoint between two halves, denormal ones among them.
    let near_tie = |_| {
        let [low, divisor] = [0x4c00, 0x2000].map(|range| random.next().unwrap() % range);
        let (low, divisor) = (low >> (low % 3 * 4), (divisor + 0x3c00) & !0 << (divisor % 2 * 8));
        let middle = (decode("half", low) + decode("half", low + 1)) / 2.0;
        [encode("half", middle * decode("half", divisor)), divisor, 0]
    };
    let rows: Vec<Row> = (0..1024).map(near_tie).collect();
    let quotient = |[a, b, _]: Row| Some(decode("half", a) / decode("half", b));
    for attributes in ["", r#""denormal-fp-math-f32"="preserve-sign""#] {
        check(processors(), "half", attributes, &[within(0, "%r = fdiv T %a, %b", "half", quotient)], &rows);
    }
}

#[test]
fn integers_of_known_width_become_bfloats_with_one_rounding() {
    let rows: Vec<Row> = (22..27)
        .flat_map(|top| [-1, 0, 1].map(|step| (1i64 << top | 1 << (top - 8)) + step))
        .flat_map(|value| [value, -value].map(|value| [value as u32 as u64; 3]))
        .collect();
    let of_width = |bits: u32| {
        let rest = 32 - bits;
        let code = |shift, cast| {
            format!("%h = shl T %a, {rest}; %x = {shift} T %h, {rest}; %r = {cast} T %x to bfloat")
        };
        [
            within(0, code("lshr", "uitofp"), "bfloat", move |[a, ..]| Some((a & mask(bits)) as f64)),
            within(0, code("ashr", "sitofp"), "bfloat", move |[a, ..]| {
                Some(signed(a & mask(bits), bits) as f64)
            }),
        ]
    };
    check(processors(), "i32", "", &Vec::from_iter((23..28).flat_map(of_width)), &rows);
}
