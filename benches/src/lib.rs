//! The kernels that the benchmarks compile.

pub mod shapes;

use wavelift::{Axis, FloatCmp, FunctionBuilder, IntCmp, Module, Result, Type, Value};

/// A kernel that stresses one part of the compiler.
pub struct Kernel {
    /// Its name in reports.
    pub name: &'static str,
    /// A module that holds only it.
    pub module: Module,
}

type Body = fn(&mut FunctionBuilder, [Value; 3]);

/// Every kernel. Each takes an output, an input and a count.
pub fn kernels() -> Result<Vec<Kernel>> {
    let bodies: [(&str, Body); 4] =
        [("scale", scale), ("matmul", matmul), ("hash", hash), ("collatz", collatz)];
    let build = |(name, body): (&'static str, Body)| {
        let mut module = Module::new();
        let mut f = module.kernel(name, [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::I32]);
        f.set_workgroup_size([64, 1, 1]);
        let params = f.params();
        body(&mut f, params);
        f.finish()?;
        Ok(Kernel { name, module })
    };
    bodies.into_iter().map(build).collect()
}

fn at(f: &mut FunctionBuilder, ty: Type, base: Value, index: Value, offset: i32) -> Value {
    let (element, offset) = (f.element(ty, base, index), f.const_i32(offset));
    f.element(ty, element, offset)
}

/// About twenty instructions, where fixed costs show.
fn scale(f: &mut FunctionBuilder, [out, input, len]: [Value; 3]) {
    let i = f.global_id(Axis::X);
    let inside = f.icmp(IntCmp::Ult, i, len);
    f.if_then(inside, |f| {
        let (from, to) = (f.element(Type::F32, input, i), f.element(Type::F32, out, i));
        let (x, zero, slope) = (f.load(Type::F32, from), f.const_f32(0.0), f.const_f32(0.01));
        let (is_negative, damped) = (f.fcmp(FloatCmp::Olt, x, zero), f.fmul(x, slope));
        let y = f.select(is_negative, damped, x);
        f.store(y, to);
    });
}

/// An unrolled 8 by 8 tile of a matrix product: a long loop body with many live values.
fn matmul(f: &mut FunctionBuilder, [out, input, depth]: [Value; 3]) {
    let (i, zero, start, step) = (f.global_id(Axis::X), f.const_f32(0.0), f.const_i32(0), f.const_i32(4));
    let sums: Vec<_> = (0..64).map(|_| f.variable(zero)).collect();
    f.for_range(start, depth, step, |f, k, _| {
        let row = f.add(i, k);
        for unrolled in 0..4 {
            let mut column = |index, first: i32| -> Vec<Value> {
                let offsets = first + 8 * unrolled..first + 8 * unrolled + 8;
                let addresses: Vec<_> =
                    offsets.map(|offset| at(f, Type::F32, input, index, offset)).collect();
                addresses.into_iter().map(|address| f.load(Type::F32, address)).collect()
            };
            let (a, b) = (column(row, 0), column(k, 512));
            for (cell, &sum) in sums.iter().enumerate() {
                let so_far = f.get(sum);
                let next = f.fma(a[cell / 8], b[cell % 8], so_far);
                f.set(sum, next);
            }
        }
    });
    for (offset, &sum) in (0..).zip(&sums) {
        let (value, to) = (f.get(sum), at(f, Type::F32, out, i, offset));
        f.store(value, to);
    }
}

/// Straight-line 64-bit arithmetic, most of which has to be expanded.
fn hash(f: &mut FunctionBuilder, [out, input, _]: [Value; 3]) {
    let i = f.global_id(Axis::X);
    let (from, to) = (f.element(Type::I64, input, i), f.element(Type::I64, out, i));
    let mut state = f.load(Type::I64, from);
    for round in 0..96 {
        let [shift, factor, prime] =
            [13 + round % 40, 0x2545_f491_4f6c_dd1d + 2 * round, 1_000_003].map(|c| f.const_i64(c));
        let shifted = f.lshr(state, shift);
        let mixed = f.xor(state, shifted);
        state = f.mul(mixed, factor);
        if round % 16 == 0 {
            let rest = f.urem(state, prime);
            state = f.add(state, rest);
        }
    }
    f.store(state, to);
}

/// Many small divergent loops with branches and early exits.
fn collatz(f: &mut FunctionBuilder, [out, input, limit]: [Value; 3]) {
    let i = f.global_id(Axis::X);
    let [zero, one, three] = [0, 1, 3].map(|value| f.const_i32(value));
    for offset in 0..24 {
        let (from, to) = (at(f, Type::I32, input, i, offset), at(f, Type::I32, out, i, offset));
        let start = f.load(Type::I32, from);
        let number = f.variable(start);
        f.for_range(zero, limit, one, |f, steps, this| {
            let n = f.get(number);
            let (is_done, is_odd) = (f.icmp(IntCmp::Eq, n, one), f.trunc(n, Type::I1));
            f.break_if(this, is_done);
            let rise = |f: &mut FunctionBuilder| {
                let tripled = f.mul(n, three);
                let next = f.add(tripled, one);
                f.set(number, next);
                f.store(steps, to);
            };
            f.if_else(is_odd, rise, |f| {
                let halved = f.lshr(n, one);
                f.set(number, halved);
            });
        });
    }
}

#[test]
fn every_kernel_compiles_to_code_that_reads_memory() {
    let mut compiler = wavelift::Compiler::new("gfx1100".parse().unwrap()).with_verification(true);
    for Kernel { name, module } in kernels().unwrap() {
        let program = compiler.compile(&module).unwrap();
        assert!(program.assembly().unwrap().contains("global_load"), "{name}");
    }
}
