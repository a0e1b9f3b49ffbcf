//! Joins two operations on singles whose operands are halves of the same pairs, from gfx90a on.
//!
//! The result is a pair in turn, so whole chains follow their first links, and nothing has to be copied together.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_flow::refill;
use wavelift_isa::{Features, Flags, Opcode as Isa};
use wavelift_mir::{Bank, Block, Function, Inst, Lanes, Modifiers, Opcode, Operand, Reg, VReg};

use crate::Amdgpu;
use crate::modifiers::{NEG_SHIFT, pack_halves};
use crate::operands::real_opcode;
use crate::touch::{is_arithmetic, names_physical, touch};

/// How many instructions the later of two may move up past.
const REACH: u32 = 96;
/// How many results may be ahead of their time at once. Each needs a register, and may leave a hole beside it.
const MOST_EARLY: u8 = 3;

/// The packed form of an operation, and the sources that it negates.
#[inline]
pub(crate) fn packed_form(opcode: Isa) -> Option<(Isa, u8)> {
    use Isa::*;
    Some(match opcode {
        V_FMA_F32 | V_FMAC_F32 => (V_PK_FMA_F32, 0),
        V_MUL_F32 => (V_PK_MUL_F32, 0),
        V_ADD_F32 => (V_PK_ADD_F32, 0),
        V_SUB_F32 => (V_PK_ADD_F32, 0b10),
        V_SUBREV_F32 => (V_PK_ADD_F32, 0b01),
        _ => return None,
    })
}

/// What a source must have in common with that of a sibling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    None,
    Constant(u32),
    /// By its first dword.
    Pair(VReg, u8),
}

/// An operation with its sources in a standard order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Half {
    opcode: u16,
    /// Each with whether it is negated.
    origins: [(Origin, bool); 3],
    at: u32,
    is_high: [bool; 3],
}

/// The pass and its reusable memory.
#[derive(Default)]
pub struct SiblingJoiner {
    /// The half of a pair that stands for the result of each joined operation.
    halves: SecondaryMap<VReg, Option<Reg>>,
    /// The length of the longest chain of such operations that ends in each register.
    depths: SecondaryMap<VReg, u32>,
    /// The depth and the position of each operation since the last that nothing may cross.
    candidates: Vec<(u32, u32)>,
    layer: Vec<Half>,
    /// For each position in the block, the results that have moved up past it.
    early: Vec<u8>,
    /// The positions that a half of each pair has moved up past, until its reader follows.
    moves: SecondaryMap<VReg, Range<usize>>,
    has_joined: bool,
}

impl SiblingJoiner {
    /// Runs on selected code in SSA form.
    pub fn run(&mut self, function: &mut Function, machine: &Amdgpu) {
        if !machine.target().supports(Isa::V_PK_FMA_F32) {
            return;
        }
        self.halves.clear();
        self.depths.clear();
        self.has_joined = false;
        for block in function.blocks.keys() {
            let (mut count, mut flags) = (0, Flags::empty());
            for opcode in function.blocks[block].insts.iter().filter_map(|&inst| real_opcode(function, inst))
            {
                (count, flags) =
                    (count + u32::from(packed_form(opcode).is_some()), flags | opcode.info().flags);
            }
            // Packed arithmetic cannot issue in the shadow of a matrix instruction.
            if count > 1 && !flags.contains(Flags::MFMA) {
                self.join_in(function, machine, block);
            }
        }
        if self.has_joined {
            self.read_halves(function);
        }
    }

    fn join_in(&mut self, function: &mut Function, machine: &Amdgpu, block: Block) {
        let mut insts: Vec<_> = function.blocks[block].insts.iter().copied().map(Some).collect();
        refill(&mut self.early, insts.len(), 0);
        self.moves.clear();
        for at in 0..insts.len() {
            let inst = function.blocks[block].insts[at];
            if let Some(result) = result_of_candidate(function, inst) {
                let sources = function.uses(inst).iter().filter_map(|source| source.as_reg());
                let depth = sources.map(|source| self.depths[source.vreg]).max().unwrap_or(0) + 1;
                self.depths[result.vreg] = depth;
                self.candidates.push((depth, at as u32));
            } else if (!is_arithmetic(function, inst) || names_physical(function.operands(inst)))
                && touch(function, machine, inst).is_none()
            {
                self.join_candidates(function, machine, &mut insts);
            }
        }
        self.join_candidates(function, machine, &mut insts);
        let out = &mut function.blocks[block].insts;
        out.clear();
        out.extend(insts.into_iter().flatten());
    }

    /// Goes by depth, so that it is settled where the sources of an operation are before it looks for a sibling.
    fn join_candidates(&mut self, function: &mut Function, machine: &Amdgpu, insts: &mut [Option<Inst>]) {
        let (mut candidates, mut layer) =
            (std::mem::take(&mut self.candidates), std::mem::take(&mut self.layer));
        candidates.sort_unstable();
        for peers in candidates.chunk_by(|a, b| a.0 == b.0).filter(|peers| peers.len() > 1) {
            layer.clear();
            layer
                .extend(peers.iter().filter_map(|&(_, at)| self.describe(function, insts[at as usize]?, at)));
            layer.sort_unstable();
            let mut rest = &layer[..];
            while let [first, second, ..] = *rest {
                let are_siblings = (first.opcode, first.origins) == (second.opcode, second.origins)
                    && first.is_high != second.is_high
                    && second.at - first.at <= REACH;
                let is_joined =
                    are_siblings && self.join(function, machine, insts, [first, second]).is_some();
                rest = &rest[1 + usize::from(is_joined)..];
            }
        }
        candidates.clear();
        (self.candidates, self.layer) = (candidates, layer);
    }

