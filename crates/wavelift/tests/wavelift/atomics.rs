//! Every atomic operation in every kind of memory, and the choice between an instruction and a loop.

use std::fmt::Write;

use half::{bf16, f16};

use crate::buffers::{descriptor_format, through_buffers};
use crate::support::{GENERATIONS, Setup, bytes_of_u64s, parse, random_numbers, setups, suite, u64s};

const LANES: usize = 4;
/// The promises under which a processor uses every instruction that it has.
const PROMISES: &str = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
/// Processors whose atomics differ from those of all the `GENERATIONS`.
const OTHERS: &[&str] = &["gfx908", "gfx90a", "gfx1030"];

/// An operation, its name as a buffer intrinsic if it has one, and what it stores.
type Operation<T> = (&'static str, &'static str, fn(T, T) -> T);

/// The operands are extended by their sign, which keeps their order as unsigned numbers too.
const INTEGER_OPERATIONS: &[Operation<i64>] = &[
    ("xchg", "swap", |_, x| x),
    ("add", "add", i64::wrapping_add),
    ("sub", "sub", i64::wrapping_sub),
    ("and", "and", |old, x| old & x),
    ("nand", "", |old, x| !(old & x)),
    ("or", "or", |old, x| old | x),
    ("xor", "xor", |old, x| old ^ x),
    ("min", "smin", i64::min),
    ("max", "smax", i64::max),
    ("umin", "umin", |old, x| if below(old, x) { old } else { x }),
    ("umax", "umax", |old, x| if below(old, x) { x } else { old }),
    ("uinc_wrap", "inc", |old, x| if below(old, x) { old + 1 } else { 0 }),
    ("udec_wrap", "dec", |old, x| if old == 0 || below(x, old) { x } else { old - 1 }),
    ("usub_cond", "cond.sub.u32", |old, x| if below(old, x) { old } else { old.wrapping_sub(x) }),
    ("usub_sat", "sub.clamp.u32", |old, x| if below(old, x) { 0 } else { old.wrapping_sub(x) }),
    ("cmpxchg", "cmpswap", |old, x| if old == x { !x } else { old }),
];

const FLOAT_OPERATIONS: &[Operation<f64>] = &[
    ("fadd", "fadd", |old, x| old + x),
    ("fsub", "", |old, x| old - x),
    ("fmin", "fmin", f64::min),
    ("fmax", "fmax", f64::max),
];

