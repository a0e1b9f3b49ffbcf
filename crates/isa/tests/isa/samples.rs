//! Instructions to test each row with: a plain one in each form, and variations on it.

use wavelift_isa::*;

/// An instruction of the operation with nothing special about it.
pub fn plain(target: &Target, opcode: Opcode, form: Form) -> Inst {
    let mut inst = Inst::new(opcode, &[]).with_form(form);
    let info = opcode.info();
    if info.has(Flags::TWO_ADDRESSES) {
        inst.modifiers.control = Control::Offsets([0, 0]);
    } else if info.has(Flags::MFMA) {
        inst.modifiers.control = Control::Matrix { cbsz: 0, abid: 0, blgp: 0 };
    } else if info.has(Flags::TRUTH_TABLE) {
        inst.modifiers.control = Control::TruthTable(0);
    } else if info.format == Format::Image {
        let dmask = if info.has(Flags::SWAPS_IF_EQUAL) { 3 } else { 1 };
        let dim = if info.has(Flags::MULTISAMPLE) { Dim::D2Msaa } else { Dim::D1 };
        inst.modifiers.control = Control::Image(Image { dmask, dim, flags: ImageFlags::empty() });
    }
    for (index, spec) in info.operands().iter().enumerate() {
        let (dwords, place) = (spec.dwords(target), index as u16);
        inst.operands[index] = match spec.kind {
            Kind::LaneMask if spec.optional && target.has(Features::GFX10_PLUS) => Operand::Off,
            Kind::LaneMask | Kind::Vcc => Reg::vcc(target).into(),
            _ if spec.optional => Operand::Off,
            Kind::Vgpr | Kind::Data | Kind::Source => Reg::vgpr(2 + 22 * place, dwords).into(),
            Kind::Accumulator if info.has(Flags::WMMA) => Reg::vgpr(100, dwords).into(),
            Kind::Agpr | Kind::Matrix | Kind::Accumulator => Reg::agpr(2 + 34 * place, dwords).into(),
            Kind::Sgpr if info.has(Flags::WAIT) => Reg::NULL.into(),
            Kind::ScalarSource if info.format == Format::Sop1 && info.has(Flags::CONVERGENT) => {
                Reg::M0.into()
            }
            Kind::ScalarSource if info.unit() == Unit::Valu && spec.role != Role::Src0 => Operand::Imm(3),
            Kind::Sgpr | Kind::ScalarSource => Reg::sgpr(4 + 16 * place, dwords).into(),
            Kind::Imm16 if spec.role == Role::Data => Operand::Imm(2),
            Kind::Imm16 | Kind::Label => Operand::Imm(3),
            Kind::Literal => Operand::Imm(0x1234),
        };
    }
    if info.format == Format::Scratch {
        inst.operands[info.defs().len()] = Reg::vgpr(9, 1).into();
    }
    mended(target, inst)
}

/// Makes tied operands and address sizes follow the rest of the instruction.
fn mended(target: &Target, mut inst: Inst) -> Inst {
    for (index, spec) in inst.info().operands().iter().enumerate() {
        let dwords = inst.operand_dwords(target, index);
        inst.operands[index] = match (spec.tied_to, inst.operands[index]) {
            (Some(_), _) if spec.optional && !inst.has_status() => Operand::Off,
            (Some(def), _) => inst.operands[usize::from(def)],
            (_, Operand::Reg(reg)) => reg.resized(dwords).into(),
            (_, Operand::Off)
                if spec.role == Role::Address && inst.info().format == Format::Buffer && dwords > 0 =>
            {
                Reg::vgpr(120, dwords).into()
            }
            (_, operand) => operand,
        };
    }
    inst
}

fn constants(ty: Type) -> Vec<u64> {
    let typed: &[u64] = match ty {
        Type::B16 => &[0x3c00, 0x8001],
        Type::F16 => &[0xc000, 0x3118, 0x4248],
        Type::Bf16 => &[0xbf80, 0x3c00],
        Type::B32 | Type::F32 | Type::V2F32 => &[0xc080_0000, 0x3e22_f983, 0x8765_4321],
        Type::V2B16 => &[0x3f80_0000, 0x3c00, 0x0001_0001],
        Type::V2F16 => &[0x3c00, 0x3f80_0000, 0x3c00_3c00],
        Type::V2Bf16 => &[0x3f80, 0x3c00, 0x3f80_3f80],
        Type::B64 => &[0x3ff0 << 48, 0xffff_ffff, 0x3f80_0000],
        Type::I64 => &[0x3ff0 << 48, -100i64 as u64],
        Type::F64 => &[0xbfe0 << 48, 0x3fc4_5f30_6dc9_c882, 0x4059 << 48, 0x3f80 << 48, 1 << 32],
    };
    [64, 65, ty.truncate(-16i64 as u64)].iter().chain(typed).copied().collect()
}

