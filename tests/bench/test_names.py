"""The benchmark of names: its truth, its judge, and a small run on daypack's own source."""

from collections import Counter

from click.testing import CliRunner
from daypack.bench.cli import bench
from daypack.bench.names.command import ALL_PAGES, SEVERAL_WORDS, measure_checkout, unshown
from daypack.bench.names.truth import Place, Sample, sample_names
from daypack.tools.packing.pack import Reply, Span
from support.projects import CHECKOUT

SHOP = {
    "cart.ts": "export function addItem() {}\nfunction twoTimes() {}\n",
    "other.ts": "function twoTimes() {}\ntwoTimes()\n",
    "cart.test.ts": "import {\n  addItem,\n} from './cart'\nit('addItem works', () => {\n  addItem()\n}) // addItem\n",
    "page.html": '<!-- addItem -->\n<a onclick="addItem()">addItems</a>\n',
    "README.md": "Call addItem.\n",
}


def test_the_truth_leaves_out_comments_docs_imports_titles_and_names_with_two_definitions(make_project):
    shop = make_project(SHOP)
    shop.commit()
    (sample,) = sample_names(shop.root, 5, seed=0, several_words=True)
    assert (sample.name, sample.definition) == ("addItem", ("cart.ts", 1))
    assert list(sample.uses) == [("cart.test.ts", 5), ("page.html", 2)]


def test_a_line_counts_only_if_it_is_quoted_or_located():
    uses = dict.fromkeys([Place("a.py", 1), Place("a.py", 2), Place("a.py", 3), Place("a.py", 9)], "")
    reply = Reply("a.py:1 f\na.py:20 g\nlib/a.py:3 h", 0, 0, True, [Span("a.py", 8, 9, "")])
    assert unshown(Sample("f", Place("b.py", 1), uses), [reply]) == [("a.py", 2), ("a.py", 3)]


def test_the_command_reports_on_a_clone_and_leaves_it_as_it_was(make_project, tmp_path):
    shop = make_project(SHOP)
    shop.commit()
    result = CliRunner().invoke(bench, ["names", "--clone", str(shop.root), "--work", str(tmp_path / "work")])
    first_row = [cell.strip() for cell in result.stdout.split("\n")[2].split("|")]
    assert first_row[1:6] == ["several words", "references", "1", "1.000 (0.21–1.00)", "2 of 2"]
    assert shop.git("status", "--porcelain") == ""


def test_no_line_that_spells_a_name_of_daypack_s_own_source_is_missed(make_project):
    sources = [path for folder in ("server", "tools") for path in (CHECKOUT / folder).rglob("*.py")]
    project = make_project({path.relative_to(CHECKOUT).as_posix(): path.read_bytes() for path in sources})
    project.commit()
    outcomes = measure_checkout("daypack", project.root, count=20, seed=0)
    judged = [outcome for outcome in outcomes if outcome.group == SEVERAL_WORDS or outcome.measure == ALL_PAGES]
    # The sample may hold a function that is named like a field. That field's lines are rightly left out.
    view = project.session.index().view
    definitions = Counter(symbol.name for path in view.paths for symbol in view.facts(path).symbols)
    judged = [outcome for outcome in judged if definitions[outcome.sample.name] == 1]
    assert len(judged) >= 15 * 3
    assert [(outcome.measure, outcome.sample.name, outcome.missed) for outcome in judged if outcome.missed] == []
