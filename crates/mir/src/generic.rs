//! Generic operations: what is left of the IR once its types fit registers.

use wavelift_ir::{FloatCmp, IntCmp, RmwOp};

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($($variant:ident)+ : $variant_doc:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[doc = $variant_doc] $variant,)+)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)*];

            /// The variant's name in the text form.
            pub fn name(self) -> &'static str {
                [$($(stringify!($variant),)+)*][self as usize]
            }
        }
    };
}

named! {
    /// The type that a generic operation works on.
    Ty {
        Bool: "One bit for each lane."
        I8 I16: "An integer in memory, widened with zeros when loaded. Arithmetic on it is done in `I32`."
        I32 I64: "An integer, a pointer, or bits that are only moved."
        F16 BF16: "A float in the low half of a dword. The high half may hold anything."
        F32 F64: "A float."
        V2F16 V2BF16: "Two floats in one dword."
        V2I16: "Two integers in one dword. Each half is shifted by that half of the amount."
        V2F32: "Two floats in a pair of dwords."
        B96 B128 B256 B512: "Bits that are only moved."
    }
}

impl Ty {
    /// The width of a value.
    pub const fn bits(self) -> u32 {
        const BITS: &[u32] = &[1, 8, 16, 32, 64, 16, 16, 32, 64, 32, 32, 32, 64, 96, 128, 256, 512];
        BITS[self as usize]
    }

    /// The registers that a value other than a `Bool` takes.
    pub const fn dwords(self) -> u8 {
        self.bits().div_ceil(32) as u8
    }

    /// The type that moves this many bytes.
    pub fn of_bytes(bytes: u32) -> Option<Self> {
        use Ty::*;
        [I8, I16, I32, I64, B96, B128, B256, B512].into_iter().find(|ty| ty.bits() == bytes * 8)
    }
}

named! {
    /// A generic operation. Unless it says otherwise, its operands and its result have its type.
    Op {
        Add Sub Mul UDiv SDiv URem SRem And Or Xor SMin SMax UMin UMax: "As in the IR."
        UAddSat USubSat SAddSat SSubSat BitReverse ByteSwap: "As in the IR."
        MulHiU MulHiS: "The high half of the product."
        MulWideU MulWideS: "The `I64` product of two `I32`s."
        Shl LShr AShr: "A shift by an `I32`, modulo the width."
        FunnelRight: "`high, low, amount`: the low dword of the pair after a shift, modulo 32."
        ExtractU ExtractS: "`value, offset | width << 16`: a constant bit field, widened."
        Insert: "`mask, a, b`: the bits of `a` where the mask is set, and those of `b` elsewhere."
        Pack: "`low, high`: the low halves of both in one dword."
        CountOnes: "The number of set bits, as an `I32`."
        FirstOneHigh FirstOneLow: "The zeros before the first set bit from that end; all ones for zero."
        Select: "`Bool, a, b`."
        FrameAddress: "`register`: the private address that a stack register, which never changes, points at."

        IEq INe IUlt IUle IUgt IUge ISlt ISle ISgt ISge: "An integer comparison, in the IR's order."
        FOeq FOgt FOge FOlt FOle FOne FOrd: "A float comparison, in the IR's order."
        FUno FUeq FUgt FUge FUlt FUle FUne: "A float comparison, in the IR's order."
        Class: "`value, I32`: whether the float is in one of the classes, numbered as in `is.fpclass`."

        FAdd FSub FMul FDiv Fma FMulAdd FNeg FAbs CopySign Canonicalize: "As in the IR."
        FMin FMax FMinimum FMaximum FMinimumNum FMaximumNum Floor Ceil Trunc Round RoundEven: "As in the IR."
        Sqrt Exp2 Log2 Exp Log Exp10 Log10 Sin Cos Pow: "As in the IR, at the accuracy that its flags ask for."
        RawRcp RawRsq RawSqrt RawExp2 RawLog2 RawSin RawCos RawFract: "The hardware's approximation."
        ClampedRsq: "`RawRsq`, with the largest finite number for infinity."
        Median: "The middle one of three."
        Clamp: "The nearest number from zero to one. What a NaN gives is up to the float mode."
        Mad: "`a * b + c`, rounded twice, with denormals flushed."
        MulLegacy: "A product that is zero if either factor is."
        TrigPreop: "`value, I32`: 53 bits of 2/π, from where they matter to a product with the value."
        Ldexp: "`value, I32`."
        Mantissa Exponent: "A result of `frexp`; the exponent is an `I32`."
        RawMantissa RawExponent: "The same, but only of a finite number."
        DivScale: "`value, denominator, numerator`: the scaled value, and a `Bool` for `DivFmas`."
        DivFmas: "`a, b, c, Bool`: a fused multiply-add that undoes the scaling."
        DivFixup: "`quotient, denominator, numerator`: puts the special cases right."

        FromS32 FromU32 FromS64 FromU64 FromF32 FromF64: "A conversion to the operation's type."
        ToS32 ToU32 ToS64 ToU64 ToF32: "A conversion from the operation's type. Those to 32 bits saturate."

        ReadFirst: "The value in the first active lane, as a scalar."
        ReadLane: "`value, lane`: the value in that lane, as a scalar."
        Ballot: "The active lanes in which a `Bool` holds, as an integer of the wave's size."
        ToFlag: "Sets the condition flag from a uniform `Bool`."
        FromFlag: "The condition flag as a `Bool`."
        Fence: "Orders memory accesses. Its type is `Bool`."

        Load ScalarLoad: "`address`. A scalar load reads once for the wave."
        LoadToLds: "`address, offset, policy, LDS address`: each lane's data go to its own place after that address."
        Store: "`address, value`."
        CompareSwap: "`address, new, expected`: gives the old value."
        AtomicXchg AtomicAdd AtomicSub AtomicAnd AtomicNand AtomicOr AtomicXor: "`address, value`."
        AtomicSMax AtomicSMin AtomicUMax AtomicUMin AtomicFAdd AtomicFSub AtomicFMax: "`address, value`."
        AtomicFMin AtomicFMaximum AtomicFMinimum AtomicUIncWrap AtomicUDecWrap: "`address, value`."
        AtomicUSubCond AtomicUSubSat: "`address, value`."
    }
}

