//! Encodes the commonest instructions in one pass over their operands.
//!
//! Most code is ALU instructions without modifiers, on ordinary registers and constants. For those this
//! gives the words of the general encoder several times sooner. It declines everything else, valid or not.

use crate::codes::{literal_word, scalar_code};
use crate::encode::Assembled;
use crate::fields::Field;
use crate::layout::{self, LITERAL_CODE, VECTOR_BIT};
use crate::{Features, Flags, Form, Format, Inst, Kind, Operand, OperandSpec, Reg, Role, Target, Type, Unit};

/// The words of `inst`, if it is plain enough.
#[inline]
pub(crate) fn assemble(target: &Target, inst: &Inst) -> Option<Assembled> {
    let info = inst.info();
    let unusual =
        info.flags.intersects(Flags::CONVERGENT.union(Flags::READS_M0)) || info.is_early_clobber(target);
    if unusual || !matches!(info.unit(), Unit::Salu | Unit::Valu) || !inst.modifiers.is_none() {
        return None;
    }
    let encoding = inst.opcode.encoding(target)?;
    let format = inst.format_in(target, encoding);
    let short = format.is_short_valu();
    let is_register_wait = format == Format::Sopk && info.has(Flags::WAIT);
    if format == Format::Vop3p || is_register_wait || inst.form == Form::Short && !short {
        return None;
    }
    let layout = layout::of_operation(info, format, target.generation());
    let mut bits = layout.place(Field::Op, layout::opcode_number(encoding, format, target.generation()));
    let mut state = State { target, format, short, literal: Operand::Off, scalars: 0 };
    let (operands, beyond) = inst.operands.split_at(info.operands().len());
    for (spec, &operand) in info.operands().iter().zip(operands) {
        if let Some(def) = spec.tied_to {
            (operand == inst.operands[usize::from(def)]).then_some(())?;
        } else if spec.kind == Kind::Vcc || spec.kind == Kind::LaneMask && short {
            (operand == Reg::vcc(target).into() && !spec.optional).then_some(())?;
            state.scalars += u32::from(!matches!(spec.role, Role::Dst | Role::CarryOut));
        } else {
            let code = state.code(spec, operand)?;
            bits |= layout.place(Field::of(spec.role, info, target)?, code);
        }
    }
    // A register that is read twice is counted twice, which only sends a few more the long way.
    let fits_bus = info.unit() == Unit::Salu || state.scalars <= target.constant_bus_limit(inst.opcode);
    let words = [layout.fixed[0] | bits as u32, (bits >> 32) as u32, 0];
    (fits_bus && beyond.iter().all(|operand| operand.is_off()))
        .then(|| Assembled::new(words, layout.fixed.len(), state.literal))
}

struct State<'a> {
    target: &'a Target,
    format: Format,
    short: bool,
    literal: Operand,
    /// The scalar registers and literals that are read.
    scalars: u32,
}

impl State<'_> {
    #[inline]
    fn code(&mut self, spec: &OperandSpec, operand: Operand) -> Option<u32> {
        let target = self.target;
        let vgpr_only = self.short && spec.role == Role::Src1;
        let is_source = spec.role.is_source();
        match (operand, spec.kind) {
            (Operand::Reg(reg), _) if reg.dwords() != spec.dwords(target) || spec.optional => None,
            (Operand::Reg(reg), Kind::Vgpr | Kind::Source) if reg.is_vgpr() => {
                let reach = if spec.ty.is_16_bit() { 128 } else { 256 };
                let aligned = reg.number() & (target.vgpr_alignment(reg.dwords()) - 1) == 0;
                let file = if is_source && !vgpr_only { VECTOR_BIT } else { 0 };
                (aligned && reg.number() + u16::from(reg.dwords()) <= reach)
                    .then_some(file | u32::from(reg.number()))
            }
            _ if vgpr_only => None,
            (Operand::Reg(reg), Kind::Sgpr | Kind::ScalarSource | Kind::Source | Kind::LaneMask) => {
                let ordinary =
                    reg.is_sgpr() || matches!(reg.resized(1), Reg::VCC_LO | Reg::EXEC_LO | Reg::NULL);
                let aligned = reg.is_null() || reg.index() & (target.sgpr_alignment(reg.dwords()) - 1) == 0;
                self.scalars += u32::from(is_source);
                scalar_code(target, reg).filter(|_| ordinary && aligned)
            }
            (Operand::Imm(bits), Kind::Imm16) if spec.role == Role::Immediate => Some(u32::from(bits as u16)),
            (Operand::Imm(_), _) if spec.ty == Type::F16 && target.has(Features::BEFORE_GFX8) => None,
            (Operand::Imm(bits), Kind::ScalarSource | Kind::Source) => {
                spec.ty.inline_code(target, bits).map(u32::from).or_else(|| self.literal(spec.ty, bits))
            }
            _ => None,
        }
    }

    fn literal(&mut self, ty: Type, bits: u64) -> Option<u32> {
        let has_room =
            self.literal.is_off() && (self.format != Format::Vop3 || self.target.has_vop3_literals());
        self.literal = Operand::Imm(literal_word(ty, bits)?.into());
        self.scalars += 1;
        has_room.then_some(LITERAL_CODE)
    }
}
