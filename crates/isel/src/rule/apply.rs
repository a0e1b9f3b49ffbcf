//! Finds the rule for an operation and writes out its steps. Both selectors do this the same way.

use smallvec::SmallVec;
use wavelift_ir::Intrinsic::{Export, ExportPacked, ExportRow};
use wavelift_ir::{Error, Result};
use wavelift_mir::{Bank, Function, Inst, Modifiers, Op, Opcode, Operand, Ty};

use super::clues::Clues;
use super::probe::Vars;
use super::table::{Form, Renaming};
use super::{
    Action, Arg, Field, Head, Node, Probe, Reach, Root, Row, Rule, RuleIndex, Source, Step, Unit, Var,
};
use crate::traits::Traits;
use crate::usage::Usage;
use crate::{Facts, Target};

/// The most results and the most operands of a step.
const MOST_RESULTS: usize = 2;
pub(super) const MOST_ARGS: usize = 8;

/// What the steps of a rule need to know of the operation that it matched.
pub(crate) struct Bindings {
    vars: Vars,
    access: u32,
    divergent: bool,
    /// Whether an operand of the operation is the result of a change of sign.
    reads_sign: bool,
}

impl Bindings {
    pub fn new() -> Self {
        Bindings { vars: [Operand::Off; Var::COUNT], access: 0, divergent: false, reads_sign: false }
    }
}

