//! Calls: what is inlined, what callees can reach, function pointers, and the resources of a call graph.

use wavelift::{Axis, Callee, ErrorKind, Inlining, IntCmp, Module, Passing, RemarkKind, Signature, Type};
use wavelift_sim::CodeObject;

use crate::support::{Compiled, GENERATIONS, Setup, parse, setups, setups_at_both_levels, u32s};

/// More than one wave of either size, and the last one partly filled.
const ITEMS: u32 = 70;

/// A module whose kernel stores `@main(work-item id, 3)`, which `functions` define.
pub fn with_kernel(functions: &str) -> Module {
    parse(&format!(
        "{functions}
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %r = call i32 @main(i32 %t, i32 %n)
          %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
          store i32 %r, ptr addrspace(1) %at
          ret void
        }}"
    ))
}

#[track_caller]
pub fn expect(compiled: &Compiled, expected: impl Fn(u32) -> u32) {
    let mut out = vec![0; 4 * ITEMS as usize];
    compiled.run((1, ITEMS), &mut [&mut out], &[&3u32.to_le_bytes()]);
    assert_eq!(u32s(&out), (0..ITEMS).map(expected).collect::<Vec<_>>(), "{}", compiled.setup);
}

fn has_dynamic_stack(compiled: &Compiled) -> bool {
    compiled.assembly().contains(".amdhsa_uses_dynamic_stack 1")
}

#[test]
fn variable_arguments_lie_in_a_buffer_of_dwords() {
    let text = "define internal i32 @digest(i32 %first, ...) INLINING {
           %list = alloca ptr, addrspace(5)
           %copy = alloca ptr, addrspace(5)
           call void @llvm.va_start.p5(ptr addrspace(5) %list)
           call void @llvm.va_copy.p5(ptr addrspace(5) %copy, ptr addrspace(5) %list)
           call void @llvm.va_end.p5(ptr addrspace(5) %list)
           %buffer = load ptr, ptr addrspace(5) %copy
           %byte = load i8, ptr %buffer
           %at = getelementptr i8, ptr %buffer, i64 4
           %rest = load <3 x i32>, ptr %at, align 4
           %sum = call i32 @llvm.vector.reduce.add(<3 x i32> %rest)
           %wide = zext i8 %byte to i32
           %some = mul i32 %sum, %first
           %r = add i32 %some, %wide
           ret i32 %r
         }
         define internal i32 @main(i32 %t, i32 %n) noinline {
           %kept = alloca i32, addrspace(5)
           store i32 100, ptr addrspace(5) %kept
           %long = sext i32 %t to i64
           %r = tail call i32 (i32, ...) @digest(i32 %n, i8 7, i64 %long, ptr addrspace(5) byval(i32) %kept)
           ret i32 %r
         }";
    for inlining in ["noinline", "alwaysinline"] {
        let module = parse(&wavelift::print(&with_kernel(&text.replace("INLINING", inlining))));
        for setup in setups_at_both_levels(&["gfx900", "gfx1100"]) {
            expect(&setup.compile(&module), |t| 3 * (t + 100) + 7);
        }
    }
}

#[test]
fn recursion_goes_to_a_depth_that_differs_by_lane() {
    let module = with_kernel(
        "define internal i32 @sum(i32 %x, i32 %step) {
           %done = icmp eq i32 %x, 0
           br i1 %done, label %end, label %more
         more:
           %less = lshr i32 %x, 1
           %rest = call i32 @sum(i32 %less, i32 %step)
           %scaled = mul i32 %rest, %step
           %sum = add i32 %scaled, %x
           ret i32 %sum
         end:
           ret i32 1
         }
         define internal i32 @main(i32 %t, i32 %n) {
           %r = call i32 @sum(i32 %t, i32 %n)
           ret i32 %r
         }",
    );
    fn sum(x: u32) -> u32 {
        if x == 0 { 1 } else { 3 * sum(x / 2) + x }
    }
    for setup in setups_at_both_levels(GENERATIONS) {
        let compiled = setup.compile(&module);
        expect(&compiled, sum);
        assert!(has_dynamic_stack(&compiled));
    }
}

