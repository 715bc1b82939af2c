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
WIDTH, HEIGHT = 96, 64


def read_exr(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(HEIGHT, WIDTH, 4)[..., :3]
    bpy.data.images.remove(image)
    return pixels


class Studio:
    """An empty .blend file, and the programs that follow its export."""

    def __init__(self, folder):
        self.folder, self.path, self.scene = folder, folder / "set.scene.toml", bpy.context.scene
        self.scene.cookhouse.bake_size = 256
        self.scene.render.resolution_x, self.scene.render.resolution_y = WIDTH, HEIGHT

    def add(self, name, data=None, **properties):
        added = bpy.data.objects.new(name, data)
        self.scene.collection.objects.link(added)
        for key, value in properties.items():
            setattr(added, key, value)
        return added

    def shape(self, kind, material=None, **options):
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
        if material:
            bpy.context.object.data.materials.append(material)
        return bpy.context.object

    def camera(self, location, rotation):
        self.scene.camera = self.add("Eye", bpy.data.cameras.new("Eye"), location=location, rotation_euler=rotation)
        return self.scene.camera.data

    def world(self):
        self.scene.world = bpy.data.worlds.new("World")
        self.scene.world.use_nodes = True
        return self.scene.world.node_tree

    def export(self):
        assert bpy.ops.cookhouse.export(filepath=str(self.path)) == {"FINISHED"}
        return tomllib.loads(self.path.read_text(encoding="utf-8"))

    def command(self, program, *arguments):
        return [BIN / program, *arguments]

    def run(self, *words):
        done = subprocess.run(self.command(*words), cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cook(self):
        tables = self.export()
        self.run("cook", "build", self.path, "-o", "set.pack", "--cache", "cache", "--strict")
        return tables

    def vertices(self, *options):
        """Of the cooked scene, in Blender's axes."""
        self.run("cook", "export", "set.pack", "-o", "set.obj", *options)
        lines = (self.folder / "set.obj").read_text().splitlines()
        return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)[:, [0, 2, 1]] * [
            1,
            -1,
            1,
        ]

    def pictures(self):
        """The player's and Cycles', in nits, of direct light."""
        self.cook()
        options = ["--size", f"{WIDTH}x{HEIGHT}", "--set", "render.scale=2", "--set", "ao.method=none"]
        self.run("player", "set.pack", "--headless", *options, "--screenshot", "player.exr")
        render, cycles = self.scene.render, self.scene.cycles
        render.engine, render.filepath = "CYCLES", str(self.folder / "cycles.exr")
        render.image_settings.file_format = "OPEN_EXR"
        cycles.samples, cycles.max_bounces, cycles.use_denoising, cycles.filter_width = 64, 0, False, 1.2
        bpy.ops.render.render(write_still=True)
        return read_exr(self.folder / "player.exr"), 683 * read_exr(self.folder / "cycles.exr")


@pytest.fixture(scope="session", autouse=True)
def add_on():
    cookhouse.register()
    yield
    cookhouse.unregister()


@pytest.fixture
def studio(tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return Studio(tmp_path)
