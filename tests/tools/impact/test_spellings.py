"""Every line that spells a name is bound to it, bound to something else, or listed with its text."""

import json
import re

import pytest

NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": ["clean_rows(df)\n"]}]}, indent=1)
# A definition, and the files that use it where binding does not look. Each has the line that must be shown.
USES = {
    "clean_rows": (
        {"prep.py": "def clean_rows(df):\n    return df\n"},
        {
            "study.ipynb": (NOTEBOOK, "clean_rows(df)"),
            "fast.pyx": ("def go():\n    return clean_rows(1)\n", "return clean_rows(1)"),
            "web/page.html": ("<p>{{ table|clean_rows }}</p>\n", "{{ table|clean_rows }}"),
            "jobs.yml": ("nightly: prep.clean_rows\n", "nightly: prep.clean_rows"),
            "setup.cfg": ("[entry_points]\ntidy = prep:clean_rows\n", "tidy = prep:clean_rows"),
            "hooks.py": ("def go(m):\n    return getattr(m, 'clean_rows')()\n", "getattr(m, 'clean_rows')()"),
        },
    ),
    "allPosts": (
        {"src/lib/posts.ts": "export function allPosts() {}\n"},
        {
            "src/index.marko": ("---\nconst posts = allPosts()\n---\n", "const posts = allPosts()"),
            "src/alias.ts": ("import { allPosts } from '@nowhere/posts'\nallPosts(2)\n", "allPosts(2)"),
            "src/store.ts": ("function f() {\n  const { allPosts } = useStore()\n  allPosts(3)\n}\n", "allPosts(3)"),
            "src/List.vue": ('<template>\n<a @click="allPosts(4)" />\n</template>\n', "allPosts(4)"),
        },
    ),
    "core_init": (
        {"core.c": "int core_init(void) { return 0; }\n"},
        {
            "View.vala": ("void boot(void) { core_init(); }\n", "void boot(void) { core_init(); }"),
            "main.odin": ("pub fn main() void { _ = c.core_init(); }\n", "c.core_init()"),
            "ffi.py": ("def start(lib):\n    lib.core_init()\n", "lib.core_init()"),
        },
    ),
    "can_hide?": (
        {"story.rb": "class Story\n  def can_hide?\n    true\n  end\nend\n"},
        {"views/row.mab": ("p 'hide' if story.can_hide?\n", "if story.can_hide?")},
    ),
    "site_name": (
        {"fn.php": "<?php function site_name() {}\n"},
        {"my.module": ("<?php function my_init() { site_name(); }\n", "{ site_name(); }")},
    ),
}


def all_pages(project, target, **arguments):
    """Returns the first reply and each further one that a reply offers."""
    pages = [project.explore(target, **arguments)]
    while offered := re.search(r"offset=(\d+)$", pages[-1], re.M):
        pages.append(project.explore(target, offset=int(offered[1]), **arguments))
    return pages


def listed_places(pages):
    return re.findall(r"^([\w./-]+:\d+)[ :]", "\n".join(pages), re.M)


def test_uses_that_binding_cannot_see_are_listed_with_their_text(make_project):
    project = make_project()
    for definitions, users in USES.values():
        project.write(definitions | {path: text for path, (text, _) in users.items()})
    for name, (_, users) in USES.items():
        for show in ("callers", "references", "impact"):
            reply = project.explore(name, show=show)
            assert "possible" in reply.split("\n")[0]
            for path, (_, line) in users.items():
                assert re.search(rf"^{path}:\d+.*{re.escape(line)}", reply, re.M), (show, reply)


def test_a_line_that_is_bound_to_another_definition_is_left_out(make_project):
    own = "def load_all(): ...\nload_all()\n"
    project = make_project({"a.py": own, "b.py": own, "c.py": "from b import load_all\nrun(load_all)\n"})
    assert project.explore("a.py:load_all", show="references") == "load_all (a.py:1): 1 reference\na.py:2: load_all()"


def test_references_show_a_field_that_may_mirror_the_definition_but_not_its_uses(make_project):
    client = "interface Api {\n  track: Handler\n}\nconst go = (api: Api) => api.track\n"
    project = make_project({"a.py": "def track(): ...\ntrack()\n", "api.ts": client})
    assert listed_places([project.explore("a.py:track", show="references")]) == ["a.py:2", "api.ts:2"]
    assert listed_places([project.explore("a.py:track", show="callers")]) == ["a.py:2"]


def test_a_common_word_gets_its_likeliest_lines_and_offsets_reach_the_rest(make_project):
    files = {"doc.py": "class Doc:\n    def save(self): ...\n", "form.html": "<a>{{ doc.save }}</a>\n"}
    files |= {f"page{number}.html": "<p>Please save your work</p>\n" for number in range(40)}
    files |= {"notes.py": "# save often\n", "README.md": "We save.\n", "de.po": 'msgid "save"\n'}
    project = make_project(files)
    first, *_ = pages = all_pages(project, "Doc.save", show="references")
    assert first.split("\n")[2:] == [
        "form.html:1: <a>{{ doc.save }}</a>",
        "The name is on 43 more lines (40 in unparsed files, 1 in generated files, 1 in docs, 1 in comments): offset=1",
    ]
    everything = sorted(f"{path}:1" for path in files if path != "doc.py")
    assert sorted(listed_places(pages)) == everything
    assert sorted(listed_places(all_pages(project, "Doc.save", show="references", budget=100))) == everything


