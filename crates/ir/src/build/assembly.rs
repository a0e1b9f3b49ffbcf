//! Inline assembly.

use super::{FunctionBuilder, Type, Value};
use crate::Assembly;

/// Inline assembly.
impl FunctionBuilder<'_> {
    /// Puts values in particular registers, keeps values out of others, or hides a value from the optimiser.
    ///
    /// `text` may hold only comments and `s_nop N`. `constraints` is in LLVM's form, such as `=v,0,{s4},~{v9}`:
    /// the outputs, one input for each argument, and the clobbers. `result` is [`Type::VOID`], the type of the one
    /// output, or a struct of them all. An output that is tied to an input has that input's value, and any other
    /// has whatever its registers hold. A scalar input takes the value of the first active lane.
    pub fn inline_assembly(
        &mut self,
        text: &str,
        constraints: &str,
        result: Type,
        arguments: &[Value],
    ) -> Value {
        self.make("inline_assembly", |f| {
            let (result, arguments) = (result.lower(f.module.owner)?, f.all_values(arguments)?);
            let op = f.function.add_assembly(Assembly::new(text, constraints, true)?);
            f.emit(op, result, &arguments)
        })
    }
}
