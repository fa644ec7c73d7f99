"""Dockerfiles: a named stage is used by later stages, and as the target of a build."""

import re
from collections.abc import Iterator

from .outlines import Opening, Scanned
from .shared.project import Project
from .shared.schema import Lines, Reference, Schema, definitions_named, nearest, references_to

_STAGE = re.compile(r"^[ \t]*+FROM(?: ++--\S++)*+ ++(?P<base>\S++)(?: ++AS ++(?P<name>[\w.-]++))?[ \t]*+$", re.I | re.M)
_COPIED_FROM = re.compile(r"^[ \t]*+#.*|(?:--|[,=])from=(?P<name>[\w.-]++)(?![:/])", re.MULTILINE)
# In a command, a Compose file or a workflow.
_BUILD_TARGET = re.compile(r"""(?:--target[ =]|^[ \t]*+target: *+)["']?(?P<name>[\w.-]++)""", re.MULTILINE)


class Dockerfile(Scanned, Schema):
    family = "dockerfile"

    def openings(self, text: str) -> Iterator[Opening]:
        return (Opening(0, stage["name"] or "", stage.start()) for stage in _STAGE.finditer(text))

    def references(self, project: Project, path: str) -> Iterator[Reference]:
        text = project.snapshot.text(path)
        lines = Lines(text)
        if project.snapshot.language(path) == "dockerfile":
            stages = {stage.name.lower(): stage for stage in project.snapshot.facts(path).symbols}
            bases = [(found.start(), found["base"]) for found in _STAGE.finditer(text)]
            sources = [(found.end(), found["name"] or "") for found in _COPIED_FROM.finditer(text)]
            for offset, name in (*bases, *sources):
                stage = stages.get(name.lower())
                if stage and stage.line < lines.at(offset):  # before that line, the name is an image's
                    yield Reference(lines.at(offset), stage)
        elif re.search(r"(?i)docker|podman|compose", path + text):
            for found in _BUILD_TARGET.finditer(text):
                defined = definitions_named(project, "dockerfile", found["name"])
                yield from references_to(lines.at(found.end()), nearest(path, defined), certain=len(defined) == 1)
