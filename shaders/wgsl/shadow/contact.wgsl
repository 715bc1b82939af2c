#define_import_path shadow::contact

// Shadows from what is on screen near a surface.

#import common::noise::pixel_noise
#import common::view::{pixel_span, view}
#import shading::surface::Site
#import traced::march::{nearest_depths, on_screen, stops_at}

const CONTACT_STEPS: u32 = 16u;

// The share of a light that gets past it. The light, or what glows around it, is `distance` away.
fn past_contacts(site: Site, to_light: vec3f, distance: f32) -> f32 {
    let reach = clamp(0.8 * distance, 0.0, view.contact);
    let line = on_screen(site.position + site.normal * pixel_span(site.position), to_light * reach);
    let noise = select(0.5, pixel_noise(site.pixel).x, view.sample > 0.0);
    for (var count = 0u; count < CONTACT_STEPS; count++) {
        let gone = (f32(count) + noise) / f32(CONTACT_STEPS);
        let at = line[0] + line[1] * gone;
        if any(at.xy < vec2f(0.0)) || any(at.xy >= view.size) {
            break;
        }
        let shown = textureLoad(nearest_depths, vec2u(at.xy), 0).r;
        if shown > at.z && stops_at(floor(at.xy) + 0.5, shown, at.z, mat2x3f(site.position, site.normal), 0.5 * view.contact) {
            return smoothstep(0.7, 1.0, gone);
        }
    }
    return 1.0;
}
