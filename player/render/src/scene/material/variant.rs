//! Which passes draw a material, and with which variant of which shader.
//!
//! A material's "layers" are its optional lobes, such as clear coat and sheen. A "switch" is a
//! shader `#ifdef`.

use std::sync::Arc;

use cookhouse_formats::scene::{AlphaMode, Material, Slot};
use cookhouse_shaders::{
    Shader, ShaderVariant, Switch, SwitchSet, absorb, forward, gbuffer, peel, transparent_tags,
};
use wgpu::Face;

use super::slots::LAYER_SLOTS;
use crate::device::gpu::{Gpu, GraphText, RasterState, RenderPipeline};

/// glTF's default index of refraction, which deferred lighting assumes.
const DEFAULT_IOR: f32 = 1.5;

/// An adapter that is short of texture slots cannot bind these effects' textures along with the
/// textures of every material layer.
const TEXTURE_HUNGRY_EFFECTS: SwitchSet = SwitchSet::of(&[
    Switch::MomentShadows,
    Switch::ColoredShadows,
    Switch::ContactShadows,
    Switch::ReflectionProbes,
    Switch::Ssr,
    Switch::Ssgi,
    Switch::Subsurface,
    Switch::Oit,
]);

fn has_subsurface(material: &Material) -> bool {
    material.finish.subsurface.max_element() > 0.0
}

/// Returns the switches of the material's features that do not fit in the G-buffer.
pub(super) fn layer_switches(material: &Material) -> SwitchSet {
    let has = |slot| material.textures.contains_key(&slot);
    let has_specular_tint =
        material.specular_color != [1.0; 3] || has(Slot::Specular) || has(Slot::SpecularColor);
    // `scattering` is diffuse transmission: light that leaves by the far side, as through a leaf.
    let has_far_side = material.scattering_color.is_some() || has(Slot::Scattering);
    let mut switches = SwitchSet::enabled([
        (
            Switch::Specular,
            has_specular_tint || material.ior != DEFAULT_IOR,
        ),
        (Switch::Clearcoat, material.clearcoat.strength > 0.0),
        (Switch::Sheen, material.sheen.color != [0.0; 3]),
        (Switch::Anisotropy, material.anisotropy.strength > 0.0),
        (Switch::Iridescence, material.iridescence.strength > 0.0),
        (Switch::Transmission, material.transmission > 0.0),
        (
            Switch::DiffuseTransmission,
            material.scattering > 0.0 && has_far_side,
        ),
        (Switch::Subsurface, has_subsurface(material)),
        (Switch::Hair, material.finish.hair.is_some()),
    ]);
    if !switches.is_empty() && LAYER_SLOTS.iter().any(|&(slot, _)| has(slot)) {
        switches.insert(Switch::LayerMaps);
    }
    switches
}

/// Whether a material must be drawn after what is behind it.
pub(crate) fn is_transparent(material: &Material) -> bool {
    material.transmission > 0.0 || material.alpha == AlphaMode::Blend
}

/// Whether any part of a transparent material can hide most of the detail behind it.
/// `transparency/tags.wgsl` decides that for each fragment, with the same two limits.
fn can_hide_background(material: &Material) -> bool {
    const MIN_HIDDEN_FRACTION: f32 = 0.5;
    const FROSTED_ROUGHNESS: f32 = 0.15;
    let is_frosted = material.roughness.max(material.min_roughness) >= FROSTED_ROUGHNESS;
    let least_transmission = if is_frosted || material.textures.contains_key(&Slot::Transmission) {
        0.0
    } else {
        material.transmission * (1.0 - material.metallic)
    };
    let greatest_coverage = match material.alpha {
        AlphaMode::Blend => material.base_color[3],
        _ => 1.0,
    };
    material.finish.graph.is_some()
        || greatest_coverage * (1.0 - least_transmission) >= MIN_HIDDEN_FRACTION
}

/// Whether two states of an animated material are drawn by the same passes and pipelines.
pub(super) fn has_same_variants(a: &Material, b: &Material) -> bool {
    layer_switches(a) == layer_switches(b)
        && can_hide_background(a) == can_hide_background(b)
        && (a.volume.thickness > 0.0) == (b.volume.thickness > 0.0)
}

