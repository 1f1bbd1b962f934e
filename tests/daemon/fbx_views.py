"""Ways to look at an FBX model."""
import numpy as np
from harness import multipart
from scenes import SIDE, flat_view, pixel_centres

# Blend shapes of the unit square.
RAISED = {2: (0, -0.5, 0), 3: (0, -0.5, 0)}
WIDENED = {0: (-1, 0, 0), 3: (-1, 0, 0)}


def show(daemon, content, sides=None, time=0, lights=(), **keys):
    """In plain ambient light unless it has lights, from -1 to 1."""
    scene = flat_view([{"model": "a.fbx"} | keys], lights, output={"background": "transparent"},
                      settings={"color_space": "linear", "ambient": "#000" if lights else "#fff", "time": time})
    if "camera" in keys:
        del scene["camera"]
    return daemon.post("/v1/render", *multipart({"a.fbx": content} | (sides or {}), scene))


def assert_covers(reply, *boxes):
    """Each box is left, bottom, right and top."""
    x, y, _ = np.moveaxis(pixel_centres(), 2, 0)
    wanted = np.zeros((SIDE, SIDE), bool)
    for left, bottom, right, top in boxes:
        wanted |= (left < x) & (x < right) & (bottom < y) & (y < top)
    covered = reply.image()[..., 3] > 0
    assert (covered == wanted).all(), covered.any() and [f(a[covered]) for f in (np.min, np.max) for a in (x, y)]
