//! Inline assembly: the registers that it names, as a contract with the allocator.

use smallvec::SmallVec;
use wavelift_ir::{Assembly, Error, Location, RegisterFile, Registers, Result};
use wavelift_isa::{Code, Features, Opcode as Isa, Reg};
use wavelift_isel::Builder;
use wavelift_mir::{File, Function, Inst, Machine, Modifiers, Opcode, Operand, Phys, RegSet};
use wavelift_regalloc::Options;

use crate::machine::{Amdgpu, hardware, phys, target_opcode};
use crate::operands;
use crate::pseudo::Pseudo;

const OPCODE: Opcode = Opcode::Target(Pseudo::ASSEMBLY as u16);

/// The registers with names of their own. No value is pinned to one, but an output reads what it holds.
const NAMED: [(&str, Reg); 7] = [
    ("vcc", Reg::VCC),
    ("vcc_lo", Reg::VCC_LO),
    ("vcc_hi", Reg::VCC.part(1, 1)),
    ("exec", Reg::EXEC),
    ("exec_lo", Reg::EXEC_LO),
    ("exec_hi", Reg::EXEC.part(1, 1)),
    ("m0", Reg::M0),
];

fn file_of(file: RegisterFile) -> File {
    match file {
        RegisterFile::Scalar => File::Scalar,
        RegisterFile::Vector => File::Vector,
        RegisterFile::Accumulator => File::Accumulator,
    }
}

fn named(name: &str) -> Option<Reg> {
    NAMED.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// How many registers of a file the processor has.
fn addressable(machine: &Amdgpu, file: File) -> u16 {
    let target = &machine.target;
    [target.addressable_sgprs(), target.addressable_vgprs(), target.addressable_agprs(), 0][file as usize]
        as u16
}

/// Appends `assembly`. An operand is `Off` if it is an immediate or a tied output.
pub(crate) fn build(
    b: &mut Builder<Amdgpu>,
    assembly: &Assembly,
    outputs: &[Operand],
    inputs: &[Operand],
) -> Result<()> {
    let machine = b.target;
    let output_locations = assembly.outputs.iter().map(|output| &output.location);
    let mut pins = SmallVec::<[Option<Phys>; 8]>::new();
    for (location, &operand) in output_locations.zip(outputs).chain(assembly.inputs.iter().zip(inputs)) {
        pins.push(if operand == Operand::Off { None } else { pin(machine, location, operand.size())? });
    }
    // Two operands cannot be in one register, so the earlier has it.
    let (output_pins, input_pins) = pins.split_at_mut(outputs.len());
    for side in [output_pins, input_pins] {
        let mut taken = RegSet::EMPTY;
        for pin in side {
            pin.take_if(|&mut reg| taken.overlaps(reg));
            pin.iter().for_each(|&reg| taken.insert(reg));
        }
    }
    // The text writes nothing, so the clobber of a register that never holds a value has no effect.
    let clobbers = assembly.clobbers.iter().fold(RegSet::EMPTY, |set, registers| match *registers {
        Registers::Numbered(file, first, count) => {
            set.with(file_of(file), first..(first + count).min(addressable(machine, file_of(file))))
        }
        Registers::Named(ref name) => set | named(name).map(phys).into_iter().collect(),
    });
    let modifiers = b.function.add_contract(&pins, &clobbers);
    b.push(OPCODE, modifiers, outputs, inputs);
    for &count in &assembly.nops {
        b.push(target_opcode(Isa::S_NOP), Modifiers::default(), &[], &[u32::from(count).into()]);
    }
    Ok(())
}

/// The registers that an operand of `size` dwords is fixed to. One register stands for as many as it takes.
fn pin(machine: &Amdgpu, location: &Location, size: u8) -> Result<Option<Phys>> {
    let refuse = |what: &dyn std::fmt::Display| {
        let processor = machine.target.processor().name();
        Error::unsupported(format!(
            "inline assembly cannot have an operand of {size} dwords in {what} on {processor}"
        ))
    };
    match *location {
        Location::Any(RegisterFile::Accumulator) if !machine.has(Features::CDNA1_PLUS) => {
            Err(refuse(&"AGPRs"))
        }
        Location::Any(_) | Location::Immediate => Ok(None),
        Location::Fixed(Registers::Named(ref name)) if &**name == "scc" => Ok(None),
        Location::Fixed(Registers::Named(ref name)) => {
            let reg = named(name)
                .filter(|reg| reg.dwords() >= size)
                .ok_or_else(|| refuse(&format_args!("`{name}`")))?;
            Ok(Some(Phys { size, ..phys(reg) }))
        }
        Location::Fixed(Registers::Numbered(file, index, count)) => {
            let file = file_of(file);
            let fits = (count == 1 || count == size.into())
                && index.saturating_add(size.into()) <= addressable(machine, file)
                && index.is_multiple_of(machine.alignment(file, size).into());
            let letter = ["s", "v", "a"][file as usize];
            let name = format_args!("`{letter}[{index}:{}]`", index + (count - 1));
            if fits { Ok(Some(Phys { file, index, size })) } else { Err(refuse(&name)) }
        }
    }
}

/// Makes what inline assembly asks for fit the registers that the function may use.
///
/// A register that is not the allocator's to give is neither written nor clobbered: an input that names one goes
/// anywhere in the same file, and an output reads it.
pub fn fit_assembly(function: &mut Function, options: &Options) {
    if !function.has_contracts() {
        return;
    }
    let files = [
        (File::Scalar, options.scalars),
        (File::Vector, options.vectors),
        (File::Accumulator, options.accumulators),
    ];
    let reserved: RegSet = options.reserved.iter().copied().collect();
    let usable =
        files.into_iter().fold(RegSet::EMPTY, |set, (file, limit)| set.with(file, 0..limit)) - reserved;
    let vcc: RegSet = options.vcc.into_iter().collect();
    let room = Room { usable, clobberable: usable | vcc, readable: reserved | vcc };
    for block in function.blocks.keys() {
        if function.blocks[block].insts.iter().all(|&inst| function[inst].opcode != OPCODE) {
            continue;
        }
        let mut insts = Vec::new();
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            insts.push(inst);
            if function[inst].opcode == OPCODE {
                fit_contract(function, inst, &room, &mut insts);
            }
        }
        function.blocks[block].insts = insts;
    }
}

