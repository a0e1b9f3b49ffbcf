//! A pattern's view of the code around the operation that is being selected.

use wavelift_ir::Flags;
use wavelift_mir::{Bank, Block, Function, Inst, Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::{Head, Pattern, Var};
use crate::build::piece_of_tuple;
use crate::usage::{Site, Usage};
use crate::{Facts, Known};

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

/// An instruction that a pattern may look through.
pub struct Node<'a> {
    /// What it does.
    pub opcode: Opcode,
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
    /// The pure operation or tuple that defines all of `operand`, if its operands are still valid at the root.
    pub fn node(&self, operand: Operand) -> Option<Node<'a>> {
        let inst = self.site(operand)?.inst?;
        let data = &self.function[inst];
        let is_pure = matches!(data.opcode, Opcode::Generic(op, _) if op.is_pure());
        (is_pure && self.function.defs(inst)[0] == operand || data.opcode == Opcode::Collect).then(|| Node {
            opcode: data.opcode,
            flags: Flags::from_bits_retain(data.modifiers.bits),
            args: self.function.uses(inst),
        })
    }

    /// The operation that writes the register of `operand`, wherever it is. This rules out most patterns quickly.
    #[inline]
    pub(super) fn source(&self, operand: Operand) -> Option<(Op, Ty)> {
        self.usage.site(operand.as_reg()?.vreg).source
    }

    /// The operands of the operation that defines `operand`, if it is this one.
    #[inline]
    pub fn args_of<const N: usize>(&self, operand: Operand, op: Op, ty: Ty) -> Option<[Operand; N]> {
        self.source(operand).filter(|&source| source == (op, ty))?;
        self.node(operand)?.args.try_into().ok()
    }

    /// Past the end of a loop its scalars hold the wave's last values, which are not each lane's.
    fn site(&self, operand: Operand) -> Option<Site> {
        let reg = operand.as_reg().filter(|reg| reg.size == self.function.regs[reg.vreg].size)?;
        let site = self.usage.site(reg.vreg);
        let in_reach = self.reach.across_blocks && self.reach.block <= site.loop_end;
        (in_reach || site.block == self.reach.block).then_some(site)
    }

    /// Whether folding the definition of `operand` into the root saves an instruction where it runs.
    pub fn is_foldable(&self, operand: Operand) -> bool {
        self.site(operand).is_some_and(|site| site.uses == 1 && site.loop_end == self.reach.loop_end)
    }

    /// One dword of `operand`, taken from the piece that its tuple was made of where that is in reach.
    pub fn dword(&self, operand: Operand, index: u8) -> Operand {
        let slice = operand.slice(index, 1);
        let tuple = self.site(operand).filter(|site| site.loop_end == self.reach.loop_end);
        let piece = tuple.and_then(|site| piece_of_tuple(self.function, site.inst?, slice.as_reg()?));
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
        self.facts.known(self.function, operand, ty)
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

    /// Matches operands against patterns. `scalar` says which unit the rule is for.
    #[inline(always)]
    pub(super) fn matches(
        &self,
        patterns: &[Pattern<T>],
        operands: &[Operand],
        commutes: bool,
        scalar: bool,
        vars: &mut [Operand; Var::COUNT],
    ) -> bool {
        let Some(operands) = operands.get(..patterns.len()) else { return false };
        'orders: for swap in 0..1 + usize::from(commutes) {
            for (at, pattern) in patterns.iter().enumerate() {
                let operand = operands[if at < 2 { at ^ swap } else { at }];
                let is_match = match *pattern {
                    Pattern::Bind(Var(slot)) => {
                        vars[usize::from(slot)] = operand;
                        true
                    }
                    Pattern::Const(bits) => operand.as_imm() == Some(bits),
                    Pattern::Op(op, ty, inner) => {
                        self.source(operand) == Some((op, ty)) && self.folds(op, inner, operand, scalar, vars)
                    }
                    Pattern::Extract(extract, inner) => extract(self, operand)
                        .is_some_and(|parts| self.has_parts(inner, &parts, scalar, vars)),
                };
                if !is_match {
                    continue 'orders;
                }
            }
            return true;
        }
        false
    }

    /// Whether the `op` that defines `operand` can be folded, and has operands that match `inner`.
    #[inline(never)]
    fn folds(
        &self,
        op: Op,
        inner: &[Pattern<T>],
        operand: Operand,
        scalar: bool,
        vars: &mut [Operand; Var::COUNT],
    ) -> bool {
        let node =
            self.node(operand).filter(|_| self.is_foldable(operand) && self.is_scalar(operand) == scalar);
        node.is_some_and(|node| self.matches(inner, node.args, op.is_commutative(), scalar, vars))
    }

    #[inline(never)]
    fn has_parts(
        &self,
        inner: &[Pattern<T>],
        parts: &[Operand],
        scalar: bool,
        vars: &mut [Operand; Var::COUNT],
    ) -> bool {
        self.matches(inner, parts, false, scalar, vars)
    }
}
