//! An AMDGPU compiler back end in pure Rust: a builder in, a loadable code object out.
