//! Turns each cycle with several entries into a loop, without copying code.
//!
//! Every edge to an entry, from inside the cycle or outside, goes to a new header instead. A phi there says
//! which entry was meant, and a branch goes on to it. The entries have the same dominators, so definitions
//! still dominate their uses.

use wavelift_flow::Components;
use wavelift_ir::{Block, Op, Type};

use super::switches::lower_switch;
use crate::edit::{Body, Cursor, jump, retarget};

pub(crate) fn make_reducible(body: &mut Body) {
    body.flow.need_loops(&body.function);
    if body.flow.loops.is_reducible() {
        return;
    }
    // A new header changes only the edges to its own entries, so the old graph serves for inner cycles.
    let cfg = std::mem::take(&mut body.flow.cfg);
    Components::default().for_each_cycle(&cfg, |_, entries| {
        if entries.len() > 1 {
            entries.sort_unstable();
            add_header(body, entries, |entry| cfg.predecessors(entry));
        }
    });
    body.flow.cfg = cfg;
    body.finish_edges();
}

fn add_header<'a>(body: &mut Body, entries: &[Block], predecessors: impl Fn(Block) -> &'a [Block]) {
    let function = &mut body.function;
    let header = function.add_block();
    let selector = Cursor::new(function, header).emit(Op::Phi, Type::I32, &[]);
    let mut operands = vec![selector];
    // Each edge as the entry that it led to, its old source, and the block from which it reaches the header.
    let mut edges = Vec::new();
    for (number, &entry) in (0..).zip(entries) {
        let number = function.const_int(Type::I32, number);
        operands.extend((entry != entries[0]).then_some(number));
        for &source in predecessors(entry) {
            let mut last = source;
            if function.successors(source).contains(&header) {
                last = function.add_block();
                jump(function, last, entry);
                retarget(function, source, entry, last);
            }
            retarget(function, last, entry, header);
            function.add_incoming(selector, last, number);
            edges.push((entry, source, last));
        }
    }
    for &entry in entries {
        for position in 0..function.phis(entry).len() {
            let old = function.insts(entry)[position];
            let ty = function.ty(old);
            let mut values: Vec<_> = function.incoming(old).collect();
            values.sort_unstable();
            let (merged, unused) =
                (Cursor::new(function, header).emit(Op::Phi, ty, &[]), function.poison(ty));
            for &(target, source, last) in &edges {
                let found = values.binary_search_by_key(&source, |value| value.0).ok();
                let value = found.filter(|_| target == entry).map_or(unused, |found| values[found].1);
                function.add_incoming(merged, last, value);
            }
            function.set_incoming(old, &[(header, merged)]);
        }
    }
    function.set_terminator(header, Op::Switch, &operands, entries);
    lower_switch(body, header);
}
