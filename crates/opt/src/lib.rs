//! IR clean-up, uniformity analysis and control-flow restructuring for wavelift (internal).
