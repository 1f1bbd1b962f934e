"""clients/shell against the real daemon."""
import os
import subprocess

import pytest
from client_samples import (GREEN, RED, TETRAHEDRON_OBJ, green_model_files, pixels, shows_green_model, solid_png,
                            textured_scene, write_files)
from harness import ROOT, Daemon, free_port
from scenes import flat_view, paint, wall

ODD_NAMES = ["two words", "-dash", 'a"quote', "it's", "a;type=b,c", "$(touch x)`y`", "[1-2]{a,b}*", "50% größer&#?"]


@pytest.fixture
def run(daemon, tmp_path):
    def run_script(script, *arguments, status=0, **variables):
        done = subprocess.run([ROOT / "clients/shell" / script, *arguments], cwd=tmp_path, capture_output=True,
                              env=os.environ | {"RASTERD_URL": daemon.url} | variables, timeout=300)
        assert done.returncode == status, done.stderr
        return done
    return run_script


@pytest.mark.parametrize("name", ODD_NAMES)
def test_render_sends_the_files_that_a_scene_names(run, tmp_path, name):
    write_files(tmp_path, {f"{name}.json": textured_scene(f"{name}.png.tex"), f"{name}.png.tex": solid_png(RED)})
    run("render.sh", "--", f"{name}.json")
    assert (pixels((tmp_path / f"{name}.png").read_bytes()) == RED).all()


def test_render_tells_apart_files_of_one_name_in_two_folders(run, tmp_path):
    halves = [wall(paint("Unlit", _MainTex=f"{side}/map.png"), position=[x, 0, 0]) for side, x in (("a", -1), ("b", 1))]
    write_files(tmp_path / "in",
                {"s.json": flat_view(halves), "a/map.png": solid_png(RED), "b/map.png": solid_png(GREEN)})
    image = pixels(run("render.sh", "-o", "-", "in/s.json", "in/a/map.png").stdout)
    assert image[0, [0, -1]].tolist() == [RED, GREEN]


def test_render_never_writes_over_a_file_that_it_sends(run, tmp_path):
    _, texture = write_files(tmp_path, {"brick.json": textured_scene("brick.png"), "brick.png": solid_png(RED)})
    assert b"-o" in run("render.sh", "brick.json", status=2).stderr
    assert texture.read_bytes() == solid_png(RED)


def test_render_sends_nothing_from_outside_the_scenes_folder_unasked(run, tmp_path):
    write_files(tmp_path, {"in/s.json": textured_scene("../private.png"), "private.png": solid_png(RED)})
    run("render.sh", "in/s.json", status=1)


def test_a_refusal_names_its_place_and_keeps_the_old_picture(run, tmp_path):
    _, old = write_files(tmp_path, {"s.json": {"objects": [{"mesh": "cube", "scael": 2}]}, "s.png": b"old"})
    assert b"(at /objects/0/scael)" in run("render.sh", "s.json", status=1).stderr
    assert old.read_bytes() == b"old"


def test_a_missing_daemon_or_file_is_named(run, tmp_path):
    assert b"cannot read s.json" in run("render.sh", "s.json", status=1).stderr
    write_files(tmp_path, {"s.json": flat_view([])})
    url = f"http://127.0.0.1:{free_port()}"
    assert url.encode() in run("render.sh", "s.json", status=1, RASTERD_URL=url).stderr


def test_the_token_comes_from_the_environment(run, tmp_path):
    write_files(tmp_path, {"s.json": flat_view([])})
    with Daemon("--token", "open-sesame-0123456789") as guarded:
        assert b"401" in run("render.sh", "s.json", status=1, RASTERD_URL=guarded.url).stderr
        run("render.sh", "s.json", RASTERD_URL=guarded.url, RASTERD_TOKEN="open-sesame-0123456789")


@pytest.mark.parametrize("script", ["render.sh", "job.sh", "preview-folder.sh", "turntable.sh"])
def test_usage(run, script):
    assert run(script, "--help").stdout.startswith(f"usage: {script}".encode())
    assert run(script, status=2).stderr.startswith(b"usage:")


def test_job_is_submitted_and_fetched_at_once_or_later(run, tmp_path):
    write_files(tmp_path, {"s.json": textured_scene("t.png"), "t.png": solid_png(GREEN)})
    assert (pixels(run("job.sh", "-o", "-", "s.json").stdout) == GREEN).all()
    job = run("job.sh", "-n", "s.json").stdout.decode().strip()
    run("job.sh", "-i", job)
    assert (pixels((tmp_path / f"{job}.png").read_bytes()) == GREEN).all()


def test_a_failed_job_says_why(run, tmp_path):
    write_files(tmp_path, {"s.json": textured_scene("absent.png")})
    assert b"absent.png" in run("job.sh", "s.json", status=1).stderr


def test_preview_folder_goes_on_past_a_broken_model(run, tmp_path):
    names = [f"{name}.OBJ" for name in ODD_NAMES]
    write_files(tmp_path / "in", dict.fromkeys(names, TETRAHEDRON_OBJ) | {"broken.glb": b"glTF"})
    write_files(tmp_path / "in/deep", green_model_files())
    log = run("preview-folder.sh", "-j3", "-qwidth=48", "-qheight=32", "in", "out", status=1).stderr.decode()
    assert "[10/10]" in log and "broken.glb failed" in log and "1 of 10 models failed" in log
    assert [pixels((tmp_path / f"out/{name}.png").read_bytes()).shape for name in names] == [(32, 48, 4)] * len(names)
    assert shows_green_model((tmp_path / "out/deep/shape.obj.png").read_bytes())


def test_turntable_steps_evenly_around(run, daemon, tmp_path):
    write_files(tmp_path, {"shape.obj": TETRAHEDRON_OBJ})
    run("turntable.sh", "-n", "4", "-q", "width=32", "-q", "background=#203040", "shape.obj", "frames")
    frames = sorted((tmp_path / "frames").iterdir())
    assert [frame.name for frame in frames] == ["000.png", "001.png", "002.png", "003.png"]
    sheet = daemon.post("/v1/preview?name=a.obj&width=32&background=203040&yaw=0&frames=4&columns=4", TETRAHEDRON_OBJ)
    assert (pixels(frames[3].read_bytes()) == sheet.image()[:, 96:]).all()
    assert frames[0].read_bytes() != frames[3].read_bytes()
