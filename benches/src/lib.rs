//! Benchmarks of wavelift.
