//! The machine's part of the verifier.

use wavelift_isa::Kind;
use wavelift_mir::{File, Function, Inst, Operand, Stage};

use crate::machine::Amdgpu;
use crate::operands::{file_of, m0_operand, real_opcode, size_of};

/// Checks the number, the register files and the sizes of an instruction's operands. The encoder checks the rest.
pub(crate) fn check(machine: &Amdgpu, function: &Function, inst: Inst) -> Result<(), String> {
    let Some(opcode) = real_opcode(function, inst) else { return Ok(()) };
    let info = opcode.info();
    if !machine.target.supports(opcode) {
        return Err("the processor lacks this instruction".into());
    }
    let own_uses = function.uses(inst).len() - usize::from(m0_operand(function, inst, opcode).is_some());
    if (function.defs(inst).len(), own_uses) != (info.defs().len(), info.uses().len()) {
        return Err(format!("it takes {} results and {} operands", info.defs().len(), info.uses().len()));
    }
    // An instruction that translation chose gets its operands into place with the selected ones.
    if function.stage == Stage::Generic {
        return Ok(());
    }
    for (index, (spec, &operand)) in info.operands().iter().zip(function.operands(inst)).enumerate() {
        let fits = match (file_of(function, operand), spec.kind) {
            (None, _) if operand == Operand::Off => spec.optional,
            (None, kind) => {
                matches!(
                    kind,
                    Kind::Source | Kind::ScalarSource | Kind::Accumulator | Kind::Imm16 | Kind::Literal
                ) || spec.tied_to.is_some() && function.stage < Stage::Assigned
            }
            _ if operand.size() != size_of(machine, function, inst, opcode, index) => false,
            (Some(File::Vector), kind) => {
                matches!(kind, Kind::Vgpr | Kind::Data | Kind::Matrix | Kind::Accumulator | Kind::Source)
            }
            (Some(File::Accumulator), kind) => {
                matches!(kind, Kind::Agpr | Kind::Data | Kind::Matrix | Kind::Accumulator)
            }
            (_, kind) => {
                matches!(kind, Kind::Sgpr | Kind::ScalarSource | Kind::Source | Kind::LaneMask | Kind::Vcc)
            }
        };
        if !fits {
            return Err(format!("operand {index} is not a {:?} of the right size", spec.kind));
        }
    }
    Ok(())
}
