//! What machine-independent passes need to know of the machine.

use crate::{File, Function, Inst, Phys};

/// What a machine instruction demands of the passes that move it and assign its registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Constraints {
    /// A use, by its index among the uses, that must be in the same registers as the first definition.
    pub tied: Option<u8>,
    /// The uses, as a bit for each index, that no definition may overlap.
    pub early_clobber: u16,
    /// It must stay even if nothing reads its results.
    pub side_effects: bool,
    /// Its result depends on which lanes are active, so it must not move to where others are.
    pub convergent: bool,
    /// With only constant operands it gives the same result anywhere, and touches nothing else.
    pub rematerializable: bool,
    /// It reads the condition flag. Only copies, spills and reloads may separate it from the writer.
    pub reads_flag: bool,
    /// It overwrites the condition flag.
    pub writes_flag: bool,
}

/// A target, as machine IR sees it.
pub trait Machine {
    /// The number of lanes in a wave.
    fn lanes(&self) -> u32;

    /// What the number of the first register of a `size`-dword operand must be a multiple of.
    fn alignment(&self, file: File, size: u8) -> u8;

    /// The demands of [`Opcode::Target`](crate::Opcode::Target) with this number.
    fn constraints(&self, opcode: u16) -> Constraints;

    /// The name of a machine opcode in the text form.
    fn opcode_name(&self, opcode: u16) -> &'static str;

    /// The machine opcode with this name.
    fn opcode_named(&self, name: &str) -> Option<u16>;

    /// The registers of [`File::Special`], and any others that have a name of their own.
    fn named_registers(&self) -> &'static [(&'static str, Phys)];

    /// Checks a machine instruction's operands against its definition.
    fn check(&self, function: &Function, inst: Inst) -> Result<(), String>;
}
