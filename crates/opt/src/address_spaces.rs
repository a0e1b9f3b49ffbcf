//! Makes accesses through flat pointers use the address space that the pointers are known to be in.
//!
//! Each such pointer gets a twin, computed in the same way in its real space. Accesses switch to the twin,
//! and the flat pointer usually dies.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_flow::refill;
use wavelift_ir::{AddressSpace, Block, Flags, Function, Op, Type, Value};

use crate::analysis::Origins;
use crate::edit::{Body, Cursor};

/// The spaces that a flat pointer can address. Bit `i` of a set of origins stands for entry `i`.
const SPACES: [AddressSpace; 4] =
    [AddressSpace::GLOBAL, AddressSpace::CONSTANT, AddressSpace::LOCAL, AddressSpace::PRIVATE];
const GLOBAL: u64 = 1;

#[derive(Default)]
pub(crate) struct AddressSpaces {
    origins: Origins,
    twins: Vec<PackedOption<Value>>,
    scratch: Vec<Value>,
}

/// The spaces that `pointer` may address, or `None` if they are those of its operands.
fn source(function: &Function, pointer: Value) -> Option<u64> {
    if function.ty(pointer) != Type::FLAT_PTR {
        return Some(Origins::ANY);
    }
    let first_space = || function.ty(function.operand(pointer, 0)).address_space();
    // The host can put nothing but global addresses into a kernel's arguments or into constant memory.
    Some(match function.op(pointer) {
        Op::PtrAdd | Op::Phi | Op::Select => return None,
        Op::AddrSpaceCast => {
            SPACES.iter().position(|&space| Some(space) == first_space()).map_or(Origins::ANY, |bit| 1 << bit)
        }
        Op::Load(_) if first_space() == Some(AddressSpace::CONSTANT) => GLOBAL,
        _ if function.is_kernel() && is_part_of_parameter(function, pointer) => GLOBAL,
        _ if function.is_undefined(pointer) => 0,
        _ => Origins::ANY,
    })
}

fn is_part_of_parameter(function: &Function, mut value: Value) -> bool {
    while let Op::ExtractValue(_) = function.op(value) {
        value = function.operand(value, 0);
    }
    matches!(function.op(value), Op::Param(_))
}

/// The operands that `op` reads or writes memory through.
fn addresses(op: Op) -> std::ops::Range<usize> {
    match op {
        Op::MemCpy(..) | Op::MemMove(..) => 0..2,
        Op::MemSet(_) => 0..1,
        _ => op.address_operand().map_or(0..0, |index| index..index + 1),
    }
}

impl AddressSpaces {
    pub fn run(&mut self, body: &mut Body) {
        let Body { function, flow, .. } = body;
        let is_flat_access = |&inst: &Value| {
            function.operands(inst)[addresses(function.op(inst))]
                .iter()
                .any(|&it| function.ty(it) == Type::FLAT_PTR)
        };
        if !function.unusual_values().any(|value| function.ty(value) == Type::FLAT_PTR)
            || !function.blocks().any(|block| function.insts(block).iter().any(is_flat_access))
        {
            return;
        }
        flow.need_cfg(function);
        self.origins.compute(function, flow.cfg.rpo().iter().copied(), |pointer| source(function, pointer));
        refill(&mut self.twins, function.value_count(), None.into());
        for &block in flow.cfg.rpo() {
            self.scratch.clear();
            self.scratch.append(function.insts_mut(block));
            let mut cursor = Cursor::new(function, block);
            if block == Block::ENTRY {
                (0..cursor.function.params.len())
                    .for_each(|index| self.add_twin(&mut cursor, Value::new(index)));
            }
            for position in 0..self.scratch.len() {
                let inst = self.scratch[position];
                cursor.keep(inst);
                self.use_twins(cursor.function, inst);
                self.add_twin(&mut cursor, inst);
            }
        }
        for &phi in self.origins.derived() {
            let Some(twin) = self.twins[phi.index()].expand().filter(|_| function.op(phi) == Op::Phi) else {
                continue;
            };
            for index in 0..function.operands(phi).len() {
                let value = self.twin(function, function.operand(phi, index), function.ty(twin));
                function.add_incoming(twin, function.incoming_block(phi, index), value);
            }
        }
    }

