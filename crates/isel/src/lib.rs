//! Legalisation and instruction selection for wavelift (internal).
