//! Random programs that kill, demote, take derivatives and use whole-wave mode, and a model of what they do.
//!
//! A program is a row of graphs, irreducible ones too. Of its three numbers, one is the same in the whole wave,
//! one in each quad, and one differs by lane. Some graphs branch only on the first two, and so keep each quad
//! together; only those look at other lanes.

use std::fmt::Write;

use proptest::prelude::*;

pub const SEED: u32 = 0x1234_5677;
/// The dwords of memory that each lane has.
pub const SLOTS: usize = 6;
const FUEL: u32 = 4;
const INACTIVE: u32 = 1000;
/// Values that are live from start to end, so that there is something to spill.
const BALLAST: u32 = 20;

/// What a lane does with its own number.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Store(usize),
    /// Adds it to a slot, and folds the old value into a sum that only live lanes look at.
    Atomic(usize),
    Kill,
    Demote,
    AddLiveness,
    /// Adds its flag, and then sets that from a bit of the number.
    SwapFlag,
    /// Adds one word of its private memory, and stores the number in another.
    Private,
    /// Adds the number of the lane beside it, in whole-quad mode.
    Derive,
    /// Adds that number in whole-wave mode, or a constant if that lane is inactive.
    WholeWave,
    /// Adds three times the index of the lane beside it, in strict whole-quad mode.
    StrictQuad,
    /// Adds whether it is odd in any active lane of the quad.
    Vote,
}

/// Some bits of one of the numbers, and holds if they are all set.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    number: usize,
    bits: u32,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Each is done where its test holds: under a branch, or for a kill and a demotion perhaps as their operand.
    actions: Vec<(Action, Option<Test>, bool)>,
    condition: Test,
    /// Any number past the last node is the exit. A branch backwards uses fuel, or leaves if there is none.
    targets: [usize; 2],
}

#[derive(Clone, Debug)]
pub struct Graph {
    keeps_quads: bool,
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// Whether it starts with a derivative. If not, it has none, and so no helper lanes.
    has_helpers: bool,
    graphs: Vec<Graph>,
}

fn tests(numbers: usize) -> impl Strategy<Value = Test> {
    (0..numbers, 0..6u32, 0..6u32).prop_map(|(number, a, b)| Test { number, bits: 1 << a | 1 << b })
}

fn actions(keeps_quads: bool, has_helpers: bool) -> impl Strategy<Value = (Action, Option<Test>, bool)> {
    (0..if keeps_quads { 14 } else { 9 }, 0..SLOTS, proptest::option::of(tests(3)), tests(3), any::<bool>())
        .prop_map(move |(kind, slot, test, certain_test, branches)| match kind {
            0..3 => (Action::Store(slot), test, true),
            3 => (Action::Atomic(slot), test, true),
            4 => (Action::Kill, Some(certain_test), branches),
            5 => (Action::Demote, Some(certain_test), branches),
            6 => (Action::AddLiveness, test, true),
            7 => (Action::SwapFlag, test, true),
            8 => (Action::Private, test, true),
            9 | 10 if has_helpers => (Action::Derive, test.filter(|test| test.number < 2), true),
            9..12 => (Action::WholeWave, test, true),
            12 => (Action::StrictQuad, test, true),
            _ => (Action::Vote, test, true),
        })
}

pub fn programs() -> impl Strategy<Value = Program> {
    proptest::bool::weighted(0.75).prop_flat_map(|has_helpers| {
        let graph = (any::<bool>(), 1..5usize).prop_flat_map(move |(keeps_quads, count)| {
            let actions = prop::collection::vec(actions(keeps_quads, has_helpers), 0..5);
            let node = (actions, tests(if keeps_quads { 2 } else { 3 }), [0..=count, 0..=count]);
            let node = node.prop_map(|(actions, condition, targets)| Node { actions, condition, targets });
            prop::collection::vec(node, count).prop_map(move |nodes| Graph { keeps_quads, nodes })
        });
        prop::collection::vec(graph, 1..4).prop_map(move |graphs| Program { has_helpers, graphs })
    })
}

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    index: u32,
    numbers: [u32; 3],
    sum: u32,
    flag: bool,
    private: [u32; 2],
    /// Whether it runs, if only as a helper.
    is_running: bool,
    pub is_live: bool,
    pub memory: [u32; SLOTS],
}

