//! What the reader makes of valid text.

use wavelift_ir::{DenormalMode, Initializer, Position, Relocation, Symbol};

use crate::{EVERYTHING, read, reprint};

/// The instructions, as printed, of a function with `params` and `body`, without its `ret`.
fn instructions(params: &str, body: &str) -> Vec<String> {
    let text = reprint(&format!("define void @f({params}) {{\n{body}\nret void\n}}"));
    let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    lines.filter(|&line| line != "ret void").map(str::to_owned).collect()
}

fn initializer(definition: &str) -> Initializer {
    read(&format!("@g = addrspace(1) global {definition}"))
        .globals
        .values()
        .next()
        .unwrap()
        .initializer
        .clone()
}

#[test]
fn prints_what_it_read() {
    insta::assert_snapshot!(reprint(EVERYTHING));
}

#[test]
fn a_cluster_is_the_whole_agent() {
    let fences =
        |scope| format!("fence syncscope(\"{scope}\") acquire\nfence syncscope(\"{scope}-one-as\") release");
    assert_eq!(instructions("", &fences("cluster")).join("\n"), fences("agent"));
}

#[test]
fn reads_what_it_printed() {
    let sorted = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };
    // Symbols are kept in order of first mention, which printing may change.
    let printed = reprint(EVERYTHING);
    assert_eq!(sorted(&reprint(&printed)), sorted(&printed));
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let expected = reprint(EVERYTHING);
    let variants = [
        EVERYTHING.replace('\n', "\r\n").into_bytes(),
        EVERYTHING.replace('\n', " ; note\r").into_bytes(),
        EVERYTHING.replace("  ", "\t").replace(", ", " ,\t").replace("64 ,\t", "64, ").into_bytes(),
        EVERYTHING.replace('\n', " ; note é\n\n/* more */").into_bytes(),
        EVERYTHING.replace("{ ", "{ /* :) \" a; b > */ ").replace('(', "(/* ] */").into_bytes(),
        EVERYTHING.replace('\n', " ").into_bytes(),
        format!("\u{feff}{}", EVERYTHING.trim_end()).into_bytes(),
        [b"; Latin-1: \xe9\n", EVERYTHING.as_bytes()].concat(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(wavelift_text::print(&wavelift_text::read(variant).unwrap()), expected, "variant {index}");
    }
}

#[test]
fn every_kind_of_line_ending_counts_as_one_line() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = ["; a comment", "", "  nonsense"].join(ending);
        let error = wavelift_text::read(text.as_bytes()).unwrap_err();
        assert_eq!(error.position(), Some(Position::new(3, 3)), "{ending:?}");
    }
}

#[test]
fn takes_the_loose_forms_of_simple_front_ends() {
    let body = "%s = alloca [4 x float]
                %v = load <2 x bfloat>, <2 x bfloat> addrspace(1)* %q
                %e = call float @llvm.exp2.float(float 2.0); comment
                store float %e, float* %s";
    let expected = [
        "%0 = alloca [16 x i8], align 4, addrspace(5)",
        "%1 = addrspacecast ptr addrspace(5) %0 to ptr",
        "%2 = load <2 x bfloat>, ptr addrspace(1) %q, align 4",
        "%3 = call float @llvm.exp2.f32(float 2.0)",
        "store float %3, ptr %1, align 4",
    ];
    assert_eq!(instructions("%opaque** %p, <2 x bfloat> addrspace(1)* %q, void (i32)* %r", body), expected);
}

