//! Builds and runs a kernel around a list of instructions.

use proptest::test_runner::{Config, RngSeed};
use wavelift_emit::{
    AddressSpace, Argument, ArgumentKind, Definition, Input, Kernel, Linkage, Program, RegisterUse, Symbol,
};
use wavelift_isa::Opcode::*;
use wavelift_isa::{
    Code, Control, Depctr, Features, Flags, Form, Inst, Kind, ModifierFlags, Modifiers, Opcode, Operand, Reg,
    Role, Target, WaveSize,
};
use wavelift_sim::{CodeObject, Fault, FaultKind, LaunchError};

/// Builds an instruction. Numbers are constants, and tied operands at the end can be left out.
macro_rules! inst {
    ($opcode:expr $(, $operand:expr)* $(,)?) => {
        crate::support::instruction($opcode, &[$(crate::support::ToOperand::operand($operand)),*])
    };
}
pub(crate) use inst;

pub const OFF: Operand = Operand::Off;
/// What the prologue sets up: a descriptor of the buffer, its address, and four times the work-item's id.
pub const BUFFER: Reg = Reg::sgpr(24, 4);
pub const BASE: Reg = Reg::sgpr(24, 2);
pub const LANE_OFFSET: Reg = Reg::vgpr(1, 1);
/// The buffer is rows of 64 dwords.
pub const ROW_BYTES: i32 = 256;
pub const ROWS: usize = 64;

pub trait ToOperand {
    fn operand(self) -> Operand;
}

impl ToOperand for Operand {
    fn operand(self) -> Operand {
        self
    }
}

impl ToOperand for Reg {
    fn operand(self) -> Operand {
        Operand::Reg(self)
    }
}

impl ToOperand for i64 {
    fn operand(self) -> Operand {
        Operand::Imm(self as u64)
    }
}

pub fn instruction(opcode: Opcode, operands: &[Operand]) -> Inst {
    let mut inst = Inst::new(opcode, operands);
    for (index, spec) in opcode.info().operands().iter().enumerate() {
        if let Some(def) = spec.tied_to {
            inst.operands[index] = inst.operands[usize::from(def)];
        }
    }
    inst
}

pub fn v(number: u16) -> Reg {
    Reg::vgpr(number, 1)
}

pub fn s(number: u16) -> Reg {
    Reg::sgpr(number, 1)
}

/// Sets an instruction's modifiers.
pub trait Modify: Sized {
    fn with(self, change: impl FnOnce(&mut Modifiers)) -> Inst;

    fn offset(self, offset: i32) -> Inst {
        self.with(|modifiers| modifiers.offset = offset)
    }

    fn flag(self, flags: ModifierFlags) -> Inst {
        self.with(|modifiers| modifiers.flags |= flags)
    }

    /// SDWA or DPP, which extend the short form.
    fn extended(self, control: Control) -> Inst {
        self.with(|modifiers| modifiers.control = control).with_form(Form::Short)
    }
}

impl Modify for Inst {
    fn with(mut self, change: impl FnOnce(&mut Modifiers)) -> Inst {
        change(&mut self.modifiers);
        self
    }
}

pub fn mov(reg: Reg, bits: u32) -> Inst {
    inst!(if reg.is_scalar() { S_MOV_B32 } else { V_MOV_B32 }, reg, i64::from(bits)).with_form(
        match reg.is_scalar() {
            true => Form::Long,
            false => Form::Short,
        },
    )
}

pub fn dual(x: Inst, y: Inst) -> [Inst; 2] {
    [x.with_form(Form::Paired), y.with_form(Form::Short)]
}

/// Each lane loads its dword of a row of the buffer.
pub fn load(reg: Reg, row: i32) -> Inst {
    inst!(BUFFER_LOAD_B32, reg, LANE_OFFSET, BUFFER, OFF).flag(ModifierFlags::OFFEN).offset(row * ROW_BYTES)
}

pub fn store(reg: Reg, row: i32) -> Inst {
    inst!(BUFFER_STORE_B32, LANE_OFFSET, reg, BUFFER, OFF).flag(ModifierFlags::OFFEN).offset(row * ROW_BYTES)
}

/// Settings for a property test that runs the same cases each time.
pub fn seeded(cases: u32) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        cases,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

pub fn drain(counter: Depctr) -> Inst {
    inst!(S_WAITCNT_DEPCTR, i64::from(counter.drained()))
}

