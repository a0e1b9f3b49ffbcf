//! Types, and their layout in AMDGPU memory.

use std::fmt;

use hashbrown::HashMap;

use crate::{Align, Error, Result};

/// The number of an address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressSpace(pub u16);

impl AddressSpace {
    /// Generic addresses, which reach global, local and private memory.
    pub const FLAT: Self = Self(0);
    /// Device memory.
    pub const GLOBAL: Self = Self(1);
    /// The global data share.
    pub const REGION: Self = Self(2);
    /// The local data share (LDS) of a workgroup.
    pub const LOCAL: Self = Self(3);
    /// Device memory that does not change while a kernel runs.
    pub const CONSTANT: Self = Self(4);
    /// The scratch memory of one work-item.
    pub const PRIVATE: Self = Self(5);
    /// Constant memory with 32-bit addresses.
    pub const CONSTANT_32: Self = Self(6);
    /// A buffer descriptor together with an offset.
    pub const BUFFER_FAT: Self = Self(7);
    /// A buffer descriptor.
    pub const BUFFER_RESOURCE: Self = Self(8);
    /// A buffer descriptor together with an index and an offset.
    pub const BUFFER_STRIDED: Self = Self(9);

    /// Whether nothing writes the memory while a kernel runs.
    pub const fn is_constant(self) -> bool {
        matches!(self, Self::CONSTANT | Self::CONSTANT_32)
    }

    /// The width of a pointer.
    pub const fn pointer_bits(self) -> u32 {
        match self {
            Self::REGION | Self::LOCAL | Self::PRIVATE | Self::CONSTANT_32 => 32,
            Self::BUFFER_FAT => 160,
            Self::BUFFER_RESOURCE => 128,
            Self::BUFFER_STRIDED => 192,
            _ => 64,
        }
    }

    /// The bits of the pointer that a flat null is cast to. In the segments, zero is an ordinary address.
    pub const fn null(self) -> u64 {
        if matches!(self, Self::REGION | Self::LOCAL | Self::PRIVATE) { u32::MAX as u64 } else { 0 }
    }

    /// The width of an offset that is added to a pointer.
    pub const fn index_bits(self) -> u32 {
        match self {
            Self::BUFFER_FAT | Self::BUFFER_STRIDED => 32,
            Self::BUFFER_RESOURCE => 48,
            _ => self.pointer_bits(),
        }
    }
}

/// What a [`Type`] is, or what its lanes are if it is a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No value.
    Void,
    /// An integer.
    Int,
    /// IEEE binary16.
    F16,
    /// The upper half of an IEEE binary32.
    BF16,
    /// IEEE binary32.
    F32,
    /// IEEE binary64.
    F64,
    /// A pointer.
    Pointer,
    /// A convergence token.
    Token,
    /// A struct or an array, described by the module's [`Types`].
    Aggregate,
}

/// A type. All but structs and arrays are described by the handle itself.
///
/// The low 4 bits are the [`TypeKind`]. Above them an aggregate has its index in [`Types`]; any other type
/// has 12 bits of lane count (0 for a scalar) and 16 bits of width or address space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

const KIND_MASK: u32 = 0xf;
const LANES_SHIFT: u32 = 4;
const LANES_MASK: u32 = Type::MAX_LANES << LANES_SHIFT;
const PAYLOAD_SHIFT: u32 = 16;

impl Type {
    /// The width of the widest integer.
    pub const MAX_INT_BITS: u32 = 0xffff;
    /// The length of the longest vector.
    pub const MAX_LANES: u32 = 0xfff;

