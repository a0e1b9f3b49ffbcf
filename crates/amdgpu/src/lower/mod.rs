//! Turns allocated machine IR into plain instructions: what is left of copies, spills, pseudos and branches.

mod branches;
mod moves;
mod spills;
mod traps;

use cranelift_entity::SecondaryMap;
use wavelift_ir::{AddressSpace, Error, Flags as IrFlags, Result};
use wavelift_isa::{self as isa, Code, Features, Opcode as Isa, Reg, SymbolKind, Target};
use wavelift_mir::{Block, Function, Inst, Opcode, Operand};
use wavelift_regalloc::Usage;

use crate::late::{MemoryAccess, push_access, push_barrier, push_fence, push_scalar_load_wait};
use crate::machine::{Amdgpu, hardware};
use crate::modifiers::unpack;
use crate::pseudo::Pseudo;
use crate::rules::SCRATCH_DESCRIPTOR;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct Lowering {
    /// For a block that does nothing but jump, where that leads in the end.
    shortcuts: SecondaryMap<Block, Option<Block>>,
}

struct Writer<'a> {
    function: &'a Function,
    machine: &'a Amdgpu,
    target: &'a Target,
    code: &'a mut Code,
    shortcuts: &'a SecondaryMap<Block, Option<Block>>,
    /// Two SGPRs that hold no value.
    spare: Reg,
    /// Whether a scalar load so far reads memory that the kernel goes on to write.
    reads_changing_memory: bool,
    /// VGPRs that hold no value: both in a function that uses AGPRs, and the first where VGPRs cannot be swapped.
    spare_vgprs: [Reg; 2],
}

impl Lowering {
    /// Appends `function` to `code`, whose first block has begun and holds the prologue.
    ///
    /// A symbol operand has the index of its global in the module.
    pub fn run(
        &mut self,
        function: &Function,
        machine: &Amdgpu,
        usage: Usage,
        code: &mut Code,
    ) -> Result<()> {
        self.find_shortcuts(function);
        let spare = Reg::sgpr(usage.scalars.max(SCRATCH_DESCRIPTOR.size.into()).next_multiple_of(2), 2);
        code.spare_sgprs = Some(spare);
        code.reserve(function.blocks.values().map(|block| block.insts.len()).sum());
        let spare_vgprs = [0, 1].map(|at| Reg::vgpr(usage.vectors + at, 1));
        let mut writer = Writer {
            function,
            machine,
            target: &machine.target,
            code,
            shortcuts: &self.shortcuts,
            spare,
            reads_changing_memory: false,
            spare_vgprs,
        };
        for block in function.blocks.keys() {
            if block != function.entry() {
                writer.code.begin_block();
            }
            if self.shortcuts[block].is_none() {
                writer.block(block)?;
            }
        }
        Ok(())
    }
}

fn physical(operand: Operand) -> isa::Operand {
    match operand {
        Operand::Phys(reg) => hardware(reg).into(),
        Operand::Imm(imm) => isa::Operand::Imm(imm.bits()),
        _ => isa::Operand::Off,
    }
}

