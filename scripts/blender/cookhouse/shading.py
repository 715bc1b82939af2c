"""Analyses a material's nodes.

It tells whether glTF can express them, and reduces any shader graph to the inputs of
one Principled BSDF, which are called channels here.
"""

from collections.abc import Callable
from typing import Any

import bpy

# A number, a colour, or an output socket. It is `None` if a shader has no use for the
# channel.
Source = Any

# The exported channels, and their values in a shader that lacks them.
# "Emission Color" includes the emission's strength.
CHANNELS: dict[str, Source] = {
    "Base Color": None,
    "Metallic": 0.0,
    "Roughness": None,
    "Alpha": 1.0,
    "Normal": None,
    "Emission Color": 0.0,
    "Specular IOR Level": 0.0,
    "IOR": None,
    "Transmission Weight": 0.0,
    "Coat Weight": 0.0,
    "Coat Roughness": None,
    "Sheen Weight": 0.0,
    "Sheen Roughness": None,
    "Sheen Tint": None,
}
# glTF has no textures for these channels.
UNTEXTURED_CHANNELS = ("IOR", "Sheen Weight")

SURFACE = {"Base Color": "Color", "Roughness": "Roughness", "Normal": "Normal"}
EMITTER = {"Base Color": 0.0, "Emission Color": "Color"}
# For each kind of shader, a channel's value or the name of its socket.
SHADERS: dict[str, dict[str, Source]] = {
    "BSDF_PRINCIPLED": {name: name for name in CHANNELS},
    "BSDF_DIFFUSE": SURFACE | {"Roughness": None},
    "BSDF_GLOSSY": SURFACE | {"Metallic": 1.0},
    "BSDF_METALLIC": SURFACE | {"Base Color": "Base Color", "Metallic": 1.0},
    "BSDF_GLASS": SURFACE
    | {"Transmission Weight": 1.0, "IOR": "IOR", "Specular IOR Level": 0.5},
    "BSDF_TRANSPARENT": dict.fromkeys(CHANNELS) | {"Alpha": 0.0},
    "EMISSION": EMITTER,
    "BACKGROUND": EMITTER,
}


def is_socket(source: Source) -> bool:
    return isinstance(source, bpy.types.NodeSocket)


def linked_output(socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
    """The output that an input reads, past reroutes and muted nodes."""
    while socket.is_linked and not socket.links[0].is_muted:
        output = socket.links[0].from_socket
        if output.node.type != "REROUTE" and not output.node.mute:
            return output
        bypassed_inputs = [
            link.from_socket
            for link in output.node.internal_links
            if link.to_socket == output
        ]
        if not bypassed_inputs:
            break
        socket = bypassed_inputs[0]
    return None


def surface_socket(material: bpy.types.Material) -> bpy.types.NodeSocket | None:
    output = material.use_nodes and material.node_tree.get_output_node("CYCLES")
    return output.inputs["Surface"] if output else None


def is_uv(socket: bpy.types.NodeSocket) -> bool:
    output = linked_output(socket)
    return not output or (
        output.node.type in ("UVMAP", "TEX_COORD") and output.name == "UV"
    )


def is_plain_image(output: bpy.types.NodeSocket | None) -> bool:
    """Whether an output is a UV-mapped image, or one channel of such an image."""
    if not output:
        return False
    node = output.node
    if node.type == "SEPARATE_COLOR":
        return node.mode == "RGB" and is_plain_image(linked_output(node.inputs[0]))
    if (
        node.type != "TEX_IMAGE"
        or node.projection != "FLAT"
        or not node.image
        or node.image.source == "TILED"
    ):
        return False
    coordinates = linked_output(node.inputs["Vector"])
    if coordinates and coordinates.node.type == "MAPPING":
        vector, *numbers = coordinates.node.inputs
        return (
            coordinates.node.vector_type == "POINT"
            and vector.is_linked
            and is_uv(vector)
            and not any(map(linked_output, numbers))
        )
    return is_uv(node.inputs["Vector"])


def is_gltf_compatible(material: bpy.types.Material) -> bool:
    """Whether Blender's glTF exporter is certain to preserve the material exactly."""
    surface = surface_socket(material)
    shader = surface and linked_output(surface)
    if not shader:
        return True

    def is_compatible_input(socket: bpy.types.NodeSocket) -> bool:
        output = linked_output(socket)
        if not output:
            return True
        node = output.node
        if socket.type == "VECTOR":
            is_tangent_map = (
                node.type == "NORMAL_MAP"
                and node.space == "TANGENT"
                and not linked_output(node.inputs["Strength"])
            )
            return is_tangent_map and is_plain_image(
                linked_output(node.inputs["Color"])
            )
        is_vertex_color = socket.name == "Base Color" and node.type == "VERTEX_COLOR"
        return is_vertex_color or (
            is_plain_image(output) and socket.name != "Emission Strength"
        )

    return shader.node.type == "BSDF_PRINCIPLED" and all(
        map(is_compatible_input, shader.node.inputs)
    )


def as_color(value: Source) -> Source:
    return (value,) * 3 if isinstance(value, float) else value


def connect(source: Source, socket: bpy.types.NodeSocket) -> None:
    """Links an output to an input, or sets the input to a constant."""
    if is_socket(source):
        socket.id_data.links.new(source, socket)
    elif socket.type == "VALUE":
        socket.default_value = source if isinstance(source, float) else sum(source) / 3
    else:
        values = as_color(source)
        socket.default_value = (*values, 1) if socket.type == "RGBA" else values


def source_of(socket: bpy.types.NodeSocket) -> Source:
    if output := linked_output(socket):
        return output
    if socket.type == "VECTOR":
        return None
    return (
        socket.default_value
        if socket.type == "VALUE"
        else tuple(socket.default_value[:3])
    )


OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "MIX": lambda first, second: second,
    "ADD": lambda first, second: first + second,
    "MULTIPLY": lambda first, second: first * second,
    "LIGHTEN": max,
}


