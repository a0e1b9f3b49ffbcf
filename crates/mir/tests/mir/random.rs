//! Random valid functions with both graphs, critical edges, tuples, ties, physical registers, calls and
//! whole-wave values.

use wavelift_mir::{
    Bank, Block, File, Function, Graph, Lanes, Machine, Opcode, Operand, Phys, Reg, RegSet, Stage,
};

use crate::toy::{EXEC, M0, Toy, VCC};

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub fn one_in(&mut self, bound: usize) -> bool {
        self.below(bound) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// A function at the linear stage in which no instruction needs more than 16 registers of a file.
pub fn function(seed: u64) -> (Function, Toy) {
    let mut dice = Dice(seed);
    let machine = Toy { lanes: dice.pick(&[32, 64]), even_vectors: dice.one_in(3) };
    let mut function = Function::default();
    (function.name, function.stage) = (format!("random {seed}"), Stage::Linear);
    let block = function.add_block();
    let (widest, reach) = (dice.pick(&[1, 2, 4, 4]), dice.pick(&[3, 10, 100]));
    let (whole_wave, calls) = (dice.one_in(2), dice.one_in(2));
    let mut generator =
        Generator { function, machine, dice, block, scope: Vec::new(), widest, reach, whole_wave, calls };
    generator.inputs();
    let depth = generator.dice.below(4);
    generator.region(depth);
    for reg in generator.scope.clone() {
        if generator.dice.below(100) < reach {
            generator.target("op", &[], &[reg.into()]);
        }
    }
    generator.emit(Opcode::End, &[], &[]);
    (generator.function, machine)
}

/// The end of a block, with the values that dominate it.
type Exit = (Block, Vec<Reg>);

struct Generator {
    function: Function,
    machine: Toy,
    dice: Dice,
    block: Block,
    scope: Vec<Reg>,
    widest: usize,
    /// How many of the latest values a use chooses from.
    reach: usize,
    whole_wave: bool,
    calls: bool,
}

impl Generator {
    fn emit(&mut self, opcode: Opcode, defs: &[Operand], uses: &[Operand]) {
        let inst = self.function.add_inst(opcode, defs, uses);
        if let (Opcode::Target(_), &[def]) = (opcode, defs)
            && self.function.bank(def) == Some(Bank::WholeWave)
        {
            self.function[inst].lanes = Lanes::All;
        }
        self.function.blocks[self.block].insts.push(inst);
        self.scope.extend(defs.iter().filter_map(|def| def.as_reg()));
    }

    fn target(&mut self, name: &str, defs: &[Operand], uses: &[Operand]) {
        self.emit(Opcode::Target(self.machine.opcode_named(name).unwrap()), defs, uses);
    }

    fn mask_size(&self) -> u8 {
        (self.machine.lanes / 32) as u8
    }

    fn kind(&mut self) -> (Bank, u8) {
        use Bank::*;
        let wide = if self.whole_wave { WholeWave } else { Vector };
        match self.dice.pick(&[Scalar, Scalar, Scalar, Mask, Vector, Vector, Vector, wide, Accumulator]) {
            Mask => (Mask, self.mask_size()),
            bank => (bank, if self.dice.one_in(2) { 1 } else { 1 + self.dice.below(self.widest) as u8 }),
        }
    }

    fn fresh(&mut self, (bank, size): (Bank, u8)) -> Operand {
        self.function.add_reg(bank, size).into()
    }

    /// A slice of a value in `scope`.
    fn existing(&mut self, scope: &[Reg], (bank, size): (Bank, u8), aligned: bool) -> Option<Operand> {
        let fits = |reg: &&Reg| reg.size >= size && self.function.regs[reg.vreg].bank.file() == bank.file();
        let candidates: Vec<Reg> = scope.iter().rev().filter(fits).take(self.reach).copied().collect();
        let reg = (!candidates.is_empty()).then(|| self.dice.pick(&candidates))?;
        let align = if aligned { self.machine.alignment(bank.file(), size) } else { 1 };
        Some(
            Operand::from(reg)
                .slice(self.dice.below(usize::from(reg.size - size) + 1) as u8 / align * align, size),
        )
    }

    fn constant(&mut self) -> Operand {
        self.dice.pick(&[Operand::Undef, 0.into(), 0.into(), 1.into(), 1000.into()])
    }

    /// Anything that may be copied to a register of this kind.
    fn source(&mut self, (bank, size): (Bank, u8)) -> Operand {
        let bank = if self.dice.one_in(6) { Bank::Scalar } else { bank };
        let existing = self.existing(&self.scope.clone(), (bank, size), true);
        existing.filter(|_| !self.dice.one_in(8)).unwrap_or_else(|| self.constant())
    }

    fn register(&mut self, kind @ (bank, size): (Bank, u8)) -> Operand {
        if let Some(existing) =
            self.existing(&self.scope.clone(), kind, true).filter(|_| size == 1 || self.dice.one_in(2))
        {
            return existing;
        }
        let (mut pieces, mut left) = (Vec::new(), size);
        while left > 0 {
            let size = 1 + self.dice.below(left.into()) as u8;
            pieces.push(self.source((bank, size)));
            left -= pieces[pieces.len() - 1].size();
        }
        let tuple = self.fresh(kind);
        self.emit(Opcode::Collect, &[tuple], &pieces);
        tuple
    }

    fn registers(&mut self, most: usize) -> Vec<Operand> {
        let kinds: Vec<_> = (0..self.dice.below(most + 1)).map(|_| self.kind()).collect();
        kinds.into_iter().map(|kind| self.register(kind)).collect()
    }

    fn mask(&mut self) -> Operand {
        self.register((Bank::Mask, self.mask_size()))
    }

    fn inputs(&mut self) {
        for (bank, index, size) in
            [(Bank::Scalar, 0, 2), (Bank::Vector, 1, 1), (Bank::Scalar, 2, 1), (Bank::Vector, 0, 1)]
        {
            let def = self.fresh((bank, size));
            self.emit(Opcode::Copy, &[def], &[Phys { file: bank.file(), index, size }.into()]);
        }
    }

    fn instruction(&mut self) {
        let (kind, other) = (self.kind(), self.kind());
        let def = self.fresh(kind);
        match self.dice.below(16) {
            0 => {
                let constant = self.constant();
                self.target("make", &[def], &[constant]);
            }
            1 => {
                let (second, mut sources) = (self.fresh(other), [self.source(kind), self.source(other)]);
                let is_whole = |operand| self.function.bank(operand) == Some(Bank::WholeWave);
                let ordinary = usize::from(is_whole(def));
                if is_whole(def) != is_whole(second) && is_whole(sources[ordinary]) {
                    sources[ordinary] = Operand::Undef;
                }
                self.emit(Opcode::Copy, &[def, second], &sources);
            }
            2 => {
                let source = self.source(kind);
                self.emit(Opcode::Copy, &[def], &[source]);
            }
            3 => self.through_physical(def),
            9 if self.calls => self.call(),
            4..=7 => {
                let mut uses = self.registers(2);
                uses.insert(0, self.source(kind));
                let name = self.dice.pick(&["tied", "tied", "tied_early"]);
                self.target(name, &[def], &uses);
            }
            8 => {
                let (second, uses) = (self.fresh(other), self.registers(2));
                self.target("early", &[def, second], &uses);
            }
            _ => {
                let uses = self.registers(3);
                self.target("op", &[def], &uses);
            }
        }
    }

    /// An instruction that takes an argument in a fixed register, and may leave a result there.
    fn through_physical(&mut self, def: Operand) {
        let (bank, phys) = self.dice.pick(&[
            (Bank::Mask, Phys { file: File::Scalar, index: VCC, size: self.mask_size() }),
            (Bank::Vector, Phys { file: File::Vector, index: 2, size: 2 }),
            (Bank::Scalar, M0),
        ]);
        let source = self.source((bank, phys.size));
        self.emit(Opcode::Copy, &[phys.into()], &[source]);
        if self.dice.one_in(2) {
            return self.target("op", &[def], &[phys.into()]);
        }
        self.target("op", &[phys.into()], &[phys.into()]);
        let (result, lanes) = (self.fresh((bank, phys.size)), self.fresh((Bank::Scalar, 1)));
        self.emit(Opcode::Copy, &[result, lanes], &[phys.into(), EXEC.into()]);
    }

    /// A call or a piece of assembly, with operands in the lowest registers, that clobbers some or all of
    /// each file.
    fn call(&mut self) {
        let pins = [(Bank::Vector, 0, 1), (Bank::Vector, 1, 2), (Bank::Scalar, 1, 1)];
        let places = pins.map(|(bank, index, size)| Some(Phys { file: bank.file(), index, size }));
        let results = pins.map(|(bank, _, size)| self.fresh((bank, size)));
        let mut uses = vec![self.register((Bank::Scalar, 2))];
        uses.extend(pins.map(|(bank, _, size)| self.source((bank, size))));
        let (opcode, most) =
            self.dice.pick(&[(Opcode::Call, 256), (Opcode::Call, 12), (Opcode::Target(0), 2)]);
        let clobbers = [File::Scalar, File::Vector, File::Accumulator]
            .into_iter()
            .fold(RegSet::EMPTY, |set, file| set.with(file, 0..self.dice.pick(&[most, most.min(8)])));
        self.emit(opcode, &results, &uses);
        let inst = *self.function.blocks[self.block].insts.last().unwrap();
        self.function[inst].modifiers =
            self.function.add_contract(&[&places[..], &[None], &places].concat(), &clobbers);
    }

    fn region(&mut self, depth: usize) {
        for _ in 0..self.dice.below(12) {
            let divergent = self.dice.one_in(2);
            match self.dice.below(if depth == 0 { 1 } else { 8 }) {
                6 => self.choice(depth - 1, divergent),
                7 => self.repeat(depth - 1, divergent),
                _ => self.instruction(),
            }
        }
    }

    fn here(&self) -> Exit {
        (self.block, self.scope.clone())
    }

    /// Prepares a two-way branch, and returns its mask unless it is on the flag.
    fn condition(&mut self, divergent: bool) -> Option<Operand> {
        if divergent {
            return Some(self.mask());
        }
        let uses = self.registers(2);
        self.target("compare", &[], &uses);
        None
    }

    fn terminate(&mut self, from: Block, opcode: Opcode, mask: Option<Operand>, targets: &[Block]) {
        let uses: Vec<_> = mask.into_iter().chain(targets.iter().map(|&target| target.into())).collect();
        let inst = self.function.add_inst(opcode, &[], &uses);
        self.function.blocks[from].insts.push(inst);
        targets.iter().for_each(|&target| self.function.add_edge(Graph::Wave, from, target));
    }

    fn fork(&mut self, from: Block, mask: Option<Operand>, targets: [Block; 2]) {
        self.terminate(from, if mask.is_some() { Opcode::Keep } else { Opcode::BranchFlag }, mask, &targets);
    }

    fn start_block(&mut self, lanes_from: &[Exit]) -> Block {
        self.block = self.function.add_block();
        lanes_from.iter().for_each(|(from, _)| self.function.add_edge(Graph::Lane, *from, self.block));
        self.block
    }

    fn phi_results(&mut self, graph: Option<Graph>) -> Vec<Operand> {
        let most = self.dice.pick(&[3, 8, 30]);
        let kinds: Vec<_> = (0..self.dice.below(most)).map(|_| self.kind()).collect();
        let wanted = kinds.into_iter().filter(|(bank, _)| graph.is_none_or(|graph| graph == bank.graph()));
        let results: Vec<_> = wanted.map(|kind| self.fresh(kind)).collect();
        self.scope.extend(results.iter().filter_map(|result| result.as_reg()));
        results
    }

    fn add_phis(&mut self, block: Block, results: &[Operand], preds: &[Exit]) {
        for &result in results {
            let kind = (self.function.bank(result).unwrap(), result.size());
            let mut uses = Vec::new();
            for (pred, scope) in preds {
                let existing = self.existing(scope, kind, false).filter(|_| !self.dice.one_in(8));
                let existing =
                    existing.filter(|&value| self.function.bank(value).unwrap().graph() == kind.0.graph());
                uses.extend([existing.unwrap_or_else(|| self.constant()), (*pred).into()]);
            }
            let phi = self.function.add_inst(Opcode::Phi, &[result], &uses);
            self.function.blocks[block].insts.insert(0, phi);
        }
    }

    fn merge(&mut self, graph: Option<Graph>, preds: &[Exit]) {
        let results = self.phi_results(graph);
        self.add_phis(self.block, &results, preds);
    }

    /// Starts the block where `exits` meet, behind a gate if there is a mask. Returns where the wave enters.
    fn join(&mut self, mask: Option<Operand>, exits: &[Exit], scope: Vec<Reg>) -> Block {
        self.scope = scope;
        let gate = mask.map(|_| self.start_block(&[]));
        if gate.is_some() {
            self.merge(Some(Graph::Wave), exits);
        }
        let body = self.start_block(exits);
        self.merge(mask.map(|_| Graph::Lane), exits);
        gate.inspect(|&gate| self.terminate(gate, Opcode::Activate, mask, &[body, body])).unwrap_or(body)
    }

    fn choice(&mut self, depth: usize, divergent: bool) {
        let saved = divergent.then(|| self.mask());
        let mask = self.condition(divergent);
        let top = self.here();
        let then = self.start_block(std::slice::from_ref(&top));
        self.region(depth);
        let then_end = self.here();
        if self.dice.one_in(2) {
            let end = self.join(saved, &[top.clone(), then_end.clone()], top.1);
            self.fork(top.0, mask, [then, end]);
            return self.terminate(then_end.0, Opcode::Jump, None, &[end]);
        }

        self.scope = top.1.clone();
        let gate = divergent.then(|| self.start_block(&[]));
        if divergent {
            self.merge(Some(Graph::Wave), &[top.clone(), then_end.clone()]);
        }
        let otherwise = self.start_block(std::slice::from_ref(&top));
        self.region(depth);
        let else_end = self.here();
        self.scope = top.1;
        let last_gate = divergent.then(|| self.start_block(&[]));
        let exits = [then_end, else_end];
        let end = self.start_block(&exits);
        self.merge(divergent.then_some(Graph::Lane), &exits);
        self.fork(top.0, mask, [then, gate.unwrap_or(otherwise)]);
        self.terminate(exits[0].0, Opcode::Jump, None, &[gate.unwrap_or(end)]);
        self.terminate(exits[1].0, Opcode::Jump, None, &[last_gate.unwrap_or(end)]);
        if let Some((gate, last_gate)) = gate.zip(last_gate) {
            self.terminate(gate, Opcode::Activate, mask, &[otherwise, last_gate]);
            self.terminate(last_gate, Opcode::Activate, saved, &[end, end]);
        }
    }

    /// A loop that can be left from its latch, and perhaps from the middle.
    fn repeat(&mut self, depth: usize, divergent: bool) {
        let saved = divergent.then(|| self.mask());
        let before = self.here();
        let header = self.start_block(std::slice::from_ref(&before));
        self.terminate(before.0, Opcode::Jump, None, &[header]);
        let carried = self.phi_results(None);
        let (mut exits, mut branches) = (Vec::new(), Vec::new());
        loop {
            self.region(depth);
            let mask = self.condition(divergent);
            exits.push(self.here());
            let next = if self.dice.one_in(3) { self.start_block(&[self.here()]) } else { header };
            branches.push((mask, next));
            if next == header {
                break;
            }
        }
        self.function.add_edge(Graph::Lane, self.block, header);
        self.add_phis(header, &carried, &[before, self.here()]);
        let end = self.join(saved, &exits, exits[0].1.clone());
        for ((from, _), (mask, next)) in exits.into_iter().zip(branches) {
            self.fork(from, mask, [next, end]);
        }
    }
}
