"""Each ranking signal decides one small case: with it the right place comes first, and without it the wrong one."""

from typing import NamedTuple

import pytest
from daypack.tools.context import weights
from daypack.tools.context.candidates import find_candidates
from daypack.tools.context.features import measure
from daypack.tools.context.query import read_query
from daypack.tools.context.ranking import rank
from daypack.tools.request import Request
from support.projects import fresh_session


class Case(NamedTuple):
    query: str
    right: str  # a file, or a definition of `a.py`
    wrong: str
    files: dict
    commits: tuple = ()  # later ones: a subject, then the files that it changes


def functions(*bodies):
    return "".join(f"def f{number}():\n    return [{body}]\n" for number, body in enumerate(bodies))


def twins(query, right="z.py", wrong="a.py", text=None, commits=(), **others):
    """Two files with the same text, of which the wrong one would win a tie."""
    files = dict.fromkeys([right, wrong], text or functions("gate, latch"))
    return Case(query, right, wrong, files | {name + ".py": text for name, text in others.items()}, commits)


def pair(query, right, wrong, others=()):
    return Case(query, "z.py", "a.py", {"z.py": right, "a.py": wrong, **dict(others)})


def within(query, right, wrong, others=()):
    """Two functions of one file, of which the wrong one would win a tie."""
    text = f"def one():\n    return [{wrong}]\ndef two():\n    return [{right}]\n"
    return Case(query, "two", "one", {"a.py": text, **dict(others)})


STRONG = ["gate, latch"] * 3
SPEECH = "Why is it that the gate has a latch on it at night?"
GUIDE = {"docs/guide.md": "The gate has a latch at night: bolt.\n", "docs/more.md": "bolt\n", "docs/most.md": "bolt\n"}
TRACE = 'Traceback (most recent call last):\n  File "/srv/{}", line {}, in {}\nKeyError: the gate latch'
SENDER = {"m.py": "import requests\n" + functions("gate, latch, requests.post('/api/bolts')")}
FLASK = "from flask import Flask\napp = Flask('a')\n"
HANDLER = "@app.post('/api/{}')\ndef {}():\n    return [gate]\n"
FILLER = "pear, plum, fig, lime, kiwi, date, " * 3

