//! Chain functions, which hand a wave on to one another and never return.

use super::{FunctionBuilder, Module, Type, Value};
use crate::{self as ir, CallConv, Intrinsic, Op, Result};

/// Chain functions.
impl Module {
    /// Starts a chain function, which a [jump](FunctionBuilder::chain) enters. Returning from it ends the wave.
    ///
    /// Its parameters are `sgprs`, which arrive from `s0` on, and then `vgprs`, which arrive from `v8` on. One
    /// that must be named before it is built is [declared](Self::declare) in [its convention](super::Convention::Chain).
    pub fn chain_function(
        &mut self,
        name: &str,
        sgprs: impl IntoIterator<Item = Type>,
        vgprs: impl IntoIterator<Item = Type>,
    ) -> FunctionBuilder<'_> {
        self.with_register_params(name, CallConv::Chain, sgprs, vgprs, Type::VOID)
    }
}

/// Chain jumps.
impl FunctionBuilder<'_> {
    /// Ends the block of a compute shader or a chain function with a jump to the chain function at `callee`.
    ///
    /// That starts with the lanes of `lanes` on: an `i64`, or in wave32 also an `i32`. All active lanes must make
    /// the jump together, and agree on `callee`, `lanes` and `sgprs`.
    pub fn chain(&mut self, callee: Value, lanes: Value, sgprs: &[Value], vgprs: &[Value]) {
        self.record("chain", |f| {
            let [callee, lanes] = f.values([callee, lanes])?;
            let arguments = [callee, lanes, f.bundle(sgprs)?, f.bundle(vgprs)?, f.immediate(0)];
            f.intrinsic(Intrinsic::Chain, ir::Type::VOID, &arguments)
        });
        self.unreachable();
    }

    /// Makes the shader or chain function run with every lane on from its start, and gives an `i1` that holds in
    /// the lanes that were on before. It must be in the first block.
    pub fn init_whole_wave(&mut self) -> Value {
        self.make("init_whole_wave", |f| f.intrinsic(Intrinsic::InitWholeWave, ir::Type::I1, &[]))
    }

    /// A value that nothing will look at. A variable that is set to it leaves its registers free in those lanes.
    pub fn dead_value(&mut self, ty: Type) -> Value {
        self.make("dead_value", |f| f.intrinsic(Intrinsic::Dead, f.ty(ty)?, &[]))
    }

    /// The struct of `members`.
    fn bundle(&mut self, members: &[Value]) -> Result<ir::Value> {
        let members = self.all_values(members)?;
        let types: Vec<_> = members.iter().map(|&member| self.function.ty(member)).collect();
        let ty = self.module.ir.types.structure(&types, false)?;
        let empty = self.function.poison(ty);
        (0..)
            .zip(members)
            .try_fold(empty, |so_far, (at, member)| self.emit(Op::InsertValue(at), ty, &[so_far, member]))
    }
}
