//! The reader: one pass over the text, with the methods of [`Reader`] spread over a file for each part of
//! the grammar.
//!
//! Attribute groups, metadata and named types may be used before they are defined. For those the reader
//! keeps only a cursor, and comes back to it if it turns out to matter.
//!
//! Most instructions never reach the grammar, because they repeat one of the [`shapes`] that it has read. So the grammar
//! runs mostly for the first time, when its size counts for more than its calls, and its parts are not inlined.

mod address;
mod alias;
mod assembly;
mod attributes;
mod blanks;
mod call;
mod constant;
mod cursor;
mod float;
mod function;
mod function_call;
mod global;
mod instruction;
mod keywords;
mod lanes;
mod lines;
mod lists;
mod locals;
mod memory;
mod metadata;
mod numbered;
mod repeats;
mod rewrite;
mod scan;
mod shapes;
mod source;
mod symbols;
mod types;
mod variadic;

use hashbrown::HashMap;
use wavelift_ir::{
    Block, Flags, FuncId, Function, Module, Op, Repeats, Result, Type, Value, verify_with_repeats,
};

use call::Callee;
use cursor::{Cursor, Name};
use function_call::NamedCall;
use lines::LineCounter;
use locals::Locals;
use metadata::Metadata;
use numbered::Numbered;
use repeats::Trace;
use scan::length_before;
use shapes::Shapes;
use symbols::Symbols;
use types::NamedType;

/// Reads a module from LLVM IR text, and verifies it.
pub fn read(source: impl AsRef<[u8]>) -> Result<Module> {
    let text = source::decode(source.as_ref())?;
    // An alias may be used before it is defined. Few modules have any, so the first reading assumes none.
    let (module, repeats) = Reader::new(&text).module().or_else(|error| {
        if !text.contains("alias") {
            return Err(error);
        }
        let mut reader = Reader::new(&text);
        reader.look_ahead();
        reader.module()
    })?;
    verify_with_repeats(&module, &repeats)?;
    Ok(module)
}

/// How deeply types and constants may nest in the text.
const MAX_NESTING: u32 = 100;
/// The stack that nesting may take. Only an unoptimised build, with its large frames, gets there.
const MOST_STACK_BYTES: usize = 160 << 10;
/// Up to this depth the stack is not measured, since a sanitizer may keep locals elsewhere.
const SURE_NESTING: u32 = 24;