FILE_CASES = {
    "best chunk": pair("gate latch", functions("gate, pear, latch", "fig"), functions("gate, pear", "latch, fig")),
    "three chunks": pair(
        "latch bolt", functions("latch", "latch", "latch"), functions("latch, latch, latch", "x", "x")
    ),
    "whole file": pair("gate latch", functions(*STRONG, "gate, fig"), functions(*STRONG, "pear, fig")),
    "every word": pair(
        "gate latch hinge",
        functions(*STRONG, FILLER + "hinge"),
        functions(*STRONG, "gate, latch, fig, fig", "latch, gate, fig, fig"),
        {f"m{number}.py": functions("hinge", "hinge", "hinge") for number in range(2)},
    ),
    "bridge": pair(SPEECH, functions(*STRONG, FILLER + "bolt"), functions(*STRONG, FILLER + "rope"), GUIDE),
    "shared names": pair(
        "gate latch",
        functions("latch", "iron_bar"),
        functions("latch", "wood_peg"),
        {"m.py": functions("gate, latch, iron_bar")},
    ),
    "linked": pair(SPEECH, FLASK + HANDLER.format("bolts", "f"), FLASK + HANDLER.format("ropes", "f"), SENDER),
    "phrase": pair("gate latch", functions("gate, latch"), functions("latch, gate")),
    "path": Case(
        "gate latch",
        "gate/x/z.py",
        "yard/x/a.py",
        {"gate/x/z.py": functions("latch, fig"), "yard/x/a.py": functions("latch, gate, gate")},
    ),
    "stem": twins(
        "fence post gate latch", "x/latch/z/latch_gate.py", "x/latch/gate/a/latch_pin.py", functions("fence")
    ),
    "stem first": twins("latch gate", "latch.py", "gate.py"),
    "folder": twins("gate latch", "x/gate/z.py", "gate/x/a.py"),
    "scope": twins("fix(yard): the barn gate", "yard/x/z.py", "barn/x/a.py"),
    "mentioned": twins("gate latch in z.py"),
    "named": pair("gate_latch broken", "gate_latch = 1\n", "gateLatch = 1\n"),
    "message": pair(
        '"gate latch stuck shut"', functions("'gate latch stuck shut'"), functions("gate, latch, stuck, shut")
    ),
    "frame": twins(TRACE.format("z.py", 2, "f0")),
    "like commit": twins("fix: the gate rattles", commits=[("paint", "a.py"), ("stop the rattles", "z.py")]),
    "changed together": twins(
        "gate latch hinge", commits=[("one", "a.py"), ("two", "z.py", "m.py")], m=functions("gate, latch, hinge")
    ),
    "logic": pair("gate latch", "def f():\n    g = [gate, latch]\n", "class f:\n    g = [gate, latch]\n"),
    "well known": twins("gate latch", "yard.py", "barn.py", m=functions("yard", "yard")),
    "wished": pair(
        "tests for gate latch", "", functions("gate, latch, test"), {"tests/z.py": functions("gate")}
    )._replace(right="tests/z.py"),
    "no code": twins("gate latch", "z.py", "a.html", "gate\n"),
    "aside": twins("gate latch", "z.py", "examples/a.py"),
    "bulk": twins("gate latch", "z.py", "vendor/a.py"),
}
CHUNK_CASES = {
    "words": within(
        SPEECH, "gate, fig, fig, fig", "bolt, bolt, bolt, rope", {**GUIDE, "b.py": functions("gate", "gate", "gate")}
    ),
    "bridged words": within(SPEECH, "gate, bolt", "gate, rope", GUIDE),
    "phrase": within("gate latch", "gate, latch", "latch, gate"),
    "shared names": within(
        "gate latch", "latch, iron_bar", "latch, wood_peg", {"m.py": functions("gate, latch, iron_bar")}
    ),
    "linked": Case(
        "gate latch",
        "two",
        "one",
        {"a.py": FLASK + HANDLER.format("ropes", "one") + HANDLER.format("bolts", "two"), **SENDER},
    ),
    "named": Case("gate_latch broken", "gate_latch", "gateLatch", {"a.py": "gateLatch = 1\ngate_latch = 1\n"}),
    "message": within('"gate latch stuck shut"', "'gate latch stuck shut'", "gate, latch, stuck, shut"),
    "frame": within(TRACE.format("a.py", 4, "<listcomp>"), "gate", "gate"),
    "called": within("gate latch", "gate", "gate", {"m.py": "from a import two\n" + functions("gate, latch, two()")}),
    "function": Case("gate latch", "two", "one", {"a.py": "class one:\n    g = gate\ndef two():\n    g = gate\n"}),
    "inline test": Case(
        "gate latch", "two", "one", {"a.rs": "#[test]\nfn one() { gate }\n#[cold]\nfn two() { gate }\n"}
    ),
}


def measured(make_project, case):
    project = make_project(case.files)
    if case.commits:
        project.commit("start")
    for subject, *paths in case.commits:
        project.write({path: case.files[path] + "\n" for path in paths}).commit(subject)
    with fresh_session(project.root) as session:
        state = session.index()
        request = Request(state.view, state.graph, state.config, budget=3000)
        query = read_query(case.query)
        return measure(request, find_candidates(request, query), follow_calls=True), query.style


def winner(case, order):
    return next(name for name in order if name in (case.right, case.wrong))


def test_every_signal_has_a_case():
    assert FILE_CASES.keys() == weights.FILE_WEIGHTS.keys() and CHUNK_CASES.keys() == weights.CHUNK_WEIGHTS.keys()


@pytest.mark.parametrize("signal", FILE_CASES)
def test_a_signal_decides_between_files(make_project, monkeypatch, signal):
    case = FILE_CASES[signal]
    features, style = measured(make_project, case)
    files = rank(features, style)
    assert winner(case, (file.path for file in files)) == case.right
    monkeypatch.setitem(weights.FILE_WEIGHTS, signal, weights.ByStyle(0, 0, 0))
    assert winner(case, (file.path for file in rank(features, style))) == case.wrong


@pytest.mark.parametrize("signal", CHUNK_CASES)
def test_a_signal_decides_between_definitions(make_project, monkeypatch, signal):
    case = CHUNK_CASES[signal]
    features, style = measured(make_project, case)

    def order():
        return (entry.symbol.name for file in rank(features, style) for entry in file.entries if entry.symbol)

    assert winner(case, order()) == case.right
    monkeypatch.setitem(weights.CHUNK_WEIGHTS, signal, 0)
    assert winner(case, order()) == case.wrong
