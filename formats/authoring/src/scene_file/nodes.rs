//! The `[[node]]` and `[[camera]]` tables.

use cookhouse_formats::scene::{Camera, FlightPath, Projection};

use super::entry::Entry;
use super::tables::{CameraTable, NodeTable};
use super::values::{Number, Triple, number_or};

const DEFAULT_FOV_DEGREES: f64 = 45.0;
const DEFAULT_NEAR_METRES: f64 = 0.05;

pub(super) fn node(mut table: NodeTable) -> Result<Entry, &'static str> {
    let keys = table.take_common_keys();
    let has_transform = keys.position.is_some() || keys.rotation.is_some() || keys.scale.is_some();
    let flight = match (table.path, table.seconds) {
        (None, None) => None,
        _ if has_transform => {
            return Err(
                "a node with a `path` has no `position`, `rotation` or `scale`; give them to its children",
            );
        }
        (Some(path), Some(Number(seconds))) => Some(FlightPath {
            points: path.into_iter().map(Triple::vector).collect(),
            seconds,
        }),
        _ => return Err("`path` and `seconds` go together"),
    };
    let mut entry = Entry::new(keys, None)?;
    entry.entity.audio = table.audio;
    entry.entity.trigger = table.trigger.map(Triple::vector);
    entry.entity.label = table.label;
    if let Some(flight) = flight {
        flight.check()?;
        entry.node.transform = flight.at(0.0);
        entry.node.flight = Some(Box::new(flight));
    }
    Ok(entry)
}

pub(super) fn camera(mut table: CameraTable) -> Result<Entry, &'static str> {
    let projection = match (table.fov, table.height) {
        (Some(_), Some(_)) => {
            return Err("a camera has `fov` (perspective) or `height` (orthographic), not both");
        }
        (None, Some(height)) => Projection::Orthographic {
            height: height.0 as f32,
        },
        (fov, None) => Projection::Perspective {
            fov_y: number_or(fov, DEFAULT_FOV_DEGREES).to_radians() as f32,
        },
    };
    let camera = Camera {
        projection,
        near: number_or(table.near, DEFAULT_NEAR_METRES) as f32,
        far: table.far.map(|far| far.0 as f32),
        main: table.main.unwrap_or(false),
        guided: table.guided.unwrap_or(false),
    };
    camera.check()?;
    if table.rig.is_some() && (camera.guided || table.target.is_some()) {
        return Err(
            "a camera with a `rig` is not `guided`, and has no `target`; give the rig an `aim`, or `yaw` and `pitch`",
        );
    }
    let keys = table.take_common_keys();
    let facing = table
        .target
        .map(|target| target.vector() - keys.translation());
    let mut entry = Entry::new(keys, facing)?;
    entry.node.camera = Some(camera);
    entry.entity.rig = table.rig;
    Ok(entry)
}
