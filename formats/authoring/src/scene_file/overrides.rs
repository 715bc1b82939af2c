//! A `[[model]]`'s `overrides`: changes to the nodes of what it places.

use std::collections::BTreeMap;

use cookhouse_formats::pack::Override;
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Number, Scale, Triple, color_or_white, in_range, non_negative, rotation};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OverrideTable {
    /// Replaces the position in the parent's space, in metres.
    position: Option<Triple>,
    /// Replaces the rotation, as angles in degrees about `[x, y, z]` or as a quaternion.
    #[schemars(length(min = 3, max = 4))]
    rotation: Option<Vec<Number>>,
    /// Replaces the scale.
    scale: Option<Scale>,
    /// Leaves out everything at and below the node. `false` undoes a placed scene's own override.
    hide: Option<bool>,
    /// Replaces the tint of what an entry places, or tints the meshes at and below a model's node.
    tint: Option<Triple>,
    /// Replaces a light's linear colour.
    color: Option<Triple>,
    /// Replaces a light's intensity.
    intensity: Option<Number>,
    /// Replaces a light's range, in metres.
    range: Option<Number>,
    /// Replaces the text of an entry's `label`.
    text: Option<String>,
}

/// Converts the `overrides`. Each of `hidden_paths` becomes an override that hides it.
pub(super) fn overrides(
    tables: &Option<BTreeMap<String, OverrideTable>>,
    hidden_paths: &[String],
) -> Result<Vec<Override>, &'static str> {
    let mut overrides = Vec::new();
    for path in hidden_paths {
        overrides.push(Override {
            path: path.clone(),
            hide: Some(true),
            ..Override::default()
        });
    }
    for (path, table) in tables.iter().flatten() {
        overrides.push(table.convert(path)?);
    }
    Ok(overrides)
}

impl OverrideTable {
    fn convert(&self, path: &str) -> Result<Override, &'static str> {
        let color = |color: Option<Triple>| color.map(|_| color_or_white(color)).transpose();
        let range = |Number(metres)| {
            in_range(
                metres,
                f64::from(f32::MIN_POSITIVE)..=f64::MAX,
                "`range` must be above 0",
            )
        };
        Ok(Override {
            path: path.into(),
            position: self.position.map(Triple::vector),
            rotation: self.rotation.as_deref().map(rotation).transpose()?,
            scale: self.scale.as_ref().map(Scale::vector),
            hide: self.hide,
            tint: color(self.tint)?,
            color: color(self.color)?,
            intensity: self
                .intensity
                .map(|Number(value)| non_negative(value))
                .transpose()?,
            range: self.range.map(range).transpose()?,
            text: self.text.clone(),
        })
    }
}
