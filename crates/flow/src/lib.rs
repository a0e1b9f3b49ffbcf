//! Graph algorithms for wavelift (internal).
