//! Tests of the whole compiler. What it writes is run on the emulator.

mod support;
mod waves;

mod assembly;
mod atomics;
mod buffers;
mod calls;
mod chains;
mod convergence;
mod dag;
mod descriptors;
mod floats;
mod flow;
mod frame_corners;
mod frames;
mod graphics;
mod hardware;
mod host;
mod images;
mod integers;
mod lanes;
mod maths;
mod matrix;
mod memory;
mod modes;
mod motion;
mod operations;
mod passes;
mod refusals;
mod rules;
mod shaders;
mod signatures;
mod tail_calls;
mod trigonometry;
mod wave_state;
mod wide;
