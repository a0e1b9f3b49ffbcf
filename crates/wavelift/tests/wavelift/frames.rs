//! Frames. A function is launched as if it had been called, with a known value in every lane of every register,
//! and must give the right result and leave alone whatever its convention says.

use std::fmt::Write;

use wavelift::{Module, Type};
use wavelift_sim::{CodeObject, ShaderOutcome};

use crate::support::{Compiled, Setup, bytes_of_u32s, parse, setups, suite, u32s};

/// Buffer scratch without a swap instruction, buffer scratch in wave32, and flat scratch in both wave sizes.
const TARGETS: &[&str] = &["gfx803", "gfx1030", "gfx942", "gfx1200"];

const TIGHT: &str = r#""amdgpu-num-vgpr"="48" "amdgpu-num-sgpr"="56""#;
/// Lane 0 is off, and lane 1 is on.
const LANES_ON: u64 = 0x8001_6db6_1234_5ffe;
const RETURN_ADDRESS: u32 = 0x7000;
/// Where the stack pointer starts, in bytes for each lane. It is no more aligned than it must be.
const STACK: u32 = 48;
/// The address of a table of `word`s.
const TABLE: u32 = 0x1000;

fn word(index: u32) -> u32 {
    (index + 1).wrapping_mul(0x9e37_79b9)
}

/// What a lane of a register holds at the call.
pub fn seed(register: u32, lane: u32) -> u32 {
    word(1000 + 64 * register + lane) >> 4
}

/// A function of one `i32` that keeps many values alive while its odd lanes do something else.
#[derive(Clone, Copy, Default)]
struct Shape {
    convention: &'static str,
    attributes: &'static str,
    vectors: u32,
    scalars: u32,
    /// The operands of an `alloca` of at least one `i32`, which carries the argument past the branch.
    object: Option<&'static str>,
    /// Whether the odd lanes call a function that takes every register and a stack argument.
    calls: bool,
    /// How many values it keeps in all the lanes.
    whole_wave: u32,
}

const HUNGRY: Shape = Shape {
    convention: "",
    attributes: "",
    vectors: 44,
    scalars: 40,
    object: None,
    calls: false,
    whole_wave: 0,
};

impl Shape {
    fn text(self, name: &str, parameters: &str) -> String {
        let Shape { convention, attributes, .. } = self;
        let mut text =
            format!("define {convention} i32 @{name}({parameters}) noinline {attributes} {{\nentry:\n");
        let mut line = |line: String| writeln!(text, "  {line}").unwrap();
        if let Some(object) = self.object {
            line("%few = and i32 %x, 6\n  %count = add i32 %few, 1".into());
            line(format!("%object = alloca {object}, addrspace(5)"));
            line("store volatile i32 %x, ptr addrspace(5) %object".into());
        }
        for at in 0..self.vectors {
            let address = TABLE + 4 * at;
            line(format!(
                "%w{at} = load volatile i32, ptr addrspace(1) inttoptr (i64 {address} to ptr addrspace(1))"
            ));
            line(format!("%v{at} = add i32 %w{at}, %x"));
        }
        for at in 0..self.scalars {
            line(format!(
                "%t{at} = xor i32 %x, {at}\n  %s{at} = call i32 @llvm.amdgcn.readfirstlane(i32 %t{at})"
            ));
        }
        for at in 0..self.whole_wave {
            line(format!("%i{at} = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 {at})"));
        }
        line("%odd = trunc i32 %x to i1\n  br i1 %odd, label %aside, label %sum\naside:".into());
        line(if self.calls {
            format!("%y = call {convention} i32 @hungry(<32 x i32> poison, i32 %x)")
        } else {
            format!("%y = load volatile i32, ptr addrspace(1) inttoptr (i64 {TABLE} to ptr addrspace(1))")
        });
        line("br label %sum\nsum:\n  %r0 = phi i32 [ %y, %aside ], [ 0, %entry ]".into());
        let mut terms: Vec<_> = (0..self.vectors).map(|at| format!("%v{at}")).collect();
        terms.extend((0..self.scalars).map(|at| format!("%s{at}")));
        for at in 0..self.whole_wave {
            line(format!("%off{at} = call i32 @llvm.amdgcn.readlane(i32 %i{at}, i32 0)"));
            line(format!("%on{at} = call i32 @llvm.amdgcn.readlane(i32 %i{at}, i32 1)"));
            line(format!("%both{at} = add i32 %off{at}, %on{at}"));
            line(format!("%u{at} = call i32 @llvm.amdgcn.strict.wwm(i32 %both{at})"));
            terms.push(format!("%u{at}"));
        }
        if self.object.is_some() {
            line("%kept = load volatile i32, ptr addrspace(5) %object".into());
            terms.push("%kept".into());
        }
        for (at, term) in terms.iter().enumerate() {
            line(format!("%m{at} = call i32 @llvm.fshl(i32 %r{at}, i32 %r{at}, i32 5)"));
            line(format!("%r{} = xor i32 %m{at}, {term}", at + 1));
        }
        text + &format!("  ret i32 %r{}\n}}\n", terms.len())
    }

