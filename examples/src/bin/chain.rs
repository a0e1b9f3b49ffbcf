//! Builds a pipeline of chain functions in continuation-passing style, and runs one wave of it on the emulator.
//!
//! Each lane counts the Collatz steps from its own number down to 1, and carries the function that it wants to
//! run next. A function does its work in the lanes that wanted it. Its tail then runs in all lanes, picks the
//! wish of one of them, and jumps there with the lanes that share it.

use std::error::Error;

use wavelift::{
    Compiler, Convention, Function, FunctionBuilder, IntCmp, Module, Passing, ShaderStage, Signature, Type,
    Value,
};
use wavelift_sim::CodeObject;

const LANES: u32 = 32;
const OUTPUT_ADDRESS: u32 = 0x1000;

#[derive(Clone, Copy)]
struct Continuations {
    halve: Function,
    triple: Function,
    finish: Function,
}

/// What a lane carries from one function to the next.
#[derive(Clone, Copy)]
struct State {
    number: Value,
    steps: Value,
}

/// The function that suits a lane's number.
fn wish(f: &mut FunctionBuilder, all: Continuations, number: Value) -> Value {
    let [halve, triple, finish] = [all.halve, all.triple, all.finish].map(|it| f.function_address(it));
    let one = f.const_i32(1);
    let (is_odd, is_one) = (f.trunc(number, Type::I1), f.icmp(IntCmp::Eq, number, one));
    let step = f.select(is_odd, triple, halve);
    f.select(is_one, finish, step)
}

/// Jumps on with the lanes that agree with the first unfinished one, or with all of them once they have finished.
fn schedule(f: &mut FunctionBuilder, all: Continuations, output: Value, state: State) {
    let (wished, finish) = (wish(f, all, state.number), f.function_address(all.finish));
    let is_busy = f.icmp(IntCmp::Ne, wished, finish);
    let (busy, last) = (f.ballot(is_busy), f.const_i64(1 << (LANES - 1)));
    let candidates = f.or(busy, last);
    let leader = f.trailing_zeros(candidates);
    let leader = f.trunc(leader, Type::I32);
    let next = f.read_lane(wished, leader);
    let agrees = f.icmp(IntCmp::Eq, wished, next);
    let lanes = f.ballot(agrees);
    f.chain(next, lanes, &[output], &[state.number, state.steps]);
}

/// Defines a function that takes one `step` in the lanes that it was entered with.
fn define_step(
    module: &mut Module,
    all: Continuations,
    function: Function,
    step: fn(&mut FunctionBuilder, Value) -> Value,
) -> wavelift::Result<Function> {
    let mut f = module.define(function);
    let [output, number, steps] = f.params();
    let was_entered = f.init_whole_wave();
    let (next_number, next_steps) = (f.variable(number), f.variable(steps));
    f.if_then(was_entered, |f| {
        let (stepped, one) = (step(f, number), f.const_i32(1));
        let counted = f.add(steps, one);
        f.set(next_number, stepped);
        f.set(next_steps, counted);
    });
    let state = State { number: f.get(next_number), steps: f.get(next_steps) };
    schedule(&mut f, all, output, state);
    f.finish()
}

fn build() -> wavelift::Result<Module> {
    let mut module = Module::new();
    let signature = Signature::new([Type::GLOBAL_PTR, Type::I32, Type::I32], Type::VOID)
        .with_convention(Convention::Chain)
        .with_passing(0, Passing::Scalar);
    let all = Continuations {
        halve: module.declare("halve", &signature)?,
        triple: module.declare("triple", &signature)?,
        finish: module.declare("finish", &signature)?,
    };

    let mut f = module.shader("main", ShaderStage::Compute, [Type::GLOBAL_PTR], [Type::I32], Type::VOID);
    let ([output, number], steps) = (f.params(), f.const_i32(0));
    schedule(&mut f, all, output, State { number, steps });
    f.finish()?;

    define_step(&mut module, all, all.halve, |f, number| {
        let one = f.const_i32(1);
        f.lshr(number, one)
    })?;
    define_step(&mut module, all, all.triple, |f, number| {
        let (three, one) = (f.const_i32(3), f.const_i32(1));
        let tripled = f.mul(number, three);
        f.add(tripled, one)
    })?;

    let mut f = module.define(all.finish);
    let ([output, _, steps], lane) = (f.params(), f.lane_id());
    let at = f.element(Type::I32, output, lane);
    f.store(steps, at);
    f.finish()?;
    Ok(module)
}

fn collatz_steps(number: u32) -> u32 {
    let next = |&n: &u32| (n != 1).then_some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    std::iter::successors(Some(number), next).count() as u32 - 1
}

fn main() -> Result<(), Box<dyn Error>> {
    let program = Compiler::new("gfx1200".parse()?).compile(&build()?)?;
    for shader in program.shaders() {
        println!("{}: {} VGPRs, {} bytes of scratch", shader.name(), shader.vgprs(), shader.scratch_bytes());
    }

    let (code, mut output) = (CodeObject::load(&program.code_object()?)?, [0; 4 * LANES as usize]);
    let launch = code.launch_shader("main").sgprs(0, [OUTPUT_ADDRESS, 0]).vgpr(0, 1..=LANES);
    let outcome = launch.memory(OUTPUT_ADDRESS.into(), &mut output).run()?;

    let steps: Vec<u32> = output.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert_eq!(steps, (1..=LANES).map(collatz_steps).collect::<Vec<_>>());
    println!("steps to 1, in {} instructions: {steps:?}", outcome.instructions());
    Ok(())
}

#[test]
fn the_wave_counts_every_lane_s_steps() {
    main().unwrap();
}
