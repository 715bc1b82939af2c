"""The operator, its menu entry, the panels, and exporting on save."""

from pathlib import Path
from typing import Any

import bpy

from .export import export
from .job import ExportError

SUFFIX = ".scene.toml"


def scene_path(typed_path: str) -> Path:
    """Resolves the path that the artist gave, and gives it a scene file's suffix."""
    path = Path(bpy.path.abspath(typed_path))
    stem = path.name.removesuffix(".blend").removesuffix(".toml").removesuffix(".scene")
    if not stem or path.is_dir():
        raise ExportError(f"name a scene file to write, such as level{SUFFIX}")
    return path.with_name(stem + SUFFIX)


class Export(bpy.types.Operator):
    """Write the scene, its models and its baked textures for Cookhouse"""

    bl_idname = "cookhouse.export"
    bl_label = "Export to Cookhouse"

    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: bpy.props.StringProperty(default="*.toml", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        blend_stem = bpy.data.filepath.removesuffix(".blend") or "untitled"
        self.filepath = (
            bpy.path.abspath(context.scene.cookhouse.path) or blend_stem + SUFFIX
        )
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            path = scene_path(self.filepath or context.scene.cookhouse.path)
            warnings = export(context, path)
        except (ExportError, OSError) as error:
            self.report({"ERROR"}, f"Cookhouse: {error}")
            return {"CANCELLED"}
        for warning in warnings:
            self.report({"WARNING"}, warning)
        self.report({"INFO"}, f"Wrote {path}")
        return {"FINISHED"}


class PanelMixin:
    bl_label = "Cookhouse"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"


class COOKHOUSE_PT_scene(PanelMixin, bpy.types.Panel):
    bl_context = "scene"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for name in ("path", "on_save", "bake_size", "efficacy", "more"):
            self.layout.prop(context.scene.cookhouse, name)
        self.layout.operator_context = (
            "EXEC_DEFAULT" if context.scene.cookhouse.path else "INVOKE_DEFAULT"
        )
        self.layout.operator(Export.bl_idname)


class COOKHOUSE_PT_object(PanelMixin, bpy.types.Panel):
    bl_context = "object"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.object.cookhouse
        self.layout.use_property_split = True
        self.layout.prop(settings, "role")
        if settings.role == "INTERIOR":
            self.layout.prop(settings, "ambient")
        self.layout.prop(settings, "more")


def draw_menu_entry(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(Export.bl_idname, text=f"Cookhouse ({SUFFIX})")


@bpy.app.handlers.persistent
def export_after_save(*_: Any) -> None:
    if bpy.context.scene.cookhouse.on_save:
        bpy.ops.cookhouse.export()


_register, _unregister = bpy.utils.register_classes_factory(
    [Export, COOKHOUSE_PT_scene, COOKHOUSE_PT_object]
)


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_export.append(draw_menu_entry)
    bpy.app.handlers.save_post.append(export_after_save)


def unregister() -> None:
    bpy.app.handlers.save_post.remove(export_after_save)
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu_entry)
    _unregister()
