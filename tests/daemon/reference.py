"""Writes the tables of docs/scene.md and docs/shaders.md from what the daemon describes: `make reference`."""
import json
from collections import Counter

from harness import ROOT, Daemon

MARK = "<!-- `make reference` writes the rest of this page. -->\n"
PLAIN_NAMES = {
    "color": "colour", "vector": "2 to 4 numbers", "vector3": "3 numbers", "vector4": "4 numbers", "file": "file",
    "mesh_name": "name", "shader_name": "name", "program_name": "name", "texture_reference": "[texture](#texture)",
    "queue": "queue", "tags": "tags", "pass_tags": "tags", "multi_compile": "", "scene_object": "[object](#object)",
    "effect": "[effect](#post-effects)", "matrix4": "4 × 4 numbers", "buffer_name": "[name](datasets.md#arrays)",
    "material_reference": "name or [material](#material)",
}


def number(value):
    return str(value) if abs(value) < 1e6 else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")


def kind(schema):
    """What a schema accepts, in a few words."""
    if "enum" in schema:
        words = ", ".join(f"`{word}`" for word in schema["enum"])
    elif "const" in schema:
        words = f"`{json.dumps(schema['const'])}`"
    elif "$ref" in schema:
        name = schema["$ref"].rsplit("/", 1)[1]
        words = PLAIN_NAMES.get(name, f"[{name}](#{name})")
    elif "anyOf" in schema:
        words = " or ".join(filter(None, (kind(one) for one in schema["anyOf"] if "pattern" not in one)))
    elif "items" in schema:
        words = f"array of {kind(schema['items'])}"
    elif "additionalProperties" in schema:
        words = f"map of {kind(schema['additionalProperties'])}"
    else:
        words = schema["type"].replace("_", " ").replace("color", "colour")
    return words + (f", {number(schema['minimum'])} to {number(schema['maximum'])}" if "minimum" in schema else "")


def table(properties, required=(), heading="Key"):
    rows = [f"| {heading} | Value | Default | Meaning |", "|---|---|---|---|"]
    for name, schema in properties.items():
        default = schema.get("default")
        text = default if isinstance(default, str) else json.dumps(default)
        shown = "required" if name in required else "" if default is None else f"`{text}`"
        meaning = schema["description"].replace("|", "\\|")
        rows.append(f"| `{name}` | {kind(schema)} | {shown} | {meaning} |")
    return "\n".join(rows)


def scene_tables(schema):
    shapes = {"scene": schema} | {name: one for name, one in schema["$defs"].items() if "patternProperties" in one}
    parts = ["## Keys"]
    for name, shape in shapes.items():
        parts += [f"### {name.removeprefix('scene_')}", shape["description"],
                  table(shape["properties"], shape["required"])]
    parts += ["## Post effects",
              "Each entry of `post` names its `effect`. Past the border, it reads the nearest pixel."]
    for effect in sorted((case["then"] for case in schema["$defs"]["effect"]["allOf"]), key=lambda one: one["title"]):
        parameters = {name: one for name, one in effect["properties"].items() if name != "effect"}
        parts += [f"### Effect `{effect['title']}`", effect["description"], table(parameters, effect["required"])]
    return parts


def shader_tables(shaders):
    uses = Counter(name for shader in shaders for name in shader["properties"])
    common = {name: one for name, one in shaders[0]["properties"].items() if uses[name] == len(shaders)}
    parts = ["## Common properties", table(common, heading="Property"), "## Shaders"]
    for shader in shaders:
        own = {name: one for name, one in shader["properties"].items() if name not in common}
        passes = ", ".join(one["tags"]["LightMode"] if "tags" in one else "GrabPass" for one in shader["passes"])
        parts += [f"### {shader['name']}", shader["description"],
                  f"Mode `{shader['mode']}`, queue `{shader['tags']['Queue']}`, render type "
                  f"`{shader['tags']['RenderType']}`. Passes: {passes}."]
        parts += [table(own, heading="Property")] if own else []
    return parts


def pages(daemon):
    """Each page's path, and its text with fresh tables."""
    tables = {
        ROOT / "docs/scene.md": scene_tables(daemon.request("GET", "/schema/scene.json").json()),
        ROOT / "docs/shaders.md": shader_tables(daemon.request("GET", "/v1/shaders").json()["shaders"]),
    }
    return {path: path.read_text("utf-8").split(MARK)[0] + MARK + "\n" + "\n\n".join(parts) + "\n"
            for path, parts in tables.items()}


if __name__ == "__main__":
    with Daemon() as running:
        for page, content in pages(running).items():
            page.write_text(content, "utf-8")