#[test]
fn expands_getelementptr() {
    let expand = |gep: &str| {
        instructions("ptr %p, ptr addrspace(3) %l, i32 %i, i64 %j", &format!("getelementptr {gep}"))
    };
    assert_eq!(
        expand("{ i8, [4 x i16] }, ptr %p, i32 -1, i32 1, i8 3"),
        ["%0 = getelementptr i8, ptr %p, i64 -2"]
    );
    assert_eq!(
        expand("inbounds [3 x i32], ptr %p, i32 %i, i32 2"),
        [
            "%0 = sext i32 %i to i64",
            "%1 = mul nsw i64 %0, 12",
            "%2 = getelementptr inbounds i8, ptr %p, i64 %1",
            "%3 = getelementptr inbounds i8, ptr %2, i64 8",
        ]
    );
    // `%j` may be negative, so the pointer is in bounds only once the constant is added.
    assert_eq!(
        expand("inbounds [8 x i16], ptr addrspace(3) %l, i32 1, i64 %j"),
        [
            "%0 = trunc i64 %j to i32",
            "%1 = shl i32 %0, 1",
            "%2 = getelementptr i8, ptr addrspace(3) %l, i32 %1",
            "%3 = getelementptr i8, ptr addrspace(3) %2, i32 16",
        ]
    );
}

#[test]
fn lays_out_initializers() {
    let cases: [(&str, &[u8]); 9] = [
        ("{ i8, i32, i16 } { i8 -1, i32 258, i16 undef }", &[255, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0]),
        ("<{ i8, i16 }> <{ i8 1, i16 2 }>", &[1, 2, 0]),
        ("<10 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 true>", &[5, 2]),
        ("<3 x i8> splat (i8 7)", &[7, 7, 7, 0]),
        ("i72 -2", &[254, 255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0]),
        ("[2 x i16] [i16 u0x1234, i16 s0xFFFE]", &[0x34, 0x12, 0xfe, 0xff]),
        ("[2 x half] [half 1.0, half 0x3E70000000000000]", &[0, 0x3c, 1, 0]),
        ("float 0xFFF4000000000000", &[0, 0, 0xa0, 0xff]),
        ("ptr addrspace(3) inttoptr (i32 9 to ptr addrspace(3))", &[9, 0, 0, 0]),
    ];
    for (definition, bytes) in cases {
        assert_eq!(
            initializer(definition),
            Initializer::Data { bytes: bytes.to_vec(), relocations: vec![] },
            "{definition}"
        );
    }
    assert_eq!(initializer("[2 x i32] [i32 0, i32 0]"), Initializer::Zero);
}

#[test]
fn a_flat_pointer_may_name_a_later_variable_or_function() {
    let module = read(
        "@t = global [2 x ptr] [ptr @f, ptr getelementptr (i8, ptr @v, i64 -3)]
                       @v = global %later zeroinitializer  declare void @f()  %later = type { i64, i8 }",
    );
    let (variable, global) = module.globals.iter().find(|(_, global)| global.name == "v").unwrap();
    assert_eq!(global.size, 16);
    let relocations = vec![
        Relocation { offset: 0, symbol: Symbol::Function(module.find_function("f").unwrap()), addend: 0 },
        Relocation { offset: 8, symbol: Symbol::Global(variable), addend: -3 },
    ];
    assert_eq!(
        module.globals.values().next().unwrap().initializer,
        Initializer::Data { bytes: vec![0; 16], relocations }
    );
}

