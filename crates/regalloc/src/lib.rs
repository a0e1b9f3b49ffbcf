//! Register allocation and its checker for wavelift (internal).
