//! How long instructions take. The unit is the time in which a wave issues one.

use wavelift_isa::{Features, Flags, Info, Kind, Opcode, Target, Type, Unit};

/// What decides the time from issue until a result can be read.
#[derive(Clone, Copy)]
enum Speed {
    Scalar,
    Vector,
    Compare,
    Multiply,
    Transcendental,
    Double,
    ScalarLoad,
    Lds,
    Memory,
    Matrix,
}

/// The latency of each speed but the last. A wave issues only every fourth cycle, which hides most arithmetic.
const GCN: [u16; 9] = [1, 1, 1, 4, 4, 2, 12, 16, 100];
/// These need two instructions between a mask's writer and its reader.
const CDNA3: [u16; 9] = [1, 1, 3, 4, 4, 2, 12, 16, 100];
const RDNA: [u16; 9] = [2, 5, 5, 8, 10, 24, 32, 40, 320];

/// A region with no longer latency than this gains next to nothing from another order.
pub(super) const BRIEF: u16 = 4;

static SPEEDS: [Speed; Opcode::COUNT] = {
    let (mut speeds, mut index) = ([Speed::Scalar; Opcode::COUNT], 0);
    while index < Opcode::COUNT {
        speeds[index] = speed(Opcode::ALL[index]);
        index += 1;
    }
    speeds
};

const fn speed(opcode: Opcode) -> Speed {
    let info: &Info = opcode.info();
    let (first, last) = (info.defs().first(), info.defs().last());
    match info.unit() {
        Unit::Salu | Unit::Export => Speed::Scalar,
        Unit::Smem => Speed::ScalarLoad,
        Unit::Ds => Speed::Lds,
        Unit::Vmem => Speed::Memory,
        _ if info.has(Flags::MFMA) => Speed::Matrix,
        _ if info.has(Flags::WMMA) || matches!(first, Some(spec) if matches!(spec.ty, Type::F64)) => {
            Speed::Double
        }
        _ if info.has(Flags::TRANSCENDENTAL) => Speed::Transcendental,
        _ if matches!(opcode, Opcode::V_MUL_LO_U32 | Opcode::V_MUL_HI_U32 | Opcode::V_MAD_U64_U32) => {
            Speed::Multiply
        }
        _ if matches!(last, Some(spec) if matches!(spec.kind, Kind::LaneMask)) => Speed::Compare,
        _ => Speed::Vector,
    }
}

/// The latencies of one processor.
#[derive(Clone, Copy)]
pub(super) struct Timing<'a> {
    target: &'a Target,
    latencies: &'static [u16; 9],
}

impl<'a> Timing<'a> {
    pub fn new(target: &'a Target) -> Self {
        let tables = [(Features::GFX10_PLUS, &RDNA), (Features::CDNA3_PLUS, &CDNA3)];
        Self { target, latencies: tables.iter().find(|row| target.has(row.0)).map_or(&GCN, |row| row.1) }
    }

    /// The latency of the result of `opcode`. A pseudo instruction counts as a move, and a copy as nothing.
    #[inline]
    pub fn latency(self, opcode: wavelift_mir::Opcode) -> u16 {
        let wavelift_mir::Opcode::Target(opcode) = opcode else { return 0 };
        let opcode = Opcode::from_index(opcode).unwrap_or(Opcode::V_MOV_B32);
        let of_matrix = || self.target.mfma_passes(opcode) as u16 + 3;
        self.latencies.get(SPEEDS[opcode as usize] as usize).copied().unwrap_or_else(of_matrix)
    }
}
