//! Types.

use smallvec::SmallVec;
use wavelift_ir::{AddressSpace, Result, Type};

use super::Reader;
use super::cursor::Cursor;
use super::scan::{continues_name, short_number};

/// What is known of a `%name = type ...`.
#[derive(Clone, Copy)]
pub(super) enum NamedType<'a> {
    /// Where its body is.
    Unread(Cursor<'a>),
    /// Its body is being read.
    Open,
    Read(Type),
}

/// The commonest first, and each before any that it starts with.
const COMMON_SCALARS: [(&str, Type); 8] = [
    ("i32", Type::I32),
    ("float", Type::F32),
    ("double", Type::F64),
    ("i64", Type::I64),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i1", Type::I1),
    ("half", Type::F16),
];

/// Types come in runs, so comparing one after another is quicker than a probe, for which the next token must wait.
#[inline(always)]
fn common_scalar(text: &[u8]) -> Option<(Type, usize)> {
    let text = text.first_chunk::<16>()?;
    if let [b'p', .., space @ b'0'..=b'9', b')'] = *text {
        let pointer = Type::pointer(AddressSpace((space - b'0').into()));
        return text.starts_with(b"ptr addrspace(").then_some((pointer, text.len()));
    }
    let &(name, ty) = COMMON_SCALARS.iter().find(|(name, _)| text.starts_with(name.as_bytes()))?;
    (!continues_name(text[name.len()])).then_some((ty, name.len()))
}

/// Whether `byte` may start what makes a type into a typed pointer.
#[inline(always)]
fn starts_suffix(byte: u8) -> bool {
    matches!(byte, b'*' | b'a' | b'(')
}

/// As [`common_scalar`], for what follows the `<` of a vector.
#[inline(never)]
fn common_vector(text: &[u8]) -> Option<(Type, usize)> {
    let (lanes @ 1..=Type::MAX_LANES, digits) = short_number(text)? else { return None };
    let rest = text[digits..].strip_prefix(b" x ")?;
    let (element, len) = common_scalar(rest)?;
    (rest.get(len) == Some(&b'>')).then(|| (element.vector(lanes), text.len() - rest.len() + len + 1))
}

