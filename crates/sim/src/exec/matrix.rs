//! WMMA and MFMA: `D = A × B + C`, with the matrices spread over the lanes of a wave.

use wavelift_isa::{
    Control, Features, Fill, Flags, Generation, Inst, ModifierFlags, Modifiers, Operand, Role, Target,
};

use super::field::{Destination, Source};
use super::register;
use crate::error::{Checked, FaultKind};
use crate::float::Format;
use crate::name::{Name, Number};
use crate::value::Value;
use crate::wave::Wave;

/// The formats that `cbsz` and `blgp` choose from in the `f8f6f4` operations.
const MIXED_FORMATS: [Format; 5] = [Format::FP8, Format::BF8, Format::FP6, Format::BF6, Format::FP4];

/// A matrix instruction, ready to run.
pub(crate) struct Product {
    inst: Inst,
    target: Target,
    /// The rows of the square result, and the length of each dot product.
    size: usize,
    depth: usize,
    /// How many independent products there are.
    blocks: usize,
    inputs: [Number; 2],
    result: Number,
    /// How many elements of A and B each lane holds, and how many of C and D. The zeros of a sparse A count.
    slots: [usize; 2],
    items: usize,
}

impl Product {
    pub fn new(inst: &Inst, target: &Target) -> Option<Self> {
        let name = Name::of(inst.opcode, target);
        let mut dimensions = name.stem.split('_').nth(1)?.split(|c: char| !c.is_ascii_digit());
        let (size, depth) = (dimensions.next()?.parse::<usize>().ok()?, dimensions.nth(1)?.parse().ok()?);
        let input = |index: usize| match inst.modifiers.control {
            Control::Matrix { cbsz, blgp, .. } if inst.info().has(Flags::MIXED_FORMATS) => {
                MIXED_FORMATS.get(usize::from([cbsz, blgp][index])).copied().map(Number::Float)
            }
            _ if inst.info().has(Flags::MIXED_FORMATS) => Some(Number::Float(Format::FP8)),
            _ if name.stem.ends_with("BF16") => Some(Number::Float(Format::BF16)),
            _ => Some(name.source(index).signed_if(inst.modifiers.neg >> index & 1 == 1)),
        };
        let (lanes, inputs, result) = (target.lanes() as usize, [input(0)?, input(1)?], name.result());
        let held =
            |role, number: Number| usize::from(register(inst, role).dwords()) * 32 / number.width() as usize;
        let items = if inst.info().has(Flags::WMMA) { size * size / lanes } else { held(Role::Dst, result) };
        let spread = if inst.info().position(Role::Index).is_some() { 2 } else { 1 };
        let slots = [spread * held(Role::Src0, inputs[0]), held(Role::Src1, inputs[1])];
        let blocks = items * lanes / (size * size);
        Some(Self { inst: *inst, target: *target, size, depth, blocks, inputs, result, slots, items })
    }

    pub fn run(&self, wave: &mut Wave) -> Checked {
        if self.inst.info().has(Flags::WMMA) && wave.exec() != wave.all_lanes() {
            return Err(FaultKind::Undefined.because("the result of a WMMA while some lanes are inactive"));
        }
        let inputs = [0, 1].map(|index| self.elements(wave, index));
        let places = || {
            (0..self.items).flat_map(|item| (0..self.target.lanes() as usize).map(move |lane| (item, lane)))
        };
        let result = |(item, lane)| {
            let (block, row) = self.position(item, lane);
            (0..self.depth).try_fold(self.addend(wave, item, lane)?, |sum, k| {
                let element = |index: usize, line| inputs[index][self.holder(index, block, line, k, lane)];
                Some(self.accumulate(sum, element(0, row)?, element(1, lane % self.size)?))
            })
        };
        let sums: Vec<Option<f64>> = places().map(result).collect();
        let reg = register(&self.inst, Role::Dst);
        for ((item, lane), sum) in places().zip(sums) {
            let value = sum.map_or(Value::UNDEFINED, |sum| Value::known(self.encode(sum)));
            Destination::new(reg, self.offset(item), self.result.width(), Fill::Preserve)
                .write(wave, lane, value);
        }
        Ok(())
    }

    /// `cbsz`, `abid` and `blgp`, where they mean broadcasts.
    fn broadcasts(&self) -> [usize; 3] {
        match self.inst.modifiers.control {
            Control::Matrix { cbsz, abid, blgp }
                if !self.is_f64() && !self.is_sparse() && !self.inst.info().has(Flags::MIXED_FORMATS) =>
            {
                [cbsz, abid, blgp].map(usize::from)
            }
            _ => [0; 3],
        }
    }

    fn is_sparse(&self) -> bool {
        self.inst.info().position(Role::Index).is_some()
    }

    /// Element `slot` of a lane's part of a sparse A, given the elements that are `present`.
    fn sparse_element(
        &self,
        wave: &Wave,
        lane: usize,
        slot: usize,
        present: impl Fn(usize) -> Option<f64>,
    ) -> Option<f64> {
        // Each element that is present has two bits, and `abid` chooses among the sets that fit a dword.
        let set = match self.inst.modifiers.control {
            Control::Matrix { cbsz: 0, abid, .. } => usize::from(abid) * self.slots[0] % 32,
            _ => 0,
        };
        let first = slot / 4 * 2;
        (first..first + 2).try_fold(0.0, |found, at| {
            let place = Source::new(self.inst.operand(Role::Index), (set + 2 * at) as u32, 2)
                .read(wave, lane)
                .defined()?;
            Some(if place as usize == slot % 4 { found + present(at)? } else { found })
        })
    }

