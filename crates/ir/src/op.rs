//! Operations, and the flags that qualify them.

use bitflags::bitflags;

use crate::keyword::keyword_enum;
use crate::{Access, Align, FuncId, ImageOp, Intrinsic, Ordering, RmwOp, SignatureId, SyncScope};

/// What a value is or does. Operands are listed in order; the meaning is that of LLVM's instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The function's parameter with this index. It is in no block.
    Param(u32),
    /// A constant, read with [`Function::constant`](crate::Function::constant). It is in no block.
    Const(u32),

    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// Unsigned `a / b`.
    UDiv,
    /// Signed `a / b`.
    SDiv,
    /// Unsigned `a % b`.
    URem,
    /// Signed `a % b`.
    SRem,
    /// `a << b`.
    Shl,
    /// Unsigned `a >> b`.
    LShr,
    /// Signed `a >> b`.
    AShr,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,

    /// Floating-point `a + b`.
    FAdd,
    /// Floating-point `a - b`.
    FSub,
    /// Floating-point `a * b`.
    FMul,
    /// Floating-point `a / b`.
    FDiv,
    /// Floating-point `a % b`.
    FRem,
    /// `a` with its sign bit flipped.
    FNeg,

    /// The low bits of an integer.
    Trunc,
    /// An integer widened with zeros.
    ZExt,
    /// An integer widened with its sign.
    SExt,
    /// A float rounded to a narrower type.
    FpTrunc,
    /// A float in a wider type.
    FpExt,
    /// A float rounded towards zero to an unsigned integer.
    FpToUi,
    /// A float rounded towards zero to a signed integer.
    FpToSi,
    /// An unsigned integer rounded to a float.
    UiToFp,
    /// A signed integer rounded to a float.
    SiToFp,
    /// A pointer's bits, truncated or widened with zeros.
    PtrToInt,
    /// An integer, truncated or widened with zeros, as a pointer.
    IntToPtr,
    /// The same bits in another type.
    Bitcast,
    /// The same place, addressed in another space.
    AddrSpaceCast,

    /// Compares integers or pointers `a, b`.
    ICmp(IntCmp),
    /// Compares floats `a, b`.
    FCmp(FloatCmp),
    /// `condition, if_true, if_false`.
    Select,
    /// `a`, or any one value if it is undefined or poison.
    Freeze,
    /// A copy of `a` inside a loop that lanes leave at different times: each lane keeps the value of its
    /// own last iteration. It is divergent whatever `a` is, and must be neither folded nor moved.
    Hold,
    /// One operand for each edge into the block: see [`Function::incoming`](crate::Function::incoming).
    Phi,

    /// `vector, index`. The index is an integer of any width.
    ExtractElement,
    /// `vector, element, index`.
    InsertElement,
    /// `a, b, mask`: see [`Function::shuffle_mask`](crate::Function::shuffle_mask).
    ShuffleVector,
    /// This member of `aggregate`.
    ExtractValue(u32),
    /// `aggregate, member`: the aggregate with this member replaced.
    InsertValue(u32),

    /// `pointer, offset`. The offset is in bytes and has the pointer's [index type](crate::Type::index_type).
    PtrAdd,
    /// A private pointer to new stack memory. An `i32` operand, if there is one, multiplies the size.
    Alloca {
        /// The size in bytes.
        size: u32,
        /// The alignment.
        align: Align,
    },
    /// `pointer`.
    Load(Access),
    /// `value, pointer`.
    Store(Access),
    /// `pointer, value`. The result is the old value.
    AtomicRmw(RmwOp, Access),
    /// `pointer, expected, new`, with the ordering on failure. The result is `{ old value, i1 success }`.
    CmpXchg(Access, Ordering),
    /// Orders the accesses before and after it.
    Fence(Ordering, SyncScope),
    /// `destination, source, length`, with the alignments of the two, which are equal or do not overlap.
    MemCpy(Align, Align),
    /// As [`Op::MemCpy`], for ranges that may overlap.
    MemMove(Align, Align),
    /// `destination, i8 value, length`.
    MemSet(Align),

    /// The arguments of LLVM's intrinsic for this operation on an image.
    Image(ImageOp),
    /// The intrinsic's arguments, as in LLVM. Immediate arguments are constants.
    Intrinsic(Intrinsic),
    /// The arguments of a call to this function.
    Call(FuncId),
    /// `callee, arguments...`.
    CallIndirect(SignatureId),
    /// The inputs of the [`Function::assembly`](crate::Function::assembly) with this number.
    Assembly(u32),

    /// Goes to the block's one successor.
    Br,
    /// `condition`. The successors are `[if_true, if_false]`.
    CondBr,
    /// `value, case constants...`. Successor 0 is the default, and successor `i` belongs to operand `i`.
    Switch,
    /// Returns its operand, if it has one.
    Ret,
    /// Is never reached.
    Unreachable,
}

