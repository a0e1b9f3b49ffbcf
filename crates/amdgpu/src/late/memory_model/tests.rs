//! Sample sequences, and the whole matrix against llc.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use wavelift_isa::{Reg, Waitcnt};

use super::*;
use crate::late::testing::*;

/// llc spends most of its time on each function's overheads.
const CASES_PER_FUNCTION: usize = 20;
const PARAMETERS: &str = "ptr %p0, ptr addrspace(1) %p1, ptr addrspace(3) %p3, ptr addrspace(5) %p5, i32 %v";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Load,
    Store,
    Exchange { returns: bool },
    CompareAndSwap,
    Fence,
}

/// The instruction that stands for `operation` in `space`.
fn instruction(target: &Target, operation: Operation, space: AddressSpace) -> Inst {
    use Opcode::*;
    let [load, store, swap, swap_returning] = match space {
        AddressSpace::LOCAL | AddressSpace::REGION => [DS_LOAD_B32, DS_STORE_B32, DS_ADD_U32, DS_ADD_RTN_U32],
        AddressSpace::FLAT => [FLAT_LOAD_B32, FLAT_STORE_B32, FLAT_ATOMIC_SWAP_B32, FLAT_ATOMIC_SWAP_B32_RTN],
        _ if target.supports(GLOBAL_LOAD_B32) => {
            [GLOBAL_LOAD_B32, GLOBAL_STORE_B32, GLOBAL_ATOMIC_SWAP_B32, GLOBAL_ATOMIC_SWAP_B32_RTN]
        }
        _ => [BUFFER_LOAD_B32, BUFFER_STORE_B32, BUFFER_ATOMIC_SWAP_B32, BUFFER_ATOMIC_SWAP_B32_RTN],
    };
    let opcode = match operation {
        Operation::Load => load,
        Operation::Exchange { returns: false } => swap,
        Operation::Exchange { returns: true } | Operation::CompareAndSwap => swap_returning,
        Operation::Store | Operation::Fence => store,
    };
    Inst::new(opcode, &[])
}

/// The cache bits as LLVM's machine IR holds them.
fn policy_operand(target: &Target, inst: &Inst) -> u64 {
    let cache = inst.modifiers.cache;
    let third = if target.has(Features::CDNA3_PLUS) { 16 } else { 4 };
    let bits = [(Cache::GLC, 1), (Cache::SLC, 2), (Cache::DLC, third)]
        .map(|(bit, value)| u64::from(cache.contains(bit)) * value);
    let returns = inst.info().is_returning_atomic() && inst.info().unit() == Unit::Vmem;
    bits.iter().sum::<u64>() | u64::from(cache.hint()) | (cache.scope() as u64) << 3 | u64::from(returns)
}

/// A sequence as words: the counters of each run of waits, and the other instructions with their cache bits.
#[derive(Default)]
struct Sequence {
    words: Vec<String>,
    drained: Vec<Counter>,
}

impl Sequence {
    fn push(&mut self, name: &str, policy: u64) {
        self.end_waits();
        self.words.push(format!("{name}:{policy}"));
    }

    fn end_waits(&mut self) {
        let all = [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar];
        self.words.extend(
            all.iter().filter(|counter| self.drained.contains(counter)).map(|counter| format!("{counter:?}")),
        );
        self.drained.clear();
    }

    fn finish(mut self) -> String {
        self.end_waits();
        self.words.join(" ")
    }
}

fn ours(target: &Target, operation: Operation, access: &MemoryAccess) -> String {
    let mut code = code(&[&[]]);
    match (operation, access.ordering) {
        (Operation::Fence, Some(ordering)) => push_fence(target, &mut code, ordering, access.sync),
        _ => push_access(target, &mut code, instruction(target, operation, access.space), access),
    }
    let mut sequence = Sequence::default();
    for inst in code.insts() {
        if let Some(wait) = Wait::decode(target, inst) {
            let all = [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar];
            sequence.drained.extend(all.into_iter().filter(|&counter| wait[counter] == 0));
        } else if inst.info().has(Flags::CACHE_CONTROL) {
            wavelift_isa::check(target, inst).unwrap();
            sequence.push(inst.info().name, policy_operand(target, inst));
        } else {
            sequence.push("access", policy_operand(target, inst));
        }
    }
    sequence.finish()
}

