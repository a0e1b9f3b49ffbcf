//! Names the dwords that the original function computes, and notes which each instruction expects.

use cranelift_entity::SecondaryMap;
use hashbrown::HashMap;
use smallvec::SmallVec;
use wavelift_mir::{Block, File, Function, Graph, Inst, Machine, Modifiers, Opcode, Operand, Reg, VReg};

use super::state::Place;

/// A dword of the original function. A copy has the name of what it copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(u32);

impl Value {
    pub const UNDEFINED: Value = Value(0);
}

/// How a value comes about. Equal descriptions mean equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// A dword of an instruction's or phi's results.
    Result(Inst, usize),
    /// A dword of a constant or an address.
    Constant(Operand, u8),
    /// A dword of the result of a rematerialisable instruction.
    Made(Opcode, Modifiers, SmallVec<[Operand; 2]>, u8),
    /// What a register holds as the function starts or, if it is a special one, as a block does.
    Initial(Place, Block),
    /// A value as it was copied to the other graph in one block. A scalar may have changed by the time the wave
    /// leaves a loop.
    Broadcast(Value, Block),
}

/// A copy that the original makes from one graph to the other.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub value: Value,
    pub from: Graph,
    pub copy: Value,
    pub to: Graph,
}

/// One list of values for each operand.
pub(super) type Operands = Vec<SmallVec<[Value; 2]>>;

#[derive(Default)]
pub(super) struct Values {
    names: HashMap<Source, Value>,
    /// By value: whether it is the same everywhere.
    constant: Vec<bool>,
    of_vreg: SecondaryMap<VReg, SmallVec<[Value; 2]>>,
    /// For the instructions that must survive allocation, and for phis, whose blocks are left out.
    pub operands: SecondaryMap<Inst, Operands>,
    /// What copies have put in special registers since the instruction before. These may be read implicitly.
    pub ambient: SecondaryMap<Inst, Vec<(Place, Value)>>,
    /// The registers whose initial contents a block relies on.
    pub initial: SecondaryMap<Block, Vec<(Place, Value)>>,
    /// In the order in which a block makes them.
    pub crossings: SecondaryMap<Block, Vec<Crossing>>,
    /// What operands have written to physical registers in the current block.
    written: HashMap<Place, Value>,
}

