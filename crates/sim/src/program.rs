//! Decodes each instruction the first time that a wave reaches it.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};
use wavelift_isa::{Decoded, Decoder, Target};

use crate::check::Legality;
use crate::error::{Checked, FaultKind};
use crate::load::{Descriptor, Image};
use crate::op::{self, Issue, Op};

/// The longest instruction is an image instruction with a scattered address.
const MAX_WORDS: usize = 5;

/// The code of one launch.
pub(crate) struct Program<'a> {
    image: &'a Image,
    target: Target,
    decoder: Decoder,
    legality: Legality<'a>,
    /// By address in dwords.
    ops: Vec<Option<Rc<Op>>>,
}

impl<'a> Program<'a> {
    pub fn new(image: &'a Image, descriptor: &'a Descriptor, pedantic: bool) -> Self {
        let target = descriptor.target;
        let legality = Legality::new(descriptor, pedantic);
        Self { image, target, decoder: Decoder::new(&target), legality, ops: Vec::new() }
    }

    #[inline]
    pub fn fetch(&mut self, address: u64) -> Checked<Rc<Op>> {
        let index = (address / 4) as usize;
        if let Some(Some(op)) = self.ops.get(index).filter(|_| address.is_multiple_of(4)) {
            return Ok(op.clone());
        }
        let (insts, size) = self.decode(address)?;
        let op = self.prepare(insts, address, size)?;
        if self.ops.len() <= index {
            self.ops.resize(index + 1, None);
        }
        Ok(self.ops[index].insert(op).clone())
    }

    /// Checks what does not depend on the state of a wave.
    pub fn prepare(&mut self, insts: Issue, address: u64, size: u64) -> Checked<Rc<Op>> {
        self.legality.check_encoding(&insts)?;
        let op = Op::new(insts, address, size, &self.target)?;
        self.legality.check(&op)?;
        Ok(Rc::new(op))
    }

    fn decode(&self, address: u64) -> Checked<(Issue, u64)> {
        let segment =
            self.image.code.iter().find(|code| code.contains(&address) && address.is_multiple_of(4));
        let segment = segment.ok_or_else(|| FaultKind::OutOfBounds.because("the wave left the code"))?;
        let bytes = &self.image.bytes[address as usize..segment.end as usize];
        let words: SmallVec<[u32; MAX_WORDS]> =
            bytes.as_chunks().0.iter().take(MAX_WORDS).copied().map(u32::from_le_bytes).collect();
        let (decoded, length) = self
            .decoder
            .decode(&words)
            .map_err(|error| FaultKind::IllegalInstruction.because(error.to_string()))?;
        let insts = match decoded {
            Decoded::Single(inst) => smallvec![inst],
            Decoded::Dual(dual) => smallvec![dual.x, dual.y],
        };
        Ok((insts, 4 * length as u64))
    }

    /// The instruction at `address` as text, or nothing if there is none.
    pub fn text(&self, address: u64) -> String {
        self.decode(address).map(|(insts, _)| op::text(&insts, &self.target)).unwrap_or_default()
    }
}
