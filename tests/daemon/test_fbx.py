"""FBX models. Most are a unit square, whose place on the screen is worked out by hand."""
import io

import numpy as np
import pytest
from fbx_files import (SQUARE, Element, Thing, blend_channel, blend_shape, fbx, geometry, layer, material, model,
                       offsets, polygons, skin, square, texture, version_5)
from fbx_views import RAISED, WIDENED, assert_covers, show
from harness import multipart
from PIL import Image
from scenes import assert_color, directional, flat_view

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
UVS = layer("UV", "ByPolygonVertex", "first", UV=np.float64(SQUARE)[:, :2])
STRIP = {"points": [(x, y, 0) for y in (-1, 1) for x in (-1, 0, 1)], "faces": [(0, 1, 4, 3), (1, 2, 5, 4)]}


def image(*row, kind="PNG"):
    Image.fromarray(np.uint8(np.multiply([row], 255))).save(file := io.BytesIO(), kind)
    return file.getvalue()


@pytest.mark.parametrize("order", [None, "<", ">"])
@pytest.mark.parametrize("version", [6100, 7100, 7400, 7500, 7700])
def test_every_version_and_encoding(daemon, version, order):
    picture = texture("maps\\a.tga", image(RED, BLUE, kind="TGA"), WrapModeU=1)
    if version < 7000:
        chosen = layer("Texture", "AllSame", TextureId=[0])
        leaf = Thing("Model", "Mesh", [material(), picture], [*polygons(), UVS, chosen])
    else:
        leaf = model(geometry(UVS), material(WHITE, (picture, "DiffuseColor")))
    reply = show(daemon, fbx(model(leaf, Lcl_Translation=(-50.0, 0, 0), Lcl_Scaling=(100, 50, 1)),
                             version=version, order=order, UnitScaleFactor=1))
    assert_covers(reply, (-0.5, 0, 0.5, 0.5))
    assert_color(reply.image()[15, [12, 27]], [RED, BLUE], 8)
    assert not reply.warnings()


@pytest.mark.parametrize("order", [None, "<"])
def test_version_5(daemon, order):
    reply = show(daemon, version_5(order))
    assert_covers(reply, (-0.5, 0, 0.5, 1))
    assert_color(reply.image()[10, 20], RED, 60)


HALF = {"Lcl_Scaling": (1, 0.5, 1)}
TURNED = {"Lcl_Rotation": (0, 0, 90)}
PLACES = {
    "scaled, then turned": (square(**HALF, **TURNED), (-0.5, 0, 0, 1)),
    "rotation pivot": (square(**TURNED, RotationPivot=(0.5, 0, 0)), (-0.5, -0.5, 0.5, 0.5)),
    "rotation offset": (square(**TURNED, RotationOffset=(0.5, 0, 0)), (-0.5, 0, 0.5, 1)),
    "scaling pivot": (square(**HALF, ScalingPivot=(0, 1, 0)), (0, 0.5, 1, 1)),
    "scaling offset": (square(**HALF, **TURNED, ScalingOffset=(-1, 0, 0)), (-0.5, -1, 0, 0)),
    "pre-rotation": (square(**HALF, PreRotation=(0, 0, 90), Lcl_Rotation=(180, 0, 0)), (0, 0, 0.5, 1)),
    "post-rotation": (square(**HALF, PostRotation=(0, 0, 90), Lcl_Rotation=(180, 0, 0)), (0, 0, 0.5, 1)),
    "order xyz": (square(**HALF, Lcl_Rotation=(180, 0, 90)), (0, 0, 0.5, 1)),
    "order zyx": (square(**HALF, Lcl_Rotation=(180, 0, 90), RotationOrder=5), (-0.5, -1, 0, 0)),
    "rotation not active": (square(**HALF, Lcl_Rotation=(180, 0, 90), RotationOrder=5, PreRotation=(0, 0, 90),
                                   RotationActive=0), (0, 0, 0.5, 1)),
    "geometric": (square(**HALF, GeometricTranslation=(-1, 1, 0)), (-1, 0.5, 0, 1)),
    "geometric is not inherited": (model(square(), GeometricTranslation=(-1, 0, 0)), (0, 0, 1, 1)),
    "inherits along its own axes": (model(square(**TURNED, InheritType=0), **HALF), (-0.5, 0, 0, 1)),
    "inherits the product": (model(square(**TURNED, InheritType=1), **HALF), (-1, 0, 0, 0.5)),
    "inherits no scale": (model(square(**TURNED, InheritType=2, Lcl_Translation=(0, -1, 0)), **HALF),
                          (-1, -0.5, 0, 0.5)),
    "keeps its grandparent's scale": (model(model(square(InheritType=2), Lcl_Scaling=(3, 3, 3)), **HALF),
                                      (0, 0, 1, 0.5)),
}