impl<'a> Reader<'a> {
    /// Reads a type, which may be `void`.
    #[inline(never)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = match self.common_type() {
            Some((ty, len)) => {
                self.cursor.advance(len);
                ty
            }
            None => self.base_type()?,
        };
        Ok(if starts_suffix(self.cursor.peek()) { self.pointer_suffixes(ty) } else { ty })
    }

    /// Most types are one of a few, spelled as LLVM prints them. Gives the type and the length of its text.
    #[inline(always)]
    fn common_type(&self) -> Option<(Type, usize)> {
        match self.cursor.rest() {
            [b'<', text @ ..] => common_vector(text).map(|(ty, len)| (ty, 1 + len)),
            text => common_scalar(text),
        }
    }

    /// Reads a type whose values can be kept in memory.
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        self.plain_type().map_or_else(|| self.any_sized_type(), Ok)
    }

    /// Takes a common scalar type that has no suffix.
    #[inline(never)]
    pub(super) fn plain_type(&mut self) -> Option<Type> {
        let (ty, len) = common_scalar(self.cursor.rest())?;
        self.cursor.advance_unless(len, starts_suffix).then_some(ty)
    }

    #[inline(never)]
    fn any_sized_type(&mut self) -> Result<Type> {
        let start = self.cursor;
        let ty = self.ty()?;
        if ty.is_sized() { Ok(ty) } else { Err(start.expected("the type of a value")) }
    }

    fn base_type(&mut self) -> Result<Type> {
        let start = self.cursor;
        if start.peek() == b'i'
            && let Some((bits, len)) = start.digits(1)
        {
            self.cursor.advance(1 + len);
            return Type::try_int(bits).map_err(|error| start.locate(error));
        }
        Ok(match self.cursor.word() {
            "ptr" => Type::pointer(self.address_space()?.unwrap_or(AddressSpace::FLAT)),
            "float" => Type::F32,
            "half" => Type::F16,
            "double" => Type::F64,
            "bfloat" => Type::BF16,
            "void" => Type::VOID,
            "token" => Type::TOKEN,
            "" if start.peek() == b'%' => self.named_type()?,
            "" => self.nested(Self::compound_type)?,
            word @ ("fp128" | "x86_fp80" | "ppc_fp128" | "x86_amx" | "target" | "metadata" | "opaque") => {
                return Err(start.unsupported(format_args!("the type `{word}`")));
            }
            _ => return Err(start.expected("a type")),
        })
    }

    fn compound_type(&mut self) -> Result<Type> {
        let start = self.cursor;
        let made = if self.cursor.eat(b'<') {
            let made = if self.cursor.eat(b'{') {
                self.struct_type(true)?
            } else if self.cursor.eat_word("vscale") {
                return Err(start.unsupported("a scalable vector"));
            } else {
                let (lanes, element) = self.repeated_type()?;
                element.try_vector(lanes)
            };
            self.cursor.expect(b'>')?;
            made
        } else if self.cursor.eat(b'[') {
            let (len, element) = self.repeated_type()?;
            self.cursor.expect(b']')?;
            self.module.types.array(element, len)
        } else if self.cursor.eat(b'{') {
            self.struct_type(false)?
        } else {
            return Err(start.expected("a type"));
        };
        made.map_err(|error| start.locate(error))
    }

    /// `N x type`.
    fn repeated_type(&mut self) -> Result<(u64, Type)> {
        let count = self.cursor.number()?;
        self.cursor.expect(b'x')?;
        Ok((count, self.ty()?))
    }

    /// The outer error is in the fields, and the inner one is about the struct as a whole.
    fn struct_type(&mut self, packed: bool) -> Result<Result<Type>> {
        let mut fields = SmallVec::<[Type; 8]>::new();
        self.list(b'}', |reader| reader.ty().map(|field| fields.push(field)))?;
        Ok(self.module.types.structure(&fields, packed))
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.cursor;
        let name = self.cursor.name(b'%')?;
        // What a typed pointer points to does not matter, and may be opaque or hold the pointer itself.
        if self.pointer_suffix(self.cursor).is_some() {
            return Ok(Type::I8);
        }
        if !self.named_types.contains_key(&name) {
            self.look_ahead();
        }
        match self.named_types.get(&name).copied() {
            Some(NamedType::Read(ty)) => Ok(ty),
            Some(NamedType::Unread(body)) => {
                self.named_types.insert(name.clone(), NamedType::Open);
                // Any other body counts as a level by itself.
                let is_alias = body.peek() == b'%';
                let ty = self.read_at(body, |it| if is_alias { it.nested(Self::ty) } else { it.ty() })?;
                self.named_types.insert(name, NamedType::Read(ty));
                Ok(ty)
            }
            Some(NamedType::Open) => Err(start.invalid(format_args!("the type `%{name}` contains itself"))),
            None => Err(start.invalid(format_args!("expected a type, and no type is named `%{name}`"))),
        }
    }

    /// `%name = type ...`. The body is read when the name is first used.
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let start = self.cursor;
        let name = self.cursor.name(b'%')?;
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("type")?;
        if !self.symbols.defined_types.insert(name.clone()) {
            return Err(start.invalid(format_args!("the type `%{name}` is defined twice")));
        }
        self.named_types.entry(name).or_insert(NamedType::Unread(self.cursor));
        match self.cursor.peek() {
            b'{' | b'<' | b'[' => self.cursor.skip_group().map(|()| _ = self.pointer_suffixes(Type::I8)),
            _ if self.cursor.eat_word("opaque") => Ok(()),
            _ => self.ty().map(drop),
        }
    }

    /// `addrspace(N)`, if it is next.
    #[inline(never)]
    pub(super) fn address_space(&mut self) -> Result<Option<AddressSpace>> {
        if !self.cursor.eat_word("addrspace") {
            return Ok(None);
        }
        self.cursor.expect(b'(')?;
        let start = self.cursor;
        let space = if start.peek() == b'"' {
            match &*self.cursor.string()? {
                "A" => AddressSpace::PRIVATE,
                "G" => AddressSpace::GLOBAL,
                "P" => AddressSpace::FLAT,
                _ => return Err(start.expected("an address space")),
            }
        } else {
            let number: u32 = self.cursor.number()?;
            AddressSpace(
                number.try_into().map_err(|_| start.unsupported(format_args!("address space {number}")))?,
            )
        };
        self.cursor.expect(b')')?;
        Ok(Some(space))
    }

    /// The address space and the end of a `*`, `addrspace(N)*` or `(parameters)*` at `place`.
    #[inline]
    fn pointer_suffix(&mut self, place: Cursor<'a>) -> Option<(AddressSpace, Cursor<'a>)> {
        if !starts_suffix(place.peek()) {
            return None;
        }
        let suffix = self.read_at(place, |reader| {
            reader.cursor.skip_arguments()?;
            let space = reader.address_space()?.unwrap_or(AddressSpace::FLAT);
            Ok(reader.cursor.eat(b'*').then_some((space, reader.cursor)))
        });
        suffix.ok().flatten()
    }

    /// Turns `ty` into a pointer for each suffix of a typed pointer that follows it.
    fn pointer_suffixes(&mut self, mut ty: Type) -> Type {
        while self.cursor.eat(b'*') {
            ty = Type::FLAT_PTR;
        }
        while let Some((space, end)) = self.pointer_suffix(self.cursor) {
            (ty, self.cursor) = (Type::pointer(space), end);
        }
        ty
    }

    /// Reads a type that must be `expected`.
    pub(super) fn expect_type(&mut self, expected: Type) -> Result<()> {
        let start = self.cursor;
        let found = self.plain_type().map_or_else(|| self.ty(), Ok)?;
        self.check_type(&start, found, expected)
    }

    /// Fails at `place` unless `found` is `expected`.
    #[inline]
    pub(super) fn check_type(&self, place: &Cursor<'_>, found: Type, expected: Type) -> Result<()> {
        if found == expected { Ok(()) } else { Err(self.type_mismatch(place, found, expected)) }
    }

    #[cold]
    fn type_mismatch(&self, place: &Cursor<'_>, found: Type, expected: Type) -> wavelift_ir::Error {
        let (found, expected) = (self.module.types.display(found), self.module.types.display(expected));
        place.invalid(format_args!("expected `{expected}`, but this has type `{found}`"))
    }
}
