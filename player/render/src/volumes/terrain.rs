//! The terrain as the probes' rays see it.

use std::collections::BTreeSet;

use cookhouse_formats::FileError;
use cookhouse_formats::proxy::{Facet, Proxy};
use cookhouse_world::{Bounds, World};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

/// Along the longest side of the largest region.
const CELLS: f64 = 96.0;

/// The share of its colour that a layer's map is taken to leave.
const MAPPED: f32 = 0.5;

/// The ground within some regions, around `anchor`, in the colours of its layers.
pub(super) fn proxy(world: &World, regions: &[Bounds], anchor: DVec3) -> Result<Proxy, FileError> {
    let (Some(surface), Some(terrain)) = (world.surface(), &world.scene().terrain) else {
        return Ok(Proxy::of(Vec::new()));
    };
    let widest = regions
        .iter()
        .map(|own| (own.max - own.min).xz().max_element())
        .fold(0.0, f64::max);
    // Its corners are samples of the terrain.
    let cell = (widest / CELLS / surface.grid.cell).ceil().max(1.0) * surface.grid.cell;
    let origin = surface
        .grid
        .samples
        .map_or(DVec2::ZERO, |_| surface.grid.corners()[0]);
    let cells = regions.iter().flat_map(|own| {
        let [min, max] =
            [own.min, own.max].map(|corner| ((corner.xz() - origin) / cell).floor().as_i64vec2());
        (min.y..=max.y).flat_map(move |row| (min.x..=max.x).map(move |column| (column, row)))
    });
    let mut facets = Vec::new();
    for (column, row) in cells.collect::<BTreeSet<_>>() {
        let mut corners = Vec::new();
        for (x, z) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
            let at = origin + DVec2::new((column + x) as f64, (row + z) as f64) * cell;
            corners.extend(surface.sample(at)?.map(|own| {
                (
                    (DVec3::new(at.x, own.height.into(), at.y) - anchor).as_vec3(),
                    own.weights,
                )
            }));
        }
        if let [(a, weights), (b, _), (c, _), (d, _)] = &corners[..] {
            let colors = terrain
                .layers
                .iter()
                .zip(weights)
                .map(|(own, weight)| own.color * weight * own.map.map_or(1.0, |_| MAPPED));
            let color = (colors.sum::<Vec3>() * 255.0)
                .extend(255.0)
                .to_array()
                .map(|code| code as u8);
            facets.extend([[*a, *b, *c], [*a, *c, *d]].map(|corners| Facet {
                corners,
                part: 0,
                color,
            }));
        }
    }
    Ok(Proxy::of(facets))
}
