//! Functions, blocks and frame slots.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::contract::Contracts;
use crate::{Bank, Inst, InstData, Lanes, Memory, Modifiers, Opcode, Operand, Reg, RegData, VReg};

/// A basic block. Its number is its place in the layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "bb");

/// A piece of a lane's private memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// The extent of a frame slot, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// Its size.
    pub size: u32,
    /// Its alignment.
    pub align: u32,
    /// Its distance from the start of the frame.
    pub offset: u32,
}

/// One of the two control-flow graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graph {
    /// The edges that a lane takes. Blocks that only switch lanes on and off have none.
    Lane,
    /// The edges that the wave takes, which are the ones that terminators name.
    Wave,
}

/// How far compilation has got, which decides what a function may contain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Generic operations.
    #[default]
    Generic,
    /// Machine instructions, with divergent branches as in the source.
    Selected,
    /// EXEC is explicit and the two graphs differ.
    Linear,
    /// Physical registers only, and no phis.
    Assigned,
}

/// A block's instructions and edges.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Phis first, and one terminator last.
    pub insts: Vec<Inst>,
    /// After assignment: whether it ends in a [`Keep`](Opcode::Keep) after which the mask's registers are free.
    pub spends_mask: bool,
    preds: [SmallVec<[Block; 4]>; 2],
    succs: [SmallVec<[Block; 2]>; 2],
}

impl BlockData {
    /// Forgets the edges of both graphs.
    pub fn clear_edges(&mut self) {
        self.preds.iter_mut().for_each(SmallVec::clear);
        self.succs.iter_mut().for_each(SmallVec::clear);
    }
}

/// A function in machine IR. [`Function::clear`] keeps its memory for the next one.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// How far it has been compiled.
    pub stage: Stage,
    /// Whether it starts by switching every lane on, so that no caller's values wait in inactive lanes.
    pub inits_whole_wave: bool,
    /// Whether its code moves the stack pointer.
    pub has_dynamic_stack: bool,
    /// Its blocks; the first is the entry.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Its virtual registers.
    pub regs: PrimaryMap<VReg, RegData>,
    /// Its frame.
    pub slots: PrimaryMap<Slot, SlotData>,
    insts: PrimaryMap<Inst, InstData>,
    operands: Vec<Operand>,
    memory: Vec<Memory>,
    pub(crate) contracts: Contracts,
    pub(crate) token_count: u16,
    spare_blocks: Vec<BlockData>,
}

impl Function {
    /// Empties the function.
    pub fn clear(&mut self) {
        self.name.clear();
        self.stage = Stage::Generic;
        (self.inits_whole_wave, self.has_dynamic_stack) = (false, false);
        self.contracts.clear();
        self.token_count = 0;
        self.spare_blocks.extend(self.blocks.values_mut().map(std::mem::take));
        self.blocks.clear();
        self.regs.clear();
        self.slots.clear();
        self.insts.clear();
        self.operands.clear();
        self.memory.clear();
    }

