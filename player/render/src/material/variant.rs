//! Which passes draw a material, and with which variant of which shader.

use std::sync::Arc;

use cookhouse_formats::scene::{AlphaMode, Material, Slot};
use cookhouse_shaders::{FORWARD, GBUFFER, Shader};
use wgpu::Face;

use super::parameters::LAYER_SLOTS;
use crate::Gpu;
use crate::gpu::{RasterState, RenderPipeline};
use crate::screen::switches;

/// The features that do not fit the G-buffer.
pub(super) fn layer_switches(material: &Material) -> Vec<&'static str> {
    let has = |slot| material.textures.contains_key(&slot);
    let tinted = material.specular_color != [1.0; 3] || has(Slot::Specular) || has(Slot::SpecularColor);
    let mut on = switches([
        ("SPECULAR", tinted || material.ior != 1.5),
        ("CLEARCOAT", material.clearcoat.strength > 0.0),
        ("SHEEN", material.sheen.color != [0.0; 3]),
        ("ANISOTROPY", material.anisotropy.strength > 0.0),
        ("FILM", material.iridescence.strength > 0.0),
        ("TRANSMISSION", material.transmission > 0.0),
    ]);
    if !on.is_empty() && LAYER_SLOTS.iter().any(|&(slot, _)| has(slot)) {
        on.push("LAYER_MAPS");
    }
    on
}

/// Whether what is behind it must be drawn first.
pub(crate) fn is_see_through(material: &Material) -> bool {
    material.transmission > 0.0 || material.alpha == AlphaMode::Blend
}

/// What a pass draws materials for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Surface,
    /// Depth, or a count of fragments.
    Coverage,
    /// Depth, from both sides.
    Shadow,
    /// Lights everything opaque.
    Opaque,
    /// Lights what is opaque and does not fit the G-buffer.
    Layered,
    Transmission,
    /// Blends one side.
    Blend(Face),
}

impl Purpose {
    pub(super) fn takes(self, material: &Material) -> bool {
        match self {
            Self::Transmission => material.transmission > 0.0,
            Self::Blend(side) => material.alpha == AlphaMode::Blend && (side == Face::Front || material.double_sided),
            // A pane lets light straight through, and a solid bends it away.
            Self::Shadow => material.transmission == 0.0 || material.volume.thickness > 0.0,
            Self::Layered => material.transmission == 0.0 && !layer_switches(material).is_empty(),
            _ => material.transmission == 0.0,
        }
    }
}

/// All that a pass decides of a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub(crate) purpose: Purpose,
    pub(crate) switches: Vec<&'static str>,
    pub(crate) state: RasterState,
}

/// All that makes a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    shader: Shader,
    switches: Vec<&'static str>,
    state: RasterState,
}

impl Variant {
    pub(super) fn pipeline(&self, gpu: &Gpu) -> Arc<RenderPipeline> {
        gpu.render_pipeline(self.shader, &self.switches, &self.state)
    }

    pub(super) fn is_ready(&self, gpu: &Gpu) -> bool {
        gpu.has_pipeline(self.shader, &self.switches, &self.state)
    }

    /// The uber-shader: with every feature of `all`. What a material lacks, its parameters make neutral.
    pub(super) fn widened(self, all: &[Self]) -> Self {
        let is_used = |switch: &&str| all.iter().any(|other| other.switches.contains(switch));
        Self { switches: self.shader.switches.iter().copied().filter(is_used).collect(), ..self }
    }
}

impl Look {
    pub(super) fn variant(&self, gpu: &Gpu, material: &Material) -> Variant {
        let (blends, covers) =
            (matches!(self.purpose, Purpose::Blend(_)), matches!(self.purpose, Purpose::Coverage | Purpose::Shadow));
        let (lights, cutout) =
            (!covers && self.purpose != Purpose::Surface, material.alpha != AlphaMode::Opaque && !blends);
        let overlaid = !material.overlays.is_empty() && !covers;
        // Anisotropy needs the tangents that come with textures.
        let textured =
            (!material.textures.is_empty() || material.anisotropy.strength > 0.0 || overlaid) && (!covers || cutout);
        let mut on = switches([
            ("TEXTURED", textured),
            ("OVERLAYS", overlaid),
            ("CUTOUT", cutout),
            ("COVERAGE", covers),
            ("BLEND", blends),
        ]);
        on.extend(self.switches.iter().chain(layer_switches(material).iter().filter(|_| lights)));
        let shader = if lights { FORWARD } else { GBUFFER };
        let is_on = |switch: &&str| on.contains(switch) && !(*switch == "LAYER_MAPS" && gpu.is_reduced());
        let mut state = self.state.clone();
        state.primitive.cull_mode = match self.purpose {
            Purpose::Shadow => None,
            Purpose::Blend(Face::Back) => Some(Face::Front),
            _ => (blends || !material.double_sided).then_some(Face::Back),
        };
        Variant { shader, switches: shader.switches.iter().copied().filter(is_on).collect(), state }
    }
}
