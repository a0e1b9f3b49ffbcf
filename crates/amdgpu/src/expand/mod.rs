//! Operations that a processor lacks, built from those that it has.
//!
//! An expansion may use any generic operation, since what it makes is expanded in turn.

mod convert;
mod divide;
mod double;
mod elementary;
mod float;
mod integer;
mod rounding;
mod transcendental;

use wavelift_ir::Flags;
use wavelift_mir::{Op, Operand, Ty};

use crate::Amdgpu;

type Builder<'a> = wavelift_isel::Builder<'a, Amdgpu>;

const ZERO: Operand = Operand::imm(0);

pub(crate) fn expand(b: &mut Builder, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Option<Operand> {
    use Op::*;
    match (op, ty, args) {
        (UDiv | SDiv | URem | SRem, _, &[x, y]) => Some(divide::expand(b, op, ty, x, y)),
        (_, Ty::Bool | Ty::I32 | Ty::I64, _) => integer::expand(b, op, ty, args),
        (FromS32 | FromU32 | FromS64 | FromU64 | FromF32 | FromF64, _, &[x]) => {
            convert::to_float(b, op, ty, x)
        }
        (ToS32 | ToU32 | ToS64 | ToU64 | ToF32, _, &[x]) => convert::from_float(b, op, ty, x),
        _ => float::expand(b, op, ty, flags, args),
    }
}

/// An `F32` or `F64` constant.
fn number(ty: Ty, value: f64) -> Operand {
    Operand::imm(if ty == Ty::F64 { value.to_bits() } else { (value as f32).to_bits().into() })
}

/// Two to the power of `exponent`, which must give a normal number.
fn power_of_two(ty: Ty, exponent: i32) -> Operand {
    number(ty, f64::from_bits(((exponent + 1023) as u64) << 52))
}

/// An `I32` constant.
fn signed(value: i32) -> Operand {
    (value as u32).into()
}

/// Chooses between two values of any type but `Bool`.
fn select(b: &mut Builder, ty: Ty, condition: Operand, set: Operand, clear: Operand) -> Operand {
    b.op(Op::Select, if ty.dwords() == 2 { Ty::I64 } else { Ty::I32 }, [condition, set, clear])
}

fn fma(b: &mut Builder, ty: Ty, x: Operand, y: Operand, z: Operand) -> Operand {
    b.op(Op::Fma, ty, [x, y, z])
}

/// `z - x * y`, rounded once.
fn residual(b: &mut Builder, ty: Ty, x: Operand, y: Operand, z: Operand) -> Operand {
    let negated = b.op(Op::FNeg, ty, [x]);
    fma(b, ty, negated, y, z)
}

/// `x` times two to the power of `exponent` in the lanes where `condition` holds.
fn scale_if(b: &mut Builder, ty: Ty, condition: Operand, x: Operand, exponent: i32) -> Operand {
    let exponent = b.op(Op::Select, Ty::I32, [condition, signed(exponent), ZERO]);
    b.op(Op::Ldexp, ty, [x, exponent])
}

/// All ones if an integer is negative, and else zero.
fn sign_mask(b: &mut Builder, ty: Ty, value: Operand) -> Operand {
    b.op(Op::AShr, ty, [value, (ty.bits() - 1).into()])
}

/// An integer, negated if `sign` is all ones.
fn apply_sign(b: &mut Builder, ty: Ty, value: Operand, sign: Operand) -> Operand {
    let flipped = b.op(Op::Xor, ty, [value, sign]);
    b.op(Op::Sub, ty, [flipped, sign])
}

/// The classes of [`Op::Class`].
mod class {
    pub const NAN: u32 = 0x3;
    pub const INFINITE: u32 = 0x204;
    pub const ZERO: u32 = 0x60;
    pub const NEGATIVE_FINITE: u32 = 0x18;
    pub const POSITIVE_FINITE: u32 = 0x180;
    pub const POSITIVE_INFINITY: u32 = 0x200;
}
