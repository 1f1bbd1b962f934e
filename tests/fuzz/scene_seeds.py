"""Small scenes that between them use every section, shader and effect."""
import json

import gltf_seeds
from image_seeds import PANORAMA, data_uri, picture

OUTPUT = {"width": 24, "height": 20, "samples": 4}
CAMERA = {"position": [0, 1, 3], "look_at": [0, 0, 0], "fov": 50}
SUN = {"type": "directional", "direction": [-1, -2, -1], "shadows": "hard", "shadow_resolution": 64}
LAMP = {"type": "point", "position": [1, 1, 1], "range": 6, "intensity": 2, "color": "#ff8040"}
TEXTURES = {"flat": {"width": 2, "height": 1, "pixels": ["#f80", "#08f8"]}, "cube": {"faces": ["flat"] * 6}}
CUBE = {"mesh": "cube", "position": [0, 0, 0], "rotation": [0, 30, 0], "scale": 1}
FLOOR = {"mesh": "quad", "position": [0, -0.5, 0], "rotation": [-90, 0, 0], "scale": [9, 9, 9]}


def scene(*objects, output=None, **sections):
    return {"output": OUTPUT | (output or {}), "camera": CAMERA, "lights": [SUN, LAMP],
            "objects": list(objects or (CUBE, FLOOR))} | sections


def textured(name, **material):
    return CUBE | {"material": {"properties": {"_MainTex": name, "_MainTex_ST": [2, 2, 0, 0]}} | material}


def lighting():
    lights = [SUN | {"shadows": "soft", "shadow_cascades": 2, "shadow_softness": 2, "shadow_strength": 0.8,
                     "shadow_bias": 1, "shadow_normal_bias": 1, "cookie": "flat", "cookie_size": 2},
              LAMP | {"shadows": "soft", "shadow_resolution": 64, "cookie": "cube", "attenuation": "inverse_square"},
              LAMP | {"type": "spot", "look_at": [0, 0, 0], "spot_angle": 60, "inner_spot_angle": 20, "name": "spot",
                      "shadows": "hard", "shadow_resolution": 64, "attenuation": {"texture": "flat"}},
              *[LAMP | {"render_mode": "not_important", "attenuation": "linear"}] * 5]
    fog = {"mode": "linear", "color": [1, 1, 1], "start": 1, "end": 9, "density": 0.1}
    for path in ("forward", "deferred", "prepass", "vertex_lit"):
        baked = FLOOR | {"lightmap": {"texture": "flat", "encoding": "rgbm"}}
        yield path, scene(textured("flat", mode="cutout"), baked, lights=lights, textures=TEXTURES,
                          settings={"rendering_path": path, "pixel_light_count": 3, "ambient": "#222", "fog": fog,
                                    "fuse_passes": True, "queue_range": [0, 5000], "color_space": "linear"})
    sky = {"source": data_uri(PANORAMA), "intensity": 1, "rotation": 30}
    yield "environment", scene(textured("white", shader="Standard"), output={"tonemap": "aces", "exposure": 2},
                               settings={"environment": sky, "skybox": True, "shadow_floor": 0.5})


def geometry():
    mesh = {"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 9], "indices": [0, 1, 2, 2, 1, 3], "crease_angle": 30,
            "uvs": [0, 0, 1, 0, 0, 1, 1, 1], "uvs2": [0] * 8, "colors": [1] * 16}
    yield "meshes", scene({"mesh": "bent", "name": "a", "children": [CUBE | {"rotation": [0, 0, 0, 1]}]},
                          {"mesh": {"positions": mesh["positions"][:9], "normals": [0, 0, 1] * 3}},
                          meshes={"bent": mesh}, output={"samples": 8, "background": "transparent"},
                          camera=CAMERA | {"near": 0.5, "far": 20, "up": [0, 1, 0]})
    for buffer in ("depth", "normal", "id"):
        yield buffer, scene(output={"buffer": buffer, "samples": 1, "compression": "small"},
                            camera={"position": [1, 2, 3], "ortho_size": 2}, job={"priority": "low", "timeout_ms": 9})
    yield "framed", {"output": OUTPUT | {"frames": {"count": 3, "turntable": 90, "columns": 2}},
                     "camera": {"orbit": {"yaw": 10, "pitch": 20, "zoom": 1}}, "objects": [{"mesh": "cone"}]}
    models = dict(gltf_seeds.models())
    yield "animated", scene({"model": data_uri(models["animated"].glb()), "animation": 0, "up": "z"},
                            output={"frames": {"count": 2, "duration": 1, "layout": "animated", "fps": 5}})
    yield "lines", scene({"model": data_uri(models["modes"].glb()), "material": {"shader": "Unlit"}, "scale": 1})


