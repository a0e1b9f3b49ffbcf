//! Work across the lanes of a wave, against what plain Rust makes of the same lanes.

use wavelift::{
    Axis, Dpp, ErrorKind, FunctionBuilder, IntCmp, Module, SourceRow, Swizzle, Type, Value, WaveOp,
};

use crate::support::{
    Setup, bytes_of_u64s, parse, random_numbers, setups, setups_at_both_levels, suite, u64s,
};

const UNTOUCHED: u64 = 0x5555_5555_5555_5555;
/// Every lane, and a scattering without the first and the last.
const MASKS: [u64; 2] = [u64::MAX, 0x6d3b_f0e7_5cb9_76da];
const BOTH_SIZES: &[&str] = &["gfx900", "gfx1100"];

/// One wave, as an operation finds it.
struct Wave {
    size: usize,
    mask: u64,
    values: Vec<u64>,
}

impl Wave {
    fn active(&self) -> impl Iterator<Item = usize> {
        (0..self.size).filter(|lane| self.mask >> lane & 1 != 0)
    }

    fn read(&self, lane: usize) -> Option<u64> {
        (lane < self.size && self.mask >> lane & 1 != 0).then(|| self.values[lane])
    }

    fn first(&self) -> u64 {
        self.values[self.mask.trailing_zeros() as usize]
    }

    fn ballot(&self, holds: impl Fn(u64) -> bool) -> u64 {
        self.active().filter(|&lane| holds(self.values[lane])).map(|lane| 1 << lane).sum()
    }
}

/// Runs `k(input, output, mask)`, which writes a result for each lane in the mask.
#[track_caller]
fn check(setups: impl Iterator<Item = Setup>, module: &Module, expected: impl Fn(&Wave, usize) -> u64) {
    for setup in setups {
        let compiled = setup.compile(module);
        let size = if setup.name.len() == "gfx1100".len() { 32 } else { 64 };
        for mask in MASKS {
            let wave = Wave { size, mask, values: random_numbers(3).take(size).collect() };
            let (mut input, mut output) =
                (bytes_of_u64s(wave.values.clone()), bytes_of_u64s(vec![UNTOUCHED; size]));
            compiled.run((1, size as u32), &mut [&mut input, &mut output], &[&mask.to_le_bytes()]);
            let wanted: Vec<_> =
                (0..size).map(|lane| wave.read(lane).map_or(UNTOUCHED, |_| expected(&wave, lane))).collect();
            assert_eq!(u64s(&output), wanted, "{setup}, lanes {mask:#x}");
        }
    }
}

/// A kernel in which the lanes of a mask put their `i64` through `body`.
fn built(body: impl FnOnce(&mut FunctionBuilder, Value) -> Value) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::I64]);
    let ([input, output, mask], id) = (f.params(), f.local_id(Axis::X));
    let [from, to] = [input, output].map(|base| f.element(Type::I64, base, id));
    let is_active = f.inverse_ballot(mask);
    f.if_then(is_active, |f| {
        let x = f.load(Type::I64, from);
        let result = body(f, x);
        let result = f.zext(result, Type::I64);
        f.store(result, to);
    });
    f.finish().unwrap();
    // What the builder makes must survive as text.
    parse(&wavelift::print(&module))
}

/// The same as text. `body` makes the `i64` `%r` from `%x`, its low half `%w` and `%mask`.
fn written(body: &str) -> Module {
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %mask) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %on = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask)
          br i1 %on, label %body, label %end
        body:
          %from = getelementptr i64, ptr addrspace(1) %in, i32 %id
          %to = getelementptr i64, ptr addrspace(1) %out, i32 %id
          %x = load i64, ptr addrspace(1) %from
          %w = trunc i64 %x to i32
          {body}
          store i64 %r, ptr addrspace(1) %to
          br label %end
        end:
          ret void
        }}"
    ))
}

fn low(value: u64) -> u64 {
    value & 0xffff_ffff
}

fn join(f: &mut FunctionBuilder, (low, high): (Value, Value)) -> Value {
    let (low, high, shift) = (f.zext(low, Type::I64), f.zext(high, Type::I64), f.const_int(Type::I64, 32));
    let high = f.shl(high, shift);
    f.or(low, high)
}

