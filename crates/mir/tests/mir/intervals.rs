use wavelift_mir::{Bank, Block, Editor, Function, LiveIntervals, Modifiers, Opcode, Operand, Reg, VReg};

use crate::parse;
use crate::random::{self, Dice};
use crate::toy::TOY;

fn segments(function: &Function, vreg: u32, offset: u8) -> Vec<(u32, u32)> {
    let mut live = LiveIntervals::default();
    live.compute(function, &TOY);
    let part = live.part(Reg { vreg: VReg::from_u32(vreg), offset, size: 1 }).unwrap();
    live.segments(part).iter().map(|segment| (segment.start, segment.end)).collect()
}

#[test]
fn each_part_of_a_tuple_ends_with_its_own_last_use() {
    let function = parse(
        "linear",
        "bb0:
           %0:vector4 = op       ; 2
           op %0[0]              ; 4
           %1:vector = early %0[1]
           %2:vector = tied %0[2]
           end",
    );
    let ends = [0, 1, 2, 3].map(|offset| segments(&function, 0, offset));
    assert_eq!(ends, [[(3, 5)], [(3, 8)], [(3, 8)], [(3, 4)]]);
    assert_eq!(segments(&function, 2, 0), [(8, 10)]);
}

#[test]
fn a_vector_skips_the_other_arm_and_a_scalar_does_not() {
    let function = parse(
        "linear",
        "bb0: lanes bb1 bb3
           %0:vector, %1:mask = op  ; 2
           keep %1, bb1, bb2
         bb1: lanes bb4             ; 6
           jump bb2
         bb2:                       ; 10
           activate %1, bb3, bb3
         bb3: lanes bb4             ; 14
           op %0, %1
           jump bb4
         bb4:
           end",
    );
    assert_eq!(segments(&function, 0, 0), [(3, 6), (14, 17)]);
    assert_eq!(segments(&function, 1, 0), [(3, 17)]);
}

#[test]
fn a_value_read_in_a_loop_lives_to_its_latch() {
    let function = parse(
        "selected",
        "bb0:
           %0:scalar = op    ; 2
           jump bb1
         bb1:                ; 6
           %1:scalar = phi 0, bb0, %2, bb1
           %2:scalar = compare %0, %1
           branch_flag bb1, bb2
         bb2:                ; 12
           end",
    );
    assert_eq!([0, 1, 2].map(|vreg| segments(&function, vreg, 0)), [[(3, 12)], [(7, 9)], [(9, 10)]]);
}

#[test]
fn an_edit_made_behind_the_intervals_is_noticed() {
    let mut function = parse("linear", "bb0:\n%0:vector = op\nop\nop %0\nend");
    let mut live = LiveIntervals::default();
    live.compute(&function, &TOY);
    live.verify(&function, &TOY).unwrap();
    let entry = function.entry();
    function.blocks[entry].insts.remove(2);
    assert_eq!(
        live.verify(&function, &TOY).unwrap_err().to_string(),
        "the interval of %0 is out of date, in f"
    );
    function.blocks[entry].insts.swap(0, 1);
    assert_eq!(live.verify(&function, &TOY).unwrap_err().to_string(), "the numbering is out of date, in f");
}

#[test]
fn cutting_a_loop_keeps_its_phis_and_its_intervals() {
    let mut function = parse(
        "selected",
        "bb0:
           %0:mask = op
           jump bb1
         bb1:
           %1:scalar = phi 0, bb0, %2, bb1
           op %1
           %2:scalar = compare %1
           branch_flag bb1, bb2
         bb2:
           end",
    );
    let [header, skipped, latch] = [1, 2, 3].map(Block::from_u32);
    let mask = Reg { vreg: VReg::from_u32(0), offset: 0, size: function.regs[VReg::from_u32(0)].size };
    let mut live = LiveIntervals::default();
    let mut editor = Editor::new(&mut function, &TOY, &mut live);
    editor.split_blocks(&[(header, 1), (header, 2)]);
    editor.branch(header, Opcode::Branch, &[mask.into(), skipped.into(), latch.into()]);
    let (function, live) = editor.intervals();
    function.verify(&TOY).unwrap();
    live.verify(function, &TOY).unwrap();
    assert_eq!(function.incoming(function.phis(header)[0]).nth(1).unwrap().0, latch);
    assert_eq!(live.segments(live.part(mask).unwrap())[0].end, live.indexes().end(latch));
}

#[test]
fn the_editor_keeps_intervals_true() {
    for seed in 0..40 {
        let (mut function, machine) = random::function(seed);
        let (mut live, mut dice) = (LiveIntervals::default(), Dice(seed));
        let blocks: Vec<_> = function.blocks.keys().collect();
        let mut editor = Editor::new(&mut function, &machine, &mut live);
        for _ in 0..10 {
            let block = dice.pick(&blocks);
            let function = editor.function();
            let (phis, insts) = (function.phis(block).len(), &function.blocks[block].insts);
            let position = dice.below(insts.len());
            let uses: Vec<Operand> = function.uses(insts[position]).to_vec();
            if position + 1 < insts.len() && dice.one_in(2) {
                editor.erase((block, position));
            } else if position >= phis {
                // Now and then, enough in one place to use up the gap.
                for _ in 0..dice.pick(&[1, 1, 12]) {
                    let def = editor.add_reg(Bank::Scalar, 2).into();
                    editor.insert(
                        (block, position),
                        Opcode::Target(dice.below(4) as u16),
                        Modifiers::default(),
                        &[def],
                        &uses,
                    );
                }
            }
            let (function, live) = editor.intervals();
            live.verify(function, &machine).unwrap();

            // Several edits between two looks: a use changes, and a register moves to the other graph.
            let inst = dice.pick(&function.blocks[block].insts);
            let mut regs =
                function.operands(inst).iter().enumerate().filter_map(|(at, it)| Some((at, it.as_reg()?)));
            if let Some((index, reg)) =
                regs.next_back().filter(|&(index, _)| index >= function.defs(inst).len())
            {
                let is_vector = function.regs[reg.vreg].bank == Bank::Vector;
                editor.set_operand((block, inst), index, Operand::Undef);
                if is_vector {
                    editor.set_bank(reg.vreg, Bank::WholeWave);
                }
                let (function, live) = editor.intervals();
                live.verify(function, &machine).unwrap();
            }
        }
    }
}