def textures():
    size = {"width": 8, "height": 4}
    kinds = {"file": {"source": data_uri(picture("PNG")), "filter": "point", "wrap": "mirror"},
             "checker": size | {"checker": {"colors": ["#000", "#fff"], "cells": 2}, "filter": "bilinear"},
             "gradient": size | {"gradient": {"colors": ["#000", "#f00", "#fff"], "direction": "radial"}},
             "noise": size | {"noise": {"cells": 2, "octaves": 2, "seed": 1, "normal_map": 1}, "wrap": "clamp"}}
    for name, texture in kinds.items():
        yield name, scene(textured(name, mode="transparent"), FLOOR, textures={name: texture})
    yield "panorama", scene(settings={"skybox": "sky"}, textures={"sky": {"panorama": data_uri(PANORAMA)}})
    yield "monitor", scene(textured("view"), FLOOR | {"position": [0, -5, 0]},
                           textures={"view": size | {"camera": {"position": [0, -2, 1], "look_at": [0, -5, 0]}}})


def passes():
    state = {"cull": "Off", "zwrite": False, "ztest": "Always", "blend": "SrcAlpha One, One Zero", "blend_op": "Max",
             "color_mask": "RGB", "offset": [-1, -1],
             "stencil": {"ref": 1, "comp": "GEqual", "pass": "IncrWrap", "fail": "Keep", "zfail": "Invert",
                         "read_mask": 255, "write_mask": 15}}
    lit = [{"program": "Lambert", "tags": {"LightMode": "ForwardBase"}, "cutout": True},
           {"program": "Lambert", "tags": {"LightMode": "ForwardAdd"}, "blend": "One One", "multi_compile": "fwdadd"},
           {"grab": "_Behind"}, {"program": "Unlit", "properties": {"_Color": "#f008"}} | state]
    shaders = {"own": {"tags": {"Queue": "Geometry+1", "RenderType": "Opaque"}, "passes": lit, "fallback": "Lambert"},
               "swap": {"subshaders": [{"tags": {"RenderType": "Opaque"}, "passes": [{"program": "Unlit"}]}]}}
    materials = {"a": {"shader": "own"}, "b": {"render_queue": 3000, "state": state, "tags": {"RenderType": "Opaque"}}}
    both = scene(CUBE | {"material": "a", "cast_shadows": True}, FLOOR | {"material": "b", "receive_shadows": False},
                 shaders=shaders, materials=materials)
    yield "passes", both
    for samples, compression in (1, "fast"), (4, "small"):
        arrays = {"buffers": ["color", "normal", "position", "uv", "id", "label"], "frames": {"count": 2}}
        yield f"arrays-{samples}", both | {"output": OUTPUT | arrays | {"samples": samples, "compression": compression}}
    yield "replacement", both | {"camera": CAMERA | {"replacement": {"shader": "swap", "tag": "RenderType"}}}


def built_in(catalogue):
    for name, properties in catalogue["shaders"].items():
        material = {"shader": name, "properties": properties | {"_BumpMap": "flat", "_Color": [1, 1, 1, 1]}}
        yield name, scene(CUBE | {"material": material}, FLOOR, textures=TEXTURES, settings={"time": 1})
    for name, parameters in catalogue["effects"].items():
        yield f"post-{name}", scene(post=[{"effect": name} | parameters], textures=TEXTURES)


def seeds(catalogue):
    for name, document in (*lighting(), *geometry(), *textures(), *passes(), *built_in(catalogue)):
        yield name.replace("/", "-") + ".json", json.dumps(document).encode()
