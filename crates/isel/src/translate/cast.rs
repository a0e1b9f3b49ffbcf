//! Conversions.

use wavelift_ir::{self as ir, Result, Type, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::integer::Int;
use super::parts::float_type;
use crate::{Builder, Target, low_bits};

/// The part of an integer of `from` bits as that of one of `to` bits.
pub(super) fn resize<T: Target>(
    b: &mut Builder<T>,
    part: Operand,
    from: u32,
    to: u32,
    signed: bool,
) -> Operand {
    match (from, to) {
        (1, 1) => part,
        (1, _) => {
            let value = b.bool_to_int(part, signed);
            b.resize(value, 32, to, signed)
        }
        (_, 1) => b.int_to_bool(b.dword(part, 0)),
        _ => b.resize(part, from, to, signed),
    }
}

fn convert_float<T: Target>(b: &mut Builder<T>, value: Operand, from: Ty, to: Ty) -> Operand {
    match (from, to) {
        (Ty::F32, _) => b.op(Op::FromF32, to, [value]),
        (_, Ty::F32) => b.op(Op::ToF32, from, [value]),
        (Ty::F64, _) => b.op(Op::FromF64, to, [value]),
        _ => {
            let single = b.op(Op::ToF32, from, [value]);
            b.op(Op::FromF32, to, [single])
        }
    }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn cast(&mut self, inst: Value) -> Result<()> {
        use ir::Op::*;
        let (op, to) = (self.function.op(inst), self.function.ty(inst));
        let from = self.function.ty(self.function.operand(inst, 0));
        let (from_bits, to_bits) = (from.element_bits(), to.element_bits());
        let signed = matches!(op, SExt | FpToSi | SiToFp);
        let by_width = |bits: u32, ops: [Op; 4]| ops[usize::from(signed) + 2 * usize::from(bits > 32)];
        match op {
            Bitcast => self.reinterpret(inst, from, to),
            PtrToInt | IntToPtr if from_bits == to_bits => self.reinterpret(inst, from, to),
            AddrSpaceCast => return self.cast_pointers(inst, from, to),
            FpTrunc | FpExt => {
                return self.map_lanes(inst, to, |b, args| {
                    convert_float(b, args[0], float_type(from), float_type(to))
                });
            }
            FpToUi | FpToSi => {
                let op = by_width(to_bits, [Op::ToU32, Op::ToS32, Op::ToU64, Op::ToS64]);
                return self.map_lanes(inst, to, |b, args| {
                    let value = b.op(op, float_type(from), [args[0]]);
                    Int::of(to).part(b, value)
                });
            }
            UiToFp | SiToFp => {
                let op = by_width(from_bits, [Op::FromU32, Op::FromS32, Op::FromU64, Op::FromS64]);
                return self.map_lanes(inst, to, |b, args| {
                    let value = Int::of(from).exact(b, args[0], signed);
                    b.op(op, float_type(to), [value])
                });
            }
            _ => return self.map_lanes(inst, to, |b, args| resize(b, args[0], from_bits, to_bits, signed)),
        }
        Ok(())
    }

    /// A conversion to at most 32 bits. Wider ones have been expanded.
    pub(super) fn saturating_cast(&mut self, inst: Value, signed: bool) -> Result<()> {
        let (from, to) = (self.function.ty(self.function.operand(inst, 0)), self.function.ty(inst));
        let largest = low_bits(to.element_bits() - u32::from(signed)) as u32;
        self.map_lanes(inst, to, |b, args| {
            let value = b.op(if signed { Op::ToS32 } else { Op::ToU32 }, float_type(from), [args[0]]);
            let clamped = match (to.element_bits(), signed) {
                (32, _) => value,
                (_, false) => b.op(Op::UMin, Ty::I32, [value, largest.into()]),
                (_, true) => {
                    let capped = b.op(Op::SMin, Ty::I32, [value, largest.into()]);
                    b.op(Op::SMax, Ty::I32, [capped, (!largest).into()])
                }
            };
            Int::of(to).part(b, clamped)
        })
    }

    fn reinterpret(&mut self, inst: Value, from: Type, to: Type) {
        if from.element_bits() == to.element_bits() {
            return self.push_copy_of(self.span(inst, 0));
        }
        let mut dwords = self.take_dwords();
        self.write_dwords(from, self.span(inst, 0), &mut dwords);
        self.push_from_dwords(to, &dwords, 0);
        self.tables.dwords = dwords;
    }

    fn cast_pointers(&mut self, inst: Value, from: Type, to: Type) -> Result<()> {
        if self.cast_special_pointers(inst, from, to)? {
            return Ok(());
        }
        self.require_narrow_elements(inst)?;
        let spaces = from.address_space().zip(to.address_space()).ok_or_else(|| self.unsupported(inst))?;
        for lane in 0..to.lanes() {
            let pointer = self.lane(self.function.operand(inst, 0), lane);
            let cast = self.abi.cast_pointer(&mut self.b, pointer, spaces.0, spaces.1)?;
            self.push(cast);
        }
        Ok(())
    }
}
