//! Metadata. Nodes are skipped where they stand, and the few that matter are read at the end.

use smallvec::SmallVec;
use wavelift_ir::{AddressSpace, Flags, FuncId, Handle, Result, Value};

use super::Reader;
use super::cursor::{Cursor, Name};
use super::numbered::Numbered;
use super::repeats::Regular;
use crate::spelling::{HANDLES, MARKERS};

/// What a node is attached to, and as what.
#[derive(Clone, Copy)]
enum Use {
    Accuracy(FuncId, Value),
    ExcludedSpaces(FuncId, Value),
    /// The name of a register, and the shift of EXEC that stands for it.
    Register(FuncId, Value),
    WorkgroupSize(FuncId),
    /// The types of a kernel's parameters in OpenCL, or their qualifiers.
    Handles(FuncId),
    ModuleFlags,
    PrintfFormats,
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// The numbered nodes that are plain tuples.
    tuples: Numbered<'a>,
    uses: Vec<(Use, Cursor<'a>)>,
}

impl<'a> Metadata<'a> {
    pub(super) fn name_register(&mut self, function: FuncId, shift: Value, node: Cursor<'a>) {
        self.uses.push((Use::Register(function, shift), node));
    }

    pub(super) fn attach_to_function(&mut self, function: FuncId, kind: &str, node: Cursor<'a>) {
        match kind {
            "reqd_work_group_size" => self.uses.push((Use::WorkgroupSize(function), node)),
            "kernel_arg_base_type" | "kernel_arg_type_qual" => self.uses.push((Use::Handles(function), node)),
            _ => {}
        }
    }
}

/// An element of a tuple.
enum Element<'a> {
    Number(f64),
    Text(std::borrow::Cow<'a, str>),
    /// A node, or anything else that is not looked into at once.
    Other(Cursor<'a>),
}

type Tuple<'a> = SmallVec<[Element<'a>; 4]>;

impl<'a> Reader<'a> {
    /// `!name = ...` or `!N = ...`.
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let name = self.cursor.name(b'!')?;
        self.cursor.expect(b'=')?;
        self.cursor.eat_word("distinct");
        match name {
            Name::Number(number) if self.cursor.peek_at(1) == b'{' => {
                self.metadata.tuples.define(number, self.cursor)
            }
            Name::Text(name) if name == "llvm.module.flags" => {
                self.metadata.uses.push((Use::ModuleFlags, self.cursor))
            }
            Name::Text(name) if name == "llvm.printf.fmts" => {
                self.metadata.uses.push((Use::PrintfFormats, self.cursor))
            }
            _ => {}
        }
        self.skip_node()
    }

    /// Skips `!N`, `!"text"`, `!{...}` or `!Kind(...)`.
    #[inline]
    pub(super) fn skip_node(&mut self) -> Result<()> {
        if let Some((_, len)) = self.cursor.peek_numbered(b'!') {
            self.cursor.advance(len);
            return Ok(());
        }
        self.cursor.expect(b'!')?;
        match self.cursor.peek() {
            b'0'..=b'9' | b'"' => self.cursor.skip_token(),
            _ => {
                self.cursor.word();
                self.cursor.skip_group()
            }
        }
    }

    /// `!kind node`.
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<(&'a str, Cursor<'a>)> {
        if !self.cursor.eat(b'!') {
            return Err(self.cursor.expected("metadata after the comma"));
        }
        let (kind, node) = (self.cursor.word(), self.cursor);
        self.skip_node()?;
        Ok((kind, node))
    }

    /// Reads an attachment of the instruction `value`, which is `None` if the instruction was dropped.
    pub(super) fn instruction_attachment(&mut self, value: Option<Value>) -> Result<()> {
        let (kind, node) = self.attachment()?;
        let value = value.filter(|&value| !self.function.is_constant(value));
        let (Some(function), Some(value)) = (self.function_id, value) else {
            self.trace.regular = None;
            return Ok(());
        };
        let is_repeatable = match kind {
            "fpmath" => {
                self.metadata.uses.push((Use::Accuracy(function, value), node));
                false
            }
            "noalias.addrspace" => {
                self.metadata.uses.push((Use::ExcludedSpaces(function, value), node));
                false
            }
            // Hardly any two lines have the same, so theirs is no shape worth keeping.
            "dbg" | "llvm.loop" => false,
            _ if let Some(&(_, flag, _)) = MARKERS.iter().find(|row| row.0 == kind) => {
                self.function.inst_mut(value).flags |= flag;
                self.trace.regular == Some(Regular::Instruction)
            }
            _ => true,
        };
        self.trace.regular.take_if(|_| !is_repeatable);
        Ok(())
    }