    /// `void`.
    pub const VOID: Self = Self::scalar(TypeKind::Void, 0);
    /// `token`.
    pub const TOKEN: Self = Self::scalar(TypeKind::Token, 0);
    /// `i1`.
    pub const I1: Self = Self::int(1);
    /// `i8`.
    pub const I8: Self = Self::int(8);
    /// `i16`.
    pub const I16: Self = Self::int(16);
    /// `i32`.
    pub const I32: Self = Self::int(32);
    /// `i64`.
    pub const I64: Self = Self::int(64);
    /// `half`.
    pub const F16: Self = Self::scalar(TypeKind::F16, 16);
    /// `bfloat`.
    pub const BF16: Self = Self::scalar(TypeKind::BF16, 16);
    /// `float`.
    pub const F32: Self = Self::scalar(TypeKind::F32, 32);
    /// `double`.
    pub const F64: Self = Self::scalar(TypeKind::F64, 64);
    /// A pointer in the flat address space.
    pub const FLAT_PTR: Self = Self::pointer(AddressSpace::FLAT);
    /// A pointer to global memory.
    pub const GLOBAL_PTR: Self = Self::pointer(AddressSpace::GLOBAL);
    /// A pointer to the local data share.
    pub const LOCAL_PTR: Self = Self::pointer(AddressSpace::LOCAL);
    /// A pointer to constant memory.
    pub const CONSTANT_PTR: Self = Self::pointer(AddressSpace::CONSTANT);
    /// A pointer to private memory.
    pub const PRIVATE_PTR: Self = Self::pointer(AddressSpace::PRIVATE);
    /// A buffer descriptor.
    pub const BUFFER_RESOURCE: Self = Self::pointer(AddressSpace::BUFFER_RESOURCE);
    /// `{ i32, i1 }`.
    pub const CMPXCHG_I32: Self = Self(TypeKind::Aggregate as u32);
    /// `{ i64, i1 }`.
    pub const CMPXCHG_I64: Self = Self(TypeKind::Aggregate as u32 | 1 << LANES_SHIFT);

    #[inline]
    const fn is(self, kind: TypeKind) -> bool {
        self.0 & KIND_MASK == kind as u32
    }

    const fn scalar(kind: TypeKind, payload: u32) -> Self {
        Self(kind as u32 | payload << PAYLOAD_SHIFT)
    }

    /// The integer of `bits` bits, which must be from 1 to [`Self::MAX_INT_BITS`].
    pub const fn int(bits: u32) -> Self {
        debug_assert!(bits >= 1 && bits <= Self::MAX_INT_BITS);
        Self::scalar(TypeKind::Int, bits)
    }

    /// The pointer into `space`.
    pub const fn pointer(space: AddressSpace) -> Self {
        Self::scalar(TypeKind::Pointer, space.0 as u32)
    }

    /// The vector of `lanes` of this type's [element](Self::element), at most [`Self::MAX_LANES`].
    pub const fn vector(self, lanes: u32) -> Self {
        debug_assert!(lanes >= 1 && lanes <= Self::MAX_LANES && !self.is_aggregate());
        Self(self.0 & !LANES_MASK | lanes << LANES_SHIFT)
    }

    /// The integer of `bits` bits, for a width that comes from the user.
    pub fn try_int(bits: u64) -> Result<Self> {
        match u16::try_from(bits) {
            Ok(0) => Err(Error::invalid("an integer type needs at least one bit")),
            Ok(bits) => Ok(Self::int(bits.into())),
            Err(_) => Err(Error::unsupported(format!(
                "`i{bits}` is wider than the limit of {} bits",
                Self::MAX_INT_BITS
            ))),
        }
    }

    /// The vector of `lanes` of this type, for an element and a length that come from the user.
    pub fn try_vector(self, lanes: u64) -> Result<Self> {
        if self.is_vector() || !self.is_primitive() {
            Err(Error::invalid(format!("a vector cannot have elements of type `{self}`")))
        } else if lanes == 0 {
            Err(Error::invalid("a vector needs at least one element"))
        } else if lanes > Self::MAX_LANES.into() {
            let limit = Self::MAX_LANES;
            Err(Error::unsupported(format!("a vector of {lanes} elements is over the limit of {limit}")))
        } else {
            Ok(self.vector(lanes as u32))
        }
    }

