//! Function headers and bodies.

use cranelift_entity::EntityRef;
use wavelift_ir::{
    AddressSpace, Attributes, Block, CallConv, FuncId, Function, Linkage, Param, Result, Symbol, Type, Value,
    Visibility,
};

use super::Reader;
use super::cursor::{Cursor, Name};
use super::locals::no_result;
use super::repeats::split_result;
use super::scan::starts_token;
use super::symbols::symbol_name;

/// The numbers that `cc N` gives the calling conventions.
const NUMBERED_CONVENTIONS: &[(u32, CallConv)] = &[
    (0, CallConv::C),
    (8, CallConv::Fast),
    (9, CallConv::Cold),
    (87, CallConv::Vertex),
    (88, CallConv::Geometry),
    (89, CallConv::Pixel),
    (90, CallConv::Compute),
    (91, CallConv::Kernel),
    (93, CallConv::Hull),
    (95, CallConv::Local),
    (96, CallConv::Export),
    (100, CallConv::Gfx),
    (104, CallConv::Chain),
    (105, CallConv::ChainPreserve),
];

/// A low guess at the text that makes one value, to size tables before they are filled.
const BYTES_PER_VALUE: usize = 28;
/// Most blocks have no more instructions.
const USUAL_BLOCK: usize = 16;

impl<'a> Reader<'a> {
    pub(super) fn declaration(&mut self, start: Cursor<'a>) -> Result<()> {
        while self.cursor.peek() == b'!' {
            self.attachment()?;
        }
        if self.skip_intrinsic_declaration()? {
            return Ok(());
        }
        let id = self.header(start)?;
        self.module.functions[id] = std::mem::take(&mut self.function);
        Ok(())
    }

    /// A call says all that is needed about an intrinsic, so its declaration is passed over.
    fn skip_intrinsic_declaration(&mut self) -> Result<bool> {
        let mut ahead = self.cursor;
        while !ahead.at_end() && ahead.peek() != b'@' {
            ahead.skip_token()?;
        }
        if !ahead.at_intrinsic() {
            return Ok(false);
        }
        self.cursor = ahead;
        self.cursor.name(b'@')?;
        self.cursor.skip_group()?;
        self.header_tail()?;
        Ok(true)
    }

    pub(super) fn definition(&mut self, start: Cursor<'a>) -> Result<()> {
        let id = self.header(start)?;
        self.function_id = Some(id);
        self.body(id).map_err(|error| error.in_function(&self.function.name))?;
        self.function_id = None;
        self.module.functions[id] = std::mem::take(&mut self.function);
        Ok(())
    }

    /// The linkage and visibility that start a function or a global variable.
    pub(super) fn linkage(&mut self) -> (Option<Linkage>, Visibility) {
        let linkage = self.cursor.eat_keyword(Linkage::from_keyword);
        _ = self.cursor.eat_word("dso_local") || self.cursor.eat_word("dso_preemptable");
        let visibility = self.cursor.eat_keyword(Visibility::from_keyword);
        _ = self.cursor.eat_word("dllimport") || self.cursor.eat_word("dllexport");
        (linkage, visibility.unwrap_or(Visibility::Default))
    }

    pub(super) fn skip_unnamed_addr(&mut self) {
        _ = self.cursor.eat_word("local_unnamed_addr") || self.cursor.eat_word("unnamed_addr");
    }

    pub(super) fn call_conv(&mut self) -> Result<CallConv> {
        let start = self.cursor;
        let word = start.peek_word();
        if let Some(known) = CallConv::from_keyword(word) {
            self.cursor.advance(word.len());
            Ok(known)
        } else if self.cursor.eat_word("cc") {
            let number = self.cursor.number()?;
            let known = NUMBERED_CONVENTIONS.iter().find(|row| row.0 == number).map(|row| row.1);
            known.ok_or_else(|| start.unsupported(format_args!("calling convention {number}")))
        } else if word.ends_with("cc") || word.starts_with("spir_") || word.starts_with("ptx_") {
            Err(start.unsupported(format_args!("the calling convention `{word}`")))
        } else {
            Ok(CallConv::C)
        }
    }

    /// Reads up to the body, and makes [`Reader::function`] the function with that signature.
    fn header(&mut self, start: Cursor<'a>) -> Result<FuncId> {
        let position = self.lines.position(start.offset());
        let (linkage, visibility) = self.linkage();
        let call_conv = self.call_conv()?;
        let mut result = Param::new(Type::VOID);
        self.param_attributes(&mut result)?;
        result.ty = self.ty()?;
        let place = self.cursor;
        let name = self.cursor.name(b'@')?;
        let Symbol::Function(id) = self.define_symbol(place, &name, None)? else {
            return Err(place.invalid("this is the name of a global variable"));
        };
        let name = symbol_name(&name);
        let Params { mut params, names, is_variadic } =
            self.params().map_err(|error| error.in_function(&name))?;
        if is_variadic && call_conv.is_callable() {
            params.push(Param::new(Type::FLAT_PTR));
        } else if is_variadic && start.peek_word() == "define" {
            return Err(place.invalid("only a function that is called can have variable arguments"));
        }

        self.function = Function::new(name, call_conv, params, result.ty);
        self.function.linkage = linkage.unwrap_or(Linkage::External);
        self.function.visibility = visibility;
        self.function.result_flags = result.flags;
        self.function.position = Some(position);
        self.variable_arguments =
            (is_variadic && call_conv.is_callable()).then(|| self.function.param(names.len()));
        self.argument_buffer = None;
        self.locals.clear();
        for (index, (place, name)) in names.into_iter().enumerate() {
            self.define_value(place, name, self.function.param(index))?;
        }
        let attributes = self.header_tail()?;
        self.attribute_lists.push((id, attributes));
        Ok(id)
    }

