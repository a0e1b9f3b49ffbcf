//! Replaces the marks that are left by real instructions.

use smallvec::SmallVec;
use wavelift_isa::{Opcode as Isa, Type};
use wavelift_isel::low_bits;
use wavelift_mir::{Bank, Editor, File, Lanes, Machine, Opcode, Operand};

use super::{Cursor, pseudo};
use crate::machine::{Amdgpu, target_opcode};
use crate::pseudo::Pseudo;

/// `live` is the live mask of a function with helper lanes.
pub(super) fn replace(editor: &mut Editor, machine: &Amdgpu, live: Option<Operand>) {
    for block in editor.function().blocks.keys() {
        replace_in_block(Cursor { editor, place: (block, 0) }, machine, live);
    }
}

fn replace_in_block(mut cursor: Cursor, machine: &Amdgpu, live: Option<Operand>) {
    let block = cursor.place.0;
    let mut active = None;
    while let Some(&inst) = cursor.editor.function().blocks[block].insts.get(cursor.place.1) {
        let function = cursor.editor.function();
        let Some(mark) = pseudo(function, inst).filter(|mark| mark.is_mode()) else {
            cursor.place.1 += 1;
            continue;
        };
        let (lanes, operands) =
            (function[inst].lanes, SmallVec::<[_; 3]>::from_slice(function.operands(inst)));
        cursor.editor.erase(cursor.place);
        let replacement = match (mark, &operands[..]) {
            (Pseudo::SET_INACTIVE, &[result, value, inactive])
                if lanes != Lanes::Active && inactive != Operand::Undef =>
            {
                let active =
                    *active.get_or_insert_with(|| cursor.mask(machine, Opcode::Copy, &[machine.exec()]));
                let value = per_lane(&mut cursor, machine, value, Lanes::Active);
                let inactive = per_lane(&mut cursor, machine, inactive, lanes);
                cursor.push(target_opcode(Isa::V_CNDMASK_B32), &[result], &[inactive, value, active])
            }
            (Pseudo::LIVE_MASK, _) => cursor.push(
                Opcode::Copy,
                &operands,
                &[live.unwrap_or(Operand::imm(low_bits(machine.lanes())))],
            ),
            _ => cursor.push(Opcode::Copy, &operands[..1], &operands[1..2]),
        };
        cursor.editor.set_lanes(replacement, lanes);
    }
}

/// `value`, or a copy of it in `lanes`, that leaves the constant bus to the mask.
fn per_lane(cursor: &mut Cursor, machine: &Amdgpu, value: Operand, lanes: Lanes) -> Operand {
    let value = if value == Operand::Undef { Operand::imm(0) } else { value };
    let is_inline = value.as_imm().is_some_and(|bits| Type::B32.is_inline_constant(&machine.target, bits));
    if is_inline || cursor.editor.function().bank(value).is_some_and(|bank| bank.file() == File::Vector) {
        return value;
    }
    let bank = if lanes == Lanes::Active { Bank::Vector } else { Bank::WholeWave };
    let copy = cursor.editor.add_reg(bank, 1).into();
    let inst = cursor.push(Opcode::Copy, &[copy], &[value]);
    cursor.editor.set_lanes(inst, lanes);
    copy
}
