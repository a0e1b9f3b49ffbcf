//! Mutable variables, which become SSA values and phis when the function is finished.
//!
//! A read that follows a write in its block gives the written value at once. Any other read is a copy whose
//! operand is found at the end: a phi if the block is in the iterated dominance frontier of the writes, and
//! else whatever the variable holds at the end of the immediate dominator. Phis are made only as reads
//! reach them, so none is dead.

use cranelift_entity::EntityRef;
use hashbrown::HashMap;
use wavelift_flow::{Cfg, DomTree, Frontiers};

use super::{FunctionBuilder, Owner, Value};
use crate::{self as ir, Block, Error, Flags, Op, Result};

/// A value of one function that can be changed. It lives in registers, not in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    owner: Owner,
    index: u32,
}

#[derive(Debug)]
struct History {
    ty: ir::Type,
    /// The blocks that write the variable.
    writers: Vec<Block>,
    /// The copies that stand for its value at the start of a block.
    reads: Vec<(Block, ir::Value)>,
}

#[derive(Debug, Default)]
pub(super) struct Variables {
    histories: Vec<History>,
    /// What each variable holds at the end of what there is of each block that uses it.
    latest: HashMap<(u32, Block), Latest>,
}

#[derive(Clone, Copy, Debug)]
struct Latest {
    value: ir::Value,
    is_written: bool,
}

/// Variables.
impl FunctionBuilder<'_> {
    /// Makes a variable, and sets it to `value`, whose type it keeps.
    pub fn variable(&mut self, value: Value) -> Variable {
        let variable = Variable { owner: self.owner, index: self.variables.histories.len() as u32 };
        self.record("variable", |f| {
            let value = f.value(value)?;
            f.variables.histories.push(History {
                ty: f.function.ty(value),
                writers: Vec::new(),
                reads: Vec::new(),
            });
            f.write(variable, value)
        });
        variable
    }

    /// The value that `variable` holds here. It must have been set on every path.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.make("get", |f| {
            let (index, block) = (f.variable_index(variable)?, f.open_block()?);
            let history = &mut f.variables.histories[index as usize];
            let latest = f.variables.latest.entry((index, block)).or_insert_with(|| {
                let unknown = f.function.poison(history.ty);
                let value = f.function.append(block, Op::Freeze, history.ty, Flags::empty(), &[unknown]);
                history.reads.push((block, value));
                Latest { value, is_written: false }
            });
            Ok(latest.value)
        })
    }

    /// Makes `variable` hold `value`.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.record("set", |f| f.write(variable, f.value(value)?));
    }

    fn variable_index(&self, variable: Variable) -> Result<u32> {
        self.owner.claim(variable.owner, variable.index, "variable", "function")
    }

    fn write(&mut self, variable: Variable, value: ir::Value) -> Result<()> {
        let (index, block) = (self.variable_index(variable)?, self.open_block()?);
        self.same_type(value, self.variables.histories[index as usize].ty)?;
        let before = self.variables.latest.insert((index, block), Latest { value, is_written: true });
        if !before.is_some_and(|before| before.is_written) {
            self.variables.histories[index as usize].writers.push(block);
        }
        Ok(())
    }
}

impl Variables {
    /// Gives every read in a reachable block its operand.
    pub(super) fn connect(&self, function: &mut ir::Function, cfg: &Cfg<Block>) -> Result<()> {
        if self.histories.iter().all(|history| history.reads.is_empty()) {
            return Ok(());
        }
        let (mut dominators, mut frontiers) = (DomTree::default(), Frontiers::default());
        dominators.compute(cfg);
        frontiers.compute(cfg, &dominators);
        let blocks = vec![Start::default(); function.block_count()];
        let mut search =
            Search { function, dominators, blocks, variable: 0, phis: Vec::new(), path: Vec::new() };

        for (variable, history) in (1..).zip(&self.histories).filter(|(_, history)| !history.reads.is_empty())
        {
            search.variable = variable;
            let writers = history.writers.iter().copied().filter(|&block| cfg.is_reachable(block));
            for &block in frontiers.iterated(writers.clone()) {
                search.block(block).is_join = true;
            }
            for block in writers {
                search.block(block).written = Some(self.latest[&(variable - 1, block)].value);
            }
            for &(block, read) in history.reads.iter().filter(|&&(block, _)| cfg.is_reachable(block)) {
                let value = search.read(cfg, block, history.ty);
                let value = value.map_err(|error| error.at(search.function.position_of(read)))?;
                search.function.set_operand(read, 0, value);
            }
        }

        search.phis.sort_by_key(|&(block, _)| block);
        for phis in search.phis.chunk_by(|a, b| a.0 == b.0) {
            search.function.insts_mut(phis[0].0).splice(..0, phis.iter().map(|&(_, phi)| phi));
        }
        Ok(())
    }

