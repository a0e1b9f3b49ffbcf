//! Joins neighbouring accesses of bytes and of halves in global memory into accesses of a dword.
//!
//! Dwords are merged further after selection. These are done here, where the operations that take a dword
//! apart can still be folded into their readers.

use smallvec::SmallVec;
use wavelift_ir::{AddressSpace, Block, Flags, Function, MemoryEffect, Op, Type, Value};

use crate::edit::Cursor;
use crate::inactive_lanes;
use crate::simplify::base_and_offset;

#[derive(Clone, Copy)]
struct Member {
    base: Value,
    offset: i64,
    ty: Type,
    inst: Value,
    /// Its place in the block.
    index: usize,
}

#[derive(Default)]
pub(crate) struct NarrowAccesses {
    /// Loads with no write between them, or stores with no other access between them.
    run: Vec<Member>,
    /// The accesses that fill a dword, lowest first, with the place where they happen.
    dwords: Vec<(usize, SmallVec<[Member; 4]>)>,
    insts: Vec<Value>,
}

#[inline(always)]
fn is_narrow(function: &Function, inst: Value) -> bool {
    let value = match function.op(inst) {
        Op::Load(_) => inst,
        Op::Store(_) => function.operand(inst, 0),
        _ => return false,
    };
    matches!(function.ty(value).bits(), 8 | 16) && !function.ty(value).is_vector()
}

fn member(function: &Function, inst: Value, index: usize) -> Option<Member> {
    let (op, operands) = (function.op(inst), function.operands(inst));
    let (pointer, ty) = match op {
        Op::Load(access) if !access.is_atomic() => (operands[0], function.ty(inst)),
        Op::Store(access) if !access.is_atomic() => (operands[1], function.ty(operands[0])),
        _ => return None,
    };
    let is_global =
        matches!(function.ty(pointer).address_space(), Some(AddressSpace::GLOBAL | AddressSpace::CONSTANT));
    let is_plain = !function.flags(inst).intersects(Flags::VOLATILE | Flags::NONTEMPORAL);
    let (base, offset) =
        (is_narrow(function, inst) && is_global && is_plain).then(|| base_and_offset(function, pointer))?;
    Some(Member { base, offset, ty, inst, index })
}

impl NarrowAccesses {
    /// Needs a processor that can access a dword at any address.
    pub fn run(&mut self, function: &mut Function) {
        // In an inactive lane, the address of a load's neighbour need not be valid.
        let only_stores = inactive_lanes::are_used(function);
        for block in function.blocks() {
            let mut is_storing = false;
            for (index, &inst) in function.insts(block).iter().enumerate() {
                // Other instructions matter only for where a run ends.
                if self.run.is_empty() && !is_narrow(function, inst) {
                    continue;
                }
                let effect = function.memory_effect(inst);
                if effect == MemoryEffect::None {
                    continue;
                }
                let member = member(function, inst, index);
                // Stores to different bases may overlap, so they must keep their order.
                let goes_on = |next: Member| self.run.last().is_none_or(|last| last.base == next.base);
                let continues = if is_storing {
                    effect.writes() && member.is_some_and(goes_on)
                } else {
                    !effect.writes()
                };
                if !continues {
                    self.close(is_storing);
                    is_storing = effect.writes() && member.is_some();
                }
                self.run.extend(member);
            }
            self.close(is_storing);
            self.dwords
                .retain(|(_, members)| !only_stores || matches!(function.op(members[0].inst), Op::Store(_)));
            if !self.dwords.is_empty() {
                self.rewrite(function, block);
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, is_storing: bool) {
        if self.run.len() > 1 {
            self.find_dwords(is_storing);
        }
        self.run.clear();
    }

    fn find_dwords(&mut self, is_storing: bool) {
        self.run.sort_by_key(|member| (member.base, member.offset));
        let end = |member: &Member| member.offset.wrapping_add((member.ty.bits() / 8).into());
        let overlap = is_storing && self.run.windows(2).any(|pair| pair[1].offset < end(&pair[0]));
        let are_neighbours = |a: &Member, b: &Member| (a.base, a.ty, end(a)) == (b.base, b.ty, b.offset);
        for row in self.run.chunk_by(are_neighbours).filter(|_| !overlap) {
            for dword in row.chunks_exact((32 / row[0].ty.bits()) as usize) {
                let places = dword.iter().map(|member| member.index);
                let place = if is_storing { places.max() } else { places.min() };
                self.dwords.extend(place.map(|place| (place, dword.into())));
            }
        }
    }

    fn rewrite(&mut self, function: &mut Function, block: Block) {
        self.insts.clear();
        self.insts.append(function.insts_mut(block));
        let mut is_dropped = vec![false; self.insts.len()];
        self.dwords.sort_by_key(|&(place, _)| std::cmp::Reverse(place));
        for member in self.dwords.iter().flat_map(|(_, members)| members) {
            is_dropped[member.index] = matches!(function.op(member.inst), Op::Store(_));
        }
        let mut cursor = Cursor::new(function, block);
        for (index, &inst) in self.insts.iter().enumerate() {
            if let Some((_, members)) = self.dwords.pop_if(|(place, _)| *place == index) {
                cursor.position = cursor.function.position_of(inst);
                join(&mut cursor, &members);
            }
            if !is_dropped[index] {
                cursor.keep(inst);
            }
        }
    }
}

/// Appends the one access. Each load becomes a lane of its result.
fn join(cursor: &mut Cursor, members: &[Member]) {
    let (Member { base, offset, ty, inst, .. }, function) = (members[0], &*cursor.function);
    let (op, vector) = (function.op(inst), ty.vector(members.len() as u32));
    let flags = members.iter().fold(Flags::all(), |flags, member| flags & function.flags(member.inst));
    let address = cursor.offset(base, offset as u64);
    if let Op::Store(_) = op {
        let lanes: SmallVec<[Value; 4]> =
            members.iter().map(|member| cursor.function.operand(member.inst, 0)).collect();
        let value = cursor.build_vector(vector, &lanes);
        cursor.emit_with(op, Type::VOID, flags, &[value, address]);
        return;
    }
    let loaded = cursor.emit_with(op, vector, flags, &[address]);
    for (lane, member) in (0..).zip(members) {
        let lane = cursor.function.const_int(Type::I32, lane);
        cursor.function.replace(member.inst, Op::ExtractElement, Flags::empty(), &[loaded, lane]);
    }
}
