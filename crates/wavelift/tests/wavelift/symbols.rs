//! Aliases, kept symbols, constructors, awkward names, dynamic LDS and code object version 4.

use wavelift::{ErrorKind, Module, Type};
use wavelift_sim::CodeObject;

use crate::support::{Setup, parse, setups, setups_at_both_levels, u32s};

/// The first `words` that the kernel `k` of `text` writes, after that has been printed and read again.
fn output(setup: Setup, text: &str, words: usize) -> Vec<u32> {
    let mut out = vec![0; 4 * words];
    setup.compile(&parse(&wavelift::print(&parse(text)))).run((1, 1), &mut [&mut out], &[]);
    u32s(&out)
}

#[test]
fn an_alias_stands_for_its_target_wherever_it_is_defined() {
    let text = r#"
        @early = addrspace(1) global ptr addrspace(1) @third
        @table = internal addrspace(1) global [3 x i32] [i32 5, i32 6, i32 7], section "tables"
        @second = alias i32, getelementptr inbounds (i32, ptr addrspace(1) @table, i64 1)
        @third = internal alias i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @second, i64 4)
        @spare = internal addrspace(1) global i32 1
        @lost = internal addrspace(1) global i32 1
        @lds = internal addrspace(3) global i32 poison
        @llvm.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(1) @spare to ptr),
            ptr addrspacecast (ptr addrspace(3) @lds to ptr)], section "llvm.metadata"
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %a = load i32, ptr addrspace(1) @second
            %p = load ptr addrspace(1), ptr addrspace(1) @early
            %b = load i32, ptr addrspace(1) %p
            %r = call i32 @times(i32 %a, i32 %b)
            store i32 %r, ptr addrspace(1) %out
            ret void
        }
        @times = internal alias i32 (i32, i32), ptr @product
        define internal i32 @product(i32 %a, i32 %b) {
            %r = mul i32 %a, %b
            ret i32 %r
        }"#;
    let setup = Setup::new("gfx1100");
    assert_eq!(output(setup, text, 1), [42]);
    let assembly = setup.compile(&parse(text)).assembly();
    assert!(assembly.contains(".set second, table+4") && assembly.contains("spare:"), "{assembly}");
    assert!(!assembly.contains("third") && !assembly.contains("lost"), "{assembly}");

    let cycle = wavelift::parse("@a = alias i8, ptr @b\n@b = alias i8, ptr @a").unwrap_err();
    assert!(cycle.message().contains("nesting"), "{cycle}");
}

#[test]
fn an_alias_that_a_linker_may_replace_is_never_taken_for_its_target() {
    let (alias, target) = ("@a = weak alias i32 (), ptr @f", "define i32 @f() { ret i32 9 }");
    let caller = "define i32 @g() { %r = call i32 @a()\n ret i32 %r }";
    let (strong, weak) = (alias.replace("weak ", ""), target.replace("define", "define weak"));
    for text in [[alias, target, caller], [caller, alias, target], [&strong, caller, &weak]] {
        assert_eq!(wavelift::parse(text.join("\n")).unwrap_err().kind(), ErrorKind::Unsupported);
    }
    let kept = "@llvm.used = appending global [1 x ptr] [ptr @a]";
    let assembly = Setup::new("gfx1100").compile(&parse(&[alias, target, kept].join("\n"))).assembly();
    assert!(assembly.contains(r#".weak "a""#), "{assembly}");
}

#[test]
fn a_variable_that_other_objects_may_define_does_not_clash_with_theirs() {
    let text = "@shared = linkonce_odr hidden addrspace(1) global i32 5
        @theirs = available_externally addrspace(1) global i32 5
        define amdgpu_kernel void @k() {
            store ptr addrspace(1) @shared, ptr addrspace(1) @theirs
            ret void
        }";
    let assembly = Setup::new("gfx1100").compile(&parse(text)).assembly();
    assert!(assembly.contains(".weak shared\n\t.hidden shared"), "{assembly}");
    assert!(assembly.contains("theirs@gotpcrel32") && !assembly.contains("theirs:"), "{assembly}");
}

#[test]
fn a_null_pointer_in_an_initializer_is_that_of_its_address_space() {
    let text = "%nulls = type { ptr addrspace(3), ptr addrspace(5), ptr, ptr addrspace(3) }
        @nulls = addrspace(1) global %nulls { ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)),
            ptr addrspace(5) getelementptr (i8, ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5)), i32 9),
            ptr addrspacecast (ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)) to ptr), ptr addrspace(3) null }
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(1) @nulls, i64 20, i1 false)
            ret void
        }";
    assert_eq!(output(Setup::new("gfx1100"), text, 5), [u32::MAX, 8, 0, 0, 0]);
}

#[test]
fn an_intrinsic_may_have_its_name_in_quotes() {
    let text = r#"declare i32 @"llvm.smax.i32"(i32, i32)
        define amdgpu_kernel void @"k"(ptr addrspace(1) %".1") {
            %".3" = call i32 @"llvm.smax.i32"(i32 -7, i32 4)
            store i32 %".3", ptr addrspace(1) %".1"
            ret void
        }"#;
    assert_eq!(output(Setup::new("gfx1100"), text, 1), [4]);
}