    fn module(self) -> Module {
        let hungry = Shape { convention: self.convention, ..HUNGRY };
        let callee =
            if self.calls { hungry.text("hungry", "<32 x i32> %unused, i32 %x") } else { String::new() };
        parse(&(self.text("f", "i32 %x") + &callee))
    }

    /// The result for the argument `x`, where those of the wave's lanes that run the function are `all`.
    fn result(self, x: u32, all: &[u32]) -> u32 {
        let odd: Vec<u32> = all.iter().copied().filter(|x| x % 2 == 1).collect();
        let aside = match x % 2 {
            0 => 0,
            _ if self.calls => HUNGRY.result(x, &odd),
            _ => word(0),
        };
        let terms = (0..self.vectors).map(|at| word(at).wrapping_add(x));
        let terms = terms.chain((0..self.scalars).map(|at| all[0] ^ at));
        let terms = terms.chain((0..self.whole_wave).map(|at| all[0] + at)).chain(self.object.map(|_| x));
        terms.fold(aside, |sum, term| sum.rotate_left(5) ^ term)
    }

    /// Checks the function on each target, with the selectors in turn, and gives its code.
    fn check(self) -> Vec<String> {
        let module = self.module();
        let setups = setups(TARGETS).enumerate().filter(|(at, _)| matches!(at % 4, 0 | 3));
        let check = |(_, setup): (usize, Setup)| {
            let compiled = setup.compile(&module);
            let outcome = call(setup, &compiled.program.code_object().unwrap(), self.convention);
            let all: Vec<u32> = lanes_on(setup).map(|lane| seed(0, lane)).collect();
            for lane in lanes_on(setup) {
                assert_eq!(
                    outcome.vgpr(0, lane),
                    Some(self.result(seed(0, lane), &all)),
                    "{setup}: lane {lane}"
                );
            }
            code_of(&compiled, "f")
        };
        setups.map(check).collect()
    }
}

fn lanes(setup: Setup) -> u32 {
    if setup.name.starts_with("gfx1") && !setup.name.ends_with("/64") { 32 } else { 64 }
}

fn lanes_on(setup: Setup) -> impl Iterator<Item = u32> {
    (0..lanes(setup)).filter(|lane| LANES_ON >> lane & 1 != 0)
}

fn code_of(compiled: &Compiled, name: &str) -> String {
    let assembly = compiled.assembly();
    let (_, rest) = assembly.split_once(&format!("\n{name}:")).unwrap();
    rest.split_once(".size").unwrap().0.to_owned()
}

/// Calls `f`, and checks that it keeps to its convention.
pub fn call(setup: Setup, code_object: &[u8], convention: &str) -> ShaderOutcome {
    let code = CodeObject::load(code_object).unwrap();
    let mut table = bytes_of_u32s((0..128).map(word));
    let launch = code.launch_shader("f").wave_size(lanes(setup)).exec(LANES_ON).scratch(12_000);
    let by_buffer = !matches!(setup.name, "gfx942" | "gfx1200");
    let mut sgprs: Vec<u32> = (0..102).map(|number| seed(300, number)).collect();
    sgprs[..4].copy_from_slice(&launch.scratch_descriptor());
    sgprs[30..33].copy_from_slice(&[RETURN_ADDRESS, 0, if by_buffer { STACK * lanes(setup) } else { STACK }]);
    let launch =
        launch.sgprs(0, sgprs.clone()).memory(TABLE.into(), &mut table).stop_at(RETURN_ADDRESS.into());
    let launch =
        (0..256).fold(launch, |launch, at| launch.vgpr(at, (0..lanes(setup)).map(|lane| seed(at, lane))));
    let outcome = launch.run().unwrap_or_else(|error| panic!("{setup}: {error}"));

    assert_eq!(outcome.exec(), LANES_ON & u64::MAX >> (64 - lanes(setup)), "{setup}");
    for number in 0..102 {
        let is_preserved = match number {
            0..4 => by_buffer,
            30..34 => true,
            _ if convention == "amdgpu_gfx" => !(34..64).contains(&number),
            _ => number >= 32 && number % 16 < 8 || number >= 96,
        };
        assert!(!is_preserved || outcome.sgpr(number) == Some(sgprs[number as usize]), "{setup}: s{number}");
    }
    for (number, lane) in (0..256).flat_map(|number| (0..lanes(setup)).map(move |lane| (number, lane))) {
        let is_preserved = LANES_ON >> lane & 1 == 0 || number >= 40 && number % 16 >= 8;
        assert!(
            !is_preserved || outcome.vgpr(number, lane) == Some(seed(number, lane)),
            "{setup}: v{number}[{lane}]"
        );
    }
    outcome
}

