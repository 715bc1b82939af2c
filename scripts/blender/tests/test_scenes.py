"""What an export holds, and what it leaves alone."""

import json
import subprocess

import bpy
import numpy as np
import pytest


def shown_vertices():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    meshes = (found for found in instances if found.object.type == "MESH")
    return np.array([found.matrix_world @ vertex.co for found in meshes for vertex in found.object.data.vertices])


def distance(first, second):
    gaps = np.linalg.norm(first[:, None] - second[None], axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def test_instances_share_a_model_and_every_vertex_lies_where_blender_has_it(studio):
    cone = studio.shape("cone", vertices=5, location=(1, 2, 3), rotation=(0.3, 0.2, 0.1))
    cone.name = 'a "cone"\\/ü'
    squashed = studio.add("Squashed", location=(-4, 0, 0), scale=(1, 3, 0.5))
    tilted = studio.add("Tilted", cone.data, parent=squashed, rotation_euler=(0.5, 0, 0.7), scale=(-1, 1, 1))
    tilted.matrix_parent_inverse = cone.matrix_world.inverted()
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(tilted)
    studio.add(
        "Copy", instance_type="COLLECTION", instance_collection=kit, location=(0, 8, 0), rotation_euler=(0, 1, 0)
    )
    studio.shape("cube", location=(9, 0, 0)).modifiers.new("Row", "ARRAY")
    studio.add("Word", bpy.data.curves.new("Word", "FONT"), location=(0, -5, 0)).data.body = "L"

    nodes = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        nodes.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ["NodeGroupInput", "GeometryNodeMeshIcoSphere", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"]
    start, ball, scatter, end = map(nodes.nodes.new, kinds)
    nodes.links.new(start.outputs[0], scatter.inputs["Points"])
    nodes.links.new(ball.outputs[0], scatter.inputs["Instance"])
    nodes.links.new(scatter.outputs[0], end.inputs[0])
    studio.shape("plane", size=5, location=(0, 0, -6)).modifiers.new("Scatter", "NODES").node_group = nodes

    expected = shown_vertices()
    cone.hide_set(True)
    studio.shape("torus").hide_render = True
    studio.shape("monkey").cookhouse.role = "IGNORE"
    models = studio.cook()["model"]
    assert distance(studio.vertices(), expected) < 1e-3
    assert (len(models), len({model["source"] for model in models})) == (9, 4)
    assert cone.name in [model.get("name") for model in models]
    assert cone.hide_get()


def test_bodies_occluders_and_interiors_reach_the_pack(studio):
    studio.shape("plane", size=10)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.context.object.rigid_body.collision_shape = "MESH"
    studio.shape("ico_sphere", location=(0, 0, 3))
    bpy.ops.rigidbody.object_add()
    bpy.context.object.rigid_body.collision_shape, bpy.context.object.rigid_body.mass = "SPHERE", 7
    bpy.context.object.cookhouse.more = "velocity = [1, 0, 0], cook.collision.tolerance = 0.02"
    table = studio.shape("cylinder", location=(4, 0, 1))
    bpy.ops.rigidbody.object_add()
    piece = studio.shape("cube")
    piece.name, piece.parent = "UBX_top", table
    studio.add("Screen", location=(0, 2, 0), scale=(3, 0.1, 2)).cookhouse.role = "OCCLUDER"
    room = studio.shape("cube", size=4, location=(0, 9, 2))
    room.cookhouse.role, room.cookhouse.ambient = "INTERIOR", (1, 0.5, 0)
    studio.scene.cookhouse.more = bpy.data.texts.new("More")
    studio.scene.cookhouse.more.write("[player]\nexposure.compensation = 1\n[[node]]\nname = 'start'")

    tables = studio.cook()
    models = {model["name"]: model for model in tables["model"]}
    assert {name: model["body"] for name, model in models.items()} == {
        "Plane": "static",
        "Icosphere": "dynamic",
        "Cylinder": "dynamic",
    }
    assert (models["Icosphere"]["mass"], models["Icosphere"]["velocity"]) == (7, [1, 0, 0])
    shapes = json.loads(studio.run("cook", "inspect", "set.pack", "--json"))["shapes"]
    assert sorted((shape["kind"], shape["pieces"]) for shape in shapes)[0] == ("compound", 1)
    assert sorted(shape["kind"] for shape in shapes) == ["compound", "mesh", "sphere"]
    assert tables["occluder"] == [{"name": "Screen", "position": [0, 0, -2], "scale": [6, 4, 0.2]}]
    inside = {"position": [0, 2, -9], "min": [-2] * 3, "max": [2] * 3, "ambient": [683, 341.5, 0]}
    assert tables["interior"] == [{"name": room.name} | inside]
    assert tables["player"]["exposure"] == {"ev100": pytest.approx(9.1527, abs=1e-3), "compensation": 1}


def arm(studio):
    rig = studio.add("Arm", bpy.data.armatures.new("Arm"), location=(3, 1, 0), rotation_euler=(0, 0, 1))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Upper").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    paint = bpy.data.materials.new("Paint")
    paint.use_nodes = True
    tree = paint.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs[1], tree.nodes["Principled BSDF"].inputs["Base Color"])
    skin = studio.shape("cube", paint)
    skin.parent = skin.modifiers.new("Bones", "ARMATURE").object = rig
    skin.vertex_groups.new(name="Upper").add(range(8), 1, "REPLACE")
    bone = rig.pose.bones["Upper"]
    bone.keyframe_insert("rotation_quaternion", frame=1)
    bone.rotation_quaternion = (0.8, 0.6, 0, 0)
    bone.keyframe_insert("rotation_quaternion", frame=25)
    rig.animation_data.action.name = "Bend"
    return rig


def test_clips_pose_a_skin_and_a_keyed_object_as_blender_does(studio):
    arm(studio)
    door = studio.shape("cone", vertices=3, location=(-3, 0, 0))
    door.parent = studio.add("Frame", location=(0, 5, 0), rotation_euler=(0, 0, 2))
    door.keyframe_insert("location", frame=1)
    door.location.z = 2
    door.keyframe_insert("location", frame=25)
    studio.scene.frame_set(5)
    assert {model["clip"] for model in studio.cook()["model"]} == {"Bend", door.animation_data.action.name}
    assert studio.scene.frame_current == 5
    studio.scene.frame_set(13)
    assert distance(studio.vertices("--time", "0.5"), shown_vertices()) < 5e-3


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_an_export_changes_no_data_and_rewrites_only_what_has_changed(studio):
    arm(studio)
    ball = studio.shape("ico_sphere")
    bpy.ops.object.mode_set(mode="EDIT")
    blocks = set(bpy.data.user_map())
    assert [model["name"] for model in studio.export()["model"]] == ["Arm", ball.name]
    assert set(bpy.data.user_map()) == blocks
    assert (bpy.context.scene, bpy.context.object, ball.mode) == (studio.scene, ball, "EDIT")
    (studio.folder / "set.assets/notes.txt").write_text("mine")
    first = files(studio.folder)
    studio.export()
    assert files(studio.folder) == first

    ball.cookhouse.more = "tint ="
    with pytest.raises(RuntimeError, match="Icosphere: its TOML is wrong"):
        studio.export()
    assert files(studio.folder) == first and set(bpy.data.user_map()) == blocks

    ball.hide_render = True
    studio.export()
    gone = set(first) - set(files(studio.folder))
    assert sorted(path.suffix for path in gone) == [".bin", ".gltf"]


def test_saving_exports_and_cook_watch_follows(studio):
    cube = studio.shape("cube")
    studio.scene.cookhouse.path, studio.scene.cookhouse.on_save = "//set", True
    bpy.ops.wm.save_mainfile(filepath=str(studio.folder / "set.blend"))
    words = studio.command("cook", "watch", studio.path, "-o", "set.pack", "--cache", "cache", "--json")
    with subprocess.Popen(["timeout", "120", *words], cwd=studio.folder, stdout=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["failed"] == []
            assert studio.vertices().max() == 1
            cube.data.vertices[7].co.z = 5
            bpy.ops.wm.save_mainfile()
            assert any(studio.vertices().max() == 5 for _ in watch.stdout)
        finally:
            watch.terminate()


def test_a_mesh_without_a_material_keeps_blenders_default_surface(studio):
    studio.shape("cube")
    model = json.loads((studio.folder / studio.export()["model"][0]["source"]).read_text(encoding="utf-8"))
    surface = model["materials"][model["meshes"][0]["primitives"][0]["material"]]["pbrMetallicRoughness"]
    assert surface == {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0, "roughnessFactor": 0.5}
