//! The conventions of shaders: parameters, results, pixel inputs, scratch memory and register settings.

use wavelift::{ErrorKind, Module, ShaderStage, Type};
use wavelift_sim::{ShaderLaunch, ShaderOutcome};

use crate::support::{Setup, parse, setups, setups_at_both_levels, suite};
use crate::waves::{Shaders, halves};

const STAGES: [&str; 7] = ["cs", "ps", "vs", "gs", "hs", "es", "ls"];
const TRIPLES: [&str; 3] = ["amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn--"];

/// Swaps parameters of many types around, and returns a divergent integer, of which the first lane's counts.
const MIXED: &str = "
define amdgpu_vs { i32, float, i64, <2 x float>, i16, half, double } @main(
    i32 inreg %a, <2 x float> %b, i64 inreg %c, { i32, float } %d, i16 inreg %e, half %f, double inreg %g) {
  %n = extractvalue { i32, float } %d, 0
  %x = extractvalue { i32, float } %d, 1
  %sum = add i32 %n, %a
  %r0 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } poison, i32 %sum, 0
  %r1 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r0, float %x, 1
  %r2 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r1, i64 %c, 2
  %r3 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r2, <2 x float> %b, 3
  %r4 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r3, i16 %e, 4
  %r5 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r4, half %f, 5
  %r6 = insertvalue { i32, float, i64, <2 x float>, i16, half, double } %r5, double %g, 6
  ret { i32, float, i64, <2 x float>, i16, half, double } %r6
}";

fn check_mixed(shaders: &Shaders) {
    // The half is 2 in either of its forms.
    let two =
        if shaders.setup.name < "gfx8" && shaders.setup.name > "gfx2" { 2f32.to_bits() } else { 0x4000 };
    let launch = (0..4).fold(shaders.launch("main"), |launch, v| launch.vgpr(v, 100 * v..));
    let end = shaders.run(launch.exec(!0b111).sgprs(0, 1..=6).vgpr(4, [two; 64]));
    assert!(!end.ended());
    let sgprs = [0, 1, 2, 3, 4, 5].map(|number| end.sgpr(number).unwrap());
    assert_eq!(sgprs, [204, 2, 3, 4, 5, 6], "{}", shaders.setup);
    assert_eq!(
        [0, 1, 2, 3].map(|number| end.vgpr(number, 7).unwrap()),
        [307, 7, 107, two],
        "{}",
        shaders.setup
    );
}

/// Fills a stack array, and returns the element that its last parameter chooses. Nine SGPRs reach past the
/// hardware's own in a merged shader.
fn with_stack(stage: &str) -> String {
    format!(
        "define amdgpu_{stage} float @main(<9 x i32> inreg %user, float %x, i32 %at) {{
           %stack = alloca [2 x float], addrspace(5)
           %second = getelementptr float, ptr addrspace(5) %stack, i32 1
           store volatile float 1.0, ptr addrspace(5) %stack
           store volatile float %x, ptr addrspace(5) %second
           %chosen = getelementptr float, ptr addrspace(5) %stack, i32 %at
           %y = load volatile float, ptr addrspace(5) %chosen
           ret float %y
         }}"
    )
}

