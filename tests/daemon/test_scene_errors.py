"""A scene that is not valid is refused with the place and the cause."""
import pytest
from harness import Daemon

CUBE = {"mesh": "cube"}
TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0]
TEXEL = {"width": 1, "height": 1, "pixels": ["#fff"]}
UNLIT = {"program": "Unlit"}


def thing(**keys):
    return {"objects": [CUBE | keys]}


def material(**keys):
    return {"materials": {"m": keys}}


def shader(*passes, **keys):
    return {"shaders": {"S": ({"passes": list(passes)} if passes else {}) | keys}}


def texture(**keys):
    return {"textures": {"t": keys}}


def mesh(**keys):
    return {"meshes": {"m": {"positions": TRIANGLE} | keys}}


def refusal(daemon, sections):
    reply = daemon.post("/v1/render", {"objects": [CUBE]} | sections)
    assert reply.status == 422, reply.body[:300]
    return reply.json()


FAULTS = [
    ({"ligths": []}, "/ligths", 'did you mean "lights"'),
    ({"output": {"widht": 4}}, "/output/widht", 'did you mean "width"'),
    ({"output": {"zzzzzzzz": 4}}, "/output/zzzzzzzz", "width, height"),
    ({"output": []}, "/output", "must be an object, not an array"),
    ({"output": {"width": 0}}, "/output/width", "from 1 to 16384"),
    ({"output": {"width": 1.5}}, "/output/width", "whole number"),
    ({"output": {"width": "64"}}, "/output/width", "not a string"),
    ({"output": {"height": None}}, "/output/height", "not null"),
    ({"output": {"samples": 2}}, "/output/samples", "1, 4, 8"),
    ({"output": {"tonemap": "acess"}}, "/output/tonemap", 'did you mean "aces"'),
    ({"output": {"background": "#12345"}}, "/output/background", "colour"),
    ({"output": {"background": [255, 0, 0]}}, "/output/background/0", "1 is full"),
    ({"output": {"background": [0, 0, 0, 2]}}, "/output/background/3", "from 0 to 1"),
    ({"output": {"frames": {}}}, "/output/frames", '"count"'),
    ({"output": {"frames": {"count": 2, "duration": "animation"}}}, "/output/frames", "nothing to play"),
    ({"settings": {"queue_range": [3000, 2000]}}, "/settings/queue_range", "lower queue first"),
    ({"settings": {"fog": {"start": 5, "end": 5}}}, "/settings/fog/end", "beyond its start"),
    ({"settings": {"environment": "gone.hdr"}}, "/settings/environment", "gone.hdr"),
    ({"settings": {"fuse_passes": 1}}, "/settings/fuse_passes", "true or false"),
    ({"job": {"priority": "urgent"}}, "/job/priority", "low, normal, high"),
    ({"camera": {"position": [0, 0, 0]}}, "/camera/position", "must differ"),
    ({"camera": {"position": [0, 0, 1], "orbit": {}}}, "/camera/orbit", '"position"'),
    ({"camera": {"near": 2, "far": 1}}, "/camera/far", '"near"'),
    ({"camera": {"up": [0, 0, 0]}}, "/camera/up", "zero"),
    ({"camera": {"fov": 180}}, "/camera/fov", "179"),
    ({"camera": {"replacement": {"shader": "Unlt"}}}, "/camera/replacement/shader", '"Unlit"'),
    ({"lights": {}}, "/lights", "must be an array"),
    ({"lights": [{"direction": [0, 0, 0]}]}, "/lights/0/direction", "no direction"),
    ({"lights": [{}, {"position": [0, 1, 0]}]}, "/lights/1", '"type"'),
    ({"lights": [{"type": "spot", "inner_spot_angle": 31}]}, "/lights/0/inner_spot_angle", "spot_angle"),
    ({"lights": [{"attenuation": "liner"}]}, "/lights/0/attenuation", '"linear"'),
    ({"lights": [{"cookie": {"camera": {}}}]}, "/lights/0/cookie", "camera"),
    ({"objects": [{}]}, "/objects/0", '"mesh", "model" or "children"'),
    ({"objects": ["cube"]}, "/objects/0", "must be an object"),
    (thing(mesh="cueb"), "/objects/0/mesh", 'did you mean "cube"'),
    (thing(model="a.glb"), "/objects/0/model", '"mesh"'),
    ({"objects": [{"model": "gone.glb"}]}, "/objects/0/model", "gone.glb"),
    (thing(animation=0), "/objects/0/animation", '"model"'),
    (thing(position=[0, 1e300, 0]), "/objects/0/position/1", "1e+15"),
    (thing(position=[0, 0]), "/objects/0/position", "3 numbers"),
    (thing(rotation=[0, 0, 0, 0]), "/objects/0/rotation", "quaternion"),
    (thing(scale=1e10, children=[CUBE | {"scale": 1e10}]), "/objects/0/children/0", "beyond"),
    (thing(children=[CUBE, {"mesh": "cube", "scael": 1}]), "/objects/0/children/1/scael", '"scale"'),
    (thing(material="rde") | {"materials": {"red": {}}}, "/objects/0/material", 'did you mean "red"'),
    (thing(lightmap={"texture": "white", "encoding": "rgbe"}), "/objects/0/lightmap/encoding", '"rgbm"'),
    (mesh(positions=[0, 0]), "/meshes/m/positions", "three for each vertex"),
    (mesh(indices=[0, 1, 3]), "/meshes/m/indices/2", "from 0 to 2"),
    (mesh(indices=[0, 1]), "/meshes/m/indices", "three indices"),
    (mesh(uvs=[0, 0]), "/meshes/m/uvs", "6 numbers"),
    (mesh(colors=[1] * 10), "/meshes/m/colors", "3 or 4"),
    (material(shader="Lambret"), "/materials/m/shader", '"Lambert"'),
    ({"materials": {"a/b~c": {"mode": 1}}}, "/materials/a~1b~0c/mode", "must be a string"),
    (material(tags={"Queue": "Transparnet"}), "/materials/m/tags/Queue", '"Transparent"'),
    (material(tags={"queue": "Geometry+"}), "/materials/m/tags/queue", "offset"),
    (material(tags={"Queue": "Geometry 1"}), "/materials/m/tags/Queue", "offset"),
    (material(tags={"Queue": "Overlay+1001"}), "/materials/m/tags/Queue", "5001"),
    (material(tags={"Queue": "Overlay", "QUEUE": "Geometry"}), "/materials/m/tags/QUEUE", "repeats"),
    (material(render_queue=5001), "/materials/m/render_queue", "5000"),
    (material(properties={"_Colour": "#fff"}), "/materials/m/properties/_Colour", '"_Color"'),
    (material(shader="Lambert", properties={"_Gloss": 1}), "/materials/m/properties/_Gloss", "Lambert has"),
    (material(properties={"_Gloss": -1}), "/materials/m/properties/_Gloss", "from 0"),
    (material(properties={"_Color_ST": [1, 1]}), "/materials/m/properties/_Color_ST", "unknown property"),
    (material(properties={"_MainTex": "wod"}) | {"textures": {"wood": TEXEL}}, "/materials/m/properties/_MainTex",
     '"wood"'),
    (material(properties={"_MainTex": {"panorama": "white"}}), "/materials/m/properties/_MainTex", "cubemap"),
    (material(grab="_G"), "/materials/m/grab", "no GrabPass"),
    (material(state={"blend": "SrcAlpha"}), "/materials/m/state/blend", "SrcAlpha OneMinusSrcAlpha"),
    (material(state={"blend": "One, One"}), "/materials/m/state/blend", "must be like"),
    (material(state={"blend": "SrcAlfa One"}), "/materials/m/state/blend", '"SrcAlpha"'),
    (material(state={"color_mask": "RGX"}), "/materials/m/state/color_mask", "RGBA"),
    (material(state={"offset": "1, nan"}), "/materials/m/state/offset", "factor"),
    (material(state={"stencil": {"ref": 256}}), "/materials/m/state/stencil/ref", "255"),
    (material(shader="S", mode="cutout") | shader(UNLIT), "/materials/m/mode", "built-in"),
    (shader(), "/shaders/S", '"passes"'),
    (shader({}), "/shaders/S/passes/0", '"program"'),
    (shader({"program": "Glass"}), "/shaders/S/passes/0", "GrabPass"),
    (shader({"grab": "", "cull": "Off"}), "/shaders/S/passes/0/cull", '"grab"'),
    (shader(UNLIT | {"tags": {"LightMode": "ForwardAd"}}), "/shaders/S/passes/0/tags/LightMode", '"ForwardAdd"'),
    (shader(UNLIT | {"properties": {"_Color": 1}}), "/shaders/S/passes/0/properties/_Color", "colour"),
    (shader(UNLIT, subshaders=[{}]), "/shaders/S/passes", '"subshaders"'),
    (shader(subshaders=[{"passes": [{"program": "X"}]}]), "/shaders/S/subshaders/0/passes/0/program",
     "unknown program"),
    ({"shaders": {"A": {"fallback": "B"}, "B": {"fallback": "a"}}}, "/shaders/A/fallback", "circle"),
    ({"shaders": {"A": {"passes": []}, "a": {"passes": []}}}, "/shaders/a", "letter case"),
    (texture(), "/textures/t", "needs one of"),
    (texture(checker=True, noise=True), "/textures/t/noise", '"checker"'),
    (texture(pixels=["#fff"]), "/textures/t", '"width"'),
    (texture(**TEXEL | {"width": 2}), "/textures/t/pixels", "2 colours, not 1"),
    (texture(source="data:,nothing"), "/textures/t/source", ""),
    (texture(source="a.png", width=4), "/textures/t/width", '"source"'),
    (texture(faces=["white"] * 5), "/textures/t/faces", "six"),
    (texture(faces=["t"] * 6), "/textures/t/faces/0", "flat"),
    (texture(gradient={"colors": ["#000"]}), "/textures/t/gradient/colors", "2 to"),
    (texture(gradient={"stops": [1, 0]}), "/textures/t/gradient/stops", "fall"),
    (texture(camera={"replacement": {"shader": "Nope"}}), "/textures/t/camera/replacement/shader", "Nope"),
    ({"post": [{"effect": "blom"}]}, "/post/0/effect", '"bloom"'),
    ({"post": [{}]}, "/post/0", '"effect"'),
    ({"post": [{"effect": "convolution"}]}, "/post/0", '"kernel"'),
    ({"post": [{"effect": "convolution", "kernel": [[1, 1]]}]}, "/post/0/kernel", "odd"),
    ({"post": [{"effect": "convolution", "kernel": [[1], [1, 1], [1]]}]}, "/post/0/kernel/1", "array of 1"),
    ({"post": [{"effect": "edge_detection", "edge_colour": "#000"}]}, "/post/0/edge_colour", '"edge_color"'),
]


