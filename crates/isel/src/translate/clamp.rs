//! Finds the results of arithmetic that are limited to the range from zero to one.

use wavelift_ir::{DenormalMode, Flags, Result, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use super::packed::packed_source;
use crate::{Builder, Target};

const ZERO: Operand = Operand::imm(0);
const ONE: Operand = Operand::imm(1f32.to_bits() as u64);

impl<T: Target> Translation<'_, T> {
    /// A minimum or a median of singles.
    pub(super) fn extreme_or_clamp(&mut self, inst: Value, op: Op) -> Result<()> {
        let (attributes, flags) = (&self.function.attributes, self.function.flags(inst));
        let zeroes_nan = attributes.dx10_clamp.unwrap_or(true);
        // A clamp is no operation of its own, so it would not flush a denormal that the arithmetic keeps.
        let may_clamp = !self.b.flushes_denormals()
            || matches!(
                attributes.denormals_f32.output,
                DenormalMode::PreserveSign | DenormalMode::PositiveZero
            );
        self.map_lanes(inst, self.function.ty(inst), |b, args| {
            let clamped = may_clamp.then(|| clamp(b, op, flags, args, zeroes_nan)).flatten();
            clamped.unwrap_or_else(|| b.op_with(op, Ty::F32, flags, args))
        })
    }
}

/// The operation as a `Clamp`, if that gives the same. Both forms take a quiet NaN to zero.
fn clamp<T: Target>(
    b: &mut Builder<T>,
    op: Op,
    flags: Flags,
    args: &[Operand],
    zeroes_nan: bool,
) -> Option<Operand> {
    // Only the flags of the operation that reads the value say whether it can be a NaN.
    let (value, reader_flags) = match (op, args) {
        (Op::Median, &[value, ZERO, ONE]) => (value, flags),
        (Op::FMin, &[floored, ONE] | &[ONE, floored]) => match b.definition(floored)? {
            (Op::FMax, Ty::F32, flags, &[value, ZERO]) => (value, flags),
            _ => return None,
        },
        _ => return None,
    };
    let (source, ty, source_flags, _) = b.definition(value).or_else(|| packed_source(b, value))?;
    // In IEEE mode, where a signalling NaN would not end up as zero, arithmetic gives none.
    let is_arithmetic =
        matches!((source, ty), (Op::FAdd | Op::FSub | Op::FMul | Op::Fma, Ty::F32 | Ty::V2F32));
    let is_exact = is_arithmetic && (zeroes_nan || (reader_flags | source_flags).contains(Flags::NNAN));
    // The scalar unit has no clamp. A sum that is folded into one may still fuse, so its flag is passed on.
    (is_exact && b.is_divergent(value) && b.is_legal(Op::Clamp, Ty::F32))
        .then(|| b.op_with(Op::Clamp, Ty::F32, source_flags & Flags::CONTRACT, &[value]))
}
