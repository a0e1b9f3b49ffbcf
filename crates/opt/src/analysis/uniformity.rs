//! Finds the values on which the lanes of a wave may disagree.
//!
//! One sweep in block order settles everything outside loops. Inside a loop, a header's phi may turn out
//! divergent after its users have been seen, so an instruction that looks uniform there leaves a note with
//! each value and loop on which that verdict depends. No instruction is looked at more than twice.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{
    AddressSpace, AssemblyOutput, Block, Flags, Function, Op, ParamFlags, Properties, RegisterFile, Type,
    Value, visit_at_least_once,
};

use super::joins::{Joins, Split};
use crate::structure::{Layout, LoopRange};

/// The end of a list of notes.
const END: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Uniformity {
    divergent: Vec<bool>,
    divergent_loops: Vec<bool>,
    /// For each loop, the smallest divergent one that holds it or is it.
    nearest_divergent: Vec<Option<Loop>>,
    is_join: Vec<bool>,
    /// The block of each instruction that is in a loop or is a divergent branch, and the entry for other values.
    homes: Vec<Block>,
    /// The first note of each value, and of each loop.
    value_notes: Vec<u32>,
    loop_notes: Vec<u32>,
    /// An instruction to mark as divergent, and the next note of the same list.
    notes: Vec<(Value, u32)>,
    worklist: Vec<Value>,
    joins: Joins,
    holds: Vec<PackedOption<Value>>,
    scratch: Vec<Value>,
}

/// Whether `inst` is divergent or uniform whatever its operands are.
#[inline(always)]
fn inherent_divergence(function: &Function, inst: Value) -> Option<bool> {
    match function.op(inst) {
        Op::Load(_) => {
            let space = function.ty(function.operand(inst, 0)).address_space();
            matches!(space, Some(AddressSpace::PRIVATE | AddressSpace::FLAT)).then_some(true)
        }
        Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Call(_) | Op::CallIndirect(_) | Op::Hold => Some(true),
        Op::Image(image) if image.is_atomic() => Some(true),
        Op::Assembly(number) => {
            let is_scalar = |output: &AssemblyOutput| output.location.file() == Some(RegisterFile::Scalar);
            // A boolean in scalar registers is a lane mask.
            let may_be_mask = function.ty(inst) == Type::I1 || function.ty(inst).is_aggregate();
            Some(may_be_mask || !function.assembly(number).outputs.iter().all(is_scalar))
        }
        Op::Intrinsic(intrinsic) if intrinsic.has(Properties::DIVERGENT) => Some(true),
        Op::Intrinsic(intrinsic) if intrinsic.has(Properties::UNIFORM) => Some(false),
        _ => None,
    }
}

impl Uniformity {
    pub fn run(&mut self, function: &mut Function, layout: &Layout) {
        self.analyze(function, layout);
        if self.divergent_loops.contains(&true) {
            self.insert_holds(function, layout);
        }
    }

    /// Leaves the function as it is, so a uniform value may still be used after its divergent loop.
    pub fn analyze(&mut self, function: &Function, layout: &Layout) {
        self.reset(function, layout);
        for block in function.blocks() {
            let is_in_loop = layout.innermost(block).is_some();
            for &inst in function.insts(block) {
                let op = function.op(inst);
                let may_be_inherent = op.may_touch_memory() | matches!(op, Op::Hold);
                debug_assert!(may_be_inherent || inherent_divergence(function, inst).is_none());
                let is_divergent = may_be_inherent
                    .then(|| inherent_divergence(function, inst))
                    .flatten()
                    .unwrap_or_else(|| {
                        let operands = function.operands(inst);
                        let mut has_divergent = false;
                        visit_at_least_once(operands, |operand| has_divergent |= self.is_divergent(operand));
                        has_divergent
                            || self.leaves_divergent_loop(layout, (block, is_in_loop), inst, operands)
                    });
                if is_divergent & ((self.value_notes[inst.index()] != END) | matches!(op, Op::CondBr)) {
                    self.homes[inst.index()] = block;
                    self.mark(function, layout, inst);
                } else {
                    self.divergent[inst.index()] |= is_divergent;
                }
            }
        }
        self.nearest_divergent.clear();
        for each in (0..layout.loops().len()).map(Loop::new) {
            let around = layout.parent(each).and_then(|parent| self.nearest_divergent[parent.index()]);
            self.nearest_divergent.push(self.divergent_loops[each.index()].then_some(each).or(around));
        }
    }

