//! Operands that wait for an address.

use wavelift_isa::Opcode::*;
use wavelift_isa::*;

use crate::{assembler, s, target, v};

/// Instructions with their text and their words on gfx1100.
fn cases() -> Vec<(Inst, &'static str, Vec<u32>)> {
    let add = |operand| Inst::new(S_ADD_U32, &[s(4), s(4), operand]);
    let symbol = |kind, addend| Operand::Symbol { index: 7, kind, addend };
    let difference = |high| Operand::LabelDifference { to: 1, from: 2, high };
    let added = || vec![0x8004_ff04, 0];
    vec![
        (Inst::new(S_BRANCH, &[Operand::Label(1)]), "s_branch .L1", vec![0xbfa0_0000]),
        (add(symbol(SymbolKind::Rel32Lo, 4)), "s_add_u32 s4, s4, symbol7@rel32@lo+4", added()),
        (add(symbol(SymbolKind::Rel32Hi, -4)), "s_add_u32 s4, s4, symbol7@rel32@hi-4", added()),
        (add(symbol(SymbolKind::GotPcRel32Lo, 4)), "s_add_u32 s4, s4, symbol7@gotpcrel32@lo+4", added()),
        (add(symbol(SymbolKind::GotPcRel32Hi, 12)), "s_add_u32 s4, s4, symbol7@gotpcrel32@hi+12", added()),
        (add(symbol(SymbolKind::Abs32Hi, 0)), "s_add_u32 s4, s4, symbol7@abs32@hi", added()),
        (add(difference(false)), "s_add_u32 s4, s4, (.L1-.L2)&4294967295", added()),
        (add(difference(true)), "s_add_u32 s4, s4, (.L1-.L2)>>32", added()),
        (
            Inst::new(V_MOV_B32, &[v(1), symbol(SymbolKind::Abs32Lo, 0)]).with_form(Form::Short),
            "v_mov_b32_e32 v1, symbol7@abs32@lo",
            vec![0x7e02_02ff, 0],
        ),
    ]
}

#[test]
fn the_fixup_names_the_last_word_and_the_operand() {
    let target = target("gfx1100");
    for (inst, text, words) in cases() {
        let mut out = vec![0xdead];
        let fixup = encode(&target, &inst, &mut out).unwrap();
        assert_eq!(fixup, Some(Fixup { word: words.len(), operand: *inst.uses().last().unwrap() }));
        assert_eq!(out[1..], words);
        assert_eq!(inst.size(&target) as usize, 4 * words.len());
        assert_eq!(inst.to_text(&target), text);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_leaves_the_same_gaps() {
    let (mut lines, words): (Vec<_>, Vec<_>) =
        cases().into_iter().map(|(_, text, words)| (text.to_owned(), Ok(words))).unzip();
    lines[0].insert_str(0, ".L1: .L2: ");
    assert_eq!(assembler::assemble(&target("gfx1100"), &lines), words);
}
