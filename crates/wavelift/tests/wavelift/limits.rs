//! Past a stated limit comes a clear error, on a small stack and without a large allocation.

use wavelift::{Compiler, Error, ErrorKind};

const STACK_BYTES: usize = 256 << 10;
const MOST_HEAP_BYTES: u64 = 8 << 20;

fn kernel(params: &str, body: &str) -> String {
    format!("define amdgpu_kernel void @k(ptr addrspace(1) %out{params}) {{\n{body}\nret void\n}}\n")
}

fn copy_of(ty: &str) -> String {
    kernel(
        "",
        &format!("%v = load volatile {ty}, ptr addrspace(1) %out\nstore {ty} %v, ptr addrspace(1) %out"),
    )
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

/// Named types, each of which holds `copies` of the one before.
fn chained_types(count: usize, copies: usize) -> String {
    let define =
        |at: usize| format!("%t{} = type {{ {} }}\n", at + 1, vec![format!("%t{at}"); copies].join(", "));
    let types: String = (0..count).rev().map(define).collect();
    types + "%t0 = type { i32 }\n" + &copy_of(&format!("%t{count}"))
}

fn doubling_calls(levels: usize) -> String {
    let define = |at: usize| {
        let call = format!("call void @f{}(ptr addrspace(1) %p)\n", at + 1);
        format!(
            "define internal void @f{at}(ptr addrspace(1) %p) alwaysinline {{\n{call}{call}ret void\n}}\n"
        )
    };
    let last = format!(
        "define internal void @f{levels}(ptr addrspace(1) %p) alwaysinline {{
         store volatile i32 1, ptr addrspace(1) %p\nret void\n}}\n"
    );
    (0..levels).map(define).collect::<String>() + &last + &kernel("", "call void @f0(ptr addrspace(1) %out)")
}

/// The outcome, and the most bytes that were allocated at once on the way.
fn compile(text: String) -> (Result<Vec<u8>, Error>, u64) {
    let measured = move || {
        let mut outcome = Ok(Vec::new());
        let heap = allocation_counter::measure(|| {
            let mut compiler = Compiler::new("gfx1100".parse().unwrap());
            outcome = wavelift::parse(&text).and_then(|module| compiler.compile(&module)?.code_object());
        });
        (outcome, heap.bytes_max)
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(measured).unwrap().join().unwrap()
}

#[test]
fn input_past_a_limit_is_refused_cheaply() {
    let variable = |declaration: &str, space: u32| {
        format!("@g = addrspace({space}) global {declaration}\n")
            + &kernel("", &format!("store volatile i32 1, ptr addrspace({space}) @g"))
    };
    let slot = "%s = alloca [1000000000 x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %s";
    let sum = nested("add (i64 1, i64 ", "0", ")", 50_000);
    let cases = [
        ("nest", copy_of(&nested("[1 x ", "i32", "]", 50_000))),
        ("nest", copy_of(&nested("{", "i32", "}", 70))),
        ("nest", chained_types(10_000, 1)),
        ("nest", kernel("", &format!("store i64 {sum}, ptr addrspace(1) %out"))),
        ("too large", chained_types(50, 2)),
        ("limit", copy_of("<4000000000 x i32>")),
        ("limit", copy_of("i8000000")),
        ("too large", copy_of("[4000000000 x i32]")),
        ("larger than any memory", copy_of("[4000000000000 x [4000000000000 x i32]]")),
        ("inlining", doubling_calls(60)),
        ("LDS", variable("[1000000000 x i32] poison", 3)),
        ("256 MiB", variable("{ i32, [4000000000 x i8] } { i32 1, [4000000000 x i8] zeroinitializer }", 1)),
        ("stack", kernel("", slot)),
        ("arguments", kernel(", [100000000 x i32] %big", "")),
        ("arguments", kernel(", ptr addrspace(4) byref([4000000000 x i32]) %big", "")),
    ];
    let mut wrong = Vec::new();
    for (at, (reason, text)) in cases.into_iter().enumerate() {
        match compile(text) {
            (Err(error), ..MOST_HEAP_BYTES)
                if error.kind() == ErrorKind::Unsupported && error.message().contains(reason) => {}
            (outcome, heap) => {
                wrong.push(format!("{at}: {:?} with {heap} bytes", outcome.map(|code| code.len())))
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn input_at_a_limit_is_compiled_on_a_small_stack() {
    let sum = nested("add (i64 1, i64 ", "0", ")", 90);
    let cases = [
        copy_of(&nested("{", "i32", "}", 64)),
        chained_types(63, 1),
        copy_of("<4095 x i8>"),
        kernel("", &format!("store i64 {sum}, ptr addrspace(1) %out")),
        doubling_calls(8),
    ];
    for text in cases {
        assert!(compile(text).0.unwrap().starts_with(b"\x7fELF"));
    }
}

#[test]
fn a_compiler_gives_the_same_bytes_after_an_error() {
    let good = wavelift::parse(copy_of("<7 x i32>")).unwrap();
    let slot = "%s = alloca [1000000000 x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %s";
    let mut compiler = Compiler::new("gfx1100".parse().unwrap());
    let first = compiler.compile(&good).unwrap().code_object().unwrap();
    for bad in [copy_of("[4000000000 x i32]"), kernel("", slot), doubling_calls(60)] {
        compiler.compile(&wavelift::parse(bad).unwrap()).unwrap_err();
        assert_eq!(compiler.compile(&good).unwrap().code_object().unwrap(), first);
    }
}