#[test]
fn a_kernel_has_the_registers_and_the_stack_of_its_deepest_chain() {
    let function = |name: &str, words: u32, callee: &str| {
        format!(
            "define internal i32 @{name}(i32 %t, i32 %n) noinline {{
               %array = alloca [{words} x i32], addrspace(5)
               %at = getelementptr i32, ptr addrspace(5) %array, i32 %t
               store volatile i32 %t, ptr addrspace(5) %at
               %inner = {callee}
               %own = load volatile i32, ptr addrspace(5) %at
               %r = add i32 %own, %inner
               ret i32 %r
             }}\n"
        )
    };
    let text =
        function("main", 100, "call i32 @leaf(i32 %t, i32 %n)") + &function("leaf", 200, "add i32 %n, 0");
    for setup in setups(&["gfx803", "gfx1100"]) {
        let compiled = setup.compile(&with_kernel(&text));
        expect(&compiled, |t| 2 * t + 3);
        assert!((1200..1300).contains(&compiled.program.kernel("k").unwrap().scratch_bytes()));
        assert!(!has_dynamic_stack(&compiled));
    }
}

#[test]
fn implicit_inputs_reach_a_callee_by_name_and_through_a_pointer() {
    let reads = [
        "workitem.id.x",
        "workitem.id.y",
        "workitem.id.z",
        "workgroup.id.x",
        "workgroup.id.y",
        "workgroup.id.z",
    ];
    let digits = reads.iter().enumerate().map(|(at, read)| {
        format!("%id{at} = call i32 @llvm.amdgcn.{read}()\n%high{at} = shl i32 %n{at}, 1\n%n{} = or i32 %high{at}, %id{at}\n", at + 1)
    });
    let digits: String = digits.collect();
    for callee in ["@leaf", "%pointer"] {
        let module = parse(&format!(
            "@pointer = addrspace(1) externally_initialized global ptr @leaf
             define internal void @leaf(ptr addrspace(1) %out, i32 inreg %n0) noinline {{
               {digits}
               %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
               %size.at = getelementptr i8, ptr addrspace(4) %packet, i32 4
               %size = load i16, ptr addrspace(4) %size.at
               %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
               %groups = load i32, ptr addrspace(4) %hidden
               %wide = zext i16 %size to i32
               %product = mul i32 %wide, %groups
               %r = add i32 %n6, %product
               %at = getelementptr i32, ptr addrspace(1) %out, i32 %n6
               store i32 %r, ptr addrspace(1) %at
               ret void
             }}
             define internal void @middle(ptr addrspace(1) %out) noinline {{
               %pointer = load ptr, ptr addrspace(1) @pointer
               call void {callee}(ptr addrspace(1) %out, i32 inreg 0)
               call void {callee}(ptr addrspace(1) %out, i32 inreg 1)
               ret void
             }}
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
               call void @middle(ptr addrspace(1) %out)
               ret void
             }}"
        ));
        for setup in setups(&["gfx600", "gfx900", "gfx90a", "gfx1100", "gfx1200"]) {
            let code = CodeObject::load(&setup.compile(&module).program.code_object().unwrap()).unwrap();
            let mut out = vec![0; 4 * 128];
            let outcome = code.launch("k").grid([2; 3]).block([2; 3]).buffer(&mut out).run();
            outcome.unwrap_or_else(|error| panic!("{setup}: {error}"));
            assert_eq!(u32s(&out), (4..132).collect::<Vec<_>>(), "{setup}");
        }
    }
}

#[test]
fn a_callee_is_passed_only_the_inputs_that_it_needs() {
    let text = "define internal i32 @main(i32 %t, i32 %n) noinline { ret i32 %n }";
    let assembly = Setup::new("gfx900").compile(&with_kernel(text)).assembly();
    for input in ["dispatch_ptr", "queue_ptr", "dispatch_id", "flat_scratch_init"] {
        assert!(assembly.contains(&format!(".amdhsa_user_sgpr_{input} 0")), "{assembly}");
    }
    assert!(!assembly.contains("v31"), "{assembly}");
}

#[test]
fn flat_pointers_to_a_callees_stack_and_to_lds_work() {
    let module = with_kernel(
        "@cells = internal addrspace(3) global [70 x i32] poison
         define internal void @put(ptr %at, i32 %x) noinline {
           store i32 %x, ptr %at
           ret void
         }
         define internal i32 @main(i32 %t, i32 %n) noinline {
           %slot = alloca i32, addrspace(5)
           %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %t
           %flat.slot = addrspacecast ptr addrspace(5) %slot to ptr
           %flat.cell = addrspacecast ptr addrspace(3) %cell to ptr
           call void @put(ptr %flat.slot, i32 %t)
           call void @put(ptr %flat.cell, i32 %n)
           %a = load i32, ptr addrspace(5) %slot
           %b = load i32, ptr addrspace(3) %cell
           %r = mul i32 %a, %b
           ret i32 %r
         }",
    );
    setups(&GENERATIONS[1..]).for_each(|setup| expect(&setup.compile(&module), |t| 3 * t));
}

