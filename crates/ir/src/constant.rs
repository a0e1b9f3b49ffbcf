//! Constants, which each function interns: two are equal exactly if their [`Value`]s are.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use crate::{Flags, FuncId, Function, GlobalId, Op, Type, Types, Value};

/// What a constant is. Each has one form only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer of up to 64 bits, widened with zeros.
    Int(u64),
    /// An integer of more than 64 bits. Its operands are its `i64` words, lowest first.
    WideInt,
    /// The bits of a float.
    Float(u64),
    /// The pointer whose bits are all zero.
    Null,
    /// A vector, struct or array whose bits are all zero.
    Zero,
    /// Any value, perhaps another at each use.
    Undef,
    /// The result of an operation that broke a promise.
    Poison,
    /// The address of a global variable, in its own address space, plus a byte offset.
    Global(GlobalId, i64),
    /// The address of a function.
    Function(FuncId),
    /// Any other vector, struct or array. Its operands are its elements.
    Aggregate,
}

/// As many as a small function has.
const USUAL_NUMBERS: usize = 28;

/// The constants of one function.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConstantPool {
    constants: Vec<Constant>,
    /// The scalar integers and floats, which most constants are, by their bits.
    numbers: HashTable<Number>,
    /// Each other constant with its hash, so that the table can grow without looking at the function.
    index: HashTable<(u32, Value)>,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Copy, Debug)]
struct Number {
    bits: u64,
    ty: Type,
    value: Value,
}

impl Number {
    fn hash(&self, hasher: &DefaultHashBuilder) -> u64 {
        hasher.hash_one((self.bits, self.ty))
    }
}

impl ConstantPool {
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.constants.clone_from(&source.constants);
        self.numbers.clone_from(&source.numbers);
        self.index.clone_from(&source.index);
        self.hasher.clone_from(&source.hasher);
    }
}

/// The table looks at both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// `value` cut to its low `bits` bits.
fn truncate(value: u64, bits: u32) -> u64 {
    if bits >= 64 { value } else { value & ((1 << bits) - 1) }
}

impl Function {
    /// Every constant that was ever made.
    pub fn constants(&self) -> impl Iterator<Item = Constant> {
        self.constants.constants.iter().copied()
    }

    /// The value of every constant that was ever made, in no fixed order.
    pub fn constant_values(&self) -> impl Iterator<Item = Value> {
        let numbers = self.constants.numbers.iter().map(|number| number.value);
        numbers.chain(self.constants.index.iter().map(|&(_, value)| value))
    }

    /// The value for `constant`, which must be in its one form. The `const_*` methods see to that.
    pub fn intern(&mut self, ty: Type, constant: Constant, operands: &[Value]) -> Value {
        if let Constant::Int(bits) | Constant::Float(bits) = constant {
            return self.number(ty, bits);
        }
        let hash = self.constants.hasher.hash_one((ty, constant, operands)) as u32;
        let same = |&(_, value): &(u32, Value)| {
            self.ty(value) == ty && self.constant(value) == Some(constant) && self.operands(value) == operands
        };
        if let Some(&(_, value)) = self.constants.index.find(spread(hash), same) {
            return value;
        }
        let value = self.add_constant(ty, constant, operands);
        self.constants.index.insert_unique(spread(hash), (hash, value), |&(hash, _)| spread(hash));
        value
    }

    /// The scalar of up to 64 `bits` of the integer or float type `ty`.
    #[inline]
    pub fn number(&mut self, ty: Type, bits: u64) -> Value {
        debug_assert!(bits.unbounded_shr(ty.bits()) == 0, "one number would have two values");
        let hash = self.constants.hasher.hash_one((bits, ty));
        match self.constants.numbers.find(hash, |known| known.bits == bits && known.ty == ty) {
            Some(known) => known.value,
            None => self.add_number(hash, ty, bits),
        }
    }

    #[inline(never)]
    fn add_number(&mut self, hash: u64, ty: Type, bits: u64) -> Value {
        debug_assert!((ty.is_int() || ty.is_float()) && !ty.is_vector() && ty.bits() <= 64);
        let ConstantPool { constants, numbers, hasher, .. } = &mut self.constants;
        if numbers.is_empty() {
            constants.reserve(USUAL_NUMBERS);
            numbers.reserve(USUAL_NUMBERS, |known| known.hash(hasher));
        }
        let constant = if ty.is_float() { Constant::Float(bits) } else { Constant::Int(bits) };
        let value = self.add_constant(ty, constant, &[]);
        let ConstantPool { numbers, hasher, .. } = &mut self.constants;
        numbers.insert_unique(hash, Number { bits, ty, value }, |known| known.hash(hasher));
        value
    }

    #[inline]
    fn add_constant(&mut self, ty: Type, constant: Constant, operands: &[Value]) -> Value {
        let op = Op::Const(self.constants.constants.len() as u32);
        self.constants.constants.push(constant);
        self.create(op, ty, Flags::empty(), operands)
    }

    /// The integer `value`, truncated or widened with zeros to `ty`, in every lane if `ty` is a vector.
    pub fn const_int(&mut self, ty: Type, value: u64) -> Value {
        if ty.is_vector() || ty.element_bits() > 64 {
            return self.const_words(ty, &[value], 0);
        }
        self.number(ty, truncate(value, ty.element_bits()))
    }

    /// As [`Self::const_int`], but widened with the sign.
    pub fn const_signed(&mut self, ty: Type, value: i64) -> Value {
        if ty.element_bits() > 64 {
            return self.const_words(ty, &[value as u64], (value >> 63) as u64);
        }
        self.const_int(ty, value as u64)
    }