/// A type, and the bits of a number in it. The lanes of a pair differ by a factor of two.
type FloatType = (&'static str, fn(f64) -> u64);

const FLOAT_TYPES: &[FloatType] = &[
    ("float", |x| (x as f32).to_bits().into()),
    ("double", f64::to_bits),
    ("<2 x half>", |x| pair([x, 2.0 * x].map(|x| f16::from_f64(x).to_bits()))),
    ("<2 x bfloat>", |x| pair([x, 2.0 * x].map(|x| bf16::from_f64(x).to_bits()))),
];

fn below(a: i64, b: i64) -> bool {
    (a as u64) < b as u64
}

fn pair([low, high]: [u16; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 16
}

/// One atomic in a kernel. Each lane has a cell of its own.
#[derive(Clone)]
struct Case {
    op: &'static str,
    intrinsic: &'static str,
    ty: &'static str,
    is_used: bool,
    /// For each lane: the old value, the operand and the new value.
    lanes: [[u64; 3]; LANES],
}

/// Every operation on the types that fill a word.
fn all_cases() -> Vec<Case> {
    cases_of(&[("i32", 32), ("i64", 64)], FLOAT_TYPES)
}

fn cases_of(integers: &[(&'static str, u32)], floats: &[FloatType]) -> Vec<Case> {
    let (mut cases, mut random) = (Vec::new(), random_numbers(1));
    let mut add = |op, intrinsic, ty, lanes| {
        cases.extend([true, false].map(|is_used| Case { op, intrinsic, ty, is_used, lanes }));
    };
    for &(op, intrinsic, update) in INTEGER_OPERATIONS {
        for &(ty, width) in integers {
            let spare = 64 - width;
            let [a, b] = [(); 2].map(|()| (random.next().unwrap() >> 1) as i64 >> spare);
            let lanes = [(a, -b), (-a, b), (a, a), (0, b)]
                .map(|(old, x)| [old, x, update(old, x)].map(|value| value as u64 & u64::MAX >> spare));
            add(op, intrinsic, ty, lanes);
        }
    }
    for &(op, intrinsic, update) in FLOAT_OPERATIONS {
        for &(ty, bits) in floats {
            let lanes = [(1.5, 2.25), (3.0, -0.5), (-4.0, -7.0), (0.0, 6.0)];
            add(op, intrinsic, ty, lanes.map(|(old, x)| [old, x, update(old, x)].map(bits)));
        }
    }
    cases
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Global,
    Lds,
    Private,
    FlatToGlobal,
    FlatToLds,
    FlatToPrivate,
    RawBuffer,
    StructBuffer,
}

/// A kernel that applies each case to `%cells`, and replaces the operands of the used ones by the old values.
fn kernel(setup: Setup, cases: &[Case], place: Place, promises: &str) -> String {
    // The cells are worked on where they are, or in a copy at `%home`.
    let (space, home, is_copy) = match place {
        Place::Lds | Place::FlatToLds => (3, "getelementptr i64, ptr addrspace(3) @lds, i32 %lane", true),
        Place::Private | Place::FlatToPrivate => {
            (5, "getelementptr i64, ptr addrspace(5) %stack, i32 %lane", true)
        }
        _ => (1, "getelementptr inbounds i64, ptr addrspace(1) %cells, i32 %lane", false),
    };
    let is_flat = matches!(place, Place::FlatToGlobal | Place::FlatToLds | Place::FlatToPrivate);
    let (pointer, start) =
        if is_flat { ("ptr".into(), "%flat") } else { (format!("ptr addrspace({space})"), "%home") };
    let stride = if place == Place::StructBuffer { 8 } else { 0 };
    let mut text = format!(
        "@lds = addrspace(3) global [{LANES} x i64] poison
        define amdgpu_kernel void @k(ptr addrspace(1) %cells, ptr addrspace(1) %operands, i64 %zero) {{
          %stack = alloca [{LANES} x i64], addrspace(5)
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %bytes = mul i32 %lane, 8
          %home = {home}
          %my.cells = getelementptr inbounds i64, ptr addrspace(1) %cells, i32 %lane
          %my.operands = getelementptr inbounds i64, ptr addrspace(1) %operands, i32 %lane
          %rsrc = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %cells, \
            i16 {stride}, i64 65536, i32 {})\n",
        descriptor_format(setup, stride != 0),
    );
    if is_flat {
        writeln!(
            text,
            "%cast = addrspacecast ptr addrspace({space}) %home to ptr
            %number = ptrtoint ptr %cast to i64
            %hidden = xor i64 %number, %zero
            %flat = inttoptr i64 %hidden to ptr"
        )
        .unwrap();
    }
    for (n, &Case { op, intrinsic, ty, is_used, .. }) in cases.iter().enumerate() {
        let (row, sync) = (8 * LANES * n, "syncscope(\"agent\") monotonic");
        let mut line = |line: String| writeln!(text, "{line}").unwrap();
        line(format!("%cell{n} = getelementptr inbounds i8, ptr addrspace(1) %my.cells, i32 {row}"));
        line(format!("%slot{n} = getelementptr inbounds i8, ptr addrspace(1) %my.operands, i32 {row}"));
        line(format!(
            "%p{n} = getelementptr inbounds i8, {pointer} {start}, i32 {}",
            if is_copy { 0 } else { row }
        ));
        line(format!("%x{n} = load {ty}, ptr addrspace(1) %slot{n}"));
        if is_copy {
            line(format!("%in{n} = load i64, ptr addrspace(1) %cell{n}"));
            line(format!("store i64 %in{n}, ptr addrspace({space}) %home"));
        }
        let mut new = String::new();
        if op == "cmpxchg" {
            line(format!("%new{n} = xor {ty} %x{n}, -1"));
            new = format!("{ty} %new{n}, ");
        }
        let call = |kind, address| {
            let name = format!("llvm.amdgcn.{kind}.ptr.buffer.atomic.{intrinsic}");
            format!(
                "%old{n} = call {ty} @{name}({new}{ty} %x{n}, ptr addrspace(8) %rsrc, {address}, i32 0, \
                  i32 0)"
            )
        };
        line(match place {
            Place::RawBuffer => {
                format!("%at{n} = add i32 %bytes, {row}\n{}", call("raw", format!("i32 %at{n}")))
            }
            Place::StructBuffer => {
                format!(
                    "%at{n} = add i32 %lane, {}\n{}",
                    LANES * n,
                    call("struct", format!("i32 %at{n}, i32 0"))
                )
            }
            _ if op == "cmpxchg" => format!(
                "%both{n} = cmpxchg {pointer} %p{n}, {ty} %x{n}, {ty} %new{n} {sync} monotonic
                %old{n} = extractvalue {{ {ty}, i1 }} %both{n}, 0"
            ),
            _ => format!("%old{n} = atomicrmw {op} {pointer} %p{n}, {ty} %x{n} {sync}{promises}"),
        });
        if is_used {
            line(format!("store {ty} %old{n}, ptr addrspace(1) %slot{n}"));
        }
        if is_copy {
            line(format!("%out{n} = load i64, ptr addrspace({space}) %home"));
            line(format!("store i64 %out{n}, ptr addrspace(1) %cell{n}"));
        }
    }
    text + "ret void\n}"
}

/// Runs the cases, checks what they leave and return, and gives the assembly.
fn check(setup: Setup, cases: &[Case], place: Place, promises: &str) -> String {
    let column = |at: usize| bytes_of_u64s(cases.iter().flat_map(|case| case.lanes.map(|lane| lane[at])));
    let (mut cells, mut operands) = (column(0), column(1));
    let compiled = setup.compile(&parse(&kernel(setup, cases, place, promises)));
    compiled.run((1, LANES as u32), &mut [&mut cells, &mut operands], &[&[0; 8]]);
    let mut found = u64s(&cells).into_iter().zip(u64s(&operands));
    for case in cases {
        for [old, x, new] in case.lanes {
            let (Case { op, ty, is_used, .. }, slot) = (case, if case.is_used { old } else { x });
            assert_eq!(
                found.next(),
                Some((new, slot)),
                "{setup} {place:?}: {op} {ty} {old:#x}, {x:#x}; used: {is_used}"
            );
        }
    }
    compiled.assembly()
}

fn every_setup() -> impl Iterator<Item = Setup> {
    setups(GENERATIONS).chain(setups(OTHERS))
}

/// Whether the processor has a buffer instruction for the case.
fn has_buffer_form(setup: Setup, case: &Case) -> bool {
    let is_one_of = |names: &[&str]| names.iter().any(|name| setup.name.starts_with(name));
    let is_silent_on_gfx908 = setup.name == "gfx908" && !case.is_used;
    match (case.intrinsic, case.ty) {
        ("", _) => false,
        ("cond.sub.u32", ty) => ty == "i32" && is_one_of(&["gfx12"]),
        ("sub.clamp.u32", ty) => ty == "i32" && is_one_of(&["gfx103", "gfx11", "gfx12"]),
        (_, "i32" | "i64") => true,
        ("fadd", "float") => is_silent_on_gfx908 || is_one_of(&["gfx90a", "gfx950", "gfx11", "gfx12"]),
        ("fadd", "double") => is_one_of(&["gfx90a", "gfx950"]),
        ("fadd", "<2 x half>") => is_silent_on_gfx908 || is_one_of(&["gfx90a", "gfx950", "gfx12"]),
        ("fadd", _) => is_one_of(&["gfx950", "gfx12"]),
        (_, "float") => is_one_of(&["gfx6", "gfx7", "gfx1"]),
        (_, "double") => is_one_of(&["gfx6", "gfx7", "gfx90a", "gfx950", "gfx10"]),
        _ => false,
    }
}

/// The assembly of one atomic, whose result is stored if `is_used`.
fn assembly_of(setup: Setup, atomic: &str, is_used: bool, attributes: &str) -> String {
    let ty = if atomic.contains("float") { "float" } else { "i32" };
    let store = if is_used { format!("store {ty} %old, ptr addrspace(1) %p") } else { String::new() };
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, {ty} %x) {attributes} {{
          %old = atomicrmw {atomic}\n{store}\nret void\n}}"
    );
    setup.compile(&parse(&text)).assembly()
}

suite! {
    fn global_atomics_give_the_right_values() {
        for setup in every_setup().chain(through_buffers()) {
            check(setup, &all_cases(), Place::Global, PROMISES);
        }
    }

    fn lds_atomics_give_the_right_values() {
        for setup in setups(&["gfx600", "gfx803", "gfx950", "gfx1100/64", "gfx1200"]) {
            check(setup, &all_cases(), Place::Lds, "");
        }
    }

    fn flat_atomics_give_the_right_values() {
        for setup in setups(&["gfx700", "gfx900", "gfx950", "gfx1010", "gfx1200"]) {
            check(setup, &all_cases(), Place::FlatToGlobal, PROMISES);
        }
        for setup in setups(&["gfx803", "gfx1100"]) {
            check(setup, &all_cases(), Place::FlatToLds, PROMISES);
        }
    }

    fn atomics_work_on_private_memory() {
        let mut wide = all_cases();
        wide.retain(|case| matches!(case.ty, "i64" | "double"));
        for setup in setups(&["gfx803", "gfx1200"]) {
            check(setup, &all_cases(), Place::Private, "");
            check(setup, &wide, Place::FlatToPrivate, PROMISES);
        }
    }

    fn loops_stand_in_when_nothing_is_promised() {
        for setup in setups(&["gfx600", "gfx1100"]) {
            check(setup, &all_cases(), Place::Global, "");
        }
    }

    fn narrow_atomics_give_the_right_values() {
        let cases = cases_of(&[("i8", 8), ("i16", 16)], &[("half", |x| f16::from_f64(x).to_bits().into())]);
        for setup in setups(&["gfx600", "gfx1200"]) {
            check(setup, &cases, Place::Global, PROMISES);
            check(setup, &cases, Place::Lds, "");
        }
    }

    fn buffer_atomics_give_the_right_values() {
        for setup in every_setup() {
            let mut cases = all_cases();
            cases.retain(|case| has_buffer_form(setup, case));
            check(setup, &cases, Place::RawBuffer, "");
            check(setup, &cases, Place::StructBuffer, "");
        }
    }

    fn unused_results_are_not_returned() {
        let mut cases = all_cases();
        cases.retain(|case| !case.is_used && case.ty.starts_with('i') && has_buffer_form(Setup::new("gfx600"), case));
        for setup in setups(&["gfx600", "gfx803", "gfx1100"]) {
            for place in [Place::Global, Place::RawBuffer] {
                let assembly = check(setup, &cases, place, PROMISES);
                assert_eq!(assembly.matches("_atomic_").count(), cases.len(), "{setup} {place:?}");
                assert!(!assembly.contains(" glc"), "{setup} {place:?}");
            }
            // Only the two exchanges have no other form.
            assert_eq!(check(setup, &cases, Place::Lds, "").matches("_rtn_").count(), 2, "{setup}");
        }
    }

    fn instructions_are_used_only_where_they_are_right() {
        let (agent, system) = ("syncscope(\"agent\") monotonic", "monotonic");
        let (coarse, local) = (", !amdgpu.no.fine.grained.memory !{}", ", !amdgpu.no.remote.memory !{}");
        let flushing = "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
        for (target, op, scope, promises, is_used, attributes, is_native) in [
            ("gfx900", "add", system, "", true, "", true),
            ("gfx900", "or", agent, "", true, "", false),
            ("gfx900", "or", system, local, true, "", true),
            ("gfx1200", "or", agent, "", true, "", true),
            ("gfx1200", "or", system, "", true, "", false),
            ("gfx908", "fadd", agent, PROMISES, false, "", true),
            ("gfx908", "fadd", agent, PROMISES, true, "", false),
            ("gfx90a", "fadd", agent, coarse, true, "", false),
            ("gfx90a", "fadd", agent, coarse, true, flushing, true),
            ("gfx942", "fadd", agent, "", true, "", true),
            ("gfx942", "fadd", system, "", true, "", false),
            ("gfx942", "fadd", system, local, true, "", true),
            ("gfx1100", "fadd", system, coarse, true, "", true),
            ("gfx1100", "fmin", agent, local, true, "", false),
        ] {
            let ty = if op.starts_with('f') { "float" } else { "i32" };
            let atomic = format!("{op} ptr addrspace(1) %p, {ty} %x {scope}{promises}");
            let assembly = assembly_of(Setup::new(target), &atomic, is_used, attributes);
            assert_eq!(!assembly.contains("cmpswap"), is_native, "{target}: {atomic} {attributes}");
        }
    }

    fn a_missing_buffer_atomic_is_refused_by_name() {
        let mut cases = all_cases();
        cases.retain(|case| case.op == "fadd" && case.ty == "float" && case.is_used);
        for setup in setups(&["gfx900", "gfx908"]) {
            let Err(error) = setup.try_compile(&parse(&kernel(setup, &cases, Place::RawBuffer, ""))) else {
                panic!("{setup} has no such atomic");
            };
            let message = error.to_string();
            assert!(message.to_lowercase().contains("fadd") && message.contains(setup.name), "{message}");
        }
    }
}
