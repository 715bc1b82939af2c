//! The cooker's settings.

choice! {
    /// What an image means, which decides how it is filtered and compressed.
    TextureRole {
        /// From the material slot; colour for an image on its own.
        Auto = "auto",
        /// sRGB colour and alpha, as BC7.
        Color = "color",
        /// Tangent-space normals, as BC5.
        Normal = "normal",
        /// One linear channel, as BC4.
        Mask = "mask",
    }
}

choice! {
    /// The collision shape cooked for a model.
    CollisionShape {
        /// Whatever the model's body needs; none without a body.
        Auto = "auto",
        /// No shape.
        None = "none",
    }
}

settings! {
    /// Everything that `cook build --set` accepts.
    CookSettings {
        /// How meshes are cooked.
        mesh: MeshSettings {
            /// The position grid is finer than a mesh's longest side over 2 to this power. Each bit
            /// costs about half a byte a triangle.
            position_bits: u32 = 16 => Count(8..=19);
            /// Bits in each of a normal's two coordinates. 10 is within a quarter of a degree;
            /// mirror finishes want 12.
            normal_bits: u32 = 10 => Count(6..=15);
            /// Where a source has no normals, edges sharper than this stay hard. 0 is flat shading.
            crease_degrees: f32 = 60.0 => Number(0.0..=180.0);
        }
        /// How images are cooked.
        texture: TextureSettings {
            /// The role of an image that is cooked on its own. A material's images take theirs from
            /// their slots.
            role: TextureRole = TextureRole::Auto => Choice;
        }
        /// What is cooked for physics.
        collision: CollisionSettings {
            /// `auto` cooks the shape that a model's body needs, and `none` cooks no shape. Scenes
            /// have no bodies yet, so neither value cooks one.
            shape: CollisionShape = CollisionShape::Auto => Choice;
        }
    }
}
