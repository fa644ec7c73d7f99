"""The wheel is whole, and works away from the checkout with no network."""

import os
import shutil
import site
import subprocess
import sys
import zipfile

from support.projects import CHECKOUT

PACKAGES = "bench", "indexer", "server", "tools"


def test_the_wheel_holds_every_file_and_answers_with_no_network(make_project, tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for name in PACKAGES:
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    files = {"daypack/" + file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(CHECKOUT / name, source)
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
        wheel.extractall(installed)

    # Every Python process, workers too, ends at its first socket. -S keeps the checkout's own install out of sight.
    (installed / "sitecustomize.py").write_text(
        "import os, sys\nsys.addaudithook(lambda event, _: event.startswith('socket.') and os._exit(9))\n"
    )
    program = "import sitecustomize; from daypack.server.cli import main; main()"
    paths = os.pathsep.join([str(installed), *site.getsitepackages()])
    project = make_project({"cart.go": "package cart\nfunc Total() int { return 1 }\n"})
    done = subprocess.run(
        [sys.executable, "-S", "-P", "-c", program, "context", "Total"],
        cwd=project.root,
        env=os.environ | {"PYTHONPATH": paths, "TIKTOKEN_CACHE_DIR": str(tmp_path / "empty")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("cart.go:2 Total\n"), done.stderr
