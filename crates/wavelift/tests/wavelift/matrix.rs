//! The matrix cores, dot products and 8-bit floats, against plain arithmetic.

use std::fmt::Write;

use wavelift::{ErrorKind, Module};
use wavelift_ir::{Family, Intrinsic, Shape, Types};

use crate::support::{Compiled, Setup, bytes_of_u32s, parse, random_numbers, setups, suite, u32s};

/// An argument of a call.
#[derive(Clone)]
enum Arg {
    /// A type, and the bytes of its value in each lane.
    Lanes(String, Vec<u8>),
    /// A constant, with its type.
    Constant(String),
}

fn flag(value: bool) -> Arg {
    Arg::Constant(format!("i1 {value}"))
}

fn number(value: usize) -> Arg {
    Arg::Constant(format!("i32 {value}"))
}

/// A kernel that stores the result of one call to `llvm.amdgcn.NAME` for each lane.
fn kernel_calling(name: &str, result: &str, args: &[Arg]) -> Module {
    let (mut params, mut body, mut values, mut types) = (String::new(), String::new(), vec![], vec![]);
    for (at, arg) in args.iter().enumerate() {
        match arg {
            Arg::Lanes(ty, _) => {
                write!(params, ", ptr addrspace(1) %in{at}").unwrap();
                writeln!(body, "%p{at} = getelementptr {ty}, ptr addrspace(1) %in{at}, i32 %id").unwrap();
                writeln!(body, "%v{at} = load {ty}, ptr addrspace(1) %p{at}").unwrap();
                values.push(format!("{ty} %v{at}"));
            }
            Arg::Constant(text) => values.push(text.clone()),
        }
        types.push(values[at].rsplit_once(' ').unwrap().0.to_owned());
    }
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out{params}) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           {body}
           %r = call {result} @llvm.amdgcn.{name}({})
           %p = getelementptr {result}, ptr addrspace(1) %out, i32 %id
           store {result} %r, ptr addrspace(1) %p
           ret void
         }}
         declare i32 @llvm.amdgcn.workitem.id.x()
         declare {result} @llvm.amdgcn.{name}({})",
        values.join(", "),
        types.join(", ")
    ))
}

/// Runs a kernel from [`kernel_calling`] on one wave, and compares its output with `expected`.
#[track_caller]
fn compare(compiled: &Compiled, name: &str, lanes: usize, args: &[Arg], expected: &[u8]) {
    let mut buffers = vec![vec![0; expected.len()]];
    buffers.extend(
        args.iter().filter_map(|arg| if let Arg::Lanes(_, bytes) = arg { Some(bytes.clone()) } else { None }),
    );
    compiled.run((1, lanes as u32), &mut Vec::from_iter(&mut buffers), &[]);
    assert_eq!(u32s(&buffers[0]), u32s(expected), "{name} on {}", compiled.setup);
}

/// Checks a call in which each of 32 lanes has its own result.
#[track_caller]
fn check(setup: Setup, name: &str, result: &str, args: &[Arg], expected: &[u8]) {
    compare(&setup.compile(&kernel_calling(name, result, args)), name, 32, args, expected);
}

/// How small whole numbers are written in one type of element.
#[derive(Clone, Copy)]
pub struct Element {
    pub bits: usize,
    /// The bits of a float's fraction, and the bias of its exponent.
    pub float: Option<(usize, i64)>,
    pub signed: bool,
}

impl Element {
    fn named(name: &str, setup: Setup) -> Self {
        let fnuz = i64::from(setup.name == "gfx942");
        let (bits, float) = match name {
            "f64" => (64, Some((52, 1023))),
            "f32" | "xf32" => (32, Some((23, 127))),
            "f16" => (16, Some((10, 15))),
            "bf16" => (16, Some((7, 127))),
            "fp8" => (8, Some((3, 7 + fnuz))),
            "bf8" => (8, Some((2, 15 + fnuz))),
            integer => (integer.trim_start_matches(['i', 'u']).parse().unwrap(), None),
        };
        Element { bits, float, signed: !name.starts_with('u') }
    }

