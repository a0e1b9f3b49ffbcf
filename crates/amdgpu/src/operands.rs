//! Makes the operands of selected instructions legal, by copying those that cannot stand where they are.

use smallvec::SmallVec;
use wavelift_ir::{Error, Result};
use wavelift_isa::{self as isa, Features, Format, Kind, Opcode as Isa, OperandSpec, Role, Unit};
use wavelift_mir::{Bank, File, Function, Inst, Machine, Opcode, Operand, Reg};

use crate::machine::{Amdgpu, target_opcode};
use crate::modifiers::{is_sdwa, unpack};
use crate::pseudo::Pseudo;

/// How many copies are remembered. An older one is made again, which is cheaper than keeping it alive.
const REMEMBERED_COPIES: usize = 12;
/// The same for descriptors of global memory.
const REMEMBERED_DESCRIPTORS: usize = 6;

/// The last dword of a descriptor of global memory on gfx6 and gfx7: any valid data format.
const GLOBAL_FORMAT: u32 = 0xf000;
/// The bit in that dword by which addresses are translated as the host's are.
const HOST_TRANSLATION: u32 = 1 << 24;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct OperandLegalizer {
    /// Whether the last function exchanges values between lanes.
    pub saw_exchange: bool,
    out: Vec<Inst>,
    /// Recent copies in this block: the source, and the copy.
    copies: Vec<(Operand, Operand)>,
    /// Recent descriptors of global memory in this block, each after its base.
    descriptors: Vec<(Operand, Operand)>,
}

struct Site<'a> {
    function: &'a mut Function,
    machine: &'a Amdgpu,
    state: &'a mut OperandLegalizer,
}

impl OperandLegalizer {
    /// Puts each operand in a place that its instruction can read it from.
    pub fn run(&mut self, function: &mut Function, machine: &Amdgpu) -> Result<()> {
        self.saw_exchange = false;
        for block in function.blocks.keys() {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            self.out.clear();
            self.copies.clear();
            self.descriptors.clear();
            let mut done = 0;
            while let Some(plain) = first_needing_care(function, machine, &insts[done..]) {
                self.out.extend_from_slice(&insts[done..done + plain]);
                let inst = insts[done + plain];
                Site { function, machine, state: self }.visit(inst)?;
                self.out.push(inst);
                done += plain + 1;
            }
            function.blocks[block].insts = insts;
            if self.out.len() > done {
                function.blocks[block].insts.splice(..done, self.out.iter().copied());
            }
        }
        Ok(())
    }
}

/// Debug builds give care to every instruction, and so check the short cut.
#[inline(never)]
fn first_needing_care(function: &Function, machine: &Amdgpu, insts: &[Inst]) -> Option<usize> {
    insts.iter().position(|&inst| cfg!(debug_assertions) || !is_plainly_legal(function, machine, inst))
}

/// Most instructions can read their operands where they are. This knows the commonest such cases, in one look.
#[inline(always)]
fn is_plainly_legal(function: &Function, machine: &Amdgpu, inst: Inst) -> bool {
    let Some(opcode) = real_opcode(function, inst) else {
        return !matches!(function[inst].opcode, Opcode::Target(_) | Opcode::Call);
    };
    let (info, uses) = (opcode.info(), function.uses(inst));
    if uses.len() != info.uses().len() {
        return false;
    }
    match info.unit() {
        Unit::Salu | Unit::Valu => {
            !is_sdwa(opcode, function[inst].modifiers)
                && is_plain_arithmetic(function, &machine.target, opcode, uses)
        }
        _ => is_plain_access(function, machine, inst, opcode),
    }
}

