//! AMDGPU code objects and assembly for wavelift (internal).
