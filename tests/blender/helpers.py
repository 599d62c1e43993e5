"""Small scenes, and what Blender itself shows of them."""

import functools

import bpy
import numpy as np

from motion_graphs.blender.features import current
from motion_graphs.blender.scene import actions, clip_actions, rig
from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import to_world
from motion_graphs.core.library.assemble import adopt
from motion_graphs.core.library.sample import sample_captures

NAMES = ("walk", "walk curve left", "walk turn left", "walk start turn left")
ops = bpy.ops.motion_graphs


@functools.cache
def captures():
    return [capture for capture in sample_captures() if capture.name in NAMES]


def small_library():
    library = adopt(captures()).library
    armature = rig.add_armature("Actor", library)
    clip_actions.add(armature, library, len(library.clips))
    current.choose(armature)
    return armature


def write_bvh(path, capture=None):
    """In centimetres and Y up. Returns the joints' heads in metres, Z up."""
    capture = capture or captures()[0]
    skeleton, poses = capture.skeleton, capture.poses
    y_up = quat.about_axis(0, -np.pi / 2)
    lines, order = ["HIERARCHY"], []

    def offset(vector):
        return "OFFSET {:.4f} {:.4f} {:.4f}".format(*(100 * quat.rotate(y_up, vector)))

    def joint(j):
        order.append(j)
        places = "Xposition Yposition Zposition " if j == 0 else ""
        lines.extend([f"{'JOINT' if j else 'ROOT'} {skeleton.names[j]}", "{"])
        lines.append(offset(skeleton.offsets[j] * (j > 0)))
        lines.append(f"CHANNELS {3 if j else 6} {places}Zrotation Yrotation Xrotation")
        children = np.flatnonzero(skeleton.parents == j)
        for child in children:
            joint(child)
        if not len(children):
            lines.extend(["End Site", "{", offset(skeleton.tips[j]), "}"])
        lines.append("}")

    joint(0)
    m = quat.to_matrix(quat.multiply(quat.multiply(y_up, poses.rotations), quat.inverse(y_up)))
    z, x = np.arctan2(m[..., 1, 0], m[..., 0, 0]), np.arctan2(m[..., 2, 1], m[..., 2, 2])
    angles = np.degrees(np.stack([z, -np.arcsin(m[..., 2, 0]), x], axis=-1))[:, order]
    rows = np.hstack([100 * quat.rotate(y_up, poses.offsets[:, 0]), angles.reshape(len(m), -1)])
    lines += ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / capture.fps:.7f}"]
    lines += [" ".join(f"{value:.4f}" for value in row) for row in rows]
    path.write_text("\n".join(lines) + "\n")
    return to_world(skeleton.parents, poses).heads[:, order]


def bone_matrices(armature, frames):
    """(frames, joints, 4, 4) in the world, as Blender evaluates them."""
    bones = sorted(armature.pose.bones, key=lambda bone: bone.bone.motion_graphs_joint)
    bones = [bone for bone in bones if bone.bone.motion_graphs_joint >= 0]
    shown = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        shown.append([np.array(armature.matrix_world @ bone.matrix) for bone in bones])
    return np.array(shown)


def heads(armature, frames=None):
    if frames is None:
        first, last = armature.animation_data.action.frame_range
        frames = range(round(first), round(last) + 1)
    return bone_matrices(armature, frames)[..., :3, 3]


def hips_track(armature):
    hips = heads(armature)[:, 0]
    return hips[:, 0] + 1j * hips[:, 1]


def curves_of(action):
    return [curve for _, curves in actions.channel_sets(action) for curve in curves]


def keys_of(action):
    return {
        (curve.data_path, curve.array_index): [tuple(key.co) for key in curve.keyframe_points]
        for curve in curves_of(action)
    }


def add_object(name, data=None, location=(0, 0, 0)):
    new = bpy.data.objects.new(name, data)
    new.location = location
    bpy.context.scene.collection.objects.link(new)
    return new


def add_curve(points, kind="POLY", closed=False, name="Path"):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    own = spline.bezier_points if kind == "BEZIER" else spline.points
    own.add(len(points) - 1)
    for point, (x, y) in zip(own, points, strict=True):
        point.co = (x, y, 0) if kind == "BEZIER" else (x, y, 0, 1)
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
    spline.use_cyclic_u, spline.use_endpoint_u, spline.order_u = closed, not closed, 3
    return add_object(name, data)


def edit_bones(armature, change):
    bpy.ops.object.mode_set(mode="EDIT")
    change(armature.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def state():
    """All that a refusal must leave as it was."""
    scene = bpy.context.scene
    kinds = (bpy.data.objects, bpy.data.actions, bpy.data.armatures, bpy.data.curves)
    return (
        [sorted(kind.keys()) for kind in kinds],
        [o.animation_data.action for o in scene.objects if o.animation_data],
        [a.motion_graphs.graph.packed.digest for a in bpy.data.armatures],
        [a.motion_graphs.clips.keys() for a in bpy.data.armatures],
        (scene.frame_start, scene.frame_end, scene.frame_current, scene.render.fps),
    )
