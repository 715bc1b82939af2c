"""The player's image of an export matches Cycles' image of the .blend file."""

import math

import bpy
import numpy as np
import pytest


def relative_error(actual, expected):
    return np.abs(actual - expected).mean() / expected.mean()


def add_node(tree, kind, into=None, output=0, **inputs):
    created = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        created.inputs[name].default_value = value
    if into:
        tree.links.new(created.outputs[output], into)
    return created


def new_material(name):
    created = bpy.data.materials.new(name)
    created.use_nodes = True
    return created, created.node_tree, created.node_tree.nodes["Principled BSDF"]


def matte_material():
    created, _, shader = new_material("Matte")
    shader.inputs["Specular IOR Level"].default_value = 0
    return created


def add_sun(project, rotation=(0.7, 0.3, 0)):
    light = bpy.data.lights.new("Sun", "SUN")
    light.energy = 3
    project.add_object("Sun", light, rotation_euler=rotation)


def test_a_blend_file_with_procedural_materials_plays_as_cycles_renders_it(project):
    tiles, tree, shader = new_material("Tiles")
    add_node(
        tree,
        "TexChecker",
        shader.inputs["Base Color"],
        Scale=4,
        Color1=(0.7, 0.2, 0.1, 1),
        Color2=(0.1, 0.3, 0.6, 1),
    )
    marble, tree, shader = new_material("Marble")
    ramp = add_node(tree, "ValToRGB", shader.inputs["Base Color"])
    ramp.color_ramp.elements[0].position = 0.4
    ramp.color_ramp.elements[1].position = 0.6
    ramp.color_ramp.elements[0].color = (0.05, 0.4, 0.1, 1)
    noise = add_node(tree, "TexNoise", ramp.inputs[0], Scale=3, Detail=1)
    tree.links.new(noise.outputs[0], shader.inputs["Roughness"])
    project.add_primitive("plane", tiles, size=12)
    project.add_primitive("uv_sphere", marble, location=(-1, 0, 1)).data.shade_smooth()
    project.add_primitive(
        "cube", tiles, location=(1.4, 0.5, 0.6), rotation=(0, 0, 0.5), size=1.2
    )
    add_sun(project)
    project.add_camera((0, -6, 5), (0.95, 0, 0))
    bpy.ops.wm.save_mainfile(filepath=str(project.folder / "set.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(project.folder / "set.blend"))
    project.scene = bpy.context.scene
    assert relative_error(*project.render_both()) < 0.06


def test_bumps_mixed_shaders_and_groups_bake_without_changing_images(
    project,
):
    group = bpy.data.node_groups.new("Ripples", "ShaderNodeTree")
    group.interface.new_socket(
        "Shader", in_out="OUTPUT", socket_type="NodeSocketShader"
    )
    diffuse = add_node(
        group,
        "BsdfDiffuse",
        group.nodes.new("NodeGroupOutput").inputs[0],
        Color=(0.6, 0.5, 0.2, 1),
    )
    bump = add_node(group, "Bump", diffuse.inputs["Normal"], Distance=0.1)
    add_node(group, "TexWave", bump.inputs["Height"], Scale=1)
    mixed, tree, _ = new_material("Mixed")
    mix = add_node(tree, "MixShader", tree.nodes["Material Output"].inputs["Surface"])
    add_node(tree, "TexChecker", mix.inputs[0], output=1, Scale=3)
    ripples = add_node(tree, "Group")
    ripples.node_tree = group
    tree.links.new(ripples.outputs[0], mix.inputs[1])
    add_node(tree, "Emission", mix.inputs[2], Color=(0.02, 0.05, 0.1, 1), Strength=3)

    painted, tree, shader = new_material("Painted")
    image_node = tree.nodes.active = add_node(
        tree, "TexImage", shader.inputs["Base Color"]
    )
    image_node.image = bpy.data.images.new("Paint", 16, 16)
    image_node.extension = "EXTEND"
    image_node.image.pixels = [
        value
        for y in range(16)
        for x in range(16)
        for value in (x / 16, y / 16, 0.5, 1)
    ]
    paint = image_node.image.pixels[:]
    floor = project.add_primitive(
        "grid", mixed, size=4, x_subdivisions=2, y_subdivisions=2
    ).data
    floor.materials.append(painted)
    floor.polygons[0].material_index = 1
    add_sun(project, (0, 1.0, 0))
    lens = project.add_camera((0, 0, 5), (0, 0, 0))
    lens.type = "ORTHO"
    lens.ortho_scale = 3.8
    assert relative_error(*project.render_both()) < 0.04
    assert image_node.image.pixels[:] == paint


LIGHTS = {
    "sun": ("SUN", {"energy": 2, "color": (1, 0.5, 0.2)}),
    "point": (
        "POINT",
        {"energy": 100, "use_temperature": True, "temperature": 3000, "exposure": 1},
    ),
    "bare point": (
        "POINT",
        {"energy": 100, "normalize": False, "shadow_soft_size": 0.1},
    ),
    "spot": ("SPOT", {"energy": 100, "spot_size": 1.3, "spot_blend": 0.03}),
    "rectangle": (
        "AREA",
        {"energy": 50, "shape": "RECTANGLE", "size": 3, "size_y": 0.3},
    ),
    "disc": ("AREA", {"energy": 50, "shape": "DISK", "size": 1}),
}


@pytest.mark.parametrize("name", LIGHTS)
def test_each_kind_of_light_is_as_bright_as_in_cycles(project, name):
    kind, properties = LIGHTS[name]
    light = bpy.data.lights.new(name, kind)
    for key, value in properties.items():
        setattr(light, key, value)
    project.add_object(
        name,
        light,
        location=(0.3, 0, 2),
        rotation_euler=(0.2, 0, 0.5),
        scale=(1.2, 1.2, 1.2),
    )
    project.add_primitive("plane", matte_material(), size=20)
    project.add_camera((0, 0, 7), (0, 0, 0))
    # The unit changes every length, and must not change the picture.
    project.scene.unit_settings.scale_length = 0.5
    assert relative_error(*project.render_both()) < 0.04


def test_a_baked_world_has_the_same_orientation_as_in_cycles(project):
    tree = project.add_world()
    shift = add_node(tree, "VectorMath", tree.nodes["Background"].inputs["Color"])
    shift.inputs[1].default_value = (1, 1, 1)
    add_node(tree, "TexCoord", shift.inputs[0])
    project.add_primitive("cube", location=(0, 0, -50))
    project.add_camera((0, 0, 0), (math.pi / 2 + 0.3, 0.2, 0.8)).lens = 14
    assert relative_error(*project.render_both()) < 0.02


def test_uniform_world_and_emission_match_cycles_in_luminance(project):
    project.add_world().nodes["Background"].inputs["Strength"].default_value = 10
    glowing, _, shader = new_material("Glowing")
    shader.inputs["Emission Color"].default_value = (1, 0.5, 0, 1)
    shader.inputs["Emission Strength"].default_value = 2
    project.add_primitive("plane", glowing, size=3)
    project.add_camera((0, 0, 7), (0, 0, 0))
    assert relative_error(*project.render_both()) < 0.03
