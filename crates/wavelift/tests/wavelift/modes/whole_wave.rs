//! Whole-wave mode in loops, on every type, and around calls.

use wavelift::{Axis, Compiler, ErrorKind, IntCmp, Module, Swizzle, Type};

use crate::support::{Setup, bytes_of_u32s, parse, setups, setups_at_both_levels, suite, u32s};

const TARGETS: &[&str] = &["gfx700", "gfx1030", "gfx1200/64"];
const ITEMS: u32 = 32;
/// `ds.swizzle` with this pattern reads the lane beside each.
const BESIDE: u32 = 0x80b1;

fn is_active(item: u32) -> bool {
    !item.is_multiple_of(3)
}

/// What `set.inactive(%item, 100)` gives.
fn filled(item: u32) -> u32 {
    if is_active(item) { item } else { 100 }
}

/// Checks the `%result` that `body` makes of `%item`, `%n` and `%filled` in the active lanes, and that the others
/// keep a value of their own meanwhile. `BESIDE(value)` reads the next lane. The body starts in `%some`.
#[track_caller]
fn check(definitions: &str, body: &str, expected: impl Fn(u32) -> u32) {
    let mut pieces = body.split("BESIDE(");
    let start = pieces.next().unwrap().to_owned();
    let body = pieces.fold(start, |text, piece| {
        text + "call i32 @llvm.amdgcn.ds.swizzle(i32 " + &piece.replacen(')', &format!(", i32 {BESIDE})"), 1)
    });
    let module = parse(&format!(
        "{definitions}
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
        entry:
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr i32, ptr addrspace(1) %out, i32 %item
          %own = load volatile i32, ptr addrspace(1) %at
          %rest = urem i32 %item, 3
          %is.active = icmp ne i32 %rest, 0
          br i1 %is.active, label %some, label %exit
        some:
          %filled = call i32 @llvm.amdgcn.set.inactive(i32 %item, i32 100)
          {body}
          br label %last
        last:
          br label %exit
        exit:
          %stored = phi i32 [ %own, %entry ], [ %result, %last ]
          store i32 %stored, ptr addrspace(1) %at
          ret void
        }}"
    ));
    let expected: Vec<_> =
        (0..ITEMS).map(|item| if is_active(item) { expected(item) } else { 5000 + item }).collect();
    for setup in setups_at_both_levels(TARGETS) {
        let mut out = bytes_of_u32s(5000..5000 + ITEMS);
        setup.compile(&module).run((1, ITEMS), &mut [&mut out], &[&3u32.to_le_bytes()]);
        assert_eq!(u32s(&out), expected, "{setup}");
    }
}

#[test]
fn a_value_that_is_computed_again_after_a_loop_is_there_in_inactive_lanes() {
    let body = "br label %loop
        loop:
          %i = phi i32 [ 0, %some ], [ %next, %loop ]
          %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %beside = BESIDE(%lane)
          %inside = call i32 @llvm.amdgcn.strict.wwm(i32 %beside)
          call void @work()
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %item
          br i1 %more, label %loop, label %after
        after:
          %lane.again = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %beside.again = BESIDE(%lane.again)
          %outside = call i32 @llvm.amdgcn.strict.wwm(i32 %beside.again)
          %result = add i32 %inside, %outside";
    check("define internal void @work() noinline { fence release ret void }", body, |item| 2 * (item ^ 1));
}

#[test]
fn what_cannot_be_done_is_refused() {
    const REFUSED: &[(&str, ErrorKind, &str)] = &[
        (
            "define void @f(i1 %c) { call void @llvm.amdgcn.kill(i1 %c)\n ret void }",
            ErrorKind::Unsupported,
            "cannot kill or demote",
        ),
        (
            "declare i32 @g() convergent\ndefine i32 @f() { %x = call i32 @g()\n %y = call i32 @llvm.amdgcn.strict.wwm(i32 %x)\n ret i32 %y }",
            ErrorKind::Unsupported,
            "must not feed `strict.wwm`",
        ),
        (
            "define amdgpu_vs void @f(i32 %n) { call void @llvm.amdgcn.init.exec.from.input(i32 %n, i32 0)\n ret void }",
            ErrorKind::Invalid,
            "needs an `inreg` parameter",
        ),
        (
            "define i32 @f(i32 %x) { %y = call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 1, i32 %x)\n ret i32 %y }",
            ErrorKind::Invalid,
            "needs a chain function",
        ),
    ];
    for &(text, kind, expected) in REFUSED {
        let error =
            Compiler::new("gfx1100".parse().unwrap()).compile(&parse(text)).map(drop).expect_err(text);
        assert!(error.kind() == kind && error.message().contains(expected), "{error}");
    }
}

