//! What a kernel's metadata asks of the runtime.

use wavelift::ArgumentKind::{Buffer, Handle, Value};
use wavelift::ErrorKind;
use wavelift_sim::CodeObject;

use crate::support::{Setup, parse, u32s};

/// The assembly of `text`, after that has been printed and read again.
fn assembly(text: &str) -> String {
    Setup::new("gfx1100").compile(&parse(&wavelift::print(&parse(text)))).assembly()
}

fn value_kinds(assembly: &str) -> Vec<&str> {
    assembly.lines().filter_map(|line| line.trim().strip_prefix(".value_kind: ")).collect()
}

#[test]
fn a_module_with_formats_gets_the_printf_buffer() {
    let text = r#"define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
            store ptr addrspace(4) %hidden, ptr addrspace(1) %out
            ret void
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
        !1 = !{!"1:1:4:%d\5Cn"}
        "#;
    let formats = "!llvm.printf.fmts = !{!1}";
    for (version, formats, expected) in
        [("500", "", "hostcall"), ("500", formats, "printf hostcall"), ("400", formats, "printf")]
    {
        let assembly = assembly(&(text.replace("500", version) + formats));
        let kinds = value_kinds(&assembly);
        let buffers = kinds.iter().filter_map(|kind| kind.strip_prefix("hidden_")?.strip_suffix("_buffer"));
        assert_eq!(buffers.collect::<Vec<_>>().join(" "), expected);
        assert_eq!(
            assembly.contains("amdhsa.printf:\n  - !str \"1:1:4:\\x25d"),
            !formats.is_empty(),
            "{assembly}"
        );
    }
}

#[test]
fn the_objects_of_opencl_are_not_buffers() {
    let text = r#"define amdgpu_kernel void @k(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(1) %c,
            ptr addrspace(1) %d, ptr addrspace(1) %e, i64 %f) "uniform-work-group-size"="true"
            !kernel_arg_base_type !0 !kernel_arg_type_qual !1 { ret void }
        !0 = !{!"image1d_array_t", !"sampler_t", !"queue_t", !"int", !"image2d_t*", !"image2d_info_t"}
        !1 = !{!"", !"", !"", !"const pipe", !"const", !""}"#;
    let program = Setup::new("gfx1100").compile(&parse(text)).program;
    let kinds: Vec<_> = program.kernel("k").unwrap().arguments().map(|argument| argument.kind()).collect();
    assert_eq!(kinds, [Handle, Handle, Handle, Handle, Buffer, Value]);
    let assembly = assembly(text);
    assert_eq!(value_kinds(&assembly), ["image", "sampler", "queue", "pipe", "global_buffer", "by_value"]);
    assert!(assembly.contains(".uniform_work_group_size: 1"));
}

#[test]
fn lds_that_an_attribute_or_an_argument_asks_for_is_there() {
    let text = r#"@own = addrspace(3) global i32 poison
        define internal void @callee() noinline {
            store volatile i32 2, ptr addrspace(3) @own
            ret void
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %more) "amdgpu-lds-size"="256,512" {
            store volatile i32 1, ptr addrspace(3) inttoptr (i32 252 to ptr addrspace(3))
            call void @callee()
            store ptr addrspace(3) @own, ptr addrspace(1) %out
            %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
            %field = getelementptr i8, ptr addrspace(4) %hidden, i64 120
            %size = load i32, ptr addrspace(4) %field
            %second = getelementptr i32, ptr addrspace(1) %out, i64 1
            store i32 %size, ptr addrspace(1) %second
            ret void
        }"#;
    let bytes = Setup::new("gfx1100").compile(&parse(text)).program.code_object().unwrap();
    let (code, mut out) = (CodeObject::load(&bytes).unwrap(), [0; 8]);
    code.launch("k").dynamic_lds(64).buffer(&mut out).value([0; 4]).run().unwrap();
    assert_eq!(u32s(&out), [256, 64]);
}

#[test]
fn what_the_metadata_cannot_say_is_refused() {
    for text in [
        r#"define amdgpu_kernel void @k(i32 inreg "amdgpu-hidden-argument" %count) { ret void }"#,
        "define amdgpu_kernel void @k() !associated !{} { ret void }",
    ] {
        assert_eq!(wavelift::parse(text).unwrap_err().kind(), ErrorKind::Unsupported, "{text}");
    }
}