fn atomic(space: AddressSpace, ordering: Ordering, sync: SyncScope) -> MemoryAccess {
    MemoryAccess { ordering: Some(ordering), sync, ..MemoryAccess::plain(space) }
}

#[test]
fn a_sequentially_consistent_exchange_on_each_family() {
    let access = atomic(AddressSpace::GLOBAL, Ordering::SeqCst, SyncScope::SYSTEM);
    for (name, expected) in [
        ("gfx600", "Load Lds access:1 Load BUFFER_WBINVL1:0"),
        ("gfx900", "Load Lds access:1 Load BUFFER_WBINVL1_VOL:0"),
        ("gfx90a", "BUFFER_WBL2:0 Load Lds access:1 Load BUFFER_INVL2:0 BUFFER_WBINVL1_VOL:0"),
        ("gfx942", "BUFFER_WBL2:17 Load Lds access:17 Load BUFFER_INV:17"),
        ("gfx1100", "Load Store Lds access:1 Load BUFFER_GL1_INV:0 BUFFER_GL0_INV:0"),
        ("gfx1200", "GLOBAL_WB:24 Load Store Lds access:25 Load GLOBAL_INV:24"),
    ] {
        assert_eq!(ours(&target(name), Operation::Exchange { returns: true }, &access), expected, "{name}");
    }
}

#[test]
fn a_workgroup_acquire_invalidates_only_in_wgp_mode() {
    let access = atomic(AddressSpace::GLOBAL, Ordering::Acquire, SyncScope::new(Scope::Workgroup));
    assert_eq!(ours(&target("gfx1100"), Operation::Load, &access), "access:1 Load BUFFER_GL0_INV:0");
    assert_eq!(ours(&target("gfx1100").with_cu_mode(true), Operation::Load, &access), "access:0");
}

#[test]
fn barriers_and_marked_flat_accesses_are_valid() {
    let pushed = |name, push: &dyn Fn(&Target, &mut Code)| {
        let (target, mut code) = (target(name), code(&[&[]]));
        push(&target, &mut code);
        code.insts().iter().for_each(|inst| wavelift_isa::check(&target, inst).unwrap());
        code.insts().iter().map(|inst| inst.to_text(&target)).collect::<Vec<_>>()
    };
    assert_eq!(pushed("gfx1100", &push_barrier), ["s_barrier"]);
    assert_eq!(pushed("gfx1200", &push_barrier), ["s_barrier_signal -1", "s_barrier_wait 0xffff"]);
    let flat = |target: &Target, code: &mut Code| {
        push_access(
            target,
            code,
            inst!(FLAT_LOAD_B32 v(0), Reg::vgpr(2, 2)),
            &MemoryAccess::plain(AddressSpace::GLOBAL),
        );
        assert!(code.insts()[0].modifiers.has(ModifierFlags::GLOBAL_ONLY));
    };
    assert_eq!(pushed("gfx803", &flat), ["flat_load_dword v0, v[2:3]"]);
}

