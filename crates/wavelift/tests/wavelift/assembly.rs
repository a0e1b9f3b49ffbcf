//! Inline assembly as a constraint on registers.

use wavelift::{Axis, ErrorKind, Module, Type};

use crate::support::{Setup, bytes_of_u64s, parse, random_numbers, setups, setups_at_both_levels, u64s};

const LANES: usize = 32;
const TARGETS: &[&str] = &["gfx600", "gfx900", "gfx1200"];

/// A kernel whose `body` makes the `i64` `%r` from `%x`, its low half `%w` and the uniform `%n`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %data, i64 %n) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr i64, ptr addrspace(1) %data, i32 %id
          %x = load i64, ptr addrspace(1) %at
          %w = trunc i64 %x to i32
          {body}
          store i64 %r, ptr addrspace(1) %at
          ret void
        }}"
    )
}

const UNIFORM: u64 = 0x1122_3344_5566_7788;

/// `expected` is given all the values, and a lane.
#[track_caller]
fn check(setups: impl Iterator<Item = Setup>, module: &Module, expected: impl Fn(&[u64], usize) -> u64) {
    let values: Vec<_> = random_numbers(8).take(LANES).collect();
    let module = parse(&wavelift::print(module));
    for setup in setups {
        let mut data = bytes_of_u64s(values.clone());
        setup.compile(&module).run((1, LANES as u32), &mut [&mut data], &[&UNIFORM.to_le_bytes()]);
        assert_eq!(
            u64s(&data),
            (0..LANES).map(|lane| expected(&values, lane)).collect::<Vec<_>>(),
            "{setup}"
        );
    }
}

