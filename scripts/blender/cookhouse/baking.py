"""Bakes the materials that glTF cannot express into textures, with Cycles."""

import math

import bpy
import numpy as np

from .job import Job
from .shading import (
    CHANNELS,
    UNTEXTURED_CHANNELS,
    Source,
    connect,
    extract_channel,
    is_gltf_compatible,
    is_socket,
    surface_socket,
)

COLOR_CHANNELS = ("Base Color", "Emission Color", "Sheen Tint")
# The gap around each UV chart in texels, so that mips do not mix charts.
MARGIN = 4
# The output of these nodes depends on the view or on the object's placement.
UNBAKEABLE_NODES = ("LAYER_WEIGHT", "FRESNEL", "CAMERA", "LIGHT_PATH", "OBJECT_INFO")


def linear_to_srgb(linear: np.ndarray) -> np.ndarray:
    return np.where(
        linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055
    )


def bake_materials(job: Job, model: bpy.types.Object, names: dict[str, str]) -> None:
    """Replaces the materials of a temporary object that glTF cannot express.

    `names` receives the original's name for each baked material.
    """
    mesh = model.data
    slots = np.empty(len(mesh.polygons), np.int32)
    mesh.polygons.foreach_get("material_index", slots)
    slots = slots.clip(0, len(mesh.materials) - 1)
    for slot, material in enumerate(list(mesh.materials)):
        if material and (slots == slot).any() and not is_gltf_compatible(material):
            mesh.materials[slot] = MaterialBaker(job, model, slot, slots == slot).bake()
            names[mesh.materials[slot].name] = material.name


