//! Instructions.

use cranelift_entity::entity_impl;
use wavelift_ir::{Access, AddressSpace, Flags, Intrinsic, Ordering};

use crate::{Op, Operand, Token, TokenKind, Ty};

/// An instruction of a function. It need not be in any block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// What an instruction does. Operands are given as `definitions = uses`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// `d = value, block, value, block...`, one pair for each predecessor in the graph of `d`'s bank. A
    /// value is a register of `d`'s file and size, a constant or undefined.
    Phi,
    /// `d1...dn = s1...sn`, all at once. A source may be a constant, or a scalar for a vector destination.
    /// It does not go both into and out of whole-wave registers.
    Copy,
    /// `tuple = pieces...`, lowest first. A piece is anything that `Copy` takes.
    Collect,
    /// `d = value`: a divergent copy in which each lane keeps the value of its own last iteration of a loop.
    /// Only until EXEC is explicit.
    Hold,
    /// Defines a convergence token. Only until EXEC is explicit.
    Token(TokenKind, Token),
    /// `a, b = b, a`: exchanges two physical registers of one file. Only after assignment.
    Swap,
    /// `= value, slot, dword`: stores a vector register in a frame slot, from that dword of it on.
    Spill,
    /// `value = slot, dword`: the reverse of `Spill`.
    Reload,
    /// `= scalar, holder, lane`: stores one scalar dword in a lane of a whole-wave register.
    SpillToLane,
    /// `scalar = holder, lane`: the reverse of `SpillToLane`.
    ReloadFromLane,
    /// `results... = target, arguments...`, with a [`Contract`](crate::Contract). The target is a
    /// scalar pair, or a global that can be reached relative to the program counter.
    Call,

    /// `= target`.
    Jump,
    /// `= mask, then, else`: each lane goes its own way. Only until EXEC is explicit.
    Branch,
    /// `= set, clear`: branches on the condition flag that the instruction before it wrote.
    BranchFlag,
    /// `= mask, some, none`: switches off the lanes outside `mask`, and branches on whether any are left.
    /// Until EXEC is explicit, they stay off for good.
    Keep,
    /// `= mask, some, none`: switches off the lanes inside `mask`, and branches on whether any are left.
    Drop,
    /// `= mask, some, none`: makes exactly the lanes of `mask` active, and branches on whether there are any.
    /// The two targets may be the same block.
    Activate,
    /// Ends the program.
    End,
    /// `= results...`, with a contract: leaves the function.
    Return,
    /// `= target, arguments...`, with a contract: leaves for a function that returns in this one's stead.
    TailCall,
    /// `= target, mask, arguments...`, with a contract: leaves for good, with the lanes of `mask` active.
    Chain,

    /// An operation that has yet to be selected, on values of this type.
    Generic(Op, Ty),
    /// An intrinsic that has yet to be selected, with one operand for each argument.
    Intrinsic(Intrinsic),
    /// An instruction of the machine, in its own numbering.
    Target(u16),
}

impl Opcode {
    /// Whether this ends a block. A terminator defines no register.
    pub fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(self, Jump | Branch | BranchFlag | Keep | Drop | Activate | End) || self.is_exit()
    }

    /// A quick hash of an instruction with these uses, which is the same in every run.
    #[inline]
    pub fn hash_with(self, uses: &[Operand]) -> usize {
        let seed = match self {
            Opcode::Generic(op, _) => op as u64,
            Opcode::Target(opcode) => opcode.into(),
            _ => 0,
        };
        let mixed = uses.iter().fold(seed, |hash, operand| {
            let word = match *operand {
                Operand::Reg(reg) => u64::from(reg.vreg.as_u32()) << 8 | u64::from(reg.offset),
                Operand::Imm(imm) => imm.bits(),
                Operand::Global(index, offset) => u64::from(index) << 32 | u64::from(offset as u32),
                _ => 0,
            };
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        (mixed >> 40) as usize
    }

    /// Whether this passes control to other code, and does not get it back.
    pub fn is_exit(self) -> bool {
        matches!(self, Opcode::Return | Opcode::TailCall | Opcode::Chain)
    }
}

/// The lanes that run an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lanes {
    /// Those that control flow has left on.
    #[default]
    Active,
    /// Every lane of each quad that has an active one.
    Quads,
    /// The whole wave.
    All,
}

/// What qualifies an instruction besides its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// The bytes added to a memory address.
    pub offset: i32,
    /// A generic operation's flags, or a machine instruction's modifiers in the machine's own packing.
    pub bits: u32,
    /// The key for [`Function::memory`](crate::Function::memory) or for
    /// [`Function::contract`](crate::Function::contract). Zero is neither.
    pub access: u32,
}

/// What the source program says about a memory access or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The address space.
    pub space: AddressSpace,
    /// Alignment, ordering and scope.
    pub access: Access,
    /// The ordering of a compare-and-swap that fails.
    pub failure: Option<Ordering>,
    /// Volatility and the other promises about the access.
    pub flags: Flags,
    /// The objects that it may address, as a set. Accesses whose sets are disjoint never overlap.
    pub objects: u64,
}

impl Memory {
    /// The set of an access that may address anything.
    pub const ANY_OBJECT: u64 = u64::MAX;

    /// An access that may address anything in `space`.
    pub fn new(space: AddressSpace, access: Access, flags: Flags) -> Self {
        Self { space, access, failure: None, flags, objects: Self::ANY_OBJECT }
    }
}

/// An instruction's fixed part. Its operands are in the function's pool, definitions first.
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    /// What it does.
    pub opcode: Opcode,
    /// What qualifies it.
    pub modifiers: Modifiers,
    /// Who runs it. If that is not just the active lanes, its vector results are whole-wave registers.
    pub lanes: Lanes,
    /// The token that controls it, if it is convergent.
    pub token: Option<Token>,
    pub(crate) first: u32,
    pub(crate) defs: u32,
    pub(crate) uses: u32,
}

impl InstData {
    /// Whether it is a phi.
    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, Opcode::Phi)
    }

    /// Where its operands are in the pool. A range that is made of sums needs only one check.
    #[inline]
    pub(crate) fn operands(&self) -> std::ops::Range<usize> {
        self.first as usize..self.uses().end
    }

    #[inline]
    pub(crate) fn defs(&self) -> std::ops::Range<usize> {
        self.first as usize..self.first as usize + self.defs as usize
    }

    #[inline]
    pub(crate) fn uses(&self) -> std::ops::Range<usize> {
        self.defs().end..self.defs().end + self.uses as usize
    }
}
