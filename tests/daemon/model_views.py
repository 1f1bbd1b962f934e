"""Ways to look at an imported model."""
import io

import model_files as m
import numpy as np
from harness import multipart
from PIL import Image
from scenes import assert_color, flat_view

HALVES = [(0, 1, 2), (0, 2, 3)]


def z_up(points):
    return [(x, -z, y) for x, y, z in points]


def preview(daemon, content, query=""):
    return daemon.post(f"/v1/preview?width=64&height=64&{query}", content)


def flat(daemon, model, sides=None, name="model", settings=None, lights=(), **keys):
    """The model in plain ambient light, which shows its colours as they are."""
    settings = {"color_space": "linear", "ambient": "#fff"} | (settings or {})
    scene = flat_view([{"model": name} | keys], lights, settings=settings)
    return daemon.post("/v1/render", *multipart({name: model} | (sides or {}), scene))


def assert_quarters(reply):
    assert_color(reply.image()[10::20, 10::20], m.QUARTERS / 255)
    assert not reply.warnings()


def covered_columns(reply):
    return np.flatnonzero(reply.image()[20, :, 0])[[0, -1]].tolist()


def assert_refused(reply, cause):
    assert reply.status == 422 and cause in reply.json()["detail"], reply.body[:300]


def png(rows):
    """Grey, RGB or RGBA texels from 0 to 1."""
    file = io.BytesIO()
    Image.fromarray((np.array(rows) * 255).round().astype("uint8")).save(file, "PNG")
    return file.getvalue()