type Combine = fn(u64, u64) -> u64;
type Collective = fn(&mut FunctionBuilder, WaveOp, Value) -> Value;
/// Whether the first lane counts for the second.
type Counts = fn(usize, usize) -> bool;
/// The lane that a lane reads.
type Source = fn(usize) -> Option<usize>;

/// Checks the reduction and both scans, on what `prepare` makes of each value. `model` does the same in Rust.
fn check_collectives(
    targets: &[&'static str],
    op: WaveOp,
    (prepare, finish): (
        impl Fn(&mut FunctionBuilder, Value) -> Value,
        impl Fn(&mut FunctionBuilder, Value) -> Value,
    ),
    (model, combine, identity): (fn(u64) -> u64, Combine, u64),
) {
    let kinds: [(Collective, Counts); 3] = [
        (|f, op, x| f.wave_reduce(op, x), |_, _| true),
        (|f, op, x| f.wave_inclusive_scan(op, x), |other, lane| other <= lane),
        (|f, op, x| f.wave_exclusive_scan(op, x), |other, lane| other < lane),
    ];
    for (build, counts) in kinds {
        let module = built(|f, x| {
            let x = prepare(f, x);
            let result = build(f, op, x);
            finish(f, result)
        });
        check(targets.iter().map(|name| Setup::new(name)), &module, |wave, lane| {
            wave.active()
                .filter(|&other| counts(other, lane))
                .map(|other| model(wave.values[other]))
                .reduce(combine)
                .unwrap_or(identity)
        });
    }
}

suite! {
    fn masks_and_single_lanes() {
        let module = built(|f, x| {
            let (zero, lane) = (f.const_int(Type::I64, 0), f.const_int(Type::I32, 9));
            let negative = f.icmp(IntCmp::Slt, x, zero);
            let (mask, first) = (f.ballot(negative), f.read_first_lane(x));
            let counts = (f.lanes_below(mask), f.wave_size());
            let (counts, written) = (join(f, counts), f.write_lane(first, lane, x));
            f.wave_barrier();
            f.xor(counts, written)
        });
        check(setups_at_both_levels(&["gfx600", "gfx1100", "gfx1200/64"]), &module, |wave, lane| {
            let below = wave.ballot(|x| x >> 63 != 0) & ((1 << lane) - 1);
            let written = if lane == 9 { wave.first() } else { wave.values[lane] };
            (u64::from(below.count_ones()) | (wave.size as u64) << 32) ^ written
        });
    }

    fn comparisons_give_masks() {
        let module = written(
            "%f = bitcast i32 %w to float
            %a = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %w, i32 1000000000, i32 38)
            %b = call i64 @llvm.amdgcn.fcmp.i64.f32(float %f, float 1.0, i32 4)
            %r = sub i64 %a, %b",
        );
        check(setups_at_both_levels(BOTH_SIZES), &module, |wave, _| {
            let greater = wave.ballot(|x| x as i32 > 1_000_000_000);
            greater.wrapping_sub(wave.ballot(|x| f32::from_bits(x as u32) < 1.0))
        });
    }

    fn operations_on_the_bits_of_masks() {
        let module = written(
            "%first = call i64 @llvm.amdgcn.readfirstlane(i64 %x)
            %sparse = and i64 %first, u0x1020040810002041
            %half = trunc i64 %sparse to i32
            %a = call i64 @llvm.amdgcn.s.wqm.i64(i64 %sparse)
            %b = call i64 @llvm.amdgcn.s.quadmask.i64(i64 %a)
            %c = call i32 @llvm.amdgcn.s.wqm.i32(i32 %half)
            %d = call i32 @llvm.amdgcn.s.quadmask.i32(i32 %c)
            %e = call i64 @llvm.amdgcn.s.bitreplicate(i32 %d)
            %shifted = shl i64 %e, 32
            %r = or i64 %shifted, %b",
        );
        check(setups(&["gfx900"]), &module, |wave, _| {
            let quads = (0..16).filter(|quad| (wave.first() & 0x1020_0408_1000_2041) >> (4 * quad) & 15 != 0);
            quads.map(|quad| 1 << quad | if quad < 8 { 3 << (32 + 2 * quad) } else { 0 }).sum()
        });
    }

    fn shuffles_reach_every_lane_on_every_processor() {
        // Lanes 1, 7, 33 and 39 are active in both masks.
        let module = written(
            "%size = call i32 @llvm.amdgcn.wavefrontsize()
            %last = sub i32 %size, 1
            %choice = and i32 %w, 32
            %odd = trunc i32 %w to i1
            %base = select i1 %odd, i32 1, i32 7
            %any = or i32 %choice, %base
            %lane = and i32 %any, %last
            %a = call i64 @llvm.amdgcn.wave.shuffle(i64 %x, i32 %lane)
            %b = call i64 @llvm.amdgcn.wave.shuffle(i64 %x, i32 3)
            %r = add i64 %a, %b",
        );
        check(setups(&["gfx600", "gfx803", "gfx1030", "gfx1100/64", "gfx1200/64"]), &module, |wave, lane| {
            let x = wave.values[lane] as usize;
            wave.values[(x & 32 | if x & 1 != 0 { 1 } else { 7 }) % wave.size].wrapping_add(wave.values[3])
        });
    }

    fn dpp_keeps_the_old_value_where_there_is_no_source() {
        let patterns: [(Dpp, &[&str], Source); 6] = [
            (Dpp::Quad([1, 3, 0, 0]), BOTH_SIZES, |lane| Some(lane & !3 | [1, 3, 0, 0][lane % 4])),
            (Dpp::RowShiftRight(3), &["gfx803", "gfx1200/64"], |lane| (lane % 16 >= 3).then(|| lane - 3)),
            (Dpp::RowMirror, &["gfx942"], |lane| Some(lane ^ 15)),
            (Dpp::WaveShiftLeft, &["gfx900"], |lane| Some(lane + 1)),
            (Dpp::RowXor(5), &["gfx1010"], |lane| Some(lane ^ 5)),
            (Dpp::RowShare(6), &["gfx90a"], |lane| Some(lane & !15 | 6)),
        ];
        for (pattern, targets, source) in patterns {
            let module = built(|f, x| {
                let old = f.const_int(Type::I64, 0x1234_5678_9abc);
                f.dpp_masked(old, x, pattern, 0b1011, 0b1101)
            });
            check(setups(targets), &module, |wave, lane| {
                let is_written = lane / 16 != 2 && lane / 4 % 4 != 1;
                source(lane).filter(|_| is_written).and_then(|from| wave.read(from)).unwrap_or(0x1234_5678_9abc)
            });
        }
    }

    fn dpp_fills_with_zeros_on_any_type() {
        let module = written(
            "%narrow = trunc i64 %x to i48
            %v = bitcast i48 %narrow to <3 x half>
            %a = call <3 x half> @llvm.amdgcn.update.dpp(<3 x half> poison, <3 x half> %v, i32 257, i32 15, i32 15, i1 true)
            %bits = bitcast <3 x half> %a to i48
            %wide = zext i48 %bits to i64
            %b = call i64 @llvm.amdgcn.mov.dpp.i64(i64 %x, i32 257, i32 15, i32 15, i1 true)
            %r = add i64 %wide, %b",
        );
        check(setups(BOTH_SIZES), &module, |wave, lane| {
            let next = wave.read(lane + 1).filter(|_| lane % 16 != 15).unwrap_or(0);
            (next & 0xffff_ffff_ffff).wrapping_add(next)
        });
    }

    fn groups_of_eight_and_rows() {
        const SOURCES: u64 = 0x1d3f_0972_c4e6_5ab8;
        let module = built(|f, x| f.dpp8(x, [7, 0, 0, 3, 2, 6, 5, 1]));
        check(setups(&["gfx1010", "gfx1200"]), &module, |wave, lane| {
            wave.read(lane & !7 | [7, 0, 0, 3, 2, 6, 5, 1][lane % 8]).unwrap_or(0)
        });
        for (row, across) in [(SourceRow::Same, 0), (SourceRow::Neighbor, 16)] {
            let module = built(|f, x| {
                let (old, sources) = (f.const_int(Type::I64, 7), f.const_int(Type::I64, SOURCES.into()));
                f.permute_row(old, x, row, sources)
            });
            check(setups(&["gfx1010", "gfx1100/64"]), &module, |wave, lane| {
                wave.read((lane & !15 ^ across) + (SOURCES >> (lane % 16 * 4) & 15) as usize).unwrap_or(7)
            });
            let module = built(|f, x| {
                let (old, word) = (f.const_int(Type::I32, 7), f.trunc(x, Type::I32));
                f.gather_row(old, word, row, word)
            });
            check(setups(&["gfx1200"]), &module, |wave, lane| {
                wave.read((lane & !15 ^ across) + wave.values[lane] as usize % 16).map_or(7, low)
            });
        }
    }

    fn halves_and_rows_change_places() {
        let in_full_wave = |setup: Setup, module: &Module, expected: &dyn Fn(&[u64], usize) -> u64| {
            let values: Vec<_> = random_numbers(5).take(64).collect();
            let (mut input, mut output) = (bytes_of_u64s(values.clone()), vec![0; 512]);
            setup.compile(module).run((1, 64), &mut [&mut input, &mut output], &[&[0xff; 8]]);
            assert_eq!(u64s(&output), (0..64).map(|lane| expected(&values, lane)).collect::<Vec<_>>(), "{setup}");
        };
        let module = built(|f, x| f.read_other_half(x));
        setups(&["gfx1100/64"]).for_each(|setup| in_full_wave(setup, &module, &|values, lane| values[lane ^ 32]));
        check(setups(&["gfx1100"]), &module, |wave, lane| wave.values[lane]);
        for size in [16, 32] {
            let module = built(|f, x| {
                let (a, b) = (f.trunc(x, Type::I32), f.lane_id());
                let swapped = if size == 16 { f.swap_rows(a, b) } else { f.swap_halves(a, b) };
                join(f, swapped)
            });
            let expected = |values: &[u64], lane: usize| match lane & size {
                0 => low(values[lane]) | values[lane + size] << 32,
                _ => (lane - size) as u64 | (lane as u64) << 32,
            };
            setups(&["gfx950"]).for_each(|setup| in_full_wave(setup, &module, &expected));
        }
    }

    fn swizzles_and_permutes() {
        let module = built(|f, x| {
            let pointer = f.inttoptr(x, Type::GLOBAL_PTR);
            let moved = f.swizzle(pointer, Swizzle::masks(0x1d, 2, 8));
            let (a, b) = (f.ptrtoint(moved, Type::I64), f.swizzle(x, Swizzle::quad([2, 2, 1, 0])));
            f.xor(a, b)
        });
        check(setups(&["gfx600", "gfx1200"]), &module, |wave, lane| {
            let [a, b] = [(lane & 0x3d | 2) ^ 8, lane & !3 | [2, 2, 1, 0][lane % 4]].map(|from| wave.read(from));
            a.unwrap_or(0) ^ b.unwrap_or(0)
        });
        let module = built(|f, x| {
            let (lane, [three, four]) = (f.lane_id(), [3, 4].map(|n| f.const_int(Type::I32, n)));
            let (word, later) = (f.trunc(x, Type::I32), f.add(lane, three));
            let address = f.mul(later, four);
            let both = (f.permute(word, address), f.backward_permute(word, address));
            join(f, both)
        });
        check(setups(&["gfx803", "gfx1100"]), &module, |wave, lane| {
            let [sent, fetched] = [wave.size - 3, 3].map(|by| wave.read((lane + by) % wave.size).map_or(0, low));
            sent | fetched << 32
        });
        let module = written("%a = call i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32 12, i32 %w)\n %r = zext i32 %a to i64");
        check(setups(&["gfx1200"]), &module, |wave, _| low(wave.values[3]));
    }
}

