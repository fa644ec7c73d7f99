"""Judge whether the best matches share more with a query than some words by chance."""

from collections.abc import Sequence

from ...indexer.facts import TYPE_KINDS
from ...indexer.storage.view import View
from ...indexer.text.words import terms
from . import bm25
from .candidates import Candidates
from .features import stem_terms
from .ranking import RankedFile
from .vocabulary import CONVERSATION

_FILES_BY_STEM, _FILES_BY_TEXT, _FILES_BY_NAME = 3, 5, 10  # how many of the best files are judged in each way
_MOST_UNKNOWN_WORDS = 1


def is_about_the_code(view: View, found: Candidates, files: Sequence[RankedFile]) -> bool:
    """Tell a prompt about this project from small talk, and from a question about something else.

    Any sentence shares a word or two with a large project. It takes several in one place or in its names.
    One is enough if a file is named after it and the project knows nearly all the other words.
    """
    query = found.query
    if _is_pointed_at(found):
        return True
    subject = {word for word in query.phrase if query.weights[word] >= 1 and word not in CONVERSATION}
    in_one_place = max((len(subject & words) for words in _best_texts(view, files)), default=0)
    in_one_name = max((len(subject & _name_words(file)) for file in files[:_FILES_BY_NAME]), default=0)
    in_any_name = sum(word in found.terms and 1 in found.terms[word].in_names.values() for word in subject)
    names_a_file = any(subject.intersection(stem_terms(file.path)) for file in files[:_FILES_BY_STEM])
    if len(subject) == 1:
        return query.word_count >= 3 and (names_a_file or (query.is_question and in_one_name == 1))
    if names_a_file and len(subject.difference(found.terms)) <= _MOST_UNKNOWN_WORDS:
        return True
    return in_one_name >= 2 or (in_one_place >= 3 and in_any_name >= 2) or (in_one_place >= 2 and in_any_name >= 4)


def is_weak(view: View, found: Candidates, files: Sequence[RankedFile]) -> bool:
    """Tell whether a reply should warn that it may be beside the point."""
    said = max((found.coverage(words) for words in _best_texts(view, files)), default=0)
    return said < 0.5 and not is_about_the_code(view, found, files)


def _is_pointed_at(found: Candidates) -> bool:
    """Tell whether the query spells out an identifier, a type, a path or a traceback frame of this project."""
    query, pointers = found.query, found.pointers
    for symbol in pointers.named:
        is_marked_as_code = any(form.format(symbol.name) in query.title for form in ("`{}`", "{}(", ".{}"))
        if is_marked_as_code or symbol.name in query.identifiers or (query.is_name and symbol.kind in TYPE_KINDS):
            return True
    has_identifier = any(
        words[-1] in found.terms for name in query.identifiers if "_" in name and (words := terms(name))
    )
    return bool(pointers.frames or pointers.mentioned or has_identifier)


def _best_texts(view: View, files: Sequence[RankedFile]) -> list[set[str]]:
    chunks = [entry.best for file in files[:_FILES_BY_TEXT] for entry in file.entries[:2]]
    return [{*bm25.terms_in(view, chunk.path, chunk.start, chunk.end), *terms(chunk.path)} for chunk in chunks]


def _name_words(file: RankedFile) -> set[str]:
    return set(terms(" ".join([file.path, *(entry.symbol.qualified for entry in file.entries[:3] if entry.symbol)])))
