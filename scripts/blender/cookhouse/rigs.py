"""Finds rigs. A rig is a skeleton or an animated object with its descendants.

Each rig is exported as one model.
"""

from dataclasses import dataclass

import bpy
from mathutils import Matrix

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT")


def actions(block: bpy.types.ID | None) -> list[bpy.types.Action]:
    """Returns the active action, followed by the actions in NLA tracks."""
    data = block and block.animation_data
    if not data:
        return []
    found = [
        data.action,
        *(strip.action for track in data.nla_tracks for strip in track.strips),
    ]
    return [action for action in found if action]


def object_actions(member: bpy.types.Object) -> list[bpy.types.Action]:
    return actions(member) + actions(
        member.data.shape_keys if member.type == "MESH" else None
    )


@dataclass
class Rig:
    root: bpy.types.Object
    members: list[bpy.types.Object]

    @property
    def has_moving_root(self) -> bool:
        """Whether keys or constraints keep the root from being the model's origin."""
        strips = [
            strip
            for action in actions(self.root)
            for layer in action.layers
            for strip in layer.strips
        ]
        paths = [
            curve.data_path
            for strip in strips
            for bag in strip.channelbags
            for curve in bag.fcurves
        ]
        bones = self.root.pose.bones if self.root.pose else []
        targets = {
            getattr(constraint, "target", None)
            for bone in bones
            for constraint in bone.constraints
        }
        keyed = any(
            path.startswith(("location", "rotation", "scale", "delta"))
            for path in paths
        )
        has_outside_target = not targets <= {None, *self.members}
        return keyed or bool(self.root.constraints) or has_outside_target

    def root_in_model(self) -> Matrix:
        """The root's matrix in the exported model."""
        if not self.has_moving_root:
            return Matrix()
        return self.root.matrix_basis if self.root.parent else self.root.matrix_world

    def model_to_world(self) -> Matrix:
        return self.root.matrix_world @ self.root_in_model().inverted_safe()

    def has_geometry(self) -> bool:
        return any(member.type in GEOMETRY_TYPES for member in self.members)

    def first_clip(self) -> str | None:
        for member in self.members:
            for action in object_actions(member):
                return action.name
        return None


def rig_parent(member: bpy.types.Object) -> bpy.types.Object | None:
    """The armature that deforms an object, or else its parent."""
    for modifier in member.modifiers:
        if modifier.type == "ARMATURE" and modifier.object:
            return modifier.object
    return member.parent


def chain_to_root(member: bpy.types.Object) -> list[bpy.types.Object]:
    """An object and its ancestors up to the topmost animated one, if there is any."""
    chain = [member]
    while (parent := rig_parent(chain[-1])) and parent not in chain:
        chain.append(parent)
    while chain and chain[-1].type != "ARMATURE" and not object_actions(chain[-1]):
        chain.pop()
    return chain


def find_rigs(objects: set[bpy.types.Object]) -> dict[bpy.types.Object, Rig]:
    """Maps each object that is part of a rig with geometry to that rig."""
    rigs: dict[bpy.types.Object, Rig] = {}
    for member in sorted(objects, key=lambda member: member.name_full):
        can_be_rigged = member.type in (*GEOMETRY_TYPES, "EMPTY", "ARMATURE")
        if not can_be_rigged or member.cookhouse.role != "AUTO":
            continue
        chain = chain_to_root(member)
        if not chain:
            continue
        root = chain[-1]
        rig = rigs.setdefault(root, Rig(root, [root]))
        for link in chain:
            if link not in rigs:
                rigs[link] = rig
                rig.members.append(link)
    return {member: rig for member, rig in rigs.items() if rig.has_geometry()}
