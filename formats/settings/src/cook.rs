//! The cooker's settings.

choice! {
    /// What an image means, which decides how it is filtered and compressed.
    TextureRole {
        /// From the material slot. An image on its own is colour, or HDR if it holds floats.
        Auto = "auto",
        /// sRGB colour and alpha, as BC7.
        Color = "color",
        /// Tangent-space normals, as BC5.
        Normal = "normal",
        /// One linear channel, as BC4.
        Mask = "mask",
        /// Linear colour of any brightness, as BC6H.
        Hdr = "hdr",
    }
}

choice! {
    /// How texels are stored.
    Compression {
        /// BC7, BC5, BC4 or BC6H, by role.
        Auto = "auto",
        /// Colour as BC1, or as BC3 if it has alpha; other roles as with `Auto`.
        Bc1 = "bc1",
        /// Colour as BC3; other roles as with `Auto`.
        Bc3 = "bc3",
        /// A byte for each channel, or a half float for HDR.
        Uncompressed = "uncompressed",
    }
}

choice! {
    /// Which way the green of a normal map points.
    NormalConvention {
        /// From the image's name and its slopes.
        Auto = "auto",
        /// Up the image, as in glTF and Blender.
        OpenGl = "opengl",
        /// Down the image, as in Unreal Engine and 3ds Max.
        DirectX = "directx",
    }
}

choice! {
    /// Whether an image keeps its very texels and size.
    Texels {
        /// Exact for pixel art, palettes, and images that are tiny or sampled without filtering.
        Auto = "auto",
        /// Uncompressed, at its own size.
        Exact = "exact",
        /// As its format says, like any photograph.
        Compressed = "compressed",
    }
}

choice! {
    /// What the image in a bump slot of FBX or MTL holds.
    BumpMap {
        /// Normals if it has their colours, and else heights.
        Auto = "auto",
        /// Tangent-space normals.
        Normals = "normals",
        /// Heights, as brightness.
        Heights = "heights",
        /// Nothing: the surface stays smooth.
        Ignore = "ignore",
    }
}

choice! {
    /// How long the encoder searches.
    Preset {
        /// For iteration.
        Fast = "fast",
        /// Close to the best, at a fraction of its time.
        Default = "default",
        /// For shipping.
        Best = "best",
    }
}

choice! {
    /// What a material's opacity does.
    AlphaUse {
        /// What a glTF file says. In FBX and MTL it is guessed from the images.
        Auto = "auto",
        /// Nothing.
        Opaque = "opaque",
        /// The surface is cut away where its opacity is low.
        Cutout = "cutout",
        /// The surface is translucent.
        Blend = "blend",
    }
}

choice! {
    /// The channel of an opacity map that holds the opacity.
    OpacityChannel {
        /// Alpha if the image is the colour map or has a translucent texel, and else red.
        Auto = "auto",
        /// Alpha.
        Alpha = "alpha",
        /// Red, or grey.
        Red = "red",
    }
}

choice! {
    /// Which faces of a material are drawn.
    Sides {
        /// What the file says. In FBX and MTL, both faces wherever an image gives the opacity.
        Auto = "auto",
        /// The front.
        One = "one",
        /// The front and the back.
        Two = "two",
    }
}

choice! {
    /// What vertex colours do to a material.
    VertexColors {
        /// They tint it, unless it is from FBX or MTL and has a colour map.
        Auto = "auto",
        /// They multiply its colour and its opacity.
        Tint = "tint",
        /// Nothing.
        Ignore = "ignore",
    }
}

choice! {
    /// Which normals light a material.
    Shading {
        /// Flat where a glTF primitive has no normals, and else smooth.
        Auto = "auto",
        /// That of each triangle's plane.
        Flat = "flat",
        /// Those of the vertices, which are generated where the source has none.
        Smooth = "smooth",
    }
}

choice! {
    /// The collision shape cooked for a model.
    CollisionShape {
        /// Whatever the model's body needs; none without a body.
        Auto = "auto",
        /// No shape.
        None = "none",
        /// The triangles of a DAG cut, for static bodies.
        Mesh = "mesh",
        /// One convex hull.
        Convex = "convex",
        /// The model's authored pieces, or else a convex decomposition.
        Compound = "compound",
        /// A box around the model.
        Box = "box",
        /// A sphere around the model.
        Sphere = "sphere",
        /// A capsule around the model.
        Capsule = "capsule",
    }
}

