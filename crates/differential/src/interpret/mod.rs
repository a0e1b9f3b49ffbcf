//! An interpreter of the IR, which runs one workgroup in lockstep.
//!
//! It computes only what the IR fixes exactly, and stops at anything else that a program could observe.

mod element;
mod float;
mod integer;
mod lanes;
mod memory;
mod operation;
mod order;

use std::fmt;

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use wavelift_ir::{
    AddressSpace, Block, Constant, FuncId, Function, Initializer, Module, Op, Properties, Value,
};

use self::element::{Element, Elements, count, ones};
use self::lanes::Wave;
use self::memory::{CODE, Memory, allocate};

/// The blocks that a run may execute before it counts as hung.
const BUDGET: u64 = 1_000_000;

/// Why a program has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Its behaviour is undefined, for this reason.
    Undefined(&'static str),
    /// It uses this, which the interpreter lacks.
    NotModelled(&'static str),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Undefined(reason) => write!(f, "the program is undefined: {reason}"),
            Stop::NotModelled(what) => write!(f, "the interpreter lacks {what}"),
        }
    }
}

/// The shape of a launch of one workgroup.
#[derive(Clone, Copy, Debug)]
pub struct Workgroup {
    /// The number of work-items.
    pub items: usize,
    /// The number of lanes in a wave.
    pub wave_size: usize,
}

/// Runs `kernel`, whose parameters are the addresses of `buffers`.
pub fn run(module: &Module, kernel: FuncId, group: Workgroup, buffers: &mut [Vec<u8>]) -> Result<(), Stop> {
    let defined = |bytes: &[u8]| bytes.iter().copied().map(Some).collect();
    let mut memory = Memory { lds: Vec::new(), stacks: vec![Vec::new(); group.items], buffers: Vec::new() };
    let arguments: Elements =
        buffers.iter().map(|bytes| Element::Bits(memory.add_buffer(defined(bytes)).into())).collect();
    let globals = (module.globals.values())
        .map(|global| match &global.initializer {
            _ if global.space == AddressSpace::LOCAL => allocate(&mut memory.lds, global.size, global.align),
            Initializer::Data { bytes, .. } => memory.add_buffer(defined(bytes)),
            Initializer::Zero => memory.add_buffer(vec![Some(0); global.size as usize]),
            _ => memory.add_buffer(vec![None; global.size as usize]),
        })
        .collect();
    let ranks =
        module.functions.values().map(|f| if f.is_declaration() { Vec::new() } else { order::ranks(f) });
    let program = Program { module, group, globals, ranks: ranks.collect() };
    let mut machine = Machine { program: &program, memory, budget: BUDGET };
    machine.call(kernel, (0..group.items).map(|item| (item, arguments.clone())).collect())?;
    for (bytes, region) in buffers.iter_mut().zip(machine.memory.buffers) {
        *bytes =
            region.into_iter().collect::<Option<_>>().ok_or(Stop::Undefined("an output is undefined"))?;
    }
    Ok(())
}

/// Work-items, in rising order, each with the scalars that it passes or is given.
type Passed = Vec<(usize, Elements)>;

struct Program<'a> {
    module: &'a Module,
    group: Workgroup,
    /// The address of each global variable.
    globals: Vec<u64>,
    /// The [`order::ranks`] of each function.
    ranks: Vec<Vec<usize>>,
}

impl Program<'_> {
    fn constant(&self, function: &Function, value: Value, out: &mut Vec<Element>) {
        let ty = function.ty(value);
        let element = match function.constant(value) {
            Some(Constant::Aggregate) => {
                return function.operands(value).iter().for_each(|&part| self.constant(function, part, out));
            }
            Some(Constant::WideInt) => {
                let words = function.operands(value).iter().filter_map(|&word| function.as_int(word));
                Element::Bits(words.rfold(0, |bits, word| bits << 64 | u128::from(word)))
            }
            Some(Constant::Int(bits) | Constant::Float(bits)) => Element::Bits(bits.into()),
            Some(Constant::Null | Constant::Zero) => Element::Bits(0),
            Some(Constant::Global(id, offset)) => Element::Bits(
                u128::from(self.globals[id.index()].wrapping_add_signed(offset)) & ones(ty.bits()),
            ),
            Some(Constant::Function(id)) => Element::Bits((CODE << 32 | id.index() as u64).into()),
            _ => Element::Poison,
        };
        out.extend(std::iter::repeat_n(element, count(&self.module.types, ty)));
    }
}

/// The values of one call of a function.
struct Frame {
    /// Where each value starts among the scalars of a work-item, and where the last one ends.
    starts: Vec<usize>,
    /// The scalars of each work-item that takes part.
    items: Vec<Vec<Element>>,
}

impl Frame {
    fn new(program: &Program, function: &Function, arguments: &Passed) -> Self {
        let (mut starts, mut initial) = (vec![0], Vec::new());
        for value in function.values() {
            program.constant(function, value, &mut initial);
            starts.push(initial.len());
        }
        let mut items = vec![Vec::new(); program.group.items];
        for (item, passed) in arguments {
            items[*item].clone_from(&initial);
            items[*item][..passed.len()].copy_from_slice(passed);
        }
        Self { starts, items }
    }

    fn get(&self, item: usize, value: Value) -> &[Element] {
        &self.items[item][self.starts[value.index()]..self.starts[value.index() + 1]]
    }

    fn set(&mut self, item: usize, value: Value, elements: &[Element]) {
        self.items[item][self.starts[value.index()]..self.starts[value.index() + 1]]
            .copy_from_slice(elements);
    }

