//! Compile speed in IR instructions a second: the whole pipeline, and selection alone.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use wavelift::inspect::Observer;
use wavelift::{Compiler, Module, OptLevel, Selector};
use wavelift_benches::{Kernel, kernels};

const SELECTORS: &[(&str, Selector)] = &[("global", Selector::Global), ("dag", Selector::Dag)];

/// The passes that take prepared IR to machine instructions.
const SELECTION: [&str; 3] = ["translate", "banks", "isel"];

fn compiler() -> Compiler {
    Compiler::new("gfx1100".parse().expect("a known processor"))
}

fn each_kernel(criterion: &mut Criterion, group: &str, mut measure: impl FnMut(&mut Group, &str, &Module)) {
    let mut group = criterion.benchmark_group(group);
    for Kernel { name, module } in kernels().expect("the kernels are valid") {
        group.throughput(Throughput::Elements(module.ir().instruction_count() as u64));
        measure(&mut group, name, &module);
    }
}

type Group<'a> = criterion::BenchmarkGroup<'a, criterion::measurement::WallTime>;

/// From a module to a code object with a warm compiler, and from text too.
fn pipeline(criterion: &mut Criterion) {
    each_kernel(criterion, "pipeline", |group, name, module| {
        for (label, level) in [("O0", OptLevel::O0), ("O2", OptLevel::O2)] {
            let mut compiler = compiler().with_opt_level(level);
            group.bench_function(BenchmarkId::new(name, label), |bencher| {
                bencher.iter(|| compiler.compile(black_box(module))?.code_object());
            });
        }
        let (text, mut compiler) = (wavelift::print(module), compiler());
        group.bench_function(BenchmarkId::new(name, "O2 from text"), |bencher| {
            bencher.iter(|| compiler.compile(&wavelift::parse(black_box(&text))?)?.code_object());
        });
    });
}

fn selection(criterion: &mut Criterion) {
    each_kernel(criterion, "selection", |group, name, module| {
        for &(label, selector) in SELECTORS {
            let mut compiler = compiler().with_selector(selector);
            group.bench_function(BenchmarkId::new(name, label), |bencher| {
                bencher.iter_custom(|runs| {
                    let mut observer = Observer::default();
                    observer.start_clock();
                    for _ in 0..runs {
                        observer.compile(&mut compiler, black_box(module)).expect("the kernel compiles");
                    }
                    observer
                        .times()
                        .iter()
                        .filter(|(pass, _)| SELECTION.contains(pass))
                        .map(|&(_, time)| time)
                        .sum()
                });
            });
        }
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = pipeline, selection
}
criterion_main!(benches);