    fn params(&mut self) -> Result<Params<'a>> {
        let (mut params, mut names, mut is_variadic) = (Vec::new(), Vec::new(), false);
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            is_variadic = reader.cursor.eat_word("...");
            if is_variadic {
                return if reader.cursor.peek() == b')' {
                    Ok(())
                } else {
                    Err(reader.cursor.expected("`)`"))
                };
            }
            let mut param = Param::new(reader.sized_type()?);
            reader.param_attributes(&mut param)?;
            let place = reader.cursor;
            let name = if place.peek() == b'%' { Some(reader.cursor.name(b'%')?) } else { None };
            if let Some(Name::Text(text)) = &name {
                param.name = text.to_string();
            }
            params.push(param);
            names.push((place, name));
            Ok(())
        })?;
        Ok(Params { params, names, is_variadic })
    }

    /// Reads what follows the parameters, and returns where the attributes start.
    fn header_tail(&mut self) -> Result<Cursor<'a>> {
        self.skip_unnamed_addr();
        let start = self.cursor;
        if self.address_space()?.is_some_and(|space| space != AddressSpace::FLAT) {
            return Err(start.unsupported("a function outside address space 0"));
        }
        let attributes = self.cursor;
        self.function_attributes(&mut Attributes::default(), false)?;
        Ok(attributes)
    }

    fn body(&mut self, id: FuncId) -> Result<()> {
        while self.cursor.peek() == b'!' {
            let (kind, node) = self.attachment()?;
            if kind == "associated" && self.function.is_kernel() {
                return Err(node.unsupported("a kernel that the device enqueues"));
            }
            self.metadata.attach_to_function(id, kind, node);
        }
        self.cursor.expect(b'{')?;
        let guess = self.cursor.distance_to_brace() / BYTES_PER_VALUE;
        self.function.reserve(guess);
        self.repeats[id].reserve(guess);
        if self.function.params.iter().all(|param| param.name.is_empty()) {
            self.locals.expect_numbers(guess);
        } else {
            self.locals.expect_names(guess);
        }
        loop {
            self.basic_block()?;
            if self.cursor.eat(b'}') {
                break;
            }
        }
        self.function.insts_mut(Block::ENTRY).splice(..0, self.prologue.drain(..));
        self.resolve_locals()
    }

    fn basic_block(&mut self) -> Result<()> {
        let place = self.cursor;
        let name = self.cursor.label();
        self.begin_block(place, name)?;
        self.function.insts_mut(self.block).reserve(USUAL_BLOCK);
        while !(self.known_lines()? || self.statement()?) {}
        Ok(())
    }

    /// Reads an instruction with its name and metadata, and returns whether it ends the block.
    #[inline(never)]
    fn statement(&mut self) -> Result<bool> {
        let (place, first) = (self.cursor, self.function.value_count());
        let position = self.lines.position(place.offset());
        let (mut plain_name, mut name) = (None, None);
        if let Some((found @ Some(_), rest @ &[next, ..])) = split_result(place.rest())
            && starts_token(next)
        {
            self.cursor.skip_to(rest);
            plain_name = found;
        } else if place.peek() == b'%' {
            name = Some(self.cursor.name(b'%')?);
            self.cursor.expect(b'=')?;
        } else if place.rest().starts_with(b"#dbg_") {
            self.cursor.name(b'#')?;
            self.cursor.skip_group()?;
            return Ok(false);
        }

        let start = self.cursor.offset();
        self.trace.seen.clear();
        let value = self.instruction()?;
        while self.cursor.eat(b',') {
            self.instruction_attachment(value)?;
        }
        // A name that is not plain may be in a line of its own.
        if let Some(value) = value.filter(|_| self.trace.regular.is_some() && name.is_none()) {
            let lines = self.lines.position(self.cursor.offset()).line() - position.line();
            self.learn_shape(start, lines, value);
        }
        self.function.set_positions_from(Value::new(first), position);
        self.locals.end_instruction(first..self.function.value_count());
        match (value, name) {
            (Some(value), None) => self.name_plain_result(place.rest(), plain_name, value)?,
            (Some(value), name) if self.function.ty(value) != Type::VOID => {
                self.define_value(place, name, value)?
            }
            (None, None) if plain_name.is_none() => {}
            _ => return Err(no_result(place)),
        }
        Ok(value.is_some_and(|value| self.function.op(value).is_terminator()))
    }
}

/// A list of parameters as it is written.
struct Params<'a> {
    params: Vec<Param>,
    /// The place of each one's name, and the name if it has one.
    names: Vec<(Cursor<'a>, Option<Name<'a>>)>,
    /// Whether it ends in `...`.
    is_variadic: bool,
}
