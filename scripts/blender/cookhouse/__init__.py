"""Exports a Blender scene as a Cookhouse scene file."""

from . import interface, properties


def register() -> None:
    properties.register()
    interface.register()


def unregister() -> None:
    interface.unregister()
    properties.unregister()
