//! The player's settings.

choice! {
    /// What the picture shows.
    DebugView {
        /// The lit scene.
        Lit = "lit",
        /// A colour for each cluster.
        Clusters = "clusters",
        /// A colour for each level of detail, from blue (the source) to red.
        Levels = "levels",
        /// The base colour, unlit.
        Albedo = "albedo",
        /// Shading normals in the world.
        Normals = "normals",
        /// Green where the wanted detail is resident, and red where a coarser cluster stands in.
        Residency = "residency",
        /// How often each pixel is shaded, from blue (once) to red.
        Overdraw = "overdraw",
    }
}

choice! {
    /// How exposed light becomes display colour.
    ToneCurve {
        /// Khronos PBR Neutral: true base colours, with highlights rolled off to white.
        Neutral = "neutral",
        /// No curve; values above white clip.
        Linear = "linear",
    }
}

settings! {
    /// Everything that `player --set` accepts.
    PlayerSettings {
        /// Level of detail.
        lod: LodSettings {
            /// How far the drawn surface may stray from the source, in pixels. Halving it roughly
            /// doubles the triangles. 0 draws every triangle that fits the budget.
            error_px: f32 = 1.0 => Number(0.0..=1000.0);
            /// The most triangles in a frame, each of which takes 12 bytes of GPU memory. A view that
            /// wants more is drawn coarser.
            max_triangles: u32 = 8_000_000 => Count(1024..=11_000_000);
        }
        /// What is left undrawn. The picture is the same whatever is on.
        culling: CullingSettings {
            /// Skips what lies outside the view.
            frustum: bool = true => Flag;
            /// Skips clusters that face away altogether.
            cone: bool = true => Flag;
            /// Skips what a depth pyramid shows to be hidden.
            occlusion: bool = true => Flag;
            /// Skips instances behind the scene's authored occluders.
            occluders: bool = true => Flag;
        }
        /// How surfaces are drawn.
        render: RenderSettings {
            /// Draws near materials and instances first, so that fewer hidden pixels are shaded.
            front_to_back: bool = true => Flag;
            /// Draws depth alone first. Each pixel is then shaded once, and each triangle drawn twice.
            /// Of faces that lie in one plane, another may show.
            depth_prepass: bool = false => Flag;
        }
        /// Streaming.
        stream: StreamSettings {
            /// GPU memory for geometry pages, in MiB. When the view wants more, the pages that
            /// matter least stay coarse.
            geometry_mb: f32 = 128.0 => Number(0.0625..=2047.0);
            /// GPU memory for the materials' textures, in MiB. When the view wants more, the mips that
            /// matter least stay out. Textures whose sides are not powers of two may exceed it.
            texture_mb: f32 = 512.0 => Number(0.0..=8192.0);
            /// The pages and mips that one frame uploads, in MiB. A larger one gets a frame to itself.
            upload_mb: f32 = 16.0 => Number(0.0..=1024.0);
        }
        /// Exposure.
        exposure: ExposureSettings {
            /// Exposure value at ISO 100; 15 suits full sun. `auto` meters the light that falls on
            /// the scene.
            ev100: Option<f32> = None => NumberOrAuto(-16.0..=24.0);
            /// Stops added to the exposure; positive is brighter.
            compensation: f32 = 0.0 => Number(-16.0..=16.0);
        }
        /// Tone mapping.
        tone: ToneSettings {
            /// `neutral` is Khronos PBR Neutral, which keeps base colours true. `linear` clips.
            curve: ToneCurve = ToneCurve::Neutral => Choice;
        }
        /// Rigid bodies.
        physics: PhysicsSettings {
            /// Downward acceleration, in metres a second squared.
            gravity: f32 = 9.81 => Number(-100.0..=100.0);
            /// The rate of the fixed step. Results do not depend on the frame rate.
            steps_per_second: u32 = 60 => Count(15..=1000);
            /// Holds every body where it is.
            paused: bool = false => Flag;
        }
        /// Views for inspecting content.
        debug: DebugSettings {
            /// What the picture shows. `levels` runs from blue, the source's triangles, to red.
            /// `residency` is red where detail is missing. `overdraw` runs from blue, shaded once, to red.
            view: DebugView = DebugView::Lit => Choice;
            /// Draws the edges of the selected triangles over the picture.
            wireframe: bool = false => Flag;
            /// Draws the edges of the collision shapes: blue if static, orange if moving, green if
            /// asleep.
            colliders: bool = false => Flag;
            /// Culls and picks detail for the present view from now on, wherever the camera goes.
            freeze_culling: bool = false => Flag;
        }
    }
}