def blend(
    tree: bpy.types.NodeTree,
    operation: str,
    factor: Source,
    first: Source,
    second: Source,
) -> Source:
    """Adds a Mix Color node and returns its output, unless the result is constant."""
    if first is None or second is None:
        return second if first is None else first
    if operation == "MIX" and first == second:
        return first
    if operation == "MULTIPLY" and any(
        operand in (0.0, (0.0,) * 3) for operand in (first, second)
    ):
        return 0.0
    if not any(map(is_socket, (factor, first, second))):
        pairs = zip(as_color(first), as_color(second), strict=True)
        weight = min(max(factor, 0), 1)
        return tuple(a + (OPERATIONS[operation](a, b) - a) * weight for a, b in pairs)
    node = tree.nodes.new("ShaderNodeMixRGB")
    node.blend_type = operation
    for source, socket in zip((factor, first, second), node.inputs, strict=True):
        connect(source, socket)
    return node.outputs[0]


def extract_channel(
    socket: bpy.types.NodeSocket, name: str, warn: Callable[[str], None]
) -> Source:
    """Returns the source of one channel of the shader that is linked to `socket`.

    It adds nodes, so call it on a copy of the material.
    """
    output = linked_output(socket)
    tree = socket.id_data
    if not output:
        return EMITTER.get(name) if name == "Base Color" else CHANNELS[name]
    node = output.node
    if output.type != "SHADER":
        # Blender treats a colour that is linked to a shader input as emission.
        return {"Base Color": 0.0, "Emission Color": output}.get(name, CHANNELS[name])
    if node.type in ("MIX_SHADER", "ADD_SHADER"):
        return combine_shaders(node, name, warn)
    if node.type == "GROUP" and node.node_tree:
        return extract_group_channel(output, name, warn)
    if node.type not in SHADERS:
        warn(f"its {node.bl_label} node is left out")
        return None
    value = SHADERS[node.type].get(name, CHANNELS[name])
    if not isinstance(value, str):
        return value
    source = source_of(node.inputs[value])
    if name == "Emission Color":
        strength = node.inputs.get("Emission Strength") or node.inputs["Strength"]
        return blend(tree, "MULTIPLY", 1.0, source, source_of(strength))
    return source


def combine_shaders(
    node: bpy.types.Node, name: str, warn: Callable[[str], None]
) -> Source:
    """Returns one channel of a Mix Shader or an Add Shader node."""
    tree = node.id_data
    first = extract_channel(node.inputs[-2], name, warn)
    second = extract_channel(node.inputs[-1], name, warn)
    if name == "Normal" and (first or second):
        # A shader without a linked normal uses the geometry's.
        first = first or tree.nodes.new("ShaderNodeNewGeometry").outputs[name]
        second = second or tree.nodes.new("ShaderNodeNewGeometry").outputs[name]
    if node.type == "MIX_SHADER":
        return blend(tree, "MIX", source_of(node.inputs[0]), first, second)
    operation = "ADD" if name in ("Base Color", "Emission Color") else "LIGHTEN"
    return blend(tree, operation, 1.0, first, second)


def find_socket(sockets: Any, identifier: str) -> bpy.types.NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def extract_group_channel(
    output: bpy.types.NodeSocket, name: str, warn: Callable[[str], None]
) -> Source:
    """Returns one channel of a node group's shader, as a new output of a copy of it."""
    node = output.node
    identifier = output.identifier
    group = node.node_tree.copy()
    node.node_tree = group
    for group_output in group.nodes:
        if group_output.type == "GROUP_OUTPUT" and group_output.is_active_output:
            break
    else:
        return None
    source = extract_channel(find_socket(group_output.inputs, identifier), name, warn)
    if not is_socket(source):
        return source
    added = group.interface.new_socket(
        name, in_out="OUTPUT", socket_type="NodeSocketVector"
    ).identifier
    connect(source, find_socket(group_output.inputs, added))
    return find_socket(node.outputs, added)
