//! Merges accesses that share an address and differ only in their offsets.
//!
//! Neighbours become one wider access. In LDS, any two that are left may become one with two addresses. Loads
//! merge at the first of them, and stores at the last, passing only accesses that they cannot overlap.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_ir::{AddressSpace, Align, Flags as IrFlags};
use wavelift_isa::{Flags, Opcode as Isa, Role, Unit};
use wavelift_isel::{Facts, Target};
use wavelift_mir::{Bank, Function, Inst, Memory, Modifiers, Opcode, Operand, Reg, RegData, Ty, VReg};

use crate::machine::{Amdgpu, target_opcode};
use crate::modes::{Shader, mark_strict_sources};
use crate::operands::real_opcode;
use crate::touch::{Touch, address_different_objects, are_apart, bytes_past_address, share_address};
use crate::touch::{is_arithmetic, names_physical, touch};

/// Merging accesses further apart than this would keep their data in registers for too long.
const FARTHEST: usize = 256;
/// Bounds on what is compared with each access.
const MOST_GROUPS: usize = 24;
const MOST_MEMBERS: usize = 64;
const MOST_WRITES: usize = 16;

/// The instructions that do one kind of access, each with its dwords.
type Family = &'static [(u8, Isa)];

#[rustfmt::skip]
const FAMILIES: &[Family] = {
    use Isa::*;
    &[
        &[(1, GLOBAL_LOAD_B32), (2, GLOBAL_LOAD_B64), (3, GLOBAL_LOAD_B96), (4, GLOBAL_LOAD_B128)],
        &[(1, GLOBAL_STORE_B32), (2, GLOBAL_STORE_B64), (3, GLOBAL_STORE_B96), (4, GLOBAL_STORE_B128)],
        &[(1, DS_LOAD_B32), (2, DS_LOAD_B64), (3, DS_LOAD_B96), (4, DS_LOAD_B128)],
        &[(1, DS_STORE_B32), (2, DS_STORE_B64), (3, DS_STORE_B96), (4, DS_STORE_B128)],
        &[(1, SCRATCH_LOAD_B32), (2, SCRATCH_LOAD_B64), (3, SCRATCH_LOAD_B96), (4, SCRATCH_LOAD_B128)],
        &[(1, SCRATCH_STORE_B32), (2, SCRATCH_STORE_B64), (3, SCRATCH_STORE_B96), (4, SCRATCH_STORE_B128)],
        &[(1, S_LOAD_B32), (2, S_LOAD_B64), (4, S_LOAD_B128), (8, S_LOAD_B256), (16, S_LOAD_B512)],
    ]
};

/// For an access to LDS, the forms with two addresses whose offsets count one element and 64.
#[rustfmt::skip]
const PAIRS: &[(Isa, [Isa; 2])] = &[
    (Isa::DS_LOAD_B32, [Isa::DS_LOAD_2ADDR_B32, Isa::DS_LOAD_2ADDR_STRIDE64_B32]),
    (Isa::DS_LOAD_B64, [Isa::DS_LOAD_2ADDR_B64, Isa::DS_LOAD_2ADDR_STRIDE64_B64]),
    (Isa::DS_STORE_B32, [Isa::DS_STORE_2ADDR_B32, Isa::DS_STORE_2ADDR_STRIDE64_B32]),
    (Isa::DS_STORE_B64, [Isa::DS_STORE_2ADDR_B64, Isa::DS_STORE_2ADDR_STRIDE64_B64]),
];

#[derive(Clone, Copy)]
struct Member {
    inst: Inst,
    opcode: Isa,
    /// Its place in the block.
    index: usize,
    offset: i32,
    dwords: u8,
}

impl Member {
    fn end(self) -> i32 {
        self.offset + 4 * i32::from(self.dwords)
    }
}

/// Accesses that may all happen at the place of any one of them.
struct Group {
    family: Family,
    touch: Touch,
    members: SmallVec<[Member; 8]>,
}

