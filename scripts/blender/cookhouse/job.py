"""What the parts of one export share, and the scene in which they bake and render."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from .output import Output

Entry = dict[str, Any]

KINDS_OF_DATA = "scenes collections objects meshes curves armatures materials node_groups images cameras actions"


class ExportError(Exception):
    """A fault that the artist can mend."""


@dataclass
class Job:
    scene: bpy.types.Scene
    output: Output
    scratch: Path
    warnings: list[str] = field(default_factory=list)

    @property
    def efficacy(self) -> float:
        """The nits that Blender's radiance of 1 stands for."""
        return self.scene.cookhouse.efficacy

    @property
    def metres(self) -> float:
        """The length of Blender's unit."""
        units = self.scene.unit_settings
        return 1 if units.system == "NONE" else units.scale_length

    def warn(self, about: bpy.types.ID, message: str) -> None:
        warning = f"{about.name_full}: {message}"
        if warning not in self.warnings:
            self.warnings.append(warning)


@contextmanager
def scratch_data() -> Iterator[None]:
    """Removes the data-blocks that are made within it."""

    def blocks() -> set[bpy.types.ID]:
        return {block for kind in KINDS_OF_DATA.split() for block in getattr(bpy.data, kind)}

    before = blocks()
    try:
        yield
    finally:
        bpy.data.batch_remove(blocks() - before)


@contextmanager
def stage(job: Job) -> Iterator[bpy.types.Scene]:
    """Makes an empty Cycles scene the current one, and afterwards removes it with all that was made."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    shown, layer = window.scene, window.view_layer
    with scratch_data():
        scene = bpy.data.scenes.new("Cookhouse")
        scene.render.engine = "CYCLES"
        scene.cycles.use_denoising = False
        scene.render.fps, scene.render.fps_base = job.scene.render.fps, job.scene.render.fps_base
        scene.frame_current = job.scene.frame_current
        window.scene = scene
        try:
            with bpy.context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
                yield scene
        finally:
            window.scene, window.view_layer = shown, layer
