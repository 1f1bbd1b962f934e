"""Shaders in source through the service: stopping them, jobs, the clients, and where native code is forbidden."""
import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest
from client_samples import GREEN, pixels, write_files
from harness import ROOT, Daemon, multipart
from scenes import assert_color, flat_view, paint, wall
from sources import cg, drawn_with, giving, shader
from traffic import assert_problem, flat_color, log_lines, send_scene, wait_for_log, wait_for_metrics, wait_until

sys.path.insert(0, str(ROOT / "clients/python"))
import rasterd  # noqa: E402

PR_SET_MDWE, PR_GET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN = 65, 66, 1
TONED = shader('Name "Fill"' + giving("TONE", '#include "tone.cginc"'), name="Lender/Toned").encode()
TONE = b"#define TONE float4(0, 1, 0, 1)"
ENDLESS = {
    "fragment": cg("float4 frag(v2f_img i) : SV_Target { while (i.uv.x < 2) i.uv = frac(i.uv * 3); return i.uv.x; }"),
    "vertex": cg("""float4 vert(float4 v : POSITION) : SV_POSITION { while (v.x < 2) v = frac(v * 3); return v; }
        float4 frag() : SV_Target { return 1; }""", "vert"),
}


@pytest.mark.parametrize("jit", ["true", "false"])
def test_an_endless_loop_stops_at_a_deadline_and_on_a_hang_up(jit):
    with Daemon("--jit", jit, "--threads", 1, "--max-shader-steps", 2 ** 31 - 1) as daemon:
        for done, code in enumerate(ENDLESS.values()):
            assert_problem(daemon.post("/v1/render", drawn_with(shader(code), job={"timeout_ms": 200})), 504, "200 ms")
            wait_for_metrics(daemon, renders_running=0)
            with send_scene(daemon, drawn_with(shader(code))):
                wait_for_metrics(daemon, renders_running=1)
                assert_color(daemon.render(flat_color()), (1, 0, 0))
            wait_for_metrics(daemon, renders_running=0, memory_used_bytes=0)
            wait_until(lambda: len(log_lines(daemon, status=499)) == done + 1)


def test_a_job_keeps_its_shader_and_include(daemon):
    ref = daemon.post("/v1/assets", TONED).json()["ref"]
    form = multipart({"tone.cginc": TONE}, flat_view([wall(paint(ref))]))
    place = daemon.post("/v1/jobs", *form).headers["Location"]
    wait_until(lambda: daemon.request("GET", f"{place}?wait=10").json()["status"] not in ("queued", "running"))
    assert_color(daemon.request("GET", f"{place}/result").image(), (0, 1, 0))


def test_the_python_client_checks_a_shader(daemon, tmp_path):
    client = rasterd.Client(daemon.url)
    path, include = write_files(tmp_path, {"a b.shader": TONED, "tone.cginc": TONE})
    for source, files in (path, [include]), (str(path), [include]), (TONED, {"tone.cginc": TONE}):
        assert client.check_shader(source, files)["passes"] == [{"name": "Fill", "light_mode": "Always"}]
    with pytest.raises(rasterd.RasterdError, match=r"a b\.shader:7:\d+.*tone\.cginc"):
        client.check_shader(path)
    with pytest.raises(rasterd.RasterdError, match=r"tone\.cginc:2:\d+.*missing"):
        client.check_shader(path, {"tone.cginc": b"\nstatic float TONE = missing;"})


def render_sh(daemon, scene):
    return subprocess.run([ROOT / "clients/shell/render.sh", "-o", "-", scene], capture_output=True,
                          env=os.environ | {"RASTERD_URL": daemon.url}, timeout=300)


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("code", [
    TONED.decode(), shader(before='UsePass "Lender/Toned/FILL"'), 'Shader "A" { FallBack\n"middle" }',
    'Shader "A" { Fallback "b.shader" }'], ids=["include", "UsePass", "Fallback", "file"])
def test_the_shell_client_sends_what_a_shader_names(tmp_path, code, inline):
    scene = drawn_with(code) if inline else flat_view([wall(paint("main.shader"))])
    write_files(tmp_path, {
        "s.json": scene, "main.shader": code.encode(), "b.shader": TONED.decode().encode("utf-16"),
        "deep/c.shader": shader(before='UsePass "Lender/Toned/FILL"', name="Middle").encode("utf-8-sig"),
        "tone.cginc": b'#include "deep/a.cginc"', "deep/a.cginc": TONE,
        "unnamed.shader": b'Shader "Lender/Tone" {}' + b" " * 2_000_000})
    with Daemon("--max-body-mib", 1) as daemon:
        done = render_sh(daemon, tmp_path / "s.json")
    assert (done.returncode, done.stderr) == (0, b"")
    assert (pixels(done.stdout) == GREEN).all()


def test_the_shell_client_says_where_a_fault_is(daemon, tmp_path):
    write_files(tmp_path, {"s.json": flat_view([wall(paint("a.shader"))]), "a.shader": TONED,
                           "tone.cginc": b"\nstatic float TONE = missing;"})
    assert b"422: tone.cginc:2:21: " in render_sh(daemon, tmp_path / "s.json").stderr


def test_one_line_says_that_executable_memory_is_forbidden():
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int] + [ctypes.c_ulong] * 4
    if prctl(PR_GET_MDWE, 0, 0, 0, 0) < 0 or " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs AVX2 and Linux 6.3")
    with Daemon(before_exec=lambda: prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0)) as daemon:
        for level in 0.25, 0.75:
            reply = daemon.post("/v1/render", drawn_with(shader(giving(level))), {"X-Request-Id": f"at-{level}"})
            assert_color(reply.image(), [level] * 3)
        wait_for_log(daemon, request_id="at-0.75")
        assert daemon.log.read_text().count("forbids executable memory") == 1
