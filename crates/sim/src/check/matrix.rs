//! The wait states around MFMA, most of which follow from the passes that the first instruction takes.

use wavelift_isa::{Features, Flags, Opcode, Role, Type};

use super::spacing::{Pair, Rule, when};
use crate::op::Op;
use crate::regset::RegSet;

/// The wait states after an MFMA, by what comes next.
struct Latency {
    /// An MFMA whose accumulator is exactly the result, or overlaps it in part.
    same_accumulator: u32,
    overlapping_accumulator: u32,
    /// An MFMA whose A or B overlaps the result.
    factor: u32,
    valu_read: u32,
    memory_read: u32,
    overwrite: u32,
    overwrite_accumulator: u32,
}

fn is_f64_mfma(op: &Op) -> bool {
    op.is(Flags::MFMA) && op.info().defs()[0].ty == Type::F64
}

fn latency(p: &Pair<'_>) -> Latency {
    let (chip, passes) = (p.chip, p.chip.mfma_passes(p.first.opcode()));
    let (cdna3, cdna4) = (chip.has(Features::CDNA3_PLUS), chip.has(Features::CDNA4_PLUS));
    // LLVM lets an XDL operation accumulate on the result of another kind at once.
    let accumulates_freely = !chip.pedantic && cdna3 && chip.is_xdl(p.then.opcode());
    let uniform = |overlapping_accumulator, result, overwrite_accumulator| Latency {
        same_accumulator: when(cdna3 && passes == 2, 2),
        overlapping_accumulator,
        factor: result,
        valu_read: result,
        memory_read: result,
        overwrite: result,
        overwrite_accumulator,
    };
    if p.first.opcode() == Opcode::V_MFMA_F64_4X4X4_4B_F64 {
        let same_accumulator = when(p.then.opcode() == p.first.opcode(), 4);
        Latency { same_accumulator, memory_read: 9, ..uniform(when(!accumulates_freely, 4), 6, 0) }
    } else if is_f64_mfma(p.first) {
        let (accumulator, result) = if cdna4 { (17, 19) } else { (9, 11) };
        Latency {
            memory_read: 18,
            overwrite: 11,
            ..uniform(when(!accumulates_freely, accumulator), result, 0)
        }
    } else if chip.has(Features::NOT_CDNA2_PLUS) {
        Latency { factor: 4, overwrite: passes - 1, ..uniform(2, passes + 2, passes.saturating_sub(3)) }
    } else if !cdna3 {
        uniform(passes + u32::from(is_f64_mfma(p.then)), passes + 3, passes - 1)
    } else if chip.is_xdl(p.first.opcode()) {
        let slower = u32::from(cdna4 && (passes > 2 || chip.pedantic));
        uniform(passes + 1 + slower, passes + 3 + slower, passes - 1)
    } else {
        uniform(when(!accumulates_freely, passes), passes + 2, 0)
    }
}

/// The `states` that the pair needs if the first is an MFMA whose result meets `registers`.
fn after_result(p: &Pair<'_>, registers: fn(&Op) -> RegSet, states: fn(&Pair<'_>, Latency) -> u32) -> u32 {
    if p.first.is(Flags::MFMA) && p.first.writes.meets(&registers(p.then)) {
        states(p, latency(p))
    } else {
        0
    }
}

fn of_mfma(op: &Op, role: Role) -> RegSet {
    op.operand(role).when(op.is(Flags::MFMA))
}

fn is_plain_valu(op: &Op) -> bool {
    op.is_valu() && !op.is(Flags::MFMA)
}

fn moves_accumulator(op: &Op) -> bool {
    matches!(op.opcode(), Opcode::V_ACCVGPR_READ_B32 | Opcode::V_ACCVGPR_WRITE_B32)
}