    /// The twin of an operand of a pointer that has one. An operand with no space of its own is undefined.
    fn twin(&self, function: &mut Function, pointer: Value, ty: Type) -> Value {
        self.twins[pointer.index()].expand().unwrap_or_else(|| function.poison(ty))
    }

    fn use_twins(&self, function: &mut Function, inst: Value) {
        let op = function.op(inst);
        let twin = |function: &Function, index| self.twins[function.operand(inst, index).index()].expand();
        for index in addresses(op) {
            let only_reads = matches!(op, Op::Load(_)) || (index == 1 && !matches!(op, Op::Store(_)));
            if let Some(twin) =
                twin(function, index).filter(|&it| only_reads || function.ty(it) != Type::CONSTANT_PTR)
            {
                function.set_operand(inst, index, twin);
            }
        }
        // Comparing the twins lets a loop over pointers keep only one of the two phis.
        if let Op::ICmp(_) = op
            && let (Some(a), Some(b)) = (twin(function, 0), twin(function, 1))
            && function.ty(a) == Type::GLOBAL_PTR
            && function.ty(b) == Type::GLOBAL_PTR
        {
            function.operands_mut(inst).copy_from_slice(&[a, b]);
        }
    }

    fn add_twin(&mut self, cursor: &mut Cursor, pointer: Value) {
        let origins = self.origins.of(pointer);
        if !origins.is_power_of_two() {
            return;
        }
        let ty = Type::pointer(SPACES[origins.ilog2() as usize]);
        cursor.position = cursor.function.position_of(pointer);
        let operand = |cursor: &Cursor, index| cursor.function.operand(pointer, index);
        let twin_of = |cursor: &mut Cursor, index| {
            self.twin(cursor.function, cursor.function.operand(pointer, index), ty)
        };
        let twin = match cursor.function.op(pointer) {
            Op::AddrSpaceCast => operand(cursor, 0),
            Op::Phi => cursor.emit(Op::Phi, ty, &[]),
            Op::Select => {
                let operands = [operand(cursor, 0), twin_of(cursor, 1), twin_of(cursor, 2)];
                cursor.emit(Op::Select, ty, &operands)
            }
            Op::PtrAdd => {
                let operands = [twin_of(cursor, 0), narrow(cursor, operand(cursor, 1), ty.index_type(), 3)];
                let kept = if ty.bits() == 64 { Flags::all() } else { Flags::INBOUNDS };
                cursor.emit_with(Op::PtrAdd, ty, cursor.function.flags(pointer) & kept, &operands)
            }
            _ => cursor.emit(Op::AddrSpaceCast, ty, &[pointer]),
        };
        self.twins[pointer.index()] = twin.into();
    }
}

/// The low bits of `offset`, with up to `depth` levels of its arithmetic redone in the narrow type.
fn narrow(cursor: &mut Cursor, offset: Value, ty: Type, depth: u32) -> Value {
    let function = &mut *cursor.function;
    if function.ty(offset) == ty {
        return offset;
    }
    if let Some(constant) = function.as_int(offset) {
        return function.const_int(ty, constant);
    }
    match (function.op(offset), function.operands(offset)) {
        (Op::SExt | Op::ZExt, &[from]) if function.ty(from) == ty => from,
        (op @ (Op::Add | Op::Mul | Op::Shl), &[a, b])
            if depth > 0 && (op != Op::Shl || function.as_int(b).is_some_and(|by| by < ty.bits().into())) =>
        {
            let operands = [a, b].map(|operand| narrow(cursor, operand, ty, depth - 1));
            cursor.emit(op, ty, &operands)
        }
        _ => cursor.emit(Op::Trunc, ty, &[offset]),
    }
}
