//! AMDGPU code generation for wavelift (internal).

pub mod late;
