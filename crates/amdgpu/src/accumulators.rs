//! Decides which values live in AGPRs.
//!
//! The results of MFMAs do, with the phis and copies that carry them and the tuples that are made only to be
//! accumulated onto. A loop then keeps its sums in AGPRs with no copy. Any other reader gets one when its
//! operands are made legal.

use cranelift_entity::{EntitySet, SecondaryMap};
use wavelift_isa::{Features, Flags};
use wavelift_mir::{Bank, Block, Function, Inst, Opcode, Operand, VReg};

use crate::Amdgpu;
use crate::operands::real_opcode;

/// The place of the accumulator among the uses of an MFMA.
const ACCUMULATOR: usize = 2;

/// Where an MFMA can write VGPRs, sums of fewer dwords than this stay there, and other instructions can read
/// them with no copy.
const MANY_SUMS: u32 = 128;

/// Each sweep follows one more back edge. A phi that is not reached only costs copies.
const MOST_SWEEPS: u32 = 8;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct AccumulatorBanks {
    products: Vec<(Block, Inst)>,
    results: EntitySet<VReg>,
    /// The reads of each register, other than as an accumulator.
    other_reads: SecondaryMap<VReg, u32>,
}

fn is_mfma(function: &Function, inst: Inst) -> bool {
    real_opcode(function, inst).is_some_and(|opcode| opcode.info().has(Flags::MFMA))
}

fn vreg(operand: Operand) -> Option<VReg> {
    operand.as_reg().map(|reg| reg.vreg)
}

fn set_bank(function: &mut Function, inst: Inst, bank: Bank) {
    if let Some(result) = vreg(function.defs(inst)[0]) {
        function.regs[result].bank = bank;
    }
}

impl AccumulatorBanks {
    /// Runs on selected code, in a function that may use `available` AGPRs.
    pub fn run(&mut self, function: &mut Function, machine: &Amdgpu, available: u16) {
        if !machine.has(Features::CDNA1_PLUS) {
            return;
        }
        self.products.clear();
        for (block, data) in function.blocks.iter() {
            self.products.extend(
                data.insts.iter().filter(|&&inst| is_mfma(function, inst)).map(|&inst| (block, inst)),
            );
        }
        if self.products.is_empty() {
            return;
        }
        if machine.has(Features::CDNA2_PLUS) && (available == 0 || self.most_sums(function) < MANY_SUMS) {
            return self.build_tuples_in(function, Bank::Vector);
        }
        self.products.iter().for_each(|&(_, inst)| set_bank(function, inst, Bank::Accumulator));
        for _ in 0..MOST_SWEEPS {
            if !follow_moves(function) {
                break;
            }
        }
        self.build_tuples_in(function, Bank::Accumulator);
        function.copy_into_banks_of_phis(drop);
    }

    /// The dwords of the separate sums that the busiest block adds to.
    fn most_sums(&mut self, function: &Function) -> u32 {
        self.results.clear();
        let mut most = 0;
        for products in self.products.chunk_by(|a, b| a.0 == b.0) {
            let mut dwords = 0;
            for &(_, inst) in products {
                let (result, addend) = (function.defs(inst)[0], function.uses(inst)[ACCUMULATOR]);
                if !vreg(addend).is_some_and(|addend| self.results.contains(addend)) {
                    dwords += u32::from(result.size());
                }
                self.results.extend(vreg(result));
            }
            most = most.max(dwords);
        }
        most
    }

    /// Makes the tuples that only serve as accumulators in the bank where they are needed.
    fn build_tuples_in(&mut self, function: &mut Function, bank: Bank) {
        self.other_reads.clear();
        for &inst in function.blocks.values().flat_map(|data| &data.insts) {
            let accumulator = is_mfma(function, inst).then_some(ACCUMULATOR);
            for (_, &operand) in
                function.uses(inst).iter().enumerate().filter(|&(at, _)| Some(at) != accumulator)
            {
                vreg(operand).into_iter().for_each(|read| self.other_reads[read] += 1);
            }
        }
        for block in function.blocks.keys() {
            for at in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[at];
                if function[inst].opcode == Opcode::Collect
                    && vreg(function.defs(inst)[0]).is_some_and(|tuple| self.other_reads[tuple] == 0)
                {
                    set_bank(function, inst, bank);
                }
            }
        }
    }
}

/// Moves to AGPRs each phi and copy of a value that is there, and says whether there was any.
fn follow_moves(function: &mut Function) -> bool {
    let mut moved = false;
    for block in function.blocks.keys() {
        for at in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[at];
            if matches!(function[inst].opcode, Opcode::Phi | Opcode::Copy)
                && function.bank(function.defs(inst)[0]) == Some(Bank::Vector)
                && function.uses(inst).iter().any(|&value| function.bank(value) == Some(Bank::Accumulator))
            {
                set_bank(function, inst, Bank::Accumulator);
                moved = true;
            }
        }
    }
    moved
}
