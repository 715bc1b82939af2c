"""Finds what is animated. Each skeleton or animated object is one model with all that hangs from it."""

from dataclasses import dataclass

import bpy
from mathutils import Matrix

SHAPES = ("MESH", "CURVE", "SURFACE", "FONT")


def actions(block: bpy.types.ID | None) -> list[bpy.types.Action]:
    """The one that plays, and then those in its tracks."""
    data = block and block.animation_data
    if not data:
        return []
    found = [data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)]
    return [action for action in found if action]


def actions_of(member: bpy.types.Object) -> list[bpy.types.Action]:
    return actions(member) + actions(member.data.shape_keys if member.type == "MESH" else None)


@dataclass
class Rig:
    root: bpy.types.Object
    members: list[bpy.types.Object]

    @property
    def moves(self) -> bool:
        """Whether its keys or constraints place the root, which then cannot stand at the model's origin."""
        strips = [strip for action in actions(self.root) for layer in action.layers for strip in layer.strips]
        paths = [curve.data_path for strip in strips for bag in strip.channelbags for curve in bag.fcurves]
        bones = self.root.pose.bones if self.root.pose else []
        targets = {getattr(constraint, "target", None) for bone in bones for constraint in bone.constraints}
        keyed = any(path.startswith(("location", "rotation", "scale", "delta")) for path in paths)
        return keyed or bool(self.root.constraints) or not targets <= {None, *self.members}

    def within(self) -> Matrix:
        """Where the root stands in the model."""
        if not self.moves:
            return Matrix()
        return self.root.matrix_basis if self.root.parent else self.root.matrix_world

    def frame(self) -> Matrix:
        return self.root.matrix_world @ self.within().inverted_safe()

    def clip(self) -> str | None:
        return next((action.name for member in self.members for action in actions_of(member)), None)


def find_rigs(objects: set[bpy.types.Object]) -> dict[bpy.types.Object, Rig]:
    """The rig of each of these that is part of one."""

    def holder(member: bpy.types.Object) -> bpy.types.Object | None:
        skeletons = [step.object for step in member.modifiers if step.type == "ARMATURE" and step.object]
        return skeletons[0] if skeletons else member.parent

    rigs: dict[bpy.types.Object, Rig] = {}
    for member in sorted(objects, key=lambda member: member.name_full):
        if member.type not in (*SHAPES, "EMPTY", "ARMATURE") or member.cookhouse.role != "AUTO":
            continue
        chain = [member]
        while (above := holder(chain[-1])) and above not in chain:
            chain.append(above)
        while chain and chain[-1].type != "ARMATURE" and not actions_of(chain[-1]):
            chain.pop()
        if chain:
            rig = rigs.setdefault(chain[-1], Rig(chain[-1], [chain[-1]]))
            for link in chain:
                if link not in rigs:
                    rigs[link] = rig
                    rig.members.append(link)
    return {member: rig for member, rig in rigs.items() if any(part.type in SHAPES for part in rig.members)}