#[inline(always)]
fn is_plain_arithmetic(function: &Function, target: &isa::Target, opcode: Isa, uses: &[Operand]) -> bool {
    let info = opcode.info();
    let is_scalar = info.unit() == Unit::Salu;
    let (mut on_bus, mut literals) = (0, 0);
    for (spec, operand) in info.uses().iter().zip(uses) {
        let fits = match *operand {
            Operand::Reg(reg) => {
                let bank = function.regs[reg.vreg].bank;
                on_bus += u32::from(matches!(bank, Bank::Scalar | Bank::Mask));
                is_in_place(spec.kind, reg, bank, spec.dwords(target))
            }
            Operand::Imm(imm) if !spec.ty.is_16_bit() => {
                let is_literal = !spec.ty.is_inline_constant(target, imm.bits());
                literals += u32::from(is_literal);
                (spec.kind == Kind::Source || spec.kind == Kind::ScalarSource && is_scalar)
                    && (!is_literal || spec.ty.fits_literal(imm.bits()))
            }
            _ => false,
        };
        if !fits {
            return false;
        }
    }
    let has_literal = || is_scalar || target.has_vop3_literals() && info.format != Format::Vop3p;
    on_bus + literals <= 1 && literals == 0
        || literals <= u32::from(has_literal())
            && (is_scalar || on_bus + literals <= target.constant_bus_limit(opcode))
}

#[inline(never)]
fn is_plain_access(function: &Function, machine: &Amdgpu, inst: Inst, opcode: Isa) -> bool {
    let info = opcode.info();
    let specs = (info.defs().len()..).zip(info.uses());
    specs.zip(function.uses(inst)).all(|((index, spec), operand)| match *operand {
        Operand::Reg(reg) => {
            let size = size_of(machine, function, inst, opcode, index);
            is_in_place(spec.kind, reg, function.regs[reg.vreg].bank, size)
        }
        Operand::Off | Operand::Phys(_) => true,
        _ => false,
    })
}

/// Whether every processor can read `reg` as an operand of this kind and size.
#[inline(always)]
fn is_in_place(kind: Kind, reg: Reg, bank: Bank, size: u8) -> bool {
    const SGPRS: u8 = 1 << Bank::Scalar as u8 | 1 << Bank::Mask as u8;
    const VGPRS: u8 = 1 << Bank::Vector as u8 | 1 << Bank::WholeWave as u8;
    let banks = match kind {
        Kind::Source => SGPRS | VGPRS,
        Kind::Sgpr | Kind::ScalarSource | Kind::LaneMask => SGPRS,
        Kind::Vgpr | Kind::Data => VGPRS,
        Kind::Agpr
        | Kind::Matrix
        | Kind::Accumulator
        | Kind::Vcc
        | Kind::Imm16
        | Kind::Literal
        | Kind::Label => 0,
    };
    banks >> bank as u8 & 1 != 0 && reg.size == size && (size == 1 || reg.offset.is_multiple_of(4))
}

#[inline]
pub(crate) fn real_opcode(function: &Function, inst: Inst) -> Option<Isa> {
    if let Opcode::Target(opcode) = function[inst].opcode { Isa::from_index(opcode) } else { None }
}

/// What an instruction needs in M0, if it names that in a use after its own.
#[inline]
pub(crate) fn m0_operand(function: &Function, inst: Inst, opcode: Isa) -> Option<Operand> {
    let info = Some(opcode.info()).filter(|info| info.has(isa::Flags::READS_M0))?;
    function.uses(inst).get(info.uses().len()).copied()
}

pub(crate) fn file_of(function: &Function, operand: Operand) -> Option<File> {
    match operand {
        Operand::Reg(reg) => Some(function.regs[reg.vreg].bank.file()),
        Operand::Phys(reg) => Some(if reg.file == File::Special { File::Scalar } else { reg.file }),
        _ => None,
    }
}

/// The size of the operand at `index` among the definitions and uses.
#[inline]
pub(crate) fn size_of(machine: &Amdgpu, function: &Function, inst: Inst, opcode: Isa, index: usize) -> u8 {
    let (info, spec) = (opcode.info(), &opcode.info().operands()[index]);
    let has_modes = spec.role == Role::Address && matches!(info.format, Format::Global | Format::Buffer);
    if !has_modes && info.format != Format::Image && !info.has(isa::Flags::FORMATTED) {
        return spec.dwords(&machine.target);
    }
    varying_size_of(machine, function, inst, opcode, index)
}

/// An address, or data that is converted, has the size that the other operands and the modifiers give it.
#[inline(never)]
fn varying_size_of(machine: &Amdgpu, function: &Function, inst: Inst, opcode: Isa, index: usize) -> u8 {
    let mut shape = isa::Inst { opcode, ..isa::Inst::new(Isa::S_NOP, &[isa::Operand::Imm(0)]) };
    for (stand_in, &operand) in shape.operands.iter_mut().zip(function.operands(inst)) {
        *stand_in = if operand == Operand::Off { isa::Operand::Off } else { isa::Reg::sgpr(0, 1).into() };
    }
    shape.with_modifiers(unpack(opcode, function[inst].modifiers)).operand_dwords(&machine.target, index)
}