    /// What this type is; for a vector, what its lanes are.
    #[inline]
    pub const fn kind(self) -> TypeKind {
        match self.0 & KIND_MASK {
            0 => TypeKind::Void,
            1 => TypeKind::Int,
            2 => TypeKind::F16,
            3 => TypeKind::BF16,
            4 => TypeKind::F32,
            5 => TypeKind::F64,
            6 => TypeKind::Pointer,
            7 => TypeKind::Token,
            _ => TypeKind::Aggregate,
        }
    }

    /// Whether this is an integer or a vector of them.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.is(TypeKind::Int)
    }

    /// Whether this is a floating-point type or a vector of them.
    #[inline]
    pub const fn is_float(self) -> bool {
        (self.0 & KIND_MASK).wrapping_sub(TypeKind::F16 as u32) <= TypeKind::F64 as u32 - TypeKind::F16 as u32
    }

    /// Whether this is a pointer or a vector of them.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.is(TypeKind::Pointer)
    }

    /// Whether this is an integer, a float, a pointer or a vector of one of these.
    #[inline]
    pub const fn is_primitive(self) -> bool {
        self.is_int() || self.is_float() || self.is_pointer()
    }

    /// Whether this is a struct or an array.
    #[inline]
    pub const fn is_aggregate(self) -> bool {
        self.is(TypeKind::Aggregate)
    }

    /// Whether it is a token, or has elements that are flat pointers or are wider than 64 bits.
    #[inline]
    pub const fn is_unusual(self) -> bool {
        // Every new value is tested, so this has no branches.
        let payload = self.0 >> PAYLOAD_SHIFT;
        let is_buffer = (payload >= AddressSpace::BUFFER_FAT.0 as u32)
            & (payload <= AddressSpace::BUFFER_STRIDED.0 as u32);
        self.is_int() & (payload > 64)
            | self.is_pointer() & ((payload == AddressSpace::FLAT.0 as u32) | is_buffer)
            | self.is(TypeKind::Token)
    }

    /// Whether values of this type can be kept in memory.
    #[inline]
    pub const fn is_sized(self) -> bool {
        !self.is(TypeKind::Void) && !self.is(TypeKind::Token)
    }

    /// Whether this is a vector, of one lane or more.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 & LANES_MASK != 0 && !self.is_aggregate()
    }

    /// The length of a vector, and 1 for any other type.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { (self.0 & LANES_MASK) >> LANES_SHIFT } else { 1 }
    }

    /// The type of a vector's lanes, and any other type itself.
    #[inline]
    pub const fn element(self) -> Self {
        if self.is_aggregate() { self } else { Self(self.0 & !LANES_MASK) }
    }

    /// The scalar `element`, in a vector of the same length if this type is one.
    #[inline]
    pub const fn with_element(self, element: Self) -> Self {
        if self.is_vector() { element.vector(self.lanes()) } else { element }
    }

    /// The width of a scalar or of one lane; 0 for void, tokens and aggregates.
    #[inline]
    pub const fn element_bits(self) -> u32 {
        match self {
            _ if self.is_aggregate() => 0,
            _ if self.is_pointer() => AddressSpace((self.0 >> PAYLOAD_SHIFT) as u16).pointer_bits(),
            _ => self.0 >> PAYLOAD_SHIFT,
        }
    }

    /// The width of all lanes together; 0 for void, tokens and aggregates.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The address space of a pointer or of a vector of pointers.
    #[inline]
    pub const fn address_space(self) -> Option<AddressSpace> {
        if self.is_pointer() { Some(AddressSpace((self.0 >> PAYLOAD_SHIFT) as u16)) } else { None }
    }

    /// The type of the offset that [`Op::PtrAdd`](crate::Op::PtrAdd) adds to this pointer type.
    #[inline]
    pub const fn index_type(self) -> Self {
        debug_assert!(self.is_pointer());
        self.with_element(Self::int(AddressSpace((self.0 >> PAYLOAD_SHIFT) as u16).index_bits()))
    }

    const fn aggregate_index(self) -> usize {
        (self.0 >> LANES_SHIFT) as usize
    }
}

