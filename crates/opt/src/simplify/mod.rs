//! Folds, simplifies and numbers values, in one walk down the dominator tree.
//!
//! An instruction's operands are final by the time that it is visited. A rule answers with the value that
//! replaces the instruction; whatever it builds on the way is simplified and numbered in turn. Phis ignore
//! the edges that constant conditions rule out, and those edges go when the walk ends.

mod addresses;
mod bounds;
mod casts;
mod choices;
mod counters;
mod floats;
mod integers;
mod known_bits;
mod loads;
mod numbering;
mod sums;
mod vectors;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_flow::refill;
use wavelift_ir::{Block, Constant, Flags, Function, MemoryEffect, Module, Op, Type, Value};

pub(crate) use self::addresses::base_and_offset;
use self::choices::Reach;
use self::loads::Memory;
use self::numbering::Numbering;
use self::sums::ExactSums;
use crate::analysis::Flow;
use crate::branches::fold_branches;
use crate::edit::Body;
use crate::fold::fold;
use crate::inactive_lanes;

/// How deeply rules may build on the results of other rules.
const MAX_DEPTH: u32 = 8;

/// What is known about a value that has been visited.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// The bits that may be set, if it is an integer whose bits are tracked.
    possible: u64,
    is_tracked: bool,
    home: PackedOption<Block>,
}

#[derive(Default)]
pub(crate) struct Simplifier {
    facts: Vec<Facts>,
    numbering: Numbering,
    memory: Memory,
    exact_sums: ExactSums,
    /// For a condition, the last block seen that is only entered when it has a certain value.
    decided: Vec<Option<(Block, bool)>>,
    reach: Vec<Reach>,
    scratch: Vec<Value>,
}

/// The state of one run, which the rules share.
struct Walk<'a> {
    function: &'a mut Function,
    module: &'a Module,
    flow: &'a Flow,
    tables: &'a mut Simplifier,
    block: Block,
    /// The terminator of `block`, which is out of it until its turn comes.
    terminator: Option<Value>,
    /// The instruction of the source that is being visited, whose position new ones get.
    origin: Value,
    depth: u32,
    /// Whether every lane that computes a value has come there by the control flow.
    follows_flow: bool,
}

impl Simplifier {
    /// Leaves dead code behind.
    pub fn run(&mut self, body: &mut Body, module: &Module) {
        let Body { function, flow, replacements, .. } = body;
        flow.need_loops(function);
        refill(&mut self.facts, function.value_count(), Facts::default());
        refill(&mut self.decided, function.value_count(), None);
        refill(&mut self.reach, function.block_count(), Reach::Unvisited);
        replacements.make_room(function);
        self.numbering.reset(function.instruction_count());
        self.exact_sums = ExactSums::default();
        self.memory.reset(module, function, flow);
        let mut insts = std::mem::take(&mut self.scratch);
        let mut walk = Walk {
            follows_flow: !inactive_lanes::are_used(function),
            function,
            module,
            flow,
            tables: self,
            block: Block::ENTRY,
            terminator: None,
            origin: Value::new(0),
            depth: 0,
        };
        for &block in flow.dominators.preorder() {
            walk.block = block;
            if !walk.enter_block() {
                continue;
            }
            walk.tables.memory.enter(flow, block);
            walk.terminator = walk.function.terminator(block);
            insts.clear();
            insts.append(walk.function.insts_mut(block));
            for &inst in &insts {
                replacements.update(walk.function, inst);
                walk.origin = inst;
                let result = walk.visit(inst);
                if result != inst {
                    replacements.set(inst, result);
                }
            }
        }
        self.scratch = insts;
        replacements.update_phis(function);
        fold_branches(body);
    }
}

