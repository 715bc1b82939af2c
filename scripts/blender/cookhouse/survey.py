"""Lists what a scene shows, with its modifiers applied and its instances made real."""

from dataclasses import dataclass

import bpy
from mathutils import Matrix


@dataclass
class Placement:
    source: bpy.types.Object
    matrix: Matrix
    # It is the object itself, not one of the copies that a collection or geometry nodes make.
    own: bool
    # A copy of its final geometry, which equal placements share.
    mesh: bpy.types.Mesh | None
    name: str


def shown_layer(context: bpy.types.Context) -> bpy.types.Depsgraph:
    """A copy of the view layer as a render sees it, whatever the artist has hidden to get at something."""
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
    for member in [member for member in layer.objects if member.hide_get(view_layer=layer)]:
        member.hide_set(False, view_layer=layer)
    layer.update()
    return layer.depsgraph


def survey(context: bpy.types.Context) -> list[Placement]:
    placements: list[Placement] = []
    owners: dict[bpy.types.Object, Placement] = {}
    meshes: dict[tuple[int, ...], bpy.types.Mesh] = {}
    for instance in shown_layer(context).object_instances:
        shown, source = instance.object, instance.object.original
        maker = instance.parent.original if instance.is_instance else source
        if any(part.hide_render or part.cookhouse.role == "IGNORE" for part in (source, maker)):
            continue
        mesh = None
        drawn = instance.is_instance or (
            instance.show_self and (not source.is_instancer or source.show_instancer_for_render)
        )
        if shown.type == "MESH" and shown.data.polygons and drawn:
            materials = [slot.material and slot.material.original for slot in shown.material_slots]
            key = (shown.data.as_pointer(), *map(hash, materials))
            if key not in meshes:
                meshes[key] = bpy.data.meshes.new_from_object(shown)
                for slot, material in enumerate(materials):
                    meshes[key].materials[slot] = material
            mesh = meshes[key]
        matrix = instance.matrix_world.copy()
        owner = owners.get(source) if instance.is_instance and maker == source else None
        if mesh and owner and not owner.mesh and source.type != "MESH" and owner.matrix == matrix:
            # Curves, text and metaballs show their surface as an instance of themselves.
            owner.mesh = mesh
            continue
        shared = source.type == "MESH" and not source.modifiers and source.data.users > 1
        placements.append(
            Placement(source, matrix, not instance.is_instance, mesh, (source.data if shared else source).name)
        )
        if not instance.is_instance:
            owners[source] = placements[-1]
    return placements
