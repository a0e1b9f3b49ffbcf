//! What is known of the bits of integers. It is worked out once, as each operation is made.

use cranelift_entity::SecondaryMap;
use wavelift_mir::{Function, Op, Operand, Ty, VReg};
use wavelift_opt::sign_extend;

/// What is known of the bits of a 32- or 64-bit integer.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    /// The bits that may be set.
    pub maybe: u64,
    /// The width of the narrowest signed integer that holds the value.
    pub signed_bits: u32,
}

impl Default for Known {
    fn default() -> Self {
        Known { maybe: u64::MAX, signed_bits: 64 }
    }
}

/// The number whose low `bits` bits are set.
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(bits)).unwrap_or(0)
}

impl Known {
    /// A value below two to the power of `bits`.
    pub fn below(bits: u32) -> Self {
        Known::with(low_bits(bits))
    }

    fn with(maybe: u64) -> Self {
        Known { maybe, ..Known::default() }
    }

    /// The width of the narrowest unsigned integer that holds the value.
    pub fn bits(self) -> u32 {
        64 - self.maybe.leading_zeros()
    }

    /// How many low bits are zero.
    pub fn trailing_zeros(self) -> u32 {
        self.maybe.trailing_zeros()
    }

    /// Cuts the facts to `width` bits, and draws what one says about the other.
    fn within(self, width: u32) -> Self {
        let known = Known::with(self.maybe & low_bits(width));
        Known { signed_bits: self.signed_bits.min(width).min(known.bits() + 1), ..known }
    }
}

/// The known bits of a function's registers.
#[derive(Default)]
pub struct Facts {
    bits: SecondaryMap<VReg, Known>,
    /// Whether a load may run in lanes that skipped the stores before it.
    pub(crate) uses_inactive_lanes: bool,
}

impl Facts {
    pub(super) fn clear(&mut self) {
        self.bits.clear();
    }

    pub(super) fn set(&mut self, vreg: VReg, known: Known) {
        super::set_growing(&mut self.bits, vreg, known);
    }

    /// What is known of `operand`, read as an integer of type `ty`.
    #[inline]
    pub fn known(&self, function: &Function, operand: Operand, ty: Ty) -> Known {
        let width = if ty.dwords() == 2 { 64 } else { 32 };
        let known = match operand {
            Operand::Imm(imm) => {
                let value = sign_extend(imm.bits(), width);
                Known { maybe: imm.bits(), signed_bits: 65 - (value ^ value >> 63).leading_zeros() }
            }
            Operand::Reg(reg) if function.regs[reg.vreg].size <= 2 => match (self.bits[reg.vreg], reg.offset)
            {
                (whole, 0) => whole,
                (whole, _) => Known { maybe: whole.maybe >> 32, signed_bits: whole.signed_bits.max(33) - 32 },
            },
            _ => Known::default(),
        };
        known.within(width)
    }

    /// What follows for the result of an operation on `I32` or `I64`.
    pub(super) fn derive(&self, function: &Function, op: Op, ty: Ty, args: &[Operand]) -> Known {
        let width = ty.bits();
        let arg = |at: usize| self.known(function, args[at], ty);
        let constant = || args[1].as_imm().map(|bits| bits as u32);
        let amount = || constant().map(|amount| amount % width);
        let between = |zeros: u32, bits: u32, signed_bits: u32| Known {
            maybe: low_bits(bits) & !low_bits(zeros),
            signed_bits,
        };
        let either = |a: Known, b: Known| Known {
            maybe: a.maybe | b.maybe,
            signed_bits: a.signed_bits.max(b.signed_bits),
        };
        match op {
            Op::And => Known { maybe: arg(0).maybe & arg(1).maybe, ..either(arg(0), arg(1)) },
            Op::Or | Op::Xor | Op::UMax | Op::SMin | Op::SMax => either(arg(0), arg(1)),
            Op::Select => either(arg(1), arg(2)),
            Op::UMin => Known::below(arg(0).bits().min(arg(1).bits())),
            Op::Add | Op::Sub => {
                let (a, b) = (arg(0), arg(1));
                let sum = a.maybe.checked_add(b.maybe).filter(|_| op == Op::Add);
                let both = either(a, b);
                between(
                    both.trailing_zeros(),
                    Known::with(sum.unwrap_or(u64::MAX)).bits(),
                    both.signed_bits + 1,
                )
            }
            Op::Mul | Op::MulWideU | Op::MulWideS => {
                let (a, b) = (arg(0), arg(1));
                let bits =
                    if op == Op::MulWideS && a.bits().max(b.bits()) == 32 { 64 } else { a.bits() + b.bits() };
                let signed_bits = if op == Op::MulWideU { 64 } else { a.signed_bits + b.signed_bits };
                between(a.trailing_zeros() + b.trailing_zeros(), bits, signed_bits)
            }
            Op::MulHiU => Known::below((arg(0).bits() + arg(1).bits()).saturating_sub(width)),
            Op::Shl => match amount() {
                Some(amount) => {
                    Known { maybe: arg(0).maybe << amount, signed_bits: arg(0).signed_bits + amount }
                }
                None => between(arg(0).trailing_zeros(), 64, 64),
            },
            Op::LShr => {
                amount().map_or(Known::below(arg(0).bits()), |amount| Known::with(arg(0).maybe >> amount))
            }
            Op::AShr => Known {
                signed_bits: arg(0).signed_bits.saturating_sub(amount().unwrap_or(0)).max(1),
                ..Known::default()
            },
            Op::ExtractU => Known::below(constant().map_or(32, |field| field >> 16)),
            Op::ExtractS => {
                Known { signed_bits: constant().map_or(32, |field| field >> 16), ..Known::default() }
            }
            Op::Pack => Known::with(arg(0).maybe & 0xffff | arg(1).maybe << 16),
            Op::CountOnes => Known::below(7),
            Op::ReadFirst => arg(0),
            _ => Known::default(),
        }
    }
}
