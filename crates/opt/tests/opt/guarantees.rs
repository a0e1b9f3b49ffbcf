//! Checks the shape that `Prepared` promises, straight from the definitions.

use std::collections::BTreeSet;

use wavelift_ir::{Block, Function, Op};
use wavelift_opt::Prepared;

fn predecessors(function: &Function, block: Block) -> Vec<Block> {
    function.blocks().filter(|&from| function.successors(from).contains(&block)).collect()
}

/// The blocks that paths from `start` reach without touching `avoided`.
fn reach(function: &Function, start: Block, avoided: Option<Block>) -> BTreeSet<Block> {
    let (mut seen, mut stack) = (BTreeSet::new(), vec![start]);
    while let Some(block) = stack.pop() {
        if Some(block) != avoided && seen.insert(block) {
            stack.extend(function.successors(block));
        }
    }
    seen
}

pub fn check(prepared: Prepared) {
    let function = prepared.function();
    let all = reach(function, Block::ENTRY, None);
    assert_eq!(all.len(), function.block_count(), "a block is unreachable");
    for block in function.blocks() {
        check_terminator(prepared, block);
        let dominated = &all - &reach(function, Block::ENTRY, Some(block));
        let level = prepared.innermost_loop(block).filter(|inner| inner.header != block);
        let level = level.or_else(|| {
            prepared.loops().iter().copied().rfind(|outer| outer.contains(block) && outer.header != block)
        });
        let is_at_level = |other: &Block| level.is_none_or(|level| level.contains(*other));
        let is_exit = |other: &Block| function.successors(*other).is_empty();
        let region: Vec<Block> =
            dominated.iter().copied().filter(|it| is_at_level(it) && !is_exit(it)).collect();
        let following = function.blocks().filter(|&other| other >= block).take(region.len());
        assert_eq!(region, following.collect::<Vec<_>>(), "the region of {block} is not compact");
    }
    for range in prepared.loops() {
        let &[preheader, latch] = &predecessors(function, range.header)[..] else { panic!("{range:?}") };
        assert_eq!(function.successors(preheader), [range.header]);
        assert_eq!((latch, prepared.innermost_loop(latch)), (range.latch, Some(*range)));
        for block in function.blocks().filter(|&block| block != range.header) {
            assert_eq!(range.contains(block), reach(function, block, Some(range.header)).contains(&latch));
        }
    }
}

fn check_terminator(prepared: Prepared, block: Block) {
    let function = prepared.function();
    let (terminator, targets) = (function.terminator(block).unwrap(), function.successors(block));
    match function.op(terminator) {
        Op::Br => {}
        Op::CondBr => {
            assert!(targets[0] != targets[1] && !function.is_constant(function.operand(terminator, 0)))
        }
        Op::Ret => assert_eq!(function.blocks().next_back(), Some(block)),
        other => panic!("{block} ends in {other:?}"),
    }
    for &target in targets.iter().filter(|&&target| target <= block) {
        assert_eq!(
            prepared.innermost_loop(block).map(|inner| (inner.header, inner.latch)),
            Some((target, block))
        );
    }
}
