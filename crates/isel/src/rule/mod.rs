//! Selection rules: their shape, the [`rules!`](crate::rules) notation, and how one is matched and applied.

mod apply;
mod clues;
mod index;
mod notation;
mod probe;
mod table;

use wavelift_ir::{AddressSpace, Intrinsic};
use wavelift_mir::{Op, Operand, Ty};

pub(crate) use self::apply::{Applier, Bindings, Plan};
pub use self::clues::Source;
pub(crate) use self::clues::Spaces;
pub use self::index::RuleIndex;
pub(crate) use self::probe::Reach;
pub use self::probe::{Node, Probe, Root};
use self::table::Renaming;
pub use self::table::{Families, Generations, Row, Table, count};

/// Who carries out the instructions of a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// The scalar unit, once for the wave.
    Scalar,
    /// The scalar unit, leaving a `Bool` result in the condition flag.
    Flag,
    /// The vector unit, for each lane.
    #[default]
    Vector,
}

/// The operation that a rule selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// A generic operation on one type.
    Op(Op, Ty),
    /// An intrinsic.
    Intrinsic(Intrinsic),
}

/// A name in a rule. Names are told apart by their first letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(u8);

impl Var {
    const COUNT: usize = 26;

    /// The variable with this lower-case name.
    pub const fn named(name: &str) -> Self {
        assert!(name.as_bytes()[0].is_ascii_lowercase());
        Var(name.as_bytes()[0] - b'a')
    }
}

/// Takes an operand apart, such as an address into a base and an offset, or declines it.
pub type Extractor<T> = fn(&Probe<T>, Operand) -> Option<[Operand; 3]>;

/// What an operand must look like.
pub enum Pattern<T: 'static> {
    /// Anything.
    Bind(Var),
    /// This constant.
    Const(u64),
    /// The result of this operation, which has no other use.
    Op(Op, Ty, &'static [Pattern<T>]),
    /// Whatever the extractor accepts, with a pattern for each of the parts that it gives. Unless the source
    /// is opaque, the extractor is sure to decline operands from any other.
    Extract(Extractor<T>, Source, &'static [Pattern<T>]),
}

/// An operand of a step.
pub enum Arg<T> {
    /// A variable.
    Var(Var),
    /// One dword of a variable.
    Dword(Var, u8),
    /// The 16 bits of a constant variable that start at this bit.
    Half(Var, u8),
    /// A float variable, negated by a source modifier.
    Negated(Var),
    /// A constant.
    Const(u64),
    /// Something of the target's, such as EXEC.
    Target(fn(&T) -> Operand),
}

/// Where a value goes in an instruction's modifiers.
#[derive(Clone, Copy)]
pub enum Field {
    /// The address offset.
    Offset,
    /// The bits from this one up.
    Bits(u32),
}

/// What a step does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// A machine instruction.
    Emit(u16),
    /// A copy.
    Copy,
    /// A tuple of the arguments.
    Collect,
    /// Whatever puts the uniform `Bool` argument in the condition flag.
    SetFlag,
}

/// One instruction of a rule's output.
pub struct Step<T: 'static> {
    /// Names for its results. The results of the last step are those of the selected operation.
    pub results: &'static [Var],
    /// What it does.
    pub action: Action,
    /// Its uses.
    pub args: &'static [Arg<T>],
    /// Its modifiers.
    pub fields: &'static [(Field, Arg<T>)],
}

/// A way to carry out an operation. It applies on the processors that have all of its instructions.
pub struct Rule<T: 'static> {
    /// Who carries it out.
    pub unit: Unit,
    /// The operation.
    pub head: Head,
    /// A pattern for each of the operation's operands.
    pub operands: &'static [Pattern<T>],
    /// The address spaces that a memory operation may be in; empty for other operations.
    pub spaces: &'static [AddressSpace],
    /// What else the processor must satisfy.
    pub requires: &'static [fn(&T) -> bool],
    /// What else the operation must satisfy.
    pub guards: &'static [fn(&Probe<T>) -> bool],
    /// The output.
    pub steps: &'static [Step<T>],
    /// The rule as it is written, for reports.
    pub text: &'static str,
}

impl<T> Rule<T> {
    /// The instruction that is all its output, if that takes each of the operation's operands once, as it is.
    const fn renames(&self) -> Option<Renaming> {
        let [Step { action: Action::Emit(opcode), args, fields: [], .. }] = self.steps else { return None };
        let (mut order, mut taken, mut at) = ([0, 1, 2, 3], 0, 0);
        if args.len() != self.operands.len() || args.len() > order.len() {
            return None;
        }
        while at < args.len() {
            let Some(from) = self.operand_named_by(&args[at]) else { return None };
            (order[at], taken) = (from as u8, taken | 1 << from);
            at += 1;
        }
        let order = if matches!(order, [0, 1, 2, 3]) { None } else { Some(order) };
        if taken == (1 << at) - 1 {
            Some(Renaming { opcode: *opcode, operands: at as u8, order })
        } else {
            None
        }
    }

    const fn operand_named_by(&self, arg: &Arg<T>) -> Option<usize> {
        let mut at = 0;
        while at < self.operands.len() {
            if let (Pattern::Bind(Var(bound)), Arg::Var(Var(named))) = (&self.operands[at], arg)
                && *bound == *named
            {
                return Some(at);
            }
            at += 1;
        }
        None
    }
}
