//! Inline assembly whose text does nothing, so that all it says is where values must be.

use std::sync::Arc;

use crate::{Aggregate, Error, Function, Op, Result, Type, Types, Value};

/// A set of registers that a constraint can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterFile {
    /// `s`.
    Scalar,
    /// `v`, and `r`.
    Vector,
    /// `a`.
    Accumulator,
}

/// Registers that a constraint names between braces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Registers {
    /// The first of consecutive numbered registers, and how many there are.
    Numbered(RegisterFile, u16, u16),
    /// A scalar register with a name of its own, such as `vcc`.
    Named(Box<str>),
}

/// Where an operand of inline assembly is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// In any registers of a file.
    Any(RegisterFile),
    /// In these registers.
    Fixed(Registers),
    /// In the text, which does not look at it.
    Immediate,
}

impl Location {
    /// The file that holds the operand.
    pub fn file(&self) -> Option<RegisterFile> {
        match *self {
            Self::Any(file) | Self::Fixed(Registers::Numbered(file, ..)) => Some(file),
            Self::Fixed(Registers::Named(_)) => Some(RegisterFile::Scalar),
            Self::Immediate => None,
        }
    }
}

/// A result of inline assembly.
#[derive(Clone, Debug)]
pub struct AssemblyOutput {
    /// Where it is.
    pub location: Location,
    /// The input that is in the same registers, and so is its value.
    pub input: Option<usize>,
}

/// A piece of inline assembly.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The text, as it was written.
    pub text: String,
    /// The constraints, as they were written.
    pub constraints: String,
    /// Whether it is marked `sideeffect`.
    pub has_side_effects: bool,
    /// Whether it clobbers memory.
    pub clobbers_memory: bool,
    /// The operand of each `s_nop` in the text.
    pub nops: Vec<u16>,
    /// Its results. Several are the members of a struct.
    pub outputs: Vec<AssemblyOutput>,
    /// Where its arguments are.
    pub inputs: Vec<Location>,
    /// The registers that no value may be kept in across it.
    pub clobbers: Vec<Registers>,
}

impl Assembly {
    /// Reads LLVM's form of the text and of the constraints.
    pub fn new(text: &str, constraints: &str, has_side_effects: bool) -> Result<Self> {
        let nops = text.lines().filter_map(nop).collect::<Result<_>>()?;
        let mut assembly = Self {
            text: text.into(),
            constraints: constraints.into(),
            has_side_effects,
            nops,
            ..Self::default()
        };
        for constraint in constraints.split(',').map(str::trim).filter(|_| !constraints.trim().is_empty()) {
            assembly
                .add(constraint)
                .map_err(|error| error.context(format_args!("the constraint `{constraint}`")))?;
        }
        Ok(assembly)
    }

    /// The type of each output, if `result` has as many.
    pub fn output_types<'a>(&self, types: &'a Types, result: &'a Type) -> Option<&'a [Type]> {
        match (self.outputs.len(), types.aggregate(*result)) {
            (0, _) => (*result == Type::VOID).then_some(&[]),
            (1, _) => (*result != Type::VOID).then_some(std::slice::from_ref(result)),
            (count, Some(Aggregate::Struct { fields, .. })) => (fields.len() == count).then_some(fields),
            _ => None,
        }
    }

    /// Checks the types of `call`, which runs this.
    pub(crate) fn check(&self, types: &Types, function: &Function, call: Value) -> Result<()> {
        let (result, arguments) = (function.ty(call), function.arguments(call));
        let Some(outputs) =
            self.output_types(types, &result).filter(|_| arguments.len() == self.inputs.len())
        else {
            let (inputs, outputs) = (self.inputs.len(), self.outputs.len());
            return Err(Error::invalid(format!(
                "the constraints ask for {inputs} inputs and {outputs} outputs"
            )));
        };
        let mut all = arguments.iter().map(|&argument| function.ty(argument)).chain(outputs.iter().copied());
        if let Some(ty) = all.find(|ty| !ty.is_primitive() || ty.bits() > 1024) {
            return Err(Error::unsupported(format!(
                "`{}` does not fit a tuple of registers",
                types.display(ty)
            )));
        }
        Ok(())
    }

