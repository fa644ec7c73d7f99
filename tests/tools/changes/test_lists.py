"""Lists that a change left behind."""

import json

import pytest
from click.testing import CliRunner
from daypack.bench.lists.command import lists

ENUM = "class Pay(Enum):\n    CASH = 1\n    GIFT_CARD = 2\n    INVOICE = 3\n"
GROWN = ENUM + "    VOUCHER = 4\n"
OTHER_LISTS = {
    "union.ts": "export type Pay = 'cash' | 'gift-card' | 'invoice'\n",
    "Fee.java": "switch (p) {\n  case CASH:\n    return 0;\n  case GIFT_CARD:\n    return 1;\n  case INVOICE:\n}\n",
    "rows.js": "".join(f"add({{\n  id: '{name}',\n  on: 1,\n}})\n" for name in ("cash", "giftCard", "invoice")),
    "en.yml": "pay:\n  cash: Cash\n  gift_card: A gift card\n  invoice: Invoice\n",
    "form.html": "".join(f'<option value="{name}">x</option>\n' for name in ("cash", "gift_card", "invoice")),
}


def left_behind(project, files, edits):
    project.write(files).commit()
    sections = project.write(edits).changes().split("\n\n")
    return "\n".join(section for section in sections if section.startswith("left behind"))


@pytest.mark.parametrize("path", OTHER_LISTS)
def test_a_list_in_another_language_and_spelling(make_project, path):
    text = left_behind(make_project({}), {"pay.py": ENUM, path: OTHER_LISTS[path]}, {"pay.py": GROWN})
    heading, line = text.split("\n")
    assert heading == "left behind, lacking VOUCHER:"
    assert line.startswith(f"{path}:") and line.endswith(" lists CASH, GIFT_CARD, INVOICE")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("union.ts", "'invoice'", "'invoice' | 'voucher'"),
        ("Fee.java", "  case INVOICE:\n", "  case INVOICE:\n  case VOUCHER:\n"),
        ("rows.js", "add({\n  id: 'invoice'", "add({\n  id: 'voucher',\n  on: 1,\n})\nadd({\n  id: 'invoice'"),
    ],
)
def test_each_way_to_add_a_member(make_project, path, old, new):
    files = {"pay.py": ENUM, path: OTHER_LISTS[path]}
    assert "\npay.py:2-4 lists" in left_behind(make_project({}), files, {path: files[path].replace(old, new)})


def test_members_that_share_a_prefix(make_project):
    constants = "package pay\n\nconst (\n\tPayCash = iota\n\tPayGiftCard\n\tPayInvoice\n)\n"
    files = {"pay.go": constants, "en.yml": OTHER_LISTS["en.yml"]}
    assert "en.yml:2-4" in left_behind(make_project({}), files, {"pay.go": constants.replace(")", "\tPayVoucher\n)")})


def test_a_second_list_in_the_changed_file(make_project):
    fees = "\n\nFEES = {\n    Pay.CASH: 0,\n    Pay.GIFT_CARD: 1,\n    Pay.INVOICE: 2,\n}\n"
    assert "pay.py:9-11" in left_behind(make_project({}), {"pay.py": ENUM + fees}, {"pay.py": GROWN + fees})


@pytest.mark.parametrize(
    ("others", "edits"),
    [
        pytest.param(
            {"en.yml": OTHER_LISTS["en.yml"]}, {"en.yml": OTHER_LISTS["en.yml"] + "  voucher: V\n"}, id="done"
        ),
        pytest.param({"a.py": "PAPER = ['cash', 'invoice']\n"}, {}, id="a selection"),
        pytest.param({"a.py": "x = 'We take cash or a gift_card and send an invoice'\n"}, {}, id="a sentence"),
        pytest.param({"migrations/1.py": "KINDS = ['cash', 'gift_card', 'invoice']\n"}, {}, id="the past"),
        pytest.param({f"lang/{n}.yml": OTHER_LISTS["en.yml"] for n in range(12)}, {}, id="translations"),
    ],
)
def test_no_alarm(make_project, others, edits):
    assert left_behind(make_project({}), {"pay.py": ENUM, **others}, {"pay.py": GROWN, **edits}) == ""


@pytest.mark.parametrize(("layout", "count"), [("part{0}/view{0}.js", 8), ("lang/{0}.js", 0), ("lang/{0}/app.js", 0)])
def test_a_long_list_with_a_dozen_copies_is_named_unless_they_are_translations(make_project, layout, count):
    kinds = "KINDS = [\n" + "".join(f"    'kind{letter}',\n" for letter in "abcdefgh") + "]\n"
    files = {"kinds.py": kinds} | {layout.format(number): kinds for number in range(12)}
    text = left_behind(make_project({}), files, {"kinds.py": kinds.replace("]", "    'kindz',\n]")})
    assert text.count(" lists ") == count


def test_the_only_copy_of_a_list_is_named_however_many_tests_have_its_words(make_project):
    periods = "PERIODS = ['off', 'daily', 'weekly', 'monthly']\n"
    files = {"a.py": periods, "form.js": periods} | {f"tests/test_{number}.py": periods for number in range(4)}
    text = left_behind(make_project({}), files, {"a.py": periods.replace("]", ", 'yearly']")})
    assert text == "left behind, lacking yearly:\nform.js:1 lists off, daily, weekly, …"


def test_a_bare_underscore_is_no_member(make_project):
    labels = "LABELS = [\n    _('cash'),\n    _('gift_card'),\n    _('invoice'),\n]\n"
    edit = {"a.py": labels.replace("]", "    _('voucher'),\n]")}
    text = left_behind(make_project({}), {"a.py": labels, "b.py": labels}, edit)
    assert text.endswith("b.py:2-4 lists cash, gift_card, invoice")


def test_local_variables_are_no_list(make_project):
    code = "function f() {\n  const formData = 1\n  const parsed = 2\n  const saved = 3\n}\n"
    edit = {"a.js": code.replace("}", "  const existing = 4\n}")}
    assert left_behind(make_project({}), {"a.js": code, "b.js": code}, edit) == ""


def test_the_benchmark_withholds_one_file_of_a_mined_commit(make_project, tmp_path):
    project = make_project({"pay.py": ENUM, "en.yml": "pay:\n  cash: a\n  gift_card: b\n  invoice: c\n"})
    project.commit()
    project.write({"pay.py": GROWN, "en.yml": "pay:\n  cash: a\n  gift_card: b\n  invoice: c\n  voucher: d\n"}).commit()
    work = tmp_path / "bench-work"
    done = CliRunner().invoke(lists, ["--mine", str(project.root), "--work", str(work)], catch_exceptions=False)
    rows = map(json.loads, (work / "records/lists/daypack.jsonl").read_text().splitlines())
    assert [row["counts_in"] for row in rows] == [["withheld", "named", "as left behind"], ["whole"]], done.output


def test_a_new_value_of_an_old_member_is_no_new_member(make_project):
    enum = 'class Pay(Enum):\n    CASH = "cash"\n    GIFT_CARD = "gift"\n    INVOICE = "invoice"\n'
    labels = "LABELS = {\n    Pay.CASH: 1,\n    Pay.GIFT_CARD: 2,\n    Pay.INVOICE: 3,\n}\n"
    project = make_project({"pay.py": enum, "labels.py": labels, "test_pay.py": 'assert paid().value == "gift"\n'})
    project.commit()
    reply = project.write({"pay.py": enum.replace('"gift"', '"present"')}).changes()
    assert "left behind" not in reply and 'test_pay.py:1: assert paid().value == "gift"' in reply
