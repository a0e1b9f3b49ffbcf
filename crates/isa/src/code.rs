//! The instructions of one function, after registers are assigned.

use std::ops::Range;

use crate::{Flags, Form, Inst, Opcode, Operand, Reg};

/// Instructions cut into blocks, in the order in which they are laid out.
///
/// - An [`Operand::Label`] is a block's index, and block 0 is the entry.
/// - Branches stand only at the end of a block: one, or a conditional one and then `s_branch`. Otherwise a
///   block runs on into the next, unless its last instruction never falls through. SCC is not live across a
///   branch.
/// - A relative [`Operand::Symbol`] measures from the result of the last `s_getpc_b64` before it, so its
///   addend is only the offset into the symbol: **no `+4` or `+12`**. Emission adds the distance to the
///   literal, which lets later passes put instructions in between.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    insts: Vec<Inst>,
    starts: Vec<u32>,
    /// An aligned SGPR pair that is dead at every branch, for those too long for their 16-bit field.
    pub spare_sgprs: Option<Reg>,
    /// Whether the last block may run on into an epilog that a driver puts after it.
    pub has_epilog: bool,
    /// The registers of inline assembly, which count as used although no instruction names them.
    pub named_registers: Vec<Reg>,
    /// Whether any operand is a [symbol](Operand::Symbol). Whoever adds one says so.
    pub has_symbols: bool,
    /// The alignment in bytes that the function asks for, or 0.
    pub align: u32,
}

/// A change to the instruction at an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Puts an instruction before it, in the same block.
    Insert(u32, Inst),
    /// Takes it out.
    Remove(u32),
}

impl Edit {
    const fn index(&self) -> u32 {
        let (Self::Insert(index, _) | Self::Remove(index)) = *self;
        index
    }

    /// Where the instructions that come after it start.
    const fn rest(&self) -> usize {
        self.index() as usize + matches!(self, Self::Remove(_)) as usize
    }

    const fn growth(&self) -> isize {
        if matches!(self, Self::Insert(..)) { 1 } else { -1 }
    }
}

impl Code {
    /// Code with no blocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets everything but the allocated memory.
    pub fn clear(&mut self) {
        self.insts.clear();
        self.starts.clear();
        self.spare_sgprs = None;
        (self.has_epilog, self.has_symbols) = (false, false);
        self.named_registers.clear();
        self.align = 0;
    }

