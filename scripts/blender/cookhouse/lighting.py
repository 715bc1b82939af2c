"""Lights, cameras and the world, in photometric units."""

import math

import bpy
from mathutils import Matrix

from .job import Entry, Job, stage

TONE_CURVES = {"Standard": "linear", "AgX": "agx", "Filmic": "agx", "Khronos PBR Neutral": "neutral"}


def light(job: Job, lamp: bpy.types.Light, matrix: Matrix) -> Entry:
    color = list(lamp.color)
    if lamp.use_temperature:
        color = [own * tint for own, tint in zip(color, lamp.temperature_color, strict=True)]
    power = lamp.energy * 2**lamp.exposure * job.efficacy
    if power < 0:
        job.warn(lamp, "a light cannot take light away, so it is off")
    if lamp.use_nodes:
        job.warn(lamp, "a light's nodes are left out")
    power = max(power, 0) * (1 if lamp.normalize else lamp.area(matrix_world=matrix))
    entry: Entry
    if lamp.type == "SUN":
        entry = {"kind": "directional", "intensity": power, "radius": math.degrees(lamp.angle / 2)}
    elif lamp.type == "AREA":
        height = lamp.size_y if lamp.shape in ("RECTANGLE", "ELLIPSE") else lamp.size
        # A disc becomes the square of its area.
        shrink = math.sqrt(math.pi / 4) if lamp.shape in ("DISK", "ELLIPSE") else 1
        size = [max(side * matrix.col[axis].xyz.length * shrink, 1e-3) for axis, side in enumerate([lamp.size, height])]
        nits = power / (math.pi * size[0] * size[1])
        entry = {"kind": "rect", "intensity": nits, "size": [side * job.metres for side in size]}
        if lamp.spread < math.radians(179):
            job.warn(lamp, "its spread is left out")
    else:
        candela = power / (4 * math.pi) * job.metres**2
        entry = {"kind": lamp.type.lower(), "intensity": candela, "radius": lamp.shadow_soft_size * job.metres}
    if lamp.type == "SPOT":
        edge = math.cos(lamp.spot_size / 2)
        inner = math.acos(min(edge + (1 - edge) * lamp.spot_blend, 1))
        outer = min(math.degrees(lamp.spot_size / 2), 90)
        entry |= {"inner_angle": min(math.degrees(inner), outer - 0.01), "outer_angle": outer}
    if lamp.type != "SUN" and lamp.use_custom_distance:
        entry["range"] = lamp.cutoff_distance * job.metres
    return entry | {"color": color, "shadows": lamp.use_shadow}


def frame_slope(job: Job, lens: bpy.types.Camera) -> tuple[float, float]:
    """The height of what a camera sees, and the distance at which it has that height."""
    top, bottom, *_ = lens.view_frame(scene=job.scene)
    return top.y - bottom.y, -top.z


def camera(job: Job, lens: bpy.types.Camera) -> Entry:
    if lens.type not in ("PERSP", "ORTHO") or lens.shift_x or lens.shift_y:
        job.warn(lens, "a panorama or a shift is left out")
    height, distance = frame_slope(job, lens)
    clipping = {"near": lens.clip_start * job.metres, "far": lens.clip_end * job.metres}
    if lens.type == "ORTHO":
        return {"height": height * job.metres} | clipping
    return {"fov": math.degrees(2 * math.atan2(height / 2, distance))} | clipping


def player(job: Job) -> Entry:
    """The settings under which the player shows what Blender does."""
    view = job.scene.view_settings
    settings: Entry = {
        # White is 1.2 nits at an exposure value of 0.
        "exposure": {"ev100": math.log2(job.efficacy / 1.2) - view.exposure},
        "tone": {"curve": TONE_CURVES.get(view.view_transform, "neutral")},
    }
    eye = job.scene.camera
    if eye and eye.type == "CAMERA" and eye.data.dof.use_dof:
        blur = eye.data.dof
        focus = blur.focus_distance
        if blur.focus_object:
            towards = blur.focus_object.matrix_world.translation - eye.matrix_world.translation
            focus = abs(towards.dot(eye.matrix_world.col[2].xyz.normalized()))
        height, distance = frame_slope(job, eye.data)
        settings["lens"] = {
            "aperture": min(blur.aperture_fstop, 64),
            "focus": max(focus * job.metres, 0.01),
            "sensor": eye.data.lens * height / distance,
            "blades": blur.aperture_blades,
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
    if shader.type == "BACKGROUND" and not any(socket.is_linked for socket in shader.inputs):
        color, strength = (shader.inputs[name].default_value for name in ("Color", "Strength"))
        return {"color": list(color[:3]), "intensity": strength * job.efficacy}
    return {"map": job.output.add("world", ".hdr", panorama(job, world)), "intensity": job.efficacy}


def panorama(job: Job, world: bpy.types.World) -> bytes:
    """Has Cycles draw the world, whatever its nodes are."""
    maps = [node.image.size[0] for node in world.node_tree.nodes if node.type == "TEX_ENVIRONMENT" and node.image]
    width = max([2 * job.scene.cookhouse.bake_size, *(min(size, 4096) for size in maps)])
    with stage(job) as scene:
        scene.world = world
        scene.camera = bpy.data.objects.new("Panorama", bpy.data.cameras.new("Panorama"))
        scene.collection.objects.link(scene.camera)
        scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
        scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        scene.cycles.samples, scene.cycles.pixel_filter_type = 4, "BOX"
        render = scene.render
        render.resolution_x, render.resolution_y = width, width // 2
        render.image_settings.file_format = "HDR"
        render.filepath = str(job.scratch / "world.hdr")
        bpy.ops.render.render(write_still=True, scene=scene.name)
    return (job.scratch / "world.hdr").read_bytes()
