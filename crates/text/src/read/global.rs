//! Global variables and their initializers.

use wavelift_ir::{
    AddressSpace, Align, Constant, Function, Global, Initializer, Linkage, Op, Relocation, Result, Symbol,
    Type, Value,
};

use super::Reader;
use super::constant::usual_bits;
use super::cursor::{Cursor, Name};
use super::symbols::symbol_name;

/// The size of the largest initializer that is not all zeros, since it is laid out in memory at once.
const MAX_DATA: u64 = 1 << 28;

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Data {
    /// Writes a number of `width` bits at the bit offset `at`, where there are only zeros so far.
    #[inline(always)]
    fn write(&mut self, at: u64, bits: u64, width: u32) {
        if let (0, Some(word)) = (at % 8, self.bytes[(at / 8) as usize..].first_chunk_mut()) {
            *word = (u64::from_le_bytes(*word) | bits).to_le_bytes();
            return;
        }
        let shifted = u128::from(bits) << (at % 8);
        let len = ((at % 8) as u32 + width).div_ceil(8) as usize;
        for (byte, part) in self.bytes[(at / 8) as usize..][..len].iter_mut().zip(shifted.to_le_bytes()) {
            *byte |= part;
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn global(&mut self) -> Result<()> {
        let start = self.cursor;
        let position = self.lines.position(start.offset());
        let name = self.cursor.name(b'@')?;
        self.cursor.expect(b'=')?;
        let (linkage, visibility) = self.linkage();
        self.skip_unnamed_addr();
        let space = self.address_space()?.unwrap_or(AddressSpace::FLAT);
        let externally_initialized = self.cursor.eat_word("externally_initialized");
        let keyword = self.cursor;
        let constant = match self.cursor.word() {
            "constant" => true,
            "global" => false,
            "alias" => return self.alias(start, name, linkage.unwrap_or(Linkage::External), visibility),
            word @ ("ifunc" | "thread_local") => {
                return Err(keyword.unsupported(format_args!("`{word}`")));
            }
            _ => return Err(keyword.expected("`global` or `constant`")),
        };
        if let Name::Text(name) = &name
            && name.starts_with("llvm.")
        {
            let ty = self.sized_type()?;
            self.special_list(start, name, ty)?;
            return self.global_properties(&mut Global::new("", space, 0, Align::ONE));
        }
        let id = self.define_symbol(start, &name, Some(space))?;

        let ty = self.sized_type()?;
        let (size, align) = (self.module.types.size(ty), self.module.types.align(ty));
        let mut global = Global::new(symbol_name(&name), space, size, align);
        global.initializer = match linkage {
            Some(Linkage::External | Linkage::ExternWeak) => Initializer::External,
            _ => self.initializer(ty)?,
        };
        self.global_properties(&mut global)?;
        if let Symbol::Global(id) = id {
            let (linkage, position) = (linkage.unwrap_or(Linkage::External), Some(position));
            self.module.globals[id] =
                Global { linkage, visibility, constant, externally_initialized, position, ..global };
        }
        Ok(())
    }

    fn global_properties(&mut self, global: &mut Global) -> Result<()> {
        while self.cursor.eat(b',') {
            let start = self.cursor;
            match self.cursor.word() {
                "align" => global.align = self.alignment()?,
                "comdat" => self.cursor.skip_arguments()?,
                "no_sanitize_address" | "no_sanitize_hwaddress" | "sanitize_address_dyninit" => {}
                // The loader finds variables by name. Only the arrays that a linker joins need their section.
                "section" => {
                    let section = self.cursor.string()?;
                    if section.starts_with(".init_array") || section.starts_with(".fini_array") {
                        return Err(start.unsupported(format_args!("the section `{section}`")));
                    }
                }
                word @ ("partition" | "code_model") => {
                    return Err(start.unsupported(format_args!("`{word}` on a global variable")));
                }
                "" => {
                    if self.attachment()?.0 == "absolute_symbol" {
                        return Err(start.unsupported("`!absolute_symbol`"));
                    }
                }
                _ => return Err(start.expected("a property of a global variable, such as `align`")),
            }
        }
        self.function_attributes(&mut Default::default(), false)
    }

    /// Makes a function to hold the constants of an initializer.
    pub(super) fn start_initializer(&mut self) {
        self.function = Function::default();
        self.block = self.function.add_block();
    }

    pub(super) fn initializer(&mut self, ty: Type) -> Result<Initializer> {
        if self.cursor.eat_word("zeroinitializer") {
            return Ok(Initializer::Zero);
        }
        if self.cursor.eat_word("undef") || self.cursor.eat_word("poison") {
            return Ok(Initializer::Undefined);
        }
        let size = self.module.types.size(ty);
        if size > MAX_DATA {
            return Err(self.cursor.unsupported("an initializer of more than 256 MiB"));
        }
        self.start_initializer();
        let mut data = Data { bytes: vec![0; size as usize], ..Data::default() };
        self.data(ty, 0, &mut data)?;
        self.prologue.clear();
        let Data { bytes, relocations } = data;
        let is_zero = relocations.is_empty() && bytes.iter().all(|&byte| byte == 0);
        Ok(if is_zero { Initializer::Zero } else { Initializer::Data { bytes, relocations } })
    }

    /// Reads a constant of type `ty` into `data` at byte `offset`.
    #[inline(always)]
    fn data(&mut self, ty: Type, offset: u64, data: &mut Data) -> Result<()> {
        // A table has too many numbers to make a constant of each.
        let Some((bits, len)) = usual_bits(self.cursor.rest(), ty) else {
            return self.other_data(ty, offset, data);
        };
        self.cursor.advance(len);
        data.write(offset * 8, bits, ty.bits());
        Ok(())
    }

    fn other_data(&mut self, ty: Type, offset: u64, data: &mut Data) -> Result<()> {
        let start = self.cursor;
        if ty.is_aggregate() && matches!(start.peek(), b'[' | b'{' | b'<') {
            // The recursion is as deep as the type, whose depth is limited.
            self.members(ty, |reader, member, at| reader.data(member, offset + at, data))
        } else if start.peek().is_ascii_digit() && ty.is_float() && !ty.is_vector() {
            self.float_bits(ty).map(|bits| data.write(offset * 8, bits, ty.bits()))
        } else if self.cursor.eat_word("c") {
            let bytes = self.bytes_of(start, ty)?;
            data.bytes[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
            Ok(())
        } else {
            let value = self.value(ty)?;
            self.lay_out(start, value, offset * 8, ty.bits(), data)
        }
    }

    /// Writes the scalar or vector `value`, of `width` bits, at the bit offset `at`.
    fn lay_out(&self, place: Cursor<'a>, value: Value, at: u64, width: u32, data: &mut Data) -> Result<()> {
        let function = &self.function;
        let ty = function.ty(value);
        match function.constant(value) {
            Some(Constant::Int(bits) | Constant::Float(bits)) => data.write(at, bits, width),
            Some(Constant::Null | Constant::Zero | Constant::Undef | Constant::Poison) => {}
            Some(Constant::WideInt | Constant::Aggregate) => {
                let step = if ty.is_vector() { ty.element_bits() } else { 64 };
                for (start, &part) in (0..).step_by(step as usize).zip(function.operands(value)) {
                    self.lay_out(place, part, at + u64::from(start), step.min(width - start), data)?;
                }
            }
            _ => match (function.op(value), function.operands(value)) {
                _ if let Some(bits) = self.plain_bits(value) => data.write(at, bits, width),
                (Op::IntToPtr, &[int]) if function.ty(int).bits() == width && !ty.is_vector() => {
                    self.lay_out(place, int, at, width, data)?;
                }
                _ => {
                    let (symbol, addend) = self
                        .address(value)
                        .ok_or_else(|| place.unsupported("this expression in an initializer"))?;
                    data.relocations.push(Relocation { offset: at / 8, symbol, addend });
                }
            },
        }
        Ok(())
    }

    /// The bits of a scalar expression that names no symbol. Its depth is limited as that of the text is.
    fn plain_bits(&self, value: Value) -> Option<u64> {
        let (function, ty) = (&self.function, self.function.ty(value));
        let mask = u64::MAX.checked_shr(64u32.checked_sub(ty.bits())?).filter(|_| !ty.is_vector())?;
        let bits = match (function.constant(value), function.op(value), function.operands(value)) {
            (Some(Constant::Int(bits)), ..) => bits,
            (Some(Constant::Null), ..) => 0,
            (None, Op::PtrAdd, &[base, offset]) => {
                self.plain_bits(base)?.wrapping_add(self.plain_bits(offset)?)
            }
            (None, Op::PtrToInt | Op::IntToPtr, &[source]) => self.plain_bits(source)?,
            (None, Op::AddrSpaceCast, &[source]) => {
                let is_null = self.plain_bits(source)? == function.ty(source).address_space()?.null();
                is_null.then_some(ty.address_space()?.null())?
            }
            _ => return None,
        };
        Some(bits & mask)
    }

    /// The symbol and offset that `value` adds up to, if it is a 64-bit address.
    pub(super) fn address(&self, mut value: Value) -> Option<(Symbol, i64)> {
        let function = &self.function;
        let mut addend = 0i64;
        while function.ty(value).bits() == 64 && !function.ty(value).is_vector() {
            match (function.constant(value), function.op(value)) {
                (Some(Constant::Global(id, offset)), _) => {
                    return Some((Symbol::Global(id), addend.wrapping_add(offset)));
                }
                (Some(Constant::Function(id)), _) => return Some((Symbol::Function(id), addend)),
                (_, Op::PtrAdd | Op::Add) => {
                    addend = addend.wrapping_add(function.as_signed(function.operand(value, 1))?)
                }
                (_, Op::AddrSpaceCast | Op::PtrToInt | Op::IntToPtr | Op::Bitcast) => {}
                _ => return None,
            }
            value = function.operand(value, 0);
        }
        None
    }
}
