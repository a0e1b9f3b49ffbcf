//! Chooses the instruction for an access to an image or a formatted buffer.

use wavelift_ir::{ImageExtras, ImageKind, RmwOp};
use wavelift_isa::Opcode::*;
use wavelift_isa::{Dim, Features, Flags, Image, ImageFlags, Opcode as Isa, Sampling, Target};
use wavelift_isel::{Converting, FormatAccess, ImageAccess};
use wavelift_mir::Ty;

use crate::modifiers::{pack_formatted, pack_image};
use crate::policy::{Direction, cache_bits};

/// The reason for a refusal, or the instruction.
type Choice = Result<Converting, &'static str>;

const NO_INSTRUCTION: &str = "it has no such instruction";

const EXTRAS: [(ImageExtras, Sampling); 8] = [
    (ImageExtras::OFFSET, Sampling::OFFSET),
    (ImageExtras::BIAS, Sampling::BIAS),
    (ImageExtras::COMPARE, Sampling::COMPARE),
    (ImageExtras::GRADIENTS, Sampling::GRADIENTS),
    (ImageExtras::COARSE_GRADIENTS, Sampling::GRADIENTS.union(Sampling::COARSE)),
    (ImageExtras::LEVEL, Sampling::LEVEL),
    (ImageExtras::LEVEL_ZERO, Sampling::LEVEL_ZERO),
    (ImageExtras::CLAMP, Sampling::CLAMP),
];

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The operations of the table from `first` to `last`.
fn between(first: Isa, last: Isa) -> impl Iterator<Item = Isa> {
    Isa::ALL[first as usize..=last as usize].iter().copied()
}

/// An image atomic that returns nothing is the row before the one that returns.
pub(crate) fn without_result(opcode: Isa) -> Option<Isa> {
    let returns = (IMAGE_ATOMIC_SWAP..=IMAGE_ATOMIC_PK_ADD_BF16_RTN).contains(&opcode)
        && opcode.info().is_returning_atomic();
    Isa::from_index((opcode as u16).checked_sub(1)?).filter(|_| returns)
}

fn atomic(op: RmwOp, access: &ImageAccess, target: &Target) -> Option<Isa> {
    let is_one_float = match access.float {
        Some(Ty::F32) => access.channels == 1,
        Some(Ty::F64) => target.has(Features::BEFORE_GFX12),
        _ => false,
    };
    Some(match (op, access.float) {
        (RmwOp::Xchg, _) => IMAGE_ATOMIC_SWAP_RTN,
        (RmwOp::Add, _) => IMAGE_ATOMIC_ADD_RTN,
        (RmwOp::Sub, _) => IMAGE_ATOMIC_SUB_RTN,
        (RmwOp::SMin, _) => IMAGE_ATOMIC_SMIN_RTN,
        (RmwOp::UMin, _) => IMAGE_ATOMIC_UMIN_RTN,
        (RmwOp::SMax, _) => IMAGE_ATOMIC_SMAX_RTN,
        (RmwOp::UMax, _) => IMAGE_ATOMIC_UMAX_RTN,
        (RmwOp::And, _) => IMAGE_ATOMIC_AND_RTN,
        (RmwOp::Or, _) => IMAGE_ATOMIC_OR_RTN,
        (RmwOp::Xor, _) => IMAGE_ATOMIC_XOR_RTN,
        (RmwOp::UIncWrap, _) => IMAGE_ATOMIC_INC_RTN,
        (RmwOp::UDecWrap, _) => IMAGE_ATOMIC_DEC_RTN,
        (RmwOp::FAdd, Some(Ty::F16)) => IMAGE_ATOMIC_PK_ADD_F16_RTN,
        (RmwOp::FAdd, Some(Ty::BF16)) => IMAGE_ATOMIC_PK_ADD_BF16_RTN,
        (RmwOp::FAdd, _) if is_one_float => IMAGE_ATOMIC_ADD_FLT_RTN,
        (RmwOp::FMin, _) if is_one_float => IMAGE_ATOMIC_FMIN_RTN,
        (RmwOp::FMax, _) if is_one_float => IMAGE_ATOMIC_FMAX_RTN,
        _ => return None,
    })
}

