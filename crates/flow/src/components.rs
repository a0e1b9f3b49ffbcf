//! Strongly connected components, by Tarjan's algorithm.

use cranelift_entity::EntityRef;

use crate::{Cfg, Lists, NONE, empty_by_default};

/// The mark of a node that is part of the subgraph and not yet visited.
const WAITING: u32 = NONE - 1;

/// A node on the path being searched.
#[derive(Clone, Copy, Debug)]
struct Frame<N> {
    node: N,
    next_edge: u32,
    /// The lowest stack position that the node is known to reach.
    low: u32,
}

/// The strongly connected components of a subgraph: its largest sets of nodes that all reach each other.
#[derive(Clone, Debug)]
pub struct Components<N> {
    components: Lists<N>,
    /// Each node's position in `stack`, `WAITING`, or `NONE` when it is finished or not in the subgraph.
    marks: Vec<u32>,
    stack: Vec<N>,
    path: Vec<Frame<N>>,
}

empty_by_default!(Components { components, marks, stack, path });

impl<N: EntityRef> Components<N> {
    /// Splits `nodes`, with the edges between them, into components. Other nodes cost no time.
    pub fn compute(&mut self, cfg: &Cfg<N>, nodes: &[N]) {
        self.components.clear();
        self.marks.resize(cfg.node_count(), NONE);
        for node in nodes {
            self.marks[node.index()] = WAITING;
        }
        for &root in nodes {
            if self.marks[root.index()] == WAITING {
                self.search(cfg, root);
            }
        }
    }

    fn search(&mut self, cfg: &Cfg<N>, root: N) {
        self.enter(root);
        while let Some(frame) = self.path.last_mut() {
            if let Some(&next) = cfg.successors(frame.node).get(frame.next_edge as usize) {
                frame.next_edge += 1;
                match self.marks[next.index()] {
                    WAITING => self.enter(next),
                    mark => frame.low = frame.low.min(mark),
                }
                continue;
            }
            let Frame { node, low, .. } = *frame;
            self.path.pop();
            if low == self.marks[node.index()] {
                let members = self.stack.drain(low as usize..);
                self.components.push(members.inspect(|member| self.marks[member.index()] = NONE));
            } else if let Some(parent) = self.path.last_mut() {
                parent.low = parent.low.min(low);
            }
        }
    }

    fn enter(&mut self, node: N) {
        let position = self.stack.len() as u32;
        self.marks[node.index()] = position;
        self.stack.push(node);
        self.path.push(Frame { node, next_edge: 0, low: position });
    }

    /// Calls `visit` with each cycle of `cfg` and its entries. The cycles inside one come after it, and are those
    /// that are left without its entries.
    pub fn for_each_cycle(&mut self, cfg: &Cfg<N>, mut visit: impl FnMut(&[N], &mut [N])) {
        let mut in_cycle = vec![false; cfg.node_count()];
        let mut regions = vec![cfg.rpo().to_vec()];
        while let Some(region) = regions.pop() {
            self.compute(cfg, &region);
            for cycle in self.cycles(cfg) {
                cycle.iter().for_each(|node| in_cycle[node.index()] = true);
                let is_entry = |&node: &N| {
                    cfg.predecessors(node)
                        .iter()
                        .any(|&from| !in_cycle[from.index()] && cfg.is_reachable(from))
                };
                let (mut entries, inside): (Vec<N>, Vec<N>) = cycle.iter().copied().partition(is_entry);
                cycle.iter().for_each(|node| in_cycle[node.index()] = false);
                visit(cycle, &mut entries);
                regions.extend((!entries.is_empty()).then_some(inside));
            }
        }
    }

    /// Every component, each after all those that it reaches.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[N]> {
        self.components.iter()
    }

    /// The components that hold a cycle: those of several nodes, or of one with an edge to itself.
    pub fn cycles<'a>(&'a self, cfg: &'a Cfg<N>) -> impl Iterator<Item = &'a [N]> {
        self.iter().filter(|members| members.len() > 1 || cfg.successors(members[0]).contains(&members[0]))
    }
}
