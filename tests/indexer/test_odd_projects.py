"""Ordinary projects that are saved, placed or started in an unusual way give the same answers as any other."""

import os

from daypack.indexer.text.decode import decode
from daypack.server.roots import project_at


def test_one_long_line_of_data_does_not_make_source_minified(make_project):
    image = "iVBORw0K" * 5000
    project = make_project(
        {
            "logo.py": f'LOGO = "{image}"\n\ndef draw_logo():\n    return LOGO\n',
            "table.ts": f"const table = [{'255, ' * 8000}]\n\nexport function lookUp() {{}}\n",
            "page.html": f'<h1>Welcome aboard</h1>\n<img src="data:image/png;base64,{image}">\n',
            "bundle.js": "/*\n * A licence\n */\n" + "function squeezed(a){return a+1};" * 1000,
        }
    )
    assert "return LOGO" in project.explore("draw_logo")
    assert "export function lookUp" in project.explore("lookUp")
    assert "page.html" in project.context("welcome aboard")
    assert "bundle.js:" not in project.context("squeezed")


def test_a_folder_that_the_repository_ignores_is_its_own_project(make_project):
    project = make_project({".gitignore": "scratch/\n", "src/kept.py": "", "scratch/try/a.py": "def attempt(): ...\n"})
    project.git("init", "-q")
    project.commit()
    ignored = project.root / "scratch/try"
    assert (project_at(ignored), project_at(project.root / "src")) == (ignored, project.root)
    project.root = ignored
    assert project.cli("explore", "attempt").stdout.startswith("a.py:1")
    assert "is ignored by it" in project.cli("detect-changes").stderr


def test_names_are_utf8_in_any_locale(make_project):
    project = make_project({"größe/価格.py": "def price(): ...\n"})
    project.git("init", "-q")
    project.commit()
    project.write({"größe/価格.py": "def price(tax): ...\n"})
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in ["explore", "price", "--path", "größe"], ["detect-changes"]:
        assert "größe/価格.py" in project.cli(*command, env=ascii_locale).stdout


def test_noise_with_few_control_bytes_is_binary_and_an_old_encoding_is_not():
    tile = (bytes(range(128, 256)) * 2 + b"\x12") * 20
    assert decode(tile) is None
    assert decode("// Сумма заказа\n".encode("cp1251") * 200 + b"sep = '\x01'\n") is not None


def test_an_ignored_file_is_named_as_ignored(make_project, tmp_path):
    project = make_project({".gitignore": "build/\n", "build/made.py": "def made(): ...\n"})
    reply = project.explore("build/made.py:1")
    assert "it is ignored" in reply and "def made" not in reply
    (tmp_path / "outside.py").touch()
    assert "exists" not in project.explore(str(tmp_path / "outside.py")) + project.explore("build/other.py")
