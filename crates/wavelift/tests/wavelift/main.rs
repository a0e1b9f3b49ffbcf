//! Tests of the whole compiler. What it writes is run on the emulator.

mod support;

mod atomics;
mod buffers;
mod calls;
mod dag;
mod floats;
mod flow;
mod hardware;
mod host;
mod integers;
mod lanes;
mod maths;
mod matrix;
mod memory;
mod modes;
mod operations;
mod passes;
mod refusals;
mod rules;
mod signatures;
mod tail_calls;
mod wave_state;
mod wide;
