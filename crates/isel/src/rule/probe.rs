//! A pattern's view of the code around the operation that is being selected.

use wavelift_ir::Flags;
use wavelift_mir::{Bank, Block, Function, Inst, Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::{Head, Pattern, Var};
use crate::build::piece_of_tuple;
use crate::traits::Traits;
use crate::usage::{Site, Usage};
use crate::{Facts, Known};

/// What each variable of a rule stands for.
pub(super) type Vars = [Operand; Var::COUNT];

/// The operation that is being selected.
#[derive(Clone, Copy)]
pub struct Root<'a> {
    /// What it does.
    pub head: Head,
    /// Its flags and memory facts.
    pub modifiers: Modifiers,
    /// Its results.
    pub defs: &'a [Operand],
    /// Its operands.
    pub uses: &'a [Operand],
}

impl<'a> Root<'a> {
    /// An operation without modifiers or results.
    pub(crate) const fn bare(op: Op, ty: Ty, uses: &'a [Operand]) -> Self {
        Root {
            head: Head::Op(op, ty),
            modifiers: Modifiers { offset: 0, bits: 0, access: 0 },
            defs: &[],
            uses,
        }
    }

    /// The operation of an instruction that has yet to be selected.
    #[inline]
    pub(crate) fn of(function: &'a Function, inst: Inst) -> Option<Self> {
        let head = match function[inst].opcode {
            Opcode::Generic(op, ty) => Head::Op(op, ty),
            Opcode::Intrinsic(intrinsic) => Head::Intrinsic(intrinsic),
            _ => return None,
        };
        let (defs, uses) = function.defs_and_uses(inst);
        Some(Root { head, modifiers: function[inst].modifiers, defs, uses })
    }
}

/// An operation that a pattern may look through.
pub struct Node<'a> {
    /// What it does.
    pub op: Op,
    /// The type that it works on.
    pub ty: Ty,
    /// Its flags.
    pub flags: Flags,
    /// Its operands.
    pub args: &'a [Operand],
}

/// Where the root is, and how far from it patterns see.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub block: Block,
    /// The last block of the innermost loop around the root, or of the function.
    pub loop_end: Block,
    pub across_blocks: bool,
}

/// What patterns, extractors and guards can ask.
pub struct Probe<'a, T> {
    /// The processor.
    pub target: &'a T,
    /// The operation that is being selected.
    pub root: &'a Root<'a>,
    pub(crate) function: &'a Function,
    pub(crate) usage: &'a Usage,
    pub(crate) facts: &'a Facts,
    pub(crate) reach: Reach,
}

