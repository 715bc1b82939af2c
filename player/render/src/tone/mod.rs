//! The tone curve, and the encoding for the display.

use cookhouse_formats::settings::{ToneCurve, ToneSettings};
use cookhouse_shaders::TONE;

use crate::graph::{Graph, Handle, ScreenPass};

pub(crate) fn map(graph: &mut Graph, radiance: Handle, target: Handle, settings: &ToneSettings) {
    let switches = if settings.curve == ToneCurve::Neutral { vec!["NEUTRAL"] } else { Vec::new() };
    let textures = vec![("radiance", radiance)];
    graph.screen_pass(ScreenPass { name: "tone", shader: TONE, switches, textures, bindings: Vec::new(), target });
}
