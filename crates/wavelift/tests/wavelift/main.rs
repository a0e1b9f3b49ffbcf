//! Tests of the whole compiler. What it writes is run on the emulator.

mod support;

mod atomics;
mod buffers;
mod dag;
mod floats;
mod flow;
mod host;
mod integers;
mod lanes;
mod matrix;
mod memory;
mod operations;
mod passes;
mod refusals;
mod rules;
