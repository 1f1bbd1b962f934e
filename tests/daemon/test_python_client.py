"""clients/python against the real daemon."""
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import model_files
import numpy as np
import pytest
from client_samples import (GREEN, RED, TETRAHEDRON_OBJ, green_model_files, pixels, shows_green_model, solid_png,
                            textured_scene, write_files)
from harness import ROOT, Daemon, free_port
from packed_files import zipped
from scenes import SIDE, flat_view, paint, wall

sys.path.insert(0, str(ROOT / "clients/python"))
import rasterd  # noqa: E402

RED_WALL = flat_view([wall(paint("Unlit", _Color="#f00"), name="wall")])


@pytest.fixture
def client(daemon):
    return rasterd.Client(daemon.url)


def test_a_scene_is_a_mapping_text_or_a_path(client, tmp_path):
    path, = write_files(tmp_path, {"scene.json": RED_WALL})
    with_numpy = flat_view([wall(paint("Unlit", _Color=np.array([1, 0, 0])), scale=np.float32(2))])
    for scene in RED_WALL, with_numpy, json.dumps(RED_WALL), path, str(path):
        assert (pixels(client.render(scene).data) == RED).all()


def test_a_model_is_inspected_and_previewed_as_bytes_an_asset_or_a_job(client):
    archive = zipped({"one.obj": model_files.obj(), "two.obj": model_files.obj(faces=[(0, 1, 2)])})
    ref = client.upload_asset(archive)
    inspection = client.inspect(archive, name="two.obj")
    assert inspection["triangles"] == 1
    assert client.inspection(client.submit_inspection(ref, name="two.obj")) == inspection
    image = client.preview(archive, name="one.obj", width=32, format="jpeg")
    assert image._repr_jpeg_() == image.data and image._repr_png_() is None
    assert client.result(client.submit_preview(ref, name="one.obj", width=32, format="jpeg")).data == image.data
    with urlopen(client.preview_url(f"{ref}/one.obj", width=32, format="jpeg")) as reply:
        assert reply.read() == image.data


def test_an_image_describes_saves_and_shows_itself(client, tmp_path):
    image = client.render(RED_WALL)
    assert (image.width, image.height, image.content_type, image.warnings) == (SIDE, SIDE, "image/png", ())
    assert set(image.timings) == {"queue", "parse", "render", "encode"}
    image.save(tmp_path / "out.png")
    assert (tmp_path / "out.png").read_bytes() == image._repr_png_() == image.data
    raw = client.render(RED_WALL | {"output": {"width": 2, "height": 1, "format": "rgba"}})
    assert len(raw.data) == 8 and raw._repr_png_() is None


@pytest.mark.parametrize("name", ["a.png", 'größe "1"; b.png'])
def test_files_go_by_name_or_path(client, tmp_path, name):
    for files in {name: solid_png(GREEN)}, write_files(tmp_path, {name: solid_png(GREEN)}):
        assert (pixels(client.render(textured_scene(name), files).data) == GREEN).all()


def test_errors_carry_the_pointer(client):
    with pytest.raises(rasterd.RasterdError, match="scale.*at /objects/0/scael") as caught:
        client.render({"objects": [{"mesh": "cube", "scael": 2}]})
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (error.status, error.pointer) == (422, "/objects/0/scael")


def test_explain(client):
    assert [(draw["object"], draw["queue"]) for draw in client.explain(RED_WALL)["draws"]] == [("wall", 2000)]


def test_preview_takes_side_files_and_options(client, tmp_path):
    model, *others = write_files(tmp_path, green_model_files())
    assert shows_green_model(client.preview(model, others, width=32, height=32).data)
    assert any("shape.mtl" in warning for warning in client.preview(model, width=8).warnings)
    image = client.preview(TETRAHEDRON_OBJ, name="a b.obj", width=64, height=16, background="#f00", shadow=False)
    assert pixels(image.data).shape == (16, 64, 4) and pixels(image.data)[0, 0].tolist() == RED


def test_assets(client):
    content = solid_png([1, 2, 3, 255])
    ref = client.upload_asset(content)
    assert client.upload_asset(content) == ref and client.download_asset(ref) == content
    assert (pixels(client.render(textured_scene(ref)).data) == [1, 2, 3, 255]).all()
    client.delete_asset(ref)
    assert not client.has_asset(ref)


