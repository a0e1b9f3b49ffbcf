//! The result of the passes.

use wavelift_ir::{Block, Flags, Function, Value};

use crate::analysis::{Objects, Uniformity};
use crate::convergence::Tokens;
use crate::structure::{Layout, LoopRange};

/// A function that is ready for instruction selection.
///
/// # Instructions
///
/// There is no `switch`, `unreachable`, `memcpy`, `memmove` or `memset`. Every `atomicrmw` is one that
/// the [`Target`](crate::Target) has, no `atomicrmw` or `cmpxchg` is narrower than 32 bits, and no access to
/// private memory is atomic.
///
/// # Control flow
///
/// - Every block is reachable, and no edge leads to the entry.
/// - A conditional branch has two different targets and a condition that is not a constant.
/// - Only the last block may return. It is the only one without successors, if there is one.
/// - Every cycle is a natural loop. Its header has two predecessors: a preheader with no other successor,
///   and a latch that lies in no inner loop. Critical edges are not split.
/// - **Blocks are numbered in the order in which a wave visits them.** Only a latch branches backwards. A
///   loop is a range of blocks, from its header to its latch. With each inner loop seen as one block, the
///   blocks that a block dominates follow it at once; only the returning block may be held back, behind an
///   endless loop.
///
/// # Uniformity
///
/// The analysis takes a wave to run each block with all the lanes that wait there, and to finish a loop for
/// all lanes before it goes on. A value that is not [divergent](Self::is_divergent) is then the same in all
/// active lanes, where it is defined and wherever it is used.
///
/// Lanes leave a divergent loop at different times. A value that is used outside its divergent loop is
/// always divergent, and is an [`Op::Hold`](wavelift_ir::Op::Hold) if it is or may contain an `i1`.
#[derive(Clone, Copy)]
pub struct Prepared<'a> {
    /// Whether each pass should free its memory for the next pass to use, and not keep it for the next function.
    pub is_large: bool,
    pub(crate) function: &'a Function,
    pub(crate) layout: &'a Layout,
    pub(crate) uniformity: &'a Uniformity,
    pub(crate) tokens: &'a Tokens,
    pub(crate) objects: &'a Objects,
}

impl<'a> Prepared<'a> {
    /// Whether it may compute a value in lanes that its control flow has switched off.
    pub fn uses_inactive_lanes(&self) -> bool {
        crate::inactive_lanes::are_used(self.function)
    }

    /// The code. [`Function::blocks`] is the order of the visits.
    pub fn function(&self) -> &'a Function {
        self.function
    }

    /// Whether lanes may disagree on `value`; for a conditional branch, on the way to take.
    #[inline]
    pub fn is_divergent(&self, value: Value) -> bool {
        self.uniformity.is_divergent(value)
    }

    /// The convergence token that controls `inst`. It is not among the operands.
    #[inline]
    pub fn token(&self, inst: Value) -> Option<Value> {
        self.tokens.of(inst)
    }

    /// Whether `load` is a plain load of global or constant memory that nothing can have written since the
    /// kernel started, so that it may go through the scalar cache. A later store may still overwrite it.
    #[inline]
    pub fn is_unclobbered(&self, load: Value) -> bool {
        self.function.flags(load).contains(Flags::NOCLOBBER)
    }

    /// The objects that `pointer` may address, as a set. Pointers whose sets are disjoint never alias.
    #[inline]
    pub fn objects(&self, pointer: Value) -> u64 {
        self.objects.of(pointer)
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> &'a [LoopRange] {
        self.layout.loops()
    }

    /// The smallest loop that holds `block`.
    pub fn innermost_loop(&self, block: Block) -> Option<LoopRange> {
        self.layout.innermost(block).map(|inner| self.layout.range(inner))
    }

    /// The smallest loop that holds `block` and that lanes may leave at different times or by different ways.
    pub fn divergent_loop(&self, block: Block) -> Option<LoopRange> {
        self.uniformity.divergent_loop(self.layout, block).map(|inner| self.layout.range(inner))
    }
}
