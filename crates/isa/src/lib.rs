//! AMDGPU processors and instruction encodings for wavelift (internal).
