"""The map, and what `context` makes of key words and guessed identifiers."""

import re

import pytest

APP = {
    "app/lockout.py": """
        from app.limits import LOCKOUT_HOURS

        def is_locked(user, now):
            return now - user.locked_at < LOCKOUT_HOURS * 3600

        def sign_in(user, now):
            if is_locked(user, now):
                raise PermissionError("Too many failed attempts for this account")
            user.failed_attempts = 0
        """,
    "app/limits.py": "LOCKOUT_HOURS = 24\n",
    "app/workflow.py": "def advance_workflow(order):\n    order.step += 1\n",
    "web/login.html": '<p data-lockout-hours="1">{{ wait }}</p>\n',
    "web/form.ts": "export function hint(s) {\n  return s.lockoutHours\n}\n",
    "deploy/settings.yml": "lockout.hours: 2\n",
    ".github/workflows/ci.yml": "name: workflow\njobs:\n  advance: order\n",
    "docs/orders.md": "# Advance an order's workflow\n",
}


@pytest.fixture
def app(make_project):
    return make_project(APP)


def unasked(project, prompt):
    return project.session.run("context", {"query": prompt, "mode": "map"}, flags={"unasked": True}).text


def test_a_map_has_ranges_and_telling_lines_and_each_is_a_target(app):
    reply = app.context("Why does a user have to wait after too many failed attempts at signing in?", mode="map")
    assert reply.startswith("daypack map:") and "def sign_in" not in reply
    assert re.search(r"^app/lockout.py\n(.*\n)*? 6-9 sign_in\n  8: raise PermissionError", reply, re.M)
    assert "user.failed_attempts = 0" in app.explore("app/lockout.py:6-9 sign_in")


def test_a_map_of_a_large_project_stays_small_and_prefers_more_files(make_project):
    body = "".join(f"def send_invoice_{n}(mail):\n    return mail.send(invoice)\n" for n in range(10))
    reply = make_project({f"billing/part{n}.py": body for n in range(80)}).session.call(
        "context", query="how is an invoice sent by mail", mode="map"
    )
    assert reply.tokens <= 1200 and len(re.findall(r"^billing/", reply.text, re.M)) >= 25


def test_a_label_leads_to_code_that_has_none_of_the_person_s_words(make_project):
    project = make_project(
        {
            "locales/en.json": '{"tombstone_purge": "Empty the wastebasket forever"}\n',
            "jobs/sweep.py": "def tombstone_purge(rows):\n    rows.clear()\n",
            "jobs/plan.py": "def nightly():\n    tombstone_purge([])\ndef weekly():\n    tombstone_purge([])\n",
            "jobs/mail.py": "def send(rows):\n    rows.pop()\n",
        }
    )
    reply = project.context("What happens to the things that are in my wastebasket when I empty it?", mode="map")
    assert "jobs/sweep.py" in reply and "jobs/mail.py" not in reply


def test_an_unasked_map_is_silent_unless_the_prompt_is_about_the_code(app):
    for prompt in "thanks, commit and push", "What is the capital of Peru?", "Order me a pizza for lunch", "ok":
        assert unasked(app, prompt) == "", prompt
    for prompt in "why is a user locked out after failed attempts?", "is_locked is wrong", "fix the\nlockout hours":
        assert "app/lockout.py" in unasked(app, prompt), prompt


def test_an_unasked_map_comes_for_a_short_prompt_about_a_file_s_subject(app):
    assert "app/lockout.py" in unasked(app, "why does the lockout misbehave?")
    assert unasked(app, "Who won the hockey lockout in Canada?") == ""


def test_an_unasked_map_comes_for_a_plain_word_that_is_written_as_code(make_project):
    project = make_project({"cache.py": "class Cache:\n    def prune(self): ...\n"})
    for name in "`prune`", "prune()", "store.prune":
        assert "def prune" in unasked(project, f"Why is {name} so slow on Mondays?"), name
    assert unasked(project, "Why is `bake` so slow on Mondays?") == ""


def test_an_identifier_is_found_in_any_style_and_a_missing_one_is_named(app):
    reply = app.context("account lockout LOCKOUT_HOURS is_user_locked")
    for line in "LOCKOUT_HOURS = 24", "s.lockoutHours", "data-lockout-hours", "lockout.hours: 2":
        assert line in reply
    assert reply.startswith("not found: is_user_locked (nearest: is_locked)")


def test_the_lines_of_an_identifier_that_are_left_out_are_counted(make_project):
    project = make_project({f"m{n}.py": f"def f{n}(row):\n    return row.due_date\n" for n in range(30)})
    reply = project.context("late due_date")
    left, search = re.search(r"more lines: (\d+) for (grep:\S+)", reply).groups()
    assert reply.count("row.due_date") + int(left) == 30 and "30 lines in 30 files" in project.explore(search)


def test_a_quoted_message_does_not_push_out_the_names_beside_it(app):
    reply = app.context('"Too many failed attempts for this account" advance_workflow LOCKOUT_HOURS')
    assert "raise PermissionError" in reply and "order.step += 1" in reply and "LOCKOUT_HOURS = 24" in reply


def test_ordinary_words_do_not_switch_to_other_kinds_of_file(app):
    for query in "order workflow advance", "advance order docs workflow":
        assert app.context(query).startswith("app/workflow.py"), query


def test_a_weak_match_says_so(app):
    assert app.context("kubernetes ingress certificate renewal order").startswith("weak match")
    assert "weak" not in app.context("advance order")


def test_only_a_long_function_is_cut_and_then_into_unbroken_runs(make_project):
    steps = "".join(f"    step_{n}()\n" for n in range(100))
    project = make_project({"a.py": f"def settle():\n{steps}    round_refund()\n{steps}"})
    reply = project.context("fix: the refund is rounded down")
    assert "    step_99()\n    round_refund()\n    step_0()" in reply and reply.count("\n…") == 2


def test_no_flow_is_printed_for_calls_that_are_off_the_subject(make_project):
    code = "def refund_order(order):\n    log()\n    return order.refund\ndef log():\n    write()\ndef write(): ...\n"
    reply = make_project({"a.py": code}).context("How is an order refunded?")
    assert "return order.refund" in reply and "flow:" not in reply
