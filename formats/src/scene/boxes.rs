//! Boxes that light or paint what lies within them: probe volumes, reflection probes and decals.

use glam::{DAffine3, UVec3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A box in a node's space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Index into the nodes.
    pub node: u32,
    /// The least and the greatest corner.
    pub bounds: [Vec3; 2],
}

impl Room {
    /// From the cube from -1 to 1 into the node's space.
    pub fn from_cube(&self) -> DAffine3 {
        let [min, max] = self.bounds.map(|corner| corner.as_dvec3());
        DAffine3::from_translation(min.midpoint(max)) * DAffine3::from_scale((max - min) / 2.0)
    }
}

/// A grid of probes that gather the light which bounces within a box. Each stands in the middle of its cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbeVolume {
    /// What it lights.
    pub room: Room,
    /// The probes along each axis, from 2.
    pub counts: UVec3,
}

impl ProbeVolume {
    /// Its probes.
    pub fn probes(&self) -> u64 {
        self.counts
            .to_array()
            .into_iter()
            .fold(1, |all, count| all.saturating_mul(count.into()))
    }
}

/// A picture in all directions from a node, which is taken to lie on the sides of a box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReflectionProbe {
    /// It holds the node's origin.
    pub room: Room,
    /// The metres outside the box over which it fades.
    pub blend: f32,
}

/// An image that is projected through a box, along its node's -Z. `I` names it, as for a [`super::Overlay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decal<I = u32> {
    /// The image spans its X and Y.
    pub room: Room,
    /// Colour and opacity.
    pub map: I,
    /// Linear colour and opacity, which multiply the map.
    pub color: Vec4,
    /// If absent, what is under it shows.
    pub roughness: Option<f32>,
    /// Likewise.
    pub metallic: Option<f32>,
    /// The nits that it gives off where its colour is white.
    pub glow: f32,
    /// It has faded out on surfaces that are turned this many radians from it.
    pub angle: f32,
}

/// All such boxes of a scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Boxes<I = u32> {
    /// Where they overlap, the first counts.
    pub volumes: Vec<ProbeVolume>,
    /// Where they overlap, the smallest counts.
    pub reflections: Vec<ReflectionProbe>,
    /// The last lies on top.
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
    /// The most volumes in a scene.
    pub const MOST_VOLUMES: usize = 16;
    /// The most probes in all of them.
    pub const MOST_PROBES: u64 = 32_768;
    /// The most reflection probes.
    pub const MOST_REFLECTIONS: usize = 8;

    pub(crate) fn is_whole(&self, nodes: usize, images: usize) -> bool {
        let rooms = self
            .volumes
            .iter()
            .map(|own| own.room)
            .chain(self.reflections.iter().map(|own| own.room));
        let is_box = |Room {
                          node,
                          bounds: [min, max],
                      }| (node as usize) < nodes && min.cmplt(max).all();
        rooms
            .chain(self.decals.iter().map(|own| own.room))
            .all(is_box)
            && self.volumes.iter().all(|own| own.counts.min_element() >= 2)
            && self.decals.iter().all(|own| (own.map as usize) < images)
            && self.check().is_ok()
    }
}

impl<I> Boxes<I> {
    /// Says which limit they are past.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.volumes.len() > Boxes::MOST_VOLUMES {
            Err("a scene has 16 probe volumes at most")
        } else if self
            .volumes
            .iter()
            .map(ProbeVolume::probes)
            .fold(0, u64::saturating_add)
            > Boxes::MOST_PROBES
        {
            Err("a scene's probe volumes have 32,768 probes at most; raise `spacing`")
        } else if self.reflections.len() > Boxes::MOST_REFLECTIONS {
            Err("a scene has 8 reflection probes at most")
        } else {
            Ok(())
        }
    }

    /// Adds those of a list of nodes that starts at `first`, with each image under the name that `name` gives it.
    pub fn join<J>(&mut self, other: &Boxes<J>, first: u32, mut name: impl FnMut(&J) -> I) {
        let moved = |room: Room| Room {
            node: first + room.node,
            ..room
        };
        self.volumes
            .extend(other.volumes.iter().map(|own| ProbeVolume {
                room: moved(own.room),
                ..*own
            }));
        self.reflections
            .extend(other.reflections.iter().map(|own| ReflectionProbe {
                room: moved(own.room),
                ..*own
            }));
        for Decal {
            room,
            map,
            color,
            roughness,
            metallic,
            glow,
            angle,
        } in &other.decals
        {
            let color = *color;
            let roughness = *roughness;
            let metallic = *metallic;
            let glow = *glow;
            let angle = *angle;
            self.decals.push(Decal {
                room: moved(*room),
                map: name(map),
                color,
                roughness,
                metallic,
                glow,
                angle,
            });
        }
    }
}
