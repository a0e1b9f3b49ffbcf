//! Keeps the promises of convergence tokens.
//!
//! A wave runs each block with all the lanes that can come there, which is what every token asks for but one: a
//! token that is made in a loop and used after it. That use belongs to the iteration in which a lane left.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use wavelift_flow::refill;
use wavelift_ir::{Block, Function, Intrinsic, Op, Result, Type, Value, WaveWriter};

use crate::analysis::homes;
use crate::edit::Body;

#[derive(Default)]
pub(crate) struct Tokens {
    homes: Vec<Block>,
    /// For each use that must join a loop, that loop's header.
    headers: Vec<PackedOption<Block>>,
    /// The token that each instruction had, or nothing at all in a function without tokens.
    detached: Vec<PackedOption<Value>>,
}

impl Tokens {
    /// Brings each use of a token into the loop that made the token, by a back edge that no lane takes.
    pub fn extend_loops(&mut self, body: &mut Body) -> Result<()> {
        // A loop that grows may take in the definitions of more tokens.
        while body.function.has_tokens() && self.extend_once(body)? {
            body.flow.invalidate();
        }
        Ok(())
    }

    /// Says whether any loop grew.
    fn extend_once(&mut self, body: &mut Body) -> Result<bool> {
        let Body { function, flow, tails, .. } = body;
        flow.need_loops(function);
        homes(function, &mut self.homes);
        refill(&mut self.headers, function.value_count(), None.into());
        for block in function.blocks() {
            // One edge, after the last of a run of uses, takes in all of them.
            let mut joined = None;
            for &inst in function.insts(block).iter().rev() {
                let made_in =
                    function.token(inst).and_then(|token| flow.loops.innermost(self.homes[token.index()]));
                if let Some(left) =
                    made_in.filter(|&it| !flow.loops.contains(it, block) && joined != Some(it))
                {
                    (self.headers[inst.index()], joined) = (flow.loops.header(left).into(), Some(left));
                }
            }
        }
        let header_of = |inst: Value| self.headers.get(inst.index()).and_then(|header| header.expand());
        tails.clear();
        for block in function.blocks() {
            tails.expand_block(
                function,
                block,
                |_, inst| header_of(inst).is_some(),
                |cursor, inst| {
                    cursor.keep(inst);
                    let (from, next) = (cursor.block, cursor.function.add_block());
                    let header = header_of(inst).unwrap_or(next);
                    let token = cursor.function.token(inst);
                    let mut writer =
                        WaveWriter { function: cursor.function, block: from, token, position: None };
                    let active = writer.active_lanes();
                    let always = writer.is_set(active);
                    cursor.branch(always, next, header);
                    add_unused_edge(cursor.function, from, header);
                    cursor.block = next;
                    Ok(())
                },
            )?;
        }
        Ok(tails.finish(function))
    }

    /// Takes the tokens out of the operands, so that selection finds only arguments there.
    pub fn detach(&mut self, function: &mut Function) {
        self.detached.clear();
        if !function.has_tokens() {
            return;
        }
        self.detached.resize(function.value_count(), None.into());
        for inst in function.values() {
            if let Some(token) = function.token(inst) {
                self.detached[inst.index()] = token.into();
                let arguments = SmallVec::<[Value; 8]>::from_slice(function.arguments(inst));
                function.replace(inst, function.op(inst), function.flags(inst), &arguments);
            }
        }
    }

    /// The token that [`Self::detach`] took from `inst`.
    #[inline]
    pub fn of(&self, inst: Value) -> Option<Value> {
        self.detached.get(inst.index())?.expand()
    }
}

fn add_unused_edge(function: &mut Function, from: Block, header: Block) {
    for position in 0..function.phis(header).len() {
        let phi = function.insts(header)[position];
        let unused = function.poison(function.ty(phi));
        function.add_incoming(phi, from, unused);
    }
}

/// Hands the token of a call on to the callee's code, which has been copied to the blocks from `first` on.
///
/// The lanes that enter the callee are those of the call, so its `entry` token becomes the call's. Without one, it
/// stands for whichever lanes are there.
pub(crate) fn inherit_token(function: &mut Function, callee: &Function, first: usize, token: Option<Value>) {
    if token.is_none() && !callee.has_tokens() {
        return;
    }
    let is_entry =
        |function: &Function, inst| function.op(inst) == Op::Intrinsic(Intrinsic::ConvergenceEntry);
    let entry = function.insts(Block::new(first)).iter().copied().find(|&inst| is_entry(function, inst));
    let Some(token) = token else {
        entry
            .into_iter()
            .for_each(|entry| function.inst_mut(entry).op = Op::Intrinsic(Intrinsic::ConvergenceAnchor));
        return;
    };
    function.insts_mut(Block::new(first)).retain(|&inst| Some(inst) != entry);
    for block in (first..first + callee.block_count()).map(Block::new) {
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            let inherits = match function.token(inst) {
                None => function.is_convergent(inst) && function.ty(inst) != Type::TOKEN,
                own => own == entry,
            };
            if inherits {
                function.attach_token(inst, token);
            }
        }
    }
}
