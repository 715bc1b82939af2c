//! A mesh's proxy for ray tracing: a coarse LOD in a bounding volume hierarchy.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::bvh::bounds_of;
use crate::container::{Kind, Source, pod_table};
use crate::error::require;

pub use crate::bvh::BvhNode;

const KIND: Kind = Kind {
    name: "proxy",
    magic: *b"CKPX",
    version: 1,
};

/// A triangle.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ProxyTriangle {
    /// The corners, wound anticlockwise.
    pub corners: [Vec3; 3],
    /// The index of the mesh's part (its submesh), which picks the material.
    pub part: u32,
    /// The mean of its vertices' linear colours, from 0 to 255.
    pub color: [u8; 4],
}

/// A cooked proxy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proxy {
    /// The triangles, in the mesh's space.
    #[serde(with = "pod_table")]
    pub facets: Vec<ProxyTriangle>,
    /// The hierarchy, whose leaves index the triangles.
    #[serde(with = "pod_table")]
    pub tree: Vec<BvhNode>,
}

impl Proxy {
    /// Puts triangles into a tree.
    pub fn of(facets: Vec<ProxyTriangle>) -> Self {
        let boxes: Vec<_> = facets
            .iter()
            .map(|facet| bounds_of(facet.corners))
            .collect();
        Self {
            tree: BvhNode::build(&boxes),
            facets,
        }
    }

    /// Encodes the proxy as an artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Reads and validates a proxy. Validation ensures that every traversal of its tree terminates.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (proxy, _) = KIND.open::<Self>(source)?;
        let is_valid = |index: usize, node: &BvhNode| {
            (index + 1..=proxy.tree.len()).contains(&(node.skip as usize))
                && (node.item == BvhNode::INNER || (node.item as usize) < proxy.facets.len())
        };
        require(
            proxy
                .tree
                .iter()
                .enumerate()
                .all(|(index, node)| is_valid(index, node)),
            "a proxy's tree names what it does not have",
        )?;
        Ok(proxy)
    }
}
