"""Previews and inspections as jobs."""
import model_files as m
import pytest
from harness import multipart
from job_tools import Fleet, occupy
from model_views import assert_refused
from packed_files import TEXTURED, zipped


@pytest.fixture(params=["sqlite", "redis"])
def fleet(request, tmp_path):
    with Fleet(tmp_path, request.param) as running:
        yield running


def submit(daemon, path, *request):
    reply = daemon.post(f"/v1/jobs/{path}", *request)
    assert reply.status == 202, reply.body
    return reply.json()["id"]


def test_they_outlive_their_daemon_and_their_asset(fleet):
    daemon = fleet.start()
    asset = daemon.post("/v1/assets", zipped(TEXTURED))
    requests = [("preview?width=32&height=24&format=webp&priority=low", *multipart(TEXTURED)),
                (f"preview?width=32&height=24&priority=low&name={asset.json()['ref']}/a.obj", b""),
                ("inspect?priority=low", m.binary_stl())]
    wanted = [daemon.post(f"/v1/{path}", *request) for path, *request in requests]
    blockers = occupy(daemon)
    jobs = [submit(daemon, *request) for request in requests]
    assert {(daemon.job(job)["status"], daemon.job(job)["priority"]) for job in jobs} == {("queued", "low")}
    assert daemon.request("DELETE", asset.headers["Location"]).status == 204
    daemon.crash()
    daemon = fleet.start()
    for job in blockers:
        daemon.cancel(job)
    for job, direct in zip(jobs, wanted):
        result = daemon.result(job)
        assert (result.status, result.body) == (200, direct.body)
        assert result.headers["Content-Type"] == direct.headers["Content-Type"]


def test_options_are_checked_at_once_and_the_kind_is_part_of_the_request(daemon):
    assert_refused(daemon.post("/v1/jobs/preview?widht=1", m.obj()), '"width"')
    key = {"Idempotency-Key": "one model"}
    assert submit(daemon, "inspect", m.obj(), key) == submit(daemon, "inspect", m.obj(), key)
    assert daemon.post("/v1/jobs/preview", m.obj(), key).status == 409
    failed = submit(daemon, "preview", b"hello")
    assert_refused(daemon.request("GET", f"/v1/jobs/{failed}/result?wait=60"), "not a model")
