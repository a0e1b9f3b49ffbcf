//! The wait counters of each generation, and the instructions that wait on them.

use std::ops::{Index, IndexMut};

use wavelift_isa::{CombinedWait, Features, Inst, Opcode, Operand, Reg, Target, Waitcnt};

use crate::late::registers::immediate;

/// A count of operations in flight, as gfx12 divides them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::late) enum Counter {
    /// Vector memory that returns data: `vmcnt` or `loadcnt`.
    Load,
    /// LDS and GDS: `lgkmcnt` or `dscnt`.
    Lds,
    /// Scalar memory and messages: `kmcnt`, and part of `Lds` before gfx12.
    Scalar,
    /// Reads of source registers that finish late: `expcnt`.
    Export,
    /// Image operations that go to the sampler: `samplecnt`, and part of `Load` before gfx12.
    Sample,
    /// Vector memory that returns nothing: `vscnt` or `storecnt`, and part of `Load` before gfx10.
    Store,
}

impl Counter {
    pub(super) const ALL: [Self; 6] =
        [Self::Load, Self::Lds, Self::Scalar, Self::Export, Self::Sample, Self::Store];

    /// The counter that does this one's job on `target`.
    pub(super) const fn on(self, target: &Target) -> Self {
        match self {
            Self::Scalar if target.has(Features::BEFORE_GFX12) => Self::Lds,
            Self::Sample if target.has(Features::BEFORE_GFX12) => Self::Load,
            Self::Store if target.has(Features::BEFORE_GFX10) => Self::Load,
            _ => self,
        }
    }
}

/// How many operations may stay in flight on each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::late) struct Wait([u8; Counter::ALL.len()]);

impl Index<Counter> for Wait {
    type Output = u8;

    fn index(&self, counter: Counter) -> &u8 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Wait {
    fn index_mut(&mut self, counter: Counter) -> &mut u8 {
        &mut self.0[counter as usize]
    }
}

impl Wait {
    /// The count that waits for nothing.
    pub(super) const ANY: u8 = u8::MAX;
    pub(in crate::late) const NONE: Self = Self([Self::ANY; Counter::ALL.len()]);
    pub(super) const EVERYTHING: Self = Self([0; Counter::ALL.len()]);
    /// What the calling convention drains on entry and before a return.
    pub(super) const ALL_BUT_STORES: Self = Self([0, 0, 0, 0, 0, Self::ANY]);

    /// The largest value of each counter's field, which waits for nothing.
    pub(super) fn limits(target: &Target) -> Self {
        let Waitcnt { vm, exp, lgkm } = Waitcnt::max(target);
        Self([vm, lgkm, 31, exp, 63, 63])
    }

    /// Also waits until `counter` is down to `count`.
    pub(super) fn tighten(&mut self, counter: Counter, count: u8) {
        self[counter] = self[counter].min(count);
    }

    /// Also waits for all that `counter` stands for.
    pub(in crate::late) fn drain(&mut self, target: &Target, counter: Counter) {
        self[counter.on(target)] = 0;
    }

    /// Waits for what either does.
    pub(super) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].min(other.0[i])))
    }

    /// What `inst` waits for, if it is a wait that [`encode`](Self::encode) can write again.
    pub(in crate::late) fn decode(target: &Target, inst: &Inst) -> Option<Self> {
        use Counter::*;
        let (mut wait, value) = (Self::NONE, immediate(inst));
        let count = value.min(Self::ANY.into()) as u8;
        let adds_nothing = inst.operands[0].reg().is_some_and(Reg::is_null);
        match inst.opcode {
            Opcode::S_WAITCNT if target.has(Features::BEFORE_GFX12) => {
                let Waitcnt { vm, exp, lgkm } = Waitcnt::unpack(target, value);
                (wait[Load], wait[Export], wait[Lds]) = (vm, exp, lgkm);
            }
            Opcode::S_WAITCNT_VSCNT if adds_nothing => wait[Store] = count,
            Opcode::S_WAIT_LOADCNT => wait[Load] = count,
            Opcode::S_WAIT_STORECNT => wait[Store] = count,
            Opcode::S_WAIT_DSCNT => wait[Lds] = count,
            Opcode::S_WAIT_KMCNT => wait[Scalar] = count,
            Opcode::S_WAIT_SAMPLECNT => wait[Sample] = count,
            Opcode::S_WAIT_EXPCNT => wait[Export] = count,
            Opcode::S_WAIT_LOADCNT_DSCNT | Opcode::S_WAIT_STORECNT_DSCNT => {
                let CombinedWait { memory, ds } = CombinedWait::unpack(value);
                wait[if inst.opcode == Opcode::S_WAIT_LOADCNT_DSCNT { Load } else { Store }] = memory;
                wait[Lds] = ds;
            }
            _ => return None,
        }
        let limits = Self::limits(target);
        Some(Self(std::array::from_fn(|i| if wait.0[i] < limits.0[i] { wait.0[i] } else { Self::ANY })))
    }

    /// Gives `push` the fewest instructions that wait for this.
    pub(in crate::late) fn encode(mut self, target: &Target, mut push: impl FnMut(Inst)) {
        use Counter::*;
        let wait = |opcode, value: u16| Inst::new(opcode, &[Operand::Imm(value.into())]);
        if target.has(Features::BEFORE_GFX12) {
            let counts = Waitcnt { vm: self[Load], exp: self[Export], lgkm: self[Lds] };
            if counts != Waitcnt::NONE {
                push(wait(Opcode::S_WAITCNT, counts.pack(target)));
            }
            if self[Store] != Self::ANY && target.has(Features::GFX10_PLUS) {
                push(Inst::new(
                    Opcode::S_WAITCNT_VSCNT,
                    &[Reg::NULL.into(), Operand::Imm(self[Store].into())],
                ));
            }
            return;
        }
        for (counter, opcode) in
            [(Load, Opcode::S_WAIT_LOADCNT_DSCNT), (Store, Opcode::S_WAIT_STORECNT_DSCNT)]
        {
            if self[counter] != Self::ANY && self[Lds] != Self::ANY {
                push(wait(opcode, CombinedWait { memory: self[counter], ds: self[Lds] }.pack()));
                (self[counter], self[Lds]) = (Self::ANY, Self::ANY);
            }
        }
        let singles = [
            Opcode::S_WAIT_LOADCNT,
            Opcode::S_WAIT_DSCNT,
            Opcode::S_WAIT_KMCNT,
            Opcode::S_WAIT_EXPCNT,
            Opcode::S_WAIT_SAMPLECNT,
            Opcode::S_WAIT_STORECNT,
        ];
        for (opcode, count) in singles.into_iter().zip(self.0).filter(|&(_, count)| count != Self::ANY) {
            push(wait(opcode, count.into()));
        }
    }
}
