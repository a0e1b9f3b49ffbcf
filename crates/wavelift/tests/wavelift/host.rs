//! What a host sets, and what it learns from a result.

use wavelift::{ArgumentKind, Axis, Compiler, FloatClass, Format, FunctionBuilder, Module, Position, Type};

use crate::support::{Setup, bytes_of_u32s, setups, u32s};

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
        let float = f.unpack_float8(Format::Fp8, twice, 0);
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
