//! Passes on files.
