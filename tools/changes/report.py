"""Write a review as a draft: the changed files, what is broken, the changed lines, related files and tests.

Invariant: whatever the packer leaves out is counted in the closing line.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from ...indexer.facts import Snapshot, Symbol
from ...indexer.graph.graph import Edge
from ...indexer.graph.routes import Route
from ...indexer.text.roles import role_of
from ..impact.leads import Lead
from ..impact.tests import SEARCHED, describe
from ..impact.uses import is_common, is_test
from ..packing.pack import Draft, Form, Item, Shown, Span, echo, plural
from ..packing.quote import clip, header, owner_of, site, title
from ..request import Request
from .broken import Break, cause_of
from .sides import Comparison, Pair
from .symbols import COSMETIC, Change, ChangedFile, Line, is_comment

# What is kept when the budget is short. Within a list, each item is worth less than the one before.
_FILE, _BROKEN, _TEST, _RELATED, _POSSIBLE, _ROUTE, _LINES, _MINOR = 100, 90, 40, 36, 30, 25, 20, 15
_MOST_ITEMS = 600
_CONTEXT = 3  # lines that a diff shows around a change
_IMPORT = re.compile(r'\s*((import|from|use|using|\} from) .*|(\w+ )?"[\w./-]+"|\w+,|[)}];?|)')
_RELATED_HEADING = "\nrelated, likeliest to need an edit first:"


class Review(NamedTuple):
    files: Sequence[ChangedFile]
    unread: Sequence[Pair]
    breaks: Sequence[Break]
    related: Sequence[Lead]
    routes: Sequence[Route]
    tests: Sequence[Lead]
    skipped: int  # changed definitions whose effects were not looked up


def report(request: Request, sides: Comparison, review: Review) -> Draft:
    # Long lists are no help by default. A larger budget or a `path` asks for them.
    scale = 25 if request.scope else max(1.0, request.budget / 3000) ** 2
    new, most = sides.new, round(4 * scale)
    files = [*review.files, *map(ChangedFile, review.unread)]
    changes = [c for file in review.files if not file.minor for c in _outer(file) if c.new]
    # Tests, documents and imports are quoted only if nothing else changed.
    changes = [change for change in changes if _is_substance(change)] or changes
    turns = {change.symbol: at for at, change in enumerate(sorted(changes, key=lambda change: change.rank))}
    breaks = sorted(review.breaks, key=lambda b: (not b.sure, cause_of(b), role_of(b.path) != "source", b.path, b.line))
    related = list(_related(new, review, round(3 * scale)))
    changed = {pair.path for pair in sides.pairs if role_of(pair.path) == "test"}
    tests = [lead for lead in review.tests if lead.path not in changed]
    # Each list's items, and how long it is in all.
    lists = {
        "changed file": (list(map(_file, files, range(_MOST_ITEMS))), len(files)),
        "broken use": ([_break(new, broken, at) for at, broken in enumerate(breaks[:_MOST_ITEMS])], len(breaks)),
        "excerpt": (
            [_lines(c, turns[c.symbol], 4 * most) for c in changes if turns[c.symbol] < _MOST_ITEMS],
            len(changes),
        ),
        "related file": (related[: 2 * most], len(related)),
        "route": (list(map(_route, review.routes, range(2 * most))), len(review.routes)),
        "test file": (list(map(_test, tests, range(most))), len(tests)),
    }
    notes = list(_notes(sides, review))

    def ending(shown: Shown) -> list[str]:
        left = {noun: total - sum(item in shown for item in items) for noun, (items, total) in lists.items()}
        counts = [plural(count, noun) for noun, count in left.items() if count]
        named = {item.path for item in lists["changed file"][0] if item in shown}
        folders = Counter(file.path.rpartition("/")[0] or file.path for file in files if file.path not in named)
        where = f" (such as {', '.join(echo(folder) for folder, _ in folders.most_common(3))})" * bool(folders)
        cut = f"… not shown: {', '.join(counts)}; raise the budget or give `path`{where}" * bool(counts)
        brief = f"… not shown: {', '.join(counts + ['notes'] * bool(notes))}; raise the budget"
        return ["\n".join(["", *notes, cut]).rstrip() if notes else cut, brief]

    head = f"changed ({sides.label}):" if files else f"No file changed{request.where} ({sides.label})."
    items = [item for items, _ in lists.values() for item in items]
    return Draft(
        head, items, ending, reserve=min(80 + 30 * len(notes), request.budget // 6), complete=not review.unread
    )


def _route(route: Route, at: int) -> Item:
    return Item([Form(echo(str(route), 120), _ROUTE / (1 + at))], "\nroutes reached:", route.path)


def _test(lead: Lead, at: int) -> Item:
    return describe(lead, _TEST / (1 + at / 3), "\ntests:")


def _is_substance(change: Change) -> bool:
    edited = (line.text for line in change.lines if line.sign != " ")
    imports = change.symbol.kind == "file" and all(map(_IMPORT.fullmatch, edited))
    return not (imports or is_test(change.symbol) or role_of(change.symbol.path) == "docs")


def _notes(sides: Comparison, review: Review) -> Iterator[str]:
    symbols = [c.symbol for file in review.files if not file.minor for c in file.real if c.symbol.kind != "file"]
    if not review.tests and symbols:
        yield f"No test found by {SEARCHED}."
    if common := [symbol.name for symbol in symbols[:100] if symbol.kind != "test" and is_common(sides.new, symbol)]:
        yield f"Uses not searched, as the name is so common (ask `explore`): {', '.join(dict.fromkeys(common))}"
    parts = [plural(len(review.unread), "file")] * bool(review.unread)
    parts += [f"the callers and tests of {plural(review.skipped, 'definition')}"] * bool(review.skipped)
    if parts:
        yield f"Too much to look into at once, so give `path` for {' and '.join(parts)}."


def _outer(file: ChangedFile) -> list[Change]:
    """Without the members of what was added or removed whole."""
    whole = {(c.what, c.symbol.number) for c in file.real if c.what in ("added", "removed")}
    return [change for change in file.real if (change.what, change.symbol.parent) not in whole]


def summary(file: ChangedFile, most: int = 4) -> str:
    """One line: `path (state): total (signature), tax, +3`."""
    old, new, _ = file.pair
    path, old = (name if not name or name.isprintable() else ascii(name) for name in (file.path, old))
    state = "deleted" if not new else "new" if not old else f"renamed from {old}" if old != path else ""
    label = ", ".join(filter(None, [state, file.minor, "not parsed" * file.unparsed]))
    changes = file.changes if file.minor == COSMETIC else [] if file.minor else _outer(file)
    changes = [change for change in changes if most and change.symbol.kind != "file"]
    names = list(dict.fromkeys(_named(c) if old and new and not file.minor else title(c.symbol) for c in changes))
    names[most:] = [f"+{len(names) - most}"] * (len(names) > most)
    return f"{path}{f' ({label})' * bool(label)}{': ' * bool(names)}{', '.join(names)}"


def _file(file: ChangedFile, at: int) -> Item:
    value = (_MINOR if file.minor and at else _FILE) / (1 + at / 3)
    aside = file.minor or role_of(file.path) == "test"
    sizes = ((0, 1), (1, 4 if at else 1), (3, 8)) if aside else ((0, 1), (1, 1), (3, 2), (8, 5))
    return Item([Form(summary(file, most), value / part) for most, part in sizes], path=file.path)


def _named(change: Change) -> str:
    was = f" from {change.old.name}" if change.old and change.what == "renamed" else ""
    return title(change.symbol) + f" ({change.what}{was})" * (change.what not in ("body", "value"))


def _break(new: Snapshot, broken: Break, at: int) -> Item:
    value = (_BROKEN if broken.sure else _POSSIBLE) / (1 + at / 30)
    owner = owner_of(new, broken.path, broken.line)
    forms = [
        Form(header(broken.path, broken.line, broken.line), value),
        site(new, broken.path, broken.line, owner, value / 2, broken.cause.name),
    ]
    return Item(
        forms, f"\n{'broken' if broken.sure else 'possibly broken'}: {echo(cause_of(broken), 220)}", broken.path
    )


def _lines(change: Change, at: int, most: int) -> Item:
    """The changed lines of one definition. A reviewer has the diff, so of a long addition only the opening."""
    symbol = change.symbol
    if not change.old and len(change.lines) > most // 2:
        most = max(most // 16, 1 + min(symbol.head - symbol.start, 5))
    lines = [line for line in change.lines if line.number >= symbol.start]
    lines = list(dropwhile(lambda line: line.sign == "-" and is_comment(line.text), lines)) or change.lines
    value = _LINES / (1 + at / 4) / (3 if symbol.kind == "file" else 1)
    forms = [
        _excerpt(symbol, lines, min(4, most), 0, value),
        _excerpt(symbol, lines, most, symbol.kind != "file", value / 2),
    ]
    return Item(forms, path=symbol.path)


def _excerpt(symbol: Symbol, lines: Sequence[Line], most: int, context: int, value: float) -> Form:
    """At most `most` changed lines, of which the removed ones get a third if there are too many."""
    added, removed = ([at for at, line in enumerate(lines) if line.sign == sign] for sign in "+-")
    some = added[: max(most - len(removed), most * 2 // 3, 1)]
    chosen = {*some, *removed[: most - len(some)]}
    around = {near for at in chosen if lines[at].text.strip() for near in (at - context, at + context)}
    chosen |= {
        at for at in around if 0 <= at < len(lines) and lines[at].sign == " " and len(lines[at].text.strip()) > 2
    }
    blank = {at for at in chosen if not lines[at].text.strip() and not {at - 1, at + 1} <= chosen}
    kept = [lines[at] for at in sorted(chosen - blank or chosen)]
    text, expected = ["", header(symbol.path, symbol.start, symbol.end, title(symbol))], symbol.start
    spans: list[Span] = []
    for line in kept:
        text += [f"… {line.number}"] * (line.number != expected) + [line.sign + clip(line.text, 200)]
        expected = line.number + (line.sign != "-")
        if line.sign != "-":
            first = spans.pop().start if spans and spans[-1].end == line.number - 1 else line.number
            spans.append(Span(symbol.path, first, line.number, title(symbol)))
    left = len({*added, *removed} - chosen)
    return Form("\n".join(text) + f"\n… ({plural(left, 'more changed line')})" * bool(left), value, tuple(spans))


def _related(new: Snapshot, review: Review, most: int) -> Iterator[Item]:
    """A file that uses a changed definition is shown by those lines, unless the pack or the diff has them already."""
    told = {(broken.path, broken.line) for broken in review.breaks}
    added = [(file.path, line.number) for file in review.files for line in file.lines("+")]
    told |= {(path, near) for path, number in added for near in range(number - _CONTEXT, number + _CONTEXT + 1)}
    broken = {broken.path for broken in review.breaks}
    for at, lead in enumerate(review.related):
        value = _RELATED / (1 + at / 3)
        best = {edge.line: edge for edge in sorted(lead.edges, key=_doubt, reverse=True)}
        edges = sorted((edge for line, edge in best.items() if (lead.path, line) not in told), key=_doubt)
        if edges:
            yield Item(_uses(new, lead, edges, most if edges[0].certain else 1, value), _RELATED_HEADING, lead.path)
        elif lead.path not in broken and lead.reasons(1, "users", "possible"):
            yield Item([Form(lead.told(2, "users", "possible"), value)], _RELATED_HEADING, lead.path)


def _doubt(edge: Edge) -> tuple[bool, bool, int]:
    return not edge.certain, not edge.via, edge.line


def _uses(new: Snapshot, lead: Lead, edges: Sequence[Edge], most: int, value: float) -> list[Form]:
    sites = [site(new, lead.path, edge.line, edge.origin, about=edge.target.name) for edge in edges[:most]]
    marks = [f" (possible, through {title(e.via)})" if e.via else " (possible)" * (not e.certain) for e in edges]
    more = [f"{len(edges) - most} more here"] * (len(edges) > most)
    more += [signal.reason for signal in lead.reasons(1, "users", "possible", "imports", "words", "name")]
    full = "\n".join(form.text + mark for form, mark in zip(sites, marks, strict=False))
    lean = f"{header(lead.path, edges[0].line, edges[0].line)} uses {edges[0].target.name}{marks[0]}"
    lean += f", +{len(edges) - 1}" * (len(edges) > 1)
    spans = tuple(span for form in sites for span in form.spans)
    return [Form(lean, value), Form(full + f"  [{'; '.join(more)}]" * bool(more), value / 2, spans)]
