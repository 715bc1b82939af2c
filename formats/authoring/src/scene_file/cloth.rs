//! A model's `cloth` tables.

use cookhouse_formats::scene::{Cloth, ClothWeights};
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Number, Triple};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ColorChannel {
    Red,
    Green,
    Blue,
    Alpha,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ClothTable {
    /// The name of the node in the model that is cloth.
    node: Option<String>,
    /// The farthest that any wind moves a free vertex, in metres.
    reach: Number,
    /// The channel of the vertex colours that says how free each vertex is.
    weights: Option<ColorChannel>,
    /// In place of `weights`, a direction in the model's space that points to the pinned side.
    pin: Option<Triple>,
}

/// Returns the name of the node that the cloth applies to, and the cloth. The direction in `pin`
/// stays in the model's space until a pack's scene is linked.
pub(super) fn cloth(table: &ClothTable) -> Result<(Option<String>, Cloth), &'static str> {
    let weights = match (table.weights, table.pin) {
        (Some(channel), None) => ClothWeights::Channel(channel as u8),
        (None, Some(pin)) => {
            let direction = pin.vector().try_normalize().ok_or("`pin` has no length")?;
            ClothWeights::Pinned(direction.as_vec3())
        }
        _ => return Err("a cloth has one of `weights` and `pin`"),
    };
    let reach = table.reach.0 as f32;
    if !(0.001..=100.0).contains(&reach) {
        return Err("a cloth's `reach` must be from 0.001 to 100 metres");
    }
    Ok((table.node.clone(), Cloth { reach, weights }))
}
