//! A decoded instruction, with the facts that the checks ask about.

use smallvec::SmallVec;
use wavelift_isa::{
    Control, Depctr, Dual, Flags, Info, Inst, Kind, Numbered, Opcode, Reg, Role, Target, Unit,
};

use crate::error::Checked;
use crate::exec::{Action, immediate};
use crate::regset::RegSet;

/// One instruction, or the two halves of a dual issue.
pub(crate) type Issue = SmallVec<[Inst; 1]>;

/// An instruction, ready to be checked and run any number of times.
pub(crate) struct Op {
    pub insts: Issue,
    /// Its address in the image, and its size in bytes.
    pub address: u64,
    pub size: u64,
    pub action: Action,
    /// The registers among the operands.
    pub named_reads: RegSet,
    pub named_writes: RegSet,
    /// The same with EXEC and M0 where they are implied.
    pub reads: RegSet,
    pub writes: RegSet,
    /// The registers that are read as lane masks.
    pub mask_reads: RegSet,
}

impl Op {
    pub fn new(insts: Issue, address: u64, size: u64, target: &Target) -> Checked<Self> {
        let (mut named_reads, mut named_writes, mut mask_reads) = Default::default();
        for inst in &insts {
            for &def in inst.defs() {
                named_writes |= RegSet::from(def);
            }
            for (spec, &operand) in inst.info().uses().iter().zip(inst.uses()) {
                // A load that keeps half of its register merges when the data arrives.
                named_reads |=
                    RegSet::from(operand).when(spec.tied_to.is_none() || !inst.info().has(Flags::D16));
                mask_reads |= RegSet::from(operand).when(matches!(spec.kind, Kind::LaneMask | Kind::Vcc));
            }
        }
        let (info, exec) = (insts[0].info(), RegSet::of(Reg::exec(target)));
        Ok(Self {
            action: Action::new(&insts, target)?,
            reads: named_reads
                | exec.when(info.has(Flags::READS_EXEC))
                | RegSet::M0.when(info.reads_m0(target)),
            writes: named_writes | exec.when(info.has(Flags::WRITES_EXEC)),
            insts,
            address,
            size,
            named_reads,
            named_writes,
            mask_reads,
        })
    }

    #[inline]
    pub fn inst(&self) -> &Inst {
        &self.insts[0]
    }

    #[inline]
    pub fn info(&self) -> &'static Info {
        self.inst().info()
    }

    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.inst().opcode
    }

    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.info().has(flags)
    }

    #[inline]
    pub fn unit(&self) -> Unit {
        self.info().unit()
    }

    #[inline]
    pub fn is_valu(&self) -> bool {
        self.unit() == Unit::Valu
    }

    #[inline]
    pub fn is_salu(&self) -> bool {
        self.unit() == Unit::Salu
    }

    /// Whether it goes to vector memory or to the LDS.
    pub fn is_vector_memory(&self) -> bool {
        matches!(self.unit(), Unit::Vmem | Unit::Ds)
    }

    pub fn is_dpp(&self) -> bool {
        matches!(self.inst().modifiers.control, Control::Dpp16 { .. } | Control::Dpp8(_))
    }

    /// Whether it is a call, a return or another jump to an address in registers.
    pub fn leaves_function(&self) -> bool {
        self.is(Flags::CALL) || self.opcode() == Opcode::S_SETPC_B64
    }

    /// The registers of the operand that plays `role`.
    pub fn operand(&self, role: Role) -> RegSet {
        self.inst().operand(role).into()
    }

    pub fn immediate(&self) -> u16 {
        immediate(self.inst()) as u16
    }

    /// Whether it waits until this dependency counter is zero.
    pub fn drains(&self, counter: Depctr) -> bool {
        self.opcode() == Opcode::S_WAITCNT_DEPCTR && counter.get(self.immediate()) == 0
    }

    /// Names the instruction in a fault's text.
    pub fn mention(&self) -> String {
        format!("{} at {:#x}", self.opcode(), self.address)
    }
}

/// The assembly text.
pub(crate) fn text(insts: &[Inst], target: &Target) -> String {
    let &[x, y] = insts else { return insts.iter().map(|inst| inst.to_text(target)).collect() };
    let mut text = String::new();
    Dual { x, y }.print(target, &Numbered, &mut text);
    text
}