fn operands_to_try(target: &Target, opcode: Opcode, spec: &OperandSpec) -> Vec<Operand> {
    let dwords = spec.dwords(target);
    let highest = |count: u32, alignment: u16| (count as u16 - u16::from(dwords)) / alignment * alignment;
    let mut registers = vec![
        Reg::vgpr(highest(256, target.vgpr_alignment(dwords)), dwords),
        Reg::agpr(200, dwords),
        Reg::sgpr(highest(target.addressable_sgprs(), target.sgpr_alignment(dwords)), dwords),
    ];
    // The special registers are encoded alike in every operation, so a few operations cover them.
    if matches!(opcode.name(), "S_MOV_B32" | "S_AND_B64" | "V_ADD_F32" | "V_CMP_LT_U64" | "V_ADD_CO_CI_U32")
        || opcode.name().ends_with("_LOAD_B32")
        || opcode.name().contains("LANE")
    {
        registers.extend((106..132).chain(235..239).chain(251..254).map(|index| Reg::new(index, dwords)));
    }
    let values = match spec.kind {
        Kind::Imm16 if opcode.info().format == Format::Sopk => vec![0x8765],
        Kind::Imm16 if opcode == Opcode::S_WAITCNT => vec![0, 0x0171, 0xffff],
        Kind::Imm16 if opcode == Opcode::EXP => (0..64).collect(),
        Kind::Imm16 if opcode.info().has(Flags::ATTRIBUTE) => vec![0, 1, 0x80, 0x17e],
        Kind::Imm16 => vec![0],
        Kind::Label => vec![0xfffe],
        _ => constants(spec.ty),
    };
    registers
        .into_iter()
        .map(Operand::Reg)
        .chain(values.into_iter().map(Operand::Imm))
        .chain([Operand::Off])
        .collect()
}

fn arithmetic_modifiers() -> Vec<Modifiers> {
    let none = Modifiers::NONE;
    let mut all = vec![none.with(ModifierFlags::CLAMP), Modifiers { omod: OutputModifier::Mul4, ..none }];
    for bit in [1, 2, 4] {
        all.extend([
            Modifiers { neg: bit, ..none },
            Modifiers { abs: bit, ..none },
            Modifiers { neg_hi: bit, ..none },
            Modifiers { op_sel_hi_flipped: bit, ..none },
        ]);
    }
    all.extend([1, 2, 4, 8, 12].map(|op_sel| Modifiers { op_sel, ..none }));
    all.push(Modifiers {
        neg: 1,
        abs: 1,
        op_sel: 1,
        omod: OutputModifier::Div2,
        ..none.with(ModifierFlags::CLAMP)
    });
    all
}

fn memory_modifiers(target: &Target, kind: MemoryKind) -> Vec<Modifiers> {
    let none = Modifiers::NONE;
    let range = target.offset_range(kind);
    let mut all =
        [*range.start(), range.end() & !3, 1020, -8].map(|offset| Modifiers { offset, ..none }).to_vec();
    let system = Cache::from_scope(Scope::System);
    let caches =
        [Cache::GLC, Cache::SLC, Cache::DLC, Cache::from_scope(Scope::Se), Cache::from_hint(3) | system];
    all.extend(
        caches.into_iter().chain((1..8).map(Cache::from_hint)).map(|cache| Modifiers { cache, ..none }),
    );
    let both = ModifierFlags::OFFEN | ModifierFlags::IDXEN;
    all.extend(
        [ModifierFlags::OFFEN, both, ModifierFlags::ADDR64, ModifierFlags::GDS].map(|flags| none.with(flags)),
    );
    all
}

