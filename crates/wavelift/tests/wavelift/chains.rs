//! Chain functions, the jump between them, and `init.whole.wave`.

use wavelift::{Convention, ErrorKind, Module, RemarkKind, ShaderStage, Signature, Type};
use wavelift_sim::{FaultKind, LaunchError, ShaderLaunch, ShaderOutcome};

use crate::support::{Setup, parse, setups, setups_at_both_levels, suite, u32s};
use crate::waves::{Shaders, halves};

const TARGETS: &[&str] = &["gfx1030", "gfx1030/64", "gfx1200", "gfx1200/64"];

/// The lanes with which a function is entered, and those that it is told to hand on.
const ENTRY: u64 = 0x0ff0_0000_00ff_0f05;
const ONWARD: u64 = 0x8000_0001_f000_000f;
/// An address with no code, at which the wave is stopped.
const NEXT: u64 = 0x1234_5678_0000;
/// The VGPRs that have a value in every lane at the start.
const FILLED: std::ops::Range<u32> = 8..24;

/// What a lane of a VGPR holds at the start.
fn initial(vgpr: u32, lane: u32) -> u32 {
    1000 * vgpr + lane
}

/// `text` for the wave size of `setup`. `MASK` is the type of EXEC, and `JUMP(type)` starts a jump to `%next`
/// with `%lanes` and `%s`, whose vector argument has that type.
fn for_wave(setup: Setup, text: &str) -> String {
    let mut pieces = text.split("JUMP(");
    let first = pieces.next().unwrap().to_owned();
    let text = pieces.fold(first, |text, piece| {
        let (ty, rest) = piece.split_once(")(").unwrap();
        text + &format!(
            "call void (ptr, MASK, i32, {ty}, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, MASK %lanes, i32 inreg %s, {ty} {rest}"
        )
    });
    text.replace("MASK", &format!("i{}", setup.lanes()))
}

/// Enters `main`, whose SGPR parameters are `%next`, `%s` and `%lanes`.
fn enter(shaders: &Shaders) -> ShaderLaunch<'_> {
    let launch = shaders.launch("main").allocate(128, 256).exec(ENTRY).stop_at(NEXT);
    let descriptor = launch.scratch_descriptor();
    let launch = launch.sgprs(0, halves(NEXT)).sgprs(2, [77]).sgprs(3, halves(ONWARD)).sgprs(48, descriptor);
    FILLED.fold(launch, |launch, vgpr| launch.vgpr(vgpr, (0..64).map(|lane| initial(vgpr, lane))))
}

/// Checks the jump, and each VGPR from v8 on in each lane for which `expected` gives a value.
#[track_caller]
fn assert_jumped(shaders: &Shaders, end: &ShaderOutcome, expected: impl Fn(u32, u32, bool) -> Option<u32>) {
    let (setup, lanes) = (shaders.setup, shaders.setup.lanes());
    assert_eq!(
        (end.ended(), end.exec(), end.sgpr(0)),
        (false, ONWARD & u64::MAX >> (64 - lanes), Some(77)),
        "{setup}"
    );
    for (vgpr, lane) in FILLED.flat_map(|vgpr| (0..lanes).map(move |lane| (vgpr, lane))) {
        if let Some(value) = expected(vgpr, lane, ENTRY >> lane & 1 == 1) {
            assert_eq!(end.vgpr(vgpr, lane), Some(value), "{setup}: v{vgpr}, lane {lane}");
        }
    }
}

/// A body that needs whole-wave registers from v8 on, since v0 to v7 are taken meanwhile. It sets
/// `%count` to the number of lanes in the wave that are off.
const WHOLE_WAVE_WORK: &str = r#"
  %low = call <8 x i32> asm sideeffect "", "={v[0:7]},0"(<8 x i32> zeroinitializer)
  %zero = extractelement <8 x i32> %low, i32 0
  %flags = call i32 @llvm.amdgcn.set.inactive.i32(i32 %zero, i32 1)
  %none = call i32 asm sideeffect "", "=s,0,v,~{v[0:7]}"(i32 0, i32 %flags)
  %is_off = icmp ne i32 %flags, %none
  %off = call MASK @llvm.amdgcn.ballot.MASK(i1 %is_off)
  %kept = call MASK @llvm.amdgcn.strict.wwm.MASK(MASK %off)
  call void asm sideeffect "", "{v[0:7]},s"(<8 x i32> %low, MASK %kept)
  %wide = call MASK @llvm.ctpop.MASK(MASK %kept)
  %byte = trunc MASK %wide to i8
  %count = zext i8 %byte to i32"#;

