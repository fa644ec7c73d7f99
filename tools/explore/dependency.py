"""`dep:PACKAGE` and `dep:PACKAGE:TARGET`: any target inside an installed package.

A package has an index of its own, so the target is answered as in a project. Every path in that answer then gets the
package's prefix, which keeps it a valid target.
"""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...indexer.dependencies.installed import Installed, Located
from ...indexer.dependencies.package import Package
from ...indexer.errors import DaypackError
from ...indexer.index import IndexState
from ...indexer.packages import ProjectPackages
from ..lookup.exports import Export, Sureness, find_export
from ..packing.pack import Draft, Form, Item, Reply, echo, join_lines, listing, pack, plural
from ..packing.quote import lines_of
from ..packing.tokens import count_tokens
from ..request import Request

Explore = Callable[[Request, Sequence[str], str, int], Draft]

_DOTTED_NAME = re.compile(r"[\w$]+((\.|::|-)[\w$]+)*")
_PLACE = re.compile(r"^[\w@.+/\[\]-]+(?=:|$| \(\d)|(?<=[ (])[\w@.+/\[\]-]+(?=:[\dA-Za-z_])")
_RESERVE = 60  # tokens, for the lines that name the package
_MOST_HOPS = 3  # from one package to the next
_DOUBTS = {
    Sureness.BY_NAME: "possible (matched by name):",
    Sureness.ON_THE_WAY: "The last step is not defined in this package. The name leads as far as:",
}


class _Question(NamedTuple):
    packages: ProjectPackages
    target: str
    show: str
    offset: int
    budget: int
    explore: Explore


class _Answer(NamedTuple):
    draft: Draft
    sureness: Sureness
    elsewhere: Located | None = None  # where the name leads in another package


def explore_dependency(request: Request, text: str, show: str, offset: int, explore: Explore) -> Draft:
    """Answer what follows `dep:`. `explore` answers a target inside the package."""
    if not request.packages:
        raise DaypackError("`dep:` is turned off by `dependencies = false`. Remove that from daypack's settings.")
    installed = request.packages.installed
    name, _, target = (part.strip() for part in text.partition(":"))
    if not name:
        return _list_packages(installed, offset)
    packages = installed.named(name)
    if not packages:
        return Draft(_not_installed(installed, name))
    question = _Question(request.packages, target, show, offset, request.budget, explore)
    return _best_answer(question, packages[0], _MOST_HOPS).draft


def _best_answer(question: _Question, package: Package, hops_left: int) -> _Answer:
    """Ask a package, then the one that a name leads on to, and then its type declarations, until one is sure."""
    packages = question.packages
    answer = packages.indexes.open(package).ask(partial(_answer, question, package))
    further = [answer.elsewhere] if answer.elsewhere else []
    if declarations := packages.installed.declarations_of(package):
        further.append(Located(declarations, question.target))
    for other, target in further if hops_left else ():
        if answer.sureness < Sureness.SURE:
            other_answer = _best_answer(question._replace(target=target), other, hops_left - 1)
            answer = max(answer, other_answer, key=lambda each: each.sureness)
    return answer


def _answer(question: _Question, package: Package, state: IndexState) -> _Answer:
    """Return the answer from one package's index."""
    installed, target = question.packages.installed, question.target
    inside = Request(state.view, state.graph, state.config, question.budget - _RESERVE, packages=question.packages)
    if _DOTTED_NAME.fullmatch(target) and target not in state.view.paths:
        export = find_export(inside, installed, package, target)
    else:
        export = Export(target or (package.parts[0] if len(package.parts) == 1 else "."))
    reply = _fitted(
        inside,
        f"dep:{installed.label(package)}:",
        lambda narrowed: question.explore(narrowed, [export.target], question.show, question.offset),
    )
    title = f"{package.name} {package.version}"
    if others := sorted({other.version for other in installed.all() if other.name == package.name} - {package.version}):
        title += f" (also installed: {', '.join(others)})"
    lacking = state.lacking or ("the search ran out of time" if state.view.timed_out else "")
    head = join_lines(f"incomplete: {lacking}" if lacking else "", title, _DOUBTS.get(export.sureness, ""))
    draft = Draft(head, [Item([Form(reply.text, 2, tuple(reply.spans))])], complete=reply.complete and not lacking)
    return _Answer(draft, Sureness.SURE if lacking else export.sureness, export.elsewhere)


def _fitted(inside: Request, prefix: str, answer: Callable[[Request], Draft]) -> Reply:
    """Answer with less and less room, until the reply still fits with its paths prefixed."""
    room = inside.budget
    while True:
        reply = _prefixed(inside, prefix, pack(answer(replace(inside, budget=room)), room))
        tokens = count_tokens(reply.text)
        if tokens <= inside.budget or room < 40:
            return reply
        room = min(room - 10, room * inside.budget // tokens)


def _prefixed(inside: Request, prefix: str, reply: Reply) -> Reply:
    """Put the prefix before each path of the package and each suggested `grep:`, but never in a quoted line."""
    view = inside.view
    quoted = {line for span in reply.spans for line in lines_of(view, span.path)[span.start - 1 : span.end]}
    known = {*view.paths, *(path[: end.end()] for path in view.paths for end in re.finditer("/", path))}

    def add_prefix(found: re.Match[str]) -> str:
        return prefix + found[0] if found[0] in known else found[0]

    lines = [line if line in quoted else _PLACE.sub(add_prefix, line) for line in reply.text.split("\n")]
    text = "\n".join(line if line in quoted else re.sub(r"(?<=see )(?=grep:)", prefix, line) for line in lines)
    return reply._replace(text=text, spans=[span._replace(path=prefix + span.path) for span in reply.spans])


def _list_packages(installed: Installed, offset: int) -> Draft:
    packages = list({(package.name, package.version): package for package in installed.all()}.values())
    items = [Item([Form(f"dep:{package.name} {package.version}")]) for package in packages]
    return listing(f"{plural(len(packages), 'package')} installed", items, offset)


def _not_installed(installed: Installed, name: str) -> str:
    names = sorted({package.name for package in installed.all()})
    if not names:
        return (
            f"{echo(name)} is not installed: no package was found in a virtual environment, node_modules or vendor "
            "inside the project, nor in Go's or Cargo's cache."
        )
    bare = name.rpartition("@")[0] or name
    near = [each for each in names if bare.lower() in each.lower()] + difflib.get_close_matches(bare[:100], names, 5)
    advice = f"Near names: {', '.join(list(dict.fromkeys(near))[:5])}" if near else "`dep:` lists those that are."
    return f"{echo(name)} is not installed, among {plural(len(names), 'package')}. {advice}"
