"""OBJ, STL, PLY, OFF, FBX, Collada and 3MF, as exporters really write them."""
import base64
import struct

import model_files as m
import numpy as np
import pytest
from model_files import SQUARE, WEDGE, WEDGE_FACES
from model_views import HALVES, assert_quarters, covered_columns, flat, preview, z_up
from scenes import assert_color, pixel_centres

FAR = [tuple(c + 4500000.25 for c in point) for point in WEDGE]
BOM = b"\xef\xbb\xbf"


@pytest.fixture(scope="module")
def wedge(daemon):
    picture = preview(daemon, m.obj()).image()
    assert (picture[..., 3] == 255).sum() > 500
    return picture


FACES_FIRST = ("ply\nformat ascii 1.0\nelement face 4\nproperty list uchar int vertex_indices\nelement vertex 4\n"
               "property float x\nproperty float y\nproperty float z\nend_header\n")
WEDGES = {
    "obj negative indices": m.obj(first=-4),
    "obj windows": BOM + m.obj().replace(b"\n", b"\r\n"),
    "obj old mac": m.obj().replace(b"\n", b"\r"),
    "obj untidy": b"# x\no a\n" + m.obj().replace(b" ", b" \t ").replace(b"\n", b" # note\n  ").rstrip(),
    "obj continued": m.obj().replace(b"f 1 ", b"f 1 \\\r\n"),
    "obj no leading zeros": m.obj().replace(b" 0.", b" ."),
    "obj capitals": m.obj().upper(),
    "obj utf-16": m.obj().decode().encode("utf-16"),
    "obj utf-16 big": b"\xfe\xff" + m.obj().decode().encode("utf-16-be"),
    "obj weights": m.obj([(*p, 2) for p in WEDGE]),
    "obj indices without lists": m.obj().replace(b"f 1 3 2", b"f 1/1/1 3/2/1 2/0/1"),
    "obj faces first": b"v 9 9 9\n" + m.obj([], first=2) + m.obj(faces=[]),
    "obj far": m.obj(FAR),
    "obj tiny": m.obj(np.multiply(WEDGE, 2.0 ** -20)),
    "obj wound both ways": m.obj(faces=[face[::-1] for face in WEDGE_FACES]),
    "stl binary": m.binary_stl(z_up(WEDGE)),
    "stl says solid": m.binary_stl(z_up(WEDGE), header=b"solid facet"),
    "stl wrong normals": m.binary_stl(z_up(WEDGE), normal=(float("nan"), 1, 0)),
    "stl padded": m.binary_stl(z_up(WEDGE)) + b"\0" * 70,
    "stl text": m.text_stl(z_up(WEDGE)),
    "stl capitals": BOM + m.text_stl(z_up(WEDGE)).upper().replace(b"\n", b"\r\n"),
    "stl two solids": m.text_stl(z_up(WEDGE), WEDGE_FACES[:2]) + m.text_stl(z_up(WEDGE), WEDGE_FACES[2:]),
    "stl loose words": m.text_stl(z_up(WEDGE)).replace(b"end", b"end ").replace(b"outer loop", b"outerloop"),
    "stl no loops": m.text_stl(z_up(WEDGE)).replace(b"endloop", b"").replace(b"outer loop", b""),
    "stl one line": m.text_stl(z_up(WEDGE)).replace(b"\n", b" "),
    "stl named vertex": m.text_stl(z_up(WEDGE)).replace(b"a part", b"vertex 1 facet"),
    "stl utf-16": m.text_stl(z_up(WEDGE)).decode().encode("utf-16"),
    "stl far": m.text_stl(z_up(FAR)),
    "ply text": m.ply(),
    "ply windows": BOM + m.ply().replace(b"\n", b"\r\n"),
    "ply longer lines": m.ply().replace(b"3 0 2 1", b"3 0 2 1 2 1 1"),
    "ply little": m.ply(order="<"),
    "ply big": m.ply(order=">"),
    "ply data begins with a line feed": m.ply([(struct.unpack("<f", b"\n\0\0\0")[0], 0, 0), *WEDGE[1:]], order="<"),
    "ply mixed line ends": m.ply(order="<").replace(b"end_header\n", b"end_header \r\n"),
    "ply comment about its end": m.ply(order="<").replace(b"plain", b"see end_header"),
    "ply faces first": FACES_FIRST.encode() + m.obj([], first=0).replace(b"f", b"3")
    + m.obj(faces=[]).replace(b"v", b""),
    "ply far": m.ply(FAR, order="<", real="double"),
    "off": m.off(),
    "off counts joined": m.off(keyword="OFF"),
    "off comments": BOM + m.off(keyword="# a\nOFF\n\n# b\n").replace(b"\n", b"\r\n"),
    "off far": m.off(FAR),
    "fbx": m.fbx(),
    "fbx z up": m.fbx(z_up(WEDGE), up_axis=2),
    "fbx windows": BOM + m.fbx().replace(b"\n", b"\r\n"),
    "collada": m.collada(),
    "collada z up": BOM + m.collada(z_up(WEDGE), up="Z_UP"),
    "collada utf-16": m.collada().decode().encode("utf-16"),
    "collada blanks": b"\n" + m.collada().replace(b"<p>", b"<p>\n ").replace(b'"#', b'" #') + b"\0",
    "collada unescaped": m.collada().replace(b"<asset>", b"<asset><title>R&D &amp; caf\xe9</title>"),
    "collada commas": m.collada().replace(b"0.", b"0,"),
    "3mf": m.threemf(m.threemf_object(z_up(WEDGE))),
    "3mf in two parts": m.threemf(
        '<object id="1"><components><component p:path="/3D/a%20b.model" objectid="1" '
        'transform="1 0 0 0 0 1 0 -1 0 7 8 9"/></components></object>',
        members={"3D/a b.model": m.threemf_part(m.threemf_object())}),
}


