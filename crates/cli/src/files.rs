//! Reading and writing the files named on the command line. `-` is standard input or output.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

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
    write_by(rename, path, bytes)
}

/// The same for a file that can be made again, and so need not hurry to the disk.
pub fn write_product(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_by(exchange, path, bytes)
}

/// Puts a finished draft in the place of an existing file.
type Install = fn(NamedTempFile, &Path) -> io::Result<()>;

fn write_by(install: Install, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    // These lead to a file that the caller holds open, and would go on writing to if it were replaced.
    let is_descriptor = || path.is_symlink() && ["/dev", "/proc"].iter().any(|root| path.starts_with(root));
    let result = if path == "-" || path == "/dev/stdout" {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if path.is_file() && !is_descriptor() {
        replace(install, path, bytes)
    } else {
        fs::write(path, bytes)
    };
    result.map_err(|error| Failure::bad_input(format_args!("cannot write {}: {error}", path.display())))
}

fn replace(install: Install, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = if path.is_symlink() { &path.canonicalize()? } else { path };
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(path.metadata()?.permissions())?;
    install(draft, path)
}

fn rename(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    Ok(draft.persist(path).map(drop)?)
}

/// Renaming over a file makes ext4 start to write the new one at once, which an exchange does not. The old contents
/// get the draft's name, and go when it is dropped.
fn exchange(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    rename(draft, path)
}
