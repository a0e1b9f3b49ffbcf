//! Orders the instructions of each block so that they hide latency, within the registers of an occupancy.
//!
//! 1. Blocks are cut into regions, each a [`graph`] of what must precede what.
//! 2. Each region gets a base order that needs few registers: the source's, or a [`compact`] one.
//! 3. The worst base order decides the occupancy, and so the registers that every region may use.
//! 4. Instructions that are ready early move ahead of their turn, to [`hide`] the latency of others, but only
//!    if the rest of the base order still fits. So the scheduler never runs out of registers by looking ahead.
//!
//! It runs before EXEC is explicit, when the active lanes do not change within a region. Only helper lanes may
//! leave there, so what can tell keeps its place.

mod compact;
mod graph;
mod groups;
mod hide;
mod lives;
mod pressure;
mod profile;
mod timing;

use wavelift_ir::CallConv;
use wavelift_isa::Target;
use wavelift_mir::Function;
use wavelift_regalloc::Options;

use self::compact::Compactor;
use self::graph::Graph;
use self::hide::{Budget, Hider};
use self::lives::Lives;
use crate::Amdgpu;

/// The VGPRs that loads in flight may always have, even at the cost of a wave.
const LEAST_IN_FLIGHT: u32 = 12;
/// Beside this many VGPRs, those are few.
const MANY_VGPRS: i16 = 96;
/// No processor holds more waves for using fewer VGPRs than these.
const FREE_VGPRS: i16 = 28;
/// The lane masks of this many open branches are yet to come.
const OPEN_BRANCHES: u16 = 6;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct Scheduler {
    lives: Lives,
    graph: Graph,
    compactor: Compactor,
    hider: Hider,
    /// The nodes of each region in their base order.
    order: Vec<u32>,
    /// The VGPRs that each region needs in that order.
    peaks: Vec<i16>,
}

impl Scheduler {
    /// Reorders selected code that may use the registers of `limits`.
    pub fn run(&mut self, function: &mut Function, machine: &Amdgpu, limits: &Options, convention: CallConv) {
        self.graph.is_pixel_shader = convention == CallConv::Pixel;
        self.graph.build(function, machine, &mut self.lives);
        self.order.clear();
        self.peaks.clear();
        let room = limits.vectors as i16 - LEAST_IN_FLIGHT as i16;
        let free = (vgprs_to_use(&machine.target, limits, 0) - LEAST_IN_FLIGHT as i16).max(FREE_VGPRS);
        for region in &self.graph.regions {
            self.peaks.push(self.compactor.run(
                &self.graph,
                region,
                &mut self.lives,
                [free, room],
                &mut self.order,
            ));
        }
        let peak = self.peaks.iter().copied().max().unwrap_or(0);
        let vgprs = vgprs_to_use(&machine.target, limits, peak);
        let mut bases = &self.order[..];
        for (region, &in_region) in self.graph.regions.iter().zip(&self.peaks) {
            let budget = budget(&machine.target, limits, vgprs, [peak, in_region]);
            let base;
            (base, bases) = bases.split_at(region.nodes().len());
            let places = &mut function.blocks[region.block].insts[region.start as usize..];
            if region.has_slow_result {
                self.hider.run(&self.graph, region, &mut self.lives, base, budget, places);
            } else {
                let nodes = base.iter().map(|&node| &self.graph.nodes[node as usize]);
                nodes.fold(0, |placed, node| placed + self.graph.write_insts(node, &mut places[placed..]));
            }
        }
    }
}

/// The VGPRs of the best occupancy for a function that cannot do with fewer than `peak`.
fn vgprs_to_use(target: &Target, limits: &Options, peak: i16) -> i16 {
    let wanted = (peak as u32 + LEAST_IN_FLIGHT).min(target.addressable_vgprs());
    target.vgprs_for_waves(target.waves_with_vgprs(wanted).max(1)).min(limits.vectors.into()) as i16
}

/// The registers to aim for in a region, given the peaks of its function and of itself.
fn budget(target: &Target, limits: &Options, vgprs: i16, [peak, in_region]: [i16; 2]) -> Budget {
    // Tuples leave holes.
    let usable = vgprs - (vgprs / 12).min(8) - 2;
    // A function that spills anyway loses less by a few more spills than by waiting for each load in turn.
    let spills = peak > vgprs && vgprs >= MANY_VGPRS;
    let for_loads = if spills { usable.max(in_region + LEAST_IN_FLIGHT as i16) } else { usable };
    let scalars =
        limits.scalars.saturating_sub(OPEN_BRANCHES * u16::from(target.mask_dwords())) as i16 * 3 / 4;
    Budget {
        for_loads: [scalars, for_loads],
        for_far_loads: [scalars, usable],
        otherwise: [scalars, (peak + peak / 6).max(FREE_VGPRS).min(for_loads)],
        beyond_loads: (vgprs / 16).min(4),
    }
}
