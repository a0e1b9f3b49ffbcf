//! A prepared kernel has the promised shape, and a wave that runs it computes what each lane would alone.

use proptest::test_runner::{RngAlgorithm, TestRng};
use wavelift_opt::{Level, Optimizer};

use crate::programs::Writer;
use crate::{guarantees, prepare, read, wave};

/// Prints the program if its checks fail.
struct Report<'a>(&'a str);

impl Drop for Report<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

/// `PROPTEST_CASES` asks for a longer run.
#[test]
fn random_kernels_keep_their_meaning() {
    let cases = std::env::var("PROPTEST_CASES").map_or(500, |cases| cases.parse().unwrap());
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut optimizer = Optimizer::default();
    let mut finished = 0;
    for _ in 0..cases {
        let text = Writer::kernel(&mut rng);
        let _report = Report(&text);
        let module = read(&text);
        let kernel = module.find_function("test").unwrap();
        let expected = wave::run_alone(&module.functions[kernel]);
        finished += u32::from(expected.is_some());
        for level in [Level::O0, Level::O2] {
            let prepared = prepare(&mut optimizer, &module, kernel, level, None).unwrap().unwrap();
            guarantees::check(prepared);
            if let Some(expected) = &expected {
                wave::assert_same(&wave::run_together(prepared).expect("the wave ends"), expected);
            }
        }
    }
    assert!(finished > cases / 2, "only {finished} kernels ran to their end");
}