/// Every operation with every ordering, scope and address space that it can have on `target`.
fn matrix(target: &Target) -> Vec<(Operation, MemoryAccess)> {
    use Operation::*;
    use Ordering::*;
    let orderings: [(Operation, &[Ordering]); 6] = [
        (Load, &[Unordered, Relaxed, Acquire, SeqCst]),
        (Store, &[Unordered, Relaxed, Release, SeqCst]),
        (Exchange { returns: true }, &[Relaxed, Acquire, Release, AcqRel, SeqCst]),
        (Exchange { returns: false }, &[Relaxed, Acquire, Release, AcqRel, SeqCst]),
        (CompareAndSwap, &[Relaxed, Release]),
        (Fence, &[Acquire, Release, AcqRel, SeqCst]),
    ];
    let scopes = [Scope::WorkItem, Scope::Wave, Scope::Workgroup, Scope::Agent, Scope::System];
    let syncs =
        scopes.map(|scope| [false, true].map(|one_address_space| SyncScope { scope, one_address_space }));
    let mut cases = Vec::new();
    for space in [AddressSpace::GLOBAL, AddressSpace::LOCAL, AddressSpace::PRIVATE, AddressSpace::FLAT] {
        if space == AddressSpace::FLAT && target.has(Features::BEFORE_GFX7) {
            continue;
        }
        for (volatile, nontemporal) in [(false, false), (true, false), (false, true), (true, true)] {
            cases.extend(
                [Load, Store]
                    .map(|op| (op, MemoryAccess { volatile, nontemporal, ..MemoryAccess::plain(space) })),
            );
        }
        // llc makes private atomics plain, and a fence has no address space.
        let exists = |operation| {
            space != AddressSpace::PRIVATE && (operation != Fence || space == AddressSpace::GLOBAL)
        };
        for (operation, orderings) in orderings.into_iter().filter(|&(operation, _)| exists(operation)) {
            let failures: &[_] =
                if operation == CompareAndSwap { &[Some(Acquire), Some(SeqCst)] } else { &[None] };
            for (&ordering, &failure_ordering) in
                orderings.iter().flat_map(|o| failures.iter().map(move |f| (o, f)))
            {
                let access = |&sync| MemoryAccess { failure_ordering, ..atomic(space, ordering, sync) };
                cases.extend(syncs.as_flattened().iter().map(|sync| (operation, access(sync))));
            }
        }
    }
    cases
}

/// The case in LLVM IR, between two markers.
fn write_case(out: &mut String, number: usize, operation: Operation, access: &MemoryAccess) {
    let scope = match (access.sync.scope, access.sync.one_address_space) {
        (Scope::System, false) => String::new(),
        (Scope::System, true) => "one-as".into(),
        (scope, one) => format!("{}{}", scope.keyword(), if one { "-one-as" } else { "" }),
    };
    let pointer = format!("ptr addrspace({0}) %p{0}", access.space.0);
    let (kind, tail) = match (access.ordering, access.failure_ordering) {
        (Some(ordering), Some(failure)) => {
            ("", format!("syncscope(\"{scope}\") {} {}", ordering.keyword(), failure.keyword()))
        }
        (Some(ordering), None) => ("atomic", format!("syncscope(\"{scope}\") {}", ordering.keyword())),
        (None, _) => (if access.volatile { "volatile" } else { "" }, String::new()),
    };
    let hint = if access.nontemporal { ", !nontemporal !0" } else { "" };
    let body = match operation {
        Operation::Load => format!("%x{number} = load {kind} i32, {pointer} {tail}, align 4{hint}"),
        Operation::Store => format!("store {kind} i32 %v, {pointer} {tail}, align 4{hint}"),
        Operation::Exchange { .. } => format!("%x{number} = atomicrmw xchg {pointer}, i32 %v {tail}"),
        Operation::CompareAndSwap => {
            format!(
                "%pair{number} = cmpxchg {pointer}, i32 %v, i32 %v {tail}\n%x{number} = extractvalue {{ i32, i1 }} %pair{number}, 0"
            )
        }
        Operation::Fence => format!("fence {tail}"),
    };
    let returns =
        !matches!(operation, Operation::Store | Operation::Fence | Operation::Exchange { returns: false });
    let result = if returns { format!("%x{number}") } else { "%v".into() };
    let marker = |name| format!("call void asm sideeffect \"; {name}\", \"v,~{{memory}}\"");
    writeln!(
        out,
        "{}(i32 %v)
{body}
{}(i32 {result})",
        marker("begin"),
        marker("end")
    )
    .unwrap();
}