/// The purpose for which a pass draws materials.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PassKind {
    /// Fills the G-buffer.
    Surface,
    /// Writes depth, or counts fragments.
    Coverage,
    /// Writes the depth of both faces into a shadow map.
    Shadow {
        /// Whether solid glass is skipped, because [`Self::Tint`] draws it.
        tinted: bool,
    },
    /// Writes the depth at which rain and snow stop. Glass stops them too.
    Shelter,
    /// Writes the colour that transparent materials take out of a light.
    Tint,
    /// Writes how much blended materials absorb, for order-independent transparency.
    Absorbance,
    /// Writes the diffuse light on materials with subsurface scattering.
    SubsurfaceDiffuse,
    /// Lights everything opaque.
    Opaque,
    /// Lights what is opaque and does not fit the G-buffer.
    Layered,
    /// Shades materials that refract what is behind them.
    Transmission,
    /// Blends the front or the back faces.
    Blend(Face),
    /// Blends both faces in one draw.
    BlendBothFaces,
    /// Counts or peels the layers of transparent materials.
    Peel {
        /// Whether this is the nearest layer, where solid glass may show its back faces.
        is_first: bool,
    },
    /// Blends the glass behind the last peeled layer.
    TailGlass,
    /// Writes the depth of glass.
    GlassDepth,
    /// Writes the motion and the flags of transparent materials.
    TransparentTags {
        /// Whether any mesh is outlined. Even a fully clear material must then write its flags.
        has_outlines: bool,
    },
}

impl PassKind {
    fn shader(self) -> &'static Shader {
        match self {
            Self::Tint | Self::Absorbance => absorb::SHADER,
            Self::Surface
            | Self::Coverage
            | Self::Shadow { .. }
            | Self::Shelter
            | Self::GlassDepth => gbuffer::SHADER,
            Self::Peel { .. } => peel::SHADER,
            Self::TransparentTags { .. } => transparent_tags::SHADER,
            _ => forward::SHADER,
        }
    }

    fn culled_face(self, material: &Material) -> Option<Face> {
        let is_solid_glass = material.transmission > 0.0 && material.volume.thickness > 0.0;
        match self {
            Self::Shadow { .. } | Self::Shelter | Self::Tint => None,
            // The face where a ray enters a solid accounts for its whole way through.
            Self::Peel { is_first: false } | Self::TailGlass if is_solid_glass => Some(Face::Back),
            Self::Blend(Face::Back) => Some(Face::Front),
            Self::Blend(Face::Front) => Some(Face::Back),
            _ if material.double_sided => None,
            _ => Some(Face::Back),
        }
    }

    /// Whether a pass of this kind draws `material`.
    pub(crate) fn draws(self, material: &Material) -> bool {
        match self {
            Self::Transmission | Self::TailGlass | Self::GlassDepth => material.transmission > 0.0,
            Self::Blend(face) => {
                material.alpha == AlphaMode::Blend && (face == Face::Front || material.double_sided)
            }
            // A pane of glass lets light straight through, so it casts no shadow. Solid glass bends
            // light away, so it does.
            Self::Shadow { tinted } => {
                material.transmission == 0.0 || (material.volume.thickness > 0.0 && !tinted)
            }
            Self::Shelter => true,
            Self::Tint | Self::Peel { .. } => is_transparent(material),
            Self::TransparentTags { has_outlines } => {
                is_transparent(material) && (has_outlines || can_hide_background(material))
            }
            Self::Absorbance | Self::BlendBothFaces => material.alpha == AlphaMode::Blend,
            Self::SubsurfaceDiffuse => material.transmission == 0.0 && has_subsurface(material),
            Self::Layered => material.transmission == 0.0 && !layer_switches(material).is_empty(),
            _ => material.transmission == 0.0,
        }
    }
}

/// The part of a pipeline that the pass decides. The material decides the rest.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MaterialPass {
    pub(crate) kind: PassKind,
    pub(crate) switches: SwitchSet,
    /// The subset of `switches` whose effects each need an additional texture slot. See
    /// `ShadingInputs::enable_with_extra_texture`.
    pub(crate) extra_texture_switches: SwitchSet,
    pub(crate) state: RasterState,
}

