//! Random functions under random limits, with the checker and the verifier as judges.

use wavelift_mir::{Bank, File, Function, Opcode, Operand, Phys, RegSet};
use wavelift_regalloc::{Allocator, Options};

use crate::options;
use crate::random::{self, Dice};
use crate::toy::{TOY, Toy};

/// `REGALLOC_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("REGALLOC_SEEDS").map_or(120, |count| count.parse().unwrap())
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
        options.costly =
            dice.pick(&[RegSet::EMPTY, RegSet::of(File::Vector, 8..16).with(File::Scalar, 12..20)]);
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
fn random_functions_are_swept_correctly() {
    let mut allocator = Allocator::default();
    // A sweep that gives up leaves the same code as a search.
    let (mut swept, mut with_scalar_spills, mut with_vector_spills) = (0, 0, 0);
    for seed in seeds().flat_map(|seed| 4 * seed..4 * (seed + 1)) {
        let (function, machine) = random::function(seed);
        if function.regs.values().any(|reg| reg.bank == Bank::WholeWave) {
            continue;
        }
        let mut dice = Dice(!seed);
        let (scalars, vectors) =
            dice.pick(&[(20, 256), (20, 64), (106, 24), (106, 32), (24, 128), (106, 256)]);
        let mut options = options(machine, scalars, vectors);
        options.accumulators = 256;
        if dice.one_in(3) {
            options.reserved = vec![Phys { file: File::Scalar, index: 4, size: 4 }];
            options.costly = RegSet::of(File::Vector, 8..16).with(File::Scalar, 12..20);
        }
        let [(_, searched), (usage, text)] = [false, true].map(|sweeps| {
            let (mut function, options) =
                (function.clone(), Options { sweeps, check: sweeps, ..options.clone() });
            let usage = allocator.allocate(&mut function, &machine, &options);
            let usage = usage.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            function.verify(&machine).unwrap();
            (usage, function.display(&machine).to_string())
        });
        if text != searched {
            swept += 1;
            with_scalar_spills += u32::from(usage.scalar_spills > 0);
            with_vector_spills += u32::from(usage.vector_spills > 0);
        }
    }
    assert!(swept > 120 && with_scalar_spills > 5 && with_vector_spills > 5);
}

#[test]
fn the_result_does_not_depend_on_earlier_functions() {
    let mut reused = Allocator::default();
    for seed in 0..30 {
        let (function, machine) = random::function(seed);
        let options = Options { check: false, sweeps: seed % 2 == 0, ..options(machine, 24, 32) };
        let [first, second] = [&mut reused, &mut Allocator::default()].map(|allocator| {
            let mut function = function.clone();
            (allocator.allocate(&mut function, &machine, &options), function.display(&machine).to_string())
        });
        assert_eq!(first, second);
    }
}

/// The most registers of a file that one instruction needs, with each operand padded to a power of two.
fn greatest_demand(function: &Function, machine: &Toy, file: File) -> u16 {
    let total = |operands: &[Operand]| -> u16 {
        let in_file = operands
            .iter()
            .filter(|&&operand| function.bank(operand).is_some_and(|bank| bank.file() == file));
        in_file.map(|operand| u16::from(operand.size().next_power_of_two())).sum()
    };
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    let demands = insts.filter(|&&inst| function[inst].opcode != Opcode::Phi).map(|&inst| {
        let (defs, uses) = (total(function.defs(inst)), total(function.uses(inst)));
        let constraints = function.constraints(machine, inst);
        if constraints.tied.is_some() || constraints.early_clobber != 0 {
            defs + uses
        } else {
            defs.max(uses)
        }
    });
    demands.max().unwrap_or(0)
}

#[test]
fn room_for_the_largest_instruction_is_enough() {
    let mut allocator = Allocator::default();
    for seed in seeds() {
        let (mut function, machine) = random::function(seed);
        let mut options = Options { sweeps: seed % 2 == 0, ..options(machine, 106, 256) };
        // The generator's physical operands take up to four of the lowest registers.
        let limit = |file| greatest_demand(&function, &machine, file).max(4);
        match seed % 3 {
            0 => options.scalars = limit(File::Scalar) + 3,
            1 => options.vectors = limit(File::Vector) + 4,
            _ => options.accumulators = limit(File::Accumulator),
        }
        allocator
            .allocate(&mut function, &machine, &options)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        function.verify(&machine).unwrap();
    }
}

/// One block in which values of many widths come and go, so that the free registers are scattered.
fn fragmenting(seed: u64) -> Function {
    let (mut dice, mut live) = (Dice(seed), Vec::new());
    let mut text = String::from("function fragmenting linear\nbb0:\n");
    for value in 0..200 {
        text += &format!("  %{value}:vector{} = op\n", dice.pick(&["", "", "", "2", "8", "16"]));
        live.push(value);
        if live.len() > 40 {
            text += &format!("  op %{}\n", live.swap_remove(dice.below(live.len())));
        }
    }
    Function::parse(&(text + "  end\n"), &TOY).unwrap()
}

#[test]
fn seeking_a_tighter_margin_spills_less() {
    let [first_fit, sought] = [false, true].map(|seeks_fewest_spills| {
        let options = Options { seeks_fewest_spills, ..options(TOY, 106, 128) };
        let spills = |seed| Allocator::default().allocate(&mut fragmenting(seed), &TOY, &options);
        (0..8).map(|seed| spills(seed).unwrap().vector_spills).sum::<u32>()
    });
    assert!(sought < first_fit, "{sought} against {first_fit}");
}
