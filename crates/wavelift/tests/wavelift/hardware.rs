//! The operations that are single instructions, made by the builder, against plain Rust.

use half::f16;
use wavelift::{Axis, FunctionBuilder, Module, Type, Value};

use crate::floats::{decode, encode, integer, rows, within};
use crate::operations::{Operation, Row, check, check_modules, mask, signed, width};
use crate::support::{parse, random_numbers, setups, suite};

type Build = fn(&mut FunctionBuilder, [Value; 3]) -> Value;

/// Calls an intrinsic that has no method, and whose result has the type of its first argument.
fn named(f: &mut FunctionBuilder, name: &str, arguments: &[Value]) -> Value {
    let ty = f.type_of(arguments[0]);
    f.call_intrinsic(&format!("llvm.amdgcn.{name}"), ty, arguments)
}

/// Operations on one type. Each is built, and gives a value of as many bits as its result type has.
#[derive(Default)]
struct Cases {
    builds: Vec<Build>,
    operations: Vec<Operation>,
}

impl Cases {
    fn add(&mut self, build: Build, operation: Operation) {
        self.builds.push(build);
        self.operations.push(Operation { code: format!("case {}", self.operations.len()), ..operation });
    }

    fn int(&mut self, bits: u32, build: Build, reference: fn(Row) -> u64) {
        self.add(build, integer("", bits, move |row| Some(reference(row))));
    }

    fn float(&mut self, ty: &'static str, ulps: u64, build: Build, reference: fn([f64; 3]) -> Option<f64>) {
        self.add(build, within(ulps, "", ty, move |row| reference(row.map(|bits| decode(ty, bits)))));
    }

    fn module(&self, (name, ty): (&str, Type), is_uniform: bool) -> Module {
        let mut module = Module::new();
        let mut f = module.kernel("k", [Type::GLOBAL_PTR; 2]);
        let [out, input] = f.params();
        let row = if is_uniform { f.workgroup_id(Axis::X) } else { f.local_id(Axis::X) };
        let slot = |f: &mut FunctionBuilder, base, count: usize, at: usize| {
            let (count, at) = (f.const_i32(count as i32), f.const_i32(at as i32));
            let first = f.mul(row, count);
            let index = f.add(first, at);
            f.element(Type::I64, base, index)
        };
        let operands = [0, 1, 2].map(|at| {
            let address = slot(&mut f, input, 3, at);
            let bits = f.load(Type::I64, address);
            let bits = f.trunc(bits, Type::int(width(name)));
            f.bitcast(bits, ty)
        });
        for (at, build) in self.builds.iter().enumerate() {
            let result = build(&mut f, operands);
            let bits = f.bitcast(result, Type::int(width(&self.operations[at].result)));
            let (wide, address) = (f.zext(bits, Type::I64), slot(&mut f, out, self.builds.len(), at));
            f.store(wide, address);
        }
        f.finish().unwrap();
        parse(&wavelift::print(&module))
    }

