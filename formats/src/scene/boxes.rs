//! Box-shaped volumes that affect the surfaces inside them: probe volumes, reflection probes and
//! decals.

use glam::{DAffine3, UVec3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::check::ensure;

/// A box in a node's space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Index into the nodes.
    pub node: u32,
    /// The minimum and the maximum corner.
    pub bounds: [Vec3; 2],
}

impl Room {
    /// The transform from the cube between -1 and 1 into the node's space.
    pub fn from_cube(&self) -> DAffine3 {
        let [min, max] = self.bounds.map(|corner| corner.as_dvec3());
        DAffine3::from_translation(min.midpoint(max)) * DAffine3::from_scale((max - min) / 2.0)
    }
}

/// A grid of probes that gather the light which bounces within a box. Each stands in the middle of
/// its cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbeVolume {
    /// The box that it lights.
    pub room: Room,
    /// The number of probes along each axis, which is at least 2.
    pub counts: UVec3,
}

impl ProbeVolume {
    /// Returns the number of probes.
    pub fn probe_count(&self) -> u64 {
        self.counts
            .to_array()
            .into_iter()
            .fold(1, |product, count| product.saturating_mul(count.into()))
    }
}

/// A cube map that is captured at a node, and parallax-corrected to a box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReflectionProbe {
    /// The box, which contains the node's origin.
    pub room: Room,
    /// The distance outside the box over which the probe fades out, in metres.
    pub blend: f32,
}

/// An image that is projected through a box, along its node's -Z. `I` identifies the image, as for
/// a [`super::Overlay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decal<I = u32> {
    /// The box, whose X and Y the image spans.
    pub room: Room,
    /// The image, with colour and opacity.
    pub map: I,
    /// Linear colour and opacity, which multiply the map.
    pub color: Vec4,
    /// If absent, the surface keeps its roughness.
    pub roughness: Option<f32>,
    /// If absent, the surface keeps its metalness.
    pub metallic: Option<f32>,
    /// The luminance that the decal emits where its colour is white, in nits.
    pub glow: f32,
    /// The angle between a surface and the decal, in radians, at which the decal has faded out.
    pub angle: f32,
}

/// A scene's probe volumes, reflection probes and decals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Boxes<I = u32> {
    /// The probe volumes. Where they overlap, the first takes precedence.
    pub volumes: Vec<ProbeVolume>,
    /// The reflection probes. Where they overlap, the smallest takes precedence.
    pub reflections: Vec<ReflectionProbe>,
    /// Later decals lie over earlier ones.
    pub decals: Vec<Decal<I>>,
}

impl<I> Default for Boxes<I> {
    fn default() -> Self {
        Self {
            volumes: Vec::new(),
            reflections: Vec::new(),
            decals: Vec::new(),
        }
    }
}

impl Boxes {
    /// The maximum number of probe volumes in a scene.
    pub const MAX_VOLUMES: usize = 16;
    /// The maximum number of probes in all of a scene's volumes.
    pub const MAX_PROBES: u64 = 32_768;
    /// The maximum number of reflection probes.
    pub const MAX_REFLECTION_PROBES: usize = 8;

    pub(crate) fn is_valid(&self, node_count: usize, image_count: usize) -> bool {
        let box_is_valid = |room: Room| {
            let [min, max] = room.bounds;
            (room.node as usize) < node_count && min.cmplt(max).all()
        };
        self.volumes
            .iter()
            .all(|volume| box_is_valid(volume.room) && volume.counts.min_element() >= 2)
            && self
                .reflections
                .iter()
                .all(|probe| box_is_valid(probe.room))
            && self
                .decals
                .iter()
                .all(|decal| box_is_valid(decal.room) && (decal.map as usize) < image_count)
            && self.check().is_ok()
    }
}

impl<I> Boxes<I> {
    /// The node of each box.
    pub(crate) fn nodes(&self) -> Vec<u32> {
        let mut rooms = Vec::new();
        rooms.extend(self.volumes.iter().map(|volume| volume.room));
        rooms.extend(self.reflections.iter().map(|probe| probe.room));
        rooms.extend(self.decals.iter().map(|decal| decal.room));
        rooms.into_iter().map(|room| room.node).collect()
    }

    /// Fails if there are more volumes or probes than a scene may have.
    pub fn check(&self) -> Result<(), &'static str> {
        self.check_repeated(|_| 1)
    }

    /// Like [`Self::check`], if each box is repeated as often as `repeats` says for its node.
    pub fn check_repeated(&self, repeats: impl Fn(u32) -> u64) -> Result<(), &'static str> {
        let mut volume_count = 0;
        let mut probe_count: u64 = 0;
        for volume in &self.volumes {
            let copies = repeats(volume.room.node);
            volume_count += copies;
            probe_count = probe_count.saturating_add(volume.probe_count().saturating_mul(copies));
        }
        ensure(
            volume_count <= Boxes::MAX_VOLUMES as u64,
            "a scene has 16 probe volumes at most",
        )?;
        ensure(
            probe_count <= Boxes::MAX_PROBES,
            "a scene's probe volumes have 32,768 probes at most; raise `spacing`",
        )?;
        let reflections = self.reflections.iter();
        let reflection_count: u64 = reflections.map(|probe| repeats(probe.room.node)).sum();
        ensure(
            reflection_count <= Boxes::MAX_REFLECTION_PROBES as u64,
            "a scene has 8 reflection probes at most",
        )
    }

    /// Appends the boxes of `other`. `map_node` renumbers their nodes, or returns `None` to leave a
    /// box out. `map_image` converts the decals' images.
    pub fn append<J>(
        &mut self,
        other: &Boxes<J>,
        map_node: impl Fn(u32) -> Option<u32>,
        mut map_image: impl FnMut(&J) -> I,
    ) {
        let renumber = |room: Room| {
            let node = map_node(room.node)?;
            Some(Room { node, ..room })
        };
        for volume in &other.volumes {
            if let Some(room) = renumber(volume.room) {
                self.volumes.push(ProbeVolume { room, ..*volume });
            }
        }
        for probe in &other.reflections {
            if let Some(room) = renumber(probe.room) {
                self.reflections.push(ReflectionProbe { room, ..*probe });
            }
        }
        for decal in &other.decals {
            let Some(room) = renumber(decal.room) else {
                continue;
            };
            self.decals.push(Decal {
                room,
                map: map_image(&decal.map),
                color: decal.color,
                roughness: decal.roughness,
                metallic: decal.metallic,
                glow: decal.glow,
                angle: decal.angle,
            });
        }
    }
}
