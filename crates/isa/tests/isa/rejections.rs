//! What the validator refuses, and why.

use wavelift_isa::Opcode::*;
use wavelift_isa::Operand::{Imm, Off};
use wavelift_isa::Problem::*;
use wavelift_isa::*;

use crate::{s, samples, ss, target, v, vs};

#[track_caller]
fn refuses(name: &str, inst: Inst, problem: Problem) {
    let mut out = Vec::new();
    assert_eq!(encode(&target(name), &inst, &mut out), Err(InstError { opcode: inst.opcode, problem }));
    assert!(out.is_empty());
}

fn short(opcode: Opcode, operands: &[Operand]) -> Inst {
    Inst::new(opcode, operands).with_form(Form::Short)
}

#[test]
fn wrong_operations_and_forms() {
    refuses("gfx803", Inst::new(V_ADD_NC_U32, &[v(0), v(1), v(2)]), Unsupported);
    refuses("gfx1100", short(V_FMA_F32, &[v(0), v(1), v(2), v(3)]), NoSuchForm);
    let control = Control::Sdwa { dst: Select::DWORD, sources: [Select::byte(0), Select::DWORD] };
    refuses(
        "gfx1100",
        short(V_MOV_B32, &[v(0), v(1)]).with_modifiers(Modifiers { control, ..Modifiers::NONE }),
        NoSuchForm,
    );
}

#[test]
fn wrong_registers() {
    refuses("gfx1100", Inst::new(S_MOV_B32, &[s(0), v(1)]), WrongKind(1));
    refuses("gfx1100", Inst::new(S_MOV_B32, &[s(0), s(1), s(2)]), WrongKind(2));
    refuses("gfx1100", short(V_ADD_F32, &[v(0), v(1), s(2)]), WrongKind(2));
    refuses("gfx1100", short(V_CMP_LT_F32, &[s(0), v(1), v(2)]), WrongKind(0));
    refuses("gfx1100-w64", Inst::new(V_CMP_LT_F32, &[s(0), v(1), v(2)]), WrongSize(0));
    refuses("gfx1100", Inst::new(GLOBAL_LOAD_B32, &[v(0), vs(2, 2), ss(0, 2)]), WrongSize(1));
    refuses("gfx1100", Inst::new(S_MOV_B64, &[ss(1, 2), Imm(0)]), Misaligned(0));
    refuses("gfx90a", Inst::new(DS_LOAD_B64, &[vs(1, 2), v(0)]), Misaligned(0));
    refuses("gfx900", Inst::new(S_MOV_B32, &[s(102), Imm(0)]), OutOfRange(0));
    refuses("gfx900", Inst::new(S_MOV_B32, &[Reg::NULL.into(), Imm(0)]), OutOfRange(0));
    refuses("gfx900", Inst::new(DS_LOAD_B64, &[vs(255, 2), v(0)]), OutOfRange(0));
    refuses("gfx1200", short(V_ADD_F16, &[v(0), v(128), v(2)]), OutOfRange(1));
    refuses("gfx1100", Inst::new(V_FMAC_F32, &[v(0), v(1), v(2), v(3)]), NotTied(3));
    let multiply = Inst::new(V_MAD_U64_U32, &[vs(0, 2), Reg::NULL.into(), v(1), v(2), Imm(0)]);
    refuses("gfx1100", multiply, Overlap(2));
    assert_eq!(check(&target("gfx1150"), &multiply), Ok(()));
}

