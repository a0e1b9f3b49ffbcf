//! What cannot be compiled is refused by name and place, and leaves the compiler as good as new.

use wavelift::{Compiler, ErrorKind, Module};

use crate::support::{Setup, parse};

const GOOD: &str =
    "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n store i32 1, ptr addrspace(1) %p\n ret void\n}";

/// Lines that go on the third line of a kernel, after other definitions, and what the error must say.
const REFUSED: &[(&str, &str, &str)] = &[
    (
        "",
        "%w = zext i64 %n to i2048\nstore i2048 %w, ptr %p",
        "`zext` on `i2048` is not supported for gfx1100",
    ),
    ("", "%e = call double @llvm.sin.f64(double %x)\nstore double %e, ptr %p", "`llvm.sin` on `double`"),
    ("", "%r = call i32 @llvm.amdgcn.prng.b32(i32 1)\nstore i32 %r, ptr %p", "`llvm.amdgcn.prng.b32`"),
    (
        "",
        "%s = alloca [1000000 x i32], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %s",
        "the stack takes more than",
    ),
    (
        "@big = addrspace(3) global [20000 x i32] poison",
        "store i8 0, ptr addrspace(3) @big",
        "`big` takes the kernel past the 65536 bytes",
    ),
    ("@set = addrspace(3) global i32 7", "store i8 0, ptr addrspace(3) @set", "`set` has an initial value"),
    (
        "",
        "%r = call <2 x i16> @llvm.amdgcn.raw.buffer.atomic.add(<2 x i16> splat (i16 1), <4 x i32> poison, i32 0, i32 0, i32 0)",
        "on `<2 x i16>` is not supported",
    ),
    (
        "",
        "%r = call i33 @llvm.amdgcn.raw.buffer.atomic.or(i33 1, <4 x i32> poison, i32 0, i32 0, i32 0)",
        "on `i33` is not supported",
    ),
    ("", "store atomic i64 0, ptr %p monotonic, align 4", "aligned to its size"),
    ("", "%g = inttoptr i64 %n to ptr addrspace(2)\nstore i8 0, ptr addrspace(2) %g", "address space 2"),
];

fn module_with(definitions: &str, body: &str) -> Module {
    parse(&format!(
        "{definitions}\ndefine amdgpu_kernel void @k(ptr %p, i64 %n, double %x) {{\n{body}\nret void\n}}"
    ))
}

#[test]
fn unsupported_input_is_named_and_the_compiler_carries_on() {
    let mut compiler = Compiler::new("gfx1100".parse().unwrap());
    let before = compiler.compile(&parse(GOOD)).unwrap().code_object().unwrap();
    for &(definitions, body, expected) in REFUSED {
        let error = compiler.compile(&module_with(definitions, body)).map(drop).expect_err(body);
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(error.message().contains(expected) && error.position().is_some(), "{error}");
        assert_eq!(compiler.compile(&parse(GOOD)).unwrap().code_object().unwrap(), before);
    }
}

#[test]
fn an_error_names_the_function_and_the_line() {
    let (definitions, body, _) = REFUSED[1];
    let error =
        Compiler::new("gfx1200".parse().unwrap()).compile(&module_with(definitions, body)).unwrap_err();
    assert_eq!((error.function(), error.position().map(|at| at.line())), (Some("k"), Some(3)));
}

#[test]
fn a_kernel_needs_the_hsa_triple() {
    let module = parse(&format!("target triple = \"amdgcn-amd-amdpal\"\n{GOOD}"));
    let target: wavelift::Target = "gfx1100".parse().unwrap();
    let outcome = |target| Compiler::new(target).compile(&module)?.code_object();
    assert!(outcome(target).unwrap_err().message().contains("amdhsa"));
    assert!(outcome(target.with_triple("amdgcn-amd-amdhsa").unwrap()).is_ok());
}

#[test]
fn a_compiler_moves_between_threads_and_a_module_is_shared() {
    let (module, compiler) = (parse(GOOD), || Compiler::new("gfx1200".parse().unwrap()));
    let outputs = std::thread::scope(|scope| {
        let module = &module;
        let threads = [compiler(), compiler()]
            .map(|mut compiler| scope.spawn(move || compiler.compile(module)?.code_object()));
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(outputs[0], outputs[1]);
}

#[test]
fn split_workgroups_are_refused_where_the_processor_has_them() {
    let module = parse(&GOOD.replacen(" {", " \"target-features\"=\"+tgsplit\" {", 1));
    let compile = |name: &str| Compiler::new(name.parse().unwrap()).compile(&module).map(drop);
    assert!(compile("gfx90a").unwrap_err().message().contains("`tgsplit`"));
    compile("gfx900").unwrap();
}

#[test]
fn the_kernels_of_a_module_must_agree_on_the_wave_size() {
    let compile = |sizes: [u32; 2]| {
        let kernel = |at: usize| {
            let size = sizes[at];
            format!(
                "define amdgpu_kernel void @k{at}() \"target-features\"=\"+wavefrontsize{size}\" {{ ret void }}\n"
            )
        };
        Compiler::new("gfx1100".parse().unwrap()).compile(&parse(&(kernel(0) + &kernel(1))))?.assembly()
    };
    for size in [32, 64] {
        assert_eq!(compile([size; 2]).unwrap().matches(&format!(".wavefront_size: {size}")).count(), 2);
        let error = compile([size, 96 - size]).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("wave sizes"), "{error}");
    }
}

#[test]
fn an_export_names_the_target_that_the_processor_lacks() {
    let module = parse(
        "define amdgpu_vs void @f(float %x) {
           call void @llvm.amdgcn.exp.f32(i32 32, i32 1, float %x, float %x, float %x, float %x, i1 false, i1 false)
           ret void
         }",
    );
    let error = Setup::new("gfx1100").try_compile(&module).map(drop).unwrap_err();
    assert_eq!(error.message(), "gfx1100 has no form of `llvm.amdgcn.exp` to target 32 for these operands");
}
