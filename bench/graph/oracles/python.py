"""Where jedi says that each Python call goes. Libraries are those of the active virtual environment."""

import ast
import importlib
import importlib.machinery
import sys
import tokenize
from pathlib import Path
from typing import Any


def import_roots(files: list[Path]) -> list[str]:
    """The folders above the top packages, which must win over an installed copy of the same project."""
    packages = {file.parent for file in files if file.name == "__init__.py"}
    roots = {package.parent for package in packages if packages.isdisjoint(package.parents)}
    return [str(root) for root in sorted(roots, key=lambda root: (len(root.parts), root))]


def verdict(written: str, definitions: list[Any], root: Path) -> tuple[str, str]:
    """Overloads agree and so give one answer; a receiver of several types gives none."""
    answers: set[tuple[str, str]] = set()
    for definition in definitions:
        path: Path | None = definition.module_path
        if path is None or not path.is_relative_to(root) or "site-packages" in path.relative_to(root).parts:
            # jedi takes an enum's class method for an instance of the built-in `classmethod`.
            answers.add((written, "?" if definition.type == "instance" else "-"))
        elif definition.type in ("function", "class") and path.suffix == ".py":
            answers.add((definition.name, path.relative_to(root).as_posix()))
        else:
            answers.add((written, "?"))
    return answers.pop() if len(answers) == 1 else (written, "?")


def main() -> None:
    jedi = importlib.import_module("jedi")  # It has no type annotations.
    root = Path.cwd()
    files = [root / line.rstrip("\n") for line in sys.stdin]
    search = [*import_roots(files), str(root), *jedi.get_default_environment().get_sys_path()]
    project = jedi.Project(root, sys_path=search, smart_sys_path=False)
    # jedi offers a submodule's last name to every finder in turn, and would take `package._io` for the built-in `_io`.
    sys.meta_path.insert(0, importlib.machinery.PathFinder)
    environment = jedi.InterpreterEnvironment()
    print("jedi", jedi.__version__)
    for file in files:
        try:
            with tokenize.open(file) as stream:
                source = stream.read()
            tree = ast.parse(source)
        except (SyntaxError, ValueError):
            continue  # The report counts the files in which no call was seen.
        lines = source.split("\n")
        script = jedi.Script(source, path=file, project=project, environment=environment)
        for callee in (node.func for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if isinstance(callee, ast.Name | ast.Attribute) and callee.end_lineno:
                written = callee.id if isinstance(callee, ast.Name) else callee.attr
                # ast counts bytes and jedi characters.
                column = len(lines[callee.end_lineno - 1].encode()[: callee.end_col_offset].decode())
                definitions = script.goto(callee.end_lineno, column, follow_imports=True)
                print(
                    file.relative_to(root).as_posix(), callee.end_lineno, *verdict(written, definitions, root), sep="\t"
                )


if __name__ == "__main__":
    main()