    /// Makes room for about `insts` more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.regs.reserve(insts);
        self.operands.reserve(3 * insts);
    }

    /// Appends an empty block to the layout.
    pub fn add_block(&mut self) -> Block {
        let mut data = self.spare_blocks.pop().unwrap_or_default();
        data.insts.clear();
        data.spends_mask = false;
        data.clear_edges();
        self.blocks.push(data)
    }

    /// Adds an edge to one graph, unless it is there already.
    pub fn add_edge(&mut self, graph: Graph, from: Block, to: Block) {
        if !self.succs(graph, from).contains(&to) {
            self.blocks[from].succs[graph as usize].push(to);
            self.blocks[to].preds[graph as usize].push(from);
        }
    }

    /// The blocks with an edge to `block`.
    pub fn preds(&self, graph: Graph, block: Block) -> &[Block] {
        &self.blocks[block].preds[graph as usize]
    }

    /// The blocks with an edge from `block`.
    pub fn succs(&self, graph: Graph, block: Block) -> &[Block] {
        &self.blocks[block].succs[graph as usize]
    }

    /// One of the two graphs, for the algorithms of `wavelift-flow`.
    pub fn graph(&self, graph: Graph) -> impl wavelift_flow::Graph<Node = Block> + '_ {
        GraphView(self, graph)
    }

    /// The entry block.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// A new virtual register, whole. Vector banks are taken to be divergent, and the others uniform.
    pub fn add_reg(&mut self, bank: Bank, size: u8) -> Reg {
        let divergent = bank.usually_diverges();
        Reg { vreg: self.regs.push(RegData { bank, size, divergent }), offset: 0, size }
    }

    /// The bank of a virtual register operand.
    pub fn bank(&self, operand: Operand) -> Option<Bank> {
        operand.as_reg().map(|reg| self.regs[reg.vreg].bank)
    }

    /// The bytes of private memory that the slots take.
    pub fn frame_size(&self) -> u32 {
        self.slots.values().next_back().map_or(0, |slot| slot.offset.saturating_add(slot.size))
    }

    /// A new slot at the end of the frame. A frame too large to address has the size `u32::MAX`.
    pub fn add_slot(&mut self, size: u32, align: u32) -> Slot {
        let offset = self.frame_size().checked_next_multiple_of(align).unwrap_or(u32::MAX);
        self.slots.push(SlotData { size, align, offset })
    }

    /// Records the facts about an access, and gives the key for its [`Modifiers::access`].
    pub fn add_memory(&mut self, memory: Memory) -> u32 {
        if self.memory.last() != Some(&memory) {
            self.memory.push(memory);
        }
        self.memory.len() as u32
    }

    /// The facts about the access of an instruction with these modifiers.
    pub fn memory(&self, modifiers: Modifiers) -> Option<&Memory> {
        self.memory.get((modifiers.access as usize).checked_sub(1)?)
    }

    /// A new instruction without modifiers, in no block yet.
    pub fn add_inst(&mut self, opcode: Opcode, defs: &[Operand], uses: &[Operand]) -> Inst {
        self.add_inst_with(opcode, Modifiers::default(), defs, uses)
    }

    /// A new instruction, in no block yet.
    pub fn add_inst_with(
        &mut self,
        opcode: Opcode,
        modifiers: Modifiers,
        defs: &[Operand],
        uses: &[Operand],
    ) -> Inst {
        self.add_inst_in_line(opcode, modifiers, defs, uses)
    }

    /// The same, for the caller that makes most of them.
    #[inline(always)]
    pub fn add_inst_in_line(
        &mut self,
        opcode: Opcode,
        modifiers: Modifiers,
        defs: &[Operand],
        uses: &[Operand],
    ) -> Inst {
        let first = self.operands.len() as u32;
        match (defs, uses) {
            // A copy of a known length needs no call.
            (&[def], &[a]) => self.operands.extend_from_slice(&[def, a]),
            (&[def], &[a, b]) => self.operands.extend_from_slice(&[def, a, b]),
            (&[def], &[a, b, c]) => self.operands.extend_from_slice(&[def, a, b, c]),
            _ => self.operands.extend(defs.iter().chain(uses)),
        }
        self.insts.push(InstData {
            opcode,
            modifiers,
            lanes: Lanes::Active,
            token: None,
            first,
            defs: defs.len() as u32,
            uses: uses.len() as u32,
        })
    }

    /// Gives an instruction a new list of uses, of any length.
    #[inline(always)]
    pub fn set_uses(&mut self, inst: Inst, uses: &[Operand]) {
        let data = &mut self.insts[inst];
        let defs = data.defs();
        if uses.len() as u32 <= std::mem::replace(&mut data.uses, uses.len() as u32) {
            return match (&mut self.operands[data.uses()], uses) {
                ([to], &[a]) => *to = a,
                ([x, y], &[a, b]) => (*x, *y) = (a, b),
                ([x, y, z], &[a, b, c]) => (*x, *y, *z) = (a, b, c),
                (to, _) => to.copy_from_slice(uses),
            };
        }
        data.first = self.operands.len() as u32;
        self.operands.extend_from_within(defs);
        self.operands.extend_from_slice(uses);
    }

    /// Makes an instruction into another without modifiers or a token, which the same lanes run.
    pub fn replace(&mut self, inst: Inst, opcode: Opcode, defs: &[Operand], uses: &[Operand]) {
        let new = self.add_inst(opcode, defs, uses);
        self.insts[inst] = InstData { lanes: self.insts[inst].lanes, ..self.insts[new] };
    }

    /// The number of instructions ever added, which bounds their indices.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// The opcodes of those instructions. To rule one out in this list is quicker than a walk over the blocks.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> {
        self.insts.values().map(|data| data.opcode)
    }

    /// An instruction's definitions, then its uses.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst].operands()]
    }

    /// An instruction's definitions, then its uses, to change in place.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[self.insts[inst].operands()]
    }

    /// What an instruction writes.
    #[inline]
    pub fn defs(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst].defs()]
    }

    /// What an instruction reads.
    #[inline]
    pub fn uses(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst].uses()]
    }

    /// What an instruction writes, and what it reads. This is quicker than asking for each.
    #[inline]
    pub fn defs_and_uses(&self, inst: Inst) -> (&[Operand], &[Operand]) {
        self.operands(inst).split_at(self.insts[inst].defs as usize)
    }

    /// What an instruction reads, to change in place.
    #[inline]
    pub fn uses_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[self.insts[inst].uses()]
    }

    /// A phi's predecessors, each with the value that comes from it.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Block, Operand)> + '_ {
        self.uses(phi).chunks_exact(2).filter_map(|pair| Some((pair[1].as_block()?, pair[0])))
    }

    /// Gives each per-lane phi copies of those of its registers that are in another bank, and tells `note` of
    /// them. A copy stands just before its predecessor's terminator.
    pub fn copy_into_banks_of_phis(&mut self, mut note: impl FnMut(Operand)) {
        for block in self.blocks.keys() {
            for at in 0..self.phis(block).len() {
                let phi = self.blocks[block].insts[at];
                if let Some(bank) = self.bank(self.defs(phi)[0]).filter(|bank| bank.graph() == Graph::Lane) {
                    self.copy_incoming(phi, bank, &mut note);
                }
            }
        }
    }

    fn copy_incoming(&mut self, phi: Inst, bank: Bank, mut note: impl FnMut(Operand)) {
        for index in (0..self.uses(phi).len()).step_by(2) {
            if let [value, Operand::Block(pred), ..] = self.uses(phi)[index..]
                && self.bank(value).is_some_and(|other| other != bank)
            {
                let copy = self.add_reg(bank, value.size()).into();
                let inst = self.add_inst(Opcode::Copy, &[copy], &[value]);
                let insts = &mut self.blocks[pred].insts;
                insts.insert(insts.len() - 1, inst);
                self.uses_mut(phi)[index] = copy;
                note(copy);
            }
        }
    }

    /// The phis that a block starts with.
    pub fn phis(&self, block: Block) -> &[Inst] {
        let insts = &self.blocks[block].insts;
        &insts[..insts.iter().take_while(|&&inst| self[inst].is_phi()).count()]
    }
}

impl std::ops::Index<Inst> for Function {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl std::ops::IndexMut<Inst> for Function {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}

struct GraphView<'a>(&'a Function, Graph);

impl wavelift_flow::Graph for GraphView<'_> {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.0.blocks.len()
    }

    fn entry(&self) -> Block {
        self.0.entry()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.0.succs(self.1, block).iter().copied()
    }
}
