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
from .task import describe_cycle, warning_lines
from .work import Work, work_of

_MOST_ITEMS = 600  # of one list; no budget holds more
_COMMITS, _COMMITS_BY_SYMBOL = 5, 3
_COMMITS_SEARCHED = 2000  # for those that match a glob
_FILES_OF_A_COMMIT, _NAMES = 5, 8
_WIDTH = 300  # a task's own pack has its text in full
_IN_PROGRESS, _BLOCKED, _READY, _UNKNOWN = "in progress", "blocked", "ready next", "status unknown"
_URGENCY = ("critical", "urgent", "highest", "high", "medium", "normal", "low", "lowest")


class Entry(NamedTuple):
    """One task, file or commit in a list."""

    wordings: list[str]  # the shortest first
    path: str = ""  # the file that it is about


class _List(NamedTuple):
    """One list of the reply."""

    name: str
    length: int
    entries: list[Entry]  # of a very long list, only the first

    @property
    def heading(self) -> str:
        """The line above its entries."""
        return f"\n{self.name}:"


def handover(request: Request) -> Draft:
    """Return the draft of the open tasks, the uncommitted changes and the latest commits."""
    read = read_plans(request)
    work = work_of(read.plans)
    tasks = [task for task in work.tasks if _concerns(request, task)]
    lists = [
        _List(name, len(group), [_task_entry(work, task) for task in group[:_MOST_ITEMS]])
        for name, group in _group(work, tasks).items()
    ]
    git_line, git_lists = _state_of_git(request)
    lists += git_lists
    head = [*warning_lines(work, read.problems), git_line, _count_by_status(request, tasks)]
    if cycle := work.cycle_among(task for task in tasks if task in work.waiting):
        head.append(describe_cycle(work, cycle))
    items = [item for each in lists for item in _items(each)]
    draft = Draft("\n".join(head), items, lambda shown: [_left_out(lists, shown)], complete=not read.problems)
    return with_rules(request, draft)


def _state_of_git(request: Request) -> tuple[str, list[_List]]:
    """Return a line on the branch, and the lists of uncommitted files and recent commits."""
    root = request.view.root
    if not locate(root):
        return "no git history", []
    files = [Entry([summary(file, 0), summary(file, _NAMES)], file.path) for file in changed_files(request)]
    commits = list(_commits(request))
    line = f"{_branch(root)}; {plural(len(files), 'uncommitted file')}{request.where}"
    return line, [_List("uncommitted", len(files), files), _List("recent commits", len(commits), commits)]


def _count_by_status(request: Request, tasks: Sequence[Task]) -> str:
    if not tasks:
        return f"no tasks in a plan file{request.where}"
    counts = Counter("unknown" if task.status.startswith("unknown") else task.status for task in tasks)
    return f"tasks{request.where}: " + ", ".join(f"{count} {status}" for status, count in counts.most_common())


def _items(listed: _List) -> Iterator[Item]:
    """Yield an item for each entry. Values fall with the position, so a long list leaves room for the others."""
    for position, entry in enumerate(listed.entries[:_MOST_ITEMS], start=1):
        forms = [Form(text, 1 / (position + 2 * detail)) for detail, text in enumerate(entry.wordings)]
        yield Item(forms, listed.heading, entry.path)


def _left_out(lists: Sequence[_List], shown: Shown) -> str:
    """Return a line that counts the entries of each list that are not shown, or "" if all are."""
    shown_under = Counter(item.heading for item in shown)
    counts = [f"{missing} {each.name}" for each in lists if (missing := each.length - shown_under[each.heading])]
    return f"… left out: {', '.join(counts)}; raise the budget or give a path" if counts else ""


def _concerns(request: Request, task: Task) -> bool:
    """Tell whether a task's plan file, or one of the paths that it names, overlaps the call's `path`."""
    named = [normalize(path) for path in task.paths]
    if any(map(request.covers, [task.path, *named])):
        return True
    return any(covers(path, part.text) for path in named for part in request.scope.included)


def _group(work: Work, tasks: Sequence[Task]) -> dict[str, list[Task]]:
    """Return the open tasks under the names of their lists, each list in its order."""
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
    return groups


def _urgency(priority: str) -> float:
    """Return the rank of a priority such as `p1` or `high`. The lowest rank is the most urgent."""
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
    """Describe the branch, with how far it is from its upstream."""
    name = git(root, "symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)).decode(errors="replace").strip()
    if not (commit := find_commit(root, "HEAD")):
        return f"branch {name}, no commits yet"
    if not name:
        return f"detached at {commit[:7]}"
    fields = "--format=%(upstream:short) %(upstream:track,nobracket)"
    upstream, _, track = git(root, "for-each-ref", fields, f"refs/heads/{name}").decode(errors="replace").partition(" ")
    return f"branch {name} ({upstream}: {track.strip()})" if track.strip() else f"branch {name}"


def _commits(request: Request) -> Iterator[Entry]:
    """Yield the latest commits. The first few also get a longer wording with their changed definitions."""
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
    """Return a line for each of the first files that a commit changed, source files first."""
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
