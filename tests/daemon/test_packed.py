"""ZIP archives and gzip stand for what they hold, within the limits."""
import gzip
import io
import json
import struct
import zipfile
import zlib

import model_files as m
import pytest
from command import picture, rasterd
from harness import Daemon, multipart
from model_views import assert_quarters, assert_refused, flat, png, preview
from packed_files import TEXTURED, as_zip64, zipped
from scenes import assert_color, flat_view, paint, wall

GZIP = {"Content-Encoding": "gzip"}
STL, OTHER_STL = m.binary_stl(), m.binary_stl(faces=m.WEDGE_FACES[1:3])
RED, GREEN = png([[[1, 0, 0]]]), png([[[0, 1, 0]]])


def lit(model):
    return flat_view([{"model": model}], settings={"color_space": "linear", "ambient": "#fff"})


def textured(name):
    return flat_view([wall(paint("Unlit", _MainTex=name))])


def assert_same(reply, wanted):
    assert (reply.image() == wanted.image()).all() and not reply.warnings()


def assert_too_large(reply, setting):
    assert reply.status == 413 and setting in reply.json()["detail"], reply.body


def test_an_archive_is_its_model_with_the_side_files(daemon):
    litter = {"__MACOSX/._a.obj": b"\0\5", ".b.stl": STL, ".git/c.stl": STL, "maps/": b"", "readme.txt": b"v 1"}
    link = zipfile.ZipInfo("link.obj")
    link.create_system, link.external_attr = 3, 0o120777 << 16
    for archive in (zipped(TEXTURED | litter, "My Modèl/"), zipped(TEXTURED | {link: b"a.obj"}),
                    zipped(TEXTURED, "./", zipfile.ZIP_STORED), gzip.compress(zipped(TEXTURED)),
                    zipped({name.replace("/", "\\").upper(): data for name, data in TEXTURED.items()}, "top\\")):
        assert_quarters(flat(daemon, archive))
    plain = daemon.post("/v1/preview?width=64&height=64", *multipart(TEXTURED))
    for query in "", "name=upload.zip", "name=a.obj", "name=top/a.obj":
        assert_same(preview(daemon, zipped(TEXTURED, "top/"), query), plain)
    side = zipped({name: TEXTURED[name] for name in ("a.mtl", "maps/t.png")})
    for parts in {"all.zip": zipped(TEXTURED)}, {"a.obj": TEXTURED["a.obj"], "side.zip": side}:
        assert_same(daemon.post("/v1/preview?width=64&height=64", *multipart(parts)), plain)


@pytest.mark.parametrize("stored, named", [("tè.png".encode("cp437"), "tè.png".encode()), ("tè.png".encode(),) * 2,
                                           ("木.png".encode("gbk"),) * 2], ids=["cp437", "unflagged", "code page"])
def test_names_without_the_unicode_flag(daemon, stored, named):
    mark = "x" * len(stored)
    files = {"a.obj": TEXTURED["a.obj"], "a.mtl": b"newmtl wall\nmap_Kd " + named, mark: m.quarters_png()}
    assert_quarters(flat(daemon, zipped(files).replace(mark.encode(), stored)))


def test_the_unicode_path_field_gives_the_name(daemon):
    entry, name = zipfile.ZipInfo("_.png"), "木.png".encode()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"_.png")) + name
    assert_color(daemon.post("/v1/render", *multipart({"p.zip": zipped({entry: RED})}, textured("木.png"))).image(),
                 [1, 0, 0])


def test_several_models_are_listed_and_one_can_be_named(daemon):
    archive = zipped({"one.stl": STL, "sub/two.stl": OTHER_STL})
    assert_refused(preview(daemon, archive), '"one.stl" and "sub/two.stl"')
    assert_refused(preview(daemon, archive, "name=three.stl"), "sub/two.stl")
    assert_refused(preview(daemon, zipped({f"part {i}.stl": STL for i in range(200)})), "more are models")
    assert_refused(preview(daemon, zipped({"a.blend": b"BLENDER"})), '"a.blend"')
    assert_refused(preview(daemon, zipped({})), "empty")
    (daemon.library / "two.zip").write_bytes(archive)
    ref = daemon.post("/v1/assets", archive).json()["ref"]
    assert_refused(preview(daemon, b"", "name=two.zip"), "sub/two.stl")
    for body, name in (archive, "two.stl"), (b"", "two.zip/sub/two.stl"), (b"", f"{ref}/sub/two.stl"):
        assert_same(preview(daemon, body, f"name={name}"), preview(daemon, OTHER_STL))


