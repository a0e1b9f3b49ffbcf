//! What a shader wave sends to the rest of the GPU.

use wavelift_isa::ExportFlags;

/// One export instruction that a wave executed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub(crate) target: u32,
    pub(crate) lanes: u64,
    pub(crate) flags: ExportFlags,
    pub(crate) row: Option<u32>,
    pub(crate) channels: [Option<Vec<Option<u32>>>; 4],
}

impl Export {
    /// The hardware's number for where it goes: 0 to 7 are colours, 8 depth, 9 nowhere, 12 on positions and 32
    /// on parameters.
    pub fn target(&self) -> u32 {
        self.target
    }

    /// The lanes that were on.
    pub fn lanes(&self) -> u64 {
        self.lanes
    }

    /// Whether it is the last of its kind.
    pub fn is_done(&self) -> bool {
        self.flags.contains(ExportFlags::DONE)
    }

    /// Whether the first two channels hold two 16-bit values each. From gfx11 on an export does not say.
    pub fn is_compressed(&self) -> bool {
        self.flags.contains(ExportFlags::COMPRESSED)
    }

    /// The row, if it names one.
    pub fn row(&self) -> Option<u32> {
        self.row
    }

    /// What a lane sent on a channel, unless either was off or the value was undefined.
    pub fn value(&self, channel: u32, lane: u32) -> Option<u32> {
        *self.channels.get(channel as usize)?.as_ref()?.get(lane as usize)?
    }
}

/// One `s_sendmsg` that a wave executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub(crate) id: u32,
    pub(crate) payload: Option<u32>,
}

impl Message {
    /// The instruction's 16-bit field.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// What M0 held, if it was defined.
    pub fn payload(&self) -> Option<u32> {
        self.payload
    }
}
