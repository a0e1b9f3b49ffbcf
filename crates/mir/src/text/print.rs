//! Prints machine IR. Malformed functions print too, since that is when the text is needed most.

use std::fmt::{self, Display, Formatter};

use wavelift_ir::Ordering;

use super::{
    BANKS, DYNAMIC_STACK, FILES, INIT_WHOLE_WAVE, LANES, ONE_SPACE, OPCODES, SPENDS_MASK, STAGES,
    TOKEN_KINDS, is_word_character, name_in,
};
use crate::{Function, Graph, Inst, Lanes, Machine, Memory, Opcode, Operand, Reg, SlotData, Stage};

impl Function {
    /// The function in the text form that [`Function::parse`] reads.
    pub fn display<'a>(&'a self, machine: &'a dyn Machine) -> impl Display + 'a {
        fmt::from_fn(move |f| Printer { function: self, machine }.function(f))
    }

    /// One instruction in the text form.
    pub fn display_inst<'a>(&'a self, machine: &'a dyn Machine, inst: Inst) -> impl Display + 'a {
        fmt::from_fn(move |f| Printer { function: self, machine }.inst(f, inst))
    }
}

struct Printer<'a> {
    function: &'a Function,
    machine: &'a dyn Machine,
}

impl Printer<'_> {
    fn function(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        f.write_str(if function.name.is_empty() { "function \\" } else { "function " })?;
        for byte in function.name.bytes() {
            match char::from(byte) {
                plain if plain != '\\' && is_word_character(plain) => write!(f, "{plain}")?,
                _ => write!(f, "\\{byte:02x}")?,
            }
        }
        write!(f, " {}", name_in(&STAGES, function.stage))?;
        let marks =
            [(function.inits_whole_wave, INIT_WHOLE_WAVE), (function.has_dynamic_stack, DYNAMIC_STACK)];
        marks.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, mark)| write!(f, " {mark}"))?;
        writeln!(f)?;
        for (slot, SlotData { size, align, .. }) in function.slots.iter() {
            writeln!(f, "{slot}: size {size} align {align}")?;
        }
        for (block, data) in function.blocks.iter() {
            write!(f, "{block}:")?;
            if data.spends_mask {
                write!(f, " {SPENDS_MASK}")?;
            }
            let lane_edges = function.succs(Graph::Lane, block);
            if function.stage >= Stage::Linear && !lane_edges.is_empty() {
                f.write_str(" lanes")?;
                lane_edges.iter().try_for_each(|next| write!(f, " {next}"))?;
            }
            for &inst in &data.insts {
                f.write_str("\n  ")?;
                self.inst(f, inst)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn inst(&self, f: &mut Formatter<'_>, inst: Inst) -> fmt::Result {
        let (data, defs) = (self.function[inst], self.function.defs(inst));
        for (index, &def) in defs.iter().enumerate() {
            self.operand(f, def)?;
            def.as_reg().map_or(Ok(()), |reg| self.kind(f, reg))?;
            f.write_str(if index + 1 == defs.len() { " = " } else { ", " })?;
        }
        match data.opcode {
            Opcode::Generic(op, ty) => write!(f, "{}.{}", op.name(), ty.name())?,
            Opcode::Intrinsic(intrinsic) => {
                write!(f, "llvm.{}", intrinsic.name().trim_start_matches("llvm."))?
            }
            Opcode::Target(opcode) => f.write_str(self.machine.opcode_name(opcode))?,
            Opcode::Token(kind, token) => write!(f, "{token} = {}", name_in(&TOKEN_KINDS, kind))?,
            common => f.write_str(name_in(OPCODES, common))?,
        }
        for (index, &operand) in self.function.uses(inst).iter().enumerate() {
            f.write_str(if index == 0 { " " } else { ", " })?;
            self.operand(f, operand)?;
        }
        if let Some(token) = data.token {
            write!(f, " implicit({token})")?;
        }
        if data.modifiers.offset != 0 {
            write!(f, " offset({})", data.modifiers.offset)?;
        }
        if data.modifiers.bits != 0 {
            write!(f, " bits({:#x})", data.modifiers.bits)?;
        }
        if data.lanes != Lanes::Active {
            write!(f, " lanes({})", name_in(&LANES, data.lanes))?;
        }
        if let Some(contract) = self.function.contract(data.modifiers) {
            self.list(f, "pins", contract.pins.iter().map(|pin| pin.map_or(Operand::Off, Operand::Phys)))?;
            self.list(f, "clobbers", contract.clobbers.runs(u8::MAX).map(Operand::Phys))?;
        }
        self.function.memory(data.modifiers).map_or(Ok(()), |access| memory(f, access))
    }

    fn list(&self, f: &mut Formatter<'_>, name: &str, items: impl Iterator<Item = Operand>) -> fmt::Result {
        write!(f, " {name}(")?;
        for (index, item) in items.enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            self.operand(f, item)?;
        }
        f.write_str(")")
    }

    fn kind(&self, f: &mut Formatter<'_>, reg: Reg) -> fmt::Result {
        let Some(data) = self.function.regs.get(reg.vreg) else { return Ok(()) };
        write!(f, ":{}", name_in(&BANKS, data.bank))?;
        if data.size != 1 {
            write!(f, "{}", data.size)?;
        }
        if data.divergent != data.bank.usually_diverges() {
            f.write_str(if data.divergent { ".divergent" } else { ".uniform" })?;
        }
        Ok(())
    }

    fn operand(&self, f: &mut Formatter<'_>, operand: Operand) -> fmt::Result {
        match operand {
            Operand::Off => f.write_str("off"),
            Operand::Undef => f.write_str("undef"),
            Operand::Reg(Reg { vreg, offset, size }) => {
                let whole = offset == 0 && self.function.regs.get(vreg).is_some_and(|data| data.size == size);
                write!(f, "{vreg}")?;
                if whole { Ok(()) } else { range(f, offset.into(), size) }
            }
            Operand::Phys(reg) => {
                match self.machine.named_registers().iter().find(|(_, named)| *named == reg) {
                    Some((name, _)) => f.write_str(name),
                    None if reg.size == 1 => write!(f, "{}{}", name_in(&FILES, reg.file), reg.index),
                    None => {
                        f.write_str(name_in(&FILES, reg.file))?;
                        range(f, reg.index.into(), reg.size)
                    }
                }
            }
            Operand::Imm(imm) if imm.bits() <= 256 => write!(f, "{}", imm.bits()),
            Operand::Imm(imm) => write!(f, "{:#x}", imm.bits()),
            Operand::Block(block) => write!(f, "{block}"),
            Operand::Slot(slot) => write!(f, "{slot}"),
            Operand::Global(index, 0) => write!(f, "@{index}"),
            Operand::Global(index, offset) => write!(f, "@{index}{offset:+}"),
        }
    }
}

fn range(f: &mut Formatter<'_>, first: i32, size: u8) -> fmt::Result {
    if size == 1 { write!(f, "[{first}]") } else { write!(f, "[{first}:{}]", first + i32::from(size) - 1) }
}

fn memory(f: &mut Formatter<'_>, Memory { space, access, failure, flags, objects }: &Memory) -> fmt::Result {
    let ordering = access.ordering.map_or("none", Ordering::keyword);
    let suffix = if access.sync.one_address_space { ONE_SPACE } else { "" };
    let (align, scope) = (access.align.bytes(), access.sync.scope.keyword());
    write!(f, " memory({} {align} {ordering} {scope}{suffix} {:#x}", space.0, flags.bits())?;
    failure.map_or(Ok(()), |ordering| write!(f, " {}", ordering.keyword()))?;
    if *objects != Memory::ANY_OBJECT {
        write!(f, " objects {objects:#x}")?;
    }
    f.write_str(")")
}
