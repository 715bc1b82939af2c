//! A model's `materials`: skin, hair, relief and graphs.
//!
//! A finish is the set of overrides that a scene applies to one of a model's materials. Relief is
//! parallax occlusion mapping.

use cookhouse_formats::scene::{Finish, Hair, ParallaxMap};
use cookhouse_settings::toml_file::Lines;
use glam::DVec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Number, Triple, in_range, number_or};
use crate::reference::Reference;
use crate::spanned::Spanned;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishTable {
    /// The name of the material to change. If absent, all the other materials are changed.
    name: Option<String>,
    /// The mean distance that red, green and blue light scatter under the surface, in metres.
    subsurface: Option<Triple>,
    /// Shades the material as hair.
    hair: Option<HairTable>,
    /// Gives the surface depth from a height map.
    relief: Option<ReliefTable>,
    /// The name of a `[[graph]]` to apply to the material.
    pub(super) graph: Option<Spanned<String>>,
    /// The index of `graph` among the file's graphs, once its name is resolved.
    #[serde(skip)]
    pub(super) graph_index: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HairTable {
    /// The direction from root to tip, in degrees from U towards V. The default is 90.
    direction: Option<Number>,
    /// The tilt of the hair's scales in degrees, which separates the highlights. The default is 3.
    tilt: Option<Number>,
    /// How much the shade and tilt vary between strands. The default is 0.4.
    variation: Option<Number>,
    /// The number of strands across one unit of texture coordinates, if there is no `identity`. The
    /// default is 64.
    strands: Option<Number>,
    /// A mask that stores a different value for each strand.
    identity: Option<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReliefTable {
    /// The height map.
    map: Spanned<String>,
    /// The depth of the relief.
    depth: Number,
}

/// Returns the name of the material that the table overrides, and the overrides.
pub(super) fn finish(
    table: &FinishTable,
    lines: &Lines,
) -> Result<(Option<String>, Finish<Reference>), &'static str> {
    let subsurface = table
        .subsurface
        .map_or(DVec3::ZERO, Triple::vector)
        .as_vec3();
    if subsurface.min_element() < 0.0 || subsurface.max_element() > 10.0 {
        return Err("`subsurface` must be three distances from 0 to 10 metres");
    }
    if table.subsurface.is_some() && table.hair.is_some() {
        return Err("a material has `subsurface` or `hair`, not both");
    }
    let mut finish = Finish {
        graph: table.graph_index,
        subsurface,
        ..Finish::default()
    };
    if let Some(table) = &table.hair {
        finish.hair = Some(hair(table, lines)?);
    }
    if let Some(table) = &table.relief {
        finish.relief = Some(ParallaxMap {
            map: Reference::new(&table.map, lines),
            depth: in_range(
                table.depth.0,
                1e-6..=100.0,
                "`relief.depth` must be above 0, and 100 metres at most",
            )?,
        });
    }
    Ok((table.name.clone(), finish))
}

fn hair(table: &HairTable, lines: &Lines) -> Result<Hair<Reference>, &'static str> {
    let tilt = number_or(table.tilt, 3.0);
    let variation = number_or(table.variation, 0.4);
    let strands = number_or(table.strands, 64.0);
    Ok(Hair {
        direction: number_or(table.direction, 90.0).to_radians() as f32,
        tilt: in_range(
            tilt,
            -15.0..=15.0,
            "`hair.tilt` must be from -15 to 15 degrees",
        )?
        .to_radians(),
        variation: in_range(variation, 0.0..=1.0, "`hair.variation` is from 0 to 1")?,
        strands: in_range(
            strands,
            1.0..=1e5,
            "`hair.strands` must be from 1 to 100,000",
        )?,
        identity: Reference::optional(&table.identity, lines),
    })
}
