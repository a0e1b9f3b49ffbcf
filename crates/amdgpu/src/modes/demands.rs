//! What asks for values in inactive lanes, and how that passes from an instruction to earlier ones.

use cranelift_entity::SecondaryMap;
use wavelift_isa::Opcode as Isa;
use wavelift_mir::{Function, Inst, Lanes, Operand, Place, VReg};

use super::{Shader, exports_blend_source, pseudo};
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;

/// Calls `demand` with the uses that `inst` needs in inactive lanes too, and with those lanes.
#[inline]
pub(super) fn for_each_demand(
    function: &Function,
    shader: Shader,
    inst: Inst,
    mut demand: impl FnMut(&[Operand], Lanes),
) {
    use Isa::*;
    let uses = || function.uses(inst);
    match real_opcode(function, inst) {
        None => match pseudo(function, inst) {
            Some(Pseudo::STRICT_WWM) => demand(uses(), Lanes::All),
            Some(Pseudo::STRICT_WQM) => demand(uses(), Lanes::Quads),
            Some(Pseudo::WQM) if !shader.may_have_helpers() => demand(uses(), Lanes::Quads),
            _ => {}
        },
        Some(EXP) if exports_blend_source(function, inst) => demand(uses(), Lanes::Quads),
        // The steps of interpolation read these from the other lanes of the quad.
        Some(V_INTERP_P10_F32 | V_INTERP_P10_F16_F32 | V_INTERP_P10_RTZ_F16_F32) => {
            demand(&[uses()[0], uses()[2]], Lanes::Quads)
        }
        Some(V_INTERP_P2_F32_INREG | V_INTERP_P2_F16_F32 | V_INTERP_P2_RTZ_F16_F32) => {
            demand(&uses()[..1], Lanes::Quads)
        }
        Some(_) => {}
    }
}

/// The writers of the flag and of VCC, if the instruction at a place reads them. Neither is ever far away.
pub(super) fn unnamed_sources(
    function: &Function,
    shader: Shader,
    (block, position): Place,
) -> impl Iterator<Item = Place> + use<> {
    let (insts, vcc) = (&function.blocks[block].insts, Operand::from(shader.machine.vcc()));
    let constraints = |inst| function.constraints(shader.machine, inst);
    let writer = |is_read: bool, writes: &dyn Fn(Inst) -> bool| {
        is_read.then(|| insts[..position].iter().rposition(|&inst| writes(inst))).flatten()
    };
    let writers = [
        writer(constraints(insts[position]).reads_flag, &|inst| constraints(inst).writes_flag),
        writer(function.uses(insts[position]).contains(&vcc), &|inst| function.defs(inst).contains(&vcc)),
    ];
    writers.into_iter().flatten().map(move |at| (block, at))
}

/// Marks the instructions that may come to run in inactive lanes, for passes that come earlier.
pub(crate) fn mark_strict_sources(function: &Function, shader: Shader, marks: &mut SecondaryMap<Inst, bool>) {
    marks.clear();
    if shader.is_plain_kernel(function) {
        return;
    }
    let mut wanted = Vec::new();
    for &inst in function.blocks.values().flat_map(|block| &block.insts) {
        for_each_demand(function, shader, inst, |operands, _| wanted.extend_from_slice(operands));
    }
    if wanted.is_empty() {
        return;
    }
    let mut definitions = SecondaryMap::<VReg, Option<Place>>::new();
    for (block, data) in function.blocks.iter() {
        for (position, &inst) in data.insts.iter().enumerate() {
            for reg in function.defs(inst).iter().filter_map(|def| def.as_reg()) {
                definitions[reg.vreg] = Some((block, position));
            }
        }
    }
    let definition = |operand: &Operand| definitions[operand.as_reg()?.vreg];
    let mut pending: Vec<Place> = wanted.iter().filter_map(definition).collect();
    while let Some(place @ (block, position)) = pending.pop() {
        let inst = function.blocks[block].insts[position];
        if !std::mem::replace(&mut marks[inst], true) {
            let for_active_lanes = usize::from(pseudo(function, inst) == Some(Pseudo::SET_INACTIVE));
            pending.extend(function.uses(inst)[for_active_lanes..].iter().filter_map(definition));
            pending.extend(unnamed_sources(function, shader, place));
        }
    }
}
