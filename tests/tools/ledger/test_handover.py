"""`context` in mode handover."""

import re

CART = "class Cart:\n    def total(self):\n        return 1\n\n    def size(self):\n        return 2\n"
LEDGER = """
    work_items:
    - {id: A, title: Add tax, status: In Progress, next_action: Ask for the rates, paths: shop/cart.py}
    - {id: B, title: Print receipts, status: planned, depends_on: [A, Z]}
    - {id: C, title: Take cards, status: blocked, blocker: No contract yet}
    - {id: D, title: Tidy up, status: ready, priority: P2, depends_on: F}
    - {id: E, title: Fix the leak, status: ready, priority: P0}
    - {id: F, title: Open, status: completed}
    - {id: G, title: Dream, status: draft}
    - {id: H, title: Rename, status: done}
"""


def handover(project, **arguments):
    return re.sub(r"\b[0-9a-f]{7}\b", "SHA", project.context(mode="handover", **arguments))


def test_the_plan_and_the_changes_by_symbol(make_project):
    project = make_project({"shop/cart.py": CART, "work-ledger.yaml": LEDGER})
    project.commit("Start")
    project.write({"shop/cart.py": CART.replace("2", "3")}).commit("Count gifts")
    project.write({"shop/cart.py": CART.replace("2", "3").replace("1", "5")})
    assert handover(project) == (
        "branch main; 1 uncommitted file\n"
        "tasks: 2 ready, 1 in_progress, 1 planned, 1 blocked, 1 completed, 1 draft, 1 unknown\n\n"
        "in progress:\nA Add tax; next: Ask for the rates\n\n"
        "blocked:\nC Take cards; blocker: No contract yet\nB Print receipts; waits on A [in_progress], Z [missing]\n\n"
        "ready next:\nE Fix the leak\nD Tidy up\n\n"
        "status unknown:\nH [unknown: done] Rename\n\n"
        "uncommitted:\nshop/cart.py: Cart.total\n\n"
        "recent commits:\nSHA Count gifts\n  shop/cart.py: Cart.size\n"
        "SHA Start\n  shop/cart.py (new): Cart\n  work-ledger.yaml (new)"
    )
    narrowed = handover(project, path="shop")
    assert "A Add tax" in narrowed and "Take cards" not in narrowed and "work-ledger" not in narrowed


def test_git_alone_is_enough(make_project):
    project = make_project({"cart.py": CART})
    assert handover(project).startswith("branch main, no commits yet; 1 uncommitted file\nno tasks in a plan file")
    project.commit("Start")
    project.git("checkout", "-q", "-b", "tax", "--track", "main")
    project.commit("Nothing yet")
    assert handover(project).startswith("branch tax (main: ahead 1); 0 uncommitted files\n")
    project.git("checkout", "-q", "--detach")
    assert handover(project).startswith("detached at SHA")


def test_a_plan_alone_is_enough(make_project):
    project = make_project({"TODO.md": "- [ ] T1 a (depends on T2)\n- [ ] T2 b (depends on T1)\n"}, git=False)
    assert handover(project).startswith("no git history\ntasks: 2 planned\ndependency cycle: T1 → T2 → T1\n")


def test_a_broken_ledger_leaves_the_rest(make_project):
    project = make_project({"cart.py": CART, "work-ledger.yaml": "a: b: c"})
    reply = project.session.call("context", mode="handover")
    assert reply.text.startswith("incomplete: work-ledger.yaml:1 is not valid YAML") and not reply.complete
    assert "cart.py (new): Cart" in reply.text


def test_long_lists_share_the_budget_and_say_what_is_left(make_project):
    lines = "".join(f"- [{'~' if n % 2 else ' '}] T{n} Job {n}\n" for n in range(2000))
    text = handover(make_project({"TODO.md": lines}), budget=200)
    shown = [int(number) % 2 for number in re.findall(r"^T(\d+) Job", text, re.M)]
    assert f"… left out: {1000 - shown.count(1)} in progress, {1000 - shown.count(0)} ready next;" in text
    assert min(shown.count(0), shown.count(1)) > 3 and "TODO.md (new)" in text


def test_a_blocker_of_none_blocks_nothing(make_project):
    project = make_project({"TODO.md": "- [ ] T1 a\n  - Blocker: None\n- [ ] T2 b\n  - Blocker: n/a\n"}, git=False)
    assert handover(project).endswith("\nready next:\nT1 a\nT2 b")
