//! What a host sets, and what it learns from a result.

use wavelift::{
    AddressSpace, ArgumentKind, Axis, Compiler, FloatClass, FunctionBuilder, Linkage, MemoryOptions, Module,
    NumberFormat, Position, Target, Type,
};

use crate::support::{Compiled, Setup, bytes_of_u32s, setups, u32s};

fn module_with(params: &[Type], build: impl FnOnce(&mut FunctionBuilder)) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", params.iter().copied());
    build(&mut f);
    f.finish().unwrap();
    module
}

#[test]
fn arguments_are_laid_out_as_in_c() {
    let params = [Type::I8, Type::GLOBAL_PTR, Type::LOCAL_PTR, Type::CONSTANT_PTR];
    let module = module_with(&params, |f| {
        f.set_param_name(1, "out");
        f.set_param_byref(3, Type::I16, 5);
    });
    let program = Setup::new("gfx1100").compile(&module).program;
    let kernel = program.kernel("k").unwrap();
    let layout: Vec<_> =
        kernel.arguments().map(|it| (it.name(), it.offset(), it.size(), it.kind())).collect();
    let expected = [
        (None, 0, 1, ArgumentKind::Value),
        (Some("out"), 8, 8, ArgumentKind::Buffer),
        (None, 16, 4, ArgumentKind::DynamicLds),
        (None, 20, 10, ArgumentKind::Value),
    ];
    assert_eq!(layout, expected);
    assert_eq!((kernel.argument_bytes(), kernel.argument_align()), (32, 8));
}

#[test]
fn lds_limits_occupancy() {
    for (target, bytes, work_items, waves) in
        [("gfx900", 32 << 10, 256, 2), ("gfx900", 64, 256, 10), ("gfx1100", 32 << 10, 128, 4)]
    {
        let mut module = Module::new();
        let shared = module.lds("shared", Type::I8, bytes).unwrap();
        let mut f = module.kernel("k", [Type::I8]);
        f.set_max_workgroup_size(work_items);
        let (value, address) = (f.param(0), f.address_of(shared));
        f.store(value, address);
        f.finish().unwrap();
        assert_eq!(Setup::new(target).compile(&module).program.kernel("k").unwrap().occupancy(), waves);
    }
}

#[test]
fn positions_come_back_in_errors() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::F32]);
    let x = f.param(0);
    f.set_position(Position::new(3, 4));
    f.add(x, x);
    f.set_position(Position::new(5, 6));
    assert_eq!(f.finish().unwrap_err().position(), Some(Position::new(3, 4)));

    let module = module_with(&[Type::GLOBAL_PTR, Type::I32], |f| {
        let [out, word] = f.params();
        f.set_position(Position::new(1, 1));
        let twice = f.add(word, word);
        f.set_position(Position::new(2, 7));
        let float = f.unpack_float8(NumberFormat::Fp8, twice, 0);
        f.set_position(Position::new(3, 1));
        f.store(float, out);
    });
    let error = Compiler::new("gfx900".parse().unwrap()).compile(&module).unwrap_err();
    assert_eq!(error.position(), Some(Position::new(2, 7)), "{error}");
}

#[test]
fn tables_classes_and_counts() {
    let floats = [f32::NAN, -1.0, f32::INFINITY, -1e-40, 0.0, f32::NEG_INFINITY];
    let module = module_with(&[Type::GLOBAL_PTR], |f| {
        let table = f.const_data(&bytes_of_u32s(floats.map(f32::to_bits)), 4);
        let (out, index, four) = (f.param(0), f.local_index(), f.const_i32(4));
        let offset = f.mul(index, four);
        let (from, to) = (f.offset(table, offset), f.offset(out, offset));
        let float = f.load(Type::F32, from);
        let is_in = f.is_class(float, FloatClass::NAN | FloatClass::FINITE & FloatClass::NEGATIVE);
        let groups = f.workgroup_count(Axis::X);
        let result = f.select(is_in, groups, offset);
        f.store(result, to);
    });
    for setup in setups(&["gfx803", "gfx1200"]) {
        let mut out = vec![0; 24];
        setup.compile(&module).run((3, 6), &mut [&mut out], &[]);
        assert_eq!(u32s(&out), [3, 3, 8, 3, 16, 20], "{setup}");
    }
}

fn compile_with(module: &Module, target: &'static str, options: fn(Compiler) -> Compiler) -> Compiled {
    let setup = Setup::new(target);
    let program = options(Compiler::new(setup.target).with_verification(true)).compile(module).unwrap();
    Compiled { setup, program }
}

#[test]
fn register_limits_are_met_by_spilling() {
    // Each work-item reverses 80 words, all of which are live at once.
    let module = module_with(&[Type::GLOBAL_PTR], |f| {
        f.set_max_workgroup_size(64);
        let (data, item) = (f.param(0), f.local_id(Axis::X));
        let row = f.element(Type::int(32 * 80), data, item);
        let words = f.load_with(Type::I32.vector(80), row, MemoryOptions::new().align(4));
        let words = f.shuffle(words, words, &(0..80).rev().collect::<Vec<_>>());
        f.barrier();
        f.store_with(words, row, MemoryOptions::new().align(4));
    });
    let free = compile_with(&module, "gfx900", |compiler| compiler);
    let few = compile_with(&module, "gfx900", |compiler| compiler.with_max_vgprs(24).with_max_sgprs(40));
    let many_waves = compile_with(&module, "gfx900", |compiler| compiler.with_min_occupancy(8));
    let [a, b, c] = [&free, &few, &many_waves].map(|compiled| compiled.program.kernel("k").unwrap());
    assert!(a.vgprs() >= 80 && a.vgpr_spills() == 0);
    assert!(b.vgprs() <= 24 && b.sgprs() <= 40 && b.vgpr_spills() > 0);
    assert!(c.occupancy() >= 8 && c.scratch_bytes() > 0);
    for compiled in [free, few, many_waves] {
        let mut data = bytes_of_u32s(0..160);
        compiled.run((1, 2), &mut [&mut data], &[]);
        assert_eq!(u32s(&data), (0..80).rev().chain((80..160).rev()).collect::<Vec<_>>());
    }
}

