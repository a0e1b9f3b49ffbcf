//! What every kind of function has while it is compiled.

use smallvec::SmallVec;
use wavelift_emit::{Denormals, FloatMode};
use wavelift_ir::{self as ir, DenormalMode, Error, FuncId, Module, Remark, Result, Type};
use wavelift_isa::{Features, Reg};
use wavelift_isel::Known;
use wavelift_mir::{Bank, File, Function, Inst, Op, Opcode, Operand, Phys, RegData, RegSet, Slot, Ty};

use super::assign::Assignment;
use super::implicit::{Implicit, PACKED_ID_BITS};
use super::lds::Lds;
use super::{Builder, Summary};
use crate::Amdgpu;
use crate::machine::phys;

/// One function and its surroundings.
pub(crate) struct Context<'a> {
    pub module: &'a Module,
    pub id: FuncId,
    /// Its prepared code.
    pub source: &'a ir::Function,
    pub machine: &'a Amdgpu,
    pub summary: &'a Summary,
    /// Empty for a function that is called.
    pub lds: Lds,
    /// The functions that its code calls or jumps to. `None` is one that is reached through a pointer.
    pub callees: Vec<Option<FuncId>>,
    pub remarks: Vec<Remark>,
    /// The registers that the code reads at its start, each with the copy that reads it.
    live_ins: SmallVec<[(Phys, Operand, Inst); 8]>,
    /// The registers that the conventions force it to use.
    pub(super) pinned: RegSet,
    /// The slots in which earlier calls had their copies of `byval` objects.
    pub(super) temporaries: Vec<Slot>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        (module, summary): (&'a Module, &'a Summary),
        (id, source): (FuncId, &'a ir::Function),
        machine: &'a Amdgpu,
    ) -> Result<Self> {
        let is_called = source.call_conv.is_callable();
        let lds =
            if is_called { Lds::default() } else { Lds::new(module, (id, source), &summary.lds, machine)? };
        let (callees, remarks, live_ins, pinned, temporaries) = Default::default();
        Ok(Self {
            module,
            id,
            source,
            machine,
            summary,
            lds,
            callees,
            remarks,
            live_ins,
            pinned,
            temporaries,
        })
    }

    /// What `register` held when the function started.
    pub fn live_in(&mut self, b: &mut Builder, register: Reg) -> Operand {
        let known = self.live_ins.iter().find(|entry| entry.0 == phys(register)).map(|entry| entry.1);
        known.unwrap_or_else(|| self.new_live_in(b, phys(register)))
    }

    /// The same for registers that have not been asked for yet.
    pub fn new_live_in(&mut self, b: &mut Builder, register: Phys) -> Operand {
        let divergent = register.file == File::Vector;
        let bank = if divergent { Bank::Vector } else { Bank::Scalar };
        let (value, copy) = b.entry_value(RegData { bank, size: register.size, divergent });
        self.live_ins.push((register, value, copy));
        self.pinned.insert(register);
        value
    }

    /// Gives the copies of the live-in registers their sources, which selection must not see.
    pub(super) fn place_live_ins(&self, function: &mut Function) {
        for &(register, _, copy) in &self.live_ins {
            function.uses_mut(copy)[0] = register.into();
        }
    }

    /// Appends a call or an exit whose operands have fixed registers, and which overwrites some others.
    pub fn push_pinned(
        &mut self,
        b: &mut Builder,
        opcode: Opcode,
        (pins, clobbers): (&[Option<Phys>], &RegSet),
        defs: &[Operand],
        uses: &[Operand],
    ) {
        pins.iter().flatten().for_each(|&pin| self.pinned.insert(pin));
        let modifiers = b.function.add_contract(pins, clobbers);
        b.push(opcode, modifiers, defs, uses);
    }

    /// Calls `visit` for each register that a value of type `ty` is passed in, with its scalar or vector and its bits.
    pub fn for_each_register(&self, ty: Type, mut visit: impl FnMut(Type, u32)) {
        wavelift_isel::for_each_register(&self.module.types, self.machine, ty, &mut visit);
    }

    /// Whether the module has code for `function`.
    pub fn is_compiled(&self, function: FuncId) -> bool {
        self.summary.calls.is_compiled(self.module, function)
    }

    /// The places of the arguments of `function`, which has the name `id` unless it is called through a pointer.
    pub(super) fn assign(&self, function: &ir::Function, id: Option<FuncId>) -> Result<Assignment> {
        Assignment::new(&self.module.types, self.machine, function, self.summary.interface(id))
    }

    /// The same for the callee of `op`, if it is a call.
    pub(super) fn assign_call(&self, op: ir::Op) -> Option<Result<Assignment>> {
        let id = if let ir::Op::Call(id) = op { Some(id) } else { None };
        Some(self.assign(self.module.callee(op)?, id))
    }

    /// The error for an input that the function does not have.
    pub(super) fn lacks(&self, input: Implicit) -> Error {
        let convention = self.source.call_conv.keyword();
        Error::unsupported(format!("{} cannot be reached from an `{convention}` function", input.name()))
    }

    /// The mode in which the code expects its wave to start.
    pub fn float_mode(&self) -> FloatMode {
        let attributes = &self.source.attributes;
        let denormals = |mode: ir::Denormals| {
            let keeps = |mode| matches!(mode, DenormalMode::Ieee | DenormalMode::Dynamic);
            match (keeps(mode.input), keeps(mode.output)) {
                (true, true) => Denormals::Keep,
                (true, false) => Denormals::FlushResults,
                (false, true) => Denormals::FlushOperands,
                (false, false) => Denormals::Flush,
            }
        };
        FloatMode {
            denormals_32: denormals(attributes.denormals_f32),
            denormals_16_64: denormals(attributes.denormals),
            ieee: attributes.ieee_mode.unwrap_or(self.source.is_kernel()),
            dx10_clamp: attributes.dx10_clamp.unwrap_or(true),
        }
    }

    /// The value of an attribute that is a decimal or hexadecimal number.
    pub fn number_attribute(&self, name: &str) -> Result<Option<u32>> {
        let Some(text) = self.source.attributes.get(name) else { return Ok(None) };
        let number =
            text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
        number.map(Some).map_err(|_| Error::invalid(format!("`{name}` must be a number, not \"{text}\"")))
    }

    /// How many bits a work-item id may have.
    pub fn workitem_id_bits(&self, axis: usize) -> u32 {
        let attributes = &self.source.attributes;
        let size =
            attributes.required_workgroup_size.map_or(attributes.max_workgroup_size(), |size| size[axis]);
        size.clamp(1, 1 << PACKED_ID_BITS).next_power_of_two().ilog2()
    }

    /// One of the work-item ids in `packed`. The fields of the others may hold anything.
    pub fn unpack_workitem_id(&self, b: &mut Builder, packed: Operand, axis: usize) -> Operand {
        let bits = self.workitem_id_bits(axis);
        let field = b.op(Op::LShr, Ty::I32, [packed, (PACKED_ID_BITS * axis as u32).into()]);
        let id = b.op(Op::And, Ty::I32, [field, ((1 << bits) - 1).into()]);
        b.assume(id, Known::below(bits))
    }

    /// The number of the wave in its workgroup, on a processor that keeps it in a trap register.
    pub fn wave_id(&mut self, b: &mut Builder) -> Option<Operand> {
        (!self.source.call_conv.is_graphics() && self.machine.has(Features::ARCHITECTED_SGPRS)).then(|| {
            let register = self.live_in(b, Reg::ttmp(8, 1));
            let field = b.op(Op::LShr, Ty::I32, [register, 25.into()]);
            b.normalize(field, 5, false)
        })
    }

    /// A workgroup id on a processor that keeps them in trap registers.
    pub fn architected_workgroup_id(&mut self, b: &mut Builder, axis: usize) -> Operand {
        let register = self.live_in(b, Reg::ttmp(if axis == 0 { 9 } else { 7 }, 1));
        match axis {
            0 => register,
            1 => b.normalize(register, 16, false),
            _ => b.op(Op::LShr, Ty::I32, [register, 16.into()]),
        }
    }
}
