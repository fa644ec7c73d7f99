"""Checkers of the links and the routes in an inline project.

A line that holds `=>> targets` lists its links after that sign, each as `KIND target`, with `?` if it is only possible.
The sign and what follows it are taken out of the file. A line without one must have no link.
"""

import re
import textwrap

from daypack.indexer.frameworks.handlers import is_inline_handler
from daypack.indexer.graph.graph import Graph

from .inline import InlineProject

_MARK = re.compile(r"\s*=>> (.*)$")


def check_links(written):
    """Check every link of a project, and that `callers` finds each from its other end. Return the project."""
    expected, lines = [], []
    path, number = "", 0
    for line in textwrap.dedent(written).split("\n"):
        path, number = (line.removeprefix("# file: "), 0) if line.startswith("# file: ") else (path, number + 1)
        if mark := _MARK.search(line):
            expected += [f"{path}:{number} {link}" for link in mark[1].split(", ")]
        lines.append(_MARK.sub("", line))
    project = InlineProject("\n".join(lines))
    edges = [edge for path in project.snapshot.paths for edge in project.graph.edges(path) if edge.link]
    found = [
        f"{edge.origin.path}:{edge.line} {edge.link.kind} {project.label(edge.target)}{'' if edge.certain else '?'}"
        for edge in edges
    ]
    assert sorted(found) == sorted(expected), (
        f"missing {set(expected) - set(found)}, extra {set(found) - set(expected)}"
    )
    for edge in edges:
        assert edge in Graph(project.snapshot).callers(edge.target), f"callers misses {edge.origin.path}:{edge.line}"
    return project


def _name_of(handler):
    return "-" if handler is None or is_inline_handler(handler) else handler.qualified


def check_routes(written, expected):
    """Each route reads `METHOD URL handler`, with `-` for a handler that has no name."""
    project = InlineProject(written)
    routes = project.graph.routes().all()
    found = [f"{route} {_name_of(route.handler)}" for route in routes]
    assert sorted(found) == sorted(line.strip() for line in expected.strip().split("\n")), found
    for route in routes:
        assert not route.handler or route in project.graph.routes().handled_by(route.handler)