/// Runs [`with_stack`] as the driver of `triple` would.
fn check_stack(shaders: &Shaders, triple: &str, stage: &str) {
    const TABLE: u32 = 0x8000_0000;
    let launch = shaders.launch("main");
    let is_merged = matches!(stage, "gs" | "hs") && !("gfx6".."gfx9").contains(&shaders.setup.name);
    // The descriptor that a driver gives is not yet that of the wave.
    let wave_offset = if triple == "amdgcn--" { 0 } else { 0x400 };
    let mut descriptor = launch.scratch_descriptor();
    descriptor[0] -= wave_offset;
    descriptor[3] |= 1 << 21;
    let mut table = [0; 32];
    let entry = table[if stage == "cs" { 16 } else { 0 }..].iter_mut();
    entry.zip(descriptor.into_iter().flat_map(u32::to_le_bytes)).for_each(|(to, byte)| *to = byte);
    let address = shaders.code.address("main").unwrap() & !0xffff_ffff | u64::from(TABLE);

    let (launch, parameters) = match triple {
        "amdgcn-amd-amdpal" => (launch.sgprs(if is_merged { 8 } else { 0 }, [TABLE]), 9),
        "amdgcn-mesa-mesa3d" if stage == "cs" => (launch.sgprs(0, [descriptor[0], descriptor[1]]), 11),
        "amdgcn-mesa-mesa3d" => (launch.sgprs(0, halves(address)), 11),
        _ => (launch, 9),
    };
    let launch =
        launch.sgprs(if is_merged { 5 } else { parameters }, [wave_offset]).memory(address, &mut table);
    let end = shaders.run(launch.vgpr(0, 500..).vgpr(1, (0..64).map(|lane| lane % 2)));
    let results = [2, 3].map(|lane| end.vgpr(0, lane));
    assert_eq!(results, [Some(1f32.to_bits()), Some(503)], "{} {triple} {stage}", shaders.setup);
}

/// A pixel shader that returns the sum of the inputs that it `uses`, with the attribute's value `asked`.
fn pixel_shader(uses: &[u32], asked: u32) -> String {
    let parameters: Vec<_> = (0..16).map(|input| format!("float %in{input}")).collect();
    let sums: String = (0..)
        .zip(uses)
        .map(|(at, input)| format!("%s{} = fadd float %s{at}, %in{input}\n", at + 1))
        .collect();
    format!(
        "define amdgpu_ps float @main({}) \"InitialPSInputAddr\"=\"{asked}\" {{
           %s0 = bitcast i32 0 to float\n{sums} ret float %s{}
         }}",
        parameters.join(", "),
        uses.len()
    )
}

/// The inputs that are used and asked for; those that are then enabled and allocated; and the VGPRs of the used.
#[expect(clippy::type_complexity, reason = "the rows of a table")]
const PIXEL_INPUTS: [(&[u32], u32, u16, u16, &[u32]); 6] = [
    (&[], 0, 0x1, 0x1, &[]),
    (&[1, 8], 0, 0x102, 0x102, &[0, 1]),
    (&[1, 8], 0x8f, 0x102, 0x18f, &[1, 5]),
    (&[9], 0, 0x201, 0x201, &[2]),
    (&[9], 0x4, 0x204, 0x204, &[1]),
    (&[4, 11], 0, 0x811, 0x811, &[2, 3]),
];

fn check_pixel_inputs(shaders: &Shaders, vgprs: &[u32]) {
    let weight = |vgpr: u32| (1u32 << vgpr) as f32;
    let launch =
        vgprs.iter().fold(shaders.launch("main"), |launch, &v| launch.vgpr(v, [weight(v).to_bits(); 64]));
    let sum = vgprs.iter().fold(0.0, |sum, &v| sum + weight(v));
    assert_eq!(shaders.run(launch).vgpr(0, 0), Some(sum.to_bits()), "{vgprs:?}");
}

