"""The example scenes, which between them use every technique."""
import json

import pytest
from harness import ROOT, Daemon

EXAMPLES = sorted((ROOT / "clients/examples").glob("*.json"))
LIBRARY = ("--library", ROOT / "clients/examples")


@pytest.fixture(scope="module")
def daemon():
    with Daemon(*LIBRARY) as running:
        yield running


@pytest.fixture(scope="module")
def others():
    with Daemon(*LIBRARY, "--threads", 1, "--jit", "false", env={"RASTERD_SIMD": "baseline"}) as plain:
        with Daemon(*LIBRARY, "--threads", 3, env={"RASTERD_SIMD": "avx2"}) as wider:
            yield plain, wider


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_example_renders_alike_on_any_threads_and_instruction_set(daemon, others, example):
    reply = daemon.post("/v1/render", example.read_bytes())
    image = reply.image()
    assert not reply.warnings()
    assert (image != image[0, 0]).any()
    for other in others:
        assert (other.post("/v1/render", example.read_bytes()).image() == image).all()


def test_the_gallery_shows_every_example():
    page = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    for example in EXAMPLES:
        assert json.loads(example.read_bytes())["comment"] in page
        assert (ROOT / f"docs/gallery/{example.stem}.png").exists()