    fn encode(self, value: i64) -> u64 {
        let Some((fraction, bias)) = self.float.filter(|_| value != 0) else { return value as u64 };
        let (magnitude, exponent) = (value.unsigned_abs(), value.unsigned_abs().ilog2());
        let sign = u64::from(value < 0) << (self.bits - 1);
        sign | ((bias + i64::from(exponent)) as u64) << fraction
            | (magnitude - (1 << exponent)) << fraction >> exponent
    }

    pub fn pack(self, values: impl IntoIterator<Item = i64>) -> Vec<u8> {
        let bits =
            values.into_iter().flat_map(|value| (0..self.bits).map(move |at| self.encode(value) >> at & 1));
        Vec::from_iter(bits)
            .chunks(8)
            .map(|byte| byte.iter().rfold(0, |all, &bit| all << 1 | bit as u8))
            .collect()
    }

    /// Numbers whose products add up exactly. Unsigned ones have their top bit set, so that signs matter.
    pub fn samples(self, seed: u64, count: usize) -> Vec<i64> {
        let least = if self.signed { -2 } else { (1 << self.bits) - 5 };
        random_numbers(seed).take(count).map(|number| least + (number % 5) as i64).collect()
    }
}

/// Where the elements of `blocks` products of `size` by `depth` by `size` lie in a wave.
pub struct Layout {
    pub lanes: usize,
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    /// The elements of A or B in one lane.
    pub slots: usize,
    /// The row of a result, counted through the blocks, from its lane's group and its place in the lane.
    pub row: fn(&Layout, usize, usize) -> usize,
}

impl Layout {
    /// The result elements in one lane.
    pub fn items(&self) -> usize {
        self.blocks * self.size * self.size / self.lanes
    }

    /// An input as the lanes hold it. Where they have room for more, they repeat it.
    fn spread(&self, matrix: &[i64]) -> Vec<i64> {
        let lines = self.blocks * self.size;
        let start = |lane: usize| lane % lines * self.depth + lane / lines * self.slots % self.depth;
        (0..self.lanes).flat_map(|lane| matrix[start(lane)..][..self.slots].to_vec()).collect()
    }

    /// A, B, C and `A × B + C` as the lanes hold them.
    fn problem(&self, [a, b, c]: [Element; 3]) -> [Vec<i64>; 4] {
        let count = self.blocks * self.size * self.depth;
        let (a, b, c) = (a.samples(1, count), b.samples(2, count), c.samples(3, self.lanes * self.items()));
        let result = |(at, addend): (usize, &i64)| {
            let (lane, item) = (at / self.items(), at % self.items());
            let row = (self.row)(self, lane / self.size, item);
            let column = row / self.size * self.size + lane % self.size;
            addend
                + (0..self.depth).map(|k| a[row * self.depth + k] * b[column * self.depth + k]).sum::<i64>()
        };
        let d = c.iter().enumerate().map(result).collect();
        [self.spread(&a), self.spread(&b), c, d]
    }
}

/// The size, the depth and the elements of A, B and C in a name such as `mfma.f32.16x16x32.fp8.bf8`.
pub fn shape_of(name: &str, setup: Setup) -> (usize, usize, [Element; 3]) {
    let [_, result, rest] =
        name.trim_end_matches(".1k").trim_end_matches(".tied").splitn(3, '.').collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    let [size, _, rest] = rest.splitn(3, 'x').collect::<Vec<_>>()[..] else { panic!() };
    let (depth, inputs) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap());
    let inputs = Vec::from_iter(inputs.trim_start_matches('.').split('.'));
    let elements = [inputs[0], inputs[inputs.len() - 1], result].map(|name| Element::named(name, setup));
    (size.parse().unwrap(), depth.parse().unwrap(), elements)
}

pub fn names_in(family: Family) -> impl Iterator<Item = (Intrinsic, &'static str)> {
    let members = Intrinsic::ALL.iter().filter(move |intrinsic| intrinsic.info().family == family);
    members.map(|&intrinsic| (intrinsic, intrinsic.name().trim_start_matches("llvm.amdgcn.")))
}

#[track_caller]
fn assert_refused(setup: Setup, name: &str, module: &Module) {
    let error = setup.try_compile(module).err().unwrap_or_else(|| panic!("{name} compiles on {setup}"));
    let names_both = error.message().contains(name) && error.message().contains(setup.name);
    assert!(error.kind() == ErrorKind::Unsupported && names_both, "{name} on {setup}: {error}");
}

