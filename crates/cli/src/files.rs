//! Reading and writing the files named on the command line. `-` is standard input or output.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Failure;

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let result =
        if path == "-" { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    result.map_err(|error| Failure::bad_input(format_args!("cannot read {}: {error}", path.display())))
}

/// Writes a whole file. If that fails, an existing file stays as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let result = if path == "-" {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if path.is_file() {
        replace(path, bytes)
    } else {
        fs::write(path, bytes)
    };
    result.map_err(|error| Failure::bad_input(format_args!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(path.metadata()?.permissions())?;
    draft.persist(&path)?;
    Ok(())
}
