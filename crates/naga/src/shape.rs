//! The types of a compute shader, and how they lie in memory.

use naga::proc::IndexableLength;
use naga::{AddressSpace, Handle, Scalar, ScalarKind, StructMember, TypeInner};
use wavelift::{Result, Type};

use crate::{invalid, malformed, unsupported};

/// A scalar or a vector: what one [`wavelift::Value`] holds.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl Numbers {
    pub const fn one(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub fn ty(self) -> Type {
        self.lanes_of(match (self.scalar.kind, self.scalar.width) {
            (ScalarKind::Bool, _) => Type::I1,
            (ScalarKind::Float, 2) => Type::F16,
            (ScalarKind::Float, 4) => Type::F32,
            (ScalarKind::Float | ScalarKind::AbstractFloat, _) => Type::F64,
            _ => Type::int(self.bits()),
        })
    }

    /// The type in memory, where a boolean is an integer.
    pub fn stored_ty(self) -> Type {
        if self.scalar.kind == ScalarKind::Bool { self.lanes_of(Type::int(self.bits())) } else { self.ty() }
    }

    /// As many of `element` as there are of these.
    pub fn lanes_of(self, element: Type) -> Type {
        if self.lanes == 1 { element } else { element.vector(self.lanes) }
    }

    /// The width of one lane in memory.
    pub fn bits(self) -> u32 {
        8 * u32::from(self.scalar.width)
    }

    pub fn is_float(self) -> bool {
        self.scalar.kind == ScalarKind::Float
    }

    pub fn is_signed(self) -> bool {
        self.scalar.kind == ScalarKind::Sint
    }

    /// The choice for floats, for signed integers or for the rest.
    pub fn choose<T>(self, float: T, signed: T, unsigned: T) -> T {
        match self.scalar.kind {
            ScalarKind::Float => float,
            ScalarKind::Sint => signed,
            _ => unsigned,
        }
    }
}

/// A type that can be in memory. Unlike a naga handle, it can also name a matrix's column or a vector's lane.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    Numbers(Numbers),
    Atomic(Scalar),
    Matrix { columns: u32, column: Numbers },
    Array { element: Handle<naga::Type>, len: Option<u32>, stride: u32 },
    Struct { members: &'a [StructMember], span: u32 },
}

/// The elements of a vector, a matrix or an array.
pub struct Sequence<'a> {
    pub element: Shape<'a>,
    /// `None` if only the size of the buffer tells.
    pub len: Option<u32>,
    pub stride: u32,
}

/// Finds the shapes of a module's types.
#[derive(Clone, Copy)]
pub struct Shapes<'a>(pub &'a naga::Module);

