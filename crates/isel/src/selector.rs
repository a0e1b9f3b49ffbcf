//! What the selectors share.

use wavelift_mir::{Function, Inst};

use crate::usage::Usage;
use crate::{RuleIndex, Target, banks, dag};

/// Assigns banks and selects instructions, keeping its memory from one function to the next.
#[derive(Default)]
pub struct Selector {
    pub(crate) usage: Usage,
    /// How often each register is read, as selection goes on. Patterns see the counts from before it.
    pub(crate) readers: Vec<u32>,
    pub(crate) steps: Vec<Inst>,
    pub(crate) selected: Vec<Inst>,
    pub(crate) dag: dag::Scratch,
    pub(crate) log: Option<Vec<&'static str>>,
}

impl Selector {
    /// Removes dead code and gives each register its bank. A selector must be the next to see the function.
    pub fn assign_banks<T: Target>(&mut self, function: &mut Function, rules: &RuleIndex<T>) {
        self.usage.compute(function);
        banks::assign(function, rules, &mut self.usage);
    }

    /// The [text](crate::Rule::text) of each rule that was applied since the last call. The first call
    /// starts the record.
    pub fn take_applied_rules(&mut self) -> Vec<&'static str> {
        self.log.replace(Vec::new()).unwrap_or_default()
    }
}
