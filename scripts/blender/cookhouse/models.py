"""Writes one model as glTF.

Its objects are copied into a temporary scene, baked, and passed to Blender's exporter.
"""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import bpy
from mathutils import Matrix

from .baking import bake_materials
from .job import Job, temporary_scene
from .rigs import Rig

EMISSION = "KHR_materials_emissive_strength"
# Blender's default for a face without a material. glTF's default is a white metal.
DEFAULT_SURFACE = {
    "baseColorFactor": [0.8, 0.8, 0.8, 1],
    "metallicFactor": 0,
    "roughnessFactor": 0.5,
}


@dataclass
class Part:
    """One mesh of a static model."""

    name: str
    mesh: bpy.types.Mesh
    # The transform from the mesh to the model.
    matrix: Matrix


def write_meshes(job: Job, parts: list[Part], world: Matrix) -> str:
    """Writes a static model and returns its path. It is baked where `world` puts it."""
    with temporary_scene(job) as scene:
        names = {}
        for part in parts:
            model = bpy.data.objects.new("Part", part.mesh.copy())
            scene.collection.objects.link(model)
            names[model.name] = part.name
            names[model.data.name] = part.name
            model.matrix_world = world @ part.matrix
            bake_materials(job, model, names)
            model.matrix_world = part.matrix
        return export_gltf(job, parts[0].name, names, export_animations=False)


def write_rig(job: Job, rig: Rig) -> str:
    """Writes a model with its skeleton, morphs and clips, and returns its path."""
    with temporary_scene(job) as scene:
        copies = {member: member.copy() for member in rig.members}
        names = {copy.name: member.name for member, copy in copies.items()}
        for member, copy in copies.items():
            copy.hide_viewport = False
            copy.hide_select = False
            reparent(rig, member, copies)
            remap_references(copy, copies)
            scene.collection.objects.link(copy)
            if copy.type == "MESH":
                copy_mesh_with_materials(member, copy)
                names[copy.data.name] = member.name
                bake_materials(job, copy, names)
        # Applying modifiers would drop the morphs.
        has_morphs = any(
            member.type == "MESH" and member.data.shape_keys for member in rig.members
        )
        modifiers = [
            modifier for member in rig.members for modifier in member.modifiers
        ]
        if has_morphs and any(modifier.type != "ARMATURE" for modifier in modifiers):
            job.warn(rig.root, "it has shape keys, so its modifiers are left out")
        return export_gltf(
            job,
            rig.root.name,
            names,
            export_apply=not has_morphs,
            export_anim_single_armature=len(bpy.data.armatures) == 1,
            export_anim_slide_to_zero=True,
            export_all_influences=True,
        )


def reparent(
    rig: Rig, member: bpy.types.Object, copies: dict[bpy.types.Object, bpy.types.Object]
) -> None:
    """Parents a member's copy to its parent's copy, or else places it in the model."""
    copy = copies[member]
    copy.parent = copies.get(member.parent)
    if copy.parent:
        copy.parent_type = member.parent_type
        copy.parent_bone = member.parent_bone
        copy.matrix_parent_inverse = member.matrix_parent_inverse
    else:
        copy.parent_type = "OBJECT"
        copy.parent_bone = ""
        copy.matrix_parent_inverse = Matrix()
    if member == rig.root and not rig.has_moving_root:
        copy.matrix_basis = Matrix()
    elif not copy.parent and member != rig.root:
        copy.matrix_basis = rig.model_to_world().inverted_safe() @ member.matrix_world


def copy_mesh_with_materials(member: bpy.types.Object, copy: bpy.types.Object) -> None:
    """Gives a copy a separate mesh, with any object-linked materials moved into it."""
    materials = [slot.material for slot in member.material_slots]
    copy.data = member.data.copy()
    for slot, material in zip(copy.material_slots, materials, strict=True):
        slot.link = "DATA"
        slot.material = material


def remap_references(
    copy: bpy.types.Object, copies: dict[bpy.types.Object, bpy.types.Object]
) -> None:
    """Points a copy's modifiers, constraints and drivers at the other copies."""
    referrers = [*copy.modifiers, *copy.constraints]
    if copy.pose:
        for bone in copy.pose.bones:
            referrers.extend(bone.constraints)
    for referrer in list(referrers):
        referrers.extend(getattr(referrer, "targets", []))
    if copy.animation_data:
        for curve in copy.animation_data.drivers:
            for variable in curve.driver.variables:
                referrers.extend(variable.targets)
    for referrer in referrers:
        for attribute in ("object", "target", "pole_target", "id"):
            replacement = copies.get(getattr(referrer, attribute, None))
            if replacement is not None:
                setattr(referrer, attribute, replacement)


def add_default_material(model: dict[str, Any]) -> None:
    """Gives Blender's default surface to the primitives that have no material."""
    bare = [
        primitive
        for mesh in model.get("meshes", [])
        for primitive in mesh["primitives"]
        if "material" not in primitive
    ]
    if bare:
        materials = model.setdefault("materials", [])
        for primitive in bare:
            primitive["material"] = len(materials)
        materials.append({"name": "", "pbrMetallicRoughness": DEFAULT_SURFACE})


def convert_emission_to_nits(model: dict[str, Any], efficacy: float) -> None:
    for material in model.get("materials", []):
        if "emissiveFactor" in material:
            emission = material.setdefault("extensions", {}).setdefault(EMISSION, {})
            emission["emissiveStrength"] = (
                emission.get("emissiveStrength", 1) * efficacy
            )
            model["extensionsUsed"] = sorted(
                {EMISSION, *model.get("extensionsUsed", [])}
            )


def export_gltf(job: Job, name: str, names: dict[str, str], **options: Any) -> str:
    """Exports the current scene, and returns the model's path.

    `names` maps the name of each copy to the artist's name for the original.
    """
    path = job.scratch / "model.gltf"
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLTF_SEPARATE",
        use_active_scene=True,
        **options,
    )
    model = json.loads(path.read_text(encoding="utf-8"))
    for kind in ("nodes", "meshes", "skins", "materials"):
        for item in model.get(kind, []):
            item["name"] = names.get(item.get("name"), item.get("name", ""))
    for resource in model.get("buffers", []) + model.get("images", []):
        file = job.scratch / unquote(resource["uri"])
        file_name = f"{name}.bin" if file.suffix == ".bin" else file.name
        resource["uri"] = job.output.add_hashed(file_name, file.read_bytes())
    add_default_material(model)
    convert_emission_to_nits(model, job.efficacy)
    return job.output.add(name, ".gltf", json.dumps(model, indent=1).encode())