settings! {
    /// Everything that `cook build --set` accepts.
    CookSettings {
        /// How meshes are cooked.
        mesh: MeshSettings {
            /// The position grid is finer than a mesh's longest side over 2 to this power, and finer still
            /// where small detail needs it. Each bit costs about half a byte a triangle.
            position_bits: u32 = 16 => Count(8..=19);
            /// Bits in each of a normal's two coordinates. 10 is within a quarter of a degree;
            /// mirror finishes want 12.
            normal_bits: u32 = 10 => Count(6..=15);
            /// Where a source has no normals, edges sharper than this stay hard. 0 is flat shading.
            crease_degrees: f32 = 60.0 => Number(0.0..=180.0);
            /// Where simplifying drops or narrows leaves, blades or wires, the rest grow to keep the area.
            preserve_area: bool = true => Flag;
        }
        /// How materials are cooked.
        material: MaterialSettings {
            /// The glTF material variant that a model wears. Empty for its default materials.
            variant: String = String::new() => Text;
            /// What opacity does. glTF says so itself; in FBX and MTL, `auto` looks at the images. `cutout` and
            /// `blend` apply to the materials that have a colour map or an opacity map.
            alpha: AlphaUse = AlphaUse::Auto => Choice;
            /// The channel of an FBX or MTL opacity map. `auto` is `alpha` if the image is also the colour map or
            /// has a translucent texel, and else `red`.
            opacity_channel: OpacityChannel = OpacityChannel::Auto => Choice;
            /// Whether back faces are drawn. `auto` follows the file, but is `two` where an image gives an FBX or
            /// MTL material its opacity.
            sides: Sides = Sides::Auto => Choice;
            /// `auto` is `ignore` for an FBX or MTL material with a colour map, and else `tint`.
            vertex_colors: VertexColors = VertexColors::Auto => Choice;
            /// `auto` is `flat` where a glTF primitive has no normals. `smooth` uses the vertices' normals, and
            /// generates those that are missing.
            shading: Shading = Shading::Auto => Choice;
            /// Whether an image named like `skin.1001.png` stands for a UDIM set, where the texture coordinates
            /// reach another tile that has a file. A name with `<UDIM>` in it always does.
            udim: bool = true => Flag;
        }
        /// How emissive meshes light the scene.
        emission: EmissionSettings {
            /// Fits a rectangular light to each flat side of what glows.
            lights: bool = false => Flag;
            /// Those lights' range in metres. `auto` is unbounded.
            range: Option<f32> = None => NumberOrAuto(0.001..=100_000.0);
            /// Whether they cast shadows.
            shadows: bool = false => Flag;
        }
        /// How images are cooked.
        texture: TextureSettings {
            /// The role of an image that is cooked on its own; `auto` is `hdr` if it holds floats,
            /// else `color`. A material's images take theirs from their slots, but an emission map
            /// obeys `color` and `hdr`.
            role: TextureRole = TextureRole::Auto => Choice;
            /// Mips keep the share of texels whose opacity reaches this. `auto` takes a material's
            /// own cutoff, and 0 turns it off.
            alpha_cutoff: Option<f32> = None => NumberOrAuto(0.0..=1.0);
            /// `auto` is BC7, BC5, BC4 or BC6H by role. `bc1` halves the size of colour, and is BC3
            /// where there is alpha.
            format: Compression = Compression::Auto => Choice;
            /// `exact` keeps an image's very texels and size, and `compressed` leaves it to `texture.format`. `auto` is
            /// `exact` for pixel art, palettes, and images that are tiny or sampled without filtering.
            texels: Texels = Texels::Auto => Choice;
            /// Whether the green of a normal map points up the image, as in `opengl`, or down, as in `directx`. `auto`
            /// tells by the image's name and by its slopes.
            normal_convention: NormalConvention = NormalConvention::Auto => Choice;
            /// What the image in a bump slot of FBX or MTL holds, where neither its name nor its exporter says so.
            /// `auto` is `normals` if it has their colours, and else `heights`, from which normals are made.
            bump: BumpMap = BumpMap::Auto => Choice;
            /// Trades cooking time for quality in BC7 and BC6H. BC1 and BC3 have only a `best`.
            preset: Preset = Preset::Default => Choice;
            /// Larger images are scaled down to this many pixels along their longer side.
            max_size: u32 = 16_384 => Count(4..=16_384);
            /// The side of each image in the scene's array of masks, layers and decals, and of the terrain's
            /// maps. It is rounded up to a power of two, and the first scene file that has any decides.
            array_size: u32 = 1024 => Count(4..=4096);
        }
        /// How clips are cooked.
        animation: ClipSettings {
            /// The most metres by which compressing a clip may move the skin. `auto` is 1/10,000 of the model's
            /// size, and 0 loses nothing.
            error: Option<f32> = None => NumberOrAuto(0.0..=10.0);
            /// Roles for bones whose names do not tell them, such as `left_foot=Bone.014, head=Skull`.
            bones: String = String::new() => Text;
        }
        /// What is cooked for physics.
        collision: CollisionSettings {
            /// `auto` cooks nothing without a body. With one it takes the model's authored pieces,
            /// or else `mesh` for a static body and `convex` for a dynamic one.
            shape: CollisionShape = CollisionShape::Auto => Choice;
            /// How far the triangles that a shape is made from may stray from the source, in
            /// metres. `auto` is 1/500 of the model's size, from 1 mm to 2 cm.
            tolerance: Option<f32> = None => NumberOrAuto(0.0..=100.0);
            /// The most hulls in a convex decomposition.
            max_pieces: u32 = 32 => Count(1..=256);
        }
        /// What the pack must fit.
        limits: LimitSettings {
            /// The largest storage buffer of the GPUs that it is for. The cook refuses a pack that needs a larger one.
            /// Every adapter has the default, and most cards have 2,047. The largest value of any model counts.
            buffer_mb: u32 = cookhouse_formats::limits::BASELINE_BUFFER_MB => Count(1..=4096);
        }
    }
}
