//! The layout of the initial SGPRs, and register counts.

use wavelift_emit::Input::*;
use wavelift_emit::{InitialSgprs, Kernel, RegisterUse};
use wavelift_isa::{Inst, Opcode, Reg, Target, WaveSize};

use crate::samples::code;

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

#[test]
fn inputs_are_packed_in_order_where_they_exist() {
    let inputs =
        [PrivateSegmentBuffer, KernargSegmentPtr, WorkgroupIdX, WorkgroupIdZ, PrivateSegmentWaveOffset];
    let layout = |target: Target| {
        let sgprs = InitialSgprs::new(&target, inputs.into_iter().collect());
        (inputs.map(|input| sgprs.get(input).map(Reg::number)), sgprs.user_count(), sgprs.count())
    };
    assert_eq!(layout(target("gfx900")), ([Some(0), Some(4), Some(6), Some(7), Some(8)], 6, 9));
    assert_eq!(layout(target("gfx942")), ([None, Some(0), Some(2), Some(3), None], 2, 4));
    assert_eq!(layout(target("gfx1200")), ([None, Some(0), None, None, None], 2, 2));
    assert_eq!(layout(target("gfx1100")), ([None, Some(0), Some(14), Some(15), None], 14, 16));
    assert_eq!(layout(target("gfx1100").with_wave_size(WaveSize::Wave64).unwrap()), layout(target("gfx942")));
}

#[test]
fn registers_are_counted_to_the_end_of_their_tuples() {
    let insts = [
        Inst::new(
            Opcode::V_LSHLREV_B64,
            &[Reg::vgpr(8, 2).into(), Reg::VCC_HI.into(), Reg::sgpr(20, 2).into()],
        ),
        Inst::new(Opcode::V_ACCVGPR_WRITE_B32, &[Reg::agpr(4, 1).into(), Reg::EXEC_LO.into()]),
    ];
    let registers = RegisterUse::of(&code(&[&insts]));
    assert_eq!(registers, RegisterUse { vgprs: 10, agprs: 5, sgprs: 22, vcc: true, flat_scratch: false });

    let kernel = Kernel { registers, ..Kernel::default() };
    let totals = |name| (kernel.total_vgprs(&target(name)), kernel.total_sgprs(&target(name)));
    assert_eq!(totals("gfx802"), (10, 96));
    assert_eq!(totals("gfx908:xnack-"), (10, 24));
    assert_eq!(totals("gfx90a"), (17, 26));
    assert_eq!(totals("gfx942"), (17, 28));
}
