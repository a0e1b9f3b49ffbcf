//! The exchanges between lanes that only some processors have.

use super::wave::{no_such_lane, pack_lanes};
use super::{FunctionBuilder, Value};
use crate::{self as ir, Error, Flags, Intrinsic, Op, Result};

/// The lane that [`FunctionBuilder::dpp`] reads. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dpp {
    /// For lane `i` of each four, the `i`th of these lanes of those four.
    Quad([u8; 4]),
    /// The lane 1 to 15 above, if that is in the row.
    RowShiftLeft(u8),
    /// The lane 1 to 15 below, if that is in the row.
    RowShiftRight(u8),
    /// The lane 1 to 15 below, wrapping within the row.
    RowRotateRight(u8),
    /// The row, reversed.
    RowMirror,
    /// Each half of the row, reversed.
    HalfRowMirror,
    /// This lane of the row (from gfx90a and gfx10 on).
    RowShare(u8),
    /// The lane whose number in the row differs in these bits (from gfx10 on).
    RowXor(u8),
    /// The next lane of the wave, if there is one (before gfx10).
    WaveShiftLeft,
    /// The next lane of the wave, wrapping (before gfx10).
    WaveRotateLeft,
    /// The previous lane of the wave, if there is one (before gfx10).
    WaveShiftRight,
    /// The previous lane of the wave, wrapping (before gfx10).
    WaveRotateRight,
    /// The last lane of the previous row (before gfx10).
    Broadcast15,
    /// Lane 31, for the upper half of the wave (before gfx10).
    Broadcast31,
}

impl Dpp {
    /// The number that LLVM's intrinsic takes.
    fn control(self) -> Option<u32> {
        let in_row = |base: u32, amount: u8, least: u8| {
            (least..16).contains(&amount).then(|| base + u32::from(amount))
        };
        match self {
            Self::Quad(sources) => pack_lanes(&sources).map(|selects| selects as u32),
            Self::RowShiftLeft(amount) => in_row(0x100, amount, 1),
            Self::RowShiftRight(amount) => in_row(0x110, amount, 1),
            Self::RowRotateRight(amount) => in_row(0x120, amount, 1),
            Self::WaveShiftLeft => Some(0x130),
            Self::WaveRotateLeft => Some(0x134),
            Self::WaveShiftRight => Some(0x138),
            Self::WaveRotateRight => Some(0x13c),
            Self::RowMirror => Some(0x140),
            Self::HalfRowMirror => Some(0x141),
            Self::Broadcast15 => Some(0x142),
            Self::Broadcast31 => Some(0x143),
            Self::RowShare(lane) => in_row(0x150, lane, 0),
            Self::RowXor(mask) => in_row(0x160, mask, 0),
        }
    }
}

/// The row of 16 lanes in which a lane finds its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SourceRow {
    /// Its own.
    Same,
    /// The other one of its 32 lanes.
    Neighbor,
}

