//! Pixel shaders with known outcomes, which LLVM's code for them must have too.

use wavelift::{Axis, ExportTarget, IntCmp, Module, PixelAttribute, ShaderStage, Type};
use wavelift_sim::{Image, Sampler, TexelFormat};

use crate::buffers::descriptor_format;
use crate::support::{Setup, bytes_of_u32s, parse, setups, setups_at_both_levels, suite, u32s};
use crate::waves::{Shaders, halves};

const TARGETS: &[&str] = &["gfx900", "gfx1030", "gfx1030/64", "gfx1200", "gfx1200/64"];
const TRIPLE: &str = "amdgcn-amd-amdpal";

/// The pixels that are covered: whole quads, parts of quads, and none of some.
const COVERED: u64 = 0x1f00_0840_0f62_f1fe;
const OUT: u64 = 0x10_0000;
const TEXELS: u64 = 0x20_0000;
/// The width of an image each of whose mip levels holds ten times its own number.
const WIDTH: u32 = 64;
/// What memory holds where nothing was stored.
const UNTOUCHED: u32 = 0xdead;

/// A shader that has `%lane`, `%n`, and a dword of its own at each of the offsets `%first` and `%second`.
///
/// `DERIVE(name, value)` takes an integer's derivative along X, and `EXPORT(value)` ends the shader.
/// `STORE(offset, value)` goes through a buffer descriptor, since LLVM lets helpers store through pointers.
struct Case {
    name: &'static str,
    result: &'static str,
    attributes: &'static str,
    body: &'static str,
    n: u32,
    /// What becomes of a lane, given whether it is covered.
    lane: fn(u32, bool) -> Fate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Fate {
    stored: [Option<u32>; 2],
    /// What it exports or returns, if it is on by then.
    output: Option<u32>,
}

/// The derivative of the square of the lane's number.
fn slope(lane: u32) -> u32 {
    2 * (lane & !1) + 1
}

const PLAIN: Case =
    Case { name: "", result: "void", attributes: "", body: "", n: 0, lane: |_, _| Fate::default() };

const CASES: &[Case] = &[
    Case {
        name: "demoted lanes give derivatives and store nothing",
        body: "%square = mul i32 %lane, %lane
            STORE(%first, %square)
            %rest = urem i32 %lane, 3
            %stays = icmp ne i32 %rest, 0
            call void @llvm.amdgcn.wqm.demote(i1 %stays)
            %scaled = mul i32 %square, %n
            %old = call i32 @llvm.amdgcn.raw.buffer.atomic.swap.i32(i32 %scaled, <4 x i32> %out, i32 %second, i32 0, i32 0)
            DERIVE(slope, %scaled)
            %sum = add i32 %slope, %old
            EXPORT(%sum)",
        n: 5,
        lane: |lane, covered| {
            let stays = covered && lane % 3 != 0;
            let stored = [covered.then_some(lane * lane), stays.then_some(5 * lane * lane)];
            Fate { stored, output: stays.then_some(5 * slope(lane) + UNTOUCHED) }
        },
        ..PLAIN
    },
    Case {
        name: "a sample finds its level after a demotion in a branch",
        body: "%odd = trunc i32 %lane to i1
            br i1 %odd, label %demote, label %join
          demote:
            STORE(%first, 1)
            call void @llvm.amdgcn.wqm.demote(i1 false)
            STORE(%second, 2)
            br label %join
          join:
            %quad = lshr i32 %lane, 2
            %level = and i32 %quad, 3
            %column = and i32 %lane, 1
            %texel = shl i32 %column, %level
            %whole = uitofp i32 %texel to float
            %u = fmul float %whole, 0.015625
            %color = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
            %found = fptoui float %color to i32
            EXPORT(%found)",
        lane: |lane, covered| Fate {
            stored: [(covered && lane % 2 == 1).then_some(1), None],
            output: (covered && lane % 2 == 0).then_some(lane / 4 % 4 * 10),
        },
        ..PLAIN
    },
    Case {
        name: "a loop stores and demotes between its derivatives",
        body: "%square = mul i32 %lane, %lane
            %place = and i32 %lane, 3
            br label %loop
          loop:
            %i = phi i32 [ 0, %entry ], [ %next, %loop ]
            %x = phi i32 [ %square, %entry ], [ %doubled, %loop ]
            DERIVE(slope, %x)
            STORE(%first, %slope)
            %stays = icmp ne i32 %place, %i
            call void @llvm.amdgcn.wqm.demote(i1 %stays)
            %doubled = shl i32 %x, 1
            %next = add i32 %i, 1
            %again = icmp ult i32 %next, %n
            br i1 %again, label %loop, label %exit
          exit:
            EXPORT(%slope)",
        n: 3,
        lane: |lane, covered| Fate {
            stored: [covered.then_some(slope(lane) << (lane % 4).min(2)), None],
            output: (covered && lane % 4 == 3).then_some(slope(lane) << 2),
        },
        ..PLAIN
    },
    Case {
        name: "helpers know that they are helpers, and quads vote",
        body: "%was.live = call i1 @llvm.amdgcn.ps.live()
            %before = zext i1 %was.live to i32
            %stays = icmp ne i32 %lane, %n
            DERIVE(first.step, %before)
            STORE(%first, %first.step)
            call void @llvm.amdgcn.wqm.demote(i1 %stays)
            %is.live = call i1 @llvm.amdgcn.live.mask()
            %is.helper = xor i1 %is.live, true
            %has.helper = call i1 @llvm.amdgcn.wqm.vote(i1 %is.helper)
            %number = zext i1 %has.helper to i32
            %any = call i32 @llvm.amdgcn.wqm.i32(i32 %number)
            EXPORT(%any)",
        n: 5,
        lane: |lane, covered| {
            let (bit, live) = (|lane: u32| (COVERED >> lane & 1) as u32, COVERED & !(1 << 5));
            let step = bit(lane | 1).wrapping_sub(bit(lane & !1));
            let has_helper = live >> (lane & !3) & 15 != 15;
            Fate { stored: [covered.then_some(step), None], output: (covered && lane != 5).then_some(has_helper.into()) }
        },
        ..PLAIN
    },
    Case {
        name: "whole-wave mode takes helpers to be active",
        body: "%square = mul i32 %lane, %lane
            DERIVE(slope, %square)
            STORE(%first, %slope)
            %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %square, i32 77)
            %far = call i32 @llvm.amdgcn.ds.swizzle(i32 %filled, i32 5151)
            %read = call i32 @llvm.amdgcn.wwm.i32(i32 %far)
            EXPORT(%read)",
        lane: |lane, covered| {
            let source = lane ^ 5;
            let read = if COVERED >> (source & !3) & 15 != 0 { source * source } else { 77 };
            Fate { stored: [covered.then_some(slope(lane)), None], output: covered.then_some(read) }
        },
        ..PLAIN
    },
    Case {
        name: "a kill in a branch holds after it",
        body: "%low = icmp ult i32 %lane, %n
            br i1 %low, label %some, label %exit
          some:
            %odd = trunc i32 %lane to i1
            call void @llvm.amdgcn.kill(i1 %odd)
            STORE(%first, 1)
            br label %exit
          exit:
            STORE(%second, 2)
            EXPORT(%lane)",
        n: 14,
        lane: |lane, covered| {
            let stays = covered && (lane >= 14 || lane % 2 == 1);
            Fate { stored: [(stays && lane < 14).then_some(1), stays.then_some(2)], output: stays.then_some(lane) }
        },
        ..PLAIN
    },
    Case {
        name: "a wave with no pixel left ends with an empty export",
        result: "float",
        body: "%stays = icmp ugt i32 %lane, %n
            call void @llvm.amdgcn.kill(i1 %stays)
            STORE(%first, 1)
            ret float 1.0",
        n: 64,
        ..PLAIN
    },
    Case {
        name: "it ends at once, although helpers wait that would never finish",
        body: "%is.live = call i1 @llvm.amdgcn.live.mask()
            br i1 %is.live, label %kill, label %spin
          kill:
            call void @llvm.amdgcn.kill(i1 false)
            br label %spin
          spin:
            %x = phi i32 [ %lane, %entry ], [ %n, %kill ], [ %slope, %spin ]
            DERIVE(slope, %x)
            %again = icmp ne i32 %slope, %n
            br i1 %again, label %spin, label %exit
          exit:
            EXPORT(%slope)",
        n: 1000,
        ..PLAIN
    },
    Case {
        name: "only live lanes reach the epilog",
        result: "float",
        body: "%square = mul i32 %lane, %lane
            %stays = icmp ne i32 %lane, %n
            call void @llvm.amdgcn.wqm.demote(i1 %stays)
            DERIVE(slope, %square)
            %bits = bitcast i32 %slope to float
            ret float %bits",
        n: 2,
        lane: |lane, covered| Fate { output: (covered && lane != 2).then_some(slope(lane)), ..Fate::default() },
        ..PLAIN
    },
    Case {
        name: "a prolog's results",
        result: "float",
        attributes: r#""amdgpu-ps-wqm-outputs""#,
        body: "%sum = add i32 %lane, %n
            STORE(%first, %sum)
            %bits = bitcast i32 %sum to float
            ret float %bits",
        n: 100,
        lane: |lane, covered| Fate { stored: [covered.then_some(lane + 100), None], output: covered.then_some(lane + 100) },
    },
    Case {
        name: "a constant EXEC holds from the start of its block",
        body: "STORE(%first, %lane)
            call void @llvm.amdgcn.init.exec(i64 123456)
            EXPORT(%lane)",
        lane: |lane, _| {
            let on = (123_456u64 >> lane & 1 == 1).then_some(lane);
            Fate { stored: [on, None], output: on }
        },
        ..PLAIN
    },
    Case {
        name: "some lanes from an input",
        body: "call void @llvm.amdgcn.init.exec.from.input(i32 %n, i32 8)\nEXPORT(%lane)",
        n: 0xff_93ff,
        lane: |lane, _| Fate { output: (lane < 0x13).then_some(lane), ..Fate::default() },
        ..PLAIN
    },
];

