"""`dep:` targets, and the replies that point to them."""

import json
import os
import re
import shutil

import pytest
from daypack.indexer import index
from daypack.indexer.errors import DaypackError
from daypack.indexer.storage import cache
from daypack.indexer.storage.store import writer_lock
from daypack.server.calls import Session

SITE = "env/lib/python3.12/site-packages/"
PYTHON = {
    ".gitignore": "env\n",
    "app.py": "import kettle\nfrom kettle import Kettle\n\n"
    "def tea(k: Kettle):\n    kettle.fill(len(k.name))\n    k.boil()\n",
    "env/pyvenv.cfg": "home = /usr/bin\n",
    SITE + "kettle/__init__.py": "from ._core import Kettle, fill\n",
    SITE + "kettle/_core.py": """
        class Vessel:
            def boil(self):
                return "kettle/_core.py:1 is hot"
            def fill(self): ...

        class Kettle(Vessel):
            password = "hunter2-of-the-kettle"

        def fill(litres):
            return litres * 1000
        """,
    SITE + "Py_Kettle-2.1.dist-info/RECORD": "kettle/__init__.py,,\nkettle/_core.py,,\n../../../../notes.py,,\n",
    SITE + "toaster.py": "def toast(): ...\n",
    SITE + "toaster-1.0.dist-info/RECORD": "toaster.py,,\n",
}
needs_links = pytest.mark.skipif(os.name == "nt", reason="symbolic links are a POSIX feature")


@pytest.fixture
def kitchen(make_project):
    return make_project(PYTHON)


def followed(project, caller):
    """Return the replies to the targets that `callees` gives for a function's library calls."""
    return "\n".join(map(project.explore, re.findall(r"^dep:.*", project.explore(caller, show="callees"), re.M)))


def test_a_call_leads_to_the_library_s_source_in_one_further_call(kitchen):
    replies = followed(kitchen, "tea")
    assert "return litres * 1000" in replies and "def fill(self)" not in replies
    assert 'Vessel.boil\n    def boil(self):\n        return "kettle/_core.py:1 is hot"' in replies
    assert "Kettle is from a library: dep:py-kettle:kettle.Kettle" in kitchen.explore("Kettle")


def test_results_inherited_members_and_passed_values_lead_on_also_into_another_package(kitchen):
    kitchen.write(
        {
            "cafe.py": """
                import stove
                class Mine(stove.Hob):
                    @stove.Floor()
                    def cook(self):
                        pan = self.light().strip().pan()
                        wash(pan[1])
                        stove.Hob().light().kettle().boil()
                        pan.size().bit_length()
                        self.guest.wave()
                        self.brew().fill()
                def wash(thing):
                    thing.scrub()
                """,
            SITE + "stove-1.dist-info/RECORD": "stove.py,,\n",
            SITE + "stove.py": """
                from kettle import Kettle
                class Floor:
                    def scrub(self): return "floor"
                class Pan:
                    def scrub(self): return "pan"
                    def size(self) -> int: ...
                class Flame:
                    def pan(self) -> Pan: ...
                    def kettle(self) -> Kettle: ...
                class Hob:
                    def light(self) -> Flame: ...
                    def wave(self): ...
                    def brew(self): return self.made[Kettle]
                """,
        }
    )
    assert "strip" not in kitchen.explore("Mine.cook", show="callees")
    kitchen.write({"cafe.py": (kitchen.root / "cafe.py").read_text().replace(".strip()", "")})
    assert kitchen.explore("wash", show="callees").endswith(
        "possibly in libraries:\ndep:stove:stove.Hob.light.pan.scrub"
    )
    assert '"pan"' in followed(kitchen, "wash") and '"floor"' not in followed(kitchen, "wash")
    replies = followed(kitchen, "Mine.cook")
    assert "py-kettle 2.1\ndep:py-kettle:kettle/_core.py:2-3 Vessel.boil" in replies
    assert "Vessel.fill" in replies and "class Floor" in replies
    assert "leads as far as:\ndep:stove:stove.py:6 Pan.size" in replies
    assert "possible (matched by name):\ndep:stove:stove.py:12 Hob.wave" in replies


def test_every_form_of_target_works_and_every_place_in_the_reply_is_one(kitchen):
    for target in "dep:kettle", "dep:Py_Kettle:grep:litres|boil", "dep:py-kettle@2.1:_core.py:9-10":
        reply = kitchen.explore(target)
        places = re.findall(r"^dep:\S+?\.py(?::[\d-]+)?", reply, re.M)
        assert reply.startswith("py-kettle 2.1\n") and places and "toast" not in reply
        assert all("def " in kitchen.explore(place) or "import" in kitchen.explore(place) for place in places)
    both = kitchen.explore(["tea", "dep:toaster:toast", "dep:toaster:toaster.py:99"])
    assert "k.boil()" in both and "def toast" in both and "between 1 and 1" in both


