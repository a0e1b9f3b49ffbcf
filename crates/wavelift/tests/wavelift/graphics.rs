//! Exports, interpolation and messages.

use half::f16;
use wavelift::{ErrorKind, ExportTarget, FunctionBuilder, Module, PixelAttribute, ShaderStage, Type, Value};
use wavelift_sim::{Export, ShaderOutcome};

use crate::support::{Setup, parse, setups, setups_at_both_levels, suite};
use crate::waves::Shaders;

/// Processors that can export. gfx810 has 16 LDS banks, and gfx1150 its own rule for priorities.
const GRAPHICS: &[&str] = &["gfx600", "gfx810", "gfx900", "gfx1010", "gfx1100/64", "gfx1150", "gfx1200"];
const FROM_GFX11: &[&str] = &["gfx1100/64", "gfx1150", "gfx1200"];

/// The primitive masks that the pixel shaders are given.
const PRIMITIVES: [u32; 2] = [0x100, 0x200];
/// The lanes that are on: whole quads, and parts of some.
const LIVE: u64 = 0x0f00_0000_0f0f_f2fe;

fn coordinates(lane: u32) -> [f32; 2] {
    [(lane % 8) as f32 / 8.0, (lane / 8) as f32 / 16.0]
}

/// The value of an attribute's channel at the first vertex, and its two slopes.
fn plane(primitives: u32, index: u32, channel: u32) -> [f32; 3] {
    [(primitives / 0x100 + index) as f32, (channel + 1) as f32, -4.0]
}

fn on_plane([base, along_i, along_j]: [f32; 3], lane: u32) -> f32 {
    let [i, j] = coordinates(lane);
    base + along_i * i + along_j * j
}

/// Attribute 3 has channel 0's plane in its low halves, and channel 1's in its high halves.
const HALVES: u32 = 3;

/// Runs a shader that takes the two primitive masks and the coordinates.
fn shade(shaders: &Shaders) -> ShaderOutcome {
    let mut launch = shaders.launch("main").exec(LIVE).sgprs(0, PRIMITIVES);
    for primitives in PRIMITIVES {
        for (index, channel) in [(0, 0), (2, 1), (32, 3)] {
            launch = launch.attribute(
                primitives,
                index,
                channel,
                plane(primitives, index, channel).map(f32::to_bits),
            );
        }
        let half =
            |channel, at: usize| u32::from(f16::from_f32(plane(primitives, HALVES, channel)[at]).to_bits());
        launch = launch.attribute(primitives, HALVES, 2, [0, 1, 2].map(|at| half(0, at) | half(1, at) << 16));
    }
    let along = |axis: usize| (0..64).map(move |lane| coordinates(lane)[axis].to_bits());
    shaders.run(launch.vgpr(0, along(0)).vgpr(1, along(1)))
}

#[track_caller]
fn assert_channel(shaders: &Shaders, export: &Export, channel: u32, expected: impl Fn(u32) -> u32) {
    for lane in 0..shaders.setup.lanes() {
        let expected = (LIVE >> lane & 1 == 1).then(|| expected(lane));
        assert_eq!(
            export.value(channel, lane),
            expected,
            "{}: channel {channel}, lane {lane}",
            shaders.setup
        );
    }
}

fn pixel_shader(body: impl FnOnce(&mut FunctionBuilder, [Value; 2], [Value; 2])) -> Module {
    let mut module = Module::new();
    let mut f = module.shader("main", ShaderStage::Pixel, [Type::I32; 2], [Type::F32; 2], Type::VOID);
    let [first, second, i, j] = f.params();
    f.set_pixel_inputs(3);
    body(&mut f, [first, second], [i, j]);
    f.finish().unwrap();
    module
}

/// Interpolates under two masks, with an LDS access in between that needs M0 for itself before gfx9.
fn full_precision(loads_once: bool) -> Module {
    let mut module = Module::new();
    let lds = module.lds("lds", Type::F32, 64).unwrap();
    let mut f = module.shader("main", ShaderStage::Pixel, [Type::I32; 2], [Type::F32; 2], Type::VOID);
    let [first, second, i, j] = f.params();
    let interpolate = |f: &mut FunctionBuilder, attribute| match loads_once {
        true => {
            let loaded = f.load_attribute(attribute);
            f.interpolate_loaded(loaded, [i, j])
        }
        false => f.interpolate(attribute, [i, j]),
    };
    let red = interpolate(&mut f, PixelAttribute::new(first, 2, 1));
    let (base, lane) = (f.address_of(lds), f.lane_id());
    let slot = f.element(Type::F32, base, lane);
    f.store(red, slot);
    let green = interpolate(&mut f, PixelAttribute::new(second, 32, 3));
    let blue = interpolate(&mut f, PixelAttribute::new(first, 0, 0));
    f.export(ExportTarget::Color(1), [Some(red), Some(green), None, Some(blue)], false);
    let sum = f.fadd(red, green);
    f.export(ExportTarget::Depth, [Some(sum), None, None, None], true);
    f.finish().unwrap();
    module
}