#[test]
fn too_many_scalars() {
    refuses("gfx900", Inst::new(V_ADD_F32, &[v(0), s(0), s(1)]), ConstantBus);
    refuses("gfx900", short(V_CNDMASK_B32, &[v(0), s(0), v(1), Reg::VCC.into()]), ConstantBus);
    refuses("gfx1100", Inst::new(V_FMA_F32, &[v(0), s(0), s(1), Imm(100)]), ConstantBus);
    refuses("gfx1100", Inst::new(V_LSHLREV_B64, &[vs(0, 2), s(0), ss(2, 2)]), ConstantBus);
    refuses("gfx900", Inst::new(V_ADD_F32, &[v(0), Imm(100), v(1)]), BadLiteral(1));
    refuses("gfx1100", Inst::new(V_ADD_F64, &[vs(0, 2), Imm(0.1f64.to_bits()), vs(2, 2)]), BadLiteral(1));
    refuses("gfx1100", Inst::new(S_MOV_B64, &[ss(0, 2), Imm(-100i64 as u64)]), BadLiteral(1));
    refuses("gfx1100", Inst::new(S_ADD_U32, &[s(0), Imm(100), Imm(101)]), TwoLiterals);
    assert_eq!(check(&target("gfx900"), &Inst::new(V_FMA_F32, &[v(0), s(0), s(0), Imm(64)])), Ok(()));
    assert_eq!(
        check(&target("gfx900"), &Inst::new(V_WRITELANE_B32, &[v(0), s(0), Reg::M0.into(), v(0)])),
        Ok(())
    );
}

#[test]
fn wrong_addresses_and_modifiers() {
    let at = |inst: Inst, offset| inst.with_modifiers(Modifiers { offset, ..Modifiers::NONE });
    let global = Inst::new(GLOBAL_LOAD_B32, &[v(0), vs(2, 2), Off]);
    refuses("gfx1030", at(global, 2048), BadOffset(2048));
    refuses("gfx1100", at(global, -4097), BadOffset(-4097));
    refuses("gfx600", at(Inst::new(S_LOAD_B32, &[s(0), ss(2, 2)]), 6), BadOffset(6));
    refuses("gfx803", at(Inst::new(S_LOAD_B32, &[s(0), ss(2, 2), s(4)]), 8), BadAddressing);
    refuses("gfx1030", Inst::new(SCRATCH_LOAD_B32, &[v(0), v(1), s(2)]), BadAddressing);
    refuses("gfx1200", Inst::new(BUFFER_LOAD_B32, &[v(0), Off, ss(0, 4), Imm(4)]), WrongKind(3));

    let cached = |inst: Inst, cache| inst.with_modifiers(Modifiers { cache, ..Modifiers::NONE });
    refuses("gfx1200", cached(global, Cache::GLC), BadModifier("glc"));
    refuses("gfx1100", cached(global, Cache::from_scope(Scope::Device)), BadModifier("scope"));
    refuses(
        "gfx1100",
        cached(Inst::new(GLOBAL_ATOMIC_ADD_U32, &[vs(2, 2), v(0)]), Cache::GLC),
        BadModifier("glc"),
    );
    let negated = Modifiers { neg: 1, ..Modifiers::NONE };
    refuses("gfx1100", Inst::new(V_AND_B32, &[v(0), v(1), v(2)]).with_modifiers(negated), BadModifier("neg"));
    refuses("gfx1100", short(V_ADD_F32, &[v(0), v(1), v(2)]).with_modifiers(negated), BadModifier("neg"));
}

