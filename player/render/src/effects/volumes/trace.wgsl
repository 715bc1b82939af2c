// Traces the rays of the probes that are being updated, and lights what they hit.

#import common::color::luminance
#import common::math::{GOLDEN_ANGLE, PI, quaternion_rotate, unit_circle}
#import common::random::{random_float, random_seed}
#import lighting::interiors::{buildings, rooms}
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incident_light, lights}
#import shading::rectangle::{integrate_cosine, rectangle_corners, to_shading_frame}
#import shading::surface::ShadingPoint
#import volumes::gather::{gather_probes, probes}
#import volumes::probes::{ProbeRay, ProbeUpdate, volumes}
#import volumes::rays::{proxy_materials, trace_ray}

@group(0) @binding(1) var<uniform> parameters: ProbeUpdate;
@group(0) @binding(2) var<storage, read_write> rays: array<ProbeRay>;

const FAR: f32 = 1e9;

// Returns a point of a spherical Fibonacci lattice, rotated for this update.
fn ray_direction(index: u32) -> vec3f {
    let height = 1.0 - (2.0 * f32(index) + 1.0) / f32(parameters.rays);
    let angle = f32(index) * GOLDEN_ANGLE;
    let direction = vec3f(unit_circle(angle) * sqrt(1.0 - height * height), height);
    return quaternion_rotate(parameters.rotation, direction);
}

fn building_containing(position: vec3f) -> u32 {
    for (var index = 0u; index < parameters.rooms; index++) {
        if all(abs(vec4f(position, 1.0) * rooms[index].to_box) <= vec3f(1.0)) {
            return rooms[index].building;
        }
    }
    return 0u;
}

// Returns the radiance of a white surface under the lights. Only one shadow ray is traced:
// reservoir sampling picks one of the shadowed lights, in proportion to its contribution.
fn direct_light(point: ShadingPoint, rng: ptr<function, u32>) -> vec3f {
    var total = vec3f(0.0);
    var weight_sum = 0.0;
    var picked = vec3f(0.0);
    var picked_offset = point.normal;
    for (var index = 0u; index < parameters.lights; index++) {
        let light = lights[index];
        let incident = incident_light(light, point);
        var geometry_term = saturate(dot(incident.to_light, point.normal)) / PI;
        let far_offset = incident.to_light * FAR;
        var offset =
            select(light.position - point.position, far_offset, light.is_directional != 0u);
        if light.is_rectangle != 0u {
            let half_sides = mat2x3f(light.x_axis, light.y_axis);
            let world_corners = rectangle_corners(offset, half_sides);
            let corners = to_shading_frame(world_corners, point.normal, point.to_eye);
            geometry_term = integrate_cosine(corners);
            offset += half_sides * (vec2f(random_float(rng), random_float(rng)) * 2.0 - 1.0);
        }
        let radiance = light.intensity * (incident.attenuation * geometry_term);
        // Here `shadow_map_count` is 1 for a light that casts shadows, and 0 for any other.
        let weight = luminance(radiance) * f32(light.shadow_map_count);
        total += radiance * f32(1u - light.shadow_map_count);
        weight_sum += weight;
        if weight > 0.0 && random_float(rng) * weight_sum <= weight {
            picked = radiance / weight;
            picked_offset = offset;
        }
    }
    if weight_sum > 0.0 {
        // As in a shadow map, the bulb around a light does not block it.
        let max_distance = max(length(picked_offset) - 0.05, 0.5 * length(picked_offset));
        let origin = point.position - volumes.anchor;
        let direction = normalize(picked_offset);
        let blocker =
            trace_ray(origin, direction, max_distance, true, parameters.top_node_count, rng);
        total += picked * weight_sum * f32(blocker.distance >= max_distance);
    }
    return total;
}

@compute @workgroup_size(64)
fn trace_rays(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.probes * parameters.rays {
        return;
    }
    let volume = volumes.list[parameters.volume];
    let probe_index = parameters.first + id.x / parameters.rays;
    let probes_per_layer = volume.counts.x * volume.counts.y;
    let unwrapped = vec3u(
        probe_index,
        probe_index / volume.counts.x,
        probe_index / probes_per_layer,
    );
    let cell = unwrapped % volume.counts;
    let probe_offset = probes[volume.first_probe + probe_index].offset;
    let origin = vec4f(vec3f(cell) + probe_offset, 1.0) * volume.from_cells;
    let direction = ray_direction(id.x % parameters.rays);
    var rng = random_seed(parameters.seed, id.x);
    let hit =
        trace_ray(origin - volumes.anchor, direction, FAR, false, parameters.top_node_count, &rng);
    if hit.distance >= FAR {
        let sky_radiance = sample_environment(direction, 0.5 * environment.last_mip);
        rays[id.x] = ProbeRay(sky_radiance, FAR, direction, 1.0);
        return;
    }
    let material = proxy_materials[hit.paint];
    let is_backface = dot(hit.normal, direction) > 0.0;
    if is_backface && material.two_sided == 0u {
        // The negative distance tells `blend.wgsl` that the ray hit a back face.
        rays[id.x] = ProbeRay(vec3f(0.0), -hit.distance, direction, 0.0);
        return;
    }
    let normal = normalize(hit.normal) * select(1.0, -1.0, is_backface);
    let bias = 0.002 * volume.min_cell_size + 1e-4 * hit.distance;
    let position = origin + direction * hit.distance + normal * bias;
    let building = building_containing(position + 0.02 * normal);
    let point = ShadingPoint(vec2f(0.0), position, -direction, normal, building, 0u);
    let probe_light = gather_probes(position, normal, origin - position, normal, normal);
    // Outside the volumes, a hit gets the same ambient light as in the image. Inside them, a probe
    // that has no light yet gives none.
    let cells = vec4f(position, 1.0) * volume.to_cells;
    let from_middle = abs(cells - 0.5 * vec3f(volume.counts - 1u));
    let is_beyond = any(from_middle > 0.5 * vec3f(volume.counts) + 0.25);
    let outdoor_ambient = sample_environment(normal, environment.last_mip);
    let distant = select(outdoor_ambient, buildings[point.building].ambient, point.building != 0u);
    let ambient = probe_light.diffuse.rgb + distant * ((1.0 - probe_light.weight) * f32(is_beyond));
    let light = direct_light(point, &rng) + ambient * parameters.bounce;
    let hit_color = unpack4x8unorm(hit.color).rgb;
    let vertex_color = select(hit_color, vec3f(1.0), material.ignores_vertex_colors != 0u);
    let hit_radiance = material.emission + material.albedo * vertex_color * light;
    rays[id.x] = ProbeRay(hit_radiance, hit.distance, direction, 0.0);
}
