"""The readers of manifests and lock files, on damaged ones."""

from daypack.indexer.dependencies.installed import Installed
from hypothesis import given
from hypothesis import strategies as st

RECORD = "env/lib/python3.12/site-packages/kettle-2.1.dist-info/RECORD"
MANIFESTS = {
    RECORD: "kettle/__init__.py,,\nkettle/_core.py,,\n",
    "node_modules/hub/package.json": '{"version": "1", "main": "./a", "exports": {"./net": {"require": "./n.js"}}}',
    "go.mod": "module app\nrequire (\n\ta.test/net v1.0.0\n)\nreplace a.test/net => a.test/Fork v1.3.0\n",
    "Cargo.lock": '[[package]]\nname = "md-5"\nversion = "1.0.0"\nsource = "registry+index"\n',
    "vendor/md-5/Cargo.toml": '[lib]\nname = "md5"\npath = "md5.rs"\n',
    "vendor/composer/installed.json": '{"packages": [{"name": "a/b", "version": "1", "autoload": {"psr-4": {}}}]}',
}
OTHER_FILES = {
    "env/pyvenv.cfg": "",
    "env/lib/python3.12/site-packages/kettle/__init__.py": "",
    "vendor/a.test/net/net.go": "",
    "vendor/a/b/B.php": "",
}
NOISE = ["", "..", "../" * 6, "/", '"', ",", "\n", "\0", "[", "{", "null", "[]", "\\ud800", "é", "x" * 300]


def test_fuzz_a_damaged_manifest_costs_at_most_its_own_package(make_project):
    project = make_project(MANIFESTS | OTHER_FILES, git=False)
    assert len(Installed(project.root, MANIFESTS).all()) == 5

    @given(st.sampled_from(list(MANIFESTS)), st.lists(st.sampled_from(NOISE), max_size=3), st.data())
    def check(path, noise, data):
        text = MANIFESTS[path]
        start = data.draw(st.sampled_from(range(len(text))))
        damaged = text[:start] + "".join(noise) + text[start + data.draw(st.integers(0, 12)) :]
        project.write(MANIFESTS | {path: damaged.encode()})
        installed = Installed(project.root, MANIFESTS)
        assert len(installed.all()) >= 4
        for package in installed.all():
            assert package.folder.is_relative_to(project.root) and ".." not in "/".join(package.parts).split("/")
            assert package in installed.named(installed.label(package))

    check()