fn controls(opcode: Opcode) -> Vec<Modifiers> {
    let with = |control| Modifiers { control, ..Modifiers::NONE };
    let dpp = |lanes| with(Control::Dpp16 { lanes, row_mask: 0xa, bank_mask: 0x7 });
    let sdwa = |dst, first, second| with(Control::Sdwa { dst, sources: [first, second] });
    let mut all = vec![
        sdwa(Select::DWORD, Select::word(1), Select::DWORD),
        sdwa(Select::word(1).with_fill(Fill::Preserve), Select::byte(2), Select::byte(1)),
        sdwa(Select::DWORD, Select::byte(3).with_fill(Fill::Sign), Select::DWORD),
        sdwa(Select::byte(1).with_fill(Fill::Sign), Select::DWORD, Select::word(0).with_fill(Fill::Sign)),
        dpp(Dpp::RowShare(5)),
        dpp(Dpp::QuadPerm(0x1b)).with(ModifierFlags::BOUND_CTRL),
        with(Control::Dpp8([0x77, 0x39, 0x05])),
        with(Control::Offsets([3, 255])),
        with(Control::Matrix { cbsz: 2, abid: 0, blgp: 4 }),
        with(Control::Matrix { cbsz: 1, abid: 1, blgp: 0 }),
        with(Control::TruthTable(0xca)),
        with(Control::Formatted { format: 77, tfe: false }),
        with(Control::Formatted { format: 0, tfe: true }),
        with(Control::Waits { count: 5, skips_sources: false }),
        with(Control::Waits { count: 15, skips_sources: true }),
    ];
    if opcode == Opcode::V_MOV_B32 {
        use Dpp::*;
        all.extend([RowShl(1), RowShr(15), RowRor(8), RowXmask(9), RowMirror, RowHalfMirror].map(dpp));
        all.extend([WaveShl, WaveRol, WaveShr, WaveRor, RowBcast15, RowBcast31].map(dpp));
        all.extend([all[4], all[6]].map(|modifiers| modifiers.with(ModifierFlags::FETCH_INACTIVE)));
    }
    all
}

/// Variations on the operation's plain instruction, whether valid or not.
pub fn candidates(target: &Target, opcode: Opcode) -> Vec<Inst> {
    let info = opcode.info();
    let modifiers = match info.memory_kind() {
        Some(kind) => memory_modifiers(target, kind),
        None if info.format == Format::Image => memory_modifiers(target, MemoryKind::Buffer),
        None => arithmetic_modifiers(),
    };
    let two_forms =
        plain(target, opcode, Form::Short).format(target) != plain(target, opcode, Form::Long).format(target);
    let mut all = Vec::new();
    for form in [Form::Long, Form::Short].into_iter().take(1 + usize::from(two_forms)) {
        let plain = plain(target, opcode, form);
        let controlled: Vec<_> =
            controls(opcode).into_iter().map(|modifiers| plain.with_modifiers(modifiers)).collect();
        let mut bases = vec![plain];
        // One base of each extension, and for memory one with an offset, is varied like the plain one.
        bases.extend([controlled[0], controlled[5]].into_iter().filter(|inst| check(target, inst).is_ok()));
        bases.extend(
            info.memory_kind().map(|_| plain.with_modifiers(Modifiers { offset: 16, ..plain.modifiers })),
        );
        for base in bases {
            all.push(base);
            let Modifiers { control, flags, .. } = base.modifiers;
            all.extend(
                modifiers
                    .iter()
                    .map(|&other| base.with_modifiers(Modifiers { control, ..other.with(flags) })),
            );
            for (index, spec) in info.operands().iter().enumerate().filter(|(_, spec)| spec.tied_to.is_none())
            {
                all.extend(operands_to_try(target, opcode, spec).into_iter().map(|operand| {
                    let mut inst = base;
                    inst.operands[index] = operand;
                    inst
                }));
            }
        }
        all.extend(controlled);
        all.extend(info.has(Flags::MIX).then(|| with_half_constants(plain)).into_iter().flatten());
        all.extend(in_other_files(plain));
        all.extend(images(target, plain));
        all.extend((info.format == Format::Export).then(|| exports(plain)).into_iter().flatten());
    }
    all.into_iter().map(|inst| mended(target, inst)).collect()
}