/// In each of these an inactive lane gives its neighbour what an active one never could.
#[test]
fn an_inactive_lane_has_not_taken_the_branch_or_made_the_store() {
    let lend = "%read = BESIDE(%lent)
        %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)";
    let by_neighbour = |active: fn(u32) -> u32, inactive: fn(u32) -> u32| {
        move |item: u32| if is_active(item ^ 1) { active(item ^ 1) } else { inactive(item ^ 1) }
    };
    let choice = "%lent = select i1 %is.active, i32 %item, i32 999";
    check("", &format!("{choice}\n{lend}"), by_neighbour(|item| item, |_| 999));
    let reload = "%lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
        %index = and i32 %lane, 31
        %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
        store i32 %item, ptr addrspace(1) %slot
        %lent = load i32, ptr addrspace(1) %slot";
    check("", &format!("{reload}\n{lend}"), by_neighbour(|item| item, |item| 5000 + item));
}

#[test]
fn a_phi_of_uniform_branches_stays_one() {
    let body = "%is.three = icmp eq i32 %n, 3
        br i1 %is.three, label %then, label %else
      then:
        %a = add i32 %item, 100
        %is.one = icmp eq i32 %item, 1
        br i1 %is.one, label %store, label %join
      store:
        store volatile i32 7, ptr addrspace(1) %at
        br label %join
      join:
        br label %both
      else:
        %b = add i32 %item, 200
        br label %both
      both:
        %lent = phi i32 [ %a, %join ], [ %b, %else ]
        %read = BESIDE(%lent)
        %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)";
    check("", body, |item| (item ^ 1) + 100);
}

#[test]
fn a_counter_goes_past_its_bound_in_a_lane_that_has_left() {
    let body = "%start = and i32 %item, 3
        br label %loop
      loop:
        %i = phi i32 [ %start, %some ], [ %next, %loop ]
        %lent = and i32 %i, 3
        %read = BESIDE(%lent)
        %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
        %next = add i32 %i, 1
        %goes.on = icmp ult i32 %next, 4
        br i1 %goes.on, label %loop, label %done
      done:";
    check("", body, |item| ((item ^ 1) % 4 + 3 - item % 4) % 4);
}

