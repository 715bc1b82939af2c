"""The settings that the add-on stores in the .blend file."""

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

# Apart from AUTO and IGNORE, a role's name in lower case is its scene file table.
ROLES = [
    ("AUTO", "As It Is", "A model, a light, a camera or a node"),
    ("OCCLUDER", "Occluder", "Not drawn, and hides what is behind it"),
    ("INTERIOR", "Interior", "Its box is indoor space"),
    ("PROBE_VOLUME", "Probe Volume", "Light bounces within its box"),
    (
        "REFLECTION_PROBE",
        "Reflection Probe",
        "Its box is reflected as seen from its origin",
    ),
    ("IGNORE", "Left Out", "Not exported"),
]


class ObjectSettings(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", items=ROLES)
    ambient: FloatVectorProperty(
        name="Ambient",
        description="Light from all around, as a world's colour",
        subtype="COLOR",
        min=0,
        soft_max=1,
    )
    more: StringProperty(
        name="More Keys",
        description='Added to its entry, as TOML: animator = "person", phase = 0.5',
    )


class SceneSettings(bpy.types.PropertyGroup):
    path: StringProperty(
        name="Scene File",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        description="A *.scene.toml",
    )
    on_save: BoolProperty(
        name="Export on Save", description="Export whenever the .blend file is saved"
    )
    bake_size: IntProperty(
        name="Bake Size", subtype="PIXEL", default=1024, min=16, max=8192
    )
    efficacy: FloatProperty(
        name="Lumens per Watt",
        description="For lights, the world and emission alike",
        default=683,
        min=0.001,
    )
    more: PointerProperty(
        name="More Tables",
        description="TOML that is added to the scene file",
        type=bpy.types.Text,
    )


_register, _unregister = bpy.utils.register_classes_factory(
    [ObjectSettings, SceneSettings]
)


def register() -> None:
    _register()
    bpy.types.Object.cookhouse = PointerProperty(type=ObjectSettings)
    bpy.types.Scene.cookhouse = PointerProperty(type=SceneSettings)


def unregister() -> None:
    del bpy.types.Scene.cookhouse
    del bpy.types.Object.cookhouse
    _unregister()
