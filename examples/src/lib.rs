//! Example programs that embed wavelift.
