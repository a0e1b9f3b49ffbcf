//! Assembly in LLVM's syntax, from which an assembler makes the same sections as the relocatable object has.

use wavelift_isa::{Code, Dual, Names, Operand, Os};

use crate::elf::PRODUCER;
use crate::image::{Image, Relocation, Section};
use crate::metadata::{self, Yaml};
use crate::text::Trailer;
use crate::validate::LABEL_PREFIX;
use crate::{Data, Definition, Error, Kernel, Linkage, Program, Symbol, descriptor};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$text, format_args!($($format)*));
    }};
}
pub(crate) use put;

/// The characters that need a backslash in a quoted name.
const ESCAPED: [char; 2] = ['\\', '"'];
const BYTES_PER_LINE: usize = 16;
/// Words that mean something in an operand, besides those that start like a register.
const OPERAND_WORDS: [&str; 16] = [
    "abs",
    "neg",
    "sext",
    "lit",
    "lit64",
    "off",
    "null",
    "scc",
    "pc",
    "m0",
    "max",
    "or",
    "alignto",
    "occupancy",
    "extrasgprs",
    "totalnumvgprs",
];
const REGISTER_PREFIXES: [&str; 11] = [
    "vcc",
    "exec",
    "src_",
    "flat_scratch",
    "xnack_mask",
    "tba",
    "tma",
    "lds_direct",
    "shared_",
    "private_",
    "pops_",
];

impl Program {
    /// The program as assembly.
    pub fn assembly(&self) -> Result<String, Error> {
        let image = Image::new(self)?;
        let names = self.symbols.iter().map(|symbol| escaped(&symbol.name)).collect();
        let mut printer = Printer { image: &image, names, text: String::new() };
        printer.program();
        Ok(printer.text)
    }
}

/// `name`, in quotes unless the assembler reads it as a symbol anyway.
fn escaped(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$'));
    let stem = name.trim_end_matches(['.', 'l', 'h']).trim_end_matches(|c: char| c.is_ascii_digit());
    let is_taken = ["v", "s", "a", "acc", "ttmp"].contains(&stem)
        || OPERAND_WORDS.contains(&name)
        || REGISTER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    if is_word && !is_taken {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The names that one function's operands use.
struct Scope<'a> {
    function: usize,
    symbols: &'a [String],
}

impl Names for Scope<'_> {
    fn label(&self, label: u32, out: &mut String) {
        put!(out, "{LABEL_PREFIX}{}_{label}", self.function);
    }

    fn symbol(&self, index: u32, out: &mut String) {
        out.push_str(&self.symbols[index as usize]);
    }
}

struct Printer<'a> {
    image: &'a Image<'a>,
    /// The escaped name of each symbol.
    names: Vec<String>,
    text: String,
}

