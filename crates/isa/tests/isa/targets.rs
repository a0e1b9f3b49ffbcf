//! Processors, target ids and resource limits.

use wavelift_isa::*;

use crate::{assembler, target};

#[test]
fn each_vector_comparison_and_nothing_else_has_a_form_that_writes_exec() {
    for &opcode in Opcode::ALL {
        let expected = opcode.name().strip_prefix("V_CMP_").map(|rest| format!("V_CMPX_{rest}"));
        assert_eq!(opcode.into_exec().map(Opcode::name), expected.as_deref());
    }
}

#[test]
fn target_ids_parse_and_print() {
    for (id, printed) in
        [("tahiti", "gfx600"), ("gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"), ("gfx1201", "gfx1201")]
    {
        assert_eq!(target(id).to_string(), printed);
        assert_eq!(
            Target::from_elf_flags(target(id).elf_flags(), wavelift_isa::Os::AmdHsa),
            Some(target(id))
        );
    }
    let error = |id: &str| id.parse::<Target>().unwrap_err();
    assert_eq!(error("gfx1250"), TargetError::UnknownProcessor("gfx1250".into()));
    assert_eq!(error("gfx1100:xnack+"), TargetError::Unsupported(Processor::Gfx1100, "xnack"));
    assert_eq!(error("gfx900:xnack"), TargetError::BadSetting("xnack".into()));
    assert_eq!(error("gfx900:xnack+:xnack-"), TargetError::BadSetting("xnack-".into()));
    assert!(target("gfx900").with_wave_size(WaveSize::Wave32).is_err());
}

#[test]
fn settings_show_in_the_features() {
    assert!(target("gfx90a").has(Features::XNACK_REPLAY | Features::D16_LOADS_CLOBBER | Features::WAVE64));
    assert!(!target("gfx90a:xnack-").has(Features::XNACK_REPLAY));
    assert!(
        target("gfx1100").has(Features::WGP_MODE)
            && !target("gfx1100").with_cu_mode(true).has(Features::WGP_MODE)
    );
    assert!(target("gfx700").flat_for_global() && !target("gfx700").with_os(Os::Mesa3d).flat_for_global());
    assert!(!target("gfx600").with_flat_for_global(true).flat_for_global());
    assert_eq!(Os::from_triple("amdgcn-amd-amdhsa--gfx900"), Some(Os::AmdHsa));
    assert_eq!(Os::from_triple("amdgcn-amd-amdhsa5.0.0-unknown"), Some(Os::AmdHsa));
    assert_eq!(Os::from_triple("amdgcn--"), Some(Os::None));
    assert_eq!(Os::from_triple("x86_64-linux-gnu"), None);
    for &processor in Processor::ALL {
        let number = processor.generation() as u8;
        for (first, last) in (6..=12).flat_map(|first| (first..=12).map(move |last| (first, last))) {
            assert_eq!(processor.has(Features::generations(first, last)), (first..=last).contains(&number));
        }
    }
}

#[test]
fn occupancy_and_register_budgets_agree() {
    assert_eq!([24, 25, 128, 129].map(|vgprs| target("gfx900").waves_with_vgprs(vgprs)), [10, 9, 2, 1]);
    assert_eq!([96, 97, 256].map(|vgprs| target("gfx1100").waves_with_vgprs(vgprs)), [16, 12, 5]);
    assert_eq!([64, 65, 512].map(|vgprs| target("gfx90a").waves_with_vgprs(vgprs)), [8, 7, 1]);
    for target in Processor::ALL.iter().map(|&processor| Target::new(processor)) {
        for waves in 1..=target.max_waves() {
            let extra = target.extra_sgprs(true, true);
            assert!(target.waves_with_vgprs(target.vgprs_for_waves(waves)) >= waves);
            assert!(target.waves_with_sgprs(target.sgprs_for_waves(waves, extra) + extra) >= waves);
        }
    }
}

#[test]
fn no_processor_fits_two_entries_of_a_row_and_no_two_rows_share_a_number() {
    for target in Processor::ALL.iter().map(|&processor| Target::new(processor)) {
        let mut taken = std::collections::HashSet::new();
        for &opcode in Opcode::ALL {
            let fitting: Vec<_> =
                opcode.info().encodings.iter().filter(|entry| target.has(entry.requires)).collect();
            assert!(fitting.len() <= 1, "{target}: {opcode}");
            // Each of these has a bit of its own in the encoding.
            let variant = (opcode.info().is_returning_atomic(), opcode.info().has(Flags::TO_LDS));
            let key = |entry: &&Encoding| (entry.format, entry.number, variant);
            assert!(fitting.iter().all(|entry| taken.insert(key(entry))), "{target}: {opcode}");
        }
    }
    assert_eq!(Opcode::from_name("v_add_f32"), Opcode::from_index(Opcode::V_ADD_F32 as u16));
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_writes_the_same_elf_flags() {
    const FLAGS_OFFSET: usize = 48;
    for target in Processor::ALL.iter().map(|&processor| Target::new(processor)) {
        let object = assembler::run(&target, "-filetype=obj", "").stdout;
        assert_eq!(object[FLAGS_OFFSET..][..4], target.elf_flags().to_le_bytes(), "{target}");
    }
}
