//! The decoder on words that the encoder did not make.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavelift_isa::*;

use crate::{samples, target};

fn words_of(target: &Target, item: &Decoded) -> Option<Vec<u32>> {
    let mut words = Vec::new();
    match item {
        Decoded::Single(inst) => encode(target, inst, &mut words).ok()?,
        Decoded::Dual(pair) => pair.encode(target, &mut words).ok()?,
    };
    Some(words)
}

/// Flips each bit of each operation's plain words. Whatever still decodes must print, and if it is valid
/// must mean the same after another trip through the encoder.
#[test]
fn a_flipped_bit_gives_an_error_or_a_stable_instruction() {
    for name in ["gfx700", "gfx803", "gfx950", "gfx1030", "gfx1150", "gfx1200"] {
        let target = target(name);
        let decoder = Decoder::new(&target);
        let supported = Opcode::ALL.iter().filter(|&&opcode| target.supports(opcode));
        let singles = supported.map(|&opcode| {
            let mut inst = samples::plain(&target, opcode, Form::Long);
            if (opcode as u16).is_multiple_of(2) {
                shrink(&target, &mut inst);
            }
            Decoded::Single(inst)
        });
        for item in singles.chain(samples::duals(&target).into_iter().step_by(7).map(Decoded::Dual)) {
            let original = words_of(&target, &item).unwrap();
            for bit in 0..32 * original.len() {
                let mut words = [original.as_slice(), &[0x0706_0504; 2]].concat();
                words[bit / 32] ^= 1 << (bit % 32);
                let Ok((decoded, _)) = decoder.decode(&words) else { continue };
                if let Decoded::Single(inst) = decoded {
                    assert!(!inst.to_text(&target).is_empty());
                }
                if let Some(again) = words_of(&target, &decoded) {
                    assert_eq!(decoder.decode(&again), Ok((decoded, again.len())), "{name}: {words:08x?}");
                }
            }
        }
    }
}

#[test]
fn errors_say_what_is_wrong() {
    let decoder = Decoder::new(&target("gfx1100"));
    assert_eq!(decoder.decode(&[]), Err(DecodeError::Truncated));
    // v_mov_b32 without its literal.
    assert_eq!(decoder.decode(&[0x7e00_02ff]), Err(DecodeError::Truncated));
    // No format begins so.
    assert_eq!(decoder.decode(&[0xfc00_0000, 0]), Err(DecodeError::UnknownOpcode(0xfc00_0000)));
    // buffer_load_b32 with tfe.
    assert_eq!(decoder.decode(&[0xe050_0000, 1 << 21]), Err(DecodeError::BadField(Opcode::BUFFER_LOAD_B32)));
}

#[test]
fn the_scope_that_llvm_gives_a_write_back_on_gfx90a_is_dropped() {
    let write_back = Decoded::Single(Inst::new(Opcode::BUFFER_WBL2, &[]));
    assert_eq!(Decoder::new(&target("gfx90a")).decode(&[0xe0a0_c000, 0]), Ok((write_back, 2)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_words_never_read_past_the_end(
        processor in prop::sample::select(Processor::ALL),
        words in prop::collection::vec(any::<u32>(), 2000),
    ) {
        let target = Target::new(processor);
        let decoder = Decoder::new(&target);
        for start in 0..words.len() {
            if let Ok((item, len)) = decoder.decode(&words[start..]) {
                prop_assert_eq!(decoder.decode(&words[start..start + len]), Ok((item, len)));
                prop_assert_eq!(decoder.decode(&words[start..start + len - 1]), Err(DecodeError::Truncated));
                prop_assert!(words_of(&target, &item).is_none_or(|again| again.len() <= len), "{item:?}");
            }
        }
    }
}
