//! Joins a glTF mesh's primitives into one [`Mesh`].
//!
//! Every accessor is checked and counted first, so each array is allocated once at its final size.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{self, Attributes};
use crate::builder::Builder;
use crate::error::{Result, bail, ensure};
use crate::{Mesh, limits};

/// The attributes that are read, and how many components each may have.
const ATTRIBUTES: [(&str, RangeInclusive<usize>); 6] = [
    ("POSITION", 3..=3),
    ("NORMAL", 3..=3),
    ("TANGENT", 4..=4),
    ("TEXCOORD_0", 2..=2),
    ("TEXCOORD_1", 2..=2),
    ("COLOR_0", 3..=4),
];

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A run of the mesh's vertices, shared by the primitives that name the same accessors.
pub(super) struct Vertices<'a> {
    pub(super) first: usize,
    pub(super) count: usize,
    /// The first of those primitives.
    pub(super) primitive: &'a schema::Primitive,
    /// In the order of [`ATTRIBUTES`].
    attributes: [Option<Accessor<'a>>; 6],
}

/// A primitive that is made of triangles.
struct Part<'a> {
    run: usize,
    topology: Topology,
    indices: Option<Accessor<'a>>,
    primitive: &'a schema::Primitive,
}

/// What a mesh will hold.
#[derive(Default)]
struct Plan<'a> {
    runs: Vec<Vertices<'a>>,
    run_by_accessors: BTreeMap<(&'a Attributes, &'a [Attributes], Option<usize>), usize>,
    parts: Vec<Part<'a>>,
    vertices: usize,
    triangles: usize,
}

/// The mesh, which may have no parts; the primitive of each part; and the runs of vertices.
pub(super) fn read<'a>(
    source: &'a schema::Mesh,
    buffers: &'a Buffers,
    builder: &mut Builder,
) -> Result<(Mesh, Vec<&'a schema::Primitive>, Vec<Vertices<'a>>)> {
    let mut plan = Plan::default();
    for (index, primitive) in source.primitives.iter().enumerate() {
        plan.add(primitive, buffers, builder)
            .map_err(|error| error.within(format_args!("primitive {index}")))?;
    }
    let mut mesh = Mesh {
        name: source.name.clone(),
        positions: plan.attribute(0, 0.0)?,
        normals: plan.attribute(1, 0.0)?,
        tangents: plan.attribute(2, 0.0)?,
        uvs: [plan.attribute(3, 0.0)?, plan.attribute(4, 0.0)?],
        colors: plan.attribute(5, 1.0)?,
        ..Mesh::default()
    };
    // A list may end in up to two stray indices, which are read and then dropped.
    limits::reserve(&mut mesh.indices, plan.triangles * 3 + 2)?;
    let mut primitives = Vec::new();
    for part in &plan.parts {
        let start = mesh.indices.len();
        part.append_triangles(&plan.runs[part.run], &mut mesh.indices)?;
        if mesh.indices.len() > start {
            mesh.parts.push(((mesh.indices.len() - start) / 3) as u32);
            primitives.push(part.primitive);
        }
    }
    Ok((mesh, primitives, plan.runs))
}

/// The primitive's Draco data, unless the file has the same uncompressed and so without loss.
fn draco_of<'a>(primitive: &'a schema::Primitive, buffers: &Buffers) -> Option<&'a schema::Draco> {
    let positions = buffers
        .document
        .accessors
        .get(*primitive.attributes.get("POSITION")?)?;
    primitive
        .extensions
        .draco
        .as_ref()
        .filter(|_| positions.buffer_view.is_none())
}

impl<'a> Vertices<'a> {
    /// One of the attributes, if the run has it. Any but the positions must match those in number.
    pub(super) fn open(
        &self,
        buffers: &'a Buffers,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else {
            return Ok(None);
        };
        let in_draco = draco_of(self.primitive, buffers)
            .and_then(|draco| Some((draco, draco.attributes.get(name)?)));
        let opened = match in_draco {
            Some((draco, id)) => match buffers.draco(draco.buffer_view)?.attributes.get(id) {
                Some(attribute) => Accessor::of_draco(buffers, index, attribute, widths),
                None => bail!("{name}: the Draco data has no attribute {id}"),
            },
            None => Accessor::open(buffers, index, widths),
        };
        let accessor = opened.map_err(|error| error.within(name))?;
        let matches = name == "POSITION" || accessor.count == self.count;
        ensure!(
            matches,
            "{name} has {} elements for {} positions",
            accessor.count,
            self.count
        );
        Ok(Some(accessor))
    }
}

