//! Runs many small operations in one kernel, on the vector and on the scalar unit, against plain Rust.

use std::fmt::Write;

use wavelift::Module;

use crate::support::{Setup, bytes_of_u64s, parse, u64s};

/// One wave runs each uniform row, so only some rows are tried that way.
const UNIFORM_ROWS: usize = 48;

/// The bits of `%a`, `%b` and `%c`.
pub type Row = [u64; 3];

pub struct Operation {
    /// Instructions that compute `%r` from `%a`, `%b` and `%c`, separated by semicolons. `T` is their type.
    pub code: String,
    pub result: String,
    /// Whether the bits of a result are right. It must accept anything where the result is poison.
    pub accepts: Box<dyn Fn(Row, u64) -> bool>,
}

pub fn width(ty: &str) -> u32 {
    match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        _ => ty[1..].parse().unwrap(),
    }
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn kernel(ty: &str, operations: &[Operation], index: &str, attributes: &str) -> String {
    let (bits, count) = (width(ty), operations.len());
    let mut text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {attributes} {{
        %i = call i32 @llvm.amdgcn.{index}.id.x()\n"
    );
    for (at, name) in ["a", "b", "c"].iter().enumerate() {
        let narrow = if bits < 64 { "trunc" } else { "bitcast" };
        writeln!(
            text,
            "%{name}.at = getelementptr [3 x i64], ptr addrspace(1) %in, i32 %i, i32 {at}
            %{name}.wide = load i64, ptr addrspace(1) %{name}.at
            %{name}.bits = {narrow} i64 %{name}.wide to i{bits}
            %{name} = bitcast i{bits} %{name}.bits to {ty}"
        )
        .unwrap();
    }
    let mut functions = String::new();
    for (at, Operation { code, result, .. }) in operations.iter().enumerate() {
        let (bits, code) = (width(result), code.replace('T', ty).replace(';', "\n"));
        let widen = if bits < 64 { "zext" } else { "bitcast" };
        writeln!(functions, "define internal {result} @f{at}({ty} %a, {ty} %b, {ty} %c) {attributes} {{\n{code}\nret {result} %r\n}}").unwrap();
        writeln!(
            text,
            "%r{at} = call {result} @f{at}({ty} %a, {ty} %b, {ty} %c)
            %bits{at} = bitcast {result} %r{at} to i{bits}
            %wide{at} = {widen} i{bits} %bits{at} to i64
            %at{at} = getelementptr [{count} x i64], ptr addrspace(1) %out, i32 %i, i32 {at}
            store i64 %wide{at}, ptr addrspace(1) %at{at}"
        )
        .unwrap();
    }
    text + "ret void\n}\n" + &functions
}

/// Checks every operation on every row, with operands that differ between lanes and with ones that do not.
pub fn check(
    setups: impl Iterator<Item = Setup>,
    ty: &str,
    attributes: &str,
    operations: &[Operation],
    rows: &[Row],
) {
    let modules = ["workitem", "workgroup"].map(|index| parse(&kernel(ty, operations, index, attributes)));
    check_modules(setups, &modules, ty, operations, rows);
}

/// The same for kernels that are already made: one with a row for each work-item, and one for each workgroup.
pub fn check_modules(
    setups: impl Iterator<Item = Setup>,
    modules: &[Module; 2],
    ty: &str,
    operations: &[Operation],
    rows: &[Row],
) {
    let uniform_rows: Vec<Row> = rows.iter().copied().step_by(rows.len().div_ceil(UNIFORM_ROWS)).collect();
    for setup in setups {
        for (module, rows, is_uniform) in [(&modules[0], rows, false), (&modules[1], &uniform_rows, true)] {
            let (mut out, mut input) =
                (vec![0; 8 * rows.len() * operations.len()], bytes_of_u64s(rows.concat()));
            let launch = if is_uniform { (rows.len() as u32, 1) } else { (1, rows.len() as u32) };
            setup.compile(module).run(launch, &mut [&mut out, &mut input], &[]);
            for (row, results) in rows.iter().zip(u64s(&out).chunks(operations.len())) {
                let row = row.map(|bits| bits & mask(width(ty)));
                for (Operation { code, accepts, .. }, &got) in operations.iter().zip(results) {
                    assert!(
                        accepts(row, got),
                        "{setup}, uniform {is_uniform}: {ty} `{code}` of {row:x?} gave {got:#x}"
                    );
                }
            }
        }
    }
}