#[test]
fn each_denormal_mode_can_be_chosen() {
    let module = module_with(&[Type::GLOBAL_PTR], |f| {
        for (ty, offset) in [(Type::F32, 0), (Type::F64, 8)] {
            let (data, offset) = (f.param(0), f.const_i32(offset));
            let address = f.offset(data, offset);
            let tiny = f.load(ty, address);
            let twice = f.fadd(tiny, tiny);
            f.store(twice, address);
        }
    });
    let check = |options, expected: [u32; 4]| {
        let mut data = bytes_of_u32s([1, 0, 1, 0]);
        compile_with(&module, "gfx1100", options).run((1, 1), &mut [&mut data], &[]);
        assert_eq!(u32s(&data), expected);
    };
    check(|compiler| compiler, [2, 0, 2, 0]);
    check(|compiler| compiler.with_flush_f32_denormals(true), [0, 0, 2, 0]);
    check(|compiler| compiler.with_flush_f16_f64_denormals(true), [2, 0, 0, 0]);
}

#[test]
fn the_header_has_the_version_and_the_modes() {
    let target = "gfx90a".parse::<Target>().unwrap().with_xnack(true).unwrap().with_sramecc(false).unwrap();
    assert_eq!(target.to_string(), "gfx90a:sramecc-:xnack+");
    assert!("gfx1100".parse::<Target>().unwrap().with_xnack(true).is_err());
    let module = module_with(&[], |_| {});
    for (version, abi_version) in [(5, 3), (6, 4)] {
        let program = Compiler::new(target).with_code_object_version(version).compile(&module).unwrap();
        let bytes = program.code_object().unwrap();
        assert_eq!((bytes[8], u32s(&bytes[48..52])[0]), (abi_version, 0xb3f));
    }
    assert!(Compiler::new(target).with_code_object_version(2).compile(&module).is_err());
}

/// Small loaders take the first bytes of `.rodata` for the descriptor, and supply only the argument pointer.
#[test]
fn a_simple_kernel_suits_a_small_loader() {
    let module = module_with(&[Type::GLOBAL_PTR], |f| {
        f.set_workgroup_size([64, 1, 1]);
        let (out, table, index) = (f.param(0), f.const_data(&[7; 256], 128), f.global_id(Axis::X));
        let from = f.offset(table, index);
        let byte = f.load(Type::I8, from);
        f.store(byte, out);
    });
    for setup in ["gfx942", "gfx1100", "gfx1200"].map(Setup::new) {
        let assembly = setup.compile(&module).assembly();
        let rodata = assembly.split_once(".rodata").unwrap().1;
        assert!(rodata.find(".amdhsa_kernel k").unwrap() < rodata.find("__const").unwrap(), "{assembly}");
        let is_input =
            |line: &&str| line.contains("_sgpr_") && !line.contains("count") && line.ends_with(" 1");
        let inputs: Vec<_> = assembly.lines().filter(is_input).map(str::trim).collect();
        let expected = [".amdhsa_user_sgpr_kernarg_segment_ptr 1", ".amdhsa_system_sgpr_workgroup_id_x 1"];
        assert_eq!(inputs, expected, "{setup}");
        assert!(!assembly.contains("hidden_"));
    }
}

#[test]
fn variables_hold_addresses_and_intrinsics_are_called_by_name() {
    let mut module = Module::new();
    let numbers = module.constant("numbers", &bytes_of_u32s([1, 0x100, 0x20]), 4).unwrap();
    let table = module.constant("table", &[0xff; 16], 8).unwrap();
    module.set_global_pointer(table, 8, numbers, 12).unwrap();
    module.set_global_linkage(table, Linkage::Weak).unwrap();
    module.set_global_align(table, 64).unwrap();
    for taken in [1, 15, u64::MAX] {
        assert!(module.set_global_pointer(table, taken, numbers, 0).is_err());
    }
    assert!(module.external_global("far", AddressSpace::Local).is_err());

    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    f.set_attribute("amdgpu-no-heap-ptr", "");
    let (out, table, eight, back) = (f.param(0), f.address_of(table), f.const_i32(8), f.const_i32(-4));
    let entry = f.offset(table, eight);
    let end = f.load(Type::CONSTANT_PTR, entry);
    let last = f.wrapping_offset(end, back);
    let word = f.load(Type::I32, last);
    let quads = f.call_intrinsic("llvm.amdgcn.s.wqm", Type::I32, &[word]);
    f.store(quads, out);
    f.finish().unwrap();

    let reread = wavelift::parse(wavelift::print(&module)).unwrap();
    for (setup, module) in setups(&["gfx1030"]).zip([&module, &reread]) {
        let (compiled, mut out) = (setup.compile(module), vec![0; 4]);
        compiled.run((1, 1), &mut [&mut out], &[]);
        assert_eq!(u32s(&out), [0xf0]);
        assert!(compiled.assembly().contains(".weak table"));
    }
}