    /// Makes room for `insts` more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
    }

    /// Starts the next block and returns its index. Call it before the first [`push`](Self::push).
    pub fn begin_block(&mut self) -> u32 {
        self.starts.push(self.insts.len() as u32);
        self.starts.len() as u32 - 1
    }

    /// Starts a further block at each of `indices`. Labels are left to the caller.
    pub fn split_blocks(&mut self, indices: &[u32]) {
        self.starts.extend_from_slice(indices);
        self.starts.sort();
    }

    /// Adds an instruction to the last block.
    #[inline]
    pub fn push(&mut self, inst: Inst) {
        debug_assert!(!self.starts.is_empty(), "an instruction outside every block");
        self.insts.push(inst);
    }

    /// Adds an instruction to the last block, to be finished in its place.
    #[inline]
    pub fn push_mut(&mut self, inst: Inst) -> &mut Inst {
        self.insts.push_mut(inst)
    }

    /// Takes `suffix` off the last block, if that ends with it, and says whether it did.
    pub fn retract(&mut self, suffix: &[Inst]) -> bool {
        let ends_so = self.last_block().ends_with(suffix);
        self.insts.truncate(self.insts.len() - if ends_so { suffix.len() } else { 0 });
        ends_so
    }

    /// Takes out the instruction of the last block that has `later` others after it.
    pub fn remove_from_end(&mut self, later: usize) {
        debug_assert!(later < self.last_block().len());
        self.insts.remove(self.insts.len() - 1 - later);
    }

    /// The instructions of the last block so far.
    pub fn last_block(&self) -> &[Inst] {
        &self.insts[self.starts.last().map_or(0, |&start| start as usize)..]
    }

    /// Every instruction.
    pub fn insts(&self) -> &[Inst] {
        &self.insts
    }

    /// Every instruction, to change in place.
    pub fn insts_mut(&mut self) -> &mut [Inst] {
        &mut self.insts
    }

    /// The indices of the blocks.
    pub fn blocks(&self) -> Range<u32> {
        0..self.starts.len() as u32
    }

    /// Where the instructions of `block` are in [`insts`](Self::insts).
    #[inline]
    pub fn span(&self, block: u32) -> Range<usize> {
        let end = self.starts.get(block as usize + 1).map_or(self.insts.len(), |&next| next as usize);
        self.starts[block as usize] as usize..end
    }

    /// The instructions of `block`.
    #[inline]
    pub fn block(&self, block: u32) -> &[Inst] {
        &self.insts[self.span(block)]
    }

    /// The instructions of `block` as they issue: each with its second half, if it is [paired](Form::Paired).
    #[inline]
    pub fn issues(&self, block: u32) -> impl Iterator<Item = (&Inst, Option<&Inst>)> {
        let mut insts = self.block(block).iter();
        std::iter::from_fn(move || {
            let inst = insts.next()?;
            Some((inst, if inst.form == Form::Paired { insts.next() } else { None }))
        })
    }

    /// The block that `block` runs on into, if it does.
    pub fn fallthrough(&self, block: u32) -> Option<u32> {
        let stops = self.block(block).last().is_some_and(|last| last.info().has(Flags::NO_FALLTHROUGH));
        Some(block + 1).filter(|next| !stops && self.blocks().contains(next))
    }

    /// Applies `edits`, which go by ascending index. Insertions at one index keep their order, and come
    /// before its removal.
    pub fn apply(&mut self, edits: &[Edit]) {
        debug_assert!(edits.is_sorted_by_key(Edit::index));
        let Some(first) = edits.first() else { return };
        let (mut pending, mut growth) = (edits.iter().peekable(), 0);
        for start in self.starts.iter_mut().skip_while(|start| **start <= first.index()) {
            while let Some(edit) = pending.next_if(|edit| edit.index() < *start) {
                growth += edit.growth();
            }
            *start = start.wrapping_add_signed(growth as i32);
        }

        // The run after each edit moves at most once: first those that go down, then from the end those that go up.
        let (len, mut growth) = (self.insts.len(), 0);
        let run_after =
            |at: usize| edits[at].rest()..edits.get(at + 1).map_or(len, |next| next.index() as usize);
        let shift = |insts: &mut [Inst], run: Range<usize>, by: isize| {
            insts.copy_within(run.clone(), run.start.wrapping_add_signed(by))
        };
        for (at, edit) in edits.iter().enumerate() {
            growth += edit.growth();
            if growth < 0 {
                shift(&mut self.insts, run_after(at), growth);
            }
        }
        let new_len = len.wrapping_add_signed(growth);
        self.insts.resize(new_len.max(len), Inst::new(Opcode::S_NOP, &[]));
        for (at, edit) in edits.iter().enumerate().rev() {
            if growth > 0 {
                shift(&mut self.insts, run_after(at), growth);
            }
            growth -= edit.growth();
            if let Edit::Insert(index, inst) = edit {
                self.insts[(*index as usize).wrapping_add_signed(growth)] = *inst;
            }
        }
        self.insts.truncate(new_len);
    }
}

impl Inst {
    /// The block that this instruction branches to, if it is a branch to a label.
    #[inline]
    pub fn branch_target(&self) -> Option<u32> {
        if !self.info().has(Flags::BRANCH) {
            return None;
        }
        self.operands
            .iter()
            .find_map(|operand| if let Operand::Label(block) = *operand { Some(block) } else { None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nop(mark: u64) -> Inst {
        Inst::new(Opcode::S_NOP, &[Operand::Imm(mark)])
    }

    fn code(blocks: &[&[u64]]) -> Code {
        let mut code = Code::new();
        for block in blocks {
            code.begin_block();
            block.iter().for_each(|&mark| code.push(nop(mark)));
        }
        code
    }

    #[test]
    fn edits_stay_in_the_block_of_their_instruction() {
        let mut edited = code(&[&[0, 1], &[], &[2, 3, 4], &[5]]);
        edited.apply(&[
            Edit::Insert(0, nop(10)),
            Edit::Remove(1),
            Edit::Insert(2, nop(11)),
            Edit::Insert(2, nop(12)),
            Edit::Remove(2),
            Edit::Insert(4, nop(13)),
            Edit::Remove(5),
        ]);
        assert_eq!(edited, code(&[&[10, 0], &[], &[11, 12, 3, 13, 4], &[]]));
    }

    #[test]
    fn any_edits_keep_the_order_of_what_stays() {
        // At each instruction: up to two insertions, and perhaps a removal.
        for choices in 0..6u32.pow(5) {
            let (mut edits, mut expected) = (Vec::new(), Vec::new());
            for index in 0..5 {
                let choice = choices / 6u32.pow(index) % 6;
                for mark in (1..=choice / 2).map(|nth| u64::from(10 * nth + index)) {
                    edits.push(Edit::Insert(index, nop(mark)));
                    expected.push(mark);
                }
                match choice % 2 {
                    0 => expected.push(index.into()),
                    _ => edits.push(Edit::Remove(index)),
                }
            }
            let mut edited = code(&[&[0, 1, 2, 3, 4]]);
            edited.apply(&edits);
            assert_eq!(edited, code(&[&expected]));
        }
    }
}
