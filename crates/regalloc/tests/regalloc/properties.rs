//! Random functions under random limits, with the checker and the verifier as judges.

use wavelift_mir::{File, Phys};
use wavelift_regalloc::Allocator;

use crate::options;
use crate::random::{self, Dice};

/// `REGALLOC_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("REGALLOC_SEEDS").map_or(200, |count| count.parse().unwrap())
}

#[test]
fn random_functions_are_allocated_correctly() {
    // One allocator serves all, so that stale state would show.
    let mut allocator = Allocator::default();
    let (mut scalar_spills, mut vector_spills) = (0, 0);
    for seed in seeds() {
        let (mut function, machine) = random::function(seed);
        function.verify(&machine).unwrap();
        let mut dice = Dice(!seed);
        let mut options = options(machine, dice.pick(&[20, 24, 40, 106]), dice.pick(&[28, 32, 64, 256]));
        options.accumulators = dice.pick(&[16, 256]);
        options.preferred_vectors = dice.pick(&[None, Some(24)]);
        if dice.one_in(3) {
            options.reserved = vec![
                Phys { file: File::Scalar, index: 4, size: 4 },
                Phys { file: File::Vector, index: 27, size: 1 },
            ];
        }
        let usage = allocator
            .allocate(&mut function, &machine, &options)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        function.verify(&machine).unwrap();
        scalar_spills += usage.scalar_spills;
        vector_spills += usage.vector_spills;
    }
    assert!(scalar_spills > 0 && vector_spills > 0);
}

#[test]
fn the_result_does_not_depend_on_earlier_functions() {
    let mut reused = Allocator::default();
    for seed in 0..30 {
        let (function, machine) = random::function(seed);
        let options = wavelift_regalloc::Options { check: false, ..options(machine, 24, 32) };
        let [first, second] = [&mut reused, &mut Allocator::default()].map(|allocator| {
            let mut function = function.clone();
            (allocator.allocate(&mut function, &machine, &options), function.display(&machine).to_string())
        });
        assert_eq!(first, second);
    }
}
