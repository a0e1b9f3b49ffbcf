//! Draws a function's control-flow graph for Graphviz, with its divergence.

use std::fmt::{self, Write};

use wavelift_ir::Module;
use wavelift_opt::Prepared;

/// Text that may stand between quotation marks.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// Appends the graph. A branch on which lanes may part is red, and a value that may differ between lanes has
/// a `*` before it.
pub(crate) fn control_flow(out: &mut String, module: &Module, prepared: Prepared) -> fmt::Result {
    let function = prepared.function();
    let text = wavelift_text::print_function(module, function);
    // The printer gives each instruction one indented line.
    let mut lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    writeln!(out, "digraph \"{}\" {{\n  node [shape=box, fontname=monospace];", escaped(&function.name))?;
    for block in function.blocks() {
        let number = block.as_u32();
        write!(out, "  bb{number} [label=\"bb{number}:\\l")?;
        for (&inst, line) in function.insts(block).iter().zip(&mut lines) {
            write!(out, "{} {}\\l", if prepared.is_divergent(inst) { '*' } else { ' ' }, escaped(line))?;
        }
        let targets = function.successors(block);
        let is_divergent = targets.len() > 1
            && function.terminator(block).is_some_and(|branch| prepared.is_divergent(branch));
        let style = if is_divergent { "class=divergent, color=red, style=bold" } else { "class=uniform" };
        writeln!(out, "\", {style}];")?;
        let labels: &[_] = if targets.len() > 1 { &["true", "false"] } else { &[""] };
        for (target, label) in targets.iter().zip(labels) {
            writeln!(out, "  bb{number} -> bb{} [label=\"{label}\", {style}];", target.as_u32())?;
        }
    }
    writeln!(out, "}}")
}
