"""Lines that still spell what a change took away, and changes that only seem to take something away."""

import re
import subprocess

import pytest


@pytest.fixture
def review(make_project):
    def run(files, *edits, **arguments):
        """An edit is (path, old text, new text), or (path, content)."""
        project = make_project(files)
        project.commit()
        for path, *change in edits:
            if len(change) == 2:
                assert change[0] in files[path]
                change = [files[path].replace(*change)]
            project.write({path: change[0]})
        return project.changes(**arguments)

    return run


def under(reply, heading):
    """The places that stand under the headings which start so."""
    sections = [section for section in reply.split("\n\n") if section.startswith(heading)]
    return sorted(place for section in sections for place in re.findall(r"^(\S+:\d+)", section, re.M))


def test_uses_of_a_renamed_method_that_binding_cannot_see(review):
    files = {
        "loan.py": "class Loan:\n    def days_late(self):\n        return 3\n",
        "mail.py": "def remind(loan):\n    # days_late is never negative\n    return loan.days_late()\n",
        "export.py": "COLUMNS = ['days_late']\n",
        "loan.html": "<p>\n{{ loan.days_late }}</p>\n",
        "report.liquid": "{{ loan.days_late }}\n",
        "undo.patch": "-    def days_late(self):\n",
    }
    reply = review(files, ("loan.py", "days_late", "overdue"))
    assert under(reply, "possibly broken: Loan.days_late renamed to overdue") == [
        "export.py:1",
        "loan.html:2",
        "mail.py:3",
        "report.liquid:1",
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.c", "int renew(int);\nint main() { return renew(1); }\nint renew(int days) {\n  return days;\n}\n"),
        ("a.ts", "function renew(n: 1): 1\nconst go = () => renew(1)\nfunction renew(days) {\n  return days\n}\n"),
    ],
)
def test_a_signature_that_is_left_does_not_replace_a_renamed_function(review, path, text):
    renamed = "extend".join(text.rsplit("renew", 1))
    assert f"{path}:2" in under(review({path: text}, (path, renamed)), "possibly broken")


def test_a_renamed_method_of_an_object_that_a_function_returns(review):
    files = {
        "a.js": "function editor() {\n  return {\n    open() { this.dropRow(1) },\n    dropRow(id) {},\n  }\n}\n",
        "page.html": '<b x-data="editor()" @click="dropRow(1)"></b>\n',
    }
    reply = review(files, ("a.js", "dropRow(id)", "removeRow(id)"))
    assert under(reply, ("broken", "possibly broken")) == ["a.js:3", "page.html:1"]


def test_a_line_that_means_another_definition_is_no_leftover(review):
    files = {
        "a.py": "def load_all(): ...\ndef keep(): ...\n",
        "b.py": "def load_all(): ...\nload_all()\n",
    }
    reply = review(files, ("a.py", "def load_all(): ...\n", ""))
    assert "broken" not in reply and "spelled" not in reply


def test_a_member_that_other_types_have_too_is_doubtful(review):
    files = {
        "a.py": "class Loan:\n    def due(self): ...\n    def keep(self): ...\n",
        "b.py": "class Bill:\n    def due(self): ...\n",
        "c.py": "def f(x):\n    x.due()\n",
        "d.py": "from a import Loan\ndef f(x):\n    x.due()\n",
    }
    reply = review(files, ("a.py", "    def due(self): ...\n", ""))
    assert under(reply, "possibly broken") == ["d.py:3"] and under(reply, "still spelled, perhaps") == ["c.py:2"]


def test_many_lines_with_a_plain_word_are_counted(review):
    files = {"a.py": "def size(): ...\ndef keep(): ...\n", "theme.yml": "".join(f"a{n}: size\n" for n in range(40))}
    reply = review(files, ("a.py", "def size(): ...\n", ""))
    assert len(under(reply, "still spelled, perhaps")) == 3 and "37 old spellings" in reply


def test_two_dozen_lines_with_a_plain_word_are_all_shown(review):
    files = {"a.py": "def size(): ...\ndef keep(): ...\n", "theme.yml": "".join(f"a{n}: size\n" for n in range(24))}
    files["b.py"] = "def size(): ...\n"
    assert len(under(review(files, ("a.py", "def size(): ...\n", "")), "still spelled, perhaps")) == 24