def test_a_package_stays_out_of_the_project_s_answers_and_its_secrets_are_masked(kitchen):
    assert "<masked>" in kitchen.explore("dep:kettle:Kettle") and "hunter2" not in kitchen.explore(
        "dep:kettle:grep:passw"
    )
    assert "litres" not in kitchen.context("kettle fill litres") and kitchen.explore("grep:litres").startswith(
        "No line"
    )


def test_a_frame_in_a_library_points_to_it(kitchen):
    trace = '  File "/srv/.venv/lib/python3.9/site-packages/kettle/_core.py", line 10, in fill\nTypeError: no'
    assert "frames in libraries: dep:py-kettle:kettle/_core.py:10" in kitchen.context(trace)


def test_a_missing_package_names_the_near_ones_and_the_setting_turns_all_off(kitchen):
    assert kitchen.explore("dep:toster") == "toster is not installed, among 2 packages. Near names: toaster"
    kitchen.write({"daypack.toml": "dependencies = false\n"})
    assert "dep:" not in kitchen.explore("tea", show="callees") + kitchen.explore("Kettle")
    with pytest.raises(DaypackError, match="dependencies = false"):
        kitchen.explore("dep:kettle")


def test_projects_share_a_version_s_index_and_each_sees_its_own_files(kitchen, make_project, private_home):
    other = make_project(PYTHON | {SITE + "toaster.py": "def toast(): return 'patched'\n"})
    assert "patched" in other.explore("dep:toaster:toast") and "patched" not in kitchen.explore("dep:toaster:toast")
    assert len(list(private_home.glob("cache/indexes/*/*.db"))) == 3
    shutil.rmtree(kitchen.root / "env")
    assert "not installed" in kitchen.explore("dep:toaster")


def test_a_server_answers_incomplete_while_a_package_is_being_indexed(kitchen, monkeypatch):
    path = cache.package_index_path("python", "py-kettle", "2.1")
    cache.claim(path, kitchen.root)
    with Session(kitchen.root, watch=True) as server:
        server.index()
        with writer_lock(path, lambda: True), monkeypatch.context() as hurried:
            hurried.setattr(index, "WAIT_SECONDS", 0.5)
            reply = server.call("explore", target="dep:kettle:fill")
        assert reply.text.startswith("incomplete") and not reply.complete
        assert "litres * 1000" in server.call("explore", target="dep:kettle:fill").text


def test_a_small_budget_holds_with_the_prefixes(kitchen):
    kitchen.write({f"{SITE}kettle/part{n}.py": "def pour(): ...\n" for n in range(40)})
    reply = kitchen.session.call("explore", target="dep:kettle:grep:pour", budget=200)
    assert reply.tokens <= 200 and "dep:py-kettle:kettle/part0.py:1" in reply.text and "more: offset=" in reply.text


@needs_links
def test_node_with_pnpm_s_links_and_type_declarations(make_project):
    store = "web/node_modules/.pnpm/tiny@1.4.0/node_modules/tiny"
    project = make_project(
        {
            ".gitignore": "node_modules\n",
            "web/package.json": "{}",
            "web/app.ts": "import make, { clamp } from 'tiny'\nexport function go() { return clamp(make()) }\n",
            store + "/package.json": json.dumps({"name": "tiny", "version": "1.4.0", "main": "./dist"}),
            store + "/.gitignore": "dist\n",
            store + "/dist/index.js": "export function clamp(n) { return Math.min(n, 9) }\n"
            "export default function create() { return 42 }\n",
            "web/serve.js": "const { listen } = require('hub/net')\n"
            "function serve() { listen((line) => line.hangUp()).then((hub) => hub.stop()) }\n"
            "const hub = listen()\nhub.on('hub.closed', () => {\n  hub()\n})\n",
            "web/node_modules/hub/package.json": json.dumps({"exports": {"./net": {"require": "./out/n.cjs"}}}),
            "web/node_modules/hub/listen.js": "function listen() { return 'private' }\n",
            "web/node_modules/hub/out/n.cjs": "class Hub { stop() { return 'stopped' } }\n"
            "class Line { hangUp() { return 'line' } }\nclass Phone { hangUp() { return 'phone' } }\n"
            "async function listen(onLine) { return new Hub() }\nmodule.exports = { listen }\n",
            "web/node_modules/@types/tiny/package.json": '{"version": "1.0.0"}',
            "web/node_modules/@types/tiny/index.d.ts": "export interface Limits { most: number }\n",
        }
    )
    (project.root / "web/node_modules/tiny").symlink_to(".pnpm/tiny@1.4.0/node_modules/tiny")
    replies = followed(project, "go")
    assert "Math.min(n, 9)" in replies and "return 42" in replies
    replies = followed(project, "serve")
    assert "'stopped'" in replies and "'line'" in replies and "'private'" not in replies and "'phone'" not in replies
    assert project.explore("web/serve.js:4", show="callees").endswith("dep:hub:net.listen.on\ndep:hub:net.listen")
    assert "dep:@types/tiny:index.d.ts:1 Limits" in project.explore("dep:tiny:Limits")


