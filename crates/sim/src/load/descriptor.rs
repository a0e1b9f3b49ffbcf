//! The 64-byte kernel descriptor, from which the hardware sets a wave up.

use wavelift_isa::{Features, Target, WaveSize};

use super::elf::require;
use crate::error::LoadError;
use crate::float::Mode;

/// What the packet processor can put in user SGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UserInput {
    ScratchDescriptor,
    DispatchPacket,
    Queue,
    Kernarg,
    DispatchId,
    FlatScratchInit,
    PrivateSize,
}

/// The inputs in the order of their enable bits and of their registers, with their sizes.
const USER_INPUTS: [(UserInput, u32); 7] = [
    (UserInput::ScratchDescriptor, 4),
    (UserInput::DispatchPacket, 2),
    (UserInput::Queue, 2),
    (UserInput::Kernarg, 2),
    (UserInput::DispatchId, 2),
    (UserInput::FlatScratchInit, 2),
    (UserInput::PrivateSize, 1),
];

/// A decoded kernel descriptor.
#[derive(Debug)]
pub(crate) struct Descriptor {
    /// The processor, with this kernel's wave size and workgroup mode.
    pub target: Target,
    pub group_size: u32,
    pub private_size: u32,
    pub kernarg_size: u32,
    pub entry_offset: i64,
    pub mode: Mode,
    /// The allocated registers. The SGPRs include VCC and the like before gfx10.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// The enabled inputs, with their sizes in dwords.
    pub user_inputs: Vec<(UserInput, u32)>,
    /// The dwords of the kernel arguments that follow them.
    pub preloaded: std::ops::Range<u32>,
    pub user_sgprs: u32,
    pub workgroup_ids: [bool; 3],
    pub workgroup_info: bool,
    /// How many of the work-item ids are set up.
    pub work_item_ids: usize,
    pub scratch_enabled: bool,
    pub dynamic_stack: bool,
}

impl Descriptor {
    pub const SIZE: usize = 64;

