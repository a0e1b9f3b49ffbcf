//! Checks each algorithm against its definition, on random graphs.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, entity_impl};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wavelift_flow::{Cfg, Components, DomTree, Frontiers, Graph, LoopForest, PostDomTree};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Node(u32);
entity_impl!(Node, "n");

type Set = BTreeSet<Node>;

#[derive(Clone, Debug)]
struct Edges(Vec<Vec<Node>>);

impl Graph for Edges {
    type Node = Node;

    fn node_count(&self) -> usize {
        self.0.len()
    }

    fn entry(&self) -> Node {
        Node(0)
    }

    fn successors(&self, node: Node) -> impl Iterator<Item = Node> {
        self.0[node.index()].iter().copied()
    }
}

impl Edges {
    fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.0.len()).map(Node::new)
    }

    fn those(&self, test: impl Fn(Node) -> bool) -> Set {
        self.nodes().filter(|&node| test(node)).collect()
    }

    /// The nodes on paths from `start` that touch only allowed nodes.
    fn reach(&self, start: Node, allowed: impl Fn(Node) -> bool) -> Set {
        let (mut seen, mut stack) = (Set::new(), vec![start]);
        while let Some(node) = stack.pop() {
            if allowed(node) && seen.insert(node) {
                stack.extend(self.successors(node));
            }
        }
        seen
    }

    fn dominated(&self, by: Node) -> Set {
        &self.reach(Node(0), |_| true) - &self.reach(Node(0), |node| node != by)
    }

    fn frontier(&self, of: Node) -> Set {
        let dominated = self.dominated(of);
        let targets = dominated.iter().flat_map(|&node| self.successors(node));
        targets.filter(|target| *target == of || !dominated.contains(target)).collect()
    }

    fn natural_loop(&self, header: Node) -> Set {
        let dominated = self.dominated(header);
        let is_latch = |node: &Node| self.successors(*node).any(|target| target == header);
        self.those(|node| {
            let allowed = |other| dominated.contains(&other) && (other != header || node == header);
            self.reach(node, allowed).iter().any(is_latch)
        })
    }
}

fn graph() -> impl Strategy<Value = Edges> {
    (1..14u32).prop_flat_map(|count| {
        let targets = prop::collection::vec((0..count).prop_map(Node), 0..4);
        prop::collection::vec(targets, count as usize).prop_map(Edges)
    })
}

#[derive(Default)]
struct Analyses {
    cfg: Cfg<Node>,
    tree: DomTree<Node>,
    post: PostDomTree<Node>,
    frontiers: Frontiers<Node>,
    forest: LoopForest<Node>,
    components: Components<Node>,
}

impl Analyses {
    /// Analyses each graph in turn with the same memory, so that stale state shows.
    fn after(graphs: [&Edges; 2]) -> Self {
        let mut all = Self::default();
        for graph in graphs {
            all.cfg.compute(graph);
            all.tree.compute(&all.cfg);
            all.post.compute(&all.cfg);
            all.frontiers.compute(&all.cfg, &all.tree);
            all.forest.compute(&all.cfg, &all.tree);
            all.components.compute(&all.cfg, all.cfg.rpo());
        }
        all
    }
}