/// Everything that identifies the pipeline of one material in one pass.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    shader: ShaderVariant,
    graph: GraphText,
    state: RasterState,
}

impl Variant {
    pub(super) fn pipeline(&self, gpu: &Gpu) -> Arc<RenderPipeline> {
        gpu.material_pipeline(self.shader, &self.graph, &self.state)
    }

    pub(super) fn is_ready(&self, gpu: &Gpu) -> bool {
        gpu.has_pipeline(self.shader, &self.graph, &self.state)
    }

    /// Returns the uber-shader, which has every switch that any of `all` has. A material's
    /// parameters neutralise the features that it lacks.
    pub(super) fn into_uber_variant(self, all: &[Self]) -> Self {
        let mut shader = self.shader;
        for other in all {
            shader = shader.with_supported(other.shader.switches());
        }
        Self { shader, ..self }
    }
}

impl MaterialPass {
    /// Returns the shader variant with which this pass draws a material.
    pub(super) fn variant(&self, gpu: &Gpu, material: &Material, graph: &GraphText) -> Variant {
        let shader = self.kind.shader();
        let mut wanted = self.material_switches(material, graph.is_some());
        wanted |= self.switches;
        wanted |= layer_switches(material);
        let texture_hungry = TEXTURE_HUNGRY_EFFECTS | self.extra_texture_switches;
        let lacks_texture_slots = gpu.is_short_of_texture_slots()
            && shader == forward::SHADER
            && !(wanted & texture_hungry).is_empty();
        let ruled_out = SwitchSet::enabled([
            (Switch::LayerMaps, gpu.is_downlevel() || lacks_texture_slots),
            (Switch::Subsurface, gpu.is_downlevel()),
            (Switch::SubsurfaceResolve, !has_subsurface(material)),
        ]);
        let mut state = self.state.clone();
        state.primitive.cull_mode = self.kind.culled_face(material);
        let graph = if wanted.contains(Switch::Textured) {
            graph.clone()
        } else {
            None
        };
        Variant {
            shader: shader.variant(wanted - ruled_out),
            graph,
            state,
        }
    }

    /// Returns the switches that follow from the material's base features and the kind of pass.
    fn material_switches(&self, material: &Material, has_graph: bool) -> SwitchSet {
        let is_coverage_only = matches!(
            self.kind,
            PassKind::Coverage
                | PassKind::Shadow { .. }
                | PassKind::Shelter
                | PassKind::Peel { .. }
                | PassKind::GlassDepth
        );
        let is_seen_from_light = matches!(
            self.kind,
            PassKind::Shadow { .. } | PassKind::Shelter | PassKind::Tint
        );
        let is_blended = matches!(self.kind, PassKind::Blend(_) | PassKind::BlendBothFaces);
        let is_cutout = material.alpha != AlphaMode::Opaque && !is_blended;
        let has_overlays = !material.overlays.is_empty() && !is_coverage_only;
        let has_relief = material.finish.relief.is_some();
        // Anisotropy needs the tangents that come with textures, and the other features need
        // texture coordinates.
        let needs_uvs = !material.textures.is_empty()
            || material.anisotropy.strength > 0.0
            || has_overlays
            || has_relief
            || material.finish.hair.is_some()
            || has_graph;
        let is_textured = needs_uvs && (!is_coverage_only || is_cutout);
        SwitchSet::enabled([
            (Switch::Textured, is_textured),
            (Switch::Overlays, has_overlays),
            (
                Switch::Parallax,
                has_relief && is_textured && !is_seen_from_light,
            ),
            (Switch::Graph, has_graph && is_textured),
            (Switch::AlphaTest, is_cutout),
            (Switch::DepthOnly, is_coverage_only),
            (Switch::Blend, is_blended),
            (Switch::ColoredShadowPass, self.kind == PassKind::Tint),
            (Switch::ShelterPass, self.kind == PassKind::Shelter),
        ])
    }
}
