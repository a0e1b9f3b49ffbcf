//! Tests of the reader and the printer.

mod builder;
mod errors;
mod llvm;
mod mutation;
mod reading;
mod repeats;

use proptest::test_runner::{Config, RngSeed};

/// A module that uses most of the grammar.
const EVERYTHING: &str = include_str!("everything.ll");

fn read(text: &str) -> wavelift_ir::Module {
    wavelift_text::read(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `text` as the printer writes it after reading it.
fn reprint(text: &str) -> String {
    wavelift_text::print(&read(text))
}

/// The same cases in every run, and `times` as many as usual.
fn seeded(times: u32) -> Config {
    let usual = Config::default();
    Config { cases: usual.cases * times, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..usual }
}
