"""Turns the placements of a scene into the tables of a scene file."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import lighting, transforms
from .job import Entry, ExportError, Job, temporary_data_blocks
from .models import Part, write_meshes, write_rig
from .output import Output
from .placements import Placement, collect_placements
from .rigs import Rig, actions, find_rigs

# By Unreal's convention, a child with such a name is its parent's collision geometry.
COLLIDER_PREFIXES = ("UCX_", "UBX_", "USP_", "UCP_")
COLLISION_SHAPES = {
    "BOX": "box",
    "SPHERE": "sphere",
    "CAPSULE": "capsule",
    "COMPOUND": "compound",
}


@contextmanager
def out_of_edit_mode(context: bpy.types.Context) -> Iterator[None]:
    """Leaves edit mode for a while, because an edited mesh evaluates without faces."""
    editing = context.mode.startswith("EDIT")
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing:
            bpy.ops.object.mode_set(mode="EDIT")


def export(context: bpy.types.Context, path: Path) -> list[str]:
    """Writes the scene file and the folder beside it, and returns the warnings."""
    with (
        out_of_edit_mode(context),
        tempfile.TemporaryDirectory() as scratch,
        temporary_data_blocks(),
    ):
        job = Job(context.scene, Output(path), Path(scratch))
        extra_tables = read_extra_tables(job.scene)
        tables = TableBuilder(job, collect_placements(context)).build()
        if job.scene.world:
            tables["environment"] = lighting.environment(job)
        tables["player"] = lighting.player_settings(job)
        job.output.write(merge(tables, extra_tables, append=True))
    return job.warnings


def read_extra_tables(scene: bpy.types.Scene) -> Entry:
    """Parses the text that the scene's "More Tables" setting refers to."""
    text = scene.cookhouse.more
    if not text:
        return {}
    tables = parse_toml(text, text.as_string())
    tables.pop("version", None)
    for key, value in tables.items():
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in items):
            raise ExportError(f"{text.name}: {key} stands outside any table")
    return tables


def parse_toml(owner: bpy.types.ID, text: str) -> Entry:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ExportError(f"{owner.name}: its TOML is wrong: {error}") from None


def merge(first: Entry, second: Entry, append: bool = False) -> Entry:
    """Merges tables recursively. `second` wins, but `append` joins top-level lists."""
    merged = dict(first)
    for key, value in second.items():
        if isinstance(value, dict) and isinstance(first.get(key), dict):
            value = merge(first[key], value)
        elif append and isinstance(value, list) and isinstance(first.get(key), list):
            value = first[key] + value
        merged[key] = value
    return merged


def rigid_body_keys(source: bpy.types.Object) -> Entry:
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


def model_keys(source: bpy.types.Object, keys: Entry) -> Entry:
    """Returns `keys` with the object's physics and shadow settings added."""
    keys = keys | rigid_body_keys(source)
    if not source.visible_shadow:
        keys["cast_shadows"] = False
    return keys


def local_bounds(source: bpy.types.Object) -> tuple[Vector, Vector]:
    """The minimum and the maximum corner in the object's space, with Y up."""
    size = source.empty_display_size
    corners = (
        [(-size,) * 3, (size,) * 3] if source.type == "EMPTY" else source.bound_box
    )
    axes = list(
        zip(*(transforms.Y_UP @ Vector(corner) for corner in corners), strict=True)
    )
    return Vector([min(axis) for axis in axes]), Vector([max(axis) for axis in axes])


@dataclass
class SceneItem:
    """An entry of the scene file, before it gets its name, parent and transform."""

    table: str
    keys: Entry
    # The transform into the player's world.
    matrix: Matrix


