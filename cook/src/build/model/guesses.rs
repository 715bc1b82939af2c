//! Guesses the material properties that FBX and MTL leave unspecified, and applies the `material.*`
//! settings to any format.

use cookhouse_bake::mesh::SheetShape;
use cookhouse_bake::opacity::{Opacity, Pattern};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{AlphaMode, Channel, Material, Slot};
use cookhouse_settings::{
    AlphaUse, Marking, MaterialSettings, OpacityChannel, Shading, Sides, VertexColors,
};
use serde::{Deserialize, Serialize};

/// Neither FBX nor MTL has an alpha cutoff, so glTF's default is used.
const CUTOUT: AlphaMode = AlphaMode::Mask(0.5);

/// The slots whose images affect a material's opacity.
pub(crate) const OPACITY_SLOTS: [Slot; 2] = [Slot::BaseColor, Slot::Opacity];

/// The kind of opacity in one channel of an image.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ImageAnalysis {
    /// The hash of the image file.
    pub(crate) content: ContentHash,
    pub(crate) opacity: Opacity,
}

/// The version of the image decoder, which is part of an analysis's cache key.
pub(crate) fn image_decoder_version() -> String {
    format!("texture {}", cookhouse_bake::texture::recipe().version)
}

/// Facts about a material's file, meshes and images, on which the guesses are based.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    /// Whether the file format defines how opacity and vertex colours are used, as glTF does.
    pub(crate) is_explicit: bool,
    /// Whether a mesh that uses the material has vertex colours other than white.
    pub(crate) has_vertex_colors: bool,
    /// Whether the model gives some material an opacity of 1.
    pub(crate) model_has_opaque_material: bool,
    /// The model's shape, if it is nothing but sheets that follow uneven ground.
    pub(crate) sheet_shape: Option<SheetShape>,
    /// The analysis of the image in each of [`OPACITY_SLOTS`], if there is one.
    pub(crate) analyses: [Option<ImageAnalysis>; 2],
}

/// The channel to examine in the image of one of [`OPACITY_SLOTS`].
pub(crate) fn channel_to_analyse(
    material: &Material,
    slot: Slot,
    settings: &MaterialSettings,
) -> Channel {
    match (slot, settings.opacity_channel) {
        (Slot::BaseColor, _) | (_, OpacityChannel::Alpha) => Channel::Alpha,
        (_, OpacityChannel::Red) => Channel::Red,
        _ => material.textures[&slot].channel,
    }
}

/// Gives a material its final form, and returns the guesses that were made.
pub(crate) fn resolve_material(
    material: &mut Material,
    evidence: Evidence,
    settings: &MaterialSettings,
) -> Vec<Guess> {
    let mut resolver = MaterialResolver {
        material,
        evidence,
        settings,
        guesses: Vec::new(),
    };
    if evidence.is_explicit {
        resolver.force_alpha();
    } else {
        resolver.guess_opacity();
        resolver.guess_vertex_colors();
    }
    resolver.guess_marking();
    let MaterialResolver {
        material, guesses, ..
    } = resolver;
    if settings.sides != Sides::Auto {
        material.double_sided = settings.sides == Sides::Two;
    }
    if settings.vertex_colors != VertexColors::Auto {
        material.ignores_vertex_colors = settings.vertex_colors == VertexColors::Ignore;
    }
    if settings.shading != Shading::Auto {
        material.flat_shaded = settings.shading == Shading::Flat;
    }
    guesses
}

struct MaterialResolver<'a> {
    material: &'a mut Material,
    evidence: Evidence,
    settings: &'a MaterialSettings,
    guesses: Vec<Guess>,
}

