//! Every WGSL file.

use crate::Shader;

macro_rules! modules {
    ($($path:literal,)+) => {
        /// The files that others import, each after those that it imports itself.
        pub(crate) const MODULES: &[(&str, &str)] = &[$(($path, include_str!(concat!("../wgsl/", $path)))),+];
    };
}

macro_rules! shaders {
    ($($(#[$doc:meta])+ $name:ident = $path:literal $switches:expr;)+) => {
        $(
            $(#[$doc])+
            pub const $name: Shader =
                Shader { path: $path, switches: &$switches, source: include_str!(concat!("../wgsl/", $path)) };
        )+

        /// Every shader, for the test that validates them all.
        pub const ALL: &[Shader] = &[$($name),+];
    };
}

modules! {
    "common/color.wgsl",
    "common/octahedral.wgsl",
    "common/view.wgsl",
    "common/noise.wgsl",
    "common/random.wgsl",
    "common/moments.wgsl",
    "geometry/tables.wgsl",
    "geometry/wind.wgsl",
    "geometry/page.wgsl",
    "geometry/placed.wgsl",
    "geometry/cut.wgsl",
    "geometry/scan.wgsl",
    "geometry/phase.wgsl",
    "geometry/lists.wgsl",
    "geometry/corner.wgsl",
    "occlusion/levels.wgsl",
    "geometry/cull.wgsl",
    "debug/colors.wgsl",
    "shading/surface.wgsl",
    "shading/overlay.wgsl",
    "graph/nodes.wgsl",
    "graph/run.wgsl",
    "shading/material.wgsl",
    "shading/relief.wgsl",
    "shading/strands.wgsl",
    "shading/fragment.wgsl",
    "shading/hair.wgsl",
    "shading/film.wgsl",
    "shading/brdf.wgsl",
    "lighting/grid.wgsl",
    "lighting/interiors.wgsl",
    "shadow/filter.wgsl",
    "shading/lobe.wgsl",
    "shading/skin.wgsl",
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
    "film/finish.wgsl",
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
        "TEXTURED", "OVERLAYS", "RELIEF", "GRAPH", "CUTOUT", "COVERAGE", "THIN", "MOTION", "INTERIORS", "DECALS", "REFLECTIONS"
    ];
    /// Lights the G-buffer and fills the background.
    LIGHTING = "lighting/deferred.wgsl" [
        "GROUND", "LIGHTS", "RECTANGLES", "PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO",
        "SKY", "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS",
        "MOMENTS", "TINTED", "CONTACT", "VOLUMES", "PROBES", "REFLECTIONS", "BOUNCE"
    ];
    /// Draws and lights the selected clusters.
    FORWARD = "lighting/forward.wgsl" [
        "TEXTURED", "OVERLAYS", "CUTOUT", "BLEND", "SAMPLES", "LAYER_MAPS", "SPECULAR", "CLEARCOAT", "SHEEN", "ANISOTROPY", "FILM",
        "TRANSMISSION", "LIGHTS", "RECTANGLES", "PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO",
        "SKY", "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS",
        "MOMENTS", "TINTED", "CONTACT", "VOLUMES", "PROBES", "REFLECTIONS", "BOUNCE", "DECALS",
        "RELIEF", "GRAPH", "HAIR", "SUBSURFACE", "SOAKING", "SCATTERED", "ORDERLESS", "DIFFUSE_TRANSMISSION"
    ];
    /// Draws what see-through materials take from the eye's light, or from a shadow map's.
    ABSORB = "transparency/absorb.wgsl" ["TEXTURED", "RELIEF", "GRAPH", "LAYER_MAPS", "TRANSMISSION", "TINTING"];
    /// Lays the sum of the blended surfaces over the picture.
    COMPOSITE = "transparency/composite.wgsl" [];
    /// Blurs a shadow map's moments.
    SHADOW_MOMENTS = "shadow/moments.wgsl" ["DOWN"];
    /// Traces and lights the rays of probe volumes.
    VOLUME_TRACE = "volumes/trace.wgsl" ["PROFILES", "SKY", "CLOUD_SHADOWS"];
    /// Moves their probes, and blends the rays into them.
    VOLUME_BLEND = "volumes/blend.wgsl" [];
    /// Puts a picture into a reflection probe.
    PROBE_FACE = "reflections/face.wgsl" [];
    /// Blurs that for one roughness.
    PROBE_PREFILTER = "reflections/prefilter.wgsl" [];
    /// Builds the pyramid of nearest depths.
    NEAREST = "traced/nearest.wgsl" ["FIRST"];
    /// Traces reflections or bounced light through it.
    SCREEN_RAYS = "traced/rays.wgsl" ["DIFFUSE"];
    /// Gathers those over frames.
    ACCUMULATE = "traced/accumulate.wgsl" [];
    /// Blurs them along surfaces.
    DENOISE = "traced/denoise.wgsl" ["DIFFUSE"];
    /// Keeps the picture that they will meet.
    KEEP_LIGHT = "traced/keep.wgsl" [];
    /// Finds the longest blur around each tile.
    LENS_TILES = "lens/tiles.wgsl" ["CIRCLES"];
    /// Halves the picture, and finds its blur circles.
    LENS_HALVE = "lens/halve.wgsl" [];
    /// Spreads each texel over its circle.
    BOKEH = "lens/bokeh.wgsl" [];
    /// Joins that with what is sharp.
    FOCUS = "lens/focus.wgsl" [];
    /// Finds how far each pixel moves while the shutter is open.
    VELOCITY = "lens/velocity.wgsl" [];
    /// Blurs the picture along those ways.
    STREAKS = "lens/streaks.wgsl" [];
    /// Makes ghosts and a halo of what is bright.
    FLARE = "lens/flare.wgsl" ["FIRST"];
    /// Picks the terrain's patches, and writes their draw.
    TERRAIN_SELECT = "terrain/select.wgsl" [];
    /// Draws their depth.
    TERRAIN_DEPTH = "terrain/depth.wgsl" ["COVERAGE"];
    /// Fills the G-buffer where they are seen.
    TERRAIN_GBUFFER = "terrain/gbuffer.wgsl" ["CACHED", "THIN", "MOTION", "INTERIORS", "DECALS"];
    /// Draws and lights them.
    TERRAIN_FORWARD = "terrain/forward.wgsl" [
        "CACHED", "LIGHTS", "RECTANGLES", "PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO",
        "SKY", "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS",
        "MOMENTS", "TINTED", "CONTACT", "VOLUMES", "PROBES", "REFLECTIONS", "BOUNCE", "DECALS"
    ];
    /// Traces their triangles and borders.
    TERRAIN_LINES = "terrain/lines.wgsl" ["WIREFRAME", "BORDERS"];
    /// Blends the terrain's layers into pages.
    TERRAIN_PAGE = "terrain/page.wgsl" [];
    /// Notes the pages that pixels want.
    TERRAIN_FEEDBACK = "terrain/feedback.wgsl" [];
    /// Fills the background.
    BACKDROP = "lighting/backdrop.wgsl" [
        "GROUND", "LIGHTS", "RECTANGLES", "PROFILES", "SHADOWS", "PCSS", "INTERIORS", "AO",
        "SKY", "CLOUD_SHADOWS", "AIR", "WET", "SHELTER", "SEA", "SEA_MAPS", "MOMENTS", "TINTED"
    ];
    /// Marks the lights, interiors, reflection probes and decals that reach each froxel.
    FROXELS = "lighting/froxels.wgsl" [];
    /// Fills the atmosphere's table of optical depths.
    SKY_DEPTHS = "sky/depths.wgsl" [];
    /// Fills its table of multiple scattering.
    SKY_MULTIPLE = "sky/multiple.wgsl" [];
    /// Fills the table of the sky's radiance.
    SKY_TABLE = "sky/table.wgsl" ["SKYBOX"];
    /// Draws the sky in the background.
    SKY_PICTURE = "sky/picture.wgsl" ["EVERYWHERE", "STARS", "NEBULA", "AURORA", "CLOUDS", "BOLT"];
    /// Draws it in every direction.
    SKY_CAPTURE = "sky/capture.wgsl" ["STARS", "NEBULA", "AURORA", "CLOUDS", "LOW_CLOUDS", "DOME", "SKYBOX"];
    /// Makes image light of that.
    SKY_PREFILTER = "sky/prefilter.wgsl" ["SUMMED"];
    /// Blends two bakes of it.
    SKY_FADE = "sky/fade.wgsl" [];
    /// Draws the clouds of the background.
    CLOUD_PICTURE = "clouds/picture.wgsl" ["LOW_CLOUDS", "DOME", "SKYBOX"];
    /// Draws those in front of surfaces.
    CLOUD_FRONT = "clouds/front.wgsl" ["AIR"];
    /// Draws their transmittance towards the sun or the moon.
    CLOUD_SHADOWS = "clouds/shadow_map.wgsl" [];
    /// Fills the air's froxels with aerial perspective.
    AERIAL = "air/aerial.wgsl" ["CLOUD_SHADOWS"];
    /// Fills them with fog.
    FOG = "air/fog.wgsl" ["LIGHTS", "PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR"];
    /// Fills the sea's cascades with their spectra, or with their trochoids.
    SEA_SPECTRUM = "ocean/spectrum.wgsl" [];
    /// Transforms the spectra.
    SEA_FFT = "ocean/fft.wgsl" [];
    /// Derives the cascades' slopes, foam, caustics and mips.
    SEA_MAPS = "ocean/maps.wgsl" [];
    /// Moves the projected grid's vertices.
    SEA_VERTICES = "ocean/vertices.wgsl" ["GERSTNER", "MOTION"];
    /// Draws that grid.
    SEA_GRID = "ocean/grid.wgsl" ["MOTION"];
    /// Fills the water's froxels.
    SEA_MEDIUM = "ocean/medium.wgsl" ["LIGHTS", "PROFILES", "SHADOWS", "SKY", "CLOUD_SHADOWS"];
    /// Lays the sea over the opaque picture.
    SEA_SHADE = "ocean/shade.wgsl" [
        "UNDER", "SAMPLES", "LIGHTS", "PROFILES", "SHADOWS", "PCSS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR",
        "SEA", "SEA_MAPS"
    ];
    /// Adds it to the G-buffer.
    SEA_MERGE = "ocean/merge.wgsl" ["THIN", "INTERIORS"];
    /// Moves rain and snow.
    DROP_FALL = "weather/fall.wgsl" ["SHELTER"];
    /// Draws them.
    DROP_DRAW = "weather/draw.wgsl" ["LIGHTS", "PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR"];
    /// Moves an emitter's particles.
    PARTICLE_SIMULATE = "particles/simulate.wgsl" [];
    /// Draws them.
    PARTICLE_DRAW = "particles/draw.wgsl" ["LIGHTS", "PROFILES", "SHADOWS", "INTERIORS", "SKY", "CLOUD_SHADOWS", "AIR"];
    /// The vertex stage of every shader that has none: a triangle over the whole target.
    SCREEN = "common/screen.wgsl" [];
    /// Halves the depth, the normals and the glow.
    HALVE = "ao/halve.wgsl" [];
    /// Estimates ambient occlusion at half size.
    AO_SEARCH = "ao/search.wgsl" ["SSAO", "HBAO"];
    /// Smooths it and brings it to full size.
    AO_UPSAMPLE = "ao/upsample.wgsl" [];
    /// Gathers samples over frames, at the picture's size.
    TAA = "antialias/temporal.wgsl" [];
    /// Smooths the edges in a finished picture.
    FXAA = "antialias/fxaa.wgsl" [];
    /// Copies a texture to another size.
    RESAMPLE = "antialias/resample.wgsl" [];
    /// One step down or up the bloom pyramid.
    BLOOM = "bloom/bloom.wgsl" ["FIRST", "GLOW", "UP"];
    /// Meters the picture.
    HISTOGRAM = "tone/histogram.wgsl" [];
    /// Outlines the marked meshes.
    OUTLINE = "tone/outline.wgsl" ["SMOOTHED"];
    /// Maps exposed light to display colour.
    TONE = "tone/tone.wgsl" ["NEUTRAL", "ACES", "AGX", "BLOOM", "GRADE", "PURKINJE", "FLARE", "FINISH"];
    /// Shows the G-buffer in place of the lit picture.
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
