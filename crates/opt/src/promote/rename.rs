//! Puts variables into SSA form: phis on iterated dominance frontiers, then one walk of the dominator tree.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_flow::{Frontiers, Lists, refill};
use wavelift_ir::{Block, Flags, Op, Type, Value};

use super::slots::Access;
use crate::edit::{Body, Cursor};

#[derive(Default)]
pub(super) struct Renamer {
    frontiers: Frontiers<Block>,
    /// For each variable, the last block seen to write it, and whether any block reads it before writing.
    usage: Vec<(Option<Block>, bool)>,
    writes: Vec<(usize, Block)>,
    writers: Lists<Block>,
    new_phis: Vec<(usize, (u32, Value))>,
    /// For each block, its new phis with their variables.
    phis: Lists<(u32, Value)>,
    entries: Vec<(Block, Value)>,
    current: Vec<Value>,
    /// The values that the blocks on the way down the tree have overwritten, and where each block's start.
    undo: Vec<(u32, Value)>,
    scopes: Vec<usize>,
    scratch: Vec<Value>,
}

impl Renamer {
    pub fn run(&mut self, body: &mut Body, accesses: &[Access], types: &[Type]) {
        self.place_phis(body, accesses, types);
        let Body { function, flow, replacements, .. } = body;
        self.current.clear();
        self.current.extend(types.iter().map(|&ty| function.undef(ty)));
        self.undo.clear();
        self.scopes.clear();
        let mut accesses = accesses.iter().peekable();
        for &block in flow.dominators.preorder() {
            self.enter(flow.dominators.depth(block) as usize);
            self.scratch.clear();
            self.scratch.append(function.insts_mut(block));
            let mut cursor = Cursor::new(function, block);
            for index in 0..self.phis.get(block.index()).len() {
                let (variable, phi) = self.phis.get(block.index())[index];
                self.assign(variable, phi);
                cursor.keep(phi);
            }
            for position in 0..self.scratch.len() {
                let inst = self.scratch[position];
                replacements.update(cursor.function, inst);
                match accesses.next_if(|access| access.inst == inst) {
                    None => cursor.keep(inst),
                    Some(access) if matches!(cursor.function.op(inst), Op::Load(_)) => {
                        replacements.set(inst, self.read(&mut cursor, access));
                    }
                    Some(access) => self.write(&mut cursor, access, types),
                }
            }
            for &target in flow.cfg.successors(block) {
                let edge = flow.cfg.predecessors(target).partition_point(|&from| from < block);
                for &(variable, phi) in self.phis.get(target.index()) {
                    function.set_operand(phi, edge, self.current[variable as usize]);
                }
            }
        }
        replacements.update_phis(function);
    }

    fn place_phis(&mut self, body: &mut Body, accesses: &[Access], types: &[Type]) {
        let Body { function, flow, .. } = body;
        refill(&mut self.usage, types.len(), (None, false));
        self.writes.clear();
        for access in accesses {
            let is_load = matches!(function.op(access.inst), Op::Load(_));
            for variable in access.variables.clone().map(|variable| variable as usize) {
                let (writer, is_read_first) = &mut self.usage[variable];
                if *writer != Some(access.block) {
                    *is_read_first |= is_load;
                    if !is_load {
                        *writer = Some(access.block);
                        self.writes.push((variable, access.block));
                    }
                }
            }
        }
        self.writers.group(types.len(), self.writes.iter().copied());
        self.frontiers.compute(&flow.cfg, &flow.dominators);
        self.new_phis.clear();
        for (variable, &ty) in types.iter().enumerate().filter(|&(variable, _)| self.usage[variable].1) {
            for join in self.frontiers.iterated(self.writers.get(variable).iter().copied()) {
                let phi = function.create(Op::Phi, ty, Flags::empty(), &[]);
                self.entries.clear();
                self.entries.extend(flow.cfg.predecessors(*join).iter().map(|&from| (from, phi)));
                function.set_incoming(phi, &self.entries);
                self.new_phis.push((join.index(), (variable as u32, phi)));
            }
        }
        self.phis.group(function.block_count(), self.new_phis.iter().copied());
    }

    /// Goes back to the values at the end of the dominator of a block at `depth`.
    fn enter(&mut self, depth: usize) {
        if let Some(&start) = self.scopes.get(depth) {
            for (variable, old) in self.undo.drain(start..).rev() {
                self.current[variable as usize] = old;
            }
            self.scopes.truncate(depth);
        }
        self.scopes.push(self.undo.len());
    }

    fn assign(&mut self, variable: u32, value: Value) {
        self.undo.push((variable, std::mem::replace(&mut self.current[variable as usize], value)));
    }

    fn read(&self, cursor: &mut Cursor, access: &Access) -> Value {
        let value = match &self.current[access.variables.start as usize..access.variables.end as usize] {
            &[only] => only,
            pieces => cursor.build_vector(cursor.function.ty(pieces[0]).vector(pieces.len() as u32), pieces),
        };
        cursor.reinterpret(value, access.ty)
    }

    fn write(&mut self, cursor: &mut Cursor, access: &Access, types: &[Type]) {
        let (value, ty) = (cursor.function.operand(access.inst, 0), types[access.variables.start as usize]);
        let count = access.variables.len() as u32;
        if count == 1 {
            return self.assign(access.variables.start, cursor.reinterpret(value, ty));
        }
        let vector = cursor.reinterpret(value, ty.vector(count));
        let pieces: SmallVec<[Value; 16]> =
            (0..count).map(|lane| cursor.extract_lane(vector, lane)).collect();
        access.variables.clone().zip(pieces).for_each(|(variable, piece)| self.assign(variable, piece));
    }
}
