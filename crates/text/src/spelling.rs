//! The spellings that the reader and the printer share.

use wavelift_ir::{Flags, Op, ParamFlags, Scope, SyncScope};

/// The flags that are written after an opcode, in the order in which LLVM prints them.
pub(crate) const FLAGS: &[(&str, Flags)] = &[
    ("inbounds", Flags::INBOUNDS),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("weak", Flags::WEAK),
    ("volatile", Flags::VOLATILE),
];

/// The metadata whose presence alone sets a flag, with the node that is printed for it.
pub(crate) const MARKERS: &[(&str, Flags, &str)] = &[
    ("nontemporal", Flags::NONTEMPORAL, "!{i32 1}"),
    ("invariant.load", Flags::INVARIANT, "!{}"),
    ("amdgpu.noclobber", Flags::NOCLOBBER, "!{}"),
    ("amdgpu.no.fine.grained.memory", Flags::NO_FINE_GRAINED_MEMORY, "!{}"),
    ("amdgpu.no.remote.memory", Flags::NO_REMOTE_MEMORY, "!{}"),
    ("amdgpu.ignore.denormal.mode", Flags::IGNORE_DENORMAL_MODE, "!{}"),
];

/// The attributes of parameters and results that the IR keeps.
pub(crate) const PARAM_FLAGS: &[(&str, ParamFlags)] = &[
    ("noalias", ParamFlags::NOALIAS),
    ("readnone", ParamFlags::READONLY.union(ParamFlags::WRITEONLY)),
    ("readonly", ParamFlags::READONLY),
    ("writeonly", ParamFlags::WRITEONLY),
    ("inreg", ParamFlags::INREG),
    ("signext", ParamFlags::SIGNEXT),
    ("zeroext", ParamFlags::ZEROEXT),
    ("byval", ParamFlags::BYVAL),
    ("byref", ParamFlags::BYREF),
    ("sret", ParamFlags::SRET),
];

/// The attributes among [`PARAM_FLAGS`] that take a type in parentheses.
pub(crate) const POINTEE_FLAGS: ParamFlags =
    ParamFlags::BYVAL.union(ParamFlags::BYREF).union(ParamFlags::SRET);

/// The scope that `syncscope("name")` stands for.
pub(crate) fn sync_scope(name: &str) -> Option<SyncScope> {
    let (scope, one_address_space) = match name {
        "" => (Scope::System, false),
        "one-as" => (Scope::System, true),
        _ => match name.strip_suffix("-one-as") {
            Some(scope) => (Scope::from_keyword(scope)?, true),
            None => (Scope::from_keyword(name)?, false),
        },
    };
    Some(SyncScope { scope, one_address_space })
}

/// Whether `byte` may be in a name that has no quotes.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The flags among [`FLAGS`] that LLVM allows on `op`.
#[inline]
pub(crate) fn allowed_flags(op: Op) -> Flags {
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Flags::NUW | Flags::NSW,
        Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => Flags::EXACT,
        Op::Or => Flags::DISJOINT,
        Op::ZExt | Op::UiToFp => Flags::NNEG,
        Op::PtrAdd => Flags::INBOUNDS | Flags::NUW,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg | Op::FpTrunc | Op::FpExt => {
            Flags::FAST
        }
        Op::FCmp(_) | Op::Select | Op::Phi | Op::Intrinsic(_) | Op::Call(_) | Op::CallIndirect(_) => {
            Flags::FAST
        }
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
        Op::CmpXchg(..) => Flags::WEAK | Flags::VOLATILE,
        _ => Flags::empty(),
    }
}
