//! Dual issue (VOPD). Each half is encoded and decoded as the short instruction that it stands for.

use crate::check::ConstantBus;
use crate::encode::{Assembled, assemble};
use crate::{
    DecodeError, Decoder, Dual, Features, Fixup, Format, Inst, InstError, Opcode, Operand, Problem, Role,
    Target, layout, shortcut,
};

/// The top six bits of a dual instruction.
pub(crate) const PREFIX: u32 = 0x32;

/// The operations with this number and higher can only be the second half.
const SECOND_ONLY: u32 = 16;

/// The operations and their numbers.
const OPERATIONS: [(Opcode, u32); 16] = [
    (Opcode::V_FMAC_F32, 0),
    (Opcode::V_FMAAK_F32, 1),
    (Opcode::V_FMAMK_F32, 2),
    (Opcode::V_MUL_F32, 3),
    (Opcode::V_ADD_F32, 4),
    (Opcode::V_SUB_F32, 5),
    (Opcode::V_SUBREV_F32, 6),
    (Opcode::V_MUL_DX9_ZERO_F32, 7),
    (Opcode::V_MOV_B32, 8),
    (Opcode::V_CNDMASK_B32, 9),
    (Opcode::V_MAX_F32, 10),
    (Opcode::V_MIN_F32, 11),
    (Opcode::V_DOT2ACC_F32_F16, 12),
    (Opcode::V_ADD_NC_U32, 16),
    (Opcode::V_LSHLREV_B32, 17),
    (Opcode::V_AND_B32, 18),
];

fn number(opcode: Opcode) -> Option<u32> {
    OPERATIONS.iter().find(|&&(candidate, _)| candidate == opcode).map(|&(_, number)| number)
}

impl Dual {
    /// Whether the operation can be a half of a dual instruction.
    pub fn admits(opcode: Opcode) -> bool {
        number(opcode).is_some()
    }

    /// The two instructions as one that is valid and safe, with the halves or their sources exchanged if need
    /// be. The caller makes sure that `b` does not read what `a` writes.
    pub fn pair(target: &Target, a: &Inst, b: &Inst) -> Option<Self> {
        let either_way = |a: &Inst, b: &Inst| {
            let is_sound = |pair: &Self| !pair.has_hazard(target) && pair.check(target).is_ok();
            Some(Self { x: *a, y: *b })
                .filter(is_sound)
                .or_else(|| Some(Self { x: *b, y: *a }).filter(is_sound))
        };
        // No exchange helps results that are in one bank.
        if share_bank(a.operands[0], b.operands[0], 2) {
            return None;
        }
        either_way(a, b)
            .or_else(|| either_way(a, &b.commuted(target)?))
            .or_else(|| either_way(&a.commuted(target)?, b))
    }

    /// Whether the hardware may get the pair wrong, although it has an encoding and LLVM 22 makes such pairs.
    fn has_hazard(&self, target: &Target) -> bool {
        let Self { x, y } = self;
        let are_alike = |role| share_bank(x.operand(role), y.operand(role), 2);
        target.has(Features::DUAL_INTERLOCK_HAZARD) && (are_alike(Role::Src0) || are_alike(Role::Src1))
            || target.has(Features::GFX12_PLUS) && y.uses().contains(&x.operands[0])
    }

    /// The length in bytes of a valid pair.
    pub fn size(&self, target: &Target) -> u32 {
        4 + self.x.size(target).max(self.y.size(target))
    }

    /// Checks both halves, their register banks, and the literal and the constant bus that they share.
    pub fn check(&self, target: &Target) -> Result<(), InstError> {
        self.assemble(target).map(drop)
    }

    /// Appends the words of the pair to `out`, or leaves it as it was if the pair is not valid.
    pub fn encode(&self, target: &Target, out: &mut Vec<u32>) -> Result<Option<Fixup>, InstError> {
        Ok(self.assemble(target)?.append_to(out))
    }

