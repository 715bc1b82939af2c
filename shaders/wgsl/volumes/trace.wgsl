// Sends the rays of the probes whose turn it is, and lights what they meet.

#import common::color::luminance
#import common::random::{draw, start_draws}
#import lighting::interiors::{buildings, rooms}
#import shading::brdf::PI
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incidence, lights}
#import shading::rectangle::{corners_of, cosine_share, in_frame}
#import shading::surface::Site
#import volumes::gather::{gather_probes, probes}
#import volumes::layout_of_probes::{Ray, Turn, volumes}
#import volumes::rays::{paints, trace}

@group(0) @binding(1) var<uniform> parameters: Turn;
@group(0) @binding(2) var<storage, read_write> rays: array<Ray>;

const FAR: f32 = 1e9;

// Points of a spherical Fibonacci lattice.
fn ray_direction(index: u32) -> vec3f {
    let height = 1.0 - (2.0 * f32(index) + 1.0) / f32(parameters.rays);
    let angle = f32(index) * 2.3999632;
    let own = vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height);
    return own + 2.0 * cross(parameters.rotation.xyz, cross(parameters.rotation.xyz, own) + parameters.rotation.w * own);
}

fn building_of(position: vec3f) -> u32 {
    for (var index = 0u; index < parameters.rooms; index++) {
        if all(abs(vec4f(position, 1.0) * rooms[index].to_box) <= vec3f(1.0)) {
            return rooms[index].building;
        }
    }
    return 0u;
}

// The nits of a white surface under the lights. One of those that cast shadows, picked by its share, stands for them all.
fn direct_light(site: Site, draws: ptr<function, u32>) -> vec3f {
    var open = vec3f(0.0);
    var weights = 0.0;
    var picked = vec3f(0.0);
    var way = site.normal;
    for (var index = 0u; index < parameters.lights; index++) {
        let light = lights[index];
        let arriving = incidence(light, site);
        var share = saturate(dot(arriving.xyz, site.normal)) / PI;
        var offset = select(light.position - site.position, arriving.xyz * FAR, light.directional != 0u);
        if light.rectangle != 0u {
            let sides = mat2x3f(light.x_axis, light.y_axis);
            share = cosine_share(in_frame(corners_of(offset, sides), site.normal, site.to_eye));
            offset += sides * (vec2f(draw(draws), draw(draws)) * 2.0 - 1.0);
        }
        let nits = light.intensity * (arriving.w * share);
        let weight = luminance(nits) * f32(light.maps);
        open += nits * f32(1u - light.maps);
        weights += weight;
        if weight > 0.0 && draw(draws) * weights <= weight {
            picked = nits / weight;
            way = offset;
        }
    }
    if weights > 0.0 {
        // As in a shadow map, a lamp's own bulb does not count.
        let reach = max(length(way) - 0.05, 0.5 * length(way));
        let blocker = trace(site.position - volumes.anchor, normalize(way), reach, true, parameters.branches, draws);
        open += picked * weights * f32(blocker.distance >= reach);
    }
    return open;
}

@compute @workgroup_size(64)
fn send_rays(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.probes * parameters.rays {
        return;
    }
    let volume = volumes.list[parameters.volume];
    let number = parameters.first + id.x / parameters.rays;
    let cell = vec3u(number, number / volume.counts.x, number / (volume.counts.x * volume.counts.y)) % volume.counts;
    let origin = vec4f(vec3f(cell) + probes[volume.first + number].offset, 1.0) * volume.from_cells;
    let direction = ray_direction(id.x % parameters.rays);
    var draws = start_draws(parameters.seed, id.x);
    let hit = trace(origin - volumes.anchor, direction, FAR, false, parameters.branches, &draws);
    if hit.distance >= FAR {
        rays[id.x] = Ray(sample_environment(direction, 0.5 * environment.last_mip), FAR, direction, 1.0);
        return;
    }
    let paint = paints[hit.paint];
    let is_back = dot(hit.normal, direction) > 0.0;
    if is_back && paint.two_sided == 0u {
        rays[id.x] = Ray(vec3f(0.0), -hit.distance, direction, 0.0);
        return;
    }
    let normal = normalize(hit.normal) * select(1.0, -1.0, is_back);
    let position = origin + direction * hit.distance + normal * (0.002 * volume.cell + 1e-4 * hit.distance);
    let site = Site(vec2f(0.0), position, -direction, normal, building_of(position + 0.02 * normal), 0u);
    let gathered = gather_probes(position, normal, origin - position, mat2x3f(normal, normal));
    // Beyond the volumes it is lit as the picture is. Within them, a probe without light yet gives none.
    let cells = vec4f(position, 1.0) * volume.to_cells;
    let is_beyond = any(abs(cells - 0.5 * vec3f(volume.counts - 1u)) > 0.5 * vec3f(volume.counts) + 0.25);
    let distant = select(sample_environment(normal, environment.last_mip), buildings[site.building].ambient, site.building != 0u);
    let ambient = gathered.diffuse.rgb + distant * ((1.0 - gathered.share) * f32(is_beyond));
    let light = direct_light(site, &draws) + ambient * parameters.bounce;
    let vertex_color = select(unpack4x8unorm(hit.color).rgb, vec3f(1.0), paint.ignores_vertex_colors != 0u);
    rays[id.x] = Ray(paint.nits + paint.albedo * vertex_color * light, hit.distance, direction, 0.0);
}
