"""/v1/preview: finding the model, and turning options into a scene."""
import io
import json
import struct

import numpy as np
import pytest
from harness import multipart
from PIL import Image
from scenes import assert_color

CORNERS = struct.pack("<12f", -1, -2, 0, 1, -2, 0, -1, 2, 0, 1, 2, 0)
SIDE_FILES = {"card.bin": CORNERS + struct.pack("<8f", 0, 1, 1, 1, 0, 0, 1, 0) + struct.pack("<2f", 0, 1)}
FRONT = "width=48&height=48&yaw=0&pitch=0&tonemap=none"


def card(**more):
    """An unlit green card in XY, twice as tall as it is wide, that slides right; its other variant is red."""
    def unlit(*color):
        return {"doubleSided": True, "extensions": {"KHR_materials_unlit": {}},
                "pbrMetallicRoughness": {"baseColorFactor": [*color, 1]}}

    def accessor(offset, count, kind):
        return {"bufferView": 0, "byteOffset": offset, "count": count, "type": kind, "componentType": 5126}

    mapping = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    return json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0,
                                    "extensions": mapping}]}],
        "materials": [unlit(0, 1, 0), unlit(1, 0, 0)],
        "accessors": [accessor(0, 4, "VEC3"), accessor(48, 4, "VEC2"), accessor(80, 2, "SCALAR"),
                      accessor(0, 2, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 88}], "buffers": [{"uri": "data/card.bin", "byteLength": 88}],
        "animations": [{"name": "slide", "samplers": [{"input": 2, "output": 3}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "red"}]}}} | more).encode()


def preview(daemon, query="", files=None):
    return daemon.post("/v1/preview?" + query, *multipart(files or SIDE_FILES | {"card.gltf": card()}))


def extent(image):
    """The left, top, width and height of what is not transparent."""
    rows, columns = np.nonzero(image[..., 3])
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def refusal(reply):
    assert reply.status == 422 and "pointer" not in reply.json(), reply.body[:300]
    return reply.json()["detail"]


def test_defaults(daemon):
    reply = preview(daemon)
    image = reply.image()
    assert image.shape == (512, 512, 4) and not reply.warnings()
    assert image[0, 0, 3] == 0 and image[256, 256, 3] == 255 and len(np.unique(image[..., 3])) > 2
    assert 380 < extent(image)[3] < 512
    assert (image == preview(daemon, "tonemap=neutral&samples=4&background=transparent").image()).all()


@pytest.mark.parametrize("color", ["336699", "%23336699", "369", "336699FF"])
def test_a_color_needs_no_hash(daemon, color):
    assert_color(preview(daemon, f"{FRONT}&background={color}").image()[0, 0], [0.2, 0.4, 0.6, 1], 0)


def test_the_view_follows_its_options(daemon):
    left, top, width, height = extent(preview(daemon, FRONT).image())
    assert abs(height - 2 * width) <= 3 and abs(2 * left + width - 48) <= 1 and abs(2 * top + height - 48) <= 1
    assert abs(extent(preview(daemon, FRONT + "&zoom=0.5").image())[3] - height / 2) <= 2
    _, _, width, height = extent(preview(daemon, FRONT + "&up=+x").image())
    assert abs(width - 2 * height) <= 3
    _, _, width, height = extent(preview(daemon, FRONT.replace("yaw=0", "yaw=75")).image())
    assert height > 4 * width


def test_the_look_follows_its_options(daemon):
    assert_color(preview(daemon, FRONT).image()[24, 24], [0, 1, 0])
    assert_color(preview(daemon, FRONT + "&variant=red").image()[24, 24], [1, 0, 0])
    assert_color(preview(daemon, FRONT + "&exposure=0.214").image()[24, 24], [0, 0.5, 0])
    assert len(preview(daemon, FRONT + "&format=rgba").body) == 48 * 48 * 4
    plain, shadowed = (preview(daemon, "width=64&height=64" + more).image() for more in ("&shadow=false", "&shadow"))
    assert ((shadowed[..., 3] > 0) & (shadowed[..., 1] < 50)).any()
    assert not ((plain[..., 3] > 0) & (plain[..., 1] < 50)).any()


@pytest.mark.parametrize("camera", ["", "=true", "=0", "=close"])
def test_the_files_own_camera(daemon, camera):
    lens = {"name": "close", "type": "orthographic", "orthographic": {"xmag": 4, "ymag": 4, "znear": 1, "zfar": 9}}
    model = card(cameras=[lens], nodes=[{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [1, 0, 5]}])
    image = preview(daemon, f"width=48&height=48&camera{camera}", SIDE_FILES | {"card.gltf": model}).image()
    assert extent(image) == (12, 12, 12, 24)


@pytest.mark.parametrize("animation", ["slide", "0"])
def test_frames_play_a_named_animation(daemon, animation):
    frames = np.split(preview(daemon, f"{FRONT}&frames=3&columns=1&animation={animation}").image(), 3)
    lefts, _, widths, _ = zip(*map(extent, frames))
    assert lefts[0] < lefts[1] < lefts[2] and np.ptp(widths) <= 1


def test_frames_otherwise_go_round(daemon):
    animation = Image.open(io.BytesIO(preview(daemon, FRONT + "&frames=6&layout=animated&fps=10").body))
    assert (animation.n_frames, animation.info["duration"]) == (6, 100)
    front = extent(np.asarray(animation))[2]
    animation.seek(1)
    assert extent(np.asarray(animation))[2] < 0.7 * front


