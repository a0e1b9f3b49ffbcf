//! Memory, and the instructions that touch it.
//!
//! The upper half of a flat address numbers a region, and the lower half is the offset in it.

use smallvec::smallvec;
use wavelift_ir::{AddressSpace, Align, Flags, Function, Intrinsic, Op, RmwOp, Type, Value};

use super::Stop;
use super::element::{Element, Elements, ones, regroup};
use super::operation::scalar;

const LDS: u64 = 1;
const STACK: u64 = 2;
/// No bytes are here, only the addresses of functions.
pub(super) const CODE: u64 = 3;
const FIRST_BUFFER: u64 = 4;

/// The flat address of the place that a pointer in `space` addresses.
pub(super) fn flatten(space: AddressSpace, pointer: u128) -> u64 {
    let region = match space {
        AddressSpace::LOCAL => LDS,
        AddressSpace::PRIVATE => STACK,
        _ => 0,
    };
    region << 32 | pointer as u64
}

/// Bytes, which are `None` where they are undefined.
pub(super) type Region = Vec<Option<u8>>;

/// The memory of one workgroup.
pub(super) struct Memory {
    pub lds: Region,
    pub stacks: Vec<Region>,
    pub buffers: Vec<Region>,
}

/// Adds undefined bytes to `region`, and gives their offset.
pub(super) fn allocate(region: &mut Region, size: u64, align: Align) -> u64 {
    let start = align.round_up(region.len() as u64);
    region.resize((start + size) as usize, None);
    start
}

impl Memory {
    /// Gives the address of a new buffer in global memory.
    pub fn add_buffer(&mut self, bytes: Region) -> u64 {
        self.buffers.push(bytes);
        (FIRST_BUFFER + self.buffers.len() as u64 - 1) << 32
    }

    fn bytes(
        &mut self,
        item: usize,
        address: u64,
        len: usize,
        align: Align,
    ) -> Result<&mut [Option<u8>], Stop> {
        if !address.is_multiple_of(align.bytes()) {
            return Err(Stop::Undefined("an access is misaligned"));
        }
        let region = match address >> 32 {
            LDS => Some(&mut self.lds),
            STACK => Some(&mut self.stacks[item]),
            number => self.buffers.get_mut(number.wrapping_sub(FIRST_BUFFER) as usize),
        };
        let start = address as u32 as usize;
        let bytes = region.and_then(|region| region.get_mut(start..start + len));
        bytes.ok_or(Stop::Undefined("an access is out of bounds"))
    }

    fn load(&mut self, item: usize, address: u64, ty: Type, align: Align) -> Result<Elements, Stop> {
        let bytes = self.bytes(item, address, ty.bits().div_ceil(8) as usize, align)?;
        let bytes: Elements = bytes.iter().map(|byte| byte.map(u128::from).into()).collect();
        Ok(regroup(&bytes, 8, ty.element_bits(), ty.lanes()))
    }

    fn store(
        &mut self,
        item: usize,
        address: u64,
        ty: Type,
        align: Align,
        value: &[Element],
    ) -> Result<(), Stop> {
        let bytes = regroup(value, ty.element_bits(), 8, ty.bits().div_ceil(8));
        for (place, byte) in self.bytes(item, address, bytes.len(), align)?.iter_mut().zip(bytes) {
            *place = Some(byte.bits().ok_or(Stop::Undefined("an undefined value is stored"))? as u8);
        }
        Ok(())
    }

