//! What a scene adds to a model's materials, where no source format can say it: skin, hair, relief and graphs.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Cards or shells that are lit as strands. `I` names an image, as for a [`super::Overlay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hair<I = u32> {
    /// The way from root to tip in the first set of texture coordinates, in radians from U towards V.
    pub direction: f32,
    /// The tilt of the cuticle's scales in radians, which parts the highlights.
    pub tilt: f32,
    /// How much strands differ in shade and tilt, from 0 to 1.
    pub variation: f32,
    /// The strands across a unit of texture coordinates, without `identity`.
    pub strands: f32,
    /// A mask that gives each strand a value of its own.
    pub identity: Option<I>,
}

/// Hollows that parallax occlusion mapping shows in a flat surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relief<I = u32> {
    /// A mask that lies as the base colour's map does. Where it is 1, so is the surface.
    pub map: I,
    /// The metres by which 0 lies below that.
    pub depth: f32,
}

/// Each is off by default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finish<I = u32> {
    /// The mean metres between where red, green and blue light enter and where they leave.
    pub subsurface: Vec3,
    /// Takes the place of the usual reflection.
    pub hair: Option<Hair<I>>,
    /// Shifts the texture coordinates.
    pub relief: Option<Relief<I>>,
    /// Index into the graphs of the scene, or of its file.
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
    /// Its masks.
    pub fn images(&self) -> impl Iterator<Item = &I> {
        self.hair
            .iter()
            .filter_map(|own| own.identity.as_ref())
            .chain(self.relief.iter().map(|own| &own.map))
    }

    /// With each under the name that `name` gives it.
    pub fn renamed<J>(&self, mut name: impl FnMut(&I) -> J) -> Finish<J> {
        let hair = self.hair.as_ref().map(
            |own @ &Hair {
                 direction,
                 tilt,
                 variation,
                 strands,
                 ..
             }| Hair {
                direction,
                tilt,
                variation,
                strands,
                identity: own.identity.as_ref().map(&mut name),
            },
        );
        let relief = self.relief.as_ref().map(|own| Relief {
            map: name(&own.map),
            depth: own.depth,
        });
        Finish {
            subsurface: self.subsurface,
            hair,
            relief,
            graph: self.graph,
        }
    }
}
