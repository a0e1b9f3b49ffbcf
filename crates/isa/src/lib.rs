//! AMDGPU processors and instructions, gfx6 to gfx12: the one table that describes each operation, and the
//! validator, encoder, decoder and printer that read it.
//!
//! This crate is internal to wavelift. Its interface can change in any release.

mod code;
mod constant;
mod features;
mod immediates;
mod info;
mod inst;
mod limits;
mod modifiers;
mod processor;
mod reg;
mod table;
mod target;

pub use code::{Code, Edit};
pub use constant::Type;
pub use features::Features;
pub use immediates::{CombinedWait, DelayAlu, Depctr, HwReg, Waitcnt};
pub use info::{Encoding, Flags, Format, Info, Kind, OperandSpec, Role, Unit};
pub use inst::{Dual, Form, Inst, MAX_OPERANDS, Operand, SymbolKind};
pub use limits::MemoryKind;
pub use modifiers::{Cache, Control, Dpp, Fill, ModifierFlags, Modifiers, OutputModifier, Scope, Select};
pub use processor::{Generation, Processor};
pub use reg::Reg;
pub use table::Opcode;
pub use target::{Os, Setting, Target, TargetError, WaveSize};
