//! Reads binary STL: a header, the number of facets, and 50 bytes for each facet.

use glam::Vec3;

use super::solid::Solid;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};

/// The header is free text, which no two programs use alike.
const HEADER_BYTES: usize = 80;

/// A facet is a normal, three positions and two spare bytes.
const FACET_BYTES: usize = 50;
const VECTOR_BYTES: usize = 12;

pub(super) fn read(bytes: &[u8], builder: &mut ModelBuilder) -> Result<Solid> {
    let after_header = bytes.get(HEADER_BYTES..).unwrap_or_default();
    let Some((&count, body)) = after_header.split_first_chunk() else {
        bail!("the file does not start with `solid`, and is too short for binary STL");
    };
    let (facets, _padding) = body.as_chunks::<FACET_BYTES>();
    let count = match u32::from_le_bytes(count) {
        // Programs that write to a stream cannot go back to fill in the count.
        0 if body.len() % FACET_BYTES == 0 => facets.len(),
        count => count as usize,
    };
    ensure!(
        count <= facets.len(),
        "the file is cut off or is not STL: it declares {count} facets, and holds {}",
        facets.len()
    );
    let (facets, surplus) = facets.split_at(count);
    if !surplus.is_empty() {
        builder.warn(format!(
            "the data after the {count} facets that the file declares is left out"
        ));
    }

    builder.count_geometry(count, count * 3)?;
    let mut corners = Vec::with_capacity(count * 3);
    let mut has_colors = false;
    for facet in facets {
        let (vectors, spare) = facet.as_chunks::<VECTOR_BYTES>();
        // The first vector is the facet's normal, which the winding makes redundant.
        for vector in &vectors[1..] {
            let (components, _) = vector.as_chunks();
            let position = [0, 1, 2].map(|axis| f32::from_le_bytes(components[axis]));
            corners.push(Vec3::from(position).as_dvec3());
        }
        // Spare bytes that are all the same are only padding.
        has_colors |= !facets[0].ends_with(spare);
    }
    if has_colors {
        builder.warn("the colours of facets are left out, as programs disagree on their encoding");
    }
    Ok(Solid {
        name: "solid".to_owned(),
        corners,
    })
}