impl Lane {
    fn passes(&self, test: Test) -> bool {
        self.numbers[test.number] & test.bits == test.bits
    }

    /// What it has computed in the end.
    pub fn result(&self) -> u32 {
        let ballast = (0..BALLAST).map(|at| self.index.wrapping_mul(at + 3) ^ SEED);
        self.numbers
            .into_iter()
            .chain([self.sum])
            .chain(ballast)
            .fold(0, |hash, value| hash.wrapping_mul(31).wrapping_add(value))
    }
}

impl Program {
    /// The lanes of a wave that starts with those of `live`, when it ends.
    pub fn interpret(&self, lanes: u32, live: u64) -> Vec<Lane> {
        let start = |index: u32| {
            let is_live = live >> index & 1 != 0;
            let numbers = [SEED, index / 4 * 29 + 3, index * 37];
            Lane {
                index,
                numbers,
                sum: 0,
                flag: false,
                private: [index; 2],
                is_running: is_live || self.has_helpers,
                is_live,
                memory: [0; SLOTS],
            }
        };
        let mut wave: Vec<_> = (0..lanes).map(start).collect();
        for quad in wave.chunks_mut(4) {
            if self.has_helpers {
                self.act(quad, Action::Derive, None);
            }
            for graph in &self.graphs {
                quad.chunks_mut(if graph.keeps_quads { 4 } else { 1 })
                    .for_each(|group| self.walk(graph, group));
            }
        }
        wave
    }

    fn walk(&self, graph: &Graph, group: &mut [Lane]) {
        let (mut at, mut fuel) = (0, FUEL);
        while let Some(node) = graph.nodes.get(at) {
            for lane in group.iter_mut() {
                for number in if graph.keeps_quads { 0..3usize } else { 2..3 } {
                    let [old, below] = [number, number.saturating_sub(1)].map(|at| lane.numbers[at]);
                    lane.numbers[number] = old.wrapping_mul(5).wrapping_add(below >> 3);
                }
            }
            node.actions.iter().for_each(|&(action, test, _)| self.act(group, action, test));
            let next = node.targets[usize::from(group[0].passes(node.condition))];
            if next <= at {
                let Some(left) = fuel.checked_sub(1) else { break };
                fuel = left;
            }
            at = next;
        }
    }

    fn act(&self, group: &mut [Lane], action: Action, test: Option<Test>) {
        let is_active = |lane: &Lane| lane.is_running && test.is_none_or(|test| lane.passes(test));
        let before = group.to_vec();
        for (at, lane) in group.iter_mut().enumerate().filter(|(_, lane)| is_active(lane)) {
            let beside = |inactive| {
                Some(&before[at ^ 1]).filter(|lane| is_active(lane)).map_or(inactive, |lane| lane.numbers[2])
            };
            let (own, mut added) = (lane.numbers[2], 0);
            match action {
                Action::Store(slot) if lane.is_live => lane.memory[slot] = own,
                Action::Atomic(slot) if lane.is_live => {
                    lane.sum = lane.sum.wrapping_mul(3).wrapping_add(lane.memory[slot]);
                    lane.memory[slot] = lane.memory[slot].wrapping_add(own);
                }
                Action::Store(_) | Action::Atomic(_) => {}
                Action::Demote if self.has_helpers => lane.is_live = false,
                Action::Kill | Action::Demote => (lane.is_live, lane.is_running) = (false, false),
                Action::AddLiveness => added = lane.is_live.into(),
                Action::SwapFlag => added = std::mem::replace(&mut lane.flag, own & 4 != 0).into(),
                Action::Private => {
                    added = lane.private[own as usize & 1];
                    lane.private[own as usize >> 1 & 1] = own;
                }
                Action::Derive => added = beside(0),
                Action::WholeWave => added = beside(INACTIVE),
                Action::StrictQuad => added = (lane.index ^ 1) * 3,
                Action::Vote => {
                    added = before.iter().any(|lane| is_active(lane) && lane.numbers[2] & 1 != 0).into()
                }
            }
            lane.numbers[2] = own.wrapping_add(added);
        }
    }

