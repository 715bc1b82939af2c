//! The pyramid of tiles, its weights and its roads.

use cookhouse_authoring::scene_file::{HeightSource, SceneFile};
use cookhouse_bake::terrain::{MapParams, Step};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::terrain::{
    Heights, Terrain, TerrainChunkTable, TerrainSurface, Tile, TileId, points_in_rect,
};
use glam::{DVec2, IVec2};

/// Parses the keys of a scene file's `[terrain]` table.
pub(crate) fn terrain(keys: &str) -> (Terrain, Option<HeightSource>) {
    let entry = SceneFile::parse(&format!("[terrain]\n{keys}"))
        .unwrap()
        .terrain
        .unwrap();
    (entry.terrain, entry.source)
}

/// Bakes a terrain of 257 by 257 samples, a metre apart. The last layer is painted if there is a
/// mask.
fn surface(keys: &str, mask: Option<Vec<u8>>, height: impl Fn(DVec2) -> f64) -> TerrainSurface {
    let Terrain { layers, roads, .. } = terrain(&format!("heightmap = 'a'\n{keys}")).0;
    let file = points_in_rect([IVec2::splat(-128), IVec2::splat(128)])
        .flat_map(|at| (height(at.as_dvec2()) as f32).to_le_bytes());
    let fields = Step::Map(
        MapParams {
            cell: Some(1.0),
            range: None,
            raw_bytes: Some(4),
            raw_size: None,
            signed: false,
        },
        None,
    )
    .bake(vec![file.collect()]);
    let rules = (1..)
        .zip(&layers)
        .map(|(count, layer)| (layer.rule, mask.is_some() && count == layers.len()))
        .collect();
    let tiles = Step::Tiles(rules, roads.clone())
        .bake([fields.unwrap()].into_iter().chain(mask).collect())
        .unwrap();
    TerrainSurface::stored(
        TerrainChunkTable::open(&tiles).unwrap(),
        tiles,
        "".into(),
        layers.len(),
        &roads,
    )
}

fn weights(surface: &TerrainSurface, x: f64, z: f64) -> Vec<f32> {
    surface.sample(DVec2::new(x, z)).unwrap().unwrap().weights
}

#[test]
fn terrain_mips_keep_slopes_and_filter_out_high_frequencies() {
    let surface = surface("", None, |at| at.x / 2.0 + at.y.rem_euclid(2.0) * 2.0 - 1.0);
    for level in 1..4 {
        let tile = surface
            .tile(TileId {
                level,
                at: IVec2::ZERO,
            })
            .unwrap();
        assert!(
            points_in_rect([IVec2::new(0, 2), IVec2::splat(30)])
                .all(|at| tile.height(at) == ((at.x << level) - 128) as f32 / 2.0)
        );
    }
}

#[test]
fn patch_bounds_and_errors_cover_the_finest_surface() {
    let height = |at: DVec2| {
        f64::from(cookhouse_fixtures::noise::fractal(
            at.as_vec2().extend(0.3) / 50.0,
            5,
        )) * 20.0
    };
    let surface = surface("", None, height);
    for id in surface.grid.tiles().filter(|id| id.level <= 4) {
        let tile = surface.tile(id).unwrap();
        let step = 1 << id.level;
        for (patch, corner) in tile
            .patches
            .iter()
            .zip(points_in_rect([IVec2::ZERO, IVec2::splat(3)]).map(|at| at * 16))
        {
            let finest = points_in_rect([corner * step, (corner + 16) * step - 1])
                .filter(|at| (at + id.at * 64 * step).max_element() < 256);
            let error_at = |at: IVec2| {
                let low = at / step;
                let fraction = (at % step).as_vec2() / step as f32;
                let [a, b, c] = [
                    low,
                    low + if fraction.x >= fraction.y {
                        IVec2::X
                    } else {
                        IVec2::Y
                    },
                    low + 1,
                ]
                .map(|sample| tile.height(sample));
                assert!((patch.heights[0]..=patch.heights[1]).contains(&a));
                (a + (b - a) * fraction.max_element() + (c - b) * fraction.min_element()
                    - height((at + id.at * 64 * step - 128).as_dvec2()) as f32)
                    .abs()
            };
            let Some(worst) = finest.map(error_at).reduce(f32::max) else {
                continue;
            };
            assert!(
                (worst - 1e-4..=worst * 2.5).contains(&patch.errors.y)
                    && patch.errors.x <= patch.errors.y,
                "{id:?}: {patch:?} for {worst}"
            );
        }
    }
}

