//! Any text gives an error or a function, which the verifier and the printer then survive.

#![no_main]

use wavelift_amdgpu::Amdgpu;
use wavelift_mir::Function;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let machine = Amdgpu::new("gfx1100".parse().expect("a known processor"));
    if let Ok(function) = Function::parse(text, &machine)
        && function.verify(&machine).is_ok()
    {
        let printed = function.display(&machine).to_string();
        Function::parse(&printed, &machine).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    }
});
