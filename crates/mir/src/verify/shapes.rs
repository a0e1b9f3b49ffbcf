//! Checks one instruction's operands against its opcode and the function's stage.

use std::ops::RangeInclusive;

use super::{Verdict, require};
use crate::{Bank, File, Function, Graph, Inst, Lanes, Machine, Opcode, Operand, Stage, Tie};

pub(super) fn check(function: &Function, machine: &dyn Machine, inst: Inst) -> Verdict {
    let opcode = function[inst].opcode;
    let (defs, uses) = (function.defs(inst), function.uses(inst));
    require(stages(opcode).contains(&function.stage), "the opcode does not belong to this stage")?;
    function.operands(inst).iter().try_for_each(|&operand| check_exists(function, operand))?;
    for &def in defs {
        let whole = match def {
            Operand::Reg(reg) => reg.size == function.regs[reg.vreg].size,
            other => matches!(other, Operand::Phys(_) | Operand::Off),
        };
        require(whole, "a definition is not a whole register")?;
    }
    let names_blocks = opcode == Opcode::Phi || opcode.is_terminator();
    require(
        names_blocks || uses.iter().all(|operand| operand.as_block().is_none()),
        "a block is used as a value",
    )?;
    let per_lane = |&def: &Operand| function.bank(def).is_some_and(|bank| bank.graph() == Graph::Lane);
    require(
        function[inst].lanes == Lanes::Active || !defs.iter().any(per_lane),
        "inactive lanes write a register that is not a whole-wave one",
    )?;
    check_pins(function, inst)?;

    use Operand::{Block, Imm, Phys, Reg, Slot};
    let file = |operand| file_of(function, operand);
    let is_mask = |mask: Operand| {
        matches!(mask, Imm(_))
            || function.stage == Stage::Generic
            || matches!(file(mask), Some(File::Scalar | File::Special))
    };
    let is_target = |target: Operand| {
        matches!(target, Operand::Global(..) | Operand::Undef)
            || function.stage == Stage::Generic
            || is_mask(target)
    };
    let is_whole = |operand| function.bank(operand) == Some(Bank::WholeWave);
    let is_vector = |value| matches!(file(value), Some(File::Vector | File::Accumulator));
    let in_lane = |value: Operand, holder, lane: crate::Imm| {
        (file(value), value.size(), file(holder)) == (Some(File::Scalar), 1, Some(File::Vector))
            && lane.bits() < machine.lanes().into()
    };
    let fits = match (opcode, defs, uses) {
        (Opcode::Phi, &[def @ Reg(_)], _) => {
            for pair in uses.chunks(2) {
                require(
                    matches!(pair, [value, Block(_)] if !matches!(value, Phys(_) | Block(_))),
                    "a phi's operands are not values and blocks",
                )?;
                check_move(function, def, pair[0])?;
                require(
                    !is_vector(pair[0]) || is_whole(def) == is_whole(pair[0]),
                    "a phi mixes whole-wave registers and ordinary ones",
                )?;
            }
            true
        }
        (Opcode::Copy, ..) if function.stage == Stage::Assigned => {
            require(
                matches!((defs, uses), (&[to], &[from]) if is_single_move(to, from)),
                "a copy is not a single move",
            )?;
            return check_move(function, defs[0], uses[0]);
        }
        (Opcode::Copy | Opcode::Hold, ..) => {
            defs.iter().zip(uses).try_for_each(|(&to, &from)| check_move(function, to, from))?;
            // Moves of all lanes are made before the others, and could overwrite what those have yet to read.
            let leaves_whole = defs.iter().zip(uses).any(|(&to, &from)| !is_whole(to) && is_whole(from));
            require(
                !leaves_whole || !defs.iter().any(|&to| is_whole(to)),
                "one copy goes both into and out of whole-wave registers",
            )?;
            defs.len() == uses.len()
        }
        (Opcode::Collect, &[def], _) => {
            require(
                uses.iter().map(|piece| u32::from(piece.size())).sum::<u32>() == def.size().into(),
                "the pieces do not fill the tuple",
            )?;
            return uses
                .iter()
                .try_for_each(|&piece| check_move(function, def.slice(0, piece.size()), piece));
        }
        (Opcode::Swap, &[Phys(a), Phys(b)], _) => {
            uses == [Phys(b), Phys(a)] && (a.file, a.size) == (b.file, b.size)
        }
        (Opcode::Spill, [], &[value, Slot(slot), Imm(at)])
        | (Opcode::Reload, &[value], &[Slot(slot), Imm(at)]) => {
            is_vector(value)
                && at.bits().saturating_add(value.size().into()) <= u64::from(function.slots[slot].size / 4)
        }
        (Opcode::SpillToLane, [], &[value, holder, Imm(lane)])
        | (Opcode::ReloadFromLane, &[value], &[holder, Imm(lane)]) => in_lane(value, holder, lane),
        (
            Opcode::Branch | Opcode::Keep | Opcode::Drop | Opcode::Activate,
            [],
            &[mask, Block(_), Block(_)],
        ) => is_mask(mask),
        (Opcode::Jump, [], [Block(_)])
        | (Opcode::BranchFlag, [], [Block(_), Block(_)])
        | (Opcode::End | Opcode::Token(..), [], []) => true,
        (Opcode::Call, _, &[target, ..]) | (Opcode::TailCall, [], &[target, ..]) => is_target(target),
        (Opcode::Chain, [], &[target, mask, ..]) => is_target(target) && is_mask(mask),
        (Opcode::Return, [], _) | (Opcode::Generic(..) | Opcode::Intrinsic(_), ..) => true,
        (Opcode::Target(_), ..) => return check_machine_instruction(function, machine, inst),
        _ => false,
    };
    require(fits, "the operands do not fit the opcode")
}

