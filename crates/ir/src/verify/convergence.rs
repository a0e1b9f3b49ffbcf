//! The static rules of convergence tokens, which are LLVM's:
//!
//! - A token comes from `entry`, `anchor` or `loop`, and only `loop` is controlled by another.
//! - `entry` is in the entry block of a convergent function. It and `loop` are their block's first convergent
//!   instruction.
//! - A function's convergent instructions are all controlled, or none is.
//! - The regions from a token to its uses nest.
//! - A cycle uses a token from outside only in a `loop` in its header, and has no other entry.
//!
//! They bind a function as it is given. Inlining may go on to mix controlled and uncontrolled code.

use cranelift_entity::EntityRef;
use wavelift_flow::{Components, LoopForest};

use super::{Verifier, fault};
use crate::{Block, Family, Function, Intrinsic, Module, Op, Result, Type, Value};

/// The tokens that may still be used, as a path in the tree of all tokens: each is below the innermost one that
/// was open at its definition. Tokens are numbered from 1 as they are met, and 0 is the root.
struct Regions {
    parents: Vec<usize>,
    numbers: Vec<usize>,
}

impl Regions {
    /// The innermost token that is open on both paths.
    fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (self.parents[a.max(b)], a.min(b));
        }
        a
    }
}

/// Whether `inst` needs a token in a function that has any.
fn needs_token(module: &Module, function: &Function, inst: Value) -> bool {
    match function.op(inst) {
        Op::Call(callee) => module.functions[callee].attributes.convergent,
        // The other families have some that are kept in place although LLVM does not call them convergent.
        Op::Intrinsic(intrinsic) => {
            matches!(intrinsic.info().family, Family::Other | Family::Lanes | Family::Wmma | Family::Mfma)
                && function.is_convergent(inst)
        }
        _ => false,
    }
}

impl Verifier {
    /// Checks the tokens of the function that [`Self::function`] has just passed.
    pub(crate) fn convergence(&self, module: &Module, function: &Function) -> Result<()> {
        if function.is_declaration() || !function.has_tokens() {
            return Ok(());
        }
        let mut regions = Regions { parents: vec![0], numbers: vec![0; function.value_count()] };
        let mut open_at_start: Vec<Option<usize>> = vec![None; function.block_count()];
        // The block that defines each token, by its number.
        let (mut homes, mut uses) = (vec![Block::ENTRY], Vec::new());
        for &block in self.cfg.rpo() {
            let (mut open, mut is_first) = (open_at_start[block.index()].unwrap_or(0), true);
            for &inst in function.insts(block) {
                let needs_token = needs_token(module, function, inst);
                check_control(function, block, inst, needs_token, is_first)
                    .map_err(|problem| fault(function, inst, problem))?;
                if let Some(token) = function.token(inst) {
                    let number = regions.numbers[token.index()];
                    if regions.common(open, number) != number {
                        let problem =
                            "its token's region has ended, at a use of a token that was made earlier";
                        return Err(fault(function, inst, problem));
                    }
                    open = number;
                    uses.push((inst, block, homes[number]));
                }
                if function.ty(inst) == Type::TOKEN {
                    regions.parents.push(open);
                    homes.push(block);
                    open = regions.parents.len() - 1;
                    regions.numbers[inst.index()] = open;
                }
                is_first &= !needs_token && function.token(inst).is_none();
            }
            for successor in function.successors(block) {
                let known = &mut open_at_start[successor.index()];
                *known = Some(known.map_or(open, |known| regions.common(known, open)));
            }
        }
        self.check_cycles(function, &uses)
    }

    /// `uses` has each controlled instruction, its block, and the block that defines its token.
    fn check_cycles(&self, function: &Function, uses: &[(Value, Block, Block)]) -> Result<()> {
        let mut loops = LoopForest::default();
        loops.compute(&self.cfg, &self.dominators);
        let tangles = if loops.is_reducible() { Vec::new() } else { self.find_tangles() };
        for &(inst, block, home) in uses {
            let is_heart = function.op(inst) == Op::Intrinsic(Intrinsic::ConvergenceLoop);
            let mut entered = loops.around(block).take_while(|&around| !loops.contains(around, home));
            // Of the blocks that dominate the use, those outside its cycle are those above the cycle's entries.
            let tangle = tangles.get(block.index()).copied().flatten();
            let enters_tangle =
                tangle.is_some_and(|entry| home != entry && self.dominators.dominates(home, entry));
            if enters_tangle || entered.any(|around| !is_heart || loops.header(around) != block) {
                let problem =
                    "a cycle may use a token from outside only in a `loop` token at its single entry";
                return Err(fault(function, inst, problem));
            }
        }
        Ok(())
    }

    /// For each block in a cycle with several entries, one entry of the innermost such cycle.
    fn find_tangles(&self) -> Vec<Option<Block>> {
        let mut tangles = vec![None; self.cfg.node_count()];
        Components::default().for_each_cycle(&self.cfg, |cycle, entries| {
            if let [entry, _, ..] = *entries {
                cycle.iter().for_each(|block| tangles[block.index()] = Some(entry));
            }
        });
        tangles
    }
}

/// The rules for one instruction. `is_first` says that no convergent one comes before it in its block.
fn check_control(
    function: &Function,
    block: Block,
    inst: Value,
    needs_token: bool,
    is_first: bool,
) -> Result<(), &'static str> {
    use Intrinsic::{ConvergenceAnchor, ConvergenceEntry, ConvergenceLoop};
    Err(match (function.op(inst), function.token(inst)) {
        (Op::Intrinsic(ConvergenceEntry | ConvergenceAnchor), Some(_)) => {
            "it cannot be controlled by a token"
        }
        (Op::Intrinsic(ConvergenceEntry), _) if !function.attributes.convergent => {
            "its function must be `convergent`"
        }
        (Op::Intrinsic(ConvergenceEntry), _) if block != Block::ENTRY => "it must be in the entry block",
        (Op::Intrinsic(ConvergenceEntry | ConvergenceLoop), _) if !is_first => {
            "it must be the first convergent operation in its block"
        }
        (Op::Intrinsic(ConvergenceEntry | ConvergenceAnchor), _) => return Ok(()),
        (_, None) if needs_token => "it needs a convergence token, since its function has some",
        _ => return Ok(()),
    })
}
