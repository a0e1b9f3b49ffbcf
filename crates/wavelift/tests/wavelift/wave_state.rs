//! Traps, clocks, hardware registers, explicit waits and the halves of a barrier.

use wavelift::{Axis, Clock, ErrorKind, FunctionBuilder, IntCmp, Module, Type, Value};
use wavelift_sim::{CodeObject, FaultKind, LaunchError};

use crate::support::{GENERATIONS, Setup, parse, setups, suite, u32s, u64s};

/// A kernel that stores what `body` gives for each work-item, in 64 bits.
fn kernel(body: impl FnOnce(&mut FunctionBuilder, Value) -> Value) -> Module {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
    let ([out], id) = (f.params(), f.local_id(Axis::X));
    let result = body(&mut f, id);
    let (result, at) = (f.zext(result, Type::I64), f.element(Type::I64, out, id));
    f.store(result, at);
    f.finish().unwrap();
    parse(&wavelift::print(&module))
}

fn run(setup: Setup, module: &Module, items: u32) -> Vec<u64> {
    let mut out = vec![0; 8 * items as usize];
    setup.compile(module).run((1, items), &mut [&mut out], &[]);
    u64s(&out)
}

/// Runs something that changes no result, and checks that it became `instruction`.
fn leaves_results_alone(
    target: &'static str,
    instruction: &str,
    action: impl Fn(&mut FunctionBuilder, Value),
) {
    let module = kernel(|f, id| {
        action(f, id);
        id
    });
    for setup in setups(&[target]) {
        assert_eq!(run(setup, &module, 3), [0, 1, 2]);
        assert!(setup.compile(&module).assembly().contains(instruction), "{setup}: no {instruction}");
    }
}

/// A kernel in which the work-items from `first` on do `action`.
fn from_item(first: i32, action: fn(&mut FunctionBuilder)) -> Module {
    kernel(|f, id| {
        let first = f.const_i32(first);
        let is_chosen = f.icmp(IntCmp::Uge, id, first);
        f.if_then(is_chosen, action);
        id
    })
}

/// Calls an intrinsic that has no method, and that takes at most a constant.
fn named(f: &mut FunctionBuilder, name: &str, constant: Option<(Type, i128)>) {
    let argument = constant.map(|(ty, number)| f.const_int(ty, number));
    f.call_intrinsic(&format!("llvm.amdgcn.{name}"), Type::VOID, argument.as_slice());
}