#[test]
fn names_may_be_quoted_implicit_or_far_apart() {
    let body = r#"add i32 %0, %"größe"
                  %4000000000 = add i32 %2, %"0"
                  %"x" = add i32 %4000000000, 1
                  %70 = add i32 %x, %"\78""#;
    let expected = [
        r#"%1 = add i32 %0, %"gr\C3\B6\C3\9Fe""#,
        r#"%2 = add i32 %1, %"0""#,
        "%3 = add i32 %2, 1",
        "%4 = add i32 %3, %3",
    ];
    assert_eq!(instructions(r#"i32, i32 %"größe", i32 %"0""#, body), expected);
}

#[test]
fn drops_hints_and_debug_information() {
    let body = "call void @llvm.assume(i1 true) [ \"align\"(ptr %p, i64 8) ]
                call void @llvm.dbg.value(metadata ptr %p, metadata !1, metadata !DIExpression()), !dbg !2
                  #dbg_value(ptr %p, !1, !DIExpression(DW_OP_deref), !2)
                %v = load i8, ptr %p, !range !{i8 0, i8 2}, !dbg !DILocation(line: 1, scope: !3)";
    assert_eq!(instructions("ptr %p", body), ["%0 = load i8, ptr %p, align 1"]);
}

#[test]
fn the_general_denormal_mode_covers_f32_unless_it_has_its_own() {
    let mode = |attributes: &str| {
        let module = read(&format!("declare void @f() #1 attributes #1 = {{ {attributes} }}"));
        module.functions.values().next().unwrap().attributes.denormals_f32.input
    };
    assert_eq!(mode(r#""denormal-fp-math"="preserve-sign""#), DenormalMode::PreserveSign);
    assert_eq!(
        mode(r#""denormal-fp-math-f32"="ieee" "denormal-fp-math"="preserve-sign""#),
        DenormalMode::Ieee
    );
}

#[test]
fn groups_and_nodes_may_be_defined_in_any_order() {
    let module = read(
        r#"attributes #7 = { "amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="40" }
        define amdgpu_kernel void @k() #7 #3 !reqd_work_group_size !5 { ret void }
        attributes #9 = { "amdgpu-num-sgpr"="64" }
        attributes #2 = { noinline }
        attributes #7 = { "amdgpu-num-vgpr"="32" }
        !8 = !{i32 8, i32 8, i32 8}
        !5 = !{i32 4, i32 2, i32 1}
        !1 = !{}"#,
    );
    let attributes = &module.functions.values().next().unwrap().attributes;
    assert_eq!((attributes.max_vgprs, attributes.max_sgprs), (Some(32), Some(40)));
    assert_eq!(attributes.required_workgroup_size, Some([4, 2, 1]));
    assert_eq!(attributes.inline, wavelift_ir::InlineHint::None);
}

#[test]
fn instructions_know_their_place() {
    let module = read("\n\ndefine void @\"é\"() { fence acquire\n\n\tret void }");
    let function = module.functions.values().next().unwrap();
    let places: Vec<_> = function.values().map(|value| function.position_of(value).unwrap()).collect();
    assert_eq!(places, [Position::new(3, 22), Position::new(5, 2)]);
}

#[test]
fn floats_may_be_spelled_as_in_llvm_23() {
    for (new, old) in [
        ("float +inf", "float 0x7FF0000000000000"),
        ("half -inf", "half 0xHFC00"),
        ("double -qnan", "double 0xFFF8000000000000"),
        ("bfloat +nan(0x3F)", "bfloat 0xR7FFF"),
        ("half +snan(0x1)", "half 0xH7C01"),
        ("float f0x3FB8AA3B", "float 0x3FF7154760000000"),
        ("bfloat f0x3F81", "bfloat 0xR3F81"),
        ("half 1.000000e-01", "half 0xH2E66"),
        // By way of a double this would be the next single.
        ("float 7.038531e-26", "float f0x15AE43FD"),
        ("<2 x float> splat (float +inf)", "<2 x float> <float f0x7F800000, float f0x7F800000>"),
    ] {
        assert_eq!(initializer(new), initializer(old), "{new}");
        let stored = |value| instructions("ptr %p", &format!("store {value}, ptr %p"));
        assert_eq!(stored(new), stored(old));
    }
}

#[test]
fn triples_and_denormal_modes_may_be_spelled_as_in_llvm_23() {
    let module = |triple, attributes| {
        reprint(&format!(
            "target triple = \"{triple}-amd-amdpal\"\ndefine void @f() {attributes} {{ ret void }}"
        ))
    };
    for (new, old) in [
        ("denormal_fpenv(dynamic)", r#""denormal-fp-math"="dynamic""#),
        ("denormal_fpenv(float: preservesign)", r#""denormal-fp-math-f32"="preserve-sign""#),
        (
            "denormal_fpenv(positivezero|ieee, float: ieee)",
            r#""denormal-fp-math"="positive-zero,ieee" "denormal-fp-math-f32"="ieee""#,
        ),
    ] {
        assert_eq!(module("amdgpu11.00", new), module("amdgcn", old));
    }
}
