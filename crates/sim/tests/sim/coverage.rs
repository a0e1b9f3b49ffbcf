//! Every operation of the instruction table has a meaning.

use std::collections::BTreeSet;

use wavelift_isa::{
    Control, Dim, Flags, Form, Format, Image, Inst, Kind, ModifierFlags, Opcode, Operand, Reg, Role, Target,
};
use wavelift_sim::FaultKind;

use crate::support::*;

/// Some valid instruction with this opcode.
fn example(opcode: Opcode, target: &Target) -> Inst {
    let mut inst = with_registers(opcode, target);
    if inst.info().format == Format::Buffer && !inst.operand(Role::Address).is_off() {
        inst = inst.flag(ModifierFlags::OFFEN);
    }
    if inst.info().format == Format::Image {
        let dmask = if inst.info().has(Flags::SWAPS_IF_EQUAL) { 3 } else { 1 };
        let dim = if inst.info().has(Flags::MULTISAMPLE) { Dim::D2Msaa } else { Dim::D1 };
        inst.modifiers.control = Control::Image(Image { dmask, dim, ..Image::default() });
    }
    // A result is tied to its old value only beside a status.
    for (index, spec) in opcode.info().operands().iter().enumerate() {
        let sized =
            inst.operands[index].reg().map(|reg| reg.resized(inst.operand_dwords(target, index)).into());
        let is_absent = spec.optional && spec.tied_to.is_some();
        inst.operands[index] = if is_absent { Operand::Off } else { sized.unwrap_or(inst.operands[index]) };
    }
    // The constant bus is narrow, and the workgroup's barrier is number -1.
    let mut constant = inst;
    for (spec, operand) in opcode.info().operands().iter().zip(&mut constant.operands) {
        if matches!(spec.kind, Kind::ScalarSource | Kind::Imm16) && spec.role != Role::ScalarOffset {
            *operand = Operand::Imm(if opcode.info().has(Flags::CONVERGENT) { u64::MAX } else { 0 });
        }
    }
    let candidates = [constant, constant.with_form(Form::Short), inst];
    let valid = candidates.into_iter().find(|inst| wavelift_isa::check(target, inst).is_ok());
    valid.unwrap_or_else(|| panic!("{target}: {:?}", wavelift_isa::check(target, &inst)))
}

#[test]
fn only_transposing_loads_are_not_modelled() {
    let (mut seen, mut unsupported) = (BTreeSet::new(), Vec::new());
    for name in [
        "gfx1200:64",
        "gfx1150",
        "gfx950",
        "gfx942",
        "gfx1030",
        "gfx1010",
        "gfx90a",
        "gfx900",
        "gfx803",
        "gfx600",
    ] {
        let target = target(name);
        for &opcode in Opcode::ALL.iter().filter(|&&opcode| target.supports(opcode) && seen.insert(opcode)) {
            // Addresses are zero, and the other sources stay undefined, which tries each operation on many
            // values.
            let inst = example(opcode, &target);
            let address = inst.operand(Role::Address).reg();
            let zeroes =
                address.into_iter().flat_map(|reg| (0..reg.dwords()).map(move |i| mov(reg.part(i, 1), 0)));
            let mut test = Test::on(name).then(zeroes).then([mov(Reg::M0, 0)]).settle().then([inst]);
            test.block = [if opcode.info().has(Flags::WMMA) { target.lanes() } else { 1 }, 1, 1];
            match test.run().map_err(|fault| fault.kind()) {
                Err(FaultKind::Unsupported) => unsupported.push(opcode),
                Err(FaultKind::IllegalInstruction) => assert_eq!(opcode, Opcode::S_CODE_END),
                _ => {}
            }
        }
    }
    assert_eq!(Opcode::ALL.iter().find(|opcode| !seen.contains(opcode)), None);
    unsupported.retain(|opcode| !opcode.name().contains("_TR_"));
    assert_eq!(unsupported, []);
}