impl MaterialResolver<'_> {
    fn record_guess(&mut self, setting: &str, value: &str, reason: &str) {
        self.guesses.push(Guess {
            subject: self.material.name.clone(),
            setting: setting.into(),
            value: value.into(),
            reason: reason.into(),
        });
    }

    fn has_texture(&self, slot: Slot) -> bool {
        self.material.textures.contains_key(&slot)
    }

    fn has_color_or_opacity_map(&self) -> bool {
        OPACITY_SLOTS.into_iter().any(|slot| self.has_texture(slot))
    }

    /// Applies the setting `material.alpha`. Its value `auto` changes nothing.
    fn force_alpha(&mut self) {
        match self.settings.alpha {
            AlphaUse::Opaque => self.material.alpha = AlphaMode::Opaque,
            AlphaUse::Blend if self.has_color_or_opacity_map() => {
                self.material.alpha = AlphaMode::Blend
            }
            AlphaUse::Cutout
                if self.has_color_or_opacity_map()
                    && !matches!(self.material.alpha, AlphaMode::Mask(_)) =>
            {
                self.material.alpha = CUTOUT;
                self.material.base_color[3] = 1.0;
            }
            _ => {}
        }
    }

    /// Decides whether the material is a *marking*: a surface just above the ground, such as
    /// the lines on a road. The guess depends on the alpha mode, so that must be settled first.
    fn guess_marking(&mut self) {
        if self.settings.marking != Marking::Auto {
            self.material.marking_level = u8::from(self.settings.marking == Marking::Yes);
            return;
        }
        let reason = match self.evidence.sheet_shape {
            Some(SheetShape::Strips) => "its model is only narrow strips over uneven ground",
            Some(SheetShape::Patches) if self.material.alpha != AlphaMode::Opaque => {
                "it is see-through, and its model is only sheets over uneven ground"
            }
            _ => return,
        };
        self.material.marking_level = 1;
        self.record_guess("material.marking", "yes", reason);
    }

    fn guess_opacity(&mut self) {
        let had_zero_opacity = self.fix_zero_opacity();
        let slot_pattern = self.resolve_opacity_slot();
        let color_pattern = self.evidence.analyses[0].map(|analysis| analysis.opacity.pattern);
        // If the opacity map was the colour map itself, its slot has been removed by now, and the
        // colour map's alpha has to stand in for it.
        let mut uses_color_alpha =
            matches!(color_pattern, Some(Pattern::Cutout | Pattern::Translucent));
        if self.settings.alpha == AlphaUse::Auto {
            uses_color_alpha |=
                slot_pattern == Some(Pattern::Graded) && !self.has_texture(Slot::Opacity);
            self.guess_alpha_mode(slot_pattern, color_pattern, had_zero_opacity);
        } else {
            uses_color_alpha |= !self.has_texture(Slot::Opacity);
            self.force_alpha();
        }
        if self.material.alpha == AlphaMode::Opaque {
            self.material.textures.remove(&Slot::Opacity);
            return;
        }
        if !uses_color_alpha && let Some(color) = self.material.textures.get_mut(&Slot::BaseColor) {
            color.channel = Channel::Rgb;
        }
        let is_shaped_by_image = self.has_texture(Slot::Opacity)
            || (uses_color_alpha && self.has_texture(Slot::BaseColor));
        if is_shaped_by_image && !self.material.double_sided && self.settings.sides == Sides::Auto {
            self.material.double_sided = true;
            self.record_guess(
                "material.sides",
                "two",
                "its back shows through its gaps, and the file names no sides",
            );
        }
    }

    /// Makes a material with an opacity of 0 opaque, and returns whether it did. Scanning tools write `Tr 1`
    /// for opaque. Only an untextured material in a model that also has opaque ones is meant to be invisible.
    fn fix_zero_opacity(&mut self) -> bool {
        let is_mistake =
            self.has_texture(Slot::BaseColor) || !self.evidence.model_has_opaque_material;
        let should_fix = self.material.base_color[3] == 0.0
            && is_mistake
            && self.settings.alpha != AlphaUse::Blend;
        if should_fix {
            self.material.base_color[3] = 1.0;
            self.material.alpha = AlphaMode::Opaque;
        }
        should_fix
    }

    /// Picks the opacity map's channel, and returns that channel's pattern. A map that is just the colour map's
    /// alpha needs no texture, and is removed.
    fn resolve_opacity_slot(&mut self) -> Option<Pattern> {
        if !self.has_texture(Slot::Opacity) {
            return None;
        }
        let requested_channel = channel_to_analyse(self.material, Slot::Opacity, self.settings);
        let [color, map] = self.evidence.analyses;
        if let (Some(color), Some(map)) = (color, map)
            && color.content == map.content
            && matches!(requested_channel, Channel::Coverage | Channel::Alpha)
        {
            if requested_channel == Channel::Coverage {
                self.record_guess(
                    "material.opacity_channel",
                    "alpha",
                    "its opacity map is its colour map",
                );
            }
            self.material.textures.remove(&Slot::Opacity);
            return Some(color.opacity.pattern);
        }
        // An opacity map that was not examined is most likely leaves, hair or a fence.
        let analysed = map.map_or(
            Opacity {
                channel: requested_channel,
                pattern: Pattern::Cutout,
            },
            |map| map.opacity,
        );
        match (requested_channel, analysed.channel) {
            (Channel::Coverage, Channel::Alpha) => {
                self.record_guess(
                    "material.opacity_channel",
                    "alpha",
                    "its opacity map has an alpha",
                );
            }
            (Channel::Coverage, Channel::Red) => {
                self.record_guess(
                    "material.opacity_channel",
                    "red",
                    "its opacity map has no alpha",
                );
            }
            _ => {}
        }
        self.material
            .textures
            .entry(Slot::Opacity)
            .and_modify(|texture| texture.channel = analysed.channel);
        Some(analysed.pattern)
    }

    /// `slot` is the pattern in the opacity map, and `color` the pattern in the colour map's alpha.
    /// Each is `None` if there is no such map.
    fn guess_alpha_mode(
        &mut self,
        slot: Option<Pattern>,
        color: Option<Pattern>,
        had_zero_opacity: bool,
    ) {
        if matches!(slot, Some(Pattern::Solid | Pattern::Clear)) {
            self.material.textures.remove(&Slot::Opacity);
        }
        let (mode, reason) = match (slot, color) {
            (Some(Pattern::Cutout), _) => (CUTOUT, "its opacity map is a cut-out"),
            (Some(Pattern::Graded | Pattern::Translucent), _) => {
                (AlphaMode::Blend, "its opacity map is largely translucent")
            }
            // The file has given it an opacity below 1.
            (None, _) if self.material.alpha == AlphaMode::Blend => return,
            (_, Some(Pattern::Cutout)) => (CUTOUT, "the alpha of its colour map is a cut-out"),
            (_, Some(Pattern::Translucent)) => (
                AlphaMode::Blend,
                "the alpha of its colour map has gaps and translucent shapes",
            ),
            (Some(_), _) => (AlphaMode::Opaque, "its opacity map is blank"),
            _ if had_zero_opacity => (AlphaMode::Opaque, "an opacity of 0 would hide it"),
            (_, Some(Pattern::Clear | Pattern::Graded)) => (
                AlphaMode::Opaque,
                "the alpha of its colour map is not a cut-out",
            ),
            _ => return,
        };
        self.material.alpha = mode;
        let value = match mode {
            AlphaMode::Opaque => "opaque",
            AlphaMode::Mask(_) => "cutout",
            AlphaMode::Blend => "blend",
        };
        self.record_guess("material.alpha", value, reason);
    }

    /// On a textured material, vertex colours are usually masks for wind, wear or blending, or the
    /// vertex paint from which the texture was baked. They are ignored in that case.
    fn guess_vertex_colors(&mut self) {
        let is_unset = self.settings.vertex_colors == VertexColors::Auto;
        if is_unset && self.evidence.has_vertex_colors && self.has_texture(Slot::BaseColor) {
            self.material.ignores_vertex_colors = true;
            self.record_guess("material.vertex_colors", "ignore", "it has a colour map");
        }
    }
}
