//! Turns allocated machine IR into plain instructions: what is left of copies, spills, pseudos and branches.

mod branches;
mod calls;
mod compare_exec;
mod early_exit;
mod frames;
mod graphics;
mod lanes;
mod moves;
mod spills;
mod traps;

use cranelift_entity::SecondaryMap;
use wavelift_ir::{AddressSpace, Error, Flags as IrFlags, Ordering, Result};
use wavelift_isa::{self as isa, Code, Features, Flags, Opcode as Isa, Reg, SymbolKind, Target, Unit};
use wavelift_mir::{Block, Function, Inst, Lanes, Modifiers, Opcode, Operand};

pub(crate) use self::graphics::EXPORTING_PRIORITY;
use self::spills::{Direction, FrameAddress};
use crate::frame::Frame;
use crate::late::{MemoryAccess, push_access, push_barrier, push_fence, push_scalar_load_wait};
use crate::machine::{Amdgpu, hardware};
use crate::modifiers::unpack;
use crate::operands::{m0_operand, real_opcode};
use crate::pseudo::Pseudo;

/// The halves of the distance to a global, and of that to its entry in the global offset table.
const DIRECT: [SymbolKind; 2] = [SymbolKind::Rel32Lo, SymbolKind::Rel32Hi];
const THROUGH_TABLE: [SymbolKind; 2] = [SymbolKind::GotPcRel32Lo, SymbolKind::GotPcRel32Hi];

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
    frame: &'a Frame,
    /// The lanes that are on.
    lanes: Lanes,
    /// The instructions of the block from the one that is being lowered on.
    rest: &'a [Inst],
    /// How many instructions will be left at the next that touches SCC, and whether that one reads it.
    flag_ahead: Option<(usize, bool)>,
    reads_lds_bound: bool,
    branches_to_end: bool,
    /// Whether a scalar load so far reads memory that the kernel goes on to write.
    reads_changing_memory: bool,
}

