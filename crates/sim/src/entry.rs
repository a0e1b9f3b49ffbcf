//! The state in which a wave starts.

use wavelift_isa::{Features, Reg, Target};

use crate::error::Checked;
use crate::load::{Descriptor, Kernel, UserInput};
use crate::memory::{Global, SCRATCH_BASE, Span};
use crate::runtime::{Pointers, Shape};
use crate::value::{Value, low_mask};
use crate::wave::Wave;

/// Firmware that preloads arguments skips the code that would otherwise load them.
const PRELOAD_PROLOGUE_SIZE: u64 = 256;

/// What all the waves of a launch start from.
pub(crate) struct Entry<'a> {
    pub kernel: &'a Kernel,
    pub shape: Shape,
    pub pointers: Pointers,
}

impl Entry<'_> {
    pub fn waves_per_workgroup(&self) -> u32 {
        self.shape.work_items().div_ceil(self.kernel.descriptor.target.lanes())
    }

    pub fn wave(&self, global: &Global<'_>, workgroup: [u32; 3], number: u32) -> Checked<Wave> {
        let descriptor = &self.kernel.descriptor;
        let skipped = if descriptor.preloaded.is_empty() { 0 } else { PRELOAD_PROLOGUE_SIZE };
        let mut wave = Wave::new(descriptor, number, self.kernel.entry + skipped, self.shape.private_size);
        let mut sgprs = self.user_sgprs(global)?;
        sgprs.extend(self.system_sgprs(&wave, workgroup).into_iter().map(Value::known));
        for (index, value) in (0..).zip(sgprs) {
            wave.write(Reg::sgpr(index, 1), 0, value);
        }
        if descriptor.target.has(Features::ARCHITECTED_SGPRS) {
            set_trap_temporaries(&mut wave, descriptor, workgroup);
        }
        if descriptor.target.has(Features::ARCHITECTED_SCRATCH) && descriptor.scratch_enabled {
            wave.write(Reg::FLAT_SCRATCH, 0, Value::known(wave.scratch_address()));
        }
        self.set_lanes(&mut wave);
        Ok(wave)
    }

    fn user_sgprs(&self, global: &Global<'_>) -> Checked<Vec<Value>> {
        let descriptor = &self.kernel.descriptor;
        let mut sgprs = Vec::new();
        for &(input, dwords) in &descriptor.user_inputs {
            let value = self.user_input(input);
            sgprs.extend((0..dwords).map(|dword| Value::known(u64::from((value >> (32 * dword)) as u32))));
        }
        for dword in descriptor.preloaded.clone() {
            let span = Span { start: self.pointers.kernarg + 4 * u64::from(dword), length: 4 };
            let (region, offset) = global.locate(span, false)?;
            sgprs.push(global.read(region, offset, 4));
        }
        sgprs.resize(descriptor.user_sgprs as usize, Value::UNDEFINED);
        Ok(sgprs)
    }

    fn user_input(&self, input: UserInput) -> u128 {
        let target = &self.kernel.descriptor.target;
        let private_size = u128::from(self.shape.private_size);
        match input {
            UserInput::ScratchDescriptor => scratch_descriptor(target),
            UserInput::DispatchPacket => self.pointers.packet.into(),
            UserInput::Queue => self.pointers.queue.into(),
            UserInput::Kernarg => self.pointers.kernarg.into(),
            UserInput::DispatchId => 0,
            UserInput::FlatScratchInit if target.has(Features::GFX9_PLUS) => SCRATCH_BASE.into(),
            // An offset from the start of scratch memory, then the size for one work-item.
            UserInput::FlatScratchInit => private_size << 32,
            UserInput::PrivateSize => private_size,
        }
    }

    fn system_sgprs(&self, wave: &Wave, workgroup: [u32; 3]) -> Vec<u64> {
        let descriptor = &self.kernel.descriptor;
        let has = |features| descriptor.target.has(features);
        let id = |axis: usize| {
            (descriptor.workgroup_ids[axis] && !has(Features::ARCHITECTED_SGPRS), workgroup[axis])
        };
        let wave_id = if has(Features::GFX10_PLUS) { wave.number << 20 } else { wave.number << 6 };
        let info = u32::from(wave.number == 0) << 31 | wave_id | self.waves_per_workgroup();
        let inputs = [
            id(0),
            id(1),
            id(2),
            (descriptor.workgroup_info, info),
            (descriptor.scratch_enabled && has(Features::BUFFER_SCRATCH), wave.scratch_offset as u32),
        ];
        inputs.into_iter().filter(|&(enabled, _)| enabled).map(|(_, value)| value.into()).collect()
    }

    /// Sets EXEC and the work-item ids.
    fn set_lanes(&self, wave: &mut Wave) {
        let descriptor = &self.kernel.descriptor;
        let first = wave.number * wave.lanes as u32;
        let count = (self.shape.work_items() - first).min(wave.lanes as u32);
        wave.write(Reg::EXEC, 0, Value::known(low_mask(count)));
        let [width, height, _] = self.shape.block;
        for (lane, item) in (first..first + count).enumerate() {
            let ids = [item % width, item / width % height, item / (width * height)];
            let ids = (0..).zip(ids.map(u64::from)).take(descriptor.work_item_ids);
            if descriptor.target.has(Features::PACKED_WORK_ITEM_IDS) {
                wave.write(
                    Reg::vgpr(0, 1),
                    lane,
                    Value::known(ids.map(|(axis, id)| id << (10 * axis)).sum()),
                );
            } else {
                ids.for_each(|(axis, id)| wave.write(Reg::vgpr(axis, 1), lane, Value::known(id)));
            }
        }
    }
}

pub(crate) fn set_trap_temporaries(wave: &mut Wave, descriptor: &Descriptor, workgroup: [u32; 3]) {
    let [x, y, z] = workgroup.map(|id| Value::known(id.into()));
    let [has_x, has_y, has_z] = descriptor.workgroup_ids;
    if has_x {
        wave.write(Reg::ttmp(9, 1), 0, x);
    }
    if has_y || has_z {
        wave.write(Reg::ttmp(7, 1), 0, y.with_field(16, 16, if has_z { z } else { Value::ZERO }));
    }
    wave.write(Reg::ttmp(8, 1), 0, Value::UNDEFINED.with_field(25, 5, Value::known(wave.number.into())));
}

/// A buffer descriptor that interleaves the dwords of a wave's lanes.
pub(crate) fn scratch_descriptor(target: &Target) -> u128 {
    let (swizzle, add_lane) = (1 << 63, 1 << 119);
    let index_stride = u128::from(target.lanes().ilog2() - 3) << 117;
    let element_size = if target.has(Features::BEFORE_GFX9) { 1 << 115 } else { 0 };
    let bounds = if target.has(Features::GFX10_PLUS) { 2 << 124 } else { 0 };
    u128::from(SCRATCH_BASE)
        | swizzle
        | u128::from(u32::MAX) << 64
        | element_size
        | index_stride
        | add_lane
        | bounds
}
