"""Split Markdown at its headings. Outlines and plan files are both read with this.

Invariant: nothing in a code block, an HTML comment or the front matter is taken for a heading.

markdown-it-py is not used: it takes about 35 ms to import, and its block parser is several times slower.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADING = re.compile(r" {0,3}(?P<hashes>#{1,6})\s+(?P<title>.*)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})[ \t]*")
_CAN_BE_UNDERLINED = re.compile(r"(?![-*+] |\d+[.)] )\S")  # neither a list item nor indented
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
# Front matter starts with a key, perhaps below comments. Without one, `---` is a horizontal rule.
_FRONT_MATTER = re.compile(r"""---[ \t]*\n(?:#.*\n){0,20}["']?\w[\w-]*["']?:.*\n(?:.*\n){0,200}?---[ \t]*(?=\n|\Z)""")


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool  # it is part of a fenced code block


class Section(NamedTuple):
    """A heading and the lines between it and the next heading of any level."""

    line: int
    level: int  # 0 for the text above the first heading
    title: str
    lines: list[Line]


def split_sections(text: str) -> list[Section]:
    """Return the sections in order. The first holds the text above the first heading, and may be empty."""
    sections = [Section(line=1, level=0, title="", lines=[])]
    for line in _visible_lines(text):
        above = sections[-1].lines
        if line.is_code or not line.text:
            above.append(line)
        elif heading := _HEADING.match(line.text):
            title = _without_closing_hashes(heading["title"])
            sections.append(Section(line.number, len(heading["hashes"]), title, []))
        elif _UNDERLINE.fullmatch(line.text) and _ends_with_a_title(above):
            underlined = above.pop()
            level = 1 if "=" in line.text else 2
            sections.append(Section(underlined.number, level, underlined.text, []))
        else:
            above.append(line)
    return sections


def _without_closing_hashes(title: str) -> str:
    before, _, last_word = title.rpartition(" ")
    return title if last_word.strip("#") else before.strip()


def _ends_with_a_title(lines: list[Line]) -> bool:
    """Return whether the last line is a paragraph of its own, which an underline turns into a heading."""
    if not lines or lines[-1].is_code:
        return False
    stands_alone = len(lines) == 1 or not lines[-2].text
    return stands_alone and _CAN_BE_UNDERLINED.match(lines[-1].text) is not None


def _visible_lines(text: str) -> Iterator[Line]:
    """Yield the lines that are outside the front matter and HTML comments, without trailing spaces."""
    front_matter = _FRONT_MATTER.match(text)
    skipped = front_matter[0].count("\n") + 1 if front_matter else 0
    open_fence = ""
    in_comment = False
    for number, line in enumerate(map(str.rstrip, text.split("\n")[skipped:]), skipped + 1):
        content = line.lstrip()
        if open_fence:
            yield Line(number, line, True)
            if content.startswith(open_fence) and not content.strip(open_fence[0]):
                open_fence = ""
        elif in_comment or content.startswith("<!--"):
            in_comment = "-->" not in line
        elif fence := _FENCE.match(content):
            open_fence = fence[0]
            yield Line(number, line, True)
        else:
            yield Line(number, line, False)
