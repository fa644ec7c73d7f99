"""`grep:REGEX` and `text:WORDS`: the matching lines, each with the definition around it.

Invariant: every hit is listed or counted, and an offset reaches all that are counted.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ..lookup.hits import Hit, Pattern, find_hits
from ..lookup.imports import is_import
from ..lookup.kinds import BULK_KINDS, PRODUCT_KINDS, kind_of
from ..packing.pack import Draft, Form, Item, Shown, Span, echo, join_lines, listing, plural
from ..packing.quote import excerpt, holder_of, is_shown, lines_of, quote, site, span_of, title
from ..request import Request

_FEW_HITS = 5  # these come with the lines around them
_LINES_BEFORE, _LINES_AFTER = 3, 4
_SHORT_DEFINITION = 16  # lines; around a hit, such a definition is shown whole
_SOUGHT_DEFINITION = 60  # lines; and so is a longer one, if the hit is on its name
_FIRST_PAGE = 50  # hits, spread over the files
_SMALL_GROUP = 4  # hits in tests, docs or imports that cost little more than their count would
_GROUPS = ("product", "test", "imports", "example", "docs", *BULK_KINDS)
_LOOKS_LIKE_PATTERN = re.compile(r"\||\.[*+]|\\[bdsw.(]|^\^|\[.+\]")


class Search(NamedTuple):
    target: str
    hits: list[Hit]
    remark: str = ""  # how the search was widened, or what to try if it found nothing


def grep(request: Request, expression: str) -> Search:
    if not expression.strip():
        raise DaypackError("`grep:` needs a regular expression, such as grep:retry_?limit|max_attempts.")
    # Quotation marks, and grep's own `\|`, are read the other way only if the pattern as it stands finds nothing.
    for reading in dict.fromkeys([expression, _unquoted(expression), _unquoted(expression).replace(r"\|", "|")]):
        if hits := find_hits(request, Pattern(reading)):
            return Search(f"grep:{reading}", hits)
    return Search(f"grep:{expression}", [])


def find_text(request: Request, words: str) -> Search:
    """Find the words in any case, so that `yearly` does not miss `Yearly`."""
    if not words.strip():
        raise DaypackError("`text:` needs the words to look for, such as text:connection refused.")
    view = request.view
    for reading in dict.fromkeys([words, _unquoted(words)]):
        # The first and last word may be parts of longer ones; any other can be looked up in the index.
        inner = re.findall(r"(?<=\W)\w+(?=\W)", reading) if reading.isascii() else []
        paths = {*view.mentioning(" ".join(inner[:20])), *view.notes} if inner else None
        if hits := find_hits(request, Pattern(reading, literal=True), paths):
            differs = all(hit.matched != reading for hit in hits)
            return Search(f"text:{reading}", hits, ", in another case" if differs else "")
    if _LOOKS_LIKE_PATTERN.search(words):
        return Search(f"text:{words}", [], f"For a regular expression, use grep:{echo(words)}")
    return Search(f"text:{words}", [], "`context` also finds a message that is split or has run-time values in it.")


def show_hits(request: Request, search: Search, offset: int, shown_elsewhere: Sequence[Span] = ()) -> Draft:
    """List the hits that are worth reading and count the others. With an offset, go on through all of them."""
    if not search.hits:
        searched = plural(sum(map(request.covers, request.view.paths)), "file")
        verb, (_, _, sought) = "matches" if search.target.startswith("grep:") else "holds", search.target.partition(":")
        return Draft(f"No line {verb} '{echo(sought)}' in {searched}{request.where}. {search.remark}".rstrip())
    listed, counted = _split_groups(request, search.hits)
    first_page = _spread_over_files(listed, _FIRST_PAGE)
    ordered = list(dict.fromkeys([*first_page, *listed, *(hit for hits in counted.values() for hit in hits)]))
    files = plural(len({hit.path for hit in search.hits}), "file")
    head = f"{echo(search.target, 40)}: {plural(len(ordered), 'line')} in {files}{request.where}{search.remark}"
    if offset:
        return listing(head, ordered, offset, render=lambda hit: _full_line(request, hit))
    page = ordered[: min(len(listed), int(_FIRST_PAGE * request.generosity))]
    fresh = [hit for hit in page if not is_shown(shown_elsewhere, hit.path, hit.line)]
    if len(fresh) < len(page):
        head += f", {len(page) - len(fresh)} of them quoted above"
    few = len(listed) <= _FEW_HITS * (2 if shown_elsewhere else 1) and len(fresh) <= _FEW_HITS
    items = _items(request, fresh, shown_elsewhere, with_surroundings=few)

    def ending(shown: Shown) -> list[str]:
        first_left = next((hit for item, hit in items.items() if item not in shown), None)
        next_offset = ordered.index(first_left) if first_left else len(page)
        if next_offset == len(ordered):
            return [""]
        if items and not shown:
            return [f"… {len(ordered)} more: raise the budget"]
        more = f"… {len(ordered) - next_offset} more: offset={next_offset}"
        return [join_lines(*(_count(group, hits) for group, hits in counted.items()), more), more]

    return Draft(head, list(items), ending, reserve=15 + 40 * len(counted), in_order=True)


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'`" else text


def _split_groups(request: Request, hits: Sequence[Hit]) -> tuple[list[Hit], dict[str, list[Hit]]]:
    """Return the hits to list, and by group those to count. The first group that has any hit is always listed."""
    groups: dict[str, list[Hit]] = {group: [] for group in _GROUPS}
    kinds = {path: kind_of(request.view, path) for path in {hit.path for hit in hits}}
    for hit in sorted(hits, key=lambda hit: kinds[hit.path] == "config"):
        groups[_group_of_kind(kinds[hit.path], hit)].append(hit)
    listed: list[Hit] = []
    counted: dict[str, list[Hit]] = {}
    for group, members in groups.items():
        if not listed or (len(members) <= _SMALL_GROUP and group not in BULK_KINDS):
            listed += members
        elif members:
            counted[group] = members
    return listed, counted


def _group_of(request: Request, hit: Hit) -> str:
    return _group_of_kind(kind_of(request.view, hit.path), hit)


def _group_of_kind(kind: str, hit: Hit) -> str:
    if kind not in PRODUCT_KINDS:
        return kind
    if is_import(hit.text):
        return "imports"
    return "product"


def _spread_over_files(hits: Sequence[Hit], count: int) -> list[Hit]:
    """Choose each file's first hit, then each one's second, and so on. They stay in their order."""
    seen = Counter[str]()
    rank_in_file: dict[Hit, int] = {}
    for hit in hits:
        rank_in_file[hit] = seen[hit.path]
        seen[hit.path] += 1
    chosen = set(sorted(hits, key=lambda hit: rank_in_file[hit])[:count])
    return [hit for hit in hits if hit in chosen]


def _count(group: str, hits: Sequence[Hit]) -> str:
    counts = Counter(hit.path for hit in hits)
    where, _ = counts.most_common(1)[0]
    if len(counts) > 1:
        where += f" and {plural(len(counts) - 1, 'more file')}"
    return f"{group}: {plural(len(hits), 'line')} in {where}"


def _items(
    request: Request, hits: Sequence[Hit], shown_elsewhere: Sequence[Span], *, with_surroundings: bool
) -> dict[Item, Hit]:
    """Return each item with its first hit. Hits that stand together in one definition share their surroundings."""
    items: dict[Item, Hit] = {}
    groups: list[list[Hit]] = []
    for hit in hits:
        if with_surroundings and groups and _stand_together(request, groups[-1][-1], hit):
            groups[-1].append(hit)
        else:
            groups.append([hit])
    previous: Hit | None = None
    for group in groups:
        first = group[0]
        if with_surroundings and _group_of(request, first) == "product":
            lines = [_full_line(request, hit).forms[0] for hit in group]
            lean = Form("\n".join(line.text for line in lines), 1, tuple(line.spans[0] for line in lines))
            forms = [lean, _surroundings(request, group, shown_elsewhere)]
            previous = None
        else:
            forms = [_short_line(request, first, previous)]
            previous = first
        items[Item(forms, path=first.path)] = first
    return items


def _stand_together(request: Request, first: Hit, second: Hit) -> bool:
    if first.path != second.path or not _group_of(request, first) == _group_of(request, second) == "product":
        return False
    owner = holder_of(request.view, first.path, first.line)
    is_near = second.line - first.line <= _LINES_BEFORE + _LINES_AFTER
    return owner == holder_of(request.view, second.path, second.line) and (owner is not None or is_near)


def _surroundings(request: Request, hits: Sequence[Hit], shown_elsewhere: Sequence[Span]) -> Form:
    path, lines = hits[0].path, lines_of(request.view, hits[0].path)
    keep = {number for hit in hits for number in range(hit.line - _LINES_BEFORE, hit.line + _LINES_AFTER + 1)}
    owner = holder_of(request.view, path, hits[0].line)
    if owner and owner.start <= hits[0].line:
        whole = span_of(owner)
        is_sought = any(hit.line == owner.line for hit in hits)  # as by `grep:def name`
        if owner.end - owner.start < (_SOUGHT_DEFINITION if is_sought else _SHORT_DEFINITION):
            keep.update(range(owner.start, owner.end + 1))
    else:
        whole = Span(path, max(1, min(keep)), min(len(lines), max(keep)), "")
    if any(len(lines[hit.line - 1]) > 400 for hit in hits):  # quoting would clip the match away
        return Form(join_lines(*(_full_line(request, hit).forms[0].text for hit in hits)), 0)
    return quote(request.view, whole, (line for line in keep if not is_shown(shown_elsewhere, path, line)), 0.5)


def _full_line(request: Request, hit: Hit) -> Item:
    owner = holder_of(request.view, hit.path, hit.line)
    return Item([site(request.view, hit.path, hit.line, owner, about=hit.matched)], path=hit.path)


def _short_line(request: Request, hit: Hit, previous: Hit | None) -> Form:
    """Leave out the file and the definition where the line above has the same."""
    form = _full_line(request, hit).forms[0]
    if not previous or previous.path != hit.path:
        return form
    owner = holder_of(request.view, hit.path, hit.line)
    name = "" if owner == holder_of(request.view, hit.path, previous.line) else title(owner) or "top level"
    place = f" {hit.line} {name}".rstrip()
    return form._replace(text=f"{place}: {excerpt(request.view, hit.path, hit.line, hit.matched)}")
