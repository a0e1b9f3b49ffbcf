//! Runs LLVM's assembler.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use wavelift_isa::Target;

/// Runs `llvm-mc-22` for `target` on `source`.
pub fn run(target: &Target, flag: &str, source: &str) -> Output {
    let mut child = Command::new("llvm-mc-22")
        .args(["-triple=amdgcn-amd-amdhsa", flag])
        .arg(format!("-mcpu={}", target.processor()))
        .arg(format!("-mattr=+wavefrontsize{}", target.lanes()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("llvm-mc-22 is installed");
    // It reads all of its input before it writes, so the pipes cannot block each other.
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// The words of each line, or the assembler's complaint about it. Bytes that await a fixup read as 0.
pub fn assemble(target: &Target, lines: &[String]) -> Vec<Result<Vec<u32>, String>> {
    let output = run(target, "-show-encoding", &(lines.join("\n") + "\n"));
    let mut results: Vec<_> = lines.iter().map(|_| Ok(Vec::new())).collect();
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        if let Some((place, message)) =
            line.strip_prefix("<stdin>:").and_then(|rest| rest.split_once(": error: "))
        {
            let number: usize = place.split(':').next().unwrap().parse().unwrap();
            results[number - 1] = Err(message.to_owned());
        }
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let mut encodings =
        listing.lines().filter_map(|line| line.split_once("; encoding: [")?.1.strip_suffix(']'));
    for words in results.iter_mut().flatten() {
        let byte = |text: &str| text.strip_prefix("0x").map_or(0, |hex| u8::from_str_radix(hex, 16).unwrap());
        let bytes: Vec<u8> =
            encodings.next().expect("an encoding for each line").split(',').map(byte).collect();
        words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    }
    assert_eq!(encodings.next(), None);
    results
}
