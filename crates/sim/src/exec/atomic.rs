//! What each atomic operation leaves in memory.

use wavelift_isa::{Opcode, Target};

use crate::alu::{max_number, min_number};
use crate::float::Format;
use crate::name::{Name, Number};
use crate::value::{Value, evaluate, low_mask};

/// From the value in memory and the instruction's two data.
#[derive(Clone, Copy)]
enum Update {
    Int(fn(i128, i128, i128) -> i128),
    Float(Format, fn(f64, f64, f64) -> f64),
}

/// An atomic operation on one type, or on a pair of it.
#[derive(Clone, Copy)]
pub(super) struct Atomic {
    update: Update,
    number: Number,
}

impl Atomic {
    pub fn find(opcode: Opcode, target: &Target) -> Option<Self> {
        let name = Name::of(opcode, target);
        let stem = name.stem.trim_start_matches("ATOMIC_").trim_start_matches("PK_").trim_end_matches("_RTN");
        Self::named(stem, name.result())
    }

    pub fn named(stem: &str, number: Number) -> Option<Self> {
        let update = match number {
            Number::Float(format) => Update::Float(
                format,
                match stem {
                    "ADD" => |old, data, _| old + data,
                    "MIN" => |old, data, _| min_number(old, data),
                    "MAX" => |old, data, _| max_number(old, data),
                    "CMPSWAP" | "CMPSTORE" => |old, new, expected| if old == expected { new } else { old },
                    _ => return None,
                },
            ),
            Number::Int { .. } => Update::Int(match stem {
                "SWAP" | "STOREXCHG" | "STOREXCHG_2ADDR" | "STOREXCHG_2ADDR_STRIDE64" => |_, data, _| data,
                "CMPSWAP" | "CMPSTORE" => |old, new, expected| if old == expected { new } else { old },
                "ADD" | "APPEND" => |old, data, _| old + data,
                "SUB" | "CONSUME" => |old, data, _| old - data,
                "RSUB" => |old, data, _| data - old,
                "CSUB" | "SUB_CLAMP" => |old, data, _| (old - data).max(0),
                "COND_SUB" => |old, data, _| if old >= data { old - data } else { old },
                "MIN" => |old, data, _| old.min(data),
                "MAX" => |old, data, _| old.max(data),
                "AND" => |old, data, _| old & data,
                "OR" => |old, data, _| old | data,
                "XOR" => |old, data, _| old ^ data,
                "MSKOR" => |old, mask, data| old & !mask | data,
                "INC" => |old, limit, _| if old >= limit { 0 } else { old + 1 },
                "DEC" => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
                _ => return None,
            }),
        };
        Some(Self { update, number })
    }

    /// The new value of `width` bits of memory, from the old one and the two data.
    pub fn apply(self, inputs: [Value; 3], width: u32) -> Value {
        let element = |bits: [u64; 3]| match self.update {
            Update::Float(format, update) => {
                let [old, first, second] = bits.map(|bits| self.number.real(bits));
                format.encode(update(old, first, second))
            }
            Update::Int(update) => {
                let [old, first, second] = bits.map(|bits| self.number.int(bits));
                update(old, first, second) as u64 & low_mask(width)
            }
        };
        let offsets = || (0..width).step_by(self.number.width() as usize);
        evaluate(inputs, width, |bits| {
            (offsets().map(|at| element(bits.map(|bits| bits >> at)) << at).sum(), false)
        })
        .0
    }
}
