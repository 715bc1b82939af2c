//! The cook's settings.

choice! {
    /// The kind of data in an image, which decides how it is filtered and compressed.
    TextureRole {
        /// The role comes from the material slot. A standalone image is colour, or HDR if it
        /// contains floats.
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
        /// The image's role chooses between BC7, BC5, BC4 and BC6H.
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
    /// The kind of block compression that the target's GPUs sample.
    Family {
        /// BC1 to BC7, which desktop GPUs have.
        Bc = "bc",
        /// ASTC, which phones have.
        Astc = "astc",
    }
}

choice! {
    /// The texels in one ASTC block of 16 bytes.
    AstcBlockSize {
        /// 8×8 for a mask that is no cut-out, and 4×4 for every other role.
        Auto = "auto",
        /// 8 bits a texel.
        B4x4 = "4x4",
        /// 5.12 bits a texel.
        B5x5 = "5x5",
        /// 3.56 bits a texel.
        B6x6 = "6x6",
        /// 2 bits a texel.
        B8x8 = "8x8",
    }
}

choice! {
    /// Which of a mesh's texture coordinates and colours are stored.
    Attributes {
        /// Those that its materials read, or that a scene may read.
        Used = "used",
        /// All that the source has.
        All = "all",
    }
}

choice! {
    /// The direction of a normal map's green channel.
    NormalConvention {
        /// The convention is guessed from the image's name and its slopes.
        Auto = "auto",
        /// Green points up the image, as in glTF and Blender.
        OpenGl = "opengl",
        /// Green points down the image, as in Unreal Engine and 3ds Max.
        DirectX = "directx",
    }
}

choice! {
    /// Whether an image keeps its texels and size unchanged.
    Texels {
        /// Exact for pixel art, palettes, and images that are tiny or sampled without filtering.
        Auto = "auto",
        /// The image is stored uncompressed, at its original size.
        Exact = "exact",
        /// The image is stored as `texture.format` says.
        Compressed = "compressed",
    }
}

choice! {
    /// The kind of image in an FBX or MTL bump slot.
    BumpMap {
        /// The kind is detected from the image's pixels. Its file name is used only if they are
        /// inconclusive.
        Auto = "auto",
        /// The image contains tangent-space normals.
        Normals = "normals",
        /// The image's brightness is a height.
        Heights = "heights",
        /// The image is ignored, and the surface stays smooth.
        Ignore = "ignore",
    }
}

choice! {
    /// The texture encoder's trade-off between speed and quality.
    Preset {
        /// The quickest encoding, for iterating on content.
        Fast = "fast",
        /// An encoding that is close to the best, in a fraction of the time.
        Default = "default",
        /// The slowest and best encoding, for shipping.
        Best = "best",
    }
}

choice! {
    /// How a material's opacity is used.
    AlphaUse {
        /// A glTF file states the mode. For FBX and MTL it is guessed from the images.
        Auto = "auto",
        /// Opacity is ignored.
        Opaque = "opaque",
        /// The surface is cut away where its opacity is low.
        Cutout = "cutout",
        /// The surface is translucent.
        Blend = "blend",
    }
}

choice! {
    /// The channel of an opacity map that contains the opacity.
    OpacityChannel {
        /// Alpha if the image is the colour map or has a translucent texel, and red otherwise.
        Auto = "auto",
        /// The alpha channel.
        Alpha = "alpha",
        /// The red channel, or the only channel of a grey image.
        Red = "red",
    }
}

choice! {
    /// Which faces of a material are drawn.
    Sides {
        /// The file decides. For FBX and MTL, both faces are drawn wherever an image gives the
        /// opacity.
        Auto = "auto",
        /// Only front faces are drawn.
        One = "one",
        /// Front and back faces are drawn.
        Two = "two",
    }
}

choice! {
    /// How vertex colours affect a material.
    VertexColors {
        /// Vertex colours tint the material, unless it is from FBX or MTL and has a colour map.
        Auto = "auto",
        /// Vertex colours multiply the material's colour and opacity.
        Tint = "tint",
        /// Vertex colours are ignored.
        Ignore = "ignore",
    }
}

choice! {
    /// Whether a material is drawn in front of the ground that it lies on.
    Marking {
        /// It is a marking if its whole model is sheets that lie on another surface.
        Auto = "auto",
        /// It is drawn with a depth bias.
        Yes = "yes",
        /// It is drawn at its true depth.
        No = "no",
    }
}

choice! {
    /// Whether a material has flat or smooth shading.
    Shading {
        /// Flat if a glTF primitive has no normals, and smooth otherwise.
        Auto = "auto",
        /// Each triangle is lit with the normal of its plane.
        Flat = "flat",
        /// The vertex normals are used, and generated where the source has none.
        Smooth = "smooth",
    }
}

choice! {
    /// The collision shape cooked for a model.
    CollisionShape {
        /// The shape depends on the model's rigid body, as [`CollisionSettings::shape`] describes.
        /// A model without a body gets no shape.
        Auto = "auto",
        /// No shape.
        None = "none",
        /// A simplified triangle mesh, for static bodies only.
        Mesh = "mesh",
        /// One convex hull.
        Convex = "convex",
        /// The model's authored collision hulls, or a convex decomposition if it has none.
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
    /// All settings that `cook build --set` accepts.
    CookSettings {
        /// How meshes are cooked.
        mesh: MeshSettings {
            /// Sets the precision of vertex positions. They snap to a grid whose spacing is less
            /// than the mesh's longest side divided by `2^position_bits`. The cook makes the grid
            /// finer where small detail needs it. Each extra bit costs about half a byte per
            /// triangle.
            position_bits: u32 = 16 => Count(8..=19);
            /// Sets the number of bits in each of a normal's two coordinates. 10 bits are accurate
            /// to a quarter of a degree, and mirror finishes need 12.
            normal_bits: u32 = 10 => Count(6..=15);
            /// When the source has no normals, edges that are sharper than this angle, in degrees,
            /// stay hard. 0 gives flat shading.
            crease_degrees: f32 = 60.0 => Number(0.0..=180.0);
            /// Keeps foliage from thinning out in the distance. When simplification drops or
            /// narrows leaves, blades or wires, the remaining ones grow to cover the same area.
            preserve_area: bool = true => Flag;
            /// Caps a model's triangles, by leaving out its finest levels of detail. Its meshes share
            /// the cap in proportion to their triangles. 0 sets no cap.
            max_triangles: u32 = 0 => Count(0..=1_000_000_000);
            /// Chooses which texture coordinates and vertex colours are stored. `used` leaves out
            /// those that no material reads, and `all` keeps them for a program that has its own
            /// use for them.
            attributes: Attributes = Attributes::Used => Choice;
        }
        /// How materials are cooked.
        material: MaterialSettings {
            /// Selects a glTF material variant by name. Leave it empty to use the model's default
            /// materials.
            variant: String = String::new() => Text;
            /// Chooses whether opacity is ignored, cuts the surface out, or blends it. `auto`
            /// follows a glTF file, and guesses from the images for FBX and MTL. `cutout` and
            /// `blend` apply only to materials that have a colour map or an opacity map.
            alpha: AlphaUse = AlphaUse::Auto => Choice;
            /// Chooses the channel of an FBX or MTL opacity map that contains the opacity. `auto`
            /// uses `alpha` if the image is also the colour map or has a translucent texel, and
            /// `red` otherwise.
            opacity_channel: OpacityChannel = OpacityChannel::Auto => Choice;
            /// Chooses whether back faces are drawn. `auto` follows the file, except that an FBX or
            /// MTL material whose opacity comes from an image is two-sided.
            sides: Sides = Sides::Auto => Choice;
            /// Chooses whether vertex colours multiply the material's colour and opacity. `auto`
            /// ignores them for an FBX or MTL material that has a colour map, and applies them
            /// otherwise.
            vertex_colors: VertexColors = VertexColors::Auto => Choice;
            /// Chooses between flat and smooth shading. `smooth` uses the vertex normals and
            /// generates any that are missing. `auto` is `flat` for a glTF primitive without
            /// normals, and `smooth` otherwise.
            shading: Shading = Shading::Auto => Choice;
            /// Keeps a model's surfaces in front of the ground that they lie on, whichever levels
            /// of detail are drawn. `auto` is `yes` for a model that is nothing but sheets that lie on
            /// another surface.
            marking: Marking = Marking::Auto => Choice;
            /// Treats an image with a name like `skin.1001.png` as part of a UDIM set, if the
            /// texture coordinates reach another tile that has a file. A name that contains
            /// `<UDIM>` is always treated as a set.
            udim: bool = true => Flag;
        }
        /// How emissive meshes light the scene.
        emission: EmissionSettings {
            /// Makes emissive meshes light the scene, by fitting a rectangular light to each flat
            /// emissive surface.
            lights: bool = false => Flag;
            /// Sets the range of the lights that are fitted to emissive meshes, in metres. `auto`
            /// gives them unlimited range.
            range: Option<f32> = None => NumberOrAuto(0.001..=100_000.0);
            /// Makes the lights that are fitted to emissive meshes cast shadows.
            shadows: bool = false => Flag;
        }
        /// How images are cooked.
        texture: TextureSettings {
            /// Chooses the kind of data in a standalone image, which decides how it is filtered and
            /// compressed. `auto` is `hdr` for a floating-point image and `color` for any other. A
            /// material's textures ignore this setting, except that `color` and `hdr` also apply to
            /// emission maps.
            role: TextureRole = TextureRole::Auto => Choice;
            /// Preserves alpha-test coverage, so that cut-outs do not thin out in the distance.
            /// Every mip keeps the same fraction of texels with at least this opacity. `auto` uses
            /// the material's cutoff, and 0 turns the correction off.
            alpha_cutoff: Option<f32> = None => NumberOrAuto(0.0..=1.0);
            /// Chooses the block compression. `auto` picks BC7, BC5, BC4 or BC6H to suit the
            /// image's role. `bc1` halves the size of colour textures, and falls back to BC3 for
            /// those with alpha.
            format: Compression = Compression::Auto => Choice;
            /// Chooses between the block compression of desktop GPUs and that of phones. With `astc`,
            /// each role gets its own kind of ASTC, and `bc1` and `bc3` count as `auto`.
            family: Family = Family::Bc => Choice;
            /// Chooses the texels in one ASTC block. Larger blocks take less memory, and lose more
            /// detail. `auto` is `8x8` for a mask that is no cut-out, and otherwise `4x4`.
            astc_block: AstcBlockSize = AstcBlockSize::Auto => Choice;
            /// Trades quality for a smaller pack, by rate-distortion optimisation of BC4, BC5 and
            /// BC7 blocks. It takes no mip below 39 dB. Above 0, an image of one colour also
            /// becomes a single texel, and cooking is slower. `--release` makes 1 the default.
            rdo: f32 = 0.0 => Number(0.0..=16.0);
            /// Chooses whether an image may be altered. `exact` keeps its texels and size
            /// unchanged, and `compressed` stores it as `texture.format` says. `auto` is `exact`
            /// for pixel art, palettes, and images that are tiny or sampled without filtering.
            texels: Texels = Texels::Auto => Choice;
            /// Chooses whether the green channel of a normal map points up (`opengl`) or down
            /// (`directx`). `auto` detects this from the image's file name and its pixels.
            normal_convention: NormalConvention = NormalConvention::Auto => Choice;
            /// Chooses whether the image in an FBX or MTL bump slot contains normals or heights.
            /// Heights are converted to a normal map. `auto` detects this from the image's pixels,
            /// and uses its file name only if they are inconclusive.
            bump: BumpMap = BumpMap::Auto => Choice;
            /// Trades cooking time for quality when compressing to BC7, BC6H and ASTC. For BC1
            /// and BC3, only `best` makes a difference.
            preset: Preset = Preset::Default => Choice;
            /// Sets the maximum length of an image's longer side, in pixels. Larger images are
            /// scaled down.
            max_size: u32 = 16_384 => Count(4..=16_384);
            /// Sets the width and height, in pixels, of the terrain's maps and of each image in the
            /// scene's array of masks, layers and decals. It is rounded up to a power of two. The
            /// first scene file that has such images decides the value.
            array_size: u32 = 1024 => Count(4..=4096);
        }
        /// How animation clips are cooked.
        animation: ClipSettings {
            /// Sets the maximum error of animation compression, as the metres that a skinned vertex
            /// may move. Larger values make smaller clips, and 0 is lossless. `auto` is 1/10,000 of
            /// the model's size.
            error: Option<f32> = None => NumberOrAuto(0.0..=10.0);
            /// Assigns roles to bones that cannot be recognised by their names. An example is
            /// `left_foot=Bone.014, head=Skull`.
            bones: String = String::new() => Text;
        }
        /// How collision shapes are cooked.
        collision: CollisionSettings {
            /// Chooses the collision shape to cook. With `auto`, a model without a body gets no
            /// shape. A model with a body uses its authored collision hulls. If it has none, a
            /// static body gets `mesh` and a dynamic body gets `convex`.
            shape: CollisionShape = CollisionShape::Auto => Choice;
            /// Sets how far the triangles that a collision shape is built from may deviate from the
            /// source, in metres. Larger values give simpler shapes. `auto` is 1/500 of the model's
            /// size, kept between 1 mm and 2 cm.
            tolerance: Option<f32> = None => NumberOrAuto(0.0..=100.0);
            /// Sets the maximum number of hulls in a convex decomposition. More hulls follow a
            /// concave model more closely.
            max_pieces: u32 = 32 => Count(1..=256);
        }
        /// The limits of the target GPUs, which the cook checks the pack against.
        limits: LimitSettings {
            /// Sets the size of the largest storage buffer on the target GPUs, in MiB. The cook
            /// rejects a pack that needs a larger buffer. Every GPU supports the default. Most
            /// graphics cards support buffers of just under 2 GiB, so use 2047 for them. If models
            /// set different values, the largest applies.
            buffer_mb: u32 = cookhouse_formats::limits::BASELINE_BUFFER_MB => Count(1..=4096);
        }
    }
}
