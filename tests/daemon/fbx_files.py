"""FBX files, built as trees and written as text or binary."""
import base64
import itertools
import struct
import zlib

import numpy as np

TICKS = 46186158000
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
IDS = itertools.count(1 << 60)  # too large for a double to tell apart
LINEAR, HOLD, AUTOMATIC, CUBIC, WEIGHTED = 0x4, 0x2, 0x6108, 0x408, 0x3000408


class Letter(str):
    pass


class Element:
    """A value is a string, bytes, a Letter, a number or an array. Keywords become children of one value."""

    def __init__(self, name, *values, children=(), **simple):
        self.name, self.values = name, values
        self.children = [*(Element(key, value) for key, value in simple.items()), *children]

    def flat_values(self, version):
        """Before version 7 an array is so many single values."""
        return [item for value in self.values
                for item in (value.ravel().tolist() if version < 7000 and isinstance(value, np.ndarray) else [value])]

    def text(self, version):
        def spell(value):
            if isinstance(value, np.ndarray):
                numbers = value.view(np.int32) if self.name == "KeyAttrDataFloat" else value
                return f"*{value.size} {{\n a: {','.join(map(repr, numbers.ravel().tolist()))}\n}}"
            if isinstance(value, bytes):
                return "".join(f',\n"{base64.b64encode(part).decode()}"' for part in (value[:20], value[20:]))
            return f'"{value}"' if type(value) is str else str(value)

        inner = "".join(child.text(version) for child in self.children)
        values = ", ".join(map(spell, self.flat_values(version)))
        return f"{self.name}: {values}" + (f" {{\n{inner}}}\n" if inner else "\n")

    def binary(self, start, version, order):
        def pack(value):
            if isinstance(value, np.ndarray):
                code = {"float64": "d", "float32": "f", "int64": "l", "int32": "i"}[value.dtype.name]
                data = value.astype(value.dtype.newbyteorder(order)).tobytes()
                deflated = value.size > 4
                data = zlib.compress(data) if deflated else data
                return code.encode() + struct.pack(order + "3I", value.size, deflated, len(data)) + data
            if isinstance(value, Letter):
                return b"C" + value.encode()
            if isinstance(value, (str, bytes)):
                data = value if isinstance(value, bytes) else "\0\1".join(value.split("::")[::-1]).encode()
                return (b"R" if isinstance(value, bytes) else b"S") + struct.pack(order + "I", len(data)) + data
            letter, code = ("D", "d") if isinstance(value, float) else ("I", "i") if abs(value) < 1 << 31 else ("L",
                                                                                                                "q")
            return letter.encode() + struct.pack(order + code, value)

        values = self.flat_values(version)
        header = struct.Struct(order + ("3QB" if version >= 7500 else "3IB"))
        packed = b"".join(map(pack, values))
        body = self.name.encode() + packed
        body += binary_list(self.children, start + header.size + len(body), version, order) if self.children else b""
        return header.pack(start + header.size + len(body), len(values), len(packed), len(self.name)) + body


def binary_list(elements, start, version, order):
    data = b""
    for element in elements:
        data += element.binary(start + len(data), version, order)
    return data + bytes(25 if version >= 7500 else 13)


def properties(values, version=7400):
    """Underscores in "Lcl_" names stand for spaces."""
    entries = [Element("P" if version >= 7000 else "Property", name.replace("Lcl_", "Lcl "), "type",
                       *[""] * (version >= 7000), "A", *(value if isinstance(value, tuple) else [value]))
               for name, value in values.items()]
    return Element("Properties70" if version >= 7000 else "Properties60", children=entries)


class Thing:
    """An object. `sources` are the things connected to it, each alone or with the property that it leads to."""

    def __init__(self, category, kind="", sources=(), elements=(), name=None, **values):
        self.category, self.kind, self.sources, self.elements = category, kind, list(sources), list(elements)
        self.id, self.values = next(IDS), values
        self.name = f"{category}::{name or self.id % 100000}"

    def add(self, *sources):
        self.sources += sources
        return self


def document(things, version, settings, templates, extra):
    seen, links = {}, []

    def visit(source, target):
        thing, *prop = source if isinstance(source, tuple) else [source]
        if target:
            ends = [thing.id, target[0]] if version >= 7000 else [thing.name, target[1]]
            links.append(Element("C" if version >= 7000 else "Connect", "OP" if prop else "OO", *ends, *prop))
        if thing.id not in seen:
            seen[thing.id] = Element(thing.category, *[thing.id] * (version >= 7000), thing.name, thing.kind,
                                     children=[properties(thing.values, version), *thing.elements])
            for inner in thing.sources:
                visit(inner, (thing.id, thing.name))

    for thing in things:
        visit(thing, (0, "Model::Scene") if thing.category == "Model" else None)
    settings = Element("GlobalSettings", children=[properties({"UnitScaleFactor": 100, **settings}, version)])
    types = [Element("ObjectType", name, children=[Element("PropertyTemplate", "t", children=[properties(values)])])
             for name, values in templates.items()]
    return [*[settings] * (version >= 7000), Element("Definitions", children=types),
            Element("Objects", children=[*seen.values(), *[settings] * (version < 7000)]),
            Element("Connections", children=links), *extra]