    /// Decodes the descriptor. A runtime loads one that contradicts itself, but it cannot work, so this
    /// refuses it.
    pub(super) fn parse(bytes: &[u8; Self::SIZE], target: Target) -> Result<Self, LoadError> {
        let words = bytes.as_chunks::<4>().0;
        let word = |offset: usize| u32::from_le_bytes(words[offset / 4]);
        let field = |word: u32, lowest: u32, width: u32| word >> lowest & ((1 << width) - 1);
        let bit = |word, position| field(word, position, 1) == 1;
        let (rsrc3, rsrc1, rsrc2, properties) = (word(44), word(48), word(52), word(56));

        let wave_size = if bit(properties, 10) { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let target = target.with_wave_size(wave_size).map_err(|error| LoadError::new(error.to_string()))?;
        let target = target.with_cu_mode(!bit(rsrc1, 29));
        require(field(rsrc2, 15, 9) == 0, "the LDS size in RSRC2 is not 0")?;

        let mut mode = field(rsrc1, 12, 8) | if bit(rsrc1, 26) { Mode::FP16_OVERFLOW } else { 0 };
        if target.has(Features::GFX12_PLUS) {
            require(
                !bit(rsrc1, 21) && !bit(rsrc1, 23),
                "the IEEE and DX10 clamp bits mean other things on gfx12",
            )?;
        } else {
            mode |= field(rsrc1, 21, 1) * Mode::DX10_CLAMP + field(rsrc1, 23, 1) * Mode::IEEE;
        }

        let unified = target.has(Features::CDNA2_PLUS);
        let granule = if unified || wave_size == WaveSize::Wave32 { 8 } else { 4 };
        let total = (field(rsrc1, 0, 6) + 1) * granule;
        let vgprs = if unified { (field(rsrc3, 0, 6) + 1) * 4 } else { total };
        require(vgprs <= total, "ACCUM_OFFSET lies beyond the allocated registers")?;

        let enabled = (0..).zip(USER_INPUTS).filter(|&(position, _)| bit(properties, position));
        let first_preloaded = field(properties, 23, 9);
        let descriptor = Self {
            target,
            group_size: word(0),
            private_size: word(4),
            kernarg_size: word(8),
            entry_offset: i64::from(word(16)) | i64::from(word(20)) << 32,
            mode: Mode(mode),
            sgprs: if target.has(Features::GFX10_PLUS) { 128 } else { (field(rsrc1, 6, 4) + 1) * 8 },
            vgprs: vgprs.min(256),
            agprs: if unified { total - vgprs } else { total },
            user_inputs: enabled.map(|(_, input)| input).collect(),
            preloaded: first_preloaded..first_preloaded + field(properties, 16, 7),
            user_sgprs: field(rsrc2, 1, 5),
            workgroup_ids: [7, 8, 9].map(|position| bit(rsrc2, position)),
            workgroup_info: bit(rsrc2, 10),
            work_item_ids: field(rsrc2, 11, 2) as usize + 1,
            scratch_enabled: bit(rsrc2, 0),
            dynamic_stack: bit(properties, 11),
        };
        descriptor.check_inputs()?;
        Ok(descriptor)
    }

    /// The settings of a shader wave, with all the registers there are or an `allocation` of SGPRs and VGPRs.
    pub fn for_shader(target: Target, mode: Mode, allocation: Option<(u32, u32)>) -> Self {
        let (sgprs, vgprs) = allocation.unwrap_or((128, 256));
        Self {
            target,
            group_size: 0,
            private_size: 0,
            kernarg_size: 0,
            entry_offset: 0,
            mode: if target.has(Features::GFX12_PLUS) {
                Mode(mode.0 & !(Mode::DX10_CLAMP | Mode::IEEE))
            } else {
                mode
            },
            sgprs: if target.has(Features::GFX10_PLUS) { 128 } else { sgprs.min(128).next_multiple_of(8) },
            vgprs: vgprs.clamp(1, 256).next_multiple_of(target.vgpr_encoding_granule()),
            agprs: target.addressable_agprs(),
            user_inputs: Vec::new(),
            preloaded: 0..0,
            user_sgprs: 0,
            workgroup_ids: [true; 3],
            workgroup_info: false,
            work_item_ids: 0,
            scratch_enabled: true,
            dynamic_stack: false,
        }
    }

    fn check_inputs(&self) -> Result<(), LoadError> {
        let has = |features| self.target.has(features);
        let requested =
            self.user_inputs.iter().map(|&(_, dwords)| dwords).sum::<u32>() + self.preloaded.len() as u32;
        require(requested <= self.user_sgprs, "the user SGPR count does not cover the enabled inputs")?;
        require(self.user_sgprs <= 16, "it has more than 16 user SGPRs")?;
        require(self.work_item_ids <= 3, "it asks for more than three work-item ids")?;
        require(
            self.preloaded.is_empty() || has(Features::CDNA2_PLUS),
            "the processor cannot preload arguments",
        )?;

        let sets_up_scratch =
            |&(input, _): &_| matches!(input, UserInput::ScratchDescriptor | UserInput::FlatScratchInit);
        require(
            has(Features::BUFFER_SCRATCH) || !self.user_inputs.iter().any(sets_up_scratch),
            "the scratch descriptor and flat scratch inputs must be off on this processor",
        )?;
        require(!has(Features::SGPR_INIT_BUG) || self.sgprs == 96, "this processor must be given 96 SGPRs")?;
        let system =
            self.workgroup_ids.iter().chain([&self.workgroup_info]).filter(|&&enabled| enabled).count();
        require(
            !has(Features::USER_SGPR_INIT_16_BUG | Features::WAVE32) || self.user_sgprs + system as u32 >= 16,
            "this processor needs at least 16 user and system SGPRs in wave32",
        )
    }
}
