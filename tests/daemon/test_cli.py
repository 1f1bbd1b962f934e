"""The commands and the settings."""
import json
import os
import pty
import re
import socket
import subprocess

import pytest
from command import assert_fails, picture, rasterd
from harness import BINARY, ROOT, Daemon
from PIL import Image
from scenes import assert_color, flat_view, paint, wall
from traffic import endless, flat_color, metrics, wait_for_log

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(flat_color()))
    return tmp_path / "scene.json"


def test_help_and_version():
    assert re.fullmatch(rb"rasterd \d+\.\d+\.\d+\n", rasterd("--version").stdout)
    for arguments in [["--help"], ["render", "-h"]]:
        result = rasterd(*arguments)
        assert result.returncode == 0 and b"--queue-size" in result.stdout
    assert_fails(rasterd(), 2, "Usage")
    assert_fails(rasterd("paint"), 2, "paint")


def test_render_finds_files_beside_the_scene(tmp_path):
    Image.new("RGB", (1, 1), "lime").save(tmp_path / "t.png")
    (tmp_path / "s.json").write_text(json.dumps(flat_view([wall(paint("Unlit", _MainTex="t.png"))])), "utf-8-sig")
    result = rasterd("render", tmp_path / "s.json", "-o", tmp_path / "out.png", "--threads=2",
                     env={"RASTERD_LIBRARY": str(ROOT)})
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert_color(picture((tmp_path / "out.png").read_bytes()), (0, 1, 0))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.png", "s.json", "t.png"]


def test_render_gives_the_daemons_bytes_through_pipes(daemon):
    piped = rasterd("render", "-", "-o", "-", stdin=json.dumps(flat_color()).encode())
    assert piped.stdout == daemon.post("/v1/render", flat_color()).body