#[test]
fn templates_give_the_words_and_the_refusals_of_the_general_encoder() {
    for target in ["gfx600", "gfx803", "gfx942", "gfx1010", "gfx1100", "gfx1200-w64"].map(target) {
        let oddities = [
            Off,
            Imm(100),
            Imm(0x4000_0000),
            wavelift_isa::Operand::Label(3),
            Reg::EXEC.into(),
            Reg::EXEC_LO.into(),
            Reg::agpr(4, 1).into(),
            vs(8, 2),
            ss(12, 4),
            s(9),
            v(200),
            ss(3, 2),
            ss(104, 2),
            vs(3, 2),
            vs(255, 2),
            Reg::M0.into(),
            Reg::VCC.into(),
        ];
        for &opcode in Opcode::ALL {
            let mut insts = samples::candidates(&target, opcode);
            for plain in [Form::Long, Form::Short].map(|form| samples::plain(&target, opcode, form)) {
                for (index, operand) in
                    (0..MAX_OPERANDS).flat_map(|index| oddities.map(|operand| (index, operand)))
                {
                    let mut inst = plain;
                    inst.operands[index] = operand;
                    insts.push(inst);
                    inst.operands[(index + 1) % MAX_OPERANDS] = Imm(101);
                    insts.push(inst);
                }
                for offset in [-5000, -4, 6, 4092, 1 << 16, 1 << 23] {
                    insts.push(plain.with_modifiers(Modifiers { offset, ..Modifiers::NONE }));
                }
            }
            // Each order makes templates of other instructions.
            for order in [insts.clone(), insts.into_iter().rev().collect()] {
                let mut encoder = Encoder::new(&target);
                for inst in &order {
                    let (mut quick, mut general) = (Vec::new(), Vec::new());
                    let outcomes = (encoder.encode(inst, &mut quick), encode(&target, inst, &mut general));
                    assert_eq!((outcomes.0, quick), (outcomes.1, general), "{target}: {inst:?}");
                }
            }
        }
    }
}

#[test]
fn wrong_pairs() {
    let add = |dst, a, b| short(V_ADD_F32, &[v(dst), a, v(b)]);
    let problem = |name, x, y| Dual { x, y }.check(&target(name)).err().map(|error| error.problem);
    assert_eq!(problem("gfx1100", add(0, v(4), 8), add(1, v(5), 9)), None);
    assert_eq!(problem("gfx1100-w64", add(0, v(4), 8), add(1, v(5), 9)), Some(NoSuchForm));
    assert_eq!(problem("gfx1100", add(0, v(4), 8), add(2, v(5), 9)), Some(BankConflict));
    assert_eq!(problem("gfx1100", add(0, v(4), 8), add(1, v(12), 9)), Some(BankConflict));
    assert_eq!(problem("gfx1100", add(0, v(4), 8), add(1, v(5), 16)), Some(BankConflict));
    assert_eq!(problem("gfx1100", add(0, Imm(100), 8), add(1, Imm(101), 9)), Some(TwoLiterals));
    let select = short(V_CNDMASK_B32, &[v(1), s(1), v(9), Reg::VCC_LO.into()]);
    assert_eq!(problem("gfx1100", add(0, s(0), 8), select), Some(ConstantBus));
}

#[test]
fn pairs_are_arranged_to_be_safe() {
    let [add, and] =
        [V_ADD_F32, V_AND_B32].map(|opcode| move |dst, a, b| short(opcode, &[v(dst), v(a), v(b)]));
    let pair = |name, a, b| Dual::pair(&target(name), &a, &b).map(|Dual { x, y }| [x, y]);
    assert_eq!(pair("gfx1100", and(1, 5, 9), add(0, 4, 8)), Some([add(0, 4, 8), and(1, 5, 9)]));

    for name in ["gfx1100", "gfx1150"] {
        assert_eq!(pair(name, add(0, 4, 8), add(1, 6, 9)), None);
        assert_eq!(pair(name, add(0, 4, 8), add(1, 5, 10)), None);
        assert_eq!(pair(name, add(0, 4, 9), add(1, 6, 11)), Some([add(0, 4, 9), add(1, 11, 6)]));
    }
    assert_eq!(pair("gfx1200", add(0, 4, 8), add(1, 6, 9)), Some([add(0, 4, 8), add(1, 6, 9)]));

    assert_eq!(pair("gfx1100", and(0, 5, 8), add(5, 4, 9)), Some([add(5, 4, 9), and(0, 5, 8)]));
    assert_eq!(pair("gfx1200", and(0, 5, 8), add(5, 4, 9)), None);
    assert_eq!(pair("gfx1200", add(0, 5, 8), add(5, 4, 9)), Some([add(0, 5, 8), add(5, 4, 9)]));
}