fn check_full_precision(shaders: &Shaders) {
    let end = shade(shaders);
    let [color, depth] = end.exports() else { panic!("{:?}", end.exports()) };
    assert_eq!(
        [(color.target(), color.is_done()), (depth.target(), depth.is_done())],
        [(1, false), (8, true)]
    );
    let [red, green, blue] = [plane(0x100, 2, 1), plane(0x200, 32, 3), plane(0x100, 0, 0)];
    for (channel, plane) in [(0, red), (1, green), (3, blue)] {
        assert_channel(shaders, color, channel, |lane| on_plane(plane, lane).to_bits());
    }
    assert_eq!(color.value(2, 1), None);
    assert_channel(shaders, depth, 0, |lane| (on_plane(red, lane) + on_plane(green, lane)).to_bits());
}

fn half_precision() -> Module {
    pixel_shader(|f, [primitives, _], at| {
        let halves = [false, true]
            .map(|high| f.interpolate_half(PixelAttribute::new(primitives, HALVES, 2), high, at));
        let pair = f.vector(&halves);
        f.export_packed(ExportTarget::Color(0), [Some(pair), None], true);
    })
}

/// The gfx11 intrinsics for halves: one kind for the low halves, and the other for the high ones.
const HALVES_IN_QUADS: &str = "
define amdgpu_ps void @main(i32 inreg %primitives, float %i, float %j) {
  %p = call float @llvm.amdgcn.lds.param.load(i32 2, i32 3, i32 %primitives)
  %a = call float @llvm.amdgcn.interp.inreg.p10.f16(float %p, float %i, float %p, i1 false)
  %low = call half @llvm.amdgcn.interp.inreg.p2.f16(float %p, float %j, float %a, i1 false)
  %b = call float @llvm.amdgcn.interp.p10.rtz.f16(float %p, float %i, float %p, i1 true)
  %high = call half @llvm.amdgcn.interp.p2.rtz.f16(float %p, float %j, float %b, i1 true)
  %one = insertelement <2 x half> poison, half %low, i32 0
  %two = insertelement <2 x half> %one, half %high, i32 1
  %bits = bitcast <2 x half> %two to i32
  call void @llvm.amdgcn.exp.i32(i32 0, i32 1, i32 %bits, i32 poison, i32 poison, i32 poison, i1 true, i1 true)
  ret void
}";

fn check_half_precision(shaders: &Shaders) {
    let half =
        |channel, lane| u32::from(f16::from_f32(on_plane(plane(0x100, HALVES, channel), lane)).to_bits());
    assert_channel(shaders, &shade(shaders).exports()[0], 0, |lane| half(0, lane) | half(1, lane) << 16);
}

/// Exports a position, changes the register that held it, and exports that, within and after a divergent branch.
const VERTICES: &str = "
define amdgpu_vs void @main(ptr addrspace(1) inreg %log, i32 %n) {
  store i32 7, ptr addrspace(1) %log
  %odd = trunc i32 %n to i1
  br i1 %odd, label %some, label %all
some:
  call void @llvm.amdgcn.exp.i32(i32 13, i32 9, i32 %n, i32 0, i32 0, i32 5, i1 false, i1 false)
  br label %all
all:
  %m = mul i32 %n, 3
  call void @llvm.amdgcn.exp.i32(i32 12, i32 1, i32 %m, i32 0, i32 0, i32 0, i1 true, i1 false)
  ret void
}";

fn check_vertices(shaders: &Shaders) {
    for (lanes, count) in [(0b1110, 2), (0b0101, 1)] {
        let mut log = [0; 4];
        let end = shaders
            .run(shaders.launch("main").exec(lanes).sgprs(0, [64, 0]).vgpr(0, 0..).memory(64, &mut log));
        let (last, earlier) = end.exports().split_last().unwrap();
        assert_eq!((end.exports().len(), last.lanes(), last.value(0, 2), log[0]), (count, lanes, Some(6), 7));
        for export in earlier {
            assert_eq!((export.lanes(), export.value(0, 3), export.value(3, 1)), (0b1010, Some(3), Some(5)));
        }
    }
}

