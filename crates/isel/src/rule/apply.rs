//! Finds the rule for an operation and writes out its steps. Both selectors do this the same way.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{Error, Result};
use wavelift_mir::{Bank, Function, Inst, Modifiers, Op, Opcode, Operand, Ty};

use super::{Action, Arg, Field, Head, Probe, Reach, Root, Rule, RuleIndex, Step, Unit, Var};
use crate::usage::Usage;
use crate::{Facts, Target};

type Vars = [Operand; Var::COUNT];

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
}

impl<T: Target> Applier<'_, T> {
    /// Writes out the instructions that stand for `inst`: itself, unless it is an operation.
    pub fn cover(&mut self, inst: Inst) -> Result<()> {
        if let Some(root) = Root::of(self.function, inst) {
            let made = self.function.inst_count();
            self.select(&root, self.usage.units[inst])?;
            self.function.control_since(self.target, made, self.function[inst].token);
            return Ok(());
        }
        if let (Opcode::Target(opcode), &[Operand::Reg(result)]) =
            (self.function[inst].opcode, self.function.defs(inst))
            && self.usage.site(result.vreg).uses == 0
            && let Some(silent) = self.target.without_result(opcode)
        {
            let (modifiers, uses) =
                (self.function[inst].modifiers, SmallVec::<[_; 4]>::from_slice(self.function.uses(inst)));
            self.out.push(self.function.add_inst_with(Opcode::Target(silent), modifiers, &[], &uses));
            return Ok(());
        }
        // Vector registers keep the values of inactive lanes by themselves.
        if self.function[inst].opcode == Opcode::Hold
            && self.function.bank(self.function.defs(inst)[0]) != Some(Bank::Mask)
        {
            self.function[inst].opcode = Opcode::Copy;
        }
        self.out.push(inst);
        Ok(())
    }

    /// Selects `root` for the unit that was assigned to it.
    fn select(&mut self, root: &Root, unit: Unit) -> Result<()> {
        match (root.head, unit) {
            (Head::Op(Op::ToFlag, _), _) => self.set_flag(root.uses[0]),
            (_, Unit::Flag) => {
                self.apply(&Root { defs: SmallVec::new(), uses: root.uses.clone(), ..*root }, unit)?;
                let head = Head::Op(Op::FromFlag, Ty::Bool);
                self.apply(
                    &Root { head, defs: root.defs.clone(), uses: SmallVec::new(), ..*root },
                    Unit::Scalar,
                )
            }
            _ => self.apply(root, unit),
        }
    }

    /// Repeating a scalar comparison is cheaper than keeping its result as a mask and testing that.
    fn set_flag(&mut self, condition: Operand) -> Result<()> {
        let head = Head::Op(Op::ToFlag, Ty::Bool);
        let mut root =
            Root { head, modifiers: Modifiers::default(), defs: smallvec![], uses: smallvec![condition] };
        if let Some(node) = self.probe(&root).node(condition)
            && let Opcode::Generic(op, ty) = node.opcode
            && self.usage.unit_of(condition) == Unit::Flag
        {
            (root.head, root.uses) = (Head::Op(op, ty), SmallVec::from_slice(node.args));
        }
        self.apply(&root, Unit::Flag)
    }

    fn probe<'a>(&'a self, root: &'a Root) -> Probe<'a, T> {
        let Self { target, usage, facts, reach, .. } = *self;
        Probe { target, root, function: self.function, usage, facts, reach }
    }

    fn apply(&mut self, root: &Root, unit: Unit) -> Result<()> {
        let mut vars = [Operand::Off; Var::COUNT];
        let rule = self.find(root, unit, &mut vars).ok_or_else(|| self.no_rule(root))?;
        if let Some(log) = &mut self.log {
            log.push(rule.text);
        }
        for (at, step) in rule.steps.iter().enumerate() {
            let given = if at + 1 == rule.steps.len() { &root.defs[..] } else { &[] };
            self.step(root, step, given, &mut vars)?;
        }
        Ok(())
    }

    fn find(&self, root: &Root, unit: Unit, vars: &mut Vars) -> Option<&'static Rule<T>> {
        let probe = self.probe(root);
        let commutes = matches!(root.head, Head::Op(op, _) if op.is_commutative());
        let space = probe.memory().map(|memory| memory.space);
        self.rules.rules(root.head).iter().copied().find(|rule| {
            rule.unit == unit
                && (rule.spaces.is_empty() || space.is_some_and(|space| rule.spaces.contains(&space)))
                && rule.operands.len() == root.uses.len()
                && rule.guards.iter().all(|holds| holds(&probe))
                && probe.matches(rule.operands, &root.uses, commutes, unit != Unit::Vector, vars)
        })
    }

    #[cold]
    fn no_rule(&self, root: &Root) -> Error {
        let operation = match root.head {
            Head::Op(op, ty) => format!("{}.{}", op.name(), ty.name()),
            Head::Intrinsic(intrinsic) => intrinsic.name().to_owned(),
        };
        let memory = self.function.memory(root.modifiers);
        let place = memory.map_or(String::new(), |memory| format!(" in address space {}", memory.space.0));
        Error::unsupported(format!(
            "{} has no form of `{operation}`{place} for these operands",
            self.target.name()
        ))
    }

    /// Writes out one step. Its first results are `given`, and any others are new registers.
    fn step(&mut self, root: &Root, step: &Step<T>, given: &[Operand], vars: &mut Vars) -> Result<()> {
        let mut uses: SmallVec<[Operand; 4]> =
            step.args.iter().map(|arg| self.value(root, arg, vars)).collect();
        let mut modifiers = Modifiers::default();
        let mut results: SmallVec<[(Bank, u8); 2]> = SmallVec::new();
        let opcode = match step.action {
            Action::SetFlag => return self.set_flag(uses[0]),
            Action::Emit(opcode) => {
                modifiers = self.modifiers(root, step, vars);
                self.fold_source_modifiers(root, opcode, &mut uses, &mut modifiers);
                results.extend(self.target.results(opcode));
                Opcode::Target(opcode)
            }
            Action::Copy | Action::Collect => {
                let probe = self.probe(root);
                let bank = if uses.iter().all(|&piece| probe.is_scalar(piece)) {
                    Bank::Scalar
                } else {
                    Bank::Vector
                };
                results.push((bank, uses.iter().map(|piece| piece.size()).sum()));
                if step.action == Action::Copy { Opcode::Copy } else { Opcode::Collect }
            }
        };
        let divergent = root.uses.iter().any(|&operand| self.probe(root).is_divergent(operand));
        let mut defs: SmallVec<[Operand; 2]> = SmallVec::new();
        for (at, &(bank, size)) in results.iter().enumerate() {
            defs.push(given.get(at).copied().unwrap_or_else(|| {
                let reg = self.function.add_reg(bank, size);
                self.function.regs[reg.vreg].divergent = divergent && bank != Bank::Scalar;
                reg.into()
            }));
        }
        for (&Var(slot), &def) in step.results.iter().zip(&defs) {
            vars[usize::from(slot)] = def;
        }
        self.out.push(self.function.add_inst_with(opcode, modifiers, &defs, &uses));
        Ok(())
    }

    fn value(&self, root: &Root, arg: &Arg<T>, vars: &Vars) -> Operand {
        match *arg {
            Arg::Var(Var(slot)) | Arg::Negated(Var(slot)) => vars[usize::from(slot)],
            Arg::Dword(Var(slot), dword) => self.probe(root).dword(vars[usize::from(slot)], dword),
            Arg::Half(Var(slot), shift) => {
                Operand::imm(vars[usize::from(slot)].as_imm().unwrap_or(0) >> shift & 0xffff)
            }
            Arg::Const(bits) => Operand::imm(bits),
            Arg::Target(operand) => operand(self.target),
        }
    }

    fn modifiers(&self, root: &Root, step: &Step<T>, vars: &Vars) -> Modifiers {
        let mut modifiers = Modifiers { access: root.modifiers.access, ..Modifiers::default() };
        for (field, arg) in step.fields {
            let value = self.value(root, arg, vars).as_imm().unwrap_or(0) as u32;
            match *field {
                Field::Offset => modifiers.offset = value as i32,
                Field::Bits(shift) => modifiers.bits |= value << shift,
            }
        }
        for (at, arg) in (0..).zip(step.args) {
            modifiers.bits |= u32::from(matches!(arg, Arg::Negated(_))) << (T::NEGATE_SHIFT + at);
        }
        modifiers
    }

    fn fold_source_modifiers(
        &self,
        root: &Root,
        opcode: u16,
        uses: &mut [Operand],
        modifiers: &mut Modifiers,
    ) {
        let probe = self.probe(root);
        for (at, operand) in uses.iter_mut().enumerate() {
            let (negate, magnitude) =
                (1 << (T::NEGATE_SHIFT + at as u32), 1 << (T::MAGNITUDE_SHIFT + at as u32));
            while let Some(node) = probe.node(*operand)
                && let Opcode::Generic(op @ (Op::FNeg | Op::FAbs), ty) = node.opcode
                && self.target.modifiable_source(opcode, at) == Some(ty)
            {
                match op {
                    Op::FAbs => modifiers.bits |= magnitude,
                    _ if modifiers.bits & magnitude == 0 => modifiers.bits ^= negate,
                    _ => {}
                }
                *operand = node.args[0];
            }
        }
    }
}
