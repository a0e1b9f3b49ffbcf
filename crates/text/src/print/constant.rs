//! Constants.

use std::fmt::{self, Display};

use wavelift_ir::{Aggregate, Constant, Function, Module, Symbol, Type, TypeKind, Value};

use super::{commas, name};

/// The address of `symbol` plus `offset` bytes.
pub(super) fn address(module: &Module, symbol: Symbol, offset: i64) -> impl Display {
    fmt::from_fn(move |f| {
        let (ty, name) = (module.symbol_type(symbol), name('@', module.symbol_name(symbol)));
        match offset {
            0 => name.fmt(f),
            _ => write!(f, "getelementptr (i8, {ty} {name}, {} {offset})", ty.index_type()),
        }
    })
}

/// Writes `value`, which is `constant` in `function`, without its type.
pub(super) fn write_constant(
    f: &mut fmt::Formatter<'_>,
    module: &Module,
    function: &Function,
    value: Value,
    constant: Constant,
) -> fmt::Result {
    let (ty, parts) = (function.ty(value), function.operands(value));
    let typed = |&part: &Value| {
        fmt::from_fn(move |f| {
            write!(f, "{} ", module.types.display(function.ty(part)))?;
            write_constant(f, module, function, part, function.constant(part).unwrap_or(Constant::Poison))
        })
    };
    match constant {
        Constant::Int(bits) if ty == Type::I1 => (bits != 0).fmt(f),
        Constant::Int(_) => function.as_signed(value).unwrap_or_default().fmt(f),
        Constant::WideInt => {
            f.write_str("u0x")?;
            parts
                .iter()
                .rev()
                .try_for_each(|&word| write!(f, "{:016X}", function.as_int(word).unwrap_or_default()))
        }
        Constant::Float(bits) => write_float(f, ty, bits),
        Constant::Null => f.write_str("null"),
        Constant::Zero => f.write_str("zeroinitializer"),
        Constant::Undef => f.write_str("undef"),
        Constant::Poison => f.write_str("poison"),
        Constant::Global(id, offset) => address(module, Symbol::Global(id), offset).fmt(f),
        Constant::Function(id) => address(module, Symbol::Function(id), 0).fmt(f),
        Constant::Aggregate => {
            let elements = commas(parts.iter().map(typed));
            match module.types.aggregate(ty) {
                Some(Aggregate::Array { .. }) => write!(f, "[{elements}]"),
                Some(Aggregate::Struct { packed: false, .. }) => write!(f, "{{ {elements} }}"),
                Some(Aggregate::Struct { packed: true, .. }) => write!(f, "<{{ {elements} }}>"),
                None if parts.iter().all(|&part| part == parts[0]) => {
                    write!(f, "splat ({})", typed(&parts[0]))
                }
                None => write!(f, "<{elements}>"),
            }
        }
    }
}

/// LLVM writes a `float` as the `double` of the same value.
fn write_float(f: &mut fmt::Formatter<'_>, ty: Type, bits: u64) -> fmt::Result {
    /// Multiples of 1/256 up to this size are short in decimal.
    const SHORT: f64 = 1e9;
    let double = match ty.kind() {
        TypeKind::F16 => return write!(f, "0xH{bits:04X}"),
        TypeKind::BF16 => return write!(f, "0xR{bits:04X}"),
        // A conversion would make a signalling NaN quiet.
        TypeKind::F32 if f32::from_bits(bits as u32).is_nan() => {
            bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
        }
        TypeKind::F32 => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => bits,
    };
    match f64::from_bits(double) {
        value if value.abs() < SHORT && (value * 256.0).fract() == 0.0 => write!(f, "{value:?}"),
        _ => write!(f, "0x{double:016X}"),
    }
}
