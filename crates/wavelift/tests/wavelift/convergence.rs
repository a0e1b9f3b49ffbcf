//! Convergence tokens: their rules, their place in machine IR and the DAG, and the lanes that they promise.

use wavelift::inspect::{Form, Observer};
use wavelift::{Axis, Compiler, ErrorKind, IntCmp, Module, Type, WaveOp};

use crate::support::{Setup, parse, setups, setups_at_both_levels, u32s};

const TARGETS: &[&str] = &["gfx900", "gfx1100"];
const LANES: u32 = 32;

/// Spells out the short forms: `entry()`, `anchor()`, `heart()`, `lanes()`, `with(%t)!`, and a bar for a new line.
fn expand(text: &str) -> String {
    let mut text =
        text.replace('|', "\n").replace("with(", "[ \"convergencectrl\"(token ").replace(")!", ") ]");
    for (short, name) in [("entry()", "entry"), ("anchor()", "anchor"), ("heart()", "loop")] {
        text = text.replace(short, &format!("call token @llvm.experimental.convergence.{name}()"));
    }
    text.replace("lanes()", "call i64 @llvm.amdgcn.ballot.i64(i1 true)")
}

/// A kernel whose `body` makes the mask `%r` from the lane's `%id`, with the token `%all`.
fn kernel(others: &str, body: &str) -> Module {
    parse(&expand(&format!(
        "{others}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) convergent {{
        start:
          %all = entry()
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
          %low = trunc i64 %r to i32
          store i32 %low, ptr addrspace(1) %at
          ret void
        }}"
    )))
}

/// Checks that each lane got the mask of the lanes that have the same `key`.
#[track_caller]
fn check_groups(module: &Module, key: impl Fn(u32) -> u32) {
    let group =
        |lane| (0..LANES).filter(|&other| key(other) == key(lane)).map(|other| 1 << other).sum::<u32>();
    for setup in setups_at_both_levels(TARGETS) {
        let mut out = vec![0; 4 * LANES as usize];
        setup.compile(module).run((1, LANES), &mut [&mut out], &[]);
        assert_eq!(u32s(&out), (0..LANES).map(group).collect::<Vec<_>>(), "{setup}");
    }
}

/// A loop that a lane leaves for `%after` in iteration `%id % 4`, which is `%i`.
const LOOP: &str = "%trips = and i32 %id, 3 | br label %loop
    loop: | %i = phi i32 [ 0, %start ], [ %next, %latch ] | %trip = heart() with(%all)!
    %done = icmp eq i32 %i, %trips | br i1 %done, label %after, label %latch
    latch: | %next = add i32 %i, 1 | br label %loop
    after:";

#[test]
fn a_token_from_before_a_loop_waits_for_every_lane() {
    check_groups(&kernel("", &format!("{LOOP} | %r = lanes() with(%all)!")), |_| 0);
}

#[test]
fn a_token_from_inside_a_loop_keeps_its_iterations_apart() {
    check_groups(&kernel("", &format!("{LOOP} | %r = lanes() with(%trip)!")), |lane| lane % 4);
    let then_all = "%a = lanes() with(%trip)! | %b = lanes() with(%all)! | %r = and i64 %a, %b";
    check_groups(&kernel("", &format!("{LOOP} | {then_all}")), |lane| lane % 4);
}

#[test]
fn a_token_that_joins_a_loop_takes_its_own_uses_along() {
    let chain = "%first = heart() with(%trip)! | br label %more
        more: | %second = heart() with(%first)! | %r = lanes() with(%second)!";
    check_groups(&kernel("", &format!("{LOOP} | {chain}")), |lane| lane % 4);
    let folded = "br label %again
        again: | %inner = heart() with(%trip)! | %r = lanes() with(%inner)! | br i1 false, label %again, label %end
        end:";
    check_groups(&kernel("", &format!("{LOOP} | {folded}")), |lane| lane % 4);
}

#[test]
fn a_loop_that_was_extended_for_a_token_is_valid_input() {
    let module = kernel("", &format!("{LOOP} | %r = lanes() with(%trip)!"));
    let mut compiler = Compiler::new("gfx900".parse().unwrap());
    let extended = Observer::default().print(&mut compiler, &module, Form::Ir, Some("convergence")).unwrap();
    check_groups(&parse(&extended), |lane| lane % 4);
}

#[test]
fn a_later_loop_can_belong_to_the_iteration_of_an_earlier_one() {
    let second = "%more = lshr i32 %id, 3 | br label %again
        again: | %j = phi i32 [ 0, %after ], [ %j1, %again ] | %inner = heart() with(%trip)!
        %j1 = add i32 %j, 1 | %over = icmp eq i32 %j, %more | br i1 %over, label %end, label %again
        end: | %r = lanes() with(%inner)!";
    check_groups(&kernel("", &format!("{LOOP} | {second}")), |lane| lane % 4 + lane / 8 * 4);
}