/// What is to be done with an instruction.
pub(crate) enum Plan<T: 'static> {
    /// It is no operation.
    Keep,
    /// It gets this opcode.
    Rename(&'static Renaming),
    /// The steps of this rule, whose variables are bound.
    Apply(&'static Rule<T>),
    /// It is a condition that goes to the flag, or through it.
    UseFlag,
}

pub(crate) struct Applier<'a, T: 'static> {
    pub function: &'a mut Function,
    pub target: &'a T,
    pub rules: &'a RuleIndex<T>,
    pub usage: &'a Usage,
    pub facts: &'a Facts,
    pub reach: Reach,
    /// Receives, in order, all but the last of the instructions that stand for an operation.
    pub earlier: &'a mut Vec<Inst>,
    /// If present, receives the text of each rule that is applied.
    pub log: Option<&'a mut Vec<&'static str>>,
    /// Whether nothing looks at an operation once it is selected, so that its record may be reused.
    pub in_place: bool,
}

impl<T: Target> Applier<'_, T> {
    /// Makes the instructions that stand for `inst`, and gives the last: itself, unless it is an operation.
    pub fn cover(&mut self, inst: Inst, bound: &mut Bindings) -> Result<Inst> {
        let plan = self.plan(inst, self.function.defs_and_uses(inst), bound)?;
        self.carry_out(inst, plan, bound)
    }

    /// The first half of that, for an instruction with these results and operands.
    #[inline(always)]
    pub fn plan(
        &self,
        inst: Inst,
        (defs, uses): (&[Operand], &[Operand]),
        bound: &mut Bindings,
    ) -> Result<Plan<T>> {
        let data = &self.function[inst];
        let (head, unit) = match (data.opcode, self.usage.units[inst]) {
            (Opcode::Generic(Op::ToFlag, _), _)
            | (Opcode::Generic(..) | Opcode::Intrinsic(_), Unit::Flag) => {
                return Ok(Plan::UseFlag);
            }
            (Opcode::Generic(op, ty), unit) => (Head::Op(op, ty), unit),
            (Opcode::Intrinsic(intrinsic), unit) => (Head::Intrinsic(intrinsic), unit),
            _ => return Ok(Plan::Keep),
        };
        // Only a pattern needs it in memory.
        let root = || Root { head, modifiers: data.modifiers, defs, uses };
        for row in self.candidates(&root(), unit, bound) {
            if let Form::Renames(renaming) = &row.form
                && self.may_rename(inst, &root(), renaming, bound)
            {
                return Ok(Plan::Rename(renaming));
            } else if self.accepts(row.rule, &root(), bound) {
                return Ok(Plan::Apply(row.rule));
            }
        }
        Err(self.no_rule(&root()))
    }

    /// The second half.
    #[inline(always)]
    pub fn carry_out(&mut self, inst: Inst, plan: Plan<T>, bound: &mut Bindings) -> Result<Inst> {
        let made = self.function.inst_count();
        let last = match plan {
            Plan::Keep => return Ok(self.keep(inst)),
            Plan::Rename(renaming) => return Ok(self.rename(inst, renaming)),
            Plan::Apply(rule) => self.apply(rule, bound, Some(inst))?,
            Plan::UseFlag => self.use_flag(inst, bound)?,
        };
        self.function.control_since(self.target, made, self.function[inst].token);
        Ok(last)
    }

    #[inline(never)]
    fn use_flag(&mut self, inst: Inst, bound: &mut Bindings) -> Result<Inst> {
        let Some(root) = Root::of(self.function, inst) else { return Ok(inst) };
        if let Head::Op(Op::ToFlag, _) = root.head {
            return self.set_flag(root.uses[0]);
        }
        let (from_flag, mut unbound) = (Root::bare(Op::FromFlag, Ty::Bool, &[]), Bindings::new());
        let second = self.find(&from_flag, Unit::Scalar, &mut unbound)?;
        let first = self.find(&Root { defs: &[], ..root }, Unit::Flag, bound)?;
        let comparison = self.apply(first, bound, None)?;
        self.earlier.push(comparison);
        self.apply(second, &mut unbound, Some(inst))
    }

    /// Whether `inst` needs nothing else: no other result, no modifier and no record.
    #[inline(always)]
    fn may_rename(&self, inst: Inst, root: &Root, renaming: &Renaming, bound: &Bindings) -> bool {
        root.uses.len() == renaming.operands.into()
            && !bound.reads_sign
            && self.log.is_none()
            && self.may_reuse(inst, root.defs.len(), self.target.result_count(renaming.opcode))
    }

    #[inline(always)]
    pub fn rename(&mut self, inst: Inst, renaming: &Renaming) -> Inst {
        let data = &mut self.function[inst];
        data.opcode = Opcode::Target(renaming.opcode);
        data.modifiers = Modifiers { access: data.modifiers.access, ..Modifiers::default() };
        if let Some(order) = renaming.order {
            let uses = self.function.uses_mut(inst);
            let moved = order.map(|from| uses.get(usize::from(from)).copied().unwrap_or(Operand::Off));
            uses.iter_mut().zip(moved).for_each(|(to, from)| *to = from);
        }
        inst
    }

    /// Whether the record of `inst`, which has `defs` results, can become that of an instruction with `results`.
    #[inline(always)]
    fn may_reuse(&self, inst: Inst, defs: usize, results: usize) -> bool {
        self.in_place && defs == results && self.function[inst].token.is_none()
    }

    /// What stands for an instruction that is no operation.
    #[inline]
    pub fn keep(&mut self, inst: Inst) -> Inst {
        match self.function[inst].opcode {
            Opcode::Target(opcode) => return self.without_unused_result(inst, opcode).unwrap_or(inst),
            // Vector registers keep the values of inactive lanes by themselves.
            Opcode::Hold if self.function.bank(self.function.defs(inst)[0]) != Some(Bank::Mask) => {
                self.function[inst].opcode = Opcode::Copy
            }
            _ => {}
        }
        inst
    }

    #[inline(never)]
    fn without_unused_result(&mut self, inst: Inst, opcode: u16) -> Option<Inst> {
        let &[Operand::Reg(result)] = self.function.defs(inst) else { return None };
        let silent =
            (self.usage.site(result.vreg).uses == 0).then(|| self.target.without_result(opcode))??;
        let uses = SmallVec::<[_; 4]>::from_slice(self.function.uses(inst));
        Some(self.function.add_inst_with(Opcode::Target(silent), self.function[inst].modifiers, &[], &uses))
    }

    /// Repeating a scalar comparison is cheaper than keeping its result as a mask and testing that.
    #[inline(never)]
    fn set_flag(&mut self, condition: Operand) -> Result<Inst> {
        let (uses, mut bound) = ([condition], Bindings::new());
        let test = Root::bare(Op::ToFlag, Ty::Bool, &uses);
        let node = self.probe(&test).node(condition).filter(|_| self.usage.unit_of(condition) == Unit::Flag);
        let root = node.map_or(test, |Node { op, ty, args, .. }| Root::bare(op, ty, args));
        self.apply(self.find(&root, Unit::Flag, &mut bound)?, &mut bound, None)
    }

    #[inline]
    fn probe<'a>(&'a self, root: &'a Root) -> Probe<'a, T> {
        let Self { target, usage, facts, reach, .. } = *self;
        Probe { target, root, function: self.function, usage, facts, reach }
    }

    /// The probe for steps. The operands are bound by then, so nothing asks for the root.
    #[inline]
    fn rootless_probe(&self) -> Probe<'_, T> {
        self.probe(const { &Root::bare(Op::Fence, Ty::Bool, &[]) })
    }

    #[inline(never)]
    fn find(&self, root: &Root, unit: Unit, bound: &mut Bindings) -> Result<&'static Rule<T>> {
        let mut rules = self.candidates(root, unit, bound).map(|row| row.rule);
        let found = rules.find(|rule| self.accepts(rule, root, bound));
        debug_assert!(self.is_first_to_accept(found, root, unit), "the clues hide a rule");
        found.ok_or_else(|| self.no_rule(root))
    }

    /// Whether a search without clues ends at `found`.
    fn is_first_to_accept(&self, found: Option<&Rule<T>>, root: &Root, unit: Unit) -> bool {
        let space = self.function.memory(root.modifiers).map(|memory| memory.space);
        let is_in_space =
            |rule: &Rule<T>| rule.spaces.is_empty() || space.is_some_and(|it| rule.spaces.contains(&it));
        let mut rules = self.rules.rules_of(root.head, unit).map(|row| row.rule);
        let first = rules.find(|rule| is_in_space(rule) && self.accepts(rule, root, &mut Bindings::new()));
        first.map(std::ptr::from_ref) == found.map(std::ptr::from_ref)
    }

    /// The rows that may match, best first. This binds all but the variables.
    #[inline(always)]
    fn candidates(
        &self,
        root: &Root,
        unit: Unit,
        bound: &mut Bindings,
    ) -> impl Iterator<Item = &'static Row<T>> + use<T> {
        let space = self.function.memory(root.modifiers).map(|memory| memory.space);
        let (mut clues, mut divergent) = (Clues::at(space), false);
        for operand in root.uses {
            let site = operand.as_reg().map(|reg| self.usage.site(reg.vreg));
            clues = clues.with(site.map_or(Source::CONSTANT, |site| site.source));
            divergent |= site.is_some_and(|site| site.divergent);
        }
        (bound.access, bound.divergent) = (root.modifiers.access, divergent);
        bound.reads_sign = clues.has(Source::SIGN);
        self.rules.rules_of(root.head, unit).filter(move |row| clues.include(row.needs))
    }

    /// Whether `rule` matches. If so, its variables are bound.
    #[inline(never)]
    fn accepts(&self, rule: &Rule<T>, root: &Root, bound: &mut Bindings) -> bool {
        let probe = self.probe(root);
        let commutes = matches!(root.head, Head::Op(op, _) if Traits::of(op).commutes);
        rule.operands.len() == root.uses.len()
            && rule.guards.iter().all(|holds| holds(&probe))
            && probe.matches(rule.operands, root.uses, commutes, rule.unit != Unit::Vector, &mut bound.vars)
    }

    /// Makes the steps of `rule`, and gives the last, which has the results of `selected`.
    #[inline(always)]
    fn apply(&mut self, rule: &Rule<T>, bound: &mut Bindings, selected: Option<Inst>) -> Result<Inst> {
        if let Some(log) = &mut self.log {
            log.push(rule.text);
        }
        let (last, earlier) = rule.steps.split_last().expect("the notation has no rule without steps");
        for step in earlier {
            let inst = self.step(step, bound, None)?;
            self.earlier.push(inst);
        }
        self.step(last, bound, selected)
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

    /// Makes one step. Its first results are those of `selected`, and any others are new registers.
    #[inline(never)]
    fn step(&mut self, step: &Step<T>, bound: &mut Bindings, selected: Option<Inst>) -> Result<Inst> {
        let uses = &mut [Operand::Off; MOST_ARGS][..step.args.len()];
        let mut negated = 0;
        for (at, (operand, arg)) in (0..).zip(uses.iter_mut().zip(step.args)) {
            if let Arg::Var(Var(slot)) = *arg {
                *operand = bound.vars[usize::from(slot)];
            } else {
                negated |= u32::from(matches!(arg, Arg::Negated(_))) << at;
                *operand = self.value(arg, bound);
            }
        }
        let (opcode, modifiers, count) = match step.action {
            Action::SetFlag => return self.set_flag(uses[0]),
            Action::Emit(opcode) => {
                let mut modifiers = self.modifiers(step, bound);
                modifiers.bits |= negated << T::NEGATE_SHIFT;
                if uses.iter().any(|&operand| self.usage.source(operand) == Source::SIGN) {
                    self.fold_source_modifiers(opcode, uses, &mut modifiers.bits);
                }
                debug_assert!(self.target.result(opcode, MOST_RESULTS).is_none());
                (Opcode::Target(opcode), modifiers, self.target.result_count(opcode))
            }
            Action::Copy => (Opcode::Copy, Modifiers::default(), 1),
            Action::Collect => (Opcode::Collect, Modifiers::default(), 1),
        };
        if let Some(inst) = selected
            && self.may_reuse(inst, self.function.defs(inst).len(), count)
        {
            let data = &mut self.function[inst];
            (data.opcode, data.modifiers) = (opcode, modifiers);
            self.function.set_uses(inst, uses);
            return Ok(inst);
        }
        let defs = &mut [Operand::Off; MOST_RESULTS][..count];
        for (at, def) in defs.iter_mut().enumerate() {
            let given = selected.and_then(|inst| self.function.defs(inst).get(at).copied());
            *def = given.unwrap_or_else(|| self.new_result(opcode, at, uses, bound.divergent));
        }
        for (&Var(slot), &def) in step.results.iter().zip(&*defs) {
            bound.vars[usize::from(slot)] = def;
        }
        Ok(self.function.add_inst_with(opcode, modifiers, defs, uses))
    }

    /// A register for result `index` of a machine instruction, or for the result of a move of `uses`.
    #[inline(never)]
    fn new_result(&mut self, opcode: Opcode, index: usize, uses: &[Operand], divergent: bool) -> Operand {
        let result =
            if let Opcode::Target(opcode) = opcode { self.target.result(opcode, index) } else { None };
        let (bank, size) = result.unwrap_or_else(|| {
            let is_scalar = uses.iter().all(|&piece| self.rootless_probe().is_scalar(piece));
            (if is_scalar { Bank::Scalar } else { Bank::Vector }, uses.iter().map(|piece| piece.size()).sum())
        });
        let reg = self.function.add_reg(bank, size);
        self.function.regs[reg.vreg].divergent = divergent && bank != Bank::Scalar;
        reg.into()
    }

    #[inline(never)]
    fn value(&self, arg: &Arg<T>, Bindings { vars, .. }: &Bindings) -> Operand {
        match *arg {
            Arg::Var(Var(slot)) | Arg::Negated(Var(slot)) => vars[usize::from(slot)],
            Arg::Dword(Var(slot), dword) => self.rootless_probe().dword(vars[usize::from(slot)], dword),
            Arg::Half(Var(slot), shift) => {
                Operand::imm(vars[usize::from(slot)].as_imm().unwrap_or(0) >> shift & 0xffff)
            }
            Arg::Const(bits) => Operand::imm(bits),
            Arg::Target(operand) => operand(self.target),
        }
    }

    #[inline]
    fn modifiers(&self, step: &Step<T>, bound: &Bindings) -> Modifiers {
        let mut modifiers = Modifiers { access: bound.access, ..Modifiers::default() };
        for (field, arg) in step.fields {
            let value = match *arg {
                Arg::Var(Var(slot)) => bound.vars[usize::from(slot)],
                _ => self.value(arg, bound),
            };
            let value = value.as_imm().unwrap_or(0) as u32;
            match *field {
                Field::Offset => modifiers.offset = value as i32,
                Field::Bits(shift) => modifiers.bits |= value << shift,
            }
        }
        modifiers
    }

    #[inline(never)]
    fn fold_source_modifiers(&self, opcode: u16, uses: &mut [Operand], bits: &mut u32) {
        for (at, operand) in uses.iter_mut().enumerate() {
            while let Some((op @ (Op::FNeg | Op::FAbs), ty)) = self.usage.operation(*operand)
                && self.target.modifiable_source(opcode, at) == Some(ty)
                && let Some(node) = self.rootless_probe().node(*operand)
            {
                let (negate, magnitude) =
                    (1 << (T::NEGATE_SHIFT + at as u32), 1 << (T::MAGNITUDE_SHIFT + at as u32));
                match op {
                    Op::FAbs => *bits |= magnitude,
                    _ if *bits & magnitude == 0 => *bits ^= negate,
                    _ => {}
                }
                *operand = node.args[0];
            }
        }
    }
}
