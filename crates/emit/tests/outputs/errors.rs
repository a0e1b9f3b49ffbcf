//! Programs that cannot be written out.

use wavelift_emit::*;
use wavelift_isa::{Inst, Opcode, Operand, Os, Target};

use crate::samples::{code, kernel, small_kernel, symbol};

fn error_on(target: Target, symbols: Vec<Symbol>) -> Error {
    Program { symbols, ..Program::new(target) }.code_object().unwrap_err()
}

fn error(symbols: Vec<Symbol>) -> Error {
    error_on("gfx1100".parse().unwrap(), symbols)
}

#[test]
fn names_must_be_usable_and_distinct() {
    for name in ["", "a\0b", ".text", ".Lx"] {
        assert_eq!(error(vec![kernel(name, small_kernel())]).problem, Problem::BadName);
    }
    for other in ["k", "k.kd"] {
        let found =
            error(vec![kernel("k", small_kernel()), symbol(other, Linkage::Global, Definition::Import)]);
        assert_eq!(found, Error { symbol: other.into(), problem: Problem::DuplicateName });
    }
}

#[test]
fn limits_are_named() {
    let found = error(vec![kernel("k", Kernel { lds_bytes: 65540, ..small_kernel() })]);
    assert_eq!(found.to_string(), "`k` needs 65540 bytes of LDS, and the limit is 65536");
    assert!(!found.is_internal());

    let huge = Data { align: 4, size: u64::MAX, ..Data::default() };
    let found = error(vec![symbol("d", Linkage::Global, Definition::Data(huge))]);
    assert!(matches!(found.problem, Problem::TooLarge { what: "bytes in its section", .. }));
}

#[test]
fn kernels_need_the_hsa_runtime() {
    let target = "gfx1100".parse::<Target>().unwrap().with_os(Os::AmdPal);
    assert_eq!(error_on(target, vec![kernel("k", small_kernel())]).problem, Problem::KernelOutsideHsa);
}

#[test]
fn a_branch_out_of_reach_is_not_truncated() {
    let filler = vec![Inst::new(Opcode::S_NOP, &[Operand::Imm(0)]); 1 << 15];
    let body = code(&[&filler, &[Inst::new(Opcode::S_BRANCH, &[Operand::Label(0)])]]);
    let found = error(vec![symbol("f", Linkage::Global, Definition::Function(body))]);
    assert_eq!(found.problem, Problem::Malformed("a branch that does not reach its target"));
    assert!(found.is_internal());
}