#[test]
fn kernels_with_different_lds_share_a_callee() {
    let kernel = |name: &str, own: &str| {
        format!(
            "define amdgpu_kernel void @{name}(ptr addrspace(1) %out) {{
               store i32 1, ptr addrspace(3) @{own}
               call void @fill()
               %a = load i32, ptr addrspace(3) @{own}
               %b = load i32, ptr addrspace(3) @common
               %c = load i32, ptr addrspace(3) @launched
               %ab = add i32 %a, %b
               %abc = add i32 %ab, %c
               store i32 %abc, ptr addrspace(1) %out
               ret void
             }}\n"
        )
    };
    let module = parse(&format!(
        r#"@small = internal addrspace(3) global i32 poison
         @large = internal addrspace(3) global [100 x i32] poison, align 16
         @common = internal addrspace(3) global i32 poison
         @launched = external addrspace(3) global [0 x i32]
         define internal void @fill() noinline "amdgpu-no-lds-kernel-id" {{
           store i32 20, ptr addrspace(3) @common
           store i32 300, ptr addrspace(3) @launched
           ret void
         }}
         define void @orphan() {{
           store i32 0, ptr addrspace(3) @small
           ret void
         }}
         {}{}"#,
        kernel("a", "small"),
        kernel("b", "large")
    ));
    for setup in setups(&["gfx803", "gfx1100"]) {
        let program = setup.compile(&module).program;
        let code = CodeObject::load(&program.code_object().unwrap()).unwrap();
        for (name, bytes) in [("a", 8), ("b", 416)] {
            let mut out = vec![0; 4];
            code.launch(name).dynamic_lds(4).buffer(&mut out).run().unwrap();
            assert_eq!((u32s(&out)[0], program.kernel(name).unwrap().lds_bytes()), (321, bytes), "{setup}");
        }
        let [remark] = program.remarks() else { panic!("{:?}", program.remarks()) };
        assert_eq!((remark.kind(), remark.function()), (RemarkKind::UnallocatedLds, "orphan"));
    }
}

/// Each callee counts the lanes that are with it, so this also shows which lanes go together.
#[test]
fn a_waterfall_calls_once_for_each_combination_of_callee_and_inreg_arguments() {
    let counter = |name: &str, base: u32| {
        format!(
            "define internal i32 @{name}(i64 inreg %k, i32 %x) convergent {{
               %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
               %count = call i64 @llvm.ctpop.i64(i64 %mask)
               %high = lshr i64 %k, 24
               %both = add i64 %count, %high
               %low = trunc i64 %both to i32
               %sum = add i32 %low, %x
               %r = add i32 %sum, {base}
               ret i32 %r
             }}\n"
        )
    };
    let module = with_kernel(&format!(
        "{}{}define internal i32 @main(i32 %t, i32 %n) noinline {{
           %odd = trunc i32 %t to i1
           %callee = select i1 %odd, ptr @odd, ptr @even
           %third = urem i32 %t, %n
           %wide = zext i32 %third to i64
           %k = shl i64 %wide, 32
           %x = shl i32 %t, 16
           %r = call i32 %callee(i64 inreg %k, i32 %x)
           ret i32 %r
         }}",
        counter("even", 0),
        counter("odd", 0x1000)
    ));
    for (name, lanes) in [("gfx700", 64), ("gfx900", 64), ("gfx1030", 32), ("gfx1200/64", 64)] {
        for setup in setups_at_both_levels(&[name]) {
            let compiled = setup.compile(&module);
            let together =
                |t: u32| (0..ITEMS).filter(|other| other / lanes == t / lanes && other % 6 == t % 6).count();
            expect(&compiled, |t| together(t) as u32 + ((t % 3) << 8) + ((t % 2) << 12) + (t << 16));
            assert_eq!(compiled.program.remarks()[0].kind(), RemarkKind::Waterfall);
            assert!(has_dynamic_stack(&compiled));
        }
    }
}

/// The functions with code of their own, and the number of calls.
fn outline(text: &str) -> (Vec<String>, usize) {
    let assembly = Setup::new("gfx1100").compile(&with_kernel(text)).assembly();
    let labels = assembly.lines().filter_map(|line| line.strip_suffix(":"));
    let functions = labels.filter(|label| ["f", "g", "main"].contains(label)).map(str::to_owned).collect();
    (functions, assembly.matches("s_swappc_b64").count())
}

