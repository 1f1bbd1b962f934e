"""Tokens, TLS, CORS and the limits on connections and bodies."""
import contextlib
import http.client
import json
import select
import ssl
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, Daemon, Reply, multipart
from scenes import assert_color
from traffic import (assert_problem, connect, flat_color, read_reply, send_head, wait_for_log, wait_for_metrics,
                     wait_until)

MIB = 1 << 20


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_token_guards_all_but_probes_and_static_files():
    with Daemon("--token", "s3cret-token") as daemon:
        for method, path in [("POST", "/v1/render"), ("POST", "/v1/preview"), ("POST", "/v1/explain"),
                             ("GET", "/v1/shaders"), ("POST", "/v1/jobs"), ("GET", "/v1/jobs/x/result"),
                             ("POST", "/v1/assets"), ("DELETE", "/v1/assets/x"), ("GET", "/metrics")]:
            reply = daemon.request(method, path)
            assert_problem(reply, 401)
            assert reply.headers["WWW-Authenticate"].startswith("Bearer")
        for path in ["/healthz", "/readyz", "/", "/examples/index.json", "/openapi.json", "/schema/scene.json"]:
            assert daemon.request("GET", path).status == 200
        for wrong in ["Bearer s3cret-toke", "Bearer s3cret-token2", "Bearer ", "Basic s3cret-token", "s3cret-token"]:
            assert_problem(daemon.post("/v1/render", flat_color(), {"Authorization": wrong}), 401)
        assert_problem(daemon.post("/v1/render", b" " * 20 * MIB), 401)
        assert daemon.post("/v1/render", flat_color(), {"Authorization": "bearer  s3cret-token"}).status == 200
        wait_for_log(daemon, path="/v1/render", status=200)
        assert "s3cret" not in daemon.log.read_text()
        assert b"s3cret" not in Path(f"/proc/{daemon.process.pid}/cmdline").read_bytes()


def test_tokens_from_a_file_saved_on_windows(tmp_path):
    (tmp_path / "tokens").write_bytes("first\r\n# a comment\r\n\r\n second \r\n".encode("utf-8-sig"))
    with Daemon("--token-file", tmp_path / "tokens") as daemon:
        statuses = [daemon.request("GET", "/v1/shaders", headers=bearer(token)).status
                    for token in ["first", "second", "# a comment", ""]]
        assert statuses == [200, 200, 401, 401]


@pytest.mark.parametrize("content", [b"", b"# none\n", "secret".encode("utf-16")])
def test_a_useless_token_file_stops_the_start(tmp_path, content):
    (tmp_path / "tokens").write_bytes(content)
    with pytest.raises(RuntimeError, match="token-file"):
        Daemon("--token-file", tmp_path / "tokens")


@pytest.mark.parametrize("flags, warned", [(["--listen", "0.0.0.0:0"], True), (["--listen", "127.0.0.1:0"], False),
                                           (["--listen", "0.0.0.0:0", "--token", "secret"], False)])
def test_a_warning_beyond_loopback_without_a_token(tmp_path, flags, warned):
    with subprocess.Popen([BINARY, "serve", "--data-dir", tmp_path, *flags], stderr=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stderr.readline())["message"] == "listening"
        finally:
            process.terminate()
        assert (b"no token" in process.stderr.read()) == warned
    assert process.returncode == 0


def test_cors_answers_listed_origins_only(daemon):
    page = {"Origin": "https://app.example"}
    assert "Access-Control-Allow-Origin" not in daemon.request("GET", "/healthz", headers=page).headers
    with Daemon("--cors-origins", "http://other.example, https://app.example/", "--token", "t") as listed:
        preflight = listed.request("OPTIONS", "/v1/render", headers=page | {"Access-Control-Request-Method": "POST"})
        assert preflight.status == 204
        assert "POST" in preflight.headers["Access-Control-Allow-Methods"]
        assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
        for reply in [preflight, listed.post("/v1/render", flat_color(), page)]:
            assert reply.headers["Access-Control-Allow-Origin"] == page["Origin"]
        for origin in ["https://app.example.net", "https://app.exampl", "null"]:
            headers = listed.request("GET", "/healthz", headers={"Origin": origin}).headers
            assert "Access-Control-Allow-Origin" not in headers and headers["Vary"] == "Origin"


@pytest.fixture
def tls_flags(tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out",
                    "cert.pem"], cwd=tmp_path, check=True, capture_output=True)
    return ["--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem"]


