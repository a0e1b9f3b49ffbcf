//! The spellings that the reader and the printer share.

use wavelift_ir::{Flags, Handle, Op, ParamFlags, Scope, SyncScope};

/// The flags that are written after an opcode, in the order in which LLVM prints them.
pub(crate) const FLAGS: [(&str, Flags); 16] = [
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

/// The words that may come before `call`. One that implies another comes first.
pub(crate) const CALL_MARKERS: &[(&str, Flags)] =
    &[("musttail", Flags::MUST_TAIL.union(Flags::TAIL)), ("tail", Flags::TAIL), ("notail", Flags::NO_TAIL)];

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

/// The scope that `syncscope("name")` stands for.
pub(crate) fn sync_scope(name: &str) -> Option<SyncScope> {
    // No supported processor has clusters of workgroups, so the next wider scope stands in.
    let named = |name| if name == "cluster" { Some(Scope::Agent) } else { Scope::from_keyword(name) };
    let (scope, one_address_space) = match name {
        "" => (Scope::System, false),
        "one-as" => (Scope::System, true),
        _ => match name.strip_suffix("-one-as") {
            Some(scope) => (named(scope)?, true),
            None => (named(name)?, false),
        },
    };
    Some(SyncScope { scope, one_address_space })
}

/// Whether `byte` may be in a name that has no quotes.
#[inline(always)]
pub(crate) const fn is_name_byte(byte: u8) -> bool {
    // With no branch and no table, this is done for many bytes at once.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_numeric = (byte.wrapping_sub(b'-') <= b'9' - b'-') & (byte != b'/');
    is_letter | is_numeric | (byte == b'$') | (byte == b'_')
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

/// A word of OpenCL for each kind of handle. The first stands for images of every shape.
pub(crate) const HANDLES: [(&str, Handle); 4] = [
    ("image2d_t", Handle::Image),
    ("sampler_t", Handle::Sampler),
    ("queue_t", Handle::Queue),
    ("pipe", Handle::Pipe),
];
