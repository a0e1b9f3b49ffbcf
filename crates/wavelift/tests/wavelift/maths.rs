//! The functions of floats beyond arithmetic, and the intrinsics that are said in other operations.

use crate::floats::{TYPES, decode, encode, integer, rows, within};
use crate::operations::{Operation, Row, check, signed};
use crate::support::{Setup, setups, setups_at_both_levels};

/// An operation whose result may be off by `error` of the expected value, or of 1 if that is more.
fn near(
    error: f64,
    code: &str,
    ty: &'static str,
    reference: impl Fn(Row) -> Option<f64> + 'static,
) -> Operation {
    let accepts = move |row, got| {
        reference(row).map(|value| decode(ty, encode(ty, value))).is_none_or(|value| match decode(ty, got) {
            got if value.is_nan() => got.is_nan(),
            got if value == 0.0 && got == 0.0 || value.is_infinite() => got.to_bits() == value.to_bits(),
            got => (got - value).abs() <= error * value.abs().max(1.0),
        })
    };
    Operation { code: code.into(), result: ty.into(), accepts: Box::new(accepts) }
}

fn exact_functions(ty: &'static str) -> Vec<Operation> {
    let x = move |bits| decode(ty, bits);
    let numbers = move |[a, b, _]: Row| [x(a), x(b)].into_iter().filter(|value| !value.is_nan());
    let fraction = |a: f64| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a);
    let mut all = vec![
        within(0, "%r = frem T %a, %b", ty, move |[a, b, _]| Some(x(a) % x(b))),
        within(0, "%r = call T @llvm.minimumnum(T %a, T %b)", ty, move |row| {
            Some(numbers(row).min_by(f64::total_cmp).unwrap_or(f64::NAN))
        }),
        within(0, "%r = call T @llvm.maximumnum(T %a, T %b)", ty, move |row| {
            Some(numbers(row).max_by(f64::total_cmp).unwrap_or(f64::NAN))
        }),
        within(0, "%p = call {T, T} @llvm.modf(T %a); %r = extractvalue {T, T} %p, 0", ty, move |[a, ..]| {
            Some(fraction(x(a)))
        }),
        within(0, "%r = call T @llvm.arithmetic.fence(T %a)", ty, move |[a, ..]| Some(x(a))),
        within(
            0,
            r#"%r = call T @llvm.experimental.constrained.fsub(T %a, T %b, metadata !"round.dynamic", metadata !"fpexcept.strict")"#,
            ty,
            move |[a, b, _]| Some(x(a) - x(b)),
        ),
        integer(
            r#"%r = call i1 @llvm.experimental.constrained.fcmps(T %a, T %b, metadata !"olt", metadata !"fpexcept.ignore")"#,
            1,
            move |[a, b, _]| Some((x(a) < x(b)).into()),
        ),
    ];
    for (name, round) in [("lround", f64::round as fn(f64) -> f64), ("llrint", f64::round_ties_even)] {
        all.push(integer(format!("%r = call i64 @llvm.{name}(T %a)"), 64, move |[a, ..]| {
            (x(a).abs() < 9e18).then(|| round(x(a)) as i64 as u64)
        }));
    }
    for bits in [1, 8, 32, 40, 64] {
        for (name, least) in [("fptoui", 0), ("fptosi", -1i128 << (bits - 1))] {
            all.push(integer(format!("%r = call i{bits} @llvm.{name}.sat(T %a)"), bits, move |[a, ..]| {
                Some((x(a) as i128).clamp(least, least + (1 << bits) - 1) as u64)
            }));
        }
    }
    all
}

#[test]
fn remainders_extremes_and_saturating_conversions_are_exact() {
    for ty in TYPES {
        let signalling = encode(ty, f64::INFINITY) + 1;
        let rows = [rows(ty), vec![[signalling, 5, 0], [5, signalling, 0]]].concat();
        let setups = [Setup::new("gfx600"), Setup::new("gfx900")].into_iter().chain(setups(&["gfx1200"]));
        check(setups, ty, "", &exact_functions(ty), &rows);
    }
}