#[test]
fn integers_are_reduced_and_scanned() {
    fn signed(x: u64) -> i16 {
        x as i16
    }
    let operations: [(WaveOp, Combine, u64); 9] = [
        (WaveOp::Add, |a, b| (a + b) & 0xffff, 0),
        (WaveOp::Mul, |a, b| (a * b) & 0xffff, 1),
        (WaveOp::SMin, |a, b| std::cmp::min_by_key(a, b, |&x| signed(x)), 0x7fff),
        (WaveOp::SMax, |a, b| std::cmp::max_by_key(a, b, |&x| signed(x)), 0x8000),
        (WaveOp::UMin, u64::min, 0xffff),
        (WaveOp::UMax, u64::max, 0),
        (WaveOp::And, |a, b| a & b, 0xffff),
        (WaveOp::Or, |a, b| a | b, 0),
        (WaveOp::Xor, |a, b| a ^ b, 0),
    ];
    let odd_word = |f: &mut FunctionBuilder, x| {
        let (x, one) = (f.trunc(x, Type::I16), f.const_int(Type::I16, 1));
        f.or(x, one)
    };
    for (op, combine, identity) in operations {
        check_collectives(BOTH_SIZES, op, (odd_word, |_, x| x), (|x| x & 0xffff | 1, combine, identity));
    }
    check_collectives(
        &["gfx600", "gfx1100/64"],
        WaveOp::Add,
        (|_, x| x, |_, x| x),
        (|x| x, u64::wrapping_add, 0),
    );
    let to_bool = |f: &mut FunctionBuilder, x| f.trunc(x, Type::I1);
    check_collectives(BOTH_SIZES, WaveOp::Xor, (to_bool, |_, x| x), (|x| x & 1, |a, b| a ^ b, 0));
}

