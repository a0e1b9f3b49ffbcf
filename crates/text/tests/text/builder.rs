//! What the builder makes, seen through the printer.

use wavelift_ir::build::*;

fn reduction(module: &mut Module) {
    let tile = module.lds("tile", Type::F32, 64).unwrap();
    let mut f = module.function("square", [Type::F32], Type::F32);
    let [x] = f.params();
    f.set_fast_math(FastMath::CONTRACT | FastMath::NO_NANS);
    let product = f.fmul(x, x);
    f.ret(product);
    let square = f.finish().unwrap();

    let mut f = module.kernel("reduce", [Type::GLOBAL_PTR, Type::I32]);
    let [data, len] = f.params();
    f.set_param_name(0, "data");
    f.set_param_noalias(0);
    let (start, step, zero) = (f.global_id(Axis::X), f.grid_size(Axis::X), f.const_f32(0.0));
    let sum = f.variable(zero);
    f.for_range(start, len, step, |f, i, turn| {
        let at = f.element(Type::F32, data, i);
        let x = f.load(Type::F32, at);
        let is_nan = f.fcmp(FloatCmp::Uno, x, x);
        f.if_then(is_nan, |f| f.continue_loop(turn));
        let (old, x) = (f.get(sum), f.call(square, &[x]));
        let new = f.fadd(old, x);
        f.set(sum, new);
    });
    let (total, tile) = (f.get(sum), f.address_of(tile));
    f.atomic_rmw(AtomicOp::FAdd, tile, total, Atomicity::new(Ordering::Relaxed, Scope::Workgroup));
    f.barrier();
    f.finish().unwrap();
}

fn memory(module: &mut Module) {
    let record = module.struct_type([Type::I8, Type::I64]).unwrap();
    let table = module.constant("table", &[1, 2, 3, 4], 4).unwrap();
    let mut f = module.kernel("memory", [Type::GLOBAL_PTR, Type::I32]);
    f.set_workgroup_size([8, 4, 1]);
    let [data, i] = f.params();
    let (slot, table, len) = (f.stack_slot(record, 2), f.address_of(table), f.workgroup_size(Axis::Y));
    f.memcpy(slot, table, len, MemoryOptions::new().align(4));
    let field = f.field(record, slot, 1);
    let expected = f.load_with(Type::I64, field, MemoryOptions::new().volatile().align(4));
    let new = f.const_i64(-1);
    let (_, swapped) = f.compare_exchange(
        data,
        expected,
        new,
        Atomicity::new(Ordering::AcqRel, Scope::Agent).device_memory(),
    );
    f.ballot(swapped);
    let address = BufferAddress::new(f.buffer_descriptor(data, 16, len, 0x2_7000), i);
    let loaded = f.buffer_load(Type::I32, address.index(len).cache_policy(1));
    f.buffer_compare_exchange(address, loaded, i);
    f.buffer_atomic_rmw(AtomicOp::UIncWrap, address.scalar_offset(len), i);
    let pair = f.vector(&[loaded, i]);
    let swapped = f.shuffle(pair, pair, &[1, 2, 0]);
    f.buffer_store(swapped, address);
    f.finish().unwrap();
}

fn rare_options(module: &mut Module) {
    let mut f = module.function("rare_options", [Type::I8, Type::F32], Type::F32);
    let [byte, x] = f.params();
    let (slot, len) = (f.aligned_stack_slot(Type::I8, 40, 32), f.const_i32(40));
    f.memset(slot, byte, len, MemoryOptions::new().volatile());
    let atomicity = Atomicity::new(Ordering::Release, Scope::Agent).one_address_space();
    f.fence_with(atomicity);
    f.atomic_rmw(AtomicOp::Add, slot, len, atomicity.volatile());
    f.set_fast_math(FastMath::WITHIN_2_5_ULP);
    let one = f.fdiv(x, x);
    f.set_fast_math(FastMath::WITHIN_1_ULP);
    let quotient = f.fdiv(x, one);
    f.ret(quotient);
    f.finish().unwrap();
}

fn matrices(module: &mut Module) {
    let params =
        [Type::BF16.vector(8), Type::I8.vector(8), Type::I32, Type::F32.vector(4), Type::I32.vector(8)];
    let mut f = module.kernel("matrices", params);
    let [halves, bytes, word, floats, ints] = f.params();
    f.wmma(MatrixOp::new(16, 16, 16, NumberFormat::Bf16), halves, halves, halves);
    f.wmma(
        MatrixOp::new(16, 16, 16, NumberFormat::I8).b_format(NumberFormat::U8).clamp(),
        bytes,
        bytes,
        ints,
    );
    f.wmma(MatrixOp::new(16, 16, 16, NumberFormat::Fp8).b_format(NumberFormat::Bf8), word, word, floats);
    f.mfma(MatrixOp::new(16, 16, 32, NumberFormat::Bf16), halves, halves, floats);
    f.mfma(MatrixOp::new(16, 16, 16, NumberFormat::Bf16).broadcast(1, 2, 3), bytes, bytes, floats);
    f.mfma(MatrixOp::new(16, 16, 32, NumberFormat::Bf8).b_format(NumberFormat::Fp8), bytes, bytes, floats);
    f.dot([NumberFormat::U8, NumberFormat::I8], word, word, word, true);
    let single = f.unpack_float8(NumberFormat::Bf8, word, 3);
    f.dot([NumberFormat::F16; 2], word, word, single, false);
    f.pack_float8_pair(NumberFormat::Fp8, single, single, word, 1);
    f.finish().unwrap();
}

/// A module that uses each part of the builder.
pub fn tour() -> Module {
    let mut module = Module::new();
    reduction(&mut module);
    memory(&mut module);
    matrices(&mut module);
    rare_options(&mut module);
    module
}

#[test]
fn prints_as_llvm_ir() {
    let text = wavelift_text::print(tour().ir());
    assert_eq!(crate::reprint(&text), text);
    insta::assert_snapshot!(text);
}

#[test]
fn formatted_accesses_to_integers_print_as_llvm_declares_them() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::I32.vector(4), Type::I32]);
    let [descriptor, offset] = f.params();
    let at = BufferAddress::new(descriptor, offset);
    let channels = f.buffer_load_formatted(Type::I32.vector(2), at);
    f.buffer_store_formatted(channels, at);
    f.finish().unwrap();
    let text = wavelift_text::print(module.ir());
    assert!(text.contains("load.format.v2f32") && text.contains("store.format.v2f32"), "{text}");
}
