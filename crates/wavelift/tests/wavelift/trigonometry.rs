//! The builder's tangent, inverse and hyperbolic functions are as accurate as they say.

use half::f16;
use wavelift::{Axis, FunctionBuilder, Module, Type, Value};

use crate::support::{Setup, bytes_of_u32s, bytes_of_u64s, random_numbers, u32s, u64s};

type Row = (&'static str, fn(&mut FunctionBuilder, Value, Value) -> Value, fn(f64, f64) -> f64);

/// Rust's own inverse hyperbolic functions lose bits near 1 and overflow early.
const FUNCTIONS: &[Row] = &[
    ("asin", |f, x, _| f.asin(x), |x, _| x.asin()),
    ("acos", |f, x, _| f.acos(x), |x, _| x.acos()),
    ("atan", |f, x, _| f.atan(x), |x, _| x.atan()),
    ("atan2", |f, y, x| f.atan2(y, x), f64::atan2),
    ("sinh", |f, x, _| f.sinh(x), |x, _| x.sinh()),
    ("cosh", |f, x, _| f.cosh(x), |x, _| x.cosh()),
    ("tanh", |f, x, _| f.tanh(x), |x, _| x.tanh()),
    (
        "asinh",
        |f, x, _| f.asinh(x),
        |x, _| if x.abs() > 1e9 { ln_twice(x.abs()).copysign(x) } else { x.asinh() },
    ),
    (
        "acosh",
        |f, x, _| f.acosh(x),
        |x, _| match x {
            1e9.. => ln_twice(x),
            1.0.. => ((x - 1.0) * (x + 1.0)).sqrt().asinh(),
            _ => f64::NAN,
        },
    ),
    ("atanh", |f, x, _| f.atanh(x), |x, _| x.abs().atanh().copysign(x)),
];

fn ln_twice(x: f64) -> f64 {
    x.ln() + std::f64::consts::LN_2
}

const SPECIAL: [f64; 6] = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -1.0];
const EDGES: [f64; 12] =
    [1.0, 1e-45, 5e-324, 6e-8, 3e38, 1e308, 89.3, 710.4, 80.0, 0.75, 0.4142135, 1.0000001];
const COUNT: usize = 1024;

/// Every pair of special values, the edges of the formulas, and numbers of all sizes, many of them close to 1.
fn operands() -> Vec<[f64; 2]> {
    let special = SPECIAL.into_iter().flat_map(|x| SPECIAL.map(|y| [x, y])).chain(EDGES.map(|x| [x, -x]));
    let number = |bits: u64| {
        let (unit, scale) = ((bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0, (bits >> 2 & 63) as i32);
        [unit, 4.0 * unit, 1.0 + unit * 2f64.powi(-scale / 3), unit * 2f64.powi(scale - 30)]
            [bits as usize & 3]
    };
    let random = random_numbers(1).zip(random_numbers(2)).map(|(x, y)| [x, y].map(number));
    special.chain(random).take(COUNT).collect()
}

/// The bits of `function` for each pair of `operands`, of which each has 64 bits in memory.
fn run(ty: Type, function: fn(&mut FunctionBuilder, Value, Value) -> Value, operands: &[u64]) -> Vec<u64> {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    let (data, index, second) = (f.param(0), f.global_id(Axis::X), f.const_i32(8));
    let first = f.element(Type::I64.vector(2), data, index);
    let [x, y] = [first, f.offset(first, second)].map(|address| f.load(ty, address));
    let result = function(&mut f, x, y);
    f.store(result, first);
    f.finish().unwrap();
    let mut data = bytes_of_u64s(operands.iter().copied());
    Setup::new("gfx1100").compile(&module).run((operands.len() as u32 / 128, 64), &mut [&mut data], &[]);
    u64s(&data).into_iter().step_by(2).collect()
}

fn check(ty: Type, ulp: u64, encode: fn(f64) -> u64, decode: fn(u64) -> f64) {
    let bits: Vec<_> = operands().into_iter().flatten().map(encode).collect();
    for &(name, function, reference) in FUNCTIONS {
        for (found, pair) in run(ty, function, &bits).into_iter().zip(bits.chunks(2)) {
            let (x, y) = (decode(pair[0]), decode(pair[1]));
            let expected = decode(encode(reference(x, y)));
            let allowed = if expected == 0.0 || expected.is_infinite() { 0 } else { ulp };
            let is_right = if expected.is_nan() {
                decode(found).is_nan()
            } else {
                found.abs_diff(encode(expected)) <= allowed
            };
            assert!(is_right, "{name}({x:e}, {y:e}) of {ty:?} is {:e}, not {expected:e}", decode(found));
        }
    }
}

#[test]
fn halves() {
    check(Type::F16, 1, |x| f16::from_f64(x).to_bits().into(), |bits| f16::from_bits(bits as u16).to_f64());
}

#[test]
fn singles() {
    check(Type::F32, 4, |x| (x as f32).to_bits().into(), |bits| f32::from_bits(bits as u32).into());
}

#[test]
fn doubles() {
    check(Type::F64, 4, f64::to_bits, f64::from_bits);
}

#[test]
fn tangents_of_a_vector() {
    let angles: Vec<_> = (-128..128).map(|step| step as f32 / 90.0).collect();
    let pairs = u64s(&bytes_of_u32s(angles.iter().flat_map(|&x| [x, -x, 0.0, 0.0]).map(f32::to_bits)));
    let found = u32s(&bytes_of_u64s(run(Type::F32.vector(2), |f, x, _| f.tan(x), &pairs)));
    for (found, x) in found.into_iter().map(f32::from_bits).zip(angles.into_iter().flat_map(|x| [x, -x])) {
        assert!((found - x.tan()).abs() <= 1e-6 * (1.0 + found * found), "tan({x}) is {found}");
    }
}

#[test]
fn atanh_of_a_huge_number_is_a_nan_with_approximate_division_too() {
    let approximate = |f: &mut FunctionBuilder, x, _| {
        f.set_fast_math(wavelift::FastMath::APPROXIMATE);
        f.atanh(x)
    };
    let found = run(Type::F32, approximate, &[3e38f32.to_bits().into(); 128]);
    assert!(f32::from_bits(found[0] as u32).is_nan());
}
