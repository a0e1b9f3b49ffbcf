//! Matrix multiplication, dot products and 8-bit floats.

use smallvec::{SmallVec, smallvec};

use super::{FunctionBuilder, Value};
use crate::{self as ir, Error, Intrinsic, Op, Result, Shape};

/// The format of the numbers that are packed in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NumberFormat {
    /// Signed 4-bit integers.
    I4,
    /// Unsigned 4-bit integers.
    U4,
    /// Signed 8-bit integers.
    I8,
    /// Unsigned 8-bit integers.
    U8,
    /// Signed 16-bit integers.
    I16,
    /// Unsigned 16-bit integers.
    U16,
    /// The processor's 8-bit floats with 4 bits of exponent.
    Fp8,
    /// The processor's 8-bit floats with 5 bits of exponent.
    Bf8,
    /// IEEE 754 binary16.
    F16,
    /// bfloat16.
    Bf16,
    /// IEEE 754 binary32.
    F32,
    /// binary32, multiplied with only 10 bits of fraction.
    Xf32,
    /// IEEE 754 binary64.
    F64,
}

impl NumberFormat {
    fn is_signed(self) -> bool {
        matches!(self, Self::I4 | Self::I8 | Self::I16)
    }

    fn is_8_bit_float(self) -> bool {
        matches!(self, Self::Fp8 | Self::Bf8)
    }

    /// The spelling in the names of LLVM's intrinsics.
    fn word(self) -> String {
        format!("{self:?}").to_ascii_lowercase()
    }
}

/// A matrix multiplication `a × b + c` that the lanes of a wave do together.
///
/// Each lane holds a part of each matrix, laid out as the processor's manual says. The result has the type
/// of `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixOp {
    shape: [u32; 3],
    formats: [NumberFormat; 2],
    clamp: bool,
    /// `cbsz`, `abid` and `blgp`.
    broadcast: [u32; 3],
}

impl MatrixOp {
    /// The product of an `m` × `k` and a `k` × `n` matrix, both of `format`.
    pub const fn new(m: u32, n: u32, k: u32, format: NumberFormat) -> Self {
        Self { shape: [m, n, k], formats: [format; 2], clamp: false, broadcast: [0; 3] }
    }

    /// Gives `b` another format than `a`: the other sign, or the other 8-bit float.
    #[must_use]
    pub const fn b_format(self, format: NumberFormat) -> Self {
        Self { formats: [self.formats[0], format], ..self }
    }

    /// Makes an integer WMMA saturate, and not wrap.
    #[must_use]
    pub const fn clamp(self) -> Self {
        Self { clamp: true, ..self }
    }

    /// Sets the `cbsz`, `abid` and `blgp` fields of an MFMA, which share parts of `a` and `b` among lanes.
    #[must_use]
    pub const fn broadcast(self, cbsz: u32, abid: u32, blgp: u32) -> Self {
        Self { broadcast: [cbsz, abid, blgp], ..self }
    }

    /// The intrinsic of `family` for this shape, with results of type `result`, and this name for its inputs.
    fn find(self, family: &str, result: ir::Type, inputs: &str) -> Option<Intrinsic> {
        let [m, n, k] = self.shape;
        let kind = if result.is_int() {
            "i"
        } else if result.element() == ir::Type::BF16 {
            "bf"
        } else {
            "f"
        };
        Intrinsic::from_name(&format!(
            "llvm.amdgcn.{family}.{kind}{}.{m}x{n}x{k}{inputs}",
            result.element_bits()
        ))
    }

    fn missing(self, a: ir::Type, c: ir::Type) -> Error {
        let ([m, n, k], [first, second]) = (self.shape, self.formats);
        Error::invalid(format!(
            "no {m}x{n}x{k} operation with these options multiplies {first:?} in `{a}` by {second:?} into `{c}`"
        ))
    }
}

