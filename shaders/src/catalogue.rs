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
    "common/screen.wgsl",
    "common/view.wgsl",
    "geometry/tables.wgsl",
    "geometry/page.wgsl",
    "geometry/cut.wgsl",
    "geometry/scan.wgsl",
    "geometry/phase.wgsl",
    "geometry/lists.wgsl",
    "geometry/corner.wgsl",
    "occlusion/levels.wgsl",
    "geometry/cull.wgsl",
    "debug/colors.wgsl",
    "shading/surface.wgsl",
    "shading/material.wgsl",
    "shading/brdf.wgsl",
    "shading/environment.wgsl",
    "shading/lights.wgsl",
    "gbuffer/read.wgsl",
}

shaders! {
    /// Culls instances and walks down their hierarchies.
    TRAVERSE = "geometry/traverse.wgsl" [];
    /// Culls clusters, picks the cut, and writes the index buffer and the indirect draws.
    SELECT = "geometry/select.wgsl" [];
    /// Builds the depth pyramid.
    PYRAMID = "occlusion/build.wgsl" [];
    /// Draws the selected clusters into the G-buffer.
    GBUFFER = "gbuffer/write.wgsl" ["TEXTURED", "CUTOUT", "COVERAGE"];
    /// Lights the G-buffer and fills the background.
    LIGHTING = "lighting/deferred.wgsl" [];
    /// Maps exposed light to display colour.
    TONE = "tone/tone.wgsl" ["NEUTRAL"];
    /// Shows the G-buffer in place of the lit picture.
    DEBUG_VIEW = "debug/view.wgsl" [];
    /// Colours each pixel by how often it was shaded.
    OVERDRAW = "debug/overdraw.wgsl" [];
    /// Draws the selected triangles' edges.
    WIREFRAME = "debug/wireframe.wgsl" [];
    /// Draws the world's lines, such as the colliders' edges.
    LINES = "debug/lines.wgsl" [];
}
