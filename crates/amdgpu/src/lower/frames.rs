//! Prologues and epilogues, and the other code that works on the stack pointer.
//!
//! Saved registers are reached from the stack pointer as it was on entry: a prologue moves it last, and an
//! epilogue puts it back first.

use wavelift_isa::{Features, Opcode as Isa, Operand, Reg};
use wavelift_mir::{Lanes, Phys, RegSet};

use super::spills::{Direction, FrameAddress};
use super::{Writer, physical};
use crate::frame::{FRAME_POINTER, Home, STACK_POINTER, Start};
use crate::machine::hardware;

/// The VGPR that carries SGPRs to memory when none is free.
const BORROWED: Reg = Reg::vgpr(0, 1);

/// The most dwords that one instruction saves.
const WIDEST_SAVE: u8 = 4;

fn register(reg: Phys) -> Operand {
    hardware(reg).into()
}

/// The tuples of a set with their addresses, if it is saved from `first` on.
fn placed(
    set: &RegSet,
    first: FrameAddress,
    widest: u8,
) -> impl Iterator<Item = (Phys, FrameAddress)> + use<> {
    set.runs(widest).scan(first, |next, run| Some((run, std::mem::replace(next, next.plus(run.size.into())))))
}

impl Writer<'_> {
    pub(super) fn prologue(&mut self) {
        let (frame, stack) = (self.frame, register(STACK_POINTER));
        self.bound_lds();
        let [whole, active, homeless] = self.save_areas();
        self.move_homeless(homeless, Direction::Store, &RegSet::EMPTY);
        self.move_vectors(&frame.saves.whole, whole, Lanes::All, Direction::Store, &RegSet::EMPTY);
        self.move_vectors(&frame.saves.active, active, Lanes::Active, Direction::Store, &RegSet::EMPTY);
        self.switch_lanes(Lanes::Active);
        for &(scalar, home) in &frame.saves.scalars {
            self.move_scalar(scalar, home, Direction::Store);
        }

        if let Some(base) = frame.base_pointer {
            self.push(Isa::S_MOV_B32, &[register(base), stack]);
        }
        let pointer = register(FRAME_POINTER);
        if let Some(align) = frame.realignment.map(|align| self.in_stack_units(align)) {
            self.push(Isa::S_ADD_U32, &[pointer, stack, Operand::Imm((align - 1).into())]);
            self.push(Isa::S_AND_B32, &[pointer, pointer, Operand::Imm(align.wrapping_neg().into())]);
        } else if frame.has_frame_pointer {
            self.push(Isa::S_MOV_B32, &[pointer, stack]);
        }
        let size = Operand::Imm(self.in_stack_units(frame.bytes()).into());
        match frame.start {
            _ if !frame.moves_stack || frame.fixed_stack_top().is_some() => {}
            Start::Called if frame.bytes() == 0 => {}
            Start::Called => self.push(Isa::S_ADD_U32, &[stack, stack, size]),
            Start::Launched | Start::Chained => self.push(Isa::S_MOV_B32, &[stack, size]),
        }
    }

    /// Puts back what the prologue saved, but for the active lanes of the registers that the exit has `pinned`.
    pub(super) fn epilogue(&mut self, pinned: &RegSet) {
        let (frame, stack) = (self.frame, register(STACK_POINTER));
        if frame.start == Start::Called && frame.moves_stack {
            let size = Operand::Imm(self.in_stack_units(frame.bytes()).into());
            match frame.entry_stack_pointer() {
                Some(copy) => self.push(Isa::S_MOV_B32, &[stack, register(copy)]),
                None => self.push(Isa::S_SUB_U32, &[stack, stack, size]),
            }
        }
        for &(scalar, home) in frame.saves.scalars.iter().filter(|(scalar, _)| !pinned.overlaps(*scalar)) {
            self.move_scalar(scalar, home, Direction::Load);
        }
        let [whole, active, homeless] = self.save_areas();
        self.move_vectors(&frame.saves.active, active, Lanes::Active, Direction::Load, pinned);
        self.move_homeless(homeless, Direction::Load, pinned);
        self.move_vectors(&frame.saves.whole, whole, Lanes::All, Direction::Load, pinned);
        if frame.saves.whole & *pinned != RegSet::EMPTY {
            self.switch_lanes(Lanes::All);
            let (inactive, exec) = (self.machine.mask_ops().not, physical(self.machine.exec()));
            self.push(inactive, &[exec, self.saved_exec()]);
            let others = RegSet::ALL - *pinned;
            self.move_vectors(&frame.saves.whole, whole, Lanes::All, Direction::Load, &others);
        }
        self.switch_lanes(Lanes::Active);
    }

    /// Before gfx9, M0 bounds every LDS address, and neither a caller nor a callee need leave it unbounded.
    pub(super) fn bound_lds(&mut self) {
        if self.reads_lds_bound {
            self.push(Isa::S_MOV_B32, &[Reg::M0.into(), Operand::Imm(u32::MAX.into())]);
        }
    }

    /// `address = stack pointer`, in bytes for each lane.
    pub(super) fn read_stack_pointer(&mut self, address: Operand) {
        match self.frame.fixed_stack_top() {
            Some(top) => self.push(Isa::S_MOV_B32, &[address, Operand::Imm(top.into())]),
            None => self.shift_by_stack_unit(Isa::S_LSHR_B32, address, register(STACK_POINTER)),
        }
    }

    /// The reverse of [`Self::read_stack_pointer`].
    pub(super) fn write_stack_pointer(&mut self, address: Operand) {
        let stack = register(STACK_POINTER);
        if address.reg().is_some() {
            return self.shift_by_stack_unit(Isa::S_LSHL_B32, stack, address);
        }
        let units = self.in_stack_units(address.imm().unwrap_or(0) as u32);
        self.push(Isa::S_MOV_B32, &[stack, Operand::Imm(units.into())]);
    }

    fn shift_by_stack_unit(&mut self, shift: Isa, to: Operand, from: Operand) {
        match self.in_stack_units(1).ilog2() {
            0 => self.push(Isa::S_MOV_B32, &[to, from]),
            bits => self.push(shift, &[to, from, Operand::Imm(bits.into())]),
        }
    }

    /// A buffer's scalar offset is added after the lanes have been interleaved, so it counts the bytes of all.
    pub(super) fn in_stack_units(&self, bytes: u32) -> u32 {
        if self.target.has(Features::BUFFER_SCRATCH) {
            bytes.wrapping_mul(self.target.lanes())
        } else {
            bytes
        }
    }

    /// Where the whole-wave registers, the other vector registers and the homeless SGPRs are saved.
    fn save_areas(&self) -> [FrameAddress; 3] {
        let (frame, dwords) = (self.frame, |set: &RegSet| set.runs(1).count() as u32);
        let base = (frame.start == Start::Called).then_some(STACK_POINTER);
        let whole = FrameAddress { base, offset: frame.saves_offset };
        let active = whole.plus(dwords(&frame.saves.whole));
        [whole, active, active.plus(dwords(&frame.saves.active))]
    }

    fn move_vectors(
        &mut self,
        set: &RegSet,
        area: FrameAddress,
        lanes: Lanes,
        way: Direction,
        except: &RegSet,
    ) {
        let widest = if *set & *except == RegSet::EMPTY { WIDEST_SAVE } else { 1 };
        for (run, address) in placed(set, area, widest).filter(|&(run, _)| !except.overlaps(run)) {
            self.switch_lanes(lanes);
            self.spill_or_reload(hardware(run), address, way);
        }
    }

    fn move_scalar(&mut self, scalar: Phys, home: Home, way: Direction) {
        match (home, way) {
            (Home::Scalar(other), Direction::Store) => self.copy(hardware(other), register(scalar)),
            (Home::Scalar(other), Direction::Load) => self.copy(hardware(scalar), register(other)),
            (Home::Lane(holder, lane), _) => {
                self.move_lane(register(scalar), register(holder), Operand::Imm(lane.into()), way);
            }
        }
    }

    fn move_homeless(&mut self, area: FrameAddress, way: Direction, except: &RegSet) {
        let homeless = &self.frame.saves.homeless;
        if homeless.is_empty() {
            return;
        }
        self.switch_lanes(Lanes::All);
        self.spill_or_reload(BORROWED, area, Direction::Store);
        for (row, scalars) in (1..).zip(homeless.chunks(self.target.lanes() as usize)) {
            if way == Direction::Load {
                self.spill_or_reload(BORROWED, area.plus(row), way);
            }
            for (lane, &scalar) in (0..).zip(scalars).filter(|&(_, &scalar)| !except.overlaps(scalar)) {
                self.move_lane(register(scalar), BORROWED.into(), Operand::Imm(lane), way);
            }
            if way == Direction::Store {
                self.spill_or_reload(BORROWED, area.plus(row), way);
            }
        }
        self.spill_or_reload(BORROWED, area, Direction::Load);
    }
}