/// Matrix cores, dot products and 8-bit floats. A processor that lacks an operation refuses it when the
/// module is compiled. A packed operand may have any type of the right width.
impl FunctionBuilder<'_> {
    /// A matrix multiplication of RDNA3 and later. RDNA3 keeps 16-bit results in the even lanes of `c`.
    pub fn wmma(&mut self, op: MatrixOp, a: Value, b: Value, c: Value) -> Value {
        self.make("wmma", |f| f.wave_product(op, f.values([a, b, c])?, None))
    }

    /// The same from RDNA4 on, where `a` holds only two of every four elements of a row. For each of those, two
    /// bits of the integer `places` say which of the four it is.
    pub fn sparse_wmma(&mut self, op: MatrixOp, a: Value, b: Value, c: Value, places: Value) -> Value {
        self.make("sparse_wmma", |f| f.wave_product(op, f.values([a, b, c])?, Some(f.value(places)?)))
    }

    fn wave_product(
        &mut self,
        op: MatrixOp,
        [a, b, c]: [ir::Value; 3],
        places: Option<ir::Value>,
    ) -> Result<ir::Value> {
        use NumberFormat::*;
        let (input, result) = (self.function.ty(a), self.function.ty(c));
        let (inputs, lane) = match op.formats {
            [F16, F16] => (".f16".to_owned(), ir::Type::F16),
            [Bf16, Bf16] => (".bf16".to_owned(), ir::Type::I16),
            [I8 | U8, I8 | U8] => (".iu8".to_owned(), ir::Type::I32),
            [I4 | U4, I4 | U4] => (".iu4".to_owned(), ir::Type::I32),
            [a, b] => (format!(".{}.{}", a.word(), b.word()), ir::Type::I32),
        };
        let options_suit = op.broadcast == [0; 3] && (result.is_int() || !op.clamp);
        let intrinsic = op.find(if places.is_some() { "swmmac" } else { "wmma" }, result, &inputs);
        let intrinsic = intrinsic.filter(|_| options_suit && result.is_vector());
        let intrinsic = intrinsic.ok_or_else(|| op.missing(input, result))?;

        let mut pack = |value| match self.function.ty(value).bits() / lane.bits() {
            0 | 1 => self.repack(value, lane),
            lanes => self.repack(value, lane.try_vector(lanes.into())?),
        };
        let sums =
            if result.element() == ir::Type::BF16 { result.with_element(ir::Type::I16) } else { result };
        let (a, b, c) = (pack(a)?, pack(b)?, self.repack(c, sums)?);
        let [a_signed, b_signed, clamp] = [op.formats[0].is_signed(), op.formats[1].is_signed(), op.clamp]
            .map(|flag| self.function.const_bool(flag));
        let mut arguments: SmallVec<[_; 7]> =
            if result.is_int() { smallvec![a_signed, a, b_signed, b, c] } else { smallvec![a, b, c] };
        arguments.extend(places);
        // A float product's last flag chooses the high halves, and `clamp` is false for it.
        arguments.extend((arguments.len() < intrinsic.info().params.len()).then_some(clamp));
        let product = self.intrinsic(intrinsic, sums, &arguments)?;
        self.repack(product, result)
    }

    /// A matrix multiplication of CDNA.
    pub fn mfma(&mut self, op: MatrixOp, a: Value, b: Value, c: Value) -> Value {
        self.make("mfma", |f| {
            let [a, b, c] = f.values([a, b, c])?;
            let (intrinsic, [cbsz, abid, blgp]) = f.core_product("mfma", op, a, c)?;
            f.packed_intrinsic(intrinsic, &[a, b, c, cbsz, abid, blgp], &[0, 1])
        })
    }

    /// The same from CDNA3 on, where `a` is as in [`sparse_wmma`](Self::sparse_wmma). If the `i32` `places` has
    /// room for several sets, `abid` chooses one.
    pub fn sparse_mfma(&mut self, op: MatrixOp, a: Value, b: Value, c: Value, places: Value) -> Value {
        self.make("sparse_mfma", |f| {
            let [a, b, c, places] = f.values([a, b, c, places])?;
            let (intrinsic, [cbsz, abid, _]) = f.core_product("smfmac", op, a, c)?;
            if op.broadcast[2] != 0 {
                return Err(Error::invalid("a sparse product has no `blgp`"));
            }
            f.packed_intrinsic(intrinsic, &[a, b, c, places, cbsz, abid], &[0, 1])
        })
    }

    /// The intrinsic of `family`, and the constants for its broadcasts.
    fn core_product(
        &mut self,
        family: &str,
        op: MatrixOp,
        a: ir::Value,
        c: ir::Value,
    ) -> Result<(Intrinsic, [ir::Value; 3])> {
        let (input, result) = (self.function.ty(a), self.function.ty(c));
        let inputs = match op.formats {
            [a, b] if a == b && !a.is_8_bit_float() => a.word(),
            [a, b] => format!("{}.{}", a.word(), b.word()),
        };
        // Generations spell the same inputs differently, and differ in how many a lane holds.
        let spellings = [format!(".{inputs}"), format!("{inputs}.1k"), inputs];
        let takes_input = |intrinsic: &Intrinsic| matches!(intrinsic.info().params[0], Shape::Is(ty) if ty.bits() == input.bits());
        let intrinsic =
            spellings.iter().filter_map(|inputs| op.find(family, result, inputs)).find(takes_input);
        let intrinsic = intrinsic.filter(|_| !op.clamp).ok_or_else(|| op.missing(input, result))?;
        let [cbsz, abid, blgp] = op.broadcast;
        if cbsz > 7 || abid > 15 || blgp > 7 {
            return Err(Error::invalid("`cbsz` and `blgp` must be below 8, and `abid` below 16"));
        }
        Ok((intrinsic, op.broadcast.map(|field| self.immediate(field))))
    }

    /// `c` plus the dot product of the numbers packed in the 32 bits of `a` and of `b`, in these `formats`.
    ///
    /// With `clamp`, an integer sum saturates, and an `f32` sum of 16-bit floats is kept within 0 and 1.
    pub fn dot(&mut self, formats: [NumberFormat; 2], a: Value, b: Value, c: Value, clamp: bool) -> Value {
        use NumberFormat::*;
        self.make("dot", |f| {
            let [a, b, c] = f.values([a, b, c])?;
            let missing = || {
                let ([first, second], sum) = (formats, if clamp { "clamped sum" } else { "sum" });
                Error::invalid(format!("no dot product of {first:?} and {second:?} has such a {sum}"))
            };
            let intrinsic = match (formats, f.function.ty(c)) {
                ([F16, F16], ir::Type::F16) => Intrinsic::FDot2F16F16,
                ([F16, F16], _) => Intrinsic::FDot2,
                ([Bf16, Bf16], ir::Type::BF16) => Intrinsic::FDot2Bf16Bf16,
                ([Bf16, Bf16], _) => Intrinsic::FDot2F32Bf16,
                ([I16, I16], _) => Intrinsic::SDot2,
                ([U16, U16], _) => Intrinsic::UDot2,
                ([I8, I8], _) => Intrinsic::SDot4,
                ([U8, U8], _) => Intrinsic::UDot4,
                ([I8, U8] | [U8, I8], _) => Intrinsic::SuDot4,
                ([I4, I4], _) => Intrinsic::SDot8,
                ([U4, U4], _) => Intrinsic::UDot8,
                ([I4, U4] | [U4, I4], _) => Intrinsic::SuDot8,
                ([Fp8, Fp8], _) => Intrinsic::Dot4F32Fp8Fp8,
                ([Fp8, Bf8], _) => Intrinsic::Dot4F32Fp8Bf8,
                ([Bf8, Fp8], _) => Intrinsic::Dot4F32Bf8Fp8,
                ([Bf8, Bf8], _) => Intrinsic::Dot4F32Bf8Bf8,
                _ => return Err(missing()),
            };
            let [a_signed, b_signed, clamps] = [formats[0].is_signed(), formats[1].is_signed(), clamp]
                .map(|flag| f.function.const_bool(flag));
            match intrinsic.info().params.len() {
                6 => f.packed_intrinsic(intrinsic, &[a_signed, a, b_signed, b, c, clamps], &[1, 3]),
                4 => f.packed_intrinsic(intrinsic, &[a, b, c, clamps], &[0, 1]),
                _ if clamp => Err(missing()),
                _ => f.packed_intrinsic(intrinsic, &[a, b, c], &[0, 1]),
            }
        })
    }

    /// The 8-bit float in byte `byte` (0 to 3) of `word`, as an `f32`.
    pub fn unpack_float8(&mut self, format: NumberFormat, word: Value, byte: u32) -> Value {
        self.float8("unpack_float8", format, [Intrinsic::CvtF32Fp8, Intrinsic::CvtF32Bf8], &[word], byte)
    }

    /// The two 8-bit floats in half `half` (0 or 1) of `word`, as a vector of `f32`.
    pub fn unpack_float8_pair(&mut self, format: NumberFormat, word: Value, half: u32) -> Value {
        self.float8(
            "unpack_float8_pair",
            format,
            [Intrinsic::CvtPkF32Fp8, Intrinsic::CvtPkF32Bf8],
            &[word],
            half,
        )
    }

    /// `word` as an `i32`, with the `f32` values `a` and `b` rounded to 8 bits in half `half` (0 or 1).
    pub fn pack_float8_pair(
        &mut self,
        format: NumberFormat,
        a: Value,
        b: Value,
        word: Value,
        half: u32,
    ) -> Value {
        self.float8(
            "pack_float8_pair",
            format,
            [Intrinsic::CvtPkFp8F32, Intrinsic::CvtPkBf8F32],
            &[a, b, word],
            half,
        )
    }

    /// `word` as an `i32`, with the `f32` `a` in byte `byte` (0 to 3), rounded up or down by the `i32` `random`.
    pub fn pack_float8_stochastic(
        &mut self,
        format: NumberFormat,
        a: Value,
        random: Value,
        word: Value,
        byte: u32,
    ) -> Value {
        let intrinsics = [Intrinsic::CvtSrFp8F32, Intrinsic::CvtSrBf8F32];
        self.float8("pack_float8_stochastic", format, intrinsics, &[a, random, word], byte)
    }

    /// A conversion whose last operands are the packed word and the `part` of it to use.
    fn float8(
        &mut self,
        name: &str,
        format: NumberFormat,
        [fp8, bf8]: [Intrinsic; 2],
        operands: &[Value],
        part: u32,
    ) -> Value {
        self.make(name, |f| {
            let intrinsic = match format {
                NumberFormat::Fp8 => fp8,
                NumberFormat::Bf8 => bf8,
                _ => return Err(Error::invalid(format!("{format:?} is not an 8-bit float"))),
            };
            let in_halves = intrinsic.info().params.last() == Some(&Shape::Immediate(ir::Type::I1));
            let (ty, parts) = if in_halves { (ir::Type::I1, 2) } else { (ir::Type::I32, 4) };
            if part >= parts {
                return Err(Error::invalid(format!("a word has no part {part}, only 0 to {}", parts - 1)));
            }
            let mut arguments = f.all_values(operands)?;
            arguments.push(f.function.const_int(ty, part.into()));
            f.packed_intrinsic(intrinsic, &arguments, &[operands.len() - 1])
        })
    }

    fn repack(&mut self, value: ir::Value, ty: ir::Type) -> Result<ir::Value> {
        self.convert(Op::Bitcast, value, ty)
    }

    /// Calls an intrinsic that is not overloaded, giving the arguments at `packed` the types that it takes.
    fn packed_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ir::Value],
        packed: &[usize],
    ) -> Result<ir::Value> {
        let (info, mut arguments) = (intrinsic.info(), SmallVec::<[_; 6]>::from_slice(arguments));
        let fixed = |shape| if let Shape::Is(ty) = shape { ty } else { ir::Type::VOID };
        for &index in packed {
            arguments[index] = self.repack(arguments[index], fixed(info.params[index]))?;
        }
        self.intrinsic(intrinsic, fixed(info.result), &arguments)
    }
}
