//! Machine IR for wavelift. This crate is internal: its interface may change in any release.
//!
//! A [`Function`] stays in SSA form until registers are assigned, and its blocks are numbered in layout
//! order: topologically but for back edges, with each loop a contiguous run from header to latch.
//!
//! It has two control-flow graphs over those blocks. One lane follows [`Graph::Lane`], which is the source
//! program's. The wave follows [`Graph::Wave`], which visits both sides of a divergent branch. A register's
//! [`Bank`] says on which graph its value lives. The two are the same until EXEC is made explicit.
//!
//! The crate knows no AMDGPU opcode; a [`Machine`] describes those.

mod contract;
mod convergence;
mod editor;
mod function;
mod generic;
mod indexes;
mod inst;
mod intervals;
mod loop_ranges;
mod machine;
mod operand;
mod text;
mod verify;

pub use contract::{Contract, RegSet};
pub use convergence::{Token, TokenKind};
pub use editor::{Editor, Place};
pub use function::{Block, BlockData, Function, Graph, Slot, SlotData, Stage};
pub use generic::{Op, Ty};
pub use indexes::{Point, SlotIndexes};
pub use inst::{Inst, InstData, Lanes, Memory, Modifiers, Opcode};
pub use intervals::{Fixed, LiveIntervals, Part, Segment};
pub use loop_ranges::{LoopRange, LoopRanges};
pub use machine::{Constraints, Machine, Tie};
pub use operand::{Bank, File, Imm, Operand, Phys, Reg, RegData, VReg};
pub use text::ParseError;
pub use verify::VerifyError;
