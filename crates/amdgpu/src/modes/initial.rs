//! `init.exec` and `init.exec.from.input`, which take effect from the start of their block.

use smallvec::SmallVec;
use wavelift_isa::Opcode as Isa;
use wavelift_isel::low_bits;
use wavelift_mir::{Bank, Block, Editor, Inst, Machine, Opcode, Operand};

use super::{Cursor, pseudo};
use crate::machine::{Amdgpu, target_opcode};
use crate::pseudo::Pseudo;

/// The bits of the number of threads in a shader's input.
const THREAD_COUNT_BITS: u64 = 7;

/// Sets EXEC at the top of the entry block, and gives the number of instructions that this takes. Another
/// block is left with an `INIT_EXEC` of the finished mask at its top, which is to become a terminator.
pub(super) fn hoist(editor: &mut Editor, machine: &Amdgpu) -> usize {
    let mut entry_start = 0;
    for block in editor.function().blocks.keys() {
        let Some(operands) = take_request(editor, block) else { continue };
        let is_entry = block == editor.function().entry();
        let mut cursor = Cursor { place: (block, editor.function().phis(block).len()), editor };
        let lanes = match operands[..] {
            [input, Operand::Imm(offset)] => first_lanes(&mut cursor, machine, input, offset.bits()),
            _ => constant(&mut cursor, machine, operands[0]),
        };
        if is_entry {
            cursor.push(target_opcode(machine.mask_ops().mov), &[machine.exec()], &[lanes]);
            entry_start = cursor.place.1;
        } else {
            cursor.push(Pseudo::INIT_EXEC.into(), &[], &[lanes]);
        }
    }
    entry_start
}

/// Erases those of a block, and gives the operands of the last.
fn take_request(editor: &mut Editor, block: Block) -> Option<SmallVec<[Operand; 2]>> {
    let mut operands = None;
    for position in (0..editor.function().blocks[block].insts.len()).rev() {
        let (function, inst) = (editor.function(), editor.function().blocks[block].insts[position]);
        if matches!(pseudo(function, inst), Some(Pseudo::INIT_EXEC | Pseudo::INIT_EXEC_FROM_INPUT)) {
            operands.get_or_insert_with(|| SmallVec::from_slice(function.uses(inst)));
            editor.erase((block, position));
        }
    }
    operands
}

fn constant(cursor: &mut Cursor, machine: &Amdgpu, bits: Operand) -> Operand {
    match bits.slice(0, machine.mask_size()) {
        all if all == Operand::imm(low_bits(machine.lanes())) => all,
        some => cursor.mask(machine, Opcode::Copy, &[some]),
    }
}

/// The mask of as many lanes as the field at `offset` of `input` says.
fn first_lanes(cursor: &mut Cursor, machine: &Amdgpu, input: Operand, offset: u64) -> Operand {
    hoist_input(cursor, input);
    let (ops, count) = (machine.mask_ops(), cursor.editor.add_reg(Bank::Scalar, 1).into());
    cursor.push(
        target_opcode(Isa::S_BFE_U32),
        &[count],
        &[input, Operand::imm(offset & 31 | THREAD_COUNT_BITS << 16)],
    );
    // The width of a bit field wraps at the size of the wave.
    let some = cursor.mask(machine, target_opcode(ops.bit_field), &[count, 0.into()]);
    cursor.push(target_opcode(Isa::S_CMP_GE_U32), &[], &[count, machine.lanes().into()]);
    cursor.mask(machine, target_opcode(ops.select), &[Operand::imm(low_bits(machine.lanes())), some])
}

/// Moves the copy that takes an input from its register to the cursor, ahead of those of the vector inputs.
fn hoist_input(cursor: &mut Cursor, input: Operand) {
    let (function, block) = (cursor.editor.function(), cursor.place.0);
    let vreg = |operand: &Operand| operand.as_reg().map(|reg| reg.vreg);
    let defines = |&inst: &Inst| function.defs(inst).iter().any(|def| vreg(def) == vreg(&input));
    let Some(position) = function.blocks[block].insts.iter().position(defines) else { return };
    let copy = function.blocks[block].insts[position];
    let (def, source) = (function.defs(copy)[0], function.uses(copy)[0]);
    cursor.editor.erase((block, position));
    cursor.push(Opcode::Copy, &[def], &[source]);
}