/// Runs the kernel `k` on 100 work-items, and gives the word that each has stored.
fn run_kernel(setup: Setup, module: &Module) -> Vec<u32> {
    let compiled = setup.compile(module);
    let mut out = vec![0; 400];
    compiled.run((1, 100), &mut [&mut out], &[]);
    u32s(&out)
}

const GROWING: &str = "
    define i32 @sum(ptr addrspace(5) %items, i32 %count) noinline {
    entry:
      %mine = alloca [8 x i32], addrspace(5)
      store volatile <8 x i32> splat (i32 -1), ptr addrspace(5) %mine
      br label %loop
    loop:
      %at = phi i32 [ 0, %entry ], [ %next, %loop ]
      %total = phi i32 [ 0, %entry ], [ %more, %loop ]
      %place = getelementptr i32, ptr addrspace(5) %items, i32 %at
      %item = load i32, ptr addrspace(5) %place
      %more = add i32 %total, %item
      %next = add i32 %at, 1
      %done = icmp eq i32 %next, %count
      br i1 %done, label %end, label %loop
    end:
      ret i32 %more
    }
    define internal i32 @round(i32 %count) alwaysinline {
    entry:
      %items = alloca i32, i32 %count, align 64, addrspace(5)
      %large = alloca [1024 x i8], i32 %count, addrspace(5)
      store volatile i8 0, ptr addrspace(5) %large
      br label %fill
    fill:
      %at = phi i32 [ 0, %entry ], [ %next, %fill ]
      %place = getelementptr i32, ptr addrspace(5) %items, i32 %at
      %next = add i32 %at, 1
      store i32 %next, ptr addrspace(5) %place
      %done = icmp eq i32 %next, %count
      br i1 %done, label %end, label %fill
    end:
      %sum = call i32 @sum(ptr addrspace(5) %items, i32 %count)
      %address = ptrtoint ptr addrspace(5) %items to i32
      %misalignment = urem i32 %address, 64
      %result = add i32 %sum, %misalignment
      ret i32 %result
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %few = urem i32 %id, 5
      %count = add i32 %few, 1
      br label %loop
    loop:
      %at = phi i32 [ 0, %entry ], [ %next, %loop ]
      %total = phi i32 [ 0, %entry ], [ %more, %loop ]
      %sum = call i32 @round(i32 %count)
      %more = add i32 %total, %sum
      %next = add i32 %at, 1
      %done = icmp eq i32 %next, 20
      br i1 %done, label %end, label %loop
    end:
      %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %more, ptr addrspace(1) %place
      ret void
    }";

/// Builds a list of three nodes with one `alloca`, and reads the first through the last.
const LINKED: &str = "
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      br label %loop
    loop:
      %at = phi i32 [ 0, %entry ], [ %next, %loop ]
      %link = phi i32 [ %id, %entry ], [ %address, %loop ]
      %node = alloca i32, addrspace(5)
      store i32 %link, ptr addrspace(5) %node
      %address = ptrtoint ptr addrspace(5) %node to i32
      %next = add i32 %at, 1
      %done = icmp eq i32 %next, 3
      br i1 %done, label %end, label %loop
    end:
      %second = load ptr addrspace(5), ptr addrspace(5) %node
      %first = load ptr addrspace(5), ptr addrspace(5) %second
      %value = load i32, ptr addrspace(5) %first
      %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %value, ptr addrspace(1) %place
      ret void
    }";

