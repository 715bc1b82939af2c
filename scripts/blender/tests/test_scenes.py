"""An export contains the whole scene, and leaves the .blend data unchanged."""

import json
import subprocess

import bpy
import numpy as np
import pytest


def evaluated_vertices():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    meshes = (instance for instance in instances if instance.object.type == "MESH")
    return np.array(
        [
            instance.matrix_world @ vertex.co
            for instance in meshes
            for vertex in instance.object.data.vertices
        ]
    )


def hausdorff_distance(first, second):
    gaps = np.linalg.norm(first[:, None] - second[None], axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def test_instances_share_a_model_and_every_vertex_lies_where_blender_has_it(project):
    cone = project.add_primitive(
        "cone", vertices=5, location=(1, 2, 3), rotation=(0.3, 0.2, 0.1)
    )
    cone.name = 'a "cone"\\/ü'
    squashed = project.add_object("Squashed", location=(-4, 0, 0), scale=(1, 3, 0.5))
    tilted = project.add_object(
        "Tilted",
        cone.data,
        parent=squashed,
        rotation_euler=(0.5, 0, 0.7),
        scale=(-1, 1, 1),
    )
    tilted.matrix_parent_inverse = cone.matrix_world.inverted()
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(tilted)
    project.add_object(
        "Copy",
        instance_type="COLLECTION",
        instance_collection=kit,
        location=(0, 8, 0),
        rotation_euler=(0, 1, 0),
    )
    project.add_primitive("cube", location=(9, 0, 0)).modifiers.new("Row", "ARRAY")
    project.add_object(
        "Word", bpy.data.curves.new("Word", "FONT"), location=(0, -5, 0)
    ).data.body = "L"

    nodes = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for in_out in ("INPUT", "OUTPUT"):
        nodes.interface.new_socket(
            "Geometry", in_out=in_out, socket_type="NodeSocketGeometry"
        )
    kinds = [
        "NodeGroupInput",
        "GeometryNodeMeshIcoSphere",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    ]
    start, ball, scatter, end = map(nodes.nodes.new, kinds)
    nodes.links.new(start.outputs[0], scatter.inputs["Points"])
    nodes.links.new(ball.outputs[0], scatter.inputs["Instance"])
    nodes.links.new(scatter.outputs[0], end.inputs[0])
    project.add_primitive("plane", size=5, location=(0, 0, -6)).modifiers.new(
        "Scatter", "NODES"
    ).node_group = nodes

    expected = evaluated_vertices()
    cone.hide_set(True)
    project.add_primitive("torus").hide_render = True
    project.add_primitive("monkey").cookhouse.role = "IGNORE"
    models = project.cook()["model"]
    assert hausdorff_distance(project.vertices(), expected) < 1e-3
    assert (len(models), len({model["source"] for model in models})) == (9, 4)
    assert cone.name in [model.get("name") for model in models]
    assert cone.hide_get()


def test_bodies_occluders_and_interiors_reach_the_pack(project):
    project.add_primitive("plane", size=10)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.context.object.rigid_body.collision_shape = "MESH"
    project.add_primitive("ico_sphere", location=(0, 0, 3))
    bpy.ops.rigidbody.object_add()
    bpy.context.object.rigid_body.collision_shape = "SPHERE"
    bpy.context.object.rigid_body.mass = 7
    bpy.context.object.cookhouse.more = (
        "velocity = [1, 0, 0], cook.collision.tolerance = 0.02"
    )
    table = project.add_primitive("cylinder", location=(4, 0, 1))
    bpy.ops.rigidbody.object_add()
    collider = project.add_primitive("cube")
    collider.name = "UBX_top"
    collider.parent = table
    project.add_object(
        "Screen", location=(0, 2, 0), scale=(3, 0.1, 2)
    ).cookhouse.role = "OCCLUDER"
    room = project.add_primitive("cube", size=4, location=(0, 9, 2))
    room.cookhouse.role = "INTERIOR"
    room.cookhouse.ambient = (1, 0.5, 0)
    project.scene.cookhouse.more = bpy.data.texts.new("More")
    project.scene.cookhouse.more.write(
        "[player]\nexposure.compensation = 1\n[[node]]\nname = 'start'"
    )

    tables = project.cook()
    models = {model["name"]: model for model in tables["model"]}
    assert {name: model["body"] for name, model in models.items()} == {
        "Plane": "static",
        "Icosphere": "dynamic",
        "Cylinder": "dynamic",
    }
    assert (models["Icosphere"]["mass"], models["Icosphere"]["velocity"]) == (
        7,
        [1, 0, 0],
    )
    shapes = json.loads(project.run("cook", "inspect", "set.pack", "--json"))["shapes"]
    assert sorted((shape["kind"], shape["pieces"]) for shape in shapes)[0] == (
        "compound",
        1,
    )
    assert sorted(shape["kind"] for shape in shapes) == ["compound", "mesh", "sphere"]
    assert tables["occluder"] == [
        {"name": "Screen", "position": [0, 0, -2], "scale": [6, 4, 0.2]}
    ]
    inside = {
        "position": [0, 2, -9],
        "min": [-2] * 3,
        "max": [2] * 3,
        "ambient": [683, 341.5, 0],
    }
    assert tables["interior"] == [{"name": room.name} | inside]
    assert tables["player"]["exposure"] == {
        "ev100": pytest.approx(9.1527, abs=1e-3),
        "compensation": 1,
    }


def add_skinned_arm(project):
    rig = project.add_object(
        "Arm",
        bpy.data.armatures.new("Arm"),
        location=(3, 1, 0),
        rotation_euler=(0, 0, 1),
    )
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Upper").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    paint = bpy.data.materials.new("Paint")
    paint.use_nodes = True
    tree = paint.node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeTexNoise").outputs[1],
        tree.nodes["Principled BSDF"].inputs["Base Color"],
    )
    skin = project.add_primitive("cube", paint)
    skin.parent = skin.modifiers.new("Bones", "ARMATURE").object = rig
    skin.vertex_groups.new(name="Upper").add(range(8), 1, "REPLACE")
    bone = rig.pose.bones["Upper"]
    bone.keyframe_insert("rotation_quaternion", frame=1)
    bone.rotation_quaternion = (0.8, 0.6, 0, 0)
    bone.keyframe_insert("rotation_quaternion", frame=25)
    rig.animation_data.action.name = "Bend"
    return rig