def test_the_other_spellings_and_declarations_of_a_member(review):
    files = {
        "Loan.php": "<?php class Loan {\n  function getDueDate() {}\n}\n",
        "loan.twig": "{{ loan.dueDate }}\n",
        "Config.cs": "class Config {\n  public bool HideSold { get; set; }\n  int F(int hideSold) => 1;\n}\n",
        "save.js": "post({ hideSold: true }, row.dueDate)\n",
        "Feed.java": "class Feed {\n  int speed;\n}\n",
        "types.ts": "interface Feed {\n  speed: number\n}\n",
    }
    edits = ("Loan.php", "getDueDate", "getEnd"), ("Config.cs", "HideSold", "Hide"), ("Feed.java", "speed", "pace")
    reply = review(files, *edits)
    assert under(reply, "possibly broken") == ["loan.twig:1", "save.js:1"]
    assert under(reply, "still spelled, perhaps") == ["types.ts:2"]


def test_a_plain_word_in_quotes_counts_only_as_a_member_of_a_set(review):
    files = {
        "kinds.py": "KINDS = ['ntfy', 'gotify']\nMODE = 'read'\n",
        "form.js": "show(kind === 'gotify')\nshow('Use gotify here')\nopen('read')\n",
    }
    reply = review(files, ("kinds.py", "KINDS = ['ntfy', 'bark']\nMODE = 'write'\n"))
    assert under(reply, "still spelled") == ["form.js:1"]


def test_a_renamed_key_shows_its_use_and_only_a_few_translations(review):
    files = {f"lang/{n}.yml": "menu:\n  sign_in: Go\n" for n in range(9)} | {"a.twig": "{{ 'menu.sign_in'|trans }}\n"}
    reply = review(files, ("lang/0.yml", "sign_in", "enter"))
    assert under(reply, "still spelled") == ["a.twig:1", "lang/1.yml:2", "lang/2.yml:2", "lang/3.yml:2"]
    assert "5 old spellings" in reply


def test_the_field_that_maps_a_renamed_column_and_its_uses(review):
    files = {"loan.py": "class Loan:\n    due_on = Column()\n    def late(self):\n        return self.due_on\n"}
    reply = review(files, ("migrations/2.sql", "ALTER TABLE loans RENAME COLUMN due_on TO ends_on;\n"))
    assert under(reply, "still spelled: column") == ["loan.py:2", "loan.py:4"]


def test_the_uses_of_a_renamed_column_that_a_schema_still_has(review):
    files = {
        "db/schema.rb": 'ActiveRecord::Schema.define do\n  create_table "hats" do |t|\n'
        '    t.text "worn_on"\n  end\nend\n',
        "app/models/hat.rb": "class Hat < ApplicationRecord\n  validates :worn_on, presence: true\nend\n",
    }
    reply = review(files, ("db/migrate/2.rb", "rename_column :hats, :worn_on, :used_on\n"))
    assert under(reply, "still spelled: column") == ["app/models/hat.rb:2", "db/schema.rb:3"]


def test_the_short_names_of_a_moved_file(review):
    row, sender, kept = "<p>row</p>\n", "class Sms: ...\n", "export const cart = 1\n"
    files = {
        "views/loans/_row.html.erb": row,
        "views/page.html.erb": "<%= cached 'loans/row' %>\n<p>row</p>\n",
        "sms/sender.py": sender,
        "kinds.py": "KINDS = {'sms': 'sms.sender.Sms'}\n",
        "web/cart.js": kept,
        "build.yml": "entry: web/cart\n",
    }
    moves = [("views/loans/_row.html.erb", None), ("views/loans/_line.html.erb", row)]
    moves += [("sms/sender.py", None), ("sms/out.py", sender), ("web/cart.js", None), ("web/cart/index.js", kept)]
    assert under(review(files, *moves), "still spelled") == ["kinds.py:1", "views/page.html.erb:1"]


def test_a_line_is_reported_once_for_one_loss(review):
    route = "from flask import Flask\napp = Flask('a')\n@app.get('/loans/renew')\ndef renew(): ...\n"
    loan = "<?php namespace App;\nclass Loan {\n  function a() {}\n  function b() {}\n  function c() {}\n}\n"
    files = {
        "app.py": route,
        "ui.js": "fetch('/loans/renew')\nconst url = '/loans/renew'\n",
        "Loan.php": loan,
        "desk.php": "<?php\nuse App\\Loan;\nfunction lend(Loan $loan) {}\n",
    }
    edits = ("app.py", "/loans/renew", "/loans/extend"), ("Loan.php", None), ("Debt.php", loan.replace("Loan", "Debt"))
    places = under(review(files, *edits), ("broken", "possibly broken", "still spelled"))
    assert places == ["desk.php:2", "desk.php:3", "ui.js:1", "ui.js:2"]


