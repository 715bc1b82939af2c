"""The files of an export. Nothing is written until all of them are known."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

HEADER = "# Exported from Blender. The next export replaces this file.\n"
# Names what the last export wrote, which is all that the next may remove.
LISTING = ".exported"


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, float):
        # Blender's numbers have seven digits.
        return repr(float(f"{value:.7g}") + 0.0)
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def toml_document(tables: dict[str, Any]) -> str:
    text = HEADER + "version = 1\n"
    for name, content in tables.items():
        many = isinstance(content, list)
        for table in content if many else [content]:
            text += f"\n[[{toml_key(name)}]]\n" if many else f"\n[{toml_key(name)}]\n"
            text += "".join(f"{toml_key(key)} = {toml_value(value)}\n" for key, value in table.items())
    return text


def replace(path: Path, data: bytes) -> None:
    """Writes by rename, so that `cook watch` sees the old file or the new, and leaves an equal file alone."""
    if path.is_file() and path.read_bytes() == data:
        return
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def plain(name: str) -> str:
    """Part of a file's name on any system."""
    return re.sub(r"[^\w-]+", "_", name, flags=re.ASCII)[:60]


class Output:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.with_name(path.name.removesuffix(".scene.toml") + ".assets")
        self.files: dict[str, bytes] = {}
        self.taken: dict[str, int] = {}

    def add_part(self, name: str, data: bytes) -> str:
        """Adds a buffer or an image, and gives its file's name. That has its hash, so a model changes at one stroke."""
        name = f"{plain(Path(name).stem)}-{hashlib.sha256(data).hexdigest()[:12]}{Path(name).suffix}"
        self.files[name] = data
        return name

    def add(self, name: str, suffix: str, data: bytes) -> str:
        """Adds a file that the scene names, and gives its path from there."""
        name = plain(name)
        count = self.taken[name.lower()] = self.taken.get(name.lower(), 0) + 1
        name += suffix if count == 1 else f".{count}{suffix}"
        self.files[name] = data
        return f"{self.folder.name}/{name}"

    def write(self, tables: dict[str, Any]) -> None:
        document = toml_document(tables).encode()
        self.folder.mkdir(parents=True, exist_ok=True)
        listing = self.folder / LISTING
        stale = set(listing.read_text().split() if listing.exists() else []) - set(self.files)
        for name, data in self.files.items():
            replace(self.folder / name, data)
        replace(self.path, document)
        for path in list(self.folder.iterdir()):
            if path.name in stale:
                path.unlink()
        replace(listing, "".join(f"{name}\n" for name in sorted(self.files)).encode())
