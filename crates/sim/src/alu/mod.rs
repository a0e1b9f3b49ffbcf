//! What each arithmetic operation computes for one lane, the same on the scalar and the vector unit.
//!
//! The tables are keyed by the [stem](Name::stem) of the name, so one row serves every width, and its
//! packed and scalar forms too.

mod compare;
mod division;
mod float;
mod integer;

use wavelift_isa::OutputModifier;

pub(crate) use self::float::{max_number, min_number};
use crate::float::{Format, Mode, Rounding};
use crate::name::{Name, Number};

/// How the result comes about.
#[derive(Clone, Copy)]
enum Formula {
    /// Exactly; it then wraps, or saturates with `clamp`.
    Int(fn(&Inputs<'_>) -> i128),
    /// In `f64`; it is then rounded, or truncated and saturated for an integer result.
    Float(fn(&Inputs<'_>) -> f64),
    /// There is only a flag.
    Test(fn(&Inputs<'_>) -> bool),
    /// There is only a flag, which is set for these [outcomes](compare) of a comparison.
    Compare(u8),
}

/// One row of a table.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    formula: Formula,
    /// SCC or the carry, from the exact integer result.
    flag: fn(&Inputs<'_>, i128) -> bool,
}

impl Operation {
    /// Finds the operation with this stem.
    pub fn find(stem: &str, name: &Name) -> Option<Self> {
        let floats = name.types.iter().any(|number| number.format().is_some());
        let arithmetic = || if floats { float::find(stem) } else { integer::find(stem) };
        compare::find(stem).or_else(arithmetic)
    }

    /// Whether the result is the flag alone.
    pub fn is_test(self) -> bool {
        matches!(self.formula, Formula::Test(_) | Formula::Compare(_))
    }

    fn new(formula: Formula) -> Self {
        Self { formula, flag: |x, result| x.op.result.int(result as u64) != 0 }
    }

    fn flagging(self, flag: fn(&Inputs<'_>, i128) -> bool) -> Self {
        Self { flag, ..self }
    }
}

fn int(formula: fn(&Inputs<'_>) -> i128) -> Operation {
    Operation::new(Formula::Int(formula))
}

fn float(formula: fn(&Inputs<'_>) -> f64) -> Operation {
    Operation::new(Formula::Float(formula))
}

/// An operation with the types and modifiers of one instruction.
pub(crate) struct Arithmetic {
    pub operation: Operation,
    pub sources: [Number; 3],
    pub result: Number,
    pub clamp: bool,
    pub omod: OutputModifier,
    pub truth_table: u8,
    /// On gfx12, which has no IEEE and DX10 clamp bits.
    pub fixed_modes: bool,
}

impl Arithmetic {
    /// The result and the flag for three sources and an incoming flag.
    #[inline]
    pub fn apply(&self, [a, b, c, flag]: [u64; 4], lane: usize, mode: Mode) -> (u64, bool) {
        let x = Inputs { bits: [a, b, c], flag: flag != 0, lane, mode, op: self };
        match self.operation.formula {
            Formula::Int(formula) => {
                let exact = formula(&x);
                let result = if self.clamp { self.result.saturate(exact) } else { exact };
                (result as u64, (self.operation.flag)(&x, exact))
            }
            Formula::Float(formula) => (self.finish(formula(&x), mode), (self.operation.flag)(&x, 0)),
            Formula::Test(test) => (0, test(&x)),
            Formula::Compare(outcomes) => (0, compare::outcome(&x) & outcomes != 0),
        }
    }

    #[inline]
    fn finish(&self, mut value: f64, mode: Mode) -> u64 {
        let Number::Float(format) = self.result else { return self.result.saturate(value as i128) as u64 };
        // The hardware ignores an output modifier that could break IEEE rules.
        let scales = || self.fixed_modes || !mode.has(Mode::IEEE) && !mode.keeps_denormal_results(format);
        if self.omod != OutputModifier::None && scales() {
            value = value * [1.0, 2.0, 4.0, 0.5][self.omod as usize] + 0.0;
        }
        if self.clamp && (!value.is_nan() || self.fixed_modes || mode.has(Mode::DX10_CLAMP)) {
            value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        }
        mode.write(format, value)
    }

    /// Whether the result would depend on a rounding direction that is not modelled: any but the nearest,
    /// in `f64` arithmetic.
    pub fn needs_directed_f64(&self, mode: Mode) -> bool {
        mode.rounding(Format::F64) != Rounding::NearestEven
            && matches!(self.operation.formula, Formula::Float(_))
            && [self.result, self.sources[0]] == [Number::Float(Format::F64); 2]
    }
}

/// What a formula sees.
struct Inputs<'a> {
    /// The sources after their modifiers, at the full width of their operands.
    bits: [u64; 3],
    /// SCC, or this lane's bit of a mask.
    flag: bool,
    lane: usize,
    mode: Mode,
    op: &'a Arithmetic,
}

impl Inputs<'_> {
    #[inline]
    fn a(&self) -> i128 {
        self.op.sources[0].int(self.bits[0])
    }

    #[inline]
    fn b(&self) -> i128 {
        self.op.sources[1].int(self.bits[1])
    }

    #[inline]
    fn c(&self) -> i128 {
        self.op.sources[2].int(self.bits[2])
    }

    #[inline]
    fn real(&self, index: usize, mode: Mode) -> f64 {
        match self.op.sources[index] {
            Number::Float(format) => mode.read(format, self.bits[index]),
            int => int.int(self.bits[index]) as i64 as f64,
        }
    }

    #[inline]
    fn x(&self) -> f64 {
        self.real(0, self.mode)
    }

    #[inline]
    fn y(&self) -> f64 {
        self.real(1, self.mode)
    }

    #[inline]
    fn z(&self) -> f64 {
        self.real(2, self.mode)
    }

    /// The format of the first source.
    fn format(&self) -> Format {
        self.op.sources[0].format().unwrap_or(Format::F32)
    }

    /// The width of the first source.
    fn width(&self) -> u32 {
        self.op.sources[0].width()
    }

    /// The pairs of elements that fill the first two 32-bit sources.
    fn elements(&self) -> impl Iterator<Item = (f64, f64)> {
        let element = |index: usize, at: u32| self.op.sources[index].real(self.bits[index] >> at);
        (0..32).step_by(self.width() as usize).map(move |at| (element(0, at), element(1, at)))
    }

    fn dot_product(&self) -> f64 {
        self.elements().map(|(a, b)| a * b).sum()
    }
}
