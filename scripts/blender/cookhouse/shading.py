"""Reads a material's nodes: whether glTF carries them, and else what feeds each input of one Principled BSDF."""

from collections.abc import Callable
from typing import Any

import bpy

# A number, a colour, or an output socket. `None` is for a shader to which the input means nothing.
Source = Any

# The inputs that are kept, and their values in a shader that lacks them. "Emission Color" includes its strength.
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
# glTF has no map for these.
NUMBERS_ONLY = ("IOR", "Sheen Weight")

SURFACE = {"Base Color": "Color", "Roughness": "Roughness", "Normal": "Normal"}
GLOW = {"Base Color": 0.0, "Emission Color": "Color"}
# For each kind of shader, a channel's value or the name of its socket.
SHADERS: dict[str, dict[str, Source]] = {
    "BSDF_PRINCIPLED": {name: name for name in CHANNELS},
    "BSDF_DIFFUSE": SURFACE | {"Roughness": None},
    "BSDF_GLOSSY": SURFACE | {"Metallic": 1.0},
    "BSDF_METALLIC": SURFACE | {"Base Color": "Base Color", "Metallic": 1.0},
    "BSDF_GLASS": SURFACE | {"Transmission Weight": 1.0, "IOR": "IOR", "Specular IOR Level": 0.5},
    "BSDF_TRANSPARENT": dict.fromkeys(CHANNELS) | {"Alpha": 0.0},
    "EMISSION": GLOW,
    "BACKGROUND": GLOW,
}


def is_socket(source: Source) -> bool:
    return isinstance(source, bpy.types.NodeSocket)


def feed(socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
    """The output that an input reads, past reroutes and muted nodes."""
    while socket.is_linked and not socket.links[0].is_muted:
        output = socket.links[0].from_socket
        if output.node.type != "REROUTE" and not output.node.mute:
            return output
        through = [link.from_socket for link in output.node.internal_links if link.to_socket == output]
        if not through:
            break
        socket = through[0]
    return None


def surface_of(material: bpy.types.Material) -> bpy.types.NodeSocket | None:
    output = material.use_nodes and material.node_tree.get_output_node("CYCLES")
    return output.inputs["Surface"] if output else None


def is_uv(socket: bpy.types.NodeSocket) -> bool:
    output = feed(socket)
    return not output or (output.node.type in ("UVMAP", "TEX_COORD") and output.name == "UV")


def is_image(output: bpy.types.NodeSocket | None) -> bool:
    """An image file over texture coordinates, or one channel of it."""
    if not output:
        return False
    node = output.node
    if node.type == "SEPARATE_COLOR":
        return node.mode == "RGB" and is_image(feed(node.inputs[0]))
    if node.type != "TEX_IMAGE" or node.projection != "FLAT" or not node.image or node.image.source == "TILED":
        return False
    placing = feed(node.inputs["Vector"])
    if placing and placing.node.type == "MAPPING":
        vector, *numbers = placing.node.inputs
        return (
            placing.node.vector_type == "POINT" and vector.is_linked and is_uv(vector) and not any(map(feed, numbers))
        )
    return is_uv(node.inputs["Vector"])


def is_carried(material: bpy.types.Material) -> bool:
    """Whether Blender's glTF exporter keeps its look. In doubt it is not."""
    surface = surface_of(material)
    shader = surface and feed(surface)
    if not shader:
        return True

    def carried(socket: bpy.types.NodeSocket) -> bool:
        output = feed(socket)
        if not output:
            return True
        node = output.node
        if socket.type == "VECTOR":
            tangent_map = node.type == "NORMAL_MAP" and node.space == "TANGENT" and not feed(node.inputs["Strength"])
            return tangent_map and is_image(feed(node.inputs["Color"]))
        painted = socket.name == "Base Color" and node.type == "VERTEX_COLOR"
        return painted or (is_image(output) and socket.name != "Emission Strength")

    return shader.node.type == "BSDF_PRINCIPLED" and all(map(carried, shader.node.inputs))


def connect(source: Source, socket: bpy.types.NodeSocket) -> None:
    if is_socket(source):
        socket.id_data.links.new(source, socket)
    elif socket.type == "VALUE":
        socket.default_value = source if isinstance(source, float) else sum(source) / 3
    else:
        values = (source,) * 3 if isinstance(source, float) else source
        socket.default_value = (*values, 1) if socket.type == "RGBA" else values


def source_of(socket: bpy.types.NodeSocket) -> Source:
    if output := feed(socket):
        return output
    if socket.type == "VECTOR":
        return None
    return socket.default_value if socket.type == "VALUE" else tuple(socket.default_value[:3])


OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "MIX": lambda first, second: second,
    "ADD": lambda first, second: first + second,
    "MULTIPLY": lambda first, second: first * second,
    "LIGHTEN": max,
}


def blend(tree: bpy.types.NodeTree, operation: str, share: Source, first: Source, second: Source) -> Source:
    """What a Mix Color node gives: a colour if that is known now, and else such a node's output."""
    if first is None or second is None:
        return second if first is None else first
    if operation == "MIX" and first == second:
        return first
    if operation == "MULTIPLY" and any(factor in (0.0, (0.0,) * 3) for factor in (first, second)):
        return 0.0
    if not any(map(is_socket, (share, first, second))):
        pairs = zip(*((value,) * 3 if isinstance(value, float) else value for value in (first, second)), strict=True)
        return tuple(a + (OPERATIONS[operation](a, b) - a) * min(max(share, 0), 1) for a, b in pairs)
    node = tree.nodes.new("ShaderNodeMixRGB")
    node.blend_type = operation
    for source, socket in zip((share, first, second), node.inputs, strict=True):
        connect(source, socket)
    return node.outputs[0]


def channel(socket: bpy.types.NodeSocket, name: str, warn: Callable[[str], None]) -> Source:
    """What a shader socket holds of one channel. It adds nodes, so give it a copy of the material."""
    output, tree = feed(socket), socket.id_data
    if not output:
        return GLOW.get(name) if name == "Base Color" else CHANNELS[name]
    node = output.node
    if output.type != "SHADER":
        # A colour in a shader's place glows.
        return {"Base Color": 0.0, "Emission Color": output}.get(name, CHANNELS[name])
    if node.type in ("MIX_SHADER", "ADD_SHADER"):
        first, second = (channel(side, name, warn) for side in node.inputs[-2:])
        if name == "Normal" and (first or second):
            first, second = (side or tree.nodes.new("ShaderNodeNewGeometry").outputs[name] for side in (first, second))
        if node.type == "MIX_SHADER":
            return blend(tree, "MIX", source_of(node.inputs[0]), first, second)
        return blend(tree, "ADD" if name in ("Base Color", "Emission Color") else "LIGHTEN", 1.0, first, second)
    if node.type == "GROUP" and node.node_tree:
        return out_of_group(output, name, warn)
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


def out_of_group(output: bpy.types.NodeSocket, name: str, warn: Callable[[str], None]) -> Source:
    """A channel of the shader that a group gives, through a new output of a copy of the group."""
    node, identifier = output.node, output.identifier
    group = node.node_tree = node.node_tree.copy()
    end = next((end for end in group.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output), None)
    source = end and channel(next(inner for inner in end.inputs if inner.identifier == identifier), name, warn)
    if not is_socket(source):
        return source
    added = group.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketVector").identifier
    assert end
    connect(source, next(inner for inner in end.inputs if inner.identifier == added))
    return next(outer for outer in node.outputs if outer.identifier == added)
