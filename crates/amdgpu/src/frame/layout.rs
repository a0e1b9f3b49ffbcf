//! The frame of a function whose registers have been assigned.

use wavelift_ir::{Error, Result};
use wavelift_isa::{Features, Opcode as Isa};
use wavelift_mir::{File, Function, InstData, Lanes, Opcode, Operand, Phys, RegSet};
use wavelift_regalloc::{Options, Usage};

use super::{ARGUMENT_BASE, CALL_DESCRIPTOR, CALLED_SPARES, CHAIN_DESCRIPTOR, FRAME_POINTER, RETURN_ADDRESS};
use super::{Convention, FramePointer, Needs, Saves, Start, sgprs};
use super::{SLOT_BASE, SPARE_SGPRS, STACK_ALIGN, STACK_POINTER};
use crate::Amdgpu;
use crate::rules::SCRATCH_DESCRIPTOR;

/// Everything about a function's stack that its code, and that of its callers, depends on.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) start: Start,
    /// Where the descriptor of scratch memory is, if the processor needs one.
    pub(crate) descriptor: Option<Phys>,
    /// Whether the stack pointer lies above the frame while the body runs.
    pub(crate) moves_stack: bool,
    pub(crate) has_frame_pointer: bool,
    pub(crate) base_pointer: Option<Phys>,
    pub(crate) realignment: Option<u32>,
    pub(crate) saves: Saves,
    /// The distance of the saved registers from where the frame starts.
    pub(crate) saves_offset: u32,
    pub(crate) spares: Spares,
    bytes: u32,
    is_dynamic: bool,
    uses_scratch: bool,
}

/// Registers that hold no value, for lowering to use within one instruction or one run of whole-wave ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spares {
    /// For EXEC and for the targets of jumps.
    pub pair: Phys,
    /// For swaps and far addresses.
    pub scalar: Phys,
    /// Both in a function that uses AGPRs, and the first where VGPRs cannot be swapped. That has no size if fixed
    /// operands have taken every VGPR.
    pub vectors: [Phys; 2],
}

/// What a function's instructions do with the registers.
#[derive(Default)]
pub(super) struct Footprint {
    /// The registers that an operand names, and then those that the frame has taken too.
    pub taken: RegSet,
    pub written: RegSet,
    /// The VGPRs that are written in inactive lanes.
    pub whole: RegSet,
    /// How many spare VGPRs it needs, and whether it writes the first in inactive lanes.
    spare_vectors: usize,
    has_whole_spare: bool,
}

impl Frame {
    /// Lays out the frame of `function`, which was allocated with `options`.
    pub fn new(
        function: &Function,
        machine: &Amdgpu,
        convention: &Convention,
        options: &Options,
        usage: &Usage,
    ) -> Result<Self> {
        let (needs, start) = (Needs::of(function, convention), convention.start);
        let is_called = start == Start::Called;
        let is_plain = start == Start::Launched && !function.has_contracts() && !needs.moves_stack;
        let mut footprint = if is_plain { Footprint::below(usage) } else { Footprint::of(function, machine) };
        let has_frame_pointer = is_called
            && (needs.realignment.is_some()
                || function.has_dynamic_stack
                || convention.frame_pointer == FramePointer::Always
                || needs.calls
                    && (convention.frame_pointer == FramePointer::NonLeaf || !function.slots.is_empty()));
        let base_pointer = needs.base_pointer();
        let descriptor = machine.has(Features::BUFFER_SCRATCH).then_some(convention.descriptor);

        let pointers = [has_frame_pointer.then_some(FRAME_POINTER), base_pointer];
        let stack_pointer = (is_called || needs.moves_stack).then_some(STACK_POINTER);
        let lasting = stack_pointer.filter(|_| is_called || function.has_dynamic_stack);
        for pointer in pointers.into_iter().chain([lasting]).flatten() {
            // A called function may read its stack pointer, but any other has to make one.
            keep_clear(pointer, if is_called { &footprint.written } else { &footprint.taken })?;
        }
        let written_by_code = footprint.written;
        footprint.written = footprint.written | needs.clobbered | pointers.into_iter().flatten().collect();
        let fixed = [descriptor, stack_pointer, base_pointer];
        let passed = [(needs.calls, CALL_DESCRIPTOR), (needs.chains, CHAIN_DESCRIPTOR)];
        let passed = passed.map(|(passes, place)| descriptor.and(passes.then_some(place)));
        let called = [RETURN_ADDRESS, FRAME_POINTER].map(|reg| (is_called || needs.calls).then_some(reg));
        footprint.taken = footprint.taken | fixed.into_iter().chain(passed).chain(called).flatten().collect();

        let spares = footprint.take_spares(convention, options)?;
        let saves = Saves::plan(function, machine, convention, options, &needs, footprint);
        let padding = needs.realignment.map_or(0, |align| align - STACK_ALIGN);
        let slots = function.frame_size().saturating_add(padding);
        check_size(machine, slots)?;
        let saves_offset = slots.next_multiple_of(4);
        let bytes =
            (saves_offset + saves.bytes()).next_multiple_of(if needs.moves_stack { STACK_ALIGN } else { 4 });
        check_size(machine, bytes)?;

        let uses_scratch = bytes > 0 || needs.moves_stack || needs.chains && descriptor.is_some();
        if let Some(descriptor) = descriptor.filter(|_| uses_scratch) {
            keep_clear(descriptor, &written_by_code)?;
        }
        Ok(Self {
            start,
            descriptor,
            moves_stack: needs.moves_stack,
            has_frame_pointer,
            base_pointer,
            realignment: needs.realignment,
            saves,
            saves_offset,
            spares,
            bytes,
            is_dynamic: function.has_dynamic_stack,
            uses_scratch,
        })
    }