fn run(
    setup: Setup,
    module: &Module,
    prepare: impl FnOnce(ShaderLaunch<'_>) -> ShaderLaunch<'_>,
) -> ShaderOutcome {
    let shaders = setup.compile(module).shaders();
    shaders.run(prepare(shaders.launch("main")))
}

suite! {
    fn parameters_and_results_fill_their_registers_in_order() {
        for setup in setups_at_both_levels(&["gfx700", "gfx900", "gfx1100/64", "gfx1200"]) {
            check_mixed(&setup.compile(&parse(MIXED)).shaders());
        }
    }

    fn every_stage_finds_its_scratch_memory_under_every_driver() {
        for stage in STAGES {
            let module = parse(&with_stack(stage));
            for name in ["gfx600", "gfx803", "gfx900", "gfx1030", "gfx1010/64", "gfx1100"] {
                for triple in TRIPLES {
                    check_stack(&Setup::new(name).with_triple(triple).compile(&module).shaders(), triple, stage);
                }
            }
        }
    }

    fn unused_pixel_inputs_take_no_registers() {
        for (uses, asked, enabled, allocated, vgprs) in PIXEL_INPUTS {
            let compiled = Setup::new("gfx1030").compile(&parse(&pixel_shader(uses, asked)));
            let shader = compiled.program.shader("main").unwrap();
            assert_eq!((shader.pixel_inputs_enabled(), shader.pixel_inputs_allocated()), (enabled, allocated));
            check_pixel_inputs(&compiled.shaders(), vgprs);
        }
    }

    fn a_shader_calls_with_its_stack_and_a_flat_pointer_to_it() {
        let module = parse(
            "define amdgpu_gfx void @double(ptr %p, i32 inreg %factor) noinline {
               %x = load volatile i32, ptr %p
               %y = mul i32 %x, %factor
               store volatile i32 %y, ptr %p
               ret void
             }
             define amdgpu_cs float @main(i32 inreg %factor, i32 %x) {
               %slot = alloca i32, addrspace(5)
               store i32 %x, ptr addrspace(5) %slot
               %flat = addrspacecast ptr addrspace(5) %slot to ptr
               call amdgpu_gfx void @double(ptr %flat, i32 inreg %factor)
               call amdgpu_gfx void @double(ptr %flat, i32 inreg %factor)
               %y = load float, ptr addrspace(5) %slot
               ret float %y
             }",
        );
        for setup in setups(&["gfx900", "gfx1030", "gfx1200"]) {
            assert_eq!(run(setup, &module, |launch| launch.sgprs(0, [3, 0]).vgpr(0, 0..)).vgpr(0, 5), Some(45));
        }
    }

    fn results_come_from_both_sides_of_a_divergent_branch() {
        let mut module = Module::new();
        let mut f = module.shader("main", ShaderStage::Compute, [Type::I32], [Type::F32], Type::F32);
        let [_, x] = f.params();
        let (group, one) = (f.workgroup_id(wavelift::Axis::Y), f.const_f32(1.0));
        let is_small = f.fcmp(wavelift::FloatCmp::Olt, x, one);
        f.if_then(is_small, |f| {
            let bits = f.bitcast(group, Type::F32);
            f.ret(bits);
        });
        f.ret(x);
        f.finish().unwrap();
        for setup in setups_at_both_levels(&["gfx1200"]) {
            let end = run(setup, &module, |launch| launch.exec(3).workgroup([1, 2, 3]).vgpr(0, [0, 0x4000_0000]));
            assert_eq!([end.vgpr(0, 0), end.vgpr(0, 1)], [Some(2), Some(0x4000_0000)]);
        }
        let error = Setup::new("gfx1100").try_compile(&module).unwrap_err();
        assert!(error.to_string().contains("the workgroup id in y cannot be reached"), "{error}");
    }

    fn a_shader_may_have_no_instruction() {
        let module = parse("define amdgpu_ps float @main(float %x) { ret float %x }");
        assert_eq!(run(Setup::new("gfx900"), &module, |launch| launch.vgpr(0, 5..)).vgpr(0, 1), Some(6));
    }

    fn mesa_puts_a_pointer_before_the_parameters() {
        let module = parse(
            "define amdgpu_vs { i32, i64 } @main(i32 inreg %a) {
               %pointer = call ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr()
               %bits = ptrtoint ptr addrspace(4) %pointer to i64
               %first = insertvalue { i32, i64 } poison, i32 %a, 0
               %both = insertvalue { i32, i64 } %first, i64 %bits, 1
               ret { i32, i64 } %both
             }",
        );
        let end = run(Setup::new("gfx900").with_triple("amdgcn-mesa-mesa3d"), &module, |launch| launch.sgprs(0, 4..7));
        assert_eq!([0, 1, 2].map(|number| end.sgpr(number).unwrap()), [6, 4, 5]);
        assert_eq!(Setup::new("gfx900").try_compile(&module).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn what_does_not_fit_the_registers_is_refused() {
    for (text, words) in [
        ("define amdgpu_vs void @f(<45 x i32> inreg %a) { ret void }", "do not fit below s44 and v136"),
        ("define amdgpu_ps void @f([100000000 x i32] %a) { ret void }", "do not fit"),
        ("define amdgpu_vs <45 x i32> @f() { ret <45 x i32> zeroinitializer }", "the result takes more"),
        ("define amdgpu_ps void @f() \"InitialPSInputAddr\"=\"x\" { ret void }", "must be a number"),
    ] {
        let error = Setup::new("gfx1030").try_compile(&parse(text)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

/// One shader of each stage. Their registers are those of their parameters, so LLVM needs the same.
fn pipeline() -> String {
    let shader = |stage: &str| {
        format!(
            "define amdgpu_{stage} void @{stage}(<12 x i32> inreg %a, <13 x i32> %b) {{
               %x = extractelement <13 x i32> %b, i32 12
               store volatile i32 %x, ptr addrspace(3) @lds
               ret void
             }}\n"
        )
    };
    STAGES.map(shader).concat() + "@lds = internal addrspace(3) global [300 x i32] poison"
}

#[test]
fn register_settings_go_where_the_driver_looks() {
    let module = parse(&pipeline());
    let compile = |triple| Setup::new("gfx1100").with_triple(triple).compile(&module);
    let pal = compile("amdgcn-amd-amdpal");
    let (compute, pixel) = (pal.program.shader("cs").unwrap(), pal.program.shader("ps").unwrap());
    assert_eq!(
        (compute.stage(), compute.vgprs(), compute.lds_bytes()),
        (Some(ShaderStage::Compute), 13, 1200)
    );
    assert_eq!(
        [compute.rsrc1(), compute.rsrc2(), pixel.rsrc1(), pixel.rsrc2()],
        [0xe02f_0001, 0x18000, 0x22f_0001, 0x200]
    );
    assert!(pal.assembly().contains("0x2e13: 98304") && !pal.assembly().contains(".AMDGPU.config"));
    let mesa = compile("amdgcn-mesa-mesa3d").assembly();
    assert!(mesa.contains(".long 0xb02c, 0x200") && !mesa.contains("metadata"));
    let plain = compile("amdgcn-amd-amdhsa").assembly();
    assert!(
        !plain.contains(".AMDGPU.config")
            && !plain.contains("pal_metadata")
            && !plain.contains(".amdhsa_kernel")
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_has_the_same_conventions() {
    for name in ["gfx700", "gfx900", "gfx1200"] {
        check_mixed(&Setup::new(name).llc_shaders("amdgcn--", MIXED));
    }
    for (name, stage) in [("gfx803", "gs"), ("gfx900", "hs"), ("gfx1030", "cs"), ("gfx1030/64", "ps")] {
        for triple in TRIPLES {
            check_stack(&Setup::new(name).llc_shaders(triple, &with_stack(stage)), triple, stage);
        }
    }
    for (uses, asked, .., vgprs) in PIXEL_INPUTS {
        check_pixel_inputs(&Setup::new("gfx1030").llc_shaders("amdgcn--", &pixel_shader(uses, asked)), vgprs);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_gives_pal_the_same_registers() {
    let registers = |object: &[u8]| {
        let key = b"\xaa.registers";
        let start = object.windows(key.len()).position(|window| window == key).unwrap() + key.len();
        rmpv::decode::read_value(&mut &object[start..]).unwrap()
    };
    for name in ["gfx600", "gfx900", "gfx1030", "gfx1100/64", "gfx1200"] {
        let setup = Setup::new(name).with_triple("amdgcn-amd-amdpal");
        let ours = setup.compile(&parse(&pipeline())).program.relocatable_object().unwrap();
        assert_eq!(
            registers(&ours),
            registers(&setup.llc_object("amdgcn-amd-amdpal", &pipeline())),
            "{name}"
        );
    }
}