struct Reader<'a> {
    cursor: Cursor<'a>,
    lines: LineCounter<'a>,
    nesting: u32,
    /// Where the stack stood when the outermost level began.
    stack_start: usize,
    module: Module,
    symbols: Symbols<'a>,
    named_types: HashMap<Name<'a>, NamedType<'a>>,
    intrinsics: HashMap<&'a str, Callee>,
    metadata: Metadata<'a>,
    attribute_groups: Numbered<'a>,
    /// Where the attributes of each function start.
    attribute_lists: Vec<(FuncId, Cursor<'a>)>,
    named_calls: Vec<NamedCall<'a>>,
    shapes: Shapes<'a>,
    /// The instructions that were made from those.
    repeats: Repeats,
    trace: Trace,

    /// The function being read, which joins the module at its end. Between functions it holds the
    /// constants of initializers.
    function: Function,
    function_id: Option<FuncId>,
    /// The parameter that it has for `...`.
    variable_arguments: Option<Value>,
    /// Where its own calls put such arguments, and the most bytes that any has put there.
    argument_buffer: Option<(Value, u32)>,
    block: Block,
    locals: Locals<'a>,
    /// The instructions that compute constant expressions. They go at the start of the entry block.
    prologue: Vec<Value>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            lines: LineCounter::new(text),
            nesting: 0,
            stack_start: 0,
            module: Module::default(),
            symbols: Symbols::default(),
            named_types: HashMap::new(),
            intrinsics: HashMap::new(),
            metadata: Metadata::default(),
            attribute_groups: Numbered::default(),
            attribute_lists: Vec::new(),
            named_calls: Vec::new(),
            shapes: Shapes::default(),
            repeats: Repeats::new(),
            trace: Trace::default(),
            function: Function::default(),
            function_id: None,
            variable_arguments: None,
            argument_buffer: None,
            block: Block::ENTRY,
            locals: Locals::default(),
            prologue: Vec::new(),
        }
    }

    fn module(mut self) -> Result<(Module, Repeats)> {
        while !self.cursor.at_end() {
            self.symbols.resume = Some(self.cursor);
            self.entity()?;
        }
        self.symbols.check_all_defined()?;
        self.check_alias_uses()?;
        self.apply_attributes()?;
        self.apply_metadata()?;
        self.resolve_calls()?;
        Ok((self.module, self.repeats))
    }

    fn entity(&mut self) -> Result<()> {
        let start = self.cursor;
        match self.cursor.peek() {
            b'!' => self.metadata_definition(),
            b'@' => self.global(),
            b'%' => self.type_definition(),
            b'$' => self.comdat(),
            _ => match self.cursor.word() {
                "define" => self.definition(start),
                "declare" => self.declaration(start),
                "attributes" => self.attribute_group(),
                "target" => self.target(),
                "source_filename" => self.assigned_string().map(drop),
                "module" => Err(start.unsupported("inline assembly")),
                _ => Err(start.expected("LLVM IR, such as `define`, `declare` or a global variable")),
            },
        }
    }

    fn assigned_string(&mut self) -> Result<std::borrow::Cow<'a, str>> {
        self.cursor.expect(b'=')?;
        self.cursor.string()
    }

    fn target(&mut self) -> Result<()> {
        // As in llc, the layout is the target's, whatever the module says.
        if self.cursor.eat_word("datalayout") {
            return self.assigned_string().map(drop);
        }
        let start = self.cursor;
        self.cursor.expect_word("triple")?;
        let triple = self.assigned_string()?;
        let (architecture, rest) = triple.split_at(length_before(triple.as_bytes(), |byte| byte == b'-'));
        // From LLVM 23 on the name may be `amdgpu11.00`. The processor is still the caller's to choose.
        match architecture.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            _ if triple.is_empty() => {}
            name if architecture == "amdgcn" || name == "amdgpu" => {
                self.module.triple = Some(String::from("amdgcn") + rest);
            }
            _ => {
                let problem = format!("the module is for the target `{triple}`, not for `amdgcn`");
                return Err(start.locate(wavelift_ir::Error::unsupported(problem)));
            }
        }
        Ok(())
    }

    /// `$name = comdat any`, which matters only to a linker that joins modules.
    fn comdat(&mut self) -> Result<()> {
        self.cursor.name(b'$')?;
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("comdat")?;
        self.cursor.skip_token()
    }

    /// Runs `read` one level deeper, so that the input cannot overflow the stack.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.nesting;
        let stack = (&raw const depth).addr();
        if depth == 0 {
            self.stack_start = stack;
        }
        if depth == MAX_NESTING || depth > SURE_NESTING && stack.abs_diff(self.stack_start) > MOST_STACK_BYTES
        {
            return Err(self.cursor.unsupported(format_args!("nesting more than {depth} deep")));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// Runs `read` at another place in the text, and comes back.
    fn read_at<T>(&mut self, place: Cursor<'a>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = std::mem::replace(&mut self.cursor, place);
        let result = read(self);
        self.cursor = here;
        result
    }

    /// Reads the items of a list whose opening bracket is taken already, and its `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = !self.cursor.eat(close);
        while more {
            item(self)?;
            more = self.cursor.more(close)?;
        }
        Ok(())
    }

    /// Takes a comma, unless the metadata at the end of an instruction follows it.
    #[inline(never)]
    fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = self.cursor;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.cursor = ahead;
        }
        found
    }

    /// Appends an instruction to the current block. The verifier checks it later.
    #[inline(never)]
    fn emit(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        self.function.append(self.block, op, ty, flags, operands)
    }
}
