"""Turns the placements of a scene into the tables of a scene file."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import lighting, space
from .job import Entry, ExportError, Job, scratch_data
from .models import Part, write_meshes, write_rig
from .output import Output
from .rigs import actions, find_rigs
from .survey import Placement, survey

COLLISION_PIECES = ("UCX_", "UBX_", "USP_", "UCP_")
COLLISION_SHAPES = {"BOX": "box", "SPHERE": "sphere", "CAPSULE": "capsule", "COMPOUND": "compound"}


@contextmanager
def out_of_edit_mode(context: bpy.types.Context) -> Iterator[None]:
    """A mesh that is being edited evaluates to one without faces."""
    editing = context.mode.startswith("EDIT")
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing:
            bpy.ops.object.mode_set(mode="EDIT")


def export(context: bpy.types.Context, path: Path) -> list[str]:
    """Writes the scene file and the folder beside it, and gives the warnings."""
    with out_of_edit_mode(context), tempfile.TemporaryDirectory() as scratch, scratch_data():
        job = Job(context.scene, Output(path), Path(scratch))
        text = job.scene.cookhouse.more
        more = parse(text, text.as_string()) if text else {}
        more.pop("version", None)
        for key, value in more.items():
            if not all(isinstance(table, dict) for table in (value if isinstance(value, list) else [value])):
                raise ExportError(f"{text.name}: {key} stands outside any table")
        tables = Entries(job, survey(context)).tables()
        if job.scene.world:
            tables["environment"] = lighting.environment(job)
        job.output.write(merge(tables | {"player": lighting.player(job)}, more, append=True))
    return job.warnings


def parse(about: bpy.types.ID, text: str) -> Entry:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ExportError(f"{about.name}: its TOML is wrong: {error}") from None


def merge(first: Entry, second: Entry, append: bool = False) -> Entry:
    merged = dict(first)
    for key, value in second.items():
        if isinstance(value, dict) and isinstance(first.get(key), dict):
            value = merge(first[key], value)
        elif append and isinstance(value, list) and isinstance(first.get(key), list):
            value = first[key] + value
        merged[key] = value
    return merged


def body(source: bpy.types.Object) -> Entry:
    rigid = source.rigid_body
    if not rigid:
        return {}
    dynamic = rigid.type == "ACTIVE" and rigid.enabled and not rigid.kinematic
    shape = COLLISION_SHAPES.get(rigid.collision_shape, "convex")
    if rigid.collision_shape == "MESH":
        shape = "compound" if dynamic else "mesh"
    entry = {"body": "dynamic", "mass": rigid.mass} if dynamic else {"body": "static"}
    surface = {"friction": rigid.friction, "restitution": min(rigid.restitution, 1)}
    return entry | surface | {"cook": {"collision": {"shape": shape}}}


def box(source: bpy.types.Object) -> tuple[Vector, Vector]:
    """The least and the greatest corner in its own space, with Y up."""
    size = source.empty_display_size
    corners = [(-size,) * 3, (size,) * 3] if source.type == "EMPTY" else source.bound_box
    axes = list(zip(*(space.Y_UP @ Vector(corner) for corner in corners), strict=True))
    return Vector([min(axis) for axis in axes]), Vector([max(axis) for axis in axes])


class Entries:
    def __init__(self, job: Job, placements: list[Placement]) -> None:
        self.job = job
        self.rigs = find_rigs({placement.source for placement in placements})
        self.sources: dict[Any, str] = {}
        self.pieces: dict[bpy.types.Object, list[Placement]] = {}
        self.placements = []
        for placement in placements:
            source = placement.source
            if placement.mesh and source.parent and source.name.startswith(COLLISION_PIECES):
                known = self.pieces.setdefault(source.parent, [])
                known += [] if any(piece.source == source for piece in known) else [placement]
            else:
                self.placements.append(placement)
        # A root that is hidden still has members to show.
        roots = {rig.root for rig in self.rigs.values()} - {placement.source for placement in placements}
        for root in sorted(roots, key=lambda root: root.name_full):
            self.placements.append(Placement(root, root.matrix_world.copy(), True, None, root.name))

    def tables(self) -> Entry:
        made = [(placement, *found) for placement in self.placements if (found := self.entry(placement))]
        named = {placement.source: matrix for placement, _, _, matrix in made if placement.own}
        tables: Entry = {}
        for index, (placement, table, entry, matrix) in enumerate(made):
            source = placement.source
            head = {"name": source.name_full} if placement.own else {}
            # Bodies move in the world.
            if placement.own and source.parent in named and "body" not in entry:
                head["parent"] = source.parent.name_full
                matrix = named[source.parent].inverted() @ matrix
            *outer, place = space.places(matrix)
            for keys in outer:
                name = f"{source.name_full} (shear {index})"
                tables.setdefault("node", []).append(head | {"name": name} | keys)
                head["parent"] = name
            more = parse(source, f"keys = {{ {source.cookhouse.more} }}")["keys"]
            if "animator" in more:
                entry.pop("clip", None)
            tables.setdefault(table, []).append(merge(head | place | entry, more))
        return tables

    def entry(self, placement: Placement) -> tuple[str, Entry, Matrix] | None:
        """Its table, its own keys, and its matrix in the player's world."""
        job, source, role = self.job, placement.source, placement.source.cookhouse.role
        if placement.matrix.determinant() == 0:
            job.warn(source, "it has a scale of 0, and is left out")
            return None
        matrix = space.of_model(placement.matrix, job.metres)
        if role == "OCCLUDER":
            if placement.mesh:
                return "occluder", {"source": self.model(placement)}, matrix
            return "occluder", {}, matrix @ Matrix.Scale(2 * source.empty_display_size, 4)
        if role != "AUTO":
            low, high = box(source)
            ambient = [value * job.efficacy for value in source.cookhouse.ambient]
            keys: Entry = {"min": list(low), "max": list(high)}
            return role.lower(), keys | ({"ambient": ambient} if role == "INTERIOR" else {}), matrix
        if source.type in ("LIGHT", "CAMERA"):
            if actions(source) or source.parent in self.rigs:
                job.warn(source, "a light or a camera stays where it is in this frame")
            matrix = space.of_viewer(placement.matrix, job.metres)
            if source.type == "LIGHT":
                return "light", lighting.light(job, source.data, placement.matrix), matrix
            main = {"main": True} if placement.own and source == job.scene.camera else {}
            return "camera", lighting.camera(job, source.data) | main, matrix
        shadows: Entry = {} if source.visible_shadow else {"cast_shadows": False}
        if rig := self.rigs.get(source):
            if source != rig.root:
                return None
            if source not in self.sources:
                self.sources[source] = write_rig(job, rig)
            keys = {"source": self.sources[source]} | ({"clip": rig.clip()} if rig.clip() else {})
            matrix = space.of_model(placement.matrix @ rig.within().inverted_safe(), job.metres)
            return "model", keys | body(source) | shadows, matrix
        if placement.mesh:
            keys = {"source": self.model(placement)} | body(source) | shadows
            if source in self.pieces:
                keys.pop("cook", None)
            return "model", keys, matrix
        if source.type in ("VOLUME", "CURVES", "POINTCLOUD", "GREASEPENCIL"):
            job.warn(source, "only meshes and what turns into one are exported")
        return ("node", {}, matrix) if placement.own else None

    def model(self, placement: Placement) -> str:
        source, pieces = placement.source, self.pieces.get(placement.source, [])
        key = (placement.mesh, source if pieces else None)
        if key not in self.sources:
            inverse = source.matrix_world.inverted_safe()
            parts: list[Part] = [(placement.name, placement.mesh, Matrix())]
            parts += [(piece.source.name, piece.mesh, inverse @ piece.source.matrix_world) for piece in pieces]
            self.sources[key] = write_meshes(self.job, parts, placement.matrix)
        return self.sources[key]
