"""`daypack bench fuzz`: make random calls of all tools while files are half saved, and count the internal errors.

A refusal that names its cause is no failure. Any other exception is one, and so is a reply over its budget.
"""

import random
import re
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..indexer.errors import DaypackError, one_line
from ..indexer.git import git, split_paths
from ..server.calls import Session
from ..server.schema import MODES, SHOWS
from ..tools.packing.tokens import count_tokens
from .options import FILE, only_option, repos_option, work_option
from .paths import has_code_extension
from .work_trees import clone_option, work_trees

_CALLS_FOR_EACH_EDIT = 40
_FILES_IN_EACH_EDIT = 3
_LARGEST_FILE = 100_000  # bytes
_OTHER_TEXT = (".html", ".json", ".yml", ".yaml", ".toml", ".sql", ".md", ".hbs", ".graphql", ".xml")
_BUDGETS = (100, 130, 500, 3000, 3000, 10_000)


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]


class Excerpt(NamedTuple):
    """A random line of a file, from which a call takes its arguments."""

    path: str
    number: int
    line: str
    words: list[str]  # its identifiers; never empty


@click.command()
@click.argument("tasks", type=FILE, nargs=-1)
@clone_option
@repos_option
@work_option
@only_option
@click.option("--calls", type=click.IntRange(1), default=320, help="Calls in each repository. Default: 320.")
@click.option("--seed", type=int, default=0, help="Chooses the edits and the calls. Default: 0.")
def fuzz(
    tasks: Sequence[Path], clones: Sequence[Path], repos: Path, work: Path, only: str, calls: int, seed: int
) -> None:
    """Look for internal errors with random calls and half-saved files."""
    counts: Counter[str] = Counter()
    for repo, root in work_trees(tasks, clones, repos, work, only):
        counts += fuzz_checkout(root, calls, random.Random(f"{seed} {repo}"))
        click.echo(f"{counts.total()} calls so far", err=True)
    if not counts:
        raise DaypackError("There is no repository to ask about. Give a task file or --clone, or change --only.")
    click.echo(
        f"{counts.total()} calls: {counts['answered']} answered, {counts['refused']} refused, {counts['failed']} failed"
    )
    if counts["failed"]:
        raise SystemExit(1)


def fuzz_checkout(root: Path, calls: int, chance: random.Random) -> Counter[str]:
    """Count the calls that were answered, were refused and failed, and print each failure. All edits are undone."""
    tracked = split_paths(git(root, "ls-files", "-z"))
    texts = [path for path in tracked if has_code_extension(path) or path.endswith(_OTHER_TEXT)]
    paths = [path for path in texts if _is_small_file(root / path)]
    counts: Counter[str] = Counter()
    with Session(root) as session:
        while paths and counts.total() < calls:
            edited = chance.sample(paths, min(_FILES_IN_EACH_EDIT, len(paths)))
            with _half_saved([root / path for path in edited], chance):
                for _ in range(min(_CALLS_FOR_EACH_EDIT, calls - counts.total())):
                    path = chance.choice(chance.choice([edited, paths]))
                    call = _random_call(root, _random_excerpt(root, path, chance), chance)
                    counts[_outcome(session, call, edited)] += 1
    return counts


def _is_small_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink() and file.stat().st_size <= _LARGEST_FILE


@contextmanager
def _half_saved(files: Sequence[Path], chance: random.Random) -> Generator[None]:
    """Damage the files as an editor or a merge does, for the time of the block."""
    originals = {file: file.read_bytes() for file in files}
    try:
        for file, data in originals.items():
            start, end = sorted(chance.randint(0, len(data)) for _ in range(2))
            before, middle, after = data[:start], data[start:end], data[end:]
            conflict = b"\n<<<<<<< HEAD\n%s\n=======\n>>>>>>> other\n" % middle
            unclosed = chance.choice([b"(", b"{", b'"', b"/*", b"`", b"<"])
            versions = [before, before + middle, before + after, middle + after, b""]
            versions += [
                before + conflict + after,
                before + unclosed + middle + after,
                before + middle + middle + after,
            ]
            file.write_bytes(chance.choice(versions))
        yield
    finally:
        for file, data in originals.items():
            file.write_bytes(data)


def _random_excerpt(root: Path, path: str, chance: random.Random) -> Excerpt:
    lines = (root / path).read_bytes().decode(errors="replace").split("\n")
    number = chance.choice([1, len(lines), *chance.choices(range(1, len(lines) + 1), k=8)])
    line = lines[number - 1].strip()[:200]
    return Excerpt(path, number, line, re.findall(r"[^\W\d]\w{2,}", line) or [Path(path).stem])


def _random_call(root: Path, excerpt: Excerpt, chance: random.Random) -> Call:
    (tool,) = chance.choices(["explore", "context", "detect_changes"], weights=[14, 5, 1])
    folder = Path(excerpt.path).parent.as_posix()
    arguments: dict[str, Any] = {"budget": chance.choice(_BUDGETS)}
    if chance.random() < 0.25:
        arguments["path"] = chance.choice(
            [folder, excerpt.path, f"{folder}/*", f"{folder}x", f"{folder},{excerpt.path}"]
        )
    if tool == "explore":
        targets = [_random_target(excerpt, chance) for _ in range(chance.choice([1, 1, 1, 3]))]
        arguments["target"] = targets if len(targets) > 1 else targets[0]
        arguments |= {"show": chance.choice(SHOWS), "offset": chance.choice([0, 0, 0, 0, 2, 500])}
    elif tool == "context":
        frame = f'File "{excerpt.path}", line {excerpt.number}, in {excerpt.words[0]}'
        queries = [excerpt.line, f"How does {' '.join(excerpt.words)} work?", excerpt.words[-1], frame]
        arguments |= {"query": chance.choice(queries), "mode": chance.choice([*MODES, *[""] * 2 * len(MODES)])}
    elif chance.random() < 0.3:
        arguments["diff"] = git(root, "diff-index", "-p", "HEAD").decode(errors="replace")
    return Call(tool, arguments)


def _random_target(excerpt: Excerpt, chance: random.Random) -> str:
    path, number, line, words = excerpt
    word, other = chance.choices(words, k=2)
    places = [path, f"{path}:{number}", f"{path}:{number}", f"{path}:{number}-{number + 30}", f"{path}:{word}"]
    names = [word, max(words, key=len), f"{word}.{other}", f"{path}:{number} -> {word}"]
    searches = [f"text:{line}", f"grep:{line}", f"grep:{word}|{other}\\(", f"route:/{word}", f"dep:{word}"]
    return chance.choice(chance.choice([places, places, names, names, searches]))


def _outcome(session: Session, call: Call, edited: Sequence[str]) -> str:
    try:
        reply = session.call(call.tool, **call.arguments)
        failure = "The reply is over its budget." if count_tokens(reply.text) > call.arguments["budget"] else ""
    except DaypackError:
        return "refused"
    except Exception as error:  # noqa: BLE001 - finding these is the purpose
        failure = one_line(error)
    if failure:
        click.echo(f"{failure}\n  {call.tool} {str(call.arguments)[:400]}\n  half saved: {', '.join(edited)}")
    return "failed" if failure else "answered"
