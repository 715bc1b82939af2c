import os
import subprocess
import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest

import cookhouse

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[3] / "target"))
BIN = Path(os.environ.get("BIN", TARGET / "debug"))
WIDTH = 96
HEIGHT = 64


def read_exr(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(HEIGHT, WIDTH, 4)[..., :3]
    bpy.data.images.remove(image)
    return pixels


class Project:
    """An empty .blend file, with helpers to export, cook and render it."""

    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "set.scene.toml"
        self.scene = bpy.context.scene
        self.scene.cookhouse.bake_size = 256
        self.scene.render.resolution_x = WIDTH
        self.scene.render.resolution_y = HEIGHT

    def add_object(self, name, data=None, **properties):
        added = bpy.data.objects.new(name, data)
        self.scene.collection.objects.link(added)
        for key, value in properties.items():
            setattr(added, key, value)
        return added

    def add_primitive(self, kind, material=None, **options):
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
        if material:
            bpy.context.object.data.materials.append(material)
        return bpy.context.object

    def add_camera(self, location, rotation):
        self.scene.camera = self.add_object(
            "Eye",
            bpy.data.cameras.new("Eye"),
            location=location,
            rotation_euler=rotation,
        )
        return self.scene.camera.data

    def add_world(self):
        self.scene.world = bpy.data.worlds.new("World")
        self.scene.world.use_nodes = True
        return self.scene.world.node_tree

    def export(self):
        assert bpy.ops.cookhouse.export(filepath=str(self.path)) == {"FINISHED"}
        return tomllib.loads(self.path.read_text(encoding="utf-8"))

    def command(self, program, *arguments):
        return [BIN / program, *arguments]

    def run(self, *command_line):
        done = subprocess.run(
            self.command(*command_line), cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cook(self):
        tables = self.export()
        self.run(
            "cook", "build", self.path, "-o", "set.pack", "--cache", "cache", "--strict"
        )
        return tables

    def vertices(self, *options):
        """Returns the vertices of the cooked scene, in Blender's axes."""
        self.run("cook", "export", "set.pack", "-o", "set.obj", *options)
        lines = (self.folder / "set.obj").read_text().splitlines()
        rows = [line.split()[1:4] for line in lines if line.startswith("v ")]
        x, y, z = np.array(rows, float).T
        return np.column_stack([x, -z, y])

    def render_both(self):
        """Returns the player's and Cycles' images of direct light, in nits."""
        self.cook()
        options = [
            "--size",
            f"{WIDTH}x{HEIGHT}",
            "--set",
            "render.scale=2",
            "--set",
            "ao.method=none",
        ]
        self.run(
            "player", "set.pack", "--headless", *options, "--screenshot", "player.exr"
        )
        render = self.scene.render
        cycles = self.scene.cycles
        render.engine = "CYCLES"
        render.filepath = str(self.folder / "cycles.exr")
        render.image_settings.file_format = "OPEN_EXR"
        cycles.samples = 64
        cycles.max_bounces = 0
        cycles.use_denoising = False
        cycles.filter_width = 1.2
        bpy.ops.render.render(write_still=True)
        return read_exr(self.folder / "player.exr"), 683 * read_exr(
            self.folder / "cycles.exr"
        )


@pytest.fixture(scope="session", autouse=True)
def add_on():
    cookhouse.register()
    yield
    cookhouse.unregister()


@pytest.fixture
def project(tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return Project(tmp_path)
