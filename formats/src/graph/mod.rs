//! Validated material graphs. A graph is an ordered list of steps, each of which computes up to
//! four numbers.
//!
//! A step is one instruction, and a lane is one of the four components of its result.

mod compile;
mod stored;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The material inputs that a graph can set. `normal` is in tangent space, and `bump` is a height in
/// metres whose slopes bend the normal.
// With a doc comment on a variant, schemars would let `surface` take any key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the material's input of its name")]
pub enum Output {
    BaseColor,
    Opacity,
    Roughness,
    Metallic,
    Specular,
    Occlusion,
    Emissive,
    Normal,
    Bump,
    Scattering,
    Transmission,
    Clearcoat,
    ClearcoatRoughness,
    Sheen,
    SheenRoughness,
    Anisotropy,
    Iridescence,
}

impl Output {
    /// The output with this name in a scene file.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name);
        Self::deserialize(name).ok()
    }

    /// Returns the output's name, and how many numbers it takes.
    pub fn name_and_width(self) -> (&'static str, usize) {
        match self {
            Self::BaseColor => ("base_color", 3),
            Self::Opacity => ("opacity", 1),
            Self::Roughness => ("roughness", 1),
            Self::Metallic => ("metallic", 1),
            Self::Specular => ("specular", 1),
            Self::Occlusion => ("occlusion", 1),
            Self::Emissive => ("emissive", 3),
            Self::Normal => ("normal", 3),
            Self::Bump => ("bump", 1),
            Self::Scattering => ("scattering", 1),
            Self::Transmission => ("transmission", 1),
            Self::Clearcoat => ("clearcoat", 1),
            Self::ClearcoatRoughness => ("clearcoat_roughness", 1),
            Self::Sheen => ("sheen", 3),
            Self::SheenRoughness => ("sheen_roughness", 1),
            Self::Anisotropy => ("anisotropy", 1),
            Self::Iridescence => ("iridescence", 1),
        }
    }
}

/// The inputs that every graph can read, each with its number of lanes.
pub const BUILTIN_INPUTS: [(&str, usize); 11] = [
    ("uv", 2),
    ("second_uv", 2),
    ("time", 1),
    ("position", 3),
    ("local", 3),
    ("normal", 3),
    ("base_color", 3),
    ("opacity", 1),
    ("roughness", 1),
    ("metallic", 1),
    ("emissive", 3),
];

/// One operation of a graph, which refers to earlier steps by index. A scalar fills all four lanes,
/// and the lanes beyond a vector's width are unused. `I` identifies an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step<I> {
    /// A constant.
    Constant([f32; 4]),
    /// One of [`BUILTIN_INPUTS`].
    Builtin(Cow<'static, str>),
    /// A swizzle. Each output lane is given as a step's index and one of that step's lanes.
    Lanes([(usize, u8); 4]),
    /// A call of the named function in `shaders/wgsl/graph/nodes.wgsl`, with these steps as
    /// arguments.
    Call(Cow<'static, str>, Vec<usize>),
    /// A texture sample: the image, whether it is a mask, and the step that gives the coordinates.
    Texture(I, bool, usize),
}

/// A flattened graph, in which every step is used and no step occurs twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Graph<I> {
    /// The steps, in the order in which the outputs need them.
    pub steps: Vec<Step<I>>,
    /// The index of the step that gives each output.
    pub outputs: BTreeMap<Output, usize>,
    /// If given, the surface is cut out where its opacity is below this, and is not blended.
    pub cutoff: Option<f32>,
}

impl<I> Graph<I> {
    /// Makes a graph of its fields.
    pub fn new(steps: Vec<Step<I>>, outputs: BTreeMap<Output, usize>, cutoff: Option<f32>) -> Self {
        Self {
            steps,
            outputs,
            cutoff,
        }
    }

    /// Returns a copy whose images are converted by `map_image`, which also learns whether the
    /// image is a mask.
    pub fn try_map_images<J, E>(
        &self,
        mut map_image: impl FnMut(&I, bool) -> Result<J, E>,
    ) -> Result<Graph<J>, E> {
        let mut steps = Vec::new();
        for step in &self.steps {
            steps.push(match step {
                Step::Constant(value) => Step::Constant(*value),
                Step::Builtin(name) => Step::Builtin(name.clone()),
                Step::Lanes(lanes) => Step::Lanes(*lanes),
                Step::Call(name, arguments) => Step::Call(name.clone(), arguments.clone()),
                Step::Texture(image, is_mask, uv) => {
                    Step::Texture(map_image(image, *is_mask)?, *is_mask, *uv)
                }
            });
        }
        Ok(Graph::new(steps, self.outputs.clone(), self.cutoff))
    }

    /// Returns each image that the graph samples, and whether it is a mask.
    pub fn images(&self) -> impl Iterator<Item = (&I, bool)> {
        self.steps.iter().filter_map(|step| {
            if let Step::Texture(image, is_mask, _) = step {
                Some((image, *is_mask))
            } else {
                None
            }
        })
    }
}
