//! Stack frames: the registers that they set aside, what a function saves, and where everything lies.
//!
//! The stack grows upward. A called function finds its stack arguments at the stack pointer, and lays out:
//!
//! ```text
//! stack arguments | objects | spills | padding for realignment | saved registers | dynamic objects
//! ```
//!
//! Machine IR names neither the return address nor any real stack register. It uses stand-ins, which a
//! [`Frame`] resolves once registers have been assigned.

mod addresses;
mod layout;
mod saves;

use wavelift_ir::Attributes;
use wavelift_isa::Features;
use wavelift_mir::{File, Function, Opcode, Phys, RegSet};
use wavelift_regalloc::Options;

pub use self::addresses::{incoming, object, outgoing, reserve_arguments, temporary};
pub use self::layout::Frame;
pub(crate) use self::layout::largest_frame;
pub(crate) use self::saves::{Home, Saves};
use crate::Amdgpu;

const fn sgprs(index: u16, size: u8) -> Phys {
    Phys { file: File::Scalar, index, size }
}

/// Where a called function finds the descriptor of scratch memory, on processors that need one.
pub const CALL_DESCRIPTOR: Phys = sgprs(0, 4);
/// The same for a chain function.
pub const CHAIN_DESCRIPTOR: Phys = sgprs(48, 4);
/// Where a tail call's target must be: no convention passes anything there, and no epilogue restores it.
pub const TAIL_TARGET: Phys = sgprs(44, 2);
/// The SGPRs to keep back from the allocator for long branches, saved EXEC, swaps and far spills.
pub const SPARE_SGPRS: u32 = 3;

pub(crate) const RETURN_ADDRESS: Phys = sgprs(30, 2);
pub(crate) const STACK_POINTER: Phys = sgprs(32, 1);
pub(crate) const FRAME_POINTER: Phys = sgprs(33, 1);
/// The usual base pointer, and one that every convention preserves.
const BASE_POINTERS: [Phys; 2] = [sgprs(34, 1), sgprs(64, 1)];
/// The spare SGPRs of a called function, which no convention makes it save.
const CALLED_SPARES: Phys = sgprs(40, SPARE_SGPRS as u8);

/// Stands for the register from which a called function's slots are reached.
pub(crate) const SLOT_BASE: Phys = Phys { file: File::Special, index: 4, size: 1 };
/// Stands for the register that has the stack pointer as the function found it.
pub(crate) const ARGUMENT_BASE: Phys = Phys { file: File::Special, index: 5, size: 1 };

/// What the stack pointer is always a multiple of, in bytes for each lane.
pub(crate) const STACK_ALIGN: u32 = 16;

/// How a function gets control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// From the hardware, as a kernel or a shader. Its frame starts at address zero.
    Launched,
    /// By a call, with a stack and a return address.
    Called,
    /// By a chain jump. Its frame starts at address zero, but inactive lanes may hold values.
    Chained,
}

/// Which called functions keep a frame pointer that they could do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePointer {
    /// None.
    WhereNeeded,
    /// Those that make calls.
    NonLeaf,
    /// All.
    Always,
}

const VGPRS: u16 = 256;

/// What frame lowering needs to know of a function's calling convention.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// How the function gets control.
    pub start: Start,
    /// The registers that it must hand on unchanged, except where an exit pins them.
    pub preserved: RegSet,
    /// Where the descriptor of scratch memory is, on processors that need one.
    pub descriptor: Phys,
    /// When it keeps a frame pointer.
    pub frame_pointer: FramePointer,
    /// The VGPRs that it is sure to be given.
    pub vgprs: u16,
}

/// What a call overwrites if its callee preserves `preserved`.
pub fn call_clobbers(preserved: &RegSet) -> RegSet {
    let mut clobbers = RegSet::ALL - *preserved - RegSet::from_iter([STACK_POINTER, FRAME_POINTER]);
    clobbers.insert(RETURN_ADDRESS);
    clobbers
}