impl Lowering {
    /// Appends `function` to `code`, whose first block has begun and holds what sets up scratch memory.
    ///
    /// A symbol operand has the index of its global in the module.
    pub fn run(
        &mut self,
        function: &Function,
        machine: &Amdgpu,
        frame: &Frame,
        code: &mut Code,
    ) -> Result<()> {
        self.find_shortcuts(function);
        code.spare_sgprs = Some(hardware(frame.spares.pair));
        // A call becomes about six instructions, and the later passes add waits and cures.
        let count: usize = function.blocks.values().map(|block| block.insts.len()).sum();
        code.reserve((count + 5 * function.contract_count()) * 5 / 4 + 8);
        let mut opcodes = function
            .blocks
            .values()
            .flat_map(|block| &block.insts)
            .filter_map(|&inst| real_opcode(function, inst));
        let reads_lds_bound = machine.has(Features::BEFORE_GFX9)
            && opcodes
                .any(|opcode| opcode.info().reads_m0(&machine.target) && !opcode.info().has(Flags::READS_M0));
        let mut writer = Writer {
            function,
            machine,
            target: &machine.target,
            code,
            shortcuts: &self.shortcuts,
            frame,
            lanes: Lanes::Active,
            rest: &[],
            flag_ahead: None,
            reads_lds_bound,
            branches_to_end: false,
            reads_changing_memory: false,
        };
        writer.prologue();
        for block in function.blocks.keys() {
            if block != function.entry() {
                writer.code.begin_block();
            }
            if self.shortcuts[block].is_none() {
                writer.block(block)?;
            }
        }
        if writer.branches_to_end {
            writer.code.begin_block();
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

/// Whether an operation needs nothing around it.
fn stands_alone(opcode: Isa) -> bool {
    matches!(opcode.info().unit(), Unit::Salu | Unit::Valu)
        && !opcode.info().flags.intersects(Flags::READS_M0 | Flags::SIDE_EFFECTS)
}

/// Fills in the operands of `inst`, which are all `Off` so far.
#[inline(always)]
fn set_operands(inst: &mut isa::Inst, operands: &[Operand], frame: &Frame) {
    let count = inst.info().operands().len().min(operands.len());
    for (to, from) in inst.operands.iter_mut().zip(&operands[..count]) {
        match *from {
            Operand::Phys(reg) => *to = hardware(frame.resolve_register(reg)).into(),
            Operand::Imm(imm) => *to = isa::Operand::Imm(imm.bits()),
            _ => {}
        }
    }
}

impl Writer<'_> {
    #[inline]
    fn push(&mut self, opcode: Isa, operands: &[isa::Operand]) {
        isa::shrink(self.target, self.code.push_mut(isa::Inst::new(opcode, operands)));
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let insts = &self.function.blocks[block].insts;
        let Some((&terminator, body)) = insts.split_last() else { return Ok(()) };
        let save = self.fusible_save(body, terminator);
        self.flag_ahead = None;
        let mut position = self.arithmetic_run(body);
        while let Some(&inst) = body.get(position) {
            if Some(inst) != save {
                self.rest = &insts[position..];
                if self.function[inst].lanes != self.lanes {
                    self.switch_lanes_for(inst);
                }
                self.inst(inst)?;
            }
            position += 1;
            position += self.arithmetic_run(&body[position..]);
        }
        self.switch_lanes(Lanes::Active);
        (self.rest, self.flag_ahead) = (&[], None);
        if self.function[terminator].opcode.is_exit() {
            self.exit(block, terminator);
        } else {
            self.terminator(block, terminator, save);
        }
        Ok(())
    }

    /// Lowers the arithmetic at the start of `insts` that runs in the lanes that are on, and says how much that is.
    #[inline(never)]
    fn arithmetic_run(&mut self, insts: &[Inst]) -> usize {
        let (function, lanes) = (self.function, self.lanes);
        for (done, &inst) in insts.iter().enumerate() {
            match real_opcode(function, inst) {
                Some(opcode) if stands_alone(opcode) && function[inst].lanes == lanes => {
                    self.arithmetic(opcode, function[inst].modifiers, function.operands(inst))
                }
                _ => return done,
            }
        }
        insts.len()
    }

    #[inline]
    fn inst(&mut self, inst: Inst) -> Result<()> {
        use Operand::{Imm, Phys, Slot};
        match (self.function[inst].opcode, self.function.operands(inst)) {
            (Opcode::Target(opcode), operands) => match Isa::from_index(opcode) {
                Some(opcode) if stands_alone(opcode) => {
                    self.arithmetic(opcode, self.function[inst].modifiers, operands)
                }
                Some(opcode) => self.real(inst, opcode),
                None => self.pseudo(inst, opcode)?,
            },
            (Opcode::Copy, &[Phys(to), from]) => self.copy(hardware(to), physical(self.frame.resolve(from))),
            (Opcode::Call, _) => self.call(inst),
            (Opcode::Swap, &[Phys(a), Phys(b), ..]) => self.swap(hardware(a), hardware(b)),
            (opcode @ (Opcode::Spill | Opcode::Reload), &[Phys(reg), Slot(slot), Imm(dword)]) => {
                let offset = self.function.slots[slot].offset + 4 * dword.bits() as u32;
                let way = if opcode == Opcode::Spill { Direction::Store } else { Direction::Load };
                self.spill_or_reload(
                    hardware(reg),
                    FrameAddress { base: self.frame.slot_base(), offset },
                    way,
                );
            }
            (opcode @ (Opcode::SpillToLane | Opcode::ReloadFromLane), &[scalar, holder, lane]) => {
                let way = if opcode == Opcode::SpillToLane { Direction::Store } else { Direction::Load };
                self.move_lane(physical(scalar), physical(holder), physical(lane), way);
            }
            _ => return Err(self.malformed(inst)),
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, inst: Inst) -> Error {
        Error::internal(format!("`{}` survived allocation", self.function.display_inst(self.machine, inst)))
    }

    #[inline(always)]
    fn arithmetic(&mut self, opcode: Isa, modifiers: Modifiers, operands: &[Operand]) {
        // Building it in its place saves copying it.
        let real = self.code.push_mut(isa::Inst::new(opcode, &[]));
        set_operands(real, operands, self.frame);
        if modifiers.offset != 0
            && let Some(dpp) = crate::lanes::folded_move(self.target, modifiers.offset)
        {
            real.modifiers = dpp;
        } else if (modifiers.bits, modifiers.offset) != (0, 0) {
            real.modifiers = unpack(opcode, modifiers);
        }
        isa::shrink(self.target, real);
    }

    /// An instruction of the hardware that is more than arithmetic.
    fn real(&mut self, inst: Inst, opcode: Isa) {
        let (modifiers, operands) = (self.function[inst].modifiers, self.function.operands(inst));
        let mut real = isa::Inst::new(opcode, &[]).with_modifiers(unpack(opcode, modifiers));
        set_operands(&mut real, operands, self.frame);
        let m0 = m0_operand(self.function, inst, opcode).map(physical);
        if m0.is_some() || opcode == Isa::EXP {
            return self.with_state(real, m0);
        }
        let is_access = opcode.info().flags.intersects(Flags::LOAD | Flags::STORE);
        if let Some(memory) = self.function.memory(modifiers).filter(|_| is_access) {
            let is_global =
                !matches!(memory.space, AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::CONSTANT);
            let releases = memory.access.ordering.is_some_and(Ordering::releases);
            if (is_global || releases) && opcode.info().has(Flags::STORE) {
                self.finish_scalar_loads();
            }
            self.reads_changing_memory |=
                is_global && opcode.info().unit() == Unit::Smem && !memory.flags.contains(IrFlags::INVARIANT);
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

    /// A scalar load comes before every write to its memory, so also before them in the layout. A release lets
    /// other waves make such writes.
    fn finish_scalar_loads(&mut self) {
        if self.reads_changing_memory {
            push_scalar_load_wait(self.target, self.code);
        }
    }

    /// Works out the address of a global from the program counter.
    fn relative_address(&mut self, pair: Reg, (index, addend): (u32, i32), kinds: [SymbolKind; 2]) {
        let [low, high] = [0, 1].map(|at| pair.part(at, 1).into());
        let symbol = |kind| isa::Operand::Symbol { index, kind, addend };
        self.code.has_symbols = true;
        self.push(Isa::S_GETPC_B64, &[pair.into()]);
        if self.target.has(Features::GETPC_ZERO_EXTENDS) {
            self.push(Isa::S_SEXT_I32_I16, &[high, high]);
        }
        self.push(Isa::S_ADD_U32, &[low, low, symbol(kinds[0])]);
        self.push(Isa::S_ADDC_U32, &[high, high, symbol(kinds[1])]);
    }

    #[inline(never)]
    fn pseudo(&mut self, inst: Inst, opcode: u16) -> Result<()> {
        let access = self.function.memory(self.function[inst].modifiers).map(|memory| memory.access);
        let ordering = access.and_then(|access| Some((access.ordering?, access.sync)));
        match (Pseudo::from_index(opcode), self.function.operands(inst), ordering) {
            (Some(Pseudo::FENCE), _, Some((ordering, sync))) => {
                if ordering.releases() {
                    self.finish_scalar_loads();
                }
                push_fence(self.target, self.code, ordering, sync)
            }
            (Some(Pseudo::BARRIER), ..) => {
                self.finish_scalar_loads();
                push_barrier(self.target, self.code);
            }
            (Some(Pseudo::STACK_TOP), &[address], _) => self.read_stack_pointer(physical(address)),
            (Some(Pseudo::SET_STACK_TOP), &[address], _) => self.write_stack_pointer(physical(address)),
            (Some(Pseudo::EARLY_EXIT), &[Operand::Imm(target)], _) => self.empty_export(target.bits()),
            (Some(Pseudo::WAVE_BARRIER | Pseudo::EARLY_EXIT), ..) => {}
            (Some(Pseudo::ASSEMBLY), ..) => crate::assembly::note_registers(self.function, inst, self.code),
            (Some(pseudo), operands, _) if pseudo.is_exchange() => {
                let real = crate::lanes::lower(self.target, pseudo, operands, self.function[inst].modifiers);
                self.code.push(real.ok_or_else(|| self.malformed(inst))?);
            }
            (Some(Pseudo::TRAP), &[queue], _) => self.trap(physical(queue)),
            (Some(Pseudo::DEBUG_TRAP), ..) => self.debug_trap(),
            (Some(Pseudo::END_PROGRAM), ..) => self.push(Isa::S_ENDPGM, &[]),
            (Some(Pseudo::GLOBAL_ADDRESS), &[Operand::Phys(pair), Operand::Global(index, addend)], _) => {
                self.relative_address(hardware(pair), (index, addend), DIRECT);
            }
            (Some(Pseudo::GOT_ADDRESS), &[Operand::Phys(pair), Operand::Global(index, addend)], _) => {
                self.relative_address(hardware(pair), (index, addend), THROUGH_TABLE);
            }
            _ => return Err(self.malformed(inst)),
        }
        Ok(())
    }
}