impl Case {
    fn text(&self) -> String {
        let Case { result, attributes, .. } = self;
        let body = self.body.lines().map(|line| match line.trim().strip_suffix(')').and_then(|it| it.split_once('(')) {
            Some(("EXPORT", value)) => format!(
                "call void @llvm.amdgcn.exp.i32(i32 0, i32 1, i32 {value}, i32 poison, i32 poison, i32 poison, i1 true, i1 true)
                ret void\n"
            ),
            Some(("STORE", arguments)) => {
                let (offset, value) = arguments.split_once(", ").unwrap();
                format!("call void @llvm.amdgcn.raw.buffer.store.i32(i32 {value}, <4 x i32> %out, i32 {offset}, i32 0, i32 0)\n")
            }
            Some(("DERIVE", arguments)) => {
                let (name, value) = arguments.split_once(", ").unwrap();
                format!(
                    "%{name}.left = call i32 @llvm.amdgcn.mov.dpp.i32(i32 {value}, i32 160, i32 15, i32 15, i1 true)
                    %{name}.right = call i32 @llvm.amdgcn.mov.dpp.i32(i32 {value}, i32 245, i32 15, i32 15, i1 true)
                    %{name}.step = sub i32 %{name}.right, %{name}.left
                    %{name} = call i32 @llvm.amdgcn.wqm.i32(i32 %{name}.step)\n"
                )
            }
            _ => format!("{line}\n"),
        });
        format!(
            "define amdgpu_ps {result} @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out,
                i32 inreg %n, i32 %lane) {attributes} {{
            entry:
              %first = shl i32 %lane, 3
              %second = add i32 %first, 4
              {}
            }}",
            body.collect::<String>()
        )
    }

    fn check(&self, shaders: &Shaders) {
        let (setup, lanes) = (shaders.setup, 0..shaders.setup.lanes());
        let image = Image::new(TEXELS, TexelFormat::R32Float, [WIDTH]).levels(4);
        let levels =
            (0..4).flat_map(|level| vec![(10.0 * level as f32).to_bits(); (WIDTH >> level) as usize]);
        let (mut texels, mut out) = (bytes_of_u32s(levels), bytes_of_u32s([UNTOUCHED; 128]));
        let launch = shaders.launch("main").exec(COVERED).budget(10_000).vgpr(0, lanes.clone());
        let launch = launch.sgprs(0, shaders.code.image_descriptor(image).unwrap());
        let launch = launch.sgprs(8, shaders.code.sampler_descriptor(Sampler::default()));
        let launch = launch
            .sgprs(12, halves(OUT))
            .sgprs(14, [512, descriptor_format(setup, false), self.n])
            .memory(OUT, &mut out)
            .memory(TEXELS, &mut texels);
        let end = launch.run().unwrap_or_else(|error| panic!("{setup}: {}: {error}", self.name));

        let (out, exports) = (u32s(&out), end.exports());
        let on = exports.first().map_or(end.exec(), |export| export.lanes());
        let fate = |lane: u32| Fate {
            stored: [0, 1].map(|at| Some(out[2 * lane as usize + at]).filter(|&word| word != UNTOUCHED)),
            output: (on >> lane & 1 == 1)
                .then(|| exports.first().map_or(end.vgpr(0, lane), |it| it.value(0, lane)).unwrap()),
        };
        for lane in lanes.clone() {
            assert_eq!(
                fate(lane),
                (self.lane)(lane, COVERED >> lane & 1 == 1),
                "{setup}: {}: lane {lane}",
                self.name
            );
        }
        let nowhere =
            if setup.target.processor() < "gfx1100" || setup.target.processor() == "gfx900" { 9 } else { 0 };
        let expected = match on {
            0 => Some((nowhere, true)),
            _ => (self.result == "void").then_some((0, true)),
        };
        let exported: Vec<_> = exports.iter().map(|export| (export.target(), export.is_done())).collect();
        assert_eq!(
            (&exported[..], end.ended()),
            (expected.as_slice(), expected.is_some()),
            "{setup}: {}",
            self.name
        );
        if !self.attributes.is_empty() {
            for helper in lanes.filter(|lane| COVERED >> (lane & !3) & 15 != 0) {
                assert_eq!(end.vgpr(0, helper), (self.lane)(helper, true).output, "{setup}: {}", self.name);
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_leaves_the_same_registers_memory_and_exports() {
    for setup in TARGETS.iter().map(|&name| Setup::new(name)) {
        CASES.iter().for_each(|case| case.check(&setup.llc_shaders(TRIPLE, &case.text())));
    }
}

/// LLVM makes no such promise.
#[test]
fn a_ballot_stays_on_its_side_of_a_sample() {
    let case = Case {
        name: "no helper is counted or chosen after the last sample",
        body: "%old = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %out, i32 %second, i32 0, i32 0)
            %late = uitofp i32 %old to float
            %color = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %late, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
            %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
            %chosen = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %second)
            %low = trunc i64 %on to i32
            %found = fptoui float %color to i32
            STORE(%first, %low)
            STORE(%second, %chosen)
            EXPORT(%found)",
        lane: |_, covered| Fate {
            stored: [COVERED as u32, 8 * COVERED.trailing_zeros() + 4].map(|it| covered.then_some(it)),
            output: covered.then_some(0),
        },
        ..PLAIN
    };
    for setup in setups_at_both_levels(TARGETS) {
        case.check(&setup.with_triple(TRIPLE).compile(&parse(&case.text())).shaders());
    }
}

/// The instructions of a case with this body that write EXEC.
fn switches(body: &'static str) -> Vec<String> {
    let assembly =
        Setup::new("gfx1030").with_triple(TRIPLE).compile(&parse(&Case { body, ..PLAIN }.text())).assembly();
    let lines = assembly.lines().filter_map(|line| line.trim().split_once(' '));
    let writes = lines.filter(|(name, operands)| name.contains("saveexec") || operands.starts_with("exec"));
    writes.map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn exec_is_switched_no_more_than_it_must_be() {
    assert_eq!(
        switches("%x = call i32 @llvm.amdgcn.softwqm(i32 %lane)\nSTORE(%first, %x)\nEXPORT(%x)"),
        [""; 0]
    );
    let once = "DERIVE(a, %lane)
        DERIVE(b, %a)
        STORE(%first, %b)
        EXPORT(%a)";
    assert_eq!(switches(once), ["s_wqm_b32", "s_and_b32"]);
    // What lies between the stores is needed only by live lanes, so one switch serves both.
    let shared = "STORE(%first, %lane)
        %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %out, i32 %second, i32 0, i32 0)
        %between = mul i32 %loaded, %n
        STORE(%first, %between)
        %late = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %out, i32 %first, i32 0, i32 0)
        DERIVE(a, %late)
        %sum = add i32 %a, %between
        EXPORT(%sum)";
    assert_eq!(switches(shared), ["s_wqm_b32", "s_and_saveexec_b32", "s_mov_b32", "s_and_b32"]);
}

#[test]
fn the_operands_of_a_dual_source_export_are_computed_in_whole_quads() {
    let body = "%tripled = mul i32 %lane, 3
        %other = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %tripled, i32 177, i32 15, i32 15, i1 true)
        call void @llvm.amdgcn.exp.i32(i32 21, i32 1, i32 %other, i32 poison, i32 poison, i32 poison, i1 true, i1 true)
        ret void";
    for setup in setups(&["gfx1100"]) {
        let shaders = setup.with_triple(TRIPLE).compile(&parse(&Case { body, ..PLAIN }.text())).shaders();
        let end = shaders.run(shaders.launch("main").exec(0b0110).vgpr(0, 0..32));
        let exported = [0, 1, 2, 3].map(|lane| end.exports()[0].value(0, lane));
        assert_eq!(exported, [None, Some(0), Some(9), None], "{setup}");
    }
}

