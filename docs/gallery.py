"""gallery.py RASTERD: renders each example scene into docs/gallery and lists them in docs/gallery.md."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent
EXAMPLES = DOCS.parent / "clients/examples"
INTRODUCTION = """# Gallery

`make gallery` writes this page from the scenes in [clients/examples](../clients/examples). Each needs no other
file, but for the `.shader` of the same name that a `source-` scene has:

    build/rasterd render clients/examples/toon.json -o toon.png
"""


def render(program: str, example: Path) -> str:
    """Writes the example's picture, and returns its captioned entry for the page."""
    scene = json.loads(example.read_text(encoding="utf-8"))
    scene.setdefault("output", {})["compression"] = "small"
    name = example.stem
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, example.name)
        copy.write_text(json.dumps(scene))
        subprocess.run([program, "render", str(copy), "--library", str(EXAMPLES), "-o",
                        str(DOCS / f"gallery/{name}.png")], check=True)
    return f"![{name}](gallery/{name}.png)<br>[{name}](../clients/examples/{name}.json): {scene['comment']}"


def main(program: str) -> None:
    (DOCS / "gallery").mkdir(exist_ok=True)
    entries = {example.stem: render(program, example) for example in sorted(EXAMPLES.glob("*.json"))}
    for picture in (DOCS / "gallery").glob("*.png"):
        if picture.stem not in entries:
            picture.unlink()
    headline = entries.pop("hello")
    cells = [*entries.values(), ""]
    rows = [f"| {left} | {right} |" for left, right in zip(cells[::2], cells[1::2])]
    page = [INTRODUCTION, headline, "", "| | |", "|---|---|", *rows, ""]
    (DOCS / "gallery.md").write_text("\n".join(page), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
