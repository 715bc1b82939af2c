//! The player's settings.

choice! {
    /// How the window lies on its monitor.
    WindowMode {
        /// In a frame.
        Windowed = "windowed",
        /// Over all of it.
        Borderless = "borderless",
        /// Alone on it, in its largest video mode.
        Exclusive = "exclusive",
    }
}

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
        /// The lit scene, tinted by the sun's cascade.
        Cascades = "cascades",
        /// Yellow where terrain is still on its way from its parent's surface to its own.
        Morph = "morph",
    }
}

choice! {
    /// How exposed light becomes display colour.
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
        /// In one pass over the G-buffer.
        Deferred = "deferred",
        /// As they are drawn.
        Forward = "forward",
    }
}

choice! {
    /// How blended surfaces are laid over each other.
    Transparency {
        /// From far to near, by material and by instance.
        Sorted = "sorted",
        /// In any order, each dimmed by what the moments of the depth put in front of it.
        Moments = "moments",
    }
}

choice! {
    /// How edges are smoothed.
    Antialiasing {
        /// Not at all.
        None = "none",
        /// By blending along the edges in the finished picture.
        Fxaa = "fxaa",
        /// By gathering samples over frames.
        Taa = "taa",
        /// With four samples of coverage in each pixel.
        Msaa = "msaa",
    }
}

choice! {
    /// When each material gets a shader with only its own features.
    ShaderVariants {
        /// Once a thread has compiled it. An uber-shader draws until then.
        Background = "background",
        /// Before its first frame.
        Wait = "wait",
        /// Never.
        Never = "never",
    }
}

choice! {
    /// How shadows' edges are softened.
    ShadowFilter {
        /// Evenly, over a few texels.
        Pcf = "pcf",
        /// By the light's size and the caster's distance.
        Pcss = "pcss",
        /// By blurring four moments of the depth.
        Moments = "moments",
    }
}

choice! {
    /// How ambient occlusion is estimated.
    OcclusionMethod {
        /// Not at all.
        None = "none",
        /// From points in a hemisphere.
        Ssao = "ssao",
        /// From horizons.
        Hbao = "hbao",
        /// From cosine-weighted sectors in a bitmask.
        Gtao = "gtao",
    }
}

choice! {
    /// Where the blend of the terrain's layers is kept.
    TerrainCache {
        /// Nowhere: each pixel blends them.
        None = "none",
        /// In a composite around the viewer at every scale, whichever way it looks.
        Composite = "composite",
        /// In the pages of a virtual texture that the view needs, or soon will.
        Paged = "paged",
    }
}

