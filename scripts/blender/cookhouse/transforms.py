"""Converts Blender's Z-up matrices to the scene file's Y-up transforms."""

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from .job import Entry

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def model_to_y_up(matrix: Matrix, metres_per_unit: float) -> Matrix:
    """Converts the matrix of a model, whose vertices glTF has already made Y-up."""
    return Matrix.Scale(metres_per_unit, 4) @ Y_UP @ matrix @ Y_UP.transposed()


def viewer_to_y_up(matrix: Matrix, metres_per_unit: float) -> Matrix:
    """Converts the matrix of a camera or a light, and drops its scale.

    It looks along its local -Z both in Blender and in the player.
    """
    matrix = Y_UP @ matrix
    back = matrix.col[2].xyz.normalized()
    right = matrix.col[1].xyz.cross(back).normalized()
    rotation = Matrix((right, back.cross(right), back)).transposed()
    return Matrix.LocRotScale(matrix.translation * metres_per_unit, rotation, None)


def transform_keys(position: Vector, rotation: Quaternion, scale: Vector) -> Entry:
    """Returns the keys of a transform, without those that have default values."""
    entry: Entry = {}
    if position.length > 0:
        entry["position"] = list(position)
    if max(map(abs, rotation[1:])) > 1e-7:
        entry["rotation"] = [*rotation[1:], rotation.w]
    if max(abs(axis - 1) for axis in scale) > 1e-6:
        entry["scale"] = list(scale)
    return entry


def decompose(matrix: Matrix) -> list[Entry]:
    """Returns one transform, or a parent's and a child's if the matrix has shear.

    The two come from the singular value decomposition.
    """
    position, rotation, scale = matrix.decompose()
    linear = np.array(matrix.to_3x3())
    recomposed = np.array(Matrix.LocRotScale(position, rotation, scale).to_3x3())
    if np.abs(recomposed - linear).max() <= 1e-5 * np.abs(linear).max():
        return [transform_keys(position, rotation, scale)]

    outer, singular_values, inner = np.linalg.svd(linear)
    # A quaternion cannot represent a reflection, so reflections go into the scale.
    signs = np.sign([np.linalg.det(outer), np.linalg.det(inner)])
    parent_rotation = Matrix(outer * signs[0]).to_quaternion()
    parent_scale = Vector(singular_values * signs.prod())
    child_rotation = Matrix(inner * signs[1]).to_quaternion()
    return [
        transform_keys(matrix.translation, parent_rotation, parent_scale),
        transform_keys(Vector(), child_rotation, Vector((1, 1, 1))),
    ]