    fn add(&mut self, constraint: &str) -> Result<()> {
        if let Some(name) = constraint.strip_prefix('~') {
            match braced(name).ok_or_else(|| Error::invalid("a clobber names a register between braces"))? {
                "memory" => self.clobbers_memory = true,
                name => self.clobbers.push(registers(name)),
            }
        } else if let Some(codes) = constraint.strip_prefix('=') {
            let location = Some(location(codes)?).filter(|location| *location != Location::Immediate);
            if !self.inputs.is_empty() {
                return Err(Error::invalid("the outputs come before the inputs"));
            }
            let location = location.ok_or_else(|| Error::invalid("an output needs a register"))?;
            self.outputs.push(AssemblyOutput { location, input: None });
        } else if let Ok(number) = constraint.parse::<usize>() {
            let output = self.outputs.get_mut(number).filter(|output| output.input.is_none());
            let output = output.ok_or_else(|| Error::invalid("there is no such output to tie"))?;
            output.input = Some(self.inputs.len());
            self.inputs.push(output.location.clone());
        } else {
            let location = location(constraint)?;
            let mut outputs = self.outputs.iter_mut().filter(|_| matches!(location, Location::Fixed(_)));
            if let Some(output) = outputs.find(|output| output.location == location) {
                output.input = Some(self.inputs.len());
            }
            self.inputs.push(location);
        }
        Ok(())
    }
}

/// The operand of a line that is an `s_nop`, or nothing if the line is blank or a comment.
fn nop(line: &str) -> Option<Result<u16>> {
    let code = line.split(';').next()?.split("//").next()?.trim();
    let count = match code.split_once(char::is_whitespace) {
        _ if code.is_empty() || code.starts_with('#') => return None,
        Some(("s_nop", count)) => {
            let count = count.trim();
            count.strip_prefix("0x").map_or(count.parse(), |digits| u16::from_str_radix(digits, 16)).ok()
        }
        _ => None,
    };
    let refusal =
        || format!("the inline assembly `{code}` is not supported: only comments and `s_nop N` are");
    Some(count.ok_or_else(|| Error::unsupported(refusal())))
}

fn braced(codes: &str) -> Option<&str> {
    Some(codes.split_once('{')?.1.split_once('}')?.0)
}

/// Of several codes, named registers win, and then the first that is known.
fn location(codes: &str) -> Result<Location> {
    let of_letter = |letter| match letter {
        'r' => Some(Location::Any(RegisterFile::Vector)),
        'i' | 'n' | 'X' | 'I' | 'J' | 'B' | 'C' => Some(Location::Immediate),
        _ => file(letter).map(Location::Any),
    };
    let location = match braced(codes) {
        _ if codes.contains('*') => None,
        Some(name) => Some(Location::Fixed(registers(name))),
        None if codes.contains("^VA") => Some(Location::Any(RegisterFile::Vector)),
        None => codes.chars().find_map(of_letter),
    };
    location.ok_or_else(|| Error::unsupported("it is not supported"))
}

fn file(letter: char) -> Option<RegisterFile> {
    match letter {
        's' => Some(RegisterFile::Scalar),
        'v' => Some(RegisterFile::Vector),
        'a' => Some(RegisterFile::Accumulator),
        _ => None,
    }
}

/// `v3`, `s[4:7]`, or any other name.
fn registers(name: &str) -> Registers {
    let numbered = || {
        let (file, numbers) = (file(name.chars().next()?)?, &name[1..]);
        let range = numbers.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(numbers);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
        Some(Registers::Numbered(
            file,
            first,
            last.checked_add(1)?.checked_sub(first).filter(|&count| count > 0)?,
        ))
    };
    numbered().unwrap_or_else(|| Registers::Named(name.into()))
}

impl Function {
    /// The operation that runs `assembly` in this function.
    pub fn add_assembly(&mut self, assembly: impl Into<Arc<Assembly>>) -> Op {
        self.assemblies.push(assembly.into());
        Op::Assembly(self.assemblies.len() as u32 - 1)
    }

    /// What an [`Op::Assembly`] with this number runs.
    pub fn assembly(&self, number: u32) -> &Arc<Assembly> {
        &self.assemblies[number as usize]
    }

    /// The operation of this function that does what `op` does in `source`.
    #[inline]
    pub fn import_op(&mut self, source: &Function, op: Op) -> Op {
        if let Op::Assembly(number) = op { self.add_assembly(source.assembly(number).clone()) } else { op }
    }
}