def test_jobs(client):
    scene, files, seen = textured_scene("t.png"), {"t.png": solid_png(GREEN)}, []
    job = client.submit(scene, files, idempotency_key="python-client")
    assert client.submit(scene, files, idempotency_key="python-client").id == job.id
    image = client.result(job, on_progress=seen.append)
    assert (pixels(image.data) == GREEN).all() and image.width == SIDE
    assert (seen[-1].status, seen[-1].progress) == ("done", 1)
    client.delete_job(job.id)
    with pytest.raises(rasterd.RasterdError, match="404"):
        client.job(job)


def test_jobs_are_listed_across_pages():
    with Daemon("--token", "sesame") as daemon:
        client = rasterd.Client(daemon.url, token="sesame")
        done = [client.submit(RED_WALL).id for _ in range(5)]
        failed = client.submit(textured_scene("absent.png")).id
        assert all(client.job(job, wait=60).finished for job in [*done, failed])
        assert sorted(job.id for job in client.jobs(page_size=2)) == sorted([*done, failed])
        assert [(job.id, job.error.status) for job in client.jobs("failed")] == [(failed, 422)]
        for job in client.jobs("done", page_size=2):
            client.delete_job(job)
        assert [job.id for job in client.jobs()] == [failed]


def test_a_failed_job_raises_its_problem(client):
    job = client.submit(textured_scene("absent.png"))
    with pytest.raises(rasterd.RasterdError, match="absent.png") as caught:
        client.result(job)
    assert client.job(job).error.pointer == caught.value.pointer == "/objects/0/material/properties/_MainTex"


def test_token_and_address_come_from_the_environment(monkeypatch):
    with Daemon("--token", "open-sesame-0123456789") as guarded:
        monkeypatch.setenv("RASTERD_URL", guarded.url + "/")
        with pytest.raises(rasterd.RasterdError, match="401"):
            rasterd.Client().render(RED_WALL)
        monkeypatch.setenv("RASTERD_TOKEN", "open-sesame-0123456789")
        assert rasterd.Client().render(RED_WALL).width == SIDE


def test_a_wrong_address_is_an_ordinary_error():
    with pytest.raises(ValueError, match="http://"):
        rasterd.Client("localhost:8080")
    with pytest.raises(OSError):
        rasterd.Client(f"http://127.0.0.1:{free_port()}").render(RED_WALL)


@contextmanager
def busy_front(daemon, refusals):
    """Gives each (status, Retry-After) in turn, and then passes requests on to the daemon."""
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            status, delay = refusals.pop(0) if refusals else (200, None)
            self.send_response(status)
            if delay:
                self.send_header("Retry-After", delay)
            self.end_headers()
            self.wfile.write(daemon.post(self.path, body).body if status == 200 else b"busy")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_retries_wait_as_told_and_then_give_up(daemon, monkeypatch):
    pauses = []
    monkeypatch.setattr(rasterd.client.time, "sleep", pauses.append)
    refusals = [(429, "7"), (503, formatdate(time.time() + 3600, usegmt=True)), (503, None)]
    with busy_front(daemon, refusals) as url:
        assert (pixels(rasterd.Client(url).render(RED_WALL).data) == RED).all()
        assert 7 <= pauses[0] <= 8.75 and 3000 <= pauses[1] <= 4500 and 2 <= pauses[2] <= 2.5
        refusals += [(429, "1")] * 3
        with pytest.raises(rasterd.RasterdError, match="429: busy"):
            rasterd.Client(url, retries=1).render(RED_WALL)
        assert len(refusals) == 1


def test_pip_installs_it_with_its_types(daemon, tmp_path):
    source, target = shutil.copytree(ROOT / "clients/python", tmp_path / "source"), tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation",
                    "--target", target, source], check=True)
    shutil.rmtree(source)
    program = f"import rasterd; print(rasterd.Client({daemon.url!r}).render({RED_WALL}).width)"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=target, env=os.environ | {"PYTHONPATH": ""})
    assert int(output) == SIDE and (target / "rasterd/py.typed").exists()


def test_buffers_come_as_arrays(client):
    reply = client.render(RED_WALL | {"output": RED_WALL["output"] | {"buffers": ["color", "depth"]}})
    assert list(reply) == ["color", "depth", "intrinsics", "pose"] and (reply.width, reply.height) == (SIDE, SIDE)
    assert (reply.arrays["color"] == RED).all() and np.allclose(reply["depth"], 5)
    assert client.preview(TETRAHEDRON_OBJ, name="a.obj", width=8, buffers=["id", "uv"])["uv"].shape == (512, 8, 2)
    with pytest.raises(TypeError, match="output.buffers"):
        client.render(RED_WALL).arrays
