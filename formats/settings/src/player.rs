//! The player's settings.

choice! {
    /// Whether the player runs in a window or in full screen.
    WindowMode {
        /// An ordinary window with a frame.
        Windowed = "windowed",
        /// A frameless window that covers the monitor.
        Borderless = "borderless",
        /// Exclusive full screen, in the monitor's largest video mode.
        Exclusive = "exclusive",
    }
}

choice! {
    /// The diagnostic view that replaces the lit picture.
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
        /// Green where the requested detail is resident, and red where a coarser cluster is drawn
        /// instead.
        Residency = "residency",
        /// How often each pixel is shaded, from blue (once) to red.
        Overdraw = "overdraw",
        /// The lit scene, tinted by the sun's cascade.
        Cascades = "cascades",
        /// Yellow marks terrain that is still morphing from the coarser level.
        Morph = "morph",
    }
}

choice! {
    /// The curve that maps exposed scene values to display colours.
    ToneCurve {
        /// Khronos PBR Neutral: true base colours, with highlights rolled off to white.
        Neutral = "neutral",
        /// No curve; values above white clip.
        Linear = "linear",
        /// The ACES reference and output transforms.
        Aces = "aces",
        /// AgX, which takes bright colours smoothly to white.
        Agx = "agx",
    }
}

choice! {
    /// Where opaque surfaces are lit.
    RenderPath {
        /// Surfaces are lit in one pass over the G-buffer.
        Deferred = "deferred",
        /// Surfaces are lit as they are drawn.
        Forward = "forward",
    }
}

choice! {
    /// How glass and blended surfaces are laid over each other.
    Transparency {
        /// Each pixel's nearest surfaces are put in order by depth peeling.
        Peeled = "peeled",
        /// Surfaces are drawn from far to near, by material and by instance.
        Sorted = "sorted",
        /// Surfaces are drawn in any order, with moment-based order-independent transparency.
        Moments = "moments",
    }
}

choice! {
    /// How edges are smoothed.
    Antialiasing {
        /// Edges are not smoothed.
        None = "none",
        /// FXAA blends along the edges in the finished picture.
        Fxaa = "fxaa",
        /// TAA accumulates samples over several frames.
        Taa = "taa",
        /// MSAA takes four coverage samples in each pixel.
        Msaa = "msaa",
    }
}

choice! {
    /// When each material gets a shader with only the features that it uses.
    ShaderVariants {
        /// A thread compiles the variant, and an uber-shader draws until it is ready.
        Background = "background",
        /// The variant is compiled before the material's first frame.
        Wait = "wait",
        /// The uber-shader draws every material.
        Never = "never",
    }
}

choice! {
    /// How shadows' edges are softened.
    ShadowFilter {
        /// Edges are softened evenly, over a few texels.
        Pcf = "pcf",
        /// Edges widen with the light's size and the distance from the caster.
        Pcss = "pcss",
        /// Four moments of the depth are stored and blurred.
        Moments = "moments",
    }
}

choice! {
    /// How ambient occlusion is estimated.
    OcclusionMethod {
        /// There is no ambient occlusion.
        None = "none",
        /// SSAO tests points in a hemisphere.
        Ssao = "ssao",
        /// HBAO searches for horizons.
        Hbao = "hbao",
        /// GTAO marks cosine-weighted sectors in a visibility bitmask.
        Gtao = "gtao",
    }
}

choice! {
    /// How the blend of the terrain's layers is cached.
    TerrainCache {
        /// Nothing is cached, and each pixel blends the layers.
        None = "none",
        /// The blend is cached around the viewer at every scale, whichever way the camera looks.
        Composite = "composite",
        /// The blend is cached in those pages of a virtual texture that the view needs, or soon
        /// will.
        Paged = "paged",
    }
}

choice! {
    /// The metering mode of automatic exposure.
    Metering {
        /// The light that falls on the scene.
        Incident = "incident",
        /// The whole picture.
        Uniform = "uniform",
        /// The picture, with more weight towards its middle.
        Center = "center",
        /// The middle of the picture alone.
        Spot = "spot",
    }
}