@pytest.mark.parametrize("case", WEDGES)
def test_every_spelling_is_known_by_content_and_gives_one_picture(daemon, wedge, case):
    reply = preview(daemon, WEDGES[case])
    assert (np.abs(reply.image() - wedge).max(axis=-1) > 4).sum() <= 6
    assert not reply.warnings()


@pytest.mark.parametrize("content, query", [
    (m.binary_stl(z_up(WEDGE), count=0), "name=A.STL"),
    (m.off(keyword=""), "name=a.off"),
    (m.binary_stl(), "up=y"),
    (m.collada(up="Z_UP"), "up=y"),
], ids=["stl with no count", "off with no keyword", "stl up", "collada up"])
def test_options_settle_what_the_content_does_not(daemon, wedge, content, query):
    assert (np.abs(preview(daemon, content, query).image() - wedge).max(axis=-1) > 4).sum() <= 6


ORANGE = (255, 132, 0)
WITH_MATERIAL = b"mtllib a.mtl\nusemtl wall\n" + m.obj(SQUARE, HALVES)
COLORED = {
    "obj vertices": m.obj([(*p, 1, 132 / 255, 0) for p in SQUARE], HALVES),
    "obj to 255": m.obj([(*p, *ORANGE) for p in SQUARE], HALVES),
    "obj with alpha": m.obj([(*p, 1, 132 / 255, 0, 0.5) for p in SQUARE], HALVES),
    "obj polypaint": m.obj(SQUARE, []) + b"#MRGB 00ff8400\n#MRGB " + b"ffff8400" * 3 + b"\n" + m.obj([], HALVES),
    "ply of splats": m.ply(SQUARE, HALVES, vertex_color=(1.7725, 0.0626, -1.7725))
    .replace(b"uchar red", b"float f_dc_0").replace(b"uchar green", b"float f_dc_1")
    .replace(b"uchar blue", b"float f_dc_2"),
    "stl materialise whole": m.binary_stl(z_up(SQUARE), HALVES, b"COLOR=\xff\x84\0\xff", attribute=0x8000),
    "ply vertices": m.ply(SQUARE, HALVES, "<", vertex_color=ORANGE),
    "ply faces": m.ply(SQUARE, HALVES, face_color=ORANGE, vertex_color=(192, 192, 192)),
    "off vertices": m.off([(*p, *ORANGE, 255) for p in SQUARE], HALVES, "COFF\n"),
    "off faces": m.off(SQUARE, HALVES, face_suffix=f"1 {132 / 255} 0"),
    "stl viscam": m.binary_stl(z_up(SQUARE), HALVES, attribute=0x8000 | 31 << 10 | 16 << 5),
    "stl materialise": m.binary_stl(z_up(SQUARE), HALVES, b"COLOR=\xff\xff\xff\xff", attribute=31 | 16 << 5),
    "3mf object": m.threemf('<basematerials id="2"><base displaycolor="#000000"/><base displaycolor="#FF8400FF"/>'
                            "</basematerials>" + m.threemf_object(z_up(SQUARE), HALVES, 'pid="2" pindex="1"')),
    "3mf triangles": m.threemf('<m:colorgroup id="2"><m:color color="#ff8400"/></m:colorgroup>'
                               + m.threemf_object(z_up(SQUARE), HALVES, "", lambda face: 'pid="2" p1="0"')),
}