@pytest.mark.parametrize(("parameters", "places"), [("a, b", ["b.rb:2"]), ("", ["b.rb:2"]), ("a, b = 1", [])])
def test_a_new_signature_and_a_receiver_of_unknown_type(review, parameters, places):
    files = {"a.rb": "class Hat\n  def take_off(a)\n  end\nend\n", "b.rb": "def go(x)\n  x.take_off(1)\nend\n"}
    assert under(review(files, ("a.rb", "(a)", f"({parameters})")), "possibly broken") == places


def test_a_vendored_file_that_was_patched_by_hand(review):
    files = {"vendor/pick.js": "function dropAll() {}\nfunction go(x) { x.dropAll() }\n"}
    reply = review(files, ("vendor/pick.js", "function dropAll", "function clear"))
    assert under(reply, ("possibly broken", "still spelled")) == ["vendor/pick.js:2"]


def test_accessors_of_a_renamed_lombok_field(review):
    files = {
        "Loan.java": "@lombok.Data\nclass Loan {\n  private int days;\n}\n",
        "Desk.java": "class Desk {\n  void f(Loan l) {\n    l.setDays(2);\n  }\n}\n",
    }
    assert under(review(files, ("Loan.java", "days", "term")), "possibly broken") == ["Desk.java:3"]


@pytest.mark.parametrize(
    ("files", "edit", "places"),
    [
        pytest.param(
            {
                "locales/en.json": '{\n  "loan": {\n    "due": "Due",\n    "late": "Late"\n  }\n}\n',
                "locales/de.json": '{\n  "loan": {\n    "due": "Bis",\n    "late": "Zu alt"\n  }\n}\n',
                "Loan.vue": "<template>\n<b>{{ $t('loan.due') }}</b>\n<i>{{ $t('loan.late') }}</i>\n</template>\n",
            },
            ("locales/en.json", '    "due": "Due",\n', ""),
            ["Loan.vue:2"],
            id="translation key",
        ),
        pytest.param(
            {"app.yml": "mail:\n  retry_limit: 3\n", "send.rb": "def tries\n  CONFIG['mail']['retry_limit']\nend\n"},
            ("app.yml", "retry_limit", "attempts"),
            ["send.rb:2"],
            id="setting",
        ),
        pytest.param(
            {
                "db.js": "export const open = () => connect(process.env.DB_HOST)\n",
                "compose.yml": "env:\n  DB_HOST: db\n",
            },
            ("db.js", "DB_HOST", "PG_HOST"),
            ["compose.yml:2"],
            id="environment variable",
        ),
        pytest.param(
            {"a.py": "def f(bus):\n    bus.emit('loan.closed')\n", "b.ts": "bus.on('loan.closed', go)\n"},
            ("a.py", "loan.closed", "loan.ended"),
            ["b.ts:1"],
            id="event",
        ),
        pytest.param(
            {
                "app.py": "from flask import Flask\napp = Flask('a')\n"
                "@app.get('/loans/<id>/renew')\ndef renew(id): ...\n",
                "ui.js": "const url = `/loans/${id}/renew`\n",
            },
            ("app.py", "@app.get('/loans/<id>/renew')\n", ""),
            ["ui.js:1"],
            id="URL",
        ),
        pytest.param(
            {"schema.sql": "CREATE TABLE loans (\n  due_on date\n);\n", "a.py": "run('SELECT due_on FROM loans')\n"},
            ("schema.sql", "due_on", "ends_on"),
            ["a.py:1"],
            id="column of a schema",
        ),
        pytest.param(
            {"schema.prisma": "model Loan {\n  dueOn DateTime\n}\n", "a.ts": "db.loan.find({ dueOn: now })\n"},
            ("schema.prisma", "dueOn", "endsOn"),
            ["a.ts:1"],
            id="field of a model",
        ),
        pytest.param(
            {"loan.proto": "message Loan {\n  string due_on = 1;\n}\n", "a.py": "def due(loan): return loan.due_on\n"},
            ("loan.proto", "due_on", "ends_on"),
            ["a.py:1"],
            id="field of a message",
        ),
    ],
)
def test_a_name_that_is_no_definition(review, files, edit, places):
    assert under(review(files, edit), "still spelled") == places


