//! A line that has the shape of an earlier one is read by a short cut, which must agree with the grammar.

use proptest::prelude::*;
use proptest::sample::Index;

/// Each is read several times, with a new name in place of `%r`.
const LINES: &[&str] = &[
    "%r = add nuw i32 %0, 7",
    "%r = sub i32 -5, %x",
    "%r = fmul contract float %1, 0x3FB99999A0000000",
    "%r = fadd float 1.500000e+00, %1",
    "%r = fdiv float %1, %1, !fpmath !0",
    "%r = fadd half %h, 0xH3C00",
    "%r = zext nneg i32 %0 to i64",
    "%r = icmp slt i32 %0, 12345678",
    "%r = select i1 true, i32 %0, i32 %x",
    "%r = load i32, ptr addrspace(1) %2, align 4, !nontemporal !1",
    "%r = load i32, ptr addrspace(3) @shared",
    "store volatile i32 %0, ptr addrspace(1) %2, align 4",
    "fence syncscope(\"workgroup\") release",
    "%r = getelementptr inbounds %pair, ptr addrspace(1) %2, i32 %0",
    "%r = getelementptr i16, ptr addrspace(1) %2, i64 -3",
    "%r = getelementptr i16, ptr addrspace(3) @shared, i32 1",
    "%r = getelementptr %pair, ptr addrspace(1) %2, i32 %0, i32 1",
    "%r = insertelement <2 x float> poison, float %1, i64 0",
    "%r = add i32 %0, ptrtoint (ptr addrspace(3) @shared to i32)",
    "%r = tail call float @llvm.fma.f32(float %1, float noundef %1, float 2.0) #0",
    "%r = call i32 @llvm.amdgcn.workitem.id.x()",
    "%r = call i32 @other(i32 %0)",
    "%r = call i32 @llvm.ctlz.i32(i32 %0, i1 true)",
    "%r = shufflevector <2 x i8> zeroinitializer, <2 x i8> poison, <4 x i32> <i32 1, i32 0, i32 poison, i32 poison>",
];

/// Two functions, whose parameters are in different places. The last copy of each line goes through `change`.
fn module(lines: &[&str], change: impl Fn(&str) -> String) -> String {
    let function = |name: &str, first: &str| {
        let copies = lines.iter().flat_map(|&line| [line.to_owned(), line.to_owned(), change(line)]);
        let named =
            |(at, line): (usize, String)| format!("  {}\n", line.replace("%r", &format!("%{}", at + 4)));
        let body: String = copies.enumerate().map(named).collect();
        format!(
            "define void @{name}({first}i32 %0, float %1, ptr addrspace(1) %2, i32 %x, half %h) {{\n{body}  ret void\n}}\n"
        )
    };
    let rest =
        "%pair = type { i32, float }\n@shared = addrspace(3) global i32 poison\ndeclare i32 @other(i32)\n";
    function("f", "") + &function("g", "i8 %b, ") + rest + "!0 = !{float 2.5}\n!1 = !{i32 1}\n"
}

/// The module with the place of each instruction, or the error with its own.
fn outcome(text: &str) -> String {
    match wavelift_text::read(text) {
        Ok(module) => {
            let places = module.functions.values().flat_map(|function| {
                let insts = function.blocks().flat_map(|block| function.insts(block));
                insts.map(|&inst| format!("{:?}\n", function.position_of(inst)))
            });
            wavelift_text::print(&module) + &places.collect::<String>()
        }
        Err(error) => format!("{error} at {:?}", error.position()),
    }
}

/// No line that is indented by a tab has a shape.
fn check(text: &str) {
    assert_eq!(outcome(text), outcome(&text.replace("\n  ", "\n \t")), "{text}");
}

#[test]
fn repeated_lines_mean_what_they_did_before() {
    let text = module(LINES, str::to_owned);
    assert_eq!(crate::reprint(&text).matches("add nuw i32").count(), 6);
    check(&text);
}

#[test]
fn an_instruction_may_go_on_in_the_next_line() {
    for rest in [", !nontemporal !1", ", align 2", "nounwind", "addrspace(1)", "*", "; nothing"] {
        LINES.iter().for_each(|line| check(&module(&[line], |line| format!("{line}\n  {rest}"))));
    }
}

#[test]
fn the_verifier_sees_what_is_wrong_with_a_repeated_line() {
    let refuses = |line: &str, change: &dyn Fn(&str) -> String, problem: &str| {
        let text = module(&[line], change);
        assert!(outcome(&text).contains(problem), "{}", outcome(&text));
        check(&text);
    };
    refuses("%r = fadd i32 %0, 1", &str::to_owned, "expected a float");
    refuses("%r = zext i32 %0 to i16", &str::to_owned, "cannot convert");
    // Equal types do not make these right.
    let wait = "call void @llvm.amdgcn.s.sleep(i32 1)";
    refuses(wait, &|line| line.replace("i32 1", "i32 %x"), "must be a constant");
    let message = "call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %x)";
    refuses(message, &|line| line.replace("i32 1", "i32 65536"), "message");
}

#[test]
fn a_repeated_line_must_be_dominated_by_its_operands() {
    let body = "  %a = add i32 %x, 1\n  br i1 %c, label %one, label %two\n\none:\n  %b = add i32 %a, 1\n  br label %two\n\n\
                two:\n  %d = add i32 %b, 1\n  %e = add i32 %d, 1\n  ret void\n";
    let text = format!("define void @f(i32 %x, i1 %c) {{\n{body}}}\n;{}\n", " ".repeat(64));
    assert!(outcome(&text).contains("not defined on every path"));
    check(&text);
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn lines_that_nearly_repeat(line: Index, place: Index, removed in 0..3usize, added: Index) {
        const ADDED: &[&str] = &[
            "", " ", "\n", "0", "1", "9", "-", "+", ".", "x", "e", "%", "%x", "%1", "%99", "%\"x\"", ",", "*", ";",
            "99999999999999999999", "poison", "@shared", "addrspace(1)* ",
        ];
        check(&module(&[*line.get(LINES)], |line| {
            let start = place.index(line.len() + 1);
            [&line[..start], *added.get(ADDED), &line[line.len().min(start + removed)..]].concat()
        }));
    }
}