/// Checks an MFMA, and says whether the processor has it.
fn check_mfma(setup: Setup, intrinsic: Intrinsic, name: &str) -> bool {
    let &[Shape::Is(input), _, Shape::Is(output), ..] = intrinsic.info().params else { panic!() };
    let (size, depth, elements @ [a, _, c]) = shape_of(name, setup);
    let row: fn(&Layout, usize, usize) -> usize = match (c.bits, size) {
        (64, 4) => |_, group, _| group % 4 * 4 + group / 4,
        (64, _) => |_, group, item| 4 * item + group,
        _ => |layout, group, item| item / 4 * (4 * 64 / layout.size) + 4 * group + item % 4,
    };
    let blocks = output.bits() as usize / c.bits * 64 / (size * size);
    let layout = Layout { lanes: 64, size, depth, blocks, slots: input.bits() as usize / a.bits, row };
    let [input, output] = [input, output].map(|ty| Types::default().display(ty).to_string());
    let matrices = layout.problem(elements);
    let lanes = |ty: &String, at: usize| Arg::Lanes(ty.clone(), elements[at].pack(matrices[at].clone()));
    let args = [lanes(&input, 0), lanes(&input, 1), lanes(&output, 2), number(0), number(0), number(0)];
    let module = kernel_calling(name, &output, &args);
    let Ok(program) = setup.try_compile(&module) else {
        assert_refused(setup, name, &module);
        return false;
    };
    compare(&Compiled { setup, program }, name, 64, &args, &c.pack(matrices[3].clone()));
    true
}

/// Checks a WMMA. `option` chooses the high halves for a 16-bit result, or makes an integer A unsigned.
fn check_wmma(setup: Setup, name: &str, option: bool) {
    let (size, depth, mut elements @ [a, _, c]) = shape_of(name, setup);
    let (lanes, is_gfx11) =
        (if setup.name.ends_with("/64") { 64 } else { 32 }, setup.name.starts_with("gfx11"));
    let row: fn(&Layout, usize, usize) -> usize = match is_gfx11 {
        true => |layout, group, item| item * layout.lanes / 16 + group,
        false => |_, group, item| group % 2 * 8 + group / 2 * 4 + item,
    };
    let slots = if is_gfx11 { depth } else { (size * depth / lanes).max(32 / a.bits) };
    let layout = Layout { lanes, size, depth, blocks: 1, slots, row };
    elements[0].signed = c.float.is_some() || !option;
    let mut matrices = layout.problem(elements);
    if is_gfx11 && c.bits == 16 {
        for matrix in &mut matrices[2..] {
            *matrix = matrix.iter().flat_map(|&value| if option { [0, value] } else { [value, 0] }).collect();
        }
    }
    let bytes = |at: usize| elements[at.min(2)].pack(matrices[at].clone());
    let ty = |at: usize| {
        let (element, width) = match (elements[at].bits, elements[at].float) {
            (32, Some(_)) => ("float", 4),
            (16, Some((10, _))) => ("half", 2),
            (16, _) => ("i16", 2),
            _ => ("i32", 4),
        };
        let length = bytes(at).len() / lanes / width;
        if length == 1 { element.to_owned() } else { format!("<{length} x {element}>") }
    };
    let [a, b, addend] = [0, 1, 2].map(|at| Arg::Lanes(ty(at), bytes(at)));
    let args = match (c.bits, c.float) {
        (_, None) => vec![flag(!option), a, flag(true), b, addend, flag(option)],
        (16, _) => vec![a, b, addend, flag(option)],
        _ => vec![a, b, addend],
    };
    compare(&setup.compile(&kernel_calling(name, &ty(2), &args)), name, lanes, &args, &bytes(3));
}

/// Checks a dot product. `arrange` adds the flags to its three operands.
fn check_dot(
    setup: Setup,
    name: &str,
    types: [&str; 2],
    elements: [&str; 3],
    arrange: impl Fn([Arg; 3]) -> Vec<Arg>,
) {
    let [a, b, c] = elements.map(|name| Element::named(name, setup));
    let length = 32 / a.bits;
    let (xs, ys, zs) = (a.samples(1, 32 * length), b.samples(2, 32 * length), c.samples(3, 32));
    let sums =
        (0..32).map(|lane| zs[lane] + (lane * length..).take(length).map(|at| xs[at] * ys[at]).sum::<i64>());
    let operands = [(types[0], a, &xs), (types[0], b, &ys), (types[1], c, &zs)];
    let args =
        arrange(operands.map(|(ty, element, values)| Arg::Lanes(ty.into(), element.pack(values.clone()))));
    check(setup, name, types[1], &args, &c.pack(sums));
}

