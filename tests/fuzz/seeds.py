"""seeds.py FOLDER: writes each fuzz target's seeds to FOLDER/TARGET/ and its dictionary to FOLDER/TARGET.dict.

The output of fuzz-catalogue comes on standard input.
"""
import json
import re
import shutil
import sys
from pathlib import Path

import compiler_seeds
import gltf_seeds
import image_seeds
import importer_seeds
import model_seeds
import packed_seeds
import scene_seeds
import server_seeds
import shaderlab_seeds

ROOT = Path(__file__).resolve().parents[2]
TARGETS = {
    "scene": (lambda: scene_seeds.seeds(json.load(sys.stdin)),
              ["api/scene", "api/shader", "renderer/programs", "renderer/post", "renderer/mesh"]),
    "gltf": (gltf_seeds.seeds, ["api/model/gltf"]),
    "image": (image_seeds.seeds, ["api/image"]),
    "packed": (packed_seeds.seeds, ["api/archive", "api/files"]),
    "fbx": (importer_seeds.fbx, ["api/importer/fbx"]),
    "obj": (model_seeds.obj, ["api/importer/obj"]),
    "stl": (model_seeds.stl, ["api/importer/stl.c"]),
    "ply": (model_seeds.ply, ["api/importer/ply.c"]),
    "off": (model_seeds.off, ["api/importer/off.c"]),
    "collada": (model_seeds.collada, ["api/importer/collada"]),
    "threemf": (model_seeds.threemf, ["api/importer/threemf"]),
    "texture": (importer_seeds.textures, ["api/importer/images"]),
    "preprocessor": (compiler_seeds.seeds, ["api/compiler/preprocess"]),
    "compiler": (compiler_seeds.seeds, ["api/compiler"]),
    "shaderlab": (shaderlab_seeds.seeds, ["api/shaderlab"]),
    "multipart": (server_seeds.forms, ["server/http"]),
    "archive": (server_seeds.archives, ["server/jobs"]),
}


def words_in(folders):
    """The one-word strings of the code, so that a new key or name needs no change here."""
    places = [ROOT / folder for folder in folders]
    code = "".join(path.read_text() for place in places for path in [place, *place.rglob("*.[ch]")] if path.is_file())
    return sorted(set(re.findall(r'"([\w/]{1,48})"', code, re.ASCII)))


def main(out):
    shutil.rmtree(out, ignore_errors=True)
    for target, (seeds, folders) in TARGETS.items():
        (out / target).mkdir(parents=True)
        for name, content in seeds():
            (out / target / name).write_bytes(content)
        (out / f"{target}.dict").write_text("".join(f'"{word}"\n' for word in words_in(folders)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