@pytest.mark.parametrize("case", PLACES)
def test_transforms(daemon, case):
    assert_covers(show(daemon, fbx(PLACES[case][0])), PLACES[case][1])


def test_a_template_gives_defaults(daemon):
    content = fbx(square(PreRotation=(0, 0, 90)), templates={"Model": {"RotationActive": 0, **HALF}})
    assert_covers(show(daemon, content), (0, 0, 1, 0.5))


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("signs", [(1, 1, 1), (1, 1, -1), (-1, -1, 1), (-1, 1, 1)])
def test_all_three_axes(daemon, axes, signs):
    """A red square in front of a green one."""
    def stored(z):
        return np.multiply(np.multiply(SQUARE, (1, 0.5, 0)) + (0, 0, z), signs) @ np.eye(3)[list(axes)]

    settings = {name + suffix: value for name, axis, sign in zip(["CoordAxis", "UpAxis", "FrontAxis"], axes, signs)
                for suffix, value in [("", axis), ("Sign", sign)]}
    reply = show(daemon, fbx(model(geometry(points=stored(-1)), material(GREEN)),
                             model(geometry(points=stored(1)), material(RED)), **settings))
    assert_covers(reply, (0, 0, 1, 0.5))
    assert_color(reply.image()[15, 30], RED, 60)


def left(*sources, **values):
    return square(*sources, Lcl_Translation=(-1, 0, 0), **values)


def in_hidden_layer(thing):
    return thing, Thing("CollectionExclusive", "DisplayLayer", [thing], Show=0)


@pytest.mark.parametrize("things", [
    [square(), left(Visibility=0.0)],
    [square(), left(Show=0)],
    [square(), model(left(), Visibility=0)],
    [model(square(**{"Visibility Inheritance": 0}), Visibility=0), left(Visibility=0)],
    [square(), *in_hidden_layer(left())],
    [model(square(), model(left()), kind="LodGroup")],
    [left(name="rock_LOD1"), square(name="rock_LOD0")],
    [square(name="rock_LOD1")],
])
def test_hidden_meshes_and_coarser_levels_are_left_out(daemon, things):
    assert_covers(show(daemon, fbx(*things)), (0, 0, 1, 1))


def test_a_model_that_is_all_hidden_is_drawn(daemon):
    reply = show(daemon, fbx(square(Visibility=0)))
    assert_covers(reply, (0, 0, 1, 1))
    assert "hidden" in reply.warnings()[0]


def test_instances_have_their_own_materials(daemon):
    shared = geometry(layer("Material", "ByPolygon", Materials=[1, 0]), **STRIP)
    halves = [model(shared, *map(material, colors), Lcl_Translation=(0, y, 0))
              for y, colors in [(1, [RED, GREEN]), (-1, [BLUE, RED])]]
    assert_color(show(daemon, fbx(*halves)).image()[10::20, 10::20], [[GREEN, RED], [RED, BLUE]], 60)


@pytest.mark.parametrize("mapping, choices, wanted", [
    ("ByPolygonVertex", [0, 0, 0, 0, 1, 1, 1, 1], [RED, BLUE]),
    ("ByPolygon", [1, 0], [BLUE, RED]),
    ("ByVertice", [0, 1, 1, 0, 1, 1], [RED, BLUE]),
    ("AllSame", [1], [BLUE, BLUE]),
    ("", [0, 0, 0, 0, 1, 1, 1, 1], [RED, BLUE]),
])
@pytest.mark.parametrize("indexed", [False, True])
def test_mapping_and_reference_modes(daemon, mapping, choices, wanted, indexed):
    colors = np.float64([(*RED, 1), (*BLUE, 1)])
    arrays = {"Colors": colors, "ColorIndex": choices} if indexed else {"Colors": colors[choices]}
    picture = show(daemon, fbx(model(geometry(layer("Color", mapping, **arrays), **STRIP)))).image()
    assert_color(picture[20, [0, -1]], wanted, 70)


def test_holes_are_not_drawn(daemon):
    assert_covers(show(daemon, fbx(model(geometry(layer("Hole", "ByPolygon", Hole=[1, 0]), **STRIP)))), (0, -1, 1, 1))


