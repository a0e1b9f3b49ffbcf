//! LLVM IR text reader and printer for wavelift (internal).
