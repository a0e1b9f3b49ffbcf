//! Tests of the whole compiler. What it writes is run on the emulator.

mod support;

mod floats;
mod integers;
mod operations;
