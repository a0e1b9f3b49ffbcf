//! What the reader and the verifier say about bad text.

use std::fmt::Write;

/// One line for each input: its kind of error and the message.
fn report<T: AsRef<[u8]>>(inputs: impl IntoIterator<Item = (String, T)>) -> String {
    let mut report = String::new();
    for (title, input) in inputs {
        let error = wavelift_text::read(input).err().unwrap_or_else(|| panic!("accepted: {title}"));
        writeln!(report, "{title}\n    {:?}: {error}", error.kind()).unwrap();
    }
    report
}

#[test]
fn bad_bodies() {
    let bodies = [
        "%a = add i32 %i, %x",
        "%a = add i32 %i, %missing",
        "%a = add i32 %a, 1",
        "%i = add i32 1, 1",
        "%a = add float %x, %x",
        "%a = add exact i32 %i, 1",
        "%a = fadd float %x, 0x3FB999999999999A",
        "%a = fadd float %x, 1.0e39",
        "%a = fadd float %x, f0x100000000",
        "%a = fadd float %x, +nan(0x400000)",
        "%a = fadd float %x, -snan(0x0)",
        "%a = add i32 %i, 1.0",
        "%a = addd i32 %i, 1",
        "%a = store i32 0, ptr %p",
        "%a = icmp olt i32 %i, 1",
        "%a = icmp eq float %x, %x",
        "%a = zext i32 %i to i16",
        "%a = bitcast ptr %p to i64",
        "%a = select i32 %i, i32 1, i32 2",
        "%a = load i32, i32 %i",
        "%a = load i32, ptr %p, align 3",
        "%a = load atomic i32, ptr %p release, align 4",
        "%a = atomicrmw add ptr %p, i24 1 monotonic",
        "%a = atomicrmw fadd ptr %p, i32 1 monotonic",
        "%a = cmpxchg ptr %p, i32 0, i32 1 seq_cst release",
        "fence monotonic",
        "fence syncscope(\"galaxy\") acquire",
        "%a = alloca i32, addrspace(3)",
        "%a = getelementptr { i32 }, ptr %p, i32 0, i32 %i",
        "%a = extractvalue { i32 } poison, 1",
        "%a = shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4>",
        "%a = add <2 x i8> <i8 1>, poison",
        "%a = add <1 x i32> <i32 %i>, poison",
        "%a = call i32 @llvm.ctlz.i32(i32 %i, i1 %c)",
        "%a = call float @llvm.fma.f32(float %x)",
        "%a = call i32 @llvm.sqrt.f32(float %x)",
        "%a = call float @llvm.amdgcn.raw.buffer.load.format.f32()",
        "call void asm \"s_endpgm\", \"\"()",
        "call void @missing()",
        "call void (i32, ...) null()",
        "musttail call void (...) null()",
        "call void @llvm.va_start(ptr null)",
        "%a = fadd fp128 poison, poison",
        "br label %missing next:",
        "br label %i next:",
        "br label %entry next:",
        "br i32 %i, label %next, label %next next:",
        "next:",
        "ret i32 0 next:",
        "switch i32 %i, label %next [ i32 1, label %next i32 1, label %next ] next:",
        "br i1 %c, label %a, label %b a: %v = add i32 1, 1 br label %b b: %w = add i32 %v, 1",
        "br i1 %c, label %a, label %b a: br label %b b: %v = phi i32 [ 1, %a ]",
        "br i1 %c, label %b, label %b b: %v = phi i32 [ 1, %entry ], [ 2, %entry ]",
        "br label %b b: %v = phi i32 [ 1, %b ]",
        "br label %b b: fence acquire %v = phi i32 [ 1, %entry ]",
    ];
    let module =
        |body| format!("define void @f(i32 %i, float %x, ptr %p, i1 %c) {{ entry:\n{body}\nret void\n}}");
    insta::assert_snapshot!(report(bodies.map(|body| (body.to_owned(), module(body)))));
}

#[test]
fn bad_modules() {
    let modules = [
        "__kernel void f() {}",
        "target triple = \"nvptx64-nvidia-cuda\"",
        "source_filename = \"a",
        "define void @f() {",
        "declare void @f() declare void @f()",
        "define void @f(..., i32) { ret void }",
        "define amdgpu_kernel void @k(...) { ret void }",
        "declare void @printf() define void @f() { call void @printf(ptr addrspace(4) null) ret void }",
        "define spir_kernel void @f() { ret void }",
        "define amdgpu_kernel i32 @f() { ret i32 0 }",
        "define amdgpu_kernel void @k() { ret void } define void @f() { call void @k() ret void }",
        "define void @f() naked { ret void }",
        "declare void @f() #0 attributes #0 = { novel }",
        "declare void @f() \"amdgpu-flat-work-group-size\"=\"64\"",
        "declare void @f() \"amdgpu-flat-work-group-size\"=\"1,2048\"",
        "define void @f() !reqd_work_group_size !0 { ret void }",
        "%t = type { %t } @g = external global %t",
        "@g = global [99999999999 x [99999999999 x i8]] poison",
        "@g = global [999999999 x i8] [i8 1]",
        "@g = global i99999 0",
        "@g = thread_local global i32 0",
        "@g = global ptr addrspace(1) @h @h = addrspace(3) global i8 poison",
        "@l = addrspace(3) global i8 poison @g = global ptr addrspace(3) @l",
        "!llvm.module.flags = !{!0} !0 = !{i32 1, !\"amdhsa_code_object_version\", i32 300}",
    ];
    insta::assert_snapshot!(report(modules.map(|module| (module.to_owned(), module))));
}

#[test]
fn other_formats_are_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"BC\xc0\xde5\x14", "bitcode"),
        (b"\x03\x02\x23\x07", "SPIR-V"),
        (b"\x7fELF\x02", "ELF"),
        (b"\xff\xfed\0", "UTF-16"),
    ];
    for (bytes, name) in cases {
        assert!(wavelift_text::read(bytes).unwrap_err().message().contains(name), "{name}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let chain: String = (0..5000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
    let inputs = [
        format!("@g = global {}", "[1 x ".repeat(100_000)),
        format!("@g = global ptr {}", "getelementptr (i8, ptr ".repeat(100_000)),
        format!("{chain}@g = external global %t0"),
    ];
    for input in inputs {
        assert!(wavelift_text::read(input).unwrap_err().message().contains("nesting"));
    }
}

#[test]
fn the_first_comment_with_no_end_is_the_error() {
    for start in ["declare ", "attributes #0 = { ", "!0 = !{ i32 1, ", "attributes #0 = { ; note\n"] {
        let error = wavelift_text::read(format!("{start}/* /* /* }} void @llvm.trap()")).unwrap_err();
        let column = start.rsplit('\n').next().unwrap().len() as u32 + 1;
        assert_eq!(error.message(), "this comment is never closed", "{start}");
        assert_eq!(error.position().unwrap().column(), column, "{start}");
    }
}
