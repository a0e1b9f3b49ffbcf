//! Dual issue (VOPD). Each half is encoded and decoded as the short instruction that it stands for.

use crate::check::ConstantBus;
use crate::encode::{Assembled, assemble};
use crate::{
    DecodeError, Decoder, Dual, Features, Fixup, Form, Format, Inst, InstError, Opcode, Operand, Problem,
    Reg, Target, layout,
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

/// The number of each operation that has one.
static NUMBERS: [Option<u8>; Opcode::COUNT] = {
    let (mut numbers, mut rows) = ([None; Opcode::COUNT], OPERATIONS.as_slice());
    while let [(opcode, number), rest @ ..] = rows {
        numbers[*opcode as usize] = Some(*number as u8);
        rows = rest;
    }
    numbers
};

#[inline]
fn number(opcode: Opcode) -> Option<u32> {
    NUMBERS[opcode as usize].map(u32::from)
}

impl Dual {
    /// Whether the operation can be a half of a dual instruction.
    #[inline]
    pub fn admits(opcode: Opcode) -> bool {
        number(opcode).is_some()
    }

    /// Two valid instructions as one that is valid and safe, with the halves or their sources exchanged if need
    /// be. The caller makes sure that `b` does not read what `a` writes.
    #[inline]
    pub fn pair(target: &Target, a: &Inst, b: &Inst) -> Option<Self> {
        // No exchange helps results that are in one bank.
        let shared = Banks::of_operand(&a.operands[0]) & Banks::of_operand(&b.operands[0]);
        (u32::from(shared) & Banks::RESULT == 0).then(|| Self::pair_sources(target, a, b))?
    }

    /// The same, for results that are in different banks.
    #[inline(never)]
    fn pair_sources(target: &Target, a: &Inst, b: &Inst) -> Option<Self> {
        let (own, other) = (Banks::of(a), Banks::of(b));
        let are_apart = |own: Banks, other: Banks| {
            !own.conflict(other, target, [a, b]) && !own.defeat_interlock(other, target, [a, b])
        };
        // The second source of a short form is a VGPR.
        let commuted = |inst: &Inst| {
            inst.operands[1].reg().filter(|reg| reg.is_vgpr()).and_then(|_| inst.commuted(target))
        };
        let as_they_are = || Self::either_way(target, a, b);
        let with_b_commuted = || Self::either_way(target, a, &commuted(b)?);
        let with_a_commuted = || Self::either_way(target, &commuted(a)?, b);
        (are_apart(own, other).then(as_they_are).flatten())
            .or_else(|| are_apart(own, other.commuted()).then(with_b_commuted)?)
            .or_else(|| are_apart(own.commuted(), other).then(with_a_commuted)?)
    }

    /// The pair of halves whose banks suit each other, in the first order that is sound.
    #[inline(never)]
    fn either_way(target: &Target, a: &Inst, b: &Inst) -> Option<Self> {
        let is_sound = |&[x, y]: &[&Inst; 2]| {
            // The hardware may get this wrong, although it has an encoding and LLVM 22 makes such pairs.
            let overwrites_source = target.has(Features::GFX12_PLUS) && y.uses().contains(&x.operands[0]);
            !overwrites_source && numbers(target, [x, y]).is_ok()
        };
        let [x, y] = [[a, b], [b, a]].into_iter().find(is_sound)?;
        let literals = [x, y].map(|half| half.literal(target).map(|bits| Operand::Imm(bits & 0xffff_ffff)));
        share_scalars(target, [x, y], literals.map(Option::unwrap_or_default)).ok()?;
        Some(Self { x: *x, y: *y })
    }

    /// The length in bytes of a valid pair.
    pub fn size(&self, target: &Target) -> u32 {
        4 + self.x.size(target).max(self.y.size(target))
    }

    /// Checks both halves, their register banks, and the literal and the constant bus that they share.
    pub fn check(&self, target: &Target) -> Result<(), InstError> {
        self.encode(target, &mut Vec::new()).map(drop)
    }

    /// Appends the words of the pair to `out`, or leaves it as it was if the pair is not valid.
    pub fn encode(&self, target: &Target, out: &mut Vec<u32>) -> Result<Option<Fixup>, InstError> {
        let half = |half: &Inst| assemble(target, half).map(Assembled::into_half);
        Ok(Self::assemble(target, [&self.x, &self.y], half)?.append_to(out))
    }

    /// The words of a pair, from the word and the literal that `half` gives for each half.
    pub(crate) fn assemble(
        target: &Target,
        halves @ [x, y]: [&Inst; 2],
        mut half: impl FnMut(&Inst) -> Result<(u32, Operand), InstError>,
    ) -> Result<Assembled, InstError> {
        let [op_x, op_y] = numbers(target, halves)?;
        let error = |problem| InstError { opcode: y.opcode, problem };
        if Banks::of(x).conflict(Banks::of(y), target, halves) {
            return Err(error(Problem::BankConflict));
        }
        let mut alone = [(0, Operand::Off); 2];
        for (alone, inst) in alone.iter_mut().zip(halves) {
            *alone = half(inst)?;
        }
        let literal = share_scalars(target, halves, alone.map(|it| it.1)).map_err(error)?;
        let sources =
            |inst: &Inst, word: u32| word & if inst.opcode == Opcode::V_MOV_B32 { 0x1ff } else { 0x1ffff };
        let (dst, [word_x, word_y]) = (|word: u32| word >> 17 & 0xff, alone.map(|it| it.0));
        let first = PREFIX << 26 | op_x << 22 | op_y << 17 | sources(x, word_x);
        let second = dst(word_x) << 24 | dst(word_y) >> 1 << 17 | sources(y, word_y);
        Ok(Assembled::new([first, second, 0], 2, literal))
    }
}

/// The numbers of the halves' operations.
#[inline(always)]
fn numbers(target: &Target, [x, y]: [&Inst; 2]) -> Result<[u32; 2], InstError> {
    let half = |inst: &Inst, limit| {
        let is_short = inst.form != Form::Long || inst.format(target).is_short_valu();
        let exists =
            is_short && inst.modifiers.is_none() && target.has(Features::GFX11_PLUS.union(Features::WAVE32));
        let number = number(inst.opcode).filter(|&number| exists && number < limit);
        number.ok_or(InstError { opcode: inst.opcode, problem: Problem::NoSuchForm })
    };
    Ok([half(x, SECOND_ONLY)?, half(y, 32)?])
}

/// The one literal of halves that have these, if the constant bus can bring it with their SGPRs.
fn share_scalars(target: &Target, halves: [&Inst; 2], literals: [Operand; 2]) -> Result<Operand, Problem> {
    let literal = match literals {
        [Operand::Off, literal] | [literal, Operand::Off] => literal,
        [literal @ Operand::Imm(_), other] if literal == other => literal,
        _ => return Err(Problem::TwoLiterals),
    };
    let is_scalar = |operand: &&Operand| operand.reg().is_some_and(Reg::is_scalar);
    let scalars: usize = halves.iter().map(|half| half.operands.iter().filter(is_scalar).count()).sum();
    if scalars + usize::from(!literal.is_off()) > 2 {
        let mut bus = ConstantBus::default();
        halves.into_iter().for_each(|half| bus.add(target, half));
        if bus.load() > 2 {
            return Err(Problem::ConstantBus);
        }
    }
    Ok(literal)
}

/// A byte for each of the first four operands. A VGPR has a bit for its bank of four, and a higher one for its
/// bank of two.
#[derive(Clone, Copy)]
struct Banks(u32);

impl Banks {
    const OF_FOUR: u32 = 0x0f;
    const OF_TWO: u32 = 0x30;
    const RESULT: u32 = Self::OF_TWO;
    const SOURCES: u32 = Self::OF_FOUR << 8 | Self::OF_FOUR << 16 | Self::OF_TWO << 24;

    #[inline(always)]
    fn of_operand(operand: &Operand) -> u8 {
        const BANKS: u32 = u32::from_le_bytes([0x11, 0x22, 0x14, 0x28]);
        let reg = operand.reg().unwrap_or(Reg::NULL);
        (BANKS >> (8 * (reg.index() % 4))) as u8 * u8::from(reg.is_vgpr())
    }

    #[inline]
    fn of(inst: &Inst) -> Self {
        let banks = |index: usize| Self::of_operand(&inst.operands[index]);
        Self(u32::from_le_bytes([banks(0), banks(1), banks(2), banks(3)]))
    }

    /// The same with the first two sources exchanged.
    fn commuted(self) -> Self {
        let [result, first, second, third] = self.0.to_le_bytes();
        Self(u32::from_le_bytes([result, second, first, third]))
    }

    #[inline]
    fn conflict(self, other: Self, target: &Target, [x, y]: [&Inst; 2]) -> bool {
        // On gfx12 the second of two moves reads through the port of the third source.
        let two_moves = x.opcode == Opcode::V_MOV_B32 && y.opcode == Opcode::V_MOV_B32;
        let sources = if target.has(Features::GFX12_PLUS) && two_moves { 0 } else { Self::SOURCES };
        self.0 & other.0 & (Self::RESULT | sources) != 0
    }

    /// Whether the hardware may miss a dependency of the pair, although LLVM 22 makes such pairs.
    #[inline]
    fn defeat_interlock(self, other: Self, target: &Target, [x, y]: [&Inst; 2]) -> bool {
        // The literal of `v_fmamk_f32` stands between its sources.
        let second =
            |banks: Self, inst: &Inst| banks.0 >> if inst.opcode == Opcode::V_FMAMK_F32 { 24 } else { 16 };
        let shared = (self.0 & other.0) >> 8 | second(self, x) & second(other, y);
        target.has(Features::DUAL_INTERLOCK_HAZARD) && shared & Self::OF_TWO != 0
    }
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