fn stages(opcode: Opcode) -> RangeInclusive<Stage> {
    use Opcode::*;
    match opcode {
        Generic(..) | Intrinsic(_) => Stage::Generic..=Stage::Generic,
        Branch | Hold | Token(..) => Stage::Generic..=Stage::Selected,
        Phi | Collect => Stage::Generic..=Stage::Linear,
        Keep | Activate => Stage::Selected..=Stage::Assigned,
        Drop | Spill | Reload | SpillToLane | ReloadFromLane => Stage::Linear..=Stage::Assigned,
        Swap => Stage::Assigned..=Stage::Assigned,
        Copy | Jump | BranchFlag | End | Target(_) => Stage::Generic..=Stage::Assigned,
        Call | Return | TailCall | Chain => Stage::Generic..=Stage::Assigned,
    }
}

fn file_of(function: &Function, operand: Operand) -> Option<File> {
    match operand {
        Operand::Phys(reg) => Some(reg.file),
        other => function.bank(other).map(|bank| bank.file()),
    }
}

fn check_exists(function: &Function, operand: Operand) -> Verdict {
    let exists = match operand {
        Operand::Reg(reg) => {
            require(function.stage < Stage::Assigned, "a virtual register is left")?;
            let end = u32::from(reg.offset) + u32::from(reg.size);
            reg.size > 0 && function.regs.get(reg.vreg).is_some_and(|data| end <= data.size.into())
        }
        Operand::Phys(reg) => reg.size > 0 && reg.index.checked_add(reg.size.into()).is_some(),
        Operand::Block(block) => function.blocks.is_valid(block),
        Operand::Slot(slot) => function.slots.is_valid(slot),
        _ => true,
    };
    require(exists, "an operand names something that does not exist")
}

fn check_move(function: &Function, to: Operand, from: Operand) -> Verdict {
    let (Some(to_file), Some(from_file)) = (file_of(function, to), file_of(function, from)) else {
        return Ok(());
    };
    require(to.size() == from.size(), "a copy's two sides differ in size")?;
    let per_lane = |file| matches!(file, File::Vector | File::Accumulator);
    // Banks are not final until selection.
    require(
        function.stage == Stage::Generic || per_lane(to_file) || !per_lane(from_file),
        "a vector is copied to a scalar",
    )
}

fn check_pins(function: &Function, inst: Inst) -> Verdict {
    let Some(contract) = function.contract(function[inst].modifiers) else { return Ok(()) };
    require(contract.pins.len() <= function.operands(inst).len(), "there are more pins than operands")?;
    for (index, &operand) in function.operands(inst).iter().enumerate() {
        let Some(pin) = contract.pin(index).map(Operand::Phys) else { continue };
        let is_def = index < function.defs(inst).len();
        if is_def { check_move(function, operand, pin) } else { check_move(function, pin, operand) }?;
        require(function.stage < Stage::Assigned || operand == pin, "an operand is not where it is pinned")?;
    }
    Ok(())
}

fn is_single_move(to: Operand, from: Operand) -> bool {
    let moves_at_once = |operand| match operand {
        Operand::Phys(reg) => reg.size == 1 || reg.is_scalar_pair(),
        other => matches!(other, Operand::Imm(_) | Operand::Slot(_)),
    };
    // Then the order of its dwords does not matter.
    let changes_file = matches!((to, from), (Operand::Phys(to), Operand::Phys(from)) if to.file != from.file);
    to != from
        && (matches!(from, Operand::Global(..)) || changes_file || moves_at_once(to) && moves_at_once(from))
}

fn check_machine_instruction(function: &Function, machine: &dyn Machine, inst: Inst) -> Verdict {
    let contract = function.contract(function[inst].modifiers);
    for (index, &operand) in function.operands(inst).iter().enumerate() {
        let first = match operand {
            _ if contract.is_some_and(|contract| contract.pin(index).is_some()) => continue,
            // Selection ends by copying the slices that are not aligned.
            Operand::Reg(reg) if function.stage > Stage::Generic => reg.offset.into(),
            Operand::Phys(reg) if reg.file != File::Special => reg.index,
            _ => continue,
        };
        let align = file_of(function, operand).map_or(1, |file| machine.alignment(file, operand.size()));
        require(first.is_multiple_of(align.into()), "a tuple is misaligned")?;
    }
    if let Some(Tie { value, def, .. }) = function.tie(inst, function.constraints(machine, inst)) {
        require(
            function.stage < Stage::Assigned || value == def,
            "a tied use is not in its definition's registers",
        )?;
        check_move(function, def, value)?;
    }
    machine.check(function, inst)
}
