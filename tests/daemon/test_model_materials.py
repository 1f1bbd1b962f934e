"""MTL's statements, and the maps that every imported format shares."""
import model_files as m
import numpy as np
import pytest
from model_files import SQUARE
from model_views import HALVES, assert_quarters, flat, png
from scenes import assert_color, directional, srgb_encode

GAMMA = {"color_space": "gamma"}
RED, GREEN = (1, 0, 0), (0, 1, 0)


def with_library(daemon, statements, images=None, model=None, header="", **keys):
    sides = {"a.mtl": f"{header}newmtl wall\n{statements}\n".encode()}
    sides |= {name: png(rows) for name, rows in (images or {}).items() if name in statements}
    return flat(daemon, model or m.textured_obj(), sides, **keys)


@pytest.mark.parametrize("statements, color", [
    ("Kd 0.5", (0.5, 0.5, 0.5)),
    ("KD .5 1 0 # note", (0.5, 1, 0)),
    ("Kd 0,5 1,0 0,0", (0.5, 1, 0)),
    ("Kd 0 1 0\nKd spectral a.rfl\nd -halo 1\nTf xyz 1 1 1\ndecal a.png\nNs\nillum x\nmap_Kd", GREEN),
])
def test_mtl_colours(daemon, statements, color):
    reply = with_library(daemon, statements)
    assert_color(reply.image(), color)
    assert not reply.warnings()


def test_any_name_is_a_materials(daemon):
    for name in ("DefaultMaterial", "a # b", "\u00e4"):
        library = f"newmtl {name}\nKd 1 0 0\n".encode("utf-16")
        assert_color(flat(daemon, m.textured_obj(material=name), {"a.mtl": library}).image(), RED)