@pytest.mark.parametrize("case", COLORED)
def test_colours_are_srgb(daemon, case):
    assert_color(flat(daemon, COLORED[case]).image(), np.divide(ORANGE, 255))


@pytest.mark.parametrize("lines, opacity", [("", 1), ("Tr 1", 1), ("Tr 0", 1), ("d 0.25", 0.25), ("Tr 0.75", 0.25),
                                            ("d 0.25\nTr 0.25", 0.25)])
def test_mtl_opacity(daemon, lines, opacity):
    library = f"newmtl wall\nKd 1 0.5 0\n{lines}\n".encode()
    picture = flat(daemon, WITH_MATERIAL, {"a.mtl": library}, settings={"color_space": "gamma"}).image()
    assert_color(picture, np.multiply((1, 0.5, 0), opacity))


@pytest.mark.parametrize("library, written, sent", [
    ("a.mtl", "t.png", "t.png"),
    ("my walls.mtl", "my t.png", "my t.png"),
    ("a.mtl", "C:\\Users\\me\\T.PNG", "t.png"),
    ("a.mtl", "-blendu on -s 1 1 1 -mm 0 1 2 t.png", "2 t.png"),
    ("a.mtl", '"my t.png"', "my t.png"),
    ("walls/a.mtl", "t.png", "walls/t.png"),
])
def test_mtl_texture_names(daemon, library, written, sent):
    text = BOM + f"newmtl my wall\r\n\tKd 0.64 0.64 0.64\r\n\tmap_Kd {written} ".encode()
    assert_quarters(flat(daemon, m.textured_obj(library, "my wall"), {library: text, sent: m.quarters_png()}))


def test_mtl_map_options_move_the_texture(daemon):
    sides = {"a.mtl": b"newmtl wall\nmap_Kd -s 0.5 0.5 1 -o 0.5 0 0 t.png", "t.png": m.quarters_png()}
    assert_color(flat(daemon, m.textured_obj(), sides).image()[10::20, 10::20], (1, 1, 0))


def test_several_libraries_and_a_renamed_one(daemon):
    sides = {"a.mtl": b"newmtl other\n", "b.mtl": b"newmtl wall\nmap_Kd t.png", "t.png": m.quarters_png()}
    assert_quarters(flat(daemon, m.textured_obj("a.mtl b.mtl"), sides))
    del sides["a.mtl"]
    assert_quarters(flat(daemon, m.textured_obj("old.mtl"), sides, "b.obj"))


