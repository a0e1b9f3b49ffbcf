use wavelift_mir::{Function, Graph};

use crate::random::{self, Dice};
use crate::toy::TOY;

const EVERY_FORM: &str = r"function a\20b\5c.c generic
slot0: size 6 align 2
slot1: size 16 align 16
bb0:
  %0:vector.uniform, %2:scalar2 = copy v0, s[0:1]
  %3:mask.divergent, off = op %2[1], @2+16, @0-4, @1, slot1, undef, 0xffffffffffffffff, a7 bits(0x12)
  %4:vector4 = Load.B128 %2 offset(-16) memory(1 16 none system 0x0)
  %5:vector = CompareSwap.I32 %4[2:3], %0, 7 memory(3 4 acq_rel agent.one 0x2 monotonic)
  %6:vector = llvm.amdgcn.workitem.id.x
  op bits(0x1)
  m0, special3 = copy exec, vcc
  branch %3, bb1, bb2
bb1:
  jump bb2
bb2:
  %7:accumulator2 = phi %4[1:2], bb0, 0, bb1
  end
";

#[test]
fn every_form_prints_as_it_was_read() {
    let function = Function::parse(EVERY_FORM, &TOY).unwrap();
    assert_eq!(function.name, r"a b\.c");
    assert_eq!(function.frame_size(), 32);
    assert_eq!(function.display(&TOY).to_string(), EVERY_FORM);
    function.verify(&TOY).unwrap();
}

#[test]
fn random_functions_survive_a_round_trip() {
    for seed in 0..50 {
        let (function, machine) = random::function(seed);
        let text = function.display(&machine).to_string();
        let read = Function::parse(&text, &machine).unwrap();
        read.verify(&machine).unwrap();
        assert_eq!(read.display(&machine).to_string(), text);
        for block in function.blocks.keys() {
            assert_eq!(read.succs(Graph::Wave, block), function.succs(Graph::Wave, block));
        }
    }
}

#[test]
fn errors_give_their_place() {
    let cases = [
        ("  end", "2:3: expected a block"),
        ("bb1:", "2:1: expected the next block"),
        ("bb0:\n  jump bb1", "3:8: expected an operand"),
        ("bb0: lanes bb4", "2:12: expected a block that exists"),
        ("bb0:\n  frob 1", "3:3: expected an opcode"),
        ("bb0:\n  op %1", "3:7: expected a register that is defined"),
        ("bb0:\n  %1:vector0 = op", "3:6: expected a bank and size"),
        ("bb0:\n  %1:mask, %1:mask = op", "3:13: expected a register that is not defined yet"),
        ("bb0:\n  %4000000000:mask = op", "3:4: expected a register that is not defined yet"),
        ("bb0:\n  %1:vector2 = op %1[1:2]", "3:21: expected a range within the register"),
        ("bb0:\n  op s[3:1]", "3:8: expected a range of 1 to 255 dwords"),
        ("bb0:\n  op offset(4", "3:14: expected `)`"),
        ("bb0:\n  op 1 é ; comment", "3:8: expected the end of the line"),
        ("slot0: size 4 align 0", "2:21: expected a power of two"),
    ];
    for (body, expected) in cases {
        let error = Function::parse(&format!("function f linear\n{body}"), &TOY).unwrap_err();
        assert_eq!(error.to_string(), expected, "{body}");
    }
    assert_eq!(Function::parse("", &TOY).unwrap_err().to_string(), "1:1: expected `function`");
}

#[test]
fn damaged_text_is_refused_or_read_faithfully() {
    let mut dice = Dice(1);
    let alphabet: Vec<char> = "%@[]:=,-\\ \n0199é".chars().collect();
    for _ in 0..5000 {
        let mut text: Vec<char> = EVERY_FORM.chars().collect();
        let at = dice.below(text.len() - 8);
        text.splice(at..at + dice.below(8), (0..dice.below(4)).map(|_| dice.pick(&alphabet)));
        let text = String::from_iter(text);
        match Function::parse(&text, &TOY) {
            Err(error) => assert!(error.line <= text.lines().count()),
            Ok(function) => {
                let printed = function.display(&TOY).to_string();
                let again = Function::parse(&printed, &TOY).unwrap();
                assert_eq!(again.display(&TOY).to_string(), printed);
                assert_eq!(again.verify(&TOY), function.verify(&TOY));
            }
        }
    }
}

#[test]
fn marks_and_contracts_survive_printing_and_parsing() {
    let text = "function f linear init_whole_wave dynamic_stack
bb0:
  %0:vector = call @1, 7 pins(v0, off, s4) clobbers(s[0:29], v[0:39])
  return %0 pins(v0) clobbers()
";
    let function = Function::parse(text, &TOY).unwrap();
    assert!(function.inits_whole_wave && function.has_dynamic_stack);
    assert_eq!(function.display(&TOY).to_string(), text);
}