/// Adds 42 to `%x` in its body and 32 in its tail. `%entered` says which lanes run the body.
fn body_and_tail(entered: &str, work: &str) -> String {
    format!(
        "define amdgpu_cs_chain void @main(ptr inreg %next, i32 inreg %s, MASK inreg %lanes, i32 %x, i32 %y) {{
         entry:
           %entered = {entered}
           br i1 %entered, label %body, label %tail
         body:
           {work}
           %x.body = add i32 %x, 42
           br label %tail
         tail:
           %x.any = phi i32 [%x, %entry], [%x.body, %body]
           %y.any = phi i32 [%y, %entry], [%count, %body]
           %x.tail = add i32 %x.any, 32
           %first = insertvalue {{ i32, i32 }} poison, i32 %x.tail, 0
           %both = insertvalue {{ i32, i32 }} %first, i32 %y.any, 1
           JUMP({{ i32, i32 }})(%both, i32 0)
           unreachable
         }}"
    )
}

const INIT: &str = "call i1 @llvm.amdgcn.init.whole.wave()";

fn lanes_off(setup: Setup) -> u32 {
    (!ENTRY << (64 - setup.lanes())).count_ones()
}

/// With no scratch memory, any access to it would fault.
fn check_whole_wave(shaders: &Shaders, count: u32) {
    assert_jumped(shaders, &shaders.run(enter(shaders).scratch(0)), |vgpr, lane, entered| {
        match (vgpr, entered) {
            (8, _) => Some(initial(8, lane) + if entered { 74 } else { 32 }),
            (9, _) => Some(if entered { count } else { initial(9, lane) }),
            _ => None,
        }
    });
}

fn check_inactive_lanes_are_saved(shaders: &Shaders) {
    assert_jumped(shaders, &shaders.run(enter(shaders)), |vgpr, lane, entered| match (vgpr, entered) {
        (_, false) => Some(initial(vgpr, lane)),
        (8, true) => Some(initial(8, lane) + 74),
        (9, true) => Some(lanes_off(shaders.setup)),
        _ => None,
    });
    let outcome = enter(shaders).scratch(0).run();
    assert!(matches!(outcome, Err(LaunchError::Fault(fault)) if fault.kind() == FaultKind::OutOfBounds));
}

/// Takes two VGPRs and passes one on, after overwriting others.
const PRESERVING: &str = r#"
define amdgpu_cs_chain_preserve void @main(ptr inreg %next, i32 inreg %s, MASK inreg %lanes, i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  call void asm sideeffect "", "{v9},{v16}"(i32 0, i32 0)
  JUMP(i32)(%sum, i32 0)
  unreachable
}"#;

fn check_preserving(shaders: &Shaders) {
    assert_jumped(shaders, &shaders.run(enter(shaders)), |vgpr, lane, entered| {
        Some(initial(vgpr, lane) + if vgpr == 8 && entered { initial(9, lane) } else { 0 })
    });
}

/// The lanes that were on have no use for `%kept`, and the others hand it on.
const DEAD_IN_THE_BODY: &str = "
define amdgpu_cs_chain void @main(ptr inreg %next, i32 inreg %s, MASK inreg %lanes, i32 %x, i32 %kept) {
entry:
  %dead = call i32 @llvm.amdgcn.dead.i32()
  %entered = call i1 @llvm.amdgcn.init.whole.wave()
  br i1 %entered, label %body, label %tail
body:
  %at = phi i32 [0, %entry], [%more, %body]
  %more = add i32 %at, 7
  %again = icmp ult i32 %more, %x
  br i1 %again, label %body, label %tail
tail:
  %a = phi i32 [%x, %entry], [%more, %body]
  %b = phi i32 [%kept, %entry], [%dead, %body]
  %first = insertvalue [2 x i32] poison, i32 %a, 0
  %both = insertvalue [2 x i32] %first, i32 %b, 1
  JUMP([2 x i32])(%both, i32 0)
  unreachable
}";

fn check_dead(shaders: &Shaders) {
    assert_jumped(shaders, &shaders.run(enter(shaders).scratch(0)), |vgpr, lane, entered| {
        match (vgpr, entered) {
            (8, true) => Some(initial(8, lane).next_multiple_of(7)),
            (8 | 9, false) => Some(initial(vgpr, lane)),
            _ => None,
        }
    });
}

