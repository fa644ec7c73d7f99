"""Find the frames of a traceback or test failure, and the files they mean here, whichever machine printed them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PYTHON = re.compile(r'File "(?P<path>[^"\n]{1,400})", line (?P<line>\d{1,8})(?:, in (?P<name>\w+))?')
_JAVA = re.compile(r"\bat (?:[\w.@-]{0,80}/){0,2}(?P<name>[\w.$<>]{1,400})\((?P<path>\w+\.\w+):(?P<line>\d{1,8})\)")
# Node, Go, Rust, pytest, Vitest and most compilers: `path:line`, perhaps with a function before or after.
_PLACE = re.compile(
    r"(?:\bat (?:async |new )?(?P<name>[\w.$#<>]{1,200})(?: \[as \w+\])? \()?"
    r"(?<![\w@.+~/\\\[\]-])(?P<path>[\w@.+~/\\\[\]-]{1,400}\.[A-Za-z]\w{0,5})"
    r"[:(](?P<line>\d{1,8})(?:: in (?P<after>\w+))?"
)
# Go and Rust print the function on the line above.
_ABOVE = re.compile(r"(?:\d+: .*::|\.)(\w+)(?:\.func\d+|::\{\{closure\}\}|::h[0-9a-f]{16})*(?:\([^()]*\))?$")
_LIBRARY = re.compile(
    r"/(site-packages|dist-packages|node_modules|pkg/mod|\.cargo/registry|rustc|lib/python[\d.]*|go/src)/"
)
_MAX_FRAMES = 60


class Frame(NamedTuple):
    path: str
    line: int
    name: str  # the function, or ""


def find_frames(text: str) -> list[Frame]:
    """Returns the frames of a traceback, the innermost first. Python prints them in the other order."""
    frames: list[Frame] = []
    outermost_first, above = False, ""
    for line in text.split("\n"):
        line = line[:1000].rstrip()
        if found := _JAVA.search(line):
            parts = found["name"].split(".")  # the package's folders, the class and the method
            frames.append(Frame("/".join([*parts[:-2], found["path"]]), int(found["line"]), parts[-1].strip("<>")))
        elif found := _PYTHON.search(line) or _PLACE.search(line):
            groups = found.groupdict()
            earlier = _ABOVE.search(above) if line[0] in " \t" else None
            name = groups["name"] or groups.get("after") or (earlier[1] if earlier else "")
            frames.append(Frame(found["path"].replace("\\", "/"), int(found["line"]), name.rpartition(".")[2]))
            outermost_first |= found["path"].endswith(".py")
        above = line
    return list(dict.fromkeys(reversed(frames) if outermost_first else frames))[:_MAX_FRAMES]


def local_files(frame: Frame, paths: Iterable[str]) -> list[str]:
    """The paths that share the longest ending with the frame's. Built JavaScript stands for its TypeScript."""
    parts = re.sub(r"@v\d[^/]*", "", frame.path).split("/")
    stem = re.sub(r"\.[cm]?js$", "", parts[-1])
    names = (f"/{parts[-1]}", f"/{stem}.ts", f"/{stem}.tsx")
    shared: dict[str, int] = {}
    for path in paths:
        if f"/{path}".endswith(names):
            own = path.split("/")
            count = 1
            while count < min(len(own), len(parts)) and own[-count - 1] == parts[-count - 1]:
                count += 1
            # A library's file that only shares its name with one of ours is not ours.
            if (
                count > 1
                or not (_LIBRARY.search(frame.path) or (path.endswith(".java") and len(parts) > 1))
                or len(own) == 1
            ):
                shared[path] = count
    return sorted(path for path, count in shared.items() if count == max(shared.values()))
