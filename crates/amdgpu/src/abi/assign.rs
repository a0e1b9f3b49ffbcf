//! Where the arguments and the result of a callable function go. Caller and callee both ask here.

use std::ops::Range;

use smallvec::SmallVec;
use wavelift_ir::{self as ir, Align, CallConv, Error, ParamFlags, Result, Type, Types};
use wavelift_isa::Features;
use wavelift_isel::for_each_register;
use wavelift_mir::{File, Phys, RegSet};

use super::implicit::Implicit;
use super::summary::Interface;
use crate::Amdgpu;
use crate::machine::phys;

/// The most bytes of one argument.
const MAX_BYTES: u64 = 1 << 16;

/// A calling convention.
struct Rules {
    /// The SGPRs for `inreg` arguments, before the descriptor and the implicit inputs have taken theirs.
    sgprs: Range<u16>,
    /// The number of VGPRs for other arguments.
    vgprs: u16,
    /// The number of VGPRs for the result.
    result_vgprs: u16,
    /// Whether implicit inputs are passed.
    has_inputs: bool,
    /// Whether `inreg` values fall back to VGPRs. If not, arguments go on the stack and results in memory.
    inreg_takes_vgprs: bool,
    /// Whether an `i1` argument goes in a register.
    bool_takes_register: bool,
    /// Whether a `byval` object goes among the stack arguments. If not, a free VGPR takes the address of a copy.
    objects_take_stack: bool,
    preserved: RegSet,
}

/// `set` and every other eight registers of `file` from `first` on.
const fn with_stripes(mut set: RegSet, file: File, mut first: u16, end: u16) -> RegSet {
    while first < end {
        set = set.with(file, first..first + 8);
        first += 16;
    }
    set
}

const PRESERVED_VGPRS: RegSet = with_stripes(RegSet::EMPTY, File::Vector, 40, 256);
/// Only where AGPRs and VGPRs share a file.
const PRESERVED_AGPRS: RegSet = RegSet::of(File::Accumulator, 32..256);

const C: Rules = Rules {
    sgprs: 0..30,
    vgprs: 31,
    result_vgprs: 32,
    has_inputs: true,
    inreg_takes_vgprs: true,
    bool_takes_register: true,
    objects_take_stack: true,
    preserved: with_stripes(PRESERVED_VGPRS, File::Scalar, 32, 96).with(File::Scalar, 96..106),
};

const GFX: Rules = Rules {
    sgprs: 4..30,
    vgprs: 32,
    result_vgprs: 136,
    has_inputs: false,
    inreg_takes_vgprs: false,
    bool_takes_register: false,
    objects_take_stack: false,
    preserved: PRESERVED_VGPRS.with(File::Scalar, 4..30).with(File::Scalar, 64..106),
};

/// Where one dword of an argument goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Register(Phys),
    /// The low `bytes` of the dword go at an offset among the stack arguments.
    Stack {
        offset: u32,
        bytes: u32,
        /// Whether they must be 0 or 1, however the argument is widened.
        is_bit: bool,
    },
    /// The dword is a pointer, and what it addresses goes among the stack arguments.
    Copy {
        offset: u32,
        size: u32,
        align: Align,
    },
}

/// The places of everything that goes into and out of one function.
pub(super) struct Assignment {
    /// The address for a result in memory if there is one, and then each dword of each argument.
    pub locations: SmallVec<[Location; 16]>,
    /// Where the locations of each parameter end.
    pub ends: SmallVec<[usize; 8]>,
    /// The `byval` objects that the caller copies into its own frame: which location, the size and the alignment.
    pub lent: SmallVec<[(usize, u32, Align); 1]>,
    pub stack_bytes: u32,
    /// The number of VGPRs, from v0, that hold the result; or `None` if it is returned in memory.
    pub result_vgprs: Option<u16>,
    pub has_inputs: bool,
    /// What the function leaves as it found it.
    pub preserved: RegSet,
}

fn rules_of(function: &ir::Function) -> &'static Rules {
    if function.call_conv == CallConv::Gfx { &GFX } else { &C }
}

/// As [`Assignment::result_vgprs`].
pub(super) fn result_vgprs(
    (types, machine): (&Types, &Amdgpu),
    function: &ir::Function,
    interface: Interface,
) -> Option<u16> {
    let (rules, mut count) = (rules_of(function), 0);
    if function.result == Type::VOID {
        return Some(0);
    }
    if types.size(function.result) > MAX_BYTES
        || function.result_flags.contains(ParamFlags::INREG) && !rules.inreg_takes_vgprs
    {
        return None;
    }
    for_each_register(types, machine, function.result, &mut |_, _| count += 1);
    let limit = machine.target.vgprs_for_waves(interface.promised_waves).max(C.result_vgprs.into());
    (count <= limit.min(rules.result_vgprs.into())).then_some(count as u16)
}

