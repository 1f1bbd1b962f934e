"""Request bodies: a scene or a model, alone or in a form with its files."""
from __future__ import annotations

import json
import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Union

Source = Union[bytes, str, "os.PathLike[str]"]
"""A file's content, or its path."""
Scene = Union[Mapping[str, Any], Source]
Files = Union[Mapping[str, Source], Iterable[Union[str, "os.PathLike[str]"]]]
"""Sources by the names that the scene or model uses, or paths that go by their last names."""


class Body(NamedTuple):
    content: bytes
    content_type: str = "application/octet-stream"


def read(source: Source) -> bytes:
    return source if isinstance(source, bytes) else Path(source).read_bytes()


def _file_part(name: str, source: Source) -> tuple[str, bytes]:
    """Escapes the name as browsers do. A backslash is a folder separator to the daemon."""
    escaped = name.translate({ord('"'): "%22", ord("\r"): "%0D", ord("\n"): "%0A", ord("\\"): "/"})
    return f'name="file"; filename="{escaped}"', read(source)


def _file_parts(files: Files) -> list[tuple[str, bytes]]:
    if isinstance(files, (str, bytes, os.PathLike)):
        raise TypeError("files is a list of paths, or a mapping from names to paths or bytes")
    if isinstance(files, Mapping):
        return [_file_part(name, source) for name, source in files.items()]
    return [_file_part(Path(path).name, path) for path in files]


def _form(parts: list[tuple[str, bytes]]) -> Body:
    boundary = secrets.token_hex(16)
    pieces = []
    for disposition, content in parts:
        pieces += [f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode(), content, b"\r\n"]
    return Body(b"".join([*pieces, f"--{boundary}--\r\n".encode()]), f"multipart/form-data; boundary={boundary}")


def _to_list(value: Any) -> Any:
    """Lets a scene hold NumPy arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"a scene cannot hold a {type(value).__name__}")
    return value.tolist()


def scene_body(scene: Scene, files: Files) -> Body:
    if isinstance(scene, Mapping):
        text = json.dumps(dict(scene), allow_nan=False, default=_to_list).encode()
    else:
        text = scene.encode() if isinstance(scene, str) and scene.lstrip().startswith("{") else read(scene)
    parts = _file_parts(files)
    return _form([('name="scene"', text), *parts]) if parts else Body(text, "application/json")


def model_body(model: Source, name: str, files: Files) -> Body:
    parts = _file_parts(files)
    return _form([_file_part(name, model), *parts]) if parts else Body(read(model))
