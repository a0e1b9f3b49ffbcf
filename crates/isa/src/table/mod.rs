//! The instruction table: one row for each operation, in a file for each family.
//!
//! ```text
//! V_SUB_NC_U32 = valu(B32, &[B32, B32]), CLAMP, Vop2 { 9: 0x35 as "v_sub_u32", 10..=12: 0x26 };
//! ```
//!
//! A row gives the name, then after `/` any other mnemonic before gfx11, the operands (see [`shapes`]), any
//! [`Flags`](crate::Flags), the format, and the opcode number for each range of generations. A number can be
//! followed by `in` another format, `as` another mnemonic, and `if` the features that it needs. A
//! processor fits at most one entry, and lacks the operation if it fits none.
//!
//! After adding a row, record the assembler's bytes for it:
//! `REFRESH=1 cargo test -p wavelift-isa -- --ignored`.

mod shapes;

use crate::{Encoding, Features, Info, Target};

/// Defines `ROWS`, and a macro named after the family that hands the rows' names to `opcodes!`.
macro_rules! rows {
    (
        $family:ident:
        $($name:ident $(/ $old:literal)? = $shape:expr, $($word:ident)|+ $(, $format:ident)? {$(
            $first:literal $(..= $last:literal)?: $number:literal $(in $other_format:ident)?
            $(as $mnemonic:literal)? $(if $($feature:ident)&+)?
        ),+};)*
    ) => {
        pub(super) const ROWS: &[crate::Info] = &[$({
            const WORDS: (crate::Flags, crate::Format) = flags_and_format!($($word)+ $(, $format)?);
            const ENCODINGS: &[crate::Encoding] = &[$(crate::Encoding {
                requires: crate::Features::generations($first, last!($first $(, $last)?))
                    $($(.union(crate::Features::$feature))+)?,
                format: last!(WORDS.1 $(, crate::Format::$other_format)?),
                number: $number,
                mnemonic: last!(None $(, Some($mnemonic))?),
            }),+];
            let old_mnemonic = last!(None $(, Some($old))?);
            $shape.with(WORDS.0)
                .finish(crate::Opcode::$name, stringify!($name), old_mnemonic, WORDS.1, ENCODINGS)
        }),*];

        macro_rules! $family {
            ($names:tt $families:tt) => { opcodes! { $names [$($name)*] $families } };
        }
    };
}

/// Reads the part of a row that is a format, or flags and a format.
macro_rules! flags_and_format {
    ($format:ident) => {
        (crate::Flags::empty(), crate::Format::$format)
    };
    ($($flag:ident)+, $format:ident) => {
        (crate::Flags::empty()$(.union(crate::Flags::$flag))+, crate::Format::$format)
    };
}

/// A default, or the value that overrides it.
macro_rules! last {
    ($default:expr) => {
        $default
    };
    ($default:expr, $value:expr) => {
        $value
    };
}

/// Gathers the names of each family in turn, then defines the enum.
macro_rules! opcodes {
    ([$($name:ident)*] [$($new:ident)*] [$family:ident $($rest:ident)*]) => {
        $family! { [$($name)* $($new)*] [$($rest)*] }
    };
    ([$($name:ident)*] [$($new:ident)*] []) => {
        opcodes! { $($name)* $($new)* }
    };
    ($($name:ident)*) => {
        /// An operation, whatever its mnemonic, number and form on a given processor. The name is the
        /// mnemonic on gfx11, or else on the newest processor that has it.
        #[allow(missing_docs, non_camel_case_types)]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Opcode {
            $($name),*
        }

        impl Opcode {
            /// Every operation, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The operation with this discriminant.
            // Unlike a look into `ALL`, this comes down to one comparison.
            pub const fn from_index(index: u16) -> Option<Self> {
                $(const $name: u16 = Opcode::$name as u16;)*
                match index {
                    $($name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

macro_rules! families {
    ($($family:ident)*) => {
        opcodes! { [] [] [$($family)*] }

        const FAMILIES: &[&[Info]] = &[$($family::ROWS),*];
    };
}

#[macro_use]
mod buffer;
#[macro_use]
mod compare;
#[macro_use]
mod compare_exec;
#[macro_use]
mod control;
#[macro_use]
mod flat;
#[macro_use]
mod formatted;
#[macro_use]
mod global;
#[macro_use]
mod graphics;
#[macro_use]
mod image;
#[macro_use]
mod lds;
#[macro_use]
mod matrix;
#[macro_use]
mod packed;
#[macro_use]
mod sample;
#[macro_use]
mod scalar;
#[macro_use]
mod scalar_float;
#[macro_use]
mod scalar_memory;
#[macro_use]
mod scratch;
#[macro_use]
mod sparse;
#[macro_use]
mod transfer;
#[macro_use]
mod vector_float;
#[macro_use]
mod vector_integer;

families! {
    scalar scalar_float control scalar_memory vector_integer vector_float compare compare_exec
    packed matrix sparse lds flat global scratch buffer transfer formatted image sample graphics
}

static INFOS: [Info; Opcode::COUNT] = {
    let mut infos = [FAMILIES[0][0]; Opcode::COUNT];
    let (mut family, mut start) = (0, 0);
    while family < FAMILIES.len() {
        let rows = FAMILIES[family];
        infos.split_at_mut(start).1.split_at_mut(rows.len()).0.copy_from_slice(rows);
        start += rows.len();
        family += 1;
    }
    infos
};

impl Opcode {
    /// The number of operations.
    pub const COUNT: usize = Self::ALL.len();

    /// The description of the operation.
    #[inline]
    pub const fn info(self) -> &'static Info {
        &INFOS[self as usize]
    }

    /// The name of the variant.
    pub const fn name(self) -> &'static str {
        self.info().name
    }

    /// Searches for the operation with this [name](Self::name), in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|opcode| opcode.name().eq_ignore_ascii_case(name))
    }

    /// The comparison that puts the result of this one in EXEC.
    pub fn into_exec(self) -> Option<Self> {
        // The two families have their rows in the same order.
        let (to_mask, to_exec) = (Self::V_CMP_F_F16 as u16, Self::V_CMPX_F_F16 as u16);
        Self::from_index(self as u16 + (to_exec - to_mask))
            .filter(|_| (to_mask..to_exec).contains(&(self as u16)))
    }

    /// How the target encodes the operation, if it has it.
    #[inline]
    pub fn encoding(self, target: &Target) -> Option<&'static Encoding> {
        // Newest first, because most compilation is for new processors. Entries do not overlap.
        self.info().encodings.iter().rev().find(|encoding| target.has(encoding.requires))
    }

    /// Appends the target's mnemonic, without a suffix for the form.
    pub fn write_mnemonic(self, target: &Target, out: &mut String) {
        let old = self.info().old_mnemonic.filter(|_| target.has(Features::BEFORE_GFX11));
        let name = self.name().strip_suffix("_RTN").unwrap_or(self.name());
        let start = out.len();
        out.push_str(self.encoding(target).and_then(|encoding| encoding.mnemonic).or(old).unwrap_or(name));
        out[start..].make_ascii_lowercase();
    }
}

impl std::fmt::Debug for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name().to_ascii_lowercase())
    }
}
