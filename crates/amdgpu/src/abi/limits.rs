//! How many registers a function may use.

use wavelift_emit::RegisterUse;
use wavelift_ir::Attributes;
use wavelift_isa::{Features, Opcode as Isa, Target};
use wavelift_mir::{Bank, File, Function};
use wavelift_regalloc::Options;

use super::FunctionAbi;
use crate::Amdgpu;
use crate::frame::{SPARE_SGPRS, largest_frame};

/// The VGPRs kept back for moving AGPRs, in a function that has any. Without a swap instruction, one is
/// always kept back.
const SPARE_VGPRS: u32 = 2;

/// With fewer registers than these, the widest instructions and the inputs would not fit.
const FEWEST_SGPRS: u32 = 32;
const FEWEST_VGPRS: u32 = 8;
/// The same for both files in a function that calls or is called. Any workgroup fits with this many.
const FEWEST_WITH_CALLS: u32 = 48;

/// From this many VGPRs on, those that the spiller keeps back are enough for it to join spills.
const FEWEST_FOR_JOINED_SPILLS: u32 = 192;

/// The waves that must fit on a SIMD: enough that a whole workgroup is resident at once, and that a function
/// with these attributes has the occupancy that it asks for.
pub(super) fn least_waves(machine: &Amdgpu, attributes: &Attributes) -> u32 {
    let (target, asked) = (&machine.target, attributes.waves_per_eu.map_or(1, |(least, _)| least));
    target.waves_needed_for_workgroup(attributes.max_workgroup_size()).max(asked).min(target.max_waves())
}

/// The AGPRs that leave room for `waves`. Where they share a file with the VGPRs, they get only the part of a
/// wave's share that VGPRs cannot name.
fn agprs_for_waves(target: &Target, waves: u32) -> u32 {
    let named_by_vgprs = if target.has(Features::CDNA2_PLUS) { target.addressable_vgprs() } else { 0 };
    target.vgprs_for_waves(waves).saturating_sub(named_by_vgprs).min(target.addressable_agprs())
}

/// Every register that a callee may use if it leaves room for `waves`.
pub(super) fn all_registers(machine: &Amdgpu, waves: u32) -> RegisterUse {
    let target = &machine.target;
    RegisterUse {
        vgprs: target.vgprs_for_waves(waves).clamp(FEWEST_WITH_CALLS, target.addressable_vgprs()),
        agprs: agprs_for_waves(target, waves),
        sgprs: target.sgprs_for_waves(waves, target.extra_sgprs(true, true)),
        vcc: true,
        flat_scratch: target.has(Features::GFX7_PLUS),
    }
}

impl FunctionAbi<'_> {
    fn least_waves(&self) -> u32 {
        self.cx.summary.interface(Some(self.cx.id)).waves
    }

    /// The VGPRs that any entry point which reaches the function can give it.
    pub(super) fn granted_vgprs(&self) -> u16 {
        all_registers(self.cx.machine, self.least_waves()).vgprs as u16
    }

    /// The AGPRs that the function may use.
    pub fn accumulators(&self) -> u16 {
        agprs_for_waves(&self.cx.machine.target, self.least_waves()) as u16
    }

    /// The AGPRs that the function may use if some are to hold spilled VGPRs.
    pub fn parking_room(&self, function: &Function) -> u16 {
        let source = self.cx.source;
        // A callee would have to save AGPRs, a call may overwrite them, and gfx908 needs spare VGPRs to move them.
        let is_free =
            source.is_kernel() && !function.has_contracts() && self.cx.machine.has(Features::CDNA2_PLUS);
        if is_free && source.attributes.max_vgprs.is_none() { self.accumulators() } else { 0 }
    }

    /// The registers that the allocator may use for `function`.
    pub fn register_options(&self, function: &Function) -> Options {
        let (machine, attributes) = (self.cx.machine, &self.cx.source.attributes);
        let target = &machine.target;
        let (waves, most_waves) = (self.least_waves(), attributes.waves_per_eu.and_then(|(_, most)| most));
        let extra = target.extra_sgprs(true, true);
        let sgprs = target.sgprs_for_waves(waves, extra);
        let sgprs = attributes
            .max_sgprs
            .map_or(sgprs, |most| most.saturating_sub(extra).max(FEWEST_SGPRS).min(sgprs));
        let vgprs = target.vgprs_for_waves(waves).min(target.addressable_vgprs());
        let vgprs = attributes.max_vgprs.map_or(vgprs, |most| most.max(FEWEST_VGPRS).min(vgprs));
        let has_calls = !self.cx.callees.is_empty() || self.role.as_callee().is_some();
        let [sgprs, vgprs] =
            [sgprs, vgprs].map(|count| if has_calls { count.max(FEWEST_WITH_CALLS) } else { count });
        let (demands, share) = (crate::assembly::Demands::of(function), target.vgprs_for_waves(waves));
        let vgprs = vgprs.max((demands.vectors + SPARE_VGPRS).min(share).min(target.addressable_vgprs()));
        // Inline assembly that asks for AGPRs where the VGPRs have all of the file gets half of it.
        let (vgprs, accumulators) = match self.accumulators() {
            0 if demands.accumulators => (vgprs.min(share / 8 * 4), (share / 8 * 4) as u16),
            accumulators => (vgprs, accumulators),
        };
        let has_agprs = accumulators > 0 && function.regs.values().any(|reg| reg.bank == Bank::Accumulator);
        let vgprs = vgprs - if has_agprs { SPARE_VGPRS } else { (!target.supports(Isa::V_SWAP_B32)).into() };
        let pinned = self.cx.pinned.indices(File::Vector).last().map_or(0, |last| u32::from(last) + 1);
        let vgprs = vgprs.max(pinned);
        // Half of the waves that a SIMD can hold hide most latency, so more is not worth extra copies.
        let wanted_waves = most_waves.unwrap_or(target.max_waves() / 2).clamp(waves, target.max_waves());
        let mut options = Options {
            scalars: (sgprs - SPARE_SGPRS) as u16,
            vectors: vgprs as u16,
            accumulators,
            preferred_vectors: Some(target.vgprs_for_waves(wanted_waves).min(vgprs) as u16),
            vcc: Some(machine.vcc()),
            largest_frame: Some(largest_frame(machine)),
            seeks_fewest_spills: true,
            joins_spills: vgprs >= FEWEST_FOR_JOINED_SPILLS
                && !target.has(Features::BUFFER_SCRATCH)
                && self.parking_room(function) == 0,
            ..Options::default()
        };
        self.role.convention(&self.cx).restrict(machine, function, &mut options);
        options
    }
}
