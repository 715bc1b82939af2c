//! A model's `materials`: skin, hair, relief and graphs.

use std::ops::RangeInclusive;

use cookhouse_formats::scene::{Finish, Hair, Relief};
use cookhouse_settings::toml_file::Lines;
use glam::DVec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Reference;
use super::schema::{Number, Triple};
use crate::spanned::Spanned;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishTable {
    name: Option<String>,
    subsurface: Option<Triple>,
    hair: Option<HairTable>,
    relief: Option<ReliefTable>,
    pub(super) graph: Option<Spanned<String>>,
    /// That graph's place in the file.
    #[serde(skip)]
    pub(super) graph_index: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HairTable {
    direction: Option<Number>,
    tilt: Option<Number>,
    variation: Option<Number>,
    strands: Option<Number>,
    identity: Option<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReliefTable {
    map: Spanned<String>,
    depth: Number,
}

fn within(number: Option<Number>, usual: f64, range: RangeInclusive<f64>) -> Option<f32> {
    Some(number.map_or(usual, |number| number.0))
        .filter(|number| range.contains(number))
        .map(|number| number as f32)
}

/// With the name of the material that it is for.
pub(super) fn finish(
    table: &FinishTable,
    lines: &Lines,
) -> Result<(Option<String>, Finish<Reference>), &'static str> {
    let subsurface = table
        .subsurface
        .map_or(DVec3::ZERO, |own| own.0.into())
        .as_vec3();
    if subsurface.min_element() < 0.0 || subsurface.max_element() > 10.0 {
        return Err("`subsurface` is three distances from 0 to 10 metres");
    } else if table.subsurface.is_some() && table.hair.is_some() {
        return Err("a material has `subsurface` or `hair`, not both");
    }
    let hair = |own: &HairTable| {
        Ok::<_, &str>(Hair {
            direction: own.direction.map_or(90.0, |degrees| degrees.0).to_radians() as f32,
            tilt: within(own.tilt, 3.0, -15.0..=15.0)
                .ok_or("`hair.tilt` is from -15 to 15 degrees")?
                .to_radians(),
            variation: within(own.variation, 0.4, 0.0..=1.0)
                .ok_or("`hair.variation` is from 0 to 1")?,
            strands: within(own.strands, 64.0, 1.0..=1e5)
                .ok_or("`hair.strands` is from 1 to 100,000")?,
            identity: own.identity.as_ref().map(|path| Reference::of(path, lines)),
        })
    };
    let relief = |own: &ReliefTable| {
        let depth = within(Some(own.depth), 0.0, 1e-6..=100.0)
            .ok_or("`relief.depth` is above 0, and 100 metres at most");
        depth.map(|depth| Relief {
            map: Reference::of(&own.map, lines),
            depth,
        })
    };
    let hair = table.hair.as_ref().map(hair).transpose()?;
    Ok((
        table.name.clone(),
        Finish {
            graph: table.graph_index,
            subsurface,
            hair,
            relief: table.relief.as_ref().map(relief).transpose()?,
        },
    ))
}