const GFX908: Features = Features::CDNA1_PLUS.union(Features::NOT_CDNA2_PLUS);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "an MFMA reads a register that a VALU wrote",
        chips: Features::CDNA1_PLUS,
        needs: |p| {
            let file = if p.chip.has(GFX908) { RegSet::VGPRS } else { RegSet::VECTORS };
            when(p.then.is(Flags::MFMA) && is_plain_valu(p.first) && p.valu_wrote(p.then.reads & file), 2)
        },
    },
    Rule {
        name: "an MFMA follows a VALU write to EXEC",
        chips: Features::CDNA1_PLUS,
        needs: |p| when(p.then.is(Flags::MFMA) && p.valu_wrote(RegSet::EXEC), 4),
    },
    Rule {
        name: "an MFMA accumulates on the result of another",
        chips: Features::CDNA1_PLUS,
        needs: |p| {
            after_result(
                p,
                |op| of_mfma(op, Role::Src2),
                |p, latency| {
                    let same = p.first.writes == p.then.operand(Role::Src2);
                    if same { latency.same_accumulator } else { latency.overlapping_accumulator }
                },
            )
        },
    },
    Rule {
        name: "an MFMA multiplies the result of another",
        chips: Features::CDNA1_PLUS,
        needs: |p| {
            after_result(
                p,
                |op| of_mfma(op, Role::Src0) | of_mfma(op, Role::Src1) | of_mfma(op, Role::Index),
                |_, latency| latency.factor,
            )
        },
    },
    Rule {
        name: "the result of an MFMA is read",
        chips: Features::CDNA1_PLUS,
        needs: |p| {
            after_result(
                p,
                |op| op.reads.when(!op.is(Flags::MFMA)),
                |p, latency| {
                    if p.then.is_valu() { latency.valu_read } else { latency.memory_read }
                },
            )
        },
    },
    Rule {
        name: "the result of an MFMA is overwritten",
        chips: Features::CDNA1_PLUS,
        needs: |p| after_result(p, |op| op.writes.when(!op.is(Flags::MFMA)), |_, latency| latency.overwrite),
    },
    Rule {
        name: "the accumulator of an MFMA is overwritten",
        chips: Features::CDNA1_PLUS,
        needs: |p| {
            let overwrites = p.first.is(Flags::MFMA)
                && !p.then.is(Flags::MFMA)
                && p.then.writes.meets(&p.first.operand(Role::Src2));
            if overwrites { latency(p).overwrite_accumulator } else { 0 }
        },
    },
    Rule {
        name: "v_fma_f64 follows an f64 MFMA",
        chips: Features::CDNA2_PLUS,
        needs: |p| {
            when(matches!(p.then.opcode(), Opcode::V_FMA_F64 | Opcode::V_FMAC_F64) && is_f64_mfma(p.first), 2)
        },
    },
    Rule {
        name: "memory reads a VALU result across an f64 MFMA",
        chips: Features::CDNA2_PLUS.union(Features::NOT_CDNA3_PLUS),
        needs: |p| {
            let across = p.then.is_vector_memory() && p.between.iter().any(|op| is_f64_mfma(op));
            when(across && p.valu_wrote(p.then.reads & RegSet::VECTORS), 2)
        },
    },
    Rule {
        name: "an AGPR is read after v_accvgpr_write",
        chips: GFX908,
        needs: |p| {
            let wrote =
                |registers| p.first.opcode() == Opcode::V_ACCVGPR_WRITE_B32 && p.valu_wrote(registers);
            let others = || p.then.operand(Role::Src0) | p.then.operand(Role::Src1);
            if wrote(p.then.reads) { if wrote(others()) { 3 } else { 1 } } else { 0 }
        },
    },
    Rule {
        name: "memory reads a VGPR after a move from or to an AGPR",
        chips: GFX908,
        needs: |p| {
            let reads_fresh = p.then.is_vector_memory() && p.valu_wrote(p.then.reads & RegSet::VGPRS);
            let moved = p.first.opcode() == Opcode::V_ACCVGPR_READ_B32
                || p.between.iter().any(|op| moves_accumulator(op));
            when(reads_fresh && moved, 2)
        },
    },
];
