"""memory-limit covers all that a request makes the daemon do, and follows the system's limits."""
import json
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import pytest
from harness import BINARY, Daemon
from scenes import assert_color
from traffic import assert_problem, flat_color, metrics, wait_for_log, wait_for_metrics

MIB = 1 << 20
SANITIZED = b"san.so" in BINARY.read_bytes()
unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer takes memory and addresses of its own")


def peak_mib(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) >> 10


@pytest.mark.parametrize("path", ["/v1/render", "/v1/jobs"])
def test_parsing_keeps_to_the_limit(path):
    objects = '{"objects":[' + "{}," * 400_000 + "{}]}"
    with Daemon("--memory-limit", 64) as daemon:
        for body in [objects.encode(), objects.encode("utf-16"), b"[" + b"1" * 24 * MIB + b"]"]:
            assert_problem(daemon.post(path, body), 422, "--memory-limit")
        assert SANITIZED or peak_mib(daemon) < 64
        wait_for_metrics(daemon, memory_used_bytes=0)


def test_submissions_at_once_keep_to_the_limit_and_each_may_take_most_of_it():
    body = json.dumps(flat_color() | {"comment": [{}] * 250_000})
    with Daemon("--memory-limit", 96) as daemon, ThreadPoolExecutor(6) as clients:
        assert daemon.post("/v1/jobs", body).status == 202
        assert set(clients.map(lambda _: daemon.post("/v1/jobs", body).status, range(12))) <= {202, 429}
        assert SANITIZED or peak_mib(daemon) < 96 + 16


@unsanitized
@pytest.mark.parametrize("option", ["-v", "-d"])
def test_the_limit_follows_ulimit(tmp_path, monkeypatch, option):
    (tmp_path / "limited").write_text(f'#!/bin/sh\nulimit {option} {512 << 10}\nexec "{BINARY}" "$@"\n')
    (tmp_path / "limited").chmod(0o755)
    monkeypatch.setattr(harness, "BINARY", tmp_path / "limited")
    for flags in [[], ["--memory-limit", 4096]]:
        with Daemon("--threads", 2, *flags) as daemon, ThreadPoolExecutor(6) as clients:
            assert 128 * MIB < metrics(daemon)["memory_limit_bytes"] < 384 * MIB
            for picture in clients.map(daemon.render, [flat_color(side=side) for side in [40, 300, 1500] * 4]):
                assert_color(picture, (1, 0, 0))
            assert_problem(daemon.post("/v1/render", flat_color(side=8192)), 422, "--memory-limit")
            assert not flags or "ulimit" in wait_for_log(daemon, level="warning")["message"]


@unsanitized
def test_memory_that_the_system_refuses_is_a_503():
    with Daemon("--threads", 1, "--memory-limit", 4096) as daemon:
        before = resource.prlimit(daemon.process.pid, resource.RLIMIT_AS)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (2048 * MIB, before[1]))
        assert_problem(daemon.post("/v1/render", flat_color()), 503, "out of memory")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, before)
        assert_color(daemon.render(flat_color()), (1, 0, 0))
