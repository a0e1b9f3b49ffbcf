//! The verifier. In a module that passes it:
//!
//! - Symbols have distinct, non-empty names, and each global's initializer fits it.
//! - Parameters and results have types that suit them, a kernel returns nothing, and the workgroup sizes
//!   that a function states are possible and agree.
//! - Every block is phis, then other instructions, then one terminator with as many successors as it needs.
//! - No edge leads to the entry block, and no instruction is in two places.
//! - Every instruction has operands and a result of the number and types that its [`Op`] demands. Immediate
//!   arguments, shuffle masks and switch cases are constants, and the cases of a switch differ.
//! - Atomic operations have an ordering that suits them, and a size that is a power of two of bytes.
//! - A call matches its callee's signature, and the callee is not a kernel or a shader.
//! - A phi has one entry for each edge into its block, and one value for all edges from the same block.
//! - Every operand that is an instruction is in a block. In reachable blocks it dominates its use; for a
//!   phi, the end of the block that it comes from. Unreachable blocks may hold cycles of values.
//! - Convergence tokens obey the rules in `convergence.rs`.

mod chain;
mod convergence;
mod graphics;
mod image;
mod signature;
mod symbols;
mod typing;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::{Cfg, DomTree, Graph, refill};

pub(crate) use chain::check_placement;
pub(crate) use symbols::{check_alias, check_symbol_name};
pub use typing::check_instruction;
use typing::is_judged_by_types;

use crate::{Block, Error, FuncId, Function, Inst, Module, Op, Result, Value, visit_at_least_once};

impl Graph for Function {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.block_count()
    }

    fn entry(&self) -> Block {
        Block::ENTRY
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        // The verifier sees the graph before it has checked the targets.
        self.successors(block).iter().copied().filter(|target| target.index() < self.block_count())
    }
}

/// Checks `module` with a new [`Verifier`].
pub fn verify(module: &Module) -> Result<()> {
    Verifier::default().module(module)
}

/// For each value of each function, whether it is known to have the operation, the type and the types of operands of
/// an instruction that passes [`check_instruction`]. A list may end early.
pub type Repeats = SecondaryMap<FuncId, Vec<bool>>;

/// As [`verify`], but does not check the types of `repeats` again.
pub fn verify_with_repeats(module: &Module, repeats: &Repeats) -> Result<()> {
    Verifier::default().check_module(module, repeats)
}

/// A range of places. Instructions and the ends of blocks are numbered in a preorder of the dominator tree, so the
/// places that a value dominates are one range.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    /// That of a parameter or a constant.
    const EVERYWHERE: Self = Self { start: 0, len: u32::MAX };
    /// That of an instruction that is in no block.
    const UNPLACED: Self = Self { start: 0, len: 0 };

    #[inline(always)]
    fn contains(self, place: u32) -> bool {
        place.wrapping_sub(self.start) < self.len
    }
}

/// The edges from one block into the block whose phis are being checked.
#[derive(Clone, Copy, Debug, Default)]
struct Edges {
    count: u32,
    /// The phi that last had an entry for them, its value, and how many entries it had.
    seen: Option<(Value, Value, u32)>,
}

/// Checks modules and functions, and keeps its memory from one to the next.
#[derive(Debug, Default)]
pub struct Verifier {
    cfg: Cfg<Block>,
    dominators: DomTree<Block>,
    /// The place of each block's first instruction. That of an unreachable block means nothing.
    starts: Vec<u32>,
    /// Where each value may be used.
    spans: Vec<Span>,
    edges: Vec<Edges>,
}

impl Verifier {
    /// Checks the symbols of `module` and all of its functions.
    pub fn module(&mut self, module: &Module) -> Result<()> {
        self.check_module(module, &Repeats::new())
    }

    fn check_module(&mut self, module: &Module, repeats: &Repeats) -> Result<()> {
        symbols::check_symbols(module)?;
        module.functions.iter().try_for_each(|(id, function)| {
            self.check_function(module, function, &repeats[id])?;
            check_placement(function)?;
            self.convergence(module, function)
        })
    }

    /// Checks `function`, which takes its types and callees from `module` but need not be in it.
    pub fn function(&mut self, module: &Module, function: &Function) -> Result<()> {
        self.check_function(module, function, &[])
    }

    fn check_function(&mut self, module: &Module, function: &Function, repeats: &[bool]) -> Result<()> {
        let mut check = || {
            symbols::check_header(function)?;
            chain::check_header(function)?;
            if function.is_declaration() {
                return Ok(());
            }
            self.cfg.compute(function);
            self.dominators.compute(&self.cfg);
            self.place_instructions(function)?;
            refill(&mut self.edges, function.block_count(), Edges::default());
            function.blocks().try_for_each(|block| self.check_block(module, function, block, repeats))
        };
        check().map_err(|error: Error| error.at(function.position).in_function(&function.name))
    }

    /// The place of the end of `block`.
    fn end_of(&self, function: &Function, block: Block) -> u32 {
        self.starts[block.index()] + function.insts(block).len() as u32
    }