#[test]
fn a_callee_has_the_lanes_of_its_call() {
    let controlled = "%here = entry() | %r = lanes() with(%here)!";
    for (hint, body) in
        [("alwaysinline", controlled), ("alwaysinline", "%r = lanes()"), ("noinline", controlled)]
    {
        let callee = format!("define internal i64 @f() convergent {hint} {{ | {body} | ret i64 %r | }}");
        check_groups(&kernel(&callee, &format!("{LOOP} | %r = call i64 @f() with(%trip)!")), |lane| lane % 4);
    }
}

#[test]
fn a_waterfalled_call_converges_for_each_distinct_value() {
    let callee = "define internal i64 @f(i32 inreg %x) convergent noinline {
        %here = entry() | %r = lanes() with(%here)! | ret i64 %r | }";
    let body = "%key = urem i32 %id, 3 | %r = call i64 @f(i32 inreg %key) with(%all)!";
    check_groups(&kernel(callee, body), |lane| lane % 3);
}

#[test]
fn the_builder_attaches_tokens() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    let (all, id, out) = (f.entry_token(), f.local_id(Axis::X), f.param(0));
    let [zero, one, three] = [0, 1, 3].map(|n| f.const_int(Type::I32, n));
    let (trips, start, header, after) = (f.and(id, three), f.current_block(), f.new_block(), f.new_block());
    f.br(header);
    f.switch_to(header);
    let (i, trip) = (f.phi(Type::I32), f.loop_token(all));
    let (next, done) = (f.add(i, one), f.icmp(IntCmp::Eq, i, trips));
    f.add_incoming(i, start, zero);
    f.add_incoming(i, header, next);
    f.cond_br(done, after, header);
    f.switch_to(after);
    let bit = f.shl(one, id);
    f.set_token(trip);
    let (lanes, at) = (f.wave_reduce(WaveOp::Or, bit), f.element(Type::I32, out, id));
    f.store(lanes, at);
    f.finish().unwrap();
    check_groups(&parse(&wavelift::print(&module)), |lane| lane % 4);
}

#[test]
fn a_counted_loop_can_have_a_token() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    let (all, id, out) = (f.entry_token(), f.local_id(Axis::X), f.param(0));
    let [zero, one, three] = [0, 1, 3].map(|n| f.const_i32(n));
    let (last, bit, at) = (f.and(id, three), f.shl(one, id), f.element(Type::I32, out, id));
    let end = f.add(last, one);
    f.for_range(zero, end, one, |f, i, _| {
        let (trip, is_last) = (f.loop_token(all), f.icmp(IntCmp::Eq, i, last));
        f.set_token(trip);
        f.if_then(is_last, |f| {
            let lanes = f.wave_reduce(WaveOp::Or, bit);
            f.store(lanes, at);
        });
    });
    f.finish().unwrap();
    check_groups(&module, |lane| lane % 4);
}

/// A tail call whose `inreg` argument is uniform, but is made in a VGPR.
const TAIL_CALL: &str = "declare hidden void @g(float inreg) convergent
    define void @f(float inreg %x) convergent {
      %t = entry() | %y = fmul float %x, %x | tail call void @g(float inreg %y) with(%t)! | ret void
    }";

fn print(setup: Setup, text: &str, form: Form) -> String {
    let mut compiler = Compiler::new(setup.target).with_selector(setup.selector).with_verification(true);
    Observer::default().print(&mut compiler, &parse(&expand(text)), form, Some("isel")).unwrap()
}

#[test]
fn a_token_is_an_implicit_operand_of_a_tail_call_and_of_its_readfirstlane() {
    for setup in setups(TARGETS) {
        let mir = print(setup, TAIL_CALL, Form::Mir);
        let controlled: Vec<_> = mir.lines().filter(|line| line.contains("implicit(token1)")).collect();
        assert!(mir.contains("token1 = convergence_entry"), "{mir}");
        assert!(
            matches!(controlled[..], [read, call] if read.contains("V_READFIRSTLANE") && call.contains("tail_call")),
            "{mir}"
        );

        let machine = wavelift_amdgpu::Amdgpu::new(setup.name.parse().unwrap());
        assert_eq!(
            wavelift_mir::Function::parse(&mir, &machine).unwrap().display(&machine).to_string().trim(),
            mir.trim()
        );
        let without =
            print(setup, &TAIL_CALL.replace("%t = entry()", "").replace("with(%t)!", ""), Form::Mir);
        assert!(without.contains("tail_call") && !without.contains("token"), "{without}");
    }
}