def test_go_s_module_cache_and_cargo_s_registry(make_project, tmp_path, monkeypatch):
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "caches/go"))
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "caches/cargo"))
    caches = {
        "go/example.com/!acme/fork@v1.3.0/wire/wire.go": 'package wire\nfunc Dial() string { return "forked" }\n',
        "go/example.com/!acme/fork@v1.3.0/dial.go": 'package net\nfunc Dial() string { return "top" }\n',
        "cargo/registry/src/index-1f/tiny-hex-0.4.0/src/lib.rs": "pub fn encode() -> u8 { 4 }\n",
        "go/example.com/!acme/fork@v1.3.0/wire/w_zos.go": 'package wire\nfunc Dial() string { return "zos" }\n',
        "cargo/registry/src/index-1f/md-5-1.0.0/Cargo.toml": '[lib]\nname = "md5"\npath = "md5.rs"\n',
        "cargo/registry/src/index-1f/md-5-1.0.0/md5.rs": "pub use digest::*;\n",
        "cargo/registry/src/index-1f/digest-1.0.0/src/lib.rs": "pub struct Builder; pub struct Sum;\n"
        "impl Builder {\n pub fn new() -> Result<Self, ()> {}\n pub fn build(self) -> Option<Sum> {}\n"
        " pub fn hex(&self) { 1 }\n}\nimpl Sum {\n pub fn hex(&self) { 16 }\n}\n",
        "cargo/registry/src/index-1f/tiny-hex-0.5.0/src/lib.rs": "pub fn encode() -> u8 { 5 }\n",
    }
    make_project(caches, git=False, root=tmp_path / "caches")
    project = make_project(
        {
            "go.mod": "module app\nrequire (\n\texample.com/net v1.0.0 // indirect\n)\n"
            "replace example.com/net => example.com/Acme/fork v1.3.0\n",
            "main.go": 'package main\nimport "example.com/net/wire"\nfunc run() { wire.Dial() }\n',
            "Cargo.toml": '[package]\nname = "app"\n',
            "Cargo.lock": '[[package]]\nname = "app"\ndependencies = ["tiny-hex 0.4.0"]\n'
            + "".join(
                f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "registry+index"\n'
                for name, version in [
                    ("digest", "1.0.0"),
                    ("md-5", "1.0.0"),
                    ("tiny-hex", "0.4.0"),
                    ("tiny-hex", "0.5.0"),
                ]
            ),
            "src/main.rs": "fn start() { tiny_hex::encode(); }\n"
            "fn sum() { md5::Builder::new().unwrap().build().map(|sum| sum.hex()); }\n",
        }
    )
    assert '"forked"' in followed(project, "run") and '"top"' in project.explore("dep:net:Dial")
    assert "{ 4 }" in followed(project, "start")
    assert "{ 16 }" in followed(project, "sum") and "unwrap" not in project.explore("sum", show="callees")


@needs_links
def test_no_manifest_or_link_leads_out_of_the_project(make_project, tmp_path, monkeypatch):
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    private = {"package.json": '{"version": "1"}', "plan.py": "def private_plan(): ...\n", "__init__.py": ""}
    outside = make_project(private, git=False, root=tmp_path / "outside@v1").root
    project = make_project(
        {
            ".gitignore": "env\nnode_modules\nhidden\n",
            "go.mod": f"module app\nrequire a.io/x v1\nrequire a.io/y v1\nrequire ../outside v1\n"
            f"replace a.io/x => {outside}\nreplace a.io/y => ../outside v1\n",
            "env/pyvenv.cfg": "",
            SITE + "linked-1.dist-info/RECORD": f"linked/__init__.py,,\n{outside}/plan.py,,\n",
            "node_modules/real/package.json": "{}",
            **{f"hidden/{name}": text for name, text in private.items()},
        }
    )
    for link, target in {SITE + "linked": outside, "node_modules/out": outside, "node_modules/in": "../hidden"}.items():
        (project.root / link).symlink_to(target)
    (project.root / "node_modules/real/lib").symlink_to(outside)
    assert re.findall(r"dep:(\S+)", project.explore("dep:")) == ["linked", "real"]
    for name in "linked", "real", "out", "in", "a.io/x", "a.io/y", "../outside":
        assert "def private_plan" not in project.explore(f"dep:{name}:grep:private_plan")
