"""From Blender's matrices, with Z up, to an entry's position, rotation and scale, with Y up."""

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from .job import Entry

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def of_model(matrix: Matrix, metres: float) -> Matrix:
    """For what glTF has turned already."""
    return Matrix.Scale(metres, 4) @ Y_UP @ matrix @ Y_UP.transposed()


def of_viewer(matrix: Matrix, metres: float) -> Matrix:
    """For a camera or a light, which looks along its own -Z in both worlds, and is not scaled."""
    matrix = Y_UP @ matrix
    back = matrix.col[2].xyz.normalized()
    right = matrix.col[1].xyz.cross(back).normalized()
    return Matrix.LocRotScale(matrix.translation * metres, Matrix((right, back.cross(right), back)).transposed(), None)


def keys(position: Vector, rotation: Quaternion, scale: Vector) -> Entry:
    """Those that differ from their defaults."""
    entry: Entry = {}
    if position.length > 0:
        entry["position"] = list(position)
    if max(map(abs, rotation[1:])) > 1e-7:
        entry["rotation"] = [*rotation[1:], rotation.w]
    if max(abs(axis - 1) for axis in scale) > 1e-6:
        entry["scale"] = list(scale)
    return entry


def places(matrix: Matrix) -> list[Entry]:
    """One entry's keys. Shear takes two, a parent's and its child's, from the singular value decomposition."""
    parts = matrix.decompose()
    linear = np.array(matrix.to_3x3())
    if np.abs(np.array(Matrix.LocRotScale(*parts).to_3x3()) - linear).max() <= 1e-5 * np.abs(linear).max():
        return [keys(*parts)]
    outer, scale, inner = np.linalg.svd(linear)
    signs = np.sign([np.linalg.det(outer), np.linalg.det(inner)])
    return [
        keys(matrix.translation, Matrix(outer * signs[0]).to_quaternion(), Vector(scale * signs.prod())),
        keys(Vector(), Matrix(inner * signs[1]).to_quaternion(), Vector((1, 1, 1))),
    ]
