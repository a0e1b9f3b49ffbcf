//! Tests of the builder and the verifier.

mod any_order;
mod misuse;
mod variables;
mod verifier;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