#[test]
fn a_tied_output_may_be_the_only_use_of_agprs() {
    let module = parse(&kernel(r#"%r = call i64 asm "; $0", "=a,0"(i64 %x)"#));
    check(setups_at_both_levels(&["gfx908", "gfx90a"]), &module, |values, lane| values[lane]);
}

#[test]
fn a_tied_output_is_its_input() {
    let body = r#"%all = call { i64, i64, i64 } asm "; $0 $1", "=v,=&s,=s,2,0,1"(i64 %x, i64 %x, i64 %n)
        %a = extractvalue { i64, i64, i64 } %all, 0
        %b = extractvalue { i64, i64, i64 } %all, 1
        %c = extractvalue { i64, i64, i64 } %all, 2
        %odd = trunc i32 %w to i1
        %mask = call i1 asm "", "=s,0"(i1 %odd)
        %chosen = select i1 %mask, i64 %b, i64 %c
        %r = sub i64 %a, %chosen"#;
    check(setups_at_both_levels(TARGETS), &parse(&kernel(body)), |values, lane| {
        values[lane].wrapping_sub(if values[lane] & 1 != 0 { UNIFORM } else { values[0] })
    });
}

#[test]
fn operands_are_in_the_registers_that_they_name() {
    // The outputs are parts of the inputs, which only the registers themselves can tell.
    let body = r#"%all = call { i32, i32 } asm sideeffect "", "={v21},={s41},{v[20:21]},{s40}"(i64 %x, i64 %n)
        %a = extractvalue { i32, i32 } %all, 0
        %b = extractvalue { i32, i32 } %all, 1
        %sum = xor i32 %a, %b
        %r = zext i32 %sum to i64"#;
    check(setups_at_both_levels(TARGETS), &parse(&kernel(body)), |values, lane| {
        (values[lane] ^ UNIFORM) >> 32
    });
}

#[test]
fn values_pass_through_accumulators() {
    let body = r#"%a = call i64 asm "", "=a,0"(i64 %x)
        %b = call i32 asm "", "={a7},{a[6:7]}"(i64 %n)
        %wide = zext i32 %b to i64
        %r = add i64 %a, %wide"#;
    check(setups(&["gfx908", "gfx90a"]), &parse(&kernel(body)), |values, lane| {
        values[lane].wrapping_add(UNIFORM >> 32)
    });
}

#[test]
fn special_and_reserved_registers_can_be_read_and_are_left_alone() {
    let body = r#"%slot = alloca i64, addrspace(5)
        store volatile i64 %x, ptr addrspace(5) %slot
        call void asm sideeffect "", "{s[0:1]},{m0},{scc},{v[8:9]},{v9},i,~{s2},~{exec},~{scc},~{vcc},~{memory}"(i64 %n, i32 5, i32 1, i64 %x, i32 %w, i32 7)
        %lanes = call i32 asm sideeffect "", "={exec_lo}"()
        %high = call i32 @llvm.read_register.i32(metadata !{!"exec_hi"})
        %both = add i32 %lanes, %high
        %wide = zext i32 %both to i64
        %y = load volatile i64, ptr addrspace(5) %slot
        %r = xor i64 %y, %wide"#;
    check(setups(TARGETS), &parse(&kernel(body)), |values, lane| values[lane] ^ 0xffff_ffff);
}

#[test]
fn no_value_lives_in_a_clobbered_register() {
    let mut module = Module::new();
    let mut f = module.kernel("k", [Type::GLOBAL_PTR, Type::I64]);
    let ([data, n], id) = (f.params(), f.local_id(Axis::X));
    let at = f.element(Type::I64, data, id);
    let x = f.load(Type::I64, at);
    f.inline_assembly(
        "s_nop 3 ; wait\n\t// and again\n s_nop 0x1",
        "~{v[0:15]},~{s[4:19]},~{v40}",
        Type::VOID,
        &[],
    );
    let sum = f.add(x, n);
    f.store(sum, at);
    f.finish().unwrap();
    check(setups(TARGETS), &module, |values, lane| values[lane].wrapping_add(UNIFORM));
    for setup in setups(&["gfx900"]) {
        let compiled = setup.compile(&module);
        let assembly = compiled.assembly();
        let load = assembly.lines().find(|line| line.contains("global_load")).unwrap();
        let first: u32 = load.split(['[', ':']).nth(1).unwrap().parse().unwrap();
        assert!(first >= 16 && assembly.contains("s_nop 3\n\ts_nop 1\n"), "{assembly}");
        assert_eq!(compiled.program.kernel("k").unwrap().vgprs(), 41);
    }
}

#[test]
fn anything_else_is_refused_by_name() {
    let cases = [
        (r#"void asm "v_nop", ""()"#, ErrorKind::Unsupported, "`v_nop`"),
        (r#"void asm "; fine\0As_nop $0", "i"(i32 1)"#, ErrorKind::Unsupported, "`s_nop $0`"),
        (r#"void asm "", "*m"(ptr addrspace(1) %at)"#, ErrorKind::Unsupported, "`*m`"),
        (r#"void asm "", "a"(i32 %w)"#, ErrorKind::Unsupported, "AGPRs"),
        (r#"void asm "", "{v300}"(i32 %w)"#, ErrorKind::Unsupported, "v[300:300]"),
        (r#"void asm "", "{s[5:6]}"(i64 %n)"#, ErrorKind::Unsupported, "s[5:6]"),
        (r#"void asm "", "{v[0:3]}"(i64 %x)"#, ErrorKind::Unsupported, "v[0:3]"),
        (r#"void asm "", "{rax}"(i32 %w)"#, ErrorKind::Unsupported, "`rax`"),
        (r#"i32 asm "", "=v,0"(i64 %x)"#, ErrorKind::Unsupported, "two sizes"),
        (r#"void asm "", "0"(i32 %w)"#, ErrorKind::Invalid, "no such output"),
        (r#"void asm "", "=v,v"(i32 %w)"#, ErrorKind::Invalid, "1 inputs and 1 outputs"),
    ];
    for (call, kind, problem) in cases {
        let text = kernel(&format!("call {}\n %r = add i64 %x, 1", call.replace("asm", "asm sideeffect")));
        let error =
            wavelift::parse(text).and_then(|module| Setup::new("gfx900").try_compile(&module)).err().unwrap();
        assert!(error.kind() == kind && error.message().contains(problem), "{call}: {error}");
    }
}