@pytest.mark.parametrize(
    "migration",
    [
        "ALTER TABLE loans RENAME COLUMN due_on TO ends_on;",
        "alter table loans drop column if exists due_on;",
        "remove_column :loans, :due_on, :date",
        "op.drop_column('loans', 'due_on')",
        "$table->renameColumn('due_on', 'ends_on');",
        "migrations.RemoveField(\n    model_name='loan',\n    name='due_on',\n)",
    ],
)
def test_a_dropped_column(review, migration):
    files = {
        "migrations/1.sql": "CREATE TABLE loans (due_on date, fee_cents int);\n",
        "report.sql": "SELECT due_on\n, fee_cents FROM loans;\n",
    }
    way_back = "\n-- down\nALTER TABLE loans DROP COLUMN fee_cents;\n"
    assert under(review(files, ("migrations/2.sql", migration + way_back)), "still spelled") == ["report.sql:1"]


def test_the_name_of_a_moved_or_deleted_file(review):
    script = "#!/bin/sh\necho building\necho done\n"
    files = {
        "scripts/build.sh": script,
        "Makefile": "all:\n\tscripts/build.sh\n",
        "data/response.json": "{}\n",
        "a.py": "def read(response):\n    return response.json()\nSAMPLE = 'data/response.json'\n",
        "old/logo.svg": "<svg/>\n",
        "new/logo.svg": "<svg></svg>\n",
        "page.html": '<img src="new/logo.svg">\n<img src="old/logo.svg">\n',
    }
    edits = ("scripts/build.sh", None), ("bin/build.sh", script), ("data/response.json", None), ("old/logo.svg", None)
    reply = review(files, *edits)
    assert under(reply, "still spelled") == ["Makefile:2", "a.py:3", "page.html:2"]
    assert "scripts/build.sh moved to bin/build.sh" in reply


def test_dropping_one_use_of_a_name_leaves_nothing_behind(review):
    code = "import os\n\ndef f(t):\n    t('loan.due')\n    os.getenv('DB_HOST')\n    return 1\n"
    reply = review({"a.py": code, "b.py": code}, ("a.py", "    t('loan.due')\n    os.getenv('DB_HOST')\n", ""))
    assert "spelled" not in reply


def test_each_break_on_a_line_is_reported(review):
    files = {"a.py": "def low(): ...\ndef high(): ...\ndef keep(): ...\n", "b.py": "import a\nx = a.low() + a.high()\n"}
    reply = review(files, ("a.py", "def low(): ...\ndef high(): ...\n", ""))
    assert under(reply, "broken: low") == under(reply, "broken: high") == ["b.py:2"]


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.jsx", "function F() {\n  const run = () => 1\n  return run()\n}\n", "() => 1", "debounce(() => 1, 5)"),
        ("a.js", "function F() {\n  function run() {}\n  run()\n}\n", "function run() {}", "const run = once(go)"),
        ("a.py", "def f():\n    def run(): ...\n    run()\n", "def run(): ...", "run = cache(go)"),
        ("lib.rs", "fn run() {}\nfn f() { run() }\n", "fn run() {}", "only_unix! {\n    fn run() {}\n}"),
        ("a.ts", "class A {\n  put(x: X) {}\n}\nclass B extends A {\n  put(x: Y) {}\n}\n", "x: X", "x: Map<K, V>"),
        ("a.py", "class A:\n    def put(s, x): ...\nclass B(A):\n    def put(s, y): ...\n", "x)", "x='a,b')"),
    ],
)
def test_no_alarm_for_a_wrapper_or_an_annotation(review, path, text, old, new):
    reply = review({path: text}, (path, old, new))
    assert "removed" not in reply and "broken" not in reply


def test_a_definition_that_is_commented_out_is_removed(review):
    files = {"a.js": "function run() {}\nfunction f() { run() }\n"}
    assert "broken: run removed" in review(files, ("a.js", "function run() {}", "/*\nfunction run() {}\n*/"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m.go", "package m\n\nfunc One() {\n\ttwo()\n}\n\nfunc two() {}\n"),
        ("m.rs", "fn one() {\n    two();\n}\n\nfn two() {}\n"),
        ("M.java", "class M {\n  void one() {\n    two();\n  }\n  void two() {}\n}\n"),
    ],
)
def test_a_file_that_is_cut_off_at_any_line(make_project, path, text):
    project = make_project({path: text})
    project.commit()
    lines = text.splitlines(keepends=True)
    for length in range(1, len(lines)):
        assert path in project.write({path: "".join(lines[:length])}).changes()


