"""No plan file, however damaged, crashes a reader or a tool."""

import json
import re

import pytest
import yaml
from daypack.indexer.errors import DaypackError
from daypack.indexer.text.globs import covers
from daypack.tools.ledger.model import Source
from daypack.tools.ledger.sources import parse
from daypack.tools.ledger.work import Work
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given
from hypothesis import strategies as st
from support.plans import CHECKLIST, CODE, LEDGER, PLAN
from support.projects import Project, fresh_session

MANIFEST = """\
[[sources]]
domain = "ledger"
path = "work-ledger.yaml"
options = { field_map = { title = "name" }, status_map = { done = "completed" } }
[[sources]]
domain = "ledger"
path = "more.json"
[[sources]]
domain = "rules"
path = "RULES.md"
options = { severity = "hard" }
[[sources]]
domain = "goal"
path = "GOALS.md"
"""
FILES = PLAN | {
    "TODO.md": CHECKLIST,
    "more.json": json.dumps(yaml.safe_load(LEDGER.replace("W-", "J-")), indent=1),
    "project.toml": MANIFEST,
}
DOMAINS = {"RULES.md": "rules", "GOALS.md": "goal", "TODO.md": "plan"}
SYNTAX = ["&a ", "*a", "<<: ", "? ", "!!", "```", "<!--", "\n---\n", "\\ud83d", "\\0", "../", "\0", "\r", "\ufeff"]
PIECES = st.sampled_from(sorted({*re.findall(r"\w+|\W", "".join(FILES.values())), *SYNTAX}))


@st.composite
def damaged(draw, names):
    """A file's name, with arbitrary text or with its sample after some edits."""
    name = draw(st.sampled_from(names))
    if draw(st.integers(0, 4)) == 4:
        return name, draw(st.text() | st.lists(PIECES).map("".join))
    text = FILES[name]
    pieces = PIECES | st.text(max_size=5) | st.sampled_from(text.splitlines(keepends=True))
    for at, cut, piece in draw(st.lists(st.tuples(st.integers(0, len(text)), st.integers(0, 30), pieces), max_size=6)):
        text = text[:at] + piece + text[at + cut :]
    return name, text


def check_reader(name, text):
    """The ids that the file holds. A refusal must name its line."""
    try:
        work = Work([parse(Source(name, DOMAINS.get(name, "ledger")), text)])
    except DaypackError as error:
        assert re.match(rf"{name}:[1-9]\d* ", str(error))
        return []
    for task in work.tasks:
        assert task in work.find(work.label(task))
        direct, indirect, _ = work.unresolved(task)
        assert all(need.status != "completed" for need in direct + indirect)
        assert task in work.waiting or not direct + indirect
    for rule in work.rules:
        assert rule.title in text and (rule.value or rule.scope in ("", "project"))
        assert not covers(rule.value, "a") or covers(rule.value, "a/b")
    return [task.id for task in work.tasks]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Plan files are ignored, so that an example costs no indexing."""
    project = Project(tmp_path_factory.mktemp("plans")).write(CODE | {".gitignore": "\n".join(FILES)})
    with fresh_session(project.root) as project.session:
        yield project


@given(damaged(list(FILES)), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.integers(100, 600), st.integers(0, 9))
def test_fuzz_any_plan_file_gives_packs_within_the_budget_or_a_clear_error(shop, file, encoding, budget, pick):
    name, text = file
    ids = [*([] if name == "project.toml" else check_reader(name, text)), "W-1", "T002"]
    shop.write({path: sample.encode() for path, sample in FILES.items()} | {name: text.encode(encoding, "replace")})
    for arguments in {"mode": "handover"}, {"query": "refund_invoice"}, {"task": ids[pick % len(ids)]}:
        try:
            reply = shop.session.call("context", budget=budget, **arguments)
        except DaypackError as error:
            assert "task" in arguments and re.match(r"Task |There is no task |No tasks ", str(error))
        else:
            assert 0 < count_tokens(reply.text) == reply.tokens <= budget
            assert reply.complete or "incomplete" in reply.text