impl Walk<'_> {
    /// Returns what stands for `inst`, and appends `inst` to the block if that is itself.
    fn visit(&mut self, inst: Value) -> Value {
        let op = self.function.op(inst);
        let effect = self.function.memory_effect(inst);
        let found = if effect == MemoryEffect::None {
            self.apply_rules(op, inst).or_else(|| self.track_bits(inst)).or_else(|| self.find_twin(inst))
        } else {
            self.access(op, effect, inst)
        };
        found.unwrap_or_else(|| {
            self.tables.facts[inst.index()].home = self.block.into();
            self.function.insts_mut(self.block).push(inst);
            inst
        })
    }

    #[inline(never)]
    fn access(&mut self, op: Op, effect: MemoryEffect, inst: Value) -> Option<Value> {
        if let Op::Load(_) | Op::Store(_) = op {
            self.note_address(self.function.operand(inst, usize::from(matches!(op, Op::Store(_)))));
        }
        if effect == MemoryEffect::Read {
            return matches!(op, Op::Load(_)).then(|| self.load(inst)).flatten();
        }
        self.tables.memory.note_write(self.function, &self.module.types, self.block, inst);
        None
    }

    #[inline(always)]
    fn apply_rules(&mut self, op: Op, inst: Value) -> Option<Value> {
        if matches!(op, Op::Phi) {
            return self.phi(inst);
        }
        if self.function.operands(inst).first().is_some_and(|&first| self.function.is_constant(first)) {
            if let Some(constant) = fold(self.function, &self.module.types, inst) {
                return Some(constant);
            }
            if self.depth <= MAX_DEPTH {
                self.order_operands(op, inst);
            }
        }
        if self.depth > MAX_DEPTH {
            return None;
        }
        match op {
            _ if op.is_int_binary() => self.int_binary(inst),
            _ if op.is_float_binary() => self.float_binary(inst),
            _ if op.is_cast() => self.cast(inst),
            Op::FNeg => self.operands_if(Op::FNeg, self.function.operand(inst, 0)).map(|[value]| value),
            Op::ICmp(_) => self.compare(inst),
            Op::Select => self.select(inst),
            Op::Freeze => self.freeze(inst),
            Op::CondBr => self.branch(inst),
            Op::PtrAdd => self.address(inst),
            Op::ExtractElement => self.extract_element(inst),
            Op::InsertElement => self.insert_element(inst),
            Op::ExtractValue(index) => self.extract_value(inst, index),
            Op::Intrinsic(intrinsic) => self.idle_bound(inst, intrinsic),
            _ => None,
        }
    }

    /// Moves the constant that is the first operand to the right, where the rules look for it.
    fn order_operands(&mut self, op: Op, inst: Value) {
        if self.function.operands(inst).get(1).is_none_or(|&second| self.function.is_constant(second)) {
            return;
        }
        self.function.inst_mut(inst).op = match op {
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
            _ if op.is_commutative() => op,
            _ => return,
        };
        self.function.operands_mut(inst).swap(0, 1);
    }

    #[inline(always)]
    fn find_twin(&mut self, inst: Value) -> Option<Value> {
        let (op, facts) = (self.function.op(inst), &self.tables.facts);
        if op.is_terminator()
            || matches!(op, Op::Phi | Op::Alloca { .. })
            || self.function.is_convergent(inst)
        {
            return None;
        }
        let (flow, block, follows_flow) = (self.flow, self.block, self.follows_flow);
        // What a lane takes out of a loop is its own last value, and an inactive lane has none.
        let stays_in_loop = |home: Block| match flow.loops.is_reducible() {
            true => flow.loops.innermost(home).is_none_or(|inner| flow.loops.contains(inner, block)),
            false => home == block,
        };
        let reaches = |home| flow.dominators.dominates(home, block) && (follows_flow || stays_in_loop(home));
        let is_available = |twin: Value| facts[twin.index()].home.expand().is_some_and(reaches);
        let twin = self.tables.numbering.find_or_add(self.function, inst, is_available)?;
        let flags = self.function.flags(inst);
        self.function.inst_mut(twin).flags &= flags;
        Some(twin)
    }

    /// Builds an instruction, or finds something simpler with the same value.
    fn make(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = self.function.create(op, ty, flags, operands);
        self.function.set_position(inst, self.function.position_of(self.origin));
        self.tables.facts.resize(self.function.value_count(), Facts::default());
        self.depth += 1;
        let result = self.visit(inst);
        self.depth -= 1;
        result
    }

    /// Builds `a op b` for a constant `b`.
    fn make_with_constant(&mut self, op: Op, flags: Flags, a: Value, b: u64) -> Value {
        let ty = self.function.ty(a);
        let b = self.function.const_int(ty, b);
        self.make(op, ty, flags, &[a, b])
    }

    #[inline(always)]
    fn operands<const N: usize>(&self, inst: Value) -> [Value; N] {
        let operands = self.function.operands(inst);
        std::array::from_fn(|index| operands[index])
    }

    /// The operands of `value`, if it is an `op`.
    #[inline(always)]
    fn operands_if<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        let found = self.function.op(value);
        (std::mem::discriminant(&found) == std::mem::discriminant(&op) && found == op)
            .then(|| self.operands(value))
    }

    /// The bits of an integer or float constant of up to 64 bits, or of all the lanes of a constant vector.
    #[inline(always)]
    fn splat(&self, value: Value) -> Option<u64> {
        self.function.is_constant(value).then(|| self.bits_of_constant(value))?
    }

    fn bits_of_constant(&self, value: Value) -> Option<u64> {
        match self.function.constant(value)? {
            Constant::Int(bits) | Constant::Float(bits) => Some(bits),
            Constant::Zero if self.function.ty(value).is_vector() => Some(0),
            Constant::Aggregate if self.function.ty(value).is_vector() => {
                let lanes = self.function.operands(value);
                self.splat(lanes[0]).filter(|_| lanes.iter().all(|&lane| lane == lanes[0]))
            }
            _ => None,
        }
    }

    /// `x` and `c`, if `value` is `x op c` for a constant `c`.
    fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let [x, c] = self.operands_if(op, value)?;
        Some((x, self.splat(c)?))
    }
}
