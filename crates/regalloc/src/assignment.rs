//! Where everything was put.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, File, Operand, Phys, Reg, VReg};

/// The registers of a virtual one.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub file: File,
    pub first: u16,
    /// A bit for each dword that nothing reads.
    pub unread: u32,
}

/// A copy into a phi's web at the end of a predecessor, or out of it at the top of the phi's block.
#[derive(Clone, Copy)]
pub(crate) struct WebCopy {
    pub block: Block,
    /// The phi's result.
    pub def: Reg,
    pub web: Phys,
    /// What goes in or comes out.
    pub value: Operand,
}

#[derive(Default)]
pub(crate) struct Assignment {
    /// By virtual register.
    pub homes: Vec<Option<Home>>,
    /// The copies at the tops of blocks, in layout order.
    pub out_of_webs: Vec<WebCopy>,
    /// The copies at the ends of blocks, in layout order.
    pub into_webs: Vec<WebCopy>,
}

impl Assignment {
    pub fn clear(&mut self) {
        self.homes.clear();
        self.out_of_webs.clear();
        self.into_webs.clear();
    }

    #[inline(always)]
    pub fn home(&self, vreg: VReg) -> Option<Home> {
        self.homes[vreg.index()]
    }

    /// The registers of a slice. It fails with a register that has none.
    #[inline(always)]
    pub fn place(&self, Reg { vreg, offset, size }: Reg) -> Result<Phys, VReg> {
        let Home { file, first, .. } = self.home(vreg).ok_or(vreg)?;
        Ok(Phys { file, index: first + u16::from(offset), size })
    }

    /// An operand as it is after assignment.
    #[inline]
    pub fn physical(&self, operand: Operand) -> Result<Operand, VReg> {
        operand.as_reg().map_or(Ok(operand), |reg| self.place(reg).map(Operand::Phys))
    }

    /// Whether nothing reads any part of a definition.
    #[inline]
    pub fn is_dead(&self, def: Operand) -> bool {
        def.as_reg().is_some_and(|Reg { vreg, offset, size }| {
            self.home(vreg)
                .is_none_or(|home| home.unread.unbounded_shr(offset.into()).trailing_ones() >= size.into())
        })
    }
}
