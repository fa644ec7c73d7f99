"""A notebook is read as the source of its cells, by every tool and in every revision."""

import json

import pytest
from daypack.indexer.text.notebook import as_script, cell_starts
from hypothesis import given
from hypothesis import strategies as st
from support.inline import InlineProject, facts_of

PLOT = {"output_type": "display_data", "data": {"image/png": "iVBOR" * 9000, "text/plain": ["only_in_output"]}}
PREP = "def clean_rows(df):\n    return df\n"
FIT = "def fit_curve(df):\n    return clean_rows(df)"


def notebook(*sources, outputs=(PLOT,), language="python"):
    """Return a notebook's bytes. A source that starts with `md:` is prose."""
    cells = [
        {"cell_type": "markdown", "source": source[3:]}
        if source.startswith("md:")
        else {"cell_type": "code", "outputs": list(outputs), "source": source.splitlines(keepends=True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=1).encode() + b"\n"


@pytest.fixture
def study(make_project):
    cells = notebook("md:# Growth", "from prep import clean_rows", FIT, "fit_curve(1)")
    return make_project({"prep.py": PREP, "study.ipynb": cells})


def test_a_definition_is_quoted_as_code_at_a_place_that_is_a_target(study):
    assert f"study.ipynb:7-8 fit_curve (cell 3)\n{FIT}" in study.explore("fit_curve")
    assert FIT in study.explore("study.ipynb:7-8")
    assert "study.ipynb:8 fit_curve: return clean_rows(df)" in study.explore("clean_rows", show="callers")


def test_prose_is_searched_and_outputs_are_not(study):
    assert "\n# # Growth\n" in study.explore("text:Growth")
    assert "study.ipynb" not in study.explore("text:only_in_output")
    assert "1 line in 1 file" in study.explore("grep:^def fit")


def calls_in(*sources):
    script = as_script(notebook("from prep import clean_rows", *sources).decode())
    project = InlineProject(f"# file: prep.py\n{PREP}# file: a.ipynb\n{script}")
    return [project.line("a.ipynb", edge.line) for edge in project.graph.callers(project.symbol("clean_rows"))]


@pytest.mark.parametrize(
    "source",
    [
        "%matplotlib inline\n!pip install 'a\nclean_rows(1)",
        "%%time\nclean_rows(1)",
        "%timeit -n 3 clean_rows(1)",
        "if x:\n    !ls (\nfiles = !ls\nclean_rows?\nclean_rows(1)",
    ],
)
def test_magic_commands_leave_the_calls_around_them(source):
    (line,) = calls_in(source)
    assert line.endswith("clean_rows(1)")


def test_prose_shell_commands_and_cells_of_other_languages_call_nothing():
    assert calls_in("md:clean_rows(1)", "!echo clean_rows(2)", "%%bash\nclean_rows(3)", "clean_rows(4)") == [
        "clean_rows(4)"
    ]


def test_no_other_file_calls_into_a_notebook():
    script = as_script(notebook("class Model:\n    def fit_curve(self): ...").decode())
    project = InlineProject(f"# file: run.py\ndef run(model):\n    model.fit_curve()\n# file: a.ipynb\n{script}")
    assert project.graph.callers(project.symbol("Model.fit_curve")) == []
    assert project.graph.edges("run.py") == []


@pytest.mark.parametrize("as_text", [False, True])
def test_a_diff_is_reviewed_by_cell(study, as_text):
    study.git("init", "-q")
    study.commit()
    study.write({"study.ipynb": notebook("md:# Growth", "from prep import clean_rows", FIT + " + 1", "fit_curve(2)")})
    review = study.changes(diff=study.git("diff") + "\n") if as_text else study.changes()
    assert "study.ipynb:7-8 fit_curve\n" in review
    assert "study.ipynb:9-10 cell 4\n… 10\n-fit_curve(1)\n+fit_curve(2)" in review
    assert "cell 2" not in review


def test_running_a_notebook_again_changes_no_code(study):
    study.git("init", "-q")
    study.commit()
    study.write(
        {"study.ipynb": notebook("md:# Growth", "from prep import clean_rows", FIT, "fit_curve(1)", outputs=())}
    )
    assert "only outputs or metadata" in study.changes()


@pytest.mark.parametrize(
    "broken", [notebook(FIT)[:200], b"[1]", b'{"cells": 3}', b"[" * 100_000, b" " * 17 * 2**20], ids=len
)
def test_a_broken_or_huge_notebook_costs_that_file_alone(study, broken):
    study.write({"bad.ipynb": broken})
    reply = study.explore("clean_rows", show="callers")
    assert "study.ipynb:8" in reply
    assert "Not searched: bad.ipynb (" in reply


def test_the_old_format_and_odd_cells_are_read():
    cells = [{"cell_type": "code", "input": ["a = 1\r\n", "# %% mine"]}, None, {"cell_type": "code", "source": 7}]
    script = as_script(json.dumps({"worksheets": [{"cells": cells}]}))
    assert script.split("\n")[1:] == ["# %%", "a = 1", "## %% mine", "# %% [markdown]", "# %%", ""]


def test_a_kernel_of_an_unknown_language_is_searched_as_text(make_project):
    project = make_project({"a.ipynb": notebook("solve_it(x) = 1", language="julia")})
    assert "\nsolve_it(x) = 1" in project.explore("text:solve_it")
    assert project.session.index().view.language("a.ipynb") == ""


PIECES = ["%%bash", "%%time", "%time ", "!", "?", "# %%", "def f(", "x = ", "'", "\\", "\n", "\r", "  ", "\ud800", "é"]
SOURCES = st.lists(st.sampled_from(PIECES), max_size=8)
KEYS = st.sampled_from(["cells", "worksheets", "metadata", "kernelspec", "language", "cell_type", "source", "input"])
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 7, "code", "r"]) | SOURCES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
CELLS = st.fixed_dictionaries({"cell_type": st.just("code"), "source": SOURCES, "outputs": st.just([PLOT])}) | ANY_JSON


@given(st.lists(CELLS, max_size=5), ANY_JSON)
def test_fuzz_any_cells_give_a_script_with_one_marker_for_each(cells, metadata):
    script = as_script(json.dumps({"cells": cells, "metadata": metadata}))
    lines = script.encode().decode().split("\n")
    assert len(cell_starts(lines)) == len(cells) and "only_in_output" not in script
    assert all(1 <= symbol.start <= symbol.end <= len(lines) for symbol in facts_of("a.ipynb", script).symbols)
