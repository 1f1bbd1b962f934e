import hashlib
import os
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Daemon, multipart
from job_tools import assert_solid, png, solid
from scenes import flat_view, paint, wall

KIB = 1024


def path_of(content):
    return "/v1/assets/" + hashlib.sha256(content).hexdigest()


def stored_files(data_dir):
    return {path.name: path.stat().st_size for path in data_dir.rglob("*") if path.is_file() and
            path.name != "assets.ledger"}


def test_an_asset_is_named_by_its_digest_until_deleted(daemon):
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # of "abc", from FIPS 180
    path = f"/v1/assets/{digest}"
    first = daemon.post("/v1/assets", b"abc")
    assert (first.status, first.headers["Location"]) == (201, path)
    assert first.json() == {"ref": f"sha256:{digest}", "sha256": digest, "size": 3}
    again = daemon.post("/v1/assets", b"abc")
    assert (again.status, again.json()) == (200, first.json())
    assert daemon.request("GET", path).body == b"abc"
    assert daemon.request("GET", f"/v1/assets/sha256:{digest.upper()}").body == b"abc"
    head = daemon.request("HEAD", path)
    assert (head.status, head.headers["Content-Length"], head.body) == (200, "3", b"")
    assert daemon.request("DELETE", path).status == 204
    assert [daemon.request(method, path).status for method in ("GET", "HEAD", "DELETE")] == [404] * 3


def test_a_scene_names_an_asset(daemon):
    ref = daemon.post("/v1/assets", png("#0000ff")).json()["ref"]
    assert_solid(daemon.post("/v1/render", flat_view([wall(paint("Unlit", _MainTex=ref))])), (0, 0, 255))


def test_a_form_gives_its_one_file(daemon):
    content = os.urandom(100)
    assert daemon.post("/v1/assets", *multipart({"a.bin": content})).headers["Location"] == path_of(content)
    assert daemon.post("/v1/assets", *multipart({"a": b"1", "b": b"2"})).status == 400


def test_an_empty_upload_is_refused(daemon):
    assert daemon.post("/v1/assets", b"").status == 400


@pytest.mark.parametrize("name", ["abc", "g" * 64, "a" * 65, "..", "..%2Fassets.ledger"])
def test_only_a_digest_names_an_asset(daemon, name):
    daemon.post("/v1/assets", b"so that the folder exists")
    assert [daemon.request(method, f"/v1/assets/{name}").status for method in ("GET", "DELETE")] == [404, 404]


def test_the_quota_counts_what_is_there_now(tmp_path):
    one, two, three = (os.urandom(600 * KIB) for _ in range(3))
    with Daemon("--asset-quota-mib", 1, data_dir=tmp_path) as daemon:
        assert daemon.post("/v1/assets", one).status == 201
    with Daemon("--asset-quota-mib", 1, data_dir=tmp_path) as daemon:
        refused = daemon.post("/v1/assets", two)
        assert refused.status == 507 and "asset-quota-mib" in refused.json()["detail"]
        assert daemon.post("/v1/assets", one).status == 200
        assert daemon.request("DELETE", path_of(one)).status == 204
        assert daemon.post("/v1/assets", two).status == 201
    (tmp_path / "assets" / hashlib.sha256(two).hexdigest()).unlink()
    with Daemon("--asset-quota-mib", 1, data_dir=tmp_path) as daemon:
        assert daemon.post("/v1/assets", three).status == 201


def test_daemons_on_one_volume_share_the_quota(tmp_path):
    with Daemon("--asset-quota-mib", 1, data_dir=tmp_path) as a, Daemon("--asset-quota-mib", 1, data_dir=tmp_path) as b:
        with ThreadPoolExecutor(8) as pool:
            statuses = list(pool.map(lambda one: one.post("/v1/assets", os.urandom(64 * KIB)).status, [a, b] * 20))
    assert sorted(statuses) == [201] * 16 + [507] * 24
    assert list(stored_files(tmp_path).values()) == [64 * KIB] * 16


def test_a_write_that_runs_out_of_room_leaves_nothing():
    with Daemon() as daemon:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (512 * KIB, 512 * KIB))
        refused = daemon.post("/v1/assets", os.urandom(1024 * KIB))
        assert refused.status == 507 and "full" in refused.json()["detail"]
        assert stored_files(daemon.data_dir) == {}
        assert daemon.post("/v1/assets", b"small").status == 201


def test_renders_need_no_data_folder(tmp_path):
    (tmp_path / "file").touch()
    with Daemon(data_dir=tmp_path / "file" / "data") as daemon:
        assert_solid(daemon.post("/v1/render", solid("#ff0000")), (255, 0, 0))
        for path in "/v1/assets", "/v1/jobs":
            refused = daemon.post(path, solid("#ff0000"))
            assert refused.status == 503 and "data-dir" in refused.json()["detail"]