fn image_opcode(access: &ImageAccess, target: &Target) -> Option<Isa> {
    let has_level = access.op.extras.contains(ImageExtras::LEVEL);
    Some(match access.op.kind {
        ImageKind::Load if has_level => IMAGE_LOAD_MIP,
        ImageKind::Load => IMAGE_LOAD,
        ImageKind::LoadSample => IMAGE_MSAA_LOAD_X,
        ImageKind::LoadSamples => IMAGE_MSAA_LOAD,
        ImageKind::Store if has_level => IMAGE_STORE_MIP,
        ImageKind::Store => IMAGE_STORE,
        ImageKind::Level => IMAGE_GET_LOD,
        ImageKind::Size => IMAGE_GET_RESINFO,
        ImageKind::CmpSwap => IMAGE_ATOMIC_CMPSWAP_RTN,
        ImageKind::Atomic(op) => atomic(op, access, target)?,
        kind @ (ImageKind::Sample | ImageKind::Gather) => {
            let given = EXTRAS.into_iter().filter(|row| access.op.extras.contains(row.0));
            let mut wanted = given
                .map(|row| row.1)
                .chain([Sampling::SAMPLER | Sampling::COORDINATES])
                .collect::<Sampling>();
            wanted.set(Sampling::GATHER, kind == ImageKind::Gather);
            wanted.set(
                Sampling::HALF_GRADIENTS,
                access.half_gradients == Some(true) && target.has(Features::GFX10_PLUS),
            );
            between(IMAGE_SAMPLE, IMAGE_GET_LOD).find(|opcode| opcode.info().sampling == wanted)?
        }
    })
}

pub(crate) fn image(target: &Target, access: &ImageAccess) -> Choice {
    let opcode =
        image_opcode(access, target).filter(|&opcode| target.supports(opcode)).ok_or(NO_INSTRUCTION)?;
    let info = opcode.info();
    // On gfx12 only what goes to the sampler has `unorm` and `lwe`. The rest have one status for both requests.
    let has_all_bits = target.has(Features::BEFORE_GFX12) || crate::late::goes_to_sampler(info);
    let mut flags = ImageFlags::empty();
    flags.set(ImageFlags::UNORM, access.unnormalized && has_all_bits);
    flags.set(ImageFlags::A16, access.half_coordinates);
    flags.set(ImageFlags::D16, access.half_data);
    flags.set(ImageFlags::TFE, access.status & 1 != 0 || access.status != 0 && !has_all_bits);
    flags.set(ImageFlags::LWE, access.status & 2 != 0 && has_all_bits);
    let image = Image { dmask: access.channels, dim: Dim::ALL[access.op.dim as usize], flags };

    require(
        !access.half_coordinates || target.has(Features::GFX9_PLUS),
        "16-bit coordinates came with gfx9",
    )?;
    let packs = image.packs_gradients(info, target);
    require(
        access.half_gradients.is_none_or(|half| half == packs),
        "the gradients must be as wide as the coordinates",
    )?;
    if access.half_data {
        require(
            target.has(Features::GFX8_PLUS) && !info.has(Flags::QUERY),
            "it has no form with 16-bit data",
        )?;
        let gathers = access.op.kind == ImageKind::Gather && !target.has(Features::UNPACKED_D16);
        require(!gathers || !image.has_status(), "a gather of 16-bit data has no status")?;
    }
    require(!flags.contains(ImageFlags::TFE) || target.has(Features::NOT_CDNA2_PLUS), "it has no status")?;
    let cache =
        cache_bits(target, access.policy, Direction::of(info.flags)).ok_or("it lacks the cache policy")?;
    Ok(Converting {
        opcode: opcode as u16,
        modifiers: pack_image(image, cache),
        dwords: image.data_dwords(info, target),
        packs_halves: !target.has(Features::UNPACKED_D16),
    })
}

pub(crate) fn formatted(target: &Target, access: &FormatAccess) -> Choice {
    let mut flags = if access.stores { Flags::STORE } else { Flags::LOAD };
    flags.set(Flags::HALF_CHANNELS, access.half_data);
    flags.set(Flags::TYPED, access.format.is_some());
    let choices = Flags::LOAD | Flags::STORE | Flags::HALF_CHANNELS | Flags::TYPED;
    let opcode = between(BUFFER_LOAD_FORMAT_X, TBUFFER_STORE_D16_FORMAT_XYZW)
        .find(|opcode| opcode.info().flags & choices == flags && opcode.info().channels() == access.channels)
        .filter(|&opcode| target.supports(opcode))
        .ok_or(NO_INSTRUCTION)?;
    require(
        !access.status || access.format.is_none() && target.has(Features::NOT_CDNA2_PLUS),
        "it has no status",
    )?;
    let cache = cache_bits(target, access.policy, Direction::of(flags)).ok_or("it lacks the cache policy")?;
    Ok(Converting {
        opcode: opcode as u16,
        modifiers: pack_formatted(access, cache),
        dwords: target.format_dwords(access.channels, access.half_data) + u8::from(access.status),
        packs_halves: !target.has(Features::UNPACKED_D16),
    })
}