suite! {
    fn a_trap_stops_the_kernel_only_if_a_lane_gets_there() {
        let module = from_item(5, |f| f.trap());
        for setup in setups(GENERATIONS) {
            assert_eq!(run(setup, &module, 5), [0, 1, 2, 3, 4]);
            let code = CodeObject::load(&setup.compile(&module).program.code_object().unwrap()).unwrap();
            let outcome = code.launch("k").grid([1; 3]).block([6, 1, 1]).buffer(&mut [0; 48]).run();
            assert!(matches!(outcome, Err(LaunchError::Fault(fault)) if fault.kind() == FaultKind::Trap), "{setup}");
        }
    }

    fn a_wave_knows_its_number_on_gfx12() {
        let module = parse(
            "define i32 @number() noinline {
               %number = call i32 @llvm.amdgcn.wave.id()
               ret i32 %number
             }
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               %own = call i32 @llvm.amdgcn.wave.id()
               %called = call i32 @number()
               %at = getelementptr i64, ptr addrspace(1) %out, i32 %id
               %sum = add i32 %own, %called
               store i32 %sum, ptr addrspace(1) %at
               ret void
             }",
        );
        for setup in setups(&["gfx1200"]) {
            assert_eq!(run(setup, &module, 100), Vec::from_iter((0..100).map(|id| id / 32 * 2)));
        }
        assert_eq!(Setup::new("gfx1100").try_compile(&module).unwrap_err().kind(), ErrorKind::Unsupported);
    }

    fn one_lane_ends_its_whole_wave() {
        for setup in setups(&["gfx1100"]) {
            let expected: Vec<u64> = (0..32).chain([0; 8]).collect();
            assert_eq!(run(setup, &from_item(35, |f| f.end_wave()), 40), expected);
        }
    }

    fn clocks_move_on() {
        for clock in [Clock::Cycles, Clock::Steady] {
            let module = kernel(|f, _| {
                let before = f.read_clock(clock);
                named(f, "s.nop", Some((Type::I16, 3)));
                let after = f.read_clock(clock);
                f.sub(after, before)
            });
            for setup in setups(&["gfx700", "gfx900", "gfx1100", "gfx1200"]) {
                let exists = (setup.name, clock) != ("gfx700", Clock::Steady);
                assert_eq!((1..100).contains(&run(setup, &module, 1)[0]), exists, "{setup} {clock:?}");
            }
        }
    }

    fn registers_are_read_and_only_the_float_mode_is_not_written() {
        let denormal_modes = kernel(|f, _| f.hardware_register(1 | 4 << 6 | 3 << 11));
        let exceptions = kernel(|f, id| {
            let (field, five) = (1 | 12 << 6 | 2 << 11, f.const_i32(5));
            let value = f.add(id, five);
            f.set_hardware_register(field, value);
            f.hardware_register(field)
        });
        let rounding = from_item(0, |f| {
            let upward = f.const_i32(1);
            f.set_hardware_register(1 | 1 << 11, upward);
        });
        let counter = kernel(|f, _| f.program_counter());
        for setup in setups(&["gfx900", "gfx1200"]) {
            assert_eq!(run(setup, &denormal_modes, 1), [15]);
            assert_eq!(run(setup, &exceptions, 2), [5, 5]);
            assert_eq!(setup.try_compile(&rounding).unwrap_err().kind(), ErrorKind::Unsupported);
            assert!(run(setup, &counter, 1).iter().all(|&address| address > 0 && address % 4 == 0));
        }
    }

    fn hints_waits_and_cache_operations_are_emitted() {
        leaves_results_alone("gfx900", "s_trap 3", |f, _| f.debug_trap());
        leaves_results_alone("gfx900", "s_sethalt 0", |f, _| named(f, "s.sethalt", Some((Type::I32, 0))));
        leaves_results_alone("gfx600", "s_incperflevel 1", |f, _| named(f, "s.incperflevel", Some((Type::I32, 1))));
        leaves_results_alone("gfx1200", "s_decperflevel 1", |f, _| named(f, "s.decperflevel", Some((Type::I32, 1))));
        leaves_results_alone("gfx1030", "s_ttracedata_imm", |f, _| named(f, "s.ttracedata.imm", Some((Type::I16, 7))));
        leaves_results_alone("gfx900", "s_setprio 2", |f, _| f.set_priority(2));
        leaves_results_alone("gfx900", "s_endpgm", |f, _| f.scheduling_barrier());
        leaves_results_alone("gfx1100", "s_wait_event", |f, _| f.wait_for_overlapped_waves());
        leaves_results_alone("gfx1200", "s_sleep_var", |f, id| f.sleep(id));
        leaves_results_alone("gfx600", "s_sleep 9", |f, _| {
            let time = f.const_i32(9);
            f.sleep(time);
        });
        leaves_results_alone("gfx900", "s_waitcnt", |f, _| named(f, "s.waitcnt", Some((Type::I32, 0))));
        leaves_results_alone("gfx1200", "s_wait_kmcnt", |f, _| {
            for counter in ["load", "store", "sample", "bvh", "exp", "ds", "km"] {
                named(f, &format!("s.wait.{counter}cnt"), Some((Type::I16, 0)));
            }
        });
        for (target, instruction) in [
            ("gfx1200", "s_dcache_inv"),
            ("gfx700", "s_dcache_inv_vol"),
            ("gfx803", "s_dcache_wb"),
            ("gfx803", "s_dcache_wb_vol"),
            ("gfx900", "buffer_wbinvl1"),
            ("gfx900", "buffer_wbinvl1_vol"),
            ("gfx600", "buffer_wbinvl1_sc"),
        ] {
            leaves_results_alone(target, instruction, |f, _| named(f, &instruction.replace('_', "."), None));
        }
    }

    fn one_wave_is_first_at_a_barrier() {
        let module = kernel(|f, _| {
            let is_first = f.signal_barrier();
            f.wait_for_barrier();
            is_first
        });
        for setup in setups(&["gfx1200"]) {
            assert_eq!(run(setup, &module, 96).iter().sum::<u64>(), 32);
        }
    }

    fn the_other_spellings_work() {
        let text = |body: &str| {
            parse(&format!("define amdgpu_kernel void @k(ptr addrspace(1) %out) {{\n{body}\nret void\n}}"))
        };
        let clocks = text(
            "%a = call i64 @llvm.amdgcn.s.memtime()
            %b = call i64 @llvm.amdgcn.s.memrealtime()
            %is_later = icmp ugt i64 %b, %a
            store i1 %is_later, ptr addrspace(1) %out",
        );
        let atomics = text(
            r#"%old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %out, i32 6, i32 2, i32 0, i1 false)
            call void @llvm.amdgcn.s.barrier.signal(i32 -1)
            call void @llvm.amdgcn.iglp.opt(i32 0)
            call void @llvm.amdgcn.s.barrier.wait(i16 -1)"#,
        );
        for (target, module, expected) in [("gfx900", clocks, 1), ("gfx1200", atomics, 40 % 7)] {
            for setup in setups(&[target]) {
                let mut out = vec![0; 4];
                setup.compile(&module).run((1, 40), &mut [&mut out], &[]);
                assert_eq!(u32s(&out), [expected], "{setup}");
            }
        }
    }
}
