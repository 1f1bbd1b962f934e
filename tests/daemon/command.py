"""Running the program as a command."""
import os
import subprocess

from harness import BINARY, Reply


def rasterd(*arguments, stdin=b"", env=None):
    return subprocess.run([BINARY, *map(str, arguments)], input=stdin, capture_output=True, timeout=300,
                          env={**os.environ, **(env or {})})


def picture(content):
    return Reply(200, None, content).image()


def assert_fails(result, code, *words):
    assert result.returncode == code, result.stderr
    for word in words:
        assert word in result.stderr.decode()
