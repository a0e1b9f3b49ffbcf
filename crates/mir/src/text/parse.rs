//! Reads machine IR. The result names only blocks, slots and registers that exist; the verifier does the
//! rest.

use std::fmt;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::{Access, AddressSpace, Align, Flags, Intrinsic, Ordering, Scope, SyncScope};

use super::{
    BANKS, DYNAMIC_STACK, FILES, INIT_WHOLE_WAVE, LANES, ONE_SPACE, OPCODES, SPENDS_MASK, STAGES,
    TOKEN_KINDS, is_word_character, named_in,
};
use crate::{Bank, Block, Function, Graph, Lanes, Machine, Memory, Modifiers, Op, Opcode, Operand, Phys};
use crate::{Reg, RegData, Slot, Stage, Token, Ty, VReg};

/// Register numbers index a table, so a short text must not be able to name a huge one.
const MAX_VREGS: u32 = 1 << 24;

/// What is wrong with a text, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counted from one.
    pub line: usize,
    /// Counted from one, in characters.
    pub column: usize,
    /// What was expected there.
    pub expected: &'static str,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: expected {}", self.line, self.column, self.expected)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T = ()> = Result<T, ParseError>;

impl Function {
    /// Reads one function in the text form that [`Function::display`] prints.
    pub fn parse(text: &str, machine: &dyn Machine) -> Result<Function, ParseError> {
        let mut lines = text.lines().zip(1..).map(Line::new).filter(|line| !line.rest.is_empty());
        let mut parser = Parser { function: Function::default(), machine, defined: SecondaryMap::new() };
        lines.next().unwrap_or(Line::new(("", 1))).whole(|line| parser.header(line))?;
        // Declarations go first, because operands may name what comes later.
        for line in lines.clone() {
            parser.declare(line)?;
        }
        let mut current = None;
        for line in lines {
            line.whole(|line| parser.define(line, &mut current))?;
        }
        Ok(parser.function)
    }
}

/// What is left of a line, without its comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
    rest: &'a str,
}

impl<'a> Line<'a> {
    fn new((text, number): (&'a str, usize)) -> Self {
        let text = text.split(';').next().unwrap_or(text);
        Line { number, text, rest: text.trim_start() }
    }

    fn error(&self, expected: &'static str) -> ParseError {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        ParseError { line: self.number, column, expected }
    }

    fn whole(mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        read(&mut self)?;
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("the end of the line")) }
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &'static str) -> Parsed {
        if self.eat(token.trim_matches('`')) { Ok(()) } else { Err(self.error(token)) }
    }

    /// Takes the next word if `read` makes something of it.
    fn try_word<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !is_word_character(c)).unwrap_or(self.rest.len()));
        read(word).inspect(|_| self.rest = rest.trim_start())
    }

    fn word<T>(&mut self, expected: &'static str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        self.try_word(read).ok_or_else(|| self.error(expected))
    }

    fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let sign = if self.eat("-") { -1 } else { 1 };
        self.word("a number in range", |word| T::try_from(sign * i128::from(number(word)?)).ok())
    }

    /// `[first]` or `[first:last]`, as a start and a size.
    fn range(&mut self) -> Parsed<(u16, u8)> {
        self.expect("`[`")?;
        let start = *self;
        let first: u16 = self.number()?;
        let last: u16 = if self.eat(":") { self.number()? } else { first };
        let size = last.checked_add(1).and_then(|end| u8::try_from(end.checked_sub(first)?).ok());
        self.expect("`]`")?;
        size.filter(|&size| size > 0)
            .map(|size| (first, size))
            .ok_or(start.error("a range of 1 to 255 dwords"))
    }

    /// Takes `bb3:` or `slot3:` from the start of a line.
    fn label(&mut self, prefix: &str) -> Option<usize> {
        let mut after = *self;
        let index = after.try_word(|word| numbered(word, prefix))?;
        after.eat(":").then(|| *self = after).map(|()| index)
    }
}