def test_textures_of_the_other_formats(daemon):
    png = m.quarters_png()
    assert_quarters(flat(daemon, m.ply(SQUARE, [(0, 1, 2, 3)], "<", texture="my t.png"), {"my t.png": png}))
    assert_quarters(flat(daemon, m.fbx(SQUARE, [(0, 1, 2, 3)], embedded=base64.b64encode(png).decode())))
    uvs = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in m.SQUARE_UVS)
    square = m.threemf_object(z_up(SQUARE), HALVES, "", lambda face: 'pid="3" p1="%d" p2="%d" p3="%d"' % face)
    assert_quarters(flat(daemon, m.threemf(
        f'<m:texture2d id="2" path="/3D/T.png"/><m:texture2dgroup id="3" texid="2">{uvs}</m:texture2dgroup>{square}',
        members={"3D/t.png": png})))


@pytest.mark.parametrize("sides, named", [
    ({}, "a.mtl"),
    ({"a.mtl": b"newmtl other\n"}, "wall"),
    ({"a.mtl": b"newmtl wall\nmap_Kd gone.png\n"}, "gone.png"),
    ({"a.mtl": b"newmtl wall\nmap_Kd deep.exr\n", "deep.exr": b"v/1\1"}, "deep.exr"),
])
def test_what_is_left_out_is_named(daemon, sides, named):
    reply = flat(daemon, m.textured_obj(), sides)
    assert reply.image()[..., :3].min() > 100
    assert [named in warning for warning in reply.warnings()] == [True]


def test_a_file_outside_the_request_is_not_read(daemon, tmp_path):
    (tmp_path / "outside.mtl").write_text("newmtl wall\nKd 1 0 0\n")
    reply = flat(daemon, m.textured_obj(tmp_path / "outside.mtl"))
    assert reply.image()[20, 20, 1] > 100 and "outside.mtl" in reply.warnings()[0]


@pytest.mark.parametrize("write", [m.obj, m.ply, m.off, m.collada_polygons])
def test_concave_faces_keep_their_notch(daemon, write):
    corners = [(1, 0, 0), (0, 0, 0), (0, 1, 0), (-1, 1, 0), (-1, 0, 0), (-1, -1, 0), (0, -1, 0), (1, -1, 0)]
    x, y, _ = np.moveaxis(pixel_centres(), -1, 0)
    assert np.array_equal(flat(daemon, write(corners, [range(8)])).image()[..., 0] > 0, (x < 0) | (y < 0))


@pytest.mark.parametrize("content", [
    m.obj([(0.025, 0.025, 0, 1, 0, 0), (0.525, 0.525, 0, 1, 0, 0)], []),
    m.ply([(0.025, 0.025, 0), (float("nan"),) * 3, (0.525, 0.525, 0)], [], "<", vertex_color=(255, 0, 0)),
], ids=["obj", "ply"])
def test_point_clouds(daemon, content):
    picture = flat(daemon, content).image()
    assert_color(picture[[19, 9], [20, 30]], (1, 0, 0))
    assert (picture[..., 0] > 0).sum() < 40


def test_fbx_comes_out_in_metres(daemon):
    assert covered_columns(flat(daemon, m.fbx(np.multiply(SQUARE, 50), HALVES, centimetres=1))) == [10, 29]


def test_a_skin_follows_its_bone_at_rest_and_in_motion(daemon):
    model = m.skinned_collada(np.multiply(SQUARE, 0.25), HALVES, rest_x=-0.5, final_x=1)
    assert covered_columns(flat(daemon, model)) == [5, 14]
    assert covered_columns(flat(daemon, model, settings={"time": 1}, animation=0)) == [25, 34]


