"""Task packs and path rules, from YAML ledgers and Markdown checklists."""

import codecs
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from daypack.indexer.errors import DaypackError
from daypack.tools.ledger.globs import covers
from daypack.tools.ledger.model import Source
from daypack.tools.ledger.sources import parse
from daypack.tools.ledger.work import Work
from hypothesis import given
from hypothesis import strategies as st

LEDGER = """\
milestones:
- {id: M1, title: First release}
work_items:
- id: W-1
  title: Refund part of an invoice
  status: in_progress
  summary: Support asks for it weekly.
  next_action: Round the refund down
  blocker: Finance has not replied
  acceptance:
  - A refund never exceeds the total
  - Größe is printed
  depends_on: [W-2, {id: W-5, required: false}]
  goal: goal#g1
  milestone: M1
  tags: money
  paths: [shop/billing/invoice.py]
- {id: W-2, title: Store totals, status: blocked, depends_on: W-3, acceptance: Totals survive a restart}
- {id: W-3, title: Pick a database, status: completed, depends_on: [W-4]}
- {id: W-4, title: Rent a server, status: done}
- {id: W-5, title: Paint the office, status: ready}
"""
RULES = """\
# Logs {#logs severity=hard scope=project value=*}
Never log a card number.

# Money {#money severity=hard scope=path value=shop/billing/**}
Amounts are whole cents.

# Pages {#pages severity=hard scope=path value=shop/web/**}
Pages work without scripts.

# Audit {#audit severity=hard scope=tag value=money}
Two people review it.

# Lease {#lease severity=hard scope=work_item value=W-4}
Sign for one year at most.
"""
PLAN = {"work-ledger.yaml": LEDGER, "RULES.md": RULES, "GOALS.md": "# Keep customers {#g1}\nFewer leave.\n"}
CODE = {
    "shop/billing/invoice.py": "def refund_invoice(invoice, part):\n    return round(invoice.total * part)\n",
    "shop/web/page.py": "def render_banner(text):\n    return f'<b>{text}</b>'\n",
}
REQUIRED = """\
task W-1 [in_progress] Refund part of an invoice
next: Round the refund down
blocker: Finance has not replied
done when:
- A refund never exceeds the total
- Größe is printed
hard rule logs: Logs
Never log a card number.
hard rule money (shop/billing/**): Money
Amounts are whole cents.
hard rule audit (money): Audit
Two people review it.
waits on: W-2 [blocked]
waits indirectly on: W-4 [unknown: done]"""
CHECKLIST = """\
## Billing
- [x] T001 Store totals
- [ ] T002 Refund part of an invoice
  in shop/billing/invoice.py (depends on T001, T003)
  - [x] never above the total
  - rounded
    down
  - Next: ask finance
- [ ] T003 Print a receipt
"""


def tasks_of(text, path="TODO.md"):
    return parse(Source(path, "ledger"), text).tasks


def refusal(project, task):
    with pytest.raises(DaypackError) as error:
        project.context(task=task)
    return str(error.value)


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


def test_an_edit_is_seen_at_once_also_in_an_ignored_file(make_project):
    project = make_project(PLAN | {".gitignore": "work-ledger.yaml\n"})
    file = project.root / "work-ledger.yaml"
    assert "[ready]" in project.context(task="W-5")
    before = file.stat()
    project.write({"work-ledger.yaml": LEDGER.replace("ready", "draft")})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "[draft]" in project.context(task="W-5")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: ("# Our plan\n\n" + text).encode(),
        lambda text: text.replace("in_progress", "In Progress").replace("[x]", "[X]").encode(),
        lambda text: text.replace("in_progress", "in-progress").replace("- [", "* [").encode(),
        lambda text: text.replace("next_action", "Next Action").replace("depends_on", "dependencies").encode(),
    ],
)
def test_files_as_people_save_them_give_the_same_pack(make_project, save):
    def packs():
        return [re.sub(r"(yaml|md):\d+", "", project.context(task=task)) for task in ("W-1", "T002")]

    files = PLAN | {"TODO.md": CHECKLIST}
    project = make_project(files)
    expected = packs()
    project.write({name: save(text) for name, text in files.items()})
    assert packs() == expected


def test_yaml_values_stay_as_written():
    first, second = tasks_of(
        "base: &base {status: ready, owner: no}\n"
        "work_items:\n"
        "  007: {<<: *base, title: 1.10, blocker: null, acceptance: [Returns: 404], evidence: [{locator: a.txt}]}\n"
        "  8: {<<: *base, status: Cancelled, dependencies: 007, deliverables: b.py, title: !unknown 'null'}\n",
        "work.yaml",
    )
    assert (first.id, first.title, first.status, first.owner, first.blocker) == ("007", "1.10", "ready", "no", "")
    assert (first.acceptance, first.evidence) == (("Returns: 404",), ("a.txt",))
    assert (second.status, second.needs, second.paths, second.title) == ("cancelled", ("007",), ("b.py",), "null")


