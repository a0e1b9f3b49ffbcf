//! Each file in `cases` holds limits, a function, and below a rule what it becomes. `BLESS=1` rewrites that.

use std::fs;

use wavelift_mir::Function;
use wavelift_regalloc::Allocator;

use crate::options;
use crate::toy::TOY;

const RULE: &str = "; ---\n";

fn allocate(input: &str) -> String {
    let setting = |name: &str| input.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    let mut options = options(TOY, setting("scalars=").unwrap_or(106), setting("vectors=").unwrap_or(256));
    options.preferred_vectors = setting("preferred=");
    let mut function = Function::parse(input, &TOY).unwrap();
    function.verify(&TOY).unwrap();
    match Allocator::default().allocate(&mut function, &TOY, &options) {
        Ok(usage) => {
            function.verify(&TOY).unwrap();
            format!("{}; {} scalars, {} vectors\n", function.display(&TOY), usage.scalars, usage.vectors)
        }
        Err(error) => format!("; {error}\n"),
    }
}

#[test]
fn cases_give_what_their_files_say() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regalloc/cases")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let (input, expected) = text.split_once(RULE).unwrap_or((&text, ""));
        let actual = allocate(input);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, [input, RULE, &actual].concat()).unwrap();
        } else {
            assert_eq!(actual, expected, "{}", path.display());
        }
    }
}
