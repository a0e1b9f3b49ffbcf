//! What a front end can say about a function and its parameters.

use super::module::alignment;
use super::{FunctionBuilder, Type};
use crate::{Attributes, Denormals, Error, Param, ParamFlags, Result};

/// Settings.
impl FunctionBuilder<'_> {
    /// Promises that the kernel is launched with workgroups of exactly this size. A second call must agree, since
    /// values may have been built from the first.
    pub fn set_workgroup_size(&mut self, size: [u32; 3]) {
        self.record("set_workgroup_size", |f| match f.function.attributes.required_workgroup_size {
            Some(old) if old != size => Err(Error::invalid(format!("the size is already {old:?}"))),
            _ => Ok(()),
        });
        let attributes = &mut self.function.attributes;
        attributes.required_workgroup_size = Some(size);
        attributes.flat_workgroup_size =
            Some((attributes.max_workgroup_size(), attributes.max_workgroup_size()));
    }

    /// Promises that a workgroup has at most this many work-items, and not the 1024 that it otherwise may.
    /// A smaller workgroup lets each work-item have more registers.
    pub fn set_max_workgroup_size(&mut self, work_items: u32) {
        self.function.attributes.flat_workgroup_size = Some((1, work_items));
    }

    /// Asks for few enough registers that this many waves fit on one SIMD, even if values must be spilled. A
    /// function that calls or is called keeps 48 registers of each kind.
    pub fn set_min_occupancy(&mut self, waves: u32) {
        self.function.attributes.set_min_waves(waves);
    }

    /// Says that more than this many waves on one SIMD are of no use, so that registers need not be saved for them.
    pub fn set_max_occupancy(&mut self, waves: u32) {
        let least = self.function.attributes.waves_per_eu.map_or(1, |(least, _)| least);
        self.function.attributes.waves_per_eu = Some((least, Some(waves.max(least))));
    }

    /// Limits the vector registers, even if values must be spilled. It always leaves the code 8. A function that
    /// calls or is called keeps 48, and any others that it passes values in.
    pub fn set_max_vgprs(&mut self, count: u32) {
        self.function.attributes.max_vgprs = Some(count);
    }

    /// Limits the scalar registers, even if values must be spilled. It always leaves the code 32 of its own, and 48
    /// if it calls or is called.
    pub fn set_max_sgprs(&mut self, count: u32) {
        self.function.attributes.max_sgprs = Some(count);
    }

    /// Makes a function that is called keep a frame pointer in `s33` even if it needs none, for debuggers.
    pub fn keep_frame_pointer(&mut self) {
        let attributes = &mut self.function.attributes.target_specific;
        attributes.retain(|(name, _)| name != "frame-pointer");
        attributes.push(("frame-pointer".into(), "all".into()));
    }

    /// Chooses whether denormal `f32` operands and results may become zero. By default they are kept.
    pub fn set_flush_f32_denormals(&mut self, flush: bool) {
        self.function.attributes.denormals_f32 = Denormals::flushed_if(flush);
    }

    /// The same for `f16` and `f64`, which share one mode.
    pub fn set_flush_f16_f64_denormals(&mut self, flush: bool) {
        self.function.attributes.denormals = Denormals::flushed_if(flush);
    }

    /// Chooses whether the hardware quiets signalling NaNs as IEEE 754 asks. By default it does, except in shaders.
    pub fn set_ieee_mode(&mut self, on: bool) {
        self.function.attributes.ieee_mode = Some(on);
    }

    /// Chooses whether the hardware's clamp turns NaN into zero. By default it does.
    pub fn set_dx10_clamp(&mut self, on: bool) {
        self.function.attributes.dx10_clamp = Some(on);
    }

    /// Sets the high half of the addresses in [`AddressSpace::Constant32`](super::AddressSpace::Constant32). It
    /// is 0 by default.
    pub fn set_constant_high_bits(&mut self, bits: u32) {
        let attributes = &mut self.function.attributes.target_specific;
        attributes.retain(|(name, _)| name != Attributes::CONSTANT_HIGH_BITS);
        attributes.push((Attributes::CONSTANT_HIGH_BITS.to_owned(), format!("{bits:#x}")));
    }

    /// Names parameter `index` in the kernel's metadata and in printed IR.
    pub fn set_param_name(&mut self, index: usize, name: &str) {
        self.record("set_param_name", |f| {
            f.param_mut(index)?.name.clear();
            if name.is_empty()
                || name.contains('\0')
                || f.function.params.iter().any(|param| param.name == name)
            {
                return Err(Error::invalid(format!("{name:?} is taken, or is not a name")));
            }
            f.param_mut(index).map(|param| param.name.push_str(name))
        });
    }

    /// Promises that memory which is written while the function runs is reached either only through pointer
    /// parameter `index`, or not through it at all, as C's `restrict` does.
    pub fn set_param_noalias(&mut self, index: usize) {
        self.record("set_param_noalias", |f| {
            f.pointer_param(index).map(|param| param.flags |= ParamFlags::NOALIAS)
        });
    }

    /// Promises that the function does not write through pointer parameter `index`.
    pub fn set_param_readonly(&mut self, index: usize) {
        self.record("set_param_readonly", |f| {
            f.pointer_param(index).map(|param| param.flags |= ParamFlags::READONLY)
        });
    }

    /// Promises that pointer parameter `index` is a multiple of `bytes`.
    pub fn set_param_align(&mut self, index: usize, bytes: u32) {
        self.record("set_param_align", |f| {
            f.pointer_param(index)?.align = Some(alignment(bytes)?);
            Ok(())
        });
    }

    /// Makes a kernel's [`Type::CONSTANT_PTR`] parameter `index` stand for `len` elements that the host passes by
    /// value. The parameter is their address among the arguments, so they can be indexed without a copy.
    pub fn set_param_byref(&mut self, index: usize, element: Type, len: u64) {
        self.record("set_param_byref", |f| {
            let pointee = f.ty(element).and_then(|element| f.module.ir.types.array(element, len))?;
            let (is_kernel, param) = (f.function.is_kernel(), f.pointer_param(index)?);
            if !is_kernel || param.ty != crate::Type::CONSTANT_PTR {
                return Err(Error::invalid(format!("parameter {index} is not a kernel's constant pointer")));
            }
            (param.flags, param.pointee) =
                ((param.flags - ParamFlags::POINTEE) | ParamFlags::BYREF, Some(pointee));
            Ok(())
        });
    }

    fn pointer_param(&mut self, index: usize) -> Result<&mut Param> {
        match self.param_mut(index)? {
            param if param.ty.is_pointer() && !param.ty.is_vector() => Ok(param),
            _ => Err(Error::invalid(format!("parameter {index} is not a pointer"))),
        }
    }
}
