//! From a builder to a GPU: compiles a kernel for the first AMD GPU and launches it through HIP, which is opened
//! at run time. Where there is no HIP or no GPU, it says so and uses the emulator.
//!
//! The path through HIP follows HIP's documented interface, and has not run on a GPU.

mod runtime;
#[cfg(test)]
mod stand_in;

use std::error::Error;

use wavelift::{Axis, Compiler, IntCmp, Module, Target, Type};
use wavelift_sim::CodeObject;

use crate::runtime::{Api, Gpu};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GROUP_SIZE: u32 = 64;
const LEN: u32 = 1000;
const FACTOR: f32 = 2.5;

/// The kernel `scale(data, factor, len)`.
fn build() -> wavelift::Result<Module> {
    let mut module = Module::new();
    let mut f = module.kernel("scale", [Type::GLOBAL_PTR, Type::F32, Type::I32]);
    f.set_workgroup_size([GROUP_SIZE, 1, 1]);
    let [data, factor, len] = f.params();
    let i = f.global_id(Axis::X);
    let inside = f.icmp(IntCmp::Ult, i, len);
    f.if_then(inside, |f| {
        let at = f.element(Type::F32, data, i);
        let x = f.load(Type::F32, at);
        let y = f.fmul(x, factor);
        f.store(y, at);
    });
    f.finish()?;
    Ok(module)
}

fn scale_on_gpu(gpu: &Gpu, data: &mut [u8]) -> Result<()> {
    let target: Target = gpu.target_id()?.parse()?;
    println!("running on {target} through HIP");
    let program = Compiler::new(target).compile(&build()?)?;
    let kernel = program.kernel("scale").ok_or("the kernel is missing")?;

    let buffer = gpu.upload(data)?;
    let values: [&[u8]; 3] = [&buffer.address().to_le_bytes(), &FACTOR.to_le_bytes(), &LEN.to_le_bytes()];
    let mut arguments = vec![0; kernel.argument_bytes() as usize];
    for (argument, value) in kernel.arguments().zip(values) {
        arguments[argument.offset() as usize..][..value.len()].copy_from_slice(value);
    }
    // SAFETY: the arguments are laid out as the kernel expects, and it stays within `LEN` floats of the buffer.
    unsafe {
        gpu.run(&program.code_object()?, c"scale", LEN.div_ceil(GROUP_SIZE), GROUP_SIZE, &mut arguments)?
    };
    buffer.download(data)
}

fn scale_on_emulator(data: &mut [u8]) -> Result<()> {
    let program = Compiler::new("gfx1100".parse()?).compile(&build()?)?;
    CodeObject::load(&program.code_object()?)?
        .launch("scale")
        .grid([LEN.div_ceil(GROUP_SIZE), 1, 1])
        .block([GROUP_SIZE, 1, 1])
        .buffer(data)
        .value(FACTOR.to_le_bytes())
        .value(LEN.to_le_bytes())
        .run()?;
    Ok(())
}

fn scale_and_check(gpu: Result<Gpu>) -> Result<()> {
    let scaled_by =
        |factor: f32| (0..LEN).flat_map(|i| (i as f32 * factor).to_le_bytes()).collect::<Vec<_>>();
    let mut data = scaled_by(1.0);
    match gpu {
        Ok(gpu) => scale_on_gpu(&gpu, &mut data)?,
        Err(reason) => {
            println!("{reason}; running on the emulator instead");
            scale_on_emulator(&mut data)?;
        }
    }
    if data != scaled_by(FACTOR) {
        return Err("the kernel's results are wrong".into());
    }
    println!("all {LEN} results are as on the CPU");
    Ok(())
}

fn main() -> Result<()> {
    scale_and_check(Api::open().and_then(Gpu::first))
}

#[test]
fn without_hip_the_emulator_runs_the_kernel() {
    scale_and_check(Err("there is no HIP".into())).unwrap();
}

#[test]
fn the_calls_of_hip_suit_a_stand_in() {
    scale_and_check(Ok(Gpu::first(stand_in::API).unwrap())).unwrap();
    assert_eq!(stand_in::live_objects(), 0);
}
