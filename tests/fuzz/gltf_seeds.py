"""Small glTF models that between them use every part of the reader."""
import base64
import json
import struct

from image_seeds import data_uri, picture

FLOAT, BYTE, SHORT = 5126, 5121, 5123
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
CORNERS = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


class Model:
    """A tetrahedron, to which each seed adds its own features."""

    def __init__(self):
        self.binary = b""
        self.root = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]}
        self.attributes = {"POSITION": self.accessor("VEC3", CORNERS)}
        indices = self.accessor("SCALAR", [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3], SHORT)
        self.primitive = {"attributes": self.attributes, "indices": indices}
        self.root["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, key, item):
        self.root.setdefault(key, []).append(item)
        return len(self.root[key]) - 1

    def view(self, content, **keys):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content)} | keys
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", view)

    def accessor(self, kind, numbers, component=FLOAT, **keys):
        content = struct.pack(f"<{len(numbers)}{ {FLOAT: 'f', BYTE: 'B', SHORT: 'H'}[component]}", *numbers)
        return self.add("accessors", {"bufferView": self.view(content), "byteOffset": 0, "type": kind,
                                      "componentType": component, "count": len(numbers) // WIDTHS[kind]} | keys)

    def gltf(self):
        uri = "data:;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(self.root | {"buffers": [{"uri": uri, "byteLength": len(self.binary)}]}).encode()

    def glb(self):
        text = json.dumps(self.root | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = b"".join(struct.pack("<I", len(content)) + kind + content
                          for kind, content in ((b"JSON", text), (b"BIN\0", self.binary)))
        return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


def modes(model):
    model.root["meshes"][0]["primitives"] = [model.primitive | {"mode": mode} for mode in range(7)]
    model.add("meshes", {"primitives": [{"attributes": model.attributes, "mode": 5}]})
    model.root["nodes"] = [{"mesh": 0, "children": [1], "scale": [-1, 1, 1]}, {"mesh": 1, "matrix": IDENTITY}]


def attributes(model):
    model.attributes |= {"NORMAL": model.accessor("VEC3", [0, 1, 0] * 4),
                         "TANGENT": model.accessor("VEC4", [1, 0, 0, 1] * 4),
                         "TEXCOORD_0": model.accessor("VEC2", [0, 0, 1, 0, 0, 1, 1, 1]),
                         "TEXCOORD_1": model.accessor("VEC2", [0, 0, 65535, 0, 0, 9, 9, 9], SHORT, normalized=True),
                         "COLOR_0": model.accessor("VEC4", [255, 128, 64, 255] * 4, BYTE, normalized=True)}
    model.root["bufferViews"][0]["byteStride"] = 12
    model.root["accessors"][0]["sparse"] = {
        "count": 1, "indices": {"bufferView": model.view(b"\3"), "byteOffset": 0, "componentType": BYTE},
        "values": {"bufferView": model.view(struct.pack("<3f", 0, 0, 2)), "byteOffset": 0}}


def textured(model, **material):
    attributes(model)
    model.root |= {"images": [{"bufferView": model.view(picture("PNG", "RGBA"))}, {"uri": data_uri(picture("WEBP"))}],
                   "samplers": [{"magFilter": 9728, "minFilter": 9987, "wrapS": 33071, "wrapT": 33648}],
                   "textures": [{"source": 0, "sampler": 0}, {"extensions": {"EXT_texture_webp": {"source": 1}}}]}
    model.primitive["material"] = model.add("materials", material)


def core_material(model):
    moved = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 2], "texCoord": 1}}
    textured(model, alphaMode="MASK", alphaCutoff=0.2, doubleSided=True, emissiveFactor=[1, 0, 0],
             emissiveTexture={"index": 1}, normalTexture={"index": 0, "scale": 2},
             occlusionTexture={"index": 0, "texCoord": 1, "strength": 0.5},
             pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 0.5, "roughnessFactor": 0.5,
                                   "baseColorTexture": {"index": 0, "extensions": moved},
                                   "metallicRoughnessTexture": {"index": 1}})