    /// Checks the shape of every block, and notes where each instruction may be used.
    fn place_instructions(&mut self, function: &Function) -> Result<()> {
        refill(&mut self.starts, function.block_count(), 0);
        self.dominators.preorder().iter().fold(0, |start, &block| {
            self.starts[block.index()] = start;
            start + function.insts(block).len() as u32 + 1
        });
        let first_span =
            |inst: &Inst| if inst.op.is_instruction() { Span::UNPLACED } else { Span::EVERYWHERE };
        self.spans.clear();
        self.spans.extend(function.records().iter().map(first_span));
        for block in function.blocks() {
            let Some(terminator) = function.terminator(block) else {
                return Err(Error::invalid(format!("block {} has no terminator", block.index())));
            };
            let last = self.dominators.subtree(block).last().map_or(0, |&last| self.end_of(function, last));
            let (phis, first) = (function.phis(block).len(), self.starts[block.index()]);
            for (index, &value) in function.insts(block).iter().enumerate() {
                let (op, place) = (function.op(value), first + index as u32);
                let span = Span { start: place + 1, len: last.saturating_sub(place) };
                if std::mem::replace(&mut self.spans[value.index()], span) != Span::UNPLACED {
                    return Err(fault(function, value, "it is in two places"));
                }
                if op.is_terminator() & (value != terminator) {
                    return Err(fault(function, value, "it is not the last in its block"));
                }
                if matches!(op, Op::Phi) & (index >= phis) {
                    return Err(fault(function, value, "it must come before the block's other instructions"));
                }
            }
            check_successors(function, block, terminator)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn check_block(
        &mut self,
        module: &Module,
        function: &Function,
        block: Block,
        repeats: &[bool],
    ) -> Result<()> {
        let phis = function.phis(block).len();
        if phis > 0 {
            self.check_phis(function, block)?;
        }
        let (insts, first) = (function.insts(block), self.starts[block.index()]);
        let are_dominated = self.are_dominated(function, &insts[phis..], first + phis as u32);
        for (index, &value) in insts.iter().enumerate() {
            if !are_dominated && index >= phis {
                let (mut uses, place) =
                    (function.operands(value).iter().copied().enumerate(), first + index as u32);
                uses.try_for_each(|operand| self.check_use(function, value, operand, (block, place)))?;
            }
            if repeats.get(value.index()) != Some(&true) || !is_judged_by_types(function.op(value)) {
                check_instruction(module, function, value)
                    .map_err(|error| function.locate(value, error.context(label(function, value))))?;
            } else {
                debug_assert!(check_instruction(module, function, value).is_ok(), "it is no repeat");
            }
        }
        Ok(())
    }

    /// Whether the operands of `insts`, which start at the place `first`, all dominate their uses.
    #[inline(never)]
    fn are_dominated(&self, function: &Function, insts: &[Value], first: u32) -> bool {
        let (spans, mut all) = (&self.spans[..], true);
        for (&value, place) in insts.iter().zip(first..) {
            visit_at_least_once(function.operands(value), |it| {
                all &= spans.get(it.index()).is_some_and(|span| span.contains(place))
            });
        }
        all
    }

    fn check_phis(&mut self, function: &Function, block: Block) -> Result<()> {
        let predecessors = self.cfg.predecessors(block);
        for predecessor in predecessors {
            self.edges[predecessor.index()].count += 1;
        }
        for &phi in function.phis(block) {
            if block == Block::ENTRY {
                return Err(fault(function, phi, "the entry block cannot have one"));
            }
            for (index, (from, value)) in function.incoming(phi).enumerate() {
                let entry = |problem| fault(function, phi, format!("entry {} {problem}", index + 1));
                let Some(edges) = self.edges.get_mut(from.index()).filter(|edges| edges.count > 0) else {
                    return Err(entry("names a block that does not branch here"));
                };
                let (_, first, earlier) = edges.seen.filter(|seen| seen.0 == phi).unwrap_or((phi, value, 0));
                if earlier == edges.count || first != value {
                    return Err(entry("names the same block as an earlier entry"));
                }
                edges.seen = Some((phi, value, earlier + 1));
                self.check_use(function, phi, (index, value), (from, self.end_of(function, from)))?;
            }
            let (entries, edges) = (function.operands(phi).len(), predecessors.len());
            if entries != edges {
                let problem = format!(
                    "it needs an entry for each of the {edges} edges into its block, and has {entries}"
                );
                return Err(fault(function, phi, problem));
            }
        }
        for predecessor in predecessors {
            self.edges[predecessor.index()].count = 0;
        }
        Ok(())
    }

    /// Checks that operand `index` of `user`, which is `operand`, is defined on every path to `place` in `block`.
    #[inline]
    fn check_use(
        &self,
        function: &Function,
        user: Value,
        (index, operand): (usize, Value),
        (block, place): (Block, u32),
    ) -> Result<()> {
        let problem = match self.spans.get(operand.index()) {
            Some(span) if span.contains(place) => return Ok(()),
            None | Some(&Span::UNPLACED) => "is in no block that can be reached",
            Some(_) if !self.cfg.is_reachable(block) => return Ok(()),
            Some(_) => "is not defined on every path that leads here",
        };
        Err(fault(function, user, format_args!("operand {} {problem}", index + 1)))
    }
}

fn check_successors(function: &Function, block: Block, terminator: Value) -> Result<()> {
    let successors = function.successors(block);
    let expected = match function.op(terminator) {
        Op::Br => 1,
        Op::CondBr => 2,
        Op::Switch => function.operands(terminator).len(),
        _ => 0,
    };
    if successors.len() != expected
        || successors.iter().any(|target| target.index() >= function.block_count())
    {
        return Err(fault(function, terminator, "its targets do not suit it"));
    }
    if successors.contains(&Block::ENTRY) {
        return Err(fault(function, terminator, "it cannot lead to the entry block"));
    }
    Ok(())
}

fn label(function: &Function, value: Value) -> String {
    format!("`{}`", function.op(value).name())
}

#[cold]
fn fault(function: &Function, value: Value, problem: impl std::fmt::Display) -> Error {
    function.locate(value, Error::invalid(problem.to_string()).context(label(function, value)))
}
