#define_import_path weather::surfaces

// Water and snow on what lies outside, under the open sky.

#import common::noise::disc_point
#import common::random::value_noise
#import common::view::pixel_span
#import ocean::light::washed
#import ocean::state::sea
#import shading::surface::{Site, Surface}
#import weather::shelter::{exposed, open_to_sky}

const SNOW_ALBEDO: vec3f = vec3f(0.86, 0.88, 0.91);

// Both blow a little way under cover.
fn reached(site: Site) -> f32 {
    let lifted = site.position + (site.normal * 0.5 + vec3f(0.0, 0.25, 0.0)) * (1.0 + 2.0 * pixel_span(site.position));
    var sum = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = disc_point(tap, 4u, vec2f(0.0, 0.5)) * 0.3;
        sum += open_to_sky(lifted + vec3f(offset.x, 0.0, offset.y)) / 4.0;
    }
    return sum * f32(site.building == 0u);
}

fn weathered(dry: Surface, site: Site) -> Surface {
    var surface = dry;
#ifdef WET
    var open = reached(site);
#ifdef SEA
    open *= smoothstep(0.0, 0.1 + 0.25 * sea.surf_height, site.position.y - sea.level);
#endif
    let at = site.position + exposed.eye;
    // Each scale of the noise goes before it is finer than pixels.
    let kept = saturate(1.5 - pixel_span(site.position) * vec2f(0.5, 4.0));
    let patches = 0.5 + dot(vec2f(value_noise(at * 0.25), value_noise(at * 2.0)) - 0.5, vec2f(0.7, 0.3) * kept);

    // Light that the film of water reflects back in meets the surface again, which darkens dark things most (Lekner
    // and Dorf, 1988).
    let wet = exposed.wetness * open * smoothstep(-0.5, 0.0, site.normal.y);
    surface.albedo *= mix(vec3f(1.0), 0.5 / (1.0 - 0.45 * surface.albedo), wet * (1.0 - surface.metallic));
    let puddle = smoothstep(0.0, 0.06, 0.3 * wet - patches) * smoothstep(0.99, 0.997, site.normal.y) * wet;
    surface.roughness = min(surface.roughness, mix(mix(surface.roughness, 0.45, wet), 0.06, puddle));

    // Snow lies first on what is level, and never on what is steep.
    let level = smoothstep(0.35, 0.85, mix(surface.normal.y, site.normal.y, 0.5));
    let snow = smoothstep(0.0, 0.15, 1.15 * exposed.snow_cover * open * level - patches);
    surface.albedo = mix(surface.albedo, SNOW_ALBEDO, snow);
    surface.roughness = mix(surface.roughness, 0.8, snow);
    surface.metallic *= 1.0 - snow;
    surface.scattering *= 1.0 - snow;
    surface.layers.transmission *= 1.0 - snow;
    surface.normal = normalize(mix(surface.normal, site.normal, max(puddle, 0.75 * snow)));
#endif
#ifdef SEA
    surface = washed(surface, site);
#endif
    return surface;
}
