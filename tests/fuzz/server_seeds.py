"""Forms as clients write them, and a job's files."""
import struct


def forms():
    parts = [
        ('Content-Disposition: form-data; name="scene"', '{"objects": []}'),
        ('Content-Type: image/png\ncontent-disposition: form-data; name=f; filename="a; %22b\\".png"', "--Bx"),
        ("Content-Disposition: form-data; filename*=UTF-8''%C3%A9.png\nContent-Transfer-Encoding: binary", ""),
    ]
    body = "".join(f"--B \n{headers}\n\n{content}\n" for headers, content in parts) + "--B--\n"
    yield "crlf", b"multipart/form-data; boundary=B\n" + body.replace("\n", "\r\n").encode()
    yield "lf", b'multipart/form-data; x="; boundary=C"; Boundary="B"; y=z\npreamble\n' + body.encode()
    yield "empty", b"multipart/form-data; boundary=B\n--B--"


def archive(body, *entries):
    packed = b"".join(kind + struct.pack("<Q", len(content)) + name + b"\0" + content + b"\0"
                      for kind, name, content in entries)
    return body + packed + struct.pack("<Q", len(body)) + b"rasterd\1"


def archives():
    yield "bare", archive(b"")
    yield "request", archive(b"{}", (b"p", b"a.png", b"x\0y"), (b"o", b"width", b"8"), (b"p", b"", b""))
    yield "result", archive(b"pixels", (b"t", b"", b"image/png"), (b"e", b"", b"00ff"), (b"h", b"Rasterd-Width", b"8"))