impl Op {
    /// Whether it is anything but what most code is made of: arithmetic that every processor has, the parts of
    /// vectors and aggregates, plain accesses and control flow.
    #[inline]
    pub const fn is_unusual(self) -> bool {
        use Op::*;
        match self {
            Load(access) | Store(access) => access.ordering.is_some(),
            FRem | Freeze | Alloca { .. } | AtomicRmw(..) | CmpXchg(..) | Fence(..) => true,
            MemCpy(..) | MemMove(..) | MemSet(_) | Image(_) => true,
            Intrinsic(intrinsic) => !intrinsic.is_usual(),
            Call(_) | CallIndirect(_) | Assembly(_) => true,
            _ => false,
        }
    }

    /// Whether any instruction with this operation has a [memory effect](crate::Function::memory_effect).
    #[inline(always)]
    pub const fn may_touch_memory(self) -> bool {
        use Op::*;
        matches!(
            self,
            Load(_) | Store(_) | AtomicRmw(..) | CmpXchg(..) | Fence(..) | MemCpy(..) | MemMove(..)
        ) | matches!(self, MemSet(_) | Image(_) | Intrinsic(_) | Call(_) | CallIndirect(_) | Assembly(_))
    }

    /// Whether this is an instruction, and not a parameter or a constant.
    #[inline]
    pub const fn is_instruction(self) -> bool {
        !matches!(self, Self::Param(_) | Self::Const(_))
    }

