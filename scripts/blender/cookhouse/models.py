"""Writes one model: copies of its objects go on a stage, are baked, and pass through Blender's glTF exporter."""

import json
from typing import Any
from urllib.parse import unquote

import bpy
from mathutils import Matrix

from .baking import bake_materials
from .job import Job, stage
from .rigs import Rig

EMISSION = "KHR_materials_emissive_strength"
# What Blender shows on a face without a material. glTF's own default is a white metal.
DEFAULT_SURFACE = {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0, "roughnessFactor": 0.5}
# A name, a mesh, and its place in the model.
Part = tuple[str, bpy.types.Mesh, Matrix]


def write_meshes(job: Job, parts: list[Part], world: Matrix) -> str:
    """A model that is not animated. It is baked where `world` puts it."""
    with stage(job) as scene:
        names = {}
        for name, mesh, matrix in parts:
            model = bpy.data.objects.new("Part", mesh.copy())
            scene.collection.objects.link(model)
            names[model.name] = names[model.data.name] = name
            model.matrix_world = world @ matrix
            bake_materials(job, model, names)
            model.matrix_world = matrix
        return write_stage(job, parts[0][0], names, export_animations=False)


def write_rig(job: Job, rig: Rig) -> str:
    """A model with its skeleton, morphs and clips."""
    with stage(job) as scene:
        copies = {member: member.copy() for member in rig.members}
        names = {copy.name: member.name for member, copy in copies.items()}
        for member, copy in copies.items():
            copy.hide_viewport = copy.hide_select = False
            copy.parent = copies.get(member.parent)
            copy.parent_type, copy.parent_bone = (
                (member.parent_type, member.parent_bone) if copy.parent else ("OBJECT", "")
            )
            copy.matrix_parent_inverse = member.matrix_parent_inverse if copy.parent else Matrix()
            if member == rig.root and not rig.moves:
                copy.matrix_basis = Matrix()
            elif not copy.parent and member != rig.root:
                copy.matrix_basis = rig.frame().inverted_safe() @ member.matrix_world
            follow(copy, copies)
            scene.collection.objects.link(copy)
            if copy.type == "MESH":
                materials = [slot.material for slot in member.material_slots]
                copy.data = member.data.copy()
                names[copy.data.name] = member.name
                for slot, material in zip(copy.material_slots, materials, strict=True):
                    slot.link = "DATA"
                    slot.material = material
                bake_materials(job, copy, names)
        # Applying modifiers would drop the morphs.
        morphs = any(member.type == "MESH" and member.data.shape_keys for member in rig.members)
        if morphs and any(step.type != "ARMATURE" for member in rig.members for step in member.modifiers):
            job.warn(rig.root, "it has shape keys, so its modifiers are left out")
        return write_stage(
            job,
            rig.root.name,
            names,
            export_apply=not morphs,
            export_anim_single_armature=len(bpy.data.armatures) == 1,
            export_anim_slide_to_zero=True,
            export_all_influences=True,
        )


def follow(copy: bpy.types.Object, copies: dict[bpy.types.Object, bpy.types.Object]) -> None:
    """Points a copy's modifiers, constraints and drivers at the other copies."""
    bones = copy.pose.bones if copy.pose else []
    users = [*copy.modifiers, *copy.constraints, *(constraint for bone in bones for constraint in bone.constraints)]
    users += [target for user in users for target in getattr(user, "targets", [])]
    for curve in copy.animation_data.drivers if copy.animation_data else []:
        users += [target for variable in curve.driver.variables for target in variable.targets]
    for user in users:
        for key in ("object", "target", "pole_target", "id"):
            if (other := copies.get(getattr(user, key, None))) is not None:
                setattr(user, key, other)


def add_default_material(model: dict[str, Any]) -> None:
    """Gives Blender's default surface to the primitives of a glTF document that have no material."""
    bare = [part for mesh in model.get("meshes", []) for part in mesh["primitives"] if "material" not in part]
    if bare:
        materials = model.setdefault("materials", [])
        for part in bare:
            part["material"] = len(materials)
        materials.append({"name": "", "pbrMetallicRoughness": DEFAULT_SURFACE})


def write_stage(job: Job, name: str, names: dict[str, str], **options: Any) -> str:
    """`names` has the artist's name for each copy."""
    path = job.scratch / "model.gltf"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE", use_active_scene=True, **options)
    model = json.loads(path.read_text(encoding="utf-8"))
    for kind in ("nodes", "meshes", "skins", "materials"):
        for item in model.get(kind, []):
            item["name"] = names.get(item.get("name"), item.get("name", ""))
    for part in model.get("buffers", []) + model.get("images", []):
        file = job.scratch / unquote(part["uri"])
        part["uri"] = job.output.add_part(f"{name}.bin" if file.suffix == ".bin" else file.name, file.read_bytes())
    add_default_material(model)
    for material in model.get("materials", []):
        if "emissiveFactor" in material:
            emission = material.setdefault("extensions", {}).setdefault(EMISSION, {})
            emission["emissiveStrength"] = emission.get("emissiveStrength", 1) * job.efficacy
            model["extensionsUsed"] = sorted({EMISSION, *model.get("extensionsUsed", [])})
    return job.output.add(name, ".gltf", json.dumps(model, indent=1).encode())
