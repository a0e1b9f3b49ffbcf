//! The rules of every processor, sorted and summed up when the compiler is built.
//!
//! A rule is spread over many cache lines, and a small kernel uses a few dozen. Reading the others would take longer
//! than compiling it, so a row says enough to pass over most of them.

use wavelift_ir::{AddressSpace, Intrinsic};
use wavelift_mir::{Op, Ty};

use super::apply::MOST_ARGS;
use super::{Action, Head, Pattern, Rule, Unit};

const TYPES: usize = Ty::ALL.len();
pub(super) const UNITS: usize = 3;
pub(super) const HEADS: usize = Op::ALL.len() * TYPES + Intrinsic::ALL.len();
/// The most rules for one head and unit.
pub(super) const MOST_ROWS: usize = 48;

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

/// A set of the things that operands can be: constants, or the results of operations. Operations may share a member.
#[derive(Clone, Copy, Default)]
pub(super) struct Sources(u64);

impl Sources {
    pub const CONSTANT: Self = Self(1 << 63);

    pub const fn of(op: Op) -> Self {
        Self(1 << (op as u8 % 63))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

/// A rule with its summary.
pub struct Row<T: 'static> {
    /// The rule.
    pub rule: &'static Rule<T>,
    /// What its patterns ask of the root's operands.
    pub(super) sources: Sources,
    /// The [bit](space_bit) of each of its address spaces.
    pub(super) spaces: u32,
    pub(super) generations: Generations,
    /// Whether it accepts its operation whatever the operands are.
    pub(super) is_total: bool,
}

pub(super) const fn space_bit(space: AddressSpace) -> u32 {
    1u32.unbounded_shl(space.0 as u32)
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
        let (mut sources, mut spaces, mut is_total) = (Sources(0), 0, rule.guards.is_empty());
        each!(pattern in rule.operands => {
            is_total &= matches!(pattern, Pattern::Bind(_));
            sources = sources.union(match *pattern {
                Pattern::Const(_) => Sources::CONSTANT,
                Pattern::Op(op, ..) => Sources::of(op),
                Pattern::Bind(_) | Pattern::Extract(..) => Sources(0),
            });
        });
        each!(space in rule.spaces => {
            assert!(space_bit(*space) != 0, "an address space has too high a number");
            spaces |= space_bit(*space);
        });
        let (mut possibly, mut surely) = (u8::MAX, if rule.requires.is_empty() { u8::MAX } else { 0 });
        each!(step in rule.steps => {
            assert!(step.args.len() <= MOST_ARGS, "a step has too many operands");
            if let Action::Emit(opcode) = step.action && (opcode as usize) < instructions.len() {
                possibly &= instructions[opcode as usize].possibly;
                surely &= instructions[opcode as usize].surely;
            }
        });
        Self { rule, sources, spaces, generations: Generations { possibly, surely }, is_total }
    }
}

impl Head {
    #[inline]
    pub(super) const fn number(self) -> usize {
        match self {
            Head::Op(op, ty) => op as usize * TYPES + ty as usize,
            Head::Intrinsic(intrinsic) => Op::ALL.len() * TYPES + intrinsic as usize,
        }
    }
}

/// Rows by head and by unit, and otherwise in the order in which their rules are written.
pub struct Table<Rows: ?Sized> {
    /// The first row of each head and unit, and then the number of rows.
    starts: [u16; HEADS * UNITS + 1],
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
        assert!(N < 1 << (64 - 2 - MOST_ROWS), "an entry of the index cannot number the rows");
        let starts = next;
        let mut rows = [Row::new(&families[0][0][0], instructions); N];
        each!(family in families => each!(rules in family => each!(rule in rules => {
            rows[next[rank(rule)] as usize] = Row::new(rule, instructions);
            next[rank(rule)] += 1;
        })));
        Self { starts, rows }
    }
}

impl<T> Table<[Row<T>]> {
    /// Every rule.
    pub fn iter(&self) -> impl Iterator<Item = &'static Rule<T>> {
        self.rows.iter().map(|row| row.rule)
    }

    /// The numbers of the rows of one head and unit.
    pub(super) fn numbers(&self, head: Head, unit: Unit) -> std::ops::Range<usize> {
        let rank = head.number() * UNITS + unit as usize;
        self.starts[rank].into()..self.starts[rank + 1].into()
    }

    #[inline]
    pub(super) fn row(&self, number: usize) -> &Row<T> {
        &self.rows[number]
    }
}

impl<T> Clone for Row<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Row<T> {}
