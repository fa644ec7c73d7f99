"""A search reads only the files that can match, and finds all that reading every file would."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from daypack.indexer.errors import DaypackError
from daypack.indexer.storage.prefilter import candidate_files
from daypack.tools.lookup import hits
from hypothesis import given
from hypothesis import strategies as st
from support.projects import Project, fresh_session

FILES = {
    "retry.py": "MAX_RETRIES = 3  # give up after that\n",
    "limit.go": "func rateLimit() {}\n",
    "notes.md": "The rate limit is per user.\n",
    "signs.txt": "\u212aelvin and wa\u017fte, e\u0301tude, größer\n",
    "blob.txt": "a" * 33_000 + "needle\n" + "short\n" * 100,
    "de.po": 'msgstr "Ratenbegrenzung"\n',
}
ALWAYS = {"blob.txt", "de.po"}  # the index does not have all their words


def candidates(project, pattern, *, literal=False):
    found = project.session.open().ask(lambda state: candidate_files(state.view, pattern, literal=literal))
    return found if found is None else found - ALWAYS


def test_the_letters_that_a_pattern_needs_choose_the_files(make_project):
    project = make_project(FILES)
    for pattern, files in {
        "retries": {"retry.py"},
        "rate.?limit": {"limit.go", "notes.md"},
        "rate limit": {"notes.md"},
        r"(func|def) \w+\(|give\sup": {"limit.go", "retry.py"},
        "(absent)?retries": {"retry.py"},
        "kelvin.*waste": {"signs.txt"},
        "absent": set(),
        "retries|.": None,
        r"\x52etries": None,
    }.items():
        assert candidates(project, pattern) == files, pattern
    assert candidates(project, "rateLimit()", literal=True) == {"limit.go"}


def test_new_words_bulk_and_very_long_words_are_found(make_project, monkeypatch):
    monkeypatch.setattr(hits, "FEW_FILES", 0)
    project = make_project(FILES)
    assert "blob.txt:1" in project.explore("grep:needle") and "de.po:1" in project.explore("grep:begrenz")
    assert "de.po:1" in project.explore("grep:Ratenbegr") and "de.po" in project.explore("text:msgstr")
    project.write({"de.po": 'msgstr "Drosselung"\n'})
    assert all("de.po:1" in project.explore("grep:drossel") for _ in range(3))
    project.write({"retry.py": "FRESH_WORD = 1\n", "new.py": "fresh_word = 2\n", "notes.md": None})
    assert "2 lines in 2 files" in project.explore("grep:esh_wor")
    assert "1 line in 1 file" in project.explore("grep:rate.?limit")


LINES = ["abc abd", "ab_c(abc)", "ABCabc", "abéabc", "ab{2}c", "abbc ab", "ab]abc", "c-abc.ab", "abab\tc"]
PIECES = [*"abc _é.()|?*+]^$-", "ab", "abc", "abc", r"\(", r"\.", r"\b", r"\w", r"\s", "{2}", "{0}", "(?i)", "(?:"]
PIECES += ["[ab]", "[^c]", "[]a]", "[[:^alpha:]]", "(?P<abd>", r"\Q", r"\pL", r"\_", "{"]


@pytest.fixture(scope="module")
def small_view():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder)).write({f"{number}.txt": line for number, line in enumerate(LINES)})
        with fresh_session(project.root) as session:
            yield session.index().view


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join), st.booleans())
def test_fuzz_no_matching_file_is_left_out(small_view, source, literal):
    with contextlib.suppress(DaypackError):  # not a valid pattern
        pattern = hits.Pattern(source, literal=literal)
        matching = {path for path in small_view.paths if pattern.occurs_in(small_view.data(path))}
        found = candidate_files(small_view, source, literal=literal)
        assert found is None or matching <= found