impl<'a> Plan<'a> {
    fn add(
        &mut self,
        primitive: &'a schema::Primitive,
        buffers: &'a Buffers,
        builder: &mut Builder,
    ) -> Result<()> {
        let topology = match primitive.mode.unwrap_or(4) {
            0..=3 => {
                builder.warn("points and lines are left out");
                return Ok(());
            }
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => bail!("mode {mode} is unknown"),
        };
        if !primitive.attributes.contains_key("POSITION") {
            builder.warn("primitives without positions are left out");
            return Ok(());
        }
        let draco = draco_of(primitive, buffers).map(|draco| draco.buffer_view);
        let accessors = (&primitive.attributes, primitive.targets.as_slice(), draco);
        let run = match self.run_by_accessors.get(&accessors) {
            Some(&run) => run,
            None => self.add_run(primitive, buffers, builder)?,
        };
        self.run_by_accessors.insert(accessors, run);
        let (topology, indices) = match draco {
            Some(view) => (
                Topology::List,
                Some(Accessor::of_indices(&buffers.draco(view)?.indices)),
            ),
            None => (
                topology,
                primitive
                    .indices
                    .map(|index| Accessor::open_indices(buffers, index))
                    .transpose()?,
            ),
        };
        let corners = indices
            .as_ref()
            .map_or(self.runs[run].count, |indices| indices.count);
        if topology == Topology::List && corners % 3 != 0 {
            builder.warn("a triangle list ends in an incomplete triangle, which is left out");
        }
        let triangles = if topology == Topology::List {
            corners / 3
        } else {
            corners.saturating_sub(2)
        };
        builder.claim_geometry(triangles, 0)?;
        self.triangles += triangles;
        self.parts.push(Part {
            run,
            topology,
            indices,
            primitive,
        });
        Ok(())
    }

    fn add_run(
        &mut self,
        primitive: &'a schema::Primitive,
        buffers: &'a Buffers,
        builder: &mut Builder,
    ) -> Result<usize> {
        let mut run = Vertices {
            first: self.vertices,
            count: 0,
            primitive,
            attributes: Default::default(),
        };
        for (slot, (name, widths)) in ATTRIBUTES.into_iter().enumerate() {
            run.attributes[slot] = run.open(buffers, name, widths)?;
            run.count = run.attributes[0]
                .as_ref()
                .map_or(0, |positions| positions.count);
        }
        builder.claim_geometry(0, run.count)?;
        self.vertices += run.count;
        self.runs.push(run);
        Ok(self.runs.len() - 1)
    }

    /// One attribute of every vertex, with `fill` where a run lacks it; empty if all do.
    fn attribute<const N: usize>(&self, slot: usize, fill: f32) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        if self.runs.iter().any(|run| run.attributes[slot].is_some()) {
            limits::reserve(&mut values, self.vertices)?;
            for run in &self.runs {
                match &run.attributes[slot] {
                    Some(accessor) => accessor.append_floats(&mut values),
                    None => values.resize(run.first + run.count, [fill; N]),
                }
            }
        }
        Ok(values)
    }
}

impl Part<'_> {
    fn append_triangles(&self, run: &Vertices, out: &mut Vec<u32>) -> Result<()> {
        let start = out.len();
        match &self.indices {
            Some(indices) => indices.append_indices(out),
            None => out.extend(0..run.count as u32),
        }
        if out.len() > start {
            let highest = out[start..]
                .iter()
                .fold(0, |highest, &index| index.max(highest));
            ensure!(
                (highest as usize) < run.count,
                "index {highest} is out of range: there are {} vertices",
                run.count
            );
        }
        if run.first > 0 {
            for index in out[start..].iter_mut() {
                *index += run.first as u32;
            }
        }
        if self.topology == Topology::List {
            out.truncate(out.len() - out.len() % 3);
            return Ok(());
        }
        let corners: Vec<u32> = out.drain(start..).collect();
        for (at, &[a, b, c]) in corners.array_windows().enumerate() {
            let [a, b, c] = match self.topology {
                Topology::Fan => [b, c, corners[0]],
                _ if at % 2 == 1 => [a, c, b],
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
