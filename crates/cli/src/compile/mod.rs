//! `wavelift compile`.

mod options;
mod report;
#[cfg(feature = "shaders")]
mod shader;

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use wavelift::inspect::{Form, Observer};
use wavelift::{Compiler, Error, Module};

pub use self::options::Options;
use self::options::{Emit, Language};
use self::report::Source;
use crate::{Failure, files, tell};

/// Compiles each input. One that fails does not stop the others.
pub fn compile(options: &Options) -> Result<(), Failure> {
    let (form, outputs) = (options.form()?, options.outputs()?);
    let compiler = options.compiler().map_err(Failure::wrong_call)?;
    let progress = (outputs.len() > 1).then(|| progress_bar(outputs.len()));
    let mut batch = Batch { options, form, compiler, observer: Observer::default(), progress };
    if options.time_passes {
        batch.observer.start_clock();
    }
    let jobs = options.inputs.iter().zip(&outputs);
    let failures: Vec<_> = jobs.filter_map(|(input, output)| batch.file(input, output).err()).collect();
    batch.progress.iter().for_each(ProgressBar::finish_and_clear);
    if options.time_passes && failures.is_empty() {
        tell(report::times(&batch.observer));
    }
    // The process is about to end, which frees the compiler's memory faster than dropping it would.
    std::mem::forget(batch);
    failures.into_iter().reduce(Failure::and).map_or(Ok(()), Err)
}

/// A bar that shows only if standard error is a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::new(files as u64).with_style(style)
}

struct Batch<'a> {
    options: &'a Options,
    form: Option<Form>,
    compiler: Compiler,
    observer: Observer,
    /// There is one if there are several inputs.
    progress: Option<ProgressBar>,
}

impl Batch<'_> {
    fn file(&mut self, input: &Path, output: &Path) -> Result<(), Failure> {
        self.progress.iter().for_each(|bar| bar.set_message(input.display().to_string()));
        let outcome = files::read(input).and_then(|bytes| {
            let source = Source { path: input, bytes: &bytes, language: self.options.language(input) };
            let bytes = self.translate(source).map_err(|error| source.diagnose(&error))?;
            match self.options.emit {
                Emit::Hsaco | Emit::Obj => files::write_product(output, &bytes),
                // Text may be taking the place of its own source.
                _ => files::write(output, &bytes),
            }
        });
        self.progress.iter().for_each(|bar| bar.inc(1));
        outcome
    }

    fn translate(&mut self, source: Source) -> Result<Vec<u8>, Error> {
        let module = self.read(source)?;
        self.observer.lap("read");
        if let Some(form) = self.form {
            let pass = self.options.stop_after.as_deref();
            return self.observer.print(&mut self.compiler, &module, form, pass).map(String::into_bytes);
        }
        let program = self.observer.compile(&mut self.compiler, &module)?;
        let bytes = match self.options.emit {
            Emit::Obj => program.relocatable_object()?,
            Emit::Asm => program.assembly()?.into_bytes(),
            _ => program.code_object()?,
        };
        self.observer.lap("emit");
        if self.options.stats {
            let heading =
                self.progress.as_ref().map_or(String::new(), |_| format!("{}:\n", source.path.display()));
            self.say(&(heading + &report::stats(&program)));
        }
        if self.options.stats || self.options.remarks {
            program.remarks().iter().for_each(|remark| self.say(&source.remark(remark)));
        }
        if self.progress.is_none() {
            // There is no other input, so the process is about to end.
            std::mem::forget((module, program));
        }
        Ok(bytes)
    }

    fn read(&self, source: Source) -> Result<Module, Error> {
        match source.language {
            Language::Llvm => wavelift::parse(source.bytes),
            #[cfg(feature = "shaders")]
            language => shader::read(source.bytes, language, self.options),
            #[cfg(not(feature = "shaders"))]
            _ => Err(Error::new(wavelift::ErrorKind::Unsupported, "this build lacks the `shaders` feature")),
        }
    }

    fn say(&self, lines: &str) {
        match &self.progress {
            Some(bar) => bar.suspend(|| tell(lines)),
            None => tell(lines),
        }
    }
}
