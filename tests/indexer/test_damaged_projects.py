"""The readers of definitions, calls, routes and links, on the other tests' inline projects with one file damaged."""

import ast
import re
import textwrap
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support.inline import InlineProject

NOISE = ["", "", "", *"()[]{}<>.,:;=@$/*'\"`\\\n", "()", "''", "${", "{{", "<%", "...", "=>", "null", "é"]


def inline_projects():
    """Return the text of each inline project that the tests of the indexer hold, without its marks."""
    tests = sorted(Path(__file__).parent.glob("*/test_*.py"))
    nodes = (node for test in tests for node in ast.walk(ast.parse(test.read_text(encoding="utf-8"))))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    written = (textwrap.dedent(string) for string in strings)
    return [re.sub(r" *=>> .*", "", text) for text in written if re.match(r"\n# file: .+\n.", text)]


PROJECTS = inline_projects()


@st.composite
def damaged_projects(draw):
    """Draw a project in which a few runs of words and signs are replaced by noise, or by other words of the file."""
    parts = re.split(r"(?m)^(# file: .*\n)", draw(st.sampled_from(PROJECTS)))
    chosen = draw(st.sampled_from(range(2, len(parts), 2)))
    tokens = re.findall(r"\w+|\W", parts[chosen])
    replacements = st.sampled_from(NOISE) | st.sampled_from(tokens or NOISE)
    damaged = list(tokens)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.sampled_from(range(len(damaged) + 1)))
        damaged[start : start + draw(st.integers(0, 6))] = [draw(replacements)]
    parts[chosen] = "".join(damaged) + "\n"
    return "".join(parts)


@given(damaged_projects())
def test_fuzz_a_damaged_project_gives_facts_within_its_files(written):
    project = InlineProject(written)
    last_line = {path: text.count("\n") + 1 for path, text in project.snapshot.paths.items()}
    for symbol in project.symbols:
        assert 1 <= symbol.start <= symbol.line <= symbol.end <= last_line[symbol.path]
    for path in last_line:
        assert all(1 <= edge.line <= last_line[path] for edge in project.graph.edges(path))
    for route in project.graph.routes().all():
        assert not route.handler or route in project.graph.routes().handled_by(route.handler)
