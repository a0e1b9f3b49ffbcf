//! Each misuse of the builder comes back from `finish`, and names the function and the operation.

use wavelift_ir::build::*;

/// The message for what `build` does in a kernel with an `i32`, an `f32` and an `i1`.
fn message(build: impl FnOnce(&mut FunctionBuilder<'_>, [Value; 3])) -> String {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::I32, Type::F32, Type::I1]);
    let params = f.params();
    build(&mut f, params);
    let error = f.finish().unwrap_err();
    assert_eq!(error.function(), Some("k"));
    assert!(module.ir().functions.is_empty());
    error.message().to_owned()
}

#[test]
fn wrong_operands() {
    assert_eq!(message(|f, [i, x, _]| _ = f.add(i, x)), "`add`: expected `i32`, found `float`");
    assert_eq!(message(|f, [i, ..]| _ = f.sqrt(i)), "`sqrt`: argument 1 must be a float, not `i32`");
    assert_eq!(message(|f, [i, ..]| f.if_then(i, |_| {})), "`if_then`: expected `i1`, found `i32`");
    assert_eq!(message(|f, _| _ = f.param(3)), "`param`: there is no parameter 3");
    assert_eq!(message(|f, _| _ = f.const_int(Type::I8, 256)), "`const_int`: 256 is not a value of `i8`");
    assert_eq!(message(|f, _| _ = f.const_int(Type::I8, -129)), "`const_int`: -129 is not a value of `i8`");
    assert_eq!(message(|f, _| _ = f.zero(Type::int(0))), "`zero`: an integer type needs at least one bit");
    assert_eq!(
        message(|f, _| f.fence(Ordering::Relaxed, Scope::Agent)),
        "`fence`: its ordering cannot be `monotonic`"
    );
    assert_eq!(
        message(|f, _| f.fence_with(Atomicity::new(Ordering::Release, Scope::Agent).volatile())),
        "`fence`: it takes only an ordering and a scope"
    );
}

#[test]
fn wrong_names() {
    assert_eq!(
        message(|f, _| _ = f.call_intrinsic("llvm.nothing", Type::VOID, &[])),
        "`call_intrinsic`: there is no intrinsic `llvm.nothing`"
    );
    assert_eq!(
        message(|f, _| f.set_attribute("amdgpu-ieee", "false")),
        "`set_attribute`: `amdgpu-ieee` is set by a method of its own"
    );
    assert_eq!(message(|f, [i, ..]| _ = f.atan(i)), "`atan`: expected a float, found `i32`");
}

#[test]
fn wrong_settings() {
    assert_eq!(
        message(|f, _| f.set_attribute("frame-pointer", "yes")),
        "`set_attribute`: `frame-pointer` cannot be \"yes\""
    );
    assert_eq!(
        message(|f, _| [64, 64, 128].into_iter().for_each(|x| f.set_workgroup_size([x, 1, 1]))),
        "`set_workgroup_size`: the size is already [64, 1, 1]"
    );
    let mut module = Module::new();
    let mut f = module.function("f", [Type::CONSTANT_PTR], Type::VOID);
    f.set_param_byref(0, Type::I32, 1);
    assert!(f.finish().unwrap_err().message().ends_with("is not a kernel's constant pointer"));
}

#[test]
fn a_type_cannot_be_too_long_to_name() {
    let mut module = Module::new();
    let doubled = (0..40).try_fold(Type::I8, |ty, _| module.struct_type([ty, ty]));
    assert!(doubled.unwrap_err().message().contains("fields"));
}

#[test]
fn only_the_first_misuse_is_reported() {
    let message = message(|f, [i, x, _]| {
        let bad = f.fadd(x, i);
        f.store(bad, bad);
    });
    assert_eq!(message, "`fadd`: expected `float`, found `i32`");
}

#[test]
fn handles_from_elsewhere() {
    let mut other = Module::new();
    let (ty, global) = (other.array_type(Type::I8, 2).unwrap(), other.lds("l", Type::I8, 1).unwrap());
    let mut f = other.function("g", [Type::I32], Type::VOID);
    let (value, block) = (f.param(0), f.new_block());
    let (variable, function) = (f.variable(value), f.finish().unwrap());
    assert_eq!(message(|f, _| _ = f.neg(value)), "`neg`: the value belongs to another function");
    assert_eq!(message(|f, _| f.br(block)), "`br`: the block belongs to another function");
    assert_eq!(message(|f, _| _ = f.get(variable)), "`get`: the variable belongs to another function");
    assert_eq!(message(|f, _| _ = f.poison(ty)), "`poison`: the type belongs to another module");
    assert_eq!(
        message(|f, _| _ = f.address_of(global)),
        "`address_of`: the global belongs to another module"
    );
    assert_eq!(
        message(|f, [i, ..]| _ = f.call(function, &[i])),
        "`call`: the function belongs to another module"
    );
}

#[test]
fn wrong_control_flow() {
    let after_the_end = message(|f, [i, ..]| {
        f.ret_void();
        f.add(i, i);
    });
    assert_eq!(after_the_end, "`add`: block 0 has already ended");
    let left_open = message(|f, _| {
        let next = f.new_block();
        f.br(next);
    });
    assert_eq!(left_open, "`finish`: block 1 does not end in a branch or a return");
    let escaped = message(|f, [i, _, c]| {
        let mut inner = i;
        f.if_then(c, |f| inner = f.add(i, i));
        f.mul(i, inner);
    });
    assert_eq!(escaped, "`mul`: operand 2 is not defined on every path that leads here");
    let unset = message(|f, [i, _, c]| {
        let mut variable = None;
        f.if_then(c, |f| variable = Some(f.variable(i)));
        f.get(variable.unwrap());
    });
    assert_eq!(unset, "`get`: the variable is not set on every path that leads here");
}

#[test]
fn a_name_is_taken_only_by_a_finished_function() {
    let mut module = Module::new();
    drop(module.kernel("k", []));
    assert!(module.kernel("k", [Type::VOID]).finish().is_err());
    module.kernel("k", []).finish().unwrap();
    assert_eq!(module.lds("k", Type::I8, 1).unwrap_err().message(), "two symbols are named `k`");
}

#[test]
fn a_module_can_be_shared_between_threads() {
    let module = Module::new();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(|| module.size_of(Type::F32.vector(3))).join().unwrap()),
        Ok(16)
    );
}

