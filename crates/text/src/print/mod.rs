//! The printer. LLVM 22 accepts what it writes, and the reader reads it back.

mod body;
mod chain;
mod constant;
mod header;

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use wavelift_ir::{Function, Module};

use crate::spelling::is_name_byte;

/// `module` as LLVM IR text.
pub fn print(module: &Module) -> String {
    Printer::new(module).finish(Printer::module)
}

/// `function` alone as LLVM IR text. It takes its types and symbols from `module`, but need not be in it.
pub fn print_function(module: &Module, function: &Function) -> String {
    Printer::new(module).finish(|printer| printer.function(function))
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    /// The declarations of the intrinsics that were called.
    intrinsics: BTreeSet<String>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, out: String::new(), intrinsics: BTreeSet::new() }
    }

    fn finish(mut self, print: impl FnOnce(&mut Self) -> fmt::Result) -> String {
        // Writing to a string cannot fail.
        _ = print(&mut self);
        self.out
    }

    fn module(&mut self) -> fmt::Result {
        let module = self.module;
        let triple = module.triple.as_deref().unwrap_or("amdgcn-amd-amdhsa");
        writeln!(self.out, "target triple = {}", quoted(triple.as_bytes()))?;
        self.paragraph(!module.globals.is_empty());
        module.globals.values().try_for_each(|global| self.global(global))?;
        self.aliases()?;
        for function in module.functions.values() {
            self.paragraph(true);
            self.function(function)?;
        }
        self.paragraph(!self.intrinsics.is_empty());
        self.intrinsics.iter().try_for_each(|declaration| writeln!(self.out, "{declaration}"))?;
        if let Some(version) = module.code_object_version {
            writeln!(self.out, "\n!llvm.module.flags = !{{!0}}")?;
            writeln!(self.out, "!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {}}}", version * 100)?;
        }
        if !module.printf_formats.is_empty() {
            let nodes = (1..=module.printf_formats.len()).map(|number| format!("!{number}"));
            writeln!(self.out, "\n!llvm.printf.fmts = !{{{}}}", commas(nodes))?;
            for (number, format) in (1..).zip(&module.printf_formats) {
                writeln!(self.out, "!{number} = !{{!{}}}", quoted(format.as_bytes()))?;
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, has_text: bool) {
        if has_text {
            self.out.push('\n');
        }
    }
}

/// `bytes` between quotes, with escapes for all but printable ASCII.
fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// `sigil` and `text`, in quotes if it needs them.
fn name(sigil: char, text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        if text.bytes().all(is_name_byte) && text.starts_with(|first: char| !first.is_ascii_digit()) {
            write!(f, "{sigil}{text}")
        } else {
            write!(f, "{sigil}{}", quoted(text.as_bytes()))
        }
    })
}

/// `items`, with commas between them.
fn commas<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}