/// A loop that adds `%n` products to each of `sums` accumulators of 16 floats, and hands them on in a ring
/// if `rotate`. Sum `s` starts at `100 * s` in even places, and at the lane's number in odd ones.
fn accumulating_loop(sums: usize, rotate: bool, workgroup: u32) -> Module {
    let (mut phis, mut products, mut starts, mut stores) =
        (String::new(), String::new(), String::new(), String::new());
    let ty = "<16 x float>";
    let mask = Vec::from_iter((0..16).map(|at| format!("i32 {}", at % 2))).join(", ");
    for s in 0..sums {
        let from = (s + usize::from(rotate)) % sums;
        starts += &format!(
            "%pair{s} = insertelement <2 x float> <float {}.0, float 0.0>, float %lane, i32 1
             %start{s} = shufflevector <2 x float> %pair{s}, <2 x float> poison, <16 x i32> <{mask}>\n",
            100 * s
        );
        phis += &format!("%sum{s} = phi {ty} [%start{s}, %entry], [%next{from}, %loop]\n");
        products += &format!(
            "%next{s} = call {ty} @llvm.amdgcn.mfma.f32.32x32x2f32(float 1.0, float 2.0, {ty} %sum{s}, i32 0, i32 0, i32 0)\n"
        );
        stores += &format!(
            "%p{s} = getelementptr [64 x {ty}], ptr addrspace(1) %out, i32 {s}, i32 %id
             store {ty} %next{s}, ptr addrspace(1) %p{s}\n"
        );
    }
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) \"amdgpu-flat-work-group-size\"=\"1,{workgroup}\" {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %lane = uitofp i32 %id to float
           {starts} br label %loop
         loop:
           %i = phi i32 [0, %entry], [%j, %loop]
           {phis} {products} %j = add i32 %i, 1
           %more = icmp ult i32 %j, %n
           br i1 %more, label %loop, label %done
         done:
           {stores} ret void
         }}
         declare i32 @llvm.amdgcn.workitem.id.x()
         declare {ty} @llvm.amdgcn.mfma.f32.32x32x2f32(float, float, {ty}, i32, i32, i32)"
    ))
}

/// Runs an [`accumulating_loop`] three times round, and gives the assembly of its body.
fn check_loop(setup: Setup, sums: usize, rotate: bool, workgroup: u32) -> String {
    let compiled = setup.compile(&accumulating_loop(sums, rotate, workgroup));
    let mut out = vec![0; sums * 64 * 64];
    compiled.run((1, 64), &mut [&mut out], &[&3u32.to_le_bytes()]);
    let start = |at: usize| {
        if at % 2 == 1 { at / 16 % 64 } else { (at / 1024 + 2 * usize::from(rotate)) % sums * 100 }
    };
    let expected = (0..sums * 1024).map(|at| (start(at) as f32 + 12.0).to_bits());
    assert!(out == bytes_of_u32s(expected), "{sums} sums on {setup}");
    let assembly = compiled.assembly();
    let (label, _) = assembly.split_once("v_mfma").unwrap().0.rsplit_once(":\n").unwrap();
    assembly[label.len()..assembly.rfind("s_cbranch").unwrap()].to_owned()
}