impl<'a> Shapes<'a> {
    pub fn of(self, ty: Handle<naga::Type>) -> Result<Shape<'a>> {
        self.of_inner(&self.0.types[ty].inner)
    }

    pub fn of_inner(self, inner: &'a TypeInner) -> Result<Shape<'a>> {
        Ok(match *inner {
            TypeInner::Scalar(scalar) => Shape::Numbers(Numbers::one(scalar)),
            TypeInner::Vector { size, scalar } => Shape::Numbers(Numbers { scalar, lanes: size.into() }),
            TypeInner::Atomic(scalar) => Shape::Atomic(scalar),
            TypeInner::Matrix { columns, rows, scalar } => {
                Shape::Matrix { columns: columns.into(), column: Numbers { scalar, lanes: rows.into() } }
            }
            TypeInner::Array { base, size, stride } => {
                let len = match size.resolve(self.0.to_ctx()).map_err(|error| invalid(error.to_string()))? {
                    IndexableLength::Known(len) if len.checked_mul(stride).is_none() => {
                        return Err(unsupported("arrays of 4 GiB or more"));
                    }
                    IndexableLength::Known(len) => Some(len),
                    IndexableLength::Dynamic => None,
                };
                Shape::Array { element: base, len, stride }
            }
            TypeInner::Struct { ref members, span } => Shape::Struct { members, span },
            TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => {
                return Err(unsupported("pointers that are used as data"));
            }
            TypeInner::Image { .. } => return Err(unsupported("textures")),
            TypeInner::Sampler { .. } => return Err(unsupported("samplers")),
            TypeInner::BindingArray { .. } => return Err(unsupported("binding arrays")),
            TypeInner::CooperativeMatrix { .. } => return Err(unsupported("cooperative matrices")),
            TypeInner::AccelerationStructure { .. } | TypeInner::RayQuery { .. } | TypeInner::HitObject => {
                return Err(unsupported("ray queries"));
            }
        })
    }

    /// What `ty` points to and where, if it is a pointer.
    pub fn pointee(self, ty: Handle<naga::Type>) -> Result<Option<(Shape<'a>, AddressSpace)>> {
        Ok(match self.0.types[ty].inner {
            TypeInner::Pointer { base, space } => Some((self.of(base)?, space)),
            TypeInner::ValuePointer { size, scalar, space } => {
                Some((Shape::Numbers(Numbers { scalar, lanes: size.map_or(1, u32::from) }), space))
            }
            _ => None,
        })
    }

    pub fn sequence(self, shape: Shape<'a>) -> Result<Sequence<'a>> {
        let (element, len, stride) = match shape {
            Shape::Numbers(Numbers { scalar, lanes }) => {
                (Shape::Numbers(Numbers::one(scalar)), Some(lanes), scalar.width.into())
            }
            Shape::Matrix { columns, column } => (Shape::Numbers(column), Some(columns), padded_size(column)),
            Shape::Array { element, len, stride } => (self.of(element)?, len, stride),
            Shape::Atomic(_) | Shape::Struct { .. } => return Err(malformed("this cannot be indexed")),
        };
        Ok(Sequence { element, len, stride })
    }

    /// The shape and the offset of a member or an element.
    pub fn part(self, shape: Shape<'a>, index: u32) -> Result<(Shape<'a>, u32)> {
        let part = match shape {
            Shape::Struct { members, .. } => match members.get(index as usize) {
                Some(member) => Some((self.of(member.ty)?, member.offset)),
                None => None,
            },
            _ => {
                let Sequence { element, len, stride } = self.sequence(shape)?;
                len.is_some_and(|len| index < len).then(|| (element, index * stride))
            }
        };
        part.ok_or_else(|| malformed("a constant index is out of bounds"))
    }

    /// The offset and the stride of the runtime-sized array that `shape` is or ends in.
    pub fn open_end(self, shape: Shape<'a>) -> Result<Option<(u32, u32)>> {
        Ok(match shape {
            Shape::Array { len: None, stride, .. } => Some((0, stride)),
            Shape::Struct { members: [.., last], .. } => {
                self.open_end(self.of(last.ty)?)?.map(|(offset, stride)| (last.offset + offset, stride))
            }
            _ => None,
        })
    }
}

impl Shape<'_> {
    /// The size in bytes. A runtime-sized array has none.
    pub fn size(self) -> u32 {
        match self {
            Self::Numbers(numbers) => numbers.lanes * u32::from(numbers.scalar.width),
            Self::Atomic(scalar) => scalar.width.into(),
            Self::Matrix { columns, column } => columns * padded_size(column),
            Self::Array { len, stride, .. } => len.unwrap_or(0) * stride,
            Self::Struct { span, .. } => span,
        }
    }

    /// The number of members or elements.
    pub fn part_count(self) -> u32 {
        match self {
            Self::Numbers(numbers) => numbers.lanes,
            Self::Atomic(_) => 0,
            Self::Matrix { columns, .. } => columns,
            Self::Array { len, .. } => len.unwrap_or(0),
            Self::Struct { members, .. } => members.len() as u32,
        }
    }

    /// The scalar or vector that it holds, unless it is a composite.
    pub fn numbers(self) -> Option<Numbers> {
        match self {
            Self::Numbers(numbers) => Some(numbers),
            Self::Atomic(scalar) => Some(Numbers::one(scalar)),
            _ => None,
        }
    }

    /// An array that has room for it, at an alignment that suits anything in it.
    pub fn cells(self) -> Cells {
        let align = self.size().min(MAX_ALIGN).next_power_of_two().max(4);
        Cells { ty: Type::I32.vector(align / 4), count: self.size().div_ceil(align), align }
    }

    /// The alignment of a global variable of this shape.
    pub fn align_in(self, space: AddressSpace) -> u32 {
        match space {
            AddressSpace::Private | AddressSpace::WorkGroup => self.cells().align,
            _ => MAX_ALIGN,
        }
    }
}

/// The alignment of buffers and large variables. No access gains from more.
pub const MAX_ALIGN: u32 = 16;

pub struct Cells {
    pub ty: Type,
    pub count: u32,
    pub align: u32,
}

fn padded_size(column: Numbers) -> u32 {
    column.lanes.next_power_of_two() * u32::from(column.scalar.width)
}
