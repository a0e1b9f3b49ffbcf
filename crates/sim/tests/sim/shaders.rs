//! Single shader waves.

use wavelift_emit::{Definition, Linkage, Program, Symbol};
use wavelift_isa::Opcode::*;
use wavelift_isa::{Code, Control, Inst, Os, Reg, Waitcnt};
use wavelift_sim::{CodeObject, FaultKind, LaunchError, ShaderLaunch};

use crate::support::*;

const NAMES: [&str; 2] = ["first", "second"];

/// The relocatable object of the functions `first` and `second`.
fn load_functions(name: &str, bodies: &[&[Inst]]) -> CodeObject {
    let mut program = Program::new(target(name).with_os(Os::AmdPal));
    for (name, body) in NAMES.into_iter().zip(bodies) {
        let mut code = Code::new();
        code.begin_block();
        body.iter().for_each(|&inst| code.push(inst));
        let definition = Definition::Function(code);
        program.symbols.push(Symbol { name: name.into(), linkage: Linkage::Global, definition });
    }
    CodeObject::load(&program.relocatable_object().unwrap()).unwrap()
}

fn fault(launch: ShaderLaunch<'_>) -> FaultKind {
    match launch.run() {
        Err(LaunchError::Fault(fault)) => fault.kind(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_shader_without_an_end_runs_into_its_epilog() {
    let code = load_functions("gfx1030", &[&[inst!(V_ADD_NC_U32, v(1), s(2), v(0))], &[inst!(S_TRAP, 2)]]);
    let outcome = code.launch_shader("first").exec(0b101).sgprs(2, [10]).vgpr(0, 0..32).run().unwrap();
    assert_eq!([0, 1, 2].map(|lane| outcome.vgpr(1, lane)), [Some(10), None, Some(12)]);
    assert_eq!((outcome.ended(), outcome.sgpr(2), outcome.sgpr(3)), (false, Some(10), None));
}

#[test]
fn a_wave_follows_a_jump_unless_it_is_stopped_there() {
    let code = load_functions(
        "gfx1100",
        &[&[inst!(S_SETPC_B64, Reg::sgpr(0, 2))], &[mov(s(4), 7), inst!(S_ENDPGM)]],
    );
    let address = code.address("second").unwrap();
    let launch = || code.launch_shader("first").sgprs(0, [address as u32, (address >> 32) as u32]);
    let (followed, stopped) = (launch().run().unwrap(), launch().stop_at(address).run().unwrap());
    assert_eq!((followed.ended(), followed.sgpr(4)), (true, Some(7)));
    assert_eq!((stopped.ended(), stopped.sgpr(4)), (false, None));
}

#[test]
fn memory_lies_where_it_is_put_and_loads_must_finish_before_the_epilog() {
    let load = inst!(S_LOAD_B32, s(2), Reg::sgpr(0, 2), OFF);
    let code = load_functions("gfx900", &[&[load, inst!(S_WAITCNT, 0)], &[load]]);
    let (mut a, mut b) = ([1, 0, 0, 0], [2, 0, 0, 0]);
    let launch = |name| code.launch_shader(name).sgprs(0, [0x104, 0]);
    assert_eq!(launch("first").memory(0x100, &mut a).memory(0x104, &mut b).run().unwrap().sgpr(2), Some(2));
    assert_eq!(fault(launch("first").memory(0x100, &mut a)), FaultKind::OutOfBounds);
    assert_eq!(fault(launch("second").memory(0x104, &mut a)), FaultKind::MissingWait);
    let overlap = launch("first").memory(0x100, &mut a).memory(0x103, &mut b).run().unwrap_err();
    assert_eq!(overlap.to_string(), "the memory at 0x103 overlaps the memory at 0x100");
}

#[test]
fn a_launch_must_suit_the_code() {
    let code = load_functions("gfx900", &[&[mov(v(4), 0)]]);
    let launch = || code.launch_shader("first");
    assert_eq!(fault(launch().allocate(16, 4)), FaultKind::RegisterCount);
    assert!(matches!(launch().wave_size(32).run(), Err(LaunchError::Shape(_))));
    assert!(matches!(launch().sgprs(102, [0]).run(), Err(LaunchError::Arguments(_))));
    assert!(matches!(code.launch_shader("third").run(), Err(LaunchError::UnknownFunction(_))));
}

fn export(place: i64, data: Reg) -> Inst {
    inst!(EXP, place, data, OFF, OFF, OFF)
}

fn expcnt(name: &str, exp: u8) -> Inst {
    inst!(S_WAITCNT, i64::from(Waitcnt { exp, ..Waitcnt::NONE }.pack(&target(name))))
}

fn outcome(name: &str, body: &[Inst]) -> Result<(), FaultKind> {
    let code = load_functions(name, &[&[body, &[inst!(S_ENDPGM)]].concat()]);
    match code.launch_shader("first").run() {
        Err(LaunchError::Fault(fault)) => Err(fault.kind()),
        other => other.map(drop).map_err(|error| panic!("{error}")),
    }
}

#[test]
fn an_export_holds_its_data_and_exec_until_a_wait_for_its_own_kind() {
    let (name, colour, position) = ("gfx1030", export(0, v(0)), export(12, v(1)));
    let (overwrite, missing) = (mov(v(0), 1), Err(FaultKind::MissingWait));
    assert_eq!(outcome(name, &[colour, inst!(V_MOV_B32, v(2), v(0))]), Ok(()));
    assert_eq!(outcome(name, &[colour, overwrite]), missing);
    assert_eq!(outcome(name, &[colour, mov(Reg::EXEC_LO, 1)]), missing);
    assert_eq!(outcome(name, &[colour, export(1, v(1)), expcnt(name, 1), overwrite]), Ok(()));
    assert_eq!(outcome(name, &[colour, position, expcnt(name, 1), overwrite]), missing);
    assert_eq!(outcome(name, &[mov(Reg::EXEC_LO, 0), colour]), Err(FaultKind::EmptyExec));
}

#[test]
fn an_interpolation_waits_for_its_attribute_and_for_m0() {
    let interpolate = |count| {
        inst!(V_INTERP_P10_F32, v(3), v(1), v(0), v(1))
            .with(|modifiers| modifiers.control = Control::Waits { count, skips_sources: false })
    };
    let loads = [mov(Reg::M0, 0), inst!(LDS_PARAM_LOAD, v(1), 0), inst!(LDS_PARAM_LOAD, v(2), 1)];
    assert_eq!(outcome("gfx1100", &[&loads[..], &[interpolate(1)]].concat()), Ok(()));
    assert_eq!(outcome("gfx1100", &[&loads[..], &[interpolate(2)]].concat()), Err(FaultKind::MissingWait));
    let old = inst!(V_INTERP_P1_F32, v(1), v(0), 0);
    assert_eq!(outcome("gfx900", &[mov(Reg::M0, 0), old]), Err(FaultKind::Hazard));
    assert_eq!(outcome("gfx900", &[mov(Reg::M0, 0), inst!(S_NOP, 0), old]), Ok(()));
    assert_eq!(outcome("gfx803", &[old]), Err(FaultKind::Undefined));
}
