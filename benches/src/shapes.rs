//! Modules that grow in one way only, as text.

use std::fmt::Write;

/// One way to grow.
pub struct Shape {
    /// What there are more of.
    pub name: &'static str,
    /// The smaller of the two sizes that the benchmark compares.
    pub size: usize,
    /// The module of a given size.
    pub text: fn(usize) -> String,
}

/// Every shape.
pub const SHAPES: &[Shape] = &[
    Shape { name: "instructions in a block", size: 10_000, text: instructions },
    Shape { name: "blocks", size: 2_000, text: blocks },
    Shape { name: "nested loops", size: 200, text: nested_loops },
    Shape { name: "switch cases", size: 1_000, text: switch_cases },
    Shape { name: "phis", size: 1_000, text: phis },
    Shape { name: "live values", size: 1_000, text: live_values },
    Shape { name: "calls", size: 1_000, text: calls },
    Shape { name: "functions", size: 300, text: functions },
];

/// `part` for each number below `count`, with `{i}` and `{next}` standing for that number and the next.
fn repeat(count: usize, part: &str) -> String {
    (0..count).fold(String::new(), |mut text, i| {
        _ = writeln!(text, "{}", part.replace("{i}", &i.to_string()).replace("{next}", &(i + 1).to_string()));
        text
    })
}

/// A kernel whose `body` computes `%x{last}` from `%x0`, which is divergent.
fn kernel(body: &str, last: usize) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
           %x0 = load i32, ptr addrspace(1) %own
           {body}
           store i32 %x{last}, ptr addrspace(1) %own
           ret void
         }}\n"
    )
}

/// A single block of arithmetic.
pub fn instructions(count: usize) -> String {
    let round = "%a{i} = mul i32 %x{i}, %x0\n%b{i} = lshr i32 %a{i}, 7\n\
                 %c{i} = add i32 %b{i}, {i}\n%x{next} = xor i32 %c{i}, %x{i}";
    kernel(&repeat(count / 4, round), count / 4)
}

fn blocks(count: usize) -> String {
    let triangle = "%c{i} = icmp ult i32 %x{i}, {next}
        br i1 %c{i}, label %then{i}, label %join{next}
        then{i}:
        %l{i} = load volatile i32, ptr addrspace(1) %own
        br label %join{next}
        join{next}:
        %x{next} = phi i32 [%l{i}, %then{i}], [%x{i}, %join{i}]";
    kernel(&format!("br label %join0\njoin0:\n{}", repeat(count / 2, triangle)), count / 2)
}

fn nested_loops(depth: usize) -> String {
    let header = "br label %loop{next}
        loop{next}:
        %x{next} = phi i32 [%x{i}, %loop{i}], [%again{i}, %latch{i}]
        %invariant{i} = xor i32 %n, {next}
        store volatile i32 %invariant{i}, ptr addrspace(1) %own";
    let latch = "br label %latch{i}
        latch{i}:
        %again{i} = load volatile i32, ptr addrspace(1) %own
        %c{i} = icmp ult i32 %again{i}, %n
        br i1 %c{i}, label %loop{next}, label %exit{i}
        exit{i}:";
    let latches = (0..depth)
        .rev()
        .map(|i| latch.replace("{i}", &i.to_string()).replace("{next}", &(i + 1).to_string()));
    let latches = latches.collect::<Vec<_>>().join("\n");
    let headers = repeat(depth, header);
    kernel(
        &format!(
            "br label %loop0\nloop0:\n{headers}store volatile i32 %x{depth}, ptr addrspace(1) %own\n{latches}"
        ),
        1,
    )
}

fn switch_cases(count: usize) -> String {
    let (cases, incoming) = (repeat(count, "i32 {i}, label %case{i}"), repeat(count, ", [%v{i}, %case{i}]"));
    let arms = repeat(count, "case{i}:\n%v{i} = load volatile i32, ptr addrspace(1) %own\nbr label %join");
    kernel(
        &format!("switch i32 %x0, label %join [{cases}]\n{arms}join:\n%x1 = phi i32 [0, %entry]{incoming}"),
        1,
    )
}

fn phis(count: usize) -> String {
    let phis = repeat(count, "%p{i} = phi i32 [{i}, %entry], [%x{next}, %loop]");
    let sums = repeat(count, "%x{next} = add i32 %x{i}, %p{i}");
    let test = format!("%c = icmp ult i32 %x{count}, %n\nbr i1 %c, label %loop, label %done");
    kernel(&format!("br label %loop\nloop:\n{phis}{sums}{test}\ndone:"), count)
}

fn live_values(count: usize) -> String {
    let loads = repeat(count, "%v{i} = load volatile i32, ptr addrspace(1) %own");
    let sums =
        repeat(count, "store volatile i32 %v{i}, ptr addrspace(1) %own\n%x{next} = xor i32 %x{i}, %v{i}");
    kernel(&(loads + &sums), count)
}

/// Every second result lives to the end, across all the later calls.
fn calls(count: usize) -> String {
    let calls = repeat(count / 2, "%a{i} = call i32 @f(i32 %x{i})\n%x{next} = call i32 @f(i32 %a{i})");
    let stores = repeat(count / 2, "store volatile i32 %a{i}, ptr addrspace(1) %own");
    kernel(&(calls + &stores), count / 2) + "declare i32 @f(i32)\n"
}

fn functions(count: usize) -> String {
    let function = "define internal i32 @f{i}(i32 %x) noinline {
        %y = call i32 @f{next}(i32 %x)
        %z = mul i32 %y, {next}
        ret i32 %z
        }";
    let last = format!("define internal i32 @f{count}(i32 %x) {{\nret i32 %x\n}}\n");
    kernel("%x1 = call i32 @f0(i32 %x0)", 1) + &repeat(count, function) + &last
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_shape_needs_a_deep_stack() {
        let compile_all = || {
            for Shape { name, size, text } in SHAPES {
                let module =
                    wavelift::parse(text(*size * 2)).unwrap_or_else(|error| panic!("{name}: {error}"));
                let program = wavelift::Compiler::new("gfx1100".parse().unwrap()).compile(&module);
                assert!(program.unwrap().code_object().unwrap().len() > *size, "{name}");
            }
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn(compile_all).unwrap().join().unwrap();
    }
}
