//! Which passes draw a material, and with which variant of which shader.

use std::sync::Arc;

use cookhouse_formats::scene::{AlphaMode, Material, Slot};
use cookhouse_shaders::{ABSORB, FORWARD, GBUFFER, Shader};
use wgpu::Face;

use super::parameters::LAYER_SLOTS;
use crate::Gpu;
use crate::gpu::{GraphText, RasterState, RenderPipeline};
use crate::screen::switches;

/// The effects whose textures a crowded adapter cannot bind beside those of every layer.
const CROWDING: [&str; 9] = [
    "MOMENTS",
    "TINTED",
    "CONTACT",
    "PROBES",
    "REFLECTIONS",
    "BOUNCE",
    "DECALS",
    "SUBSURFACE",
    "ORDERLESS",
];

fn scatters(material: &Material) -> bool {
    material.finish.subsurface.max_element() > 0.0
}

/// The features that do not fit the G-buffer.
pub(super) fn layer_switches(material: &Material) -> Vec<&'static str> {
    let has = |slot| material.textures.contains_key(&slot);
    let tinted =
        material.specular_color != [1.0; 3] || has(Slot::Specular) || has(Slot::SpecularColor);
    let has_far_side = material.scattering_color.is_some() || has(Slot::Scattering);
    let mut on = switches([
        ("SPECULAR", tinted || material.ior != 1.5),
        ("CLEARCOAT", material.clearcoat.strength > 0.0),
        ("SHEEN", material.sheen.color != [0.0; 3]),
        ("ANISOTROPY", material.anisotropy.strength > 0.0),
        ("FILM", material.iridescence.strength > 0.0),
        ("TRANSMISSION", material.transmission > 0.0),
        (
            "DIFFUSE_TRANSMISSION",
            material.scattering > 0.0 && has_far_side,
        ),
        ("SUBSURFACE", scatters(material)),
        ("HAIR", material.finish.hair.is_some()),
    ]);
    if !on.is_empty() && LAYER_SLOTS.iter().any(|&(slot, _)| has(slot)) {
        on.push("LAYER_MAPS");
    }
    on
}

/// Whether what is behind it must be drawn first.
pub(crate) fn is_transparent(material: &Material) -> bool {
    material.transmission > 0.0 || material.alpha == AlphaMode::Blend
}

/// What a pass draws materials for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PassKind {
    Surface,
    /// Depth, or a count of fragments.
    Coverage,
    /// Depth, from both sides.
    Shadow {
        /// Whether solids of glass are left to [`Self::Tint`].
        tinted: bool,
    },
    /// What passes a see-through material on its way from a light.
    Tint,
    /// What a blended one absorbs on the way to the eye.
    Absorbance,
    /// The diffuse light on what scatters it below its surface.
    SubsurfaceDiffuse,
    /// Lights everything opaque.
    Opaque,
    /// Lights what is opaque and does not fit the G-buffer.
    Layered,
    Transmission,
    /// Blends one side.
    Blend(Face),
}

impl PassKind {
    pub(super) fn takes(self, material: &Material) -> bool {
        match self {
            Self::Transmission => material.transmission > 0.0,
            Self::Blend(side) => {
                material.alpha == AlphaMode::Blend && (side == Face::Front || material.double_sided)
            }
            // A pane lets light straight through, and a solid bends it away.
            Self::Shadow { tinted } => {
                material.transmission == 0.0 || (material.volume.thickness > 0.0 && !tinted)
            }
            Self::Tint => is_transparent(material),
            Self::Absorbance => material.alpha == AlphaMode::Blend,
            Self::SubsurfaceDiffuse => material.transmission == 0.0 && scatters(material),
            Self::Layered => material.transmission == 0.0 && !layer_switches(material).is_empty(),
            _ => material.transmission == 0.0,
        }
    }
}

/// All that a pass decides of a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MaterialPass {
    pub(crate) kind: PassKind,
    pub(crate) switches: Vec<&'static str>,
    pub(crate) state: RasterState,
}

/// All that makes a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    shader: Shader,
    graph: GraphText,
    switches: Vec<&'static str>,
    state: RasterState,
}

impl Variant {
    pub(super) fn pipeline(&self, gpu: &Gpu) -> Arc<RenderPipeline> {
        gpu.graph_pipeline(self.shader, (&self.switches, &self.graph), &self.state)
    }

    pub(super) fn is_ready(&self, gpu: &Gpu) -> bool {
        gpu.has_pipeline(self.shader, (&self.switches, &self.graph), &self.state)
    }

    /// The uber-shader: with every feature of `all`. What a material lacks, its parameters make neutral.
    pub(super) fn widened(self, all: &[Self]) -> Self {
        let is_used = |switch: &&str| all.iter().any(|other| other.switches.contains(switch));
        Self {
            switches: self
                .shader
                .switches
                .iter()
                .copied()
                .filter(is_used)
                .collect(),
            ..self
        }
    }
}

impl MaterialPass {
    pub(super) fn variant(&self, gpu: &Gpu, (material, graph): (&Material, &GraphText)) -> Variant {
        let covers = matches!(self.kind, PassKind::Coverage | PassKind::Shadow { .. });
        let shader = match self.kind {
            PassKind::Tint | PassKind::Absorbance => ABSORB,
            _ if covers || self.kind == PassKind::Surface => GBUFFER,
            _ => FORWARD,
        };
        let blends = matches!(self.kind, PassKind::Blend(_));
        let cutout = material.alpha != AlphaMode::Opaque && !blends;
        let overlaid = !material.overlays.is_empty() && !covers;
        let has_relief = material.finish.relief.is_some();
        let has_hair = material.finish.hair.is_some();
        // Anisotropy needs the tangents that come with textures, and the others their coordinates.
        let is_mapped = material.anisotropy.strength > 0.0
            || overlaid
            || has_relief
            || has_hair
            || graph.is_some();
        let textured = (!material.textures.is_empty() || is_mapped) && (!covers || cutout);
        let mut on = switches([
            ("TEXTURED", textured),
            ("OVERLAYS", overlaid),
            (
                "RELIEF",
                has_relief
                    && textured
                    && !matches!(self.kind, PassKind::Shadow { .. } | PassKind::Tint),
            ),
            ("GRAPH", graph.is_some() && textured),
            ("CUTOUT", cutout),
            ("COVERAGE", covers),
            ("BLEND", blends),
            ("TINTING", self.kind == PassKind::Tint),
        ]);
        on.extend(self.switches.iter().chain(&layer_switches(material)));
        let is_short_of_texture_slots = gpu.is_short_of_texture_slots()
            && shader == FORWARD
            && on.iter().any(|own| CROWDING.contains(own));
        let is_on = |switch: &&str| match *switch {
            _ if !on.contains(switch) => false,
            "LAYER_MAPS" => !gpu.is_reduced() && !is_short_of_texture_slots,
            "SUBSURFACE" => !gpu.is_reduced(),
            "SCATTERED" => scatters(material),
            _ => true,
        };
        let mut state = self.state.clone();
        state.primitive.cull_mode = match self.kind {
            PassKind::Shadow { .. } | PassKind::Tint => None,
            PassKind::Blend(Face::Back) => Some(Face::Front),
            _ => (blends || !material.double_sided).then_some(Face::Back),
        };
        let graph = graph.clone().filter(|_| textured);
        Variant {
            shader,
            graph,
            switches: shader.switches.iter().copied().filter(is_on).collect(),
            state,
        }
    }
}