    /// The bytes that it takes for each lane, with its stack arguments and without dynamic objects.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    /// Whether it grows by amounts that are not known until the function runs.
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    /// Whether the function needs scratch memory set up, for itself or for the code that it goes on to.
    pub fn uses_scratch(&self) -> bool {
        self.uses_scratch
    }

    /// Where the stack ends, if that is a constant. The stack pointer is then set only for each call, and may
    /// pass arguments and results at other times.
    pub(crate) fn fixed_stack_top(&self) -> Option<u32> {
        (self.start != Start::Called && !self.is_dynamic).then_some(self.bytes)
    }

    /// The register that slots are reached from, unless their addresses are constants.
    pub(crate) fn slot_base(&self) -> Option<Phys> {
        (self.start == Start::Called).then_some(if self.has_frame_pointer {
            FRAME_POINTER
        } else {
            STACK_POINTER
        })
    }

    /// The register that has the stack pointer of a called function as it was on entry, if any still does.
    pub(crate) fn entry_stack_pointer(&self) -> Option<Phys> {
        match (self.moves_stack, self.has_frame_pointer) {
            (false, _) => Some(STACK_POINTER),
            (true, true) => self.base_pointer.or(Some(FRAME_POINTER)),
            (true, false) => None,
        }
    }

    /// The real register behind a stand-in. Any other operand is itself.
    #[inline]
    pub(crate) fn resolve(&self, operand: Operand) -> Operand {
        if let Operand::Phys(reg) = operand { Operand::Phys(self.resolve_register(reg)) } else { operand }
    }

    /// The same for a register.
    #[inline]
    pub(crate) fn resolve_register(&self, reg: Phys) -> Phys {
        if reg.file == File::Special { self.behind(reg).unwrap_or(reg) } else { reg }
    }

    #[inline(never)]
    fn behind(&self, stand_in: Phys) -> Option<Phys> {
        match stand_in {
            SCRATCH_DESCRIPTOR => self.descriptor,
            SLOT_BASE => self.slot_base(),
            // Without a copy there are no stack arguments, and any address will do for one of no bytes.
            ARGUMENT_BASE => self.entry_stack_pointer().or(Some(STACK_POINTER)),
            _ => None,
        }
    }
}

fn keep_clear(needed: Phys, used: &RegSet) -> Result<()> {
    let Some(index) = needed.indices().find(|&index| used.contains(needed.file, index)) else {
        return Ok(());
    };
    Err(Error::unsupported(format!(
        "s{index} cannot hold an argument, a result or an operand, since the stack needs it"
    )))
}

fn registers(operands: &[Operand]) -> impl Iterator<Item = Phys> {
    operands.iter().filter_map(|operand| if let Operand::Phys(reg) = *operand { Some(reg) } else { None })
}

impl Footprint {
    /// Enough for a function that saves nothing, without a look at its code.
    fn below(usage: &Usage) -> Self {
        let taken = RegSet::of(File::Scalar, 0..usage.scalars).with(File::Vector, 0..usage.vectors);
        Footprint { taken, ..Footprint::default() }
    }

    fn of(function: &Function, machine: &Amdgpu) -> Self {
        let mut footprint = Footprint::default();
        for &inst in function.blocks.values().flat_map(|block| &block.insts) {
            let (data, (defs, uses)) = (&function[inst], function.defs_and_uses(inst));
            registers(defs).for_each(|reg| footprint.written.insert(reg));
            registers(uses).for_each(|reg| footprint.taken.insert(reg));
            if data.lanes != Lanes::Active {
                registers(defs)
                    .filter(|reg| reg.file == File::Vector)
                    .for_each(|reg| footprint.whole.insert(reg));
            }
            if !matches!(data.opcode, Opcode::Target(_)) {
                footprint.add_hidden_needs(machine, data, function.operands(inst));
            }
        }
        footprint.taken = footprint.taken | footprint.written;
        footprint
    }