#[test]
fn a_token_is_glue_in_the_dag() {
    let glued = |text: &str| {
        let drawing = print(Setup::new("gfx900"), text, Form::Dag);
        let edges = drawing
            .lines()
            .filter(|line| line.contains("covered") && line.contains("class=glue, color=red, label=token"));
        let label = |edge: &str| {
            let node = edge.split_whitespace().nth(2).unwrap();
            drawing.split_once(&format!("    {node} [label=")).unwrap().1.lines().next().unwrap().to_owned()
        };
        edges.map(label).collect::<Vec<_>>()
    };
    let nodes = glued(TAIL_CALL);
    assert!(
        matches!(&nodes[..], [read, call] if read.contains("V_READFIRSTLANE") && call.contains("tail_call")),
        "{nodes:?}"
    );
    let nodes = glued(
        "define i32 @f(i32 %x, i1 %c) { | start: | %t = anchor() | br i1 %c, label %then, label %end
        then: | %y = call i32 @llvm.amdgcn.readfirstlane(i32 %x) with(%t)! | br label %end
        end: | %r = phi i32 [ %y, %then ], [ 0, %start ] | ret i32 %r | }",
    );
    assert!(matches!(&nodes[..], [read] if read.contains("V_READFIRSTLANE")), "{nodes:?}");
}

#[test]
fn tokens_cost_nothing() {
    let body = format!("{LOOP} | %r = lanes() with(%all)!").replace(
        "%done =",
        "%seen = lanes() with(%trip)! | store volatile i64 %seen, ptr addrspace(1) %out | %done =",
    );
    let with = kernel("", &body);
    let text = wavelift::print(&with);
    let lines = text.lines().filter(|line| !line.contains("experimental.convergence"));
    let lines: Vec<_> = lines.map(|line| line.split(" convergent [").next().unwrap()).collect();
    let without =
        parse(&lines.join("\n").replace('%', "%v").replace("%vout", "%out").replace("\nbb", "\nvbb"));
    for setup in setups_at_both_levels(TARGETS) {
        assert_eq!(setup.compile(&with).assembly(), setup.compile(&without).assembly(), "{setup}");
    }
}

#[test]
fn the_static_rules_are_verified() {
    let cases = [
        ("br label %b | b: | %t = entry()", "must be in the entry block"),
        ("%a = anchor() | %r = lanes() with(%a)! | %t = entry()", "first convergent operation"),
        ("%a = anchor() | %t = anchor() with(%a)!", "cannot be controlled"),
        ("%t = heart()", "needs a convergence token"),
        ("%a = anchor() | %r = lanes()", "needs a convergence token"),
        ("%a = anchor() | %r = call float @llvm.fabs(float 1.0) with(%a)!", "control a convergent call"),
        ("%a = anchor() | call void @plain() with(%a)!", "only a `convergent` call"),
        (
            "%a = anchor() | %b = anchor() | %r = lanes() with(%a)! | %s = lanes() with(%b)!",
            "region has ended",
        ),
        (
            "%a = anchor() | %b = anchor() | br i1 %c, label %x, label %y
            x: | %r = lanes() with(%a)! | br label %y | y: | %s = lanes() with(%b)!",
            "region has ended",
        ),
        (
            "br i1 %c, label %x, label %y | x: | %a = anchor() | br label %y | y: | %r = lanes() with(%a)!",
            "every path",
        ),
        (
            "%a = anchor() | br label %x | x: | %r = lanes() with(%a)! | br i1 %c, label %x, label %y | y:",
            "a cycle",
        ),
        (
            "%a = anchor() | br label %x | x: | br label %y
            y: | %t = heart() with(%a)! | br i1 %c, label %x, label %z | z:",
            "a cycle",
        ),
        (
            "%a = anchor() | br i1 %c, label %x, label %y | x: | %t = heart() with(%a)! | br label %y
            y: | br i1 %c, label %x, label %z | z:",
            "a cycle",
        ),
    ];
    let module = |attribute, body| {
        expand(&format!(
            "declare void @plain() | define void @f(i1 %c) {attribute} {{ | {body} | ret void | }}"
        ))
    };
    let texts = cases.map(|(body, problem)| (module("convergent", body), problem));
    for (text, problem) in texts.into_iter().chain([(module("", "%t = entry()"), "must be `convergent`")]) {
        let error = wavelift::parse(&text).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
        assert!(error.kind() == ErrorKind::Invalid && error.message().contains(problem), "{error}\n{text}");
    }
}
