//! A model of a wave that runs integer code.
//!
//! It keeps values as the hardware does: defining a uniform value sets it for every lane, active or not,
//! and defining a lane mask spoils it for the inactive lanes. So a wrong claim of uniformity, or a missing
//! `Hold`, gives a wrong result.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Constant, Function, IntCmp, Intrinsic, Op, RmwOp, Type, Value};
use wavelift_opt::Prepared;

pub const LANES: usize = 4;
/// The arguments of a kernel: the addresses of its output and its input, and a number.
const ARGUMENTS: [u128; 3] = [1 << 40, 2 << 40, 0x9e37_79b9];
const MOST_STEPS: usize = 2000;

/// Bytes by address. One that was never written holds a hash of its address.
pub type Memory = BTreeMap<u64, u8>;

struct Wave<'a> {
    function: &'a Function,
    registers: Vec<[u128; LANES]>,
    global: Memory,
    private: [Memory; LANES],
    /// The lane whose instruction is being evaluated.
    lane: usize,
}

/// The width of a value. The only aggregates are those of `cmpxchg`, whose flag is kept in bit 64.
fn width(ty: Type) -> u32 {
    if ty.is_aggregate() { 65 } else { ty.bits() }
}

fn low_bits(value: u128, count: u32) -> u128 {
    value & u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

fn byte(memory: &Memory, address: u64) -> u8 {
    memory.get(&address).copied().unwrap_or((address.wrapping_mul(0x9e37_79b9) >> 13) as u8)
}

pub fn assert_same(found: &Memory, expected: &Memory) {
    for &address in found.keys().chain(expected.keys()) {
        assert_eq!(byte(found, address), byte(expected, address), "at {address:#x}");
    }
}

/// Runs the lanes one after another. The answer is `None` if one does not end, or ends in `unreachable`.
pub fn run_alone(function: &Function) -> Option<Memory> {
    let mut wave = Wave::new(function);
    (0..LANES).try_for_each(|lane| wave.run(&[lane], None, MOST_STEPS))?;
    Some(wave.global)
}

/// Runs the lanes together.
pub fn run_together(prepared: Prepared) -> Option<Memory> {
    let mut wave = Wave::new(prepared.function());
    wave.run(&std::array::from_fn::<_, LANES, _>(|lane| lane), Some(prepared), 100 * MOST_STEPS)?;
    Some(wave.global)
}

impl<'a> Wave<'a> {
    fn new(function: &'a Function) -> Self {
        let mut registers = vec![[0; LANES]; function.value_count()];
        for value in function.values() {
            registers[value.index()] = [match (function.op(value), function.constant(value)) {
                (Op::Param(index), _) => ARGUMENTS[index as usize],
                (_, Some(Constant::Int(bits))) => bits.into(),
                (_, Some(Constant::Aggregate)) => function
                    .operands(value)
                    .iter()
                    .rfold(0, |bits, &lane| bits << function.ty(lane).bits() | registers[lane.index()][0]),
                (_, Some(Constant::Zero)) => 0,
                _ => low_bits(u128::MAX / 7, width(function.ty(value))),
            }; LANES];
        }
        Self { function, registers, global: Memory::new(), private: Default::default(), lane: 0 }
    }

    fn run(&mut self, lanes: &[usize], prepared: Option<Prepared>, most_steps: usize) -> Option<()> {
        let function = self.function;
        // Where each lane waits, and what it brings to the phis there.
        let mut waiting: BTreeMap<usize, (Block, Vec<u128>)> =
            lanes.iter().map(|&lane| (lane, (Block::ENTRY, vec![]))).collect();
        for _ in 0..most_steps {
            let Some(block) = waiting.values().map(|wait| wait.0).min() else { return Some(()) };
            let active: BTreeMap<usize, _> = waiting.extract_if(.., |_, wait| wait.0 == block).collect();
            for (position, &inst) in function.insts(block).iter().enumerate() {
                let mut results = Vec::new();
                for (&lane, (_, brought)) in &active {
                    self.lane = lane;
                    let result = brought.get(position).copied().or_else(|| self.evaluate(inst))?;
                    results.push((lane, result));
                }
                self.define(inst, &results, prepared);
            }
            for &lane in active.keys() {
                let way = self.registers[function.terminator(block)?.index()][lane] as usize;
                if let Some(&next) = function.successors(block).get(way) {
                    let bring = |&phi: &Value| {
                        self.registers[function.incoming_from(phi, block).unwrap().index()][lane]
                    };
                    waiting.insert(lane, (next, function.phis(next).iter().map(bring).collect()));
                }
            }
        }
        None
    }

    fn define(&mut self, inst: Value, results: &[(usize, u128)], prepared: Option<Prepared>) {
        let (register, ty) = (&mut self.registers[inst.index()], self.function.ty(inst));
        if prepared.is_some_and(|prepared| !prepared.is_divergent(inst)) {
            assert!(results.iter().all(|result| result.1 == results[0].1), "{inst} is not uniform");
            register.fill(results[0].1);
        } else if (ty == Type::I1 || ty.is_aggregate()) && self.function.op(inst) != Op::Hold {
            register.fill(0);
        }
        for &(lane, result) in results {
            register[lane] = result;
        }
    }

    fn memory(&mut self, address: u128) -> &mut Memory {
        if address < ARGUMENTS[0] / 2 { &mut self.private[self.lane] } else { &mut self.global }
    }

    fn load(&mut self, address: u128, bits: u32) -> u128 {
        let memory = self.memory(address);
        (0..bits / 8)
            .rfold(0, |value, index| value << 8 | u128::from(byte(memory, address as u64 + u64::from(index))))
    }

    fn store(&mut self, address: u128, bits: u32, value: u128) {
        self.memory(address).extend((address as u64..).zip(value.to_le_bytes()).take(bits as usize / 8));
    }

    /// The result of `inst` in the current lane; for a terminator, the number of the way that it takes.
    fn evaluate(&mut self, inst: Value) -> Option<u128> {
        let function = self.function;
        let (op, ty, operands) = (function.op(inst), function.ty(inst), function.operands(inst));
        let value = |index: usize| {
            operands.get(index).map_or(0, |operand| self.registers[operand.index()][self.lane])
        };
        let bits = |index: usize| operands.get(index).map_or(1, |&operand| width(function.ty(operand)));
        let (a, b, c) = (value(0), value(1), value(2));
        let replace = |start: u32, count: u32| a & !(low_bits(u128::MAX, count) << start) | b << start;
        let result = match op {
            Op::Unreachable => return None,
            Op::Br | Op::Ret => return Some(0),
            Op::CondBr => return Some(1 - a),
            Op::Switch => {
                return Some((1..operands.len()).find(|&case| value(case) == a).unwrap_or(0) as u128);
            }
            Op::Intrinsic(Intrinsic::WorkitemIdX) => self.lane as u128,
            Op::Alloca { .. } => (inst.index() as u128 + 1) << 12,
            Op::Select => {
                if a == 1 {
                    b
                } else {
                    c
                }
            }
            Op::ExtractElement => a >> (b as u32 * ty.bits()),
            Op::InsertElement => replace(c as u32 * bits(1), bits(1)),
            Op::ExtractValue(index) => a >> (64 * index),
            Op::InsertValue(index) => replace(64 * index, 64),
            Op::Load(_) => self.load(a, ty.bits()),
            Op::Store(_) => {
                self.store(b, bits(0), a);
                0
            }
            Op::MemSet(_) | Op::MemCpy(..) | Op::MemMove(..) => {
                let bytes: Vec<u128> = (0..c)
                    .map(|at| if matches!(op, Op::MemSet(_)) { b } else { self.load(b + at, 8) })
                    .collect();
                (a..).zip(bytes).for_each(|(at, byte)| self.store(at, 8, byte));
                0
            }
            Op::AtomicRmw(update, _) => {
                let old = self.load(a, ty.bits());
                self.store(a, ty.bits(), updated(update, ty.bits(), old, b));
                old
            }
            Op::CmpXchg(..) => {
                let old = self.load(a, bits(1));
                self.store(a, bits(1), if old == b { c } else { old });
                old | u128::from(old == b) << 64
            }
            _ => arithmetic(op, bits(0), a, b),
        };
        Some(low_bits(result, width(ty)))
    }
}

fn updated(update: RmwOp, bits: u32, old: u128, x: u128) -> u128 {
    match update {
        RmwOp::Xchg => x,
        RmwOp::Add => old + x,
        RmwOp::Nand => !(old & x),
        RmwOp::SMax => arithmetic(Op::Intrinsic(Intrinsic::SMax), bits, old, x),
        RmwOp::UIncWrap => {
            if old >= x {
                0
            } else {
                old + 1
            }
        }
        RmwOp::UDecWrap => {
            if old == 0 || old > x {
                x
            } else {
                old - 1
            }
        }
        RmwOp::USubCond => old.checked_sub(x).unwrap_or(old),
        _ => panic!("the model lacks {update:?}"),
    }
}

fn arithmetic(op: Op, bits: u32, a: u128, b: u128) -> u128 {
    let [signed_a, signed_b] = [a, b].map(|value| (value << (128 - bits)) as i128 >> (128 - bits));
    match op {
        Op::Add | Op::PtrAdd => a + b,
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a * b,
        Op::UDiv => a / b,
        Op::URem => a % b,
        Op::SDiv => (signed_a / signed_b) as u128,
        Op::SRem => (signed_a % signed_b) as u128,
        Op::Shl => a << b,
        Op::LShr => a >> b,
        Op::AShr => (signed_a >> b) as u128,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::SExt => signed_a as u128,
        Op::Trunc | Op::ZExt | Op::Bitcast | Op::PtrToInt | Op::AddrSpaceCast | Op::Freeze | Op::Hold => a,
        Op::Intrinsic(Intrinsic::UMin) => a.min(b),
        Op::Intrinsic(Intrinsic::SMax) => signed_a.max(signed_b) as u128,
        Op::ICmp(predicate) => u128::from(match predicate {
            IntCmp::Eq => a == b,
            IntCmp::Ne => a != b,
            IntCmp::Ult => a < b,
            IntCmp::Ule => a <= b,
            IntCmp::Ugt => a > b,
            IntCmp::Uge => a >= b,
            IntCmp::Slt => signed_a < signed_b,
            IntCmp::Sle => signed_a <= signed_b,
            IntCmp::Sgt => signed_a > signed_b,
            IntCmp::Sge => signed_a >= signed_b,
        }),
        _ => panic!("the model lacks {op:?}"),
    }
}
