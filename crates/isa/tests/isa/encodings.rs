//! Every row of the table against LLVM's assembler.
//!
//! `recorded/` holds what the assembler made of the samples, so that the comparison also runs without it.
//! Each line has an operation, the words of its plain sample, and a digest of the text and the words of all
//! its samples. `REFRESH=1 cargo test -p wavelift-isa -- --ignored` writes the files again.

use std::fmt::Write;
use std::path::PathBuf;

use wavelift_isa::*;

use crate::{assembler, samples, target};

/// One processor for each set of operations, and both wave sizes.
#[rustfmt::skip]
const TARGETS: [&str; 18] = [
    "gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950",
    "gfx1010", "gfx1012", "gfx1030", "gfx1030-w64",
    "gfx1100", "gfx1100-w64", "gfx1150", "gfx1200", "gfx1200-w64",
];

struct Sample {
    name: &'static str,
    text: String,
    words: Vec<u32>,
}

/// Encodes and prints every sample, and checks that its size is right and that it decodes to itself.
fn encode_samples(target: &Target) -> Vec<Sample> {
    let decoder = Decoder::new(target);
    let supported = Opcode::ALL.iter().copied().filter(|&opcode| target.supports(opcode));
    let singles = supported.flat_map(|opcode| samples::valid(target, opcode)).map(Decoded::Single);
    let all = singles.chain(samples::duals(target).into_iter().map(Decoded::Dual));
    all.map(|item| {
        let (mut text, mut words) = (String::new(), Vec::new());
        let (name, size) = match &item {
            Decoded::Single(inst) => {
                print(target, inst, &Numbered, &mut text);
                encode(target, inst, &mut words).unwrap();
                (inst.opcode.name(), inst.size(target))
            }
            Decoded::Dual(pair) => {
                pair.print(target, &Numbered, &mut text);
                pair.encode(target, &mut words).unwrap();
                ("dual", pair.size(target))
            }
        };
        assert_eq!(size as usize, 4 * words.len(), "{target}: {text}");
        assert_eq!(decoder.decode(&words), Ok((canonical(target, item), words.len())), "{target}: {text}");
        Sample { name, text, words }
    })
    .collect()
}

/// The decoder reads a scalar offset of NULL as absent, and before gfx10 knows little of an image's shape.
fn canonical(target: &Target, mut item: Decoded) -> Decoded {
    if let Decoded::Single(inst) = &mut item
        && let Control::Image(image) = &mut inst.modifiers.control
        && target.has(Features::BEFORE_GFX10)
    {
        image.dim = if image.dim.is_layered() { Dim::D1Array } else { Dim::D1 };
        let index = inst.info().position(Role::Address).unwrap();
        inst.operands[index] =
            inst.operands[index].reg().unwrap().resized(inst.operand_dwords(target, index)).into();
    }
    if let Decoded::Single(inst) = &mut item
        && let Some(index) = inst.info().position(Role::ScalarOffset)
        && inst.operands[index] == Reg::NULL.into()
    {
        inst.operands[index] = Operand::Off;
    }
    item
}

fn record(samples: &[Sample]) -> String {
    let mut out = String::new();
    for group in samples.chunk_by(|a, b| a.name == b.name) {
        let bytes = group
            .iter()
            .flat_map(|s| s.text.bytes().chain(s.words.iter().flat_map(|word| word.to_le_bytes())));
        let fnv1a =
            bytes.fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let words: String = group[0].words.iter().map(|word| format!(" {word:08x}")).collect();
        writeln!(out, "{}{words} #{fnv1a:08x}", group[0].name).unwrap();
    }
    out
}

fn record_path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/isa/recorded/{name}.txt"))
}

fn assert_recorded(name: &str, samples: &[Sample]) {
    let (ours, recorded) = (record(samples), std::fs::read_to_string(record_path(name)).unwrap());
    let difference = ours.lines().zip(recorded.lines()).find(|(ours, recorded)| ours != recorded);
    assert_eq!(difference, None, "{name}: see this file's first comment");
    assert_eq!(ours.lines().count(), recorded.lines().count(), "{name}");
}

#[test]
fn every_row_gives_the_recorded_bytes_and_decodes_to_itself() {
    for name in TARGETS {
        assert_recorded(name, &encode_samples(&target(name)));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_gives_our_bytes_from_our_text() {
    let mut failures = Vec::new();
    for name in TARGETS {
        let samples = encode_samples(&target(name));
        let lines: Vec<_> = samples.iter().map(|sample| sample.text.clone()).collect();
        let before = failures.len();
        for (Sample { text, words, .. }, theirs) in
            samples.iter().zip(assembler::assemble(&target(name), &lines))
        {
            if theirs.as_ref() != Ok(words) {
                failures.push(format!("{name}: {text} => ours {words:08x?}, theirs {theirs:08x?}"));
            }
        }
        if failures.len() == before {
            if std::env::var_os("REFRESH").is_some() {
                std::fs::write(record_path(name), record(&samples)).unwrap();
            }
            assert_recorded(name, &samples);
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// An operation's text on the processors that have it must, on one that lacks it, be rejected or be another
/// operation of the table: a mnemonic can have an alias, or change its meaning.
#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_rejects_what_a_processor_lacks() {
    let all: Vec<_> =
        Processor::ALL.iter().map(|&p| Target::new(p).with_wave_size(WaveSize::Wave64).unwrap()).collect();
    let plain_text = |target, opcode| samples::plain(target, opcode, Form::Long).to_text(target);
    let mut failures = Vec::new();
    for target in &all {
        let decoder = Decoder::new(target);
        let (mut opcodes, mut lines) = (Vec::new(), Vec::new());
        for &opcode in Opcode::ALL {
            let mut texts: Vec<_> = match target.supports(opcode) {
                true => vec![plain_text(target, opcode)],
                false => all.iter().filter(|t| t.supports(opcode)).map(|t| plain_text(t, opcode)).collect(),
            };
            texts.dedup();
            opcodes.extend(texts.iter().map(|_| opcode));
            lines.extend(texts);
        }
        for ((opcode, text), result) in
            opcodes.into_iter().zip(&lines).zip(assembler::assemble(target, &lines))
        {
            let decoded = result.as_ref().map(|words| decoder.decode(words));
            let right = match decoded {
                Ok(Ok((Decoded::Single(inst), _))) => (inst.opcode == opcode) == target.supports(opcode),
                Ok(_) => false,
                Err(_) => !target.supports(opcode),
            };
            if !right {
                failures.push(format!("{target}: {text} => {result:08x?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
