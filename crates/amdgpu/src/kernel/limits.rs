//! How many registers and how much scratch memory a kernel may use.

use wavelift_ir::{Error, Result};
use wavelift_isa::{Features, Opcode as Isa};
use wavelift_mir::{Bank, File, Function, Phys};
use wavelift_regalloc::Options;

use super::KernelAbi;
use crate::Amdgpu;
use crate::rules::SCRATCH_DESCRIPTOR;

/// The SGPRs kept back for long branches, swaps and far spills: a pair, and one more to align it.
const SPARE_SGPRS: u32 = 3;

/// The VGPRs kept back for moving AGPRs, in a function that has any. Without a swap instruction, one is
/// always kept back.
const SPARE_VGPRS: u32 = 2;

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
    /// The waves that must fit on a SIMD: enough that a whole workgroup is resident at once, and that the
    /// kernel has the occupancy that it asks for.
    fn least_waves(&self) -> u32 {
        let (target, attributes) = (&self.machine.target, &self.source.attributes);
        let asked = attributes.waves_per_eu.map_or(1, |(least, _)| least);
        target.waves_needed_for_workgroup(attributes.max_workgroup_size()).max(asked).min(target.max_waves())
    }

    /// The AGPRs that the kernel may use. Where they share a file with the VGPRs, they get only the part of
    /// the kernel's share that VGPRs cannot name.
    pub fn accumulators(&self) -> u16 {
        let target = &self.machine.target;
        let named_by_vgprs = if target.has(Features::CDNA2_PLUS) { target.addressable_vgprs() } else { 0 };
        let rest = target.vgprs_for_waves(self.least_waves()).saturating_sub(named_by_vgprs);
        rest.min(target.addressable_agprs()) as u16
    }

    /// The registers that the allocator may use for `function`.
    pub fn register_options(&self, function: &Function) -> Options {
        let (target, attributes) = (&self.machine.target, &self.source.attributes);
        let (waves, most_waves) = (self.least_waves(), attributes.waves_per_eu.and_then(|(_, most)| most));
        let extra = target.extra_sgprs(true, true);
        let sgprs = target.sgprs_for_waves(waves, extra);
        let sgprs = attributes
            .max_sgprs
            .map_or(sgprs, |most| most.saturating_sub(extra).max(FEWEST_SGPRS).min(sgprs));
        let vgprs = target.vgprs_for_waves(waves).min(target.addressable_vgprs());
        let vgprs = attributes.max_vgprs.map_or(vgprs, |most| most.max(FEWEST_VGPRS).min(vgprs));
        let accumulators = self.accumulators();
        let has_agprs = accumulators > 0 && function.regs.values().any(|reg| reg.bank == Bank::Accumulator);
        let vgprs = vgprs - if has_agprs { SPARE_VGPRS } else { (!target.supports(Isa::V_SWAP_B32)).into() };
        // Half of the waves that a SIMD can hold hide most latency, so more is not worth extra copies.
        let wanted_waves = most_waves.unwrap_or(target.max_waves() / 2).clamp(waves, target.max_waves());
        let descriptor = Phys { file: File::Scalar, ..SCRATCH_DESCRIPTOR };
        Options {
            scalars: (sgprs - SPARE_SGPRS) as u16,
            vectors: vgprs as u16,
            accumulators,
            preferred_vectors: Some(target.vgprs_for_waves(wanted_waves).min(vgprs) as u16),
            vcc: Some(self.machine.vcc()),
            reserved: self.machine.has(Features::BUFFER_SCRATCH).then_some(descriptor).into_iter().collect(),
            ..Options::default()
        }
    }
}
