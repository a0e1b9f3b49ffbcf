//! Damaged text is refused with a place, or else is a module that prints and reads back.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::EVERYTHING;

fn check(input: &[u8]) {
    match wavelift_text::read(input) {
        Ok(module) => _ = crate::read(&wavelift_text::print(&module)),
        Err(error) => assert!(error.position().is_some(), "{error}"),
    }
}

#[test]
fn every_prefix() {
    (0..EVERYTHING.len()).for_each(|len| check(&EVERYTHING.as_bytes()[..len]));
}

proptest! {
    #![proptest_config(crate::seeded(16))]

    #[test]
    fn changed_bytes(edits: [(Index, u8); 2]) {
        let mut input = EVERYTHING.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut input) = byte;
            check(&input);
        }
    }

    /// Copying a run of tokens over another gets past the syntax more often.
    #[test]
    fn changed_tokens(to: Index, from: Index, removed in 1..4usize, copied in 0..4usize) {
        let tokens: Vec<_> = EVERYTHING.split_inclusive([' ', ',', '(', ')', '\n']).collect();
        let run = |start: Index, len| tokens[start.index(tokens.len() - 4)..][..len].concat();
        let (old, new) = (run(to, removed), run(from, copied));
        check(EVERYTHING.replacen(&old, &new, 1).as_bytes());
        check(EVERYTHING.replace(&old, &new).as_bytes());
    }

    #[test]
    fn changed_types(old: Index, new: Index, line: Index) {
        const TYPES: [&str; 14] = [
            "i32", "i64", "i1", "i128", "float", "half", "ptr", "ptr addrspace(1)", "ptr addrspace(7)", "void",
            "token", "<2 x i32>", "<2 x ptr>", "%pair",
        ];
        let (old, new) = (*old.get(&TYPES), *new.get(&TYPES));
        let lines: Vec<_> = EVERYTHING.lines().filter(|line| line.contains(old)).collect();
        if !lines.is_empty() {
            let line = *line.get(&lines);
            check(EVERYTHING.replace(line, &line.replace(old, new)).as_bytes());
        }
    }
}