fn set(nodes: &[Node]) -> Set {
    let set: Set = nodes.iter().copied().collect();
    assert_eq!(set.len(), nodes.len(), "a node is listed twice");
    set
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(1000) })]

    #[test]
    fn orders_and_predecessors(stale in graph(), graph in graph()) {
        let Analyses { cfg, .. } = Analyses::after([&stale, &graph]);
        assert_eq!(set(cfg.rpo()), graph.reach(Node(0), |_| true));
        for to in graph.nodes() {
            let edges = |from| graph.successors(from).filter(move |&target| target == to).map(move |_| from);
            assert_eq!(cfg.predecessors(to), graph.nodes().flat_map(edges).collect::<Vec<_>>());
            for &from in cfg.predecessors(to).iter().filter(|&&from| cfg.is_reachable(from)) {
                assert!(cfg.rpo_index(from) < cfg.rpo_index(to) || graph.reach(to, |_| true).contains(&from));
            }
        }
    }

    #[test]
    fn dominators_in_order(steps in prop::collection::vec(prop::collection::vec(1..6u32, 1..3), 1..60)) {
        let last = steps.len() as u32;
        let forward = |(from, steps): (u32, &Vec<u32>)| steps.iter().map(|step| Node(last.min(from + step))).collect();
        let mut graph = Edges((0..).zip(&steps).map(forward).chain([Vec::new()]).collect());
        let Analyses { tree, .. } = Analyses::after([&graph, &graph]);
        graph.nodes().step_by(3).for_each(|node| graph.0[node.index()].extend(tree.idom(node)));
        let (Analyses { cfg, tree, .. }, mut ordered) = (Analyses::after([&graph, &graph]), DomTree::default());
        ordered.compute_in_order(graph.node_count(), |node| cfg.predecessors(node));
        for node in graph.nodes() {
            assert_eq!(ordered.idom(node), tree.idom(node));
            assert_eq!(graph.those(|other| ordered.dominates(node, other)), set(tree.subtree(node)));
        }
    }

    #[test]
    fn dominators(stale in graph(), graph in graph()) {
        let Analyses { tree, .. } = Analyses::after([&stale, &graph]);
        for node in graph.nodes() {
            assert_eq!(graph.those(|other| tree.dominates(node, other)), graph.dominated(node));
            assert_eq!(set(tree.subtree(node)), graph.dominated(node));
            let above = graph.those(|other| other != node && tree.dominates(other, node));
            assert_eq!(tree.depth(node) as usize, above.len());
            assert_eq!(tree.idom(node), above.into_iter().max_by_key(|&other| tree.depth(other)));
        }
    }

    #[test]
    fn post_dominators(stale in graph(), graph in graph()) {
        let Analyses { post, .. } = Analyses::after([&stale, &graph]);
        let exits = graph.those(|node| graph.successors(node).next().is_none());
        for node in graph.nodes() {
            let ends = |avoid| !graph.reach(node, |other| Some(other) != avoid).is_disjoint(&exits);
            let below = graph.those(|other| ends(None) && !ends(Some(other)));
            let chain = std::iter::successors(ends(None).then_some(node), |&at| post.ipdom(at));
            assert_eq!(chain.collect::<Set>(), below);
        }
    }

    #[test]
    fn frontiers(stale in graph(), graph in graph(), picks: [u16; 2]) {
        let Analyses { mut frontiers, .. } = Analyses::after([&stale, &graph]);
        for node in graph.nodes() {
            assert_eq!(set(frontiers.of(node)), graph.frontier(node));
        }
        for pick in picks {
            let start = graph.those(|node| pick >> node.0 & 1 == 1);
            let expected = graph.nodes().fold(Set::new(), |found, _| {
                found.union(&start).flat_map(|&node| graph.frontier(node)).collect()
            });
            assert_eq!(set(frontiers.iterated(start)), expected);
        }
    }

    #[test]
    fn loops(stale in graph(), graph in graph()) {
        let Analyses { cfg, tree, forest, .. } = Analyses::after([&stale, &graph]);
        for node in graph.nodes() {
            let body = graph.those(|other| forest.headed_by(node).is_some_and(|it| forest.contains(it, other)));
            assert_eq!(body, graph.natural_loop(node));
            let headers = graph.those(|header| graph.natural_loop(header).contains(&node));
            assert_eq!(forest.around(node).map(|it| forest.header(it)).collect::<Set>(), headers);
            assert_eq!(forest.innermost(node).map_or(0, |inner| forest.depth(inner)) as usize, headers.len());
        }
        let forward = |from| graph.successors(from).filter(|&to| !tree.dominates(to, from)).collect();
        let forward = Edges(graph.nodes().map(forward).collect());
        let on_cycle = |&node: &Node| forward.successors(node).any(|to| forward.reach(to, |_| true).contains(&node));
        assert_eq!(forest.is_reducible(), !cfg.rpo().iter().any(on_cycle));
    }

    #[test]
    fn components(stale in graph(), graph in graph(), pick: u16) {
        let Analyses { cfg, mut components, .. } = Analyses::after([&stale, &graph]);
        let nodes = graph.those(|node| (pick | pick >> 1) >> node.0 & 1 == 1);
        components.compute(&cfg, &nodes.iter().copied().collect::<Vec<_>>());
        let reach = |from| graph.reach(from, |node| nodes.contains(&node));
        let mut seen = Set::new();
        for members in components.iter() {
            let first = members[0];
            assert_eq!(set(members), graph.those(|node| reach(first).contains(&node) && reach(node).contains(&first)));
            seen.extend(members);
            assert!(reach(first).is_subset(&seen));
            let is_cycle = graph.successors(first).any(|next| reach(next).contains(&first));
            assert_eq!(components.cycles(&cfg).any(|cycle| cycle == members), is_cycle);
        }
        assert_eq!(seen, nodes);
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    const LAST: u32 = 200_000;
    let graph = Edges((0..=LAST).map(|at| vec![Node((at + 1) % (LAST + 1)), Node(LAST)]).collect());
    let all = Analyses::after([&graph, &graph]);
    assert_eq!(all.tree.depth(Node(LAST - 1)), LAST - 1);
    assert_eq!(all.components.iter().count(), 1);
}