impl Group {
    fn may_overlap(&self, function: &Function, inst: Inst) -> bool {
        let bytes = bytes_past_address(function, inst)
            .filter(|_| share_address(function, self.members[0].inst, inst));
        let is_beside =
            |it: &Member| bytes.as_ref().is_some_and(|own| it.end() <= own.start || own.end <= it.offset);
        !self.members.iter().all(|it| is_beside(it) || address_different_objects(function, it.inst, inst))
    }
}

/// A store that later loads may have to pass.
struct Write {
    inst: Inst,
    touch: Touch,
    index: usize,
    /// The place of the first store that may come down to this one.
    since: usize,
}

/// The pass and its reusable memory.
#[derive(Default)]
pub struct AccessMerger {
    open: Vec<Group>,
    writes: Vec<Write>,
    /// New instructions, each with the place before which it goes.
    added: Vec<(usize, Inst)>,
    is_removed: Vec<bool>,
    /// The data of the last wide store, which a fill of memory repeats, and a place from which on it is there.
    last_tuple: Option<(usize, Inst)>,
    /// The part of a merged result that stands for each old one.
    stand_ins: SecondaryMap<VReg, Option<Reg>>,
    /// These may run in inactive lanes, where the address of a load's neighbour need not be valid.
    is_strict: SecondaryMap<Inst, bool>,
    out: Vec<Inst>,
}

struct Site<'a> {
    function: &'a mut Function,
    machine: &'a Amdgpu,
    facts: &'a Facts,
    state: &'a mut AccessMerger,
}

impl AccessMerger {
    /// Runs on code that was selected from `source`, and whose operands have yet to be made legal.
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &Amdgpu,
        source: &wavelift_ir::Function,
        facts: &Facts,
    ) {
        self.stand_ins.clear();
        mark_strict_sources(function, Shader { machine, source }, &mut self.is_strict);
        for block in function.blocks.keys() {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            self.last_tuple = None;
            self.writes.clear();
            self.is_removed.clear();
            self.is_removed.resize(insts.len(), false);
            let mut site = Site { function, machine, facts, state: self };
            insts.iter().enumerate().for_each(|(index, &inst)| site.visit(inst, index));
            site.close(|_, _| true);
            function.blocks[block].insts =
                if self.is_removed.contains(&true) { self.rebuilt(insts) } else { insts };
        }
        if self.stand_ins.is_empty() {
            return;
        }
        for block in function.blocks.keys() {
            for at in 0..function.blocks[block].insts.len() {
                for operand in function.uses_mut(function.blocks[block].insts[at]) {
                    while let Some((reg, part)) =
                        operand.as_reg().and_then(|reg| Some((reg, self.stand_ins[reg.vreg]?)))
                    {
                        *operand = Operand::Reg(part).slice(reg.offset, reg.size);
                    }
                }
            }
        }
    }

    fn rebuilt(&mut self, insts: Vec<Inst>) -> Vec<Inst> {
        self.added.sort_by_key(|&(index, _)| index);
        let mut added = self.added.drain(..).peekable();
        self.out.clear();
        for (index, &inst) in insts.iter().enumerate() {
            self.out
                .extend(std::iter::from_fn(|| added.next_if(|&(at, _)| at == index)).map(|(_, inst)| inst));
            self.out.extend((!self.is_removed[index]).then_some(inst));
        }
        std::mem::replace(&mut self.out, insts)
    }
}

/// Where the data is among the uses of a store.
fn data_index(opcode: Isa) -> Option<usize> {
    opcode.info().position(Role::Data).filter(|_| opcode.info().has(Flags::STORE))
}