def test_clips_pose_a_skin_and_a_keyed_object_as_blender_does(project):
    add_skinned_arm(project)
    door = project.add_primitive("cone", vertices=3, location=(-3, 0, 0))
    door.parent = project.add_object(
        "Frame", location=(0, 5, 0), rotation_euler=(0, 0, 2)
    )
    door.keyframe_insert("location", frame=1)
    door.location.z = 2
    door.keyframe_insert("location", frame=25)
    project.scene.frame_set(5)
    assert {model["clip"] for model in project.cook()["model"]} == {
        "Bend",
        door.animation_data.action.name,
    }
    assert project.scene.frame_current == 5
    project.scene.frame_set(13)
    assert (
        hausdorff_distance(project.vertices("--time", "0.5"), evaluated_vertices())
        < 5e-3
    )


def modification_times(folder):
    return {
        path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()
    }


def test_an_export_changes_no_data_and_rewrites_only_what_has_changed(project):
    add_skinned_arm(project)
    ball = project.add_primitive("ico_sphere")
    bpy.ops.object.mode_set(mode="EDIT")
    blocks = set(bpy.data.user_map())
    assert [model["name"] for model in project.export()["model"]] == ["Arm", ball.name]
    assert set(bpy.data.user_map()) == blocks
    assert (bpy.context.scene, bpy.context.object, ball.mode) == (
        project.scene,
        ball,
        "EDIT",
    )
    (project.folder / "set.assets/notes.txt").write_text("mine")
    first = modification_times(project.folder)
    project.export()
    assert modification_times(project.folder) == first

    ball.cookhouse.more = "tint ="
    with pytest.raises(RuntimeError, match="Icosphere: its TOML is wrong"):
        project.export()
    assert (
        modification_times(project.folder) == first
        and set(bpy.data.user_map()) == blocks
    )

    ball.hide_render = True
    project.export()
    gone = set(first) - set(modification_times(project.folder))
    assert sorted(path.suffix for path in gone) == [".bin", ".gltf"]


def test_export_on_save_triggers_cook_watch(project):
    cube = project.add_primitive("cube")
    project.scene.cookhouse.path = "//set"
    project.scene.cookhouse.on_save = True
    bpy.ops.wm.save_mainfile(filepath=str(project.folder / "set.blend"))
    command_line = project.command(
        "cook", "watch", project.path, "-o", "set.pack", "--cache", "cache", "--json"
    )
    with subprocess.Popen(
        ["timeout", "120", *command_line], cwd=project.folder, stdout=subprocess.PIPE
    ) as watch:
        try:
            assert json.loads(watch.stdout.readline())["failed"] == []
            assert project.vertices().max() == 1
            cube.data.vertices[7].co.z = 5
            bpy.ops.wm.save_mainfile()
            assert any(project.vertices().max() == 5 for _ in watch.stdout)
        finally:
            watch.terminate()


def test_a_mesh_without_a_material_keeps_blenders_default_surface(project):
    project.add_primitive("cube")
    model = json.loads(
        (project.folder / project.export()["model"][0]["source"]).read_text(
            encoding="utf-8"
        )
    )
    surface = model["materials"][model["meshes"][0]["primitives"][0]["material"]][
        "pbrMetallicRoughness"
    ]
    assert surface == {
        "baseColorFactor": [0.8, 0.8, 0.8, 1],
        "metallicFactor": 0,
        "roughnessFactor": 0.5,
    }
