"""The daemon's routes as methods."""
from __future__ import annotations

import hashlib
import ipaddress
import os
import random
import secrets
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, Union
from urllib.parse import quote, urlencode, urlsplit

from .bodies import Body, Files, Scene, Source, model_body, read, scene_body
from .replies import Image, Job, Reply

_LONG_POLL_SECONDS = 20.0
_PROGRESS_POLL_SECONDS = 1.0

Option = Union[str, float, bool, Sequence[str], None]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _retry_delay(reply: Reply, attempt: int) -> float:
    """What Retry-After asks, or a growing pause; and a little more, so that clients do not return together."""
    header = reply.headers.get("Retry-After", "").strip()
    if header.isdecimal():
        delay = float(header)
    elif date := parsedate_tz(header):
        delay = max(0, mktime_tz(date) - time.time())
    else:
        delay = min(30, 0.5 * 2 ** attempt)
    return delay * random.uniform(1, 1.25)


def _option_text(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _job_path(job: Job | str) -> str:
    return "/v1/jobs/" + quote(job.id if isinstance(job, Job) else job, safe="")


def _asset_path(ref: str) -> str:
    return "/v1/assets/" + quote(ref.removeprefix("sha256:"), safe="")


def _query(name: str, options: dict[str, Option]) -> str:
    words = {key: _option_text(value) for key, value in options.items() if value is not None}
    return "?" + urlencode({"name": name, **words}, quote_via=quote)


def _model_request(route: str, model: Source, files: Files, name: str | None,
                   options: dict[str, Option]) -> tuple[str, Body]:
    """An asset is named, not sent. `name` then picks a file in it."""
    if isinstance(model, str) and model.startswith("sha256:"):
        if files:
            raise ValueError("an asset takes no files: upload a ZIP archive of the model with them")
        return route + _query(f"{model}/{name}" if name else model, options), Body(b"")
    own_name = "model" if isinstance(model, bytes) else Path(model).name
    return route + _query(name or own_name, options), model_body(model, name or own_name, files)


class Client:
    """Threads may share one. A refusal raises RasterdError, and a daemon out of reach OSError.

    `url` and `token` default to RASTERD_URL and RASTERD_TOKEN. `timeout` is the seconds of silence that end a
    request. A 429 or 503 is tried again up to `retries` times.
    """

    def __init__(self, url: str | None = None, *, token: str | None = None, timeout: float = 300,
                 retries: int = 5) -> None:
        self.url = (url or os.environ.get("RASTERD_URL") or "http://127.0.0.1:8080").rstrip("/")
        self.timeout = timeout
        self.retries = retries
        self._token = token or os.environ.get("RASTERD_TOKEN")
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"the daemon's URL must start with http:// or https://, unlike {self.url!r}")
        # No handler for redirects, which would take the token elsewhere, nor for errors, which are replies here.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())
        if not _is_loopback(address.hostname):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def render(self, scene: Scene, files: Files = ()) -> Image:
        """`scene` is a mapping, JSON text or a path. `files` go with it."""
        return Image.from_reply(self._request("POST", "/v1/render", scene_body(scene, files)))

    def explain(self, scene: Scene, files: Files = ()) -> dict[str, Any]:
        """The frame's draws in order, under "draws"."""
        return self._request("POST", "/v1/explain", scene_body(scene, files)).json()

    def preview(self, model: Source, files: Files = (), *, name: str | None = None, **options: Option) -> Image:
        """A model, a shader, a ZIP archive or an asset, framed and lit, by the `options` of /v1/preview.

        `name` tells the format of bytes, or picks one of an archive's models.
        """
        return Image.from_reply(self._request("POST", *_model_request("/v1/preview", model, files, name, options)))

    def preview_url(self, name: str, **options: Option) -> str:
        """Where an <img> finds the preview of an asset or a library file."""
        return f"{self.url}/v1/preview{_query(name, options)}"

    def inspect(self, model: Source, files: Files = (), *, name: str | None = None,
                **options: Option) -> dict[str, Any]:
        """The model's size, volume, nodes, materials and so on."""
        return self._request("POST", *_model_request("/v1/inspect", model, files, name, options)).json()

    def check_shader(self, shader: Source, files: Files = (), *, name: str | None = None) -> dict[str, Any]:
        """Compiles ShaderLab source, with its includes in `files`, and describes its properties and passes."""
        name = name or ("source.shader" if isinstance(shader, bytes) else Path(shader).name)
        path = "/v1/shaders/check?" + urlencode({"name": name}, quote_via=quote)
        return self._request("POST", path, model_body(shader, name, files)).json()

    def upload_asset(self, source: Source) -> str:
        """Stores a file, unless the daemon has it, and returns the "sha256:..." name that scenes use for it."""
        content = read(source)
        ref = "sha256:" + hashlib.sha256(content).hexdigest()
        if not self.has_asset(ref):
            self._request("POST", "/v1/assets", Body(content))
        return ref

    def has_asset(self, ref: str) -> bool:
        return self._request("HEAD", _asset_path(ref), accept=404).status != 404

    def download_asset(self, ref: str) -> bytes:
        return self._request("GET", _asset_path(ref)).body

    def delete_asset(self, ref: str) -> None:
        self._request("DELETE", _asset_path(ref))

    def submit(self, scene: Scene, files: Files = (), *, idempotency_key: str | None = None) -> Job:
        """Queues a render. Submitting again with the same key gives the same job."""
        return self._submit("/v1/jobs", scene_body(scene, files), idempotency_key)

    def submit_preview(self, model: Source, files: Files = (), *, name: str | None = None,
                       idempotency_key: str | None = None, **options: Option) -> Job:
        return self._submit(*_model_request("/v1/jobs/preview", model, files, name, options), idempotency_key)

    def submit_inspection(self, model: Source, files: Files = (), *, name: str | None = None,
                          idempotency_key: str | None = None, **options: Option) -> Job:
        return self._submit(*_model_request("/v1/jobs/inspect", model, files, name, options), idempotency_key)

    def job(self, job: Job | str, *, wait: float = 0) -> Job:
        """The job's state now, or once it finishes if that is within `wait` seconds."""
        return Job.from_reply(self._request("GET", f"{_job_path(job)}?wait={wait:.3f}"))

    def jobs(self, status: str | None = None, *, page_size: int = 100) -> Iterator[Job]:
        """The jobs, oldest first, or those of one status. Only a daemon that has a token lists them."""
        path = "/v1/jobs?" + urlencode({"limit": page_size, **({"status": status} if status else {})})
        while path:
            page = self._request("GET", path).json()
            yield from map(Job.from_document, page["jobs"])
            path = page.get("next", "")

    def result(self, job: Job | str, *, timeout: float | None = None,
               on_progress: Callable[[Job], object] | None = None) -> Image:
        """Waits for the job's picture. After `timeout` seconds it raises TimeoutError, and the job goes on."""
        return Image.from_reply(self._await_result(job, timeout, on_progress))

    def inspection(self, job: Job | str, *, timeout: float | None = None) -> dict[str, Any]:
        """Waits in the same way for the result of submit_inspection."""
        return self._await_result(job, timeout, None).json()

    def delete_job(self, job: Job | str) -> None:
        """Cancels an unfinished job, or removes a finished one and its picture."""
        self._request("DELETE", _job_path(job))

    def _submit(self, path: str, body: Body, idempotency_key: str | None) -> Job:
        headers = {"Idempotency-Key": idempotency_key or secrets.token_hex(16)}
        return Job.from_reply(self._request("POST", path, body, headers))

    def _await_result(self, job: Job | str, timeout: float | None,
                      on_progress: Callable[[Job], object] | None) -> Reply:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        poll = min(_PROGRESS_POLL_SECONDS if on_progress else _LONG_POLL_SECONDS, self.timeout / 2)
        while True:
            state = self.job(job, wait=max(0, min(poll, deadline - time.monotonic())))
            if on_progress:
                on_progress(state)
            if state.finished:
                return self._request("GET", _job_path(job) + "/result")
            if time.monotonic() >= deadline:
                raise TimeoutError(f"job {state.id} is still {state.status}")

    def _request(self, method: str, path: str, body: Body | None = None, headers: dict[str, str] | None = None,
                 *, accept: int = 200) -> Reply:
        request = urllib.request.Request(self.url + path, body.content if body else None, headers or {}, method=method)
        if body:
            request.add_header("Content-Type", body.content_type)
        if self._token:
            request.add_header("Authorization", f"Bearer {self._token}")
        attempt = 0
        while True:
            with self._opener.open(request, timeout=self.timeout) as response:
                reply = Reply(response.status, response.headers, response.read())
            if 200 <= reply.status < 300 or reply.status == accept:
                return reply
            if reply.status not in (429, 503) or attempt >= self.retries:
                raise reply.error()
            time.sleep(_retry_delay(reply, attempt))
            attempt += 1