choice! {
    /// What automatic exposure measures.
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
    /// Everything that `player --set` accepts.
    PlayerSettings with PRESETS {
        /// Level of detail.
        lod: LodSettings {
            /// How far the drawn surface may stray from the source, in pixels. Halving it roughly
            /// doubles the triangles. 0 draws every triangle that fits the budget.
            error_px: f32 = 1.0 => Number(0.0..=1000.0);
            /// The most triangles of meshes in a frame, each of which takes 12 bytes of GPU memory. A view that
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
            /// Where opaque surfaces are lit. Layered and see-through materials always take `forward`, and
            /// so does MSAA.
            path: RenderPath = RenderPath::Deferred => Choice;
            /// The size that is drawn, over the picture's. Above 1 it supersamples; below, TAA upscales.
            scale: f32 = 1.0 => Number(0.25..=4.0);
            /// `taa` gathers samples over frames, and also smooths the noise of `pcss`. `msaa` takes four.
            antialiasing: Antialiasing = Antialiasing::Taa => Choice;
            /// `moments` blends surfaces that cross or interleave, at the price of drawing them twice.
            transparency: Transparency = Transparency::Sorted => Choice;
            /// Draws near materials and instances first, so that fewer hidden pixels are shaded.
            front_to_back: bool = true => Flag;
            /// Draws depth alone first. Each pixel is then shaded once, and each triangle drawn twice.
            /// Of faces that lie in one plane, another may show.
            depth_prepass: bool = false => Flag;
            /// With `background` an uber-shader draws each material until its own is compiled, and with `never`
            /// for good. Headless runs, screenshots and GL take `background` as `wait`.
            variants: ShaderVariants = ShaderVariants::Background => Choice;
        }
        /// Shadows.
        shadow: ShadowSettings {
            /// Whether any light casts shadows.
            enabled: bool = true => Flag;
            /// The maps for each directional light. Each reaches four times as far as the one before.
            cascades: u32 = 3 => Count(1..=4);
            /// The side of each of them, in texels.
            resolution: u32 = 2048 => Count(128..=8192);
            /// The metres from the eye at which they end. In a smaller scene they end sooner.
            distance: f32 = 250.0 => Number(0.1..=100_000.0);
            /// The side of a lamp's maps, in texels.
            lamp_resolution: u32 = 512 => Count(128..=4096);
            /// The maps for lamps, nearest first. A point light or a spot wider than 60 degrees takes six.
            lamp_maps: u32 = 48 => Count(0..=252);
            /// `pcss` widens a shadow's edge with the distance from its caster. `moments` blurs the maps
            /// once, and is smooth without noise.
            filter: ShadowFilter = ShadowFilter::Pcf => Choice;
            /// Glass and blended materials tint and dim the light that passes them.
            translucent: bool = true => Flag;
            /// The metres over which what is on screen shadows the key light, and each lamp without a map. 0 is off.
            contact: f32 = 0.0 => Number(0.0..=100.0);
        }
        /// A level ground in the background, for a model to stand on.
        ground: GroundSettings {
            /// Its height in metres. `auto` is the scene's lowest point.
            height: Option<f32> = None => NumberOrAuto(-100_000.0..=100_000.0);
            /// Above 0, the environment is projected onto the ground and a dome of this radius around the origin.
            dome_radius: f32 = 0.0 => Number(0.0..=100_000.0);
            /// How far above its ground the environment was photographed, in metres.
            capture_height: f32 = 1.7 => Number(0.01..=1000.0);
            /// The lights' shadows darken the background where they fall on the ground.
            catch_shadows: bool = false => Flag;
        }
        /// The terrain.
        terrain: TerrainSettings {
            /// The tiles along the square that each level keeps around the viewer. A level's detail reaches about
            /// 32 of its cells for each.
            window: u32 = 16 => Count(4..=48);
            /// `paged` is a virtual texture of the layers' blend, `composite` keeps it around the viewer whatever is
            /// seen, and `none` blends them in every pixel.
            cache: TerrainCache = TerrainCache::Paged => Choice;
            /// The pages in that cache, of 145 KiB each.
            cache_pages: u32 = 784 => Count(64..=3600);
            /// The pages that one frame blends.
            pages_per_frame: u32 = 8 => Count(1..=1024);
            /// Blends randomly offset copies of each layer's maps, so that they do not show as tiles.
            stochastic: bool = true => Flag;
            /// The metres around the viewer within which it has collision.
            collision_distance: f32 = 200.0 => Number(1.0..=2000.0);
        }
        /// Air that fades what is far into the environment's light.
        haze: HazeSettings {
            /// The metres of air at a height of 0 that let 37% through. 0 is no haze.
            distance: f32 = 0.0 => Number(0.0..=1_000_000.0);
            /// The metres of height over which it thins to 37%.
            height: f32 = 1200.0 => Number(1.0..=100_000.0);
        }
        /// Ambient occlusion.
        ao: AoSettings {
            /// `gtao` lets light pass behind thin things; `hbao` and `ssao` take fewer samples.
            method: OcclusionMethod = OcclusionMethod::Gtao => Choice;
            /// How far away things occlude, in metres. `auto` is half the scene's radius, and 1.5 at most.
            radius: Option<f32> = None => NumberOrAuto(0.001..=100.0);
            /// The power that visibility is raised to.
            intensity: f32 = 1.0 => Number(0.0..=8.0);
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
            /// What `auto` measures: the light on the scene, whatever the camera does, or a histogram of
            /// the picture, whose mean becomes middle grey.
            metering: Metering = Metering::Incident => Choice;
            /// The percentage of the histogram that is ignored at its dark end.
            dark_tail: f32 = 10.0 => Number(0.0..=49.0);
            /// The percentage that is ignored at its bright end.
            bright_tail: f32 = 5.0 => Number(0.0..=49.0);
            /// The seconds in which the exposure covers half its way to the histogram's.
            half_life: f32 = 0.3 => Number(0.0..=60.0);
            /// Under a sky, the stops by which `auto` shows moonlight darker than daylight. Dusk takes a share of them.
            night_stops: f32 = 2.5 => Number(0.0..=8.0);
            /// Stops added to the exposure; positive is brighter.
            compensation: f32 = 0.0 => Number(-16.0..=16.0);
        }
        /// Light that spills from what is bright.
        bloom: BloomSettings {
            /// The share of the light above the threshold that is spread. 0 switches bloom and glow off.
            intensity: f32 = 0.04 => Number(0.0..=1.0);
            /// The exposed light at which it starts; 1 is white.
            threshold: f32 = 1.0 => Number(0.0..=100.0);
            /// How many times its light a glowing surface adds to that, whatever the threshold.
            glow: f32 = 1.0 => Number(0.0..=100.0);
        }
        /// Tone mapping.
        tone: ToneSettings {
            /// `neutral` is Khronos PBR Neutral, which keeps base colours true. `aces` has more contrast, `agx`
            /// takes bright colours smoothly to white, and `linear` clips.
            curve: ToneCurve = ToneCurve::Neutral => Choice;
            /// How much of the scene's `.cube` grade applies.
            grade: f32 = 1.0 => Number(0.0..=1.0);
            /// How far dim light loses its colour and turns blue, as it does for the eye's rods. `auto` is 0.6
            /// under a sky, and otherwise 0.
            purkinje: Option<f32> = None => NumberOrAuto(0.0..=1.0);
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
        /// The volumes of a game's mixer, as factors of amplitude.
        audio: AudioSettings {
            /// Of everything.
            master: f32 = 1.0 => Number(0.0..=1.0);
            /// Of the bus `effects`.
            effects: f32 = 1.0 => Number(0.0..=1.0);
            /// Of the bus `music`.
            music: f32 = 0.7 => Number(0.0..=1.0);
            /// Of the bus `ambience`, which has the wind and the thunder.
            ambience: f32 = 1.0 => Number(0.0..=1.0);
            /// Of the bus `interface`.
            interface: f32 = 1.0 => Number(0.0..=1.0);
        }
        /// A game's keys, mouse and pads.
        input: InputSettings {
            /// Multiplies the mouse's movement.
            sensitivity: f32 = 1.0 => Number(0.1..=5.0);
            /// Turns the action `look_y` round.
            invert_y: bool = false => Flag;
            /// The share of a stick's travel that counts as none.
            dead_zone: f32 = 0.15 => Number(0.0..=0.9);
            /// A file of pad mappings, in the form of SDL's `gamecontrollerdb.txt`.
            pad_mappings: String = String::new() => Text;
        }
        /// The window.
        window: WindowSettings {
            /// `borderless` covers the monitor, and `exclusive` takes it over.
            mode: WindowMode = WindowMode::Windowed => Choice;
            /// The monitor's name. If none has it, the one that the window is on serves.
            monitor: String = String::new() => Text;
        }
        /// Clips and characters.
        animation: AnimationSettings {
            /// Multiplies the time that passes for them. 0 holds them still. Ragdolls follow `physics`.
            rate: f32 = 1.0 => Number(0.0..=4.0);
            /// Every model that has a clip of this name repeats it, in place of its animator.
            clip: String = String::new() => Text;
            /// Only the models that are placed under this name do.
            model: String = String::new() => Text;
            /// Holds that clip at this time on the source's timeline. `auto` plays it.
            time: Option<f32> = None => NumberOrAuto(-1e6..=1e6);
            /// A second clip, which plays in step with it.
            blend_clip: String = String::new() => Text;
            /// The second clip's share.
            blend: f32 = 0.5 => Number(0.0..=1.0);
        }
        /// Views for inspecting content.
        debug: DebugSettings {
            /// What the picture shows. `levels` runs from blue, the source's triangles, to red.
            /// `residency` is red where detail is missing. `overdraw` runs from blue, shaded once, to red.
            /// `cascades` tints the sun's light red, green, blue and yellow. `morph` is yellow where terrain is between levels.
            view: DebugView = DebugView::Lit => Choice;
            /// Draws the edges of the selected triangles over the picture.
            wireframe: bool = false => Flag;
            /// Draws the borders of the terrain's patches.
            patch_borders: bool = false => Flag;
            /// Draws the edges of the collision shapes: blue if static, orange if moving, green if
            /// asleep.
            colliders: bool = false => Flag;
            /// Draws the bones: blue on the left, red on the right, yellow in the trunk and white where they have no role.
            skeleton: bool = false => Flag;
            /// Culls and picks detail for the present view from now on, wherever the camera goes.
            freeze_culling: bool = false => Flag;
        }
    } and {
        /// Probe volumes.
        probes: super::ProbeSettings,
        /// Reflections.
        reflections: super::ReflectionSettings,
        /// Bounced light on screen.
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
        /// The waves of the present wind.
        wind_sea: super::WindSeaSettings,
        /// The waves of a distant one.
        swell: super::SwellSettings,
    }
}