#[test]
fn attributes_and_sizes_decide_what_is_inlined_and_what_is_kept() {
    let case = |linkage: &str, attribute: &str, size: usize, sites: usize, site: &str| {
        let body: String = (0..size).map(|at| format!("%x{} = xor i32 %x{at}, {at}\n", at + 1)).collect();
        let calls: String =
            (0..sites).map(|at| format!("%y{} = call i32 @f(i32 %y{at}) {site}\n", at + 1)).collect();
        let (functions, calls) = outline(&format!(
            "define {linkage} i32 @f(i32 %x0) {attribute} {{\n{body}ret i32 %x{size}\n}}
             define internal i32 @g() {{ ret i32 0 }}
             define internal i32 @main(i32 %y0, i32 %n) {{\n{calls}ret i32 %y{sites}\n}}"
        ));
        (functions.concat(), calls)
    };
    let (gone, kept) = (String::new, || "f".to_owned());
    assert_eq!(case("internal", "", 10, 3, ""), (gone(), 0));
    assert_eq!(case("linkonce_odr", "", 10, 3, ""), (gone(), 0));
    assert_eq!(case("internal", "", 2100, 1, ""), (gone(), 0));
    assert_eq!(case("internal", "", 2100, 2, ""), (kept(), 2));
    assert_eq!(case("internal", "alwaysinline", 2100, 2, ""), (gone(), 0));
    assert_eq!(case("internal", "noinline", 1, 1, ""), (kept(), 1));
    assert_eq!(case("internal", "", 1, 1, "noinline"), (kept(), 1));
    assert_eq!(case("internal", "noinline", 1, 1, "alwaysinline"), (gone(), 0));
    assert_eq!(case("", "", 10, 1, ""), (kept(), 0));
    assert_eq!(case("weak", "", 10, 1, ""), (kept(), 1));
}

#[test]
fn alwaysinline_stops_at_a_cycle_of_its_own() {
    let cycle = |attribute: &str| {
        outline(&format!(
            "define internal i32 @f(i32 %x) alwaysinline {{ %r = call i32 @g(i32 %x) ret i32 %r }}
             define internal i32 @g(i32 %x) {attribute} {{ %r = call i32 @f(i32 %x) ret i32 %r }}
             define internal i32 @main(i32 %t, i32 %n) {{ %r = call i32 @f(i32 %t) ret i32 %r }}"
        ))
        .0
    };
    assert_eq!(cycle(""), ["g"]);
    assert_eq!(cycle("alwaysinline"), ["f", "g"]);
}

#[test]
fn a_call_that_disagrees_with_its_callee_passes_what_it_says() {
    let module = with_kernel(
        "define internal i32 @main(i32 %t, i32 %n) {
           %r = call i32 @low(i32 %t, i32 %n, i32 9)
           ret i32 %r
         }
         define internal float @low(<2 x float> %pair) {
           %r = extractelement <2 x float> %pair, i32 1
           ret float %r
         }",
    );
    setups(&["gfx900"]).for_each(|setup| expect(&setup.compile(&module), |_| 3));
}

#[test]
fn an_external_function_is_left_to_the_linker() {
    let compiled = Setup::new("gfx1100").compile(&with_kernel("declare i32 @main(i32, i32)"));
    assert!(compiled.assembly().contains("main@gotpcrel32@lo") && has_dynamic_stack(&compiled));
    let error = CodeObject::load(&compiled.program.code_object().unwrap()).map(drop).unwrap_err();
    assert!(error.to_string().contains("`main` is not defined"), "{error}");
}

#[test]
fn a_graphics_function_has_no_implicit_inputs() {
    let reader =
        "define internal i32 @id() noinline { %id = call i32 @llvm.amdgcn.workitem.id.y() ret i32 %id }";
    for callee in ["@llvm.amdgcn.workitem.id.y", "@id"] {
        let module =
            parse(&format!("{reader} define amdgpu_gfx i32 @f() {{ %r = call i32 {callee}() ret i32 %r }}"));
        let error = Setup::new("gfx1030").try_compile(&module).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error.message().contains("work-item id in y cannot be reached from an `amdgpu_gfx`"),
            "{error}"
        );
    }
}