#[test]
fn floats_are_reduced_and_scanned() {
    macro_rules! on_floats {
        ($combine:expr) => {
            |a, b| $combine(f64::from_bits(a), f64::from_bits(b)).to_bits()
        };
    }
    let operations: [(WaveOp, Combine, f64); 4] = [
        (WaveOp::FAdd, on_floats!(|a: f64, b: f64| a + b), 0.0),
        (WaveOp::FMul, on_floats!(|a: f64, b: f64| a * b), 1.0),
        (WaveOp::FMin, on_floats!(f64::min), f64::INFINITY),
        (WaveOp::FMax, on_floats!(f64::max), f64::NEG_INFINITY),
    ];
    // Small powers of two of either sign, so that no order rounds.
    let power_of_two = |f: &mut FunctionBuilder, x| {
        let [kept, set] = [0x8030 << 48, 0x4000 << 48].map(|bits| f.const_int(Type::I64, bits));
        let x = f.and(x, kept);
        let x = f.or(x, set);
        f.bitcast(x, Type::F64)
    };
    let bits = |f: &mut FunctionBuilder, x| f.bitcast(x, Type::I64);
    for (op, combine, identity) in operations {
        let model = |x| x & 0x8030 << 48 | 0x4000 << 48;
        check_collectives(BOTH_SIZES, op, (power_of_two, bits), (model, combine, identity.to_bits()));
    }

    // Only the first lane of an exclusive scan may see the identity.
    let minus_zero = |f: &mut FunctionBuilder, _| f.const_float(Type::F64, -0.0);
    check_collectives(BOTH_SIZES, WaveOp::FAdd, (minus_zero, bits), (|_| 1 << 63, operations[0].1, 0));
}

