//! Numbers the blocks in the order in which a wave visits them.
//!
//! The order is a preorder of the *region tree*: the dominator tree, changed so that a block after a loop
//! hangs from the loop's header, not from a block inside it. A header's children inside its loop come before
//! those outside, and otherwise children are in reverse postorder. The exit hangs from the entry, last.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_flow::{Loop, refill};
use wavelift_ir::Block;

use crate::analysis::Flow;
use crate::edit::Body;

/// A loop: the blocks from its header to its latch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopRange {
    /// The first block.
    pub header: Block,
    /// The last block, and the only one that branches to the header from inside.
    pub latch: Block,
    /// The number of loops that hold this one, itself included.
    pub depth: u32,
}

impl LoopRange {
    /// Whether `block` lies in the loop, or in one inside it.
    #[inline]
    pub fn contains(self, block: Block) -> bool {
        self.header <= block && block <= self.latch
    }

    /// The blocks of the loop, in order.
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block> {
        (self.header.index()..self.latch.index() + 1).map(Block::new)
    }
}

/// A block's place in the region tree, by its new number.
#[derive(Clone, Copy)]
struct Place {
    parent: Block,
    /// The number of the first block after its region.
    end: u32,
    innermost: PackedOption<Loop>,
}

/// The working state of a block, by its old number. Index 0 is for children inside its loop, 1 for others.
#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    side: u8,
    descendants: [u32; 2],
    number: u32,
    next_child: [u32; 2],
}

impl Node {
    fn size(&self) -> u32 {
        1 + self.descendants[0] + self.descendants[1]
    }
}

#[derive(Default)]
pub(crate) struct Layout {
    places: Vec<Place>,
    loops: Vec<LoopRange>,
    loop_parents: Vec<PackedOption<Loop>>,
    nodes: Vec<Node>,
    order: Vec<Block>,
}

impl Layout {
    pub fn run(&mut self, body: &mut Body) {
        let Body { function, flow, .. } = body;
        flow.need_loops(function);
        self.number_blocks(flow);

        let renamed = |old: Block| Block::from_u32(self.nodes[old.index()].number);
        self.places.clear();
        self.places.extend(self.order.iter().map(|&old| {
            let node = &self.nodes[old.index()];
            let innermost = flow.loops.innermost(old).into();
            Place { parent: renamed(node.parent), end: node.number + node.size(), innermost }
        }));
        self.loops.clear();
        self.loop_parents.clear();
        for each in flow.loops.loops() {
            let header = &self.nodes[flow.loops.header(each).index()];
            self.loops.push(LoopRange {
                header: Block::from_u32(header.number),
                latch: Block::from_u32(header.number + header.descendants[0]),
                depth: flow.loops.depth(each),
            });
            self.loop_parents.push(flow.loops.parent(each).into());
        }
        if !self.order.is_sorted() {
            function.reorder_blocks(&self.order);
            flow.invalidate();
        }
    }

    fn number_blocks(&mut self, flow: &Flow) {
        let Flow { cfg, dominators, loops, .. } = flow;
        let root = Node { parent: Block::ENTRY, side: 1, descendants: [0; 2], number: 0, next_child: [1; 2] };
        refill(&mut self.nodes, cfg.node_count(), root);
        let is_exit = |block: &&Block| cfg.successors(**block).is_empty();
        let rest = &cfg.rpo()[1..];
        let order = rest.iter().filter(|block| !is_exit(block)).chain(rest.iter().find(is_exit));

        for &block in order.clone().rev() {
            let idom = dominators.idom(block).filter(|_| !is_exit(&&block)).unwrap_or(Block::ENTRY);
            let left = loops.around(idom).take_while(|&it| !loops.contains(it, block)).last();
            let parent = left.map_or(idom, |left| loops.header(left));
            let side = u8::from(left.is_some() || loops.headed_by(parent).is_none());
            let node = &mut self.nodes[block.index()];
            (node.parent, node.side) = (parent, side);
            self.nodes[parent.index()].descendants[usize::from(side)] += node.size();
        }
        refill(&mut self.order, cfg.node_count(), Block::ENTRY);
        for &block in order {
            let node = self.nodes[block.index()];
            let next = &mut self.nodes[node.parent.index()].next_child[usize::from(node.side)];
            let number = std::mem::replace(next, *next + node.size());
            let next_child = [number + 1, number + 1 + node.descendants[0]];
            self.nodes[block.index()] = Node { number, next_child, ..node };
            self.order[number as usize] = block;
        }
    }

    pub fn loops(&self) -> &[LoopRange] {
        &self.loops
    }

    #[inline]
    pub fn range(&self, of: Loop) -> LoopRange {
        self.loops[of.index()]
    }

    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loop_parents[of.index()].expand()
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.places[block.index()].innermost.expand()
    }

    /// The loops that hold `block`, from the inside out.
    #[inline]
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&inner| self.parent(inner))
    }

    /// The parent of `block` in the region tree. The entry is its own.
    pub fn region_parent(&self, block: Block) -> Block {
        self.places[block.index()].parent
    }

    /// Whether the region of `block` extends as far as the block `later`.
    pub fn region_reaches(&self, block: Block, later: Block) -> bool {
        later.as_u32() < self.places[block.index()].end
    }
}
