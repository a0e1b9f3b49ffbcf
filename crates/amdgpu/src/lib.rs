//! AMDGPU code generation for wavelift (internal).