/// LLVM's spelling. Aggregates need their table: see [`Types::display`].
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {}>", self.lanes(), self.element());
        }
        match (self.kind(), self.0 >> PAYLOAD_SHIFT) {
            (TypeKind::Void, _) => f.write_str("void"),
            (TypeKind::Int, bits) => write!(f, "i{bits}"),
            (TypeKind::F16, _) => f.write_str("half"),
            (TypeKind::BF16, _) => f.write_str("bfloat"),
            (TypeKind::F32, _) => f.write_str("float"),
            (TypeKind::F64, _) => f.write_str("double"),
            (TypeKind::Pointer, 0) => f.write_str("ptr"),
            (TypeKind::Pointer, space) => write!(f, "ptr addrspace({space})"),
            (TypeKind::Token, _) => f.write_str("token"),
            (TypeKind::Aggregate, _) => write!(f, "%aggregate.{}", self.aggregate_index()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The description of a struct or an array. Equal descriptions are the same type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// A sequence of elements of one type.
    Array {
        /// The type of each element.
        element: Type,
        /// The number of elements.
        len: u64,
    },
    /// A sequence of fields.
    Struct {
        /// The type of each field.
        fields: Box<[Type]>,
        /// Whether the fields follow each other without padding.
        packed: bool,
    },
}

#[derive(Clone, Debug)]
struct Layout {
    aggregate: Aggregate,
    size: u64,
    align: Align,
    depth: u32,
    /// How many types it names when it is written out. Each level of nesting can double that.
    mentions: u32,
    field_offsets: Box<[u64]>,
}

/// The structs and arrays of a module, and the layout of every type.
#[derive(Clone, Debug)]
pub struct Types {
    layouts: Vec<Layout>,
    interned: HashMap<Aggregate, Type>,
}

/// Every table starts with the results of `cmpxchg`, which passes make without changing the module.
impl Default for Types {
    fn default() -> Self {
        let mut types = Self { layouts: Vec::new(), interned: HashMap::new() };
        for (word, result) in [(Type::I32, Type::CMPXCHG_I32), (Type::I64, Type::CMPXCHG_I64)] {
            let interned = types.structure(&[word, Type::I1], false);
            debug_assert_eq!(interned, Ok(result));
        }
        types
    }
}

impl Types {
    /// How deeply aggregates may nest. The limit makes it safe to recurse on a type.
    pub const MAX_DEPTH: u32 = 64;
    /// The most fields in a type, with those of nested types. It bounds the length of a message.
    const MAX_MENTIONS: u32 = 1 << 20;
    /// The size in bytes of the largest type.
    pub const MAX_SIZE: u64 = 1 << 60;

    /// The array of `len` elements.
    pub fn array(&mut self, element: Type, len: u64) -> Result<Type> {
        self.intern(Aggregate::Array { element, len })
    }

    /// The struct of `fields`.
    pub fn structure(&mut self, fields: &[Type], packed: bool) -> Result<Type> {
        self.intern(Aggregate::Struct { fields: fields.into(), packed })
    }

    fn intern(&mut self, aggregate: Aggregate) -> Result<Type> {
        if let Some(&ty) = self.interned.get(&aggregate) {
            return Ok(ty);
        }
        let ty = Type(TypeKind::Aggregate as u32 | (self.layouts.len() as u32) << LANES_SHIFT);
        self.layouts.push(self.lay_out(aggregate.clone())?);
        self.interned.insert(aggregate, ty);
        Ok(ty)
    }

    fn lay_out(&self, aggregate: Aggregate) -> Result<Layout> {
        let (members, repeat, packed) = match &aggregate {
            Aggregate::Array { element, len } => (std::slice::from_ref(element), *len, false),
            Aggregate::Struct { fields, packed } => (&**fields, 1, *packed),
        };
        let (mut size, mut align, mut depth, mut mentions) = (0, Align::ONE, 1, 1u32);
        let mut field_offsets = Vec::with_capacity(members.len());
        for &member in members {
            if !member.is_sized() {
                return Err(Error::invalid(format!("a struct or array cannot hold `{member}`")));
            }
            let member_align = if packed { Align::ONE } else { self.align(member) };
            let offset = member_align.round_up(size);
            field_offsets.push(offset);
            size = offset.saturating_add(self.size(member).saturating_mul(repeat));
            if size > Self::MAX_SIZE {
                return Err(Error::unsupported("the type is larger than any memory"));
            }
            align = align.max(member_align);
            depth = depth.max(self.layout(member).map_or(0, |layout| layout.depth) + 1);
            mentions = mentions.saturating_add(self.layout(member).map_or(1, |layout| layout.mentions));
        }
        if depth > Self::MAX_DEPTH {
            return Err(Error::unsupported(format!("types nest more than {} deep", Self::MAX_DEPTH)));
        }
        if mentions > Self::MAX_MENTIONS {
            return Err(Error::unsupported(format!(
                "a type with over {} fields is too large",
                Self::MAX_MENTIONS
            )));
        }
        Ok(Layout {
            aggregate,
            size: align.round_up(size),
            align,
            depth,
            mentions,
            field_offsets: field_offsets.into(),
        })
    }

    #[inline]
    fn layout(&self, ty: Type) -> Option<&Layout> {
        ty.is_aggregate().then(|| &self.layouts[ty.aggregate_index()])
    }

    /// The description of `ty`, if it is a struct or an array.
    #[inline]
    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        self.layout(ty).map(|layout| &layout.aggregate)
    }

    /// The number of fields or elements of an aggregate, and 0 for any other type.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.aggregate(ty) {
            Some(Aggregate::Array { len, .. }) => *len,
            Some(Aggregate::Struct { fields, .. }) => fields.len() as u64,
            None => 0,
        }
    }

    /// The type and byte offset of field or element `index`, if `ty` is an aggregate that has it.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let layout = self.layout(ty)?;
        match &layout.aggregate {
            Aggregate::Array { element, len } => {
                (index < *len).then(|| (*element, index * self.size(*element)))
            }
            Aggregate::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, layout.field_offsets[index]))
            }
        }
    }

    /// The number of bytes that a store of `ty` may write.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.layout(ty).map_or_else(|| ty.bits().div_ceil(8).into(), |layout| layout.size)
    }

    /// The distance in bytes between elements of an array of `ty`.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.align(ty).round_up(self.store_size(ty))
    }

    /// The alignment that `ty` has unless an access says otherwise.
    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        if let Some(layout) = self.layout(ty) {
            return layout.align;
        }
        let natural = Align::from_log2(ty.bits().div_ceil(8).next_power_of_two().ilog2() as u8);
        if ty.is_int() && !ty.is_vector() { natural.min(Align::from_log2(3)) } else { natural }
    }

    /// `ty` in LLVM's spelling.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        match self.aggregate(ty) {
            None => write!(f, "{ty}"),
            Some(Aggregate::Array { element, len }) => write!(f, "[{len} x {}]", self.display(*element)),
            Some(Aggregate::Struct { fields, packed }) => {
                f.write_str(if *packed { "<{" } else { "{" })?;
                for (index, &field) in fields.iter().enumerate() {
                    f.write_str(if index == 0 { " " } else { ", " })?;
                    self.write(f, field)?;
                }
                f.write_str(if *packed { " }>" } else { " }" })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flat_and_wide_pointers_are_the_unusual_ones() {
        for space in (0..=u8::MAX).map(|number| AddressSpace(number.into())) {
            let expected = space == AddressSpace::FLAT || space.pointer_bits() > 64;
            assert_eq!(Type::pointer(space).is_unusual(), expected, "{space:?}");
            assert_eq!(Type::pointer(space).vector(2).is_unusual(), expected, "{space:?}");
        }
    }
}
