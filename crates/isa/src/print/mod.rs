//! Prints instructions in LLVM's assembly syntax, so that its assembler gives the encoder's bytes.

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt($out, format_args!($($format)*));
    }};
}

mod graphics;
mod modifiers;

use crate::codes::literal_word;
use crate::{
    Control, DelayAlu, Dual, Features, Fill, Flags, Form, Format, Generation, Info, Inst, Kind, Opcode,
    Operand, OperandSpec, Role, SymbolKind, Target, Type, Unit, Waitcnt,
};

/// Gives the printer the names of labels and symbols.
pub trait Names {
    /// Appends the name of a label.
    fn label(&self, label: u32, out: &mut String);

    /// Appends the name of a symbol.
    fn symbol(&self, index: u32, out: &mut String);
}

/// Names labels `.L0` and symbols `symbol0`, by their numbers.
#[derive(Clone, Copy, Debug)]
pub struct Numbered;

impl Names for Numbered {
    fn label(&self, label: u32, out: &mut String) {
        put!(out, ".L{label}");
    }

    fn symbol(&self, index: u32, out: &mut String) {
        put!(out, "symbol{index}");
    }
}

/// Appends `inst`, with no indentation or line end.
pub fn print(target: &Target, inst: &Inst, names: &dyn Names, out: &mut String) {
    let mut printer = Printer::new(target, inst, names, out);
    printer.mnemonic();
    if printer.format == Format::Export {
        return printer.export();
    }
    printer.operands(false);
    printer.modifiers();
}

impl Inst {
    /// The instruction as text, with [`Numbered`] names.
    pub fn to_text(&self, target: &Target) -> String {
        let mut text = String::new();
        print(target, self, &Numbered, &mut text);
        text
    }
}

impl Dual {
    /// Appends the pair, with no indentation or line end.
    pub fn print(&self, target: &Target, names: &dyn Names, out: &mut String) {
        for (inst, separator) in [(&self.x, " :: "), (&self.y, "")] {
            let start = out.len();
            inst.opcode.write_mnemonic(target, out);
            out.insert_str(start + "v_".len(), "dual_");
            Printer::new(target, inst, names, out).operands(true);
            out.push_str(separator);
        }
    }
}

const INLINE_FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

struct Printer<'a> {
    target: &'a Target,
    inst: &'a Inst,
    info: &'static Info,
    format: Format,
    names: &'a dyn Names,
    out: &'a mut String,
}

impl<'a> Printer<'a> {
    fn new(target: &'a Target, inst: &'a Inst, names: &'a dyn Names, out: &'a mut String) -> Self {
        Self { target, inst, info: inst.info(), format: inst.format(target), names, out }
    }

    fn mnemonic(&mut self) {
        let (inst, target) = (self.inst, self.target);
        inst.opcode.write_mnemonic(target, self.out);
        let two_forms =
            inst.opcode.numbered(target).is_some_and(|encoding| self.info.has_two_forms(target, encoding));
        self.out.push_str(match inst.modifiers.control {
            Control::Sdwa { .. } => "_sdwa",
            _ if inst.is_dpp() && self.format.is_short_valu() => "_dpp",
            _ if inst.is_dpp() => "_e64_dpp",
            _ if !two_forms => "",
            _ if inst.form == Form::Short => "_e32",
            _ => "_e64",
        });
    }

    fn operands(&mut self, in_dual: bool) {
        let specs = self.info.operands();
        let mut order = [0, 1, 2, 3, 4];
        let writes_register = matches!(self.inst.opcode, Opcode::S_SETREG_B32 | Opcode::S_SETREG_IMM32_B32);
        let has_descriptor = matches!(self.info.format, Format::Buffer | Format::Image);
        if writes_register || has_descriptor && self.info.defs().is_empty() && !self.info.has(Flags::TO_LDS) {
            order.swap(0, 1);
        } else if self.info.has(Flags::COMPARES) && self.target.has(Features::BEFORE_GFX11) {
            order.swap(specs.len() - 2, specs.len() - 1);
        }
        let mut separator = " ";
        for index in order.into_iter().take(specs.len()) {
            let spec = &specs[index];
            let is_dropped_mask =
                spec.kind == Kind::LaneMask && (in_dual || self.inst.operands[index].is_off());
            if spec.tied_to.is_none() && spec.role != Role::Implied && !is_dropped_mask {
                self.out.push_str(separator);
                self.modified_operand(index, &self.inst.spec(index));
                separator = ", ";
            }
        }
    }

    fn modified_operand(&mut self, index: usize, spec: &OperandSpec) {
        let modifiers = &self.inst.modifiers;
        let source = index.checked_sub(self.info.defs().len()).filter(|_| self.info.unit() == Unit::Valu);
        let in_mask = |mask: u8| source.is_some_and(|source| mask >> source & 1 != 0);
        let sign_extends = match (modifiers.control, source) {
            (Control::Sdwa { sources, .. }, Some(source @ 0..2)) => sources[source].fill() == Fill::Sign,
            _ => false,
        };
        // A minus sign before a constant would be read as part of it.
        let is_register = self.inst.operands[index].reg().is_some();
        let negates = in_mask(modifiers.neg) && (self.format != Format::Vop3p || self.info.has(Flags::MIX));
        let wrappers = [
            (negates && is_register, "-", ""),
            (negates && !is_register, "neg(", ")"),
            (in_mask(modifiers.abs), "|", "|"),
            (sign_extends, "sext(", ")"),
        ];
        self.out.extend(wrappers.iter().filter(|wrapper| wrapper.0).map(|wrapper| wrapper.1));
        self.operand(index, spec);
        self.out.extend(wrappers.iter().rev().filter(|wrapper| wrapper.0).map(|wrapper| wrapper.2));
    }

