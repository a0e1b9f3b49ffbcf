//! Tests of the text form, the verifier, live intervals and the editor.

mod intervals;
mod random;
mod text;
mod toy;
mod verify;

use wavelift_mir::Function;

/// Parses the blocks of a function at a stage.
fn parse(stage: &str, blocks: &str) -> Function {
    Function::parse(&format!("function f {stage}\n{blocks}"), &toy::TOY).unwrap()
}
