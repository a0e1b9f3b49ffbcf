//! Divides slots into variables.
//!
//! Accesses that overlap, directly or through others, form a cluster. If they all cover the same bytes, the
//! cluster is one variable. Otherwise it is cut into equal pieces, and a wide access is a vector of them.

use wavelift_flow::refill;
use wavelift_ir::{Type, Types};

use super::slots::{Access, Slots, WIDEST_ACCESS};

/// How a slot is accessed.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Never,
    Always { offset: u32, ty: Type, variable: u32 },
    Mixed,
}

#[derive(Default)]
pub(super) struct Variables {
    /// The type of each variable.
    pub types: Vec<Type>,
    usages: Vec<Usage>,
    /// The accesses to slots of mixed use.
    mixed: Vec<usize>,
}

/// Whether an access of this type may share its bytes with one of another.
pub(super) fn is_convertible(types: &Types, ty: Type) -> bool {
    let bits = ty.element_bits();
    types.store_size(ty) <= WIDEST_ACCESS
        && (bits.is_multiple_of(8) || !ty.is_vector())
        && (bits <= 64 || !ty.is_pointer())
}

impl Variables {
    /// Gives each access its variables, and forgets the accesses to slots that stay in memory.
    pub fn assign(&mut self, slots: &mut Slots, types: &Types) {
        let Slots { slots, accesses, .. } = slots;
        self.types.clear();
        refill(&mut self.usages, slots.len(), Usage::Never);
        for access in accesses.iter_mut().filter(|access| !slots[access.slot].escapes) {
            let usage = &mut self.usages[access.slot];
            if *usage == Usage::Never {
                *usage =
                    Usage::Always { offset: access.offset, ty: access.ty, variable: self.types.len() as u32 };
                self.types.push(access.ty);
            }
            match *usage {
                Usage::Always { offset, ty, variable } if (offset, ty) == (access.offset, access.ty) => {
                    access.variables = variable..variable + 1;
                }
                _ => *usage = Usage::Mixed,
            }
        }

        let mut mixed = std::mem::take(&mut self.mixed);
        mixed.clear();
        mixed.extend((0..accesses.len()).filter(|&index| self.usages[accesses[index].slot] == Usage::Mixed));
        mixed.sort_unstable_by_key(|&index| (accesses[index].slot, accesses[index].offset, index));
        let mut rest = &mixed[..];
        while let Some(&first) = rest.first() {
            let (slot, mut end) = (accesses[first].slot, accesses[first].offset + 1);
            let overlapping = rest.iter().map(|&index| &accesses[index]).take_while(|access| {
                let overlaps = access.slot == slot && access.offset < end;
                if overlaps {
                    end = end.max(access.offset + types.store_size(access.ty) as u32);
                }
                overlaps
            });
            let cluster;
            (cluster, rest) = rest.split_at(overlapping.count());
            slots[slot].escapes |= self.divide(accesses, cluster, end, types).is_none();
        }
        self.mixed = mixed;
        accesses.retain(|access| !slots[access.slot].escapes);
    }

    /// Makes the variables of one cluster, if its types can be converted into each other.
    fn divide(&mut self, accesses: &mut [Access], cluster: &[usize], end: u32, types: &Types) -> Option<()> {
        let members = || cluster.iter().map(|&index| &accesses[index]);
        let size = |access: &Access| types.store_size(access.ty) as u32;
        let (start, first_ty) = (accesses[cluster[0]].offset, accesses[cluster[0]].ty);
        let converts = |access: &Access| is_convertible(types, access.ty);
        let is_whole = members().all(|access| size(access) == end - start);
        if !(is_whole && members().all(|access| access.ty == first_ty) || members().all(converts)) {
            return None;
        }
        // Floats and pointers say more about a variable than the integers that copy it.
        let (piece, ty) = if is_whole {
            (end - start, members().map(|access| access.ty).max_by_key(|ty| (!ty.is_int(), ty.bits()))?)
        } else {
            let widest = members().map(|access| access.ty.element_bits() / 8).max()?.clamp(4, 8);
            let edges = members().fold(0, |edges, access| edges | (access.offset - start) | size(access));
            let piece = 1 << edges.trailing_zeros().min(widest.ilog2());
            let mut elements = members().map(|access| access.ty.element());
            (
                piece,
                elements.find(|ty| !ty.is_int() && ty.bits() == 8 * piece).unwrap_or(Type::int(8 * piece)),
            )
        };
        let first = self.types.len() as u32;
        self.types.extend(std::iter::repeat_n(ty, ((end - start) / piece) as usize));
        for &index in cluster {
            let access = &mut accesses[index];
            let variable = first + (access.offset - start) / piece;
            access.variables = variable..variable + size(access) / piece;
        }
        Some(())
    }
}
