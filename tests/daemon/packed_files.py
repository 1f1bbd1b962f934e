"""Writers of ZIP archives, and a textured model to put in them."""
import io
import zipfile
from unittest import mock

import model_files as m

TEXTURED = {"a.obj": m.textured_obj(), "a.mtl": b"newmtl wall\nmap_Kd maps/t.png\n", "maps/t.png": m.quarters_png()}


def zipped(files, folder="", method=zipfile.ZIP_DEFLATED):
    """A name is text or a ZipInfo."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(folder + name if folder else name, content)
    return file.getvalue()


def as_zip64(content):
    """The archive again, with its sizes and offsets in ZIP64 fields alone."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {entry: archive.read(entry) for entry in archive.infolist()}
    for entry in files:
        entry.extra = b"UT\5\0\1\0\0\0\0"  # a time, in a field that follows
    with mock.patch("zipfile.ZIP64_LIMIT", 0):
        return zipped(files)