/// A processor's name, with `:64` after it for wave64.
pub fn target(name: &str) -> Target {
    match name.strip_suffix(":64") {
        Some(name) => target(name).with_wave_size(WaveSize::Wave64).unwrap(),
        None => name.parse().unwrap(),
    }
}

/// The operation with registers for all its operands, each in a range of its own.
pub fn with_registers(opcode: Opcode, target: &Target) -> Inst {
    let mut inst = Inst::new(opcode, &[]);
    for (index, spec) in (0..).zip(opcode.info().operands()) {
        let (dwords, vector) = (spec.dwords(target), 16 + 32 * index);
        inst.operands[usize::from(index)] = match spec.kind {
            _ if spec.role == Role::Dst && spec.optional && target.has(Features::GFX10_PLUS) => OFF,
            _ if spec.role == Role::ScalarOffset || spec.role == Role::Base && spec.optional => OFF,
            Kind::Sgpr if opcode.info().has(Flags::WAIT) => Reg::NULL.into(),
            Kind::Vgpr | Kind::Data | Kind::Source => Reg::vgpr(vector, dwords).into(),
            Kind::Matrix if spec.role != Role::Dst => Reg::vgpr(vector, dwords).into(),
            Kind::Accumulator if target.has(Features::GFX11_PLUS) => Reg::vgpr(vector, dwords).into(),
            Kind::Agpr | Kind::Matrix | Kind::Accumulator => Reg::agpr(vector, dwords).into(),
            Kind::Sgpr if spec.role == Role::Base => BUFFER.resized(dwords).into(),
            Kind::Sgpr | Kind::ScalarSource => Reg::sgpr(32 + 16 * index, dwords).into(),
            Kind::LaneMask | Kind::Vcc => Reg::vcc(target).into(),
            Kind::Imm16 | Kind::Literal | Kind::Label => Operand::Imm(0),
        };
    }
    instruction(opcode, &inst.operands)
}

/// A kernel whose one argument is the buffer.
pub struct Test {
    pub target: Target,
    pub kernel: Kernel,
    pub block: [u32; 3],
    pub grid: [u32; 3],
    pub buffer: Vec<u32>,
    /// Overrides the registers that the descriptor asks for.
    pub registers: Option<RegisterUse>,
    pub insts: Vec<Inst>,
}

impl Test {
    /// One wave, and a buffer in which each dword holds its index.
    pub fn on(name: &str) -> Self {
        Self::with_inputs(name, &[])
    }

    pub fn with_inputs(name: &str, inputs: &[Input]) -> Self {
        let target = target(name);
        let kind = ArgumentKind::Buffer(AddressSpace::Global);
        let kernel = Kernel {
            inputs: inputs.iter().copied().chain([Input::KernargSegmentPtr]).collect(),
            lds_bytes: 1024,
            max_workgroup_size: 1024,
            kernarg_bytes: 8,
            kernarg_align: 8,
            arguments: vec![Argument { name: String::new(), offset: 0, size: 8, kind }],
            ..Kernel::default()
        };
        let (block, buffer) = ([target.lanes(), 1, 1], (0..64 * ROWS as u32).collect());
        let test = Self { target, kernel, block, grid: [1; 3], buffer, registers: None, insts: Vec::new() };
        let prologue = [
            inst!(S_LOAD_B64, BASE, test.input(Input::KernargSegmentPtr), OFF),
            mov(BUFFER.part(2, 1), ROW_BYTES as u32 * ROWS as u32),
            mov(BUFFER.part(3, 1), if target.has(Features::GFX10_PLUS) { 3 << 28 } else { 0 }),
            mov(Reg::M0, u32::MAX),
            inst!(V_LSHLREV_B32, LANE_OFFSET, 2, v(0)),
        ];
        test.then(prologue).settle()
    }

    pub fn input(&self, input: Input) -> Reg {
        wavelift_emit::InitialSgprs::new(&self.target, self.kernel.inputs).get(input).unwrap()
    }

    pub fn then(mut self, insts: impl IntoIterator<Item = Inst>) -> Self {
        self.insts.extend(insts);
        self
    }

