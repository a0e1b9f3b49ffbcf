//! Arguments and results of every kind make the round trip through a call, between our own functions and to and
//! from LLVM's.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use wavelift_sim::CodeObject;

use crate::support::{Setup, bytes_of_u32s, parse, random_numbers, setups, setups_at_both_levels};

/// The bytes that each lane has for each value, among the inputs and among the outputs.
const SLOT: usize = 640;
const SLOTS: usize = 24;
const HALF: usize = SLOT * SLOTS;
const GROUPS: usize = 2;
const ITEMS: usize = 2;

/// A type, its attributes and its size. With `byval`, the type is what the pointer addresses.
type Value = (&'static str, &'static str, usize);

struct Signature {
    convention: &'static str,
    attributes: &'static str,
    params: &'static [Value],
    result: Value,
}

const fn signature(convention: &'static str, params: &'static [Value], result: Value) -> Signature {
    Signature { convention, attributes: "", params, result }
}

/// Stays in the caller's registers during the call.
const KEPT: Value = ("<12 x i32>", "", 48);

const NARROW: &[Value] = &[
    ("i1", "", 1),
    ("i1", "zeroext", 1),
    ("i8", "signext", 1),
    ("i16", "zeroext", 2),
    ("i24", "", 3),
    ("i48", "", 6),
    ("half", "", 2),
    ("bfloat", "", 2),
    ("<3 x i16>", "", 6),
    ("<3 x half>", "", 6),
    ("<3 x i8>", "", 3),
];

const WIDE: &[Value] = &[
    ("double", "", 8),
    ("i128", "", 16),
    ("{ i32, [2 x i16], float }", "", 12),
    ("<3 x i64>", "", 24),
    ("[14 x float]", "", 56),
    ("i64", "", 8),
    ("i1", "", 1),
    ("i8", "", 1),
    ("half", "", 2),
    ("<3 x i16>", "", 6),
];

const COPIED: &[Value] = &[
    ("i8", "byval", 1),
    ("[3 x i32]", "byval", 12),
    ("[30 x i32]", "", 120),
    ("[7 x i8]", "byval", 7),
    ("i64", "byval", 8),
];

/// Where no VGPR is left for an address, llc has room for only four bytes.
const LENT: &[Value] =
    &[("i8", "byval", 1), ("[3 x i32]", "byval", 12), ("[28 x i32]", "", 112), ("i32", "byval", 4)];

const SCALAR: &[Value] = &[
    ("i32", "inreg", 4),
    ("float", "", 4),
    ("i64", "inreg", 8),
    ("i16", "inreg", 2),
    ("[24 x i32]", "inreg", 96),
    ("[20 x i32]", "", 80),
    ("<2 x i32>", "inreg", 8),
];

const FAT: &[Value] =
    &[("ptr addrspace(7)", "", 20), ("<2 x ptr addrspace(7)>", "", 40), ("ptr addrspace(7)", "inreg", 20)];

const SIGNATURES: &[Signature] = &[
    signature("ccc", FAT, ("ptr addrspace(7)", "", 20)),
    signature("ccc", NARROW, ("{ half, i16, <2 x i16> }", "", 8)),
    signature("fastcc", WIDE, ("[32 x i32]", "", 128)),
    signature("ccc", COPIED, ("[33 x i32]", "", 132)),
    signature("ccc", SCALAR, ("i8", "signext", 1)),
    Signature {
        attributes: r#""amdgpu-no-queue-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-workgroup-id-y" "amdgpu-no-cluster-id-y""#,
        ..signature("ccc", SCALAR, ("i1", "", 1))
    },
    signature("amdgpu_gfx", NARROW, ("[44 x i32]", "", 176)),
    signature("amdgpu_gfx", SCALAR, ("i64", "inreg", 8)),
    signature("amdgpu_gfx", LENT, ("i32", "", 4)),
    signature("amdgpu_gfx", &[("i1", "signext", 1), ("i1", "zeroext", 1)], ("i1", "signext", 1)),
    signature("amdgpu_gfx", WIDE, ("[140 x i32]", "", 560)),
];

/// Defines `%lane`, the address of the lane's inputs, from `%base`.
const FIND_LANE: &str = "%item = call i32 @llvm.amdgcn.workitem.id.x()
    %group = call i32 @llvm.amdgcn.workgroup.id.x()
    %first = mul i32 %group, 2
    %index = add i32 %first, %item
    %lane = getelementptr [30720 x i8], ptr addrspace(1) %base, i32 %index\n";