impl Assignment {
    pub fn new(
        types: &Types,
        machine: &Amdgpu,
        function: &ir::Function,
        interface: Interface,
    ) -> Result<Self> {
        if !function.call_conv.is_callable() {
            let convention = function.call_conv.keyword();
            return Err(Error::unsupported(format!("a call of an `{convention}` function is not supported")));
        }
        let rules = rules_of(function);
        let mut sgprs = RegSet::of(File::Scalar, rules.sgprs.clone());
        if machine.has(Features::BUFFER_SCRATCH) {
            sgprs = sgprs - RegSet::of(File::Scalar, 0..4);
        }
        if rules.has_inputs {
            sgprs = sgprs - interface.reserved.iter().filter_map(Implicit::sgprs).map(phys).collect();
        }
        let mut free = Free { rules, sgprs: sgprs.indices(File::Scalar), vgprs: 0..rules.vgprs, stack: 0 };

        let result_vgprs = result_vgprs((types, machine), function, interface);
        let (mut locations, mut ends, mut lent) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
        locations
            .extend(result_vgprs.is_none().then(|| free.take(ParamFlags::empty(), Type::PRIVATE_PTR, 32)));
        for (number, param) in (1..).zip(&function.params) {
            let copied = param.pointee.filter(|_| param.flags.contains(ParamFlags::BYVAL));
            let align = param.align.map_or(1, Align::bytes);
            if types.size(copied.unwrap_or(param.ty)).max(copied.map_or(0, |_| align)) > MAX_BYTES
                || free.stack > u32::MAX / 2
            {
                return Err(Error::unsupported(format!("argument {number} is too large to pass")));
            }
            match copied {
                Some(_) if param.ty != Type::PRIVATE_PTR => {
                    return Err(Error::unsupported(format!(
                        "`byval` argument {number} must be a private pointer"
                    )));
                }
                Some(pointee) => {
                    let (size, align) =
                        (types.size(pointee) as u32, param.align.unwrap_or(types.align(pointee)));
                    if rules.objects_take_stack || free.vgprs.is_empty() {
                        locations.push(free.take_copy(size, align));
                    } else {
                        lent.push((locations.len(), size, align));
                        locations.push(free.take(ParamFlags::empty(), param.ty, 32));
                    }
                }
                None => for_each_register(types, machine, param.ty, &mut |leaf, bits| {
                    locations.push(free.take(param.flags, leaf, bits));
                }),
            }
            ends.push(locations.len());
        }

        let agprs = if machine.has(Features::CDNA2_PLUS) { PRESERVED_AGPRS } else { RegSet::EMPTY };
        let preserved = (rules.preserved | agprs) - RegSet::of(File::Vector, 0..result_vgprs.unwrap_or(0));
        let has_inputs = rules.has_inputs;
        Ok(Self { locations, ends, lent, stack_bytes: free.stack, result_vgprs, has_inputs, preserved })
    }

    /// The locations of one parameter.
    pub fn range(&self, index: usize) -> Range<usize> {
        let start =
            index.checked_sub(1).map_or(self.result_vgprs.is_none().into(), |before| self.ends[before]);
        start..self.ends[index]
    }
}

/// The places that no argument has taken yet.
struct Free<Sgprs> {
    rules: &'static Rules,
    sgprs: Sgprs,
    vgprs: Range<u16>,
    stack: u32,
}

impl<Sgprs: Iterator<Item = u16>> Free<Sgprs> {
    /// The place for `bits` bits of the scalar or vector `leaf`.
    fn take(&mut self, flags: ParamFlags, leaf: Type, bits: u32) -> Location {
        let register = |file, index| Location::Register(Phys { file, index, size: 1 });
        let is_bit = leaf == Type::I1 && !self.rules.bool_takes_register;
        if !is_bit {
            let inreg = flags.contains(ParamFlags::INREG);
            if inreg && let Some(index) = self.sgprs.next() {
                return register(File::Scalar, index);
            }
            if (!inreg || self.rules.inreg_takes_vgprs)
                && let Some(index) = self.vgprs.next()
            {
                return register(File::Vector, index);
            }
        }
        self.stack += 4;
        Location::Stack { offset: self.stack - 4, bytes: bits.div_ceil(8).next_power_of_two(), is_bit }
    }

    fn take_copy(&mut self, size: u32, align: Align) -> Location {
        let offset = align.round_up(self.stack.into()) as u32;
        self.stack = (offset + size.max(1)).next_multiple_of(4);
        Location::Copy { offset, size, align }
    }
}
