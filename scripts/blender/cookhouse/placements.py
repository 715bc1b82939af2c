"""Lists what a scene renders, with modifiers applied and instances expanded."""

from dataclasses import dataclass

import bpy
from mathutils import Matrix


@dataclass
class Placement:
    """One occurrence of an object in the evaluated scene."""

    source: bpy.types.Object
    matrix: Matrix
    # False for the instances that a collection or geometry nodes make.
    is_original: bool
    # A copy of its final geometry, which equal placements share.
    mesh: bpy.types.Mesh | None
    name: str


def render_depsgraph(context: bpy.types.Context) -> bpy.types.Depsgraph:
    """Evaluates a copy of the view layer as a render sees it, with nothing hidden."""
    layer = context.scene.copy().view_layers[context.view_layer.name]

    def reveal(collection: bpy.types.LayerCollection) -> None:
        collection.hide_viewport = False
        if collection.collection.hide_render:
            collection.exclude = True
        for child in collection.children:
            reveal(child)

    for collection in layer.layer_collection.children:
        reveal(collection)
    layer.update()
    for member in [
        member for member in layer.objects if member.hide_get(view_layer=layer)
    ]:
        member.hide_set(False, view_layer=layer)
    layer.update()
    return layer.depsgraph


def is_excluded(source: bpy.types.Object) -> bool:
    return source.hide_render or source.cookhouse.role == "IGNORE"


def has_visible_mesh(instance: bpy.types.DepsgraphObjectInstance) -> bool:
    evaluated = instance.object
    if evaluated.type != "MESH" or not evaluated.data.polygons:
        return False
    if instance.is_instance:
        return True
    source = evaluated.original
    is_hidden_instancer = source.is_instancer and not source.show_instancer_for_render
    return instance.show_self and not is_hidden_instancer


def shared_mesh_copy(
    evaluated: bpy.types.Object, copies: dict[tuple[int, ...], bpy.types.Mesh]
) -> bpy.types.Mesh:
    """Copies an evaluated mesh, once for each combination of geometry and materials."""
    materials = [
        slot.material and slot.material.original for slot in evaluated.material_slots
    ]
    key = (evaluated.data.as_pointer(), *map(hash, materials))
    if key not in copies:
        copies[key] = bpy.data.meshes.new_from_object(evaluated)
        for slot, material in enumerate(materials):
            copies[key].materials[slot] = material
    return copies[key]


def model_name(source: bpy.types.Object) -> str:
    """A model that several objects share is named after its mesh."""
    is_shared = source.type == "MESH" and not source.modifiers and source.data.users > 1
    return source.data.name if is_shared else source.name


def collect_placements(context: bpy.types.Context) -> list[Placement]:
    placements: list[Placement] = []
    originals: dict[bpy.types.Object, Placement] = {}
    mesh_copies: dict[tuple[int, ...], bpy.types.Mesh] = {}
    for instance in render_depsgraph(context).object_instances:
        source = instance.object.original
        instancer = instance.parent.original if instance.is_instance else source
        if is_excluded(source) or is_excluded(instancer):
            continue
        mesh = None
        if has_visible_mesh(instance):
            mesh = shared_mesh_copy(instance.object, mesh_copies)
        matrix = instance.matrix_world.copy()

        # Curves, text and metaballs show their surface as an instance of themselves.
        is_self_instance = instance.is_instance and instancer == source
        if mesh and is_self_instance and source.type != "MESH":
            original = originals.get(source)
            if original and not original.mesh and original.matrix == matrix:
                original.mesh = mesh
                continue

        is_original = not instance.is_instance
        placement = Placement(source, matrix, is_original, mesh, model_name(source))
        placements.append(placement)
        if is_original:
            originals[source] = placement
    return placements
