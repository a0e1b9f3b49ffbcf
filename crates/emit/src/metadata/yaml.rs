//! Metadata as YAML, for assembly.

use super::Document;
use crate::assembly::put;

/// Words that LLVM reads as a truth value or a number, in any case.
const TYPED_WORDS: [&str; 12] =
    ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];

/// Appends a document to a text. Every value starts with the space or line break before it.
pub(crate) struct Yaml<'a> {
    text: &'a mut String,
    indent: usize,
    /// Whether the text ends with the dash of a list item, which a map's first key may follow.
    after_dash: bool,
}

impl<'a> Yaml<'a> {
    pub(crate) fn new(text: &'a mut String) -> Self {
        Self { text, indent: 0, after_dash: false }
    }

    fn begin_entry(&mut self) {
        if std::mem::take(&mut self.after_dash) {
            self.text.push(' ');
        } else {
            self.new_line();
        }
    }

    fn quoted(&mut self, whole: &str) {
        // The assembler's lexer sees the text first, so nothing may look like a comment.
        self.text.push('"');
        for c in whole.chars() {
            match u32::from(c) {
                _ if is_plain(c) || matches!(c, ':' | '+') => self.text.push(c),
                code @ ..0x80 => put!(self.text, "\\x{code:02x}"),
                code => put!(self.text, "\\U{code:08x}"),
            }
        }
        self.text.push('"');
    }

    fn new_line(&mut self) {
        put!(self.text, "\n{:1$}", "", self.indent);
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

impl Document for Yaml<'_> {
    fn map(&mut self, fill: impl FnOnce(&mut Self)) {
        let deeper = if self.text.ends_with(':') { 2 } else { 0 };
        self.indent += deeper;
        fill(self);
        self.indent -= deeper;
    }

    fn list<T>(&mut self, items: impl Iterator<Item = T> + Clone, mut write: impl FnMut(&mut Self, T)) {
        if items.clone().next().is_none() {
            self.text.push_str(" []");
        }
        for item in items {
            self.new_line();
            self.text.push_str("  -");
            self.indent += 4;
            self.after_dash = true;
            write(self, item);
            self.after_dash = false;
            self.indent -= 4;
        }
    }

    fn key(&mut self, key: &'static str) -> &mut Self {
        self.begin_entry();
        put!(self.text, "{key}:");
        self
    }

    fn named_key(&mut self, parts: &[&str]) -> &mut Self {
        self.begin_entry();
        self.quoted(&parts.concat());
        self.text.push(':');
        self
    }

    fn numbered_key(&mut self, key: u32) -> &mut Self {
        self.begin_entry();
        put!(self.text, "{key:#x}:");
        self
    }

    fn string(&mut self, parts: &[&str]) {
        let whole = parts.concat();
        let is_word =
            whole.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && whole.chars().all(is_plain);
        if is_word && !TYPED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(&whole)) {
            return put!(self.text, " {whole}");
        }
        self.text.push_str(" !str ");
        self.quoted(&whole);
    }

    fn number(&mut self, value: u32) {
        put!(self.text, " {value}");
    }

    fn boolean(&mut self, value: bool) {
        put!(self.text, " {value}");
    }
}
