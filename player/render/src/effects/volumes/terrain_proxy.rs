//! The terrain as the probes' rays see it.

use std::collections::BTreeSet;

use cookhouse_formats::FileError;
use cookhouse_formats::proxy::{Proxy, ProxyTriangle};
use cookhouse_world::{Bounds, World};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

/// The number of cells along the longest side of the largest region.
const CELLS: f64 = 96.0;

/// A terrain layer's texture is assumed to darken the layer's colour by this factor.
const MEAN_MAP_BRIGHTNESS: f32 = 0.5;

/// Triangulates the ground within `regions`, relative to `anchor`, in the colours of its layers.
pub(super) fn terrain_proxy(
    world: &World,
    regions: &[Bounds],
    anchor: DVec3,
) -> Result<Proxy, FileError> {
    let (Some(surface), Some(terrain)) = (world.surface(), &world.scene().terrain) else {
        return Ok(Proxy::of(Vec::new()));
    };
    let widest = regions
        .iter()
        .map(|region| (region.max - region.min).xz().max_element())
        .fold(0.0, f64::max);
    // A cell of the proxy spans a whole number of the terrain's cells, so that its corners lie on
    // the terrain's height samples.
    let cell = (widest / CELLS / surface.grid.cell).ceil().max(1.0) * surface.grid.cell;
    let origin = surface
        .grid
        .samples
        .map_or(DVec2::ZERO, |_| surface.grid.corners()[0]);
    let mut cells = BTreeSet::new();
    for region in regions {
        let [min, max] = [region.min, region.max]
            .map(|corner| ((corner.xz() - origin) / cell).floor().as_i64vec2());
        for row in min.y..=max.y {
            cells.extend((min.x..=max.x).map(|column| (column, row)));
        }
    }

    let mut triangles = Vec::new();
    for (column, row) in cells {
        let mut corners = Vec::new();
        for (x, z) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
            let at = origin + DVec2::new((column + x) as f64, (row + z) as f64) * cell;
            if let Some(sample) = surface.sample(at)? {
                let position = DVec3::new(at.x, sample.height.into(), at.y) - anchor;
                corners.push((position.as_vec3(), sample.weights));
            }
        }
        // A cell is skipped unless the terrain has all four of its corners.
        if let [(a, weights), (b, _), (c, _), (d, _)] = &corners[..] {
            let colors = terrain.layers.iter().zip(weights).map(|(layer, weight)| {
                layer.color * weight * layer.map.map_or(1.0, |_| MEAN_MAP_BRIGHTNESS)
            });
            let color = (colors.sum::<Vec3>() * 255.0)
                .extend(255.0)
                .to_array()
                .map(|channel| channel as u8);
            triangles.extend([[*a, *b, *c], [*a, *c, *d]].map(|corners| ProxyTriangle {
                corners,
                part: 0,
                color,
            }));
        }
    }
    Ok(Proxy::of(triangles))
}
