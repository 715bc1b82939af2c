//! Material features that a scene file adds because no source format has them: subsurface
//! scattering, hair, parallax relief and material graphs. Together they are called the material's
//! *finish*.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Cards or shells that are shaded as hair strands. `I` identifies an image, as for a
/// [`super::Overlay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hair<I = u32> {
    /// The direction from root to tip in the first set of texture coordinates, in radians from U
    /// towards V.
    pub direction: f32,
    /// The tilt of the cuticle's scales in radians, which separates the highlights.
    pub tilt: f32,
    /// How much strands differ in shade and tilt, from 0 to 1.
    pub variation: f32,
    /// The number of strands across one unit of texture coordinates, if there is no `identity`.
    pub strands: f32,
    /// A mask that gives each strand a value of its own.
    pub identity: Option<I>,
}

/// A height map for parallax occlusion mapping.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParallaxMap<I = u32> {
    /// The height map, which uses the same coordinates as the base colour map. A value of 1 lies on
    /// the surface.
    pub map: I,
    /// The depth of a value of 0 below the surface, in metres.
    pub depth: f32,
}

/// The features that a scene adds to a model's material. Each is off by default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finish<I = u32> {
    /// The mean distance that red, green and blue light scatter under the surface, in metres.
    pub subsurface: Vec3,
    /// Shades the surface as hair, in place of the usual reflection.
    pub hair: Option<Hair<I>>,
    /// Shifts the texture coordinates by parallax occlusion mapping.
    pub relief: Option<ParallaxMap<I>>,
    /// The node graph that computes the material's inputs, as an index into the graphs of the
    /// cooked scene or of the scene file.
    pub graph: Option<u32>,
}

impl<I> Default for Finish<I> {
    fn default() -> Self {
        Self {
            subsurface: Vec3::ZERO,
            hair: None,
            relief: None,
            graph: None,
        }
    }
}

impl<I> Finish<I> {
    /// Returns the hair's `identity` mask and the relief's height map, where they are present.
    pub fn images(&self) -> impl Iterator<Item = &I> {
        let strand_mask = self.hair.as_ref().and_then(|hair| hair.identity.as_ref());
        let height_map = self.relief.as_ref().map(|relief| &relief.map);
        [strand_mask, height_map].into_iter().flatten()
    }

    /// Returns a copy whose images are converted by `map_image`.
    pub fn map_images<J>(&self, mut map_image: impl FnMut(&I) -> J) -> Finish<J> {
        let hair = self.hair.as_ref().map(|hair| Hair {
            direction: hair.direction,
            tilt: hair.tilt,
            variation: hair.variation,
            strands: hair.strands,
            identity: hair.identity.as_ref().map(&mut map_image),
        });
        let relief = self.relief.as_ref().map(|relief| ParallaxMap {
            map: map_image(&relief.map),
            depth: relief.depth,
        });
        Finish {
            subsurface: self.subsurface,
            hair,
            relief,
            graph: self.graph,
        }
    }
}