fn number(word: &str) -> Option<u64> {
    word.strip_prefix("0x").map_or(word.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
}

fn numbered(word: &str, prefix: &str) -> Option<usize> {
    word.strip_prefix(prefix)?.parse().ok()
}

fn token(word: &str) -> Option<Token> {
    word.strip_prefix("token")?.parse().ok().map(Token)
}

/// A name in which `\` and two digits stand for a byte. A lone `\` is the empty name.
fn unescape(word: &str) -> Option<String> {
    let mut pieces = word.split('\\');
    let mut bytes = pieces.next().filter(|_| !word.is_empty())?.as_bytes().to_vec();
    for piece in pieces.filter(|_| word != "\\") {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

fn register_kind(word: &str) -> Option<RegData> {
    let (kind, divergence) = word.split_once('.').map_or((word, None), |(kind, rest)| (kind, Some(rest)));
    let name = kind.trim_end_matches(|c: char| c.is_ascii_digit());
    let bank = named_in(&BANKS, name)?;
    let size = if name == kind { 1 } else { kind[name.len()..].parse().ok().filter(|&size| size > 0)? };
    let divergent = divergence.map_or(Some(bank.usually_diverges()), |word| {
        named_in(&[("divergent", true), ("uniform", false)], word)
    })?;
    Some(RegData { bank, size, divergent })
}

fn memory(line: &mut Line<'_>) -> Parsed<Memory> {
    let space = AddressSpace(line.number()?);
    let align = line.word("an alignment", |word| Align::new(number(word)?))?;
    let ordering = line.word("an ordering or `none`", |word| {
        if word == "none" { Some(None) } else { Ordering::from_keyword(word).map(Some) }
    })?;
    let sync = line.word("a scope", |word| {
        let scope = Scope::from_keyword(word.strip_suffix(ONE_SPACE).unwrap_or(word))?;
        Some(SyncScope { scope, one_address_space: word.ends_with(ONE_SPACE) })
    })?;
    let flags = Flags::from_bits_retain(line.number()?);
    Ok(Memory {
        space,
        access: Access { align, ordering, sync },
        failure: line.try_word(Ordering::from_keyword),
        flags,
        objects: if line.eat("objects") { line.number()? } else { Memory::ANY_OBJECT },
    })
}

struct Parser<'a> {
    function: Function,
    machine: &'a dyn Machine,
    defined: SecondaryMap<VReg, bool>,
}

impl Parser<'_> {
    fn header(&mut self, line: &mut Line<'_>) -> Parsed {
        line.expect("`function`")?;
        self.function.name = line.word("a name", unescape)?;
        self.function.stage = line.word("a stage", |word| named_in(&STAGES, word))?;
        self.function.inits_whole_wave = line.eat(INIT_WHOLE_WAVE);
        self.function.has_dynamic_stack = line.eat(DYNAMIC_STACK);
        Ok(())
    }

    /// Adds the slot, block or registers that a line defines.
    fn declare(&mut self, mut line: Line<'_>) -> Parsed {
        let start = line;
        if let Some(index) = line.label("bb") {
            return (self.function.add_block().index() == index)
                .then_some(())
                .ok_or(start.error("the next block"));
        }
        if let Some(index) = line.label("slot") {
            return line.whole(|line| {
                line.expect("`size`")?;
                let size = line.number()?;
                line.expect("`align`")?;
                let align = line.word("a power of two", |word| {
                    word.parse().ok().filter(|align: &u32| align.is_power_of_two())
                })?;
                (self.function.add_slot(size, align).index() == index)
                    .then_some(())
                    .ok_or(start.error("the next slot"))
            });
        }
        while let Some(at) = line.rest.find(['%', '=']).filter(|_| line.rest.contains('=')) {
            line.rest = &line.rest[at..];
            if !line.eat("%") {
                break;
            }
            let is_new = |&index: &u32| index < MAX_VREGS && !self.defined[VReg::from_u32(index)];
            let vreg = VReg::from_u32(
                line.word("a register that is not defined yet", |word| word.parse().ok().filter(is_new))?,
            );
            line.expect("`:`")?;
            while !self.function.regs.is_valid(vreg) {
                self.function.add_reg(Bank::Scalar, 1);
            }
            self.function.regs[vreg] = line.word("a bank and size", register_kind)?;
            self.defined[vreg] = true;
        }
        Ok(())
    }

    fn define(&mut self, line: &mut Line<'_>, current: &mut Option<Block>) -> Parsed {
        if line.label("slot").is_some() {
            line.rest = "";
        } else if let Some(block) = line.label("bb").map(Block::new) {
            *current = Some(block);
            self.function.blocks[block].spends_mask = line.eat(SPENDS_MASK);
            if self.function.stage >= Stage::Linear && line.eat("lanes") {
                while !line.rest.is_empty() {
                    self.function.add_edge(
                        Graph::Lane,
                        block,
                        line.word("a block that exists", |word| self.block(word))?,
                    );
                }
            }
        } else {
            self.instruction(line, current.ok_or(line.error("a block"))?)?;
        }
        Ok(())
    }

    fn block(&self, word: &str) -> Option<Block> {
        numbered(word, "bb").filter(|&index| index < self.function.blocks.len()).map(Block::new)
    }

    fn instruction(&mut self, line: &mut Line<'_>, block: Block) -> Parsed {
        let (mut defs, mut uses) = (Vec::new(), Vec::new());
        let defined_token = line.try_word(token);
        if defined_token.is_none() && line.rest.contains('=') {
            while defs.is_empty() || line.eat(",") {
                defs.push(self.operand(line)?);
                if line.eat(":") {
                    line.word("a bank and size", register_kind)?;
                }
            }
            line.expect("`=`")?;
        }
        let opcode = match defined_token {
            Some(token) => {
                line.expect("`=`")?;
                self.function.token_count = self.function.token_count.max(token.0.get());
                Opcode::Token(line.word("a kind of token", |word| named_in(&TOKEN_KINDS, word))?, token)
            }
            None => line.word("an opcode", |word| self.opcode(word))?,
        };
        let modifier_comes = ["implicit(", "offset(", "bits(", "lanes(", "pins(", "memory("]
            .iter()
            .any(|name| line.rest.starts_with(name));
        if !line.rest.is_empty() && !modifier_comes {
            while uses.is_empty() || line.eat(",") {
                uses.push(self.operand(line)?);
            }
        }
        let (mut modifiers, mut lanes, mut control) = (Modifiers::default(), Lanes::Active, None);
        loop {
            if line.eat("offset(") {
                modifiers.offset = line.number()?;
            } else if line.eat("implicit(") {
                control = Some(line.word("a token", token)?);
            } else if line.eat("bits(") {
                modifiers.bits = line.number()?;
            } else if line.eat("lanes(") {
                lanes = line.word("`quads` or `all`", |word| named_in(&LANES, word))?;
            } else if line.eat("pins(") {
                let pins = self.registers(line)?;
                line.expect("`)`")?;
                line.expect("`clobbers(`")?;
                let clobbers = self.registers(line)?.into_iter().flatten().collect();
                modifiers.access = self.function.add_contract(&pins, &clobbers).access;
            } else if line.eat("memory(") {
                modifiers.access = self.function.add_memory(memory(line)?);
            } else {
                break;
            }
            line.expect("`)`")?;
        }

        let inst = self.function.add_inst_with(opcode, modifiers, &defs, &uses);
        (self.function[inst].lanes, self.function[inst].token) = (lanes, control);
        self.function.blocks[block].insts.push(inst);
        for target in uses.iter().filter_map(|operand| operand.as_block()).filter(|_| opcode.is_terminator())
        {
            self.function.add_edge(Graph::Wave, block, target);
            if self.function.stage < Stage::Linear {
                self.function.add_edge(Graph::Lane, block, target);
            }
        }
        Ok(())
    }

    /// Physical registers or `off`, up to a closing parenthesis.
    fn registers(&self, line: &mut Line<'_>) -> Parsed<Vec<Option<Phys>>> {
        let mut list = Vec::new();
        while list.is_empty() && !line.rest.starts_with(')') || line.eat(",") {
            let start = *line;
            list.push(match self.operand(line)? {
                Operand::Phys(reg) => Some(reg),
                Operand::Off => None,
                _ => return Err(start.error("a physical register or `off`")),
            });
        }
        Ok(list)
    }

    fn opcode(&self, word: &str) -> Option<Opcode> {
        let generic = || {
            let (op, ty) = word.split_once('.')?;
            let op = Op::ALL.iter().find(|known| known.name() == op)?;
            Some(Opcode::Generic(*op, *Ty::ALL.iter().find(|known| known.name() == ty)?))
        };
        named_in(OPCODES, word)
            .or_else(|| self.machine.opcode_named(word).map(Opcode::Target))
            .or_else(|| Intrinsic::from_name(word).map(Opcode::Intrinsic))
            .or_else(generic)
    }

    fn operand(&self, line: &mut Line<'_>) -> Parsed<Operand> {
        if line.eat("%") {
            return self.virtual_register(line).map(Operand::Reg);
        }
        if line.eat("@") {
            let index = line.number()?;
            let offset = if line.eat("+") || line.rest.starts_with('-') { line.number()? } else { 0 };
            return Ok(Operand::Global(index, offset));
        }
        if let Some(file) = line.try_word(|word| named_in(&FILES, word)) {
            return line.range().map(|(index, size)| Phys { file, index, size }.into());
        }
        line.word("an operand", |word| {
            let single = |&(prefix, file)| {
                let index = u16::try_from(numbered(word, prefix)?).ok().filter(|&index| index < u16::MAX)?;
                Some(Phys { file, index, size: 1 })
            };
            let slot =
                numbered(word, "slot").filter(|&index| index < self.function.slots.len()).map(Slot::new);
            named_in(&[("off", Operand::Off), ("undef", Operand::Undef)], word)
                .or(number(word).map(Operand::imm))
                .or(self.block(word).map(Operand::Block))
                .or(slot.map(Operand::Slot))
                .or(named_in(self.machine.named_registers(), word)
                    .or(FILES.iter().find_map(single))
                    .map(Operand::Phys))
        })
    }

    fn virtual_register(&self, line: &mut Line<'_>) -> Parsed<Reg> {
        let defined = |word: &str| {
            word.parse()
                .ok()
                .filter(|&index| index < MAX_VREGS)
                .map(VReg::from_u32)
                .filter(|&vreg| self.defined[vreg])
        };
        let vreg = line.word("a register that is defined", defined)?;
        let (start, whole) = (*line, self.function.regs[vreg].size);
        let (offset, size) = if line.rest.starts_with('[') { line.range()? } else { (0, whole) };
        if u32::from(offset) + u32::from(size) > u32::from(whole) {
            return Err(start.error("a range within the register"));
        }
        Ok(Reg { vreg, offset: offset as u8, size })
    }
}