impl Site<'_> {
    #[inline(never)]
    fn visit(&mut self, inst: Inst) -> Result<()> {
        if let Some(opcode) = real_opcode(self.function, inst) {
            let is_plain = cfg!(debug_assertions) && is_plainly_legal(self.function, self.machine, inst);
            let uses = |function: &Function| -> [_; isa::MAX_OPERANDS] {
                std::array::from_fn(|at| function.uses(inst).get(at).copied())
            };
            let (made, plain_uses) = (self.function.inst_count(), is_plain.then(|| uses(self.function)));
            self.legalize(inst, opcode)?;
            debug_assert!(plain_uses.is_none_or(|it| it == uses(self.function)), "the short cut is wrong");
            self.function.control_since(self.machine, made, self.function[inst].token);
        } else if let Opcode::Target(opcode) = self.function[inst].opcode
            && Pseudo::from_index(opcode).is_some_and(Pseudo::is_exchange)
        {
            self.legalize_exchange(inst);
            self.state.saw_exchange = true;
        } else if self.function[inst].opcode == Opcode::Call {
            // Making a copy again is cheaper than a callee-saved register for it.
            self.state.copies.clear();
            self.state.descriptors.clear();
        }
        Ok(())
    }

    fn legalize(&mut self, inst: Inst, opcode: Isa) -> Result<()> {
        let info = opcode.info();
        let mut has_literal = None;
        for (index, spec) in info.uses().iter().enumerate() {
            let operand = match self.function.uses(inst)[index] {
                Operand::Off | Operand::Phys(_) => continue,
                Operand::Undef => Operand::imm(0),
                Operand::Imm(imm) if spec.ty.is_16_bit() && spec.tied_to.is_none() => {
                    Operand::imm(spec.ty.truncate(imm.bits()))
                }
                other => other,
            };
            let size = size_of(self.machine, self.function, inst, opcode, info.defs().len() + index);
            let is_bare_base = spec.role == Role::Base && size == 4 && operand.size() < size;
            let operand = if is_bare_base { self.global_descriptor(operand) } else { operand };
            if operand.as_reg().is_some_and(|reg| reg.size != size) {
                let (name, processor) =
                    (opcode.name().to_lowercase(), self.machine.target.processor().name());
                return Err(Error::unsupported(format!(
                    "operand {index} of `{name}` must have {size} dwords for {processor}"
                )));
            }
            let operand = self.fit((inst, opcode), spec, operand, size, &mut has_literal)?;
            self.function.uses_mut(inst)[index] = operand;
        }
        if let Some(m0) = m0_operand(self.function, inst, opcode)
            && file_of(self.function, m0) == Some(File::Vector)
        {
            self.function.uses_mut(inst)[info.uses().len()] = self.read_first_lane(m0)?;
        }
        if info.unit() == Unit::Valu {
            self.share_constant_bus(inst, opcode);
        }
        Ok(())
    }

    /// An exchange between lanes reads VGPRs only. Where any value will do, it reads its last operand.
    fn legalize_exchange(&mut self, inst: Inst) {
        let (size, mut last) = (self.function.defs(inst)[0].size(), Operand::imm(0));
        for index in (0..self.function.uses(inst).len()).rev() {
            last = match self.function.uses(inst)[index] {
                Operand::Off => continue,
                Operand::Undef => self.in_bank(last, Bank::Vector, size),
                operand => self.in_bank(operand, Bank::Vector, size),
            };
            self.function.uses_mut(inst)[index] = last;
        }
    }

    /// `operand`, or a copy of it, that is of the kind that `spec` asks for.
    fn fit(
        &mut self,
        (inst, opcode): (Inst, Isa),
        spec: &OperandSpec,
        operand: Operand,
        size: u8,
        literal: &mut Option<u64>,
    ) -> Result<Operand> {
        let file = file_of(self.function, operand);
        let bank = match (spec.kind, file) {
            (Kind::Vcc, _) => {
                let vcc = self.machine.vcc().into();
                self.push(Opcode::Copy, vcc, &[operand]);
                return Ok(vcc);
            }
            // Constant halves came with gfx8.
            (Kind::Source, None) if spec.ty == isa::Type::F16 && self.machine.has(Features::BEFORE_GFX8) => {
                Bank::Scalar
            }
            // SDWA has no literal, and LLVM's verifier refuses it an inline constant too.
            (Kind::Source, None) if is_sdwa(opcode, self.function[inst].modifiers) => Bank::Scalar,
            (Kind::Imm16 | Kind::Literal | Kind::Label, _)
            | (Kind::Source, None)
            | (Kind::LaneMask, Some(_)) => return Ok(operand),
            (Kind::LaneMask, None) => Bank::Mask,
            (Kind::Sgpr | Kind::ScalarSource, Some(File::Vector)) => return self.read_first_lane(operand),
            (Kind::ScalarSource, None) if self.takes_constant(opcode, spec, operand, literal) => {
                return Ok(operand);
            }
            (Kind::Sgpr | Kind::ScalarSource, _) | (Kind::Source, Some(File::Scalar)) => Bank::Scalar,
            (Kind::Agpr, _) | (Kind::Matrix, Some(File::Accumulator)) => Bank::Accumulator,
            (Kind::Data, Some(File::Accumulator)) if self.stores_from_agprs(opcode) => Bank::Accumulator,
            // Never a constant, which gfx908 would get wrong.
            (Kind::Accumulator, _) => self.function.bank(self.function.defs(inst)[0]).unwrap_or(Bank::Vector),
            _ => Bank::Vector,
        };
        Ok(self.in_bank(operand, bank, size))
    }

    /// `operand`, or a copy of it, in aligned registers of the file of `bank`.
    fn in_bank(&mut self, operand: Operand, bank: Bank, size: u8) -> Operand {
        let is_aligned = |reg: Reg| reg.offset.is_multiple_of(self.machine.alignment(bank.file(), size));
        let is_in_place =
            file_of(self.function, operand) == Some(bank.file()) && operand.as_reg().is_some_and(is_aligned);
        if is_in_place { operand } else { self.copy(operand, bank, size) }
    }

    /// All the data of an access must be in one file, so only a lone operand can stay in AGPRs.
    fn stores_from_agprs(&self, opcode: Isa) -> bool {
        let data = opcode.info().operands().iter().filter(|spec| spec.kind == Kind::Data);
        self.machine.has(Features::CDNA2_PLUS) && data.count() == 1
    }

    /// Whether a scalar source can be this constant. A scalar instruction has room for one literal.
    fn takes_constant(
        &self,
        opcode: Isa,
        spec: &OperandSpec,
        operand: Operand,
        literal: &mut Option<u64>,
    ) -> bool {
        let (Some(bits), unit) = (operand.as_imm(), opcode.info().unit()) else { return false };
        if spec.ty.is_inline_constant(&self.machine.target, bits) {
            return unit != Unit::Vmem || self.machine.has(Features::BEFORE_GFX12);
        }
        unit == Unit::Salu && spec.ty.fits_literal(bits) && *literal.get_or_insert(bits) == bits
    }

    /// Copies to VGPRs the scalars and literals that a vector instruction has no way left to read.
    fn share_constant_bus(&mut self, inst: Inst, opcode: Isa) {
        let (target, specs) = (&self.machine.target, opcode.info().uses());
        let limit = target.constant_bus_limit(opcode) as usize;
        let mut on_bus: SmallVec<[Operand; 3]> = SmallVec::new();
        for (spec, &operand) in specs.iter().zip(self.function.uses(inst)) {
            if spec.kind != Kind::Source && file_of(self.function, operand) == Some(File::Scalar) {
                on_bus.push(operand);
            }
        }
        for (index, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.kind == Kind::Source) {
            let mut operand = self.function.uses(inst)[index];
            let is_free = match operand.as_imm() {
                Some(bits) => spec.ty.is_inline_constant(target, bits),
                None => file_of(self.function, operand) != Some(File::Scalar),
            };
            // One literal can serve twice only if it is read as the same type.
            if is_free
                || on_bus.contains(&operand)
                    && (operand.as_imm().is_none() || spec.ty == specs[0].ty && index == 1)
            {
                continue;
            }
            let size = spec.dwords(target);
            if on_bus.len() >= limit {
                operand = self.copy(operand, Bank::Vector, size);
            } else {
                if let Some(bits) = operand.as_imm() {
                    let is_first = on_bus.iter().all(|other| other.as_imm().is_none());
                    if !(is_first
                        && spec.ty.fits_literal(bits)
                        && self.has_room_for_literal(inst, opcode, index))
                    {
                        operand = self.copy(operand, Bank::Scalar, size);
                    }
                }
                on_bus.push(operand);
            }
            self.function.uses_mut(inst)[index] = operand;
        }
    }

    /// Before gfx10 only the short encodings have a literal, so the instruction must be sure to get one.
    fn has_room_for_literal(&self, inst: Inst, opcode: Isa, index: usize) -> bool {
        let (target, info, uses) = (&self.machine.target, opcode.info(), self.function.uses(inst));
        if target.has_vop3_literals() {
            return info.format != Format::Vop3p;
        }
        let first_form = if index == 0 { Some(opcode) } else { info.commuted };
        let is_vgpr = |(at, &other): (usize, &Operand)| {
            at == index || file_of(self.function, other) == Some(File::Vector)
        };
        first_form.is_some_and(|form| target.supports(form) && target.has_short_form(form))
            && uses.len() <= 2
            && self.function[inst].modifiers.bits == 0
            && info.defs().iter().all(|spec| spec.kind == Kind::Vgpr)
            && uses.iter().enumerate().all(is_vgpr)
    }

    fn push(&mut self, opcode: Opcode, def: Operand, uses: &[Operand]) {
        self.state.out.push(self.function.add_inst(opcode, &[def], uses));
    }

    fn copy(&mut self, source: Operand, bank: Bank, size: u8) -> Operand {
        let fits = |&&(from, to): &&(Operand, Operand)| {
            from == source && to.size() == size && self.function.bank(to) == Some(bank)
        };
        if let Some(&(_, copy)) = self.state.copies.iter().find(fits) {
            return copy;
        }
        let copy = self.function.add_reg(bank, size).into();
        if size == 1 || source.as_imm().is_none() || bank == Bank::Mask {
            self.push(Opcode::Copy, copy, &[source]);
        } else {
            self.push(
                Opcode::Collect,
                copy,
                &(0..size).map(|at| source.slice(at, 1)).collect::<SmallVec<[_; 4]>>(),
            );
        }
        if self.state.copies.len() == REMEMBERED_COPIES {
            self.state.copies.remove(0);
        }
        self.state.copies.push((source, copy));
        copy
    }

    /// The descriptor of all the memory from the scalar address `base` on.
    fn global_descriptor(&mut self, base: Operand) -> Operand {
        if let Some(&(_, descriptor)) = self.state.descriptors.iter().find(|known| known.0 == base) {
            return descriptor;
        }
        let format =
            GLOBAL_FORMAT | if self.machine.target.os() == isa::Os::AmdHsa { HOST_TRANSLATION } else { 0 };
        let descriptor = self.function.add_reg(Bank::Scalar, 4).into();
        self.push(
            Opcode::Collect,
            descriptor,
            &[base.slice(0, 1), base.slice(1, 1), u32::MAX.into(), format.into()],
        );
        if self.state.descriptors.len() == REMEMBERED_DESCRIPTORS {
            self.state.descriptors.remove(0);
        }
        self.state.descriptors.push((base, descriptor));
        descriptor
    }

    /// A uniform value that is in VGPRs, in SGPRs.
    fn read_first_lane(&mut self, source: Operand) -> Result<Operand> {
        if source.as_reg().is_some_and(|reg| self.function.regs[reg.vreg].divergent) {
            return Err(Error::internal("a divergent value was selected for a scalar operand"));
        }
        let mut dwords: SmallVec<[Operand; 4]> = SmallVec::new();
        for at in 0..source.size() {
            dwords.push(self.function.add_reg(Bank::Scalar, 1).into());
            self.push(
                target_opcode(Isa::V_READFIRSTLANE_B32),
                dwords[usize::from(at)],
                &[source.slice(at, 1)],
            );
        }
        if let [only] = dwords[..] {
            return Ok(only);
        }
        let tuple = self.function.add_reg(Bank::Scalar, source.size()).into();
        self.push(Opcode::Collect, tuple, &dwords);
        Ok(tuple)
    }
}