fn load(text: &mut String, name: &str, ty: &str, base: &str, slot: usize) {
    writeln!(text, "{name}.in = getelementptr i8, ptr addrspace(1) {base}, i32 {}", SLOT * slot).unwrap();
    writeln!(text, "{name} = load {ty}, ptr addrspace(1) {name}.in").unwrap();
}

fn store(text: &mut String, name: &str, ty: &str, slot: usize) {
    writeln!(text, "{name}.out = getelementptr i8, ptr addrspace(1) %lane, i32 {}", HALF + SLOT * slot)
        .unwrap();
    writeln!(text, "store {ty} {name}, ptr addrspace(1) {name}.out").unwrap();
}

impl Signature {
    /// What stands between `define`, `declare` or `call` and the function's attributes.
    fn header(&self, pointer: &str) -> String {
        let params = self.params.iter().enumerate().map(|(at, &(ty, attribute, _))| match attribute {
            "byval" => format!(", ptr addrspace(5) byval({ty}) %a{at}.copy"),
            _ => format!(", {ty} {attribute} %a{at}"),
        });
        let (convention, (ty, attribute, _)) = (self.convention, self.result);
        format!("{convention} {attribute} {ty} @f(ptr addrspace(1) {pointer}{})", params.collect::<String>())
    }

    /// A C function finds its lane by itself, from the implicit inputs.
    fn pointer(&self) -> &'static str {
        if self.convention == "amdgpu_gfx" { "%lane" } else { "%base" }
    }

    fn declaration(&self) -> String {
        format!("declare hidden {} {}\n", self.header(self.pointer()), self.attributes)
    }

    /// Stores its arguments among the outputs, calls a function of its own, and returns an input.
    fn callee(&self) -> String {
        let (convention, ty) = (self.convention, self.result.0);
        let mut text =
            format!("define internal {convention} void @inner() noinline {{\nfence release\nret void\n}}\n");
        writeln!(text, "define hidden {} noinline {} {{", self.header(self.pointer()), self.attributes)
            .unwrap();
        text.push_str(if self.pointer() == "%base" { FIND_LANE } else { "" });
        writeln!(text, "call {convention} void @inner()").unwrap();
        for (at, &(ty, attribute, _)) in self.params.iter().enumerate() {
            if attribute == "byval" {
                writeln!(text, "%a{at} = load {ty}, ptr addrspace(5) %a{at}.copy").unwrap();
            }
            store(&mut text, &format!("%a{at}"), ty, at);
        }
        load(&mut text, "%result", ty, "%lane", self.params.len());
        text + &format!("ret {ty} %result\n}}\n")
    }

    /// `inreg` arguments are the first lane's, unless they are to be `divergent`.
    fn caller(&self, divergent: bool) -> String {
        let mut text = format!("define amdgpu_kernel void @k(ptr addrspace(1) %base) {{\n{FIND_LANE}");
        for (at, &(ty, attribute, _)) in self.params.iter().enumerate() {
            let base = if attribute == "inreg" && !divergent { "%base" } else { "%lane" };
            load(&mut text, &format!("%a{at}"), ty, base, at);
            if attribute == "byval" {
                writeln!(text, "%a{at}.copy = alloca {ty}, addrspace(5)").unwrap();
                writeln!(text, "store {ty} %a{at}, ptr addrspace(5) %a{at}.copy").unwrap();
            }
        }
        let last = self.params.len();
        load(&mut text, "%kept", KEPT.0, "%lane", last + 1);
        writeln!(text, "%result = call {}", self.header(self.pointer())).unwrap();
        store(&mut text, "%result", self.result.0, last);
        store(&mut text, "%kept", KEPT.0, last + 1);
        text + "ret void\n}\n"
    }

    #[track_caller]
    fn check(&self, code_object: &[u8], divergent: bool, context: &str) {
        let values = || self.params.iter().chain([&self.result, &KEPT]).enumerate();
        // No float is a NaN or a denormal, which a conversion may change.
        let mut memory: Vec<u8> =
            random_numbers(1).map(|bits| bits as u8 & 0xaf | 0x10).take(2 * HALF * GROUPS * ITEMS).collect();
        for lane in memory.chunks_mut(2 * HALF) {
            values().filter(|(_, value)| value.0 == "i1").for_each(|(at, _)| lane[SLOT * at] &= 1);
        }
        let code = CodeObject::load(code_object).unwrap_or_else(|error| panic!("{context}: {error}"));
        let launch = code.launch("k").grid([GROUPS as u32, 1, 1]).block([ITEMS as u32, 1, 1]);
        launch.buffer(&mut memory).run().unwrap_or_else(|error| panic!("{context}: {error}"));
        for lane in memory.chunks(2 * HALF) {
            for (at, &(ty, attribute, size)) in values() {
                let is_shared = attribute == "inreg" && !divergent && at < self.params.len();
                let inputs = if is_shared { &memory[..] } else { lane };
                assert_eq!(
                    lane[HALF + SLOT * at..][..size],
                    inputs[SLOT * at..][..size],
                    "{context}: value {at}, {ty}"
                );
            }
        }
    }
}

