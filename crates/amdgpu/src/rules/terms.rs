//! The words that rules use besides generic operations.

use wavelift_mir::{File, Phys};

/// Stands for the descriptor of its scratch memory, on processors that need one.
pub(crate) const SCRATCH_DESCRIPTOR: Phys = Phys { file: File::Special, index: 0, size: 4 };

/// Instructions.
pub(super) mod inst {
    pub use wavelift_isa::Opcode::*;

    pub(crate) use crate::pseudo::Pseudo::*;
}

/// Predicates on the processor.
pub(super) mod on {
    use wavelift_isa::Features;

    use crate::Amdgpu;

    macro_rules! features {
        ($($name:ident: $features:ident,)*) => {
            $(pub fn $name(machine: &Amdgpu) -> bool {
                machine.has(Features::$features)
            })*
        };
    }

    features! {
        wave32: WAVE32,
        wave64: WAVE64,
        gfx8_plus: GFX8_PLUS,
        cdna4_plus: CDNA4_PLUS,
        gfx10_plus: GFX10_PLUS,
        gfx12_plus: GFX12_PLUS,
        before_gfx9: BEFORE_GFX9,
        before_gfx12: BEFORE_GFX12,
        fast_fma: FAST_FMA_F32,
        flat_for_global: FLAT_FOR_GLOBAL,
        buffer_for_global: BUFFER_FOR_GLOBAL,
        buffer_scratch: BUFFER_SCRATCH,
        scratch_instructions: ARCHITECTED_SCRATCH,
    }

    /// Whether every 16-bit operand can name either half of its register.
    pub fn either_half(machine: &Amdgpu) -> bool {
        machine.has(Features::generations(11, 11))
    }

    /// Whether there is SDWA whose sources may be SGPRs.
    pub fn sdwa(machine: &Amdgpu) -> bool {
        machine.has(Features::generations(9, 10))
    }
}

/// Conditions on the operation that is being selected.
pub(super) mod guard {
    use crate::rules::Probe;

    /// Nothing reads its result.
    pub fn unused(probe: &Probe) -> bool {
        probe.is_unused()
    }
}

/// Fixed operands.
pub(super) mod operand {
    use wavelift_isel::low_bits;
    use wavelift_mir::Operand;

    use crate::Amdgpu;

    pub fn off(_: &Amdgpu) -> Operand {
        Operand::Off
    }

    pub fn exec(machine: &Amdgpu) -> Operand {
        machine.exec()
    }

    pub fn all_lanes(machine: &Amdgpu) -> Operand {
        Operand::imm(low_bits(machine.target.lanes()))
    }

    pub fn log2_of_lanes(machine: &Amdgpu) -> Operand {
        machine.target.lanes().ilog2().into()
    }

    pub fn scratch_descriptor(_: &Amdgpu) -> Operand {
        super::SCRATCH_DESCRIPTOR.into()
    }
}

/// Patterns that need more than a shape.
pub(super) mod extract {
    use wavelift_ir::Flags;
    use wavelift_isel::BOTH_SIGNS;
    use wavelift_isel::rule::Head;
    use wavelift_mir::{Op, Operand, Ty};

    use crate::modifiers::pack_halves;
    use crate::rules::Probe;
    pub(in crate::rules) use crate::rules::address::*;

    pub type Parts = Option<[Operand; 3]>;

    fn only(holds: bool, part: Operand) -> Parts {
        holds.then_some([part; 3])
    }

    /// A constant, or a value in scalar registers.
    pub fn scalar(probe: &Probe, value: Operand) -> Parts {
        only(probe.is_scalar(value), value)
    }

    /// An unsigned integer of at most 24 bits.
    pub fn u24(probe: &Probe, value: Operand) -> Parts {
        only(probe.known(value, Ty::I32).bits() <= 24, value)
    }

    /// A signed integer of at most 24 bits.
    pub fn i24(probe: &Probe, value: Operand) -> Parts {
        only(probe.known(value, Ty::I32).signed_bits <= 24, value)
    }

    /// A constant amount that `v_lshl_add_u64` can shift by.
    pub fn at_most_4(_: &Probe, value: Operand) -> Parts {
        only(value.as_imm()? <= 4, value)
    }

    /// The dword that the halves of a packed operand come from, and the modifiers that pick and negate them.
    pub fn halves(probe: &Probe, value: Operand) -> Parts {
        let negated = probe.args_of(value, Op::Xor, Ty::I32).filter(|&[_, mask]| mask == BOTH_SIGNS.into());
        let (source, highs) = swizzle(probe, negated.map_or(value, |[inner, _]| inner));
        Some([source, pack_halves(highs, negated.is_some()).into(), Operand::Off])
    }

    /// The same for integers, which cannot be negated. A small constant in both halves becomes an inline one.
    pub fn shorts(probe: &Probe, value: Operand) -> Parts {
        let (source, highs) = match value.as_imm().map(|bits| [bits as i16, (bits >> 16) as i16]) {
            Some([low @ -16..=64, high]) if low == high => ((low as u32).into(), [false; 2]),
            _ => swizzle(probe, value),
        };
        Some([source, pack_halves(highs, false).into(), Operand::Off])
    }

    /// The dword that both halves of `value` come from, and whether each is its high half.
    fn swizzle(probe: &Probe, value: Operand) -> (Operand, [bool; 2]) {
        let half = |part: Operand| match probe.args_of(part, Op::LShr, Ty::I32) {
            Some([whole, amount]) if amount == 16.into() => (whole, true),
            _ => (part, false),
        };
        match probe.args_of(value, Op::Pack, Ty::I32).map(|parts| parts.map(half)) {
            Some([(source, low), (other, high)]) if source == other => (source, [low, high]),
            _ => (value, [false, true]),
        }
    }

    /// The exponent of a constant that is one more than a power of two.
    pub fn power_plus_one(_: &Probe, value: Operand) -> Parts {
        let power = value.as_imm()?.checked_sub(1).filter(|power| power.is_power_of_two())?;
        Some([power.ilog2().into(); 3])
    }

    /// The opposite of a `Bool`.
    pub fn not(probe: &Probe, value: Operand) -> Parts {
        let [inner, other] = probe.args_of(value, Op::Xor, Ty::Bool)?;
        only(other.as_imm().is_some(), inner)
    }

    /// The factors of a product that may be fused with the sum that is being selected.
    pub fn product(probe: &Probe, value: Operand) -> Parts {
        let Head::Op(_, ty) = probe.root.head else { return None };
        let node = probe.node_of(value, Op::FMul, ty)?;
        let may_fuse = (probe.flags() & node.flags).contains(Flags::CONTRACT);
        (may_fuse
            && probe.is_foldable(value)
            && probe.is_scalar(value) == probe.is_scalar(probe.root.defs[0]))
        .then(|| [node.args[0], node.args[1], Operand::Off])
    }
}
