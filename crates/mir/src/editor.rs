//! Changes a function and its live intervals together.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Bank, Block, Function, Graph, Inst, Lanes, LiveIntervals, Machine, Modifiers, Opcode};
use crate::{File, Operand, Reg, RegData, VReg};

/// The points between instructions after numbering, which leaves room for new ones.
const SPACING: u32 = 256;

/// A block, and a position in it.
pub type Place = (Block, usize);

/// Holds a function so that no edit can leave its indexes or intervals out of date.
///
/// An edit notes the virtual registers that it names, and their intervals are redone when intervals are next
/// asked for, so many edits to one register cost no more than one. The whole function is numbered again when
/// a gap runs out, and after an edit to its blocks or to an instruction with allocatable physical registers.
pub struct Editor<'a> {
    function: &'a mut Function,
    machine: &'a dyn Machine,
    live: &'a mut LiveIntervals,
    /// The instructions that name each register, or once did.
    mentions: SecondaryMap<VReg, SmallVec<[(Block, Inst); 2]>>,
    /// The registers whose intervals have yet to be redone, or `None` if everything has.
    pending: Option<Vec<VReg>>,
}

impl<'a> Editor<'a> {
    /// Starts editing, and computes `live` for the function.
    pub fn new(function: &'a mut Function, machine: &'a dyn Machine, live: &'a mut LiveIntervals) -> Self {
        let mut editor = Editor { function, machine, live, mentions: SecondaryMap::new(), pending: None };
        editor.catch_up();
        editor
    }

    /// The function as it stands.
    pub fn function(&self) -> &Function {
        self.function
    }

    /// The function as it stands, and its intervals.
    pub fn intervals(&mut self) -> (&Function, &LiveIntervals) {
        self.catch_up();
        (self.function, self.live)
    }

    /// A new virtual register, which has no interval until an instruction defines it.
    pub fn add_reg(&mut self, bank: Bank, size: u8) -> Reg {
        self.function.add_reg(bank, size)
    }

    /// The same, with the bank, the size and the divergence of `like`.
    pub fn add_reg_like(&mut self, like: RegData) -> Reg {
        Reg { vreg: self.function.regs.push(like), offset: 0, size: like.size }
    }

    /// Moves a register to another bank, and so perhaps to the other graph.
    pub fn set_bank(&mut self, vreg: VReg, bank: Bank) {
        self.function.regs[vreg].bank = bank;
        // A tie depends on the banks of both of its ends.
        for at in 0..self.mentions[vreg].len() {
            self.touch(self.mentions[vreg][at].1);
        }
    }

    /// Changes the lanes that run an instruction.
    pub fn set_lanes(&mut self, inst: Inst, lanes: Lanes) {
        self.function[inst].lanes = lanes;
    }

    /// Changes the operand with this index among the definitions and uses of an instruction of `block`.
    pub fn set_operand(&mut self, (block, inst): (Block, Inst), index: usize, operand: Operand) {
        let old = std::mem::replace(&mut self.function.operands_mut(inst)[index], operand);
        self.touch_operand(old);
        self.touch_operand(operand);
        self.note_mention(block, inst, operand);
        // So does what is read from a tie's registers, on the uses that repeat it.
        if self.function.constraints(self.machine, inst).tied.is_some() {
            self.touch(inst);
        }
    }

    /// Puts a new instruction at `position` in a block.
    pub fn insert(
        &mut self,
        (block, position): Place,
        opcode: Opcode,
        modifiers: Modifiers,
        defs: &[Operand],
        uses: &[Operand],
    ) -> Inst {
        let inst = self.function.add_inst_with(opcode, modifiers, defs, uses);
        self.function.blocks[block].insts.insert(position, inst);
        if self.pending.is_some() && !self.live.indexes.insert(self.function, block, position) {
            self.pending = None;
        }
        self.note_mentions(block, inst);
        self.touch(inst);
        inst
    }

    /// Takes the instruction at `position` out of a block.
    pub fn erase(&mut self, (block, position): Place) {
        let inst = self.function.blocks[block].insts.remove(position);
        self.touch(inst);
        // Its mentions stay behind, and mean nothing once it names no register.
        self.function.operands_mut(inst).fill(Operand::Off);
    }

    /// Appends a block that nothing leads to yet, and that ends the program.
    pub fn add_block(&mut self) -> Block {
        self.pending = None;
        let (block, end) = (self.function.add_block(), self.function.add_inst(Opcode::End, &[], &[]));
        self.function.blocks[block].insts.push(end);
        block
    }