class TableBuilder:
    """Builds the scene file's tables, and writes the models that they refer to."""

    def __init__(self, job: Job, placements: list[Placement]) -> None:
        self.job = job
        sources = {placement.source for placement in placements}
        self.rigs = find_rigs(sources)
        # The models written so far, by a rig's root or by a mesh and its colliders.
        self.model_paths: dict[Any, str] = {}
        # The collision geometry of each parent object.
        self.colliders: dict[bpy.types.Object, list[Placement]] = {}
        self.placements = []
        for placement in placements:
            source = placement.source
            if (
                placement.mesh
                and source.parent
                and source.name.startswith(COLLIDER_PREFIXES)
            ):
                colliders = self.colliders.setdefault(source.parent, [])
                if not any(collider.source == source for collider in colliders):
                    colliders.append(placement)
            else:
                self.placements.append(placement)
        # A rig with a hidden root still needs a placement, for its visible members.
        hidden_roots = {rig.root for rig in self.rigs.values()} - sources
        for root in sorted(hidden_roots, key=lambda root: root.name_full):
            matrix = root.matrix_world.copy()
            self.placements.append(
                Placement(root, matrix, is_original=True, mesh=None, name=root.name)
            )

    def build(self) -> Entry:
        items = []
        # Only original objects have names, so only they can be parents.
        parent_matrices = {}
        for placement in self.placements:
            if item := self.convert(placement):
                items.append((placement, item))
                if placement.is_original:
                    parent_matrices[placement.source] = item.matrix

        tables: Entry = {}
        for index, (placement, item) in enumerate(items):
            source = placement.source
            matrix = item.matrix
            identity: Entry = {}
            if placement.is_original:
                identity["name"] = source.name_full
                # A rigid body moves in world space, so it gets no parent.
                if source.parent in parent_matrices and "body" not in item.keys:
                    identity["parent"] = source.parent.name_full
                    matrix = parent_matrices[source.parent].inverted() @ matrix
            *shear_nodes, transform = transforms.decompose(matrix)
            for node_transform in shear_nodes:
                name = f"{source.name_full} (shear {index})"
                node = identity | {"name": name} | node_transform
                tables.setdefault("node", []).append(node)
                identity["parent"] = name
            extra_keys = parse_toml(source, f"keys = {{ {source.cookhouse.more} }}")[
                "keys"
            ]
            if "animator" in extra_keys:
                item.keys.pop("clip", None)
            entry = merge(identity | transform | item.keys, extra_keys)
            tables.setdefault(item.table, []).append(entry)
        return tables

    def convert(self, placement: Placement) -> SceneItem | None:
        """Returns `None` for a placement that gets no entry."""
        source = placement.source
        if placement.matrix.determinant() == 0:
            self.job.warn(source, "it has a scale of 0, and is left out")
            return None
        matrix = transforms.model_to_y_up(placement.matrix, self.job.metres_per_unit)
        if source.cookhouse.role == "OCCLUDER":
            return self.convert_occluder(placement, matrix)
        if source.cookhouse.role != "AUTO":
            return self.convert_volume(source, matrix)
        if source.type in ("LIGHT", "CAMERA"):
            return self.convert_light_or_camera(placement)
        if rig := self.rigs.get(source):
            # The root's model includes the other members.
            return self.convert_rig(placement, rig) if source == rig.root else None
        if placement.mesh:
            keys = model_keys(source, {"source": self.mesh_path(placement)})
            if source in self.colliders:
                keys.pop("cook", None)
            return SceneItem("model", keys, matrix)
        if source.type in ("VOLUME", "CURVES", "POINTCLOUD", "GREASEPENCIL"):
            self.job.warn(source, "only meshes and what turns into one are exported")
        return SceneItem("node", {}, matrix) if placement.is_original else None

    def convert_occluder(self, placement: Placement, matrix: Matrix) -> SceneItem:
        if placement.mesh:
            return SceneItem("occluder", {"source": self.mesh_path(placement)}, matrix)
        # An occluder without a mesh is a unit cube.
        side = 2 * placement.source.empty_display_size
        return SceneItem("occluder", {}, matrix @ Matrix.Scale(side, 4))

    def convert_volume(self, source: bpy.types.Object, matrix: Matrix) -> SceneItem:
        """Converts an interior, a probe volume or a reflection probe."""
        settings = source.cookhouse
        low, high = local_bounds(source)
        keys: Entry = {"min": list(low), "max": list(high)}
        if settings.role == "INTERIOR":
            keys["ambient"] = [value * self.job.efficacy for value in settings.ambient]
        return SceneItem(settings.role.lower(), keys, matrix)

    def convert_light_or_camera(self, placement: Placement) -> SceneItem:
        job = self.job
        source = placement.source
        if actions(source) or source.parent in self.rigs:
            job.warn(source, "a light or a camera stays where it is in this frame")
        matrix = transforms.viewer_to_y_up(placement.matrix, job.metres_per_unit)
        if source.type == "LIGHT":
            keys = lighting.light(job, source.data, placement.matrix)
            return SceneItem("light", keys, matrix)
        keys = lighting.camera(job, source.data)
        if placement.is_original and source == job.scene.camera:
            keys["main"] = True
        return SceneItem("camera", keys, matrix)

    def convert_rig(self, placement: Placement, rig: Rig) -> SceneItem:
        if rig.root not in self.model_paths:
            self.model_paths[rig.root] = write_rig(self.job, rig)
        keys = {"source": self.model_paths[rig.root]}
        if clip := rig.first_clip():
            keys["clip"] = clip
        model_to_world = placement.matrix @ rig.root_in_model().inverted_safe()
        matrix = transforms.model_to_y_up(model_to_world, self.job.metres_per_unit)
        return SceneItem("model", model_keys(rig.root, keys), matrix)

    def mesh_path(self, placement: Placement) -> str:
        """Returns the path of a static model, which is written on first use."""
        source = placement.source
        colliders = self.colliders.get(source, [])
        key = (placement.mesh, source if colliders else None)
        if key not in self.model_paths:
            world_to_model = source.matrix_world.inverted_safe()
            parts = [Part(placement.name, placement.mesh, Matrix())]
            for collider in colliders:
                matrix = world_to_model @ collider.source.matrix_world
                parts.append(Part(collider.source.name, collider.mesh, matrix))
            self.model_paths[key] = write_meshes(self.job, parts, placement.matrix)
        return self.model_paths[key]