@pytest.mark.parametrize("sections, pointer, cause", FAULTS, ids=[pointer for _, pointer, _ in FAULTS])
def test_a_fault_is_named_at_its_place(daemon, sections, pointer, cause):
    problem = refusal(daemon, sections)
    assert problem["pointer"] == pointer and cause in problem["detail"], problem


@pytest.mark.parametrize("text, cause", [(b"{}", '"objects"'), (b"[]", "must be an object")])
def test_a_fault_of_the_whole_document_has_the_empty_pointer(daemon, text, cause):
    problem = daemon.post("/v1/render", text).json()
    assert (problem["status"], problem["pointer"]) == (422, "") and cause in problem["detail"]


@pytest.mark.parametrize("sections, words", [
    (material(tags={"RenderTyp": "Opaque"}), "did you mean RenderType"),
    (material(state={"blend_op": "Max"}), "blend is Off"),
    (shader(UNLIT | {"tags": {"Queue": "Overlay"}}), "no effect on a pass"),
])
def test_a_key_with_no_effect_is_warned_of(daemon, sections, words):
    reply = daemon.post("/v1/render", {"objects": [], "output": {"width": 1, "height": 1}} | sections)
    assert reply.status == 200 and words in " ".join(reply.warnings())


def frames(count):
    return {"output": {"width": 8, "height": 8, "frames": {"count": count}}}


