"""What each feature adds to the logarithm of a candidate's odds. `features.py` measures them.

The weights of files were fitted by logistic regression on the benchmarks' tasks, apart for each style of query, and
then rounded. Those that the tasks seldom exercise, such as a traceback's, were set by judgement.
"""

from typing import NamedTuple


class ByStyle(NamedTuple):
    speech: float  # a person's own sentences
    keywords: float  # key words and identifiers, or a short question
    report: float  # a task, a bug report or a traceback


FILE_WEIGHTS = {
    "best chunk": ByStyle(1.0, 2.3, 2.0),  # how well its best chunk matches the query's words
    "three chunks": ByStyle(1.8, 1.9, 2.5),  # and its three best, counting the bridge's words too
    "whole file": ByStyle(1.0, 1.1, 0.8),
    "every word": ByStyle(0.7, 0.8, 0),  # how many of the words it has at all
    "bridge": ByStyle(1.3, 0, 0.3),  # it has the words that documents, tests and labels use beside the query's
    "shared names": ByStyle(1.0, 0.4, 0.5),  # it defines or repeats a rare name of the best chunks
    "linked": ByStyle(3.0, 1.0, 0),  # a request, event or job leads to it from the best files, or from it to them
    "phrase": ByStyle(0, 0.7, 0.2),  # words that follow each other in the query do so in it
    "path": ByStyle(0, 0.9, 1.0),
    "stem": ByStyle(0, 0.5, 0),  # the query says the file's name, and that is much of the query
    "stem first": ByStyle(1.3, 1.4, 0.7),  # it says so early: a topic tends to open with its subject
    "folder": ByStyle(0.2, 0.5, 0.8),
    "scope": ByStyle(0, 0, 3.0),  # its path has the scope of `fix(client):`
    "mentioned": ByStyle(3.0, 3.0, 3.0),  # the query or its task gives its path
    "named": ByStyle(2.3, 0.8, 0.4),  # it defines a name that the query has
    "message": ByStyle(1.3, 0.6, 1.3),  # its strings have the query's message
    "frame": ByStyle(3.4, 3.4, 3.4),  # a traceback passes through it
    "like commit": ByStyle(0.8, 0.3, 1.1),  # a commit with a similar subject changed it
    "changed together": ByStyle(0.4, 1.4, 0.5),  # it tends to change with the best files
    "logic": ByStyle(0, 0.7, 1.6),  # it holds functions, not only declarations and exports
    "well known": ByStyle(0.3, 1.1, 0),  # its name is in much of the project's text
    "wished": ByStyle(4.0, 4.0, 4.0),  # the query asks for its kind, such as tests
    "no code": ByStyle(-1.3, -1.2, -1.0),  # a template or a settings file
    "aside": ByStyle(-6.0, -6.5, -6.5),  # a test, a document or an example
    "bulk": ByStyle(-6.0, -6.5, -6.5),  # a locale file, test data, or generated or vendored code
}

CHUNK_WEIGHTS = {
    "words": 2.5,
    "bridged words": 1.5,
    "phrase": 0.5,
    "shared names": 0.6,
    "linked": 2.0,
    "named": 1.5,
    "message": 1.5,
    "frame": 2.5,
    "called": 1.2,  # one of the best chunks calls it
    "function": 0.8,
    "inline test": -3.0,  # test code inside a source file
}
# These say what a chunk is, not that it matches. A chunk that has only these is left out.
NO_MATCH_BY_THEMSELVES = frozenset({"function", "inline test"})


def file_weights(style: str) -> dict[str, float]:
    return {name: getattr(weights, style) for name, weights in FILE_WEIGHTS.items()}
