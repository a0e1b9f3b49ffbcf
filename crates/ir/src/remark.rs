//! What the compiler says about code that it did compile.

use std::fmt;

use crate::{Function, Position, Value};

/// What a [`Remark`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RemarkKind {
    /// A call that was allowed to be a tail call is an ordinary one.
    TailCallDeclined,
    /// An operation runs in a loop, once for each distinct value of an operand that the hardware wants uniform.
    Waterfall,
    /// An operand that must be uniform cannot be shown to be, so that of the first active lane is taken.
    AssumedUniform,
    /// A function uses LDS that no entry point of its module makes room for, and traps there.
    UnallocatedLds,
}

/// A place where the code is right, but slower or larger than its author may expect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    kind: RemarkKind,
    message: String,
    function: String,
    position: Option<Position>,
}

impl Remark {
    /// A remark on an instruction, or else on all of `function`. The message starts in lower case and has no full stop.
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: RemarkKind, function: &Function, value: Option<Value>, message: String) -> Self {
        let position = value.map_or(function.position, |value| function.position_of(value));
        Self { kind, message, function: function.name.clone(), position }
    }

    /// What it is about.
    pub fn kind(&self) -> RemarkKind {
        self.kind
    }

    /// What happened and why, for people to read. The wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The compiled function, into which the operation may have been inlined.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The place of the operation, if the module was read from text.
    pub fn position(&self) -> Option<Position> {
        self.position
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position {
            write!(f, "{position}: ")?;
        }
        write!(f, "in `{}`: {}", self.function, self.message)
    }
}
