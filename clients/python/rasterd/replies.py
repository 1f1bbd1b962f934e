"""What the daemon's replies become."""
from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from functools import cached_property
from pathlib import Path
from typing import Any


class RasterdError(Exception):
    """The daemon's refusal. `problem` is its whole RFC 9457 document."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        super().__init__(status, problem)
        self.status = status
        self.problem = problem
        self.detail: str = problem.get("detail", "")
        self.pointer: str | None = problem.get("pointer")

    def __str__(self) -> str:
        place = "{file}:{line}:{column}: ".format_map(self.problem) if {"file", "line"} <= self.problem.keys() else ""
        return f"{self.status}: {place}{self.detail}" + (f" (at {self.pointer})" if self.pointer else "")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(self.body)
        return document

    def error(self) -> RasterdError:
        """A proxy's error page stands in for the detail."""
        if self.body and self.headers.get_content_type() == "application/problem+json":
            return RasterdError(self.status, self.json())
        return RasterdError(self.status, {"detail": self.body[:200].decode(errors="replace").strip()})


@dataclass(frozen=True)
class Image:
    """A rendered picture, or an archive of arrays. A notebook shows it if it is a PNG or a JPEG."""

    data: bytes = field(repr=False)
    content_type: str
    width: int
    height: int
    warnings: tuple[str, ...]
    timings: dict[str, float]
    """Milliseconds in each stage."""
    headers: Message = field(repr=False, compare=False)

    @classmethod
    def from_reply(cls, reply: Reply) -> Image:
        headers = reply.headers
        stages = re.findall(r"(\w+);dur=([\d.]+)", headers.get("Server-Timing", ""))
        return cls(reply.body, headers.get_content_type(), int(headers.get("Rasterd-Width", 0)),
                   int(headers.get("Rasterd-Height", 0)), tuple(headers.get_all("Rasterd-Warning", [])),
                   {stage: float(ms) for stage, ms in stages}, headers)

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The NumPy arrays of a scene with `output.buffers`, by name. Only this needs NumPy."""
        if self.content_type != "application/x-npz":
            raise TypeError(f"the reply is {self.content_type}; for arrays, list output.buffers in the scene")
        import numpy
        with numpy.load(io.BytesIO(self.data)) as archive:
            return dict(archive)

    def __getitem__(self, name: str) -> Any:
        return self.arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.data.startswith(b"\x89PNG") else None

    def _repr_jpeg_(self) -> bytes | None:
        return self.data if self.content_type == "image/jpeg" else None


@dataclass(frozen=True)
class Job:
    """A job's state at one moment."""

    id: str
    status: str
    """queued, running, done, failed or cancelled."""
    progress: float
    error: RasterdError | None
    """Why it failed."""
    document: dict[str, Any] = field(repr=False)

    @classmethod
    def from_reply(cls, reply: Reply) -> Job:
        return cls.from_document(reply.json())

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Job:
        problem = document.get("error")
        return cls(document["id"], document["status"], document.get("progress", 0),
                   RasterdError(problem["status"], problem) if problem else None, document)

    @property
    def finished(self) -> bool:
        return self.status not in ("queued", "running")
