//! Floating-point arithmetic and conversions against plain Rust.

use half::{bf16, f16};

use crate::operations::{Operation, Row, check, mask, signed, width};
use crate::support::{GENERATIONS, random_numbers, setups, suite};

pub const TYPES: [&str; 4] = ["half", "bfloat", "float", "double"];

pub fn decode(ty: &str, bits: u64) -> f64 {
    match ty {
        "half" => f16::from_bits(bits as u16).into(),
        "bfloat" => bf16::from_bits(bits as u16).into(),
        "float" => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds once, to nearest even. For the narrow types it searches, so as to share nothing with the compiler.
pub fn encode(ty: &str, value: f64) -> u64 {
    let infinity = match ty {
        "half" => 0x7c00,
        "bfloat" => 0x7f80,
        "float" => return (value as f32).to_bits().into(),
        _ => return value.to_bits(),
    };
    let at = |bits: u64| {
        if bits == infinity { 2.0 * decode(ty, bits - 1) - decode(ty, bits - 2) } else { decode(ty, bits) }
    };
    let below = (0..15).rev().fold(0, |low, bit| {
        if low | 1 << bit < infinity && at(low | 1 << bit) <= value.abs() { low | 1 << bit } else { low }
    });
    let middle = (at(below) + at(below + 1)) / 2.0;
    let magnitude = if value.is_nan() {
        0x7fff
    } else {
        below + u64::from(value.abs() > middle || value.abs() == middle && below % 2 == 1)
    };
    magnitude | u64::from(value.is_sign_negative()) << 15
}

/// An operation whose result may be off by `ulps`. The reference gives `None` where anything will do.
pub fn within(
    ulps: u64,
    code: impl Into<String>,
    ty: &'static str,
    reference: impl Fn(Row) -> Option<f64> + 'static,
) -> Operation {
    let accepts = move |row, got: u64| {
        reference(row).is_none_or(|value| {
            if value.is_nan() { decode(ty, got).is_nan() } else { encode(ty, value).abs_diff(got) <= ulps }
        })
    };
    Operation { code: code.into(), result: ty.into(), accepts: Box::new(accepts) }
}

pub fn integer(
    code: impl Into<String>,
    bits: u32,
    reference: impl Fn(Row) -> Option<u64> + 'static,
) -> Operation {
    let accepts = move |row, got| reference(row).is_none_or(|expected| expected & mask(bits) == got);
    Operation { code: code.into(), result: format!("i{bits}"), accepts: Box::new(accepts) }
}

pub fn rows(ty: &str) -> Vec<Row> {
    let special =
        [0.0, -0.0, 1.0, -1.5, 2.5, 0.499_999_97, -3e9, 1e18, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]
            .map(|value| encode(ty, value));
    let edges: Vec<u64> =
        special.into_iter().chain([1, 3 | 1 << (width(ty) - 1), encode(ty, f64::INFINITY) - 1]).collect();
    let mut random = random_numbers(1).map(|bits| {
        if bits % 3 == 0 {
            bits >> (64 - width(ty))
        } else {
            encode(ty, bits as i64 as f64 / 2f64.powi(50 + (bits % 17) as i32))
        }
    });
    // A signalling NaN may or may not be made quiet by `minnum` and its kin.
    let mut next = || random.find(|&bits| !decode(ty, bits).is_nan()).unwrap();
    let mut rows: Vec<Row> =
        edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).map(|(a, b)| [a, b, next()]).collect();
    rows.extend((0..250).map(|_| [next(), next(), next()]));
    rows
}

fn arithmetic(ty: &'static str) -> Vec<Operation> {
    let x = move |bits| decode(ty, bits);
    let mut all = Vec::new();
    let mut exact = |code: &str, reference: fn(f64, f64) -> f64| {
        all.push(within(0, format!("%r = {code}"), ty, move |[a, b, _]| Some(reference(x(a), x(b)))));
    };
    exact("fadd T %a, %b", |a, b| a + b);
    exact("fsub T %a, %b", |a, b| a - b);
    exact("fmul T %a, %b", |a, b| a * b);
    exact("fdiv T %a, %b", |a, b| a / b);
    exact("fneg T %a", |a, _| -a);
    exact("call T @llvm.fabs(T %a)", |a, _| a.abs());
    exact("call T @llvm.canonicalize(T %a)", |a, _| a);
    exact("call T @llvm.copysign(T %a, T %b)", f64::copysign);
    exact("call T @llvm.sqrt(T %a)", |a, _| a.sqrt());
    exact("call T @llvm.floor(T %a)", |a, _| a.floor());
    exact("call T @llvm.ceil(T %a)", |a, _| a.ceil());
    exact("call T @llvm.trunc(T %a)", |a, _| a.trunc());
    exact("call T @llvm.round(T %a)", |a, _| a.round());
    exact("call T @llvm.rint(T %a)", |a, _| a.round_ties_even());
    exact("call T @llvm.minimum(T %a, T %b)", |a, b| {
        if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
    });
    exact("call T @llvm.maximum(T %a, T %b)", |a, b| {
        if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
    });
    exact("call T @llvm.ldexp(T %a, i32 -9)", |a, _| a / 512.0);
    let fused = move |a: f64, b: f64, c: f64| {
        if ty.ends_with("float") { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
    };
    all.extend([
        within(0, "%r = call T @llvm.minnum(T %a, T %b)", ty, move |[a, b, _]| {
            (x(a) != x(b)).then(|| x(a).min(x(b)))
        }),
        within(0, "%r = call T @llvm.maxnum(T %a, T %b)", ty, move |[a, b, _]| {
            (x(a) != x(b)).then(|| x(a).max(x(b)))
        }),
        within(0, "%r = call T @llvm.fma(T %a, T %b, T %c)", ty, move |[a, b, c]| {
            Some(fused(x(a), x(b), x(c)))
        }),
        within(
            0,
            "%m = call T @llvm.fabs(T %b); %n = fneg T %m; %r = fmul T %n, %c",
            ty,
            move |[_, b, c]| Some(-x(b).abs() * x(c)),
        ),
    ]);
    let names =
        ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
    for (holds, name) in (1u64..).zip(names) {
        let outcome =
            move |a, b| x(a).partial_cmp(&x(b)).map_or(3, |order| [2, 0, 1][(order as i32 + 1) as usize]);
        all.push(integer(format!("%r = fcmp {name} T %a, %b"), 1, move |[a, b, _]| {
            Some(holds >> outcome(a, b))
        }));
    }
    let smallest_normal =
        2f64.powi([-14, -126, -126, -1022][TYPES.iter().position(|&other| other == ty).unwrap()]);
    all.push(integer("%r = call i1 @llvm.is.fpclass(T %a, i32 662)", 1, move |[a, ..]| {
        Some((!x(a).is_finite() || x(a) != 0.0 && x(a).abs() < smallest_normal).into())
    }));
    for to in TYPES.into_iter().filter(|&to| width(to) != width(ty)) {
        let code = format!("%r = {} T %a to {to}", if width(to) < width(ty) { "fptrunc" } else { "fpext" });
        all.push(within(0, code, to, move |[a, ..]| Some(x(a))));
    }
    for bits in [8, 32, 64] {
        let fitting = move |a, least: i128| {
            Some(x(a))
                .filter(|a| a.is_finite())
                .map(|a| a as i128)
                .filter(|a| (least..least + (1 << bits)).contains(a))
        };
        all.push(integer(format!("%r = fptoui T %a to i{bits}"), bits, move |[a, ..]| {
            fitting(a, 0).map(|a| a as u64)
        }));
        all.push(integer(format!("%r = fptosi T %a to i{bits}"), bits, move |[a, ..]| {
            fitting(a, -1 << (bits - 1)).map(|a| a as u64)
        }));
    }
    all
}

/// A product may be fused with a sum or not, so both answers are right.
fn contractions(ty: &'static str) -> Vec<Operation> {
    let forms = [
        ("fadd contract T %p, %c", 1.0, 1.0),
        ("fsub contract T %p, %c", 1.0, -1.0),
        ("fsub contract T %c, %p", -1.0, 1.0),
    ];
    let each = |(sum, product_sign, addend_sign): (&str, f64, f64)| {
        let terms =
            move |[a, b, c]: Row| (product_sign * decode(ty, a), decode(ty, b), addend_sign * decode(ty, c));
        let code = format!("%p = fmul contract T %a, %b; %r = {sum}");
        let fused = within(1, "", ty, move |row| Some(terms(row)).map(|(a, b, c)| a.mul_add(b, c)));
        let apart =
            within(0, "", ty, move |row| Some(terms(row)).map(|(a, b, c)| decode(ty, encode(ty, a * b)) + c));
        Operation {
            code,
            result: ty.into(),
            accepts: Box::new(move |row, got| (fused.accepts)(row, got) || (apart.accepts)(row, got)),
        }
    };
    forms.into_iter().map(each).collect()
}

fn approximations(ty: &'static str) -> Vec<Operation> {
    let x = move |bits| decode(ty, bits);
    let moderate = move |bits| Some(x(bits)).filter(|value| (1e-3..1e3).contains(value));
    let mut all = Vec::new();
    let mut raw = |name: &str, reference: fn(f64) -> f64| {
        let code = format!("%r = call T @llvm.amdgcn.{name}(T %a)");
        all.push(within(if ty == "double" { 1 << 29 } else { 2 }, code, ty, move |[a, ..]| {
            moderate(a).map(reference)
        }));
    };
    raw("rcp", f64::recip);
    raw("rsq", |a| a.sqrt().recip());
    raw("sqrt", f64::sqrt);
    raw("fract", f64::fract);
    let ulps = if ty == "double" { 1 } else { 3 };
    all.push(within(ulps, "%r = fdiv afn T %a, %b", ty, move |[a, b, _]| Some(moderate(a)? / moderate(b)?)));
    if ty == "double" {
        all.push(within(0, "%z = fmul T %b, 0.0; %r = fdiv afn T %a, %z", ty, move |[a, b, _]| {
            Some(moderate(a)? / (moderate(b)? * 0.0))
        }));
        return all;
    }
    if ty == "float" {
        let over_root =
            |flags, top| format!("%s = call {flags} T @llvm.sqrt(T %a); %r = fdiv afn contract T {top}, %s");
        all.push(within(2, over_root("", "1.0"), ty, move |[a, ..]| Some(x(a).sqrt().recip())));
        all.push(within(3, over_root("afn", "%b"), ty, move |[a, b, _]| {
            Some(moderate(b)? / moderate(a)?.sqrt())
        }));
    }
    for (name, reference) in [("sin", f64::sin as fn(f64) -> f64), ("cos", f64::cos)] {
        let turns = move |[a, ..]: Row| {
            moderate(a).filter(|&a| a < 0.2).map(|a| reference(a * std::f64::consts::TAU))
        };
        all.push(within(4, format!("%r = call T @llvm.amdgcn.{name}(T %a)"), ty, turns));
    }
    for (name, reference) in
        [("exp2", f64::exp2 as fn(f64) -> f64), ("log2", f64::log2), ("exp", f64::exp), ("log", f64::ln)]
    {
        all.push(within(2, format!("%r = call T @llvm.{name}(T %a)"), ty, move |[a, ..]| {
            Some(reference(x(a)))
        }));
    }
    all
}

fn frexp(ty: &'static str) -> Vec<Operation> {
    let call = "%p = call {T, i32} @llvm.frexp(T %a); %r = extractvalue {T, i32} %p,";
    let exponent = move |a| {
        Some(decode(ty, a)).filter(|a| a.is_normal()).map(|a| (a.to_bits() >> 52 & 0x7ff) as i32 - 1022)
    };
    vec![
        within(0, format!("{call} 0"), ty, move |[a, ..]| {
            exponent(a).map(|exponent| decode(ty, a) / 2.0 / 2f64.powi(exponent - 1))
        }),
        integer(format!("{call} 1"), 32, move |[a, ..]| exponent(a).map(|exponent| exponent as u64)),
    ]
}

/// A double that rounds to any narrower type as the integer does.
pub fn sticky(value: i128) -> f64 {
    let dropped = (128 - value.unsigned_abs().leading_zeros()).saturating_sub(50);
    let kept = value.unsigned_abs() >> dropped | u128::from(value.trailing_zeros() < dropped);
    (kept << dropped) as f64 * value.signum() as f64
}

suite! {
    fn arithmetic_is_correctly_rounded_on_every_generation() {
        for ty in TYPES {
            check(setups(GENERATIONS), ty, "", &arithmetic(ty), &rows(ty));
        }
    }

    fn products_fuse_with_sums_where_flags_allow() {
        for ty in ["half", "float", "double"] {
            for operation in contractions(ty) {
                check(setups(&["gfx803", "gfx1200"]), ty, "", &[operation], &rows(ty)[190..260]);
            }
        }
    }

    fn approximations_are_close() {
        for ty in ["half", "float", "double"] {
            let operations: Vec<_> = [approximations(ty), frexp(ty)].into_iter().flatten().collect();
            check(setups(&["gfx600", "gfx1100"]), ty, "", &operations, &rows(ty));
        }
    }

    fn division_and_square_root_stay_exact_when_denormals_are_flushed() {
        let normal = |value: f64| Some(value).filter(|&value| !(value as f32).is_subnormal() && (value == 0.0 || value as f32 != 0.0));
        let x = move |bits| normal(decode("float", bits));
        let operations = [
            within(0, "%r = fdiv T %a, %b", "float", move |[a, b, _]| normal(x(a)? / x(b)?)),
            within(0, "%r = call T @llvm.sqrt(T %a)", "float", move |[a, ..]| Some(x(a)?.sqrt())),
        ];
        // The last step of this quotient's refinement is denormal.
        let rows = [&[[0x0c48_186d, 0x1fdf_5f1f, 0]], &rows("float")[1..]].concat();
        for mode in ["preserve-sign,preserve-sign", "preserve-sign,ieee", "ieee,preserve-sign"] {
            let flush = format!(r#""denormal-fp-math-f32"="{mode}""#);
            check(setups(&["gfx900", "gfx1100"]), "float", &flush, &operations, &rows);
        }
    }

    fn integers_convert_with_one_rounding() {
        // Values just off the midpoint between two floats are the ones that a second rounding gets wrong.
        let near_ties = (0..64).flat_map(|top| [8, 11, 24, 53].map(|kept| (1u64 << top) + ((1 << top) >> kept) + 1));
        let values: Vec<u64> = near_ties.chain(random_numbers(2).take(60)).chain([0]).collect();
        let rows: Vec<Row> = values.iter().flat_map(|&value| [[value; 3], [value.wrapping_neg(); 3]]).collect();
        for bits in [16, 32, 64] {
            let each = |ty: &'static str| {
                let convert = move |value: i128| Some(if ty == "double" { value as f64 } else { sticky(value) });
                [
                    within(0, format!("%r = uitofp T %a to {ty}"), ty, move |[a, ..]| convert(a.into())),
                    within(0, format!("%r = sitofp T %a to {ty}"), ty, move |[a, ..]| convert(signed(a, bits).into())),
                ]
            };
            let operations: Vec<_> = TYPES.into_iter().flat_map(each).collect();
            check(setups(&["gfx600", "gfx1200"]), &format!("i{bits}"), "", &operations, &rows);
        }
    }
}
