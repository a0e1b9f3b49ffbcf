//! `wavelift processors`.

use std::path::Path;

use wavelift::{Target, WaveSize};

use crate::table::Table;
use crate::{Failure, files};

pub fn list() -> Result<(), Failure> {
    let mut table = Table::new(["processor", "wave sizes", "target id features", "other names"]);
    for target in Target::all() {
        let waves = if target.with_wave_size(WaveSize::Wave32).is_ok() { "32, 64" } else { "64" };
        let features =
            [target.with_sramecc(true).and(Ok("sramecc")), target.with_xnack(true).and(Ok("xnack"))];
        let features: Vec<_> = features.into_iter().flatten().collect();
        table.push([target.processor(), waves, &features.join(", "), &target.aliases().join(", ")]);
    }
    files::write(Path::new("-"), table.to_string().as_bytes())
}
