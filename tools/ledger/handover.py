"""`context` in mode handover: where the work stands, from the plan files and from git. Either may be absent."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...indexer.git import git, locate
from ...indexer.revisions.revision import find_commit
from ...indexer.text.globs import covers, normalize
from ...indexer.text.roles import role_of
from ...indexer.text.secrets import mask
from ..changes import changed_files
from ..changes.report import summary
from ..changes.sides import compare_commit
from ..changes.symbols import read_files
from ..packing.pack import Draft, Form, Item, Shown, echo, plural
from ..request import Request
from .model import Task
from .rules import with_rules
from .sources import read_plans
from .task import describe_cycle, warnings
from .work import Work, work_of

_MOST_ITEMS = 600  # of one list; no budget holds more
_COMMITS, _COMMITS_BY_SYMBOL = 5, 3
_COMMITS_SEARCHED = 2000  # for those that match a glob
_FILES_OF_A_COMMIT, _NAMES = 5, 8
_WIDTH = 300  # a task's own pack has its text in full
_IN_PROGRESS, _BLOCKED, _READY, _UNKNOWN = "in progress", "blocked", "ready next", "status unknown"
_URGENCY = ("critical", "urgent", "highest", "high", "medium", "normal", "low", "lowest")


class Entry(NamedTuple):
    wordings: list[str]  # the shortest first
    path: str = ""  # the file that it is about


def handover(request: Request) -> Draft:
    plans, _, problems = read_plans(request)
    work, root = work_of(plans), request.view.root
    tasks = [task for task in work.tasks if _concerns(request, task)]
    groups = _group(work, tasks)
    lists = {name: (len(group), [_task_entry(work, task) for task in group[:_MOST_ITEMS]]) for name, group in groups}
    head = list(warnings(work, problems))
    if locate(root):
        uncommitted = [Entry([summary(file, 0), summary(file, _NAMES)], file.path) for file in changed_files(request)]
        commits = list(_commits(request))
        head.append(f"{_branch(root)}; {plural(len(uncommitted), 'uncommitted file')}{request.where}")
        lists |= {"uncommitted": (len(uncommitted), uncommitted), "recent commits": (len(commits), commits)}
    else:
        head.append("no git history")
    counts = Counter(task.status.partition(":")[0] for task in tasks)
    tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    head.append(f"tasks{request.where}: {tally}" if tasks else f"no tasks in a plan file{request.where}")
    if cycle := work.cycle_among(task for task in tasks if task in work.waiting):
        head.append(describe_cycle(work, cycle))
    # The lists take turns, so that a long one leaves room for the others.
    items = [
        Item([Form(text, 1 / (place + 1 + 2 * rank)) for rank, text in enumerate(texts)], f"\n{name}:", path)
        for name, (_, entries) in lists.items()
        for place, (texts, path) in enumerate(entries[:_MOST_ITEMS])
    ]

    def ending(shown: Shown) -> list[str]:
        seen = Counter(item.heading for item in shown)
        left = [f"{n} {name}" for name, (count, _) in lists.items() if (n := count - seen[f"\n{name}:"])]
        return [f"… left out: {', '.join(left)}; raise the budget or give a path" if left else ""]

    return with_rules(request, Draft("\n".join(head), items, ending, complete=not problems))


def _concerns(request: Request, task: Task) -> bool:
    """Tell whether a task's plan file, or one of the paths that it names, overlaps the call's `path`."""
    named = [normalize(path) for path in task.paths]
    if any(map(request.covers, [task.path, *named])):
        return True
    return any(covers(path, part.text) for path in named for part in request.scope.included)


def _group(work: Work, tasks: Sequence[Task]) -> list[tuple[str, list[Task]]]:
    groups: dict[str, list[Task]] = {name: [] for name in (_IN_PROGRESS, _BLOCKED, _READY, _UNKNOWN)}
    for task in tasks:
        if task.status.startswith("unknown"):
            groups[_UNKNOWN].append(task)
        elif task.status in ("in_progress", "claimed"):
            groups[_IN_PROGRESS].append(task)
        elif task.status in ("planned", "ready", "blocked"):
            held = task.status == "blocked" or task.has_blocker or task in work.waiting
            groups[_BLOCKED if held else _READY].append(task)
    groups[_BLOCKED].sort(key=lambda task: not task.has_blocker)  # the others only wait for their turn
    groups[_READY].sort(key=lambda task: (task.status != "ready", _urgency(task.priority.lower())))
    return list(groups.items())


def _urgency(priority: str) -> float:
    if number := re.search(r"\d{1,6}", priority):
        return int(number[0])
    return _URGENCY.index(priority) / 2 if priority in _URGENCY else float("inf")


def _task_entry(work: Work, task: Task) -> Entry:
    """Describe a task in one line. A task in progress also gets a longer wording with its next action."""
    status = f" [{task.status}]" if task.status.startswith("unknown") else ""
    line = f"{work.label(task)}{status} {echo(task.title, _WIDTH)}".rstrip()
    if task.has_blocker:
        line += f"; blocker: {echo(task.blocker, _WIDTH)}"
    if needs := [f"{work.label(need)} [{need.status}]" for need in work.live_needs(task)]:
        line += f"; waits on {_some(needs)}"
    if task.next_action and task.status in ("in_progress", "claimed"):
        return Entry([line, f"{line}; next: {echo(task.next_action, _WIDTH)}"])
    return Entry([line])


def _branch(root: Path) -> str:
    name = git(root, "symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)).decode(errors="replace").strip()
    if not (commit := find_commit(root, "HEAD")):
        return f"branch {name}, no commits yet"
    if not name:
        return f"detached at {commit[:7]}"
    fields = "--format=%(upstream:short) %(upstream:track,nobracket)"
    upstream, _, track = git(root, "for-each-ref", fields, f"refs/heads/{name}").decode(errors="replace").partition(" ")
    return f"branch {name} ({upstream}: {track.strip()})" if track.strip() else f"branch {name}"


def _commits(request: Request) -> Iterator[Entry]:
    root = request.view.root
    if not find_commit(root, "HEAD"):
        return
    for place, line in enumerate(_latest_commits(request)):
        commit, _, subject = line.partition(" ")
        texts = [f"{commit[:7]} {echo(mask('', subject), 120)}"]
        if place < _COMMITS_BY_SYMBOL and request.view.check_deadline():
            texts.append("\n  ".join([*texts, *_commit_files(request, commit)]))
        yield Entry(texts)


def _latest_commits(request: Request) -> list[str]:
    """Return the id and subject, joined by a space, of each of the latest commits that changed a file in the scope."""
    root, scope = request.view.root, request.scope
    log = ["log", "--first-parent", "--format=%H %s"]
    if len(scope.literal_paths) == len(scope.parts):
        whole_root = [] if (root / ".git").exists() else ["."]
        narrow = [path or "." for path in scope.literal_paths] or whole_root
        return git(root, *log, f"-{_COMMITS}", "HEAD", "--", *narrow).decode(errors="replace").split("\n")[:-1]
    # git reads globs in another way, so it lists each commit's files and they are matched here.
    listing = ["--format=%x01%H %s", "-z", "--name-only", "--no-renames", "--relative", "-m"]
    output = git(root, *log, *listing, f"-{_COMMITS_SEARCHED}", "HEAD", "--").decode(errors="replace")
    commits: list[str] = []
    for entry in output.split("\1")[1:]:
        line, *paths = entry.split("\0")
        if any(scope.covers(path.lstrip("\n")) for path in paths if path):
            commits.append(line)
    return commits[:_COMMITS]


def _commit_files(request: Request, commit: str) -> list[str]:
    try:
        sides = compare_commit(request, commit)
        pairs = [pair for pair in sides.pairs if request.covers(pair.path)]
        pairs.sort(key=lambda pair: role_of(pair.path) != "source")
        files = read_files(request, sides, pairs[:_FILES_OF_A_COMMIT])
    except DaypackError as error:  # a shallow or partial clone
        return [str(error)]
    lines = [summary(file) for file in files]
    if len(pairs) > len(files):
        lines.append(f"… {plural(len(pairs) - len(files), 'more file')}")
    return lines


def _some(names: Sequence[str]) -> str:
    """List the first names, and count the others."""
    listed = ", ".join(names[:_NAMES])
    return f"{listed} and {len(names) - _NAMES} more" if len(names) > _NAMES else listed
