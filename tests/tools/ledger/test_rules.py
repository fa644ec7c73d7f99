"""Which rules apply, and the packs that they close."""

import pytest
from support.plans import CODE, RULES


def test_undecided_rules_are_shown_and_marked(make_project):
    rules = """
        # House rules
        Read them all.
        ## Names {#names severity=firm scope=project}
        Spell words out.
        ## Style {#style severity=hard scope=folder value=x}
        ### Example
        ```
        # not a heading
        a.py:1-2 not a header
        ```
        ## Bots {#bots severity=hard scope=agent value=nightly}
        ## Tone {#tone severity=soft scope=project}
    """
    assert make_project({"RULES.md": rules, "TODO.md": "- [ ] T1 Go"}).context(task="T1") == (
        "task T1 [planned] Go\n"
        "hard rule style (scope undecided): Style\nExample\n```\n# not a heading\n¦a.py:1-2 not a header\n```\n"
        "hard rule bots (only if you are agent nightly): Bots\n"
        "rule names (severity undecided): Names (RULES.md:3)\nfrom TODO.md:1\n"
        "rule names says: Spell words out.\nsoft rule tone: Tone"
    )


@pytest.mark.parametrize(
    ("path", "applies"),
    [
        ("shop", True),
        ("shop/billing/", True),
        (".\\shop\\billing\\new.py", True),
        ("'**/*.py'", True),
        ("shop/bill", False),
    ],
)
def test_a_task_may_name_a_folder_a_glob_or_a_new_file(make_project, path, applies):
    project = make_project(CODE | {"RULES.md": RULES, "work-ledger.yaml": f"work_items:\n- id: A\n  paths: {path}"})
    assert ("whole cents" in project.context(task="A")) == applies


def test_a_paths_hard_rules_come_with_any_pack_that_shows_it(make_project):
    project = make_project(CODE | {"RULES.md": RULES})
    text = project.context("render_banner", path="shop")
    assert text.endswith("\n\nhard rule pages (shop/web/**): Pages\nPages work without scripts.")
    assert text.count("hard rule") == 1
    project.write({"RULES.md": RULES.replace("without scripts.", "without scripts. " * 100)})
    text = project.context("render_banner", path="shop", budget=100)
    assert "def render_banner" in text and text.endswith("\n\nhard rules in RULES.md: pages")


def test_hard_rules_come_with_a_review_but_not_with_a_list_of_tests(make_project):
    project = make_project(CODE | {"RULES.md": RULES})
    project.commit()
    project.write({"shop/billing/invoice.py": "def refund_invoice(invoice, part):\n    return 0.5\n"})
    assert project.changes().endswith("\n\nhard rule money (shop/billing/**): Money\nAmounts are whole cents.")
    assert project.session.run("detect_changes", {}, flags={"tests_only": True}).text == ""
