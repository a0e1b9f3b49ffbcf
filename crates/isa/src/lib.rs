//! AMDGPU processors and instructions, gfx6 to gfx12: the one table that describes each operation, and the
//! validator, encoder, decoder and printer that read it.
//!
//! This crate is internal to wavelift. Its interface can change in any release.

mod availability;
mod check;
mod code;
mod codes;
mod constant;
mod decode;
mod dual;
mod encode;
mod error;
mod features;
mod fields;
mod form;
mod graphics;
mod image;
mod immediates;
mod info;
mod inst;
mod layout;
mod limits;
mod modifiers;
mod print;
mod processor;
mod reg;
mod shrink;
mod table;
mod target;
mod template;

pub use availability::Availability;
pub use code::{Code, Edit};
pub use constant::Type;
pub use decode::{Decoded, Decoder};
pub use encode::{Fixup, check, encode};
pub use error::{DecodeError, InstError, Problem};
pub use features::Features;
pub use graphics::{Attribute, ExportFlags, ExportTarget};
pub use image::{Dim, Image, ImageFlags, Sampling, Scattered};
pub use immediates::{CombinedWait, DelayAlu, Depctr, HwReg, Waitcnt};
pub use info::{Encoding, Flags, Format, Info, Kind, OperandSpec, Role, Unit};
pub use inst::{Dual, Form, Inst, MAX_OPERANDS, Operand, SymbolKind};
pub use limits::MemoryKind;
pub use modifiers::{Cache, Control, Dpp, Fill, ModifierFlags, Modifiers, OutputModifier, Scope, Select};
pub use print::{Names, Numbered, print};
pub use processor::{Generation, Processor};
pub use reg::Reg;
pub use shrink::shrink;
pub use table::Opcode;
pub use target::{Os, Setting, Target, TargetError, WaveSize};
pub use template::Encoder;
