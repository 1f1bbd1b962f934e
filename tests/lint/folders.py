"""folders.py FOLDER...: fails if folders at or below these include each other in a circle.

At each level a folder counts with all that is below it, and the files that lie directly in the parent count as one
more folder. So a parent and its child may not include each other either.
"""
import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)

Includes = dict[tuple[str, str], list[str]]


def includes_of(source: Path) -> Iterator[Path]:
    """The project's own files only."""
    for name in INCLUDE.findall(source.read_text(errors="replace")):
        found = [path for path in (source.parent / name, Path(name)) if path.is_file()]
        if found:
            yield Path(os.path.normpath(found[0]))


def side_of(file: Path, other: Path) -> str:
    """The folder that holds `file` at the level where the two part."""
    shared = Path(os.path.commonpath([file.parent, other.parent]))
    return f"{shared}/*" if file.parent == shared else f"{shared / file.parts[len(shared.parts)]}/"


def read_includes(folders: list[str]) -> Includes:
    """The includes that lead from one folder to another."""
    found: Includes = {}
    for source in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        for header in includes_of(source) if source.suffix in (".c", ".cpp", ".h") else []:
            if header.parent != source.parent:
                sides = side_of(source, header), side_of(header, source)
                found.setdefault(sides, []).append(f"{source} includes {header}")
    return found


def find_circle(includes: Includes) -> list[tuple[str, str]]:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for user, used in includes:
        sorter.add(used, user)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(zip(error.args[1], error.args[1][1:]))
    return []


def main(folders: list[str]) -> int:
    includes, status = read_includes(folders), 0
    while circle := find_circle(includes):
        print("Folders depend on each other:", " -> ".join([circle[0][0], *(used for _, used in circle)]))
        for step in circle:
            print(f"    {includes[step][0]} (1 of {len(includes[step])})")
        # The step with the fewest includes is the likeliest mistake; other circles may remain without it.
        del includes[min(circle, key=lambda step: len(includes[step]))]
        status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
