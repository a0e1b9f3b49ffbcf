//! The checks that need no dataflow: each instruction alone, against its original and the options.

use hashbrown::HashSet;
use wavelift_mir::{File, Function, Inst, Machine, Opcode, Operand, Phys};

use super::state::Place;
use crate::{Options, Usage};

pub(super) struct Rules<'a> {
    original: &'a Function,
    assigned: &'a Function,
    machine: &'a dyn Machine,
    options: &'a Options,
    usage: &'a Usage,
    /// The registers that the original names, which need not be allocatable.
    named: HashSet<Place>,
}

fn all_insts(function: &Function) -> impl Iterator<Item = Inst> {
    function.blocks.values().flat_map(|block| block.insts.iter().copied())
}

impl<'a> Rules<'a> {
    pub fn new(
        original: &'a Function,
        assigned: &'a Function,
        machine: &'a dyn Machine,
        options: &'a Options,
        usage: &'a Usage,
    ) -> Self {
        let pins = |inst: Inst| {
            original.contract(original[inst].modifiers).map_or(&[][..], |contract| contract.pins)
        };
        let operands =
            all_insts(original).flat_map(|inst| original.operands(inst)).flat_map(Place::of_operand);
        let pinned = all_insts(original).flat_map(pins).flatten().copied().flat_map(Place::of);
        Rules { original, assigned, machine, options, usage, named: operands.chain(pinned).collect() }
    }

    pub fn check(&self, inst: Inst) -> Result<(), &'static str> {
        let contract = self.assigned.contract(self.assigned[inst].modifiers);
        let is_call = self.assigned[inst].opcode == Opcode::Call;
        for (index, &operand) in self.assigned.operands(inst).iter().enumerate() {
            match (operand, contract.and_then(|contract| contract.pin(index))) {
                (Operand::Reg(_), _) => return Err("a virtual register is left"),
                (_, Some(pin)) if operand != pin.into() => {
                    return Err("an operand is not where it is pinned");
                }
                (Operand::Phys(reg), None) => {
                    self.check_register(reg)?;
                    if !is_call && contract.is_some_and(|contract| contract.clobbers.overlaps(reg)) {
                        return Err("an operand is in a register that its instruction clobbers");
                    }
                }
                _ => {}
            }
        }
        if inst.as_u32() < self.original.inst_count() as u32 {
            self.check_against_original(inst)
        } else {
            Ok(())
        }
    }

    fn check_register(&self, reg: Phys) -> Result<(), &'static str> {
        let Usage { scalars, vectors, accumulators, .. } = *self.usage;
        for index in reg.indices() {
            let in_vcc =
                self.options.vcc.is_some_and(|vcc| vcc.file == reg.file && vcc.indices().contains(&index));
            let in_file = index < self.options.limit(reg.file);
            let allocatable = in_vcc || in_file && !self.options.is_reserved(reg.file, index);
            if !allocatable && !self.named.contains(&Place::Register(reg.file, index)) {
                return Err("a register is not available");
            }
            if in_vcc && !self.usage.vcc
                || in_file && index >= [scalars, vectors, accumulators][reg.file as usize]
            {
                return Err("a register is missing from the reported usage");
            }
        }
        if reg.file != File::Special
            && !reg.index.is_multiple_of(self.machine.alignment(reg.file, reg.size).into())
        {
            return Err("a tuple is misaligned");
        }
        Ok(())
    }

    fn check_against_original(&self, inst: Inst) -> Result<(), &'static str> {
        let Rules { original, assigned, .. } = *self;
        let (before, after) = (original[inst], assigned[inst]);
        let (defs, uses) = (assigned.defs(inst), assigned.uses(inst));
        if (
            before.opcode,
            before.modifiers,
            before.lanes,
            original.defs(inst).len(),
            original.uses(inst).len(),
        ) != (after.opcode, after.modifiers, after.lanes, defs.len(), uses.len())
        {
            return Err("the instruction has changed");
        }
        let constraints = original.constraints(self.machine, inst);
        let contract = original.contract(before.modifiers);
        let tied = original.tie(inst, constraints).map(|tie| tie.index);
        if tied.is_some_and(|tied| uses[tied] != defs[0]) {
            return Err("a tied use is not in its definition's registers");
        }
        for (index, pair) in original.operands(inst).iter().zip(assigned.operands(inst)).enumerate() {
            let fits = match pair {
                _ if tied.is_some_and(|tied| index == defs.len() + tied) => true,
                _ if contract.is_some_and(|contract| contract.pin(index).is_some()) => true,
                (Operand::Reg(old), Operand::Phys(new)) => {
                    (original.regs[old.vreg].bank.file(), old.size) == (new.file, new.size)
                }
                (old, new) => old == new,
            };
            if !fits {
                return Err("an operand has changed its kind");
            }
        }
        let written: Vec<Place> = defs.iter().flat_map(Place::of_operand).collect();
        let mut protected =
            (0..uses.len()).filter(|&index| constraints.clobbers(index) && tied != Some(index));
        if protected.any(|index| Place::of_operand(&uses[index]).any(|place| written.contains(&place))) {
            return Err("a definition overlaps a use that it clobbers early");
        }
        Ok(())
    }
}