def test_many_materials_in_any_order(daemon):
    count = 400
    points = [(2 * (i % 20 + dx) / 20 - 1, 1 - 2 * (i // 20 + dy) / 20, 0) for i in range(count)
              for dx, dy in m.SQUARE_UVS]
    faces = "".join(f"g g{i % 7}\nusemtl m{i}\nf {m.words(4 * i + 1 + k for k in half)}\n"
                    for half in HALVES for i in range(count))
    library = "".join(f"newmtl m{i}\nKd {i % 20 / 20} {i // 20 / 20} 0\n" for i in range(count))
    picture = flat(daemon, b"mtllib a.mtl\n" + m.obj(points, []) + faces.encode(), {"a.mtl": library.encode()}).image()
    assert_color(picture[::2, ::2], [[(x / 20, y / 20, 0) for x in range(20)] for y in range(20)])


def test_vertices_without_a_colour_keep_the_materials(daemon):
    model = m.obj([(*p, *RED) for p in SQUARE] + SQUARE, [(0, 1, 2), (4, 6, 7)])
    picture = with_library(daemon, "Kd 1 1 0", model=b"mtllib a.mtl\nusemtl wall\n" + model).image()
    assert_color(picture[[30, 10], [30, 10]], [RED, (1, 1, 0)])


def test_a_percent_encoded_part_is_found_and_counts_as_used(daemon):
    sides = {"a.mtl": b"newmtl wall\nmap_Kd \xc3\x84 b.png", "%C3%A4%20b.png": m.quarters_png()}
    assert_quarters(flat(daemon, m.textured_obj(), sides))


def test_a_missing_texture_leaves_the_colour(daemon):
    assert_color(with_library(daemon, "Kd 0.4 0.4 0.4\nmap_Kd gone.png").image(), (0.4, 0.4, 0.4))
    scan = m.ply(SQUARE, [(0, 1, 2, 3)], vertex_color=(255, 0, 0), texture="t.png")
    assert_color(flat(daemon, scan).image(), RED)
    assert_quarters(flat(daemon, scan, {"t.png": m.quarters_png()}))


@pytest.mark.parametrize("written, sent", [("GR\u00dcN.png", "gr\u00fcn.png"), ("gr\u00fcn.png", "gru\u0308n.png"),
                                           ("\u0414\u0423\u0411/E\u0301.PNG", "\u0434\u0443\u0431/\u00e9.png")])
def test_side_files_in_any_case_or_unicode_form(daemon, tmp_path, written, sent):
    files = {"a.mtl": f"newmtl wall\nmap_Kd {written} # note".encode(), sent: m.quarters_png()}
    assert_quarters(flat(daemon, m.textured_obj(), files))
    for name, content in (files | {"a.obj": m.textured_obj()}).items():
        (daemon.library / tmp_path.name / name).parent.mkdir(exist_ok=True)
        (daemon.library / tmp_path.name / name).write_bytes(content)
    assert not daemon.post(f"/v1/preview?width=8&height=8&name={tmp_path.name}/a.obj").warnings()


@pytest.mark.parametrize("statement, texels, opacities", [
    ("map_d a.png", [0, 1], (0, 1)),
    ("map_d a.png", [0.2, 0.6], (0.2, 0.6)),
    ("map_d a.png\nd 0.5", [0.2, 1], (0.1, 0.5)),
    ("map_d a.png", [(0, 0, 0, 1), (1, 1, 1, 0.4)], (1, 0.4)),
    ("map_d -imfchan r a.png", [RED, GREEN], (1, 0)),
    ("map_d -o 0.5 0 a.png", [0, 1], (1, 0)),
])
@pytest.mark.parametrize("color", ["Kd 0 1 0", "map_Kd green.png"])
def test_an_opacity_map_of_its_own(daemon, color, statement, texels, opacities):
    images = {"a.png": np.repeat([texels], 8, 1), "green.png": [[GREEN]]}
    reply = with_library(daemon, f"{color}\n{statement}", images, settings=GAMMA)
    assert_color(reply.image()[20, 10::20], np.outer(opacities, GREEN))
    assert not reply.warnings()


@pytest.mark.parametrize("texel, shown", [((0, 1, 0, 0.4), (0, 0.4, 0)), ((0, 0.4, 0), (0, 0.4, 0))])
def test_the_colour_maps_alpha_blends(daemon, texel, shown):
    reply = with_library(daemon, "map_Kd t.png\nmap_d t.png", {"t.png": [[texel]]}, settings=GAMMA)
    assert_color(reply.image(), shown)


@pytest.mark.parametrize("header, maps", [
    ("", "map_Pr 4.png\nmap_Pm 8.png"),
    ("", "map_Ns 6.png\nPm 0.8"),
    ("", "map_Pr -imfchan g both.png\nmap_Pm -imfchan b both.png"),
    ("# Blender MTL File\n", "map_Ns 4.png\nrefl 8.png"),
])
def test_roughness_and_metalness_maps_act_as_their_numbers(daemon, header, maps):
    images = {f"{n}.png": [[n / 10]] for n in (4, 6, 8)} | {"both.png": [[(0, 0.4, 0.8)]]}

    def lit(statements):
        return with_library(daemon, f"Kd 1 0.5 0\n{statements}", images, header=header, settings={"ambient": "#000"},
                            lights=[directional((0.5, 0, -1), intensity=0.3)]).image()[20, 20]

    assert np.abs(lit(maps) - lit("Pr 0.4\nPm 0.8")).max() <= 1 < np.abs(lit(maps) - lit("")).max()


@pytest.mark.parametrize("texels, scale", [([np.linspace(1, 0, 52)], 73.6), ([[(0.8, 0.5, 0.9)]], 1)],
                         ids=["heights", "normals"])
def test_a_bump_map_holds_heights_or_normals(daemon, texels, scale):
    """Both lean 0.6 to the right, where a light from that side grazes the square."""
    reply = with_library(daemon, f"Kd 1 1 1\nKs 0 0 0\nbump -bm {scale} b.png", {"b.png": texels},
                         settings={"ambient": "#000"}, lights=[directional((-1, 0, 0))])
    assert_color(reply.image()[20, 20], srgb_encode([0.6] * 3), steps=4)