suite! {
    fn a_uniform_loop_and_a_uniform_branch_carry_every_lane_past_a_divergent_loop() {
        let body = "br label %loop
          loop:
            %i = phi i32 [ 0, %some ], [ %next, %latch ]
            %x = phi i32 [ %filled, %some ], [ %y, %latch ]
            %other = BESIDE(%x)
            %is.first = icmp eq i32 %i, 0
            br i1 %is.first, label %more, label %latch
          more:
            %back = BESIDE(%other)
            br label %inner
          inner:
            %j = phi i32 [ 0, %more ], [ %further, %inner ]
            %further = add i32 %j, 7
            store volatile i32 %j, ptr addrspace(1) %at
            %goes.on = icmp ult i32 %further, %item
            br i1 %goes.on, label %inner, label %after
          after:
            %tripled = mul i32 %back, 3
            br label %latch
          latch:
            %added = phi i32 [ %other, %loop ], [ %tripled, %after ]
            %y = add i32 %added, %i
            %next = add i32 %i, 1
            %again = icmp ult i32 %next, %n
            br i1 %again, label %loop, label %done
          done:
            %final = BESIDE(%y)
            %result = call i32 @llvm.amdgcn.strict.wwm(i32 %final)";
        check("", body, |item| 3 * filled(item ^ 1) + 3);
    }

    fn a_lane_keeps_the_whole_wave_value_of_its_own_last_iteration() {
        let body = "br label %loop
          loop:
            %i = phi i32 [ 0, %some ], [ %next, %loop ]
            %x = phi i32 [ %filled, %some ], [ %y, %loop ]
            %other = BESIDE(%x)
            %y = add i32 %other, 1
            %next = add i32 %i, 1
            %again = icmp ult i32 %next, %item
            br i1 %again, label %loop, label %done
          done:
            %marked = call i32 @llvm.amdgcn.strict.wwm(i32 %y)
            %result = add i32 %marked, %other";
        check("", body, |item| 2 * (filled(item ^ (item & 1)) + item) - 1);
    }

    fn ballots_and_scalar_choices_see_the_whole_wave() {
        let body = "%is.filler = icmp eq i32 %filled, 100
            %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %is.filler)
            %low = trunc i64 %mask to i32
            %first = call i32 @llvm.amdgcn.readlane(i32 %filled, i32 %n)
            %is.hundred = icmp eq i32 %first, 100
            %chosen = select i1 %is.hundred, i32 %low, i32 %n
            %whole = call i32 @llvm.amdgcn.strict.wwm(i32 %chosen)
            %quads = call i32 @llvm.amdgcn.strict.wqm(i32 %n)
            %soft = call i32 @llvm.amdgcn.softwqm(i32 %quads)
            %hard = call i32 @llvm.amdgcn.wqm(i32 %soft)
            %result = add i32 %whole, %hard";
        check("", body, |_| 0x4924_9249 + 3);
    }

    fn wide_values_and_booleans_are_filled_in() {
        let body = "%wide = zext i32 %item to i64
            %shifted = shl i64 %wide, 33
            %both = call i64 @llvm.amdgcn.set.inactive(i64 %shifted, i64 858993459207)
            %high = lshr i64 %both, 33
            %sum = add i64 %high, %both
            %narrow = trunc i64 %sum to i32
            %flag = call i1 @llvm.amdgcn.set.inactive(i1 false, i1 true)
            %chosen = select i1 %flag, i32 %n, i32 1
            %product = mul i32 %narrow, %chosen
            %other = BESIDE(%product)
            %result = call i32 @llvm.amdgcn.wwm(i32 %other)";
        check("", body, |item| if is_active(item ^ 1) { item ^ 1 } else { 107 * 3 });
    }

    fn a_call_that_feeds_it_runs_in_every_lane() {
        let callee = "define internal i32 @square(i32 %x) noinline {\n %y = mul i32 %x, %x\n ret i32 %y }";
        let body = "%square = call i32 @square(i32 %filled)
            %other = BESIDE(%square)
            %result = call i32 @llvm.amdgcn.strict.wwm(i32 %other)";
        check(callee, body, |item| filled(item ^ 1).pow(2));
    }

    fn a_value_lives_across_a_call_that_takes_whole_quads_of_its_own() {
        let callee = &format!(
            "define internal i32 @beside() noinline {{
              %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
              %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %lane, i32 {BESIDE})
              %quads = call i32 @llvm.amdgcn.wqm(i32 %other)
              ret i32 %quads
            }}"
        );
        let body = "%called = call i32 @beside()
            %other = BESIDE(%filled)
            %whole = call i32 @llvm.amdgcn.strict.wwm(i32 %other)
            %result = add i32 %whole, %called";
        check(callee, body, |item| filled(item ^ 1) + (item ^ 1));
    }

    fn the_builder_reads_inactive_lanes() {
        let mut module = Module::new();
        let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
        let ([out], item, beside) = (f.params(), f.local_id(Axis::X), Swizzle::quad([1, 0, 3, 2]));
        let [five, hundred] = [5, 100].map(|number| f.const_i32(number));
        let is_low = f.icmp(IntCmp::Ult, item, five);
        f.if_then(is_low, |f| {
            let (filled, lane) = (f.set_inactive(item, hundred), f.lane_id());
            let [filled, lane] = [filled, lane].map(|value| f.swizzle(value, beside));
            let (filled, lane) = (f.whole_wave(filled), f.strict_whole_quad(lane));
            let (sum, at) = (f.add(filled, lane), f.element(Type::I32, out, item));
            let sum = f.soft_whole_quad(sum);
            f.store(sum, at);
        });
        f.finish().unwrap();
        for setup in setups(&["gfx1100"]) {
            let mut out = bytes_of_u32s([0; 6]);
            setup.compile(&module).run((1, ITEMS), &mut [&mut out], &[]);
            assert_eq!(u32s(&out), [2, 0, 6, 4, 105, 0], "{setup}");
        }
    }

    fn a_chain_function_reads_the_inactive_lanes_of_its_argument_after_a_call() {
        let text = format!(
            "define internal amdgpu_gfx void @clobber(<12 x i32> %many) noinline {{ ret void }}
            define amdgpu_cs_chain void @main(ptr addrspace(1) inreg %out, i32 %active, i32 %inactive) {{
              call amdgpu_gfx void @clobber(<12 x i32> zeroinitializer)
              %filled = call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 %active, i32 %inactive)
              %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %filled, i32 {BESIDE})
              %result = call i32 @llvm.amdgcn.strict.wwm(i32 %other)
              %at = getelementptr i32, ptr addrspace(1) %out, i32 %active
              store i32 %result, ptr addrspace(1) %at
              ret void
            }}"
        );
        for setup in setups_at_both_levels(&["gfx1030", "gfx1200/64"]).map(|it: Setup| it.with_triple("amdgcn-amd-amdpal")) {
            let (shaders, mut out) = (setup.compile(&parse(&text)).shaders(), bytes_of_u32s([0; 4]));
            let launch = shaders.launch("main").allocate(128, 256).scratch(1024).exec(0b0111).sgprs(0, [0x1000, 0]);
            let descriptor = launch.scratch_descriptor();
            shaders.run(launch.sgprs(48, descriptor).vgpr(8, 0..3).vgpr(9, 50..114).memory(0x1000, &mut out));
            assert_eq!(u32s(&out), [1, 0, 53, 0], "{setup}");
        }
    }
}