    fn assemble(&self, target: &Target) -> Result<Assembled, InstError> {
        let error = |inst: &Inst, problem| InstError { opcode: inst.opcode, problem };
        let half_number = |inst: &Inst, limit| {
            let plain = inst.modifiers.is_none() && inst.format(target).is_short_valu();
            let exists = plain && target.has(Features::GFX11_PLUS.union(Features::WAVE32));
            number(inst.opcode).filter(|&n| exists && n < limit).ok_or(error(inst, Problem::NoSuchForm))
        };
        let (op_x, op_y) = (half_number(&self.x, SECOND_ONLY)?, half_number(&self.y, 32)?);
        if self.banks_conflict(target) {
            return Err(error(&self.y, Problem::BankConflict));
        }
        let half = |inst| shortcut::assemble(target, inst).map_or_else(|| assemble(target, inst), Ok);
        let (x, y) = (half(&self.x)?, half(&self.y)?);
        let literal = match (x.literal, y.literal) {
            (Operand::Off, literal) | (literal, Operand::Off) => literal,
            (literal @ Operand::Imm(_), other) if literal == other => literal,
            _ => return Err(error(&self.y, Problem::TwoLiterals)),
        };
        let mut bus = ConstantBus::default();
        bus.add(target, &self.x);
        bus.add(target, &self.y);
        if bus.load() > 2 {
            return Err(error(&self.y, Problem::ConstantBus));
        }
        let sources =
            |inst: &Inst, word: u32| word & if inst.opcode == Opcode::V_MOV_B32 { 0x1ff } else { 0x1ffff };
        let dst = |word: u32| word >> 17 & 0xff;
        let (x, y) = (x.words[0], y.words[0]);
        let first = PREFIX << 26 | op_x << 22 | op_y << 17 | sources(&self.x, x);
        let second = dst(x) << 24 | dst(y) >> 1 << 17 | sources(&self.y, y);
        Ok(Assembled::new([first, second, 0], 2, literal))
    }

    fn banks_conflict(&self, target: &Target) -> bool {
        // The number of banks behind the result and each source.
        const BANKS: [u16; 4] = [2, 4, 4, 2];
        // On gfx12 the second of two moves reads through the port of the third source.
        let two_moves = self.x.opcode == Opcode::V_MOV_B32 && self.y.opcode == Opcode::V_MOV_B32;
        let ports = if two_moves && target.has(Features::GFX12_PLUS) { 1 } else { BANKS.len() };
        (0..ports).any(|port| share_bank(self.x.operands[port], self.y.operands[port], BANKS[port]))
    }
}

/// Whether both are VGPRs, in the same one of `banks` banks.
fn share_bank(a: Operand, b: Operand, banks: u16) -> bool {
    let bank = |operand: Operand| operand.reg().filter(|reg| reg.is_vgpr()).map(|reg| reg.number() % banks);
    bank(a).is_some() && bank(a) == bank(b)
}

pub(crate) fn decode(decoder: &Decoder, words: &[u32]) -> Result<(Dual, usize), DecodeError> {
    let &[first, second, ref rest @ ..] = words else { return Err(DecodeError::Truncated) };
    let target = decoder.target();
    let half = |number: u32, sources: u32, dst: u32| {
        let opcode = OPERATIONS.iter().find(|entry| entry.1 == number).map(|entry| entry.0);
        let encoding =
            opcode.and_then(|opcode| opcode.encoding(target)).ok_or(DecodeError::UnknownOpcode(first))?;
        let fixed = layout::of_format(encoding.format, target.generation()).fixed[0];
        let number = u32::from(encoding.number);
        let word = match encoding.format {
            Format::Vop1 => fixed | dst << 17 | number << 9 | sources & 0x1ff,
            _ => fixed | number << 25 | dst << 17 | sources & 0x1ffff,
        };
        let alone = [word, rest.first().copied().unwrap_or(0)];
        let (inst, len) = decoder.decode_single(&alone[..1 + rest.len().min(1)])?;
        if inst.is_extended() { Err(DecodeError::BadField(inst.opcode)) } else { Ok((inst, len)) }
    };
    let dst_x = second >> 24;
    let (x, x_len) = half(first >> 22 & 15, first, dst_x)?;
    let (y, y_len) = half(first >> 17 & 31, second, second >> 16 & 0xfe | !dst_x & 1)?;
    Ok((Dual { x, y }, 1 + x_len.max(y_len)))
}
