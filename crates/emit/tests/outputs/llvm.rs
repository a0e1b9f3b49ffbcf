//! LLVM's assembler, linker and compiler as judges.

use std::process::Command;

use object::read::elf::ElfFile64;
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSymbol};
use wavelift_emit::*;
use wavelift_isa::{Features, Os, Target};

use crate::samples;

/// Runs `tool` on a file that holds `input`, and returns the file that it writes.
fn run(tool: &str, flags: &[String], input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join("in"), folder.path().join("out"));
    std::fs::write(&from, input).unwrap();
    let result = Command::new(tool).args(flags).arg(from).arg("-o").arg(&to).output().expect(tool);
    assert!(result.status.success(), "{tool} {flags:?}: {}", String::from_utf8_lossy(&result.stderr));
    std::fs::read(to).unwrap()
}

fn flags(target: &Target, triple_flag: &str) -> Vec<String> {
    let cpu = format!("-mcpu={}", target.processor());
    let wave = format!("-mattr=+wavefrontsize{}", target.lanes());
    vec![format!("{triple_flag}={}", target.os().triple()), cpu, wave, "-filetype=obj".into()]
}

fn section(object: &[u8], name: &str) -> Option<Vec<u8>> {
    let file = ElfFile64::<Le>::parse(object).unwrap();
    file.section_by_name(name).map(|section| section.data().unwrap().to_vec())
}

/// The name, value, size, binding, type and visibility of each symbol that is not local.
fn exports(object: &[u8]) -> Vec<String> {
    let file = ElfFile64::<Le>::parse(object).unwrap();
    let global = file.symbols().filter(|symbol| symbol.is_global());
    let mut all: Vec<_> =
        global.map(|s| format!("{:?}", (s.name(), s.address(), s.size(), s.flags()))).collect();
    all.sort();
    all
}

fn assert_assembles_alike(program: &Program) {
    let ours = program.relocatable_object().unwrap();
    let theirs =
        run("llvm-mc-22", &flags(&program.target, "-triple"), program.assembly().unwrap().as_bytes());
    for name in [".text", ".rodata", ".data", ".note", ".AMDGPU.config"] {
        assert_eq!(section(&ours, name), section(&theirs, name), "{name} on {}", program.target);
    }
    assert_eq!(exports(&ours), exports(&theirs));
    let header = |object: &[u8]| [&object[..24], &object[48..52]].concat();
    assert_eq!(header(&ours), header(&theirs), "the header on {}", program.target);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_makes_the_same_object_on_every_target() {
    samples::targets().for_each(|target| assert_assembles_alike(&samples::everything(target)));
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_agrees_on_names_versions_and_runtimes() {
    let target: Target = "gfx1200".parse().unwrap();
    assert_assembles_alike(&samples::awkward_names(target));
    assert_assembles_alike(&Program { version: CodeObjectVersion::V5, ..samples::everything(target) });
    assert_assembles_alike(&Program::new(target));
    for os in [Os::AmdPal, Os::Mesa3d, Os::None] {
        let mut program = samples::everything(target.with_os(os));
        for symbol in &mut program.symbols {
            if let Definition::Kernel(code, _) = &symbol.definition {
                symbol.definition = Definition::Function(code.clone());
            }
        }
        assert_assembles_alike(&program);
        let stages = [Some(Stage::Pixel), None].into_iter().cycle();
        let functions =
            program.symbols.iter_mut().filter(|it| matches!(it.definition, Definition::Function(_)));
        for (symbol, stage) in functions.zip(stages) {
            let Definition::Function(code) = &symbol.definition else { continue };
            symbol.definition =
                Definition::Shader(code.clone(), Shader { stage, scratch_bytes: 20, ..Shader::default() });
        }
        assert_assembles_alike(&program);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_linker_resolves_our_relocations_as_it_does_the_assemblers() {
    let program = samples::everything("gfx1100".parse().unwrap());
    let assembled =
        run("llvm-mc-22", &flags(&program.target, "-triple"), program.assembly().unwrap().as_bytes());
    let link = |object: &[u8]| run("ld.lld-22", &["-shared".into()], object);
    let (ours, theirs) = (link(&program.relocatable_object().unwrap()), link(&assembled));
    for name in [".text", ".rodata"] {
        assert_eq!(section(&ours, name), section(&theirs, name), "{name}");
    }
}

/// A kernel with no hidden arguments that names v36, s42 and VCC, and has LDS.
const KERNEL: &str = r#"
@lds = addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) #0 {
  call void asm sideeffect "", "v,s,~{v36},~{s42},~{vcc}"(ptr addrspace(3) @lds, i32 %count)
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-implicitarg-ptr" "amdgpu-no-dispatch-ptr"
  "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-workgroup-id-y" "amdgpu-no-cluster-id-y"
  "amdgpu-no-workitem-id-z" "amdgpu-no-flat-scratch-init" "amdgpu-no-lds-kernel-id" "amdgpu-agpr-alloc"="0" }
"#;

#[test]
#[ignore = "needs LLVM 22"]
fn the_compiler_describes_the_same_kernel_alike() {
    let argument = |name: &str, offset, size, kind| Argument { name: name.into(), offset, size, kind };
    let inputs =
        [Input::PrivateSegmentBuffer, Input::KernargSegmentPtr, Input::WorkgroupIdX, Input::WorkgroupIdZ];
    let description = Kernel {
        inputs: inputs.into_iter().collect(),
        last_workitem_axis: 1,
        registers: RegisterUse { vgprs: 37, sgprs: 43, vcc: true, ..RegisterUse::default() },
        lds_bytes: 256,
        max_workgroup_size: 256,
        kernarg_bytes: 12,
        kernarg_align: 8,
        arguments: vec![
            argument("out", 0, 8, ArgumentKind::Buffer(AddressSpace::Global)),
            argument("count", 8, 4, ArgumentKind::Value),
        ],
        ..Kernel::default()
    };
    for target in samples::targets() {
        let program =
            Program { symbols: vec![samples::kernel("k", description.clone())], ..Program::new(target) };
        let ours = program.relocatable_object().unwrap();
        let theirs = run("llc-22", &flags(&target, "-mtriple"), KERNEL.as_bytes());
        assert_eq!(section(&ours, ".note"), section(&theirs, ".note"), "the metadata on {target}");
        let mut descriptor = section(&theirs, ".rodata").unwrap();
        if target.has(Features::GFX10_PLUS) {
            // llc fills in the SGPR blocks, which are reserved here.
            (descriptor[48], descriptor[49]) = (descriptor[48] & 0x3f, descriptor[49] & !3);
        }
        assert_eq!(section(&ours, ".rodata"), Some(descriptor), "the descriptor on {target}");
    }
}
