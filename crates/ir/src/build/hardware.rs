//! Operations that are single instructions of the hardware.

use super::maths::intrinsics;
use super::{FunctionBuilder, Value};
use crate::{self as ir, Flags, Intrinsic};

/// Single float instructions, on scalars. They take `f32` unless they say otherwise. One that the processor
/// lacks is refused when the function is compiled.
impl FunctionBuilder<'_> {
    intrinsics! {
        /// The middle one of three `f16` or `f32`, or the least if one is NaN.
        fmedian(a, b, c) = FMed3;
        /// `a * b`, but zero if either is, even if the other is infinite or NaN.
        fmul_legacy(a, b) = FMulLegacy;
        /// `a * b + c`, with the product of [`fmul_legacy`](Self::fmul_legacy). From gfx10.3.
        fma_legacy(a, b, c) = FmaLegacy;
        /// `a / b`, to within 2.5 units in the last place.
        approx_div(a, b) = FDivFast;
        /// `a * b + c` in `f32` or `f64`, undoing [`div_scale`](Self::div_scale) where `scaled` holds.
        div_fmas(a, b, c, scaled) = DivFmas;
        /// `quotient`, of any float type, with the special cases of `numerator / denominator` put right.
        div_fixup(quotient, denominator, numerator) = DivFixup;
        /// The face of a cube map that a direction points at, from 0 to 5.
        cube_face(x, y, z) = CubeId;
        /// The first coordinate on that face, before it is divided by the major axis.
        cube_s(x, y, z) = CubeSc;
        /// The second coordinate.
        cube_t(x, y, z) = CubeTc;
        /// Twice the major axis.
        cube_major_axis(x, y, z) = CubeMa;
        /// A vector of two `f16`, rounded towards zero.
        pack_halves_truncating(a, b) = CvtPkRtz;
        /// A vector of two `i16`, in which -1 and 1 become -32767 and 32767.
        pack_snorm16(a, b) = CvtPkNormI16;
        /// A vector of two `i16`, in which 0 and 1 become 0 and 65535.
        pack_unorm16(a, b) = CvtPkNormU16;
        /// The `i32` `word`, with `a` clamped to an unsigned byte in the place that the `i32` `byte` names.
        pack_byte(a, byte, word) = CvtPkU8F32;
    }

    /// The first step of an exact `f32` or `f64` division: the numerator, or else the denominator, scaled away
    /// from denormals, and the condition for [`div_fmas`](Self::div_fmas).
    pub fn div_scale(
        &mut self,
        numerator: Value,
        denominator: Value,
        gives_numerator: bool,
    ) -> (Value, Value) {
        self.make_pair("div_scale", |f| {
            let [numerator, denominator] = f.values([numerator, denominator])?;
            let operands = [numerator, denominator, f.function.const_bool(gives_numerator)];
            let types = [f.function.ty(numerator), ir::Type::I1];
            f.emit_pair(ir::Op::Intrinsic(Intrinsic::DivScale), types, Flags::empty(), &operands)
        })
    }
}

/// Single integer instructions. They take `i32` unless they say otherwise.
impl FunctionBuilder<'_> {
    intrinsics! {
        /// The `width` bits of `a` from `offset` on, widened with their sign. Both are taken modulo 32.
        signed_bit_field(a, offset, width) = Sbfe;
        /// The `width` bits of `a` from `offset` on, widened with zeros. Both are taken modulo 32.
        unsigned_bit_field(a, offset, width) = Ubfe;
        /// The number of leading bits that equal the sign, or -1 if all do.
        leading_sign_bits(a) = Sffbh;
        /// The low half of the product of the signed low 24 bits of each.
        smul24(a, b) = MulI24;
        /// The low half of the product of the unsigned low 24 bits of each.
        umul24(a, b) = MulU24;
        /// The high half that goes with [`smul24`](Self::smul24).
        smul24_high(a, b) = MulHiI24;
        /// The high half that goes with [`umul24`](Self::umul24).
        umul24_high(a, b) = MulHiU24;
        /// A vector of two `i16`, each clamped as a signed number.
        pack_i16_sat(a, b) = CvtPkI16;
        /// A vector of two `i16`, each clamped as an unsigned number.
        pack_u16_sat(a, b) = CvtPkU16;
        /// For each byte of `selectors`, that byte of `high:low`. 8 to 11 give the signs of the odd bytes, 12
        /// gives zero, and more gives 255. From gfx8.
        permute_bytes(high, low, selectors) = Perm;
        /// The lower half of `high:low` shifted right by `bytes` modulo 4.
        align_bytes(high, low, bytes) = AlignByte;
    }

    /// For each bit of three `i16` or `i32`, bit `4a + 2b + c` of `table`. On gfx950.
    pub fn truth_table(&mut self, a: Value, b: Value, c: Value, table: u8) -> Value {
        self.make("truth_table", |f| {
            let ([a, b, c], table) = (f.values([a, b, c])?, f.immediate(table.into()));
            f.apply(Intrinsic::BitOp3, &[a, b, c, table])
        })
    }
}