def test_a_model_is_found_by_content_in_a_package_or_in_an_inner_archive(daemon):
    package = m.threemf(m.threemf_object())
    assert_same(preview(daemon, zipped({"part": STL, "notes": b"hello"})), preview(daemon, STL))
    assert_same(preview(daemon, zipped({"a.3mf": package}, method=zipfile.ZIP_STORED)), preview(daemon, package))
    inner = zipped({name: TEXTURED[name] for name in ("a.obj", "a.mtl")})
    assert_quarters(flat(daemon, zipped({"source/a.zip": inner, "textures/t.png": m.quarters_png()})))
    assert_refused(preview(daemon, zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": inner})})})), "nest")


def test_each_model_takes_the_side_files_of_its_own_archive(daemon):
    parts = {"red.zip": zipped(TEXTURED | {"maps/t.png": RED}), "green.zip": zipped(TEXTURED | {"maps/t.png": GREEN})}
    for _ in "decoded", "cached":
        for name, color in ("red.zip", [1, 0, 0]), ("green.zip/a.obj", [0, 1, 0]):
            assert_color(daemon.post("/v1/render", *multipart(parts, lit(name))).image(), color)
    assert_refused(daemon.post("/v1/render", *multipart(parts, textured("maps/t.png"))), "either of two")
    reply = daemon.post("/v1/render", *multipart(parts | {"maps/t.png": GREEN}, textured("maps/t.png")))
    assert_color(reply.image(), [0, 1, 0])
    assert reply.warnings() == [f'the part "{name}" was not used' for name in parts]


def test_a_stored_archive_follows_changes_to_itself_and_beside_it(daemon):
    (daemon.library / "kit").mkdir()
    archive = daemon.library / "kit/a.zip"
    for image, color in (RED, [1, 0, 0]), (GREEN, [0, 1, 0]):
        archive.write_bytes(zipped(TEXTURED | {"maps/t.png": image}))
        assert_color(daemon.render(lit("kit/a.zip")), color)
    archive.write_bytes(zipped({name: TEXTURED[name] for name in ("a.obj", "a.mtl")}, "deep/"))
    assert "missing" in daemon.post("/v1/render", lit("kit/a.zip")).warnings()[0]
    (daemon.library / "kit/t.png").write_bytes(RED)
    assert_color(daemon.render(lit("kit/a.zip")), [1, 0, 0])


def test_a_scene_may_be_packed(daemon):
    scene = json.dumps(textured("../art/t.png")).encode()
    archive = zipped({"p/scenes/room.json": scene, "p/art/t.png": RED, "art/t.png": GREEN})
    plain = json.dumps(flat_view([wall(paint("Unlit", _Color="#f00"))])).encode()
    form, form_headers = multipart({"t.png.gz": gzip.compress(RED)}, textured("t.png"))
    for body, headers in ((archive, {}), (gzip.compress(plain), {}), (gzip.compress(plain), GZIP),
                          (zipped({"scene.json": plain, "meta.json": b"{}", "old/scene.json": b"{}"}), {}),
                          (gzip.compress(form), form_headers | GZIP)):
        assert_color(daemon.post("/v1/render", body, headers).image(), [1, 0, 0])
        job = daemon.post("/v1/jobs", body, headers).headers["Location"]
        assert_color(daemon.request("GET", job + "/result?wait=60").image(), [1, 0, 0])
    assert_refused(daemon.post("/v1/render", zipped({"a.json": plain, "b.json": plain})), '"b.json"')
    assert_refused(daemon.post("/v1/jobs", zipped({"a.stl": STL})), "no .json file")
    patient = gzip.compress(b'{"job": {"priority": "low"}, "objects": []}')
    assert daemon.post("/v1/jobs", patient).json()["priority"] == "low"


def test_gzip_from_anywhere(daemon):
    wanted, packed = preview(daemon, STL), gzip.compress(STL)
    (daemon.library / "wedge.stl.gz").write_bytes(packed)
    asset = daemon.post("/v1/assets", packed)
    assert daemon.request("GET", asset.headers["Location"]).body == packed
    assert daemon.post("/v1/assets", packed, GZIP).json()["size"] == len(STL)
    for name in "wedge.stl.gz", asset.json()["ref"]:
        assert_same(preview(daemon, b"", f"name={name}"), wanted)
    for body in packed, gzip.compress(STL[:200]) + gzip.compress(STL[200:]), packed + bytes(512):
        for headers in {}, GZIP:
            assert_same(daemon.post("/v1/preview?width=64&height=64", body, headers), wanted)
    parts = {f"{name}.gz": gzip.compress(content) for name, content in TEXTURED.items()}
    assert_quarters(daemon.post("/v1/render", *multipart(parts, lit("a.obj"))))


def test_damage_is_named(daemon):
    packed, stored = gzip.compress(STL), zipped({"a.stl": STL}, method=zipfile.ZIP_STORED)
    for body in packed[:-5], packed[:-8] + bytes(8), packed + b"more":
        assert_refused(preview(daemon, body), "gzip")
        assert daemon.post("/v1/preview", body, GZIP).status == 400
    assert daemon.post("/v1/preview", STL, {"Content-Encoding": "br"}).status == 400
    assert_refused(preview(daemon, stored[:-30]), "not a whole zip")
    assert_refused(preview(daemon, stored.replace(b"    ", b"   !", 1)), "damaged")
    assert_refused(preview(daemon, zipped({"a.stl": STL}, method=zipfile.ZIP_BZIP2)), "method 12")
    flags = stored.index(b"PK\1\2") + 8
    assert_refused(preview(daemon, stored[:flags] + b"\1" + stored[flags + 1:]), "password")
    for size in len(STL) - 50, len(STL) + 50:
        lying = zipped({"a.stl": STL}).replace(struct.pack("<I", len(STL)), struct.pack("<I", size))
        assert_refused(preview(daemon, lying), "damaged")


def test_what_is_unpacked_counts_against_the_limits():
    mib = bytes(1 << 20)
    with Daemon("--max-body-mib", 2, "--max-parts", 3, "--max-file-mib", 4) as daemon:
        endless = gzip.compress(mib) * 1000
        for route in "render", "preview", "inspect", "jobs":
            assert_too_large(daemon.post(f"/v1/{route}", endless), "max_body_mib")
        assert_too_large(daemon.post("/v1/assets", gzip.compress(mib * 3), GZIP), "max_body_mib")
        assert_too_large(preview(daemon, zipped({"a.stl": STL, "b": mib, "c": mib})), "max_body_mib")
        assert_too_large(daemon.post("/v1/preview", *multipart({name: gzip.compress(mib) for name in "abc"})),
                         "max_body_mib")
        assert_too_large(preview(daemon, zipped({name: STL for name in "abcd"})), "max_parts")
        assert preview(daemon, zipped({"a.stl": STL, "b": mib})).status == 200
        for content in endless, zipped({"a.stl": STL, "b": mib * 4}), zipped({"a.stl.gz": endless}):
            (daemon.library / "large").write_bytes(content)
            assert_refused(preview(daemon, b"", "name=large"), "max_file_mib")


def test_a_zip64_archive_and_one_that_was_streamed(daemon):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    for file in io.BytesIO(), Pipe():
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            with archive.open("a.stl", "w", force_zip64=True) as member:
                member.write(STL)
        assert_same(preview(daemon, file.getvalue()), preview(daemon, STL))


@pytest.mark.parametrize("content", [
    zipped(TEXTURED), zipped(TEXTURED | {"a.mtl": TEXTURED["a.mtl"] + b"#" * 9_000_000}),
    m.threemf(m.threemf_object(m.SQUARE, [(0, 1, 2)]))], ids=["obj", "large", "3mf"])
def test_sizes_and_offsets_may_be_in_zip64_fields(daemon, content):
    wide = as_zip64(content)
    assert wide[wide.rindex(b"PK\1\2"):][20:28] == b"\xff" * 8
    assert_same(preview(daemon, wide), preview(daemon, content))


def test_the_command_line_tells_packed_scenes_from_packed_models(tmp_path):
    scene = json.dumps(lit("a.obj")).encode()
    (tmp_path / "m.zip").write_bytes(zipped(TEXTURED | {"info.json": b"{}"}))
    inputs = {"s.zip": zipped(TEXTURED | {"scene.json": scene}, "top/"),
              "s.json.gz": gzip.compress(json.dumps(lit("m.zip")).encode())}
    for name, content in inputs.items():
        (tmp_path / name).write_bytes(content)
        assert_color(picture(rasterd("render", tmp_path / name, "-o", "-").stdout)[10::20, 10::20], m.QUARTERS / 255)
    assert picture(rasterd("render", tmp_path / "m.zip", "-o", "-", "--width", 24).stdout).shape == (512, 24, 4)
    assert json.loads(rasterd("inspect", "-", stdin=gzip.compress(STL)).stdout)["triangles"] == 4


def test_a_shader_may_be_packed_with_its_includes(daemon):
    shader = b"""Shader "Packed" { SubShader { Pass { CGPROGRAM
        #pragma vertex vert_img
        #pragma fragment frag
        #include "UnityCG.cginc"
        #include "../lib/tint.cginc"
        float4 frag(v2f_img i) : SV_Target { return TINT; }
        ENDCG } } }"""
    files = {"fx/a.shader": shader, "lib/tint.cginc": b"#define TINT float4(0, 1, 0, 1)"}
    whole = gzip.compress(shader.replace(b'#include "../lib/tint.cginc"', files["lib/tint.cginc"]))
    (daemon.library / "fx.zip").write_bytes(zipped(files))
    for query, *request in (("", zipped(files)), ("name=a.shader", zipped(files)), ("name=fx.zip", zipped(files)),
                            ("", whole), ("", *multipart({"fx.zip": zipped(files)})),
                            ("name=fx.zip/fx/a.shader", b""), ("", zipped(files | {"a.stl": STL}))):
        assert daemon.post(f"/v1/shaders/check?{query}", *request).json()["name"] == "Packed"
        red, green, _, _ = daemon.post(f"/v1/preview?width=32&height=32&{query}", *request).image()[17, 15]
        assert green > 200 and red < 60
    scene = json.dumps(flat_view([wall({"shader": "fx/a.shader"})])).encode()
    assert_color(daemon.post("/v1/render", zipped(files | {"scene.json": scene}, "top/")).image(), [0, 1, 0])
    assert_refused(daemon.post("/v1/shaders/check", zipped({"a.stl": STL})), "no .shader")