/// A compute shader leaves its lanes' numbers in the LDS. Then `step` runs three times, with a call, a stack and
/// ever fewer lanes, and `finish` stores what each lane has. The count arrives in a VGPR.
const PIPELINE: &str = "
@own = internal addrspace(3) global [64 x i64] poison
@ids = internal addrspace(3) global [64 x i32] poison

define amdgpu_gfx i32 @triple(i32 %x) noinline {
  %y = mul i32 %x, 3
  ret i32 %y
}

define amdgpu_cs void @main(ptr addrspace(1) inreg %out, i32 %lane, i32 %count) {
  store volatile i64 0, ptr addrspace(3) @own
  %id = getelementptr i32, ptr addrspace(3) @ids, i32 %lane
  store i32 %lane, ptr addrspace(3) %id
  %s0 = insertvalue { ptr addrspace(1), i32 } poison, ptr addrspace(1) %out, 0
  %s = insertvalue { ptr addrspace(1), i32 } %s0, i32 %count, 1
  %v = insertelement <2 x i32> <i32 poison, i32 1>, i32 %lane, i32 0
  call void (ptr, MASK, { ptr addrspace(1), i32 }, <2 x i32>, i32, ...) @llvm.amdgcn.cs.chain(
    ptr @step, MASK 255, { ptr addrspace(1), i32 } inreg %s, <2 x i32> %v, i32 0)
  unreachable
}

define amdgpu_cs_chain void @step({ ptr addrspace(1), i32 } inreg %s, <2 x i32> %v) {
  %count = extractvalue { ptr addrspace(1), i32 } %s, 1
  %is_over = icmp eq i32 %count, 0
  br i1 %is_over, label %finish, label %again
again:
  %slot = alloca i32, addrspace(5)
  %x = extractelement <2 x i32> %v, i32 1
  store volatile i32 %x, ptr addrspace(5) %slot
  %y = call amdgpu_gfx i32 @triple(i32 %x)
  %old = load volatile i32, ptr addrspace(5) %slot
  %sum = add i32 %y, %old
  %w = insertelement <2 x i32> %v, i32 %sum, i32 1
  %less = sub i32 %count, 1
  %t = insertvalue { ptr addrspace(1), i32 } %s, i32 %less, 1
  %on = call MASK @llvm.amdgcn.ballot.MASK(i1 true)
  %fewer = lshr MASK %on, 1
  call void (ptr, MASK, { ptr addrspace(1), i32 }, <2 x i32>, i32, ...) @llvm.amdgcn.cs.chain(
    ptr @step, MASK %fewer, { ptr addrspace(1), i32 } inreg %t, <2 x i32> %w, i32 0)
  unreachable
finish:
  %out = extractvalue { ptr addrspace(1), i32 } %s, 0
  call void (ptr, MASK, ptr addrspace(1), <2 x i32>, i32, ...) @llvm.amdgcn.cs.chain(
    ptr @finish, MASK 255, ptr addrspace(1) inreg %out, <2 x i32> %v, i32 0)
  unreachable
}

define amdgpu_cs_chain void @finish(ptr addrspace(1) inreg %out, <2 x i32> %v) {
  %lane = extractelement <2 x i32> %v, i32 0
  %x = extractelement <2 x i32> %v, i32 1
  %id = getelementptr i32, ptr addrspace(3) @ids, i32 %lane
  %n = load i32, ptr addrspace(3) %id
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %n
  store i32 %x, ptr addrspace(1) %at
  ret void
}";

fn check_pipeline(shaders: &Shaders) {
    let mut out = [0; 32];
    let launch = shaders.launch("main").sgprs(0, [0x100, 0, 0]).vgpr(0, 0..).vgpr(1, [3; 64]);
    assert!(shaders.run(launch.memory(0x100, &mut out)).ended());
    assert_eq!(u32s(&out), [64, 64, 64, 64, 64, 64, 16, 4], "{}", shaders.setup);
}

fn compile(setup: Setup, text: &str) -> Shaders {
    setup.compile(&parse(&for_wave(setup, text))).shaders()
}