    #[inline]
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent[value.index()]
    }

    /// Whether the lanes that run `block` agree on `value`, which they may have brought out of a loop.
    pub fn is_uniform_in(&self, layout: &Layout, value: Value, block: Block) -> bool {
        !self.is_divergent(value)
            && !self.loops_left(layout, value, block).any(|it| self.divergent_loops[it.index()])
    }

    /// The smallest divergent loop that holds `block`.
    pub fn divergent_loop(&self, layout: &Layout, block: Block) -> Option<Loop> {
        self.nearest_divergent[layout.innermost(block)?.index()]
    }

    fn reset(&mut self, function: &Function, layout: &Layout) {
        refill(&mut self.divergent, function.value_count(), false);
        refill(&mut self.homes, function.value_count(), Block::ENTRY);
        for block in function.blocks().filter(|&block| layout.innermost(block).is_some()) {
            function.insts(block).iter().for_each(|inst| self.homes[inst.index()] = block);
        }
        refill(&mut self.value_notes, function.value_count(), END);
        refill(&mut self.divergent_loops, layout.loops().len(), false);
        refill(&mut self.loop_notes, layout.loops().len(), END);
        refill(&mut self.is_join, function.block_count(), false);
        self.notes.clear();
        self.joins.prepare(function, layout);
        for (divergent, param) in self.divergent.iter_mut().zip(&function.params) {
            *divergent = !function.is_kernel() && !param.flags.contains(ParamFlags::INREG);
        }
    }

    /// The loops that `value` leaves on its way to a use in `block`, from the inside out.
    fn loops_left<'a>(
        &self,
        layout: &'a Layout,
        value: Value,
        block: Block,
    ) -> impl Iterator<Item = Loop> + use<'a> {
        layout.around(self.homes[value.index()]).take_while(move |&it| !layout.range(it).contains(block))
    }

    /// Whether any of the uniform `operands` of `inst` leaves a divergent loop on its way there. If none does, and that
    /// `may_change`, this leaves notes that make `inst` divergent once an operand or a loop turns out to be.
    fn leaves_divergent_loop(
        &mut self,
        layout: &Layout,
        (block, may_change): (Block, bool),
        inst: Value,
        operands: &[Value],
    ) -> bool {
        for &operand in operands {
            for left in self.loops_left(layout, operand, block) {
                if self.divergent_loops[left.index()] {
                    return true;
                }
                if may_change {
                    note(&mut self.notes, &mut self.loop_notes[left.index()], inst);
                }
            }
            if may_change {
                note(&mut self.notes, &mut self.value_notes[operand.index()], inst);
            }
        }
        false
    }

    /// Makes `value` divergent, and everything that is known so far to depend on it.
    fn mark(&mut self, function: &Function, layout: &Layout, value: Value) {
        self.worklist.push(value);
        while let Some(value) = self.worklist.pop() {
            if std::mem::replace(&mut self.divergent[value.index()], true) {
                continue;
            }
            self.follow_notes(self.value_notes[value.index()]);
            if matches!(function.op(value), Op::CondBr) {
                self.split_lanes(function, layout, self.homes[value.index()]);
            }
        }
    }

    fn follow_notes(&mut self, mut next: u32) {
        while let Some(&(inst, after)) = self.notes.get(next as usize) {
            self.worklist.push(inst);
            next = after;
        }
    }

    fn split_lanes(&mut self, function: &Function, layout: &Layout, block: Block) {
        let mut split = Split::Branch(block);
        while !self.joins.is_exhausted() {
            let left = self.joins.search(function, layout, split, |join| {
                if !std::mem::replace(&mut self.is_join[join.index()], true) {
                    self.worklist.extend(function.phis(join));
                }
            });
            if self.joins.is_exhausted() {
                self.assume_the_worst(function, layout);
            }
            match left {
                Some(left) if self.mark_loop(left) => split = Split::Loop(left),
                _ => break,
            }
        }
    }

    /// Says whether the loop was thought uniform until now.
    fn mark_loop(&mut self, left: Loop) -> bool {
        let was_uniform = !std::mem::replace(&mut self.divergent_loops[left.index()], true);
        if was_uniform {
            self.follow_notes(self.loop_notes[left.index()]);
        }
        was_uniform
    }

    /// Makes every phi and every loop divergent, which leaves nothing to search for.
    fn assume_the_worst(&mut self, function: &Function, layout: &Layout) {
        self.worklist.extend(function.blocks().flat_map(|block| function.phis(block)));
        for index in 0..layout.loops().len() {
            self.mark_loop(Loop::new(index));
        }
    }

    /// Scalar registers and lane masks are overwritten for the whole wave in each iteration. A value in one
    /// of them needs a copy for the lanes that have already left the loop.
    fn insert_holds(&mut self, function: &mut Function, layout: &Layout) {
        refill(&mut self.holds, function.value_count(), None.into());
        let mut held_in = Vec::new();
        let loops = (0..layout.loops().len()).map(Loop::new).filter(|it| self.divergent_loops[it.index()]);
        // A value may be read as it is within its smallest divergent loop. This stands for that loop if it has none.
        let everywhere =
            LoopRange { header: Block::ENTRY, latch: Block::new(function.block_count()), depth: 0 };
        let safe_from = |block| self.divergent_loop(layout, block).map_or(everywhere, |it| layout.range(it));
        let safe_blocks: Vec<LoopRange> = function.blocks().map(safe_from).collect();
        // Only a phi reads what is defined after it.
        let first_exit = loops.map(|it| layout.range(it).latch).min();
        for block in function.blocks() {
            let readers = if Some(block) > first_exit { function.insts(block) } else { function.phis(block) };
            for position in 0..readers.len() {
                let inst = function.insts(block)[position];
                for index in 0..function.operands(inst).len() {
                    let operand = function.operand(inst, index);
                    if safe_blocks[self.homes[operand.index()].index()].contains(block) {
                        continue;
                    }
                    let ty = function.ty(operand);
                    if self.is_divergent(operand) && ty.element() != Type::I1 && !ty.is_aggregate() {
                        continue;
                    }
                    let hold = self.holds[operand.index()].expand().unwrap_or_else(|| {
                        held_in.push(self.homes[operand.index()]);
                        function.create(Op::Hold, ty, Flags::empty(), &[operand])
                    });
                    self.holds[operand.index()] = hold.into();
                    function.set_operand(inst, index, hold);
                }
            }
        }
        self.divergent.resize(function.value_count(), true);
        held_in.sort_unstable();
        held_in.dedup();
        for block in held_in {
            let phi_count = function.phis(block).len();
            std::mem::swap(&mut self.scratch, function.insts_mut(block));
            let (phis, others) = self.scratch.split_at(phi_count);
            let hold = |inst: &Value| self.holds[inst.index()].expand();
            let insts = function.insts_mut(block);
            insts.clear();
            insts.extend(phis.iter().copied().chain(phis.iter().filter_map(hold)));
            insts.extend(others.iter().flat_map(|inst| std::iter::once(*inst).chain(hold(inst))));
        }
    }
}

/// Puts `inst` at the front of the list that starts at `first`.
fn note(notes: &mut Vec<(Value, u32)>, first: &mut u32, inst: Value) {
    notes.push((inst, std::mem::replace(first, notes.len() as u32)));
}