    fn check(self, targets: &[&'static str], name: &str) {
        let types = [
            ("half", Type::F16),
            ("float", Type::F32),
            ("double", Type::F64),
            ("i32", Type::I32),
            ("i64", Type::I64),
        ];
        let ty = types.into_iter().find(|ty| ty.0 == name).unwrap();
        let mut random = random_numbers(7).map(|bits| (bits as i64 >> (bits % 5 * 14)) as u64);
        let rows = match name {
            "i32" | "i64" => (0..96).map(|_| [(); 3].map(|()| random.next().unwrap())).collect(),
            _ => rows(name).into_iter().step_by(3).collect::<Vec<_>>(),
        };
        let modules = [false, true].map(|is_uniform| self.module(ty, is_uniform));
        check_modules(setups(targets), &modules, name, &self.operations, &rows);
    }
}

fn byte(word: u64, at: u64) -> u64 {
    word >> (8 * at) & 255
}

fn from_bytes(each: impl Fn(u64) -> u64) -> u64 {
    (0..4).map(|at| each(at) << (8 * at)).sum()
}

fn differences(a: u64, reference: u64, is_masked: bool) -> u64 {
    let counted = (0..4).filter(|&at| !is_masked || byte(reference, at) != 0);
    counted.map(|at| byte(a, at).abs_diff(byte(reference, at))).sum()
}

fn quad_differences([a, reference, sums]: Row, is_masked: bool) -> u64 {
    let sum =
        |at: u64| (differences(a >> (8 * at), reference, is_masked) + (sums >> (16 * at) & 0xffff)) & 0xffff;
    (0..4).map(|at| sum(at) << (16 * at)).sum()
}

fn pack(bits: u32, halves: [i64; 2]) -> u64 {
    halves[0] as u64 & mask(bits) | (halves[1] as u64) << bits
}

/// The values, unless one is so small or large that the approximations treat it specially.
fn ordinary(values: [f64; 3]) -> Option<[f64; 3]> {
    values.iter().all(|value| (1e-4..1e4).contains(&value.abs())).then_some(values)
}

fn integer_cases() -> Cases {
    let mut all = Cases::default();
    all.int(
        32,
        |f, [a, b, c]| f.unsigned_bit_field(a, b, c),
        |[a, b, c]| a >> (b % 32) & ((1 << (c % 32)) - 1),
    );
    all.int(
        32,
        |f, [a, b, c]| f.signed_bit_field(a, b, c),
        |[a, b, c]| match c as u32 % 32 {
            0 => 0,
            bits => signed((signed(a, 32) >> (b % 32)) as u64, bits) as u64,
        },
    );
    all.int(
        32,
        |f, [a, ..]| f.leading_sign_bits(a),
        |[a, ..]| match a as i32 {
            0 | -1 => u64::MAX,
            a => a.leading_zeros().max(a.leading_ones()).into(),
        },
    );
    all.int(32, |f, [a, b, _]| f.umul24(a, b), |[a, b, _]| (a & mask(24)) * (b & mask(24)));
    all.int(32, |f, [a, b, _]| f.umul24_high(a, b), |[a, b, _]| ((a & mask(24)) * (b & mask(24))) >> 32);
    all.int(32, |f, [a, b, _]| f.smul24(a, b), |[a, b, _]| (signed(a, 24) * signed(b, 24)) as u64);
    all.int(
        32,
        |f, [a, b, _]| f.smul24_high(a, b),
        |[a, b, _]| ((signed(a, 24) * signed(b, 24)) >> 32) as u64,
    );
    all.int(
        32,
        |f, [a, b, _]| f.pack_u16_sat(a, b),
        |[a, b, _]| pack(16, [a, b].map(|x| x.min(0xffff) as i64)),
    );
    all.int(
        32,
        |f, [a, b, _]| f.pack_i16_sat(a, b),
        |[a, b, _]| pack(16, [a, b].map(|x| signed(x, 32).clamp(-0x8000, 0x7fff))),
    );
    all.int(32, |f, [a, b, c]| f.align_bytes(a, b, c), |[a, b, c]| (a << 32 | b) >> (8 * (c % 4)));
    all.int(
        32,
        |f, [a, b, c]| named(f, "lerp", &[a, b, c]),
        |[a, b, c]| from_bytes(|at| (byte(a, at) + byte(b, at) + byte(c, at) % 2) / 2),
    );
    all.int(32, |f, [a, b, c]| named(f, "sad.u8", &[a, b, c]), |[a, b, c]| differences(a, b, false) + c);
    all.int(
        32,
        |f, [a, b, c]| named(f, "sad.hi.u8", &[a, b, c]),
        |[a, b, c]| (differences(a, b, false) << 16) + c,
    );
    all.int(32, |f, [a, b, c]| named(f, "msad.u8", &[a, b, c]), |[a, b, c]| differences(a, b, true) + c);
    all.int(
        32,
        |f, [a, b, c]| named(f, "sad.u16", &[a, b, c]),
        |[a, b, c]| (a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16) + c,
    );
    all.int(
        32,
        |f, [a, ..]| f.call_intrinsic("llvm.amdgcn.cvt.off.f32.i4", Type::F32, &[a]),
        |[a, ..]| encode("float", signed(a, 4) as f64 / 16.0),
    );
    all
}

fn cube([x, y, z]: [f64; 3]) -> [f64; 4] {
    match [x, y, z].map(f64::abs) {
        [a, b, c] if c >= a && c >= b => [if z < 0.0 { 5.0 } else { 4.0 }, x * z.signum(), -y, 2.0 * z],
        [a, b, _] if b >= a => [if y < 0.0 { 3.0 } else { 2.0 }, x, z * y.signum(), 2.0 * y],
        _ => [if x < 0.0 { 1.0 } else { 0.0 }, -z * x.signum(), -y, 2.0 * x],
    }
}

fn single_cases() -> Cases {
    fn normalized(bits: u64, least: f64, scale: f64) -> i64 {
        (decode("float", bits).clamp(least, 1.0) * scale).round_ties_even() as i64
    }
    let (mut all, ty) = (Cases::default(), "float");
    all.float(
        ty,
        0,
        |f, [a, b, _]| f.fmul_legacy(a, b),
        |[a, b, _]| Some(if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
    );
    all.float(ty, 3, |f, [a, b, _]| f.approx_div(a, b), |row| ordinary(row).map(|[a, b, _]| a / b));
    all.float(ty, 0, |f, [x, y, z]| f.cube_face(x, y, z), |row| Some(cube(ordinary(row)?)[0]));
    all.float(ty, 0, |f, [x, y, z]| f.cube_s(x, y, z), |row| Some(cube(ordinary(row)?)[1]));
    all.float(ty, 0, |f, [x, y, z]| f.cube_t(x, y, z), |row| Some(cube(ordinary(row)?)[2]));
    all.float(ty, 0, |f, [x, y, z]| f.cube_major_axis(x, y, z), |row| Some(cube(ordinary(row)?)[3]));
    all.int(
        32,
        |f, [a, b, _]| f.pack_snorm16(a, b),
        |[a, b, _]| pack(16, [a, b].map(|x| normalized(x, -1.0, 32767.0))),
    );
    all.int(
        32,
        |f, [a, b, _]| f.pack_unorm16(a, b),
        |[a, b, _]| pack(16, [a, b].map(|x| normalized(x, 0.0, 65535.0))),
    );
    all.int(
        32,
        |f, [a, ..]| {
            let (whole, byte, word) = (f.floor(a), f.const_i32(2), f.const_i32(-1));
            f.pack_byte(whole, byte, word)
        },
        |[a, ..]| 0xff00_ffff | u64::from(decode("float", a) as u8) << 16,
    );
    let truncated = |bits: u64| i64::from(f16::from_f32(f32::from_bits(bits as u32 & !0x1fff)).to_bits());
    let both_truncated = move |row: Row| {
        ordinary(row.map(|bits| decode(ty, bits))).map(|_| pack(16, [row[0], row[1]].map(truncated)))
    };
    all.add(|f, [a, b, _]| f.pack_halves_truncating(a, b), integer("", 32, both_truncated));
    all
}

/// The steps of a division, with one refinement of the quotient.
fn divide(f: &mut FunctionBuilder, [a, b, _]: [Value; 3]) -> Value {
    let ((top, scaled), (bottom, _)) = (f.div_scale(a, b, true), f.div_scale(a, b, false));
    let (reciprocal, negated) = (f.approx_recip(bottom), f.fneg(bottom));
    let quotient = f.fmul(top, reciprocal);
    let error = f.fma(negated, quotient, top);
    let quotient = f.div_fmas(error, reciprocal, quotient, scaled);
    f.div_fixup(quotient, b, a)
}

fn cases_of_any_float(ty: &'static str) -> Cases {
    let mut all = Cases::default();
    all.float(ty, 0, |f, [a, b, c]| f.div_fixup(c, b, a), |[a, b, _]| (a == 0.0 || b == 0.0).then(|| a / b));
    all.add(
        |f, [a, ..]| {
            let lane = f.local_id(Axis::Y);
            let infinities = f.const_i32(0x204);
            let classes = f.or(lane, infinities);
            f.call_intrinsic("llvm.amdgcn.class", Type::I1, &[a, classes])
        },
        integer("", 1, move |[a, ..]| Some(decode(ty, a).is_infinite().into())),
    );
    if ty != "double" {
        all.float(
            ty,
            0,
            |f, [a, b, c]| f.fmedian(a, b, c),
            |row| ordinary(row).map(|[a, b, c]| c.clamp(a.min(b), a.max(b))),
        );
    }
    if ty != "half" {
        all.float(ty, if ty == "double" { 1 << 8 } else { 1 }, divide, |row| {
            ordinary(row).map(|[a, b, _]| a / b)
        });
        let largest = decode(ty, encode(ty, f64::INFINITY) - 1);
        let clamped =
            move |[a, ..]: Row| Some(decode(ty, a)).filter(|&a| a == 0.0).map(|zero| largest.copysign(zero));
        all.add(|f, [a, ..]| named(f, "rsq.clamp", &[a]), within(0, "", ty, clamped));
    }
    all
}

suite! {
    fn integer_instructions_are_right() {
        integer_cases().check(&["gfx600", "gfx1200"], "i32");
        let wide = |name| format!("%r = call i64 @llvm.amdgcn.mul.{name}(T %a, T %b)");
        let products = [
            integer(wide("u24"), 64, |[a, b, _]| Some((a & mask(24)) * (b & mask(24)))),
            integer(wide("i24"), 64, |[a, b, _]| Some((signed(a, 24) * signed(b, 24)) as u64)),
        ];
        check(setups(&["gfx900"]), "i32", "", &products, &[[0xabcd_ef01, 0x1234_5678, 0], [u64::MAX; 3]]);
    }

    fn the_instructions_of_gfx950_are_right() {
        let mut all = Cases::default();
        all.int(32, |f, [a, b, c]| f.truth_table(a, b, c, 0xca), |[a, b, c]| a & b | !a & c);
        all.int(32, |f, [a, b, c]| f.truth_table(a, b, c, 0), |_| 0);
        all.int(32, |f, [a, ..]| named(f, "prng.b32", &[a]), |[a, ..]| a << 1 ^ ((a >> 31) * 197));
        all.int(16, |f, [a, b, c]| f.call_intrinsic("llvm.amdgcn.ashr.pk.i8.i32", Type::I16, &[a, b, c]), |[a, b, c]| {
            pack(8, [a, b].map(|x| (signed(x, 32) >> (c % 32)).clamp(-128, 127)))
        });
        all.int(16, |f, [a, b, c]| f.call_intrinsic("llvm.amdgcn.ashr.pk.u8.i32", Type::I16, &[a, b, c]), |[a, b, c]| {
            pack(8, [a, b].map(|x| (signed(x, 32) >> (c % 32)).clamp(0, 255)))
        });
        let permute: Build = |f, [a, b, _]| {
            let selectors = f.const_i32(0x0d0c_0702);
            f.permute_bytes(a, b, selectors)
        };
        all.int(32, permute, |[a, b, _]| 0xff00_0000 | byte(a, 3) << 8 | byte(b, 2));
        all.check(&["gfx950"], "i32");
    }

    fn differences_are_summed_four_at_a_time() {
        let mut all = Cases::default();
        all.int(64, |f, [a, b, c]| { let b = f.trunc(b, Type::I32); named(f, "qsad.pk.u16.u8", &[a, b, c]) }, |row| quad_differences(row, false));
        all.int(64, |f, [a, b, c]| { let b = f.trunc(b, Type::I32); named(f, "mqsad.pk.u16.u8", &[a, b, c]) }, |row| quad_differences(row, true));
        let last_of_four: Build = |f, [a, b, c]| {
            let [b, c] = [b, c].map(|value| f.trunc(value, Type::I32));
            let (sums, last) = (f.splat(c, 4), f.const_i32(3));
            let sums = f.call_intrinsic("llvm.amdgcn.mqsad.u32.u8", Type::I32.vector(4), &[a, b, sums]);
            f.extract_element(sums, last)
        };
        all.int(32, last_of_four, |[a, b, c]| differences(a >> 24, b, true).wrapping_add(c));
        all.check(&["gfx700", "gfx1100"], "i64");
    }

    fn float_instructions_are_right() {
        single_cases().check(&["gfx600", "gfx1200"], "float");
        for ty in ["half", "float", "double"] {
            cases_of_any_float(ty).check(&["gfx700", "gfx1100"], ty);
        }
        // For a small argument, the first segment is 2/π itself.
        let mut all = Cases::default();
        let first_segment: Build = |f, [a, ..]| {
            let segment = f.const_i32(0);
            named(f, "trig.preop", &[a, segment])
        };
        all.float("double", 1, first_segment, |row| ordinary(row).map(|_| std::f64::consts::FRAC_2_PI));
        all.check(&["gfx900"], "double");
    }

    fn legacy_float_instructions_are_right() {
        let mut all = Cases::default();
        all.float("float", 0, |f, [a, ..]| named(f, "rcp.legacy", &[a]), |[a, ..]| (a == 0.0 || a == 1.0).then_some(a));
        all.float("float", 0, |f, [a, ..]| named(f, "rsq.legacy", &[a]), |[a, ..]| (a == 0.0 || a == 1.0).then_some(a));
        all.float("float", 0, |f, [a, ..]| named(f, "log.clamp", &[a]), |[a, ..]| (a == 0.0).then_some(f32::MIN.into()));
        all.check(&["gfx700"], "float");
        let mut all = Cases::default();
        all.float("float", 0, |f, [a, b, c]| f.fma_legacy(a, b, c), |[a, b, c]| (a == 0.0 || b == 0.0).then_some(c));
        all.check(&["gfx1030"], "float");
        for ty in ["half", "float"] {
            let twice_rounded = move |row: Row| {
                let [a, b, c] = ordinary(row.map(|bits| decode(ty, bits)))?;
                Some(decode(ty, encode(ty, a * b)) + c).filter(|sum| sum.abs().min((a * b).abs()) > 1e-4)
            };
            let mut all = Cases::default();
            all.add(|f, [a, b, c]| named(f, "fmad.ftz", &[a, b, c]), within(0, "", ty, twice_rounded));
            all.check(&["gfx900"], ty);
        }
    }
}
