//! The keys of a `[[graph]]`, as written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::scene_file::values::Number;
use crate::spanned::Spanned;
use cookhouse_formats::graph::Output;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::scene_file) struct GraphTable {
    /// The name by which a model's `materials` refer to the graph.
    pub(in crate::scene_file) name: String,
    /// The material inputs that the graph sets.
    pub(super) surface: BTreeMap<Output, Spanned<Input>>,
    /// The graph's operations, by name.
    #[serde(default)]
    pub(super) nodes: BTreeMap<Spanned<String>, Node>,
    /// If given, the surface is cut out where its opacity is below this value, instead of being
    /// blended.
    pub(super) cutoff: Option<Number>,
}

/// A node's name with an optional swizzle, a number, or a list whose parts form a vector.
#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a node's name, a finite number, or a list of them"
)]
pub(super) enum Input {
    Name(String),
    Number(Number),
    List(Vec<Input>),
}

/// An operation and its inputs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Node {
    Value(Input),
    Add(Vec<Input>),
    Subtract(Vec<Input>),
    Multiply(Vec<Input>),
    Divide(Vec<Input>),
    Power(Vec<Input>),
    Min(Vec<Input>),
    Max(Vec<Input>),
    Step(Vec<Input>),
    Dot(Vec<Input>),
    Cross(Vec<Input>),
    Mix(Vec<Input>),
    Smoothstep(Vec<Input>),
    Abs(Input),
    Floor(Input),
    Fract(Input),
    Sqrt(Input),
    Sin(Input),
    Cos(Input),
    Saturate(Input),
    Length(Input),
    Normalize(Input),
    Texture {
        map: Spanned<String>,
        at: Option<Input>,
    },
    Mask {
        map: Spanned<String>,
        at: Option<Input>,
    },
    Noise {
        at: Input,
        octaves: Option<u8>,
        gain: Option<Number>,
    },
    Ramp {
        at: Input,
        stops: Vec<(Number, Input)>,
    },
}
