"""Bakes the materials that glTF cannot carry into textures, with Cycles."""

import math

import bpy
import numpy as np

from .job import Job
from .shading import CHANNELS, NUMBERS_ONLY, Source, channel, connect, is_carried, is_socket, surface_of

COLOURS = ("Base Color", "Emission Color", "Sheen Tint")
# Texels around each chart, so that mips do not mix them.
MARGIN = 4


def bake_materials(job: Job, model: bpy.types.Object, names: dict[str, str]) -> None:
    """Gives a staged object baked materials where it needs them, and notes in `names` what each stands for."""
    mesh = model.data
    slots = np.empty(len(mesh.polygons), np.int32)
    mesh.polygons.foreach_get("material_index", slots)
    slots = slots.clip(0, len(mesh.materials) - 1)
    for slot, material in enumerate(list(mesh.materials)):
        if material and (slots == slot).any() and not is_carried(material):
            mesh.materials[slot] = Bake(job, model, slot, slots == slot).material()
            names[mesh.materials[slot].name] = material.name


class Bake:
    """One material of one mesh. Its faces are unwrapped anew, as the artist's coordinates may overlap or repeat."""

    def __init__(self, job: Job, model: bpy.types.Object, slot: int, faces: np.ndarray) -> None:
        self.job, self.mesh, self.faces = job, model.data, faces
        self.original = self.mesh.materials[slot]
        self.size = job.scene.cookhouse.bake_size
        self.working = self.original.copy()
        # Cycles bakes into an image of every material, so the other faces get one that has none.
        self.sitter = bpy.data.objects.new("Sitter", self.mesh.copy())
        self.sitter.matrix_world = model.matrix_world
        blank = bpy.data.materials.new("Blank")
        for index in range(len(self.mesh.materials)):
            self.sitter.data.materials[index] = self.working if index == slot else blank
        self.unwrapped = False

    def warn(self, message: str) -> None:
        self.job.warn(self.original, message)

    def material(self) -> bpy.types.Material:
        nodes = self.working.node_tree.nodes
        if any(node.type in ("LAYER_WEIGHT", "FRESNEL", "CAMERA", "LIGHT_PATH", "OBJECT_INFO") for node in nodes):
            self.warn("what depends on the view or the placement is baked as one value")
        sources = {name: channel(surface_of(self.working), name, self.warn) for name in CHANNELS}
        baked = bpy.data.materials.new("Baked")
        baked.use_nodes, baked.use_backface_culling = True, self.original.use_backface_culling
        shader = next(node for node in baked.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        bpy.context.scene.collection.objects.link(self.sitter)
        for name, source in sources.items():
            if is_socket(source):
                source = self.texture(name, source, shader)
            elif name == "Emission Color" and source is not None:
                shader.inputs["Emission Strength"].default_value = 1
            if source is not None:
                connect(source, shader.inputs[name])
        if self.unwrapped:
            self.adopt_coordinates()
        bpy.data.objects.remove(self.sitter)
        return baked

    def unwrap(self) -> None:
        mesh, layer = self.sitter.data, bpy.context.view_layer
        layer.update()
        for other in layer.objects:
            other.select_set(other == self.sitter)
        layer.objects.active = self.sitter
        # Image nodes go on reading the layer that is marked for rendering.
        mesh.uv_layers.active = mesh.uv_layers.new(name="Baked") or mesh.uv_layers[-1]
        bpy.context.scene.tool_settings.mesh_select_mode = (False, False, True)
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.reveal()
        bpy.ops.mesh.select_all(action="DESELECT")
        self.sitter.active_material_index = list(mesh.materials).index(self.working)
        bpy.ops.object.material_slot_select()
        margin = min(MARGIN / self.size, 0.01)
        bpy.ops.uv.smart_project(angle_limit=math.radians(66), margin_method="FRACTION", island_margin=margin)
        bpy.ops.object.mode_set(mode="OBJECT")
        self.unwrapped = True

    def texels(self, name: str, source: Source) -> np.ndarray:
        """Linear RGBA, with an alpha of 0 away from the charts."""
        if not self.unwrapped:
            self.unwrap()
        tree = self.working.node_tree
        normal = name == "Normal"
        shader = tree.nodes.new("ShaderNodeBsdfDiffuse" if normal else "ShaderNodeEmission")
        if not normal and name not in COLOURS:
            number = tree.nodes.new("ShaderNodeMath")
            connect(source, number.inputs[0])
            connect(0.0, number.inputs[1])
            source = number.outputs[0]
        connect(source, shader.inputs["Normal" if normal else "Color"])
        connect(shader.outputs[0], surface_of(self.working))
        image = bpy.data.images.new("Target", self.size, self.size, alpha=True, float_buffer=True, is_data=True)
        image.generated_color = (0, 0, 0, 0)
        target = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
        target.image = image
        bpy.context.scene.cycles.samples = 4
        bpy.ops.object.bake(type="NORMAL" if normal else "EMIT", margin=4 * MARGIN, use_clear=False)
        texels = np.empty(4 * self.size**2, np.float32)
        image.pixels.foreach_get(texels)
        bpy.data.images.remove(image)
        return texels.reshape(-1, 4)

    def texture(self, name: str, source: Source, shader: bpy.types.Node) -> Source:
        """Bakes one channel, and gives what feeds that input of the new shader."""
        texels = self.texels(name, source)
        covered = texels[:, 3] > 0
        if not covered.any():
            return None
        texels = texels[:, :3].clip(0)
        mean = texels[~covered] = texels[covered].mean(axis=0)
        if name in NUMBERS_ONLY:
            return float(mean[0])
        if name == "Emission Color":
            peak = shader.inputs["Emission Strength"].default_value = max(float(texels.max()), 1e-9)
            texels /= peak
        if name in COLOURS:
            texels = np.where(texels <= 0.0031308, 12.92 * texels, 1.055 * texels ** (1 / 2.4) - 0.055)
        label = f"{self.original.name} {name}".replace(".", "_")
        image = bpy.data.images.new(label, self.size, self.size, is_data=name not in COLOURS)
        image.pixels.foreach_set(np.column_stack([texels, np.ones(len(texels))]).astype(np.float32).ravel())
        image.pack()
        nodes = shader.id_data.nodes
        reader = nodes.new("ShaderNodeTexImage")
        reader.image, reader.extension = image, "EXTEND"
        if name != "Normal":
            return reader.outputs["Color"]
        decoder = nodes.new("ShaderNodeNormalMap")
        connect(reader.outputs["Color"], decoder.inputs["Color"])
        return decoder.outputs[0]

    def adopt_coordinates(self) -> None:
        """Gives the material's faces the new coordinates, in the layer that an image reads unless told otherwise."""
        layers = self.mesh.uv_layers
        layer = next((layer for layer in layers if layer.active_render), None) or layers.new()
        counts = np.empty(len(self.faces), np.int32)
        self.mesh.polygons.foreach_get("loop_total", counts)
        old, new = np.empty((2, 2 * len(self.mesh.loops)), np.float32)
        layer.uv.foreach_get("vector", old)
        self.sitter.data.uv_layers.active.uv.foreach_get("vector", new)
        layer.uv.foreach_set("vector", np.where(np.repeat(self.faces, 2 * counts), new, old))