    /// The integer made of `words`, lowest first, and above them as many copies of `fill` as `ty` needs.
    #[inline(never)]
    pub fn const_words(&mut self, ty: Type, words: &[u64], fill: u64) -> Value {
        let bits = ty.element_bits();
        let word = |index: u32| truncate(*words.get(index as usize).unwrap_or(&fill), bits - 64 * index);
        let scalar = if bits <= 64 {
            self.number(ty.element(), word(0))
        } else {
            let parts: SmallVec<[Value; 4]> =
                (0..bits.div_ceil(64)).map(|index| self.const_int(Type::I64, word(index))).collect();
            self.intern(ty.element(), Constant::WideInt, &parts)
        };
        self.const_splat(ty, scalar)
    }

    /// The `i1` constant `value`.
    pub fn const_bool(&mut self, value: bool) -> Value {
        self.const_int(Type::I1, value.into())
    }

    /// The float with these `bits`, in every lane if `ty` is a vector.
    pub fn const_float(&mut self, ty: Type, bits: u64) -> Value {
        let scalar = self.number(ty.element(), bits);
        self.const_splat(ty, scalar)
    }

    /// The constant of any type whose bits are all zero.
    pub fn const_zero(&mut self, ty: Type) -> Value {
        match ty {
            _ if ty.is_vector() || !ty.is_primitive() => self.intern(ty, Constant::Zero, &[]),
            _ if ty.is_int() => self.const_int(ty, 0),
            _ if ty.is_float() => self.const_float(ty, 0),
            _ => self.intern(ty, Constant::Null, &[]),
        }
    }

    /// `undef`.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(ty, Constant::Undef, &[])
    }

    /// `poison`.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern(ty, Constant::Poison, &[])
    }

    /// The constant `scalar` in every lane of `ty`, or `scalar` itself if `ty` is not a vector.
    pub fn const_splat(&mut self, ty: Type, scalar: Value) -> Value {
        if !ty.is_vector() {
            return scalar;
        }
        self.const_aggregate(ty, &SmallVec::<[Value; 16]>::from_elem(scalar, ty.lanes() as usize))
    }

    /// The vector, struct or array of the constants `elements`.
    pub fn const_aggregate(&mut self, ty: Type, elements: &[Value]) -> Value {
        let all = |constant| elements.iter().all(|&element| self.constant(element) == Some(constant));
        if elements.iter().all(|&element| self.is_zero(element)) {
            self.intern(ty, Constant::Zero, &[])
        } else if all(Constant::Poison) {
            self.poison(ty)
        } else if all(Constant::Undef) {
            self.undef(ty)
        } else {
            self.intern(ty, Constant::Aggregate, elements)
        }
    }

    /// The copy in this function of `constant`, which belongs to `source`.
    pub fn import_constant(&mut self, source: &Function, value: Value, constant: Constant) -> Value {
        // The recursion is as deep as the constant's type, which `Types::MAX_DEPTH` limits.
        let operands: SmallVec<[Value; 16]> = (source.operands(value).iter())
            .filter_map(|&part| Some(self.import_constant(source, part, source.constant(part)?)))
            .collect();
        self.intern(source.ty(value), constant, &operands)
    }

    /// What `value` is, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Constant> {
        match self.op(value) {
            Op::Const(index) => Some(self.constants.constants[index as usize]),
            _ => None,
        }
    }

    /// Whether `value` is a constant.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Const(_))
    }

    /// A scalar integer constant of up to 64 bits, widened with zeros.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<u64> {
        match self.constant(value)? {
            Constant::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// A scalar integer constant of up to 64 bits, widened with its sign.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.as_int(value)?;
        let unused = 64 - self.ty(value).bits();
        Some((bits << unused) as i64 >> unused)
    }

    /// Whether `value` is a constant whose bits are all zero.
    pub fn is_zero(&self, value: Value) -> bool {
        match self.constant(value) {
            Some(Constant::Int(0) | Constant::Float(0) | Constant::Null | Constant::Zero) => true,
            Some(Constant::WideInt) => self.operands(value).iter().all(|&word| self.as_int(word) == Some(0)),
            _ => false,
        }
    }

    /// Whether `value` is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// Lane or member `index` of `value`, if that is a constant vector, struct or array that has it.
    pub fn const_element(&mut self, types: &Types, value: Value, index: u32) -> Option<Value> {
        let ty = self.ty(value);
        let element = if ty.is_vector() {
            (index < ty.lanes()).then_some(ty.element())?
        } else {
            types.member(ty, index.into())?.0
        };
        match self.constant(value)? {
            Constant::Aggregate => Some(self.operand(value, index as usize)),
            Constant::Zero => Some(self.const_zero(element)),
            undefined => Some(self.intern(element, undefined, &[])),
        }
    }

    /// For each lane of an [`Op::ShuffleVector`], the lane that it takes from the two operands laid end to
    /// end, or `None` if it is poison.
    pub fn shuffle_mask(&self, shuffle: Value) -> impl ExactSizeIterator<Item = Option<u32>> + Clone {
        let mask = self.operand(shuffle, 2);
        (0..self.ty(mask).lanes() as usize).map(move |lane| match self.constant(mask)? {
            Constant::Zero => Some(0),
            Constant::Aggregate => self.as_int(self.operand(mask, lane)).map(|source| source as u32),
            _ => None,
        })
    }
}