def test_a_manifest_names_the_files_and_their_vocabulary(make_project):
    manifest = """
        [[sources]]
        domain = "ledger"
        path = 'plans\\work.yaml'
        options = { field_map = { title = "name" }, status_map = { wip = "in_progress" } }
        [[sources]]
        domain = "rules"
        path = "plans/rules"
        options = { severity = "hard", scope = "project", value = "*" }
        [[sources]]
        domain = "plan"
        path = "plans/road.md"
        options = { key_prefix = "road" }
    """
    files = {
        ".awr/project.toml": manifest,
        "plans/work.yaml": "work_items: [{external_key: 1, name: Ship, status: WIP, milestone: 'road#beta'}]",
        "plans/rules/a.md": "# Tests\nKeep them green.\n",
        "plans/road.md": "# Public beta {#beta}\nBy spring.\n",
    }
    assert make_project(PLAN | files).context(task=1) == (
        "task 1 [in_progress] Ship\nhard rule tests: Tests\nKeep them green.\n"
        "milestone: Public beta\nBy spring.\nfrom plans/work.yaml:1"
    )


def test_another_tools_project_toml_is_no_manifest(make_project):
    project = make_project(PLAN | {"project.toml": '[sources]\nlib = { domain = "x" }\n'})
    assert project.context(task="W-1").startswith(REQUIRED)


def test_a_misspelt_domain_is_told(make_project):
    project = make_project(PLAN | {"project.toml": "[[sources]]\ndomain = 'leger'\npath = 'work-ledger.yaml'\n"})
    assert "project.toml has the unknown domain 'leger'" in refusal(project, "W-1")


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


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("ledger", "message"),
    [
        ("work_items:\n- id: A\n  title: a: b\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: A\n\ttitle: a\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: é\n- id: \x07\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: A\n- id: B\n- id: A\n", "at work-ledger.yaml:2 and work-ledger.yaml:4"),
        ("work_items:\n  A: {}\n  A: {}\n", "at work-ledger.yaml:2 and work-ledger.yaml:3"),
        ("work_items:\n- id: A\n  status: ready\n  status: draft\n", "yaml:4 repeats 'status' of work-ledger.yaml:3"),
        ("work_items:\n- title: Nameless\n", "work-ledger.yaml:2 has a task with no `id`"),
        ("work_items:\n- A\n", "work-ledger.yaml:2 has 'A' for a record"),
        ("tasks: [A]\n", "has no `work_items`"),
        ("work_items: &a [*a]\n", "work-ledger.yaml:1 has an alias of nothing"),
        pytest.param(LAUGHS, "expands past", id="aliases"),
        pytest.param("a: " + "[" * 100_000, "work-ledger.yaml:1 ", id="brackets"),
        pytest.param("a: " + "[" * 60 + "]" * 60, "nested more than 50 deep", id="nesting"),
        pytest.param(b"#" * (2**24 + 1), "larger than 16 MB", id="size"),
    ],
)
def test_a_broken_ledger_names_its_place_and_stops_no_question_about_code(make_project, ledger, message):
    project = make_project(CODE | {"work-ledger.yaml": ledger})
    assert message in refusal(project, "A")
    assert "def render_banner" in project.context("render the banner")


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


def test_nothing_is_read_from_outside_the_root(make_project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "tasks.md").write_text("- [ ] T001 Elsewhere\n")
    project = make_project({"docs/list.md": "- [ ] T002 Here\n", "specs/.keep": ""})
    (project.root / "TODO.md").symlink_to(outside / "tasks.md")
    (project.root / "specs/one").symlink_to(outside)
    (project.root / "PLAN.md").symlink_to("docs/list.md")
    assert "TODO.md is not read: outside the root" in refusal(project, "T001")
    assert "task T002 [planned] Here" in project.context(task="T002")
    for path in "../outside/tasks.md", outside / "tasks.md", "specs/one/tasks.md":
        project.write({"project.toml": f"[[sources]]\ndomain = 'ledger'\npath = '{path}'\n"})
        assert f"{path} is not read: outside the root" in refusal(project, "T001")


