//! Compares restoring a cooked shape, checksums included, with building it from the cooked mesh.

use cookhouse_bake::mesh;
use cookhouse_bake::shape::{Part, ShapeParams, bake};
use cookhouse_formats::shape::{Shape, ShapeKind};
use cookhouse_importers::Mesh;

use crate::timing::{Result, heading, time_both};

pub(crate) fn table(meshes: &[(String, Mesh)]) -> Result<()> {
    heading(
        "Jolt shapes",
        &[
            "mesh",
            "shape",
            "triangles or pieces",
            "bytes",
            "restore",
            "build",
            "ratio",
        ],
    );
    let parts = [Part {
        mesh: 0,
        to_body: glam::DAffine3::IDENTITY,
        authored: None,
    }];
    for (name, source) in meshes {
        let cooked = [mesh::bake(source.clone(), &Default::default())?];
        for kind in [ShapeKind::Mesh, ShapeKind::Convex, ShapeKind::Compound] {
            let build = || {
                bake(
                    &cooked,
                    &parts,
                    &ShapeParams {
                        kind,
                        tolerance: None,
                        enlargement: 1.0,
                        smallest_scale: 1.0,
                        max_pieces: 32,
                    },
                )
            };
            let bytes = build()?;
            let open = || Shape::open(&bytes.as_slice());
            let restore = || {
                let state = open()?.read_state(&bytes.as_slice())?;
                // SAFETY: this process has just saved these bytes.
                Ok(unsafe { oxijolt::Shape::restore_binary_state(&state) }.map(drop)?)
            };
            let timing = time_both(restore, || Ok(build().map(drop)?))?;
            let info = open()?.info;
            let restore = timing.baseline_seconds * 1e3;
            let build = timing.compared_seconds * 1e3;
            let ratio = timing.ratio;
            let kind = kind.name();
            let count = info.triangles + info.pieces;
            let bytes = bytes.len();
            println!(
                "| {name} | {kind} | {count} | {bytes} | {restore:.3} ms | {build:.1} ms | {ratio:.0} |"
            );
        }
    }
    Ok(())
}