def layered_material(model):
    layers = {"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.1,
                            "clearcoatNormalTexture": {"index": 0}},
              "sheen": {"sheenColorFactor": [1, 1, 0], "sheenRoughnessFactor": 0.4},
              "specular": {"specularFactor": 0.5, "specularColorFactor": [1, 2, 1], "specularTexture": {"index": 0}},
              "transmission": {"transmissionFactor": 0.8}, "ior": {"ior": 1.4},
              "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0.5]},
              "emissive_strength": {"emissiveStrength": 3}}
    textured(model, extensions={f"KHR_materials_{name}": layer for name, layer in layers.items()})


def variants(model):
    textured(model, alphaMode="BLEND", extensions={"KHR_materials_unlit": {}})
    glossy = {"diffuseFactor": [1, 0, 0, 1], "specularFactor": [1, 1, 1], "glossinessFactor": 0.5,
              "specularGlossinessTexture": {"index": 0}}
    spare = model.add("materials", {"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})
    mapping = {"KHR_materials_variants": {"mappings": [{"material": spare, "variants": [0]}]}}
    model.root["meshes"][0]["primitives"].append(model.primitive | {"extensions": mapping})
    model.root["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "spare"}]}}
    model.root["extensionsUsed"] = model.root["extensionsRequired"] = ["KHR_materials_variants"]


def animated(model):
    model.attributes |= {"NORMAL": model.accessor("VEC3", [0, 1, 0] * 4),
                         "JOINTS_0": model.accessor("VEC4", [0, 1, 0, 0] * 4, BYTE),
                         "WEIGHTS_0": model.accessor("VEC4", [0.5, 0.5, 0, 0] * 4)}
    model.primitive["targets"] = [{"POSITION": 0, "NORMAL": 0}]
    model.root["meshes"][0]["weights"] = [0.5]
    model.root["nodes"] = [{"mesh": 0, "skin": 0, "children": [1], "weights": [1]},
                           {"children": [2], "rotation": [0, 0, 0, 1]}, {"translation": [0, 1, 0]}]
    model.add("skins", {"joints": [1, 2], "inverseBindMatrices": model.accessor("MAT4", IDENTITY * 2)})
    times = model.accessor("SCALAR", [0, 1])
    tracks = [(1, "rotation", "LINEAR", "VEC4", [0, 0, 0, 1, 0, 1, 0, 0]), (2, "scale", "STEP", "VEC3", [1] * 6),
              (2, "translation", "CUBICSPLINE", "VEC3", [0, 1, 0] * 6), (0, "weights", "LINEAR", "SCALAR", [0, 1])]
    model.add("animations", {
        "samplers": [{"input": times, "interpolation": curve, "output": model.accessor(kind, values)}
                     for _, _, curve, kind, values in tracks],
        "channels": [{"sampler": i, "target": {"node": track[0], "path": track[1]}} for i, track in enumerate(tracks)]})


def staged(model):
    instances = {"TRANSLATION": 0, "SCALE": model.accessor("VEC3", [1] * 12),
                 "ROTATION": model.accessor("VEC4", [0, 0, 0, 1] * 4)}
    model.root["nodes"] = [
        {"mesh": 0, "children": [1, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": instances}}},
        {"camera": 0, "translation": [0, 0, 5], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"camera": 1, "mesh": 0, "extensions": {"KHR_node_visibility": {"visible": True}}}]
    model.root["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1, "zfar": 50}},
                             {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9}}]
    spot = {"type": "spot", "color": [1, 1, 1], "intensity": 30, "range": 20,
            "spot": {"innerConeAngle": 0.2, "outerConeAngle": 0.6}}
    model.root["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}


def meshopt(model):
    """An index sequence: a header, each step as a zigzag number over a baseline bit, and a tail."""
    indices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
    steps = [index - before for before, index in zip([0] + indices, indices)]
    packed = model.view(bytes([0xd1, *(((step << 1) ^ (step >> 31)) << 1 for step in steps), 0, 0, 0, 0]))
    model.root["bufferViews"][1]["extensions"] = {"EXT_meshopt_compression": model.root["bufferViews"][packed] | {
        "mode": "INDICES", "filter": "NONE", "byteStride": 2, "count": len(indices)}}


def models():
    for feature in (modes, attributes, core_material, layered_material, variants, animated, staged, meshopt):
        model = Model()
        feature(model)
        yield feature.__name__, model


def seeds():
    yield "plain.glb", Model().glb()
    for name, model in models():
        yield f"{name}.gltf", model.gltf()
