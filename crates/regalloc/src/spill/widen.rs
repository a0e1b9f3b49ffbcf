//! Joins the spills of neighbouring dwords into one instruction, and their reloads too.
//!
//! All spills of vector registers are in one slot, so a cell's number names it.

use smallvec::SmallVec;
use wavelift_mir::{Bank, Function, Inst, Lanes, Machine, Opcode, Operand};

use super::WIDEST_ACCESS;
use super::prefetch::{REACH, are_apart, cells, is_transparent};

/// Places in a block whose instructions move consecutive cells, one each.
type Run = SmallVec<[usize; WIDEST_ACCESS as usize]>;

pub(super) fn run(function: &mut Function, machine: &dyn Machine) {
    for block in function.blocks.keys() {
        for opcode in [Opcode::Reload, Opcode::Spill] {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            let (mut out, mut done) = (Vec::with_capacity(insts.len()), 0);
            while done < insts.len() {
                let run = run_from(function, machine, &insts[done..], opcode);
                let stretch = &insts[done..=done + run.last().unwrap_or(&0)];
                match (run.len(), opcode) {
                    (..2, _) => out.extend(stretch),
                    (_, Opcode::Reload) => join_reloads(function, stretch, &run, &mut out),
                    _ => join_spills(function, stretch, &run, &mut out),
                }
                done += stretch.len();
            }
            function.blocks[block].insts = out;
        }
    }
}

/// The cell of `inst`, if it has this `opcode` and moves one dword of the active lanes.
fn single(function: &Function, inst: Inst, opcode: Opcode) -> Option<u64> {
    (function[inst].opcode == opcode && function[inst].lanes == Lanes::Active).then_some(())?;
    let [first, end] = cells(function, inst)?;
    (end == first + 1 && function.bank(function.operands(inst)[0]) == Some(Bank::Vector)).then_some(first)
}

/// The run that `insts` start with.
fn run_from(function: &Function, machine: &dyn Machine, insts: &[Inst], opcode: Opcode) -> Run {
    let Some(first) = single(function, insts[0], opcode) else { return Run::new() };
    let mut run = Run::from_slice(&[0]);
    for (at, &inst) in insts.iter().enumerate().take(REACH).skip(1) {
        let next = first + run.len() as u64;
        // Reloads go up past the spills, and spills down past the reloads.
        let moved =
            if opcode == Opcode::Reload { [next, first + u64::from(WIDEST_ACCESS)] } else { [first, next] };
        let goes_on = match function[inst].opcode {
            _ if single(function, inst, opcode) == Some(next) => {
                run.push(at);
                run.len() < usize::from(WIDEST_ACCESS)
            }
            other if other == opcode => false,
            Opcode::Spill | Opcode::Reload => cells(function, inst).is_some_and(|its| are_apart(its, moved)),
            _ => is_transparent(function, machine, inst),
        };
        if !goes_on {
            break;
        }
    }
    run
}

fn join_reloads(function: &mut Function, stretch: &[Inst], run: &[usize], out: &mut Vec<Inst>) {
    let tuple = Operand::from(function.add_reg(Bank::Vector, run.len() as u8));
    let address: SmallVec<[Operand; 2]> = function.uses(stretch[0]).into();
    out.push(function.add_inst(Opcode::Reload, &[tuple], &address));
    for (dword, &at) in (0..).zip(run) {
        function[stretch[at]].opcode = Opcode::Copy;
        function.set_uses(stretch[at], &[tuple.slice(dword, 1)]);
    }
    out.extend(stretch);
}

fn join_spills(function: &mut Function, stretch: &[Inst], run: &[usize], out: &mut Vec<Inst>) {
    let tuple = Operand::from(function.add_reg(Bank::Vector, run.len() as u8));
    let values: SmallVec<[Operand; 4]> = run.iter().map(|&at| function.uses(stretch[at])[0]).collect();
    out.extend(stretch.iter().enumerate().filter(|(at, _)| !run.contains(at)).map(|(_, inst)| inst));
    out.push(function.add_inst(Opcode::Collect, &[tuple], &values));
    function.uses_mut(stretch[0])[0] = tuple;
    out.push(stretch[0]);
}
