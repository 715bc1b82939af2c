//! Quantised vertices.

use cookhouse_fixtures::noise::Random;
use cookhouse_formats::mesh::Vertex;
use glam::Vec3;

use crate::samples::FORMAT;

#[test]
fn vertex_quantisation_error_is_within_half_a_step() {
    let mut random = Random(2);
    let mut row = vec![0; FORMAT.lanes()];
    for sign in [1.0, -1.0].repeat(2000) {
        let given = Vertex {
            position: random.point(),
            normal: random.point().normalize(),
            uvs: [random.point().truncate(), random.point().truncate() * 8.0],
            tangent: random.point().normalize().extend(sign),
            color: random.point().abs().extend(random.between(0.0, 1.0)),
        };
        FORMAT.quantise(&given, &mut row);
        let got = FORMAT.vertex(&row);
        assert!(got.position.abs_diff_eq(given.position, FORMAT.step * 0.51));
        assert!(got.normal.distance(given.normal) < 0.25f32.to_radians());
        assert!(got.tangent.distance(given.tangent) < 0.25f32.to_radians());
        assert!((0..2).all(|set| got.uvs[set].abs_diff_eq(given.uvs[set], FORMAT.uv_step * 0.53)));
        assert!(got.color.abs_diff_eq(given.color, 1.0 / 255.0));
    }
}

#[test]
fn normals_along_the_axes_are_exact() {
    let mut row = vec![0; FORMAT.lanes()];
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        FORMAT.quantise(
            &Vertex {
                normal,
                ..Vertex::default()
            },
            &mut row,
        );
        assert_eq!(FORMAT.vertex(&row).normal, normal);
    }
}