    /// Adds what the allocator's instructions need beyond their definitions and uses.
    #[inline]
    fn add_hidden_needs(&mut self, machine: &Amdgpu, data: &InstData, operands: &[Operand]) {
        let names = |file| registers(operands).any(|reg| reg.file == file);
        let spares = match data.opcode {
            Opcode::Copy => usize::from(names(File::Accumulator) && !names(File::Vector)),
            Opcode::Swap if names(File::Accumulator) => 2,
            Opcode::Swap => usize::from(names(File::Vector) && !machine.target.supports(Isa::V_SWAP_B32)),
            Opcode::Spill | Opcode::Reload => {
                usize::from(names(File::Accumulator) && !machine.has(Features::CDNA2_PLUS))
            }
            Opcode::SpillToLane if let Some(&Operand::Phys(holder)) = operands.get(1) => {
                self.written.insert(holder);
                self.whole.insert(holder);
                0
            }
            _ => 0,
        };
        self.spare_vectors = self.spare_vectors.max(spares);
        self.has_whole_spare |= spares > 0 && data.lanes != Lanes::Active;
    }

    /// Takes the lowest register or aligned pair below `limit` that is neither taken nor in `avoided`.
    pub fn take(&mut self, (file, size): (File, u8), limit: u16, avoided: &RegSet) -> Option<Phys> {
        debug_assert!(size <= 2);
        let words = self.taken.words(file).into_iter().zip(avoided.words(file));
        let index = (0..).step_by(64).zip(words).find_map(|(first, (taken, avoided)): (u16, _)| {
            let free = !(taken | avoided);
            let starts = if size == 1 { free } else { free & free >> 1 & (u64::MAX / 3) };
            (starts != 0).then(|| first + starts.trailing_zeros() as u16)
        })?;
        let free = Some(Phys { file, index, size }).filter(|free| free.indices().end <= limit)?;
        self.taken.insert(free);
        Some(free)
    }

    fn take_spares(&mut self, convention: &Convention, options: &Options) -> Result<Spares> {
        let limit = (options.scalars + SPARE_SGPRS as u16).max(CALLED_SPARES.indices().end);
        let mut scalars = |size| self.take((File::Scalar, size), limit, &convention.preserved);
        let none_left = |file| Error::unsupported(format!("fixed operands leave no {file} free for moves"));
        let (pair, scalar) = scalars(2).zip(scalars(1)).ok_or_else(|| none_left("SGPR"))?;

        // Those that are not needed stay free for saves, and a function that saves nothing does not know.
        let (mut vectors, has_agprs) = ([sgprs(0, 0); 2], options.accumulators > 0);
        let kept_back = 1 + u16::from(has_agprs);
        let (before, limit) = (self.taken, (options.vectors + kept_back).min(convention.vgprs));
        for (at, vector) in vectors.iter_mut().enumerate() {
            let kind = (File::Vector, 1);
            let free = self.take(kind, limit, &convention.preserved);
            match free.or_else(|| self.take(kind, limit, &RegSet::EMPTY)) {
                Some(free) => *vector = free,
                None if at < self.spare_vectors && has_agprs => return Err(none_left("VGPR")),
                None => {}
            }
        }
        let needed: RegSet = vectors[..self.spare_vectors].iter().copied().collect();
        (self.taken, self.written) = (before | needed, self.written | needed);
        if self.has_whole_spare {
            self.whole.insert(vectors[0]);
        }
        Ok(Spares { pair, scalar, vectors })
    }
}

/// The most bytes that the hardware can give to each lane of a wave.
pub(crate) fn largest_frame(machine: &Amdgpu) -> u32 {
    // A wave's scratch is counted in a field of this many bits, in units of this many bytes.
    let (bits, unit) = match () {
        () if machine.has(Features::GFX12_PLUS) => (18, 256),
        () if machine.has(Features::GFX11_PLUS) => (15, 256),
        () => (13, 1024),
    };
    ((1u32 << bits) - 1) * unit / machine.target.lanes()
}

/// Refuses a frame that is larger.
pub(super) fn check_size(machine: &Amdgpu, bytes: u32) -> Result<()> {
    let limit = largest_frame(machine);
    if bytes > limit {
        let processor = machine.target.processor().name();
        return Err(Error::unsupported(format!(
            "the stack takes more than the {limit} bytes that {processor} has for a work-item"
        )));
    }
    Ok(())
}