    fn gather(&self, item: usize, values: &[Value]) -> Elements {
        values.iter().flat_map(|&value| self.get(item, value)).copied().collect()
    }

    /// Gives the phis of `to` their values, all at once.
    fn cross(&mut self, function: &Function, item: usize, from: Block, to: Block) {
        let incoming =
            |&phi: &Value| function.incoming_from(phi, from).map(|value| self.gather(item, &[value]));
        let values: Vec<Elements> = function.phis(to).iter().filter_map(incoming).collect();
        function.phis(to).iter().zip(values).for_each(|(&phi, value)| self.set(item, phi, &value));
    }
}

struct Machine<'a> {
    program: &'a Program<'a>,
    memory: Memory,
    budget: u64,
}

impl Machine<'_> {
    fn call(&mut self, id: FuncId, arguments: Passed) -> Result<Passed, Stop> {
        let (function, ranks) = (&self.program.module.functions[id], &self.program.ranks[id.index()]);
        if function.is_declaration() {
            return Err(Stop::NotModelled("an external function"));
        }
        let mut frame = Frame::new(self.program, function, &arguments);
        let stack_sizes: Vec<usize> = self.memory.stacks.iter().map(Vec::len).collect();
        let mut waiting: Vec<(usize, Block)> =
            arguments.iter().map(|&(item, _)| (item, Block::ENTRY)).collect();
        let mut results = Passed::new();
        while let Some(block) =
            waiting.iter().map(|&(_, block)| block).min_by_key(|block| ranks[block.index()])
        {
            self.budget = self.budget.checked_sub(1).ok_or(Stop::Undefined("it does not end"))?;
            let mut active: Vec<usize> = waiting.extract_if(.., |at| at.1 == block).map(|at| at.0).collect();
            active.sort_unstable();
            for &inst in &function.insts(block)[function.phis(block).len()..] {
                if !function.op(inst).is_terminator() {
                    self.execute(function, &mut frame, inst, &active)?;
                    continue;
                }
                for &item in &active {
                    let operands = frame.gather(item, function.operands(inst));
                    match way(function.op(inst), &operands)?.map(|way| function.successors(block)[way]) {
                        Some(next) => {
                            frame.cross(function, item, block, next);
                            waiting.push((item, next));
                        }
                        None => results.push((item, operands)),
                    }
                }
            }
        }
        self.memory.stacks.iter_mut().zip(stack_sizes).for_each(|(stack, size)| stack.truncate(size));
        Ok(results)
    }

    fn execute(
        &mut self,
        function: &Function,
        frame: &mut Frame,
        inst: Value,
        active: &[usize],
    ) -> Result<(), Stop> {
        let (op, operands) = (function.op(inst), function.operands(inst));
        let passed = |item: usize, values: &[Value]| (item, frame.gather(item, values));
        let mut results = Passed::with_capacity(active.len());
        match op {
            Op::Fence(..) => {}
            Op::Call(callee) => {
                results = self.call(callee, active.iter().map(|&item| passed(item, operands)).collect())?;
            }
            // The work-items with the same callee make the call together.
            Op::CallIndirect(_) => {
                let mut left = active.to_vec();
                while let Some(&first) = left.first() {
                    let address = frame.get(first, operands[0]);
                    let callee = address[0].bits().ok_or(Stop::Undefined("a callee is undefined"))?;
                    let group = left.extract_if(.., |item| frame.get(*item, operands[0]) == address);
                    let arguments = group.map(|item| passed(item, &operands[1..])).collect();
                    results.extend(self.call(FuncId::from_u32(callee as u32), arguments)?);
                }
            }
            Op::Intrinsic(intrinsic)
                if intrinsic
                    .info()
                    .properties
                    .intersects(Properties::CONVERGENT | Properties::DIVERGENT | Properties::UNIFORM) =>
            {
                let size = self.program.group.wave_size;
                let operand = &|item: usize, index: usize| frame.get(item, operands[index]);
                for active in active.chunk_by(|a, b| a / size == b / size) {
                    for &item in active {
                        let wave = Wave { size, active, operand };
                        results.push((item, wave.evaluate(intrinsic, function.ty(inst), item)?));
                    }
                }
            }
            _ => {
                let touches_memory = op.access().is_some()
                    || matches!(op, Op::Alloca { .. } | Op::MemCpy(..) | Op::MemMove(..) | Op::MemSet(_));
                for &item in active {
                    let mut values: SmallVec<[&[Element]; 4]> = smallvec![];
                    values.extend(operands.iter().map(|&operand| frame.get(item, operand)));
                    let result = if touches_memory {
                        self.memory.access(item, function, inst, &values)?
                    } else {
                        operation::evaluate(&self.program.module.types, function, inst, &values)?
                    };
                    results.push((item, result));
                }
            }
        }
        results.iter().for_each(|(item, result)| frame.set(*item, inst, result));
        Ok(())
    }
}

/// The successor that a terminator chooses, or `None` for a return.
fn way(op: Op, operands: &[Element]) -> Result<Option<usize>, Stop> {
    match (op, operands) {
        (Op::Ret, _) => Ok(None),
        (Op::Br, _) => Ok(Some(0)),
        (Op::CondBr, [Element::Bits(holds)]) => Ok(Some(1 - *holds as usize)),
        (Op::Switch, [value @ Element::Bits(_), cases @ ..]) => {
            Ok(Some(cases.iter().position(|case| case == value).map_or(0, |at| at + 1)))
        }
        (Op::Unreachable, _) => Err(Stop::Undefined("`unreachable` is reached")),
        _ => Err(Stop::Undefined("a branch depends on an undefined value")),
    }
}
