//! Finds the rule for an operation and writes out its steps. Both selectors do this the same way.

use smallvec::SmallVec;
use wavelift_ir::Intrinsic::{Export, ExportPacked, ExportRow};
use wavelift_ir::{Error, Result};
use wavelift_mir::{Bank, Function, Inst, Modifiers, Op, Opcode, Operand, Ty};

use super::table::{Sources, space_bit};
use super::{Action, Arg, Field, Head, Node, Probe, Reach, Root, Rule, RuleIndex, Step, Unit, Var};
use crate::usage::Usage;
use crate::{Facts, Target};

/// The most results and the most operands of a step.
const MOST_RESULTS: usize = 2;
pub(super) const MOST_ARGS: usize = 8;

/// What the steps of a rule need to know of the operation that it matched.
pub(crate) struct Bindings {
    vars: [Operand; Var::COUNT],
    sources: Sources,
    access: u32,
    divergent: bool,
}

impl Bindings {
    pub fn new() -> Self {
        Bindings {
            vars: [Operand::Off; Var::COUNT],
            sources: Sources::default(),
            access: 0,
            divergent: false,
        }
    }
}

pub(crate) struct Applier<'a, T: 'static> {
    pub function: &'a mut Function,
    pub target: &'a T,
    pub rules: &'a RuleIndex<T>,
    pub usage: &'a Usage,
    pub facts: &'a Facts,
    pub reach: Reach,
    /// The selected instructions, in order.
    pub out: &'a mut Vec<Inst>,
    /// If present, receives the text of each rule that is applied.
    pub log: Option<&'a mut Vec<&'static str>>,
    /// Whether nothing looks at an operation once it is selected, so that its record may be reused.
    pub in_place: bool,
}

