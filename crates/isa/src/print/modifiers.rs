//! Prints the modifiers that follow the operands.

use super::Printer;
use crate::encode::lds_field;
use crate::{
    Cache, Control, Dpp, Features, Flags, Format, Kind, ModifierFlags, Modifiers, Role, Scope, Select, Type,
    Unit,
};

const PARTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const FILLS: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const LOAD_HINTS: [&str; 8] = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"];
const STORE_HINTS: [&str; 8] = ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
const ATOMIC_HINTS: [&str; 8] =
    ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"];

impl Printer<'_> {
    pub(super) fn modifiers(&mut self) {
        match self.info.unit() {
            Unit::Salu => {}
            Unit::Valu => self.arithmetic(),
            Unit::Smem | Unit::Ds | Unit::Vmem => self.memory(),
            Unit::Export => self.control(self.inst.modifiers.control),
        }
    }

    fn flag(&mut self, flag: ModifierFlags, text: &str) {
        if self.inst.modifiers.has(flag) {
            put!(self.out, " {text}");
        }
    }

    fn number(&mut self, name: &str, value: impl Into<i32>) {
        match value.into() {
            0 => {}
            value => put!(self.out, " {name}:{value}"),
        }
    }

    /// Prints `count` groups of `width` bits, lowest first.
    fn list(&mut self, name: &str, bits: impl Into<u32>, width: usize, count: usize) {
        let bits = bits.into();
        put!(self.out, " {name}:");
        for i in 0..count {
            put!(self.out, "{}{}", if i == 0 { '[' } else { ',' }, bits >> (i * width) & ((1 << width) - 1));
        }
        self.out.push(']');
    }

    fn mask(&mut self, name: &str, mask: u8, count: usize) {
        if mask != 0 {
            self.list(name, mask, 1, count);
        }
    }

    fn memory(&mut self) {
        let modifiers = self.inst.modifiers;
        if let Control::Image(image) = modifiers.control {
            self.image_shape(image);
            self.cache();
            return self.image_options(image);
        }
        if self.info.has(Flags::TYPED) {
            let format = if let Control::Formatted { format, .. } = modifiers.control { format } else { 0 };
            put!(self.out, " format:{format}");
        }
        self.flag(ModifierFlags::IDXEN, "idxen");
        self.flag(ModifierFlags::OFFEN, "offen");
        self.flag(ModifierFlags::ADDR64, "addr64");
        if let Control::Offsets([first, second]) = modifiers.control {
            self.number("offset0", first);
            self.number("offset1", second);
        } else if self.format != Format::Smem || !self.inst.operand(Role::ScalarOffset).is_off() {
            self.number("offset", modifiers.offset);
        }
        self.flag(ModifierFlags::GDS, "gds");
        self.cache();
        self.out.push_str(if self.inst.has_status() { " tfe" } else { "" });
        self.out.push_str(if lds_field(self.target, self.info).is_some() { " lds" } else { "" });
    }

    fn cache(&mut self) {
        let modifiers = self.inst.modifiers;
        let returns = self.info.is_returning_atomic() && self.format != Format::Ds;
        if self.target.has(Features::GFX12_PLUS) {
            return self.hint_and_scope(modifiers.cache.hint() | u8::from(returns), modifiers.cache.scope());
        }
        let cache = if returns { modifiers.cache | Cache::GLC } else { modifiers.cache };
        let renamed = self.target.has(Features::CDNA3_PLUS) && self.format != Format::Smem;
        let names = if renamed { [" sc0", " nt", " sc1"] } else { [" glc", " slc", " dlc"] };
        let bits = [Cache::GLC, Cache::SLC, Cache::DLC].into_iter().zip(names);
        self.out.extend(bits.filter(|&(bit, _)| cache.contains(bit)).map(|(_, name)| name));
    }

    fn hint_and_scope(&mut self, hint: u8, scope: Scope) {
        let (access, names) = match self.info.flags {
            flags if flags.contains(Flags::ATOMIC) => ("ATOMIC", ATOMIC_HINTS),
            flags if flags.contains(Flags::STORE) => ("STORE", STORE_HINTS),
            _ => ("LOAD", LOAD_HINTS),
        };
        if hint != 0 {
            let bypasses = hint == 3 && scope == Scope::System && !self.info.has(Flags::ATOMIC);
            put!(self.out, " th:TH_{access}_{}", if bypasses { "BYPASS" } else { names[usize::from(hint)] });
        }
        if scope != Scope::Cu {
            put!(self.out, " scope:{}", SCOPES[scope as usize]);
        }
    }

    fn arithmetic(&mut self) {
        let modifiers = self.inst.modifiers;
        let sources = self
            .info
            .uses()
            .iter()
            .filter(|spec| spec.tied_to.is_none() && spec.kind != Kind::LaneMask)
            .count();
        if let Control::TruthTable(table) = modifiers.control {
            self.number("bitop3", table);
        }
        if self.format == Format::Vop3p {
            self.mask("op_sel", modifiers.op_sel, sources);
            if modifiers.op_sel_hi_flipped != 0 {
                self.list("op_sel_hi", self.inst.op_sel_hi(), 1, sources);
            }
            if !self.info.has(Flags::MIX) {
                self.mask("neg_lo", modifiers.neg, sources);
                self.mask("neg_hi", modifiers.neg_hi, sources);
            }
        } else if self.info.has(Flags::ATTRIBUTE) {
            self.high_half_of_attribute();
        } else if self.format == Format::Vop3 {
            self.op_sel(modifiers.op_sel, sources);
        }
        self.flag(ModifierFlags::CLAMP, "clamp");
        self.out.push_str(["", " mul:2", " mul:4", " div:2"][modifiers.omod as usize]);
        if self.format == Format::Vinterp {
            self.op_sel(modifiers.op_sel, sources);
        }
        self.control(modifiers.control);
    }

    fn op_sel(&mut self, op_sel: u8, sources: usize) {
        let selects_result = self.info.has(Flags::OP_SEL);
        if self.info.has(Flags::BYTE_SELECT) && self.target.has(Features::GFX12_PLUS) {
            self.number(
                "byte_sel",
                if selects_result { op_sel >> 2 } else { (op_sel & 1) << 1 | op_sel >> 1 },
            );
        } else if self.info.has(Flags::BYTE_SELECT) {
            self.mask("op_sel", op_sel, 4);
        } else if self.info.has(Flags::CONVERGENT) && self.info.defs().len() == 2 {
            self.number("bound_ctrl", op_sel >> 1);
            self.number("fi", op_sel & 1);
        } else if self.info.has(Flags::CONVERGENT) {
            self.mask("op_sel", op_sel, 2);
        } else {
            // What `.h` has said needs no repeating, and the result's bit comes straight after the sources'.
            let operands = 0..self.info.operands().len();
            let spelled = operands.filter(|&i| self.spells_halves() && self.inst.names_half(self.target, i));
            if spelled.fold(op_sel, |rest, i| rest & !self.inst.op_sel_bit(i)) != 0 {
                let result = u8::from(op_sel & Modifiers::OP_SEL_DST != 0) << sources;
                self.list("op_sel", op_sel & ((1 << sources) - 1) | result, 1, sources + 1);
            }
        }
    }

    fn control(&mut self, control: Control) {
        match control {
            // The assembler's defaults wait for less.
            Control::None if self.format == Format::LdsDirect => self.waits(0, false),
            Control::None | Control::Offsets(_) | Control::TruthTable(_) => {}
            Control::Image(_) | Control::Formatted { .. } | Control::Export(_) => {}
            Control::Waits { count, skips_sources } => self.waits(count, skips_sources),
            Control::Matrix { cbsz, abid, blgp } => {
                self.number("cbsz", cbsz);
                self.number("abid", abid);
                if self.info.specs[0].ty == Type::F64 && self.target.has(Features::CDNA3_PLUS) {
                    self.mask("neg", blgp, 3);
                } else {
                    self.number("blgp", blgp);
                }
            }
            Control::Sdwa { dst, sources } => {
                let part = |select: Select| PARTS[usize::from(select.part())];
                if self.info.sdwa_selects_result() {
                    put!(self.out, " dst_sel:{} dst_unused:{}", part(dst), FILLS[dst.fill() as usize]);
                }
                put!(self.out, " src0_sel:{}", part(sources[0]));
                if self.format != Format::Vop1 {
                    put!(self.out, " src1_sel:{}", part(sources[1]));
                }
            }
            Control::Dpp16 { lanes, row_mask, bank_mask } => {
                self.lanes(lanes);
                put!(self.out, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}");
                self.flag(ModifierFlags::BOUND_CTRL, "bound_ctrl:1");
            }
            Control::Dpp8([low, middle, high]) => {
                self.list("dpp8", u32::from_le_bytes([low, middle, high, 0]), 3, 8)
            }
        }
        self.flag(ModifierFlags::FETCH_INACTIVE, "fi:1");
    }

    fn lanes(&mut self, lanes: Dpp) {
        let (name, amount) = match lanes {
            Dpp::QuadPerm(lanes) => return self.list("quad_perm", lanes, 2, 4),
            Dpp::RowMirror => return self.out.push_str(" row_mirror"),
            Dpp::RowHalfMirror => return self.out.push_str(" row_half_mirror"),
            Dpp::RowShl(amount) => ("row_shl", amount),
            Dpp::RowShr(amount) => ("row_shr", amount),
            Dpp::RowRor(amount) => ("row_ror", amount),
            Dpp::WaveShl => ("wave_shl", 1),
            Dpp::WaveRol => ("wave_rol", 1),
            Dpp::WaveShr => ("wave_shr", 1),
            Dpp::WaveRor => ("wave_ror", 1),
            Dpp::RowBcast15 => ("row_bcast", 15),
            Dpp::RowBcast31 => ("row_bcast", 31),
            Dpp::RowShare(lane) if self.target.has(Features::BEFORE_GFX10) => ("row_newbcast", lane),
            Dpp::RowShare(lane) => ("row_share", lane),
            Dpp::RowXmask(mask) => ("row_xmask", mask),
        };
        put!(self.out, " {name}:{amount}");
    }
}
