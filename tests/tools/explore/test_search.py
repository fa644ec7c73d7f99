"""`grep:` and `text:`."""

import re

import pytest
from daypack.indexer.errors import DaypackError

PLANS = {
    "billing/plans.py": """
        from billing.tax import gross

        def price(plan):
            months = 1
            if plan.period == "Yearly":
                months = 10
            return gross(plan.rate * months)
        """,
    "billing/tax.py": "def gross(net):\n    return net * 1.2  # größe\n",
    "locales/de.json": '{"yearly": "Jährlich"}\n',
    "vendor/lib/period.py": "YEARLY = 12\n",
    "api/plan_pb2.py": "yearly = 1\n",
    "tests/testdata/plan.json": '{"period": "yearly"}\n',
    "settings.py": 'API_KEY = "sk_live_4eC39HqLyjWDarjtT1zdp7dc"\n',
}


@pytest.fixture
def plans(make_project):
    return make_project(PLANS)


def test_few_hits_come_with_their_definition_and_bulk_is_only_counted(plans):
    for target in "grep:year(ly)?", "text:yearly":
        reply = plans.explore(target)
        assert "5 lines in 5 files" in reply and "billing/plans.py:3-7 price\ndef price(plan):" in reply
        assert re.findall(r"^([a-z ]+): 1 line in", reply, re.M) == ["locale", "test data", "generated", "vendored"]
        assert "Jährlich" not in reply and "Jährlich" in plans.explore(target, offset=1)


def test_bulk_is_listed_when_nothing_else_matches(plans):
    assert '{"yearly": "Jährlich"}' in plans.explore("grep:JÄHRLICH")
    assert "YEARLY = 12" in plans.explore("grep:yearly", path="vendor")


def test_offset_reaches_every_hit_once_and_the_first_page_has_every_file(make_project):
    files = {f"m{n}.py": "".join(f"def f{k}():\n    return mark_{n}_{k}\n" for k in range(40)) for n in range(5)}
    project = make_project(files)
    assert all(f"m{n}.py:2 f0: return mark_{n}_0" in project.explore("grep:mark_") for n in range(5))
    seen, offset = [], "0"
    while offset:
        reply = project.explore("grep:mark_", budget=400, offset=int(offset))
        seen += re.findall(r"mark_\d+_\d+", reply)
        offset = "".join(re.findall(r"more: offset=(\d+)$", reply))
    assert len(seen) == len(set(seen)) == 200


def test_patterns_mean_what_they_do_in_ripgrep(plans):
    for pattern, lines in {
        r"gr\w+e$": 1,
        r"^\s+months": 2,
        r"1\s+if": 0,
        r"net\|rate": 3,
        "'def (price|gross)'": 2,
    }.items():
        reply = plans.explore(f"grep:{pattern}", path="billing")
        assert f": {lines} line" in reply if lines else reply.startswith("No line matches"), pattern


def test_a_bad_pattern_is_named_and_a_hard_one_ends(plans):
    for pattern in "price(", "(?<!a)b", r"(a)\1", "":
        with pytest.raises(DaypackError, match=r"Bad pattern|needs a regular"):
            plans.explore(f"grep:{pattern}")
    plans.write({"a.txt": "a" * 1500 + "!\n"})
    assert plans.explore("grep:^(a+)+$").startswith("No line matches")


def test_a_search_cannot_guess_a_secret(plans):
    assert plans.explore("grep:live_4eC").startswith("No line") and "<masked>" in plans.explore("grep:api_key")


def test_text_is_never_a_pattern_but_points_to_one(plans):
    assert "1 line" in plans.explore("text:(plan.rate * months)")
    assert "use grep:price|gross" in plans.explore("text:price|gross")
    assert "in another case" in plans.explore("text:PLAN.RATE")