impl Values {
    pub fn new(function: &Function, machine: &dyn Machine) -> Self {
        let mut values = Values { constant: vec![true], ..Values::default() };
        let mut ambient = Vec::new();
        for (block, data) in function.blocks.iter() {
            values.written.clear();
            for &inst in &data.insts {
                if matches!(function[inst].opcode, Opcode::Copy | Opcode::Collect) {
                    values.copy(function, block, inst, &mut ambient);
                } else if values.instruction(function, machine, block, inst) {
                    values.ambient[inst] = std::mem::take(&mut ambient);
                }
            }
        }
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            let def = function.defs(phi)[0];
            for (pred, input) in function.incoming(phi) {
                let read = |dword| values.read(function, pred, input, dword, graph_of(function, def));
                let dwords = (0..def.size()).map(read).collect();
                values.operands[phi].push(dwords);
            }
        }
        values
    }

    pub fn name(&mut self, source: Source) -> Value {
        *self.names.entry(source).or_insert_with_key(|source| {
            self.constant.push(matches!(source, Source::Constant(..) | Source::Made(..)));
            Value(self.constant.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, operand: Operand, dword: u8) -> Value {
        match operand {
            Operand::Undef | Operand::Off => Value::UNDEFINED,
            Operand::Imm(_) => self.name(Source::Constant(operand.slice(dword, 1), 0)),
            _ => self.name(Source::Constant(operand, dword)),
        }
    }

    /// A dword of what an instruction makes from constants alone, if it is of that kind.
    pub fn made(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        inst: Inst,
        dword: u8,
    ) -> Option<Value> {
        let (data, uses) = (function[inst], function.uses(inst));
        let reads_registers =
            uses.iter().any(|operand| matches!(operand, Operand::Reg(_) | Operand::Phys(_)));
        let constraints = function.constraints(machine, inst);
        (constraints.rematerializable && !reads_registers && function.defs(inst).len() == 1)
            .then(|| self.name(Source::Made(data.opcode, data.modifiers, uses.into(), dword)))
    }

    /// What a value on one graph is once it has been copied, in `block`, to a place on another.
    pub fn moved(&mut self, value: Value, from: Graph, to: Graph, block: Block) -> Value {
        if from == to || self.constant[value.0 as usize] {
            value
        } else {
            self.name(Source::Broadcast(value, block))
        }
    }

    /// A dword of an operand in `block`, as it would be in a place on `graph`.
    fn read(
        &mut self,
        function: &Function,
        block: Block,
        operand: Operand,
        dword: u8,
        graph: Graph,
    ) -> Value {
        let value = match operand {
            Operand::Reg(Reg { vreg, offset, .. }) => {
                match self.of_vreg[vreg].get(usize::from(offset + dword)) {
                    Some(&value) => value,
                    // No place will ever hold this.
                    None => self.name(Source::Constant(operand, dword)),
                }
            }
            Operand::Phys(reg) => self.read_register(block, reg.file, reg.index + u16::from(dword)),
            _ => self.constant(operand, dword),
        };
        let from = graph_of(function, operand);
        let copy = self.moved(value, from, graph, block);
        if copy != value {
            self.crossings[block].push(Crossing { value, from, copy, to: graph });
        }
        copy
    }

    fn read_register(&mut self, block: Block, file: File, index: u16) -> Value {
        let place = Place::Register(file, index);
        if let Some(&value) = self.written.get(&place) {
            return value;
        }
        let since = if file == File::Special { block } else { Block::from_u32(0) };
        let value = self.name(Source::Initial(place, since));
        self.written.insert(place, value);
        self.initial[since].push((place, value));
        value
    }

    fn write(&mut self, def: Operand, values: &[Value]) {
        match def {
            Operand::Reg(reg) => self.of_vreg[reg.vreg] = values.into(),
            Operand::Phys(reg) => self.written.extend(Place::of(reg).zip(values.iter().copied())),
            _ => {}
        }
    }

    fn copy(&mut self, function: &Function, block: Block, inst: Inst, ambient: &mut Vec<(Place, Value)>) {
        let (defs, is_collect) = (function.defs(inst), function[inst].opcode == Opcode::Collect);
        let mut dwords = Vec::new();
        for (index, &source) in function.uses(inst).iter().enumerate() {
            let def = defs[if is_collect { 0 } else { index }];
            for dword in 0..if is_collect { source.size() } else { def.size() } {
                dwords.push(self.read(function, block, source, dword, graph_of(function, def)));
            }
        }
        let mut rest = &dwords[..];
        for &def in defs {
            let values = rest.split_off(..usize::from(def.size())).unwrap_or_default();
            self.write(def, values);
            if let Operand::Phys(reg) = def
                && reg.file == File::Special
            {
                ambient.retain(|(place, _)| Place::of(reg).all(|written| written != *place));
                ambient.extend(Place::of(reg).zip(values.iter().copied()));
            }
        }
    }

    /// Names an instruction's results, and returns whether it has to appear in the assigned code.
    fn instruction(&mut self, function: &Function, machine: &dyn Machine, block: Block, inst: Inst) -> bool {
        let (defs, is_phi) = (function.defs(inst), function[inst].opcode == Opcode::Phi);
        let constraints = function.constraints(machine, inst);
        let tied = function.tie(inst, constraints).map(|tie| tie.index);
        let contract = function.contract(function[inst].modifiers);
        let pin = |index: usize| contract.and_then(|contract| contract.pin(index)).map(Operand::Phys);
        let mut uses = Operands::new();
        for (index, &operand) in function.uses(inst).iter().enumerate().filter(|_| !is_phi) {
            let like = if tied == Some(index) { defs[0] } else { pin(defs.len() + index).unwrap_or(operand) };
            uses.push(
                (0..like.size())
                    .map(|dword| self.read(function, block, operand, dword, graph_of(function, like)))
                    .collect(),
            );
        }
        let mut operands = Operands::new();
        let mut results = 0..;
        for (position, &def) in defs.iter().enumerate() {
            let name = |(dword, index)| {
                self.made(function, machine, inst, dword)
                    .unwrap_or_else(|| self.name(Source::Result(inst, index)))
            };
            let values: SmallVec<_> = (0..def.size()).zip(&mut results).map(name).collect();
            let [from, to] = [pin(position).unwrap_or(def), def].map(|operand| graph_of(function, operand));
            let copied: SmallVec<[_; 2]> =
                values.iter().map(|&value| self.moved(value, from, to, block)).collect();
            self.write(def, &copied);
            operands.push(values);
        }
        operands.extend(uses);
        self.operands[inst] = operands;
        !is_phi && self.made(function, machine, inst, 0).is_none()
    }
}

/// The graph that a register operand lives on. Constants are the same on both.
pub(super) fn graph_of(function: &Function, operand: Operand) -> Graph {
    match operand {
        Operand::Reg(reg) => function.regs[reg.vreg].bank.graph(),
        Operand::Phys(reg) => Place::Register(reg.file, reg.index).graph(),
        _ => Graph::Wave,
    }
}