    fn describe(&self, function: &Function, inst: Inst, at: u32) -> Option<Half> {
        let (opcode, signs) = packed_form(real_opcode(function, inst)?)?;
        let signs = u32::from(signs) ^ (function[inst].modifiers.bits >> NEG_SHIFT);
        let mut sources = [((Origin::None, false), false); 3];
        for (index, (source, &operand)) in sources.iter_mut().zip(function.uses(inst)).enumerate() {
            let (origin, is_high) = match operand {
                Operand::Imm(imm) => (Origin::Constant(imm.bits() as u32), false),
                _ => {
                    let reg = operand.as_reg().map(|reg| self.halves[reg.vreg].unwrap_or(reg))?;
                    let has_neighbor = (reg.offset | 1) < function.regs[reg.vreg].size;
                    (has_neighbor.then_some(Origin::Pair(reg.vreg, reg.offset & !1))?, reg.offset % 2 == 1)
                }
            };
            *source = ((origin, signs >> index & 1 != 0), is_high);
        }
        sources[..2].sort_unstable();
        Some(Half {
            opcode: opcode as u16,
            origins: sources.map(|it| it.0),
            at,
            is_high: sources.map(|it| it.1),
        })
    }

    /// Puts the packed operation in the place of the first, if the processor has that form.
    fn join(
        &mut self,
        function: &mut Function,
        machine: &Amdgpu,
        insts: &mut [Option<Inst>],
        [first, second]: [Half; 2],
    ) -> Option<()> {
        let [low, high] = if first.is_high < second.is_high { [first, second] } else { [second, first] };
        // gfx950 is reported to lose low results that come from high halves.
        if machine.target().has(Features::CDNA4_PLUS) && low.is_high.contains(&true) {
            return None;
        }
        let is_inline = |bits: u32| {
            Isa::V_PK_MUL_F32.info().uses()[0].ty.is_inline_constant(machine.target(), bits.into())
        };
        let (mut sources, mut modifiers) = (SmallVec::<[Operand; 3]>::new(), Modifiers::default());
        for (index, (origin, is_negated)) in low.origins.into_iter().enumerate() {
            sources.push(match origin {
                Origin::None => break,
                Origin::Constant(bits) => is_inline(bits).then_some(bits.into())?,
                Origin::Pair(vreg, offset) => Reg { vreg, offset, size: 2 }.into(),
            });
            modifiers.bits |= pack_halves([low.is_high[index], high.is_high[index]], is_negated) << index;
        }
        let results = [low, high].map(|half| function.defs(insts[half.at as usize]?)[0].as_reg());
        let results = [results[0]?.vreg, results[1]?.vreg];
        let passed = first.at as usize + 1..second.at as usize;
        self.make_room(&sources, passed.clone())?;
        let pair = function.add_reg(Bank::Vector, 2);
        self.moves[pair.vreg] = passed;
        function.regs[pair.vreg].divergent = results.iter().any(|&vreg| function.regs[vreg].divergent);
        let packed = function.add_inst_with(Opcode::Target(low.opcode), modifiers, &[pair.into()], &sources);
        (insts[first.at as usize], insts[second.at as usize]) = (Some(packed), None);
        for (offset, vreg) in (0..).zip(results) {
            self.halves[vreg] = Some(Reg { offset, size: 1, ..pair });
        }
        self.has_joined = true;
        Some(())
    }

    /// Counts a result as early at `passed`, if there is room. It takes over from its sources that were early.
    fn make_room(&mut self, sources: &[Operand], passed: Range<usize>) -> Option<()> {
        let pairs = || sources.iter().filter_map(|source| Some(source.as_reg()?.vreg));
        let takes_over = |at: usize| pairs().any(|pair| self.moves[pair].contains(&at));
        passed.clone().all(|at| self.early[at] < MOST_EARLY || takes_over(at)).then_some(())?;
        for pair in pairs() {
            self.early[std::mem::take(&mut self.moves[pair])].iter_mut().for_each(|count| *count -= 1);
        }
        self.early[passed].iter_mut().for_each(|count| *count += 1);
        Some(())
    }

    fn read_halves(&self, function: &mut Function) {
        for block in function.blocks.keys() {
            for at in 0..function.blocks[block].insts.len() {
                for operand in function.uses_mut(function.blocks[block].insts[at]) {
                    if let Some(half) = operand.as_reg().and_then(|reg| self.halves[reg.vreg]) {
                        *operand = half.into();
                    }
                }
            }
        }
    }
}

/// The result of `inst`, if it could be one half of a packed operation.
#[inline]
fn result_of_candidate(function: &Function, inst: Inst) -> Option<Reg> {
    packed_form(real_opcode(function, inst)?)?;
    let (data, result) = (&function[inst], function.defs(inst)[0].as_reg()?);
    let only_negates = data.modifiers.bits & !(0b111 << NEG_SHIFT) == 0;
    let like = function.regs[result.vreg];
    (only_negates && data.lanes == Lanes::Active && (like.bank, like.size) == (Bank::Vector, 1))
        .then_some(result)
}
