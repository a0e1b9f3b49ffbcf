//! Prepares each function of each file in `cases/`, and compares the result with the snapshot beside it.
//!
//! A file starts with `; -O0` or `; -O2`, and perhaps `until PASS`. Internal functions are only inlined.
//! `INSTA_UPDATE=always` refreshes the snapshots.

use std::fmt::Write;
use std::path::Path;

use wavelift_ir::Module;
use wavelift_opt::{Level, Optimizer, Prepared};
use wavelift_text::print_function;

use crate::{guarantees, prepare, read};

/// The text of a function, with what the analyses say in comments.
fn annotate(module: &Module, prepared: Prepared) -> String {
    let function = prepared.function();
    let (mut blocks, mut insts) =
        (function.blocks(), function.blocks().flat_map(|block| function.insts(block)));
    let mut text = String::new();
    for line in print_function(module, function).lines() {
        let comment = match line {
            _ if line.starts_with("  ") && prepared.is_divergent(*insts.next().unwrap()) => " ; divergent",
            _ if line.ends_with(':') && prepared.divergent_loop(blocks.next().unwrap()).is_some() => {
                " ; in a divergent loop"
            }
            _ => "",
        };
        writeln!(text, "{line}{comment}").unwrap();
    }
    text
}

fn run(source: &str) -> String {
    let (level, last) = match source.lines().next().unwrap().split(' ').collect::<Vec<_>>()[..] {
        [";", level] => (level, None),
        [";", level, "until", pass] => (level, Some(pass)),
        _ => panic!("the first line must give the level"),
    };
    let level = if level == "-O0" { Level::O0 } else { Level::O2 };
    assert!(last.is_none_or(|last| Optimizer::pass_names(level).any(|name| name == last)));
    let (module, mut optimizer) = (read(source), Optimizer::default());
    let functions = module.functions.iter().filter(|(_, it)| !it.is_declaration() && !it.linkage.is_local());
    let results = functions.map(|(id, _)| match prepare(&mut optimizer, &module, id, level, last) {
        Ok(Some(prepared)) => {
            guarantees::check(prepared);
            annotate(&module, prepared)
        }
        Ok(None) => print_function(&module, optimizer.function()),
        Err(error) => format!("error: {error}\n"),
    });
    results.collect()
}

#[test]
fn files_match_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opt/cases");
    let paths = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")) {
        let output = run(&std::fs::read_to_string(&path).unwrap());
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), output);
        });
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn inlining_that_doubles_at_each_level_is_refused() {
    let mut text = "define void @f0() { ret void }\n".to_owned();
    for level in 1..=40 {
        let call = format!("call void @f{}()\n", level - 1);
        writeln!(text, "define void @f{level}() alwaysinline {{ {call} {call} ret void }}").unwrap();
    }
    let module = read(&text);
    let top = module.find_function("f40").unwrap();
    let error = prepare(&mut Optimizer::default(), &module, top, Level::O0, None).err().unwrap();
    assert!(error.message().contains("inlining would add more than"), "{error}");
}

/// The search for joins gives up on this, and must not miss the ones that it never got to.
#[test]
fn a_long_ladder_of_branches_keeps_its_last_join() {
    const RUNGS: usize = 1000;
    let mut text = "define i32 @ladder(i1 %c, i1 %d) { entry: br label %b0\n".to_owned();
    for rung in 0..RUNGS {
        writeln!(text, "b{rung}: br i1 %c, label %b{}, label %b{}", rung + 1, RUNGS.min(rung + 2)).unwrap();
    }
    writeln!(text, "b{RUNGS}: br i1 %d, label %arm, label %join\n arm: br label %join").unwrap();
    writeln!(text, "join: %x = phi i32 [ 1, %b{RUNGS} ], [ 2, %arm ]\n ret i32 %x }}").unwrap();
    let (module, mut optimizer) = (read(&text), Optimizer::default());
    let ladder = module.find_function("ladder").unwrap();
    let prepared = prepare(&mut optimizer, &module, ladder, Level::O0, None).unwrap().unwrap();
    let join = prepared.function().blocks().next_back().unwrap();
    assert!(prepared.is_divergent(prepared.function().phis(join)[0]));
}
