//! Groups values that are copied to one another into bundles, which are assigned as one.
//!
//! A bundle is as wide as its widest member, and has a column for each dword. Two values may share a column
//! if, wherever both are live, one is a copy of the other.
//!
//! Each phi gets a web: a value of its own that is written just before each predecessor's terminator and
//! read at the top of the phi's block. The web is live at the predecessor's end on every way out, so its
//! copies are safe there and no edge needs splitting. Usually web, phi and inputs all end in one bundle.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_flow::Lists;
use wavelift_mir::{Bank, Block, Function, Graph, Inst, LiveIntervals, Machine, Opcode, Operand};
use wavelift_mir::{Part, Phys, Reg, RegData, Segment};

use crate::columns::{Columns, Span};

/// A virtual register or a web. One that has not been merged into another stands for its bundle.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Tuple {
    pub first: Part,
    pub size: u8,
    pub align: u8,
    pub bank: Bank,
}

impl Tuple {
    #[inline(always)]
    fn new(machine: &dyn Machine, first: Part, bank: Bank, size: u8) -> Self {
        Tuple { first, size, align: if size > 1 { machine.alignment(bank.file(), size) } else { 1 }, bank }
    }

    pub fn parts(self) -> Range<Part> {
        self.first..self.first + u32::from(self.size)
    }
}

/// A phi with the first part of its web.
#[derive(Clone, Copy)]
pub(crate) struct Web {
    pub block: Block,
    pub phi: Inst,
    pub def: Reg,
    pub part: Part,
}

/// The copy into a web at the end of a predecessor.
#[derive(Clone, Copy)]
pub(crate) struct Incoming {
    pub pred: Block,
    pub web: Web,
    /// The value's index among the phi's uses.
    pub index: usize,
    pub value: Operand,
}

/// Two runs of parts with a copy between them.
#[derive(Clone, Copy)]
struct Affinity {
    parts: [Part; 2],
    size: u8,
    depth: u8,
}

/// Which copies to try to remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coalescing {
    All,
    /// Not those that would tie a narrow value to a wider one outside loops. This packs more tightly.
    Loose,
    None,
}

#[derive(Default)]
pub(crate) struct Bundles {
    pub columns: Columns,
    /// In layout order.
    pub webs: Vec<Web>,
    /// In the order of the predecessors.
    pub incoming: Vec<Incoming>,
    /// Parts that are copied to or from physical registers.
    pub hints: Vec<(Part, Phys)>,
    /// The number of loops around each block.
    pub depths: Vec<u8>,
    /// The tuple that each part is of.
    tuples: Vec<Tuple>,
    /// A union-find forest over parts, whose roots name the columns.
    leaders: Vec<Part>,
    /// The parts that have ceased to be roots, in that order.
    merged: Vec<Part>,
    /// The part that each one is a copy of, at any remove.
    values: Vec<Part>,
    affinities: Vec<Affinity>,
    ranked: Lists<Affinity>,
    loop_ends: Vec<Block>,
    web_spans: Vec<Span>,
}

impl Bundles {
    pub fn compute(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        live: &LiveIntervals,
        mode: Coalescing,
    ) {
        self.columns.reset(live.part_count() as usize);
        self.webs.clear();
        self.incoming.clear();
        self.hints.clear();
        self.tuples.clear();
        self.tuples.reserve(live.part_count() as usize * 5 / 4);
        self.affinities.clear();
        self.values.clear();
        self.values.extend(0..live.part_count());
        self.find_depths(function);

        self.add_registers(function, machine, live);
        for &(block, inst) in live.joins() {
            self.find_copies(function, machine, live, block, inst);
        }
        self.columns.extend(self.values.iter().enumerate().map(|(part, &value)| {
            live.segments(part as Part).iter().map(move |&Segment { start, end }| Span { start, end, value })
        }));
        for index in 0..self.webs.len() {
            self.fill_web(function, live, self.webs[index]);
        }
        self.incoming.sort_by_key(|incoming| incoming.pred);

        self.leaders.clear();
        self.leaders.extend(0..self.tuples.len() as Part);
        if mode != Coalescing::None {
            let ranked = self.rank_affinities();
            ranked.items().iter().for_each(|&affinity| self.try_merge(affinity, mode));
            self.ranked = ranked;
            // A leader is merged later than those that follow it, so going backwards finds it settled.
            while let Some(part) = self.merged.pop() {
                self.leaders[part as usize] = self.column(self.column(part));
            }
        }
        self.columns.seal();
    }

    /// The number of parts, with those of webs.
    pub fn part_count(&self) -> usize {
        self.leaders.len()
    }

    #[inline]
    pub fn column(&self, part: Part) -> Part {
        self.leaders[part as usize]
    }

