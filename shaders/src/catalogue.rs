//! Every WGSL file: the modules that others import, and the shaders with their switches.

use crate::Shader;

macro_rules! modules {
    ($($path:literal,)+) => {
        /// The path and source of each importable module. A module comes after those it imports.
        pub(crate) const MODULES: &[(&str, &str)] =
            &[$(($path, include_str!(concat!("../wgsl/", $path)))),+];
    };
}

macro_rules! shaders {
    ($($(#[$doc:meta])+ $name:ident = $path:literal $switches:expr;)+) => {
        $(
            $(#[$doc])+
            pub const $name: Shader = Shader {
                path: $path,
                switches: &$switches,
                source: include_str!(concat!("../wgsl/", $path)),
            };
        )+

        /// Every shader, for the test that validates them all.
        pub const ALL: &[Shader] = &[$($name),+];
    };
}

modules! {
    "common/math.wgsl",
    "common/color.wgsl",
    "common/octahedral.wgsl",
    "common/view.wgsl",
    "common/noise.wgsl",
    "common/random.wgsl",
    "common/moments.wgsl",
    "geometry/tables.wgsl",
    "geometry/wind.wgsl",
    "geometry/page.wgsl",
    "geometry/vertex_transform.wgsl",
    "geometry/lod_selection.wgsl",
    "geometry/scan.wgsl",
    "geometry/phase.wgsl",
    "geometry/lists.wgsl",
    "geometry/vertex_pulling.wgsl",
    "occlusion/levels.wgsl",
    "geometry/cull.wgsl",
    "debug/colors.wgsl",
    "shading/surface.wgsl",
    "shading/overlay.wgsl",
    "graph/nodes.wgsl",
    "graph/run.wgsl",
    "shading/material.wgsl",
    "shading/parallax.wgsl",
    "shading/strands.wgsl",
    "shading/fragment.wgsl",
    "shading/hair.wgsl",
    "shading/iridescence.wgsl",
    "shading/brdf.wgsl",
    "lighting/grid.wgsl",
    "lighting/interiors.wgsl",
    "shadow/filter.wgsl",
    "shading/lobe.wgsl",
    "shading/subsurface.wgsl",
    "traced/march.wgsl",
    "shadow/contact.wgsl",
    "volumes/probes.wgsl",
    "volumes/gather.wgsl",
    "volumes/rays.wgsl",
    "reflections/probes.wgsl",
    "decals/project.wgsl",
    "transparency/moments.wgsl",
    "shading/environment.wgsl",
    "shading/haze.wgsl",
    "air/phase.wgsl",
    "ocean/state.wgsl",
    "air/table.wgsl",
    "clouds/shade.wgsl",
    "shading/rectangle.wgsl",
    "ocean/shore.wgsl",
    "ocean/light.wgsl",
    "shading/lights.wgsl",
    "lighting/ground.wgsl",
    "shading/transmission.wgsl",
    "gbuffer/tags.wgsl",
    "gbuffer/read.wgsl",
    "gbuffer/store.wgsl",
    "ao/half.wgsl",
    "lens/circle.wgsl",
    "film/camera_effects.wgsl",
    "terrain/tiles.wgsl",
    "terrain/vertex.wgsl",
    "terrain/blend.wgsl",
    "terrain/pages.wgsl",
    "terrain/surface.wgsl",
    "sky/state.wgsl",
    "sky/atmosphere.wgsl",
    "sky/discs.wgsl",
    "sky/stars.wgsl",
    "sky/galaxy.wgsl",
    "sky/aurora.wgsl",
    "sky/panorama.wgsl",
    "clouds/field.wgsl",
    "clouds/low.wgsl",
    "clouds/high.wgsl",
    "clouds/layers.wgsl",
    "sky/bolt.wgsl",
    "air/scatter.wgsl",
    "weather/shelter.wgsl",
    "weather/surface.wgsl",
    "weather/drops.wgsl",
    "particles/particle.wgsl",
    "particles/billboard.wgsl",
    "ocean/waves.wgsl",
    "ocean/hit.wgsl",
    "ocean/glitter.wgsl",
    "ocean/daylight.wgsl",
}

shaders! {
    /// Culls instances and walks down their hierarchies.
    TRAVERSE = "geometry/traverse.wgsl" [];
    /// Culls clusters, picks the cut, and writes the index buffer and the indirect draws.
    SELECT = "geometry/select.wgsl" [];
    /// Morphs and skins the vertices of posed meshes.
    SKIN = "geometry/skin.wgsl" [];
    /// Builds the depth pyramid.
    PYRAMID = "occlusion/build.wgsl" [];
    /// Draws the selected clusters into the G-buffer.
    GBUFFER = "gbuffer/write.wgsl" [
        "TEXTURED", "OVERLAYS", "PARALLAX", "GRAPH", "ALPHA_TEST", "DEPTH_ONLY", "THIN_GBUFFER", "MOTION",
        "INTERIORS", "DECALS", "SSR",
    ];
    /// Lights the G-buffer and fills the background.
    LIGHTING = "lighting/deferred.wgsl" [
        "GROUND", "LIGHTS", "AREA_LIGHTS", "IES_PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO", "SKY",
        "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS", "MOMENT_SHADOWS", "COLORED_SHADOWS", "CONTACT_SHADOWS",
        "PROBE_VOLUMES", "REFLECTION_PROBES", "SSR", "SSGI",
    ];
    /// Draws and lights the selected clusters.
    FORWARD = "lighting/forward.wgsl" [
        "TEXTURED", "OVERLAYS", "ALPHA_TEST", "BLEND", "MSAA", "LAYER_MAPS", "SPECULAR", "CLEARCOAT",
        "SHEEN", "ANISOTROPY", "IRIDESCENCE", "TRANSMISSION", "LIGHTS", "AREA_LIGHTS", "IES_PROFILES",
        "SHADOWS", "PCSS", "INTERIORS", "AO", "SKY", "CLOUD_SHADOWS", "AIR", "WET", "SHELTER",
        "SEA", "SEA_MAPS", "MOMENT_SHADOWS", "COLORED_SHADOWS", "CONTACT_SHADOWS", "PROBE_VOLUMES", "REFLECTION_PROBES", "SSR",
        "SSGI", "DECALS", "PARALLAX", "GRAPH", "HAIR", "SUBSURFACE", "SUBSURFACE_DIFFUSE", "SUBSURFACE_RESOLVE",
        "OIT", "DIFFUSE_TRANSMISSION",
    ];
    /// Draws the light that transparent materials absorb, for the camera or for a shadow map.
    ABSORB = "transparency/absorb.wgsl" [
        "TEXTURED", "PARALLAX", "GRAPH", "LAYER_MAPS", "TRANSMISSION", "COLORED_SHADOW_PASS",
    ];
    /// Composites the order-independent transparent surfaces over the image.
    COMPOSITE = "transparency/composite.wgsl" [];
    /// Blurs a shadow map's moments.
    SHADOW_MOMENTS = "shadow/moments.wgsl" ["VERTICAL"];
    /// Traces and lights the rays of probe volumes.
    VOLUME_TRACE = "volumes/trace.wgsl" ["IES_PROFILES", "SKY", "CLOUD_SHADOWS"];
    /// Relocates the probes of probe volumes, and blends the traced rays into them.
    VOLUME_BLEND = "volumes/blend.wgsl" [];
    /// Copies one rendered face into a reflection probe's octahedral map.
    PROBE_FACE = "reflections/face.wgsl" [];
    /// Prefilters a reflection probe for one roughness.
    PROBE_PREFILTER = "reflections/prefilter.wgsl" [];
    /// Builds the pyramid of nearest depths.
    NEAREST = "traced/nearest.wgsl" ["FIRST"];
    /// Traces screen-space reflections or bounce light.
    SCREEN_RAYS = "traced/rays.wgsl" ["DIFFUSE"];
    /// Accumulates the screen-space rays over frames.
    ACCUMULATE = "traced/accumulate.wgsl" [];
    /// Denoises the screen-space rays with an edge-avoiding filter.
    DENOISE = "traced/denoise.wgsl" ["DIFFUSE"];
    /// Saves the opaque image for the next frame's screen-space rays.
    SAVE_LIGHTING = "traced/save_lighting.wgsl" [];
    /// Finds the largest motion or circle of confusion around each tile.
    LENS_TILES = "lens/tiles.wgsl" ["COC"];
    /// Halves the image for depth of field, and finds its circles of confusion.
    LENS_HALVE = "lens/halve.wgsl" [];
    /// Spreads each texel over its circle of confusion.
    BOKEH = "lens/bokeh.wgsl" [];
    /// Composites the depth of field's blurred layers with the sharp image.
    FOCUS = "lens/focus.wgsl" [];
    /// Finds how far each pixel moves while the shutter is open.
    VELOCITY = "lens/velocity.wgsl" [];
    /// Applies motion blur.
    MOTION_BLUR = "lens/motion_blur.wgsl" [];
    /// Makes the ghosts and the halo of lens flare.
    FLARE = "lens/flare.wgsl" ["FIRST"];
    /// Picks the terrain's patches, and writes their draw.
    TERRAIN_SELECT = "terrain/select.wgsl" [];
    /// Draws the depth of the terrain's patches.
    TERRAIN_DEPTH = "terrain/depth.wgsl" ["DEPTH_ONLY"];
    /// Fills the G-buffer where the terrain is visible.
    TERRAIN_GBUFFER = "terrain/gbuffer.wgsl" ["CACHED", "THIN_GBUFFER", "MOTION", "INTERIORS", "DECALS"];
    /// Draws and lights the terrain's patches.
    TERRAIN_FORWARD = "terrain/forward.wgsl" [
        "CACHED", "LIGHTS", "AREA_LIGHTS", "IES_PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO", "SKY",
        "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS", "MOMENT_SHADOWS", "COLORED_SHADOWS", "CONTACT_SHADOWS",
        "PROBE_VOLUMES", "REFLECTION_PROBES", "SSR", "SSGI", "DECALS",
    ];
    /// Draws the edges of the terrain's triangles and patches.
    TERRAIN_LINES = "terrain/lines.wgsl" ["WIREFRAME", "BORDERS"];
    /// Blends the terrain's layers into pages of its virtual texture.
    TERRAIN_PAGE = "terrain/page.wgsl" [];
    /// Records which pages of the terrain's virtual texture are needed.
    TERRAIN_FEEDBACK = "terrain/feedback.wgsl" [];
    /// Fills the background.
    BACKDROP = "lighting/backdrop.wgsl" [
        "GROUND", "LIGHTS", "AREA_LIGHTS", "IES_PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO", "SKY",
        "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS", "MOMENT_SHADOWS", "COLORED_SHADOWS",
    ];
    /// Marks the lights, interiors, reflection probes and decals that reach each froxel.
    FROXELS = "lighting/froxels.wgsl" [];
    /// Fills the atmosphere's table of optical depths.
    SKY_DEPTHS = "sky/depths.wgsl" [];
    /// Fills the atmosphere's table of multiple scattering.
    SKY_MULTIPLE = "sky/multiple.wgsl" [];
    /// Fills the table of the sky's radiance.
    SKY_TABLE = "sky/table.wgsl" ["SKYBOX"];
    /// Draws the sky in the background.
    SKY_BACKGROUND = "sky/background.wgsl" ["NO_DEPTH_TEST", "STARS", "NEBULA", "AURORA", "CLOUDS", "BOLT"];
    /// Draws the sky into a panorama.
    SKY_CAPTURE = "sky/capture.wgsl" [
        "STARS", "NEBULA", "AURORA", "CLOUDS", "LOW_CLOUDS", "DOME", "SKYBOX",
    ];
    /// Prefilters the sky's panorama into a cube map for image-based lighting.
    SKY_PREFILTER = "sky/prefilter.wgsl" ["EXHAUSTIVE"];
    /// Cross-fades two bakes of the sky's image-based lighting.
    SKY_FADE = "sky/fade.wgsl" [];
    /// Draws the clouds of the background.
    CLOUD_BACKGROUND = "clouds/background.wgsl" ["LOW_CLOUDS", "DOME", "SKYBOX"];
    /// Draws the clouds that lie in front of surfaces.
    CLOUD_FRONT = "clouds/front.wgsl" ["AIR"];
    /// Fills the map of the clouds' transmittance towards the sun or the moon.
    CLOUD_SHADOWS = "clouds/shadow_map.wgsl" [];
    /// Fills the air's froxels with aerial perspective.
    AERIAL = "air/aerial.wgsl" ["CLOUD_SHADOWS"];
    /// Fills the air's froxels with fog.
    FOG = "air/fog.wgsl" [
        "LIGHTS", "IES_PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR",
    ];
    /// Fills the sea's cascades with their spectra, or with their trochoids.
    SEA_SPECTRUM = "ocean/spectrum.wgsl" [];
    /// Transforms the sea's spectra into displacements.
    SEA_FFT = "ocean/fft.wgsl" [];
    /// Derives the slopes, foam, caustics and mips of the sea's cascades.
    SEA_MAPS = "ocean/maps.wgsl" [];
    /// Displaces the vertices of the sea's projected grid.
    SEA_VERTICES = "ocean/vertices.wgsl" ["GERSTNER", "MOTION"];
    /// Draws the sea's projected grid.
    SEA_GRID = "ocean/grid.wgsl" ["MOTION"];
    /// Fills the water's froxels.
    SEA_MEDIUM = "ocean/medium.wgsl" ["LIGHTS", "IES_PROFILES", "SHADOWS", "SKY", "CLOUD_SHADOWS"];
    /// Shades the sea over the opaque image.
    SEA_SHADE = "ocean/shade.wgsl" [
        "UNDERWATER", "MSAA", "LIGHTS", "IES_PROFILES", "SHADOWS", "PCSS", "INTERIORS", "SKY",
        "CLOUD_SHADOWS", "AIR", "SEA", "SEA_MAPS",
    ];
    /// Adds the sea to the G-buffer.
    SEA_MERGE = "ocean/merge.wgsl" ["THIN_GBUFFER", "INTERIORS"];
    /// Moves rain and snow.
    DROP_FALL = "weather/fall.wgsl" ["SHELTER"];
    /// Draws rain and snow.
    DROP_DRAW = "weather/draw.wgsl" [
        "LIGHTS", "IES_PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR",
    ];
    /// Moves an emitter's particles.
    PARTICLE_SIMULATE = "particles/simulate.wgsl" [];
    /// Draws an emitter's particles.
    PARTICLE_DRAW = "particles/draw.wgsl" [
        "LIGHTS", "IES_PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR",
    ];
    /// Draws a triangle over the whole target, for every shader without a vertex stage.
    SCREEN = "common/screen.wgsl" [];
    /// Halves the depth, the normals and the emission.
    HALVE = "ao/halve.wgsl" [];
    /// Estimates ambient occlusion at half size.
    AO_SEARCH = "ao/search.wgsl" ["SSAO", "HBAO"];
    /// Smooths the ambient occlusion and brings it to full size.
    AO_UPSAMPLE = "ao/upsample.wgsl" [];
    /// Applies temporal antialiasing and upscaling.
    TAA = "antialias/temporal.wgsl" [];
    /// Applies FXAA to the tone-mapped image.
    FXAA = "antialias/fxaa.wgsl" [];
    /// Copies a texture to another size.
    RESAMPLE = "antialias/resample.wgsl" [];
    /// Takes one step down or up the bloom pyramid.
    BLOOM = "bloom/bloom.wgsl" ["FIRST", "GLOW", "UP"];
    /// Meters the image for automatic exposure.
    HISTOGRAM = "tone/histogram.wgsl" [];
    /// Outlines the marked meshes.
    OUTLINE = "tone/outline.wgsl" ["TAA"];
    /// Maps exposed light to display colour.
    TONE = "tone/tone.wgsl" [
        "NEUTRAL", "ACES", "AGX", "BLOOM", "GRADE", "PURKINJE", "FLARE", "CAMERA_EFFECTS",
    ];
    /// Shows the G-buffer instead of the lit image.
    DEBUG_VIEW = "debug/view.wgsl" [];
    /// Colours each pixel by how often it was shaded.
    OVERDRAW = "debug/overdraw.wgsl" [];
    /// Draws the selected triangles' edges.
    WIREFRAME = "debug/wireframe.wgsl" [];
    /// Draws the boxes and glyphs of an interface.
    QUADS = "interface/quads.wgsl" [];
    /// Draws the world's lines, such as the colliders' edges.
    LINES = "debug/lines.wgsl" [];
}