#[test]
fn values_of_every_kind_are_passed_and_returned() {
    for (number, signature) in SIGNATURES.iter().enumerate() {
        let has_inreg = signature.params.iter().any(|param| param.1 == "inreg");
        for divergent in [false, true].into_iter().filter(|&divergent| has_inreg || !divergent) {
            let module = parse(&(signature.callee() + &signature.caller(divergent)));
            for setup in setups(&["gfx700", "gfx90a", "gfx1200"]) {
                let code_object = setup.compile(&module).program.code_object().unwrap();
                signature.check(&code_object, divergent, &format!("{setup}, signature {number}"));
            }
        }
    }
}

#[test]
fn an_amdgpu_gfx_function_gets_the_address_of_a_copy_and_a_bare_bit() {
    // The callee is written as the arguments are laid out.
    let module = parse(
        "define internal amdgpu_gfx i32 @f(ptr addrspace(5) %p, [31 x i32] %unused, i8 %bit) noinline {
           %old = load i32, ptr addrspace(5) %p
           store i32 0, ptr addrspace(5) %p
           %wide = zext i8 %bit to i32
           %sum = add i32 %old, %wide
           ret i32 %sum
         }
         @target = internal addrspace(1) global ptr @f
         define amdgpu_kernel void @k(ptr addrspace(1) %out) {
           %p = alloca i32, addrspace(5)
           store i32 1000, ptr addrspace(5) %p
           %f = load volatile ptr, ptr addrspace(1) @target
           %sum = call amdgpu_gfx i32 %f(ptr addrspace(5) byval(i32) %p, i1 signext true)
           %kept = load volatile i32, ptr addrspace(5) %p
           %both = add i32 %sum, %kept
           store i32 %both, ptr addrspace(1) %out
           ret void
         }",
    );
    for setup in setups(&["gfx900", "gfx1200"]) {
        let mut out = vec![0; 4];
        setup.compile(&module).run((1, 1), &mut [&mut out], &[]);
        assert_eq!(out, 2001u32.to_le_bytes(), "{setup}");
    }
}

#[test]
fn calls_share_the_room_for_their_copies_and_variable_arguments() {
    let scratch_for = |rounds: u32| {
        let round = |at| {
            format!(
                "%a{at} = call amdgpu_gfx i32 @subtract(ptr addrspace(5) byval(i32) %p, ptr addrspace(5) byval(i32) %q)
                 %b{at} = call i32 (...) @first(i32 %a{at}, i64 0)
                 store i32 %b{at}, ptr addrspace(5) %p\n"
            )
        };
        let module = parse(&format!(
            "define internal amdgpu_gfx i32 @subtract(ptr addrspace(5) byval(i32) %p, ptr addrspace(5) byval(i32) %q) noinline {{
               %x = load i32, ptr addrspace(5) %p
               %y = load i32, ptr addrspace(5) %q
               store i32 0, ptr addrspace(5) %q
               %result = sub i32 %x, %y
               ret i32 %result
             }}
             define internal i32 @first(...) noinline {{
               %list = alloca ptr, addrspace(5)
               call void @llvm.va_start.p5(ptr addrspace(5) %list)
               %at = load ptr, ptr addrspace(5) %list
               %result = load i32, ptr %at
               ret i32 %result
             }}
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
               %p = alloca i32, addrspace(5)
               %q = alloca i32, addrspace(5)
               store i32 100, ptr addrspace(5) %p
               store i32 7, ptr addrspace(5) %q
               {}
               %left = load i32, ptr addrspace(5) %p
               store i32 %left, ptr addrspace(1) %out
               ret void
             }}",
            (0..rounds).map(round).collect::<String>()
        ));
        let (compiled, mut out) = (Setup::new("gfx1100").compile(&module), vec![0; 4]);
        compiled.run((1, 1), &mut [&mut out], &[]);
        assert_eq!(out, (100 - 7 * rounds).to_le_bytes());
        compiled.program.kernel("k").unwrap().scratch_bytes()
    };
    assert_eq!(scratch_for(10), scratch_for(1));
}

