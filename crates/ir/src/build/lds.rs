//! Loads straight to the LDS, and the counters in it.

use super::{FunctionBuilder, Value};
use crate::Intrinsic;

/// Operations on the LDS whose address there must be the same in all active lanes.
impl FunctionBuilder<'_> {
    /// Copies `bytes` for each lane from the global pointer `from` to the LDS, without passing through registers.
    /// On gfx9 and gfx10.
    ///
    /// Lane `n` fills the dword at `to + 4 * n` with 1, 2 or 4 bytes, widened with zeros. gfx950 can also copy 12
    /// or 16 bytes, to `to + 16 * n`.
    pub fn load_to_lds(&mut self, from: Value, to: Value, bytes: u32) {
        self.record("load_to_lds", |f| {
            let ([from, to], [bytes, zero]) =
                (f.values([from, to])?, [bytes, 0].map(|value| f.immediate(value)));
            f.apply(Intrinsic::LoadToLds, &[from, to, bytes, zero, zero])
        });
    }

    /// The same from the `i32` byte `offset` of a buffer.
    pub fn buffer_load_to_lds(&mut self, buffer: Value, offset: Value, to: Value, bytes: u32) {
        self.record("buffer_load_to_lds", |f| {
            let ([buffer, offset, to], [bytes, zero]) =
                (f.values([buffer, offset, to])?, [bytes, 0].map(|value| f.immediate(value)));
            f.apply(Intrinsic::RawBufferLoadToLds, &[buffer, to, bytes, offset, zero, zero, zero])
        });
    }

    /// Adds the number of active lanes to the `i32` at `counter` in one step, and gives what it was before.
    pub fn lds_append(&mut self, counter: Value) -> Value {
        self.count("lds_append", Intrinsic::Append, counter)
    }

    /// The same, but subtracts.
    pub fn lds_consume(&mut self, counter: Value) -> Value {
        self.count("lds_consume", Intrinsic::Consume, counter)
    }

    fn count(&mut self, name: &str, intrinsic: Intrinsic, counter: Value) -> Value {
        self.make(name, |f| {
            let arguments = [f.value(counter)?, f.function.const_bool(false)];
            f.apply(intrinsic, &arguments)
        })
    }
}
