//! A material graph as an asset. Its images are use indices: positions in the asset's
//! [`uses`](crate::pack::AssetEntry::uses).

use super::{BUILTIN_INPUTS, Graph, Step};
use crate::FormatError;
use crate::container::{Kind, Source};
use crate::error::require;

const KIND: Kind = Kind {
    name: "graph",
    magic: *b"CKGR",
    version: 1,
};

/// Returns how many arguments a function of `shaders/wgsl/graph/nodes.wgsl` takes, if a step may
/// call it.
fn argument_count(function: &str) -> Option<usize> {
    match function {
        "abs" | "floor" | "fract" | "sin" | "cos" | "saturate" | "sqrt" | "sum" => Some(1),
        "add" | "subtract" | "multiply" | "divide" | "power" | "min" | "max" | "step" | "keep"
        | "cross" => Some(2),
        "mix" | "share" | "smoothstep" | "noise" => Some(3),
        _ => None,
    }
}

impl Step<u32> {
    /// Whether the step is known, and reads only steps before the one at `index`.
    fn is_valid(&self, index: usize) -> bool {
        match self {
            Self::Constant(value) => value.iter().all(|lane| lane.is_finite()),
            Self::Builtin(name) => BUILTIN_INPUTS.iter().any(|(known, _)| known == name),
            Self::Lanes(lanes) => lanes.iter().all(|&(step, lane)| step < index && lane < 4),
            Self::Call(function, arguments) => {
                argument_count(function) == Some(arguments.len())
                    && arguments.iter().all(|&step| step < index)
            }
            Self::Texture(_, _, uv) => *uv < index,
        }
    }
}

impl Graph<u32> {
    /// Encodes the graph as an artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.head(self, 0)
    }

    /// Reads and validates a graph. Only known names pass, so it compiles to valid WGSL.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (graph, _) = KIND.open::<Self>(source)?;
        let mut steps = graph.steps.iter().enumerate();
        require(
            steps.all(|(index, step)| step.is_valid(index))
                && graph.outputs.values().all(|&step| step < graph.steps.len()),
            "a material graph has an unknown step, or names one that it does not have",
        )?;
        Ok(graph)
    }
}
