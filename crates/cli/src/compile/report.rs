//! What `wavelift compile` says on standard error.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use wavelift::inspect::Observer;
use wavelift::{ArgumentKind, Error, ErrorKind, Position, Program, Remark};

use super::options::Language;
use crate::table::Table;
use crate::{BAD_INPUT, Failure, INTERNAL_ERROR};

pub fn times(observer: &Observer) -> String {
    let total = observer.times().iter().map(|(_, time)| *time).sum();
    let rows = observer.times().iter().copied().chain([("total", total)]).map(|(pass, time)| {
        format!(
            "{pass:<18} {:>10.3} ms {:>5.1}%\n",
            time.as_secs_f64() * 1e3,
            100.0 * time.div_duration_f64(total)
        )
    });
    rows.collect()
}

/// The row of a kernel or a shader, up to its occupancy.
macro_rules! resources {
    ($entry:expr) => {{
        let it = $entry;
        let counts =
            [it.vgprs(), it.sgprs(), it.lds_bytes(), it.scratch_bytes(), it.vgpr_spills(), it.sgpr_spills()];
        [it.name().to_owned()].into_iter().chain(counts.map(|count| count.to_string()))
    }};
}

const RESOURCES: [&str; 6] = ["VGPRs", "SGPRs", "LDS bytes", "scratch bytes", "VGPR spills", "SGPR spills"];

/// Tables of the kernels' resources, of their arguments, and of the shaders' resources.
pub fn stats(program: &Program) -> String {
    let mut kernels = Table::new(["kernel"].into_iter().chain(RESOURCES).chain(["occupancy"]));
    let mut arguments = Table::new(["kernel", "argument", "kind", "offset", "bytes"]);
    let mut shaders = Table::new(["shader"].into_iter().chain(RESOURCES));
    program.shaders().for_each(|shader| shaders.push(resources!(shader)));
    for kernel in program.kernels() {
        kernels.push(resources!(kernel).chain([kernel.occupancy().to_string()]));
        for argument in kernel.arguments() {
            let kind = match argument.kind() {
                ArgumentKind::Buffer => "buffer",
                ArgumentKind::Handle => "handle",
                ArgumentKind::DynamicLds => "LDS",
                ArgumentKind::Hidden => "hidden",
                _ => "value",
            };
            let (offset, size) = (argument.offset().to_string(), argument.size().to_string());
            arguments.push([kernel.name(), argument.name().unwrap_or("-"), kind, &offset, &size]);
        }
    }
    let tables = [kernels, arguments, shaders].into_iter().filter(|table| !table.is_empty());
    tables.map(|table| format!("{table}\n")).collect()
}

/// An input file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub language: Language,
}

impl Source<'_> {
    pub fn diagnose(self, error: &Error) -> Failure {
        let is_internal = error.kind() == ErrorKind::Internal;
        let blame = if is_internal { "this is a bug in wavelift: " } else { "" };
        let function = error.function().map_or(String::new(), |name| format!("in function `{name}`: "));
        let report =
            self.annotate(Level::ERROR, &format!("{blame}{function}{}", error.message()), error.position());
        Failure { report, status: if is_internal { INTERNAL_ERROR } else { BAD_INPUT } }
    }

    pub fn remark(self, remark: &Remark) -> String {
        let message = format!("in function `{}`: {}", remark.function(), remark.message());
        self.annotate(Level::NOTE, &message, remark.position()) + "\n"
    }

    /// The message with its file, line and column, and the line itself.
    fn annotate(self, level: Level, message: &str, position: Option<Position>) -> String {
        let (path, text) = (self.path.display().to_string(), String::from_utf8_lossy(self.bytes));
        // Only the reader of LLVM's text takes a carriage return by itself for the end of a line.
        let end = if matches!(self.language, Language::Llvm) { '\r' } else { '\n' };
        let mut lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split(end));
        let line = position.and_then(|at| Some((at, lines.nth((at.line() as usize).checked_sub(1)?)?)));
        let Some((at, line)) = line else {
            let place = position.map_or(String::new(), |at| format!(":{at}"));
            let title = level.primary_title(format!("{path}{place}: {message}"));
            return Renderer::plain().render(&[Group::with_title(title)]);
        };
        let column = line.char_indices().nth((at.column() as usize).saturating_sub(1));
        let span = column.map_or(line.len()..line.len(), |(start, first)| start..start + first.len_utf8());
        let snippet = Snippet::source(line).path(&path).line_start(at.line() as usize);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(span));
        Renderer::plain().render(&[level.primary_title(message).element(snippet)])
    }
}
