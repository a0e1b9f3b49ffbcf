//! Why a program cannot be written out.

use std::fmt;

/// A problem with one symbol of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The symbol's name.
    pub symbol: String,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The name is empty, holds a NUL, or belongs to the assembler.
    BadName,
    /// Another symbol or a kernel descriptor has the same name.
    DuplicateName,
    /// It is a kernel, and the target's runtime is not amdhsa.
    KernelOutsideHsa,
    /// It needs more of something than the target or the format has.
    TooLarge {
        /// The resource, in the plural.
        what: &'static str,
        /// How much it needs.
        needed: u64,
        /// How much there is.
        limit: u64,
    },
    /// The description breaks a rule of [`Program`](crate::Program): a fault of the compiler.
    Malformed(&'static str),
    /// An instruction cannot be encoded, for the reason given: a fault of the compiler.
    Encoding(String),
}

impl Problem {
    pub(crate) fn of(self, symbol: &str) -> Error {
        Error { symbol: symbol.to_owned(), problem: self }
    }

    /// Fails when `needed` exceeds `limit`.
    pub(crate) fn at_most(
        what: &'static str,
        needed: impl Into<u64>,
        limit: impl Into<u64>,
    ) -> Result<(), Self> {
        let (needed, limit) = (needed.into(), limit.into());
        if needed > limit { Err(Self::TooLarge { what, needed, limit }) } else { Ok(()) }
    }

    /// Fails with `fault` unless `holds`.
    pub(crate) fn require(holds: bool, fault: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Malformed(fault)) }
    }
}

impl Error {
    /// Whether the compiler is at fault, and not its input.
    pub fn is_internal(&self) -> bool {
        matches!(self.problem, Problem::Malformed(_) | Problem::Encoding(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ", self.symbol.escape_debug())?;
        match &self.problem {
            Problem::BadName => f.write_str("cannot be the name of a symbol"),
            Problem::DuplicateName => f.write_str("is the name of two symbols"),
            Problem::KernelOutsideHsa => f.write_str("is a kernel, which needs the amdhsa triple"),
            Problem::TooLarge { what, needed, limit } => {
                write!(f, "needs {needed} {what}, and the limit is {limit}")
            }
            Problem::Malformed(fault) => write!(f, "has {fault}"),
            Problem::Encoding(reason) => write!(f, "cannot be encoded: {reason}"),
        }
    }
}

impl std::error::Error for Error {}
