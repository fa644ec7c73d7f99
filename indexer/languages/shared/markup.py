"""Name a component after its file, and find its tags in the markup of another.

Invariant: only text is compared. Binding decides which component a tag means.
"""

import re
from collections.abc import Iterator

from .project import folder_of, name_of

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def component_name(path: str) -> str:
    """Return `UserTag` for `UserTag.vue`, `user-tag.vue` or `user-tag/index.vue`."""
    stem, _, _ = name_of(path).partition(".")
    if stem == "index":
        stem = name_of(folder_of(path))
    return "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", stem))


def tag_words(name: str) -> list[str]:
    """Return the words of a component's name in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[^A-Z]+|[A-Z]", name)]


def tag_lines(text: str, name: str) -> Iterator[int]:
    """Yield the lines on which `<UserTag` or `<user-tag` opens. A single word in lower case is an HTML element."""
    words = tag_words(name)
    spellings = [name, "-".join(words)] if len(words) > 1 else [name]
    tag = re.compile(rf"(?<![\w$])<(?:{'|'.join(map(re.escape, spellings))})(?=[\s/>]|$)")
    without_comments = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(without_comments.split("\n"), 1):
        if name and tag.search(line):
            yield number