@pytest.mark.parametrize("layers, smooth", [
    ([layer("Smoothing", "ByPolygon", Smoothing=[3, 6])], True),
    ([layer("Smoothing", "ByPolygon", Smoothing=[1, 6])], False),
    ([layer("Smoothing", "ByEdge", Smoothing=[0, 1]), Element("Edges", np.int32([0, 7]))], True),
    ([layer("Smoothing", "ByEdge", Smoothing=[1, 0]), Element("Edges", np.int32([0, 7]))], False),
    ([layer("Smoothing", "ByPolygon", Smoothing=[0, 0]), layer("Normal", "AllSame", Normals=[0.0, 0, 1])], True),
])
def test_smoothing(daemon, layers, smooth):
    """A roof's ridge faces the light if it is smooth, and is 45° from it if not."""
    roof = geometry(*layers, points=[(x, y, -abs(x)) for x, y, _ in STRIP["points"]], faces=STRIP["faces"])
    picture = show(daemon, fbx(model(roof)), lights=[directional()], material={"shader": "Lambert"}).image()
    assert_color(picture[20, 19:21], [1 if smooth else 0.858] * 3)


@pytest.mark.parametrize("values, opacity", [
    ({"TransparencyFactor": 0.75}, 0.25),
    ({"TransparencyFactor": 1, "TransparentColor": (0, 0, 0)}, 1),
    ({"TransparencyFactor": 1, "TransparentColor": (0.5, 0.5, 0.5)}, 0.5),
    ({"TransparencyFactor": 0.5, "TransparentColor": (0.1, 0.1, 0.1), "Opacity": 0.5}, 0.5),
])
def test_transparency(daemon, values, opacity):
    content = fbx(square(material(GREEN, **values)),
                  templates={"Material": {"Opacity": 1, "TransparentColor": (0, 0, 0)}})
    assert abs(show(daemon, content).image()[10, 30, 3] - 255 * opacity) <= 1


def test_an_opacity_map(daemon):
    paint = material(GREEN, (texture("mask.png"), "TransparentColor"))
    picture = show(daemon, fbx(model(geometry(UVS), paint)),
                   {"mask.png": image(*[(0, 0, 0)] * 8, *[WHITE] * 8)}).image()
    assert picture[10, [25, 35], 3].tolist() == [0, 255]


@pytest.mark.parametrize("values, slot, wanted", [
    ({}, "DiffuseColor", [RED, BLUE]),
    ({}, "3dsMax|Parameters|base_color_map", [RED, BLUE]),
    ({}, "Maya|TEX_color_map", [RED, BLUE]),
    ({"Translation": (0.5, 0, 0)}, "DiffuseColor", [BLUE, RED]),
    ({"Scaling": (0.5, 1, 1)}, "DiffuseColor", [RED, RED]),
    ({"Rotation": (0, 0, 180)}, "DiffuseColor", [BLUE, RED]),
    ({"UVSwap": 1}, "DiffuseColor", [BLUE, BLUE]),
    ({"UVSet": "third"}, "DiffuseColor", [BLUE, BLUE]),
])
def test_textures_are_placed(daemon, values, slot, wanted):
    sets = [UVS, layer("UV", "AllSame", "second", UV=[0.25, 0]), layer("UV", "AllSame", "third", UV=[0.75, 0])]
    content = fbx(model(geometry(*sets), material(GREEN, (texture("C:\\art\\a.bmp", **values), slot))))
    picture = show(daemon, content, {"a.bmp": image(*[RED] * 8, *[BLUE] * 8, kind="BMP")}).image()
    assert_color(picture[5, [25, 35]], wanted, 60)


def test_an_embedded_file_serves_every_texture_of_its_name(daemon):
    content = fbx(model(geometry(UVS), material(GREEN, (texture("a.png"), "DiffuseColor"))),
                  texture("old/a.png", image(BLUE)))
    assert_color(show(daemon, content).image()[10, 30], BLUE, 60)


def test_a_physical_material_is_linear(daemon):
    values = {"Maya|baseColor": (0.5, 0, 0), "Maya|base": 0, "Maya|emission": 0.5, "Maya|emissionColor": (0, 0.432, 0)}
    assert abs(show(daemon, fbx(square(material(RED, **values))), lights=[directional((0, 0, 1))]).image()[10, 30]
               - [0, 128, 0, 255]).max() <= 1


@pytest.mark.parametrize("channels, box", [
    ([(0, {100: RAISED})], (0, 0, 1, 1)),
    ([(100, {100: RAISED}), (50, {100: WIDENED})], (-0.5, 0, 1, 0.5)),
    ([(25, {50: WIDENED, 100: RAISED})], (-0.5, 0, 1, 1)),
    ([(75, {50: WIDENED, 100: RAISED})], (-0.5, 0, 1, 0.75)),
    ([(-50, {100: WIDENED})], (0.5, 0, 1, 1)),
])
def test_blend_shapes_at_rest(daemon, channels, box):
    shapes = blend_shape(*(blend_channel(*channel) for channel in channels))
    assert_covers(show(daemon, fbx(model(geometry(sources=[shapes])))), box)