suite! {
    fn each_shader_leaves_what_it_should() {
        for case in CASES {
            let module = parse(&case.text());
            for setup in setups_at_both_levels(TARGETS) {
                case.check(&setup.with_triple(TRIPLE).compile(&module).shaders());
            }
        }
    }

    fn a_wave_that_is_killed_beside_an_endless_loop_ends_early() {
        let body = "%never = icmp eq i32 %lane, 12345
            br i1 %never, label %spin, label %go
          spin:
            br label %spin
          go:
            %stays = icmp ult i32 %lane, %n
            call void @llvm.amdgcn.kill(i1 %stays)
            %is.odd = trunc i32 %lane to i1
            br i1 %is.odd, label %odd, label %done
          odd:
            STORE(%first, %lane)
            br label %done
          done:
            EXPORT(%lane)";
        let some = |lane: u32, covered: bool| {
            let output = (covered && lane < 4).then_some(lane);
            Fate { stored: [output.filter(|lane| lane % 2 == 1), None], output }
        };
        for case in [Case { name: "all", body, ..PLAIN }, Case { name: "some", body, n: 4, lane: some, ..PLAIN }] {
            for setup in setups_at_both_levels(TARGETS) {
                case.check(&setup.with_triple(TRIPLE).compile(&parse(&case.text())).shaders());
            }
        }
    }

    fn helpers_skip_a_call_and_keep_their_values_across_it() {
        let case = Case {
            name: "a call",
            body: "%square = mul i32 %lane, %lane
                %called = call amdgpu_gfx i32 @put(<4 x i32> inreg %out, i32 %first, i32 %square)
                DERIVE(slope, %square)
                %sum = add i32 %slope, %called
                EXPORT(%sum)",
            lane: |lane, covered| Fate { stored: [covered.then_some(lane * lane), None], output: covered.then_some(slope(lane) + 8 * lane) },
            ..PLAIN
        };
        let callee = "define internal amdgpu_gfx i32 @put(<4 x i32> inreg %out, i32 %at, i32 %value) noinline {
              call void @llvm.amdgcn.raw.buffer.store.i32(i32 %value, <4 x i32> %out, i32 %at, i32 0, i32 0)
              ret i32 %at
            }";
        for setup in setups_at_both_levels(&["gfx1100/64", "gfx1200"]) {
            case.check(&setup.with_triple(TRIPLE).compile(&parse(&(case.text() + callee))).shaders());
        }
    }

    fn the_builder_takes_derivatives_along_both_axes() {
        let mut module = Module::new();
        let mut f = module.shader("main", ShaderStage::Pixel, [Type::I32], [Type::I32], Type::VOID);
        let [primitives, lane] = f.params();
        let [two, nine] = [2, 9].map(|number| f.const_i32(number));
        let demoted = f.icmp(IntCmp::Eq, lane, two);
        f.demote_if(demoted);
        let (number, is_live) = (f.uitofp(lane, Type::F32), f.is_live());
        let number = f.interpolate(PixelAttribute::new(primitives, 0, 0), [number; 2]);
        let square = f.fmul(number, number);
        let [dx, dy] = [Axis::X, Axis::Y].map(|axis| f.derivative(square, axis));
        let killed = f.icmp(IntCmp::Ugt, lane, nine);
        f.kill_if(killed);
        let is_live = f.uitofp(is_live, Type::F32);
        f.export(ExportTarget::Color(0), [Some(dx), Some(dy), Some(is_live), None], true);
        f.finish().unwrap();
        for setup in setups(&["gfx600", "gfx1150"]) {
            let shaders = setup.with_triple(TRIPLE).compile(&module).shaders();
            let launch = shaders.launch("main").exec(COVERED).sgprs(0, [0]).vgpr(0, 0..64);
            let end = shaders.run(launch.attribute(0, 0, 0, [0.0, 0.25, 0.75].map(f32::to_bits)));
            let [export] = end.exports() else { panic!("{setup}") };
            assert_eq!(export.lanes(), COVERED & 0x3fb, "{setup}");
            for lane in (0..10).filter(|lane| export.lanes() >> lane & 1 == 1) {
                let expected = [slope(lane), 4 * (lane & !2) + 4, 1].map(|it| Some((it as f32).to_bits()));
                assert_eq!([0, 1, 2].map(|channel| export.value(channel, lane)), expected, "{setup}: lane {lane}");
            }
        }
    }

    fn a_later_block_sets_exec_from_a_count_up_to_the_size_of_the_wave() {
        let module = parse(
            "define amdgpu_gs void @main(i32 inreg %counts, i32 %lane) {
            entry:
              call void @llvm.amdgcn.init.exec(i64 -1)
              %low = icmp ult i32 %lane, 2
              br i1 %low, label %first, label %second
            first:
              call void @llvm.amdgcn.exp.i32(i32 13, i32 1, i32 %lane, i32 poison, i32 poison, i32 poison, i1 false, i1 false)
              br label %second
            second:
              call void @llvm.amdgcn.exp.i32(i32 12, i32 1, i32 %lane, i32 poison, i32 poison, i32 poison, i1 true, i1 false)
              call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 19)
              ret void
            }",
        );
        for setup in setups_at_both_levels(&["gfx900", "gfx1200"]) {
            let shaders = setup.with_triple(TRIPLE).compile(&module).shaders();
            for count in [1, 31, setup.lanes()] {
                let end = shaders.run(shaders.launch("main").exec(0).sgprs(0, [count << 19 | 1 << 26 | 5]).vgpr(0, 0..64));
                let lanes: Vec<_> = end.exports().iter().map(|export| export.lanes()).collect();
                assert_eq!(lanes, [3, u64::MAX >> (64 - count)], "{setup}");
                assert_eq!(end.exports()[1].value(0, count - 1), Some(count - 1), "{setup}");
            }
        }
    }
}