impl<T: Target> Applier<'_, T> {
    /// Writes out the instructions that stand for `inst`: itself, unless it is an operation.
    #[inline(always)]
    pub fn cover(&mut self, inst: Inst, bound: &mut Bindings) -> Result<()> {
        let Some(root) = Root::of(self.function, inst) else {
            self.keep(inst);
            return Ok(());
        };
        let made = self.function.inst_count();
        match (root.head, self.usage.units[inst]) {
            (Head::Op(Op::ToFlag, _), _) => self.set_flag(root.uses[0])?,
            (_, Unit::Flag) => {
                let from_flag = Root::bare(Op::FromFlag, Ty::Bool, &[]);
                let second = self.find(&from_flag, Unit::Scalar, &mut Bindings::new())?;
                let first = self.find(&Root { defs: &[], ..root }, Unit::Flag, bound)?;
                self.apply(first, bound, None)?;
                self.apply(second, &mut Bindings::new(), Some(inst))?;
            }
            (_, unit) => {
                let rule = self.find(&root, unit, bound)?;
                if let Some(opcode) = rule.renames
                    && self.may_rename(inst, &root, bound, opcode)
                {
                    let data = &mut self.function[inst];
                    data.opcode = Opcode::Target(opcode);
                    data.modifiers = Modifiers { access: data.modifiers.access, ..Modifiers::default() };
                    self.out.push(inst);
                    return Ok(());
                }
                self.apply(rule, bound, Some(inst))?
            }
        }
        self.function.control_since(self.target, made, self.function[inst].token);
        Ok(())
    }

    /// Whether `inst` needs nothing but a new opcode: no other result, no modifier and no record.
    #[inline(always)]
    fn may_rename(&self, inst: Inst, root: &Root, bound: &Bindings, opcode: u16) -> bool {
        self.in_place
            && self.log.is_none()
            && self.function[inst].token.is_none()
            && (root.defs.len(), self.target.result_count(opcode)) == (1, 1)
            && ![Op::FNeg, Op::FAbs].into_iter().any(|op| bound.sources.contains(Sources::of(op)))
    }

    /// Writes out an instruction that is no operation.
    fn keep(&mut self, inst: Inst) {
        if let (Opcode::Target(opcode), &[Operand::Reg(result)]) =
            (self.function[inst].opcode, self.function.defs(inst))
            && self.usage.site(result.vreg).uses == 0
            && let Some(silent) = self.target.without_result(opcode)
        {
            let (modifiers, uses) =
                (self.function[inst].modifiers, SmallVec::<[_; 4]>::from_slice(self.function.uses(inst)));
            return self.out.push(self.function.add_inst_with(Opcode::Target(silent), modifiers, &[], &uses));
        }
        // Vector registers keep the values of inactive lanes by themselves.
        if self.function[inst].opcode == Opcode::Hold
            && self.function.bank(self.function.defs(inst)[0]) != Some(Bank::Mask)
        {
            self.function[inst].opcode = Opcode::Copy;
        }
        self.out.push(inst);
    }

    /// Repeating a scalar comparison is cheaper than keeping its result as a mask and testing that.
    fn set_flag(&mut self, condition: Operand) -> Result<()> {
        let (uses, mut bound) = ([condition], Bindings::new());
        let test = Root::bare(Op::ToFlag, Ty::Bool, &uses);
        let node = self.probe(&test).node(condition).filter(|_| self.usage.unit_of(condition) == Unit::Flag);
        let root = match node {
            Some(Node { opcode: Opcode::Generic(op, ty), args, .. }) => Root::bare(op, ty, args),
            _ => test,
        };
        self.apply(self.find(&root, Unit::Flag, &mut bound)?, &mut bound, None)
    }

    #[inline]
    fn probe<'a>(&'a self, root: &'a Root) -> Probe<'a, T> {
        let Self { target, usage, facts, reach, .. } = *self;
        Probe { target, root, function: self.function, usage, facts, reach }
    }

    fn find(&self, root: &Root, unit: Unit, bound: &mut Bindings) -> Result<&'static Rule<T>> {
        let probe = self.probe(root);
        let commutes = matches!(root.head, Head::Op(op, _) if op.is_commutative());
        let (mut sources, mut divergent) = (Sources::default(), false);
        for &operand in root.uses {
            sources = sources.union(match operand {
                Operand::Reg(reg) => {
                    divergent |= self.function.regs[reg.vreg].divergent;
                    probe.source(operand).map_or(Sources::default(), |(op, _)| Sources::of(op))
                }
                _ => Sources::CONSTANT,
            });
        }
        (bound.access, bound.sources, bound.divergent) = (root.modifiers.access, sources, divergent);
        let space = probe.memory().map_or(0, |memory| space_bit(memory.space));
        let rows = self.rules.rules_of(root.head, unit);
        let hopeful = rows
            .filter(|row| sources.contains(row.sources) & ((row.spaces == 0) | (row.spaces & space != 0)));
        let rule = hopeful.map(|row| row.rule).find(|rule| {
            rule.operands.len() == root.uses.len()
                && rule.guards.iter().all(|holds| holds(&probe))
                && probe.matches(rule.operands, root.uses, commutes, unit != Unit::Vector, &mut bound.vars)
        });
        rule.ok_or_else(|| self.no_rule(root))
    }

    /// Writes out the steps of `rule`. The last has the results of `selected`.
    fn apply(&mut self, rule: &Rule<T>, bound: &mut Bindings, selected: Option<Inst>) -> Result<()> {
        if let Some(log) = &mut self.log {
            log.push(rule.text);
        }
        for (at, step) in rule.steps.iter().enumerate() {
            self.step(step, bound, selected.filter(|_| at + 1 == rule.steps.len()))?;
        }
        Ok(())
    }

    #[cold]
    fn no_rule(&self, root: &Root) -> Error {
        let operation = match root.head {
            Head::Op(op, ty) => format!("{}.{}", op.name(), ty.name()),
            Head::Intrinsic(intrinsic) => intrinsic.name().to_owned(),
        };
        let memory = self.function.memory(root.modifiers);
        let place = match (root.head, memory, root.uses.first().and_then(|first| first.as_imm())) {
            (_, Some(memory), _) => format!(" in address space {}", memory.space.0),
            (Head::Intrinsic(Export | ExportPacked | ExportRow), _, Some(to)) => format!(" to target {to}"),
            _ => String::new(),
        };
        Error::unsupported(format!(
            "{} has no form of `{operation}`{place} for these operands",
            self.target.name()
        ))
    }

    /// Writes out one step. Its first results are those of `selected`, and any others are new registers.
    #[inline(always)]
    fn step(&mut self, step: &Step<T>, bound: &mut Bindings, selected: Option<Inst>) -> Result<()> {
        // The operands are bound by now, so nothing asks for the root.
        let probe = self.probe(const { &Root::bare(Op::Fence, Ty::Bool, &[]) });
        let uses = &mut [Operand::Off; MOST_ARGS][..step.args.len()];
        let mut negated = 0;
        for (at, (operand, arg)) in (0..).zip(uses.iter_mut().zip(step.args)) {
            *operand = match *arg {
                Arg::Var(Var(slot)) => bound.vars[usize::from(slot)],
                _ => {
                    negated |= u32::from(matches!(arg, Arg::Negated(_))) << at;
                    value(&probe, arg, bound)
                }
            };
        }
        let (opcode, modifiers, results) = match step.action {
            Action::SetFlag => return self.set_flag(uses[0]),
            Action::Emit(opcode) => {
                let mut modifiers = modifiers(&probe, step, bound);
                modifiers.bits |= negated << T::NEGATE_SHIFT;
                fold_source_modifiers(&probe, opcode, uses, &mut modifiers);
                debug_assert!(self.target.result(opcode, MOST_RESULTS).is_none());
                let results = [self.target.result(opcode, 0), self.target.result(opcode, 1)];
                (Opcode::Target(opcode), modifiers, results)
            }
            Action::Copy | Action::Collect => {
                let bank = if uses.iter().all(|&piece| probe.is_scalar(piece)) {
                    Bank::Scalar
                } else {
                    Bank::Vector
                };
                let opcode = if step.action == Action::Copy { Opcode::Copy } else { Opcode::Collect };
                (
                    opcode,
                    Modifiers::default(),
                    [Some((bank, uses.iter().map(|piece| piece.size()).sum())), None],
                )
            }
        };
        let count = usize::from(results[0].is_some()) + usize::from(results[1].is_some());
        if let Some(inst) = selected.filter(|_| self.in_place)
            && self.function.defs(inst).len() == count
            && self.function[inst].token.is_none()
        {
            (self.function[inst].opcode, self.function[inst].modifiers) = (opcode, modifiers);
            self.function.set_uses(inst, uses);
            self.out.push(inst);
            return Ok(());
        }
        let defs = &mut [Operand::Off; MOST_RESULTS][..count];
        for (at, (bank, size)) in results.into_iter().flatten().enumerate() {
            let given = selected.and_then(|inst| self.function.defs(inst).get(at).copied());
            defs[at] = given.unwrap_or_else(|| {
                let reg = self.function.add_reg(bank, size);
                self.function.regs[reg.vreg].divergent = bound.divergent && bank != Bank::Scalar;
                reg.into()
            });
        }
        for (&Var(slot), &def) in step.results.iter().zip(&*defs) {
            bound.vars[usize::from(slot)] = def;
        }
        self.out.push(self.function.add_inst_with(opcode, modifiers, defs, uses));
        Ok(())
    }
}

