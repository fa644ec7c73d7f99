"""docs/changes.md is true: its pack is a real one, and its recipes run the right tests and no others."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support.projects import CHECKOUT, DAYPACK

MANUAL = (CHECKOUT / "docs" / "changes.md").read_text(encoding="utf-8")

# For each runner, a project in which an edit of the first file makes one test fail with "HIT".
PROJECTS = {
    "pytest": {
        "my shop/price.py": "def total():\n    return 1\n",
        "my shop/test_price.py": "from price import total\n\ndef test_total():\n    assert total() == 1, 'HIT'\n",
        "test_other.py": "def test_other():\n    assert False, 'STRAY'\n",
    },
    "vitest": {
        "my shop/price.ts": "export function total() {\n  return 1\n}\n",
        "my shop/price.test.ts": "import { expect, it } from 'vitest'\nimport { total } from './price'\n"
        "it('HIT', () => expect(total()).toBe(1))\n",
        "other.test.ts": "throw new Error('STRAY')\n",
    },
    "go": {
        "price.go": "package shop\n\nfunc total() int {\n\treturn 1\n}\n",
        "price_test.go": 'package shop\n\nimport "testing"\n\n'
        'func TestTotal(t *testing.T) {\n\tif total() != 1 {\n\t\tt.Fatal("HIT")\n\t}\n}\n',
        "other/other_test.go": 'package other\n\nfunc init() { panic("STRAY") }\n',
        "go.mod": "module shop\n",
    },
}


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_recipe_runs_the_affected_tests_only(make_project, runner):
    search = os.pathsep.join([os.path.dirname(DAYPACK[0]), os.environ["PATH"]])
    program = shutil.which(runner, path=search)
    if not program or not shutil.which("bash"):
        pytest.skip(f"needs {runner} and bash on PATH")
    project = make_project(PROJECTS[runner] | {".gitignore": "node_modules\n"})
    project.commit()
    if runner == "vitest":
        (project.root / "node_modules").symlink_to(Path(program).parents[1])
    recipe = re.search(rf"^# {runner}\ndaypack (.*)", MANUAL, re.M)[1]

    def run():
        command = ["bash", "-c", f"set -o pipefail; {shlex.join(DAYPACK)} {recipe} 2>&1"]
        environment = os.environ | {"PATH": search}
        return subprocess.run(command, cwd=project.root, env=environment, capture_output=True, text=True, timeout=300)

    done = run()
    assert (done.returncode, done.stdout) == (0, "")
    source, text = next(iter(PROJECTS[runner].items()))
    project.write({source: text.replace("1", "2")})
    done = run()
    assert done.returncode != 0 and "HIT" in done.stdout and "STRAY" not in done.stdout


def test_the_example_pack(make_project):
    files = {
        "price.py": "def total(items):\n    amount = sum(items)\n    return amount\n",
        "cart.py": "from price import total\n\n\ndef checkout(items):\n    return total(items)\n",
        "tests/test_flow.py": "from cart import checkout\n\n\ndef test_flow():\n    checkout([])\n",
        "docs/prices.md": "# Prices\n\nCall `total`.\n",
        "package.json": '{"version": "1.0.0"}\n',
    }
    project = make_project(files)
    project.commit()
    project.write({"price.py": files["price.py"].replace("(items):", "(items, tax):")})
    assert f"```\n{project.write({'package.json': files['package.json'].replace('1', '2')}).changes()}\n```" in MANUAL