def test_a_model_takes_options_side_files_and_warnings(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl red\n" + TRIANGLE)
    command = ["render", "--width", 40, "--height=30", "--yaw", -10, tmp_path / "a.obj", "-o", "-"]
    assert re.search(rb"warning: .*a\.mtl", rasterd(*command).stderr)
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\n")
    result = rasterd(*command)
    pixels = picture(result.stdout)
    assert result.stderr == b"" and pixels.shape == (30, 40, 4)
    red, green = pixels[pixels[..., 3] == 255].mean(axis=0)[:2]
    assert red > 2 * green
    assert_fails(rasterd(*command, "--pich", 1), 2, "pitch")


def test_explain_prints_the_draws(daemon, scene):
    assert json.loads(rasterd("explain", scene).stdout) == daemon.explain(flat_color())


def test_a_failure_leaves_the_old_output(scene, tmp_path):
    output = tmp_path / "out.png"
    output.write_bytes(b"old")
    scene.write_text('{"objects": [], "output": {"widht": 1}}')
    assert_fails(rasterd("render", scene, "-o", output), 1, "scene.json", "/output/widht", "width")
    scene.write_text(json.dumps(flat_color(side=400, format="rgba")))
    limited = subprocess.run(["sh", "-c", 'ulimit -f 8 && exec "$@"', "sh", BINARY, "render", scene, "-o", output],
                             capture_output=True)
    assert_fails(limited, 3, "cannot write")
    assert output.read_bytes() == b"old" and len(list(tmp_path.iterdir())) == 2


def test_output_through_a_link_keeps_the_link_and_the_mode(scene, tmp_path):
    (tmp_path / "real.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("real.png")
    assert rasterd("render", scene, "-o", tmp_path / "link.png").returncode == 0
    assert (tmp_path / "link.png").is_symlink() and (tmp_path / "real.png").stat().st_mode & 0o777 == 0o600
    assert_color(picture((tmp_path / "real.png").read_bytes()), (1, 0, 0))


def test_wrong_arguments(scene, tmp_path):
    assert_fails(rasterd("render", scene), 2, "-o")
    assert_fails(rasterd("render", scene, "-o", scene), 2, "is the input")
    assert_fails(rasterd("render", scene, "-o", tmp_path / "a.GIF"), 2, "PNG")
    assert_fails(rasterd("render", scene, scene, "-o", "-"), 2, "unexpected")
    assert_fails(rasterd("render", scene, "-o", "-", "--width", 5), 2, "--width", "models")
    assert_fails(rasterd("render", scene, "-o", "-", "--thread", 5), 2, "--threads")
    assert_fails(rasterd("render", scene, "-o", "-", "--threads"), 2, "needs a value")
    assert_fails(rasterd("render", scene, "-o", "-", "--max-pixels", 5), 1, "--max-pixels")
    assert_fails(rasterd("render", tmp_path / "none.json", "-o", "-"), 3, "none.json")
    assert_fails(rasterd("render", scene, "-o", tmp_path / "none" / "a.png"), 3, "cannot write")


def test_a_terminal_shows_progress(scene, tmp_path):
    scene.write_text(json.dumps(endless()))
    terminal, its_end = pty.openpty()
    with subprocess.Popen([BINARY, "render", scene, "-o", tmp_path / "out.png", "--threads=1"], stderr=its_end) as run:
        os.close(its_end)
        try:
            assert re.match(rb"\rrendering +\d+%", os.read(terminal, 100))
        finally:
            run.terminate()
            os.close(terminal)
    assert not (tmp_path / "out.png").exists()


def test_health(daemon):
    assert rasterd("health", env={"RASTERD_LISTEN": f"127.0.0.1:{daemon.port}"}).returncode == 0
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert_fails(rasterd("health", "--listen", deaf.getsockname()[1]), 1, "cannot connect")


def test_an_address_in_use(daemon, tmp_path):
    assert_fails(rasterd("serve", "--listen", daemon.port, "--data-dir", tmp_path), 3, "in use")


def test_flags_beat_variables_which_beat_the_file(tmp_path):
    config = tmp_path / "rasterd.conf"
    config.write_bytes('# sizes\r\nthreads = 3 # few\r\n  Memory_Limit = "300"\r\n'.encode("utf-8-sig"))
    for flags, env, threads in [([], {"RASTERD_THREADS": ""}, 3), ([], {"RASTERD_THREADS": "4"}, 4),
                                (["--threads", 5], {"RASTERD_THREADS": "4"}, 5)]:
        with Daemon("--config", config, *flags, env=env) as daemon:
            seen = metrics(daemon)
            assert (seen["threads"], seen["memory_limit_bytes"]) == (threads, 300 << 20)


def test_simd_is_capped_and_a_misspelt_variable_is_noticed():
    with Daemon(env={"RASTERD_SIMD": "Baseline", "RASTERD_THRAEDS": "1", "RASTERD_PORT": "tcp://x"}) as daemon:
        assert wait_for_log(daemon, message="listening")["simd"] == "baseline"
        assert "RASTERD_THRAEDS" in wait_for_log(daemon, level="warning")["message"]
        assert "RASTERD_PORT" not in daemon.log.read_text()


@pytest.mark.parametrize("flags, words", [
    (["--queue-sise", 1], "did you mean --queue-size"), (["--threads", "2x"], "threads must be a whole number"),
    (["--max-lights", 0], "max-lights must be"), (["--simd", "sse9"], "simd must be"),
    (["--listen", "127.0.0.1:99999"], "HOST:PORT"), (["--token", ""], "token is empty"),
    (["--library", __file__], "Not a directory"), (["--config", ROOT / "none.conf"], "none.conf"),
])
def test_a_wrong_setting_stops_the_start(flags, words, tmp_path):
    assert_fails(rasterd("serve", "--listen", 0, "--data-dir", tmp_path, *flags), 2, words)


@pytest.mark.parametrize("text, words", [("\n\nqueue-sise = 1\n", ":3: unknown setting queue-sise; did you mean"),
                                         ("threads = 1\nthreads\n", ":2: expected NAME = VALUE")])
def test_a_wrong_config_line_is_named(text, words, scene, tmp_path):
    (tmp_path / "conf").write_text(text)
    assert_fails(rasterd("explain", scene, env={"RASTERD_CONFIG": str(tmp_path / "conf")}), 2, words)


def listed_settings():
    """{name: (summary, default)} from --help. `make settings-docs` brings the copies in line with it."""
    listing = rasterd("--help").stdout.decode().split("\nSettings")[1]
    rows = re.findall(r"^  --(\S+) \S+ +(.*?)(?: \[(.*)\])?$", listing, re.MULTILINE)
    assert len(rows) > 30
    return {name: (summary, default) for name, summary, default in rows}


def test_the_config_file_has_every_setting_with_its_summary_and_default(scene, tmp_path):
    text = (ROOT / "config/rasterd.conf").read_text()
    rows = re.findall(r"^# (.*)\n#([a-z-]+) = ?(.*)$", text, re.MULTILINE)
    settings = listed_settings()
    del settings["config"]
    assert {name: (summary, value) for summary, name, value in rows} == settings
    (tmp_path / "conf").write_text(re.sub(r"^#([a-z-]+ = .)", r"\1", text, flags=re.MULTILINE))
    assert rasterd("explain", scene, "--config", tmp_path / "conf").returncode == 0


def test_the_manual_has_every_setting_with_its_summary_and_default():
    text = (ROOT / "docs/settings.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \| ?(.*?) \| (.*) \|$", text, re.MULTILINE)
    assert {name: (summary, value) for name, value, summary in rows} == listed_settings()


def test_the_command_takes_and_lists_every_preview_option(daemon, tmp_path):
    model = tmp_path / "a.obj"
    model.write_text(TRIANGLE)
    described = daemon.request("GET", "/openapi.json").json()["paths"]["/v1/preview"]["post"]["parameters"]
    usage = rasterd("--help").stdout.decode()
    assert all(f"  --{option['name']} " in usage for option in described if option.get("in") == "query")
    for words, query in [([model, "--shadow", 0.9], "shadow=0.9"), (["--shadow", model], "shadow"),
                         (["--skybox", model], "skybox"), (["--skybox", "no", model], "skybox=no"),
                         (["--frames", 2, "--turntable", -90, model], "frames=2&turntable=-90")]:
        made = rasterd("render", "--width", 32, "--height", 32, *words, "-o", "-")
        assert made.stdout == daemon.post("/v1/preview?width=32&height=32&name=a.obj&" + query, TRIANGLE.encode()).body
    assert_fails(rasterd("render", "--camera", model, "-o", "-"), 2, "the model has none")
