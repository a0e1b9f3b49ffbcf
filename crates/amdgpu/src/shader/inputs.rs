//! The registers in which a shader or a chain function finds its parameters.

use smallvec::SmallVec;
use wavelift_emit::{PixelInputs, Stage};
use wavelift_ir::{self as ir, Attributes, Error, ParamFlags, Result, Type, Types};
use wavelift_isa::{Os, Reg};
use wavelift_mir::{File, Phys};

use super::{MOST_SGPRS, MOST_VGPRS, chain};
use crate::abi::Context;

/// No type of more bytes than these fits the registers, however it is padded.
pub(super) const MOST_BYTES: u64 = 1 << 13;

/// The pixel inputs that interpolate with perspective, and those that interpolate at all.
const PERSPECTIVE: u16 = 0x000f;
const BARYCENTRIC: u16 = 0x007f;
/// The pixel input with the position's w, which is computed with the perspective ones.
const POSITION_W: u16 = 1 << 11;

pub(super) struct Inputs {
    /// Each dword of each parameter. A pixel input that is left out has no registers.
    registers: SmallVec<[Option<Phys>; 16]>,
    /// Where the dwords of each parameter end.
    ends: SmallVec<[usize; 8]>,
    /// The registers up to these numbers hold inputs.
    pub sgprs: u16,
    pub vgprs: u16,
    pub pixel: PixelInputs,
    /// The pointer that Mesa puts before a shader's own SGPRs.
    pub implicit_buffer: Option<Reg>,
}

/// The hardware hangs if it is asked for these pixel inputs alone.
fn lacks_interpolation(inputs: u16) -> bool {
    inputs & BARYCENTRIC == 0 || inputs & PERSPECTIVE == 0 && inputs & POSITION_W != 0
}

/// Appends the scalars and vectors that make up `ty`. A fat pointer is a descriptor and an offset.
fn leaves(types: &Types, ty: Type, out: &mut SmallVec<[Type; 4]>) {
    if ty.address_space() == Some(ir::AddressSpace::BUFFER_FAT) {
        out.extend(
            [Type::pointer(ir::AddressSpace::BUFFER_RESOURCE), Type::I32].map(|half| ty.with_element(half)),
        );
    } else if !ty.is_aggregate() {
        out.push(ty);
    } else if types.size(ty) > 0 {
        (0..).map_while(|index| types.member(ty, index)).for_each(|(member, _)| leaves(types, member, out));
    }
}

/// Which parameters `function` names anywhere.
fn used_parameters(function: &ir::Function) -> Vec<bool> {
    let mut used = vec![false; function.params.len()];
    for &operand in
        function.blocks().flat_map(|block| function.insts(block)).flat_map(|&inst| function.operands(inst))
    {
        if let Some(used) = used.get_mut(operand.as_u32() as usize) {
            *used = true;
        }
    }
    used
}

impl Inputs {
    pub fn new(cx: &Context, stage: Option<Stage>) -> Result<Self> {
        let implicit_buffer =
            (stage.is_some() && cx.machine.target.os() == Os::Mesa3d).then_some(Reg::sgpr(0, 2));
        let mut inputs = Self {
            registers: SmallVec::new(),
            ends: SmallVec::new(),
            sgprs: implicit_buffer.map_or(0, |pair| pair.dwords().into()),
            vgprs: if stage.is_some() { 0 } else { chain::FIRST_VGPR },
            pixel: PixelInputs::default(),
            implicit_buffer,
        };
        let (sgprs, vgprs) =
            if stage.is_some() { (MOST_SGPRS, MOST_VGPRS) } else { chain::most_registers(cx) };
        let too_many =
            || Error::unsupported(format!("the parameters do not fit below s{sgprs} and v{vgprs}"));
        let mut sizes = cx.source.params.iter().map(|param| cx.module.types.size(param.ty));
        if sizes
            .try_fold(0, |sum: u64, size| sum.checked_add(size).filter(|&sum| sum <= MOST_BYTES))
            .is_none()
        {
            return Err(too_many());
        }
        let skipped = if stage == Some(Stage::Pixel) { inputs.choose_pixel_inputs(cx)? } else { 0 };
        let mut next_input = 0;
        for param in &cx.source.params {
            let mut types = SmallVec::new();
            leaves(&cx.module.types, param.ty, &mut types);
            for leaf in types {
                let file = if param.flags.contains(ParamFlags::INREG) { File::Scalar } else { File::Vector };
                let is_skipped =
                    file == File::Vector && skipped.checked_shr(next_input).unwrap_or(0) & 1 != 0;
                next_input += u32::from(file == File::Vector);
                cx.for_each_register(leaf, |_, _| inputs.take((!is_skipped).then_some(file)));
            }
            inputs.ends.push(inputs.registers.len());
        }
        if inputs.sgprs > sgprs || inputs.vgprs > vgprs { Err(too_many()) } else { Ok(inputs) }
    }

    pub fn of_parameter(&self, index: usize) -> &[Option<Phys>] {
        &self.registers[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    fn take(&mut self, file: Option<File>) {
        let register = file.map(|file| {
            let count = if file == File::Scalar { &mut self.sgprs } else { &mut self.vgprs };
            *count = count.saturating_add(1);
            Phys { file, index: *count - 1, size: 1 }
        });
        self.registers.push(register);
    }

    /// Each scalar or vector in a pixel shader's VGPR parameters stands for the next of the hardware's inputs.
    /// Gives those that get no registers.
    ///
    /// It goes by the function as it was written, so that the layout does not depend on the optimiser.
    fn choose_pixel_inputs(&mut self, cx: &Context) -> Result<u16> {
        let written = &cx.module.functions[cx.id];
        let (mut enabled, mut next_input) = (0u16, 0);
        for (param, is_used) in written.params.iter().zip(used_parameters(written)) {
            let mut types = SmallVec::new();
            if !param.flags.contains(ParamFlags::INREG) {
                leaves(&cx.module.types, param.ty, &mut types);
            }
            for _ in types {
                enabled |= u16::from(is_used).checked_shl(next_input).unwrap_or(0);
                next_input += 1;
            }
        }
        let asked = cx.number_attribute(Attributes::PIXEL_INPUTS)?.unwrap_or(0) as u16;
        let (mut allocated, skipped) = (enabled | asked, !(enabled | asked));
        if lacks_interpolation(allocated) {
            // The first input is a pair of coordinates, which no parameter stands for.
            (allocated, self.vgprs) = (allocated | 1, 2);
        }
        if lacks_interpolation(enabled) {
            enabled |= 1 << allocated.trailing_zeros();
        }
        self.pixel = PixelInputs { enabled, allocated };
        Ok(skipped)
    }
}
