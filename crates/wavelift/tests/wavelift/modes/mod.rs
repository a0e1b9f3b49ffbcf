//! Whole-quad mode, whole-wave mode, kills and demotions.

mod initial;
mod pixels;
mod program;
mod random;
mod whole_wave;

pub fn run_all() {
    pixels::run_all();
    whole_wave::run_all();
}
