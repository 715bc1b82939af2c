//! The quantised vertices that every level picks from.

use std::collections::HashMap;

use cookhouse_formats::mesh::VertexFormat;
use glam::Vec3;

use super::cluster::Cluster;

/// The source's distinct vertices along a Morton curve, and then those that simplifying has made.
pub(super) struct Vertices {
    pub(super) format: VertexFormat,
    pub(super) bounds: [Vec3; 2],
    pub(super) part_count: u32,
    /// The lanes in a row.
    pub(super) width: usize,
    pub(super) lanes: Vec<i32>,
    /// Each vertex's part: a vertex that two parts share is stored twice.
    pub(super) parts: Vec<u32>,
    /// Each vertex's position, as a number that the vertices there (its wedges) share.
    pub(super) sites: Vec<u32>,
    pub(super) site_count: u32,
}

/// A vertex that simplifying a group has made. Until [`Vertices::adopt`], its number is [`MADE`] plus its index.
#[derive(Clone)]
pub(super) struct Made {
    pub(super) row: Vec<i32>,
    pub(super) part: u32,
    /// The site that it stands on, or has moved from.
    pub(super) site: u32,
    pub(super) moved: bool,
}

pub(super) const MADE: u32 = 1 << 31;

impl Vertices {
    pub(super) fn row(&self, vertex: u32) -> &[i32] {
        &self.lanes[vertex as usize * self.width..][..self.width]
    }

    /// The position in grid steps, which single precision holds exactly.
    pub(super) fn grid_position(&self, vertex: u32) -> [f32; 3] {
        let row = self.row(vertex);
        [row[0] as f32, row[1] as f32, row[2] as f32]
    }

    /// Adds the vertices that one group made, and gives its simplified `clusters` their numbers.
    pub(super) fn adopt(&mut self, made: Vec<Made>, clusters: &mut [Cluster]) {
        if made.is_empty() {
            return;
        }
        let (first, mut moved_to) = (self.sites.len() as u32, HashMap::new());
        for Made { row, part, site, moved } in made {
            let next = self.site_count + moved_to.len() as u32;
            self.sites.push(if moved { *moved_to.entry(site).or_insert(next) } else { site });
            self.lanes.extend(row);
            self.parts.push(part);
        }
        self.site_count += moved_to.len() as u32;
        let numbers = clusters.iter_mut().flat_map(|cluster| &mut cluster.vertices);
        numbers.filter(|number| **number >= MADE).for_each(|number| *number = *number - MADE + first);
    }
}
