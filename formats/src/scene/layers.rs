//! The optional layers on top of a material's metallic-roughness base, as glTF's `KHR_materials_*`
//! extensions define them. A layer with its default values has no effect. Where a field has a
//! texture in a [`super::Slot`], that texture multiplies the field's value.

use serde::{Deserialize, Serialize};

/// Declares plain structs whose fields have defaults: `name: type = default`.
macro_rules! layers {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct $name { $($(#[$field_doc])* pub $field: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    )*};
}

layers! {
    /// A clear varnish over everything else.
    Clearcoat {
        /// The strength of the effect, from 0 to 1.
        strength: f32 = 0.0,
        /// The perceptual roughness, from 0 to 1.
        roughness: f32 = 0.0,
        /// Scales the slopes in its normal map.
        normal_scale: f32 = 1.0,
    }
    /// The glow of fibres at grazing angles.
    Sheen {
        /// The linear colour of the sheen. Black turns it off.
        color: [f32; 3] = [0.0; 3],
        /// The perceptual roughness, from 0 to 1.
        roughness: f32 = 0.0,
    }
    /// The medium behind a transmitting surface.
    Volume {
        /// The thickness in the mesh's units, where 0 is a thin wall.
        thickness: f32 = 0.0,
        /// The distance in metres after which white light has become `attenuation_color`. If
        /// absent, there is no absorption.
        attenuation_distance: Option<f32> = None,
        /// The attenuation colour, which is linear.
        attenuation_color: [f32; 3] = [1.0; 3],
    }
    /// Highlights stretched along a direction, as on brushed metal.
    Anisotropy {
        /// The strength of the effect, from 0 to 1.
        strength: f32 = 0.0,
        /// Radians from the tangent towards the bitangent.
        rotation: f32 = 0.0,
    }
    /// A thin film's interference colours.
    Iridescence {
        /// The strength of the effect, from 0 to 1.
        strength: f32 = 0.0,
        /// The film's index of refraction.
        ior: f32 = 1.3,
        /// The film's thickness in nanometres where the thickness map is 0 and 1. Without a map,
        /// the second value is used.
        thickness: [f32; 2] = [100.0, 400.0],
    }
}
