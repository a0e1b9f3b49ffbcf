//! A strict CPU emulator for AMDGPU code objects.
