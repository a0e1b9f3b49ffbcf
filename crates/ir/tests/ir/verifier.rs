//! Faults that only a pass can make. Those that text can express are tested with the reader.

use wavelift_ir::{Block, CallConv, Flags, Function, Module, Op, Param, Type, Value, Verifier};

/// The verdict on `entry: a = x + x; br next. next: ret a`, after `damage` is given `a` and `next`.
fn verdict(damage: impl FnOnce(&mut Function, Value, Block)) -> Result<(), String> {
    let mut function = Function::new("f", CallConv::C, vec![Param::new(Type::I32)], Type::I32);
    let (entry, next, x) = (function.add_block(), function.add_block(), function.param(0));
    let sum = function.append(entry, Op::Add, Type::I32, Flags::empty(), &[x, x]);
    function.set_terminator(entry, Op::Br, &[], &[next]);
    function.set_terminator(next, Op::Ret, &[sum], &[]);
    damage(&mut function, sum, next);
    Verifier::default().function(&Module::default(), &function).map_err(|error| error.message().to_owned())
}

#[test]
fn finds_damage_to_the_structure() {
    type Damage = fn(&mut Function, Value, Block);
    let cases: [(Damage, &str); 7] = [
        (
            |f, _, _| _ = f.insts_mut(Block::ENTRY).remove(0),
            "`ret`: operand 1 is in no block that can be reached",
        ),
        (|f, sum, next| f.insts_mut(next).insert(0, sum), "`add`: it is in two places"),
        (|f, _, next| f.insts_mut(next).clear(), "block 1 has no terminator"),
        (|f, _, next| f.set_successors(Block::ENTRY, &[next, next]), "`br`: its targets do not suit it"),
        (|f, sum, _| f.inst_mut(sum).ty = Type::I64, "`add`: expected `i32`, found `i64`"),
        (|f, sum, _| f.replace(sum, Op::Sub, Flags::empty(), &[]), "`sub`: expected 2 operands, found 0"),
        (
            |f, _, next| _ = f.append(next, Op::Unreachable, Type::VOID, Flags::empty(), &[]),
            "`ret`: it is not the last in its block",
        ),
    ];
    for (damage, message) in cases {
        assert_eq!(verdict(damage), Err(message.to_owned()));
    }
}

#[test]
fn unreachable_code_may_use_itself() {
    let verdict = verdict(|f, sum, _| {
        let dead = f.add_block();
        let cycle = f.append(dead, Op::Add, Type::I32, Flags::empty(), &[sum, sum]);
        f.set_operand(cycle, 0, cycle);
        f.set_terminator(dead, Op::Br, &[], &[dead]);
    });
    assert_eq!(verdict, Ok(()));
}