    fn is_f64(&self) -> bool {
        self.result == Number::Float(Format::F64)
    }

    /// Whether element `slot` of a float source is negated.
    fn is_negated(&self, index: usize, slot: usize) -> bool {
        let Modifiers { neg, neg_hi, control, .. } = self.inst.modifiers;
        let mask = match control {
            Control::Matrix { blgp, .. } if self.is_f64() => blgp,
            _ if self.inst.info().has(Flags::SIGNED_BY_NEG) => 0,
            _ if index < 2 && slot % 2 == 1 => neg_hi,
            _ => neg,
        };
        mask >> index & 1 == 1
    }

    /// The elements of A or B, lane by lane. An undefined one is `None`.
    fn elements(&self, wave: &Wave, index: usize) -> Vec<Option<f64>> {
        let (number, operand) = (self.inputs[index], self.inst.operand([Role::Src0, Role::Src1][index]));
        // The reduced-precision form of f32 keeps ten bits of the fraction.
        let ignored = if self.inst.opcode.name().ends_with("XF32") { 0x1fff } else { 0 };
        let element = |lane, slot: usize| {
            let bits = Source::new(operand, slot as u32 * number.width(), number.width())
                .read(wave, lane)
                .defined()?;
            let value = number.real(bits & !ignored);
            Some(if self.is_negated(index, slot) { -value } else { value })
        };
        let dense = |lane, slot| match index == 0 && self.is_sparse() {
            true => self.sparse_element(wave, lane, slot, |at| element(lane, at)),
            false => element(lane, slot),
        };
        (0..wave.lanes).flat_map(|lane| (0..self.slots[index]).map(move |slot| dense(lane, slot))).collect()
    }

    /// Where among the [elements](Self::elements) lane `reader` finds number `k` of a row of A or a column
    /// of B.
    fn holder(&self, index: usize, block: usize, line: usize, k: usize, reader: usize) -> usize {
        let slots = self.slots[index];
        if self.target.generation() == Generation::Gfx11 {
            // Each group of 16 lanes must have its own copy of the inputs.
            return (reader & !15 | line) * slots + k;
        }
        let [cbsz, abid, blgp] = self.broadcasts();
        let block =
            if index == 0 { (block >> cbsz << cbsz | abid & ((1 << cbsz) - 1)) % self.blocks } else { block };
        // On CDNA, 32 bytes of registers in one lane are two runs of 16, half of the depth apart.
        let is_split = self.inst.info().has(Flags::MFMA)
            && register(&self.inst, [Role::Src0, Role::Src1][index]).dwords() == 8
            && self.inputs[index].width() >= 8;
        let run = if is_split { slots / 2 } else { slots };
        let groups = self.depth / slots;
        let lane = line + self.size * (block + self.blocks * (k / run % groups));
        let lane = match if index == 1 { blgp } else { 0 } {
            0 => lane,
            1 => lane % 32,
            2 => lane | 32,
            3 => (lane + 16) % 64,
            group => lane % 16 + 16 * (group % 4),
        };
        lane * slots + k % run + k / (run * groups) * run
    }

    /// The block and row of a lane's result. Its column is the lane's number modulo the size.
    fn position(&self, item: usize, lane: usize) -> (usize, usize) {
        let (group, groups) = (lane / self.size, self.target.lanes() as usize / self.size);
        let row = if self.target.has(Features::GFX12_PLUS) {
            8 * (group % 2) + 4 * (group / 2) + item
        } else if self.is_f64() && self.size == 4 {
            4 * (group % 4) + group / 4
        } else if self.is_f64() || self.target.has(Features::GFX11_PLUS) {
            item * groups + group
        } else {
            4 * (item / 4 * groups + group) + item % 4
        };
        (row / self.size, row % self.size)
    }

    /// Where a lane keeps an item of C and D. gfx11 gives a 16-bit item half of a dword of its own.
    fn offset(&self, item: usize) -> u32 {
        if self.result.width() == 16 && self.target.has(Features::BEFORE_GFX12) {
            32 * item as u32 + if self.inst.modifiers.op_sel & 4 == 0 { 0 } else { 16 }
        } else {
            self.result.width() * item as u32
        }
    }

    fn addend(&self, wave: &Wave, item: usize, lane: usize) -> Option<f64> {
        let operand = self.inst.operand(Role::Src2);
        let offset =
            if matches!(operand, Operand::Reg(reg) if !reg.is_scalar()) { self.offset(item) } else { 0 };
        let value =
            self.result.real(Source::new(operand, offset, self.result.width()).read(wave, lane).defined()?);
        let value = if self.inst.modifiers.neg_hi & 4 == 0 { value } else { value.abs() };
        Some(if self.is_negated(2, item) { -value } else { value })
    }

    /// Wide inputs go through a chain of fused multiply-adds. Narrow ones are summed, then rounded once.
    fn accumulate(&self, sum: f64, a: f64, b: f64) -> f64 {
        match self.inputs[0] {
            Number::Float(format) if format.width() >= 32 => format.nearest(format.fma(a, b, sum)),
            _ => sum + a * b,
        }
    }

    fn encode(&self, sum: f64) -> u64 {
        match self.result {
            Number::Float(format) => format.encode(sum),
            int if self.inst.modifiers.has(ModifierFlags::CLAMP) => int.saturate(sum as i128) as u64,
            _ => sum as i64 as u64,
        }
    }
}