    /// Whether halves of VGPRs are written `v0.l` and `v0.h`. LLVM 22 does so on gfx11 but not on gfx12.
    fn spells_halves(&self) -> bool {
        self.target.generation() == Generation::Gfx11
    }

    fn operand(&mut self, index: usize, spec: &OperandSpec) {
        if self
            .inst
            .image()
            .is_some_and(|image| self.image_operand(image, spec.role, self.inst.operands[index]))
        {
            return;
        }
        match self.inst.operands[index] {
            Operand::Scattered(address) => self.scattered(address),
            Operand::Reg(reg) => {
                put!(self.out, "{reg}");
                let is_high = self.inst.modifiers.op_sel & self.inst.op_sel_bit(index) != 0;
                let only_by_name = is_high && self.format.is_short_valu();
                if self.inst.names_half(self.target, index) && (self.spells_halves() || only_by_name) {
                    self.out.push_str(if is_high { ".h" } else { ".l" });
                }
            }
            Operand::Off | Operand::Imm(0) if spec.role == Role::ScalarOffset => self.absent_scalar_offset(),
            Operand::Off => self.out.push_str("off"),
            Operand::Imm(bits) if self.info.has(Flags::ATTRIBUTE) => self.parameter(spec.role, bits as u16),
            Operand::Imm(bits) if spec.kind == Kind::Label => put!(self.out, "{}", bits as i16),
            Operand::Imm(bits) if spec.kind == Kind::Imm16 => self.immediate_field(bits as u16),
            Operand::Imm(bits) => self.constant(spec, bits),
            Operand::Label(label) => self.names.label(label, self.out),
            Operand::Symbol { index, kind, addend } => self.symbol(index, kind, addend),
            Operand::LabelDifference { to, from, high } => {
                self.out.push('(');
                self.names.label(to, self.out);
                self.out.push('-');
                self.names.label(from, self.out);
                self.out.push_str(if high { ")>>32" } else { ")&4294967295" });
            }
        }
    }

    fn absent_scalar_offset(&mut self) {
        let offset = self.inst.modifiers.offset / if self.target.has(Features::BEFORE_GFX8) { 4 } else { 1 };
        match self.format {
            Format::Smem if offset < 0 => put!(self.out, "-{:#x}", offset.unsigned_abs()),
            Format::Smem => put!(self.out, "{offset:#x}"),
            _ => self.out.push_str(if self.target.has(Features::GFX12_PLUS) { "null" } else { "0" }),
        }
    }

    fn immediate_field(&mut self, bits: u16) {
        match self.inst.opcode {
            Opcode::S_WAITCNT => self.waitcnt(bits),
            Opcode::S_DELAY_ALU if let Some(text) = DelayAlu::spell(bits) => self.out.push_str(&text),
            _ if bits <= 64 => put!(self.out, "{bits}"),
            _ => put!(self.out, "{bits:#x}"),
        }
    }

    fn waitcnt(&mut self, bits: u16) {
        let (counts, max) = (Waitcnt::unpack(self.target, bits), Waitcnt::max(self.target));
        if counts.pack(self.target) != bits || counts == max {
            return put!(self.out, "{bits:#x}");
        }
        let counters = [
            ("vmcnt", counts.vm, max.vm),
            ("expcnt", counts.exp, max.exp),
            ("lgkmcnt", counts.lgkm, max.lgkm),
        ];
        for (i, (name, count, _)) in counters.into_iter().filter(|(_, count, max)| count < max).enumerate() {
            put!(self.out, "{}{name}({count})", if i == 0 { "" } else { " " });
        }
    }

    fn constant(&mut self, spec: &OperandSpec, bits: u64) {
        let ty = spec.ty;
        let inline = ty.inline_code(self.target, bits).filter(|_| spec.kind != Kind::Literal);
        match inline.map(Type::inline_float_index) {
            Some(Some(8)) if ty.constant_bits() == 64 => self.out.push_str("0.15915494309189532"),
            Some(Some(index)) => self.out.push_str(INLINE_FLOATS[index]),
            Some(None) => put!(self.out, "{}", ty.sign_extend(bits)),
            None => match literal_word(ty, bits) {
                // The high half of a tiny double would be taken for an inline integer.
                Some(word @ 0..=64) if ty == Type::F64 => put!(self.out, "lit({word:#x})"),
                // The assembler takes a few integer operands for halves.
                Some(word) if ty == Type::B16 && Type::F16.is_inline_constant(self.target, bits) => {
                    put!(self.out, "lit({word:#x})")
                }
                Some(word) if ty == Type::I64 => put!(self.out, "{}", word as i32),
                Some(word) => put!(self.out, "{word:#x}"),
                None => put!(self.out, "{bits:#x}"),
            },
        }
    }

    fn symbol(&mut self, index: u32, kind: SymbolKind, addend: i32) {
        self.names.symbol(index, self.out);
        self.out.push_str(match kind {
            SymbolKind::Rel32Lo => "@rel32@lo",
            SymbolKind::Rel32Hi => "@rel32@hi",
            SymbolKind::Abs32Lo => "@abs32@lo",
            SymbolKind::Abs32Hi => "@abs32@hi",
            SymbolKind::GotPcRel32Lo => "@gotpcrel32@lo",
            SymbolKind::GotPcRel32Hi => "@gotpcrel32@hi",
        });
        if addend != 0 {
            put!(self.out, "{addend:+}");
        }
    }
}
