//! The processor and the options that a program is tried with.

use std::fmt;

use wavelift::{Compiler, Module, OptLevel, Result, Selector, Target, WaveSize};

use crate::generate::{Dice, Flat};
use crate::interpret::Workgroup;

/// A processor of each generation and each line.
const PROCESSORS: &[&str] = &[
    "gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010",
    "gfx1030", "gfx1100", "gfx1150", "gfx1200", "gfx1201",
];

/// One way to compile and launch a program. It prints as the flags that do the same.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    processor: &'static str,
    selector: Selector,
    level: OptLevel,
    /// Limits on the VGPRs and SGPRs of every function.
    registers: (Option<u32>, Option<u32>),
    /// Whether the verifiers run, which take longer than the passes.
    verifies: bool,
    /// What the program may do with flat addresses.
    pub flat: Flat,
    /// The shape of the launch.
    pub group: Workgroup,
}

impl Setup {
    /// The setup that follows from `seed`.
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let processor = dice.pick(PROCESSORS);
        let is_rdna = processor.len() == "gfx1010".len();
        let wave_size = if is_rdna && !dice.one_in(3) { 32 } else { 64 };
        let (vgprs, sgprs) = (24 + dice.below(24), 40 + dice.below(24));
        Self {
            processor,
            selector: dice.pick(&[Selector::Global, Selector::Dag]),
            level: dice.pick(&[OptLevel::O0, OptLevel::O2, OptLevel::O2]),
            registers: (dice.one_in(3).then_some(vgprs), dice.one_in(3).then_some(sgprs)),
            group: Workgroup {
                items: dice.weigh(&[(8, 7), (2, 19), (1, wave_size), (1, wave_size + 5)]),
                wave_size,
            },
            flat: match processor {
                "gfx600" => Flat::Never,
                "gfx700" | "gfx803" => dice.pick(&[Flat::Never, Flat::ThroughInputs, Flat::ThroughInputs]),
                _ => Flat::Anywhere,
            },
            verifies: dice.one_in(3),
        }
    }

    /// A compiler with these options.
    pub fn compiler(&self) -> Result<Compiler> {
        let wave_size = if self.group.wave_size == 32 { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let target = self.processor.parse::<Target>()?.with_wave_size(wave_size)?;
        Ok(Compiler::new(target)
            .with_selector(self.selector)
            .with_opt_level(self.level)
            .with_verification(self.verifies))
    }

    /// `module` with the register limits as attributes, so that its text says all.
    pub fn limit_registers(&self, module: &Module) -> Module {
        let mut ir = module.ir().clone();
        for function in ir.functions.values_mut() {
            (function.attributes.max_vgprs, function.attributes.max_sgprs) = self.registers;
        }
        Module::from_ir(ir)
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { processor, selector, level, group: Workgroup { items, wave_size }, .. } = self;
        let selector = format!("{selector:?}").to_lowercase();
        let verify = if self.verifies { " --verify" } else { "" };
        write!(
            f,
            "--mcpu {processor} --wave {wave_size} --isel {selector} -{level:?}{verify}, run with --block {items},1,1"
        )
    }
}