/// The sequence in a piece of llc's machine IR.
fn theirs(target: &Target, body: &str) -> String {
    let mut sequence = Sequence::default();
    for line in body.lines() {
        let line = line.split(" ::").next().and_then(|line| line.split(" implicit").next()).unwrap();
        let words: Vec<_> =
            line.rsplit("= ").next().unwrap().split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let Some(name) = words.first().map(|name| name.trim_end_matches("_soft")) else { continue };
        let number = |from_end: usize| words[words.len() - from_end].parse::<u64>().unwrap_or(0);
        match name {
            "S_WAITCNT" => {
                let Waitcnt { vm, lgkm, .. } = Waitcnt::unpack(target, number(1) as u16);
                sequence.drained.extend(
                    [(vm, Counter::Load), (lgkm, Counter::Lds)].iter().filter(|c| c.0 == 0).map(|c| c.1),
                );
            }
            "S_WAIT_LOADCNT" => sequence.drained.push(Counter::Load),
            "S_WAITCNT_VSCNT" | "S_WAIT_STORECNT" => sequence.drained.push(Counter::Store),
            "S_WAIT_DSCNT" => sequence.drained.push(Counter::Lds),
            "S_WAIT_KMCNT" => sequence.drained.push(Counter::Scalar),
            // gfx90a's write-back has no field for the bits that llc gives it.
            "BUFFER_WBL2" if target.has(Features::NOT_CDNA3_PLUS) => sequence.push(name, 0),
            _ if name.contains("INV") || name.contains("_WB") => sequence.push(name, number(1)),
            _ if name.starts_with("DS_") => sequence.push("access", 0),
            _ if name.starts_with("BUFFER_") && !name.contains("ATOMIC") => {
                sequence.push("access", number(2))
            }
            _ if ["BUFFER_", "GLOBAL_", "FLAT_", "SCRATCH_"]
                .iter()
                .any(|format| name.starts_with(format)) =>
            {
                sequence.push("access", number(1));
            }
            _ => {}
        }
    }
    sequence.finish()
}

/// The machine IR that llc has for `module` once it has applied the memory model.
fn legalized(target: &Target, module: &str) -> String {
    let mut llc = Command::new("llc-22")
        .args(["-mtriple=amdgcn-amd-amdhsa", "-O1", "-stop-after=si-memory-legalizer", "-o", "-"])
        .arg(format!("-mcpu={}", target.processor()))
        .arg(if target.cu_mode() { "-mattr=+cumode" } else { "-mattr=-cumode" })
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llc-22");
    llc.stdin.take().unwrap().write_all(module.as_bytes()).unwrap();
    let output = llc.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_whole_matrix_matches_llc() {
    let gcn = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950"].map(target);
    let rdna = ["gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200"].map(target);
    let mut differences = Vec::new();
    for target in gcn.into_iter().chain(rdna).chain(rdna.map(|target| target.with_cu_mode(true))) {
        let (cases, mut module) = (matrix(&target), String::from("!0 = !{i32 1}\n"));
        for (number, (operation, access)) in cases.iter().enumerate() {
            if number % CASES_PER_FUNCTION == 0 {
                writeln!(module, "define void @f{number}({PARAMETERS}) {{").unwrap();
            }
            write_case(&mut module, number, *operation, access);
            if (number + 1) % CASES_PER_FUNCTION == 0 || number + 1 == cases.len() {
                module.push_str("ret void\n}\n");
            }
        }
        let listing = legalized(&target, &module);
        let bodies: Vec<_> =
            listing.split("&\"; begin").skip(1).filter_map(|rest| rest.split("&\"; end").next()).collect();
        assert_eq!(bodies.len(), cases.len());
        for ((operation, access), body) in cases.iter().zip(bodies) {
            let (ours, theirs) = (ours(&target, *operation, access), theirs(&target, body));
            if ours != theirs {
                let mode = if target.cu_mode() { "CU" } else { "WGP" };
                differences
                    .push(format!("{target} {mode} {operation:?} {access:?}: `{ours}`, llc `{theirs}`"));
            }
        }
    }
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
}