#[test]
fn valley_occlusion_matches_the_analytic_sky_visibility() {
    // Under sides of slope s, the mean of cos² of the horizon is 1 / √(1 + s²).
    let tile = surface("", None, |at| at.x.abs())
        .tile(TileId {
            level: 0,
            at: IVec2::splat(2),
        })
        .unwrap();
    assert_near(
        f32::from(tile.planes[10 * Tile::SIDE]) / 255.0,
        0.5f32.sqrt(),
        0.05,
    );
}

#[test]
fn weights_follow_slope_height_and_paint_and_add_up_to_one() {
    let layers = "layer = [{}, { where.slope = [30, 90] }, { where.height = [100, 900] }, {}]";
    let mask = png(8, 8, |_, y| [if y >= 6 { 51 } else { 0 }; 4]);
    let surface = surface(layers, Some(mask), |at| at.x.max(0.0));
    assert_eq!(
        [-50.0, 50.0, 120.0].map(|x| weights(&surface, x, 0.0)),
        [
            [1.0, 0.0, 0.0, 0.0],
            [0.0, 1.0, 0.0, 0.0],
            [0.0, 0.0, 1.0, 0.0]
        ]
    );
    assert_near(weights(&surface, 100.0, 0.0)[2], 0.5, 0.01);
    assert_eq!(weights(&surface, -50.0, 120.0), [0.8, 0.0, 0.0, 0.2]);
}

#[test]
fn noise_patches_of_equal_size_cover_independent_fractions() {
    let surface = surface(
        "layer = [{}, { where.patches = [9, 0.3] }, { where.patches = [9, 0.3] }]",
        None,
        |_| 0.0,
    );
    let all = points_in_rect([IVec2::splat(-60), IVec2::splat(59)])
        .map(|at| weights(&surface, f64::from(at.x) * 2.0, f64::from(at.y) * 2.0)[1]);
    assert_near(all.sum::<f32>() / 14_400.0, 0.3 * 0.7, 0.2);
}

#[test]
fn a_road_overrides_the_weights_and_is_level_across() {
    let keys = "layer = [{ name = 'road' }, {}]\nroad = [{ points = [[0, -90], [0, 0], [0, 90]], width = 8, layer = 'road' }]";
    let surface = surface(keys, None, |at| at.x / 2.0 + at.y / 10.0);
    for (x, road, height) in [(-2.0, 1.0, 3.0), (2.0, 1.0, 3.0), (20.0, 0.0, 13.0)] {
        let ground = surface.sample(DVec2::new(x, 30.0)).unwrap().unwrap();
        assert!(
            ground.weights == [road, 1.0 - road] && (ground.height - height).abs() < 0.05,
            "{ground:?}"
        );
    }
}

#[test]
fn stored_and_runtime_terrain_match_and_canyons_reach_their_base() {
    for kind in ["fbm", "ridged", "canyon"] {
        let keys = format!(
            "size = [600, 90]\ncell_size = 3\ngenerator = {{ kind = '{kind}', base = 50, wavelength = 500 }}"
        );
        let (
            Terrain {
                heights: Heights::Generated(grid, relief),
                layers,
                ..
            },
            _,
        ) = terrain(&format!("{keys}\nruntime = true"))
        else {
            panic!()
        };
        let tiles = Step::Tiles(vec![Default::default()], Vec::new())
            .bake(vec![
                Step::Generate(grid, relief, None).bake(Vec::new()).unwrap(),
            ])
            .unwrap();
        let surfaces = [
            TerrainSurface::stored(
                TerrainChunkTable::open(&tiles).unwrap(),
                tiles,
                "".into(),
                1,
                &[],
            ),
            TerrainSurface::generated(grid, relief, &layers, &[]),
        ];
        let [stored, generated] = surfaces.map(|surface| {
            (-299..299)
                .map(|x| {
                    surface
                        .sample(DVec2::new(f64::from(x) + 0.4, 7.7))
                        .unwrap()
                        .unwrap()
                        .height
                })
                .collect::<Vec<_>>()
        });
        let min = stored.iter().copied().fold(f32::MAX, f32::min);
        let max = stored.iter().copied().fold(f32::MIN, f32::max);
        assert!(
            stored == generated
                && max - min > 50.0
                && (kind != "canyon" || ((min - 50.0).abs() < 5.0 && max > 230.0)),
            "{kind}: {min} to {max}"
        );
    }
}