#[inline]
fn value<T>(probe: &Probe<T>, arg: &Arg<T>, Bindings { vars, .. }: &Bindings) -> Operand {
    match *arg {
        Arg::Var(Var(slot)) | Arg::Negated(Var(slot)) => vars[usize::from(slot)],
        Arg::Dword(Var(slot), dword) => probe.dword(vars[usize::from(slot)], dword),
        Arg::Half(Var(slot), shift) => {
            Operand::imm(vars[usize::from(slot)].as_imm().unwrap_or(0) >> shift & 0xffff)
        }
        Arg::Const(bits) => Operand::imm(bits),
        Arg::Target(operand) => operand(probe.target),
    }
}

#[inline]
fn modifiers<T: Target>(probe: &Probe<T>, step: &Step<T>, bound: &Bindings) -> Modifiers {
    let mut modifiers = Modifiers { access: bound.access, ..Modifiers::default() };
    for (field, arg) in step.fields {
        let value = value(probe, arg, bound).as_imm().unwrap_or(0) as u32;
        match *field {
            Field::Offset => modifiers.offset = value as i32,
            Field::Bits(shift) => modifiers.bits |= value << shift,
        }
    }
    modifiers
}

#[inline]
fn fold_source_modifiers<T: Target>(
    probe: &Probe<T>,
    opcode: u16,
    uses: &mut [Operand],
    modifiers: &mut Modifiers,
) {
    for (at, operand) in uses.iter_mut().enumerate() {
        while let Some((op @ (Op::FNeg | Op::FAbs), ty)) = probe.source(*operand)
            && probe.target.modifiable_source(opcode, at) == Some(ty)
            && let Some(node) = probe.node(*operand)
        {
            let (negate, magnitude) =
                (1 << (T::NEGATE_SHIFT + at as u32), 1 << (T::MAGNITUDE_SHIFT + at as u32));
            match op {
                Op::FAbs => modifiers.bits |= magnitude,
                _ if modifiers.bits & magnitude == 0 => modifiers.bits ^= negate,
                _ => {}
            }
            *operand = node.args[0];
        }
    }
}
