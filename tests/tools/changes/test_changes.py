"""What `detect_changes` compares, and what its pack says."""

import hashlib
import os
import re
import sys

import psutil
import pytest
from daypack.indexer.errors import DaypackError
from daypack.indexer.parsing import pool
from daypack.indexer.revisions.history import recent_commits

PRICE = "def total(items):\n    amount = sum(items)\n    return amount\n\n\ndef tax(amount):\n    return amount // 5\n"
SHOP = {
    "price.py": PRICE,
    "cart.py": "from price import total\n\n\ndef checkout(items):\n    return total(items)\n",
    "tests/test_price.py": "from price import total\n\n\ndef test_total():\n    assert total([1]) == 1\n",
    "tests/test_flow.py": "from cart import checkout\n\n\ndef test_flow():\n    assert checkout([])  == 0\n",
    "tests/test_other.py": "def test_other():\n    assert 1\n",
}
EDITED = PRICE.replace("sum(items)", "sum(items, 0)")
PACK = """\
price.py: total

price.py:1-3 total
 def total(items):
-    amount = sum(items)
+    amount = sum(items, 0)
     return amount

related, likeliest to need an edit first:
cart.py:5 checkout: return total(items)

tests:
tests/test_price.py (calls total): test_total
tests/test_flow.py (reaches it through checkout)"""


@pytest.fixture
def shop(make_project):
    project = make_project(SHOP)
    project.commit()
    return project


def body(reply):
    return reply.partition("\n")[2]


def listed(reply):
    """The lines that name the changed files."""
    return body(reply).partition("\n\n")[0].split("\n")


def flagged(project, tool, flags, **arguments):
    return project.session.run(tool, arguments, flags=flags).text


def test_every_way_to_name_a_change_gives_the_same_pack(shop):
    assert shop.changes().startswith("No changes")
    first = shop.git("rev-parse", "HEAD")
    shop.git("checkout", "-qb", "topic")
    diff = shop.write({"price.py": EDITED}).git("diff")
    assert shop.changes() == shop.context(mode="review") == "changed (uncommitted):\n" + PACK
    assert shop.changes(diff=diff) == "changed (diff, applied):\n" + PACK
    shop.git("add", "-A")
    assert body(shop.changes()) == PACK
    second = shop.commit()
    assert body(shop.changes(base="main")) == PACK
    shop.git("checkout", "-q", "main")
    assert shop.changes(diff=diff) == "changed (diff, not applied; lines as after it):\n" + PACK
    # The base moves on, and the work tree has other lines and other callers.
    shop.write({"cart.py": "\n\n" + SHOP["cart.py"], "late.py": "import price\nprice.total([])\n"}).commit()
    shop.write({"price.py": None})
    status = shop.git("status", "--porcelain")
    for arguments in {"base": "main", "head": "topic"}, {"head": "topic"}, {"base": f"{first}..{second}"}:
        assert body(shop.changes(**arguments)) == PACK
    assert body(flagged(shop, "context", {"pre_fix": second[:8]})) == PACK
    assert shop.git("status", "--porcelain") == status


def test_files_that_come_go_and_move(shop):
    shop.write({"logo.png": b"\x89PNG\0\0\0\0", "old.py": "def gone(): ...\n", "a b.txt": "1\n"}).commit()
    shop.write({"logo.png": b"\x89PNG\0\0\0\1", "old.py": None, "-né [w].py": "class Fresh:\n    x = 1\n"})
    shop.write({"a b.txt": "2\n", "tests/test_price.py": None, "tests/test_sum.py": SHOP["tests/test_price.py"]})
    expected = {
        "old.py (deleted): gone",
        "-né [w].py (new): Fresh",
        "a b.txt",
        "tests/test_sum.py (renamed from tests/test_price.py)",
        "logo.png (binary)",
    }
    assert set(listed(shop.changes())) == expected
    shop.git("add", "-A")
    diff = shop.git("-c", "core.quotePath=true", "diff", "--cached", "--binary")
    assert set(listed(shop.changes(diff=diff))) == expected
    shop.git("reset", "-q", "--hard")
    assert set(listed(shop.changes(diff=diff))) == expected