def test_a_checklist_task(make_project):
    text = make_project(CODE | {"todo.md": CHECKLIST, "RULES.md": RULES}).context(task="T002")
    assert text.startswith(
        "task T002 [planned] Refund part of an invoice in shop/billing/invoice.py (depends on T001, T003)\n"
        "next: ask finance\ndone when:\n- [x] never above the total\n- rounded down\n"
        "hard rule logs: Logs\nNever log a card number.\n"
        "hard rule money (shop/billing/**): Money\nAmounts are whole cents.\n"
        "waits on: T003 [planned]\nmilestone: Billing\nfrom todo.md:3\n"
    )
    assert "def refund_invoice" in text and text.count("whole cents") == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [ ] T012 [P] [US1] Add it", ["T012|planned|[P] [US1] Add it"]),
        ("+ [X] **T1**: Add it", ["T1|completed|Add it"]),
        ("- [] **T1 Add it** now", ["T1|planned|Add it now"]),
        ("1. [~] [API-7] - Add it", ["API-7|in_progress|Add it"]),
        ("- [ ] PROJ-123 Add it", ["PROJ-123|planned|Add it"]),
        ("-[-] #12 Add it", ["12|unknown: [-]|Add it"]),
        ("- [ ] 1.1 One\n - [ ] 1.2 Two", ["1.1|planned|One", "1.2|planned|Two"]),
        ("- [ ] S3 upload\n- [ ] S3 upload", ["s3-upload|planned|S3 upload", "s3-upload-2|planned|S3 upload"]),
        ("- [ ] Make the cart load faster", ["make-the-cart-load|planned|Make the cart load faster"]),
        ("- [ ] 修复登录", ["修复登录|planned|修复登录"]),
        ("- Group\n\t- [ ] T1 Inner\n- [x](link.md)\n- [P] a label\n- [ ]", ["T1|planned|Inner"]),
        ("In Progress\n---\n- [ ] T1 a\n# Blocked #\n- [ ] T2 b", ["T1|in_progress|a", "T2|blocked|b"]),
        ("```\n- [ ] T1 a\n```\n<!--\n- [ ] T2 b\n-->\n- [ ] T3 c\n---\n- [ ] T4 d", ["T3|planned|c", "T4|planned|d"]),
    ],
)
def test_checklist_lines(text, expected):
    assert [f"{task.id}|{task.status}|{task.title}" for task in tasks_of(text)] == expected


def test_each_feature_may_count_from_one_again(make_project):
    files = {
        f"specs/{name}/tasks.md": f"- [{x}] T001 {name}\n- [ ] T002 Go (depends on T001)\n" for name, x in ("ax", "b ")
    }
    project = make_project(files)
    assert "at specs/a/tasks.md:2 and specs/b/tasks.md:2. Ask for one, such as a#T002" in refusal(project, "T002")
    assert "waits on" not in project.context(task="a#T002")
    for arguments in {"task": "b#T002"}, {"task": "specs/b/tasks.md:2"}, {"task": "T002", "path": "specs/b"}:
        assert "waits on: b#T001 [planned]" in project.context(**arguments)


@pytest.mark.parametrize("pattern", ["notes/deep/work.md", "notes", "notes/**", "**/work.md", "notes/*/*.md"])
def test_more_plan_files_by_config(make_project, pattern):
    project = make_project({"daypack.toml": f"ledger = ['{pattern}']", "notes/deep/work.md": CHECKLIST})
    assert project.context(task="T003").startswith("task T003 [planned] Print a receipt")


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


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("a/**", "a/b/c.py", "ab/c.py"),
        ("a/*.py", "a/b.py", "a/b/c.py"),
        ("*.sql", "a/b.sql", "a/b.sqlx"),
        ("a/**/b.{js,ts}", "a/b.ts", "a/b.py"),
        ("a/[id].tsx,b/", "a/[id].tsx", "c/b/x"),
    ],
)
def test_globs(pattern, inside, outside):
    assert covers(pattern, inside) and not covers(pattern, outside)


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


def test_a_question_about_code_loads_no_ledger_reader(make_project):
    project = make_project(CODE | {"work-ledger.yaml": LEDGER})
    script = (
        "import sys; from daypack.server.calls import Session\n"
        "with Session('.') as session: assert session.call('context', query='render_banner').spans\n"
        "assert not {'yaml', 'tomllib', 'daypack.tools.ledger.markdown'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-P", "-c", script], cwd=project.root, check=True)


PIECES = [*re.findall(r"\w+|\W", LEDGER + RULES + CHECKLIST), "&a ", "*a", "<<: ", "? ", "!!", "```", "<!--", "\n---\n"]


@given(
    st.sampled_from([("w.yaml", "ledger", LEDGER), ("t.md", "plan", CHECKLIST), ("r.md", "rules", RULES)]),
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 30), st.sampled_from(PIECES) | st.text(max_size=5))),
)
def test_any_text_is_read_or_refused_with_its_line(sample, edits):
    path, domain, text = sample
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    try:
        work = Work([parse(Source(path, domain), text)])
    except DaypackError as error:
        assert re.match(r"w\.yaml:[1-9]\d* ", str(error))
        return
    for task in work.tasks:
        assert task in work.find(work.label(task))
        direct, indirect, _ = work.unresolved(task)
        assert all(need.status != "completed" for need in direct + indirect)
        assert task in work.waiting or not direct + indirect
    for rule in work.rules:
        assert rule.title in text and (rule.value or rule.scope in ("", "project"))
        assert not covers(rule.value, "a") or covers(rule.value, "a/b")


def test_the_manuals_example_is_real(make_project):
    manual = (Path(__file__).parent.parent / "docs/tasks.md").read_text(encoding="utf-8")
    checklist, rules, pack = re.findall(r"```(?:markdown|text)\n(.*?)```", manual, re.S)
    assert make_project(CODE | {"TODO.md": checklist, "RULES.md": rules}).context(task="T002") == pack.rstrip()
