"""Seeds for the fuzzer of packed models."""
import gzip
import io
import zipfile
from collections.abc import Iterator
from unittest import mock

import gltf_seeds


def zipped(files: dict[str, bytes], method: int) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def seeds() -> Iterator[tuple[str, bytes]]:
    _, model = next(iter(gltf_seeds.seeds()))
    files = {"Modèl\\a.gltf": model, "__MACOSX/._a.gltf": b"\0", "notes/": b"", "notes/readme.txt": b"hello"}
    yield "deflated", zipped(files, zipfile.ZIP_DEFLATED)
    yield "stored", zipped(files, zipfile.ZIP_STORED)
    with mock.patch("zipfile.ZIP64_LIMIT", 0):
        wide = zipped(files, zipfile.ZIP_STORED)
    yield "zip64", wide
    yield "nested", zipped({"a.zip": zipped({"a.gz": gzip.compress(model, mtime=0)}, 0)}, zipfile.ZIP_STORED)
    yield "members", gzip.compress(model[:40], mtime=0) + gzip.compress(model[40:], mtime=0)
