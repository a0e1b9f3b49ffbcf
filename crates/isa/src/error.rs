//! Why an instruction cannot be encoded or decoded.

use std::fmt;

use crate::Opcode;

/// An instruction that the target cannot carry out as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstError {
    /// Its operation.
    pub opcode: Opcode,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with an instruction. Numbers are indexes of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// The processor lacks the operation.
    Unsupported,
    /// The operation lacks this form, or its SDWA or DPP extension.
    NoSuchForm,
    /// The operand is not of a kind that can stand there, in this form.
    WrongKind(u8),
    /// The operand has the wrong number of registers.
    WrongSize(u8),
    /// The operand's registers do not exist, or this form cannot reach them.
    OutOfRange(u8),
    /// The operand's first register is not aligned.
    Misaligned(u8),
    /// The operand differs from the definition that it is tied to.
    NotTied(u8),
    /// The operand overlaps a result that is written early.
    Overlap(u8),
    /// The operand needs a literal, and this form has none or none that can hold it.
    BadLiteral(u8),
    /// The operands need different literals.
    TwoLiterals,
    /// The operands need more SGPRs and literals than the constant bus carries.
    ConstantBus,
    /// The processor lacks this combination of address operands.
    BadAddressing,
    /// The immediate offset is out of range or misaligned.
    BadOffset(i32),
    /// The named modifier or field cannot have this value here.
    BadModifier(&'static str),
    /// The halves of a dual instruction use the same register bank.
    BankConflict,
}

impl fmt::Display for InstError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.opcode)?;
        match self.problem {
            Problem::Unsupported => f.write_str("the processor lacks this operation"),
            Problem::NoSuchForm => f.write_str("the operation has no such form on this processor"),
            Problem::WrongKind(i) => write!(f, "operand {i} is of the wrong kind"),
            Problem::WrongSize(i) => write!(f, "operand {i} has the wrong number of registers"),
            Problem::OutOfRange(i) => write!(f, "operand {i} names a register that is out of reach"),
            Problem::Misaligned(i) => write!(f, "operand {i} is misaligned"),
            Problem::NotTied(i) => write!(f, "operand {i} must be the same registers as the result"),
            Problem::Overlap(i) => write!(f, "operand {i} overlaps the result"),
            Problem::BadLiteral(i) => write!(f, "operand {i} cannot be encoded as a literal"),
            Problem::TwoLiterals => f.write_str("the operands need two different literals"),
            Problem::ConstantBus => f.write_str("too many SGPRs and literals for the constant bus"),
            Problem::BadAddressing => f.write_str("the processor lacks this addressing mode"),
            Problem::BadOffset(offset) => write!(f, "offset {offset} cannot be encoded"),
            Problem::BadModifier(name) => write!(f, "`{name}` cannot have this value here"),
            Problem::BankConflict => f.write_str("both halves of the dual instruction use one register bank"),
        }
    }
}

impl std::error::Error for InstError {}

/// Words that are not an instruction of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeError {
    /// The code ends inside an instruction.
    Truncated,
    /// No operation begins with this word.
    UnknownOpcode(u32),
    /// An operand or modifier of this operation has a reserved or unsupported value.
    BadField(Opcode),
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the code ends inside an instruction"),
            Self::UnknownOpcode(word) => write!(f, "unknown instruction {word:#010x}"),
            Self::BadField(opcode) => write!(f, "{opcode} has a reserved or unsupported operand or modifier"),
        }
    }
}

impl std::error::Error for DecodeError {}