def test_tls(tls_flags):
    with Daemon(*tls_flags, "--max-body-mib", 1) as daemon:
        def post(body):
            trust = ssl.create_default_context(cafile=tls_flags[1])
            with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", daemon.port, context=trust)) as link:
                link.request("POST", "/v1/render", body)
                response = link.getresponse()
                return Reply(response.status, response.headers, response.read())

        assert post(json.dumps(flat_color(side=800, format="rgba"))).body == b"\xff\0\0\xff" * 800 * 800
        assert_problem(post(b" " * 8 * MIB), 413, "max_body_mib")
        assert_problem(post(iter([b" " * MIB] * 8)), 413, "max_body_mib")
        health = subprocess.run([BINARY, "health", "--listen", f"127.0.0.1:{daemon.port}", *tls_flags])
        assert health.returncode == 0


def test_bad_tls_files_stop_the_start(tls_flags):
    with pytest.raises(RuntimeError, match="tls-key is not set"):
        Daemon(*tls_flags[:2])
    with pytest.raises(RuntimeError, match="not a PEM certificate and its key"):
        Daemon(*tls_flags[:3], tls_flags[1])


@pytest.fixture(scope="module")
def strict():
    with Daemon("--max-body-mib", 1, "--max-parts", 3) as running:
        yield running


def test_a_body_at_the_limit_passes_and_one_byte_more_does_not(strict):
    scene = json.dumps(flat_color()).encode()
    for shape in [bytes, lambda body: iter([body])]:
        assert_color(strict.post("/v1/render", shape(scene.ljust(MIB))).image(), (1, 0, 0))
        assert_problem(strict.post("/v1/render", shape(scene.ljust(MIB + 1))), 413, "--max-body-mib")


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}])
def test_a_large_body_is_refused_before_it_is_sent(strict, expect):
    with send_head(strict, {"Content-Length": 50 * MIB} | expect) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_small_body_is_invited(strict):
    with send_head(strict, {"Content-Length": 2, "Expect": "100-continue"}) as connection:
        assert connection.recv(12) == b"HTTP/1.1 100"


def test_a_client_that_sends_it_all_still_reads_the_refusal(strict):
    assert_problem(strict.post("/v1/render", b" " * 40 * MIB), 413, "--max-body-mib")
    assert_problem(strict.post("/v1/render", iter([b" " * MIB] * 40)), 413, "--max-body-mib")


def test_parts_are_counted(strict):
    assert strict.post("/v1/render", *multipart({"a": b"1", "b": b"2"}, flat_color())).status == 200
    assert_problem(strict.post("/v1/render", *multipart(dict.fromkeys("abc", b"1"), flat_color())), 413, "--max-parts")


def test_bodies_share_the_memory_limit():
    with Daemon("--memory-limit", 64) as daemon:
        assert_problem(daemon.post("/v1/render", b" " * 40 * MIB), 413, "--memory-limit")
        with send_head(daemon, {"Content-Length": 20 * MIB}) as unfinished:
            unfinished.sendall(b" " * (20 * MIB - 1))
            wait_for_metrics(daemon, memory_used_bytes=20 * MIB)
            refused = daemon.post("/v1/render", b" " * 20 * MIB)
            assert_problem(refused, 429, "--memory-limit")
            assert refused.headers["Retry-After"]
        wait_for_metrics(daemon, memory_used_bytes=0)


def test_connections_past_the_limit_are_told_so():
    with Daemon("--max-connections", 3) as daemon:
        wait_for_metrics(daemon, connections=1)
        with contextlib.ExitStack() as held:
            for _ in range(3):
                connection = held.enter_context(connect(daemon))
                connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                assert read_reply(connection).status == 200
            assert_problem(daemon.post("/v1/render", flat_color()), 503, "--max-connections")
            assert daemon.request("GET", "/healthz").status == 200
        wait_until(lambda: daemon.post("/v1/render", flat_color()).status == 200)


@pytest.mark.parametrize("start", [b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n",
                                   b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nX-Slow: "], ids=["body", "headers"])
def test_a_dripping_request_is_cut_off(start):
    with Daemon("--max-upload-seconds", 1) as daemon, connect(daemon) as connection:
        connection.sendall(start)
        while not select.select([connection], [], [], 0.13)[0]:
            connection.sendall(b"x")
        assert_problem(read_reply(connection), 408, "--max-upload-seconds")


def test_a_silent_connection_is_closed():
    with Daemon("--max-idle-seconds", 1) as daemon, send_head(daemon, {"Content-Length": 5}) as connection:
        assert connection.recv(1) == b""
        wait_for_log(daemon, status=408)
