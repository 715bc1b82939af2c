//! The sea bed, and its shoreline.

use cookhouse_bake::terrain::{BedParams, MapParams, Step};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::ocean::Seabed;
use cookhouse_formats::terrain::{TerrainChunkTable, points_in_rect};
use glam::{DVec2, IVec2};

const WHOLE: BedParams = BedParams {
    level: 5.0,
    center: DVec2::ZERO,
    size: None,
    cells: 1024,
};

/// Bakes the sea bed of a terrain of 257 by 257 samples, two metres apart.
fn bed(params: BedParams, height: impl Fn(DVec2) -> f64) -> Seabed {
    let file = points_in_rect([-128, 128].map(IVec2::splat))
        .flat_map(|at| (height(at.as_dvec2() * 2.0) as f32).to_le_bytes());
    let map = MapParams {
        cell: Some(2.0),
        range: None,
        raw_bytes: Some(4),
        raw_size: None,
        signed: false,
    };
    let fields = Step::Map(map, None).bake(vec![file.collect()]).unwrap();
    let tiles = Step::Tiles(vec![Default::default()], Vec::new())
        .bake(vec![fields])
        .unwrap();
    let bytes = Step::Bed(1, params).bake(vec![tiles]).unwrap();
    Seabed::read(
        &TerrainChunkTable::open(&bytes).unwrap(),
        &bytes,
        params.center,
    )
    .unwrap()
}

/// Returns the height of a conical island that meets the sea 60.7 m from its centre.
fn cone(position: DVec2) -> f64 {
    5.0 + (60.7 - position.length()) / 20.0
}

/// Returns how long a wave takes to reach the [`cone`]'s shoreline from `metres` out. This is the
/// integral of one over its speed, which is constant in the first 0.64 m of depth (12.8 m out).
fn travel_seconds(metres: f64) -> f64 {
    let at_constant_speed = metres.min(12.8) / (9.81f64 * 0.64).sqrt();
    let antiderivative = |metres: f64| 2.0 * (metres * 20.0 / 9.81).sqrt();
    at_constant_speed + (antiderivative(metres.max(12.8)) - antiderivative(12.8))
}

#[test]
fn waves_travel_to_the_shore_at_shallow_water_speed() {
    for params in [
        WHOLE,
        BedParams {
            center: DVec2::new(9.0, -14.0),
            size: Some(480.0),
            cells: 160,
            ..WHOLE
        },
    ] {
        let bed = bed(params, cone);
        for outwards in (0..20).map(|step| DVec2::from_angle(f64::from(step))) {
            assert!(
                bed.at(outwards * 60.7).seconds.abs() < 0.05,
                "the line is traced finer than the cells"
            );
            for metres in [-30.0f64, 8.0, 60.0, 140.0] {
                let sounding = bed.at(outwards * (60.7 + metres));
                assert_near(sounding.seconds, travel_seconds(metres), 0.05);
                assert_near(sounding.depth, metres / 20.0, 0.01);
                assert!(sounding.shoreward.dot(-outwards.as_vec2()) > 0.99);
            }
        }
    }
}

#[test]
fn a_pond_has_no_shoreline_unless_it_is_the_only_water() {
    let crater = bed(WHOLE, |at| cone(at).min(at.length() / 2.0)).at(DVec2::new(4.0, 0.0));
    assert!(crater.depth == 3.0 && crater.seconds < -20.0, "{crater:?}");
    let lake = bed(WHOLE, |at| 10.0 - cone(at)).at(DVec2::new(50.0, 0.0));
    assert!(lake.seconds > 3.5 && lake.shoreward.x > 0.99, "{lake:?}");
    let sunk = bed(
        BedParams {
            size: Some(900.0),
            ..WHOLE
        },
        |_| 0.0,
    );
    assert_eq!(
        [0.0, 400.0].map(|x| sunk.at(DVec2::new(x, 0.0)).depth),
        [5.0, 1000.0]
    );
    assert_eq!(sunk.at(DVec2::ZERO).seconds, Seabed::MAX_TRAVEL_SECONDS);
}