#[test]
fn the_builder_makes_aliases_and_kernels_for_the_runtime() {
    let mut module = Module::new();
    let (table, lds) =
        (module.zeroed_global("table", Type::I32, 4).unwrap(), module.lds("lds", Type::I32, 1).unwrap());
    module.alias_global("last", table, 12).unwrap();
    assert!(
        module.alias_global("beyond", table, 17).is_err() && module.alias_global("shared", lds, 0).is_err()
    );
    let mut f = module.kernel("start", []);
    f.set_runs_on_load();
    let kernel = f.finish().unwrap();
    assert!(module.alias_function("again", kernel).is_err());
    let assembly = Setup::new("gfx900").compile(&parse(&wavelift::print(&module))).assembly();
    assert!(assembly.contains(".set last, table+12") && assembly.contains(".kind: init"), "{assembly}");
}

#[test]
fn constructors_run_by_priority_and_destructors_against_it() {
    // Each step traps unless the one before it has run.
    let step = |name: &str, before: u32| {
        format!(
            "define internal void @{name}() {{
                %old = atomicrmw add ptr addrspace(1) @steps, i32 1 monotonic
                %in_turn = icmp eq i32 %old, {before}
                br i1 %in_turn, label %done, label %fail
            fail:
                call void @llvm.trap()
                unreachable
            done:
                ret void
            }}"
        )
    };
    let list = |name: &str| {
        format!(
            "@llvm.global_{name} = appending addrspace(1) global [2 x {{ i32, ptr, ptr }}]
                [{{ i32, ptr, ptr }} {{ i32 9, ptr @second, ptr null }}, {{ i32, ptr, ptr }} {{ i32 2, ptr @first, ptr null }}]"
        )
    };
    let text = [
        "@steps = addrspace(1) global i32 0",
        &list("ctors"),
        &list("dtors"),
        &step("first", 0),
        &step("second", 1),
    ];
    let program = Setup::new("gfx1030").compile(&parse(&text.join("\n"))).program;
    let code = CodeObject::load(&program.code_object().unwrap()).unwrap();
    let runs = |kernel| code.launch(kernel).grid([1; 3]).block([1; 3]).run().is_ok();
    assert!(runs("amdgcn.device.init") && !runs("amdgcn.device.fini"));

    let keyless = text.join("\n").replace(", ptr }", " }").replace(", ptr null", "");
    assert!(wavelift::parse(keyless).unwrap_err().message().contains("is listed as"));
}

#[test]
fn any_name_stays_a_name() {
    for name in ["a b", "q\"uote", "back\\slash", "line\nfeed", "größe", "v0", "; s_endpgm", "true"] {
        let mut module = Module::new();
        let mut f = module.kernel(name, [Type::GLOBAL_PTR]);
        f.set_param_name(0, name);
        let ([out], seven) = (f.params(), f.const_i32(7));
        f.store(seven, out);
        f.finish().unwrap();
        let compiled = Setup::new("gfx1200").compile(&parse(&wavelift::print(&module)));
        let code = CodeObject::load(&compiled.program.code_object().unwrap()).unwrap();
        let mut out = [0; 4];
        code.launch(name).grid([1; 3]).block([1; 3]).buffer(&mut out).run().unwrap();
        assert_eq!(u32s(&out), [7]);
        let label = format!("\"{}\":", name.replace('\\', "\\\\").replace('"', "\\\""));
        assert!(name == "true" || compiled.assembly().contains(&label), "{name}");
    }
}

#[test]
fn all_dynamic_lds_is_the_same_memory() {
    let text = "@fixed = addrspace(3) global [3 x i32] poison
        @a = external addrspace(3) global [0 x i32]
        @b = external addrspace(3) global [0 x i64]
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            store i32 3, ptr addrspace(3) @fixed
            store i32 1, ptr addrspace(3) @a
            store i32 2, ptr addrspace(3) @b
            %x = load i32, ptr addrspace(3) @a
            %size = call i32 @llvm.amdgcn.groupstaticsize()
            %low = insertelement <2 x i32> poison, i32 %x, i32 0
            %both = insertelement <2 x i32> %low, i32 %size, i32 1
            store <2 x i32> %both, ptr addrspace(1) %out
            ret void
        }";
    for setup in setups_at_both_levels(&["gfx900"]) {
        let code = CodeObject::load(&setup.compile(&parse(text)).program.code_object().unwrap()).unwrap();
        let mut out = [0; 8];
        code.launch("k").grid([1; 3]).block([1; 3]).dynamic_lds(8).buffer(&mut out).run().unwrap();
        assert_eq!(u32s(&out), [2, 16], "{setup}");
    }
}

#[test]
fn version_4_has_its_own_hidden_arguments() {
    let text = r#"@lds = addrspace(3) global i32 poison
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
            %offset_x = load i32, ptr addrspace(4) %hidden
            store volatile ptr addrspacecast (ptr addrspace(3) @lds to ptr), ptr addrspace(1) %out
            %flat = load volatile ptr, ptr addrspace(1) %out
            %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
            %r = select i1 %is_shared, i32 %offset_x, i32 9
            store i32 %r, ptr addrspace(1) %out
            ret void
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"amdhsa_code_object_version", i32 400}"#;
    for setup in setups(&["gfx600", "gfx803", "gfx1100"]) {
        // In later versions the first hidden argument is the number of workgroups.
        assert_eq!(
            [text, &text.replace("400", "500")].map(|text| output(setup, text, 2)[0]),
            [0, 1],
            "{setup}"
        );
    }
}