#[test]
fn loops_that_would_never_end() {
    let still = message(|f, [i, ..]| {
        let zero = f.const_i32(0);
        f.for_range(zero, i, zero, |_, _, _| {});
    });
    assert_eq!(still, "`for_range`: the step must be positive, not 0");
    let late = message(|f, [i, ..]| {
        let mut kept = None;
        f.for_range(i, i, i, |_, _, this| kept = Some(this));
        f.break_loop(kept.unwrap());
    });
    assert_eq!(late, "`break_loop`: the loop has already ended");
}

#[test]
fn constant_memory_cannot_be_written() {
    let store = message(|f, [i, ..]| {
        let table = f.const_data(&[0; 4], 4);
        f.store(i, table);
    });
    assert_eq!(store, "`store`: constant memory cannot be written");
    let add = message(|f, [i, ..]| {
        let table = f.const_data(&[0; 4], 4);
        f.atomic_rmw(AtomicOp::Add, table, i, Atomicity::new(Ordering::Relaxed, Scope::Agent));
    });
    assert_eq!(add, "`atomic_rmw`: constant memory cannot be written");
}

#[test]
fn what_only_finish_can_see_has_its_own_position() {
    let line_of = |build: fn(&mut FunctionBuilder<'_>, Value, Variable)| {
        let mut module = Module::new();
        let mut f = module.kernel("k", [Type::I1]);
        f.set_position(wavelift_ir::Position::new(1, 1));
        let (condition, mut variable) = (f.param(0), None);
        f.if_then(condition, |f| variable = Some(f.variable(condition)));
        f.set_position(wavelift_ir::Position::new(9, 1));
        build(&mut f, condition, variable.unwrap());
        f.finish().unwrap_err().position().unwrap().line()
    };
    assert_eq!(line_of(|f, _, variable| _ = f.get(variable)), 9);
    let leaves_open = |f: &mut FunctionBuilder<'_>, condition, _| {
        let (_, other) = (f.not(condition), f.new_block());
        f.switch_to(other);
    };
    assert_eq!(line_of(leaves_open), 9);
}

#[test]
fn signatures_that_llvm_would_refuse() {
    let widened = Signature::new([Type::I8.vector(2)], Type::VOID).with_passing(0, Passing::SignExtended);
    let error = Module::new().declare("f", &widened).unwrap_err();
    assert_eq!(error.message(), "parameter 0 cannot be passed in that way");
    let call = message(|f, _| {
        let (pointer, chain) =
            (f.zero(Type::FLAT_PTR), Signature::new([], Type::VOID).with_convention(Convention::Chain));
        f.call(Callee::pointer(pointer, &chain), &[]);
    });
    assert_eq!(call, "`call`: `amdgpu_cs_chain` cannot be called");
}
