//! Runs single waves of shaders, whether wavelift or LLVM compiled them.

use std::io::Write;
use std::process::{Command, Stdio};

use wavelift::Shader;
use wavelift_sim::{CodeObject, ShaderLaunch, ShaderOutcome};

use crate::support::{Compiled, Setup};

/// The scratch memory of each lane for LLVM's code, whose need is not looked up.
const AMPLE_SCRATCH: u32 = 4096;

/// A loaded object with shaders.
pub struct Shaders {
    pub setup: Setup,
    pub code: CodeObject,
    /// The SGPRs, the VGPRs and the scratch memory that a wave is given.
    needs: [u32; 3],
}

impl Compiled {
    /// The shaders, whose waves get the most that any of them says it needs, and no more.
    #[track_caller]
    pub fn shaders(&self) -> Shaders {
        let bytes = self.program.code_object().unwrap_or_else(|error| panic!("{}: {error}", self.setup));
        let most =
            |need: fn(&Shader) -> u32| self.program.shaders().map(|shader| need(&shader)).max().unwrap();
        let needs = [most(|it| it.sgprs()), most(|it| it.vgprs()), most(|it| it.scratch_bytes())];
        Shaders { setup: self.setup, code: CodeObject::load(&bytes).unwrap(), needs }
    }
}

impl Setup {
    pub fn lanes(self) -> u32 {
        if self.name.ends_with("/64") || self.name.len() < "gfx1010".len() { 64 } else { 32 }
    }

    pub fn with_triple(self, triple: &str) -> Self {
        Self { target: self.target.with_triple(triple).unwrap(), ..self }
    }

    /// The relocatable object that `llc-22` makes of `text`.
    pub fn llc_object(self, triple: &str, text: &str) -> Vec<u8> {
        let mut llc = Command::new("llc-22")
            .args([format!("-mtriple={triple}"), format!("-mcpu={}", self.target.processor())])
            .args([&format!("-mattr=+wavefrontsize{}", self.lanes()), "-filetype=obj"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("llc-22");
        llc.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = llc.wait_with_output().unwrap();
        assert!(output.status.success(), "llc-22 fails for {self}");
        output.stdout
    }

    /// The shaders that `llc-22` makes of `text`.
    pub fn llc_shaders(self, triple: &str, text: &str) -> Shaders {
        let code = CodeObject::load(&self.llc_object(triple, text)).unwrap();
        Shaders { setup: self, code, needs: [128, 256, AMPLE_SCRATCH] }
    }
}

impl Shaders {
    pub fn launch<'a>(&'a self, name: &'a str) -> ShaderLaunch<'a> {
        let [sgprs, vgprs, scratch] = self.needs;
        self.code.launch_shader(name).wave_size(self.setup.lanes()).allocate(sgprs, vgprs).scratch(scratch)
    }

    #[track_caller]
    pub fn run(&self, launch: ShaderLaunch<'_>) -> ShaderOutcome {
        launch.run().unwrap_or_else(|error| panic!("{}: {error}", self.setup))
    }
}

/// The low and the high half of an address or a mask.
pub fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
