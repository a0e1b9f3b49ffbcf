//! Where a work-item is in the launch, and how it works with the others.

use super::{FunctionBuilder, Ordering, Scope, Value};
use crate::{self as ir, Access, Flags, Intrinsic, Op, Result};

/// One of the three dimensions of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The first, along which neighbouring work-items share a wave.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

/// Where an HSA dispatch packet has the three 16-bit sizes of a workgroup.
const WORKGROUP_SIZE_OFFSET: u64 = 4;
/// Where it has the three 32-bit sizes of the grid.
const GRID_SIZE_OFFSET: u64 = 12;

/// The launch. Each query gives an `i32`.
impl FunctionBuilder<'_> {
    /// The index of the work-item in its workgroup.
    pub fn local_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkitemIdX, Intrinsic::WorkitemIdY, Intrinsic::WorkitemIdZ];
        self.make("local_id", |f| f.intrinsic(ids[axis as usize], ir::Type::I32, &[]))
    }

    /// The index of the work-item in its workgroup along all three axes, with x changing fastest.
    pub fn local_index(&mut self) -> Value {
        self.record("local_index", |f| f.open_block());
        let first = self.local_id(Axis::Z);
        [Axis::Y, Axis::X].into_iter().fold(first, |outer, axis| {
            let (size, inner) = (self.workgroup_size(axis), self.local_id(axis));
            let start = self.mul(outer, size);
            self.add(start, inner)
        })
    }

    /// The index of the workgroup in the grid.
    pub fn workgroup_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkgroupIdX, Intrinsic::WorkgroupIdY, Intrinsic::WorkgroupIdZ];
        self.make("workgroup_id", |f| f.intrinsic(ids[axis as usize], ir::Type::I32, &[]))
    }

    /// The index of the work-item in the grid.
    pub fn global_id(&mut self, axis: Axis) -> Value {
        self.record("global_id", |f| f.open_block());
        let (group, size, local) = (self.workgroup_id(axis), self.workgroup_size(axis), self.local_id(axis));
        let first = self.mul(group, size);
        self.add(first, local)
    }

    /// The number of work-items in a workgroup. After [`set_workgroup_size`](Self::set_workgroup_size) it
    /// is a constant.
    pub fn workgroup_size(&mut self, axis: Axis) -> Value {
        self.make("workgroup_size", |f| match f.function.attributes.required_workgroup_size {
            Some(size) => Ok(f.immediate(size[axis as usize])),
            None => f.packet_field(WORKGROUP_SIZE_OFFSET, ir::Type::I16, axis),
        })
    }

    /// The number of workgroups in the grid, with any that is only partly filled.
    pub fn workgroup_count(&mut self, axis: Axis) -> Value {
        self.record("workgroup_count", |f| f.open_block());
        let (items, size, one) = (self.grid_size(axis), self.workgroup_size(axis), self.const_i32(1));
        let last_item = self.sub(items, one);
        let last_group = self.udiv(last_item, size);
        self.add(last_group, one)
    }

    /// The number of work-items, not of workgroups, in the grid.
    pub fn grid_size(&mut self, axis: Axis) -> Value {
        self.make("grid_size", |f| f.packet_field(GRID_SIZE_OFFSET, ir::Type::I32, axis))
    }

    fn packet_field(&mut self, offset: u64, ty: ir::Type, axis: Axis) -> Result<ir::Value> {
        let align = self.module.ir.types.align(ty);
        let packet = self.intrinsic(Intrinsic::DispatchPtr, ir::Type::CONSTANT_PTR, &[])?;
        let offset = self.function.const_int(ir::Type::I64, offset + axis as u64 * align.bytes());
        let address =
            self.emit_with(Op::PtrAdd, ir::Type::CONSTANT_PTR, Flags::INBOUNDS, &[packet, offset])?;
        let field = self.emit_with(Op::Load(Access::plain(align)), ty, Flags::INVARIANT, &[address])?;
        self.convert(Op::ZExt, field, ir::Type::I32)
    }
}

/// Work across work-items. The active lanes are the work-items of a wave that run an operation together.
impl FunctionBuilder<'_> {
    /// Waits until the whole workgroup is here, and makes the earlier stores of each work-item visible to
    /// all of them. Every work-item of the workgroup must reach the same barrier.
    pub fn barrier(&mut self) {
        self.record("barrier", |f| f.open_block());
        self.fence(Ordering::Release, Scope::Workgroup);
        self.execution_barrier();
        self.fence(Ordering::Acquire, Scope::Workgroup);
    }

    /// Waits as [`barrier`](Self::barrier) does, but leaves the order of memory accesses to fences.
    pub fn execution_barrier(&mut self) {
        self.record("execution_barrier", |f| f.intrinsic(Intrinsic::Barrier, ir::Type::VOID, &[]));
    }
}