    /// Waits for everything, and cures every hazard.
    pub fn settle(self) -> Self {
        let mut insts = vec![inst!(S_WAITCNT, 0), inst!(S_NOP, 7), inst!(S_NOP, 7), inst!(S_NOP, 7)];
        if self.target.has(Features::GFX10_PLUS) {
            insts.push(inst!(S_WAITCNT_DEPCTR, 0));
            insts.extend(self.target.supports(S_WAITCNT_VSCNT).then(|| inst!(S_WAITCNT_VSCNT, Reg::NULL, 0)));
        }
        self.then(insts)
    }

    pub fn code_object(&self) -> Vec<u8> {
        let mut code = Code::new();
        code.begin_block();
        self.insts.iter().chain([&inst!(S_ENDPGM)]).for_each(|&inst| code.push(inst));
        let kernel =
            Kernel { registers: self.registers.unwrap_or(RegisterUse::of(&code)), ..self.kernel.clone() };
        let mut program = Program::new(self.target);
        let definition = Definition::Kernel(code, kernel);
        program.symbols.push(Symbol { name: "k".into(), linkage: Linkage::Global, definition });
        program.code_object().unwrap()
    }

    /// Runs `code_object` with this test's launch, and returns the buffer.
    pub fn launch(&self, code_object: &[u8]) -> Result<Vec<u32>, Fault> {
        let mut bytes: Vec<u8> = self.buffer.iter().flat_map(|dword| dword.to_le_bytes()).collect();
        let code = CodeObject::load(code_object).unwrap();
        match code.launch("k").grid(self.grid).block(self.block).budget(100_000).buffer(&mut bytes).run() {
            Ok(_) => Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()),
            Err(LaunchError::Fault(fault)) => Err(fault),
            Err(error) => panic!("{error}"),
        }
    }

    pub fn run(&self) -> Result<Vec<u32>, Fault> {
        self.launch(&self.code_object())
    }

    /// Runs as if another compiler had made the code.
    pub fn run_leniently(&self) -> Result<Vec<u32>, Fault> {
        let mut code = self.code_object();
        let producer = code.windows(8).position(|text| text == b"wavelift").unwrap();
        code[producer] = b'c';
        self.launch(&code)
    }

    /// What `reg` holds at the end: for each of its dwords, the value in each lane.
    pub fn dwords(self, reg: Reg) -> Vec<Vec<u32>> {
        let (mut test, lanes) = (self.settle(), 64);
        for dword in 0..reg.dwords() {
            let copy =
                inst!(if reg.is_agpr() { V_ACCVGPR_READ_B32 } else { V_MOV_B32 }, v(2), reg.part(dword, 1));
            let offset = mov(s(23), u32::from(dword) * ROW_BYTES as u32);
            let store = inst!(BUFFER_STORE_B32, LANE_OFFSET, v(2), BUFFER, s(23)).flag(ModifierFlags::OFFEN);
            test = test.then([copy, offset]).settle().then([store]).settle();
        }
        let buffer = test.run().unwrap_or_else(|fault| panic!("{}: {fault}", test.target));
        buffer
            .chunks(lanes)
            .take(reg.dwords().into())
            .map(|row| row[..test.block[0].min(64) as usize].to_vec())
            .collect()
    }

    /// What a single register holds in each lane at the end.
    pub fn lanes(self, reg: Reg) -> Vec<u32> {
        self.dwords(reg).remove(0)
    }

    /// Checks that the kernel faults, with `words` in its message.
    #[track_caller]
    pub fn assert_faults(&self, kind: FaultKind, words: &str) -> Fault {
        let fault = self.run().err().unwrap_or_else(|| panic!("{}: no fault about {words}", self.target));
        assert!(fault.kind() == kind && fault.to_string().contains(words), "{}: {fault}", self.target);
        fault
    }

    #[track_caller]
    pub fn assert_runs(&self) {
        assert_eq!(self.run().err().map(|fault| fault.to_string()), None, "{}", self.target);
    }
}

/// Checks that `cure`, between `first` and `then`, is all that stands between the kernel and a fault, and
/// that its last instruction is needed.
#[track_caller]
pub fn assert_needs(name: &str, first: &[Inst], cure: &[Inst], then: &[Inst], kind: FaultKind, words: &str) {
    let test = |cure: &[Inst]| Test::on(name).then([first, cure, then].concat());
    test(cure).assert_runs();
    test(&cure[..cure.len() - 1]).assert_faults(kind, words);
}