    /// Replaces each read by its operand. The verifier has shown that reads form no cycle.
    pub(super) fn remove_reads(&self, function: &mut ir::Function) {
        let mut reads = self.histories.iter().flat_map(|history| &history.reads).peekable();
        if reads.peek().is_none() {
            return;
        }
        let mut source: Vec<ir::Value> = function.values().collect();
        for &(_, read) in reads {
            source[read.index()] = function.operand(read, 0);
        }
        for block in function.blocks() {
            let mut insts = std::mem::take(function.insts_mut(block));
            insts.retain(|inst| source[inst.index()] == *inst);
            for &inst in &insts {
                for operand in function.operands_mut(inst) {
                    // Halving the path keeps a long chain of reads from being walked again and again.
                    while source[operand.index()] != *operand {
                        source[operand.index()] = source[source[operand.index()].index()];
                        *operand = source[operand.index()];
                    }
                }
            }
            *function.insts_mut(block) = insts;
        }
    }
}

/// What is known of one variable in one block.
#[derive(Clone, Copy, Default)]
struct Start {
    /// The variable, counted from 1, of which the other fields speak.
    variable: u32,
    /// Whether different writes meet here.
    is_join: bool,
    /// The value at the start of the block.
    value: Option<ir::Value>,
    /// The last value that the block writes.
    written: Option<ir::Value>,
}

struct Search<'a> {
    function: &'a mut ir::Function,
    dominators: DomTree<Block>,
    blocks: Vec<Start>,
    variable: u32,
    phis: Vec<(Block, ir::Value)>,
    path: Vec<Block>,
}

impl Search<'_> {
    fn block(&mut self, block: Block) -> &mut Start {
        let start = &mut self.blocks[block.index()];
        if start.variable != self.variable {
            *start = Start { variable: self.variable, ..Start::default() };
        }
        start
    }

    /// As [`Self::at_start`], with all the phis that this takes filled in.
    fn read(&mut self, cfg: &Cfg<Block>, block: Block, ty: ir::Type) -> Result<ir::Value> {
        let mut filled = self.phis.len();
        let value = self.at_start(block, ty)?;
        while let Some(&(block, phi)) = self.phis.get(filled) {
            for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
                let value = self.block(from).written.map_or_else(|| self.at_start(from, ty), Ok)?;
                self.function.add_incoming(phi, from, value);
            }
            filled += 1;
        }
        Ok(value)
    }

    /// The value of the variable at the start of `block`.
    fn at_start(&mut self, mut block: Block, ty: ir::Type) -> Result<ir::Value> {
        let value = loop {
            let start = *self.block(block);
            if let Some(value) = start.value {
                break value;
            }
            self.path.push(block);
            if start.is_join {
                let phi = self.function.create(Op::Phi, ty, Flags::empty(), &[]);
                self.phis.push((block, phi));
                break phi;
            }
            let unset =
                || Error::invalid("the variable is not set on every path that leads here").context("`get`");
            block = self.dominators.idom(block).ok_or_else(unset)?;
            if let Some(value) = self.block(block).written {
                break value;
            }
        };
        for block in self.path.drain(..) {
            self.blocks[block.index()].value = Some(value);
        }
        Ok(value)
    }
}