COSMETIC = " (comments or formatting): f"
# The extension, the text before and after, and what is said of the file.
EDITS = [
    ("py", PRICE, PRICE.replace("    amount = sum(items)\n", ""), ": total"),
    ("py", "def f(a): ...\n", "# Why.\ndef f(\n    a,\n): ...\n", COSMETIC),
    ("py", "def f():\n    '''a'''\n", 'def f():\n    """b"""\n', COSMETIC),
    ("py", "def f():\n  if a:\n    b()\n    c()\n", "def f():\n  if a:\n    b()\n  c()\n", ": f"),
    ("py", "def f():\n    return '# a'\n", "def f():\n    return '# b'\n", ": f"),
    ("py", "def f():\n    return 'a b'\n", "def f():\n    return 'a  b'\n", ": f"),
    ("py", "def f():\n    return (a,)\n", "def f():\n    return (a)\n", ": f"),
    ("py", "def f():\n    return x[a,]\n", "def f():\n    return x[a]\n", ": f"),
    ("py", "def f(): return 1\n", "def f(): return 2\n", ": f"),
    ("py", "def f(): ...\ndef g(): ...\n", "def g(): ...\ndef f(): ...\n", " (definitions reordered)"),
    ("py", "class A:\n  def f(s): ...\n", "class A:\n  def f(s): ...\n\n  def g(s): ...\n", ": A.g (added)"),
    ("py", "__version__ = '1.2.3'\n", "__version__ = '1.2.4'\n", " (version)"),
    ("py", "RATE = 1.2\n", "RATE = 1.3\n", ": RATE"),
    ("ts", "function f() {\n  a(1)\n}\n", "function f() {\n  // why\n  a(1);\n}\n", COSMETIC),
    ("ts", "const f = (a) => a\n", "const f = (a, b) => a\n", ": f (signature)"),
    ("ts", "function f() {\n  return [1, , 2]\n}\n", "function f() {\n  return [1, 2]\n}\n", ": f"),
    ("go", "package a\nfunc f() {}\n", "// Code generated by x. DO NOT EDIT.\npackage a\n", " (generated)"),
    ("lock", "a 1\n", "a 2\n", " (lock file)"),
]


def test_what_happened_to_each_file(make_project):
    edits = {f"m{number}.{kind}": rest for number, (kind, *rest) in enumerate(EDITS)}
    project = make_project({name: before for name, (before, _, _) in edits.items()})
    project.commit()
    reply = project.write({name: after for name, (_, after, _) in edits.items()}).changes()
    assert set(listed(reply)) == {name + said for name, (_, _, said) in edits.items()}


def test_a_revision_that_stops_the_parser_is_compared_as_text(shop, monkeypatch):
    deep = PRICE + "".join(" " * n + "if a:\n" for n in range(1200)) + " " * 1200 + "f('a')\n"  # crashes the grammar
    diff = shop.write({"price.py": deep}).git("diff")
    shop.git("checkout", ".")
    reply = shop.changes(diff=diff)
    assert listed(reply) == ["price.py (not parsed)"] and "broken" not in reply and "tests/test_price.py" in reply
    assert body(shop.write({"price.py": EDITED}).changes()) == PACK
    monkeypatch.setattr(pool, "TEXT_SECONDS", 0.5)
    shop.write({"slow.go": "package a\n" + "/* \n" * 500_000}).git("add", "slow.go")  # would take hours
    shop.git("commit", "-m", "slow")
    assert "slow.go (not parsed)" in listed(shop.write({"slow.go": "package a\nfunc f() {}\n"}).changes())


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_a_file_is_not_blamed_for_a_parser_that_was_ended_or_stopped(shop, monkeypatch, fault):
    monkeypatch.setattr(pool, "TEXT_SECONDS", 4)
    pool.facts_of_text.cache_clear()
    pool._text_pool.warm_up()
    getattr(psutil.Process(pool._text_pool._workers[0].process.pid), fault)()
    assert body(shop.write({"price.py": EDITED}).changes()) == PACK


