//! What cannot be translated or compiled is refused by name and place.

use wavelift::{Compiler, ErrorKind};
use wavelift_naga::Options;

use crate::support::{try_glsl, try_wgsl, wgsl};

fn shader(declaration: &str, body: &str) -> String {
    format!("/* é */ {declaration}\n@compute @workgroup_size(1) fn main() {{\n    {body}\n}}")
}

#[test]
fn unsupported_things_are_named() {
    for (declaration, body, expected) in [
        (
            "@group(0) @binding(0) var photo: texture_2d<f32>;",
            "let size = textureDimensions(photo);",
            "1:31: in function `main`: `photo`: textures are not supported",
        ),
        (
            "",
            "var huge: array<u32, 1000000>; huge[1] = 1;",
            "3:5: in function `main`: private values of more than 2097152 bytes are not supported",
        ),
    ] {
        let error = try_wgsl(&shader(declaration, body), Options::new()).unwrap_err();
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Unsupported, expected));
    }
}

#[test]
fn options_must_suit_the_shader() {
    let source = shader("override n: u32; var<private> x: u32;", "x = n;");
    for (options, expected) in [
        (Options::new(), "the override `n` needs a value"),
        (Options::new().with_override("m", 1.0), "the shader has no override `m`"),
        (Options::new().with_entry_point("other"), "the shader has no compute entry point named `other`"),
    ] {
        assert_eq!(try_wgsl(&source, options).unwrap_err().message(), expected);
    }
}

#[test]
fn the_compiler_points_into_the_shader() {
    let shader = wgsl(&shader("var<workgroup> big: array<u32, 10000>;", "big[1] = 1;"));
    let error = Compiler::new("gfx600".parse().unwrap()).compile(shader.module()).unwrap_err();
    assert!(error.message().contains("big"), "{error}");
    assert_eq!(error.position().map(|position| position.line()), Some(3));
}

#[test]
fn glsl_that_naga_misreads_is_refused_and_the_like_of_it_is_not() {
    let declarations = "#version 450
        #define ON true
        #define NEXT n++
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Data { int data[]; };
        bool writes() { data[0] = 7; return true; }
        bool calls() { return writes(); }
        bool sets(out int x) { x = 1; return true; }
        bool waits() { barrier(); return true; }
        bool reads(int at) { at++; return data[at] > 0; }";
    for (body, is_refused) in [
        ("if (n == 1 && writes()) n = 2;", true),
        ("if (b || calls()) n = 2;", true),
        ("b = b && sets(n);", true),
        ("b = b && waits();", true),
        ("b = n > 3 && NEXT > 2;", true),
        ("if (ON && n > 9 || b && ON) n = 2;", false),
        ("if ((b = n > 7) && n < 9) n = 2;", false),
        ("b = n > 0 && (b || n++ > 3);", true),
        ("b = n > 0 && (n < 9 && b) || (data[3] += 1) > 0;", true),
        ("do { n++; if (n < 5) continue; } while (n < 2);", true),
        ("do { n++; continue; } while (n < 2);", true),
        ("b = writes() && n > 0;", false),
        ("b = n++ > 0 && reads(n) || (b ? n : 3) > 1;", false),
        ("do { for (int i = 0; i < n; i++) { if (b) continue; n--; } } while (n > 2);", false),
        ("while (n < 9) { n++; if (b) continue; n++; }", false),
    ] {
        let main = format!("void main() {{ int n = data[1]; bool b = n > 4; {body} data[2] = n + int(b); }}");
        let outcome = try_glsl(&format!("{declarations}\n{main}"));
        let refusal = outcome.err().map(|error| (error.kind(), error.position().is_some()));
        assert_eq!(refusal, is_refused.then_some((ErrorKind::Unsupported, true)), "{body}");
    }
}