/// Each shape with addresses of each kind, and each option.
fn images(target: &Target, plain: Inst) -> Vec<Inst> {
    let Some(image) = plain.image() else { return Vec::new() };
    let with = |image| plain.with_modifiers(Modifiers { control: Control::Image(image), ..Modifiers::NONE });
    let mut all = Vec::new();
    for (dim, flags) in
        Dim::ALL.into_iter().flat_map(|dim| [ImageFlags::empty(), ImageFlags::A16].map(|f| (dim, f)))
    {
        let mut inst = with(Image { dim, flags, ..image });
        all.push(inst);
        let index = inst.info().position(Role::Address).unwrap();
        let numbers = [90, 7, 255, 60, 61, 62, 63, 64, 65, 66, 67, 68];
        let count = inst.operand_dwords(target, index).into();
        inst.operands[index] = Operand::Scattered(Scattered::new(numbers.into_iter().take(count)));
        all.push(inst);
    }
    for dmask in [2, 3, 13, 15] {
        let options =
            ImageFlags::all().iter().chain([ImageFlags::D16 | ImageFlags::TFE, ImageFlags::empty()]);
        all.extend(options.map(|flags| with(Image { dmask, flags, ..image })));
    }
    all
}

/// Each modifier on some of the channels.
fn exports(plain: Inst) -> impl Iterator<Item = Inst> {
    ExportFlags::all().iter().flat_map(move |flags| {
        [1, 3, 2, 15].map(|channels: u8| {
            let mut inst =
                plain.with_modifiers(Modifiers { control: Control::Export(flags), ..Modifiers::NONE });
            for channel in (0..4).filter(|channel| channels >> channel & 1 != 0) {
                inst.operands[1 + channel] = Reg::vgpr(5 + 3 * channel as u16, 1).into();
            }
            inst
        })
    })
}

/// A mixed-precision operation whose first source is a constant half.
fn with_half_constants(mut inst: Inst) -> [Inst; 2] {
    inst.modifiers.op_sel_hi_flipped = 1;
    [0x3c00, 0x4248].map(|bits| {
        inst.operands[1] = Operand::Imm(bits);
        inst
    })
}

/// The variations that change several operands together.
fn in_other_files(plain: Inst) -> [Inst; 2] {
    let (mut other_file, mut scalar_base) = (plain, plain);
    for (index, spec) in plain.info().operands().iter().enumerate() {
        if let (Kind::Data | Kind::Matrix | Kind::Accumulator, Operand::Reg(reg)) =
            (spec.kind, plain.operands[index])
        {
            let file = if reg.is_vgpr() { Reg::agpr } else { Reg::vgpr };
            other_file.operands[index] = file(reg.number(), reg.dwords()).into();
        }
        match spec.role {
            Role::Address => scalar_base.operands[index] = Operand::Off,
            Role::Base => scalar_base.operands[index] = Reg::sgpr(32, 1).into(),
            _ => {}
        }
    }
    [other_file, scalar_base]
}

/// The valid variations on the operation, the plain one first.
pub fn valid(target: &Target, opcode: Opcode) -> Vec<Inst> {
    let plain = plain(target, opcode, Form::Long);
    assert_eq!(check(target, &plain), Ok(()), "{target}: {}", plain.to_text(target));
    let mut all = candidates(target, opcode);
    let mut seen = std::collections::HashSet::new();
    all.retain(|inst| check(target, inst).is_ok() && seen.insert(*inst));
    all
}

/// Every valid pair of operations that can issue together, with and without a literal.
pub fn duals(target: &Target) -> Vec<Dual> {
    let half = |opcode, shift: u16, source: Option<Operand>| {
        let mut inst = plain(target, opcode, Form::Short);
        if inst.format(target) == inst.with_form(Form::Long).format(target) {
            inst.form = Form::Long;
        }
        for operand in &mut inst.operands {
            if let Some(reg) = operand.reg().filter(|reg| reg.is_vgpr()) {
                *operand = Reg::vgpr(reg.number() + shift, 1).into();
            }
        }
        inst.operands[1] = source.unwrap_or(inst.operands[1]);
        inst
    };
    let opcodes =
        || Opcode::ALL.iter().copied().filter(|&opcode| Dual::admits(opcode) && target.supports(opcode));
    let (literal, sgpr) = (Some(Operand::Imm(0x1234)), Some(Reg::sgpr(7, 1).into()));
    let variations = [(0, None, 1, None), (129, literal, 0, sgpr), (0, sgpr, 3, literal), (0, None, 2, None)];
    let pairs = opcodes().flat_map(|x| opcodes().map(move |y| (x, y)));
    pairs
        .flat_map(|(x, y)| variations.map(|(a, b, c, d)| Dual { x: half(x, a, b), y: half(y, c, d) }))
        .filter(|pair| pair.check(target).is_ok())
        .collect()
}
