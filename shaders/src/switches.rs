//! The switches that WGSL tests with `#ifdef`, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use crate::names::snake_case;

macro_rules! switches {
    ($($(#[$doc:meta])+ $name:ident,)+) => {
        /// A switch that shaders can share. `CloudShadows` is `CLOUD_SHADOWS` in WGSL.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Switch {
            $($(#[$doc])+ $name,)+
        }

        impl Switch {
            /// Every switch.
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

switches! {
    /// The material reads texture coordinates.
    Textured,
    /// The material has overlays, which are images blended over its base colour.
    Overlays,
    /// The material has a height map for parallax occlusion mapping.
    Parallax,
    /// The material has a node graph.
    Graph,
    /// Fragments below the material's cutoff are discarded.
    AlphaTest,
    /// The material is blended over what is behind it.
    Blend,
    /// The material's optional layers, such as its clear coat or its sheen, have textures.
    LayerMaps,
    /// The material has a specular tint or an index of refraction.
    Specular,
    /// The material has a clear coat.
    Clearcoat,
    /// The material has a sheen.
    Sheen,
    /// The material's highlights are stretched.
    Anisotropy,
    /// The material has a thin film.
    Iridescence,
    /// The material refracts what is behind it.
    Transmission,
    /// The material passes diffuse light to its far side.
    DiffuseTransmission,
    /// The material is shaded as hair.
    Hair,
    /// The material scatters light below its surface.
    Subsurface,
    /// The pass writes only the diffuse light that subsurface scattering blurs.
    SubsurfaceDiffuse,
    /// The pass reads back the blurred light of the `SubsurfaceDiffuse` pass.
    SubsurfaceResolve,
    /// The pass needs only to know which pixels are covered.
    DepthOnly,
    /// The G-buffer lacks the targets that only deferred lighting reads.
    ThinGbuffer,
    /// The pass writes motion vectors.
    Motion,
    /// The targets are multisampled.
    Msaa,
    /// Transparency is order-independent.
    Oit,
    /// The pass peels off a layer of transparent surfaces, and tests the opaque depth itself.
    Peel,
    /// Only the fragments behind a nearer layer are kept.
    BehindLayer,
    /// The pass draws the transparent surfaces behind the last peeled layer.
    Tail,
    /// The pass draws the colour that transparent materials absorb, into a shadow map's tint.
    ColoredShadowPass,
    /// The pass draws what stops rain and snow, into the shelter map.
    ShelterPass,
    /// The scene has lights besides its environment.
    Lights,
    /// Some lights are rectangles.
    AreaLights,
    /// Some lights have a measured profile.
    IesProfiles,
    /// Some lights have shadow maps.
    Shadows,
    /// Shadows use percentage-closer soft filtering.
    Pcss,
    /// Shadows use moment shadow maps.
    MomentShadows,
    /// Transparent materials colour their shadows.
    ColoredShadows,
    /// Short rays through the depth buffer add contact shadows.
    ContactShadows,
    /// The scene has boxes of indoor space.
    Interiors,
    /// The background has a ground dome or catches shadows.
    Ground,
    /// Ambient occlusion is applied.
    Ao,
    /// Volumes of irradiance probes give the diffuse light.
    ProbeVolumes,
    /// Reflection probes give the specular light.
    ReflectionProbes,
    /// Screen-space reflections are applied.
    Ssr,
    /// Screen-space bounced light is applied.
    Ssgi,
    /// Decals are projected onto surfaces.
    Decals,
    /// The sky replaces the scene's environment.
    Sky,
    /// Clouds cast shadows.
    CloudShadows,
    /// A table of froxels holds the air or the water in front of the eye.
    Air,
    /// Water or snow lies on surfaces.
    Wet,
    /// The shelter map, a depth map of the scene from straight above, keeps rain and snow off
    /// covered surfaces.
    Shelter,
    /// The sea darkens and wets the surfaces that it reaches.
    Sea,
    /// The sea's maps add caustics and the wet band that waves leave on a beach.
    SeaMaps,
    /// Part of the picture may be under water.
    Underwater,
    /// The sea is a sum of Gerstner waves (trochoids) instead of the FFT of a spectrum.
    Gerstner,
    /// The sky is a gradient instead of an atmosphere.
    Skybox,
    /// The sky has stars.
    Stars,
    /// The sky has a nebula.
    Nebula,
    /// The sky has an aurora.
    Aurora,
    /// The sky may show a bolt of lightning.
    Bolt,
    /// The sky has clouds of any kind.
    Clouds,
    /// The sky has a layer of low clouds.
    LowClouds,
    /// The clouds are drawn on a dome that moves with the eye.
    Dome,
    /// The sky is drawn behind covered pixels too.
    NoDepthTest,
    /// The prefilter sums every texel instead of sampling the lobe.
    Exhaustive,
    /// The terrain's blended layers come from its virtual texture.
    Cached,
    /// The edges of the terrain's triangles are drawn.
    Wireframe,
    /// The borders of the terrain's patches are drawn.
    Borders,
    /// Ambient occlusion uses the SSAO method.
    Ssao,
    /// Ambient occlusion uses the HBAO method.
    Hbao,
    /// The screen-space rays gather bounced light instead of reflections.
    Diffuse,
    /// The pass builds the first level of a pyramid, and reads the full-size source.
    First,
    /// This step of a separable blur is the vertical one.
    Vertical,
    /// The tiles hold circles of confusion instead of motion.
    Coc,
    /// Temporal antialiasing has run.
    Taa,
    /// The tone curve is Khronos PBR Neutral.
    Neutral,
    /// The tone curve is ACES.
    Aces,
    /// The tone curve is AgX.
    Agx,
    /// An effect's glare is added to the picture.
    FirstGlare,
    /// The glare of a second effect is added too.
    SecondGlare,
    /// A colour grade is applied.
    Grade,
    /// Night vision shifts the colours.
    Purkinje,
    /// Grain, a vignette or other effects of a camera are applied.
    CameraEffects,
}

/// A set's highest bits stand for the local switches of one shader, which no other shader has.
const MAX_LOCAL_SWITCHES: usize = 16;
const FIRST_LOCAL_BIT: usize = u128::BITS as usize - MAX_LOCAL_SWITCHES;

const _: () = assert!(Switch::ALL.len() <= FIRST_LOCAL_BIT);

impl Switch {
    /// Returns the name that WGSL tests.
    pub fn wgsl_name(self) -> String {
        snake_case(&format!("{self:?}")).to_ascii_uppercase()
    }

    const fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// A set of switches that may belong to different shaders, such as those of a frame's effects.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SwitchSet(u128);

impl SwitchSet {
    /// The set without a switch.
    pub const EMPTY: Self = Self(0);

    /// Returns the set of these switches.
    pub const fn of(mut switches: &[Switch]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = switches {
            bits |= first.bit();
            switches = rest;
        }
        Self(bits)
    }

    /// Returns the set that holds only a shader's local switch of this index.
    #[doc(hidden)]
    pub const fn local(index: usize) -> Self {
        Self(1 << (FIRST_LOCAL_BIT + index))
    }

    /// Also turns on a shader's first `count` local switches.
    #[doc(hidden)]
    pub const fn with_locals(self, count: usize) -> Self {
        assert!(count <= MAX_LOCAL_SWITCHES, "too many local switches");
        Self(self.0 | (((1 << count) - 1) << FIRST_LOCAL_BIT))
    }

    /// Returns the set of those switches whose condition holds.
    pub fn enabled<const N: usize>(conditions: [(Switch, bool); N]) -> Self {
        let mut set = Self::EMPTY;
        for (switch, is_on) in conditions {
            if is_on {
                set.insert(switch);
            }
        }
        set
    }

    /// Turns a switch on.
    pub fn insert(&mut self, switch: Switch) {
        self.0 |= switch.bit();
    }

    /// Turns a switch off.
    pub fn remove(&mut self, switch: Switch) {
        self.0 &= !switch.bit();
    }

    /// Whether a switch is on.
    pub fn contains(self, switch: Switch) -> bool {
        self.0 & switch.bit() != 0
    }

    /// Whether every switch of `other` is on.
    pub fn contains_all(self, other: Self) -> bool {
        self & other == other
    }

    /// Whether no switch is on.
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Returns the switches that are on, apart from local ones.
    pub fn iter(self) -> impl Iterator<Item = Switch> {
        Switch::ALL
            .iter()
            .copied()
            .filter(move |&switch| self.contains(switch))
    }
}

impl BitOr for SwitchSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for SwitchSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for SwitchSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for SwitchSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl SubAssign for SwitchSet {
    fn sub_assign(&mut self, other: Self) {
        self.0 &= !other.0;
    }
}

impl fmt::Debug for SwitchSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let locals = (0..MAX_LOCAL_SWITCHES).filter(|&index| self.contains_all(Self::local(index)));
        f.debug_set().entries(self.iter()).entries(locals).finish()
    }
}
