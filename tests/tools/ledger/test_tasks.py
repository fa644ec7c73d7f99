"""A task's pack: its required facts, its dependencies and its code."""

import re

from support.plans import CHECKLIST, CODE, PLAN, REQUIRED, refusal
from support.projects import CHECKOUT


def test_a_task_pack_has_the_facts_then_the_background_then_the_code(make_project):
    text = make_project(PLAN | CODE).context(task="W-1")
    background = """
goal: Keep customers
Fewer leave.
milestone: First release
summary: Support asks for it weekly.
paths shop/billing/invoice.py; from work-ledger.yaml:4
W-2 is: Store totals

shop/billing/invoice.py:1-2 refund_invoice
"""
    assert text == REQUIRED + background + CODE["shop/billing/invoice.py"].rstrip()


def test_neither_plan_files_nor_unrelated_code_are_quoted(make_project):
    reply = make_project(PLAN | CODE | {"TODO.md": "- [ ] Paint the office\n"}).session.call("context", task="W-5")
    assert reply.text.startswith("task W-5 [ready] Paint the office")
    assert reply.spans == []


def test_facts_are_all_there_or_the_pack_names_the_budget_that_holds_them(make_project):
    project = make_project(PLAN | CODE)
    needed = int(re.match(r"incomplete: .* budget of (\d+)", project.context(task="W-1", budget=100))[1])
    for budget in *range(needed - 2, needed + 12), *range(needed + 12, 240, 9):
        reply = project.session.call("context", task="W-1", budget=budget)
        assert reply.tokens <= budget
        assert reply.complete == reply.text.startswith(REQUIRED) == (budget >= needed), reply.text
        assert reply.text.startswith("incomplete") == (budget < needed)


def test_cycles_and_missing_tasks_are_shown(make_project):
    ledger = "work_items:\n  A: {status: ready, depends_on: [B]}\n  B: {status: ready, depends_on: [A, Z]}\n"
    text = make_project({"work-ledger.yaml": ledger}).context(task="A")
    assert "waits on: B [ready]\nwaits indirectly on: Z [missing]\ndependency cycle: A → B → A\n" in text


def test_a_chain_of_five_thousand_is_walked_and_said_not_to_fit(make_project):
    rows = (
        f"- {{id: T{n}, status: planned, depends_on: T{(n + 1) % 5000}, summary: {'x' * 200}}}\n" for n in range(5000)
    )
    project = make_project({"work-ledger.yaml": "work_items:\n" + "".join(rows)})
    text = project.context(task="T0", budget=10_000)
    assert re.match(r"incomplete: the required facts need a budget of \d{5}, over the most", text)
    assert "waits on: T1 [planned]\nwaits indirectly on: T2 [planned], T3" in text
    assert re.search(r"… \d+ more lines$", text)


def test_trouble_elsewhere_in_the_plan_is_told(make_project):
    project = make_project({"work-ledger.yaml": "work_items: [", "TODO.md": CHECKLIST + "- [ ] T001 Again\n"})
    reply = project.session.call("context", task="T002")
    assert reply.text.startswith("incomplete: work-ledger.yaml:2 is not valid YAML") and not reply.complete
    assert "warning: duplicate id T001 at TODO.md:2 and TODO.md:10\ntask T002" in reply.text
    assert "T001 [ambiguous id]" in reply.text


def test_an_unknown_id_offers_near_ones(make_project):
    project = make_project(PLAN)
    assert "The nearest: W-4" in refusal(project, "W4")
    assert "The nearest: W-5" in refusal(project, "office")
    assert project.context(task=" w-4").startswith("task W-4")
    assert "No tasks were found" in refusal(make_project(CODE), "W-1")


def test_the_manuals_example_is_real(make_project):
    manual = (CHECKOUT / "docs/tasks.md").read_text(encoding="utf-8")
    checklist, rules, pack = re.findall(r"```(?:markdown|text)\n(.*?)```", manual, re.S)
    assert make_project(CODE | {"TODO.md": checklist, "RULES.md": rules}).context(task="T002") == pack.rstrip()
