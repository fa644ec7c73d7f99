"""Recognise task ids in prose, and read the dependencies that a sentence names.

Invariant: a word that may be something else, such as `S3`, is never a sure dependency.
"""

import re
from typing import NamedTuple

ID = r"(?:[A-Z][A-Z0-9]{0,11}[-_]){0,3}[A-Za-z]{0,8}-?\d{1,9}(?:\.\d{1,4}){0,4}[a-z]?"
PLAINLY_AN_ID = re.compile(r"T\d.*|\D*0\d.*|(?!UTF-|SHA-|ISO-|RFC-|AES-|CVE-)[A-Z].*-\d+")

# After these words an id is a dependency even if no task has it. After the others it may be an issue or a standard.
_SURE_PHRASES = r"depends?[ _-](?:up)?on|dependent on|dependencies|blocked by"
_OTHER_PHRASES = (
    r"dependency|depends|deps?|prereq(?:uisite)?s?|requires|needs|after|(?:blocked|waits|waiting) (?:on|for)"
)
_PHRASE = re.compile(
    rf"(?<!not )(?<!n't )(?<!longer )(?<![^\W_])(?:(?P<sure>{_SURE_PHRASES})|{_OTHER_PHRASES})(?![^\W_])",
    re.I,
)
# One id of a list: what joins it to the last, the id inside any markup, then a link's address or a remark.
_LISTED_ID = re.compile(
    rf"""[*_:]{{0,4}}
    (?: (?P<range>\ ?(?:[–—]|-|\.\.\.?|…)\ ?|\ (?:to|through|thru)\ ) | [\ ,;&+/]{{0,4}}(?:and\ )? )
    (?:[Tt]asks?\ )? [*_`\[(]{{0,4}} (?P<id>\#?{ID}) (?![^\W_])
    [*_`]{{0,3}} (?:\](?:\([^()\s]{{0,300}}\))?)? (?:\ \((?![*_`]*{ID}\b)[^()\n]{{0,80}}\))?""",
    re.X,
)
_NUMBERED = re.compile(r"(?P<series>.*?)(?P<number>\d+)")
_MOST_LISTED = 200  # ids after one phrase, and ids in one range


class Dependencies(NamedTuple):
    """The ids of the tasks that a text says it depends on."""

    sure: tuple[str, ...]
    possible: tuple[str, ...]  # these count only if a task has them as its id


def dependencies_in(text: str) -> Dependencies:
    """Return the ids that follow phrases such as "depends on", with each range written out."""
    sure: list[str] = []
    possible: list[str] = []
    for phrase in _PHRASE.finditer(text):
        listed = _ids_after(text, phrase.end())
        for id in listed.sure:
            if phrase["sure"] and (id.startswith("#") or PLAINLY_AN_ID.match(id)):
                sure.append(id.removeprefix("#"))
            elif phrase["sure"] or not re.fullmatch(r"[\d.]+", id):  # "needs 2 reviewers" counts something else
                possible.append(id.removeprefix("#"))
        possible += (id.removeprefix("#") for id in listed.possible)
    return Dependencies(tuple(sure), tuple(possible))


def _ids_after(text: str, position: int) -> Dependencies:
    """Return the ids listed at a position. Those inside a range are only possible, since the numbers may have gaps."""
    written: list[str] = []
    inside_ranges: list[str] = []
    while len(written) < _MOST_LISTED and (found := _LISTED_ID.match(text, position)):
        position = found.end()
        for id, ends_range in _split_hyphenated_range(found["id"], ends_range=bool(found["range"])):
            in_range = _range_after(written[-1], id) if written and ends_range else []
            written.append(in_range[-1] if in_range else id)
            inside_ranges += in_range[:-1]
    return Dependencies(tuple(written), tuple(inside_ranges))


def _split_hyphenated_range(id: str, *, ends_range: bool) -> list[tuple[str, bool]]:
    """Return the one or two ids in a word, each with whether it ends a range. `T001-T003` has the shape of one id."""
    ends = re.fullmatch(r"(?P<first>(?P<series>\D+)\d+)-(?P<last>(?P=series)\d+)", id)
    return [(ends["first"], False), (ends["last"], True)] if ends else [(id, ends_range)]


def _range_after(first: str, last: str) -> list[str]:
    """Return the ids after `first` up to `last`, which may be just a number. It is empty if they make no range."""
    start, end = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not start or not end or end["series"] not in ("", start["series"]):
        return []
    numbers = range(int(start["number"]) + 1, int(end["number"]) + 1)
    if len(numbers) > _MOST_LISTED:
        return []
    return [start["series"] + str(number).zfill(len(start["number"])) for number in numbers]
