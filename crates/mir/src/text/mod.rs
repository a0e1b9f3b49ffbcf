//! The text form of machine IR, which prints and parses so that a pass can be tested alone.
//!
//! ```text
//! function scale linear
//! slot0: size 16 align 4
//! bb0: lanes bb1 bb3              ; the lanes' edges, once they differ from the terminator's
//!   %0:vector = copy v0
//!   %1:scalar2 = copy s[0:1]
//!   %2:mask.divergent = v_cmp_lt_u32 %0, %1[1]
//!   keep %2, bb1, bb2
//! bb1: lanes bb3
//!   %3:vector4 = global_load_b128 %0, %1 offset(-16) bits(0x2) memory(1 16 none system 0x0)
//!   %4:vector2 = collect %3[3], 0x3f800000
//!   ...
//! ```
//!
//! A definition gives its register's bank, its size unless that is one, and its divergence unless that is
//! the bank's usual one. The other operands are `off`, `undef`, slots, globals (`@2+16`) and named registers.
//! A generic operation is written as `Add.I32`, and an intrinsic by its name in the IR. A memory access lists
//! address space, alignment, ordering, scope and flags, and then the ordering of a failed compare-and-swap.
//! A contract is written as `pins(v0, off, s[4:5]) clobbers(v[0:39])`, and other lanes than the active ones as
//! `lanes(all)`. The first line may end in `init_whole_wave` and `dynamic_stack`, and `spends_mask` may follow a
//! block's label.

mod parse;
mod print;

pub use parse::ParseError;

use crate::{Bank, File, Lanes, Opcode, Stage, TokenKind};

const STAGES: [(&str, Stage); 4] = [
    ("generic", Stage::Generic),
    ("selected", Stage::Selected),
    ("linear", Stage::Linear),
    ("assigned", Stage::Assigned),
];

const BANKS: [(&str, Bank); 5] = [
    ("scalar", Bank::Scalar),
    ("mask", Bank::Mask),
    ("vector", Bank::Vector),
    ("accumulator", Bank::Accumulator),
    ("wholewave", Bank::WholeWave),
];

const FILES: [(&str, File); 4] =
    [("s", File::Scalar), ("v", File::Vector), ("a", File::Accumulator), ("special", File::Special)];

const OPCODES: &[(&str, Opcode)] = &[
    ("phi", Opcode::Phi),
    ("copy", Opcode::Copy),
    ("collect", Opcode::Collect),
    ("hold", Opcode::Hold),
    ("swap", Opcode::Swap),
    ("spill", Opcode::Spill),
    ("reload", Opcode::Reload),
    ("spill_to_lane", Opcode::SpillToLane),
    ("reload_from_lane", Opcode::ReloadFromLane),
    ("call", Opcode::Call),
    ("jump", Opcode::Jump),
    ("branch", Opcode::Branch),
    ("branch_flag", Opcode::BranchFlag),
    ("keep", Opcode::Keep),
    ("drop", Opcode::Drop),
    ("activate", Opcode::Activate),
    ("end", Opcode::End),
    ("return", Opcode::Return),
    ("tail_call", Opcode::TailCall),
    ("chain", Opcode::Chain),
];

const TOKEN_KINDS: [(&str, TokenKind); 3] = [
    ("convergence_entry", TokenKind::Entry),
    ("convergence_anchor", TokenKind::Anchor),
    ("convergence_loop", TokenKind::Loop),
];

const LANES: [(&str, Lanes); 2] = [("quads", Lanes::Quads), ("all", Lanes::All)];

/// The mark of a function that starts by switching every lane on.
const INIT_WHOLE_WAVE: &str = "init_whole_wave";

/// The mark of a function whose code moves the stack pointer.
const DYNAMIC_STACK: &str = "dynamic_stack";

/// The mark of a block whose closing `keep` is the last to read its mask.
const SPENDS_MASK: &str = "spends_mask";

/// The suffix of a scope that orders only its own address space.
const ONE_SPACE: &str = ".one";

fn name_in<T: PartialEq>(table: &[(&'static str, T)], item: T) -> &'static str {
    table.iter().find(|(_, other)| *other == item).map_or("?", |&(name, _)| name)
}

fn named_in<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|&&(other, _)| other == name).map(|&(_, item)| item)
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$' | '\\')
}
