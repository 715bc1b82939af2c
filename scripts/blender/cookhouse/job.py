"""The state of one export, and temporary Blender data for baking and rendering."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from .output import Output

# A TOML table of the scene file.
Entry = dict[str, Any]

# The collections of `bpy.data` that an export adds to.
DATA_COLLECTIONS = (
    "scenes",
    "collections",
    "objects",
    "meshes",
    "curves",
    "armatures",
    "materials",
    "node_groups",
    "images",
    "cameras",
    "actions",
)


class ExportError(Exception):
    """A problem that the artist can fix."""


@dataclass
class Job:
    """One run of the exporter."""

    scene: bpy.types.Scene
    output: Output
    scratch: Path
    warnings: list[str] = field(default_factory=list)

    @property
    def efficacy(self) -> float:
        """The luminous efficacy, in lumens per watt.

        Multiplying by it converts Blender's radiometric values to the player's
        photometric ones: a radiance of 1 becomes this many nits.
        """
        return self.scene.cookhouse.efficacy

    @property
    def metres_per_unit(self) -> float:
        """The length of one Blender unit, in metres."""
        units = self.scene.unit_settings
        return 1 if units.system == "NONE" else units.scale_length

    def warn(self, subject: bpy.types.ID, message: str) -> None:
        warning = f"{subject.name_full}: {message}"
        if warning not in self.warnings:
            self.warnings.append(warning)


@contextmanager
def temporary_data_blocks() -> Iterator[None]:
    """Removes the data-blocks that are created inside the `with` block."""

    def blocks() -> set[bpy.types.ID]:
        return {block for kind in DATA_COLLECTIONS for block in getattr(bpy.data, kind)}

    before = blocks()
    try:
        yield
    finally:
        bpy.data.batch_remove(blocks() - before)


@contextmanager
def temporary_scene(job: Job) -> Iterator[bpy.types.Scene]:
    """Switches to an empty Cycles scene, and afterwards removes all new data."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    previous_scene = window.scene
    previous_layer = window.view_layer
    with temporary_data_blocks():
        scene = bpy.data.scenes.new("Cookhouse")
        scene.render.engine = "CYCLES"
        scene.cycles.use_denoising = False
        scene.render.fps = job.scene.render.fps
        scene.render.fps_base = job.scene.render.fps_base
        scene.frame_current = job.scene.frame_current
        window.scene = scene
        try:
            with bpy.context.temp_override(
                window=window, scene=scene, view_layer=scene.view_layers[0]
            ):
                yield scene
        finally:
            window.scene = previous_scene
            window.view_layer = previous_layer