# Each row: a setting, its value, the scene that asks for n of something, the n that just fits, and the place.
LIMITS = [
    ("max_pixels", 4096, lambda n: {"output": {"width": 64, "height": n}}, 64, "/output"),
    ("max_pixels", 4096, lambda n: texture(camera={}, width=64, height=n), 63, "/textures/t"),
    ("max_frames", 3, frames, 3, "/output/frames/count"),
    ("max_objects", 5, lambda n: {"objects": [{"children": [{"mesh": "quad"}] * (n - 1)}]}, 5, "/objects"),
    ("max_triangles", 36, lambda n: {"objects": [CUBE] * n}, 3, "/objects/3"),
    ("max_lights", 2, lambda n: {"lights": [{}] * n}, 2, "/lights"),
    ("max_shadow_pixels", 6 * 64 * 64,
     lambda n: {"lights": [{"type": "point", "shadows": "hard", "shadow_resolution": n}]}, 64, "/lights/0"),
    ("max_texture_pixels", 100, lambda n: texture(checker=True, width=10, height=n), 10, "/textures/t"),
    ("max_passes", 2, lambda n: shader(*[UNLIT] * n), 2, "/shaders/S/passes"),
    ("max_render_textures", 1, lambda n: {"textures": {str(i): {"camera": {}} for i in range(n)}}, 1, "/textures/1"),
    ("max_post_effects", 2, lambda n: {"post": [{"effect": "color_adjust"}] * n}, 2, "/post"),
    ("max_kernel_size", 3, lambda n: {"post": [{"effect": "convolution", "kernel": [[0] * (2 * n - 1)]}]}, 2,
     "/post/0/kernel"),
]


@pytest.fixture(scope="module")
def strict():
    settings = dict(row[:2] for row in LIMITS)
    with Daemon(*(f"--{name.replace('_', '-')}={value}" for name, value in settings.items())) as running:
        yield running


@pytest.mark.parametrize("name, _, ask, fitting, pointer", LIMITS, ids=[row[0] for row in LIMITS])
def test_a_limit_admits_its_value_and_no_more(strict, name, _, ask, fitting, pointer):
    small = {"objects": [CUBE], "output": {"width": 8, "height": 8}}
    assert strict.post("/v1/render", small | ask(fitting)).status == 200
    problem = refusal(strict, small | ask(fitting + 1))
    assert (problem["code"], problem["pointer"]) == ("over_limit", pointer) and name in problem["detail"]


def test_a_repeated_texture_counts_once(strict):
    painted = CUBE | {"material": {"properties": {"_MainTex": {"checker": True, "width": 10, "height": 10}}}}
    assert strict.post("/v1/render", {"objects": [painted] * 3, "output": {"width": 8, "height": 8}}).status == 200