BROKEN = {
    "short.stl": (m.binary_stl()[:-20], "3 of its 4 facets"),
    "count.stl": (m.binary_stl(count=4_000_000_000), "4 of its 4000000000 facets"),
    "cut.stl": (m.text_stl()[:-60], "ends early"),
    "nan.stl": (m.binary_stl([(float("nan"), 0, 0), *WEDGE[1:]]), "finite"),
    "short.ply": (m.ply(order="<")[:-3], "ends early"),
    "count.ply": (m.ply().replace(b"vertex 4", b"vertex 4000000000"), "ends early"),
    "index.ply": (m.ply(faces=[(0, 1, 9)]), "vertex 9"),
    "index.off": (m.off(faces=[(0, 1, -1)]), "vertex -1"),
    "index.obj": (m.obj(faces=[(0, 1, 9)]), "index"),
    "comma.obj": (m.obj().replace(b".", b","), "comma"),
    "vertex.obj": (m.obj() + b"v 1 2", "cut short"),
    "face.obj": (m.obj() + b"f 1 2", "cut short"),
    "corner.obj": (m.textured_obj()[:-2], "cut short"),
    "counted.obj": (b"# Faces: 5\n" + m.obj().rstrip(), "4 of the 5 faces"),
    "word.obj": (b"v 1 x 3\n" + m.obj(), "v 1 x 3"),
    "spaces.obj": ("v\u00a01 2 3\n".encode() + m.obj(), "plain spaces"),
    "zeros.obj": (m.obj().replace(b"f 1 2", bytes(5)), "zero byte"),
    "nurbs.obj": (m.obj(faces=[]) + b"cstype bspline\nsurf 0 1 0 1 1 2 3 4\n", "NURBS"),
    "nurbs.dae": (m.collada().replace(b"mesh>", b"spline>"), "NURBS"),
    "loop.dae": (m.collada(nodes='<node id="n"><instance_node url="#n"/></node>'), "themselves"),
    "empty.obj": (b"# nothing\n", "no geometry"),
    "cut.fbx": (m.fbx()[:300], "FBX"),
    "cut.dae": (m.collada()[:400], "Collada"),
    "cut.3mf": (m.threemf(m.threemf_object())[:-30], "zip"),
    "loop.3mf": (m.threemf('<object id="1"><components><component objectid="1"/></components></object>'), "themselves"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(daemon, name):
    content, cause = BROKEN[name]
    reply = preview(daemon, content, f"name={name}")
    assert reply.status == 422 and cause in reply.json()["detail"], reply.body[:300]


@pytest.mark.parametrize("content, cause", [
    (m.obj([(0, 0, 0), (1, 1, 1), (3, 3, 3)], [(0, 1, 2)]), "no area"),
    (m.collada(nodes='<node><scale>0 0 1</scale><instance_geometry url="#g"/></node>'), "scale of 0"),
    (m.obj(faces=[])[:-2], "cut short"),
    (m.text_stl().replace(b"endsolid a part", b""), "cut short"),
], ids=range(4))
def test_a_doubtful_picture_names_its_cause(daemon, content, cause):
    assert [cause in warning for warning in preview(daemon, content).warnings()] == [True]


def test_ply_edges_are_lines(daemon):
    content = m.ply([(-0.5, -0.025, 0), (0.5, -0.025, 0)], [(1,)], face_color=(255, 0, 0)).replace(b"face", b"edge")
    content = content.replace(b"list uchar int vertex_indices", b"int vertex1\nproperty int vertex2")
    reply = flat(daemon, content.replace(b"\n1 1 255", b"\n0 1 255"))
    assert_color(reply.image()[20, 10:30], (1, 0, 0))
    assert (reply.image()[..., 0] > 0).sum() < 60


def test_a_garbled_ply_declaration_is_refused_rather_than_skipped(daemon):
    text = (
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty\u00a0list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
    )
    reply = daemon.post("/v1/preview", text.encode())
    assert reply.status == 422 and "no-break space" in reply.json()["detail"]