@pytest.mark.parametrize("query, words", [
    ("widht=9", 'did you mean "width"'), ("qqq=1", "the options are width, height"), ("width=9&width=9", "twice"),
    ("width=wide", '"width" must be a number'), ("width=", '"width"'), ("width=0", '"width"'), ("yaw=nan", '"yaw"'),
    ("height=1.5", '"height"'), ("samples=3", '"samples"'), ("background=", "%23"), ("background=12", '"background"'),
    ("tonemap=acse", "aces"), ("up=w", '"up"'), ("shadow=maybe", "true or false"), ("variant=%ff", "UTF-8"),
    ("fps=10", '"frames"'), ("frames=100000", "max_frames"), ("width=16384&height=16384", "max_pixels"),
    ("animation=slid", "slide"), ("variant=blue", "red"), ("environment=absent.hdr", "absent.hdr")])
def test_a_bad_option_is_named(daemon, query, words):
    assert words in refusal(preview(daemon, query))


def test_the_model_must_be_clear(daemon):
    two = SIDE_FILES | {"one.gltf": card(), "two.gltf": card(meshes=[], nodes=[{}])}
    assert all(name in refusal(preview(daemon, "", two)) for name in ("one.gltf", "two.gltf"))
    assert_color(preview(daemon, FRONT + "&name=one.gltf", two).image()[24, 24], [0, 1, 0])
    assert "three.gltf" in refusal(preview(daemon, "name=three.gltf", two))
    assert "none of the parts" in refusal(preview(daemon, "", {"a.txt": b"a", "b.txt": b"b"}))
    assert "empty" in refusal(daemon.post("/v1/preview", b""))
    assert "card.bin" in refusal(daemon.post("/v1/preview", card()))


def test_a_name_alone_previews_a_library_file(daemon):
    (daemon.library / "cards/data").mkdir(parents=True)
    (daemon.library / "cards/card.gltf").write_bytes(card())
    (daemon.library / "cards/data/CARD.BIN").write_bytes(SIDE_FILES["card.bin"])
    reply = daemon.post(f"/v1/preview?{FRONT}&name=cards/card.gltf", b"")
    assert (reply.image() == preview(daemon, FRONT).image()).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_texture_is_reduced_in_place(daemon, kind):
    texture, file = Image.new("RGB", (4100, 1030), "blue"), io.BytesIO()
    texture.paste("yellow", (0, 0, 2050, 515))
    texture.save(file, kind)
    material = {"extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    model = card(materials=[material] * 2, textures=[{"source": 0}], images=[{"uri": "large"}])
    image = preview(daemon, FRONT, SIDE_FILES | {"card.gltf": model, "large": file.getvalue()}).image()
    assert_color(image[14, 19], [1, 1, 0], 8)
    assert_color(image[[14, 34], [29, 19]], [0, 0, 1], 8)


@pytest.mark.parametrize("query, option", [
    ("lights", "lights"), ("time=1", "time"), ("buffer=id&exposure=2", "exposure"), ("buffer=depth&shadow", "shadow"),
    ("skybox&background=red", "background"), ("environment=studio", "environment"),
    ("format=rgba&compression=small", "compression"), ("frames=2&fps=5", "fps"), ("frames=2&duration=1", "duration"),
    ("color=red", "color"), ("occlusion", "occlusion"), ("point_size=3", "point_size"),
    ("buffer=id&wireframe", "wireframe"), ("projection=orthographic&fov=20", "fov"),
    ("environment_rotation=9", "environment_rotation"),
    ("frames=2&layout=animated&columns=1", "columns"), ("animation=0&time=1&shadow&frames=2&columns=1", None)])
def test_an_option_with_no_effect_is_named(daemon, query, option):
    warnings = preview(daemon, "width=8&height=8&" + query).warnings()
    assert {text.split(" has no effect")[0] for text in warnings} == ({f'the option "{option}"'} if option else set())


def test_an_unused_part_is_named_whether_or_not_the_model_is_cached(daemon):
    files = SIDE_FILES | {"card.gltf": card(extras="spare"), "spare.png": b"?"}
    for _ in range(2):
        assert preview(daemon, FRONT, files).warnings() == ['the part "spare.png" was not used']


@pytest.mark.parametrize("amount, alpha", [("1", 255), ("0.8", 204), ("true", 84)])
def test_a_shadow_has_the_opacity_that_is_asked(daemon, amount, alpha):
    slab = b"v -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nv 0 0 0\nf 4 3 2 1\nf 1 2 5\n"
    image = preview(daemon, f"width=64&height=64&samples=1&shadow={amount}", {"slab.obj": slab}).image()
    alphas = image[image[..., :3].max(axis=-1) == 0][:, 3]
    assert np.bincount(alphas[alphas > 0]).argmax() == alpha


def test_a_point_cloud_covers_as_much_at_any_size(daemon):
    grid = "".join(f"v {x} {y} 0\n" for x in range(64) for y in range(64)).encode()
    for side in (200, 800):
        image = preview(daemon, f"width={side}&height={side}&yaw=0&pitch=0", {"grid.obj": grid}).image()
        middle = image[side // 4:-side // 4, side // 4:-side // 4, 3]
        assert middle.mean() / 255 == pytest.approx((63 / 64)**2, abs=0.06)
