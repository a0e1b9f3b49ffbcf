//! The packed immediates, against the assembler's symbolic forms.

use wavelift_isa::*;

use crate::{assembler, target};

/// A processor, an instruction in symbolic form, its immediate as we pack it, and as the assembler does.
fn cases() -> Vec<(&'static str, &'static str, u16, u16)> {
    let wait = |name, vm, lgkm| Waitcnt { vm, lgkm, ..Waitcnt::NONE }.pack(&target(name));
    // The assembler clears the bits that belong to no field.
    let depctr = |field: Depctr| field.drained() & 0xff9f;
    vec![
        ("gfx600", "s_waitcnt vmcnt(3)", wait("gfx600", 3, 200), 0x0f73),
        ("gfx803", "s_waitcnt lgkmcnt(2)", wait("gfx803", 16, 2), 0x027f),
        ("gfx900", "s_waitcnt vmcnt(37) lgkmcnt(0)", wait("gfx900", 37, 0), 0x8075),
        ("gfx1030", "s_waitcnt vmcnt(37) lgkmcnt(41)", wait("gfx1030", 37, 41), 0xa975),
        ("gfx1100", "s_waitcnt vmcnt(37) lgkmcnt(41)", wait("gfx1100", 37, 41), 0x9697),
        ("gfx1100", "s_waitcnt_depctr depctr_sa_sdst(0)", depctr(Depctr::SaSdst), 0xff9e),
        ("gfx1100", "s_waitcnt_depctr depctr_va_vcc(0)", depctr(Depctr::VaVcc), 0xff9d),
        ("gfx1100", "s_waitcnt_depctr depctr_vm_vsrc(0)", depctr(Depctr::VmVsrc), 0xff83),
        ("gfx1100", "s_waitcnt_depctr depctr_va_ssrc(0)", depctr(Depctr::VaSsrc), 0xfe9f),
        ("gfx1100", "s_waitcnt_depctr depctr_va_sdst(0)", depctr(Depctr::VaSdst), 0xf19f),
        ("gfx1100", "s_waitcnt_depctr depctr_va_vdst(0)", depctr(Depctr::VaVdst), 0x0f9f),
        (
            "gfx1100",
            "s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(SALU_CYCLE_1)",
            DelayAlu { first: 2, skip: 1, second: 9 }.pack(),
            0x0492,
        ),
        (
            "gfx900",
            "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)",
            HwReg { id: HwReg::MODE, offset: 4, width: 2 }.pack(),
            0x0901,
        ),
        (
            "gfx900",
            "s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES)",
            HwReg::whole(HwReg::SH_MEM_BASES).pack(),
            0xf80f,
        ),
        (
            "gfx1030",
            "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s0",
            HwReg::whole(HwReg::FLAT_SCRATCH_HI).pack(),
            0xf815,
        ),
    ]
}

#[test]
fn immediates_pack_to_the_recorded_values() {
    for (name, text, ours, recorded) in cases() {
        assert_eq!(ours, recorded, "{name}: {text}");
    }
    assert_eq!(CombinedWait { memory: 3, ds: 200 }.pack(), 0x033f);
}

#[test]
fn immediates_unpack() {
    assert_eq!(Waitcnt::unpack(&target("gfx900"), 0x8075), Waitcnt { vm: 37, exp: 7, lgkm: 0 });
    assert_eq!(Waitcnt::max(&target("gfx803")), Waitcnt { vm: 15, exp: 7, lgkm: 15 });
    assert_eq!(CombinedWait::unpack(0x0305), CombinedWait { memory: 3, ds: 5 });
    assert_eq!(Depctr::VaSdst.get(0xf5ff), 2);
    assert_eq!(DelayAlu::unpack(0x0492), DelayAlu { first: 2, skip: 1, second: 9 });
    assert_eq!(HwReg::unpack(0xf80f), HwReg::whole(15));
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_gives_the_recorded_values() {
    for (name, text, _, recorded) in cases() {
        let words = assembler::assemble(&target(name), &[text.to_owned()]).remove(0).unwrap();
        assert_eq!(words[0] as u16, recorded, "{name}: {text}");
    }
}