def encode(elements, version, order=None, creator="tests"):
    """Text, or with a byte order binary."""
    elements = [Element("FBXHeaderExtension", FBXVersion=version, Creator=creator), *elements]
    if not order:
        return ("; FBX project file\n" + "".join(element.text(version) for element in elements)).encode()
    return (b"Kaydara FBX Binary  \0\x1a" + struct.pack(order + "?I", order == ">", version)
            + binary_list(elements, 27, version, order))


def fbx(*things, version=7400, order=None, creator="tests", templates=None, extra=(), **settings):
    return encode(document(things, version, settings, templates or {}, extra), version, order, creator)


def polygons(points=SQUARE, faces=((0, 1, 2, 3),)):
    corners = [i for face in faces for i in (*face[:-1], ~face[-1])]
    return [Element("Vertices", np.float64(points)), Element("PolygonVertexIndex", np.int32(corners))]


def layer(kind, mapping, name="", **arrays):
    return Element("LayerElement" + kind, 0, Name=name, MappingInformationType=mapping,
                   ReferenceInformationType="IndexToDirect" if len(arrays) > 1 else "Direct",
                   **{key: np.asarray(array) for key, array in arrays.items()})


def geometry(*layers, points=SQUARE, faces=((0, 1, 2, 3),), sources=()):
    return Thing("Geometry", "Mesh", sources, [*polygons(points, faces), *layers])


def model(*sources, kind="Null", **values):
    return Thing("Model", kind, sources, **values)


def square(*sources, **values):
    return model(geometry(), *sources, kind="Mesh", **values)


def material(color=(1, 1, 1), *sources, **values):
    return Thing("Material", "", sources, DiffuseColor=color, **values)


def texture(path, content=None, **values):
    video = Thing("Video", "Clip", elements=[Element("RelativeFilename", path), Element("Content", content)])
    return Thing("Texture", "", [video] if content else [], [Element("RelativeFilename", path)], **values)


def skin(*clusters, kind="Linear"):
    """Each is (bone, {point: weight}, the bone's position when bound)."""
    def cluster(bone, weights, position):
        matrix = np.eye(4)
        matrix[3, :3] = np.negative(position)
        arrays = {"Indexes": np.int32(list(weights)), "Weights": np.float64([*weights.values()]), "Transform": matrix}
        return Thing("Deformer", "Cluster", [bone], [Element(*item) for item in arrays.items()])

    return Thing("Deformer", "Skin", [cluster(*each) for each in clusters], [Element("SkinningType", kind)])


def offsets(moves):
    return [Element("Indexes", np.int32(list(moves))), Element("Vertices", np.float64(list(moves.values())))]


def blend_channel(percent, shapes):
    """`shapes` is {percent: {point: offset}}."""
    return Thing("Deformer", "BlendShapeChannel", [Thing("Geometry", "Shape", (), offsets(s)) for s in shapes.values()],
                 [Element("FullWeights", np.float64(list(shapes)))], DeformPercent=percent)


def blend_shape(*channels):
    return Thing("Deformer", "BlendShape", channels)


def curve(keys, flags=LINEAR, slopes=(0, 0), weights=(0, 0), after=None):
    """`keys` is {seconds: value}."""
    data = np.float32([*slopes, 0, 0])
    data.view(np.uint32)[2] = round(weights[0] * 10000) | round(weights[1] * 10000) << 16
    arrays = {"KeyTime": np.int64([t * TICKS for t in keys]), "KeyValueFloat": np.float32(list(keys.values())),
              "KeyAttrFlags": np.int32([flags]), "KeyAttrDataFloat": data, "KeyAttrRefCount": np.int32([len(keys)])}
    rule = [Element("Post-Extrapolation", Type=Letter(after), Repetition=-1)] if after else []
    return Thing("AnimationCurve", elements=[*(Element(*item) for item in arrays.items()), *rule])


def drive(thing, prop, **curves):
    node = Thing("AnimationCurveNode", "", [(each, "d|" + axis) for axis, each in curves.items()])
    thing.add((node, prop))
    return node


def animation(*nodes, name="move", layers=(), **values):
    return Thing("AnimationStack", "", [Thing("AnimationLayer", "", nodes), *layers], name=name, **values)


def take(thing, *channels, name="move"):
    """Version 6's animation. A channel is (its path, its list of keys, with seconds for times)."""
    def nested(path, keys):
        listed = [Letter(v) if isinstance(v, str) else v for key in keys for v in (key[0] * TICKS, *key[1:])]
        return Element("Channel", path[0], children=[nested(path[1:], keys) if path[1:] else Element("Key", *listed)])

    moved = Element("Model", thing.name, children=[nested(*channel) for channel in channels])
    return Element("Takes", children=[Element("Take", name, children=[moved])])


def version_5(order=None):
    """A red square of a metre, moved half of that to the left, by its parent's default channel."""
    axes = Element("Channel", "T", children=[Element("Channel", "X", Default=-50)])
    parent = Element("Model", "Model::top", Children="Model::leaf",
                     children=[Element("Channel", "Transform", children=[axes])])
    red = Element("Material", "Material::red", children=[Element("Diffuse", 1, 0, 0)])
    return encode([parent, Element("Model", "Model::leaf", children=[*polygons(np.multiply(SQUARE, 100)), red])], 5800,
                  order)
