//! Joins a glTF mesh's primitives into one [`Mesh`].
//!
//! Every accessor is checked and counted first, so each array is allocated once at its final size.
//!
//! Each primitive with triangles becomes a part, which is a submesh with one material.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{self, Attributes};
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};
use crate::uv_sets::UvSets;
use crate::{Mesh, limits};

/// The attributes that are read, and how many components each may have.
fn attributes_to_read(uv_sets: UvSets) -> [(String, RangeInclusive<usize>); 6] {
    let UvSets([first, second]) = uv_sets;
    [
        ("POSITION".into(), 3..=3),
        ("NORMAL".into(), 3..=3),
        ("TANGENT".into(), 4..=4),
        (format!("TEXCOORD_{first}"), 2..=2),
        (format!("TEXCOORD_{second}"), 2..=2),
        ("COLOR_0".into(), 3..=4),
    ]
}

// These are indices into the result of `attributes_to_read`.
const POSITION: usize = 0;
const NORMAL: usize = 1;
const TANGENT: usize = 2;
const FIRST_UVS: usize = 3;
const SECOND_UVS: usize = 4;
const COLOR_0: usize = 5;

// These are glTF's primitive modes. All lower modes are points and lines.
const MODE_TRIANGLES: u32 = 4;
const MODE_TRIANGLE_STRIP: u32 = 5;
const MODE_TRIANGLE_FAN: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A range of the mesh's vertices. Primitives that reference the same accessors share one range.
pub(super) struct VertexRange<'a> {
    pub(super) first: usize,
    pub(super) count: usize,
    /// The first primitive that uses the range.
    pub(super) primitive: &'a schema::Primitive,
    /// In the order of [`attributes_to_read`].
    attributes: [Option<Accessor<'a>>; 6],
}

/// Primitives share a range if all of these are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RangeKey<'a> {
    attributes: &'a Attributes,
    morph_targets: &'a [Attributes],
    draco_view: Option<usize>,
    uv_sets: UvSets,
}

/// The primitive that a part came from, and which of its texture coordinate sets were read.
#[derive(Clone, Copy)]
pub(super) struct PartSource<'a> {
    pub(super) primitive: &'a schema::Primitive,
    pub(super) uv_sets: UvSets,
}

/// Chooses the texture coordinate sets to read from a primitive.
type ChooseUvSets<'a> = dyn FnMut(&schema::Primitive, &mut ModelBuilder) -> Result<UvSets> + 'a;

/// A mesh, with what is needed to read its materials and its deformation.
pub(super) struct JoinedMesh<'a> {
    /// It has no parts if no primitive has triangles.
    pub(super) mesh: Mesh,
    pub(super) parts: Vec<PartSource<'a>>,
    pub(super) ranges: Vec<VertexRange<'a>>,
}

/// A primitive that is made of triangles.
struct Part<'a> {
    range: usize,
    topology: Topology,
    indices: Option<Accessor<'a>>,
    source: PartSource<'a>,
}

/// The ranges and parts of a mesh, gathered before any data is copied.
#[derive(Default)]
struct MeshLayout<'a> {
    ranges: Vec<VertexRange<'a>>,
    range_by_accessors: BTreeMap<RangeKey<'a>, usize>,
    parts: Vec<Part<'a>>,
    vertices: usize,
    triangles: usize,
}

/// Reads a mesh's primitives, and joins them into one mesh with a part for each.
pub(super) fn read<'a>(
    source: &'a schema::Mesh,
    buffers: &'a Buffers,
    choose_uv_sets: &mut ChooseUvSets,
    builder: &mut ModelBuilder,
) -> Result<JoinedMesh<'a>> {
    let mut layout = MeshLayout::default();
    for (index, primitive) in source.primitives.iter().enumerate() {
        layout
            .add(primitive, buffers, choose_uv_sets, builder)
            .map_err(|error| error.context(format_args!("primitive {index}")))?;
    }
    let (mesh, triangles) = rayon::join(|| layout.read_vertices(), || layout.read_triangles());
    let mut mesh = mesh?;
    let (indices, triangle_counts) = triangles?;
    mesh.name.clone_from(&source.name);
    mesh.indices = indices;
    let mut parts = Vec::new();
    for (part, triangles) in layout.parts.iter().zip(triangle_counts) {
        if triangles > 0 {
            mesh.parts.push(triangles);
            parts.push(part.source);
        }
    }
    Ok(JoinedMesh {
        mesh,
        parts,
        ranges: layout.ranges,
    })
}

