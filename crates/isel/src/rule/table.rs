//! The rules of every processor, sorted and summed up when the compiler is built.
//!
//! A rule is spread over many cache lines, and a small kernel uses a few dozen. Reading the others would take longer
//! than compiling it, so a row says enough to pass over most of them.

use wavelift_ir::Intrinsic;
use wavelift_mir::{Op, Ty};

use super::apply::MOST_ARGS;
use super::clues::Clues;
use super::{Action, Head, Pattern, Rule, Source, Spaces, Unit};

const TYPES: usize = Ty::ALL.len();
const UNITS: usize = 3;
const HEADS: usize = Op::ALL.len() * TYPES + Intrinsic::ALL.len();
/// The most rules for one head and unit.
pub(super) const MOST_ROWS: usize = 62;

/// Rules as they are written: tables of them, in groups.
pub type Families<T> = [&'static [&'static [Rule<T>]]];

/// The generations of processors that have a machine instruction, as a bit for each.
#[derive(Clone, Copy)]
pub struct Generations {
    /// Those in which some processor may have it.
    pub possibly: u8,
    /// Those in which every processor has it.
    pub surely: u8,
}

/// How much a rule asks and does.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// It has patterns or guards.
    Partial,
    /// It accepts its operation whatever the operands are.
    Total,
    /// Besides, its output is one instruction that takes them as they are.
    Renames(Renaming),
}

/// The instruction that an operation becomes.
#[derive(Clone, Copy)]
pub(crate) struct Renaming {
    pub opcode: u16,
    pub operands: u8,
    /// The operand that goes to each place, if any moves.
    pub order: Option<[u8; 4]>,
}

/// A rule with its summary.
pub struct Row<T: 'static> {
    /// The rule.
    pub rule: &'static Rule<T>,
    pub(super) needs: Clues,
    pub(super) form: Form,
    pub(super) generations: Generations,
    /// Whether the next row is of the same head and unit.
    pub(super) has_next: bool,
}

/// Runs `$body` for each item of a slice, in a `const fn`.
macro_rules! each {
    ($item:ident in $items:expr => $body:expr) => {{
        let mut items: &[_] = $items;
        while let [$item, later @ ..] = items {
            $body;
            items = later;
        }
    }};
}

impl<T> Row<T> {
    const fn new(rule: &'static Rule<T>, instructions: &[Generations]) -> Self {
        let (mut needs, mut is_total) = (Clues::within(Spaces::named(rule.spaces)), rule.guards.is_empty());
        each!(pattern in rule.operands => {
            is_total &= matches!(pattern, Pattern::Bind(_));
            needs = match *pattern {
                Pattern::Bind(_) | Pattern::Extract(_, Source::OPAQUE, _) => needs,
                Pattern::Const(_) => needs.with(Source::CONSTANT),
                Pattern::Op(op, ..) => needs.with(Source::of(op)),
                Pattern::Extract(_, source, _) => needs.with(source),
            };
        });
        let form = match rule.renames() {
            _ if !is_total => Form::Partial,
            None => Form::Total,
            Some(renaming) => Form::Renames(renaming),
        };
        let (mut possibly, mut surely) = (u8::MAX, if rule.requires.is_empty() { u8::MAX } else { 0 });
        each!(step in rule.steps => {
            assert!(step.args.len() <= MOST_ARGS, "a step has too many operands");
            if let Action::Emit(opcode) = step.action && (opcode as usize) < instructions.len() {
                possibly &= instructions[opcode as usize].possibly;
                surely &= instructions[opcode as usize].surely;
            }
        });
        Self { rule, needs, form, generations: Generations { possibly, surely }, has_next: false }
    }
}

impl Head {
    #[inline]
    const fn number(self) -> usize {
        match self {
            Head::Op(op, ty) => op as usize * TYPES + ty as usize,
            Head::Intrinsic(intrinsic) => Op::ALL.len() * TYPES + intrinsic as usize,
        }
    }
}

/// Rows by head and by unit, and otherwise in the order in which their rules are written.
pub struct Table<Rows: ?Sized> {
    /// The first row of each head and unit, counted from one. It is zero for the many that have none.
    firsts: [u16; HEADS * UNITS],
    rows: Rows,
}

/// The number of rules.
pub const fn count<T>(families: &Families<T>) -> usize {
    let mut count = 0;
    each!(family in families => each!(rules in family => count += rules.len()));
    count
}

impl<T, const N: usize> Table<[Row<T>; N]> {
    /// The table of `N` rules. Machine instructions past the end of `instructions` exist everywhere.
    pub const fn new(families: &Families<T>, instructions: &[Generations]) -> Self {
        const fn rank<T>(rule: &Rule<T>) -> usize {
            rule.head.number() * UNITS + rule.unit as usize
        }
        let mut next = [0u16; HEADS * UNITS + 1];
        each!(family in families => each!(rules in family => each!(rule in rules => next[rank(rule) + 1] += 1)));
        let mut at = 1;
        while at < next.len() {
            assert!(next[at] as usize <= MOST_ROWS, "an operation has too many rules");
            next[at] += next[at - 1];
            at += 1;
        }
        let (mut firsts, mut rows) = ([0; HEADS * UNITS], [Row::new(&families[0][0][0], instructions); N]);
        each!(family in families => each!(rules in family => each!(rule in rules => {
            let (rank, at) = (rank(rule), next[rank(rule)] as usize);
            rows[at] = Row::new(rule, instructions);
            next[rank] += 1;
            match firsts[rank] {
                0 => firsts[rank] = next[rank],
                _ => rows[at - 1].has_next = true,
            }
        })));
        Self { firsts, rows }
    }
}

impl<T> Table<[Row<T>]> {
    /// Every rule.
    pub fn iter(&self) -> impl Iterator<Item = &'static Rule<T>> {
        self.rows.iter().map(|row| row.rule)
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number of the first row of a head and a unit, or zero if there is none.
    #[inline]
    pub(super) fn first(&self, head: Head, unit: Unit) -> usize {
        self.firsts[head.number() * UNITS + unit as usize].into()
    }

    /// The row with this number, counted from one.
    #[inline]
    pub(super) fn row(&self, number: usize) -> &Row<T> {
        &self.rows[number - 1]
    }
}

impl<T> Clone for Row<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Row<T> {}
