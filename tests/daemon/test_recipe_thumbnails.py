"""Runs the manual's recipe for thumbnails."""
import json
import os
import re
import subprocess

import model_files as m
import numpy as np
from harness import BINARY, ROOT
from packed_files import TEXTURED, zipped
from PIL import Image


def test_thumbnails_for_a_folder_of_zips(tmp_path):
    page = (ROOT / "docs/recipes.md").read_text("utf-8")
    script = re.search(r"## Thumbnails.*?```sh\n(.*?)```", page, re.S)[1]
    (tmp_path / "models").mkdir()
    for name, files in ("a wall", TEXTURED), ("broken", {"notes.txt": b"none"}), ("wedge", {"w.stl": m.binary_stl()}):
        (tmp_path / f"models/{name}.zip").write_bytes(zipped(files, "top/"))
    subprocess.run(["sh", "-c", script], cwd=tmp_path, check=True, timeout=300,
                   env=os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"})
    made = tmp_path / "thumbnails"
    assert (made / "failed.txt").read_text() == "broken\n"
    assert json.loads((made / "wedge.json").read_text())["volume"] == 0.0625
    wall = Image.open(made / "a wall.webp")
    assert (wall.format, wall.size) == ("WEBP", (256, 256))
    assert [np.argmax(wall.getpixel(place)[:3]) for place in ((90, 90), (166, 90), (90, 166))] == [0, 1, 2]
