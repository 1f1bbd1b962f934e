"""The schema, OpenAPI, /v1/shaders and the reference pages agree with what the daemon does."""
import json
import re

import pytest
import reference
from described import assert_conforms
from harness import ROOT
from jsonschema import Draft202012Validator
from scenes import directional, flat_view, wall

EXAMPLES = sorted((ROOT / "clients/examples").glob("*.json"))
CUBE = {"objects": [{"mesh": "cube"}]}


@pytest.fixture(scope="module")
def schema(daemon):
    return daemon.request("GET", "/schema/scene.json").json()


@pytest.fixture(scope="module")
def openapi(daemon):
    return daemon.request("GET", "/openapi.json").json()


@pytest.fixture(scope="module")
def shaders(daemon):
    return daemon.request("GET", "/v1/shaders").json()["shaders"]


def references(value):
    if isinstance(value, dict) and "$ref" in value:
        yield value["$ref"]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from references(inner)


def test_the_documents_are_well_formed(schema, openapi):
    Draft202012Validator.check_schema(schema)
    for document in (schema, openapi):
        for target in set(references(document)):
            place = document
            for key in target.split("/")[1:]:
                assert key in place, target
                place = place[key]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_fits_the_schema(schema, path):
    Draft202012Validator(schema).validate(json.loads(path.read_text("utf-8")))


@pytest.mark.parametrize("page", ["scene.md", "shaders.md"])
def test_the_manuals_scenes_fit_the_schema_and_render(daemon, schema, page):
    scenes = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert scenes
    for scene in map(json.loads, scenes):
        Draft202012Validator(schema).validate(scene)
        assert daemon.render(scene)[..., :3].std() > 10


@pytest.mark.parametrize("sections, valid", [
    ({"output": {"tonemap": "ACES", "comment": 1}, "post": [{"effect": "Bloom"}]}, True),
    ({"materials": {"comment": "", "m": {"shader": "toon", "properties": {"_Outline": 0.01, "_MainTex_ST": [2, 2]}}}},
     True),
    ({"shaders": {"S": {"passes": [{"program": "unlit", "zwrite": "off", "multi_compile": "multi_compile_fwdbase"}]}}},
     True),
    ({"output": {"widht": 1}}, False),
    ({"output": {"samples": 2}}, False),
    ({"output": {"background": "#12"}}, False),
    ({"lights": [{"type": "area"}]}, False),
    ({"materials": {"m": {"properties": {"_Gloss": -1}}}}, False),
    ({"materials": {"m": {"shader": "standard", "properties": {"_Metallic": "x"}}}}, False),
    ({"post": [{"effect": "convolution"}]}, False),
    ({"post": [{"effect": "bloom", "kernel": [[1]]}]}, False),
])
def test_the_schema_and_the_reader_agree(daemon, schema, sections, valid):
    assert Draft202012Validator(schema).is_valid(CUBE | sections) == valid
    assert daemon.post("/v1/explain", CUBE | sections).status == (200 if valid else 422)


def test_stating_the_defaults_changes_nothing(daemon, schema):
    def defaults(name):
        return {key: one["default"] for key, one in schema["$defs"][name]["properties"].items() if "default" in one}

    light, camera = {"type": "spot", "position": [0.2, 3, 0], "shadows": "soft"}, {"position": [1, 2, 3]}
    stated = {"output": defaults("output"), "settings": defaults("settings"), "job": defaults("job"),
              "camera": defaults("camera") | camera, "lights": [defaults("light") | light]}
    plain = daemon.render(CUBE | {"camera": camera, "lights": [light]})
    assert plain.shape == (512, 512, 4) and plain[..., :3].max() > 0 and (plain == daemon.render(CUBE | stated)).all()


def test_each_listed_shader_can_be_rebuilt_from_its_listing(daemon, openapi, shaders):
    """As a scene's own shader with the listed passes and defaults, it makes the same draws."""
    def draws(material, **sections):
        explained = daemon.explain(flat_view([wall(material)], [directional(), directional()], **sections))
        return [draw | {"shader": None} for draw in explained["draws"]]

    assert {"Unlit", "Standard", "Glass", "Toon"} <= {shader["name"] for shader in shaders}
    for shader in shaders:
        assert_conforms(openapi, "BuiltInShader", shader)
        defaults = {name: one["default"] for name, one in shader["properties"].items() if one["default"] is not None}
        copy = {"Copy": {"tags": shader["tags"], "passes": shader["passes"]}}
        assert draws({"shader": shader["name"]}) == draws({"shader": "Copy", "properties": defaults}, shaders=copy)


def test_openapi_has_exactly_the_servers_routes(openapi):
    table = re.findall(r'\{"([A-Z]+)", "(/[^"]*)", \w+, ([^}]*)\}', (ROOT / "server/routes/routes.c").read_text())
    described = {(method.upper(), re.sub(r"\{\w+\}", "*", path), operation.get("security") == [])
                 for path, item in openapi["paths"].items() for method, operation in item.items()
                 if method not in ("parameters", "head")}
    assert described == {(method, path, "ROUTE_OPEN" in flags) for method, path, flags in table}


def test_openapi_has_exactly_the_previews_options(daemon, openapi):
    listed = daemon.post("/v1/preview?zzzzzzzzzzzz=1", b"x").json()["detail"].split("the options are ")[1]
    parameters = openapi["paths"]["/v1/preview"]["post"]["parameters"]
    assert {one["name"] for one in parameters if one.get("in") == "query"} == set(listed.split(", "))


def test_replies_fit_openapi(daemon, openapi):
    assert_conforms(openapi, "Explanation", daemon.explain(CUBE | {"settings": {"shadow_floor": True, "skybox": True}}))
    assert_conforms(openapi, "Problem", daemon.post("/v1/render", b"{").json())
    assert_conforms(openapi, "Asset", daemon.post("/v1/assets", b"bytes").json())
    job = daemon.post("/v1/jobs", CUBE)
    assert_conforms(openapi, "JobStatus", job.json())
    assert_conforms(openapi, "JobStatus", daemon.request("GET", job.headers["Location"] + "?wait=30").json())
    headers = daemon.post("/v1/render", CUBE | {"output": {"buffer": "depth", "frames": {"count": 2}}}).headers
    described = openapi["components"]["responses"]["Image"]["headers"]
    assert {name for name in headers if name.startswith("Rasterd-")} <= set(described)


def test_the_reference_pages_are_current(daemon):
    for path, text in reference.pages(daemon).items():
        assert path.read_text("utf-8") == text, "run `make reference`"
