"""The daemon outlives whatever its importer does. A script beside a copy of the daemon plays the importer."""
import os
import shutil
import struct
import time

import harness
import model_files
import numpy as np
import pytest
from harness import Daemon

NODE, MESH, PART, CHANNEL = 8, 10, 11, 13
MORPH, WEIGHTS, DUAL_SHARES, CAMERA = 17, 18, 19, 20


def record(kind, content=b""):
    return struct.pack("<2Q", kind, len(content)) + content


def triangle(vertex_count=3, last_index=2, skin=-1):
    return record(MESH, struct.pack("<3d4Iq9f3I", 0, 0, 0, 0, 1, vertex_count, 3, skin, 0, 0, 0, 1, 0, 0, 0, 1, 0,
                                    0, 1, last_index))


def part(node=-1, mesh=0, material=-1):
    return record(PART, struct.pack("<3i", node, mesh, material))


ROOT = record(NODE, struct.pack("<12dq", *np.eye(3, 4).ravel(), -1))


class Stage:
    def __init__(self, folder):
        self.script = folder / "libexec/rasterd/rasterd-import"
        self.script.parent.mkdir(parents=True)
        (folder / "bin").mkdir()
        self.binary = shutil.copy(harness.BINARY, folder / "bin")
        self.notes = folder / "notes"
        self.calls = 0

    def install(self, code):
        self.script.write_text(f"#!/usr/bin/python3\nimport os, time\nnotes = {str(self.notes)!r}\n{code}\n")
        self.script.chmod(0o755)

    def run(self, code):
        self.install(code)
        self.calls += 1  # so that no answer comes from the cache
        return self.daemon.post("/v1/preview?width=16&height=16", model_files.obj() + b"#" * self.calls)

    def answer(self, records):
        return self.run(f"os.write(3, {records + record(0)!r})\ntime.sleep(60)")


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("installed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(harness, "BINARY", stage.binary)
        stage.daemon = Daemon("--max-import-seconds", 3, env={"PRIVATE": "value"})
    with stage.daemon:
        yield stage


def assert_refused(reply, cause):
    assert reply.status == 422 and cause in reply.json()["detail"], reply.body[:300]


def test_a_crash_is_the_files_fault(stage):
    assert_refused(stage.run("os.kill(os.getpid(), 9)"), "crashed")
    assert stage.answer(triangle() + part()).image()[..., 3].any()


HANG = "open(notes, 'w').write(str(os.getpid()))\ntime.sleep(600)"


def assert_gone(stage):
    give_up = time.monotonic() + 60
    while os.path.exists(f"/proc/{stage.notes.read_text()}"):
        assert time.monotonic() < give_up
        time.sleep(0.01)


def test_a_hang_ends_at_the_limit(stage):
    assert_refused(stage.run(HANG), "max_import_seconds")
    assert_gone(stage)


def test_a_stopped_job_ends_its_importer(stage):
    stage.install(HANG)
    scene = {"objects": [{"model": "a.obj"}], "job": {"timeout_ms": 1500}}
    assert stage.daemon.post("/v1/render", *harness.multipart({"a.obj": model_files.obj()}, scene)).status == 504
    assert_gone(stage)


def test_it_inherits_only_its_channel(stage):
    stage.run("fds = [n for n in range(3, 256) if os.path.exists(f'/proc/self/fd/{n}')]\n"
              "open(notes, 'w').write(repr((fds, 'PRIVATE' in os.environ)))")
    assert stage.notes.read_text() == "([3], False)"


@pytest.mark.parametrize("records, cause", [
    (record(99), "not well formed"),
    (record(MESH, b"short"), "not well formed"),
    (triangle(vertex_count=4) + part(), "not well formed"),
    (triangle(skin=0) + part(), "not well formed"),
    (triangle(last_index=3) + part(), "index 3"),
    (triangle() + part(mesh=1), "not well formed"),
    (triangle() + part(node=0), "not well formed"),
    (triangle() + part(material=0), "not well formed"),
    (record(NODE, struct.pack("<12dq", *[1] * 12, 0)), "not well formed"),
    (record(NODE, struct.pack("<12dq", *[float("nan")] * 12, -1)) + triangle() + part(node=0), "finite"),
    (record(CHANNEL, struct.pack("<3I5f", 0, 0, 1, *[0] * 5)), "not well formed"),
    (ROOT + record(MORPH, struct.pack("<3I24x", 0, 0, 3)) + triangle() + part(), "not well formed"),
    (ROOT + record(MORPH, struct.pack("<3I24x", 1, 0, 0)) + triangle() + part(), "not well formed"),
    (ROOT + record(WEIGHTS, struct.pack("<3I2f", 0, 1, 1, 0, 0)), "not well formed"),
    (record(DUAL_SHARES), "not well formed"),
    (record(CAMERA, bytes(188)), "not well formed"),
    (struct.pack("<2Q", MESH, 2 ** 64 - 8), "max_import_mib"),
], ids=range(17))
def test_its_answer_is_checked(stage, records, cause):
    assert_refused(stage.answer(records), cause)


def test_the_real_importer_is_held_to_its_memory():
    facets = np.zeros(600_000, [("numbers", "<f4", 12), ("attribute", "<u2")])
    facets["numbers"] = np.random.default_rng(1).random((len(facets), 12))
    large = model_files.binary_stl(count=len(facets))[:84] + facets.tobytes()
    with Daemon("--max-import-mib", 64) as daemon:
        assert_refused(daemon.post("/v1/preview", large), "max_import_mib")
        assert daemon.post("/v1/preview", model_files.binary_stl()).status == 200


GROW = """kept = []
for _ in range({mib}):
    kept.append(b"x" * (1 << 20))
    open(notes, "a").write("+")
    time.sleep(0.001)
"""


def test_its_memory_counts_in_the_daemons_limit(tmp_path, monkeypatch):
    stage = Stage(tmp_path)
    monkeypatch.setattr(harness, "BINARY", stage.binary)
    with Daemon("--memory-limit", 96) as stage.daemon:
        assert_refused(stage.run(GROW.format(mib=1000)), "--memory-limit")
        assert 40 < len(stage.notes.read_text()) < 500
        answer = f"os.write(3, {triangle() + part() + record(0)!r})\ntime.sleep(60)"
        assert stage.run(GROW.format(mib=40) + answer).status == 200