    /// Whether the operation ends a block.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        matches!(self, Self::Br | Self::CondBr | Self::Switch | Self::Ret | Self::Unreachable)
    }

    /// Whether the operation takes two integers to one of the same type.
    #[inline]
    pub const fn is_int_binary(self) -> bool {
        use Op::*;
        matches!(self, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
    }

    /// Whether the operation takes two floats to one of the same type.
    #[inline]
    pub const fn is_float_binary(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    /// Whether the operation converts its one operand to another type.
    #[inline]
    pub const fn is_cast(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp)
            || matches!(self, PtrToInt | IntToPtr | Bitcast | AddrSpaceCast)
    }

    /// Whether the first two operands may change places.
    #[inline]
    pub fn is_commutative(self) -> bool {
        match self {
            Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul => true,
            Self::ICmp(predicate) => predicate == predicate.swapped(),
            Self::FCmp(predicate) => predicate == predicate.swapped(),
            Self::Intrinsic(intrinsic) => intrinsic.has(crate::Properties::COMMUTATIVE),
            _ => false,
        }
    }

    /// The alignment and atomicity of a load, a store or an atomic.
    #[inline]
    pub const fn access(self) -> Option<Access> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::AtomicRmw(_, access)
            | Self::CmpXchg(access, _) => Some(access),
            _ => None,
        }
    }

    /// Which operand is the address of a load, a store or an atomic.
    #[inline]
    pub const fn address_operand(self) -> Option<usize> {
        match self {
            Self::Load(_) | Self::AtomicRmw(..) | Self::CmpXchg(..) => Some(0),
            Self::Store(_) => Some(1),
            _ => None,
        }
    }

    /// The name of the operation in LLVM IR.
    pub fn name(self) -> &'static str {
        match self {
            Self::Param(_) => "parameter",
            Self::Const(_) => "constant",
            Self::Add => "add",
            Self::Sub => "sub",
            Self::Mul => "mul",
            Self::UDiv => "udiv",
            Self::SDiv => "sdiv",
            Self::URem => "urem",
            Self::SRem => "srem",
            Self::Shl => "shl",
            Self::LShr => "lshr",
            Self::AShr => "ashr",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::FAdd => "fadd",
            Self::FSub => "fsub",
            Self::FMul => "fmul",
            Self::FDiv => "fdiv",
            Self::FRem => "frem",
            Self::FNeg => "fneg",
            Self::Trunc => "trunc",
            Self::ZExt => "zext",
            Self::SExt => "sext",
            Self::FpTrunc => "fptrunc",
            Self::FpExt => "fpext",
            Self::FpToUi => "fptoui",
            Self::FpToSi => "fptosi",
            Self::UiToFp => "uitofp",
            Self::SiToFp => "sitofp",
            Self::PtrToInt => "ptrtoint",
            Self::IntToPtr => "inttoptr",
            Self::Bitcast => "bitcast",
            Self::AddrSpaceCast => "addrspacecast",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze | Self::Hold => "freeze",
            Self::Phi => "phi",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::PtrAdd => "getelementptr",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg(..) => "cmpxchg",
            Self::Fence(..) => "fence",
            Self::Image(_) => ImageOp::PREFIX,
            Self::MemCpy(..) => "llvm.memcpy",
            Self::MemMove(..) => "llvm.memmove",
            Self::MemSet(_) => "llvm.memset",
            Self::Intrinsic(intrinsic) => intrinsic.name(),
            Self::Call(_) | Self::CallIndirect(_) => "call",
            Self::Assembly(_) => "asm",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::Ret => "ret",
            Self::Unreachable => "unreachable",
        }
    }
}

bitflags! {
    /// Promises about an instruction and freedoms granted to the compiler.
    ///
    /// Dropping a flag is always right, except for [`Flags::VOLATILE`] and [`Flags::MUST_TAIL`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// No unsigned wrap.
        const NUW = 1 << 0;
        /// No signed wrap.
        const NSW = 1 << 1;
        /// A division or right shift loses no bits.
        const EXACT = 1 << 2;
        /// The operands of an `or` share no set bit.
        const DISJOINT = 1 << 3;
        /// The operand of a `zext` or `uitofp` is not negative.
        const NNEG = 1 << 4;
        /// A pointer and its sum with an offset lie in one object.
        const INBOUNDS = 1 << 5;

        /// No operand or result is NaN.
        const NNAN = 1 << 6;
        /// No operand or result is infinite.
        const NINF = 1 << 7;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 8;
        /// A division may become a multiplication by the reciprocal.
        const ARCP = 1 << 9;
        /// The operation may be fused with another.
        const CONTRACT = 1 << 10;
        /// A function may be approximated.
        const AFN = 1 << 11;
        /// Operations may be regrouped.
        const REASSOC = 1 << 12;
        /// The result may be off by 1 ulp (`!fpmath`).
        const ULP_1 = 1 << 13;
        /// The result may be off by 2.5 ulp. [`Flags::ULP_1`] is set too.
        const ULP_2_5 = 1 << 14;

        /// The access must happen exactly as written.
        const VOLATILE = 1 << 15;
        /// The data is not expected to be used again soon.
        const NONTEMPORAL = 1 << 16;
        /// The loaded memory never changes.
        const INVARIANT = 1 << 17;
        /// Nothing in the kernel writes the loaded memory before the load.
        const NOCLOBBER = 1 << 18;
        /// A `cmpxchg` may fail although the values are equal.
        const WEAK = 1 << 19;
        /// The atomic does not address fine-grained memory.
        const NO_FINE_GRAINED_MEMORY = 1 << 20;
        /// The atomic does not address the memory of another device.
        const NO_REMOTE_MEMORY = 1 << 21;
        /// The float atomic may flush denormals whatever the function's mode is.
        const IGNORE_DENORMAL_MODE = 1 << 22;
        /// The flat address is not in private memory (`!noalias.addrspace`).
        const NOT_PRIVATE = 1 << 23;

        /// The call is inlined if it can be, whatever its callee asks for.
        const ALWAYS_INLINE = 1 << 27;
        /// The call is not inlined.
        const NO_INLINE = 1 << 28;
        /// The call must not become a tail call.
        const NO_TAIL = 1 << 29;
        /// The callee uses none of the caller's stack, so the call may be a tail call.
        const TAIL = 1 << 30;
        /// The call must be a tail call. [`Flags::TAIL`] is set too.
        const MUST_TAIL = 1 << 31;

        /// All fast-math flags.
        const FAST = Self::NNAN.bits() | Self::NINF.bits() | Self::NSZ.bits() | Self::ARCP.bits()
            | Self::CONTRACT.bits() | Self::AFN.bits() | Self::REASSOC.bits();
        /// The flags that make the result poison when their promise is broken.
        const POISON_GENERATING = Self::NUW.bits() | Self::NSW.bits() | Self::EXACT.bits()
            | Self::DISJOINT.bits() | Self::NNEG.bits() | Self::INBOUNDS.bits() | Self::NNAN.bits()
            | Self::NINF.bits();
    }
}