def test_a_blend_shape_of_version_6(daemon):
    leaf = Thing("Model", "Mesh", (), [*polygons(), Element("Shape", "wide", children=offsets(WIDENED))], wide=50)
    assert_covers(show(daemon, fbx(leaf, version=6100)), (-0.5, 0, 1, 1))


def test_bones_place_a_skin_and_its_node_places_the_rest(daemon):
    bone = model(Lcl_Translation=(-0.5, 0, 0))
    held = geometry(sources=[skin((bone, {0: 1, 3: 0.2}, (0.5, 0, 0)))])
    assert_covers(show(daemon, fbx(bone, model(held, Lcl_Translation=(-0.5, 0, 0)))), (-1, 0, 0.5, 1))


@pytest.mark.parametrize("kind, side", [("Linear", 0.5), ("DualQuaternion", 1)])
def test_dual_quaternions_keep_a_skin_from_shrinking(daemon, kind, side):
    bones = [model(Lcl_Rotation=(0, 0, 90 + turn)) for turn in (-60, 60)]
    held = geometry(sources=[skin(*((bone, dict.fromkeys(range(4), 0.5), (0, 0, 0)) for bone in bones), kind=kind)])
    assert_covers(show(daemon, fbx(*bones, model(held))), (-side, 0, 0, side))


@pytest.mark.parametrize("lens", [
    {"FieldOfView": 90},
    {"ApertureMode": 1, "FieldOfView": 90, "FilmAspectRatio": 1},
    {"ApertureMode": 3, "FilmHeight": 2, "FocalLength": 25.4},
    {"CameraProjectionType": 1, "OrthoZoom": 4 / 30},
])
@pytest.mark.parametrize("aimed", [False, True])
def test_a_camera(daemon, lens, aimed):
    target = model()
    camera = model(Thing("NodeAttribute", "Camera", **{"FilmAspectRatio": 1} | lens),
                   *[(target, "LookAtProperty")] * aimed,
                   name="eye", Lcl_Translation=(0, 0, 2), Lcl_Rotation=(0, 0 if aimed else 90, 0))
    assert_covers(show(daemon, fbx(square(), camera, target), camera="eye"), (0, 0, 0.5, 0.5))


@pytest.mark.parametrize("values", [
    {"LightType": 1, "Intensity": 21.6},
    {"LightType": 0, "Intensity": 21.6},
    {"LightType": 2, "Intensity": 21.6 * 16, "DecayType": 2, "InnerAngle": 20, "OuterAngle": 30},
    {"LightType": 0, "Intensity": 21.6 * 2, "DecayType": 1, "DecayStart": 2},
])
def test_a_light(daemon, values):
    lamp = model(Thing("NodeAttribute", "Light", Color=GREEN, **values), Lcl_Translation=(0, 0, 4),
                 Lcl_Rotation=(90, 0, 0))
    scene = flat_view([{"model": "a.fbx", "lights": True, "material": {"shader": "Lambert"}}],
                      settings={"color_space": "linear"})
    picture = daemon.post("/v1/render", *multipart({"a.fbx": fbx(square(), lamp)}, scene)).image()
    assert_color(picture[19, 20], (0, 0.502, 0))


def own_grandparent():
    first = square()
    return fbx(first.add(model(first)))


NURBS = model(Thing("Geometry", "NurbsSurface"), name="hull")
REFUSED = {
    "NURBS": fbx(NURBS),
    "only bones, cameras": fbx(model(kind="LimbNode")),
    "no vertices": fbx(model(geometry(points=[], faces=[]))),
    "vertex": fbx(model(geometry(faces=[(0, 1, 9)]))),
    "own ancestors": own_grandparent(),
    "nest more than 64": b"FBXHeaderExtension: {" + b"A: {" * 100000,
    "line 3": b"FBXHeaderExtension: {\n}\n{",
    "saved as text": fbx(square(), order="<").replace(b"\0", b" "),
    "compressed array is damaged": fbx(square(), order="<").replace(b"\x78\x9c", b"\x78\x9d"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(daemon, cause):
    reply = show(daemon, REFUSED[cause])
    assert reply.status == 422 and cause in reply.json()["detail"], reply.body[:300]


def test_nurbs_beside_a_mesh_are_a_warning(daemon):
    assert "NURBS and patches, such as hull" in show(daemon, fbx(square(), NURBS)).warnings()[0]


@pytest.mark.parametrize("order", [None, "<"])
def test_a_file_cut_anywhere_is_refused(daemon, order):
    content = fbx(square(), order=order)
    for size in range(len(content) - 3, 0, -53):
        assert show(daemon, content[:size]).status == 422, size


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_an_editor_saves_it(daemon, encoding):
    assert_covers(show(daemon, fbx(square()).decode().replace("\n", "\r\n").encode(encoding)), (0, 0, 1, 1))