    #[inline]
    pub fn bundle(&self, part: Part) -> Tuple {
        self.tuple(self.column(part))
    }

    pub fn iter(&self) -> impl Iterator<Item = Tuple> {
        self.members().filter(|tuple| self.column(tuple.first) == tuple.first)
    }

    /// The bundle of each virtual register, in the order of their definitions, and then of each web.
    pub fn of_members(&self) -> impl Iterator<Item = Tuple> {
        self.members().map(|tuple| self.bundle(tuple.first))
    }

    fn members(&self) -> impl Iterator<Item = Tuple> {
        let mut next = 0;
        std::iter::from_fn(move || {
            self.tuples.get(next).copied().inspect(|tuple| next += usize::from(tuple.size))
        })
    }

    /// From a bundle's first point to its last.
    pub fn hull(&self, bundle: Tuple) -> Segment {
        bundle.parts().fold(Segment { start: u32::MAX, end: 0 }, |hull, column| {
            let spans = self.columns.spans(column);
            Segment { start: hull.start.min(spans[0].start), end: hull.end.max(spans[spans.len() - 1].end) }
        })
    }

    #[inline]
    fn tuple(&self, part: Part) -> Tuple {
        self.tuples[part as usize]
    }

    /// Adds the tuple of each virtual register, whose parts are consecutive.
    #[inline(never)]
    fn add_registers(&mut self, function: &Function, machine: &dyn Machine, live: &LiveIntervals) {
        let mut tuple = Tuple::new(machine, 0, Bank::Scalar, 0);
        self.tuples.extend((0..live.part_count()).map(|part| {
            if part == tuple.parts().end {
                let RegData { bank, size, .. } = function.regs[live.vreg(part)];
                tuple = Tuple::new(machine, part, bank, size);
            }
            tuple
        }));
    }

    fn add_tuple(&mut self, machine: &dyn Machine, bank: Bank, size: u8) -> Part {
        let first = self.tuples.len() as Part;
        self.tuples.extend(std::iter::repeat_n(Tuple::new(machine, first, bank, size), size.into()));
        first
    }

    /// Loops are contiguous, so a back edge tells a loop's whole extent.
    fn find_depths(&mut self, function: &Function) {
        self.depths.clear();
        self.loop_ends.clear();
        for block in function.blocks.keys() {
            while self.loop_ends.pop_if(|end| *end < block).is_some() {}
            self.loop_ends
                .extend(function.preds(Graph::Wave, block).iter().max().filter(|&&last| last >= block));
            self.depths.push(self.loop_ends.len().try_into().unwrap_or(u8::MAX));
        }
    }

    #[inline]
    fn find_copies(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        live: &LiveIntervals,
        block: Block,
        inst: Inst,
    ) {
        let depth = self.depths[block.index()];
        match function[inst].opcode {
            Opcode::Phi => {
                if let Some(&Operand::Reg(def)) = function.defs(inst).first() {
                    let part = self.add_tuple(machine, function.regs[def.vreg].bank, def.size);
                    self.webs.push(Web { block, phi: inst, def, part });
                }
            }
            Opcode::Copy | Opcode::Collect => for_each_copy(function, inst, |to, from| {
                if let Some([to_part, from_part]) = self.relate(live, to, from, depth) {
                    for dword in 0..usize::from(to.size()) {
                        self.values[to_part as usize + dword] = self.values[from_part as usize + dword];
                    }
                }
            }),
            _ => {
                if let Some(tie) = function.tie(inst, function.constraints(machine, inst)) {
                    self.relate(live, tie.def, tie.value, depth);
                } else if let (&[Operand::Reg(sum)], &[.., Operand::Reg(addend)]) =
                    function.defs_and_uses(inst)
                {
                    // An accumulation saves no copy, so it yields to all that do.
                    live.part(sum).zip(live.part(addend)).and_then(|parts| self.attract(parts.into(), 0, 0));
                }
            }
        }
    }

