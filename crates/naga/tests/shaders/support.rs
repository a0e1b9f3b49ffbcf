//! From a shader's source to the buffers that it leaves.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wavelift::{Compiler, OptLevel, Selector, Target, WaveSize};
use wavelift_naga::{Argument, Options, Shader};
use wavelift_sim::CodeObject;

/// Processors that differ in their scratch, flat and 16-bit instructions, with both selectors and both levels.
const SETUPS: [(&str, WaveSize, Selector, OptLevel); 3] = [
    ("gfx1100", WaveSize::Wave32, Selector::Global, OptLevel::O2),
    ("gfx900", WaveSize::Wave64, Selector::Dag, OptLevel::O2),
    ("gfx1200", WaveSize::Wave64, Selector::Global, OptLevel::O0),
];

pub fn validate(module: &naga::Module) -> ModuleInfo {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module);
    info.unwrap_or_else(|error| panic!("{error:?}"))
}

pub fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

pub fn try_wgsl(source: &str, options: Options) -> wavelift::Result<Shader> {
    let module = parse(source);
    wavelift_naga::translate(&module, &validate(&module), &options.with_source(source))
}

pub fn wgsl(source: &str) -> Shader {
    try_wgsl(source, Options::new()).unwrap()
}

pub fn glsl(source: &str) -> Shader {
    try_glsl(source).unwrap()
}

pub fn try_glsl(source: &str) -> wavelift::Result<Shader> {
    let module =
        naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Compute.into(), source).unwrap();
    wavelift_naga::translate(&module, &validate(&module), &Options::new().with_source(source))
}

/// Runs the first entry point in each setup, and has `check` look at the buffers and the size of a wave. A
/// buffer's index is its binding number, and the immediates come last.
pub fn run(shader: &Shader, [x, y]: [u32; 2], buffers: &[Vec<u32>], check: impl Fn(&[Vec<u32>], u32)) {
    let entry = &shader.entry_points()[0];
    for (processor, wave_size, selector, level) in SETUPS {
        println!("on {processor}");
        let target = processor.parse::<Target>().unwrap().with_wave_size(wave_size).unwrap();
        let mut compiler = Compiler::new(target).with_selector(selector).with_opt_level(level);
        compiler = compiler.with_verification(true);
        let bytes = compiler.compile(shader.module()).unwrap().code_object().unwrap();
        let code = CodeObject::load(&bytes).unwrap();

        let as_bytes =
            |words: &Vec<u32>| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let mut memory: Vec<_> = buffers.iter().map(as_bytes).collect();
        let mut unbound: Vec<_> = memory.iter_mut().map(Some).collect();
        let mut launch = code.launch(entry.name()).grid([x, y, 1]).block(entry.workgroup_size());
        for argument in entry.arguments() {
            launch = match *argument {
                Argument::Buffer { binding, .. } => {
                    launch.buffer(unbound[binding.binding as usize].take().unwrap())
                }
                Argument::BufferSize { binding, .. } => {
                    launch.value((4 * buffers[binding.binding as usize].len() as u32).to_le_bytes())
                }
                _ => launch.value(as_bytes(buffers.last().unwrap())),
            };
        }
        launch.run().unwrap_or_else(|error| panic!("{error}"));

        let as_words =
            |bytes: &Vec<u8>| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        check(
            &memory.iter().map(as_words).collect::<Vec<_>>(),
            if wave_size == WaveSize::Wave32 { 32 } else { 64 },
        );
    }
}

/// The same well-mixed numbers every time.
pub fn random_words(count: u32) -> Vec<u32> {
    let mix = |word: u32| (word ^ word >> 15).wrapping_mul(0x9e37_79b1);
    (1..=count).map(|index| mix(mix(index))).collect()
}

pub fn words(floats: impl IntoIterator<Item = f32>) -> Vec<u32> {
    floats.into_iter().map(f32::to_bits).collect()
}

#[track_caller]
pub fn assert_close(found: u32, expected: f32, what: impl std::fmt::Display) {
    let found = f32::from_bits(found);
    assert!((found - expected).abs() <= 2e-5 * expected.abs().max(1.0), "{what}: {found}, not {expected}");
}