def test_noise_never_comes_first_and_a_query_orders_the_rest(shop):
    shop.write({"a/package.json": '{\n"version": "1.0.0"\n}\n', "a.lock": "1\n"}).commit()
    noise = {"a/package.json": '{\n"version": "1.0.1"\n}\n', "a.lock": "2\n", "VERSION": "2.0\n"}
    shop.write(noise | {"price.py": EDITED})
    assert listed(shop.changes(budget=100))[0] == "price.py: total"
    shop.write({"cart.py": SHOP["cart.py"].replace("return", "return 1 +")})
    assert listed(shop.context("the checkout", mode="review"))[:2] == ["cart.py: checkout", "price.py: total"]
    assert listed(shop.context("the amount", mode="review"))[:2] == ["price.py: total", "cart.py: checkout"]


def test_what_was_probably_forgotten(make_project):
    line = "        return compute_discounted_price(order, rounding=None)\n"
    files = {
        "base.py": "class Store:\n    def save(self, order): ...\n",
        "disk.py": "from base import Store\n\nclass Disk(Store):\n    def save(self, order):\n" + line,
        "cloud.py": "from base import Store\n\nclass Cloud(Store):\n    def save(self, order):\n        pass\n",
        "copy.py": "def quote(order):\n    if order:\n" + line,
        "docs/use.md": "# Use\n\nCall `Disk.save(order)`.\n",
    }
    project = make_project(files)
    project.commit()
    for count in range(3):
        project.write({"disk.py": files["disk.py"] + "\n" * (count + 1), "schema.sql": f"-- {count}\n"}).commit()
    reply = project.write({"disk.py": files["disk.py"].replace("None", "2")}).changes()
    assert "schema.sql (changed with it in 3 of 3 commits)" in reply
    assert "cloud.py:4 (Cloud.save is parallel to it)" in reply
    assert "copy.py:3 (still has a line that was replaced" in reply
    assert "docs/use.md:3 (names save)" in reply
    assert "No test found by calls" in reply and "untested" not in reply
    assert [len(commit.paths) for commit in recent_commits(project.root)] == [2, 2, 2]
    assert [commit.paths for commit in recent_commits(project.root / "docs")] == []


def test_a_test_that_only_a_message_or_one_commit_leads_to(shop):
    tool = 'def main(n):\n    print(f"Skipped {n}x, too few items left")\n'
    shop.write({"tests/test_output.py": 'def test_it(run):\n    assert "2x, too few items left" in run()\n'}).commit()
    shop.write({"tool.py": tool, "tests/test_other.py": SHOP["tests/test_other.py"] + "\n"}).commit()
    assert shop.write({"tool.py": tool.replace("few", "many")}).changes().split("\n")[-2:] == [
        'tests/test_output.py (has "too few items left")',
        "tests/test_other.py (has changed with it)",
    ]


def test_what_only_looks_like_a_lead_is_left_out(shop):
    files = {
        "a/util.ts": "import { b } from './b'\nexport const f = () => b\n",
        "a/b.ts": "export const b = 1\n",
        "c/util.ts": "export const g = () => 1\n",
        "c/util.test.ts": "it('works', () => {})\n",
        "tests/test_other.py": "def test_other(tmp_path): ...\n",
    }
    for name, text in files.items():
        shop.write({name: text}).commit()
    for count in "123":
        shop.write({"CHANGES.md": count, "schema.sql": count}).commit()
    near = "\n\ndef both(items):\n    first = 1\n    return total(items) + first\n"
    edits = {
        "a/util.ts": files["a/util.ts"].replace("{ b }", "{ b as c }").replace("=> b", "=> 2"),
        "CHANGES.md": "4",
        "tests/test_price.py": SHOP["tests/test_price.py"].replace("():", "(tmp_path):"),
        "price.py": EDITED + near.replace("1", "2"),
    }
    shop.write({"price.py": PRICE + near}).commit()
    reply = shop.write(edits).changes()
    assert "cart.py:5 checkout" in reply and "tests/test_flow.py" in reply
    assert not re.findall(r"now imports|schema.sql|c/util.test.ts|test_other|both: return", reply)


def test_routes_reached(shop):
    web = """
        from flask import Flask
        from cart import checkout
        app = Flask(__name__)
        @app.post("/pay")
        def pay():
            return checkout([])
        @app.get("/ping")
        def ping(): ...
    """
    shop.write({"web.py": web}).commit()
    assert "routes reached:\nPOST /pay\n\n" in shop.write({"price.py": EDITED}).changes()