    /// The body of a function that has `%out`, `%seed` and `%lane`. It leaves `%result` in its last block.
    pub fn text(&self) -> String {
        let mut w = Writer::default();
        w.line(
            "%n0 = alloca i32, addrspace(5)\n%n1 = alloca i32, addrspace(5)\n%n2 = alloca i32, addrspace(5)",
        );
        w.line("%sum = alloca i32, addrspace(5)\n%fuel = alloca i32, addrspace(5)");
        w.line(format!(
            "%first = mul i32 %lane, {SLOTS}\n%slots = getelementptr i32, ptr addrspace(1) %out, i32 %first"
        ));
        w.line("%quad = lshr i32 %lane, 2\n%scaled = mul i32 %quad, 29\n%by.quad = add i32 %scaled, 3\n%by.lane = mul i32 %lane, 37");
        for (name, value) in [("n0", "%seed"), ("n1", "%by.quad"), ("n2", "%by.lane"), ("sum", "0")] {
            w.set(name, value);
        }
        w.line("%flag = alloca i1, addrspace(5)\nstore i1 false, ptr addrspace(5) %flag");
        w.line("%private = alloca [2 x i32], addrspace(5)");
        for bit in ["0", "1"] {
            let at = w.private_word(bit, 0);
            w.line(format!("store volatile i32 %lane, ptr addrspace(5) {at}"));
        }
        let ballast: Vec<_> = (0..BALLAST).map(|at| w.ballast(at)).collect();
        if self.has_helpers {
            w.action(Action::Derive, "true", true);
        }
        for (number, graph) in self.graphs.iter().enumerate() {
            w.graph(number, graph, self.has_helpers);
        }
        let mut hash = "0".to_owned();
        for value in ["n0", "n1", "n2", "sum"].map(|name| w.get(name)).into_iter().chain(ballast) {
            let product = w.value(format!("mul i32 {hash}, 31"));
            hash = w.value(format!("add i32 {product}, {value}"));
        }
        w.line(format!("%result = add i32 {hash}, 0"));
        w.text
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    names: u32,
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn value(&mut self, instruction: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn get(&mut self, variable: &str) -> String {
        self.value(format!("load i32, ptr addrspace(5) %{variable}"))
    }

    fn set(&mut self, variable: &str, value: &str) {
        self.line(format!("store i32 {value}, ptr addrspace(5) %{variable}"));
    }

    /// The mark keeps it from being computed only where it is used.
    fn ballast(&mut self, at: u32) -> String {
        let product = self.value(format!("mul i32 %lane, {}", at + 3));
        let value = self.value(format!("xor i32 {product}, %seed"));
        self.value(format!("call i32 @llvm.amdgcn.softwqm(i32 {value})"))
    }

    fn private_word(&mut self, number: &str, bit: u32) -> String {
        let shifted = self.value(format!("lshr i32 {number}, {bit}"));
        let index = self.value(format!("and i32 {shifted}, 1"));
        self.value(format!("getelementptr i32, ptr addrspace(5) %private, i32 {index}"))
    }

    fn test(&mut self, Test { number, bits }: Test) -> String {
        let value = self.get(&format!("n{number}"));
        let masked = self.value(format!("and i32 {value}, {bits}"));
        self.value(format!("icmp eq i32 {masked}, {bits}"))
    }

    fn graph(&mut self, number: usize, graph: &Graph, has_helpers: bool) {
        let (label, exit) = (|node: usize| format!("g{number}.{node}"), graph.nodes.len());
        self.set("fuel", &FUEL.to_string());
        self.line(format!("br label %{}", label(0)));
        for (at, node) in graph.nodes.iter().enumerate() {
            self.line(format!("{}:", label(at)));
            for number in if graph.keeps_quads { 0..3usize } else { 2..3 } {
                let [old, below] = [number, number.saturating_sub(1)].map(|at| self.get(&format!("n{at}")));
                let [old, below] =
                    [format!("mul i32 {old}, 5"), format!("lshr i32 {below}, 3")].map(|it| self.value(it));
                let new = self.value(format!("add i32 {old}, {below}"));
                self.set(&format!("n{number}"), &new);
            }
            for &(action, test, branches) in &node.actions {
                let condition = test.map_or("true".into(), |test| self.test(test));
                if test.is_some() && branches {
                    let [then, join] = [(); 2].map(|()| self.name());
                    self.line(format!("br i1 {condition}, label %{then}, label %{join}\n{then}:"));
                    self.action(action, "true", has_helpers);
                    self.line(format!("br label %{join}\n{join}:"));
                } else {
                    self.action(action, &condition, has_helpers);
                }
            }
            let (taken, ways) = (
                self.test(node.condition),
                node.targets.map(|to| if to <= at { self.name() } else { label(to) }),
            );
            self.line(format!("br i1 {taken}, label %{}, label %{}", ways[1], ways[0]));
            for (way, target) in ways.iter().zip(node.targets).filter(|&(_, target)| target <= at) {
                self.line(format!("{way}:"));
                let fuel = self.get("fuel");
                let [is_empty, left] =
                    [format!("icmp eq i32 {fuel}, 0"), format!("sub i32 {fuel}, 1")].map(|it| self.value(it));
                self.set("fuel", &left);
                self.line(format!("br i1 {is_empty}, label %{}, label %{}", label(exit), label(target)));
            }
        }
        self.line(format!("{}:", label(exit)));
    }

    fn beside(&mut self, value: &str, mark: &str) -> String {
        let other = self.value(format!("call i32 @llvm.amdgcn.ds.swizzle(i32 {value}, i32 32945)"));
        self.value(format!("call i32 @llvm.amdgcn.{mark}(i32 {other})"))
    }

    /// `condition` is for a kill or a demotion.
    fn action(&mut self, action: Action, condition: &str, has_helpers: bool) {
        let own = self.get("n2");
        let added = match action {
            Action::Store(slot) | Action::Atomic(slot) => {
                let at = self.value(format!("getelementptr i32, ptr addrspace(1) %slots, i32 {slot}"));
                if let Action::Store(_) = action {
                    return self.line(format!("store i32 {own}, ptr addrspace(1) {at}"));
                }
                let (old, sum) = (
                    self.value(format!("atomicrmw add ptr addrspace(1) {at}, i32 {own} monotonic")),
                    self.get("sum"),
                );
                let sum = self.value(format!("mul i32 {sum}, 3"));
                let sum = self.value(format!("add i32 {sum}, {old}"));
                return self.set("sum", &sum);
            }
            Action::Kill | Action::Demote => {
                let stays = self.value(format!("xor i1 {condition}, true"));
                let name = if let Action::Kill = action { "kill" } else { "wqm.demote" };
                return self.line(format!("call void @llvm.amdgcn.{name}(i1 {stays})"));
            }
            Action::AddLiveness => {
                let is_live = self.value("call i1 @llvm.amdgcn.live.mask()".into());
                self.value(format!("zext i1 {is_live} to i32"))
            }
            Action::SwapFlag => {
                let (old, new) = (
                    self.value("load i1, ptr addrspace(5) %flag".into()),
                    self.test(Test { number: 2, bits: 4 }),
                );
                self.line(format!("store i1 {new}, ptr addrspace(5) %flag"));
                self.value(format!("zext i1 {old} to i32"))
            }
            Action::Private => {
                let [from, to] = [0, 1].map(|bit| self.private_word(&own, bit));
                let old = self.value(format!("load volatile i32, ptr addrspace(5) {from}"));
                self.line(format!("store volatile i32 {own}, ptr addrspace(5) {to}"));
                old
            }
            Action::Derive => self.beside(&own, "wqm"),
            Action::WholeWave => {
                let filled =
                    self.value(format!("call i32 @llvm.amdgcn.set.inactive(i32 {own}, i32 {INACTIVE})"));
                self.beside(&filled, "strict.wwm")
            }
            Action::StrictQuad => {
                let low = self.value("call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)".into());
                let index = self.value(format!("call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 {low})"));
                let product = self.value(format!("mul i32 {index}, 3"));
                self.beside(&product, "strict.wqm")
            }
            Action::Vote => {
                let is_odd = self.value(format!("trunc i32 {own} to i1"));
                let any = self.value(format!("call i1 @llvm.amdgcn.wqm.vote(i1 {is_odd})"));
                let any = self.value(format!("zext i1 {any} to i32"));
                // Helpers vote only for as long as they run.
                if has_helpers { self.value(format!("call i32 @llvm.amdgcn.wqm(i32 {any})")) } else { any }
            }
        };
        let sum = self.value(format!("add i32 {own}, {added}"));
        self.set("n2", &sum);
    }
}
