//! Graphs in the language of Graphviz.

use std::fmt::{self, Write};

use wavelift_mir::{Block, Function, Machine};

use super::graph::{EdgeKind, Graph};

impl EdgeKind {
    fn attributes(self) -> &'static str {
        match self {
            EdgeKind::Value => "class=value",
            EdgeKind::Chain => "class=chain, color=blue, style=dashed",
            EdgeKind::Glue => "class=glue, color=red, style=bold",
            EdgeKind::Token => "class=glue, color=red, label=token",
        }
    }
}

/// Text that may stand between quotation marks.
fn escaped(text: impl fmt::Display) -> String {
    text.to_string().replace('\\', "\\\\").replace('"', "\\\"")
}

/// Appends the start of a function's drawing, which a closing brace ends.
pub(super) fn begin(out: &mut String, function: &Function) {
    *out += &format!("digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n", escaped(&function.name));
}

/// Appends one block's graph, at the named stage, as a cluster.
pub(super) fn cluster(
    out: &mut String,
    function: &Function,
    machine: &dyn Machine,
    graph: &Graph,
    (block, stage): (Block, &str),
) -> fmt::Result {
    let name = format!("{block}_{stage}");
    writeln!(out, "  subgraph cluster_{name} {{\n    label=\"{block}, {stage}\";")?;
    for (node, data) in graph.nodes.iter() {
        writeln!(
            out,
            "    {name}_{node} [label=\"{}\"];",
            escaped(function.display_inst(machine, data.inst))
        )?;
        // A token from another block gets a node for its glue to start from.
        if let Some(token) =
            function[data.inst].token.filter(|_| graph.source(node, EdgeKind::Token).is_none())
        {
            writeln!(out, "    {name}_{token} [label=\"{token}\", shape=ellipse];")?;
            writeln!(out, "    {name}_{token} -> {name}_{node} [{}];", EdgeKind::Token.attributes())?;
        }
        for edge in graph.edges(node) {
            writeln!(out, "    {name}_{} -> {name}_{node} [{}];", edge.from, edge.kind.attributes())?;
        }
    }
    writeln!(out, "  }}")
}
