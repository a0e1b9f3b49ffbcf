//! Operators and built-in functions, on values that the compiler cannot see.

use std::f32::consts::PI;
use std::fmt::Write;

use crate::support::{assert_close, glsl, run, wgsl, words};

/// The words that `expressions` give. `u`, `s` and `f` take a number of their type and hide it.
fn evaluate<T>(rows: &[(&str, T)], check: impl Fn(u32, &(&str, T))) {
    let mut source = String::from(
        "enable f16, wgpu_f64;
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 64>;
        @group(0) @binding(1) var<uniform> zero: u32;
        fn u(x: u32) -> u32 { return x ^ zero; }
        fn s(x: i32) -> i32 { return x ^ i32(zero); }
        fn f(x: f32) -> f32 { return bitcast<f32>(u(bitcast<u32>(x))); }
        @compute @workgroup_size(1) fn main() {
            let v = vec3(f(1), 2, 2); let w = vec3(f(0), 0.6, 0.8); let m = mat2x3(v, vec3(4, 5, f(6)));",
    );
    for (index, (expression, _)) in rows.iter().enumerate() {
        writeln!(source, "out[{index}] = bitcast<u32>({expression});").unwrap();
    }
    run(&wgsl(&(source + "}")), [1, 1], &[vec![0; 64], vec![0]], |buffers, _| {
        buffers[0].iter().zip(rows).for_each(|(&found, row)| check(found, row));
    });
}

fn check_words(rows: &[(&str, i64)]) {
    evaluate(rows, |found, &(expression, expected)| assert_eq!(found, expected as u32, "{expression}"));
}

fn check_floats(rows: &[(&str, f32)]) {
    evaluate(rows, |found, &(expression, expected)| assert_close(found, expected, expression));
}

#[test]
fn integers() {
    check_words(&[
        ("u(7) / u(0) + u(7) % u(0)", 7),
        ("s(-2147483648) / s(-1)", -2147483648),
        ("s(-2147483648) % s(-1)", 0),
        ("s(-7) / s(2) * 10 + s(-7) % s(2)", -31),
        ("(vec2(u(1), 3) << vec2(u(33), 2)).x", 2),
        ("s(-8) >> u(34)", -2),
        ("u(0x80000000) >> u(31)", 1),
        ("u32((u64(u(5)) << u(97)) / u64(u(3)) >> 32u)", 3),
        ("i32(i64(s(-5)) >> 40u)", -1),
        ("abs(s(-4)) + 10 * sign(s(-9)) + -s(100)", -106),
        ("clamp(s(-5), -2, 3) + min(s(-1), 1) + i32(max(u(4), 0xfffffff0))", -19),
        ("u32(s(-1) < s(1)) + 2 * u32(u(0xffffffff) < u(1)) + 4 * u32(bool(f(0.5)) && !bool(u(0)))", 5),
        ("dot(vec3(s(1), 2, 3), vec3(4, s(-5), 6) * 2)", 24),
        ("u32(f(-3)) + u32(f(1e20))", 4294967040),
        ("i32(f(-1e20))", -2147483648),
        ("i32(f(-2.9))", -2),
        ("select(vec2(1, 2), vec2(3, 4), vec2(u(0), 1) == vec2(1)).y", 4),
    ]);
}

#[test]
fn bits() {
    check_words(&[
        ("countLeadingZeros(u(1)) + 100 * countTrailingZeros(u(0)) + 10000 * countOneBits(u(11))", 33231),
        ("reverseBits(u(6))", 0x6000_0000),
        ("firstLeadingBit(u(0))", -1),
        ("firstLeadingBit(s(-1))", -1),
        ("firstLeadingBit(vec2(s(-9), 5)).x", 3),
        ("firstTrailingBit(u(0)) + firstTrailingBit(u(24))", 2),
        ("extractBits(s(0x0f80), u(7), u(5))", -1),
        ("extractBits(vec2(u(0xabcd1234)), u(24), u(99)).y", 0xab),
        ("extractBits(u(5), u(40), u(3)) + extractBits(u(5), u(0), u(32))", 5),
        ("insertBits(u(0xffffffff), u(0x120), u(8), u(8))", 0xffff_20ff),
        ("insertBits(u(7), u(0), u(1), u(0))", 7),
        ("pack4x8snorm(vec4(f(-2), 1, 0.5, 0))", 0x0040_7f81),
        ("pack4x8unorm(vec4(f(-2), 1, 0.5, 7))", 0xff80_ff00),
        ("pack2x16snorm(vec2(f(-1), 0.25))", 0x2000_8001),
        ("pack2x16unorm(vec2(f(1), 0.25))", 0x4000_ffff),
        ("pack2x16float(vec2(f(1), -2))", 0xc000_3c00),
        ("pack4xI8(vec4(s(-1), 2, 259, 4))", 0x0403_02ff),
        ("pack4xI8Clamp(vec4(s(-200), 2, 259, -4))", 0xfc7f_0280),
        ("pack4xU8Clamp(vec4(u(300), 2, 0xffffffff, 4))", 0x04ff_02ff),
        ("unpack4xI8(u(0x00fe0000)).z", -2),
        ("dot4I8Packed(u(0xff020304), u(0x05010101))", 4),
        ("dot4U8Packed(u(0xff020304), u(0x05010101))", 1284),
        ("unpack4x8unorm(u(0xff00)).y", 0x3f80_0000),
        ("unpack4x8snorm(u(0x80)).x", 0xbf80_0000),
        ("unpack2x16snorm(u(0x7fff0000)).y", 0x3f80_0000),
        ("unpack2x16unorm(u(0xffff)).x", 0x3f80_0000),
        ("unpack2x16float(u(0xc0000000)).y", 0xc000_0000),
        ("vec2h(vec2(f(1), 3)) * 2h - 1h", 0x4500_3c00),
        ("frexp(f(48)).exp", 6),
    ]);
}

#[test]
fn floats() {
    let x = 0.6f32;
    check_floats(&[
        ("sin(f(0.6)) + 2 * cos(f(0.6)) + 4 * tan(f(0.6))", x.sin() + 2.0 * x.cos() + 4.0 * x.tan()),
        ("asin(w).y + 2 * acos(w).y + 4 * atan(w).y", x.asin() + 2.0 * x.acos() + 4.0 * x.atan()),
        ("sinh(w.y) + 2 * cosh(w.y) + 4 * tanh(w.y)", x.sinh() + 2.0 * x.cosh() + 4.0 * x.tanh()),
        ("asinh(w.y) + 2 * acosh(f(3)) + 4 * atanh(w.y)", x.asinh() + 2.0 * 3f32.acosh() + 4.0 * x.atanh()),
        ("atan2(f(1), f(-1))", 0.75 * PI),
        ("exp(f(1)) + exp2(f(3)) + log(f(2)) + log2(f(32))", 1f32.exp() + 13.0 + 2f32.ln()),
        ("pow(f(2), f(0.5)) * sqrt(f(8)) + inverseSqrt(f(4))", 4.5),
        ("radians(f(90)) + degrees(f(1))", PI / 2.0 + 180.0 / PI),
        ("ceil(f(1.2)) + 10 * floor(f(-1.2)) + 100 * round(f(2.5)) + 1000 * trunc(f(-1.7))", -818.0),
        ("fract(f(-1.25)) + modf(f(-1.25)).fract + 10 * modf(vec2(f(-1.25))).whole.y", -9.5),
        ("frexp(f(48)).fract + ldexp(f(3), s(2))", 12.75),
        ("f(-7.5) % f(2) + f(21) % f(7)", -1.5),
        ("sign(f(-3)) + sign(f(0)) + 10 * step(f(1), f(1)) + 100 * saturate(f(4)) + abs(f(-0.5))", 109.5),
        ("mix(v, w, f(0.25)).z + mix(v, w, w).y + fma(f(2), 3, 4)", 1.7 + 1.16 + 10.0),
        ("smoothstep(f(1), f(5), f(2))", 0.15625),
        ("quantizeToF16(f(1.0003)) + f32(sqrt(f16(f(6.25)))) + f32(f64(f(1)) / 4)", 3.75),
        ("f32(s(-3)) + f32(u(0xffffffff)) / 4294967296 + f32(u(1) == 1)", -1.0),
    ]);
}

#[test]
fn geometry() {
    check_floats(&[
        ("length(v) + length(f(-2)) + 10 * distance(v, vec3(1, 5, 6)) + normalize(v).y", 55.0 + 2.0 / 3.0),
        ("dot(cross(v, w), vec3(1, 10, 100))", 0.4 - 8.0 + 60.0),
        ("faceForward(v, w, w).x + 10 * faceForward(v, -w, w).x", 9.0),
        ("reflect(v, w).z", 2.0 - 5.6 * 0.8),
        ("refract(-w, vec3(0, 0, 1), f(0.5)).z", -0.91f32.sqrt()),
        ("refract(-w, vec3(0, 0, 1), f(2)).y", 0.0),
        ("(m * vec2(1, 10)).z + 100 * (w * m).y", 62.0 + 780.0),
        ("(m * transpose(m))[2].x + 100 * (transpose(m) * m)[1].y", 26.0 + 7700.0),
        ("(2 * m - m * 0.5 + m)[u(1)][u(7)]", 15.0),
        ("f32(mat2x3h(m)[1].z)", 6.0),
        ("determinant(mat3x3(v, m[1], w))", -1.2),
        ("determinant(mat4x4(vec4(v, 0), vec4(m[1], 0), vec4(v, 2), vec4(w, 0)))", 2.4),
    ]);
}

#[test]
fn functions_that_only_glsl_has() {
    let source = "#version 450
        layout(binding = 0) buffer Data { mat3 m; mat2 outer; vec2 special; };
        void main() {
            outer = outerProduct(m[0].xy, m[1].xy);
            m = inverse(m);
            special = vec2(isnan(special)) + 2.0 * vec2(isinf(special));
        }";
    let matrix = [1.0, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0, 1.0, 0.0, 2.0, 0.0];
    let before = words(matrix.into_iter().chain([0.0, 0.0, 0.0, 0.0, f32::NAN, f32::NEG_INFINITY]));
    let inverse = [-2.0, 1.0, 0.0, 0.0, 1.5, -0.5, 0.0, 0.0, 1.0, -0.5, 0.5, 0.0];
    run(&glsl(source), [1, 1], &[before], |buffers, _| {
        let expected = inverse.into_iter().chain([3.0, 6.0, 4.0, 8.0, 1.0, 2.0]);
        buffers[0]
            .iter()
            .zip(expected)
            .enumerate()
            .for_each(|(at, (&found, it))| assert_close(found, it, at));
    });
}