@pytest.mark.parametrize(
    "files",
    [
        {"a.cpp": "struct Box {\n  Box(int w) {}\n};\nstruct Bin : Box {\n  Bin() : Box(1) {}\n};\n"},
        {
            "a.php": "<?php class Box {\n  function __construct(int $w) {}\n}\nclass Bin extends Box {\n"
            "  function __construct() { parent::__construct(1); }\n}\n"
        },
        {"a.cs": "class Box {\n  public Box(int w) {}\n}\nclass Bin : Box {\n  public Bin() : base(1) {}\n}\n"},
    ],
)
def test_a_subclass_that_calls_the_old_constructor(review, files):
    (path,) = files
    reply = review(files, (path, "(int ", "(int $h, int " if path.endswith("php") else "(int h, int "))
    assert under(reply, ("broken", "possibly broken")) == [f"{path}:5"]


def test_a_merge_conflict_comes_first(review):
    files = {"a.py": "def f(): ...\n", "z.py": "x = 1\ndef g(): ...\n"}
    conflict = "<<<<<<< HEAD\ndef g(a): ...\n=======\ndef g(b): ...\n>>>>>>> topic"
    reply = review(files, ("a.py", "f()", "f(a)"), ("z.py", "def g(): ...", conflict))
    assert reply.split("\n")[1] == "z.py (unresolved merge conflict at line 2)"


def test_a_merge_conflict_without_markers(make_project):
    project = make_project({"a.py": "x = 1\n"})
    start = project.commit()
    deletion = project.write({"a.py": None}).commit()
    project.git("reset", "--hard", start)
    project.write({"a.py": "x = 2\n"}).commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", deletion)
    assert "merge conflict in 1 file: a.py" in project.changes()


def test_a_variable_or_a_library_s_member_is_not_broken_by_a_removed_member(make_project):
    dates = "class Dates {\n  static final int DAY_OF_MONTH = 1;\n  static int longFormat() { return 1; }\n}\n"
    user = "import java.util.Calendar;\nclass Page {\n  int show(int longFormat) {\n"
    user += "    return longFormat + Calendar.DAY_OF_MONTH;\n  }\n}\n"
    project = make_project({"Dates.java": dates, "Page.java": user})
    project.commit()
    reply = project.write({"Dates.java": "class Dates {\n}\n"}).changes()
    assert "broken" not in reply and "Page.java:4" in reply


def test_a_renamed_field_of_django_is_found_inside_lookups(review):
    files = {
        "models.py": "from django.db import models\nclass Loan(models.Model):\n    due_date = models.DateField()\n",
        "late.py": "def late(loans, day):\n    return loans.filter(due_date__lt=day)\n",
        "admin.py": "ORDER = ['-loan__due_date']\nYEAR = 'loan__due_date__year'\n# due_date__gt is slow\n",
        "other.py": "first_due_date__lt = due_date_old__lt = __due_date__ = loan__due_dates = 1\n",
        "site.css": ".loan__due_date { color: red }\n",
    }
    reply = review(files, ("models.py", "due_date", "deadline"))
    assert under(reply, ("possibly broken", "still spelled")) == ["admin.py:1", "admin.py:2", "late.py:2"]


def test_two_underscores_join_no_fields_without_django(review):
    files = {"models.py": "class Loan:\n    due_date = None\n", "late.py": "due_date__lt = 1\n"}
    assert "late.py:1" not in review(files, ("models.py", "due_date", "deadline"))


def test_the_distinctive_name_of_an_inner_function_is_doubtful_where_it_cannot_be_seen(review):
    files = {
        "report.py": "def build():\n    def price_of(name): ...\n    def show(): ...\n    return 1\n",
        "carry.py": "def carry(price_of):\n    return price_of('a')\n",
        "page.py": "def page(show):\n    return show()\n",
    }
    reply = review(files, ("report.py", "    def price_of(name): ...\n    def show(): ...\n", ""))
    assert under(reply, "still spelled, perhaps with another meaning") == ["carry.py:1", "carry.py:2"]
    assert under(reply, ("broken", "possibly broken")) == []
