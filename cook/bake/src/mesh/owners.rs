//! Which group uses each position in a round. A position that two groups use is locked.
//!
//! `mesh/mod.rs` defines *position ID*.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::clusters::Cluster;
use super::vertices::WeldedMesh;

const SHARED: u32 = u32::MAX;

/// For each welded position, the index of the group that uses it, or [`SHARED`].
#[derive(Default)]
pub(super) struct PositionOwners(Vec<AtomicU32>);

impl PositionOwners {
    pub(super) fn assign(&mut self, mesh: &WeldedMesh, groups: &[Vec<Cluster>]) {
        self.0
            .resize_with(mesh.position_count as usize, AtomicU32::default);
        let visit = |action: fn(&AtomicU32, u32)| {
            groups.par_iter().enumerate().for_each(|(group, clusters)| {
                let vertices = clusters.iter().flat_map(|cluster| &cluster.vertices);
                for &vertex in vertices {
                    let position_id = mesh.position_ids[vertex as usize];
                    action(&self.0[position_id as usize], group as u32);
                }
            });
        };
        // The first pass leaves one owner at each welded position. In the second pass, any other
        // group that uses the welded position marks it as shared.
        visit(|owner, group| owner.store(group, Relaxed));
        visit(|owner, group| {
            if owner.load(Relaxed) != group {
                owner.store(SHARED, Relaxed);
            }
        });
    }

    pub(super) fn is_shared(&self, position_id: u32) -> bool {
        self.0[position_id as usize].load(Relaxed) == SHARED
    }
}
