"""Lists of targets, and what comes along with a definition."""

import re

import pytest
from daypack.indexer.errors import DaypackError

ROWS = "".join(f"row_{n} = {n}\n" for n in range(1, 2001))
LIBRARY = {
    "loans/limits.py": "WEEK_DAYS = 7\nLOAN_DAYS = 3 * WEEK_DAYS\nUNUSED = 1\n",
    "loans/settings.yml": "LATE_FEE: 50\n",
    "loans/due.py": """
        import logging
        from loans.limits import LOAN_DAYS

        log = logging.getLogger("due")

        def due_date(start, conf):
            log.info("due")
            fee = conf["LATE_FEE"]
            start += 1
            return start + LOAN_DAYS, fee

        def due(start):
            return due_date(start, {})
        """,
    "loans/jobs.py": "from loans.due import due\n\ndef schedule(cron):\n    cron.daily(due)\n",
    "rows.py": ROWS,
}


@pytest.fixture
def library(make_project):
    return make_project(LIBRARY)


def test_a_definition_brings_its_values_its_callers_and_what_it_wraps(library):
    assert library.explore("due").split("\n\n")[1:] == [
        'loans/due.py:6-10 due_date\ndef due_date(start, conf):\n    log.info("due")\n'
        '    fee = conf["LATE_FEE"]\n    start += 1\n    return start + LOAN_DAYS, fee',
        "values: loans/limits.py:2 LOAN_DAYS = 3 * WEEK_DAYS\n"
        "possible value: loans/settings.yml:1 LATE_FEE: 50\n"
        "values: loans/limits.py:1 WEEK_DAYS = 7\n"
        "used from: loans/jobs.py:4 schedule: cron.daily(due)",
    ]
    assert "called from: loans/due.py:13 due: return due_date(start, {})" in library.explore("due_date")


def test_a_part_of_a_definition_does_not_look_like_all_of_it(library):
    reply = library.explore("loans/due.py:6-8")
    assert reply.startswith("loans/due.py:6-8 in due_date (6-10)\ndef due_date")
    assert library.explore(reply.partition("\n")[0]) == reply
    assert library.explore("loans/due.py:6-10").startswith("loans/due.py:6-10 due_date\n")


def test_a_list_mixes_every_form_and_repeats_no_line(library):
    reply = library.explore(["due_date", "rows.py:2-3,40-41", "grep:start \\+", "due -> due_date", "loans", "due.py:8"])
    for text in "row_3 =", "row_41 =", "flow: due → due_date", "loans: 4 files", "2 of them quoted above":
        assert text in reply
    assert reply.count("start += 1") == 1 and "row_4 =" not in reply


def test_the_budget_is_shared_fairly(library):
    reply = library.session.call("explore", target=["rows.py:1-900", "rows.py:1001-1900", "schedule"], budget=900)
    first, second = (sum(s.end - s.start for s in reply.spans if low <= s.start < low + 900) for low in (1, 1001))
    assert "cron.daily(due)" in reply.text and min(first, second) > 30 and reply.text.count("rest: rows.py:") == 2


def test_a_list_gets_a_larger_default_budget_unless_one_is_set(library):
    def budget():
        return library.session.call("explore", target=["due", "schedule", "due_date"]).budget

    assert budget() == 6000
    library.write({"daypack.toml": "budget = 3000\n"})
    assert budget() == 3000


def test_each_target_of_a_list_gets_its_own_relations(library):
    reply = library.explore(["due_date", "LOAN_DAYS"], show="references")
    assert re.findall(r"^(\w+) \(loans/", reply, re.M) == ["due_date", "LOAN_DAYS"]


def test_a_mistake_that_can_be_recovered_from_gets_an_answer(library):
    reply = library.explore(["rows.py:9000-9001", "grep:(", "nothing_here", "schedule"])
    for text in "between 1 and 2000", "Bad pattern", "No definition or file nothing_here", "cron.daily(due)":
        assert text in reply
    for target in '"schedule"', "'schedule'", "schedule(cron, other)", "@loans/jobs.py", '["schedule", "due"]':
        assert "    cron.daily(due)" in library.explore(target), target
    assert [library.session.call("explore", target="due", budget=n).budget for n in (5, 99_999)] == [100, 10_000]
    with pytest.raises(DaypackError, match="at most 100"):
        library.explore([f"row_{n}" for n in range(101)])


def test_three_long_definitions_of_one_name_are_all_shown(make_project):
    body = "".join(f"    step({n})\n" for n in range(50))
    reply = make_project({f"{name}.py": f"def run():\n{body}" for name in "abc"}).explore("run")
    assert reply.count("step(49)") == 3


def test_a_whole_file_leaves_out_a_long_block_of_imports_and_a_range_does_not(make_project):
    project = make_project({"a.py": "".join(f"import m{n}\n" for n in range(12)) + "x = 1\n"})
    assert project.explore("a.py") == "a.py:1-13\n… 13\nx = 1"
    assert "import m5" in project.explore("a.py:1-13")


def test_the_command_takes_several_targets(library):
    printed = library.cli("explore", "schedule", "rows.py:7").stdout
    assert "cron.daily(due)" in printed and "row_7 = 7" in printed