/// The hardware's own exchanges between lanes. A processor that lacks one refuses it when it is compiled.
///
/// Where there is an `old`, a lane gets that if its source is inactive or does not exist.
impl FunctionBuilder<'_> {
    /// What `value` is in the lane that `pattern` chooses (from gfx8 on).
    pub fn dpp(&mut self, old: Value, value: Value, pattern: Dpp) -> Value {
        self.make("dpp", |f| f.update_dpp([old, value], pattern, [0xf; 2]))
    }

    /// As [`dpp`](Self::dpp), but a lane gets `old` unless its row has a bit in the 4-bit mask `rows`, and its
    /// group of four within the row has one in `banks`.
    pub fn dpp_masked(&mut self, old: Value, value: Value, pattern: Dpp, rows: u8, banks: u8) -> Value {
        self.make("dpp_masked", |f| f.update_dpp([old, value], pattern, [rows, banks]))
    }

    /// For lane `i` of each eight, what `value` is in the active lane `sources[i]` of those (from gfx10 on).
    pub fn dpp8(&mut self, value: Value, sources: [u8; 8]) -> Value {
        self.make("dpp8", |f| {
            let (value, selects) = (f.value(value)?, pack_lanes(&sources).ok_or_else(no_such_lane)?);
            let selects = f.immediate(selects as u32);
            f.intrinsic(Intrinsic::MovDpp8, f.function.ty(value), &[value, selects])
        })
    }

    /// For lane `i` of each row, what `value` is in the lane of `row` that the `i`th four bits of `sources` name
    /// (from gfx10 on). `sources` is an `i64` that is the same in all active lanes.
    pub fn permute_row(&mut self, old: Value, value: Value, row: SourceRow, sources: Value) -> Value {
        self.make("permute_row", |f| {
            let [old, value, sources] = f.values([old, value, sources])?;
            f.same_type(sources, ir::Type::I64)?;
            let (shift, no) = (f.function.const_int(ir::Type::I64, 32), f.function.const_bool(false));
            let high = f.emit(Op::LShr, ir::Type::I64, &[sources, shift])?;
            let (low, high) =
                (f.convert(Op::Trunc, sources, ir::Type::I32)?, f.convert(Op::Trunc, high, ir::Type::I32)?);
            let intrinsic = [Intrinsic::Permlane16, Intrinsic::PermlaneX16][row as usize];
            f.intrinsic(intrinsic, f.function.ty(value), &[old, value, low, high, no, no])
        })
    }

    /// What the `i32` `value` is in lane `source` of `row`, which each lane chooses for itself (from gfx12 on).
    pub fn gather_row(&mut self, old: Value, value: Value, row: SourceRow, source: Value) -> Value {
        let (intrinsic, no) =
            ([Intrinsic::Permlane16Var, Intrinsic::PermlaneX16Var][row as usize], self.const_bool(false));
        self.like_first("gather_row", Op::Intrinsic(intrinsic), [old, value, source, no, no])
    }

    /// What `value` is in the active lane that is 32 lanes away (from gfx11 on). In wave32 it is `value`.
    pub fn read_other_half(&mut self, value: Value) -> Value {
        self.like_first("read_other_half", Op::Intrinsic(Intrinsic::Permlane64), [value])
    }

    /// The `i32`s `a` and `b`, after the odd rows of `a` change places with the even rows of `b` (gfx950).
    pub fn swap_rows(&mut self, a: Value, b: Value) -> (Value, Value) {
        self.swap_lanes("swap_rows", Intrinsic::Permlane16Swap, [a, b])
    }

    /// The `i32`s `a` and `b`, after the upper 32 lanes of `a` change places with the lower of `b` (gfx950).
    pub fn swap_halves(&mut self, a: Value, b: Value) -> (Value, Value) {
        self.swap_lanes("swap_halves", Intrinsic::Permlane32Swap, [a, b])
    }

    /// Sends `value` to the lane whose number is a quarter of the `i32` `address` (from gfx8 on). A lane to which
    /// nothing is sent gets zero bits. On gfx10 and gfx11 each half of a wave of 64 keeps to itself.
    pub fn permute(&mut self, value: Value, address: Value) -> Value {
        self.by_address("permute", Intrinsic::DsPermute, value, address)
    }

    /// The reverse of [`permute`](Self::permute): fetches `value` from that lane, or zero bits if it is inactive.
    pub fn backward_permute(&mut self, value: Value, address: Value) -> Value {
        self.by_address("backward_permute", Intrinsic::DsBpermute, value, address)
    }

    fn update_dpp(&mut self, values: [Value; 2], pattern: Dpp, masks: [u8; 2]) -> Result<ir::Value> {
        let ([old, value], control) = (self.values(values)?, pattern.control().ok_or_else(no_such_lane)?);
        if masks.iter().any(|&mask| mask > 0xf) {
            return Err(Error::invalid("a mask of rows or banks has only four bits"));
        }
        let [control, rows, banks] = [control, masks[0].into(), masks[1].into()].map(|it| self.immediate(it));
        let zero_fill = self.function.const_bool(false);
        self.intrinsic(
            Intrinsic::UpdateDpp,
            self.function.ty(value),
            &[old, value, control, rows, banks, zero_fill],
        )
    }

    fn swap_lanes(&mut self, name: &str, intrinsic: Intrinsic, values: [Value; 2]) -> (Value, Value) {
        self.make_pair(name, |f| {
            let ([a, b], no) = (f.values(values)?, f.function.const_bool(false));
            f.emit_pair(Op::Intrinsic(intrinsic), [ir::Type::I32; 2], Flags::empty(), &[a, b, no, no])
        })
    }

    fn by_address(&mut self, name: &str, intrinsic: Intrinsic, value: Value, address: Value) -> Value {
        self.make(name, |f| {
            let (value, address) = (f.lane_data(value)?, f.value(address)?);
            f.same_type(address, ir::Type::I32)?;
            f.across_lanes(|w| {
                w.map_dwords(value, |w, dword| w.call(intrinsic, ir::Type::I32, &[address, dword]))
            })
        })
    }
}
