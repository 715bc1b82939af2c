"""Lights, cameras and the world, in photometric units."""

import math

import bpy
from mathutils import Matrix

from .job import Entry, Job, temporary_scene

TONE_CURVES = {
    "Standard": "linear",
    "AgX": "agx",
    "Filmic": "agx",
    "Khronos PBR Neutral": "neutral",
}


def light(job: Job, lamp: bpy.types.Light, matrix: Matrix) -> Entry:
    color = list(lamp.color)
    if lamp.use_temperature:
        color = [
            channel * tint
            for channel, tint in zip(color, lamp.temperature_color, strict=True)
        ]
    power = luminous_power(job, lamp, matrix)
    entry: Entry
    if lamp.type == "SUN":
        entry = {
            "kind": "directional",
            "intensity": power,
            "radius": math.degrees(lamp.angle / 2),
        }
    elif lamp.type == "AREA":
        entry = area_light(job, lamp, matrix, power)
    else:
        candela = power / (4 * math.pi) * job.metres_per_unit**2
        entry = {
            "kind": lamp.type.lower(),
            "intensity": candela,
            "radius": lamp.shadow_soft_size * job.metres_per_unit,
        }
    if lamp.type == "SPOT":
        entry |= spot_angles(lamp)
    if lamp.type != "SUN" and lamp.use_custom_distance:
        entry["range"] = lamp.cutoff_distance * job.metres_per_unit
    return entry | {"color": color, "shadows": lamp.use_shadow}


def luminous_power(job: Job, lamp: bpy.types.Light, matrix: Matrix) -> float:
    """A light's strength in lumens, or in lux for a sun."""
    power = lamp.energy * 2**lamp.exposure * job.efficacy
    if power < 0:
        job.warn(lamp, "a light cannot take light away, so it is off")
    if lamp.use_nodes:
        job.warn(lamp, "a light's nodes are left out")
    area = 1 if lamp.normalize else lamp.area(matrix_world=matrix)
    return max(power, 0) * area


def area_light(job: Job, lamp: bpy.types.Light, matrix: Matrix, power: float) -> Entry:
    size_y = lamp.size_y if lamp.shape in ("RECTANGLE", "ELLIPSE") else lamp.size
    # A disc becomes a square of the same area.
    shrink = math.sqrt(math.pi / 4) if lamp.shape in ("DISK", "ELLIPSE") else 1
    width = max(lamp.size * matrix.col[0].xyz.length * shrink, 1e-3)
    height = max(size_y * matrix.col[1].xyz.length * shrink, 1e-3)
    if lamp.spread < math.radians(179):
        job.warn(lamp, "its spread is left out")
    nits = power / (math.pi * width * height)
    size = [width * job.metres_per_unit, height * job.metres_per_unit]
    return {"kind": "rect", "intensity": nits, "size": size}


def spot_angles(lamp: bpy.types.Light) -> Entry:
    """The half-angles of a spot's cone. Blender's blend is linear in the cosine."""
    outer_cosine = math.cos(lamp.spot_size / 2)
    inner_cosine = min(outer_cosine + (1 - outer_cosine) * lamp.spot_blend, 1)
    inner = math.degrees(math.acos(inner_cosine))
    outer = min(math.degrees(lamp.spot_size / 2), 90)
    return {"inner_angle": min(inner, outer - 0.01), "outer_angle": outer}


def view_frame_size(job: Job, lens: bpy.types.Camera) -> tuple[float, float]:
    """The height of a camera's view frame, and the frame's distance."""
    top, bottom, *_ = lens.view_frame(scene=job.scene)
    return top.y - bottom.y, -top.z


def camera(job: Job, lens: bpy.types.Camera) -> Entry:
    if lens.type not in ("PERSP", "ORTHO") or lens.shift_x or lens.shift_y:
        job.warn(lens, "a panorama or a shift is left out")
    height, distance = view_frame_size(job, lens)
    clipping = {
        "near": lens.clip_start * job.metres_per_unit,
        "far": lens.clip_end * job.metres_per_unit,
    }
    if lens.type == "ORTHO":
        return {"height": height * job.metres_per_unit} | clipping
    return {"fov": math.degrees(2 * math.atan2(height / 2, distance))} | clipping


def player_settings(job: Job) -> Entry:
    """The player settings that match Blender's exposure, tone curve and lens."""
    view = job.scene.view_settings
    settings: Entry = {
        # White is 1.2 nits at an exposure value of 0.
        "exposure": {"ev100": math.log2(job.efficacy / 1.2) - view.exposure},
        "tone": {"curve": TONE_CURVES.get(view.view_transform, "neutral")},
    }
    main_camera = job.scene.camera
    if main_camera and main_camera.type == "CAMERA" and main_camera.data.dof.use_dof:
        dof = main_camera.data.dof
        focus = dof.focus_distance
        if dof.focus_object:
            towards = (
                dof.focus_object.matrix_world.translation
                - main_camera.matrix_world.translation
            )
            focus = abs(towards.dot(main_camera.matrix_world.col[2].xyz.normalized()))
        height, distance = view_frame_size(job, main_camera.data)
        settings["lens"] = {
            "aperture": min(dof.aperture_fstop, 64),
            "focus": max(focus * job.metres_per_unit, 0.01),
            "sensor": main_camera.data.lens * height / distance,
            "blades": dof.aperture_blades,
        }
    return settings


def environment(job: Job) -> Entry:
    world = job.scene.world
    if not world.use_nodes:
        return {"color": list(world.color), "intensity": job.efficacy}
    output = world.node_tree.get_output_node("CYCLES")
    if not output or not output.inputs["Surface"].is_linked:
        return {"intensity": 0}
    shader = output.inputs["Surface"].links[0].from_node
    if shader.type == "BACKGROUND" and not any(
        socket.is_linked for socket in shader.inputs
    ):
        color, strength = (
            shader.inputs[name].default_value for name in ("Color", "Strength")
        )
        return {"color": list(color[:3]), "intensity": strength * job.efficacy}
    return {
        "map": job.output.add("world", ".hdr", panorama(job, world)),
        "intensity": job.efficacy,
    }


def panorama(job: Job, world: bpy.types.World) -> bytes:
    """Renders the world with Cycles, and returns an equirectangular HDR file."""
    map_widths = [
        node.image.size[0]
        for node in world.node_tree.nodes
        if node.type == "TEX_ENVIRONMENT" and node.image
    ]
    width = max(
        [2 * job.scene.cookhouse.bake_size, *(min(size, 4096) for size in map_widths)]
    )
    with temporary_scene(job) as scene:
        scene.world = world
        scene.camera = bpy.data.objects.new(
            "Panorama", bpy.data.cameras.new("Panorama")
        )
        scene.collection.objects.link(scene.camera)
        scene.camera.data.type = "PANO"
        scene.camera.data.panorama_type = "EQUIRECTANGULAR"
        scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        scene.cycles.samples = 4
        scene.cycles.pixel_filter_type = "BOX"
        render = scene.render
        render.resolution_x = width
        render.resolution_y = width // 2
        render.image_settings.file_format = "HDR"
        render.filepath = str(job.scratch / "world.hdr")
        bpy.ops.render.render(write_still=True, scene=scene.name)
    return (job.scratch / "world.hdr").read_bytes()