/// The keys that `quality.preset` sets, and their values for `low`, `medium` and `high`.
const PRESETS: &[(&str, [&str; 3])] = &[
    ("lod.error_px", ["2", "1", "1"]),
    ("render.scale", ["0.67", "1", "1"]),
    ("shadow.cascades", ["2", "3", "4"]),
    ("shadow.resolution", ["1024", "2048", "4096"]),
    ("shadow.lamp_resolution", ["256", "512", "1024"]),
    ("shadow.lamp_maps", ["12", "48", "48"]),
    ("shadow.filter", ["pcf", "pcf", "pcss"]),
    ("ao.method", ["ssao", "gtao", "gtao"]),
    ("gi.screen", ["false", "false", "true"]),
    ("reflections.screen", ["false", "false", "true"]),
    ("clouds.quality", ["low", "medium", "high"]),
    ("fog.quality", ["low", "medium", "high"]),
    ("nebula.quality", ["low", "medium", "high"]),
    ("ocean.grid_px", ["8", "5", "3"]),
];

settings! {
    /// All settings that `player --set` accepts.
    PlayerSettings with PRESETS {
        /// Level of detail.
        lod: LodSettings {
            /// Sets how far the drawn surface may deviate from the source mesh, in pixels. Halving
            /// it roughly doubles the number of triangles. 0 draws every triangle that fits the
            /// budget.
            error_px: f32 = 1.0 => Number(0.0..=1000.0);
            /// Sets the maximum number of mesh triangles in a frame. Each takes 12 bytes of GPU
            /// memory. A view that needs more is drawn at a coarser level of detail.
            max_triangles: u32 = 8_000_000 => Count(1024..=11_000_000);
        }
        /// Culling, which skips work without changing the picture.
        culling: CullingSettings {
            /// Skips geometry that lies outside the view.
            frustum: bool = true => Flag;
            /// Skips clusters whose triangles all face away from the camera.
            cone: bool = true => Flag;
            /// Skips geometry that a depth pyramid shows to be hidden behind other surfaces.
            occlusion: bool = true => Flag;
            /// Skips instances that are hidden behind the scene's authored occluders.
            occluders: bool = true => Flag;
        }
        /// How surfaces are drawn.
        render: RenderSettings {
            /// Chooses between deferred and forward lighting for opaque surfaces. Layered and
            /// see-through materials always use `forward`, and so does everything when MSAA is on.
            path: RenderPath = RenderPath::Deferred => Choice;
            /// Sets the rendering resolution as a multiple of the output resolution. Values above 1
            /// supersample. Values below 1 are faster, and TAA upscales the result.
            scale: f32 = 1.0 => Number(0.25..=4.0);
            /// Chooses how edges are smoothed. `taa` accumulates samples over several frames, which
            /// also smooths the noise of `pcss` shadows. `msaa` takes four samples in each pixel,
            /// and `fxaa` blends along the edges of the finished picture.
            antialiasing: Antialiasing = Antialiasing::Taa => Choice;
            /// Chooses how glass and blended surfaces are combined. `peeled` orders them in each
            /// pixel, and draws them twice for each layer in view. `sorted` orders whole meshes,
            /// and draws them once. `moments` estimates the order of blended surfaces, and draws
            /// them twice.
            transparency: Transparency = Transparency::Peeled => Choice;
            /// Limits how many transparent surfaces `peeled` puts in order in one pixel. Any behind
            /// those are blended mesh by mesh, and glass among them neither refracts nor tints.
            peeled_layers: u32 = 4 => Count(1..=16);
            /// Draws near materials and instances first, so that fewer hidden pixels are shaded.
            front_to_back: bool = true => Flag;
            /// Draws depth in a separate pass first, so that each pixel is shaded only once but
            /// each triangle is drawn twice. Where faces lie in the same plane, a different one may
            /// show.
            depth_prepass: bool = false => Flag;
            /// Chooses when materials get specialised shaders. `background` draws with an
            /// uber-shader until they are compiled, `wait` compiles them before drawing, and
            /// `never` always uses the uber-shader. Headless runs, screenshots and GL treat
            /// `background` as `wait`.
            variants: ShaderVariants = ShaderVariants::Background => Choice;
        }
        /// Shadows.
        shadow: ShadowSettings {
            /// Turns shadows on or off for all lights.
            enabled: bool = true => Flag;
            /// Sets the number of shadow cascades for each directional light. Each cascade reaches
            /// four times as far as the one before, so more cascades give sharper shadows near the
            /// camera.
            cascades: u32 = 3 => Count(1..=4);
            /// Sets the width and height of each shadow cascade, in texels. Larger maps give
            /// sharper shadows and use more memory.
            resolution: u32 = 2048 => Count(128..=8192);
            /// Sets the distance from the camera at which the shadow cascades end, in metres. In a
            /// smaller scene they end sooner.
            distance: f32 = 250.0 => Number(0.1..=100_000.0);
            /// Sets the width and height of each shadow map of a local light, in texels. Larger
            /// maps give sharper shadows and use more memory.
            lamp_resolution: u32 = 512 => Count(128..=4096);
            /// Sets the number of shadow maps that local lights share, and the nearest lights get
            /// them first. A point light, or a spot light wider than 60 degrees, needs six.
            lamp_maps: u32 = 48 => Count(0..=252);
            /// Chooses how shadow edges are softened. `pcf` softens them evenly, and `pcss` widens
            /// them with the distance from the caster. `moments` blurs the maps once, which is
            /// smooth and free of noise.
            filter: ShadowFilter = ShadowFilter::Pcf => Choice;
            /// Lets glass and blended materials tint and dim the light that passes through them.
            translucent: bool = true => Flag;
            /// Sets the length of screen-space contact shadows, in metres. They apply to the key
            /// light and to each local light that has no shadow map. 0 turns them off.
            contact: f32 = 0.0 => Number(0.0..=100.0);
        }
        /// A flat ground plane in the background, for a model to stand on.
        ground: GroundSettings {
            /// Sets the height of the background's ground plane, in metres. `auto` puts it at the
            /// scene's lowest point.
            height: Option<f32> = None => NumberOrAuto(-100_000.0..=100_000.0);
            /// Projects the environment onto the ground and onto a dome of this radius around the
            /// origin, in metres. 0 turns the projection off.
            dome_radius: f32 = 0.0 => Number(0.0..=100_000.0);
            /// Sets the height of the camera that photographed the environment map, in metres above
            /// the ground.
            capture_height: f32 = 1.7 => Number(0.01..=1000.0);
            /// Makes the ground a shadow catcher, so that shadows that fall on it darken the
            /// background.
            catch_shadows: bool = false => Flag;
        }
        /// The terrain.
        terrain: TerrainSettings {
            /// Sets the width, in tiles, of the square that each terrain LOD keeps loaded around
            /// the viewer. Each extra tile extends a LOD's range by about 32 of its cells, and uses
            /// more memory.
            window: u32 = 16 => Count(4..=48);
            /// Chooses how the blend of the terrain's layers is cached. `paged` keeps the parts
            /// that are in view in a virtual texture, and `composite` keeps everything around the
            /// viewer. `none` blends the layers again in every pixel.
            cache: TerrainCache = TerrainCache::Paged => Choice;
            /// Sets the number of pages in the terrain's cache. Each takes 145 KiB.
            cache_pages: u32 = 784 => Count(64..=3600);
            /// Sets how many pages of the terrain's cache are blended in one frame. With more,
            /// detail appears sooner and those frames take longer.
            pages_per_frame: u32 = 8 => Count(1..=1024);
            /// Hides the tiling of terrain textures by blending randomly offset copies of each
            /// layer's maps.
            stochastic: bool = true => Flag;
            /// Sets the distance around the viewer within which the terrain has collision, in
            /// metres.
            collision_distance: f32 = 200.0 => Number(1.0..=2000.0);
        }
        /// Distance haze, which fades far objects into the environment's colour.
        haze: HazeSettings {
            /// Sets the distance, in metres, over which haze at a height of 0 lets 37% (`1/e`) of
            /// the light through. Shorter distances give thicker haze, and 0 turns it off.
            distance: f32 = 0.0 => Number(0.0..=1_000_000.0);
            /// Sets the height over which the haze thins to 37% (`1/e`) of its density, in metres.
            height: f32 = 1200.0 => Number(1.0..=100_000.0);
        }
        /// Ambient occlusion.
        ao: AoSettings {
            /// Chooses the ambient occlusion method. `gtao` lets light pass behind thin objects,
            /// while `hbao` and `ssao` take fewer samples.
            method: OcclusionMethod = OcclusionMethod::Gtao => Choice;
            /// Sets the distance within which objects occlude a surface, in metres. `auto` is half
            /// the scene's radius, up to 1.5 m.
            radius: Option<f32> = None => NumberOrAuto(0.001..=100.0);
            /// Sets the exponent that is applied to ambient visibility. Higher values make the
            /// occlusion darker.
            intensity: f32 = 1.0 => Number(0.0..=8.0);
        }
        /// Streaming.
        stream: StreamSettings {
            /// Sets the GPU memory budget for geometry pages, in MiB. When the view needs more, the
            /// least important geometry stays coarse.
            geometry_mb: f32 = 128.0 => Number(0.0625..=2047.0);
            /// Sets the GPU memory budget for material textures, in MiB. When the view needs more,
            /// the least important mips are not loaded. Textures whose sides are not powers of two
            /// may exceed the budget.
            texture_mb: f32 = 512.0 => Number(0.0..=8192.0);
            /// Limits the geometry pages and mips that are uploaded in one frame, in MiB. A page or
            /// mip that is larger than this gets a frame to itself.
            upload_mb: f32 = 16.0 => Number(0.0..=1024.0);
            /// Sets the distance within which the scene's cells are loaded, in metres. If it is 0
            /// when the scene opens, the scene has no cells and is loaded whole.
            cell_distance: f32 = 0.0 => Number(0.0..=100_000.0);
            /// Sets the side of a cell, in metres. It takes effect when the scene opens.
            cell_size: f32 = 64.0 => Number(1.0..=10_000.0);
        }
        /// Exposure.
        exposure: ExposureSettings {
            /// Sets the exposure value at ISO 100. Higher values darken the picture, and 15 suits
            /// full sun. `auto` turns on automatic exposure, which `exposure.metering` controls.
            ev100: Option<f32> = None => NumberOrAuto(-16.0..=24.0);
            /// Chooses what automatic exposure measures. `incident` measures the light that falls
            /// on the scene, wherever the camera looks. The other modes take a histogram of the
            /// picture and expose its mean as middle grey.
            metering: Metering = Metering::Incident => Choice;
            /// Sets the percentage of the histogram's darkest pixels that automatic exposure
            /// ignores.
            dark_tail: f32 = 10.0 => Number(0.0..=49.0);
            /// Sets the percentage of the histogram's brightest pixels that automatic exposure
            /// ignores.
            bright_tail: f32 = 5.0 => Number(0.0..=49.0);
            /// Sets the time in which automatic exposure moves halfway to its target, in seconds.
            half_life: f32 = 0.3 => Number(0.0..=60.0);
            /// Sets how much darker than daylight a moonlit scene looks with automatic exposure, in
            /// stops. It applies only to scenes with a sky. Dusk is darkened by part of this
            /// amount.
            night_stops: f32 = 2.5 => Number(0.0..=8.0);
            /// Adds this many stops to the exposure. Positive values brighten the picture.
            compensation: f32 = 0.0 => Number(-16.0..=16.0);
        }
        /// Bloom, which spreads the light of bright pixels to their surroundings.
        bloom: BloomSettings {
            /// Sets the fraction of the light above the threshold that is spread as bloom. 0 turns
            /// off both bloom and glow.
            intensity: f32 = 0.04 => Number(0.0..=1.0);
            /// Sets the brightness after exposure at which bloom starts, where 1 is white.
            threshold: f32 = 1.0 => Number(0.0..=100.0);
            /// Adds this multiple of a glowing surface's light to the bloom, whatever the threshold
            /// is.
            glow: f32 = 1.0 => Number(0.0..=100.0);
        }
        /// Tone mapping.
        tone: ToneSettings {
            /// Chooses the tone curve. `neutral` is Khronos PBR Neutral, which keeps base colours
            /// true. `aces` has more contrast, `agx` takes bright colours smoothly to white, and
            /// `linear` clips them.
            curve: ToneCurve = ToneCurve::Neutral => Choice;
            /// Sets how strongly the scene's `.cube` colour grade is applied.
            grade: f32 = 1.0 => Number(0.0..=1.0);
            /// Sets how much dim light loses its colour and turns blue, as it does in night vision.
            /// `auto` is 0.6 in a scene with a sky, and 0 otherwise.
            purkinje: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        }
        /// Rigid bodies.
        physics: PhysicsSettings {
            /// Sets the downward acceleration, in metres per second squared.
            gravity: f32 = 9.81 => Number(-100.0..=100.0);
            /// Sets the rate of the fixed physics step. Higher rates are more accurate and take
            /// more time. The results do not depend on the frame rate.
            steps_per_second: u32 = 60 => Count(15..=1000);
            /// Pauses the simulation, so that every body stays where it is.
            paused: bool = false => Flag;
        }
        /// The volumes of a game's mixer, as factors of amplitude.
        audio: AudioSettings {
            /// Sets the overall volume, as a factor of amplitude.
            master: f32 = 1.0 => Number(0.0..=1.0);
            /// Sets the volume of the `effects` bus, as a factor of amplitude.
            effects: f32 = 1.0 => Number(0.0..=1.0);
            /// Sets the volume of the `music` bus, as a factor of amplitude.
            music: f32 = 0.7 => Number(0.0..=1.0);
            /// Sets the volume of the `ambience` bus, as a factor of amplitude. The wind and the
            /// thunder play on this bus.
            ambience: f32 = 1.0 => Number(0.0..=1.0);
            /// Sets the volume of the `interface` bus, as a factor of amplitude.
            interface: f32 = 1.0 => Number(0.0..=1.0);
        }
        /// A game's keys, mouse and pads.
        input: InputSettings {
            /// Multiplies the mouse's movement.
            sensitivity: f32 = 1.0 => Number(0.1..=5.0);
            /// Inverts the action `look_y`, which looks up and down.
            invert_y: bool = false => Flag;
            /// Sets the fraction of a gamepad stick's travel that is ignored around its centre.
            dead_zone: f32 = 0.15 => Number(0.0..=0.9);
            /// Sets the path of a file of gamepad mappings, in the format of SDL's
            /// `gamecontrollerdb.txt`.
            pad_mappings: String = String::new() => Text;
        }
        /// The window.
        window: WindowSettings {
            /// Chooses between a window and full screen. `borderless` covers the monitor with a
            /// frameless window, and `exclusive` takes the monitor over in its largest video mode.
            mode: WindowMode = WindowMode::Windowed => Choice;
            /// Selects a monitor by name. If no monitor has this name, the window's current monitor
            /// is used.
            monitor: String = String::new() => Text;
        }
        /// Clips and characters.
        animation: AnimationSettings {
            /// Multiplies the playback speed of clips and characters, and 0 freezes them. Ragdolls
            /// follow the `physics` settings instead.
            rate: f32 = 1.0 => Number(0.0..=4.0);
            /// Selects a clip to preview, by name. Every model that has a clip of this name loops
            /// it instead of running its animator.
            clip: String = String::new() => Text;
            /// Limits `animation.clip` to the models that are placed under this name.
            model: String = String::new() => Text;
            /// Freezes the previewed clip at this time on the source's timeline, in seconds. `auto`
            /// lets it play.
            time: Option<f32> = None => NumberOrAuto(-1e6..=1e6);
            /// Selects a second clip by name. It plays in step with `animation.clip`, and is
            /// blended with it.
            blend_clip: String = String::new() => Text;
            /// Sets the weight of `animation.blend_clip` in the blend.
            blend: f32 = 0.5 => Number(0.0..=1.0);
        }
        /// Views for inspecting content.
        debug: DebugSettings {
            /// Replaces the lit picture with a diagnostic view. `levels` runs from blue (source
            /// triangles) to red, `overdraw` runs from blue (shaded once) to red, and `residency`
            /// is red where detail is not loaded. `cascades` tints the sun's cascades red, green,
            /// blue and yellow, and `morph` is yellow where terrain is between levels.
            view: DebugView = DebugView::Lit => Choice;
            /// Draws the edges of the rendered triangles over the picture.
            wireframe: bool = false => Flag;
            /// Draws the borders of the terrain's patches.
            patch_borders: bool = false => Flag;
            /// Draws the edges of the collision shapes. Static bodies are blue, moving ones are
            /// orange, and sleeping ones are green.
            colliders: bool = false => Flag;
            /// Draws the bones of animated models. Left bones are blue, right ones are red, the
            /// trunk is yellow, and bones without a role are white.
            skeleton: bool = false => Flag;
            /// Freezes culling and level-of-detail selection at the current view, so that you can
            /// move the camera and inspect the result.
            freeze_culling: bool = false => Flag;
        }
    } and {
        /// Probe volumes.
        probes: super::ProbeSettings,
        /// Reflections.
        reflections: super::ReflectionSettings,
        /// Screen-space global illumination.
        gi: super::GiSettings,
        /// The lens.
        lens: super::LensSettings,
        /// The film.
        film: super::FilmSettings,
        /// The sky.
        sky: super::SkySettings,
        /// The time and the place.
        clock: super::ClockSettings,
        /// The moon.
        moon: super::MoonSettings,
        /// The stars.
        stars: super::StarSettings,
        /// The nebula.
        nebula: super::NebulaSettings,
        /// The aurora.
        aurora: super::AuroraSettings,
        /// The weather.
        weather: super::WeatherSettings,
        /// The wind.
        wind: super::WindSettings,
        /// The clouds.
        clouds: super::CloudSettings,
        /// The fog.
        fog: super::FogSettings,
        /// The sea.
        ocean: super::OceanSettings,
        /// The waves of the local wind.
        wind_sea: super::WindSeaSettings,
        /// The waves of a distant wind.
        swell: super::SwellSettings,
    }
}
