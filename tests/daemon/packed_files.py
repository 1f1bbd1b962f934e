"""Writers of ZIP archives, and a textured model to put in them."""
import io
import zipfile

import model_files as m

TEXTURED = {"a.obj": m.textured_obj(), "a.mtl": b"newmtl wall\nmap_Kd maps/t.png\n", "maps/t.png": m.quarters_png()}


def zipped(files, folder="", method=zipfile.ZIP_DEFLATED):
    """A name is text or a ZipInfo."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(folder + name if folder else name, content)
    return file.getvalue()
