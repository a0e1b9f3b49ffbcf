//! What compiling asks of the host: allocations and threads.

use wavelift::{Axis, Compiler, IntCmp, Module, RemarkKind, Type};

use crate::support::parse;

fn compiler() -> Compiler {
    Compiler::new("gfx1100".parse().unwrap())
}

#[test]
fn a_warm_compiler_allocates_little_for_a_small_kernel() {
    let mut module = Module::new();
    let mut f = module.kernel("scale", [Type::GLOBAL_PTR, Type::F32, Type::I32]);
    let ([data, factor, len], i) = (f.params(), f.global_id(Axis::X));
    let inside = f.icmp(IntCmp::Ult, i, len);
    f.if_then(inside, |f| {
        let at = f.element(Type::F32, data, i);
        let x = f.load(Type::F32, at);
        let y = f.fmul(x, factor);
        f.store(y, at);
    });
    f.finish().unwrap();
    let mut compiler = compiler();
    let mut compile = || drop(compiler.compile(&module).unwrap().code_object().unwrap());
    let [cold, _, warm] = [(); 3].map(|()| allocation_counter::measure(&mut compile).count_total);
    assert!(warm <= 48 && warm < cold / 4, "{warm} allocations, and {cold} at first");
}

#[test]
fn a_large_function_leaves_little_memory_behind_and_keeps_its_remarks() {
    let round = |at: u32| format!("%x{} = mul i32 %x{at}, %x{}\n", at + 1, at / 2);
    let module = parse(&format!(
        "define i32 @f(ptr %callee, i32 %x0) {{
           {}%y = call i32 %callee(i32 %x5000)
           ret i32 %y
         }}",
        (0..5000).map(round).collect::<String>()
    ));
    let expected = compiler().compile(&module).unwrap().code_object().unwrap();
    let mut compiler = compiler();
    let memory = allocation_counter::measure(|| {
        for _ in 0..2 {
            let program = compiler.compile(&module).unwrap();
            assert!(program.remarks().iter().any(|remark| remark.kind() == RemarkKind::Waterfall));
            assert_eq!(program.code_object().unwrap(), expected);
        }
    });
    assert!(memory.bytes_current * 3 < memory.bytes_max as i64, "{memory:?}");
}

/// A kernel at the head of a chain of calls, of which those in `refused` cannot be compiled.
fn chain(refused: &[u32]) -> Module {
    let function = |at: u32| {
        let operation = if refused.contains(&at) { "sin" } else { "sqrt" };
        let roots = format!("call double @llvm.{operation}.f64(double %x)\n").repeat(at as usize % 5);
        format!(
            "define double @f{at}(double %x) noinline {{
               {roots}%y = call double @llvm.{operation}.f64(double %x)
               %z = call double @f{}(double %y)
               %sum = fadd double %y, %z
               ret double %sum
             }}\n",
            at + 1
        )
    };
    let ends = "define double @f40(double %x) noinline {\nret double %x\n}
        define amdgpu_kernel void @k(ptr addrspace(1) %out, double %x) {
          %y = call double @f0(double %x)
          store double %y, ptr addrspace(1) %out
          ret void
        }";
    parse(&((0..40).map(function).collect::<String>() + ends))
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_the_same_error() {
    let (good, bad) = (chain(&[]), chain(&[17, 18, 30]));
    let expected = compiler().compile(&good).unwrap().code_object().unwrap();
    for threads in [0, 2, 3, 1000] {
        let mut compiler = compiler().with_threads(threads);
        for _ in 0..3 {
            assert_eq!(compiler.compile(&good).unwrap().code_object().unwrap(), expected, "{threads}");
            assert_eq!(compiler.compile(&bad).unwrap_err().function(), Some("f17"));
        }
    }
}
