//! Which lanes run: helper lanes, whole-wave mode, and the end of a pixel.

use super::{Axis, FunctionBuilder, Swizzle, Value};
use crate::{self as ir, Error, Intrinsic, Op};

/// Pixels and their quads.
///
/// A pixel shader runs each 2×2 block of pixels in four neighbouring lanes, in reading order. A lane whose pixel is
/// not drawn may run as a *helper*, so that its quad can take derivatives. A helper's stores, atomics, exports
/// and calls do nothing, and their results are undefined; only its private memory works.
impl FunctionBuilder<'_> {
    /// How much the float `value` grows from one pixel to the next, along [`Axis::X`] or [`Axis::Y`].
    ///
    /// The result is undefined unless control flow has kept the quad together, and none of it was
    /// [killed](Self::kill_if).
    pub fn derivative(&mut self, value: Value, axis: Axis) -> Value {
        let lanes = self.record("derivative", |_| match axis {
            Axis::X => Ok([[0, 0, 2, 2], [1, 1, 3, 3]]),
            Axis::Y => Ok([[0, 1, 0, 1], [2, 3, 2, 3]]),
            Axis::Z => Err(Error::invalid("a quad has no Z axis")),
        });
        let [near, far] =
            lanes.unwrap_or_default().map(|sources| self.swizzle(value, Swizzle::quad(sources)));
        let difference = self.fsub(far, near);
        self.whole_quad(difference)
    }

    /// Ends the lanes in which `condition` holds. Their pixels are not drawn.
    pub fn kill_if(&mut self, condition: Value) {
        self.retire("kill_if", Intrinsic::Kill, condition);
    }

    /// Makes helpers of the lanes in which `condition` holds. Their pixels are not drawn, and the rest of their
    /// quads still get derivatives.
    pub fn demote_if(&mut self, condition: Value) {
        self.retire("demote_if", Intrinsic::WqmDemote, condition);
    }

    /// An `i1` that is false in helper lanes.
    pub fn is_live(&mut self) -> Value {
        self.make("is_live", |f| f.intrinsic(Intrinsic::LiveMask, ir::Type::I1, &[]))
    }

    /// Whether `condition` holds in any active lane of the quad.
    pub fn quad_any(&mut self, condition: Value) -> Value {
        self.like_first("quad_any", Op::Intrinsic(Intrinsic::WqmVote), [condition])
    }

    /// `value`, computed with the helper lanes running.
    pub fn whole_quad(&mut self, value: Value) -> Value {
        self.like_first("whole_quad", Op::Intrinsic(Intrinsic::Wqm), [value])
    }

    /// As [`whole_quad`](Self::whole_quad) if anything else in the function needs helpers, and else just `value`.
    pub fn soft_whole_quad(&mut self, value: Value) -> Value {
        self.like_first("soft_whole_quad", Op::Intrinsic(Intrinsic::SoftWqm), [value])
    }

    /// `value`, computed in every lane of each quad that has an active one, whatever switched the others off.
    pub fn strict_whole_quad(&mut self, value: Value) -> Value {
        self.like_first("strict_whole_quad", Op::Intrinsic(Intrinsic::StrictWqm), [value])
    }

    /// The intrinsics take the lanes that stay.
    fn retire(&mut self, name: &str, intrinsic: Intrinsic, condition: Value) {
        self.record(name, |f| {
            let (condition, yes) = (f.value(condition)?, f.function.const_bool(true));
            f.same_type(condition, ir::Type::I1)?;
            let stays = f.emit(Op::Xor, ir::Type::I1, &[condition, yes])?;
            f.intrinsic(intrinsic, ir::Type::VOID, &[stays])
        });
    }
}

/// Whole-wave mode, and the lanes that a shader starts with.
impl FunctionBuilder<'_> {
    /// `value`, computed in every lane of the wave, so that work across lanes sees the inactive ones too.
    ///
    /// That goes back through everything that `value` depends on, loads included, as far as
    /// [`set_inactive`](Self::set_inactive). Inactive lanes have no result of an atomic, nor a value that is merged
    /// after a divergent branch or that comes out of a divergent loop.
    pub fn whole_wave(&mut self, value: Value) -> Value {
        self.like_first("whole_wave", Op::Intrinsic(Intrinsic::StrictWwm), [value])
    }

    /// For [`whole_wave`](Self::whole_wave): `value` in the active lanes, and `inactive` in the others.
    pub fn set_inactive(&mut self, value: Value, inactive: Value) -> Value {
        self.like_first("set_inactive", Op::Intrinsic(Intrinsic::SetInactive), [value, inactive])
    }

    /// As [`set_inactive`](Self::set_inactive), with what the inactive lanes were passed as `parameter`, an
    /// integer parameter of a chain function that is in VGPRs.
    pub fn set_inactive_to_parameter(&mut self, value: Value, parameter: Value) -> Value {
        self.like_first(
            "set_inactive_to_parameter",
            Op::Intrinsic(Intrinsic::SetInactiveChainArg),
            [value, parameter],
        )
    }

    /// Makes the lanes of `mask` the active ones, from the start of the current block on.
    pub fn init_exec(&mut self, mask: u64) {
        self.record("init_exec", |f| {
            let mask = f.function.const_int(ir::Type::I64, mask);
            f.intrinsic(Intrinsic::InitExec, ir::Type::VOID, &[mask])
        });
    }

    /// As [`init_exec`](Self::init_exec), with as many lanes as the seven bits at `offset` of `input` say. That is
    /// an `i32` parameter of a shader that is in an SGPR.
    pub fn init_exec_from_input(&mut self, input: Value, offset: u32) {
        self.record("init_exec_from_input", |f| {
            if offset >= 32 {
                return Err(Error::invalid("the offset must be less than 32"));
            }
            let operands = [f.value(input)?, f.immediate(offset)];
            f.intrinsic(Intrinsic::InitExecFromInput, ir::Type::VOID, &operands)
        });
    }
}