    /// Cuts blocks before the instructions at `cuts`, which are in layout order and may repeat. Each piece
    /// jumps to the next, so the one that cut `n` of block `b` ends is block `b + n`.
    ///
    /// The two graphs must still be the same.
    pub fn split_blocks(&mut self, cuts: &[Place]) {
        self.pending = None;
        let (count, function) = (self.function.blocks.len(), &mut *self.function);
        let moved = |block: Block, by: usize| Block::new(block.index() + by);
        let first_piece = |block| moved(block, cuts.partition_point(|cut| cut.0 < block));
        let last_piece = |block| moved(block, cuts.partition_point(|cut| cut.0 <= block));
        cuts.iter().for_each(|_| _ = function.add_block());
        let mut earlier_cuts = cuts;
        for block in (0..count).rev().map(Block::new) {
            let mut data = std::mem::take(&mut function.blocks[block]);
            for &inst in &data.insts {
                let is_phi = function[inst].opcode == Opcode::Phi;
                for operand in function.uses_mut(inst) {
                    if let Operand::Block(named) = operand {
                        *named = if is_phi { last_piece(*named) } else { first_piece(*named) };
                    }
                }
            }
            while let Some((&(_, position), rest)) =
                earlier_cuts.split_last().filter(|(cut, _)| cut.0 == block)
            {
                let piece = moved(block, earlier_cuts.len());
                function.blocks[piece].insts.extend(data.insts.drain(position..));
                data.insts.push(function.add_inst(Opcode::Jump, &[], &[piece.into()]));
                earlier_cuts = rest;
            }
            data.clear_edges();
            function.blocks[moved(block, earlier_cuts.len())] = data;
        }
        self.function.blocks.keys().for_each(|block| self.add_edges(block));
    }

    /// Replaces the jump that ends `block` by a terminator that has the jump's target among its own.
    ///
    /// The two graphs must still be the same.
    pub fn branch(&mut self, block: Block, opcode: Opcode, uses: &[Operand]) {
        let place = (block, self.function.blocks[block].insts.len() - 1);
        self.erase(place);
        self.insert(place, opcode, Modifiers::default(), &[], uses);
        self.add_edges(block);
    }

    fn add_edges(&mut self, block: Block) {
        let Some(&last) = self.function.blocks[block].insts.last() else { return };
        for at in 0..self.function.uses(last).len() {
            if let Operand::Block(target) = self.function.uses(last)[at] {
                self.function.add_edge(Graph::Lane, block, target);
                self.function.add_edge(Graph::Wave, block, target);
            }
        }
    }

    fn note_mentions(&mut self, block: Block, inst: Inst) {
        for at in 0..self.function.operands(inst).len() {
            self.note_mention(block, inst, self.function.operands(inst)[at]);
        }
    }

    fn note_mention(&mut self, block: Block, inst: Inst, operand: Operand) {
        if let Operand::Reg(reg) = operand {
            self.mentions[reg.vreg].push((block, inst));
        }
    }

    fn touch(&mut self, inst: Inst) {
        let data = self.function[inst];
        if data.opcode.is_terminator() || self.function.contract(data.modifiers).is_some() {
            self.pending = None;
        }
        for at in 0..self.function.operands(inst).len() {
            self.touch_operand(self.function.operands(inst)[at]);
        }
    }

    fn touch_operand(&mut self, operand: Operand) {
        match (operand, &mut self.pending) {
            (Operand::Reg(reg), Some(pending)) => pending.push(reg.vreg),
            (Operand::Phys(reg), _) if reg.file != File::Special => self.pending = None,
            _ => {}
        }
    }

    fn catch_up(&mut self) {
        let Some(mut pending) = self.pending.replace(Vec::new()) else {
            self.live.compute_with_step(self.function, self.machine, SPACING);
            self.mentions.clear();
            for block in self.function.blocks.keys() {
                for position in 0..self.function.blocks[block].insts.len() {
                    self.note_mentions(block, self.function.blocks[block].insts[position]);
                }
            }
            return;
        };
        pending.sort_unstable();
        pending.dedup();
        for vreg in pending {
            let (function, mentions) = (&*self.function, &mut self.mentions[vreg]);
            let is_ours = |operand: &Operand| operand.as_reg().is_some_and(|reg| reg.vreg == vreg);
            mentions.retain(|&mut (_, inst)| function.operands(inst).iter().any(is_ours));
            mentions.sort_unstable_by_key(|&(_, inst)| (self.live.indexes.of(inst), inst));
            mentions.dedup();
            self.live.refresh(function, self.machine, vreg, mentions);
        }
    }
}
