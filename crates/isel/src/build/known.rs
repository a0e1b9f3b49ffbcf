//! What is known of the bits of integers. It is worked out once, as each operation is made.

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_mir::{Inst, Op, Operand, Ty, VReg};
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
#[inline]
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
    #[inline(always)]
    fn within(self, width: u32) -> Self {
        let known = Known::with(self.maybe & u64::MAX >> (64 - width));
        Known { signed_bits: self.signed_bits.min(width).min(known.bits() + 1), ..known }
    }
}

/// What the builder knows of a register. It is asked for most operands, so it is kept small and in one place.
#[derive(Clone, Copy)]
pub(super) struct Record {
    maybe: u64,
    signed_bits: u8,
    pub size: u8,
    /// Its definition, if that may be looked through.
    pub inst: PackedOption<Inst>,
    /// What that does, if it is a pure operation.
    pub operation: Option<(Op, Ty)>,
}

impl Record {
    pub fn new(size: u8) -> Self {
        Record { maybe: u64::MAX, signed_bits: 64, size, inst: None.into(), operation: None }
    }

    /// Nothing is known of tuples that are wider than an integer.
    #[inline]
    pub fn learn(&mut self, known: Known) {
        if self.size <= 2 {
            (self.maybe, self.signed_bits) = (known.maybe, known.signed_bits.min(64) as u8);
        }
    }

    /// What is known of the bits from dword `offset` on.
    #[inline(always)]
    pub fn known_from(&self, offset: u8) -> Known {
        let (maybe, signed_bits) = (self.maybe, u32::from(self.signed_bits));
        if offset != 0 && self.size <= 2 {
            return Known { maybe: maybe >> 32, signed_bits: signed_bits.max(33) - 32 };
        }
        Known { maybe, signed_bits }
    }
}

/// The known bits of a function's registers.
#[derive(Default)]
pub struct Facts {
    /// One for each register that the builder made.
    pub(super) records: PrimaryMap<VReg, Record>,
    /// Whether a load may run in lanes that skipped the stores before it.
    pub(crate) uses_inactive_lanes: bool,
}

impl Facts {
    /// What is known of `operand`, read as an integer of type `ty`.
    #[inline(always)]
    pub fn known(&self, operand: Operand, ty: Ty) -> Known {
        self.known_in(&operand, if ty.dwords() == 2 { 64 } else { 32 })
    }

    #[inline(always)]
    pub(super) fn known_in(&self, operand: &Operand, width: u32) -> Known {
        let known = match *operand {
            Operand::Reg(reg) => self.records.get(reg.vreg).map(|record| record.known_from(reg.offset)),
            Operand::Imm(imm) => {
                let value = sign_extend(imm.bits(), width);
                Some(Known { maybe: imm.bits(), signed_bits: 65 - (value ^ value >> 63).leading_zeros() })
            }
            _ => None,
        };
        known.unwrap_or_default().within(width)
    }

    /// What follows for the result of an operation on `I32` or `I64`.
    #[inline(always)]
    pub(super) fn derive(&self, op: Op, ty: Ty, args: &[Operand]) -> Known {
        match (op, args) {
            (Op::CountOnes, _) => Known::below(7),
            (Op::ReadFirst, &[value]) => self.known(value, ty),
            (_, [a, b]) | (Op::Select, [_, a, b]) => self.combine(op, ty, a, b),
            _ => Known::default(),
        }
    }

    #[inline(never)]
    fn combine(&self, op: Op, ty: Ty, left: &Operand, right: &Operand) -> Known {
        let width = if ty == Ty::I64 { 64 } else { 32 };
        let (a, b) = (self.known_in(left, width), self.known_in(right, width));
        let constant = || right.as_imm().map(|bits| bits as u32);
        let amount = || constant().map(|amount| amount & (width - 1));
        let between = |zeros: u32, bits: u32, signed_bits: u32| Known {
            maybe: low_bits(bits) & !low_bits(zeros),
            signed_bits,
        };
        let either = || Known { maybe: a.maybe | b.maybe, signed_bits: a.signed_bits.max(b.signed_bits) };
        match op {
            Op::And => Known { maybe: a.maybe & b.maybe, ..either() },
            Op::Or | Op::Xor | Op::UMax | Op::SMin | Op::SMax | Op::Select => either(),
            Op::UMin => Known::below(a.bits().min(b.bits())),
            Op::Add | Op::Sub => {
                let sum = a.maybe.checked_add(b.maybe).filter(|_| op == Op::Add);
                let both = either();
                between(
                    both.trailing_zeros(),
                    Known::with(sum.unwrap_or(u64::MAX)).bits(),
                    both.signed_bits + 1,
                )
            }
            Op::Mul | Op::MulWideU | Op::MulWideS => {
                let bits =
                    if op == Op::MulWideS && a.bits().max(b.bits()) == 32 { 64 } else { a.bits() + b.bits() };
                let signed_bits = if op == Op::MulWideU { 64 } else { a.signed_bits + b.signed_bits };
                between(a.trailing_zeros() + b.trailing_zeros(), bits, signed_bits)
            }
            Op::MulHiU => Known::below((a.bits() + b.bits()).saturating_sub(width)),
            Op::Shl => match amount() {
                Some(amount) => Known { maybe: a.maybe << amount, signed_bits: a.signed_bits + amount },
                None => between(a.trailing_zeros(), 64, 64),
            },
            Op::LShr => amount().map_or(Known::below(a.bits()), |amount| Known::with(a.maybe >> amount)),
            Op::AShr => Known {
                signed_bits: a.signed_bits.saturating_sub(amount().unwrap_or(0)).max(1),
                ..Known::default()
            },
            Op::ExtractU => Known::below(constant().map_or(32, |field| field >> 16)),
            Op::ExtractS => {
                Known { signed_bits: constant().map_or(32, |field| field >> 16), ..Known::default() }
            }
            Op::Pack => Known::with(a.maybe & 0xffff | b.maybe << 16),
            _ => Known::default(),
        }
    }
}