impl Site<'_> {
    #[inline]
    fn visit(&mut self, inst: Inst, index: usize) {
        let is_harmless = match self.state.open.is_empty() {
            true => self.function[inst].modifiers.access == 0,
            false => is_arithmetic(self.function, inst) && !names_physical(self.function.operands(inst)),
        };
        if !is_harmless {
            self.visit_access(inst, index);
        }
    }

    fn visit_access(&mut self, inst: Inst, index: usize) {
        let Some(touch) = touch(self.function, self.machine, inst) else { return self.close(|_, _| true) };
        let found = self.member(inst, index).filter(|_| touch != Touch::EVERYTHING);
        let home = found.and_then(|(family, member)| {
            self.state.open.iter().position(|group| self.admits(group, family, touch, member))
        });
        let group = home.map(|home| self.state.open.remove(home));
        if touch == Touch::EVERYTHING {
            self.close(|_, group| group.touch.conflicts_with(touch));
        } else if touch != Touch::default() {
            self.close(|function, group| {
                group.touch.writes != 0
                    && group.touch.conflicts_with(touch)
                    && group.may_overlap(function, inst)
            });
            let since = group.as_ref().map_or(index, |group| group.members[0].index);
            self.state.writes.extend((touch.writes != 0).then_some(Write { inst, touch, index, since }));
        }
        let Some((family, member)) = found else { return };
        if self.state.open.len() == MOST_GROUPS {
            let oldest = self.state.open.remove(0);
            self.merge(oldest);
        }
        let mut group = group.unwrap_or(Group { family, touch, members: SmallVec::new() });
        group.members.push(member);
        self.state.open.push(group);
    }

    fn member(&self, inst: Inst, index: usize) -> Option<(Family, Member)> {
        let modifiers = self.function[inst].modifiers;
        self.function.memory(modifiers)?;
        let opcode = real_opcode(self.function, inst).filter(|_| !self.state.is_strict[inst])?;
        let sized = |family: &Family| Some((*family, family.iter().find(|form| form.1 == opcode)?.0));
        let (family, dwords) = FAMILIES.iter().find_map(sized)?;
        Some((family, Member { inst, opcode, index, offset: modifiers.offset, dwords }))
    }

    fn memory(&self, member: Member) -> Memory {
        *self.function.memory(self.function[member.inst].modifiers).expect("a member has memory facts")
    }

    fn admits(&self, group: &Group, family: Family, touch: Touch, member: Member) -> bool {
        if (group.family[0], group.touch) != (family[0], touch) {
            return false;
        }
        let (first, data) = (group.members[0], data_index(member.opcode));
        let pairs = self.function.uses(first.inst).iter().zip(self.function.uses(member.inst));
        let traits = |member: Member| {
            let Memory { space, flags, .. } = self.memory(member);
            (space, flags & IrFlags::NONTEMPORAL, self.function[member.inst].modifiers.bits)
        };
        let is_apart = |other: &Member| other.end() <= member.offset || member.end() <= other.offset;
        pairs.enumerate().all(|(at, (a, b))| a == b || Some(at) == data)
            && traits(first) == traits(member)
            && member.index - first.index <= FARTHEST
            && group.members.len() < MOST_MEMBERS
            && if data.is_some() {
                group.members.iter().all(is_apart)
            } else {
                self.may_rise(member, touch, first.index)
            }
    }

    /// Whether a load may go up to `place`, past the stores since then and those that may merge with them.
    fn may_rise(&self, load: Member, touch: Touch, mut place: usize) -> bool {
        for (count, write) in self.state.writes.iter().rev().enumerate() {
            if write.index < place || touch.reads == 0 {
                break;
            } else if count == MOST_WRITES
                || write.touch.conflicts_with(touch) && !are_apart(self.function, write.inst, load.inst)
            {
                return false;
            }
            place = place.min(write.since);
        }
        true
    }

    fn close(&mut self, must_close: impl Fn(&Function, &Group) -> bool) {
        let mut at = 0;
        while let Some(later) =
            self.state.open[at..].iter().position(|group| must_close(self.function, group))
        {
            at += later;
            let group = self.state.open.remove(at);
            self.merge(group);
        }
    }

    fn merge(&mut self, Group { family, mut members, .. }: Group) {
        let start = members[0].index;
        members.sort_by_key(|member| (member.offset, member.dwords));
        members.dedup_by(|later, first| self.repeats(*later, *first));
        let (mut rest, mut single, mut base) = (&members[..], None, None);
        while let Some(&first) = rest.first() {
            let (count, opcode) = self.widest(family, rest);
            if count > 1 {
                let uses = self.function.uses(first.inst).into();
                self.replace(&rest[..count], opcode, first.offset, uses);
            } else if single.take().is_none_or(|other| !self.pair([other, first], start, &mut base)) {
                single = Some(first);
            }
            rest = &rest[count..];
        }
    }

    /// Drops a load if it is the same as an earlier one.
    fn repeats(&mut self, later: Member, first: Member) -> bool {
        let [old, new] =
            [later, first].map(|member| self.function.defs(member.inst).first().and_then(|def| def.as_reg()));
        let is_same = |&(old, new): &(Reg, Reg)| {
            later.offset == first.offset && self.function.regs[old.vreg] == self.function.regs[new.vreg]
        };
        let Some((old, new)) = old.zip(new).filter(is_same) else { return false };
        self.state.stand_ins[old.vreg] = Some(new);
        self.state.is_removed[later.index] = true;
        true
    }

    /// How many of `members` one access can do from the first on, and that access.
    fn widest(&self, family: Family, members: &[Member]) -> (usize, Isa) {
        let (first, memory) = (members[0], self.memory(members[0]));
        let is_scalar = first.opcode.info().unit() == Unit::Smem;
        let (mut widest, mut end, align) = ((1, first.opcode), first.offset, self.align(first));
        for (count, member) in (1..).zip(members).take(16) {
            if std::mem::replace(&mut end, member.end()) != member.offset {
                break;
            }
            let bytes = (end - first.offset) as u32;
            let fits = is_scalar || self.machine.access_bytes(memory.space, align.bytes(), bytes) == bytes;
            let form = family.iter().find(|form| 4 * u32::from(form.0) == bytes && fits);
            widest = form.map_or(widest, |&(_, opcode)| (count, opcode));
        }
        widest
    }

    /// The address of an access to LDS is often better aligned than its source says.
    fn align(&self, member: Member) -> Align {
        let Memory { space, access, .. } = self.memory(member);
        if space != AddressSpace::LOCAL {
            return access.align;
        }
        let base = self.facts.known(self.function.uses(member.inst)[0], Ty::I32);
        let zeros = base.trailing_zeros().min(member.offset.trailing_zeros()).min(4);
        access.align.max(Align::from_log2(zeros as u8))
    }

    /// Joins two accesses to LDS, if their offsets allow it. Those too large are taken from a new `base`, which
    /// is computed at `start` and kept with its own offset for the next pair.
    fn pair(&mut self, members: [Member; 2], start: usize, base: &mut Option<(i32, Operand)>) -> bool {
        let forms = PAIRS.iter().find(|row| members.iter().all(|member| member.opcode == row.0));
        let Some(&(_, forms)) = forms else { return false };
        let size = 4 * i32::from(members[0].dwords);
        let encode = |from: i32| {
            let field = |member: Member, unit: i32| {
                u8::try_from((member.offset - from) / unit)
                    .ok()
                    .filter(|_| (member.offset - from) % unit == 0)
            };
            let fields = |(form, unit)| Some((form, [field(members[0], unit)?, field(members[1], unit)?]));
            forms.into_iter().zip([size, 64 * size]).find_map(fields)
        };
        let mut uses: SmallVec<[Operand; 4]> = self.function.uses(members[0].inst).into();
        let mut bases = [(0, uses[0])].into_iter().chain(*base);
        let (address, (opcode, fields)) =
            match bases.find_map(|(from, address)| Some((address, encode(from)?))) {
                Some(found) => found,
                None => {
                    let from = members[0].offset;
                    let Some(form) = encode(from).filter(|_| self.machine.target.supports(Isa::V_ADD_NC_U32))
                    else {
                        return false;
                    };
                    (base.insert((from, self.moved(uses[0], from, start))).1, form)
                }
            };
        uses[0] = address;
        uses.extend(data_index(members[1].opcode).map(|at| self.function.uses(members[1].inst)[at]));
        self.replace(&members, opcode, u16::from_le_bytes(fields).into(), uses);
        true
    }

    fn moved(&mut self, address: Operand, by: i32, index: usize) -> Operand {
        if let Some(constant) = address.as_imm() {
            return (constant as u32).wrapping_add_signed(by).into();
        }
        let sum = self.function.add_reg(Bank::Vector, 1).into();
        let add =
            self.function.add_inst(target_opcode(Isa::V_ADD_NC_U32), &[sum], &[(by as u32).into(), address]);
        self.state.added.push((index, add));
        sum
    }

    /// Puts one access in the place of `members`. A wider store gets their data as one tuple.
    fn replace(&mut self, members: &[Member], opcode: Isa, offset: i32, mut uses: SmallVec<[Operand; 4]>) {
        members.iter().for_each(|member| self.state.is_removed[member.index] = true);
        let (first, dwords) = (members[0], members.iter().map(|member| member.dwords).sum());
        let places = members.iter().map(|member| member.index);
        let mut memory = self.memory(first);
        for other in members.iter().map(|&member| self.memory(member)) {
            (memory.flags, memory.objects) = (memory.flags & other.flags, memory.objects | other.objects);
        }
        let modifiers = Modifiers {
            offset,
            access: self.function.add_memory(memory),
            ..self.function[first.inst].modifiers
        };
        let mut defs = SmallVec::<[Operand; 1]>::new();
        let index = match data_index(first.opcode) {
            Some(data) => {
                let last = places.fold(0, usize::max);
                if !opcode.info().has(Flags::TWO_ADDRESSES) {
                    uses[data] = self.collect(members, data, last);
                }
                last
            }
            None => {
                defs.push(self.result(members, dwords));
                places.fold(usize::MAX, usize::min)
            }
        };
        self.state
            .added
            .push((index, self.function.add_inst_with(target_opcode(opcode), modifiers, &defs, &uses)));
    }

    fn collect(&mut self, members: &[Member], data: usize, index: usize) -> Operand {
        let dwords = |member: &Member| {
            let value = self.function.uses(member.inst)[data];
            (0..member.dwords).map(move |at| value.slice(at, 1))
        };
        let pieces: SmallVec<[Operand; 4]> = members.iter().flat_map(dwords).collect();
        let is_near = |&(at, _): &(usize, Inst)| index.checked_sub(at).is_some_and(|far| far <= FARTHEST);
        if let Some((_, same)) = self.state.last_tuple.filter(is_near)
            && self.function.uses(same) == &pieces[..]
        {
            self.state.last_tuple = Some((index, same));
            return self.function.defs(same)[0];
        }
        let tuple = self.function.add_reg(Bank::Vector, pieces.len() as u8).into();
        let inst = self.function.add_inst(Opcode::Collect, &[tuple], &pieces);
        self.state.added.push((index, inst));
        self.state.last_tuple = Some((index, inst));
        tuple
    }

    fn result(&mut self, members: &[Member], size: u8) -> Operand {
        let old = |member: &Member| self.function.defs(member.inst)[0].as_reg().map(|reg| reg.vreg);
        let olds: SmallVec<[VReg; 4]> = members.iter().filter_map(old).collect();
        let divergent = olds.iter().all(|&old| self.function.regs[old].divergent);
        let vreg = self.function.regs.push(RegData { size, divergent, ..self.function.regs[olds[0]] });
        olds.into_iter().fold(0, |offset, old| {
            let size = self.function.regs[old].size;
            self.state.stand_ins[old] = Some(Reg { vreg, offset, size });
            offset + size
        });
        Reg { vreg, offset: 0, size }.into()
    }
}
