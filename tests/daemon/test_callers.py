"""Who may call with no token, and the ways in which a token could get lost."""
import subprocess

import pytest
from harness import BINARY, Daemon
from traffic import assert_problem, flat_color

APP = "https://app.example"


def status(daemon, headers, method="POST", path="/v1/render"):
    return daemon.request(method, path, flat_color() if method == "POST" else None, headers).status


@pytest.mark.parametrize("headers", [
    {"Origin": APP}, {"Origin": APP, "Sec-Fetch-Site": "cross-site"}, {"Origin": "null"}, {"Origin": ""},
    {"Origin": "http://127.0.0.1:1"}, {"Origin": "http://127.0.0.1"}, {"Sec-Fetch-Site": "same-site"},
    {"Origin": "http://127.0.0.1:{port}.example"}, {"Origin": "http://127.0.0.1:{port}@app.example"},
    {"Origin": APP, "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
], ids=str)
def test_a_foreign_page_is_refused(daemon, headers):
    headers = {name: value.format(port=daemon.port) for name, value in headers.items()}
    for path in ["/v1/render", "/v1/preview", "/v1/jobs", "/v1/assets"]:
        assert_problem(daemon.post(path, flat_color(), headers), 403, "--cors-origins")
    assert status(daemon, headers, "DELETE", "/v1/jobs/x") == 403


def test_the_daemons_own_pages_and_links_to_it_pass(daemon):
    assert status(daemon, {"Origin": daemon.url}) == 200
    assert status(daemon, {"Origin": "https://LOCALHOST", "Host": "localhost:443"}) == 200
    assert status(daemon, {"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}) == 200
    assert status(daemon, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, "GET", "/") == 200


def test_a_listed_page_may_post_and_embed():
    image = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}
    with Daemon("--cors-origins", APP) as daemon:
        assert status(daemon, {"Origin": APP, "Sec-Fetch-Site": "cross-site"}) == 200
        assert status(daemon, {"Origin": APP + ".net"}) == 403
        assert status(daemon, image | {"Referer": APP + "/page"}, "GET", "/v1/shaders") == 200
        assert status(daemon, image | {"Referer": APP + ".net/"}, "GET", "/v1/shaders") == 403
        assert status(daemon, image, "GET", "/v1/shaders") == 403


def test_only_local_hosts_are_served_on_loopback(daemon):
    for host in ["localhost", "LocalHost.:80", "app.localhost:1", "127.0.0.2", "[::1]:8080"]:
        assert status(daemon, {"Host": host}) == 200, host
    for host in ["app.example", "localhost.example", "notlocalhost", "127.0.0.1.example", "192.0.2.1", "[::2]", "[::1",
                 "localhost:80@app.example", "", "a" * 500]:
        assert_problem(daemon.request("GET", "/metrics", headers={"Host": host}), 403, "--allowed-hosts")
    assert status(daemon, {"Host": "localhost"}, "GET", "http://app.example/metrics") == 403
    assert status(daemon, {}, "GET", daemon.url + "/metrics") == 200


@pytest.mark.parametrize("flags, served", [
    (["--allowed-hosts", "Render.example:8080, *.farm.example"], ["render.example", "a.farm.example"]),
    (["--allowed-hosts", "render.example", "--token", "t"], ["render.example"]),
    (["--allowed-hosts", "*"], ["render.example", "a.farm.example", "myfarm.example"]),
    (["--token", "t"], ["render.example", "a.farm.example", "myfarm.example"]),
], ids=["list", "list and token", "any", "token"])
def test_other_hosts_are_served_if_listed_or_behind_a_token(flags, served):
    with Daemon(*flags) as daemon:
        hosts = ["localhost", "render.example", "a.farm.example", "myfarm.example"]
        assert [host for host in hosts if status(daemon, {"Host": host}, "GET", "/") == 200] == ["localhost", *served]


@pytest.mark.parametrize("variable, value", [("RASTERD_TOKEN", ""), ("RASTERD_TOKEN_FILE", ""),
                                             ("RASTERD_TOKEN", " \r"), ("RASTERD_TOKEN", '""'),
                                             ("RASTERD_TOKN", "sesame")])
def test_a_token_that_did_not_arrive_stops_the_start(variable, value):
    with pytest.raises(RuntimeError, match="no token|blank"):
        Daemon(env={variable: value})


def assert_needs(daemon, token):
    replies = [daemon.request("GET", "/metrics", headers=headers)
               for headers in [{}, {"Authorization": f"Bearer {token}"}]]
    assert [reply.status for reply in replies] == [401, 200]


def test_an_empty_variable_is_harmless_beside_a_token_and_outside_the_daemon():
    with Daemon("--token", "sesame", env={"RASTERD_TOKEN_FILE": ""}) as daemon:
        assert_needs(daemon, "sesame")
        health = subprocess.run([BINARY, "health", "--listen", str(daemon.port)], env={"RASTERD_TOKEN": ""})
        assert health.returncode == 0


@pytest.mark.parametrize("text, token", [
    ("# rasterd\rtoken = sesame\r", "sesame"), ("\ufeff# rasterd\r\nTOKEN=sesame", "sesame"),
    ("# rasterd\u2028token = sesame", "sesame"), ("threads = 1\n\ufefftoken = sesame\n", "sesame"),
    ('token = "ses #ame" # why\n', "ses #ame"), ("token = 'ses ;a\"me'\n", 'ses ;a"me'),
    ("[main] # all\ntoken = ses#ame ; why\n", "ses#ame"), ("token=#sesame\n", "#sesame"),
    (f"# {'long ' * 200}\ntoken = {'s' * 300}\n", "s" * 300),
], ids=range(9))
def test_a_config_file_keeps_its_token(tmp_path, text, token):
    (tmp_path / "conf").write_bytes(text.encode())
    with Daemon("--config", tmp_path / "conf") as daemon:
        assert_needs(daemon, token)


@pytest.mark.parametrize("content, words", [
    (b"token = # to do\n", "token is empty"), (b'token = ""\n', "token is empty"),
    (b'token = "ses\name"\n', ":1: a value"),
    (b"\n[main] token = sesame\n", ":2: expected"), (b"config = secrets.conf\n", "cannot name another"),
    ("token = sesame".encode("utf-16"), "not UTF-8"),
], ids=range(6))
def test_a_config_file_that_would_lose_its_token_stops_the_start(tmp_path, content, words):
    (tmp_path / "conf").write_bytes(content)
    with pytest.raises(RuntimeError, match=words):
        Daemon("--config", tmp_path / "conf")


def test_an_empty_name_of_a_config_file_stops_the_start():
    with pytest.raises(RuntimeError, match="config is empty"):
        Daemon("--config", "")


def test_a_token_file_with_old_mac_line_ends(tmp_path):
    (tmp_path / "tokens").write_bytes(b"# tokens\rfirst\rsecond\r")
    with Daemon("--token-file", tmp_path / "tokens") as daemon:
        assert_needs(daemon, "second")
