//! Places in memory, and the values that move between them.
//!
//! A composite is never one IR value. It is a list of its parts, or a copy in memory that nothing changes. The
//! compiler turns such copies into registers unless they are indexed at run time.

use std::rc::Rc;

use naga::{AddressSpace, ScalarKind, StorageAccess};
use wavelift::{Atomicity, FunctionBuilder, IntCmp, MemoryOptions, Ordering, Result, Scope, Type, Value};

use crate::body::Body;
use crate::shape::{Numbers, Sequence, Shape};
use crate::{malformed, unsupported};

/// An array of more bytes than this is copied or cleared in a loop.
const UNROLLED_BYTES: u32 = 256;

/// More than any processor has for the stack of a work-item.
const STACK_BYTES: u32 = 2 << 20;

/// The result of an expression.
#[derive(Clone)]
pub enum Item<'a> {
    /// A scalar or a vector.
    Value(Value),
    /// A composite, by its parts.
    Parts(Rc<[Item<'a>]>),
    /// A composite of zeros.
    Zeros,
    /// A composite in memory that does not change.
    Held(Place<'a>),
    /// A pointer.
    Pointer(Place<'a>),
}

impl Item<'_> {
    pub fn value(&self) -> Result<Value> {
        match *self {
            Self::Value(value) => Ok(value),
            _ => Err(malformed("a scalar or a vector is needed")),
        }
    }

    pub fn of_values(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Parts(parts.into_iter().map(Self::Value).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub shape: Shape<'a>,
    pub space: AddressSpace,
    pub address: Value,
    /// What is known to divide the address, besides the width of a scalar.
    pub align: u32,
    /// Whether it lies in its buffer, if that is in doubt.
    pub inside: Option<Value>,
    /// The length of the runtime-sized array that it is or ends in.
    pub open_len: Option<Value>,
    pub is_volatile: bool,
}

impl<'a> Place<'a> {
    pub fn new(shape: Shape<'a>, space: AddressSpace, address: Value, align: u32) -> Self {
        Self { shape, space, address, align, inside: None, open_len: None, is_volatile: false }
    }

    fn never_changes(self) -> bool {
        !self.is_volatile && !self.space.access().contains(StorageAccess::STORE)
    }

    pub fn atomicity(self) -> Atomicity {
        let scope = if self.space == AddressSpace::WorkGroup { Scope::Workgroup } else { Scope::Agent };
        Atomicity::new(Ordering::Relaxed, scope)
    }

    fn access(self, numbers: Numbers) -> MemoryOptions {
        let options = MemoryOptions::new().align(self.align.max(numbers.scalar.width.into()));
        match self.shape {
            Shape::Atomic(_) => options.atomic(self.atomicity()),
            _ if self.is_volatile => options.volatile(),
            _ => options,
        }
    }

    /// The part that is `offset` bytes in, where `step` divides that offset.
    fn inner(self, f: &mut FunctionBuilder, shape: Shape<'a>, offset: Value, step: u32) -> Self {
        let align = 1 << (self.align | step).trailing_zeros();
        Self { shape, address: f.offset(self.address, offset), align, ..self }
    }
}

pub fn pointer_type(space: AddressSpace) -> Type {
    match space {
        AddressSpace::Function | AddressSpace::Private => Type::PRIVATE_PTR,
        AddressSpace::WorkGroup => Type::LOCAL_PTR,
        AddressSpace::Immediate => Type::CONSTANT_PTR,
        _ => Type::GLOBAL_PTR,
    }
}

/// Places.
impl<'a> Body<'a, '_> {
    /// A new place on the stack.
    pub fn slot(&mut self, shape: Shape<'a>) -> Result<Place<'a>> {
        if shape.size() > STACK_BYTES {
            return Err(unsupported(format_args!("private values of more than {STACK_BYTES} bytes")));
        }
        let cells = shape.cells();
        Ok(Place::new(shape, AddressSpace::Function, self.f.stack_slot(cells.ty, cells.count), cells.align))
    }

    /// A member or an element.
    pub fn place_of_part(&mut self, place: Place<'a>, index: u32) -> Result<Place<'a>> {
        if let Shape::Array { len: None, .. } = place.shape {
            let index = self.const_u32(index);
            return self.checked_element(place, index);
        }
        let (shape, step) = self.shapes.part(place.shape, index)?;
        let offset = self.const_u32(step);
        Ok(place.inner(&mut self.f, shape, offset, step))
    }

    /// The element at an index that may be out of bounds.
    pub fn checked_element(&mut self, mut place: Place<'a>, mut index: Value) -> Result<Place<'a>> {
        match (self.shapes.sequence(place.shape)?.len, place.open_len) {
            (Some(len), _) => index = self.clamp_index(index, len),
            (None, Some(len)) if self.unit.options.checks_bounds => {
                place.inside = Some(self.f.icmp(IntCmp::Ult, index, len));
            }
            _ => {}
        }
        self.element(place, index)
    }

    pub fn clamp_index(&mut self, index: Value, len: u32) -> Value {
        let last = self.const_u32(len - 1);
        if self.unit.options.checks_bounds { self.f.umin(index, last) } else { index }
    }

    fn element(&mut self, place: Place<'a>, index: Value) -> Result<Place<'a>> {
        let Sequence { element, stride, .. } = self.shapes.sequence(place.shape)?;
        let factor = self.const_u32(stride);
        let offset = self.f.mul(index, factor);
        Ok(place.inner(&mut self.f, element, offset, stride))
    }

    /// Builds `access` so that it runs only if `place` is in its buffer. It gives zeros of `types` if not.
    pub fn guarded<const N: usize>(
        &mut self,
        place: Place<'a>,
        types: [Type; N],
        access: impl FnOnce(&mut Self, Place<'a>) -> Result<[Value; N]>,
    ) -> Result<[Value; N]> {
        let Some(inside) = place.inside else { return access(self, place) };
        let results = types.map(|ty| {
            let zero = self.f.zero(ty);
            self.f.variable(zero)
        });
        let (then, after) = (self.f.new_block(), self.f.new_block());
        self.f.cond_br(inside, then, after);
        self.f.switch_to(then);
        for (result, value) in results.into_iter().zip(access(self, Place { inside: None, ..place })?) {
            self.f.set(result, value);
        }
        self.go_on(after, after);
        Ok(results.map(|result| self.f.get(result)))
    }
}

/// Values.
impl<'a> Body<'a, '_> {
    pub fn zero(&mut self, shape: Shape) -> Item<'a> {
        shape.numbers().map_or(Item::Zeros, |numbers| Item::Value(self.f.zero(numbers.ty())))
    }

    /// A member, an element or a lane.
    pub fn part(&mut self, item: &Item<'a>, shape: Shape<'a>, index: u32) -> Result<Item<'a>> {
        let (part, _) = self.shapes.part(shape, index)?;
        match *item {
            Item::Value(vector) => Ok(Item::Value(self.lane(vector, index))),
            Item::Parts(ref parts) => {
                parts.get(index as usize).cloned().ok_or_else(|| malformed("a composite lacks a part"))
            }
            Item::Zeros => Ok(self.zero(part)),
            Item::Held(place) | Item::Pointer(place) => {
                self.place_of_part(place, index).map(|place| self.view(place))
            }
        }
    }

    /// What is at `place`, which must not change while the result is in use.
    pub fn view(&mut self, place: Place<'a>) -> Item<'a> {
        let Some(numbers) = place.shape.numbers() else { return Item::Held(place) };
        let options = place.access(numbers);
        let options = if place.never_changes() { options.invariant() } else { options };
        let value = self.f.load_with(numbers.stored_ty(), place.address, options);
        let is_bool = numbers.scalar.kind == ScalarKind::Bool;
        Item::Value(if is_bool { self.f.trunc(value, numbers.ty()) } else { value })
    }

    pub fn load(&mut self, place: Place<'a>) -> Result<Item<'a>> {
        if let Some(numbers) = place.shape.numbers() {
            let [value] = self.guarded(place, [numbers.ty()], |b, place| Ok([b.view(place).value()?]))?;
            return Ok(Item::Value(value));
        }
        if place.never_changes() && place.inside.is_none() {
            return Ok(Item::Held(place));
        }
        let copy = self.slot(place.shape)?;
        if place.inside.is_some() {
            self.write(copy, &Item::Zeros)?;
        }
        self.guarded(place, [], |b, place| b.write(copy, &Item::Held(place)).map(|()| []))?;
        Ok(Item::Held(copy))
    }

    pub fn store(&mut self, place: Place<'a>, item: &Item<'a>) -> Result<()> {
        self.guarded(place, [], |b, place| b.write(place, item).map(|()| [])).map(drop)
    }

    /// A place on the stack that holds `item` and does not change.
    pub fn on_stack(&mut self, item: &Item<'a>, shape: Shape<'a>) -> Result<Place<'a>> {
        match *item {
            Item::Held(place) if place.space == AddressSpace::Function => Ok(place),
            _ => self.slot(shape).and_then(|slot| self.write(slot, item).map(|()| slot)),
        }
    }

    /// Writes part by part, because padding must stay as it is.
    fn write(&mut self, place: Place<'a>, item: &Item<'a>) -> Result<()> {
        if let Some(numbers) = place.shape.numbers() {
            let (value, is_bool) = (item.value()?, numbers.scalar.kind == ScalarKind::Bool);
            let value = if is_bool { self.f.zext(value, numbers.stored_ty()) } else { value };
            self.f.store_with(value, place.address, place.access(numbers));
            return Ok(());
        }
        match (place.shape, item) {
            (Shape::Array { len: Some(len @ 2..), .. }, Item::Zeros | Item::Held(_))
                if place.shape.size() > UNROLLED_BYTES =>
            {
                self.write_in_loop(place, item, len)
            }
            _ => (0..place.shape.part_count()).try_for_each(|index| {
                let (to, part) = (self.place_of_part(place, index)?, self.part(item, place.shape, index)?);
                self.write(to, &part)
            }),
        }
    }

    fn write_in_loop(&mut self, place: Place<'a>, item: &Item<'a>, len: u32) -> Result<()> {
        let [zero, one, len] = [0, 1, len].map(|number| self.const_u32(number));
        let (counter, turn, after) = (self.f.variable(zero), self.f.new_block(), self.f.new_block());
        self.go_on(turn, turn);
        let index = self.f.get(counter);
        let to = self.element(place, index)?;
        let part = match *item {
            Item::Held(from) => self.element(from, index).map(|from| self.view(from))?,
            _ => self.zero(to.shape),
        };
        self.write(to, &part)?;
        let next = self.f.add(index, one);
        self.f.set(counter, next);
        let more = self.f.icmp(IntCmp::Ult, next, len);
        self.f.cond_br(more, turn, after);
        self.f.switch_to(after);
        Ok(())
    }
}