suite! {
    fn a_leaf_without_a_frame_has_no_prologue() {
        for code in (Shape { vectors: 20, scalars: 10, ..Shape::default() }).check() {
            assert!(["s32", "s33", "scratch_", "buffer_", "writelane"].iter().all(|word| !code.contains(word)), "{code}");
        }
    }

    fn pointers_are_set_up_only_where_needed() {
        let small = Shape { vectors: 2, scalars: 1, ..Shape::default() };
        let cases = [
            (Shape { object: Some("i32"), ..small }, [false, false]),
            (Shape { attributes: r#""frame-pointer"="non-leaf""#, ..small }, [false, false]),
            (Shape { attributes: r#""frame-pointer"="all""#, ..small }, [true, false]),
            (Shape { object: Some("i32, align 256"), ..small }, [true, false]),
            (Shape { object: Some("i32, i32 %count"), ..small }, [true, false]),
            (Shape { calls: true, ..small }, [false, false]),
            (Shape { calls: true, object: Some("i32, align 256"), ..small }, [true, true]),
        ];
        for (shape, expected) in cases {
            for code in shape.check() {
                let is_set = |pointer: &str| code.contains(&format!("{pointer}, s32"));
                assert_eq!([is_set("s33"), is_set("s34")], expected, "{code}");
            }
        }
    }

    fn registers_survive_a_call_under_tight_limits() {
        let crowded = Shape { attributes: TIGHT, vectors: 60, scalars: 110, calls: true, ..Shape::default() };
        let codes = crowded.check();
        let borrows = |code: &String| code.contains("v_writelane_b32 v0, s30");
        assert!(codes.iter().any(borrows), "no function is left without a free VGPR");
        Shape { convention: "amdgpu_gfx", object: Some("i32, align 64"), ..crowded }.check();
    }

    fn whole_wave_values_keep_all_their_lanes_and_disturb_none() {
        Shape { vectors: 3, whole_wave: 3, ..Shape::default() }.check();
        Shape { attributes: TIGHT, vectors: 30, scalars: 4, whole_wave: 50, calls: true, ..Shape::default() }.check();
    }

    fn spills_and_saves_beyond_the_reach_of_an_offset_are_found() {
        let object = Some("[2200 x i32]");
        Shape { attributes: TIGHT, vectors: 56, scalars: 60, whole_wave: 12, object, calls: true, ..Shape::default() }.check();
    }

    fn dynamic_objects_are_aligned_apart_and_freed() {
        let module = parse(GROWING);
        let expected: Vec<u32> = (0..100).map(|id| 10 * (id % 5 + 1) * (id % 5 + 2)).collect();
        for setup in setups(&["gfx900", "gfx1200"]) {
            assert_eq!(run_kernel(setup, &module), expected, "{setup}");
        }
    }

    fn a_callee_lends_out_an_object_of_its_frame() {
        let module = parse(
            "define void @triple(ptr addrspace(5) %p) noinline {
               %old = load i32, ptr addrspace(5) %p
               %new = mul i32 %old, 3
               store i32 %new, ptr addrspace(5) %p
               ret void
             }
             define i32 @lender(i32 %x) noinline {
               %object = alloca i32, addrspace(5)
               store i32 %x, ptr addrspace(5) %object
               call void @triple(ptr addrspace(5) %object)
               %tripled = load i32, ptr addrspace(5) %object
               ret i32 %tripled
             }
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {
               %own = alloca [5 x i32], addrspace(5)
               store volatile i32 100, ptr addrspace(5) %own
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               %tripled = call i32 @lender(i32 %id)
               %kept = load volatile i32, ptr addrspace(5) %own
               %sum = add i32 %tripled, %kept
               %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
               store i32 %sum, ptr addrspace(1) %at
               ret void
             }",
        );
        for setup in setups(TARGETS) {
            let mut out = vec![0; 16];
            setup.compile(&module).run((1, 4), &mut [&mut out], &[]);
            assert_eq!(u32s(&out), [100, 103, 106, 109], "{setup}");
        }
    }

    fn an_alloca_in_a_loop_is_new_each_time() {
        for setup in setups(&["gfx700", "gfx1100/64"]) {
            assert_eq!(run_kernel(setup, &parse(LINKED)), Vec::from_iter(0..100), "{setup}");
        }
    }
}

#[test]
fn the_builder_makes_dynamic_objects() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    let (out, id) = (f.param(0), f.local_id(wavelift::Axis::X));
    let (one, state) = (f.const_i32(1), f.stack_save());
    let len = f.add(id, one);
    let items = f.stack_array(Type::I32, len);
    let last = f.element(Type::I32, items, id);
    f.store(len, last);
    let others = f.stack_array(Type::I32, one);
    f.store(id, others);
    let (value, place) = (f.load(Type::I32, last), f.element(Type::I32, out, id));
    f.stack_restore(state);
    f.store(value, place);
    f.finish().unwrap();
    let module = parse(&wavelift::print(&module));
    assert_eq!(run_kernel(Setup::new("gfx1030"), &module), Vec::from_iter(1..=100));
}
