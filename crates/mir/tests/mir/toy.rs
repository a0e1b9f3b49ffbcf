//! A machine with one opcode for each kind of constraint.

use wavelift_mir::{Constraints, File, Function, Inst, Machine, Phys};

pub const VCC: u16 = 106;
pub const EXEC: Phys = Phys { file: File::Special, index: 126, size: 1 };
pub const M0: Phys = Phys { file: File::Special, index: 125, size: 1 };

const OPCODES: [&str; 8] = ["op", "tied", "early", "tied_early", "make", "compare", "select", "invalid"];

#[derive(Clone, Copy)]
pub struct Toy {
    pub lanes: u32,
    pub even_vectors: bool,
}

pub const TOY: Toy = Toy { lanes: 32, even_vectors: false };

impl Machine for Toy {
    fn lanes(&self) -> u32 {
        self.lanes
    }

    fn alignment(&self, file: File, size: u8) -> u8 {
        size.next_power_of_two().min(if file == File::Scalar { 4 } else { 1 + u8::from(self.even_vectors) })
    }

    fn constraints(&self, opcode: u16) -> &'static Constraints {
        const NONE: Constraints = Constraints::NONE;
        match self.opcode_name(opcode) {
            "tied" => &Constraints { tied: Some(0), ..NONE },
            "early" => &Constraints { early_clobber: 0b11, ..NONE },
            "tied_early" => &Constraints { tied: Some(0), early_clobber: 0b110, ..NONE },
            "make" => &Constraints { rematerializable: true, ..NONE },
            "compare" => &Constraints { writes_flag: true, ..NONE },
            "select" => &Constraints { reads_flag: true, ..NONE },
            _ => &NONE,
        }
    }

    fn opcode_name(&self, opcode: u16) -> &'static str {
        OPCODES[usize::from(opcode)]
    }

    fn opcode_named(&self, name: &str) -> Option<u16> {
        OPCODES.iter().position(|&known| known == name).map(|index| index as u16)
    }

    fn named_registers(&self) -> &'static [(&'static str, Phys)] {
        &[("vcc", Phys { file: File::Scalar, index: VCC, size: 1 }), ("exec", EXEC), ("m0", M0)]
    }

    fn check(&self, function: &Function, inst: Inst) -> Result<(), String> {
        let invalid = self.opcode_named("invalid").map(wavelift_mir::Opcode::Target);
        if Some(function[inst].opcode) == invalid { Err("the machine objects".into()) } else { Ok(()) }
    }
}
