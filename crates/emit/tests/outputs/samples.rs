//! Programs that between them use every feature of the outputs.

use wavelift_emit::*;
use wavelift_isa::{Code, Inst, Opcode, Operand, Processor, Reg, SymbolKind, Target, WaveSize};

/// Every processor, and RDNA in both wave sizes.
pub fn targets() -> impl Iterator<Item = Target> {
    let sizes = [WaveSize::Wave32, WaveSize::Wave64];
    Processor::ALL
        .iter()
        .flat_map(move |&cpu| sizes.map(|size| Target::new(cpu).with_wave_size(size).ok()))
        .flatten()
}

pub fn code(blocks: &[&[Inst]]) -> Code {
    let mut code = Code::new();
    for block in blocks {
        code.begin_block();
        block.iter().for_each(|&inst| code.push(inst));
    }
    code
}

pub fn end() -> Inst {
    Inst::new(Opcode::S_ENDPGM, &[])
}

pub fn symbol(name: &str, linkage: Linkage, definition: Definition) -> Symbol {
    Symbol { name: name.into(), linkage, definition }
}

/// A kernel that does nothing.
pub fn kernel(name: &str, description: Kernel) -> Symbol {
    symbol(name, Linkage::Global, Definition::Kernel(code(&[&[end()]]), description))
}

pub fn small_kernel() -> Kernel {
    Kernel { max_workgroup_size: 1024, ..Kernel::default() }
}

/// Puts the address of a symbol, or of its slot, in `s[0:1]`, with a no-op where a hazard's cure could be.
fn address(index: u32, addend: i32, [low, high]: [SymbolKind; 2]) -> [Inst; 4] {
    let add = |opcode, half: u16, kind| {
        let half = Reg::sgpr(half, 1).into();
        Inst::new(opcode, &[half, half, Operand::Symbol { index, kind, addend }])
    };
    let nop = Inst::new(Opcode::S_NOP, &[Operand::Imm(0)]);
    let pc = Inst::new(Opcode::S_GETPC_B64, &[Reg::sgpr(0, 2).into()]);
    [pc, nop, add(Opcode::S_ADD_U32, 0, low), add(Opcode::S_ADDC_U32, 1, high)]
}

const RELATIVE: [SymbolKind; 2] = [SymbolKind::Rel32Lo, SymbolKind::Rel32Hi];

/// A kernel with every kind of argument, a function, data in each section, and an import.
pub fn everything(target: Target) -> Program {
    let argument = |name: &str, offset, size, kind| Argument { name: name.into(), offset, size, kind };
    let mut arguments = vec![
        argument("out", 0, 8, ArgumentKind::Buffer(AddressSpace::Global)),
        argument("n", 8, 4, ArgumentKind::Value),
        argument("", 12, 4, ArgumentKind::DynamicLds { align: 16 }),
    ];
    arguments.extend(Hidden::ALL.iter().map(|&hidden| Argument::hidden(hidden, 16)));
    let description = Kernel {
        needs_whole_workgroups: true,
        phase: None,
        inputs: Input::ALL.into_iter().collect(),
        last_workitem_axis: 2,
        registers: RegisterUse {
            vgprs: 37,
            agprs: target.addressable_agprs() / 8,
            sgprs: 43,
            vcc: true,
            flat_scratch: false,
        },
        lds_bytes: 4096,
        scratch_bytes: 48,
        dynamic_stack: true,
        float_mode: FloatMode { denormals_32: Denormals::Flush, ieee: false, ..FloatMode::default() },
        sgpr_spills: 3,
        vgpr_spills: 300,
        max_workgroup_size: 256,
        required_workgroup_size: Some([64, 4, 1]),
        kernarg_bytes: 16 + Hidden::BLOCK_BYTES,
        kernarg_align: 8,
        arguments,
    };
    let branch = |opcode, block| Inst::new(opcode, &[Operand::Label(block)]);
    let difference = |to, high| {
        Inst::new(
            Opcode::S_MOV_B32,
            &[Reg::sgpr(2, 1).into(), Operand::LabelDifference { to, from: 2, high }],
        )
    };
    let body = code(&[
        &address(3, 2, RELATIVE),
        &address(1, 0, RELATIVE),
        &address(6, 0, [SymbolKind::GotPcRel32Lo, SymbolKind::GotPcRel32Hi]),
        &[difference(0, false), difference(0, true), difference(4, false), difference(4, true)],
        &[branch(Opcode::S_CBRANCH_SCC0, 1), branch(Opcode::S_BRANCH, 5)],
        &[end()],
    ]);
    let data = |writable, align, size, bytes: &[u8], pointers: &[Pointer]| {
        Definition::Data(Data { writable, align, size, bytes: bytes.into(), pointers: pointers.into() })
    };
    let pointers =
        [Pointer { offset: 8, symbol: 3, addend: 1 }, Pointer { offset: 16, symbol: 6, addend: -4 }];
    let ret = Inst::new(Opcode::S_SETPC_B64, &[Reg::sgpr(30, 2).into()]);
    let mut program = Program::new(target);
    program.symbols = vec![
        symbol("main", Linkage::Global, Definition::Kernel(body, description)),
        symbol("helper", Linkage::Local, Definition::Function(code(&[&[ret]]))),
        kernel("second", small_kernel()),
        symbol("table", Linkage::Hidden, data(false, 256, 40, &[1, 2, 3, 0, 5], &[])),
        symbol("links", Linkage::Weak, data(false, 8, 32, &[9; 12], &pointers)),
        symbol("zeros", Linkage::Global, data(true, 16, 1 << 20, &[], &[])),
        symbol("outside", Linkage::Global, Definition::Import),
    ];
    program
}

/// Kernels, arguments and referenced data whose names an assembler or YAML could misread.
pub fn awkward_names(target: Target) -> Program {
    let names = [
        "v0", "s12", "a1", "v1.l", "vcc", "exec_lo", "m0", "abs", "null", "max", "123", "true", "N", "0x1f",
        "inf", "1.5", "~", "a b", "a;b", "a//b", "a#b", "a\"b", "a\\b", "a\\n", "a@b", "a:", "-", "$x", ".x",
        "é", "😀", "a\nb", "\t", "s_nop",
    ];
    let mut program = Program::new(target);
    for (name, index) in names.into_iter().zip(0..) {
        let arguments = vec![Argument { name: name.into(), offset: 0, size: 4, kind: ArgumentKind::Value }];
        let description = Kernel { kernarg_bytes: 4, arguments, ..small_kernel() };
        let body = code(&[&address(index, 0, RELATIVE), &[end()]]);
        let suits_kernel = !name.contains(['"', '\\']);
        let definition =
            if suits_kernel { Definition::Kernel(body, description) } else { Definition::Function(body) };
        program.symbols.push(symbol(name, Linkage::Global, definition));
    }
    program
}