impl Writer<'_> {
    fn push(&mut self, opcode: Isa, operands: &[isa::Operand]) {
        let mut inst = isa::Inst::new(opcode, operands);
        isa::shrink(self.target, &mut inst);
        self.code.push(inst);
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let Some((&terminator, body)) = self.function.blocks[block].insts.split_last() else { return Ok(()) };
        let save = self.fusible_save(body, terminator);
        for &inst in body.iter().filter(|&&inst| Some(inst) != save) {
            self.inst(inst)?;
        }
        self.terminator(block, terminator, save);
        Ok(())
    }

    fn inst(&mut self, inst: Inst) -> Result<()> {
        use Operand::{Imm, Phys, Slot};
        match (self.function[inst].opcode, self.function.operands(inst)) {
            (Opcode::Target(opcode), _) => match Isa::from_index(opcode) {
                Some(opcode) => self.real(inst, opcode),
                None => self.pseudo(inst, opcode)?,
            },
            (Opcode::Copy, &[Phys(to), from]) => self.copy(hardware(to), physical(from)),
            (Opcode::Swap, &[Phys(a), Phys(b), ..]) => self.swap(hardware(a), hardware(b)),
            (opcode @ (Opcode::Spill | Opcode::Reload), &[Phys(reg), Slot(slot), Imm(dword)]) => {
                let offset = self.function.slots[slot].offset + 4 * dword.bits() as u32;
                self.spill_or_reload(hardware(reg), offset, opcode == Opcode::Spill);
            }
            (Opcode::SpillToLane, &[scalar, holder, lane]) => {
                self.push(Isa::V_WRITELANE_B32, &[holder, scalar, lane, holder].map(physical));
            }
            (Opcode::ReloadFromLane, &[scalar, holder, lane]) => {
                self.push(Isa::V_READLANE_B32, &[scalar, holder, lane].map(physical));
            }
            _ => return Err(self.malformed(inst)),
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, inst: Inst) -> Error {
        Error::internal(format!("`{}` survived allocation", self.function.display_inst(self.machine, inst)))
    }

    fn real(&mut self, inst: Inst, opcode: Isa) {
        let modifiers = self.function[inst].modifiers;
        let mut operands = [isa::Operand::Off; isa::MAX_OPERANDS];
        for (to, &from) in operands.iter_mut().zip(self.function.operands(inst)) {
            *to = physical(from);
        }
        let mut real =
            isa::Inst { opcode, form: isa::Form::Long, operands, modifiers: unpack(opcode, modifiers) };
        let is_access = opcode.info().flags.intersects(isa::Flags::LOAD | isa::Flags::STORE);
        if let Some(memory) = self.function.memory(modifiers).filter(|_| is_access) {
            let is_global =
                !matches!(memory.space, AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::CONSTANT);
            if is_global && opcode.info().has(isa::Flags::STORE) {
                self.finish_scalar_loads();
            }
            self.reads_changing_memory |= is_global
                && opcode.info().unit() == isa::Unit::Smem
                && !memory.flags.contains(IrFlags::INVARIANT);
            let access = MemoryAccess {
                space: memory.space,
                ordering: memory.access.ordering,
                failure_ordering: memory.failure,
                sync: memory.access.sync,
                volatile: memory.flags.contains(IrFlags::VOLATILE),
                nontemporal: memory.flags.contains(IrFlags::NONTEMPORAL),
            };
            return push_access(self.target, self.code, real, &access);
        }
        if matches!(opcode, Isa::S_BARRIER_SIGNAL | Isa::S_BARRIER_SIGNAL_ISFIRST) {
            self.finish_scalar_loads();
        }
        isa::shrink(self.target, &mut real);
        self.code.push(real);
    }

    /// A scalar load comes before every write to its memory, so also before them in the layout.
    fn finish_scalar_loads(&mut self) {
        if self.reads_changing_memory {
            push_scalar_load_wait(self.target, self.code);
        }
    }

    fn pseudo(&mut self, inst: Inst, opcode: u16) -> Result<()> {
        let access = self.function.memory(self.function[inst].modifiers).map(|memory| memory.access);
        let ordering = access.and_then(|access| Some((access.ordering?, access.sync)));
        match (Pseudo::from_index(opcode), self.function.operands(inst), ordering) {
            (Some(Pseudo::FENCE), _, Some((ordering, sync))) => {
                push_fence(self.target, self.code, ordering, sync)
            }
            (Some(Pseudo::BARRIER), ..) => {
                self.finish_scalar_loads();
                push_barrier(self.target, self.code);
            }
            (Some(Pseudo::WAVE_BARRIER), ..) => {}
            (Some(pseudo), operands, _) if pseudo.is_exchange() => {
                let real = crate::lanes::lower(self.target, pseudo, operands, self.function[inst].modifiers);
                self.code.push(real.ok_or_else(|| self.malformed(inst))?);
            }
            (Some(Pseudo::TRAP), ..) => self.trap(),
            (Some(Pseudo::DEBUG_TRAP), ..) => self.debug_trap(),
            (Some(Pseudo::END_PROGRAM), ..) => self.push(Isa::S_ENDPGM, &[]),
            (
                Some(pseudo @ (Pseudo::GLOBAL_ADDRESS | Pseudo::GOT_ADDRESS)),
                &[Operand::Phys(pair), Operand::Global(index, addend)],
                _,
            ) => {
                let [low, high] = [0, 1].map(|at| hardware(pair).part(at, 1).into());
                let kinds = match pseudo {
                    Pseudo::GOT_ADDRESS => [SymbolKind::GotPcRel32Lo, SymbolKind::GotPcRel32Hi],
                    _ => [SymbolKind::Rel32Lo, SymbolKind::Rel32Hi],
                };
                let symbol = |kind| isa::Operand::Symbol { index, kind, addend };
                self.push(Isa::S_GETPC_B64, &[hardware(pair).into()]);
                if self.target.has(Features::GETPC_ZERO_EXTENDS) {
                    self.push(Isa::S_SEXT_I32_I16, &[high, high]);
                }
                self.push(Isa::S_ADD_U32, &[low, low, symbol(kinds[0])]);
                self.push(Isa::S_ADDC_U32, &[high, high, symbol(kinds[1])]);
            }
            _ => return Err(self.malformed(inst)),
        }
        Ok(())
    }
}