#[test]
fn exponentials_and_logarithms_are_close() {
    type Exact = fn(f64) -> f64;
    let functions: [(&str, Exact); 6] = [
        ("exp2", f64::exp2),
        ("exp", f64::exp),
        ("exp10", |a| 10f64.powf(a)),
        ("log2", f64::log2),
        ("log", f64::ln),
        ("log10", f64::log10),
    ];
    for ty in TYPES {
        let each = |(name, reference): (&str, fn(f64) -> f64)| {
            within(2, format!("%r = call T @llvm.{name}(T %a)"), ty, move |[a, ..]| {
                Some(reference(decode(ty, a)))
            })
        };
        let limits =
            [-1074.5, -745.0, -323.0, -103.5, -44.5, 0.999_99, 1.000_1, 38.5, 88.7, 308.2, 709.7, 1023.9];
        let rows = [&rows(ty)[..], &limits.map(|a| [encode(ty, a); 3])].concat();
        check(["gfx600", "gfx1100"].into_iter().map(Setup::new), ty, "", &functions.map(each), &rows);
    }
}

#[test]
fn sines_and_powers_are_close() {
    for (ty, error) in [("half", 1e-3), ("float", 1e-6)] {
        let x = move |bits| decode(ty, bits);
        let below = move |bits, bound| Some(x(bits)).filter(|a: &f64| !a.is_finite() || a.abs() < bound);
        let sine_and_cosine = "%p = call {T, T} @llvm.sincos(T %a); %r = extractvalue {T, T} %p, 1";
        let remainder =
            move |[a, b, _]: Row| (x(b) == 2.5 && x(a).abs() > 0.1 && x(a).abs() < 99.0).then(|| x(a) % 2.5);
        let operations = [
            near(error, "%r = call T @llvm.sin(T %a)", ty, move |[a, ..]| below(a, 1e6).map(f64::sin)),
            near(error, sine_and_cosine, ty, move |[a, ..]| below(a, 1e6).map(f64::cos)),
            near(1e-3, "%r = call afn T @llvm.cos(T %a)", ty, move |[a, ..]| below(a, 4e3).map(f64::cos)),
            near(20.0 * error, "%r = call T @llvm.pow(T %a, T %b)", ty, move |[a, b, _]| {
                Some(x(a).powf(x(b))).filter(|power| !(3.4e38..3.5e38).contains(power))
            }),
            near(20.0 * error, "%r = call T @llvm.pow(T %a, T -3.0)", ty, move |[a, ..]| Some(x(a).powi(-3))),
            near(20.0 * error, "%r = call T @llvm.pow(T 2.5, T %a)", ty, move |[a, ..]| {
                Some(2.5f64.powf(x(a)))
            }),
            near(error, "%r = frem afn T %a, %b", ty, remainder),
        ];
        check(setups(&["gfx803", "gfx1100"]), ty, "", &operations, &rows(ty));
    }
}

