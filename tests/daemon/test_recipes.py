"""Runs the Python of docs/recipes.md as it is written."""
import base64
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from harness import ROOT
from PIL import Image

# Each node is a box: its centre and its half sizes.
BOXES = {"seat": ([0, 0.5, 0], [0.5, 0.1, 0.5]), "back": ([0, 1.2, -0.4], [0.5, 0.5, 0.1])}


def chair():
    """A GLB would do the same: a model is known by its content."""
    corners = np.float32([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    content = corners[quads[:, [0, 1, 2, 0, 2, 3]]].tobytes()
    return json.dumps({
        "asset": {"version": "2.0"},
        "nodes": [{"name": name, "mesh": k, "translation": centre, "scale": half}
                  for k, (name, (centre, half)) in enumerate(BOXES.items())],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": k}]} for k in (0, 1)],
        "materials": [{"name": name, "pbrMetallicRoughness": {"baseColorFactor": [.3, .3, .3, 1], "metallicFactor": 0}}
                      for name in ("fabric", "frame")],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(content)}],
        "buffers": [{"byteLength": len(content), "uri": "data:;base64," + base64.b64encode(content).decode()}],
    })


@pytest.fixture
def run_recipe(daemon, tmp_path):
    def run(title):
        section = (ROOT / "docs/recipes.md").read_text("utf-8").split(f"## {title}\n")[1]
        (tmp_path / "chair.glb").write_text(chair())
        code = re.search(r"```python\n(.*?)```", section, re.S)[1]
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True,
                       env=os.environ | {"RASTERD_URL": daemon.url, "PYTHONPATH": str(ROOT / "clients/python")})

    return run


def test_colour_variants_differ_only_in_the_fabric(run_recipe, tmp_path):
    run_recipe("Colour variants of one product")
    pictures = [np.asarray(Image.open(tmp_path / f"chair-{name}.png"), dtype=int) for name in ("rust", "moss", "navy")]
    changed = np.ptp(pictures, axis=0).max(axis=-1) > 0
    assert [picture[changed].mean(axis=0).argmax() for picture in pictures] == [0, 1, 2]
    assert changed.mean() > 0.1 and not changed[:150].any() and (pictures[0][:150] < 240).mean() > 0.1


def test_a_datasets_depth_lands_on_the_mesh(run_recipe, tmp_path):
    run_recipe("A labelled dataset")
    assert np.load(tmp_path / "views.npz")["color"].shape == (12, 240, 320, 4)
    cloud = np.load(tmp_path / "cloud.npz")
    assert set(cloud["labels"]) == {1, 2}
    for label, (centre, half) in ((2, BOXES["seat"]), (1, BOXES["back"])):
        outside = np.abs(cloud["points"][cloud["labels"] == label] - centre) - half
        assert len(outside) > 10000 and np.abs(outside.max(axis=1)).max() < 1e-3
