"""The files of an export. Nothing is written until all of them are known."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

HEADER = "# Exported from Blender. The next export replaces this file.\n"
# This file lists the last export's files. The next export may remove only those.
MANIFEST_NAME = ".exported"


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{ "
            + ", ".join(
                f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()
            )
            + " }"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, float):
        # Blender's numbers have seven digits.
        return repr(float(f"{value:.7g}") + 0.0)
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def toml_document(tables: dict[str, Any]) -> str:
    text = HEADER + "version = 1\n"
    for name, content in tables.items():
        is_array = isinstance(content, list)
        for table in content if is_array else [content]:
            text += (
                f"\n[[{toml_key(name)}]]\n" if is_array else f"\n[{toml_key(name)}]\n"
            )
            text += "".join(
                f"{toml_key(key)} = {toml_value(value)}\n"
                for key, value in table.items()
            )
    return text


def write_if_changed(path: Path, data: bytes) -> None:
    """Writes by rename, so that `cook watch` never sees half a file."""
    if path.is_file() and path.read_bytes() == data:
        return
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def safe_file_name(name: str) -> str:
    """Replaces the characters that are not safe in a file name on every system."""
    return re.sub(r"[^\w-]+", "_", name, flags=re.ASCII)[:60]


class Output:
    """A scene file and the folder of assets beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.with_name(path.name.removesuffix(".scene.toml") + ".assets")
        self.files: dict[str, bytes] = {}
        self.name_counts: dict[str, int] = {}

    def add_hashed(self, name: str, data: bytes) -> str:
        """Adds a buffer or an image, and returns its file name.

        The name includes the content's hash, so that replacing the .gltf file switches
        a whole model at once.
        """
        path = Path(name)
        digest = hashlib.sha256(data).hexdigest()[:12]
        name = f"{safe_file_name(path.stem)}-{digest}{path.suffix}"
        self.files[name] = data
        return name

    def add(self, name: str, suffix: str, data: bytes) -> str:
        """Adds a file, and returns its path relative to the scene file."""
        name = safe_file_name(name)
        # Some file systems ignore case.
        count = self.name_counts.get(name.lower(), 0) + 1
        self.name_counts[name.lower()] = count
        name += suffix if count == 1 else f".{count}{suffix}"
        self.files[name] = data
        return f"{self.folder.name}/{name}"

    def write(self, tables: dict[str, Any]) -> None:
        document = toml_document(tables).encode()
        self.folder.mkdir(parents=True, exist_ok=True)
        manifest = self.folder / MANIFEST_NAME
        previous_files = manifest.read_text().split() if manifest.exists() else []
        stale = set(previous_files) - set(self.files)
        for name, data in self.files.items():
            write_if_changed(self.folder / name, data)
        write_if_changed(self.path, document)
        for path in list(self.folder.iterdir()):
            if path.name in stale:
                path.unlink()
        write_if_changed(
            manifest, "".join(f"{name}\n" for name in sorted(self.files)).encode()
        )
