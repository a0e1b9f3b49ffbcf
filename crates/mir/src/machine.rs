//! What machine-independent passes need to know of the machine.

use crate::{File, Function, Inst, Opcode, Operand, Phys};

/// What a machine instruction demands of the passes that move it and assign its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraints {
    /// A use, by its index among the uses, that must be in the same registers as the first definition.
    pub tied: Option<u8>,
    /// It has a shorter form if its last use is in the same registers as the first definition.
    pub accumulates: bool,
    /// The uses, as a bit for each index, that no definition may overlap.
    pub early_clobber: u8,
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

impl Constraints {
    /// No demands.
    pub const NONE: Self = Self {
        tied: None,
        accumulates: false,
        early_clobber: 0,
        side_effects: false,
        convergent: false,
        rematerializable: false,
        reads_flag: false,
        writes_flag: false,
    };

    /// Whether no definition may overlap the use with this index.
    #[inline]
    pub fn clobbers(self, index: usize) -> bool {
        index < 8 && self.early_clobber >> index & 1 != 0
    }
}

/// A use that must be in the same registers as its instruction's first definition.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// Its index among the uses.
    pub index: usize,
    /// The use.
    pub value: Operand,
    /// The definition.
    pub def: Operand,
    /// The other uses that may be read from the definition's registers if they repeat `value`.
    sharers: u8,
}

impl Tie {
    /// Whether a use is read from the definition's registers: the tied use, or a repeat of it.
    #[inline]
    pub fn covers(self, index: usize, operand: Operand) -> bool {
        index == self.index || index < 8 && self.sharers >> index & 1 != 0 && operand == self.value
    }
}

impl Function {
    /// What an instruction demands. Only machine instructions demand anything.
    #[inline]
    pub fn constraints(&self, machine: &(impl Machine + ?Sized), inst: Inst) -> Constraints {
        match self[inst].opcode {
            Opcode::Target(opcode) => *machine.constraints(opcode),
            _ => Constraints::NONE,
        }
    }

    /// An instruction's tie, unless either end of it is left out.
    #[inline(always)]
    pub fn tie(&self, inst: Inst, constraints: Constraints) -> Option<Tie> {
        let index = usize::from(constraints.tied?);
        let (value, def) = (*self.uses(inst).get(index)?, *self.defs(inst).first()?);
        let same_bank = self.bank(value).is_some_and(|bank| Some(bank) == self.bank(def));
        let sharers = if same_bank { !constraints.early_clobber } else { 0 };
        (value != Operand::Off && def != Operand::Off).then_some(Tie { index, value, def, sharers })
    }
}

/// A target, as machine IR sees it.
pub trait Machine {
    /// The number of lanes in a wave.
    fn lanes(&self) -> u32;

    /// What the number of the first register of a `size`-dword operand must be a multiple of.
    fn alignment(&self, file: File, size: u8) -> u8;

    /// The demands of [`Opcode::Target`](crate::Opcode::Target) with this number.
    fn constraints(&self, opcode: u16) -> &'static Constraints;

    /// The name of a machine opcode in the text form.
    fn opcode_name(&self, opcode: u16) -> &'static str;

    /// The machine opcode with this name.
    fn opcode_named(&self, name: &str) -> Option<u16>;

    /// The registers of [`File::Special`], and any others that have a name of their own.
    fn named_registers(&self) -> &'static [(&'static str, Phys)];

    /// Checks a machine instruction's operands against its definition.
    fn check(&self, function: &Function, inst: Inst) -> Result<(), String>;
}