def test_references_show_two_dozen_unlikely_lines_which_callers_only_count(make_project):
    project = make_project({"doc.py": "def save(): ...\nsave()\n", "page.html": "<p>Please save your work</p>\n" * 24})
    assert len(listed_places([project.explore("save", show="references")])) == 25
    assert "The name is on 24 more lines" in project.explore("save", show="callers")


def test_references_show_a_few_generated_lines_but_no_comment(make_project):
    files = {"a.js": "function drawChart() {}\ndrawChart()\n// drawChart\n", "app.min.js": "window.drawChart(1)\n"}
    assert listed_places([make_project(files).explore("drawChart", show="references")]) == ["a.js:2", "app.min.js:1"]


def test_a_file_of_which_only_the_path_is_indexed_is_searched(make_project):
    bundle = "var a=1;" * 4000 + "window.drawChart(1);"
    project = make_project({"chart.js": "function drawChart() {}\n", "app.min.js": bundle})
    assert re.search(r"^app.min.js:1: .*window.drawChart\(1\)", project.explore("drawChart", show="references"), re.M)


def test_a_name_in_the_last_comment_of_a_file_is_listed(make_project):
    project = make_project({"a.go": "package a\n\nfunc payOut() {}\n\n// TODO: call payOut"})
    for show in ("callers", "references"):
        assert project.explore("payOut", show=show).endswith("in comments and docs:\na.go:5: // TODO: call payOut")


def test_the_references_of_a_table_are_the_strings_that_name_it(make_project):
    project = make_project({"a.sql": "CREATE TABLE orders(id int);\n", "a.py": "run('SELECT 1 FROM orders')\n"})
    assert listed_places([project.explore("orders", show="references")]) == ["a.py:1"]


def test_an_unparsed_file_that_imports_a_file_depends_on_it(make_project):
    page = "---\nimport * as posts from '../lib/posts'\n---\n"
    project = make_project({"src/lib/posts.ts": "export function all() {}\n", "src/pages/index.marko": page})
    assert listed_places([project.explore("src/lib/posts.ts", show="impact")]) == ["src/pages/index.marko:2"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def pull(): ...\ndef a(): pull()\ndef b(xs): sorted(xs, key=pull)\n"),
        ("a.ts", "function pull() {}\nfunction a() { pull() }\nfunction b(xs: number[]) { xs.forEach(pull) }\n"),
        ("a.go", "package a\nfunc pull() {}\nfunc a() { pull() }\nfunc b() { run(pull) }\n"),
        ("a.rs", "fn pull() {}\nfn a() { pull() }\nfn b() { run(pull) }\n"),
    ],
)
def test_callers_say_that_a_function_is_also_passed(make_project, path, text):
    reply = make_project({path: text}).explore("pull", show="callers")
    assert "1 caller. Used as a value on 1 line: show=references" in reply


def test_a_test_that_only_names_a_definition_is_among_its_tests(make_project):
    test = "def test_quiet(mocker):\n    mocker.patch('mail.send_digest')\n"
    project = make_project({"mail.py": "def send_digest(): ...\n", "tests/test_night.py": test})
    assert "tests/test_night.py:2 (names send_digest)" in project.explore("send_digest", show="tests")


def test_docstrings_and_titles_are_prose_but_a_query_in_triple_quotes_is_not(make_project):
    files = {
        "a.sql": "CREATE TABLE order_items(id int);\n",
        "a.py": 'def f():\n    """Reads order_items."""\n    run(\n        """SELECT 1 FROM order_items"""\n    )\n',
        "a.test.js": "it('reads order_items', () => {})\n",
        "a.html": "<!-- order_items -->\n<!-- list --> {{ order_items }}\n",
    }
    reply = make_project(files).explore("order_items", show="references")
    assert listed_places([reply]) == ["a.html:2", "a.py:4"]
    assert reply.endswith("The name is on 3 more lines in comments: offset=2")


def test_a_constant_of_the_same_name_may_hold_the_definition(make_project):
    page = "const BarChart = lazy(() => import('./chart'))\nexport const Page = () => <BarChart />\n"
    project = make_project({"chart.tsx": "export default function BarChart() {}\n", "page.tsx": page})
    assert sorted(listed_places([project.explore("chart.tsx:BarChart", show="references")])) == [
        "page.tsx:1",
        "page.tsx:2",
    ]


def test_tests_in_an_unknown_language_and_subclasses_of_a_test_base_are_found(make_project):
    files = {
        "src/main/java/Pool.java": "public class Pool { public static void drain() {} }\n",
        "src/test/java/Rig.java": "abstract class Rig { @AfterEach void down() { Pool.drain(); } }\n",
        "src/test/java/BillTest.java": "class BillTest extends Rig { @Test void adds() {} }\n",
        "src/test/xtend/NightSpec.xtend": "class NightSpec { def ends() { Pool.drain() } }\n",
    }
    reply = make_project(files).explore("Pool.drain", show="tests")
    assert "BillTest.java (inherits Rig.down)" in reply and "NightSpec.xtend:1 (names drain)" in reply


def test_a_rename_of_a_method_concerns_the_interface_that_declares_it(make_project):
    port = "export interface Port {\n  findAll(): void\n  close(): void\n}\nconst go = (port: Port) => port.findAll()\n"
    repo = "import { Port } from './port'\nexport class Repo implements Port {\n  findAll() {}\n  close() {}\n}\n"
    project = make_project({"port.ts": port, "repo.ts": repo})
    project.commit()
    assert listed_places([project.explore("Repo.close", show="references")]) == ["port.ts:3"]
    review = project.write({"repo.ts": repo.replace("findAll", "findEvery")}).changes()
    assert "port.ts:2" in review and "port.ts:5" in review
