//! Where in the front end's source each operation comes from.

use cranelift_entity::EntityRef;

use super::FunctionBuilder;
use crate::{self as ir, Position};

#[derive(Debug, Default)]
pub(super) struct Source {
    pub position: Option<Position>,
    /// The number of values that there were when `position` was set.
    since: usize,
}

/// Source positions.
impl FunctionBuilder<'_> {
    /// Puts the operations that are built from now on down to `position`. An error about one of them, whether
    /// from [`finish`](Self::finish) or from compiling, then has that [position](crate::Error::position). An error
    /// about the function as a whole has the first position that was set.
    pub fn set_position(&mut self, position: Position) {
        self.place_new_values();
        self.function.position.get_or_insert(position);
        self.source = Source { position: Some(position), since: self.function.value_count() };
    }

    pub(super) fn place_new_values(&mut self) {
        if let Some(position) = self.source.position {
            self.function.set_positions_from(ir::Value::new(self.source.since), position);
        }
    }
}