    /// Obeys the attachments that matter, now that every node is known.
    pub(super) fn apply_metadata(&mut self) -> Result<()> {
        let Metadata { mut tuples, uses } = std::mem::take(&mut self.metadata);
        if uses.is_empty() {
            return Ok(());
        }
        tuples.close();
        for (role, node) in uses {
            let tuple = tuple(&tuples, node)?;
            match (role, &tuple[..]) {
                (Use::Accuracy(function, value), &[Element::Number(ulps)]) => {
                    let flags = &mut self.module.functions[function].inst_mut(value).flags;
                    flags.set(Flags::ULP_1, ulps >= 1.0);
                    flags.set(Flags::ULP_2_5, ulps >= 2.5);
                }
                (Use::Register(function, shift), name) => {
                    let amount = match name {
                        [Element::Text(name)] if name == "exec" || name == "exec_lo" => 0,
                        [Element::Text(name)] if name == "exec_hi" => 32,
                        _ => {
                            return Err(
                                node.unsupported("`llvm.read_register` of a register other than EXEC")
                            );
                        }
                    };
                    let function = &mut self.module.functions[function];
                    let amount = function.const_int(function.ty(shift), amount);
                    function.set_operand(shift, 1, amount);
                }
                (Use::ExcludedSpaces(function, value), bounds) => {
                    let private = f64::from(AddressSpace::PRIVATE.0);
                    let excludes = |range: &[Element<'_>]| matches!(*range, [Element::Number(low), Element::Number(high)] if (low..high).contains(&private));
                    let flags = &mut self.module.functions[function].inst_mut(value).flags;
                    flags.set(Flags::NOT_PRIVATE, bounds.chunks(2).any(excludes));
                }
                (
                    Use::WorkgroupSize(function),
                    &[Element::Number(x), Element::Number(y), Element::Number(z)],
                ) => {
                    let attributes = &mut self.module.functions[function].attributes;
                    attributes.required_workgroup_size = Some([x, y, z].map(|size| size as u32));
                }
                (Use::ModuleFlags, flags) => {
                    for flag in flags {
                        if let Element::Other(flag) = flag {
                            self.module_flag(*flag, &self::tuple(&tuples, *flag)?)?;
                        }
                    }
                }
                (Use::Handles(function), texts) => {
                    for (param, text) in self.module.functions[function].params.iter_mut().zip(texts) {
                        if let Element::Text(text) = text {
                            let is_pipe = text.split(' ').any(|qualifier| qualifier == "pipe");
                            param.handle =
                                if is_pipe { Some(Handle::Pipe) } else { param.handle.or(handle(text)) };
                        }
                    }
                }
                (Use::PrintfFormats, formats) => {
                    for format in formats {
                        if let Element::Other(format) = format
                            && let [Element::Text(text), ..] = &self::tuple(&tuples, *format)?[..]
                        {
                            self.module.printf_formats.push(text.to_string());
                        }
                    }
                }
                _ => return Err(node.invalid("this metadata does not hold what its kind needs")),
            }
        }
        Ok(())
    }

    fn module_flag(&mut self, place: Cursor<'a>, flag: &[Element<'_>]) -> Result<()> {
        if let [_, Element::Text(name), Element::Number(value)] = flag
            && matches!(&**name, "amdhsa_code_object_version" | "amdgpu_code_object_version")
        {
            let version = *value as u32 / 100;
            if !(4..=6).contains(&version) {
                return Err(place.unsupported(format_args!("code object version {version}")));
            }
            self.module.code_object_version = Some(version);
        }
        Ok(())
    }
}

/// What OpenCL's type of this name makes a parameter.
fn handle(name: &str) -> Option<Handle> {
    const SHAPES: &str = "1d 1d_array 1d_buffer 2d 2d_array 2d_depth 2d_array_depth 2d_msaa 2d_array_msaa \
        2d_msaa_depth 2d_array_msaa_depth 3d";
    match name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t")) {
        Some(shape) => SHAPES.split(' ').any(|known| known == shape).then_some(Handle::Image),
        None => HANDLES.iter().find(|row| row.0 == name).map(|row| row.1),
    }
}

/// The elements of the tuple that `node` spells out or refers to.
fn tuple<'a>(tuples: &Numbered<'a>, node: Cursor<'a>) -> Result<Tuple<'a>> {
    let mut cursor = node;
    cursor.expect(b'!')?;
    if cursor.peek() != b'{' {
        let number: u32 = cursor.number()?;
        let undefined = || node.invalid(format_args!("`!{number}` is not defined as a tuple"));
        cursor = tuples.place(tuples.entries(number).next_back().ok_or_else(undefined)?);
        cursor.expect(b'!')?;
    }
    cursor.expect(b'{')?;
    let mut elements = Tuple::new();
    let mut more = !cursor.eat(b'}');
    while more {
        elements.push(element(&mut cursor)?);
        more = cursor.more(b'}')?;
    }
    Ok(elements)
}

fn element<'a>(cursor: &mut Cursor<'a>) -> Result<Element<'a>> {
    let start = *cursor;
    if cursor.rest().starts_with(b"!\"") {
        cursor.advance(1);
        return Ok(Element::Text(cursor.string()?));
    }
    if let ty @ ("i32" | "i64" | "float") = cursor.word()
        && let Some(number) = super::float::number(cursor, ty == "float")
    {
        return Ok(Element::Number(number));
    }
    while !cursor.at_end() && !matches!(cursor.peek(), b',' | b'}') {
        match cursor.peek() {
            b'(' | b'[' | b'{' | b'<' => cursor.skip_group()?,
            _ => cursor.skip_token()?,
        }
    }
    Ok(Element::Other(start))
}