#[test]
fn a_function_returns_more_uniform_values_than_there_are_sgprs() {
    let module = parse(
        "define internal amdgpu_gfx <120 x i32> @f(ptr addrspace(4) inreg %table) noinline {
           %all = load <120 x i32>, ptr addrspace(4) %table
           ret <120 x i32> %all
         }
         define amdgpu_kernel void @k(ptr addrspace(4) %table, ptr addrspace(1) %out) {
           %all = call amdgpu_gfx <120 x i32> @f(ptr addrspace(4) inreg %table)
           store <120 x i32> %all, ptr addrspace(1) %out
           ret void
         }",
    );
    for setup in setups_at_both_levels(&["gfx90a", "gfx1100"]) {
        let (mut table, mut out) = (bytes_of_u32s(1000..1120), vec![0; 480]);
        setup.compile(&module).run((1, 1), &mut [&mut table, &mut out], &[]);
        assert_eq!(out, table, "{setup}");
    }
}

/// LLVM gives a kernel the registers of the largest function in its module, whatever it calls outside.
fn large_function(last_vgpr: u32) -> String {
    format!(
        r#"define void @large() {{ call void asm sideeffect "", "~{{v{last_vgpr}}},~{{s95}},~{{vcc}}"() ret void }}"#
    )
}

fn run_tool(tool: &str, arguments: &[&str], input: &Path, output: &Path) {
    let outcome = Command::new(tool).args(arguments).arg(input).arg("-o").arg(output).output();
    let outcome = outcome.unwrap_or_else(|error| panic!("{tool}: {error}"));
    assert!(outcome.status.success(), "{tool}: {}", String::from_utf8_lossy(&outcome.stderr));
}

/// Compiles `text` with llc. It refuses to define an `amdgpu_gfx` function for HSA, so those go through assembly.
fn llvm_object(folder: &Path, processor: &str, text: &str) -> PathBuf {
    let [source, assembly, object] = ["llvm.ll", "llvm.s", "llvm.o"].map(|name| folder.join(name));
    let (hsa, processor) = ("amdgcn-amd-amdhsa", &format!("-mcpu={processor}"));
    std::fs::write(&source, text).unwrap();
    if !text.contains("define hidden amdgpu_gfx") {
        run_tool("llc-22", &["-mtriple", hsa, processor, "-filetype=obj"], &source, &object);
        return object;
    }
    run_tool("llc-22", &["-mtriple=amdgcn--", processor], &source, &assembly);
    let text = std::fs::read_to_string(&assembly).unwrap();
    let code = text.lines().take_while(|line| !line.contains(".amd_amdgpu_isa"));
    std::fs::write(&assembly, code.collect::<Vec<_>>().join("\n")).unwrap();
    run_tool("llvm-mc-22", &["-triple", hsa, processor, "-filetype=obj"], &assembly, &object);
    object
}

#[test]
#[ignore = "needs LLVM 22"]
fn our_functions_and_llvms_call_each_other() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("signatures");
    std::fs::create_dir_all(&folder).unwrap();
    let [ours, linked] = ["ours.o", "linked.hsaco"].map(|name| folder.join(name));
    for (processor, last_vgpr) in [("gfx700", 63), ("gfx900", 63), ("gfx1030", 127), ("gfx1200", 191)] {
        for (number, signature) in SIGNATURES.iter().enumerate() {
            let (callee, caller) = (signature.callee(), signature.declaration() + &signature.caller(false));
            let link_and_check = |our_text: &str, their_text: &str, who: &str| {
                let program = Setup::new(processor).compile(&parse(our_text)).program;
                std::fs::write(&ours, program.relocatable_object().unwrap()).unwrap();
                let theirs = llvm_object(&folder, processor, their_text);
                run_tool("ld.lld-22", &["-shared", ours.to_str().unwrap()], &theirs, &linked);
                let context = format!("{processor}, signature {number}, {who} caller");
                signature.check(&std::fs::read(&linked).unwrap(), false, &context);
            };
            link_and_check(&caller, &callee, "our");
            // There llc's C callers put `inreg` arguments over the scratch descriptor, where no callee looks.
            let overwrites_descriptor = processor != "gfx1200"
                && signature.convention != "amdgpu_gfx"
                && signature.params.iter().any(|param| param.1 == "inreg");
            if !overwrites_descriptor {
                link_and_check(&callee, &(caller + &large_function(last_vgpr)), "LLVM's");
            }
        }
    }
}