suite! {
    fn attributes_are_interpolated_and_exported() {
        for setup in setups_at_both_levels(GRAPHICS) {
            check_full_precision(&setup.compile(&full_precision(false)).shaders());
        }
        for setup in setups(FROM_GFX11) {
            check_full_precision(&setup.compile(&full_precision(true)).shaders());
        }
    }

    fn halves_are_interpolated_and_exported_in_pairs() {
        for setup in setups(&GRAPHICS[1..]) {
            check_half_precision(&setup.compile(&half_precision()).shaders());
        }
        for setup in setups(FROM_GFX11) {
            check_half_precision(&setup.compile(&parse(HALVES_IN_QUADS)).shaders());
        }
    }

    fn a_flat_attribute_keeps_its_bits() {
        let module = pixel_shader(|f, [_, primitives], _| {
            let flat = f.flat_attribute(PixelAttribute::new(primitives, HALVES, 2));
            f.export(ExportTarget::Color(7), [None, None, Some(flat), None], false);
            f.export(ExportTarget::Null, [None; 4], true);
        });
        for setup in setups(GRAPHICS) {
            let shaders = setup.compile(&module).shaders();
            let end = shade(&shaders);
            assert_channel(&shaders, &end.exports()[0], 2, |_| 0x4500_4500);
            assert_eq!(end.exports()[1].target(), if FROM_GFX11.contains(&setup.name) { 0 } else { 9 });
        }
    }

    fn exports_keep_their_lanes_and_their_data() {
        for setup in setups_at_both_levels(GRAPHICS) {
            check_vertices(&setup.compile(&parse(VERTICES)).shaders());
        }
    }

    fn rows_and_messages_take_the_first_lane_through_m0() {
        let mut module = Module::new();
        let mut f = module.shader("main", ShaderStage::Geometry, [Type::I32], [Type::I32], Type::VOID);
        let [uniform, divergent] = f.params();
        f.send_message(9, divergent);
        f.export_row(ExportTarget::Primitive, [Some(divergent), None, None, None], true, uniform);
        let (time, doorbell) = (f.query_message(0x83, Type::I64), f.query_message(0x80, Type::I32));
        let time = f.trunc(time, Type::I32);
        f.send_message(1, time);
        f.send_message(1, doorbell);
        f.finish().unwrap();
        for setup in setups(FROM_GFX11) {
            let shaders = setup.compile(&module).shaders();
            let end = shaders.run(shaders.launch("main").exec(0b1100).sgprs(0, [5]).vgpr(0, 10..));
            let [first, time, doorbell] = end.messages() else { panic!("{:?}", end.messages()) };
            assert_eq!((first.id(), first.payload(), doorbell.payload()), (9, Some(12), Some(0)));
            assert!(time.payload().unwrap() > 0);
            assert_eq!((end.exports()[0].row(), end.exports()[0].value(0, 3)), (Some(5), Some(13)));
        }
    }

    fn a_wave_traces_sends_and_halts() {
        let module = parse(
            "define amdgpu_gs void @main(float inreg %x, i32 inreg %halts) {
               %doubled = fadd float %x, %x
               %bits = bitcast float %doubled to i32
               call void @llvm.amdgcn.s.ttracedata(i32 1)
               call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %bits)
               %stop = icmp ne i32 %halts, 0
               br i1 %stop, label %halt, label %end
             halt:
               call void @llvm.amdgcn.s.sendmsghalt(i32 1, i32 0)
               br label %end
             end:
               ret void
             }",
        );
        for setup in setups(&["gfx600", "gfx900", "gfx1010"]) {
            let shaders = setup.compile(&module).shaders();
            let launch = |halts| shaders.launch("main").sgprs(0, [1f32.to_bits(), halts]);
            assert_eq!(shaders.run(launch(0)).messages()[0].payload(), Some(2f32.to_bits()));
            assert!(launch(1).run().unwrap_err().to_string().contains("s_sendmsghalt"));
        }
    }

    fn a_direct_load_broadcasts_from_the_lds() {
        let module = parse(
            "define amdgpu_ps void @main(i32 inreg %m0, i32 inreg %data) {
               store volatile i32 %data, ptr addrspace(3) inttoptr (i32 8 to ptr addrspace(3))
               %x = call i32 @llvm.amdgcn.lds.direct.load.i32(i32 %m0)
               call void @llvm.amdgcn.exp.i32(i32 0, i32 1, i32 %x, i32 0, i32 0, i32 0, i1 true, i1 true)
               ret void
             }",
        );
        for setup in setups(FROM_GFX11) {
            let shaders = setup.compile(&module).shaders();
            let end = shaders.run(shaders.launch("main").sgprs(0, [2 << 16 | 8, 77]));
            assert_eq!(end.exports()[0].value(0, 9), Some(77));
        }
    }
}