/// The primitive's Draco data. It is ignored if the file also has an uncompressed copy, which is lossless.
fn draco_extension<'a>(
    primitive: &'a schema::Primitive,
    buffers: &Buffers,
) -> Option<&'a schema::Draco> {
    let &accessor_index = primitive.attributes.get("POSITION")?;
    let positions = buffers.document.accessors.get(accessor_index)?;
    if positions.buffer_view.is_some() {
        return None;
    }
    primitive.extensions.draco.as_ref()
}

impl<'a> VertexRange<'a> {
    /// Opens an attribute if the range has it. Every attribute must have as many elements as the positions.
    pub(super) fn open_attribute(
        &self,
        buffers: &'a Buffers,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else {
            return Ok(None);
        };
        let in_draco = draco_extension(self.primitive, buffers)
            .and_then(|draco| Some((draco, draco.attributes.get(name)?)));
        let opened = match in_draco {
            Some((draco, id)) => match buffers.draco(draco.buffer_view)?.attributes.get(id) {
                Some(attribute) => Accessor::from_draco(buffers, index, attribute, widths),
                None => bail!("{name}: the Draco data has no attribute {id}"),
            },
            None => Accessor::open(buffers, index, widths),
        };
        let accessor = opened.map_err(|error| error.context(name))?;
        let has_right_count = name == "POSITION" || accessor.count == self.count;
        ensure!(
            has_right_count,
            "{name} has {} elements for {} positions",
            accessor.count,
            self.count
        );
        Ok(Some(accessor))
    }
}

impl<'a> MeshLayout<'a> {
    fn add(
        &mut self,
        primitive: &'a schema::Primitive,
        buffers: &'a Buffers,
        choose_uv_sets: &mut ChooseUvSets,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let mut topology = match primitive.mode.unwrap_or(MODE_TRIANGLES) {
            0..MODE_TRIANGLES => {
                builder.warn("points and lines are left out");
                return Ok(());
            }
            MODE_TRIANGLES => Topology::List,
            MODE_TRIANGLE_STRIP => Topology::Strip,
            MODE_TRIANGLE_FAN => Topology::Fan,
            mode => bail!("mode {mode} is unknown"),
        };
        if !primitive.attributes.contains_key("POSITION") {
            builder.warn("primitives without positions are left out");
            return Ok(());
        }

        let draco_view = draco_extension(primitive, buffers).map(|draco| draco.buffer_view);
        let uv_sets = choose_uv_sets(primitive, builder)?;
        let key = RangeKey {
            attributes: &primitive.attributes,
            morph_targets: &primitive.targets,
            draco_view,
            uv_sets,
        };
        let range = match self.range_by_accessors.get(&key) {
            Some(&range) => range,
            None => self.add_range(primitive, uv_sets, buffers, builder)?,
        };
        self.range_by_accessors.insert(key, range);

        let mut indices = None;
        if let Some(view) = draco_view {
            // Draco always decodes to a triangle list.
            topology = Topology::List;
            indices = Some(Accessor::from_indices(&buffers.draco(view)?.indices));
        } else if let Some(index) = primitive.indices {
            indices = Some(Accessor::open_indices(buffers, index)?);
        }
        let corners = indices
            .as_ref()
            .map_or(self.ranges[range].count, |indices| indices.count);
        if topology == Topology::List && corners % 3 != 0 {
            builder.warn("a triangle list ends in an incomplete triangle, which is left out");
        }
        let triangles = match topology {
            Topology::List => corners / 3,
            Topology::Strip | Topology::Fan => corners.saturating_sub(2),
        };
        builder.count_geometry(triangles, 0)?;
        self.triangles += triangles;
        self.parts.push(Part {
            range,
            topology,
            indices,
            source: PartSource { primitive, uv_sets },
        });
        Ok(())
    }