#[test]
fn the_reduction_intrinsics_obey_every_strategy() {
    for strategy in 0..3 {
        let module = written(&format!(
            "%a = call i64 @llvm.amdgcn.wave.reduce.sub.i64(i64 %x, i32 {strategy})
            %b = call i64 @llvm.amdgcn.wave.reduce.max.i64(i64 %x, i32 {strategy})
            %byte = and i32 %w, 255
            %f = uitofp i32 %byte to float
            %sum = call float @llvm.amdgcn.wave.reduce.fsub.f32(float %f, i32 {strategy})
            %c = fptosi float %sum to i64
            %ab = xor i64 %a, %b
            %r = xor i64 %ab, %c"
        ));
        check(setups_at_both_levels(&["gfx1100"]), &module, |wave, _| {
            let values = || wave.active().map(|lane| wave.values[lane]);
            let largest = values().max_by_key(|&x| x as i64).unwrap();
            values().fold(0, u64::wrapping_sub)
                ^ largest
                ^ values().map(|x| x & 255).fold(0, u64::wrapping_sub)
        });
    }
}

#[test]
fn an_exchange_that_the_processor_lacks_is_refused_by_name() {
    let cases = [
        ("gfx700", "update.dpp", built(|f, x| f.dpp(x, x, Dpp::RowMirror))),
        ("gfx1030", "update.dpp", built(|f, x| f.dpp(x, x, Dpp::Broadcast15))),
        ("gfx900", "mov.dpp8", built(|f, x| f.dpp8(x, [0; 8]))),
        ("gfx1030", "permlane64", built(|f, x| f.read_other_half(x))),
    ];
    for (target, name, module) in cases {
        let error = Setup::new(target).try_compile(&module).err().unwrap();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(name), "{error}");
    }
}

#[test]
fn a_pattern_outside_its_group_is_a_misuse() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::I32]);
    let x = f.param(0);
    f.swizzle(x, Swizzle::quad([0, 1, 2, 4]));
    assert!(f.finish().unwrap_err().message().contains("outside its group"));
}