#[test]
fn what_a_processor_lacks_is_refused() {
    let parameter = pixel_shader(|f, _, [i, _]| f.export(ExportTarget::Parameter(0), [Some(i); 4], false));
    for (name, module) in [
        ("gfx1100", &parameter),
        ("gfx90a", &parameter),
        ("gfx700", &half_precision()),
        ("gfx1030", &full_precision(true)),
    ] {
        assert_eq!(
            Setup::new(name).try_compile(module).unwrap_err().kind(),
            ErrorKind::Unsupported,
            "{name}"
        );
    }
}

#[test]
fn a_loaded_parameter_keeps_its_quad_through_control_flow() {
    let load = |name: &str, mask: &str| {
        format!("%{name} = call float @llvm.amdgcn.lds.param.load(i32 1, i32 2, i32 %{mask})")
    };
    let (first, second, looped) = (load("a", "first"), load("b", "second"), load("p", "first"));
    let is_first = "%is_first = icmp ult i32 %first, %second";
    let ways = [
        format!("{is_first}\n{first}\n{second}\n%p = select i1 %is_first, float %a, float %b"),
        format!(
            "{is_first}\nbr i1 %is_first, label %one, label %other
             one:\n{first}\ncall void @llvm.amdgcn.s.sleep(i32 1)\nbr label %join
             other:\n{second}\nbr label %join
             join:\n%p = phi float [%a, %one], [%b, %other]"
        ),
        format!(
            "br label %loop
             loop:\n%x = phi float [0.0, %entry], [%next, %loop]\n{looped}\n%next = fadd float %x, 0.125
             %more = fcmp olt float %x, %i\nbr i1 %more, label %loop, label %done\ndone:"
        ),
    ];
    for way in ways {
        let module = parse(&format!(
            "define amdgpu_ps void @main(i32 inreg %first, i32 inreg %second, float %i, float %j) {{
             entry:
               {way}
               %half = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
               %whole = call float @llvm.amdgcn.interp.inreg.p2(float %p, float %j, float %half)
               call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %whole, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
               ret void
             }}"
        ));
        for setup in setups_at_both_levels(FROM_GFX11) {
            let (shaders, plane) = (setup.compile(&module).shaders(), plane(PRIMITIVES[0], 2, 1));
            assert_channel(&shaders, &shade(&shaders).exports()[0], 0, |lane| {
                on_plane(plane, lane).to_bits()
            });
        }
    }
}

#[test]
fn a_processor_without_exports_ends_a_killed_wave_without_one() {
    let module = parse(
        "define amdgpu_ps void @main(i32 inreg %lives) {
           %keep = icmp ne i32 %lives, 0
           call void @llvm.amdgcn.kill(i1 %keep)
           ret void
         }",
    );
    for (name, exports) in [("gfx900", 1), ("gfx90a", 0), ("gfx942", 0)] {
        let shaders = Setup::new(name).compile(&module).shaders();
        assert_eq!(shaders.run(shaders.launch("main").sgprs(0, [0])).exports().len(), exports, "{name}");
    }
}

#[test]
fn operands_out_of_range_are_invalid() {
    type Mistake = fn(&mut FunctionBuilder, Value);
    let mistakes: [(Mistake, &str); 4] = [
        (|f, n| f.export(ExportTarget::Color(8), [Some(n); 4], true), "no target `Color(8)`"),
        (|f, n| f.export_packed(ExportTarget::Depth, [Some(n); 2], true), "not `i32`"),
        (|f, n| _ = f.flat_attribute(PixelAttribute::new(n, 33, 0)), "the attribute is at most 32"),
        (|f, n| _ = f.load_attribute(PixelAttribute::new(n, 0, 4)), "the channel is at most 3"),
    ];
    for (mistake, words) in mistakes {
        let mut module = Module::new();
        let mut f = module.shader("main", ShaderStage::Pixel, [Type::I32], [], Type::VOID);
        let [n] = f.params();
        mistake(&mut f, n);
        let error = f.finish().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_exports_the_same() {
    for setup in GRAPHICS.iter().copied().map(Setup::new) {
        let (is_new, llc) =
            (FROM_GFX11.contains(&setup.name), |text: &str| setup.llc_shaders("amdgcn--", text));
        check_vertices(&llc(VERTICES));
        check_full_precision(&llc(&wavelift::print(&full_precision(is_new))));
        // For gfx9 LLVM keeps to gfx8's encoding, which the instruction table does not have there.
        if !["gfx600", "gfx900"].contains(&setup.name) {
            check_half_precision(&llc(&if is_new {
                HALVES_IN_QUADS.into()
            } else {
                wavelift::print(&half_precision())
            }));
        }
    }
}
