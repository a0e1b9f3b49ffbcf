//! Types, as the builder's users see them.

use std::fmt;

use super::Owner;
use crate::{self as ir, Error, Result};

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressSpace {
    /// Any of global, local and private memory. Slower than a pointer that says which.
    Flat,
    /// Device memory.
    Global,
    /// The local data share (LDS), which the work-items of a workgroup share.
    Local,
    /// Device memory that does not change while the kernel runs.
    Constant,
    /// The stack of one work-item.
    Private,
    /// Constant memory with 32-bit pointers. The rest of the address is
    /// [the function's](super::FunctionBuilder::set_constant_high_bits).
    Constant32,
    /// A buffer, by its descriptor and an offset that the hardware checks. A [`Type::BUFFER`] is cast to point
    /// at its start.
    Buffer,
}

impl AddressSpace {
    pub(super) const fn lower(self) -> ir::AddressSpace {
        match self {
            Self::Flat => ir::AddressSpace::FLAT,
            Self::Global => ir::AddressSpace::GLOBAL,
            Self::Local => ir::AddressSpace::LOCAL,
            Self::Constant => ir::AddressSpace::CONSTANT,
            Self::Private => ir::AddressSpace::PRIVATE,
            Self::Constant32 => ir::AddressSpace::CONSTANT_32,
            Self::Buffer => ir::AddressSpace::BUFFER_FAT,
        }
    }
}

/// The type of a value. Integers have no sign: each operation says how it takes them.
///
/// Structs and arrays are made by [`Module::struct_type`](super::Module::struct_type) and
/// [`Module::array_type`](super::Module::array_type). A type that cannot exist, such as `Type::int(0)`, is
/// reported where it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(Repr);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Repr {
    Plain(ir::Type),
    Aggregate(Owner, ir::Type),
    BadInt(u32),
    BadVector(ir::Type, u32),
}

impl Type {
    /// No value: the result of a function that returns nothing.
    pub const VOID: Self = Self::plain(ir::Type::VOID);
    /// A boolean.
    pub const I1: Self = Self::int(1);
    /// An 8-bit integer.
    pub const I8: Self = Self::int(8);
    /// A 16-bit integer.
    pub const I16: Self = Self::int(16);
    /// A 32-bit integer.
    pub const I32: Self = Self::int(32);
    /// A 64-bit integer.
    pub const I64: Self = Self::int(64);
    /// An IEEE 754 binary16 float.
    pub const F16: Self = Self::plain(ir::Type::F16);
    /// A bfloat16: the upper half of an [`F32`](Self::F32).
    pub const BF16: Self = Self::plain(ir::Type::BF16);
    /// An IEEE 754 binary32 float.
    pub const F32: Self = Self::plain(ir::Type::F32);
    /// An IEEE 754 binary64 float.
    pub const F64: Self = Self::plain(ir::Type::F64);
    /// A pointer into [`AddressSpace::Flat`].
    pub const FLAT_PTR: Self = Self::pointer(AddressSpace::Flat);
    /// A pointer into [`AddressSpace::Global`].
    pub const GLOBAL_PTR: Self = Self::pointer(AddressSpace::Global);
    /// A pointer into [`AddressSpace::Local`].
    pub const LOCAL_PTR: Self = Self::pointer(AddressSpace::Local);
    /// A pointer into [`AddressSpace::Constant`].
    pub const CONSTANT_PTR: Self = Self::pointer(AddressSpace::Constant);
    /// A pointer into [`AddressSpace::Private`].
    pub const PRIVATE_PTR: Self = Self::pointer(AddressSpace::Private);
    /// The 128-bit descriptor of a buffer.
    pub const BUFFER: Self = Self::plain(ir::Type::BUFFER_RESOURCE);

    const fn plain(ty: ir::Type) -> Self {
        Self(Repr::Plain(ty))
    }

    /// An integer of `bits` bits.
    pub const fn int(bits: u32) -> Self {
        match bits {
            1..=ir::Type::MAX_INT_BITS => Self::plain(ir::Type::int(bits)),
            _ => Self(Repr::BadInt(bits)),
        }
    }

    /// A pointer into `space`.
    pub const fn pointer(space: AddressSpace) -> Self {
        Self::plain(ir::Type::pointer(space.lower()))
    }

    /// A vector of `lanes` of this integer, float or pointer type.
    pub const fn vector(self, lanes: u32) -> Self {
        match (self.0, lanes) {
            (Repr::Plain(ty), 1..=ir::Type::MAX_LANES) if ty.is_primitive() && !ty.is_vector() => {
                Self::plain(ty.vector(lanes))
            }
            (Repr::Plain(ty) | Repr::Aggregate(_, ty), _) => Self(Repr::BadVector(ty, lanes)),
            _ => self,
        }
    }

    /// The number of lanes, if this is a vector.
    pub const fn lanes(self) -> Option<u32> {
        match self.0 {
            Repr::Plain(ty) if ty.is_vector() => Some(ty.lanes()),
            _ => None,
        }
    }

    /// The type of a vector's lanes, and any other type itself.
    pub const fn element(self) -> Self {
        match self.0 {
            Repr::Plain(ty) => Self::plain(ty.element()),
            _ => self,
        }
    }

    /// As many of the scalar type `element` as this type has lanes.
    pub const fn with_element(self, element: Self) -> Self {
        match self.lanes() {
            Some(lanes) => element.vector(lanes),
            None => element,
        }
    }

    /// The width of an integer, a float, a pointer or a whole vector.
    pub const fn bits(self) -> Option<u32> {
        match self.0 {
            Repr::Plain(ty) if ty.is_primitive() => Some(ty.bits()),
            _ => None,
        }
    }

    /// Whether this is an integer or a vector of them.
    pub const fn is_int(self) -> bool {
        matches!(self.0, Repr::Plain(ty) if ty.is_int())
    }

    /// Whether this is a float or a vector of them.
    pub const fn is_float(self) -> bool {
        matches!(self.0, Repr::Plain(ty) if ty.is_float())
    }

    /// Whether this is a pointer or a vector of them.
    pub const fn is_pointer(self) -> bool {
        matches!(self.0, Repr::Plain(ty) if ty.is_pointer())
    }

    /// The handle for a type of the module `owner`.
    pub(super) fn lift(owner: Owner, ty: ir::Type) -> Self {
        Self(if ty.is_aggregate() { Repr::Aggregate(owner, ty) } else { Repr::Plain(ty) })
    }

    /// The type in the module `owner`.
    #[inline]
    pub(super) fn lower(self, owner: Owner) -> Result<ir::Type> {
        match self.0 {
            Repr::Plain(ty) => Ok(ty),
            Repr::Aggregate(holder, ty) => owner.claim(holder, ty, "type", "module"),
            Repr::BadInt(bits) => ir::Type::try_int(bits.into()),
            Repr::BadVector(element, lanes) => element.try_vector(lanes.into()),
        }
    }

    /// As [`Self::lower`], for the type of a value.
    #[inline]
    pub(super) fn lower_sized(self, owner: Owner) -> Result<ir::Type> {
        let ty = self.lower(owner)?;
        if ty.is_sized() { Ok(ty) } else { Err(Error::invalid(format!("no value has the type `{ty}`"))) }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Plain(ty) | Repr::Aggregate(_, ty) => write!(f, "{ty}"),
            Repr::BadInt(bits) => write!(f, "i{bits}"),
            Repr::BadVector(element, lanes) => write!(f, "<{lanes} x {element}>"),
        }
    }
}