impl Op {
    /// The operation for an integer comparison.
    pub fn int_compare(predicate: IntCmp) -> Self {
        Self::ALL[Op::IEq as usize + predicate as usize]
    }

    /// The operation for a float comparison, unless its answer is always the same.
    pub fn float_compare(predicate: FloatCmp) -> Option<Self> {
        let varies = !matches!(predicate, FloatCmp::False | FloatCmp::True);
        varies.then(|| Self::ALL[Op::FOeq as usize + predicate as usize - 1])
    }

    /// The operation for a read-modify-write.
    pub fn atomic(op: RmwOp) -> Self {
        Self::ALL[Op::AtomicXchg as usize + op as usize]
    }

    /// What an integer comparison tests.
    pub fn int_predicate(self) -> Option<IntCmp> {
        IntCmp::ALL.get((self as usize).wrapping_sub(Op::IEq as usize)).copied()
    }

    /// What a float comparison tests.
    pub fn float_predicate(self) -> Option<FloatCmp> {
        FloatCmp::ALL[1..15].get((self as usize).wrapping_sub(Op::FOeq as usize)).copied()
    }

    /// The comparison that holds when this one does not.
    pub fn inverse(self) -> Option<Self> {
        let int = self.int_predicate().map(|predicate| Self::int_compare(predicate.inverse()));
        int.or_else(|| Self::float_compare(self.float_predicate()?.inverse()))
    }

    /// The type of the first result, for operands of type `ty`.
    #[inline(always)]
    pub const fn result(self, ty: Ty) -> Ty {
        use Op::*;
        match self {
            _ if IEq as u8 <= self as u8 && self as u8 <= Class as u8 => Ty::Bool,
            CountOnes | FirstOneHigh | FirstOneLow | Exponent | RawExponent | ToS32 | ToU32 => Ty::I32,
            MulWideU | MulWideS | ToS64 | ToU64 => Ty::I64,
            ToF32 => Ty::F32,
            _ => ty,
        }
    }

    /// Whether the first two operands may change places.
    pub const fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UAddSat | SAddSat | IEq | INe)
            || matches!(self, MulHiU | MulHiS | MulWideU | MulWideS | FAdd | FMul | Fma | FMin | FMax)
    }

    /// Whether it reads or writes memory.
    pub fn is_memory(self) -> bool {
        self as u8 >= Op::Load as u8
    }

    /// Whether its result depends on which lanes are active.
    pub const fn is_convergent(self) -> bool {
        matches!(self, Op::ReadFirst | Op::ReadLane | Op::Ballot)
    }

    /// Whether the result depends on the operands alone, so that it may be computed again anywhere.
    pub const fn is_pure(self) -> bool {
        (self as u8) < Op::ReadFirst as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparisons_and_atomics_follow_the_order_of_the_ir() {
        for &predicate in IntCmp::ALL {
            assert_eq!(Op::int_compare(predicate).name(), format!("I{predicate:?}"));
            assert_eq!(Op::int_compare(predicate).int_predicate(), Some(predicate));
        }
        for &predicate in &FloatCmp::ALL[1..15] {
            let op = Op::float_compare(predicate).unwrap();
            assert_eq!((op.name(), op.float_predicate()), (&*format!("F{predicate:?}"), Some(predicate)));
        }
        for &op in RmwOp::ALL {
            assert_eq!(Op::atomic(op).name(), format!("Atomic{op:?}"));
        }
    }
}
