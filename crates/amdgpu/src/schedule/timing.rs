//! How long instructions take. The unit is the time in which a wave issues one.

use wavelift_isa::{Features, Flags, Kind, Opcode, Target, Type, Unit};

/// The time from issue until a result can be read, for each kind of instruction.
struct Latencies {
    scalar: u16,
    vector: u16,
    transcendental: u16,
    double: u16,
    scalar_load: u16,
    lds: u16,
    memory: u16,
}

/// A wave issues only every fourth cycle, which hides most of the arithmetic.
const GCN: Latencies =
    Latencies { scalar: 1, vector: 1, transcendental: 4, double: 2, scalar_load: 12, lds: 16, memory: 100 };
const RDNA: Latencies =
    Latencies { scalar: 2, vector: 5, transcendental: 10, double: 24, scalar_load: 32, lds: 40, memory: 320 };

/// The latency of the result of `opcode`.
pub(super) fn latency(target: &Target, opcode: Opcode) -> u16 {
    let (info, table) = (opcode.info(), if target.has(Features::GFX10_PLUS) { &RDNA } else { &GCN });
    let gives_double = info.defs().iter().any(|spec| spec.ty == Type::F64);
    let gives_mask = info.defs().iter().any(|spec| spec.kind == Kind::LaneMask);
    match info.unit() {
        Unit::Salu | Unit::Export => table.scalar,
        Unit::Smem => table.scalar_load,
        Unit::Ds => table.lds,
        Unit::Vmem => table.memory,
        Unit::Valu if info.has(Flags::MFMA) => target.mfma_passes(opcode) as u16 + 3,
        Unit::Valu if info.has(Flags::WMMA) || gives_double => table.double,
        Unit::Valu if info.has(Flags::TRANSCENDENTAL) => table.transcendental,
        Unit::Valu
            if matches!(opcode, Opcode::V_MUL_LO_U32 | Opcode::V_MUL_HI_U32 | Opcode::V_MAD_U64_U32) =>
        {
            table.vector + 3
        }
        // These need two instructions between a mask's writer and its reader.
        Unit::Valu if target.has(Features::CDNA3_PLUS) && gives_mask => 3,
        Unit::Valu => table.vector,
    }
}