    /// Notes a copy, and returns its first parts if it is between virtual registers of one file and graph.
    fn relate(&mut self, live: &LiveIntervals, to: Operand, from: Operand, depth: u8) -> Option<[Part; 2]> {
        match (to, from) {
            (Operand::Reg(to), Operand::Reg(from)) => {
                self.attract([live.part(to)?, live.part(from)?], to.size, depth)
            }
            (Operand::Reg(reg), Operand::Phys(phys)) | (Operand::Phys(phys), Operand::Reg(reg)) => {
                self.hints.push((live.part(reg)?, phys));
                None
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn attract(&mut self, parts: [Part; 2], size: u8, depth: u8) -> Option<[Part; 2]> {
        let [a, b] = parts.map(|part| self.tuple(part).bank);
        (a == b || (a.file(), a.graph()) == (b.file(), b.graph())).then(|| {
            self.affinities.push(Affinity { parts, size, depth });
            parts
        })
    }

    /// The affinities from the deepest loops first, and among those the widest. Counting is quicker than sorting.
    fn rank_affinities(&mut self) -> Lists<Affinity> {
        let most = |of: fn(&Affinity) -> u8| usize::from(self.affinities.iter().map(of).max().unwrap_or(0));
        let (deepest, widest) = (most(|it| it.depth), most(|it| it.size));
        let rank =
            |it: &Affinity| (deepest - usize::from(it.depth)) * (widest + 1) + widest - usize::from(it.size);
        let mut ranked = std::mem::take(&mut self.ranked);
        ranked.group((deepest + 1) * (widest + 1), self.affinities.iter().map(|it| (rank(it), *it)));
        ranked
    }

    /// Adds a web's columns, and its copies to and fro.
    fn fill_web(&mut self, function: &Function, live: &LiveIntervals, web: Web) {
        let size = web.def.size;
        if let Some(def) = live.part(web.def) {
            self.attract([web.part, def], size, self.depths[web.block.index()]);
        }
        let source = |value: Operand| live.part(value.as_reg()?);
        let first = self.incoming.len();
        for (pair, (pred, value)) in function.incoming(web.phi).enumerate() {
            if value != Operand::Undef {
                self.incoming.push(Incoming { pred, web, index: 2 * pair, value });
            }
            if let Some(part) = source(value) {
                self.attract([web.part, part], size, self.depths[pred.index()]);
            }
        }
        let (indexes, top) = (live.indexes(), live.indexes().start(web.block));
        for dword in 0..u32::from(size) {
            let own = web.part + dword;
            self.web_spans.push(Span { start: top, end: top + 1, value: own });
            self.web_spans.extend(self.incoming[first..].iter().map(|incoming| Span {
                start: indexes.exit(function, incoming.pred),
                end: indexes.end(incoming.pred),
                value: source(incoming.value).map_or(own, |part| self.values[(part + dword) as usize]),
            }));
            self.web_spans.sort_unstable_by_key(|span| span.start);
            self.columns.push(self.web_spans.drain(..));
        }
    }

    fn find(&mut self, mut part: Part) -> Part {
        while self.column(part) != part {
            self.leaders[part as usize] = self.column(self.column(part));
            part = self.column(part);
        }
        part
    }

    /// Merges the narrower of two bundles into the wider, if it fits inside and nothing interferes.
    #[inline(never)]
    fn try_merge(&mut self, affinity: Affinity, mode: Coalescing) {
        let (mut inner, mut outer) = (self.find(affinity.parts[0]), self.find(affinity.parts[1]));
        if inner == outer {
            return;
        }
        let (mut narrow, mut wide) = (self.tuple(inner), self.tuple(outer));
        if narrow.size > wide.size {
            (inner, outer, narrow, wide) = (outer, inner, wide, narrow);
        }
        let Some(offset) = (outer - wide.first).checked_sub(inner - narrow.first) else { return };
        let pairs = narrow.parts().zip(wide.first + offset..);
        if narrow.first == wide.first
            || offset + u32::from(narrow.size) > u32::from(wide.size)
            || offset & (u32::from(narrow.align) - 1) != 0
            || mode == Coalescing::Loose && affinity.size < wide.size && affinity.depth == 0
            || pairs.clone().any(|(a, b)| self.columns.interfere(a, b))
        {
            return;
        }
        for (from, into) in pairs {
            self.columns.merge(into, from);
            self.leaders[from as usize] = into;
            self.merged.push(from);
        }
        if narrow.align > wide.align {
            wide.parts().for_each(|part| self.tuples[part as usize].align = narrow.align);
        }
    }
}

/// Takes the webs or the copies of one block off the front of a list.
pub(crate) fn take_block<'a, T>(list: &mut &'a [T], block: Block, block_of: impl Fn(&T) -> Block) -> &'a [T] {
    let (taken, rest) = list.split_at(list.iter().take_while(|item| block_of(item) == block).count());
    *list = rest;
    taken
}

/// Calls `copy` with each destination and source of a `Copy` or `Collect`.
#[inline]
pub(crate) fn for_each_copy(function: &Function, inst: Inst, mut copy: impl FnMut(Operand, Operand)) {
    let (defs, uses) = function.defs_and_uses(inst);
    if matches!(function[inst].opcode, Opcode::Copy) {
        defs.iter().zip(uses).for_each(|(&to, &from)| copy(to, from));
    } else {
        let mut offset = 0;
        for &piece in uses {
            copy(defs[0].slice(offset, piece.size()), piece);
            offset += piece.size();
        }
    }
}