impl<'a, T> Probe<'a, T> {
    /// The pure operation that defines all of `operand`, if its operands are still valid at the root.
    #[inline]
    pub fn node(&self, operand: Operand) -> Option<Node<'a>> {
        let site = self.site(operand)?;
        let ((op, ty), inst) = (site.operation?, site.inst.expand()?);
        let flags = Flags::from_bits_retain(self.function[inst].modifiers.bits);
        Some(Node { op, ty, flags, args: self.function.uses(inst) })
    }

    /// The same, if it is this operation.
    #[inline]
    pub fn node_of(&self, operand: Operand, op: Op, ty: Ty) -> Option<Node<'a>> {
        (self.usage.operation(operand) == Some((op, ty))).then(|| self.node(operand))?
    }

    /// The operands of the operation that defines `operand`, if it is this one.
    #[inline]
    pub fn args_of<const N: usize>(&self, operand: Operand, op: Op, ty: Ty) -> Option<[Operand; N]> {
        self.node_of(operand, op, ty)?.args.try_into().ok()
    }

    /// Past the end of a loop its scalars hold the wave's last values, which are not each lane's.
    #[inline]
    fn site(&self, operand: Operand) -> Option<&'a Site> {
        let reg = operand.as_reg().filter(|reg| reg.size == self.function.regs[reg.vreg].size)?;
        let (site, Reach { block, across_blocks, .. }) = (self.usage.site(reg.vreg), self.reach);
        (site.block == block || across_blocks && block <= self.usage.loop_end(site.block)).then_some(site)
    }

    #[inline]
    fn is_in_same_loop(&self, site: &Site) -> bool {
        self.usage.loop_end(site.block) == self.reach.loop_end
    }

    /// Whether folding the definition of `operand` into the root saves an instruction where it runs.
    #[inline]
    pub fn is_foldable(&self, operand: Operand) -> bool {
        self.site(operand).is_some_and(|site| site.uses == 1 && self.is_in_same_loop(site))
    }

    /// One dword of `operand`, taken from the piece that its tuple was made of where that is in reach.
    pub fn dword(&self, operand: Operand, index: u8) -> Operand {
        let slice = operand.slice(index, 1);
        let tuple = self.site(operand).filter(|site| site.operation.is_none() && self.is_in_same_loop(site));
        let piece =
            tuple.and_then(|site| piece_of_tuple(self.function, site.inst.expand()?, slice.as_reg()?));
        piece.unwrap_or(slice)
    }

    /// Whether `operand` is a constant or is in scalar registers.
    pub fn is_scalar(&self, operand: Operand) -> bool {
        !matches!(self.function.bank(operand), Some(Bank::Vector | Bank::Accumulator | Bank::WholeWave))
    }

    /// Whether lanes may see different values of `operand`.
    pub fn is_divergent(&self, operand: Operand) -> bool {
        operand.as_reg().is_some_and(|reg| self.function.regs[reg.vreg].divergent)
    }

    /// What is known of the bits of an integer of type `ty`.
    pub fn known(&self, operand: Operand, ty: Ty) -> Known {
        self.facts.known(operand, ty)
    }

    /// Whether nothing reads the root's results.
    pub fn is_unused(&self) -> bool {
        self.root.defs.iter().filter_map(|def| def.as_reg()).all(|reg| self.usage.site(reg.vreg).uses == 0)
    }

    /// The root's flags.
    pub fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.root.modifiers.bits)
    }

    /// The facts about the root's access to memory.
    pub fn memory(&self) -> Option<&'a Memory> {
        self.function.memory(self.root.modifiers)
    }

    /// Matches operands against patterns, and if they commute and that fails, with the first two exchanged.
    /// `scalar` says which unit the rule is for.
    #[inline(always)]
    pub(super) fn matches(
        &self,
        patterns: &[Pattern<T>],
        operands: &[Operand],
        commutes: bool,
        scalar: bool,
        vars: &mut Vars,
    ) -> bool {
        patterns.len() <= operands.len()
            && (self.match_in_order(patterns, operands, scalar, vars)
                || commutes && self.match_exchanged(patterns, operands, scalar, vars))
    }

    #[inline(always)]
    fn match_in_order(
        &self,
        patterns: &[Pattern<T>],
        operands: &[Operand],
        scalar: bool,
        vars: &mut Vars,
    ) -> bool {
        patterns
            .iter()
            .zip(operands)
            .all(|(pattern, operand)| self.matches_one(pattern, operand, scalar, vars))
    }

    #[inline(never)]
    fn match_exchanged(
        &self,
        patterns: &[Pattern<T>],
        operands: &[Operand],
        scalar: bool,
        vars: &mut Vars,
    ) -> bool {
        let ([first, second, patterns @ ..], [a, b, operands @ ..]) = (patterns, operands) else {
            return false;
        };
        self.matches_one(first, b, scalar, vars)
            && self.matches_one(second, a, scalar, vars)
            && self.match_in_order(patterns, operands, scalar, vars)
    }

    /// Most patterns only name their operand.
    #[inline(always)]
    fn matches_one(&self, pattern: &Pattern<T>, operand: &Operand, scalar: bool, vars: &mut Vars) -> bool {
        let &Pattern::Bind(Var(slot)) = pattern else {
            return self.has_shape(pattern, operand, scalar, vars);
        };
        vars[usize::from(slot)] = *operand;
        true
    }

    #[inline(never)]
    fn has_shape(&self, pattern: &Pattern<T>, &operand: &Operand, scalar: bool, vars: &mut Vars) -> bool {
        match *pattern {
            Pattern::Bind(_) => true,
            Pattern::Const(bits) => operand.as_imm() == Some(bits),
            Pattern::Op(op, ty, inner) => self.node_of(operand, op, ty).is_some_and(|node| {
                self.is_foldable(operand)
                    && self.is_scalar(operand) == scalar
                    && self.matches(inner, node.args, Traits::of(op).commutes, scalar, vars)
            }),
            Pattern::Extract(extract, _, inner) => extract(self, operand)
                .as_ref()
                .is_some_and(|parts| self.matches(inner, parts, false, scalar, vars)),
        }
    }
}