suite! {
    fn the_body_has_the_entry_lanes_and_the_tail_has_all() {
        for setup in setups_at_both_levels(TARGETS) {
            check_whole_wave(&compile(setup, &body_and_tail(INIT, "%count = add i32 2, 3")), 5);
        }
    }

    fn only_a_function_without_init_whole_wave_saves_inactive_lanes() {
        for setup in setups_at_both_levels(TARGETS) {
            check_whole_wave(&compile(setup, &body_and_tail(INIT, WHOLE_WAVE_WORK)), lanes_off(setup));
            check_inactive_lanes_are_saved(&compile(setup, &body_and_tail("icmp ne i32 %s, 0", WHOLE_WAVE_WORK)));
        }
    }

    fn a_call_between_whole_wave_work_and_its_marker_runs_in_the_entry_lanes() {
        let callee = "
            define amdgpu_gfx i32 @at_least_9(i32 %n) noinline {
              %is_small = icmp ult i32 %n, 9
              br i1 %is_small, label %small, label %large
            small:
              ret i32 9
            large:
              ret i32 %n
            }";
        let work = "
            %flags = call i32 @llvm.amdgcn.set.inactive.i32(i32 0, i32 20)
            %of_lane_1 = call i32 @llvm.amdgcn.readlane.i32(i32 %flags, i32 1)
            %result = call amdgpu_gfx i32 @at_least_9(i32 %of_lane_1)
            %count = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %result)";
        for setup in setups_at_both_levels(TARGETS) {
            check_whole_wave(&compile(setup, &(body_and_tail(INIT, work) + callee)), 20);
        }
    }

    fn a_function_that_ends_the_wave_saves_nothing() {
        let text = format!(
            "define amdgpu_cs_chain void @main() {{ {WHOLE_WAVE_WORK}
               store volatile i32 %count, ptr addrspace(3) null
               ret void
             }}"
        );
        for setup in setups(TARGETS) {
            let shaders = compile(setup, &text);
            assert!(shaders.run(enter(&shaders).scratch(0)).ended());
        }
    }

    fn a_preserving_function_puts_back_what_it_does_not_pass() {
        for setup in setups_at_both_levels(TARGETS) {
            check_preserving(&compile(setup, PRESERVING));
        }
    }

    fn a_dead_value_leaves_the_other_lanes_alone() {
        for setup in setups_at_both_levels(TARGETS) {
            check_dead(&compile(setup, DEAD_IN_THE_BODY));
        }
    }

    fn a_wave_runs_through_a_pipeline() {
        for setup in setups_at_both_levels(TARGETS).chain(setups(&["gfx900", "gfx1100"])) {
            check_pipeline(&compile(setup, PIPELINE));
        }
    }

    fn many_scalar_arguments_get_past_a_call() {
        let text = "
            define amdgpu_gfx void @nothing() noinline { ret void }
            define amdgpu_cs_chain void @main(<40 x i32> inreg %s) {
              %entered = call i1 @llvm.amdgcn.init.whole.wave()
              call amdgpu_gfx void @nothing()
              %v = zext i1 %entered to i32
              call void (ptr, MASK, <40 x i32>, i32, i32, ...) @llvm.amdgcn.cs.chain(
                ptr inttoptr (i64 4096 to ptr), MASK 1, <40 x i32> inreg %s, i32 %v, i32 0)
              unreachable
            }";
        for setup in setups(TARGETS) {
            let shaders = compile(setup, text);
            let end = shaders.run(enter(&shaders).sgprs(0, 100..140).stop_at(4096));
            assert!((0..40).all(|number| end.sgpr(number) == Some(100 + number)), "{setup}");
            assert!((0..32).all(|lane| end.vgpr(8, lane) == Some((ENTRY >> lane & 1) as u32)), "{setup}");
        }
    }

    fn what_may_be_divergent_is_read_from_the_first_lane_with_a_remark() {
        let mut module = Module::new();
        let mut f = module.shader("main", ShaderStage::Compute, [], [Type::FLAT_PTR, Type::I64, Type::I32], Type::VOID);
        let [next, lanes, s] = f.params();
        let (zero, unused) = (f.const_i32(0), f.dead_value(Type::F64));
        let leaves = f.icmp(wavelift::IntCmp::Eq, s, zero);
        f.if_then(leaves, |f| f.ret_void());
        f.chain(next, lanes, &[s], &[unused, s]);
        f.finish().unwrap();
        assert_eq!(wavelift::print(&parse(&wavelift::print(&module))), wavelift::print(&module));

        for setup in setups_at_both_levels(TARGETS) {
            let compiled = setup.compile(&module);
            let kinds: Vec<_> = compiled.program.remarks().iter().map(|remark| remark.kind()).collect();
            assert_eq!(kinds, [RemarkKind::AssumedUniform; 3]);
            let shaders = compiled.shaders();
            let run = |s| {
                let words = (0..).zip([halves(NEXT), halves(ONWARD)].concat().into_iter().chain([s]));
                let launch = shaders.launch("main").allocate(128, 256).exec(ENTRY).sgprs(0, [0]).stop_at(NEXT);
                shaders.run(words.fold(launch, |launch, (vgpr, word)| launch.vgpr(vgpr, [word; 64])))
            };
            assert_jumped(&shaders, &run(77), |vgpr, _, entered| (vgpr == 10 && entered).then_some(77));
            assert!(run(0).ended());
        }
    }
}

