//! Joins a glTF mesh's primitives into one [`Mesh`].
//!
//! Every accessor is checked and counted first, so each array is allocated once at its final size.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema;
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
struct Vertices<'a> {
    first: usize,
    count: usize,
    /// In the order of [`ATTRIBUTES`].
    attributes: [Option<Accessor<'a>>; 6],
}

/// A primitive that is made of triangles.
struct Part<'a> {
    run: usize,
    topology: Topology,
    indices: Option<Accessor<'a>>,
    material: Option<usize>,
}

/// What a mesh will hold.
#[derive(Default)]
struct Plan<'a> {
    runs: Vec<Vertices<'a>>,
    run_by_accessors: BTreeMap<[Option<usize>; 6], usize>,
    parts: Vec<Part<'a>>,
    vertices: usize,
    triangles: usize,
}

/// The mesh, which may have no parts, and the file's material for each part.
pub(super) fn read(
    source: &schema::Mesh,
    buffers: &Buffers,
    builder: &mut Builder,
) -> Result<(Mesh, Vec<Option<usize>>)> {
    let mut plan = Plan::default();
    for (index, primitive) in source.primitives.iter().enumerate() {
        plan.add(primitive, buffers, builder).map_err(|error| error.within(format_args!("primitive {index}")))?;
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
    let mut materials = Vec::new();
    for part in &plan.parts {
        let start = mesh.indices.len();
        part.append_triangles(&plan.runs[part.run], &mut mesh.indices)?;
        if mesh.indices.len() > start {
            mesh.parts.push(((mesh.indices.len() - start) / 3) as u32);
            materials.push(part.material);
        }
    }
    Ok((mesh, materials))
}

impl<'a> Plan<'a> {
    fn add(&mut self, primitive: &schema::Primitive, buffers: &'a Buffers, builder: &mut Builder) -> Result<()> {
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
        let accessors = ATTRIBUTES.map(|(name, _)| primitive.attributes.get(name).copied());
        if accessors[0].is_none() {
            builder.warn("primitives without positions are left out");
            return Ok(());
        }
        if !primitive.targets.is_empty() {
            builder.warn("morph targets are left out");
        }
        let run = match self.run_by_accessors.get(&accessors) {
            Some(&run) => run,
            None => self.add_run(accessors, buffers, builder)?,
        };
        let indices = primitive.indices.map(|index| Accessor::open_indices(buffers, index)).transpose()?;
        let corners = indices.as_ref().map_or(self.runs[run].count, |indices| indices.count);
        if topology == Topology::List && corners % 3 != 0 {
            builder.warn("a triangle list ends in an incomplete triangle, which is left out");
        }
        let triangles = if topology == Topology::List { corners / 3 } else { corners.saturating_sub(2) };
        builder.claim_geometry(triangles, 0)?;
        self.triangles += triangles;
        self.parts.push(Part { run, topology, indices, material: primitive.material });
        Ok(())
    }

    fn add_run(&mut self, accessors: [Option<usize>; 6], buffers: &'a Buffers, builder: &mut Builder) -> Result<usize> {
        let mut run = Vertices { first: self.vertices, count: 0, attributes: Default::default() };
        for (slot, (name, widths)) in ATTRIBUTES.into_iter().enumerate() {
            let Some(index) = accessors[slot] else { continue };
            let accessor = Accessor::open(buffers, index, widths).map_err(|error| error.within(name))?;
            if slot == 0 {
                run.count = accessor.count;
            }
            ensure!(accessor.count == run.count, "{name} has {} elements for {} positions", accessor.count, run.count);
            run.attributes[slot] = Some(accessor);
        }
        builder.claim_geometry(0, run.count)?;
        self.vertices += run.count;
        self.run_by_accessors.insert(accessors, self.runs.len());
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
            let highest = out[start..].iter().fold(0, |highest, &index| index.max(highest));
            ensure!(
                (highest as usize) < run.count,
                "index {highest} is out of range: there are {} vertices",
                run.count
            );
        }
        if run.first > 0 {
            out[start..].iter_mut().for_each(|index| *index += run.first as u32);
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