    fn add_range(
        &mut self,
        primitive: &'a schema::Primitive,
        uv_sets: UvSets,
        buffers: &'a Buffers,
        builder: &mut ModelBuilder,
    ) -> Result<usize> {
        let mut range = VertexRange {
            first: self.vertices,
            count: 0,
            primitive,
            attributes: Default::default(),
        };
        for (slot, (name, widths)) in attributes_to_read(uv_sets).into_iter().enumerate() {
            range.attributes[slot] = range.open_attribute(buffers, &name, widths)?;
            range.count = range.attributes[POSITION]
                .as_ref()
                .map_or(0, |positions| positions.count);
        }
        builder.count_geometry(0, range.count)?;
        self.vertices += range.count;
        self.ranges.push(range);
        Ok(self.ranges.len() - 1)
    }

    /// Returns a mesh that has every attribute, and no triangles.
    fn read_vertices(&self) -> Result<Mesh> {
        let (positions, normals) = rayon::join(
            || self.attribute(POSITION, 0.0),
            || self.attribute(NORMAL, 0.0),
        );
        Ok(Mesh {
            positions: positions?,
            normals: normals?,
            tangents: self.attribute(TANGENT, 0.0)?,
            uvs: [
                self.attribute(FIRST_UVS, 0.0)?,
                self.attribute(SECOND_UVS, 0.0)?,
            ],
            colors: self.attribute(COLOR_0, 1.0)?,
            ..Mesh::default()
        })
    }

    /// Returns the indices of all parts, and each part's number of triangles.
    fn read_triangles(&self) -> Result<(Vec<u32>, Vec<u32>)> {
        let mut indices = Vec::new();
        // A triangle list may end in up to two stray indices, which are read and then dropped.
        limits::reserve(&mut indices, self.triangles * 3 + 2)?;
        let mut counts = Vec::new();
        for part in &self.parts {
            let start = indices.len();
            part.append_triangles(&self.ranges[part.range], &mut indices)?;
            counts.push(((indices.len() - start) / 3) as u32);
        }
        Ok((indices, counts))
    }

    /// Reads one attribute of every vertex, with `fill` for the ranges that lack it. The result is empty if all do.
    fn attribute<const N: usize>(&self, slot: usize, fill: f32) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        if self
            .ranges
            .iter()
            .any(|range| range.attributes[slot].is_some())
        {
            limits::reserve(&mut values, self.vertices)?;
            for range in &self.ranges {
                match &range.attributes[slot] {
                    Some(accessor) => accessor.append_floats(&mut values),
                    None => values.resize(range.first + range.count, [fill; N]),
                }
            }
        }
        Ok(values)
    }
}

impl Part<'_> {
    /// Appends the part's triangles as a list of indices into the joined mesh.
    fn append_triangles(&self, range: &VertexRange, out: &mut Vec<u32>) -> Result<()> {
        let start = out.len();
        match &self.indices {
            Some(indices) => indices.append_indices(out),
            None => out.extend(0..range.count as u32),
        }
        if out.len() > start {
            let max_index = out[start..]
                .iter()
                .fold(0, |max_index, &index| index.max(max_index));
            ensure!(
                (max_index as usize) < range.count,
                "index {max_index} is out of range: there are {} vertices",
                range.count
            );
        }
        if range.first > 0 {
            for index in out[start..].iter_mut() {
                *index += range.first as u32;
            }
        }
        if self.topology == Topology::List {
            out.truncate(out.len() - out.len() % 3);
            return Ok(());
        }
        let corners: Vec<u32> = out.drain(start..).collect();
        for (position, &[a, b, c]) in corners.array_windows().enumerate() {
            let [a, b, c] = match self.topology {
                Topology::Fan => [b, c, corners[0]],
                // Every second triangle of a strip is wound the other way, so two corners are
                // swapped.
                _ if position % 2 == 1 => [a, c, b],
                _ => [a, b, c],
            };
            // Strips are stitched together with repeated indices, which draw nothing.
            if a != b && b != c && a != c {
                out.extend([a, b, c]);
            }
        }
        Ok(())
    }
}