def test_the_tests_of_a_definition(shop):
    assert shop.explore("total", show="tests").split("\n")[1:] == PACK.split("\n")[-2:]
    assert "no test found by calls" in shop.write({"lone.py": "def lone(): ...\n"}).explore("lone", show="tests")


def test_tests_only_is_a_whole_list_of_runnable_files(shop):
    assert shop.cli("detect-changes", "--tests-only").stdout == ""
    many = {f"tests/test_number_{n}.py": SHOP["tests/test_price.py"] for n in range(40)}
    shop.write(many | {"tests/helper.py": "import price\n\ndef make():\n    return price.total([])\n"}).commit()
    done = shop.write({"price.py": EDITED}).cli("detect-changes", "--tests-only", "--budget", "100")
    assert done.stdout.split() == ["tests/test_price.py", *sorted(many), "tests/test_flow.py"]


@pytest.mark.parametrize("edited", ["def subtotal(items):\n    return sum(items)\n", "", None])
def test_the_tests_of_a_broken_caller_are_listed(make_project, edited):
    project = make_project(
        {
            "price.py": "def total(items):\n    return sum(items)\n",
            "bill.py": "import price\n\ndef invoice(items):\n    return price.total(items)\n",
            "test_mail.py": "from bill import invoice\n\ndef test_sent():\n    assert invoice([1])\n",
        }
    )
    project.commit()
    assert "tests:\ntest_mail.py (reaches it through invoice" in project.write({"price.py": edited}).changes()
    assert flagged(project, "detect_changes", {"tests_only": True}) == "test_mail.py"


def test_a_root_below_the_top_and_no_commits(make_project, tmp_path):
    top = make_project({f"app/{name}": text for name, text in SHOP.items()} | {"outside.py": "x = 1\n"})
    inner = make_project(git=False, root=top.root / "app")
    assert "price.py (new): total, tax" in listed(inner.changes())
    first = top.commit()
    assert "price.py (new): total, tax" in listed(flagged(inner, "context", {"pre_fix": first}))
    top.write({"app/price.py": EDITED, "outside.py": "x = 2\n"})
    assert body(inner.changes()) == body(inner.changes(diff=inner.git("diff", "--relative"))) == PACK
    assert listed(inner.changes(diff=top.git("diff"))) == ["price.py: total", "../outside.py (outside the root)"]


def test_a_submodule_is_looked_into(shop, make_project):
    outer = make_project({"main.py": "x = 1\n"})
    outer.git("submodule", "add", "-q", str(shop.root), "shop")
    outer.commit()
    assert outer.changes().startswith("No changes")
    assert listed(outer.write({"shop/price.py": EDITED}).changes()) == ["shop/price.py: total"]