#[test]
fn init_whole_wave_is_the_first_instruction() {
    for (name, first) in [("gfx1030", "s_or_saveexec_b32"), ("gfx1200/64", "s_or_saveexec_b64")] {
        let setup = Setup::new(name);
        let assembly = setup
            .compile(&parse(&for_wave(setup, &body_and_tail(INIT, "%count = add i32 %y, 1"))))
            .assembly();
        let mut code =
            assembly.split_once("main:\n").unwrap().1.lines().filter(|line| !line.contains("s_wait"));
        assert!(code.next().is_some_and(|line| line.contains(first) && line.ends_with("-1")), "{assembly}");
        assert!(!code.any(|line| line.contains(first)), "{assembly}");
    }
}

#[test]
fn misplaced_jumps_and_switches_are_invalid() {
    const PARAMETERS: &str = "ptr inreg %next, i32 inreg %s, MASK inreg %lanes";
    let (jump, setup) = ("JUMP(i32)(0, i32 0)", Setup::new("gfx1100"));
    let mistakes = [
        ("amdgpu_cs_chain", format!("br label %b\nb:\n%e = {INIT}\nret void"), "must be in the entry block"),
        ("amdgpu_kernel", format!("%e = {INIT}\nret void"), "only a shader or a chain function"),
        ("amdgpu_ps", format!("{jump}\nunreachable"), "only a compute shader or a chain function"),
        ("amdgpu_cs", format!("{jump}\nret void"), "`unreachable` must follow"),
        ("amdgpu_cs_chain_preserve", format!("{jump}\nunreachable"), "cannot pass on more"),
        (
            "amdgpu_cs_chain",
            "call amdgpu_cs_chain void @f(ptr %next, i32 %s, i32 0)\nret void".into(),
            "chain",
        ),
    ];
    for (convention, body, words) in mistakes {
        let text = for_wave(setup, &format!("define {convention} void @f({PARAMETERS}) {{\n{body}\n}}"));
        let error = wavelift::parse(text).and_then(|module| setup.try_compile(&module)).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(words), "{error}");
    }
    let narrow = parse(&for_wave(setup, PRESERVING));
    let error = Setup::new("gfx1100/64").try_compile(&narrow).unwrap_err();
    assert!(error.to_string().contains("`i32` cannot give the lanes of a wave of 64"), "{error}");
}

/// Each check names every register, lane and byte that the conventions define, so code that passes leaves the same.
#[test]
#[ignore = "needs LLVM 22"]
fn llvm_leaves_the_same_registers_and_memory() {
    for setup in TARGETS.iter().copied().map(Setup::new) {
        let llc = |text: &str| setup.llc_shaders("amdgcn--", &for_wave(setup, text));
        check_whole_wave(&llc(&body_and_tail(INIT, "%count = add i32 2, 3")), 5);
        check_whole_wave(&llc(&body_and_tail(INIT, WHOLE_WAVE_WORK)), lanes_off(setup));
        check_inactive_lanes_are_saved(&llc(&body_and_tail("icmp ne i32 %s, 0", WHOLE_WAVE_WORK)));
        check_preserving(&llc(PRESERVING));
        check_dead(&llc(DEAD_IN_THE_BODY));
        // LLVM crashes on a function that has both a call and a jump.
        check_pipeline(&llc(&PIPELINE.replace("call amdgpu_gfx i32 @triple(i32 %x)", "mul i32 %x, 3")));
    }
}

#[test]
fn a_declared_chain_function_gets_code_although_nothing_names_it() {
    let mut module = Module::new();
    let signature = Signature::new([], Type::VOID).with_convention(Convention::PreservingChain);
    let function = module.declare("next", &signature).unwrap();
    module.define(function).finish().unwrap();
    assert!(Setup::new("gfx1100").compile(&module).program.shader("next").is_some());
}