    /// Carries out an instruction that touches memory for one work-item.
    pub fn access(
        &mut self,
        item: usize,
        function: &Function,
        inst: Value,
        operands: &[&[Element]],
    ) -> Result<Elements, Stop> {
        let type_of = |at: usize| function.ty(function.operand(inst, at));
        let number = |at: usize| operands[at][0].bits().ok_or(Stop::Undefined("an address is undefined"));
        let address =
            |at: usize| Ok(flatten(type_of(at).address_space().unwrap_or(AddressSpace::FLAT), number(at)?));
        match function.op(inst) {
            Op::Load(_) | Op::Store(_) if type_of(0).is_aggregate() || function.ty(inst).is_aggregate() => {
                return Err(Stop::NotModelled("an aggregate in memory"));
            }
            Op::Alloca { size, align } => {
                let count = if operands.is_empty() { 1 } else { number(0)? as u64 };
                let start = allocate(&mut self.stacks[item], u64::from(size) * count, align);
                return Ok(smallvec![Element::Bits(start.into())]);
            }
            Op::Load(access) => return self.load(item, address(0)?, function.ty(inst), access.align),
            Op::Store(access) => self.store(item, address(1)?, type_of(0), access.align, operands[0])?,
            Op::AtomicRmw(op, access) => {
                let old = self.load(item, address(0)?, type_of(1), access.align)?;
                let new = old.iter().zip(operands[1]).map(|(&old, &x)| updated(op, type_of(1), old, x));
                let new = new.collect::<Result<Elements, _>>()?;
                self.store(item, address(0)?, type_of(1), access.align, &new)?;
                return Ok(old);
            }
            Op::CmpXchg(access, _) => {
                let old = self.load(item, address(0)?, type_of(1), access.align)?[0];
                let is_equal = old.bits() == Some(number(1)?);
                let new = if is_equal { operands[2][0] } else { old };
                self.store(item, address(0)?, type_of(1), access.align, &[new])?;
                return Ok(smallvec![old, is_equal.into()]);
            }
            Op::MemCpy(to, from) | Op::MemMove(to, from) => {
                let bytes = self.bytes(item, address(1)?, number(2)? as usize, from)?.to_vec();
                self.bytes(item, address(0)?, bytes.len(), to)?.copy_from_slice(&bytes);
            }
            Op::MemSet(align) => {
                self.bytes(item, address(0)?, number(2)? as usize, align)?.fill(Some(number(1)? as u8));
            }
            other => return Err(Stop::NotModelled(other.name())),
        }
        Ok(Elements::new())
    }
}

/// What an atomic stores.
fn updated(op: RmwOp, ty: Type, old: Element, x: Element) -> Result<Element, Stop> {
    let Some((a, b)) = old.bits().zip(x.bits()) else { return Ok(Element::Poison) };
    let simple = match op {
        RmwOp::Xchg => return Ok(x),
        RmwOp::Nand => return Ok(Element::Bits(!(a & b) & ones(ty.element_bits()))),
        RmwOp::UIncWrap => return Ok(Element::Bits(if a >= b { 0 } else { a + 1 })),
        RmwOp::UDecWrap => return Ok(Element::Bits(if a == 0 || a > b { b } else { a - 1 })),
        RmwOp::USubCond => return Ok(Element::Bits(a.checked_sub(b).unwrap_or(a))),
        RmwOp::Add => Op::Add,
        RmwOp::Sub => Op::Sub,
        RmwOp::And => Op::And,
        RmwOp::Or => Op::Or,
        RmwOp::Xor => Op::Xor,
        RmwOp::FAdd => Op::FAdd,
        RmwOp::FSub => Op::FSub,
        RmwOp::SMax => Op::Intrinsic(Intrinsic::SMax),
        RmwOp::SMin => Op::Intrinsic(Intrinsic::SMin),
        RmwOp::UMax => Op::Intrinsic(Intrinsic::UMax),
        RmwOp::UMin => Op::Intrinsic(Intrinsic::UMin),
        RmwOp::USubSat => Op::Intrinsic(Intrinsic::USubSat),
        RmwOp::FMax => Op::Intrinsic(Intrinsic::MaxNum),
        RmwOp::FMin => Op::Intrinsic(Intrinsic::MinNum),
        RmwOp::FMaximum => Op::Intrinsic(Intrinsic::Maximum),
        RmwOp::FMinimum => Op::Intrinsic(Intrinsic::Minimum),
    };
    scalar(simple, Flags::empty(), (ty, ty), [old, x, Element::Bits(0)])
}
