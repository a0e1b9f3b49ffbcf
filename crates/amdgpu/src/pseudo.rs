//! Instructions that stand for a sequence until registers have been assigned.

use wavelift_isa::Opcode as Isa;

/// A pseudo instruction. Its number follows those of the real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "rules name them beside real opcodes")]
#[repr(u16)]
pub(crate) enum Pseudo {
    /// The waits and cache operations of a fence.
    FENCE = Isa::COUNT as u16,
    /// `address =`: the stack pointer as a private address.
    STACK_TOP,
    /// `= address`: the reverse of `STACK_TOP`.
    SET_STACK_TOP,
    /// A barrier for the waves of a workgroup.
    BARRIER,
    /// Keeps code from moving across it, and emits nothing.
    WAVE_BARRIER,
    /// `d = value`, computed with helper lanes. This and the marks after it last only until the pass over modes.
    WQM,
    /// The same, if there are any.
    SOFT_WQM,
    /// `d = value`, computed in whole quads whatever lanes are active.
    STRICT_WQM,
    /// The same in the whole wave.
    STRICT_WWM,
    /// `d = value, inactive`.
    SET_INACTIVE,
    /// `mask =`: the lanes that are not helpers.
    LIVE_MASK,
    /// `= mask`: ends the lanes outside it.
    KILL,
    /// `= mask`: makes helpers of the lanes outside it.
    DEMOTE,
    /// `= mask`: the active lanes, from the start of the block on.
    INIT_EXEC,
    /// `= input, offset`: the same, from a number of lanes.
    INIT_EXEC_FROM_INPUT,
    /// `= live, mask`: later reads of `live` give `mask`. Only until EXEC is explicit.
    SET_LIVE_MASK,
    /// `= target`: starts the block that ends a wave with no lane left. With a target, it exports nothing to it.
    EARLY_EXIT,
    /// `d = old, value`: `v_mov_b32` with DPP.
    MOV_DPP,
    /// The same with DPP8.
    MOV_DPP8,
    /// `pair = pair`: `v_permlane16_swap_b32` on the two registers.
    SWAP_ROWS,
    /// The same for `v_permlane32_swap_b32`.
    SWAP_HALVES,
    /// `outputs = inputs`, with a contract: inline assembly, which emits nothing.
    ASSEMBLY,
    /// Stops the dispatch with an error.
    TRAP,
    /// Stops in the debugger, if there is one.
    DEBUG_TRAP,
    /// Ends the wave, with whatever lanes wait elsewhere.
    END_PROGRAM,
    /// `pair = global`: an address relative to the program counter.
    GLOBAL_ADDRESS,
    /// `pair = global`: the same for the global's slot in the global offset table.
    GOT_ADDRESS,
}

impl Pseudo {
    pub const ALL: &[(Self, &str)] = &[
        (Self::FENCE, "FENCE"),
        (Self::STACK_TOP, "STACK_TOP"),
        (Self::SET_STACK_TOP, "SET_STACK_TOP"),
        (Self::BARRIER, "BARRIER"),
        (Self::WAVE_BARRIER, "WAVE_BARRIER"),
        (Self::WQM, "WQM"),
        (Self::SOFT_WQM, "SOFT_WQM"),
        (Self::STRICT_WQM, "STRICT_WQM"),
        (Self::STRICT_WWM, "STRICT_WWM"),
        (Self::SET_INACTIVE, "SET_INACTIVE"),
        (Self::LIVE_MASK, "LIVE_MASK"),
        (Self::KILL, "KILL"),
        (Self::DEMOTE, "DEMOTE"),
        (Self::INIT_EXEC, "INIT_EXEC"),
        (Self::INIT_EXEC_FROM_INPUT, "INIT_EXEC_FROM_INPUT"),
        (Self::SET_LIVE_MASK, "SET_LIVE_MASK"),
        (Self::EARLY_EXIT, "EARLY_EXIT"),
        (Self::MOV_DPP, "MOV_DPP"),
        (Self::MOV_DPP8, "MOV_DPP8"),
        (Self::SWAP_ROWS, "SWAP_ROWS"),
        (Self::SWAP_HALVES, "SWAP_HALVES"),
        (Self::ASSEMBLY, "ASSEMBLY"),
        (Self::TRAP, "TRAP"),
        (Self::DEBUG_TRAP, "DEBUG_TRAP"),
        (Self::END_PROGRAM, "END_PROGRAM"),
        (Self::GLOBAL_ADDRESS, "GLOBAL_ADDRESS"),
        (Self::GOT_ADDRESS, "GOT_ADDRESS"),
    ];

    pub fn from_index(opcode: u16) -> Option<Self> {
        Self::ALL.get(usize::from(opcode).checked_sub(Isa::COUNT)?).map(|&(pseudo, _)| pseudo)
    }
}

impl From<Pseudo> for wavelift_mir::Opcode {
    fn from(pseudo: Pseudo) -> Self {
        Self::Target(pseudo as u16)
    }
}