impl Convention {
    /// For a kernel or a shader.
    pub fn launched() -> Self {
        let (preserved, frame_pointer) = (RegSet::EMPTY, FramePointer::WhereNeeded);
        Self { start: Start::Launched, preserved, descriptor: CALL_DESCRIPTOR, frame_pointer, vgprs: VGPRS }
    }

    /// For a function that is called.
    pub fn called(preserved: RegSet, attributes: &Attributes) -> Self {
        let frame_pointer = match attributes.get("frame-pointer") {
            Some("all") => FramePointer::Always,
            Some("non-leaf" | "non-leaf-no-reserve") => FramePointer::NonLeaf,
            _ => FramePointer::WhereNeeded,
        };
        Self { start: Start::Called, preserved, frame_pointer, ..Self::launched() }
    }

    /// For a chain function.
    pub fn chained(preserved: RegSet) -> Self {
        Self { start: Start::Chained, preserved, descriptor: CHAIN_DESCRIPTOR, ..Self::launched() }
    }

    /// Tells the allocator which registers the frame of `function` needs, and which it would have to save.
    pub fn restrict(&self, machine: &Amdgpu, function: &Function, options: &mut Options) {
        let needs = Needs::of(function, self);
        let mut reserve = |reg: Phys, wanted: bool| options.reserved.extend(wanted.then_some(reg));
        let by_buffer = machine.has(Features::BUFFER_SCRATCH);
        reserve(self.descriptor, by_buffer);
        reserve(CALL_DESCRIPTOR, by_buffer && needs.calls);
        reserve(CHAIN_DESCRIPTOR, by_buffer && needs.chains);
        reserve(STACK_POINTER, needs.moves_stack || self.start == Start::Called);
        if self.start == Start::Called {
            options.reserved.extend([RETURN_ADDRESS, FRAME_POINTER, CALLED_SPARES]);
            options.reserved.extend(needs.base_pointer());
        }
        options.costly = self.preserved;
    }
}

/// What a function's code asks of its frame. Allocation changes none of it.
struct Needs {
    calls: bool,
    chains: bool,
    /// Whether the stack pointer has to lie above the frame.
    moves_stack: bool,
    /// The alignment of the slots, if the stack pointer does not have it.
    realignment: Option<u32>,
    /// What calls and inline assembly overwrite.
    clobbered: RegSet,
    /// The registers that every exit pins, if there is an exit.
    handed_on: Option<RegSet>,
}

impl Needs {
    fn of(function: &Function, convention: &Convention) -> Self {
        let alignment = function.slots.values().map(|slot| slot.align).max();
        let realignment = alignment.filter(|&align| align > STACK_ALIGN && convention.start == Start::Called);
        let (mut calls, mut chains, mut clobbered, mut handed_on) = (false, false, RegSet::EMPTY, None);
        if function.has_contracts() || convention.start != Start::Launched {
            for &inst in function.blocks.values().flat_map(|block| &block.insts) {
                let (opcode, contract) = (function[inst].opcode, function.contract(function[inst].modifiers));
                calls |= opcode == Opcode::Call;
                chains |= opcode == Opcode::Chain;
                if opcode.is_exit() {
                    let pinned = contract.map_or(RegSet::EMPTY, |contract| contract.pinned());
                    handed_on = Some(handed_on.map_or(pinned, |others| others & pinned));
                } else if let Some(contract) = contract {
                    clobbered = clobbered | *contract.clobbers;
                }
            }
        }
        Needs {
            calls,
            chains,
            moves_stack: calls || function.has_dynamic_stack,
            realignment,
            clobbered,
            handed_on,
        }
    }

    /// The register that remembers the stack pointer where the frame pointer is at no fixed distance from it.
    fn base_pointer(&self) -> Option<Phys> {
        let [usual, other] = BASE_POINTERS;
        let register = if self.clobbered.overlaps(usual) { other } else { usual };
        (self.realignment.is_some() && self.moves_stack).then_some(register)
    }
}
