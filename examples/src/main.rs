//! Builds a kernel, compiles it for an RDNA3 GPU, runs it on the emulator and checks what it computed.
//!
//! Each workgroup adds up the squares of its share of an array: first every work-item in a loop, then all of
//! them together through LDS.

use std::error::Error;

use wavelift::{Axis, Compiler, IntCmp, Module, Type};
use wavelift_sim::CodeObject;

const GROUP_SIZE: u32 = 128;
const GROUPS: u32 = 3;
const LEN: u32 = 1000;

/// The kernel `sum_squares(sums, data, len)`, which writes one sum for each workgroup.
fn build() -> wavelift::Result<Module> {
    let mut module = Module::new();
    let partial_sums = module.lds("partial_sums", Type::F32, GROUP_SIZE.into())?;
    let mut f = module.kernel("sum_squares", [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::I32]);
    f.set_workgroup_size([GROUP_SIZE, 1, 1]);
    let [sums, data, len] = f.params();

    let zero = f.const_f32(0.0);
    let sum = f.variable(zero);
    let (first, stride) = (f.global_id(Axis::X), f.grid_size(Axis::X));
    f.for_range(first, len, stride, |f, i, _| {
        let at = f.element(Type::F32, data, i);
        let (x, so_far) = (f.load(Type::F32, at), f.get(sum));
        let with_square = f.fma(x, x, so_far);
        f.set(sum, with_square);
    });

    // In each round the upper half of the work-items that are left hands its sums to the lower half.
    let (item, shared) = (f.local_id(Axis::X), f.address_of(partial_sums));
    let mine = f.element(Type::F32, shared, item);
    for half in (0..GROUP_SIZE.ilog2()).rev() {
        let so_far = f.get(sum);
        f.store(so_far, mine);
        f.barrier();
        let half = f.const_i32(1 << half);
        let is_lower = f.icmp(IntCmp::Ult, item, half);
        f.if_then(is_lower, |f| {
            let partner = f.element(Type::F32, mine, half);
            let theirs = f.load(Type::F32, partner);
            let both = f.fadd(so_far, theirs);
            f.set(sum, both);
        });
        f.barrier();
    }

    let zero = f.const_i32(0);
    let is_first = f.icmp(IntCmp::Eq, item, zero);
    f.if_then(is_first, |f| {
        let (group, total) = (f.workgroup_id(Axis::X), f.get(sum));
        let at = f.element(Type::F32, sums, group);
        f.store(total, at);
    });
    f.finish()?;
    Ok(module)
}

fn main() -> Result<(), Box<dyn Error>> {
    let program = Compiler::new("gfx1100".parse()?).compile(&build()?)?;
    let code_object = program.code_object()?;
    for kernel in program.kernels() {
        let (name, vgprs, sgprs, lds) = (kernel.name(), kernel.vgprs(), kernel.sgprs(), kernel.lds_bytes());
        println!("compiled {name} for gfx1100: {vgprs} VGPRs, {sgprs} SGPRs, {lds} bytes of LDS");
    }

    // Small whole numbers, so that the sum is exact in any order.
    let numbers = (0..LEN).map(|i| (i % 17) as f32);
    let mut data: Vec<u8> = numbers.clone().flat_map(f32::to_le_bytes).collect();
    let mut sums = [0; 4 * GROUPS as usize];
    let stats = CodeObject::load(&code_object)?
        .launch("sum_squares")
        .grid([GROUPS, 1, 1])
        .block([GROUP_SIZE, 1, 1])
        .buffer(&mut sums)
        .buffer(&mut data)
        .value(LEN.to_le_bytes())
        .run()?;
    println!("ran on the emulator: {} waves, {} instructions", stats.waves(), stats.instructions());

    let total: f32 = sums.as_chunks().0.iter().copied().map(f32::from_le_bytes).sum();
    let expected: f32 = numbers.map(|x| x * x).sum();
    if total != expected {
        return Err(format!("the kernel computed {total}, not {expected}").into());
    }
    println!("the sum of squares is {total}, as on the CPU");
    Ok(())
}

#[test]
fn the_kernel_computes_the_sum() {
    main().unwrap();
}
