//! Machine IR for wavelift (internal).