class MaterialBaker:
    """Bakes one material of one mesh.

    Its faces are unwrapped anew, because the artist's UVs may overlap or repeat.
    """

    def __init__(
        self, job: Job, model: bpy.types.Object, slot: int, faces: np.ndarray
    ) -> None:
        self.job = job
        self.mesh = model.data
        self.faces = faces
        self.original = self.mesh.materials[slot]
        self.size = job.scene.cookhouse.bake_size
        self.working_copy = self.original.copy()
        # Cycles bakes into the active image of every material, so the other faces get a
        # material without images.
        self.bake_object = bpy.data.objects.new("Sitter", self.mesh.copy())
        self.bake_object.matrix_world = model.matrix_world
        blank = bpy.data.materials.new("Blank")
        for index in range(len(self.mesh.materials)):
            self.bake_object.data.materials[index] = (
                self.working_copy if index == slot else blank
            )
        self.is_unwrapped = False

    def warn(self, message: str) -> None:
        self.job.warn(self.original, message)

    def bake(self) -> bpy.types.Material:
        """Returns a new material with a texture or a constant for each channel."""
        nodes = self.working_copy.node_tree.nodes
        if any(node.type in UNBAKEABLE_NODES for node in nodes):
            self.warn("what depends on the view or the placement is baked as one value")
        sources = {
            name: extract_channel(surface_socket(self.working_copy), name, self.warn)
            for name in CHANNELS
        }
        baked = bpy.data.materials.new("Baked")
        baked.use_nodes = True
        baked.use_backface_culling = self.original.use_backface_culling
        shader = next(
            node for node in baked.node_tree.nodes if node.type == "BSDF_PRINCIPLED"
        )
        bpy.context.scene.collection.objects.link(self.bake_object)
        for name, source in sources.items():
            if is_socket(source):
                source = self.bake_channel(name, source, shader)
            elif name == "Emission Color" and source is not None:
                shader.inputs["Emission Strength"].default_value = 1
            if source is not None:
                connect(source, shader.inputs[name])
        if self.is_unwrapped:
            self.copy_baked_uvs()
        bpy.data.objects.remove(self.bake_object)
        return baked

    def unwrap(self) -> None:
        mesh = self.bake_object.data
        layer = bpy.context.view_layer
        layer.update()
        for other in layer.objects:
            other.select_set(other == self.bake_object)
        layer.objects.active = self.bake_object
        # Image nodes go on reading the layer that is marked for rendering.
        mesh.uv_layers.active = mesh.uv_layers.new(name="Baked") or mesh.uv_layers[-1]
        bpy.context.scene.tool_settings.mesh_select_mode = (False, False, True)
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.reveal()
        bpy.ops.mesh.select_all(action="DESELECT")
        self.bake_object.active_material_index = list(mesh.materials).index(
            self.working_copy
        )
        bpy.ops.object.material_slot_select()
        margin = min(MARGIN / self.size, 0.01)
        bpy.ops.uv.smart_project(
            angle_limit=math.radians(66), margin_method="FRACTION", island_margin=margin
        )
        bpy.ops.object.mode_set(mode="OBJECT")
        self.is_unwrapped = True

    def render_channel(self, name: str, source: Source) -> np.ndarray:
        """Returns linear RGBA texels, with an alpha of 0 outside the charts."""
        if not self.is_unwrapped:
            self.unwrap()
        tree = self.working_copy.node_tree
        is_normal = name == "Normal"
        shader = tree.nodes.new(
            "ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission"
        )
        if not is_normal and name not in COLOR_CHANNELS:
            # Adding zero makes Blender convert the source to a scalar.
            number = tree.nodes.new("ShaderNodeMath")
            connect(source, number.inputs[0])
            connect(0.0, number.inputs[1])
            source = number.outputs[0]
        connect(source, shader.inputs["Normal" if is_normal else "Color"])
        connect(shader.outputs[0], surface_socket(self.working_copy))
        image = bpy.data.images.new(
            "Target", self.size, self.size, alpha=True, float_buffer=True, is_data=True
        )
        image.generated_color = (0, 0, 0, 0)
        target = tree.nodes.new("ShaderNodeTexImage")
        tree.nodes.active = target
        target.image = image
        bpy.context.scene.cycles.samples = 4
        bpy.ops.object.bake(
            type="NORMAL" if is_normal else "EMIT", margin=4 * MARGIN, use_clear=False
        )
        texels = np.empty(4 * self.size**2, np.float32)
        image.pixels.foreach_get(texels)
        bpy.data.images.remove(image)
        return texels.reshape(-1, 4)

    def bake_channel(self, name: str, source: Source, shader: bpy.types.Node) -> Source:
        """Bakes one channel, and returns the source for that input of `shader`."""
        texels = self.render_channel(name, source)
        covered = texels[:, 3] > 0
        if not covered.any():
            return None
        texels = texels[:, :3].clip(0)
        mean = texels[covered].mean(axis=0)
        texels[~covered] = mean
        if name in UNTEXTURED_CHANNELS:
            return float(mean[0])
        if name == "Emission Color":
            peak = max(float(texels.max()), 1e-9)
            shader.inputs["Emission Strength"].default_value = peak
            texels /= peak
        if name in COLOR_CHANNELS:
            texels = linear_to_srgb(texels)
        label = f"{self.original.name} {name}".replace(".", "_")
        image = bpy.data.images.new(
            label, self.size, self.size, is_data=name not in COLOR_CHANNELS
        )
        image.pixels.foreach_set(
            np.column_stack([texels, np.ones(len(texels))]).astype(np.float32).ravel()
        )
        image.pack()
        nodes = shader.id_data.nodes
        image_node = nodes.new("ShaderNodeTexImage")
        image_node.image = image
        image_node.extension = "EXTEND"
        if name != "Normal":
            return image_node.outputs["Color"]
        normal_map = nodes.new("ShaderNodeNormalMap")
        connect(image_node.outputs["Color"], normal_map.inputs["Color"])
        return normal_map.outputs[0]

    def copy_baked_uvs(self) -> None:
        """Copies the baked faces' UVs into the layer that images read by default."""
        layers = self.mesh.uv_layers
        layer = (
            next((layer for layer in layers if layer.active_render), None)
            or layers.new()
        )
        counts = np.empty(len(self.faces), np.int32)
        self.mesh.polygons.foreach_get("loop_total", counts)
        old, new = np.empty((2, 2 * len(self.mesh.loops)), np.float32)
        layer.uv.foreach_get("vector", old)
        self.bake_object.data.uv_layers.active.uv.foreach_get("vector", new)
        layer.uv.foreach_set(
            "vector", np.where(np.repeat(self.faces, 2 * counts), new, old)
        )