def test_a_checkout_that_differs_from_its_blobs_is_no_change(shop):
    data = b"\0\1\2" * 9
    oid = hashlib.sha256(data).hexdigest()
    shop.write({"big.bin": f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 27\n"}).commit()
    shop.write({"big.bin": data, "price.py": PRICE.replace("\n", "\r\n").encode(), "cart.py": SHOP["cart.py"]})
    assert shop.changes().startswith("No changes")
    assert body(shop.write({"price.py": EDITED.replace("\n", "\r\n").encode()}).changes()) == PACK


def test_an_edit_that_restores_size_and_time_is_seen(shop):
    before = (shop.root / "price.py").stat()
    shop.write({"price.py": PRICE.replace("5", "6")})
    os.utime(shop.root / "price.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert listed(shop.changes()) == ["price.py: tax"]


def test_no_configured_program_runs(shop, tmp_path):
    first, mark = shop.git("rev-parse", "HEAD"), tmp_path / "ran"
    shop.write({".gitattributes": "* filter=x diff=x\n", "price.py": EDITED}).commit()
    program = f"\"{sys.executable}\" -c \"open(r'{mark}', 'w')\"".replace("\\", "/")
    for key in "filter.x.clean filter.x.smudge filter.x.process core.fsmonitor diff.external diff.x.textconv".split():  # noqa: SIM905
        shop.git("config", key, program)
    shop.write({"price.py": PRICE, "cart.py": SHOP["cart.py"]})
    assert listed(shop.changes()) == ["price.py: total"]
    assert "price.py: total" in shop.changes(base=first, head="HEAD")
    assert not mark.exists()
    shop.git("config", "--unset", "filter.x.process")
    shop.git("diff")
    assert mark.exists()


def test_secrets_are_at_most_named(shop, tmp_path):
    (tmp_path / "outside.py").write_text("hunter0 = 1\n")
    files = {".env": "KEY=hunter1\n", "conf.py": "password = 'hunter2'\nx = 1\n", "private/a.py": "hunter3 = 1\n"}
    first = shop.write(files | {"daypack.toml": 'exclude = ["private/"]\n'}).commit()
    shop.write({".env": "KEY=hunter4\n", "conf.py": "password = 'hunter5'\nx = 2\n", "private/a.py": None})
    (shop.root / "link.py").symlink_to(tmp_path / "outside.py")
    diff = shop.git("diff") + "\n--- a/../outside.py\n+++ b/../outside.py\n@@ -1,0 +2 @@\n+y = 1\n"
    replies = [shop.changes(), shop.changes(diff=diff)]
    second = shop.commit()
    shop.git("checkout", "-q", first)
    for reply in *replies, shop.changes(diff=diff), shop.changes(head=second):
        assert "hunter" not in reply
        assert {".env (may hold secrets)", "private/a.py (deleted, excluded)", "conf.py: x"} <= set(listed(reply))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"base": "nope"}, "no branch, tag or commit 'nope'"),
        ({"base": "--output=x"}, "is not a revision"),
        ({"head": "a\0b"}, "is not a revision"),
        ({"base": "HEAD", "diff": "x"}, "cannot be combined"),
        ({"diff": "hello"}, "does not parse"),
    ],
)
def test_bad_arguments(shop, arguments, error):
    with pytest.raises(DaypackError, match=error):
        shop.changes(**arguments)


def test_a_shallow_clone_and_no_git(shop, make_project, tmp_path):
    shop.git("branch", "other")
    shop.write({"price.py": EDITED}).commit()
    shop.git("clone", "-q", "--depth=1", "--no-single-branch", shop.root.as_uri(), str(tmp_path / "clone"))
    clone = make_project(git=False, root=tmp_path / "clone")
    with pytest.raises(DaypackError, match=r"no merge base.*--unshallow"):
        clone.changes(base="origin/other")
    with pytest.raises(DaypackError, match=r"lacks the parent.*--unshallow"):
        flagged(clone, "context", {"pre_fix": "HEAD"})
    assert recent_commits(clone.root) == []
    clone.git("fetch", "-q", "--unshallow")
    assert [commit.paths for commit in recent_commits(clone.root)] == [("price.py",)]
    plain = make_project(SHOP, git=False)
    with pytest.raises(DaypackError, match="not in a git work tree"):
        plain.changes()
    assert body(plain.changes(diff=shop.git("show"))) == PACK


def test_a_huge_change_is_counted_and_path_gets_the_rest(shop, monkeypatch):
    monkeypatch.setattr("daypack.indexer.index.WORK_SECONDS", 180)  # so that a busy machine changes no reply
    diff = "".join(f"--- /dev/null\n+++ b/p{n // 10}/m{n}.py\n@@ -0,0 +1 @@\n+f{n} = ()\n" for n in range(5000))
    for budget in 100, 3000:
        reply = shop.session.call("detect_changes", diff=diff, budget=budget)
        left = int(re.search(r"not shown: (\d+) changed files", reply.text)[1])
        assert reply.tokens <= budget and left + reply.text.count(".py (new)") == 5000
    assert listed(shop.changes(diff=diff, path="p499/m4999.py"))[0] == "p499/m4999.py (new): f4999"
    assert len(flagged(shop, "detect_changes", {"tests_only": True}, diff=diff).split()) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_new_file_whose_name_is_not_utf8_is_named(shop):
    (shop.root / os.fsdecode(b"caf\xe9.py")).write_text("x = 1\n")
    assert "'caf\\udce9.py' (new, not read: its name is not UTF-8 text)" in shop.changes()
