//! LLVM as the judge of the printer, the table of intrinsics and the data layout.

use std::io::Write;
use std::process::{Command, Stdio};

use wavelift_ir::{
    CallConv, Class, Family, Flags, Function, Intrinsic, Module, Op, Param, ParamFlags, Shape, Type, Types,
    verify,
};

use crate::{EVERYTHING, builder, read, reprint};

/// What `opt` prints for `text`, which it must accept.
fn opt(passes: &str, text: &str) -> String {
    let mut command = Command::new("opt-22");
    command.args(["-S", "-mtriple=amdgcn-amd-amdhsa", "-passes", passes]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("opt-22 is installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "LLVM refuses:\n{text}");
    String::from_utf8(output.stdout).unwrap()
}

/// Whether `intrinsic` has a mask, and an alignment that LLVM turns into an attribute as it reads.
fn is_masked(intrinsic: Intrinsic) -> bool {
    matches!(
        intrinsic,
        Intrinsic::MaskedLoad | Intrinsic::MaskedStore | Intrinsic::Gather | Intrinsic::Scatter
    )
}

/// A type that suits `shape` in `intrinsic`.
fn example(types: &mut Types, intrinsic: Intrinsic, shape: Shape) -> Type {
    let has_lanes = intrinsic.info().family == Family::Wmma || is_masked(intrinsic);
    let lanes = |ty: Type| if has_lanes { ty.vector(8) } else { ty };
    match shape {
        Shape::Any(0, _) if intrinsic == Intrinsic::PtrMask => Type::LOCAL_PTR,
        Shape::Any(1, _) if matches!(intrinsic, Intrinsic::Gather | Intrinsic::Scatter) => {
            lanes(Type::GLOBAL_PTR)
        }
        Shape::Any(0, _) if intrinsic == Intrinsic::ExportPacked => Type::F16.vector(2),
        Shape::Bool if is_masked(intrinsic) => lanes(Type::I1),
        Shape::Is(ty) | Shape::Immediate(ty) => ty,
        Shape::Any(_, Class::Int) => lanes(Type::I32),
        Shape::Any(_, Class::Float | Class::Primitive) => lanes(Type::F32),
        Shape::Any(0, Class::Pointer) | Shape::Descriptor => Type::BUFFER_RESOURCE,
        Shape::Any(_, Class::Pointer) => Type::GLOBAL_PTR,
        Shape::Channels => Type::F32,
        Shape::Any(_, Class::Word) | Shape::Anything => Type::I32,
        Shape::Any(_, Class::Single) => Type::F32,
        Shape::Bool => Type::I1,
        Shape::Pair(first, second) => {
            let fields = [*first, *second].map(|field| example(types, intrinsic, field));
            types.structure(&fields, false).unwrap()
        }
    }
}

/// A module with a function for each intrinsic, which passes its parameters on to it.
fn every_intrinsic() -> String {
    let mut module = Module::default();
    for &intrinsic in Intrinsic::ALL {
        let info = intrinsic.info();
        let params =
            info.params.iter().map(|&shape| Param::new(example(&mut module.types, intrinsic, shape)));
        let convention = match intrinsic {
            Intrinsic::Chain | Intrinsic::InitWholeWave => CallConv::Compute,
            Intrinsic::SetInactiveChainArg => CallConv::Chain,
            _ => CallConv::C,
        };
        let mut function = Function::new(format!("{intrinsic:?}"), convention, params.collect(), Type::VOID);
        if intrinsic == Intrinsic::InitExecFromInput {
            function.params[0].flags = ParamFlags::INREG;
        }
        let argument = |index| match intrinsic.is_immediate(index) {
            true if is_masked(intrinsic) => function.const_int(Type::I32, 4),
            true => function.const_zero(function.params[index].ty),
            false => function.param(index),
        };
        let arguments: Vec<_> = (0..info.params.len()).map(argument).collect();
        function.attributes.convergent = true;
        let (mut block, result) = (function.add_block(), example(&mut module.types, intrinsic, info.result));
        let outer = (intrinsic == Intrinsic::ConvergenceLoop).then(|| {
            let (anchor, next) = (Op::Intrinsic(Intrinsic::ConvergenceAnchor), function.add_block());
            let token = function.append(block, anchor, Type::TOKEN, Flags::empty(), &[]);
            function.set_terminator(std::mem::replace(&mut block, next), Op::Br, &[], &[next]);
            token
        });
        let call = function.append(block, Op::Intrinsic(intrinsic), result, Flags::empty(), &arguments);
        if let Some(token) = outer {
            function.attach_token(call, token);
        }
        function.set_terminator(block, Op::Unreachable, &[], &[]);
        module.functions.push(function);
    }
    verify(&module).unwrap();
    wavelift_text::print(&module)
}

#[test]
fn every_intrinsic_reads_back() {
    let text = every_intrinsic();
    assert_eq!(reprint(&text), text);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_knows_every_intrinsic_as_the_table_does() {
    let ours = every_intrinsic();
    let theirs = opt("verify", &ours);
    let module = read(&ours);
    for (function, &intrinsic) in module.functions.values().zip(Intrinsic::ALL) {
        let call = wavelift_text::print_function(&module, function);
        let name = call[call.rfind("@llvm.").unwrap()..].split_inclusive('(').next().unwrap();
        // LLVM gives attributes only to an intrinsic that it knows, and corrects a wrong suffix.
        let lines: Vec<_> = theirs.lines().collect();
        let found = lines.windows(2).find(|pair| pair[1].starts_with("declare") && pair[1].contains(name));
        let [attributes, declaration] = found.unwrap_or_else(|| panic!("{name} is renamed")) else {
            unreachable!()
        };
        assert!(attributes.starts_with("; Function Attrs"), "{name} is unknown");
        // The table also counts exports, messages, kills and loads to the LDS, which only restricts the passes.
        let is_convergent = intrinsic.has(wavelift_ir::Properties::CONVERGENT);
        assert!(is_convergent || !attributes.contains("convergent"), "{name} is convergent");
        let immediates = (0..intrinsic.info().params.len()).filter(|&index| intrinsic.is_immediate(index));
        let expected = immediates.count() - usize::from(is_masked(intrinsic));
        assert_eq!(declaration.matches("immarg").count(), expected, "{name}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_what_is_printed_and_prints_what_is_read() {
    for text in [reprint(EVERYTHING), wavelift_text::print(builder::tour().ir())] {
        assert_eq!(read(&opt("verify", &text)).instruction_count(), read(&text).instruction_count());
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_agrees_on_sizes_and_alignments() {
    let types = "i1;i24;i48;i65;i128;i256;bfloat;<3 x i8>;<3 x half>;<3 x float>;<5 x i32>;<17 x i1>;<3 x double>;\
        <64 x float>;<3 x ptr addrspace(3)>;ptr addrspace(6);ptr addrspace(7);ptr addrspace(8);ptr addrspace(9);\
        ptr addrspace(99);{};[0 x i64];[3 x i24];{ i8, <3 x i16>, i1 };<{ i8, i64 }>";
    for ty in types.split(';') {
        let text = format!(
            "@g = external global {ty}
             define void @f(ptr %p) {{
               %next = getelementptr {ty}, ptr null, i32 1
               %size = ptrtoint ptr %next to i64
               store volatile i64 %size, ptr %p
               load volatile {ty}, ptr %p
               ret void
             }}"
        );
        let module = read(&text);
        let global = module.globals.values().next().unwrap();
        let folded = opt("instsimplify", &text);
        assert!(folded.contains(&format!("store volatile i64 {},", global.size)), "{folded}");
        assert!(folded.contains(&format!("align {}\n  ret", global.align.bytes())), "{folded}");
    }
}
