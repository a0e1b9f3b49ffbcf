//! Typed SSA, its builder and its verifier for wavelift (internal).
