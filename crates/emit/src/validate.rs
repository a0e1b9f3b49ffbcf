//! The checks that a program passes before any output is made.

use wavelift_isa::{Features, Os, Target};

use crate::registers::INIT_BUG_SGPRS;
use crate::{
    Data, Definition, Error, Input, Kernel, Linkage, Problem, Program, RegisterUse, Symbol, descriptor,
};

/// The start of the names of block labels in assembly.
pub(crate) const LABEL_PREFIX: &str = ".LBB";
/// Names that an assembler defines by itself.
const ASSEMBLER_NAMES: [&str; 7] = [".", ".text", ".rodata", ".data", ".bss", ".note", ".AMDGPU.config"];
const ASSEMBLER_PREFIXES: [&str; 3] = [LABEL_PREFIX, ".amdgcn.", ".option."];
/// The largest alignment of a symbol. The file is padded to it.
const MAX_ALIGN: u32 = 1 << 16;

pub(crate) fn program(program: &Program) -> Result<(), Error> {
    names(program)?;
    program.symbols.iter().try_for_each(|symbol| {
        match &symbol.definition {
            Definition::Kernel(_, description) => kernel(&program.target, description),
            Definition::Shader(_, it) => {
                resources(&program.target, it.registers, it.lds_bytes, it.scratch_bytes)
            }
            Definition::Data(contents) => data(contents, program.symbols.len()),
            Definition::Import | Definition::Function(_) | Definition::Alias(..) => Ok(()),
        }
        .and_then(|()| Problem::at_most("bytes of alignment", symbol.code().map_or(0, |it| it.1), MAX_ALIGN))
        .map_err(|problem| problem.of(&symbol.name))
    })
}

fn names(program: &Program) -> Result<(), Error> {
    let mut names: Vec<&str> = program.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    let is_bad = |name: &str| {
        let is_reserved =
            ASSEMBLER_NAMES.contains(&name) || ASSEMBLER_PREFIXES.iter().any(|p| name.starts_with(p));
        name.is_empty() || name.contains('\0') || is_reserved
    };
    let must_be_local =
        |symbol: &Symbol| symbol.name.starts_with(".L") && symbol.effective_linkage() != Linkage::Local;
    if let Some(symbol) = program.symbols.iter().find(|symbol| is_bad(&symbol.name) || must_be_local(symbol))
    {
        return Err(Problem::BadName.of(&symbol.name));
    }
    let descriptor_of = |kernel: &str| {
        let wanted = || kernel.bytes().chain(descriptor::SUFFIX.bytes());
        names.binary_search_by(|name| name.bytes().cmp(wanted())).ok().map(|found| names[found])
    };
    let repeated = names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
    match repeated.or_else(|| program.kernels().find_map(|(_, name, _)| descriptor_of(name))) {
        Some(name) => Err(Problem::DuplicateName.of(name)),
        None => Ok(()),
    }
}

fn kernel(target: &Target, kernel: &Kernel) -> Result<(), Problem> {
    if target.os() != Os::AmdHsa {
        return Err(Problem::KernelOutsideHsa);
    }
    resources(target, kernel.named(target), kernel.lds_bytes, kernel.scratch_bytes)?;
    let finds_scratch =
        target.has(Features::ARCHITECTED_SCRATCH) || kernel.inputs.contains(Input::PrivateSegmentWaveOffset);
    Problem::require(finds_scratch || !kernel.uses_scratch(), "scratch memory without its wave offset")?;
    Problem::require(kernel.last_workitem_axis <= 2, "a work-item id beyond the z axis")?;
    let fits =
        |offset: u32, size: u32| offset.checked_add(size).is_some_and(|end| end <= kernel.kernarg_bytes);
    let all_fit = kernel.arguments.iter().all(|argument| fits(argument.offset, argument.size));
    Problem::require(all_fit, "an argument outside its segment")
}

fn resources(
    target: &Target,
    registers: RegisterUse,
    lds_bytes: u32,
    scratch_bytes: u32,
) -> Result<(), Problem> {
    Problem::at_most("bytes of LDS", lds_bytes, target.lds_bytes())?;
    Problem::at_most("bytes of scratch for each lane", scratch_bytes, max_scratch_bytes(target))?;
    Problem::at_most("VGPRs", registers.vgprs, target.addressable_vgprs())?;
    Problem::at_most("AGPRs", registers.agprs, target.addressable_agprs())?;
    Problem::at_most("SGPRs", registers.sgprs, target.addressable_sgprs())?;
    if target.has(Features::SGPR_INIT_BUG) {
        Problem::at_most("SGPRs", registers.total_sgprs(target), INIT_BUG_SGPRS)?;
    } else if target.has(Features::BEFORE_GFX8) {
        Problem::at_most("SGPRs", registers.total_sgprs(target), target.addressable_sgprs())?;
    }
    Ok(())
}

/// The most scratch for one lane: what the register that holds a wave's size can express.
fn max_scratch_bytes(target: &Target) -> u32 {
    let (unit, bits) = if target.has(Features::GFX12_PLUS) {
        (256, 18)
    } else if target.has(Features::GFX11_PLUS) {
        (256, 15)
    } else {
        (1024, 13)
    };
    unit * ((1 << bits) - 1) / target.lanes()
}

fn data(data: &Data, symbols: usize) -> Result<(), Problem> {
    Problem::require(data.align.is_power_of_two(), "an alignment that is no power of two")?;
    Problem::at_most("bytes of alignment", data.align, MAX_ALIGN)?;
    Problem::require(data.bytes.len() as u64 <= data.size, "more bytes than its size")?;
    let mut end = 0;
    for pointer in &data.pointers {
        Problem::require(pointer.offset >= end, "pointers that overlap or are out of order")?;
        end = pointer.offset.saturating_add(8);
        Problem::require(end <= data.size, "a pointer beyond its end")?;
        Problem::require((pointer.symbol as usize) < symbols, "a pointer to no symbol")?;
    }
    Ok(())
}
