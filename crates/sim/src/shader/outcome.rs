//! What a shader wave leaves behind.

use std::fmt;

use wavelift_isa::Reg;

use super::{Export, Message};
use crate::wave::Wave;

/// The final state of a shader wave, from [`ShaderLaunch::run`](crate::ShaderLaunch::run).
pub struct ShaderOutcome {
    pub(super) wave: Box<Wave>,
    pub(super) instructions: u64,
}

impl ShaderOutcome {
    /// Whether the wave ended, and did not go on to an epilog or to the address at which it was stopped.
    pub fn ended(&self) -> bool {
        self.wave.ended
    }

    /// The lanes that are on.
    pub fn exec(&self) -> u64 {
        self.wave.exec()
    }

    /// The value of an SGPR, if all of its bits are defined.
    pub fn sgpr(&self, number: u32) -> Option<u32> {
        (number < Reg::VCC.index().into()).then(|| self.read(Reg::sgpr(number as u16, 1), 0))?
    }

    /// The value of a VGPR in one lane, on or off, if all of its bits are defined.
    pub fn vgpr(&self, number: u32, lane: u32) -> Option<u32> {
        let exists = (number as usize) < self.wave.vgprs && (lane as usize) < self.wave.lanes;
        exists.then(|| self.read(Reg::vgpr(number as u16, 1), lane as usize))?
    }

    /// The exports, in order.
    pub fn exports(&self) -> &[Export] {
        &self.wave.exports
    }

    /// The messages, in order.
    pub fn messages(&self) -> &[Message] {
        &self.wave.messages
    }

    /// The instructions executed.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    fn read(&self, reg: Reg, lane: usize) -> Option<u32> {
        self.wave.read(reg, lane).defined().map(|bits| bits as u32)
    }
}

impl fmt::Debug for ShaderOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShaderOutcome")
            .field("ended", &self.ended())
            .field("exec", &self.exec())
            .finish_non_exhaustive()
    }
}