/// What inline assembly can do with the registers of one function.
struct Room {
    usable: RegSet,
    clobberable: RegSet,
    /// Those that hold something although the allocator does not give them out.
    readable: RegSet,
}

fn fit_contract(function: &mut Function, inst: Inst, room: &Room, after: &mut Vec<Inst>) {
    let Some(contract) = function.contract(function[inst].modifiers) else { return };
    let (mut pins, clobbers) =
        (SmallVec::<[_; 8]>::from_slice(contract.pins), *contract.clobbers & room.clobberable);
    let is_readable =
        |reg: &Phys| reg.file == File::Special || reg.file == File::Scalar && room.readable.overlaps(*reg);
    for (index, pin) in pins.iter_mut().enumerate() {
        let lost = pin.take_if(|pin| !pin.indices().all(|at| room.usable.contains(pin.file, at)));
        if let Some(reg) = lost.filter(|reg| index < function.defs(inst).len() && is_readable(reg)) {
            let output = std::mem::replace(&mut function.operands_mut(inst)[index], Operand::Off);
            after.push(function.add_inst(
                Opcode::Copy,
                &[output],
                &[Phys { file: File::Special, ..reg }.into()],
            ));
        }
    }
    function[inst].modifiers = function.add_contract(&pins, &clobbers);
}

/// What the inline assembly of a function needs, which is the same before and after allocation.
#[derive(Default)]
pub(crate) struct Demands {
    /// The most VGPRs that are operands at once.
    pub vectors: u32,
    /// Whether it names any AGPR.
    pub accumulators: bool,
}

impl Demands {
    pub fn of(function: &Function) -> Self {
        let mut demands = Self::default();
        let blocks = function.blocks.values().take_while(|_| function.has_contracts());
        for &inst in blocks.flat_map(|block| &block.insts).filter(|&&inst| function[inst].opcode == OPCODE) {
            let dwords = |operands: &[Operand], file| {
                let in_file =
                    operands.iter().filter(|&&operand| operands::file_of(function, operand) == Some(file));
                in_file.map(|operand| u32::from(operand.size())).sum::<u32>()
            };
            let [defs, uses] =
                [function.defs(inst), function.uses(inst)].map(|side| dwords(side, File::Vector));
            let clobbers =
                function.contract(function[inst].modifiers).map_or(RegSet::EMPTY, |it| *it.clobbers);
            demands.vectors = demands.vectors.max(defs).max(uses);
            demands.accumulators |= dwords(function.operands(inst), File::Accumulator) > 0
                || clobbers.indices(File::Accumulator).next().is_some();
        }
        demands
    }
}

/// Makes the registers of allocated inline assembly count as used, although it has no instruction.
pub(crate) fn note_registers(function: &Function, inst: Inst, code: &mut Code) {
    let operands = function
        .operands(inst)
        .iter()
        .filter_map(|&it| if let Operand::Phys(reg) = it { Some(reg) } else { None });
    let clobbers = function.contract(function[inst].modifiers).into_iter().flat_map(|it| it.clobbers.runs(1));
    code.named_registers.extend(operands.chain(clobbers).map(hardware));
}