keyword_enum! {
    /// A comparison of integers or pointers.
    IntCmp {
        /// Equal.
        Eq = "eq",
        /// Not equal.
        Ne = "ne",
        /// Unsigned less.
        Ult = "ult",
        /// Unsigned less or equal.
        Ule = "ule",
        /// Unsigned greater.
        Ugt = "ugt",
        /// Unsigned greater or equal.
        Uge = "uge",
        /// Signed less.
        Slt = "slt",
        /// Signed less or equal.
        Sle = "sle",
        /// Signed greater.
        Sgt = "sgt",
        /// Signed greater or equal.
        Sge = "sge",
    }
}

impl IntCmp {
    /// The comparison that holds when this one does not.
    pub const fn inverse(self) -> Self {
        use IntCmp::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The comparison that gives the same answer with the operands swapped.
    pub const fn swapped(self) -> Self {
        use IntCmp::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// Whether the operands are taken as signed.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }
}

keyword_enum! {
    /// A comparison of floats. If an operand is NaN, those that start with `O` fail and those with `U` hold.
    FloatCmp {
        // In this order, bits 0 to 3 of a variant's index stand for equal, greater, less and unordered.
        /// Never.
        False = "false",
        /// Equal.
        Oeq = "oeq",
        /// Greater.
        Ogt = "ogt",
        /// Greater or equal.
        Oge = "oge",
        /// Less.
        Olt = "olt",
        /// Less or equal.
        Ole = "ole",
        /// Less or greater.
        One = "one",
        /// Neither is NaN.
        Ord = "ord",
        /// Either is NaN.
        Uno = "uno",
        /// Equal or unordered.
        Ueq = "ueq",
        /// Greater or unordered.
        Ugt = "ugt",
        /// Not less.
        Uge = "uge",
        /// Less or unordered.
        Ult = "ult",
        /// Not greater.
        Ule = "ule",
        /// Not equal.
        Une = "une",
        /// Always.
        True = "true",
    }
}

impl FloatCmp {
    /// The comparison that holds when this one does not.
    pub const fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 0b1111]
    }

    /// The comparison that gives the same answer with the operands swapped.
    pub const fn swapped(self) -> Self {
        let bits = self as usize;
        Self::ALL[bits & 0b1001 | (bits & 0b0010) << 1 | (bits & 0b0100) >> 1]
    }

    /// Whether the comparison holds for operands that compare as `order`, which is `None` for a NaN.
    #[doc(hidden)]
    pub const fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let bit = match order {
            Some(std::cmp::Ordering::Equal) => 0b0001,
            Some(std::cmp::Ordering::Greater) => 0b0010,
            Some(std::cmp::Ordering::Less) => 0b0100,
            None => 0b1000,
        };
        self as usize & bit != 0
    }
}