#[test]
fn the_builder_declares_functions_and_calls_them_through_a_table() -> wavelift::Result<()> {
    let mut module = Module::new();
    let signature = Signature::new([Type::I32; 2], Type::I32).with_passing(0, Passing::Scalar);
    let [even, odd] = ["even", "odd"].map(|name| module.declare(name, &signature).unwrap());
    for (function, other, amount) in [(even, odd, 10), (odd, even, 100)] {
        let mut f = module.define(function);
        f.set_inlining(Inlining::Never);
        let ([left, total], [zero, one, amount]) =
            (f.params(), [0, 1, amount].map(|value| f.const_i32(value)));
        let done = f.icmp(IntCmp::Eq, left, zero);
        f.if_then(done, |f| f.ret(total));
        let arguments = [f.sub(left, one), f.add(total, amount)];
        f.required_tail_call(other, &arguments);
        f.finish()?;
    }
    let table = module.function_table("table", &[even, odd])?;
    let mut f = module.kernel("k", [Type::GLOBAL_PTR, Type::I32]);
    let ([out, n], t, one, table) = (f.params(), f.global_id(Axis::X), f.const_i32(1), f.address_of(table));
    let parity = f.and(t, one);
    let entry = f.element(Type::FLAT_PTR, table, parity);
    let (pointer, known) = (f.load(Type::FLAT_PTR, entry), f.function_address(odd));
    let first = f.call(Callee::pointer(pointer, &signature), &[n, t]);
    let second = f.call(Callee::pointer(known, &signature), &[one, first]);
    let at = f.element(Type::I32, out, t);
    f.store(second, at);
    f.finish()?;

    assert!(module.define(odd).finish().unwrap_err().message().contains("has a body already"));
    assert!(module.declare("bad", &signature.with_passing(1, Passing::Copied(Type::I32))).is_err());
    for module in [&module, &parse(&wavelift::print(&module))] {
        for setup in setups(&["gfx900", "gfx1200"]) {
            expect(&setup.compile(module), |t| t + if t % 2 == 0 { 220 } else { 310 });
        }
    }
    Ok(())
}

#[test]
fn a_virtual_call_goes_through_a_global_pointer() {
    let module = with_kernel(
        "@table = addrspace(1) constant [2 x ptr addrspace(1)] [
           ptr addrspace(1) addrspacecast (ptr @twice to ptr addrspace(1)),
           ptr addrspace(1) addrspacecast (ptr @same to ptr addrspace(1))]
         define internal i32 @twice(i32 %x) {\n%y = add i32 %x, %x\nret i32 %y\n}
         define internal i32 @same(i32 %x) {\nret i32 %x\n}
         define internal i32 @main(i32 %t, i32 %n) {
           %odd = and i32 %t, 1
           %entry = getelementptr ptr addrspace(1), ptr addrspace(1) @table, i32 %odd
           %method = load ptr addrspace(1), ptr addrspace(1) %entry
           %r = call addrspace(1) i32 %method(i32 %t)
           ret i32 %r
         }",
    );
    for setup in setups_at_both_levels(&["gfx900", "gfx1200"]) {
        expect(&setup.compile(&module), |t| if t % 2 == 0 { 2 * t } else { t });
    }
}

#[test]
fn a_move_between_separate_memories_needs_no_implicit_input() {
    let module = with_kernel(
        "@shared = internal addrspace(3) global [128 x i32] poison
         define internal i32 @fetch(ptr addrspace(3) %from, i32 %bytes) noinline {
           %own = alloca i32, addrspace(5)
           store i32 0, ptr addrspace(5) %own
           call void @llvm.memmove.p5.p3.i32(ptr addrspace(5) %own, ptr addrspace(3) %from, i32 %bytes, i1 false)
           %r = load i32, ptr addrspace(5) %own
           ret i32 %r
         }
         define internal amdgpu_gfx i32 @relay(ptr addrspace(3) %from, i32 %bytes) noinline {
           %r = call i32 @fetch(ptr addrspace(3) %from, i32 %bytes)
           ret i32 %r
         }
         define internal i32 @main(i32 %t, i32 %n) {
           %cell = getelementptr i32, ptr addrspace(3) @shared, i32 %t
           %inverse = xor i32 %t, -1
           store i32 %inverse, ptr addrspace(3) %cell
           %r = call amdgpu_gfx i32 @relay(ptr addrspace(3) %cell, i32 %n)
           ret i32 %r
         }",
    );
    for setup in setups_at_both_levels(&["gfx700", "gfx803"]) {
        expect(&setup.compile(&module), |t| !t & 0xff_ffff);
    }
}
