//! The intrinsics that choose which lanes run. They pass through selection as marks for the target's own pass.

use smallvec::SmallVec;
use wavelift_ir::{CallConv, Error, Intrinsic, ParamFlags, Result, Value};
use wavelift_mir::{Modifiers, Opcode, Operand, Ty};

use super::Translation;
use crate::Target;

impl<T: Target> Translation<'_, T> {
    pub(super) fn wave_mode(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        let needs = |what| Err(Error::invalid(format!("`{}` needs {what}", intrinsic.name())));
        let is_chained = matches!(self.function.call_conv, CallConv::Chain | CallConv::ChainPreserve);
        match intrinsic {
            Kill | WqmDemote => self.retire_lanes(inst, intrinsic),
            LiveMask | PsLive => self.lane_mask(inst, LiveMask),
            WqmVote => self.lane_mask(inst, WqmVote),
            InitExecFromInput if !self.is_scalar_input(self.function.operand(inst, 0), is_chained) => {
                return needs("an `inreg` parameter of a shader");
            }
            InitExec | InitExecFromInput => self.mark(inst, intrinsic, &[]),
            SetInactiveChainArg if !is_chained => return needs("a chain function"),
            SetInactiveChainArg => self.mark_dwords(inst, SetInactive),
            Wwm => self.mark_dwords(inst, StrictWwm),
            _ => self.mark_dwords(inst, intrinsic),
        }
        Ok(())
    }

    fn is_scalar_input(&self, value: Value, is_chained: bool) -> bool {
        let mut params = self.function.params.iter().enumerate();
        (is_chained || self.function.call_conv.is_shader())
            && params.any(|(at, param)| {
                self.function.param(at) == value && param.flags.contains(ParamFlags::INREG)
            })
    }

    /// Passes on an intrinsic whose operands are scalars.
    fn mark(&mut self, inst: Value, intrinsic: Intrinsic, results: &[Operand]) {
        let count = self.function.operands(inst).len();
        let uses: SmallVec<[Operand; 2]> = (0..count).map(|at| self.scalar(inst, at)).collect();
        self.b.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), results, &uses);
    }

    /// Applies the intrinsic to each dword of its operands.
    fn mark_dwords(&mut self, inst: Value, intrinsic: Intrinsic) {
        let (ty, mut dwords, mut inactive) = (self.function.ty(inst), self.take_dwords(), Vec::new());
        self.write_dwords(ty, self.span(inst, 0), &mut dwords);
        if intrinsic == Intrinsic::SetInactive {
            self.write_dwords(ty, self.span(inst, 1), &mut inactive);
        }
        for (at, dword) in dwords.iter_mut().enumerate() {
            let uses: SmallVec<[Operand; 2]> =
                [*dword].into_iter().chain(inactive.get(at).copied()).collect();
            *dword = self.b.new_tuple(1, !inactive.is_empty() || self.b.is_divergent(*dword));
            self.b.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), &[*dword], &uses);
        }
        self.push_from_dwords(ty, &dwords, 0);
        self.tables.dwords = dwords;
    }

    fn lane_mask(&mut self, inst: Value, intrinsic: Intrinsic) {
        let result = self.b.new_register(self.b.register_for(Ty::Bool, self.source.is_divergent(inst)));
        self.mark(inst, intrinsic, &[result]);
        self.push(result);
    }

    /// The block ends here, because every pass takes the active lanes to be the same throughout a block.
    fn retire_lanes(&mut self, inst: Value, intrinsic: Intrinsic) {
        if [Operand::Undef, self.b.boolean(true)].contains(&self.scalar(inst, 0)) {
            return;
        }
        self.mark(inst, intrinsic, &[]);
        let (block, next) = (self.b.block(), self.b.start_block());
        self.b.end_block(block, Opcode::Jump, &[next.into()]);
    }
}