suite! {
    fn every_mfma_multiplies_or_is_refused() {
        for (processor, count) in [("gfx906", 0), ("gfx908", 20), ("gfx90a", 27), ("gfx942", 32), ("gfx950", 36)] {
            for setup in setups(&[processor]) {
                let present = names_in(Family::Mfma).filter(|&(intrinsic, name)| check_mfma(setup, intrinsic, name));
                assert_eq!(present.count(), count, "{setup}");
            }
        }
    }

    fn mfma_broadcasts_blocks_of_a_and_lanes_of_b() {
        let float = |value: usize| (value as f32).to_bits();
        let (name, ty) = ("mfma.f32.4x4x1f32", "<4 x float>");
        let lanes = Arg::Lanes("float".into(), bytes_of_u32s((0..64).map(float)));
        let zero = Arg::Constant(format!("{ty} zeroinitializer"));
        let args = |size| [lanes.clone(), lanes.clone(), zero.clone(), number(size), number(3), number(1)];
        // Each four blocks share the last one's A, and both halves of the wave read the first half's B.
        let expected = bytes_of_u32s((0..256).map(|at| float((at / 64 * 16 + 12 + at % 4) * (at / 4 % 32))));
        for setup in setups(&["gfx908", "gfx942"]) {
            compare(&setup.compile(&kernel_calling(name, ty, &args(2))), name, 64, &args(2), &expected);
            assert_refused(setup, name, &kernel_calling(name, ty, &args(8)));
        }
    }

    fn every_wmma_multiplies_in_both_wave_sizes() {
        for setup in setups(&["gfx1100", "gfx1100/64", "gfx1200", "gfx1200/64"]) {
            let is_gfx11 = setup.name.starts_with("gfx11");
            for (_, name) in names_in(Family::Wmma) {
                if is_gfx11 && (name.ends_with("p8") || name.ends_with("f8") || name.contains("x32")) || !is_gfx11 && name.ends_with("tied") {
                    continue;
                }
                check_wmma(setup, name, false);
                if name.contains("iu") || is_gfx11 && !name.contains("f32") {
                    check_wmma(setup, name, true);
                }
            }
        }
    }

    fn a_wmma_with_the_lengths_of_another_processor_is_refused() {
        let name = "wmma.f32.16x16x16.f16";
        let tile = |ty: &str| Arg::Lanes(ty.into(), vec![]);
        for (processor, input, result) in [
            ("gfx1030", "<16 x half>", "<8 x float>"),
            ("gfx1100", "<8 x half>", "<8 x float>"),
            ("gfx1100", "<16 x half>", "<4 x float>"),
            ("gfx1200", "<16 x half>", "<8 x float>"),
        ] {
            let module = kernel_calling(name, result, &[tile(input), tile(input), tile(result)]);
            setups(&[processor]).for_each(|setup| assert_refused(setup, name, &module));
        }
    }

    fn a_loop_keeps_its_sums_in_place() {
        for (processor, sums, in_agprs) in [("gfx908", 2, true), ("gfx90a", 2, false), ("gfx90a", 15, true), ("gfx942", 8, true)] {
            for setup in setups(&[processor]) {
                let body = check_loop(setup, sums, false, 256);
                assert_eq!(body.contains(" a["), in_agprs, "{setup}: {body}");
                assert!(!body.contains("accvgpr") && body.matches("v_mov").count() <= 2, "{setup}: {body}");
            }
        }
    }

    fn agprs_are_moved_and_spilled() {
        for setup in setups(&["gfx908", "gfx90a"]) {
            assert!(check_loop(setup, 8, true, 256).contains("v_accvgpr"), "{setup}");
            assert!(check_loop(setup, 17, false, 256).contains("buffer_store"), "{setup}");
            check_loop(setup, 5, true, 1024);
        }
    }

    fn dot_products() {
        let plain = |operands: [Arg; 3]| operands.to_vec();
        let unclamped = |[a, b, c]: [Arg; 3]| vec![a, b, c, flag(false)];
        for setup in setups(&["gfx906", "gfx1030"]) {
            check_dot(setup, "sdot2", ["<2 x i16>", "i32"], ["i16", "i16", "i32"], unclamped);
            check_dot(setup, "udot2", ["<2 x i16>", "i32"], ["u16", "u16", "i32"], unclamped);
        }
        for setup in setups(&["gfx906", "gfx942", "gfx1100", "gfx1200"]) {
            check_dot(setup, "fdot2", ["<2 x half>", "float"], ["f16", "f16", "f32"], unclamped);
            for (name, element) in [("sdot4", "i8"), ("udot4", "u8"), ("sdot8", "i4"), ("udot8", "u4")] {
                check_dot(setup, name, ["i32", "i32"], [element, element, "i32"], unclamped);
            }
        }
        for setup in setups(&["gfx1100", "gfx1200"]) {
            check_dot(setup, "fdot2.f32.bf16", ["<2 x bfloat>", "float"], ["bf16", "bf16", "f32"], unclamped);
            check_dot(setup, "fdot2.f16.f16", ["<2 x half>", "half"], ["f16"; 3], plain);
            check_dot(setup, "fdot2.bf16.bf16", ["<2 x bfloat>", "bfloat"], ["bf16"; 3], plain);
            let signs = |first: bool| move |[a, b, c]: [Arg; 3]| vec![flag(first), a, flag(!first), b, c, flag(false)];
            check_dot(setup, "sudot4", ["i32", "i32"], ["i8", "u8", "i32"], signs(true));
            check_dot(setup, "sudot8", ["i32", "i32"], ["u4", "i4", "i32"], signs(false));
        }
        for setup in setups(&["gfx1200"]) {
            for (a, b) in [("fp8", "fp8"), ("fp8", "bf8"), ("bf8", "fp8"), ("bf8", "bf8")] {
                check_dot(setup, &format!("dot4.f32.{a}.{b}"), ["i32", "float"], [a, b, "f32"], plain);
            }
        }
    }

    fn a_clamped_dot_product_saturates() {
        let ones = Arg::Lanes("i32".into(), vec![1; 128]);
        let args = [ones, number(0x0101_0101), number(0x7fff_fffe), flag(true)];
        for setup in setups(&["gfx906", "gfx1100"]) {
            check(setup, "sdot4", "i32", &args, &bytes_of_u32s([0x7fff_ffff; 32]));
        }
        assert_refused(Setup::new("gfx900"), "sdot4", &kernel_calling("sdot4", "i32", &args));
    }

    fn eight_bit_floats_widen_from_any_place() {
        for (setup, format) in setups(&["gfx942", "gfx950", "gfx1200"]).flat_map(|setup| [(setup, "fp8"), (setup, "bf8")]) {
            let [narrow, wide] = [format, "f32"].map(|name| Element::named(name, setup));
            let values = narrow.samples(1, 128);
            let words = Arg::Lanes("i32".into(), narrow.pack(values.clone()));
            let (one, two) = (format!("cvt.f32.{format}"), format!("cvt.pk.f32.{format}"));
            for byte in 0..4 {
                let expected = wide.pack(values.chunks(4).map(|word| word[byte]));
                check(setup, &one, "float", &[words.clone(), number(byte)], &expected);
            }
            assert_refused(setup, &one, &kernel_calling(&one, "float", &[words.clone(), number(4)]));
            for half in 0..2 {
                let expected = wide.pack(values.chunks(2).skip(half).step_by(2).flatten().copied());
                check(setup, &two, "<2 x float>", &[words.clone(), flag(half == 1)], &expected);
            }
            let constant = number(u32s(&narrow.pack([-1, 0, 2, 3]))[0] as usize);
            check(setup, &two, "<2 x float>", &[constant.clone(), flag(true)], &wide.pack([2, 3].repeat(32)));
            check(setup, &one, "float", &[constant, number(3)], &wide.pack([3; 32]));
        }
    }

    fn eight_bit_floats_narrow_into_any_place() {
        for (setup, format) in setups(&["gfx942", "gfx950", "gfx1200"]).flat_map(|setup| [(setup, "fp8"), (setup, "bf8")]) {
            let [narrow, wide] = [format, "f32"].map(|name| Element::named(name, setup));
            let values = [1, 2].map(|seed| wide.samples(seed, 32));
            let [a, b] = values.clone().map(|values| Arg::Lanes("float".into(), wide.pack(values)));
            let old = number(u32s(&narrow.pack([3; 4]))[0] as usize);
            let expected = |first: usize, count: usize| {
                let byte = |at: usize| values[..count].get((at % 4).wrapping_sub(first)).map_or(3, |new| new[at / 4]);
                narrow.pack((0..128).map(byte))
            };
            for half in 0..2 {
                let args = [a.clone(), b.clone(), old.clone(), flag(half == 1)];
                check(setup, &format!("cvt.pk.{format}.f32"), "i32", &args, &expected(2 * half, 2));
            }
            for byte in 0..4 {
                let args = [a.clone(), number(0x1234_5678), old.clone(), number(byte)];
                check(setup, &format!("cvt.sr.{format}.f32"), "i32", &args, &expected(byte, 1));
            }
        }
    }
}
