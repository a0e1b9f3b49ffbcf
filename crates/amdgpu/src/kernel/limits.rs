//! How many registers and how much scratch memory a kernel may use.

use wavelift_ir::{Error, Result};
use wavelift_isa::Features;
use wavelift_mir::{File, Function, Phys};
use wavelift_regalloc::Options;

use super::KernelAbi;
use crate::Amdgpu;
use crate::rules::SCRATCH_DESCRIPTOR;

/// The SGPRs kept back for long branches, swaps and far spills: a pair, and one more to align it.
const SPARE_SGPRS: u32 = 3;

/// With fewer registers than these, the widest instructions and the inputs would not fit.
const FEWEST_SGPRS: u32 = 32;
const FEWEST_VGPRS: u32 = 8;

pub(super) fn check_frame(machine: &Amdgpu, function: &Function) -> Result<()> {
    // A wave's scratch is counted in a field of this many bits, in units of this many bytes.
    let (bits, unit) = match () {
        () if machine.has(Features::GFX12_PLUS) => (18, 256),
        () if machine.has(Features::GFX11_PLUS) => (15, 256),
        () => (13, 1024),
    };
    let limit = ((1u32 << bits) - 1) * unit / machine.target.lanes();
    if function.frame_size() > limit {
        let processor = machine.target.processor().name();
        return Err(Error::unsupported(format!(
            "the stack takes more than the {limit} bytes that {processor} has for a work-item"
        )));
    }
    Ok(())
}

impl KernelAbi<'_> {
    /// The registers that the allocator may use: few enough that a whole workgroup is resident at once, and
    /// that the kernel has the occupancy that it asks for.
    pub fn register_options(&self) -> Options {
        let (target, attributes) = (&self.machine.target, &self.source.attributes);
        let (least_waves, most_waves) = attributes.waves_per_eu.unwrap_or((1, None));
        let waves = target
            .waves_needed_for_workgroup(attributes.max_workgroup_size())
            .max(least_waves)
            .min(target.max_waves());
        let extra = target.extra_sgprs(true, true);
        let sgprs = target.sgprs_for_waves(waves, extra);
        let sgprs = attributes
            .max_sgprs
            .map_or(sgprs, |most| most.saturating_sub(extra).max(FEWEST_SGPRS).min(sgprs));
        let vgprs = target.vgprs_for_waves(waves).min(target.addressable_vgprs());
        let vgprs = attributes.max_vgprs.map_or(vgprs, |most| most.max(FEWEST_VGPRS).min(vgprs));
        // Half of the waves that a SIMD can hold hide most latency, so more is not worth extra copies.
        let wanted_waves = most_waves.unwrap_or(target.max_waves() / 2).clamp(waves, target.max_waves());
        let descriptor = Phys { file: File::Scalar, ..SCRATCH_DESCRIPTOR };
        Options {
            scalars: (sgprs - SPARE_SGPRS) as u16,
            vectors: vgprs as u16,
            preferred_vectors: Some(target.vgprs_for_waves(wanted_waves).min(vgprs) as u16),
            vcc: Some(self.machine.vcc()),
            reserved: self.machine.has(Features::BUFFER_SCRATCH).then_some(descriptor).into_iter().collect(),
            ..Options::default()
        }
    }
}