impl Printer<'_> {
    fn program(&mut self) {
        let program = self.image.program;
        // The other runtimes' triples have several spellings, and the assembler accepts only the one it was given.
        if program.target.os() == Os::AmdHsa {
            put!(&mut self.text, "\t.amdgcn_target \"{}\"\n", program.target_id());
            put!(&mut self.text, "\t.amdhsa_code_object_version {}\n", program.version as u8);
        }
        self.functions();
        self.descriptors();
        for (index, symbol) in program.symbols.iter().enumerate() {
            match &symbol.definition {
                Definition::Data(data) => self.data(index, symbol, data),
                Definition::Import => self.linkage(&escaped(&symbol.name), symbol),
                &Definition::Alias(target, offset) => {
                    self.linkage(&escaped(&symbol.name), symbol);
                    let (name, target) = (&self.names[index], &self.names[target as usize]);
                    put!(&mut self.text, "\t.set {name}, {target}+{offset}\n");
                    put!(&mut self.text, "\t.size {name}, {}\n", self.image.size(index));
                }
                Definition::Function(_) | Definition::Kernel(..) | Definition::Shader(..) => {}
            }
        }
        self.config();
        put!(&mut self.text, "\n\t.ident \"{PRODUCER}\"\n");
        if program.has_metadata() {
            let directive =
                if program.target.os() == Os::AmdPal { "amdgpu_pal_metadata" } else { "amdgpu_metadata" };
            put!(&mut self.text, "\t.{directive}\n---");
            metadata::describe(program, &mut Yaml::new(&mut self.text));
            put!(&mut self.text, "\n...\n\t.end_{directive}\n");
        }
    }

    fn config(&mut self) {
        let words = self.image.program.config();
        if !words.is_empty() {
            self.text.push_str("\n\t.section .AMDGPU.config,\"\",@progbits\n");
        }
        for [address, value] in words.as_chunks().0 {
            put!(&mut self.text, "\t.long {address:#x}, {value:#x}\n");
        }
    }

    fn linkage(&mut self, name: &str, symbol: &Symbol) {
        let directives: &[&str] = match (symbol.effective_linkage(), &symbol.definition) {
            (Linkage::Local, _) => &[],
            (Linkage::Hidden, _) => &["globl", "hidden"],
            (Linkage::WeakHidden, _) => &["weak", "hidden"],
            (Linkage::Global, Definition::Import) => &["globl"],
            (Linkage::Weak, Definition::Import) => &["weak"],
            (Linkage::Global, _) => &["globl", "protected"],
            (Linkage::Weak, _) => &["weak", "protected"],
        };
        for directive in directives {
            put!(&mut self.text, "\t.{directive} {name}\n");
        }
    }

    /// Prints a definition whose contents `body` prints.
    fn define(
        &mut self,
        index: usize,
        symbol: &Symbol,
        kind: &str,
        align: u32,
        body: impl FnOnce(&mut Self),
    ) {
        self.linkage(&escaped(&symbol.name), symbol);
        put!(&mut self.text, "\t.p2align {}\n\t.type {1},@{kind}\n{1}:\n", align.ilog2(), self.names[index]);
        body(self);
        put!(&mut self.text, "\t.size {}, {}\n", self.names[index], self.image.size(index));
    }

    fn functions(&mut self) {
        let image = self.image;
        let mut relocations = image.section(Section::Text).relocations.iter();
        self.text.push_str("\t.text\n");
        for (index, symbol) in image.program.symbols.iter().enumerate() {
            if let Some((code, align)) = symbol.code() {
                self.text.push('\n');
                self.define(index, symbol, "function", align, |printer| {
                    printer.code(index, code, &mut relocations)
                });
            }
        }
        if let Some(Trailer { align, words, filler }) = Trailer::of(&image.program.target) {
            put!(
                &mut self.text,
                "\n\t.p2alignl {}, {filler:#x}\n\t.fill {words}, 4, {filler:#x}\n",
                align.ilog2()
            );
        }
    }

    /// Prints `code`, taking the final addend of each symbol operand from the next of `relocations`.
    fn code<'r>(
        &mut self,
        function: usize,
        code: &Code,
        relocations: &mut impl Iterator<Item = &'r Relocation>,
    ) {
        let mut is_named = vec![false; code.blocks().len()];
        for &operand in code.insts().iter().flat_map(|inst| &inst.operands) {
            let labels = match operand {
                Operand::Label(label) => [label; 2],
                Operand::LabelDifference { to, from, .. } => [to, from],
                _ => continue,
            };
            labels.into_iter().for_each(|label| is_named[label as usize] = true);
        }
        let scope = Scope { function, symbols: &self.names };
        for block in code.blocks() {
            if is_named[block as usize] {
                scope.label(block, &mut self.text);
                self.text.push_str(":\n");
            }
            for (&(mut inst), partner) in code.issues(block) {
                let mut relocation = None;
                for operand in &mut inst.operands {
                    if let Operand::Symbol { addend, .. } = operand {
                        relocation = relocation.or_else(|| relocations.next());
                        *addend = relocation.map_or(*addend, |relocation| relocation.addend as i32);
                    }
                }
                self.text.push('\t');
                let target = &self.image.program.target;
                match partner {
                    Some(&y) => Dual { x: inst, y }.print(target, &scope, &mut self.text),
                    None => wavelift_isa::print(target, &inst, &scope, &mut self.text),
                }
                self.text.push('\n');
            }
        }
    }

    fn descriptors(&mut self) {
        let program = self.image.program;
        for (index, name, kernel) in program.kernels() {
            let align = descriptor::BYTES.ilog2();
            self.section(Section::Rodata);
            if name.contains(ESCAPED) {
                self.descriptor_as_data(index, kernel);
                continue;
            }
            put!(&mut self.text, "\t.p2align {align}\n\t.amdhsa_kernel {}\n", self.names[index]);
            descriptor::directives(&program.target, kernel, self.image.size(index), |name, value| {
                put!(&mut self.text, "\t\t.amdhsa_{name} {value}\n");
            });
            self.text.push_str("\t.end_amdhsa_kernel\n");
        }
    }

    /// `.amdhsa_kernel` takes its name as it stands, without undoing escapes.
    fn descriptor_as_data(&mut self, index: usize, kernel: &Kernel) {
        let (program, entry) = (self.image.program, descriptor::ENTRY_OFFSET);
        let symbol = &program.symbols[index];
        let bytes = descriptor::encode(&program.target, kernel, self.image.size(index)).collect();
        let data = Data { bytes, size: descriptor::BYTES as u64, ..Data::default() };
        let name = escaped(&[&symbol.name, descriptor::SUFFIX].concat());
        self.linkage(&name, symbol);
        put!(&mut self.text, "\t.p2align {}\n\t.type {name},@object\n{name}:\n", data.size.ilog2());
        self.bytes(&data, 0, entry);
        put!(&mut self.text, "\t.quad {}-{name}\n", self.names[index]);
        self.bytes(&data, entry + 8, data.size);
        put!(&mut self.text, "\t.size {name}, {}\n", data.size);
    }

    fn section(&mut self, section: Section) {
        self.text.push_str(match section {
            Section::Rodata => "\n\t.section .rodata,\"a\",@progbits\n",
            Section::Text => "\n\t.text\n",
            Section::Data => "\n\t.data\n",
            Section::Bss => "\n\t.section .bss,\"aw\",@nobits\n",
        });
    }

    fn data(&mut self, index: usize, symbol: &Symbol, data: &Data) {
        self.section(Section::of(data));
        self.define(index, symbol, "object", data.align, |printer| {
            let mut start = 0;
            for pointer in &data.pointers {
                printer.bytes(data, start, pointer.offset);
                put!(
                    &mut printer.text,
                    "\t.quad {}{:+}\n",
                    printer.names[pointer.symbol as usize],
                    pointer.addend
                );
                start = pointer.offset + 8;
            }
            printer.bytes(data, start, data.size);
        });
    }

    /// Prints the contents of `data` from `start` to `end`.
    fn bytes(&mut self, data: &Data, start: u64, end: u64) {
        let stored = data.bytes.len() as u64;
        let bytes = &data.bytes[start.min(stored) as usize..end.min(stored) as usize];
        let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        for line in bytes.chunks(BYTES_PER_LINE) {
            for (byte, before) in line.iter().zip(std::iter::once("\t.byte ").chain(std::iter::repeat(", ")))
            {
                put!(&mut self.text, "{before}{byte:#04x}");
            }
            self.text.push('\n');
        }
        match end - start - bytes.len() as u64 {
            0 => {}
            zeros => put!(&mut self.text, "\t.zero {zeros}\n"),
        }
    }
}
