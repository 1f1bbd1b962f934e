"""`make lint` finds folders that include each other."""
import subprocess
import sys

import pytest
from harness import ROOT


def lint(folder, files):
    for name, includes in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("#include <stdio.h>\n" + "".join(f'#include "{header}"\n' for header in includes))
    return subprocess.run([sys.executable, ROOT / "tests/lint/folders.py", "a", "b"], cwd=folder, capture_output=True,
                          text=True)


def test_one_way_passes_from_a_parent_to_one_child_and_from_another_to_the_parent(tmp_path):
    result = lint(tmp_path, {"a/1.h": ["a/x/1.h", "a/2.h", "generated.h"], "a/2.h": ["a/1.h"], "a/x/1.h": ["b/1.h"],
                             "a/y/1.c": ["a/1.h", "a/x/1.h"], "b/1.h": []})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("files", [
    {"a/1.h": ["b/1.h"], "b/1.h": [], "b/2.c": ["a/1.h"]},
    {"a/1.h": ["a/x/1.h"], "a/x/1.h": ["../1.h"]},
    {"a/x/1.h": ["a/y/1.h"], "a/y/1.h": ["a/z/1.h"], "a/z/1.h": ["a/x/1.h"]},
    {"a/x/p/1.h": ["a/y/1.h"], "a/y/1.h": ["a/x/q/1.h"], "a/x/q/1.h": []},
], ids=["tops", "parent and child", "three", "through children"])
def test_a_circle_fails_and_its_includes_are_named(tmp_path, files):
    result = lint(tmp_path, files)
    assert result.returncode == 1
    assert all(f"{name} includes" in result.stdout for name, includes in files.items() if includes)
