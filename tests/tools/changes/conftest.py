"""The check that the tests of broken uses share."""

import re

import pytest


@pytest.fixture
def check(make_project):
    def run(files, *edits):
        """An edit is (path, old text, new text), or (path, content)."""
        project = make_project(files)
        project.commit()
        for path, *change in edits:
            if len(change) == 2:
                text = (project.root / path).read_text()
                assert change[0] in text
                change = [text.replace(*change).encode()]
            project.write({path: change[0]})
        reply = project.changes()
        named = {"BROKEN": set(), "MAYBE": set()}
        for section in reply.split("\n\n"):
            kind = {"broken": "BROKEN", "possibly broken": "MAYBE"}.get(section.partition(":")[0])
            if kind:
                named[kind] |= set(re.findall(r"^(\S+:\d+)", section, re.M))
        lines = {
            f"{path}:{number}": line
            for path in project.paths()
            for number, line in enumerate((project.root / path).read_text().split("\n"), 1)
        }
        assert named == {kind: {place for place, line in lines.items() if line.endswith(kind)} for kind in named}, reply
        return reply

    return run
