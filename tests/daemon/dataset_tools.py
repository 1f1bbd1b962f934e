"""Reading .npz replies, and the pinhole camera's maths."""
import io

import numpy as np
from scenes import unit

EVERY_BUFFER = ["color", "depth", "normal", "camera_normal", "position", "uv", "id", "part", "label"]
FLIP = np.diag([1.0, -1, -1, 1])  # between OpenGL's axes and OpenCV's


def arrays_of(reply):
    assert reply.status == 200, reply.body[:500]
    with np.load(io.BytesIO(reply.body)) as archive:
        return dict(archive)


def render_arrays(daemon, scene, *buffers):
    return arrays_of(daemon.post("/v1/render", scene | {"output": scene.get("output", {}) | {"buffers": buffers}}))


def refusal(daemon, scene):
    reply = daemon.post("/v1/render", scene)
    assert reply.status == 422, reply.body[:200]
    return reply.json()["pointer"], reply.json()["detail"]


def opencv_pose(eye, target=(0, 0, 0), up=(0, 1, 0)):
    forward = unit(np.subtract(target, eye))
    right = unit(np.cross(forward, up))
    pose = np.eye(4)
    pose[:3] = np.stack([right, np.cross(forward, right), forward, eye], axis=1)
    return pose


def lens_matrix(fx, fy, cx, cy):
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])


def world_rays(intrinsics, pose, height, width):
    """Each pixel's direction under an OpenCV pose, one unit long along the view axis."""
    rows, columns = np.mgrid[:height, :width]
    return np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(intrinsics).T @ pose[:3, :3].T


def unproject(depth, intrinsics, pose):
    return pose[:3, 3] + world_rays(intrinsics, pose, *depth.shape) * depth[..., None]