#[test]
fn powers_of_special_values_are_those_of_c() {
    let special = [0.0, 1e-40, 0.5, 1.0, 2.0, 3.0, f32::INFINITY, f32::NAN].map(|x| [x, -x]).concat();
    let rows: Vec<Row> = special
        .iter()
        .flat_map(|a| special.iter().map(|b| [*a, *b, 0.0].map(|x| x.to_bits().into())))
        .collect();
    for (mode, least) in [("ieee", 0.0), ("preserve-sign", f32::MIN_POSITIVE.into())] {
        let flushed = move |x: f64| if x.abs() < least { 0f64.copysign(x) } else { x };
        let x = move |bits| flushed(decode("float", bits));
        let power =
            near(2e-5, "%r = call T @llvm.pow(T %a, T %b)", "float", move |[a, b, _]| Some(x(a).powf(x(b))));
        check(setups(&["gfx1100"]), "float", &format!(r#""denormal-fp-math-f32"="{mode}""#), &[power], &rows);
    }
}

#[test]
fn nothing_fuses_across_an_arithmetic_fence() {
    let code = "%m = fmul fast T %a, %b; %f = call T @llvm.arithmetic.fence(T %m); %r = fadd fast T %f, %c";
    for ty in ["half", "float", "double"] {
        let x = move |bits| Some(decode(ty, bits)).filter(|x| (1e-2..1e2).contains(&x.abs()));
        let sum = within(0, code, ty, move |[a, b, c]| Some(decode(ty, encode(ty, x(a)? * x(b)?)) + x(c)?));
        // What is left of these sums is the product's rounding error, or nothing.
        let factors = (1..40).map(|step| decode(ty, encode(ty, 1.0 + f64::from(step) / 41.0)));
        let rows: Vec<Row> = factors.map(|x| [x, x, -x * x].map(|x| encode(ty, x))).collect();
        check(setups_at_both_levels(&["gfx900", "gfx1200"]), ty, "", &[sum], &rows);
    }
}

#[test]
fn integer_powers_are_close() {
    let variable = "%w = bitcast T %c to i64; %n = trunc i64 %w to i4; %e = sext i4 %n to i32;\
                    %r = call T @llvm.powi(T %a, i32 %e)";
    let base =
        |bits| Some(f64::from_bits(bits)).filter(|a| !a.is_finite() || (1e-30..1e30).contains(&a.abs()));
    let mut operations =
        vec![within(8, variable, "double", move |[a, _, c]| Some(base(a)?.powi(signed(c, 4) as i32)))];
    for exponent in [0, 1, 6, -5] {
        let code = format!("%r = call T @llvm.powi(T %a, i16 {exponent})");
        operations.push(within(8, code, "double", move |[a, ..]| Some(base(a)?.powi(exponent))));
    }
    let rows: Vec<Row> = rows("double").into_iter().zip(0..).map(|([a, b, _], c)| [a, b, c]).collect();
    check(setups_at_both_levels(&["gfx1030"]), "double", "", &operations, &rows);
}

#[test]
fn shorthands_mean_what_they_stand_for() {
    let vector_remainder = "%v = bitcast T %a to <2 x half>; %w = frem <2 x half> %v, splat (half 1.5);\
                            %r = extractelement <2 x half> %w, i32 1";
    let masked = "%i = bitcast T %a to i32; %p = inttoptr i32 %i to ptr addrspace(3);\
                  %q = call ptr addrspace(3) @llvm.ptrmask(ptr addrspace(3) %p, i32 -16);\
                  %r = ptrtoint ptr addrspace(3) %q to i32";
    let shift = |name| format!("%i = bitcast T %a to i32; %r = call i32 @llvm.{name}.sat(i32 %i, i32 1)");
    let round_trip = "%h = call i16 @llvm.convert.to.fp16(T %a); %r = call T @llvm.convert.from.fp16(i16 %h)";
    let operations = [
        within(0, vector_remainder, "half", |[a, ..]| Some(decode("half", a >> 16) % 1.5)),
        within(0, round_trip, "float", |[a, ..]| Some(decode("half", encode("half", decode("float", a))))),
        integer(masked, 32, |[a, ..]| Some(a & !15)),
        integer(shift("ushl"), 32, |[a, ..]| Some((a as u32).saturating_mul(2).into())),
        integer(shift("sshl"), 32, |[a, ..]| Some((a as i32).saturating_mul(2) as u64)),
        integer("%r = call i32 @llvm.get.rounding()", 32, |_| Some(1)),
        integer("%r = call i1 @llvm.is.constant(T %a)", 1, |_| Some(0)),
        integer("%r = call i64 @llvm.objectsize(ptr null, i1 false, i1 true, i1 false)", 64, |_| {
            Some(u64::MAX)
        }),
    ];
    check(setups(&["gfx1100"]), "float", "", &operations, &rows("float"));
}
