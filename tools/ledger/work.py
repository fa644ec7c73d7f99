"""The tasks of all plan files as one graph: which task an id means, and what each one waits on.

Invariant: no walk recurses, and a question about one task visits only tasks that lead to an unresolved one.
"""

import difflib
import functools
import graphlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ..packing.pack import echo
from .model import Aim, Plan, Task, words_of

MISSING = "missing"  # the status of a dependency that no file lists
_MOST_PLACES = 5  # listed for a name that several tasks have
_MOST_NEAR = 3  # of each kind: by title and by id


class Unresolved(NamedTuple):
    """The dependencies of one task that are not completed."""

    direct: list[Task]
    indirect: list[Task]
    cycle: list[Task]  # one cycle among them, if there is any


class Work:
    """The tasks, rules and aims of all plan files, with the dependencies between the tasks."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self.tasks = [task for plan in plans for task in plan.tasks]
        self.rules = [rule for plan in plans for rule in plan.rules]
        self._aims = {(aim.kind, _aim_key(aim.id)): aim for plan in plans for aim in plan.aims}
        self._by_id: dict[str, list[Task]] = defaultdict(list)
        self._by_file: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for task in self.tasks:
            self._by_id[_fold(task.id)].append(task)
            self._by_file[task.path, task.id].append(task)
        self.duplicates = [_duplicate(same) for same in self._by_file.values() if len(same) > 1]
        self._labels = self._label_shared_ids()
        self._stand_ins: dict[str, Task] = {}  # for the dependencies that mean no task, or more than one
        self.needs = {task: self._direct_needs(task) for task in self.tasks}
        self.waiting = self._find_waiting()

    def label(self, task: Task) -> str:
        """Return the shortest name that `find` takes for this task alone."""
        return self._labels.get(task, task.id)

    def aim(self, kind: str, key: str) -> Aim | None:
        """Return the goal or milestone with this key, if there is one."""
        return self._aims.get((kind, _aim_key(key)))

    def find(self, name: str) -> list[Task]:
        """Return the tasks that a name means: an id, `folder#id`, `file#id`, `path:line` or a whole title."""
        name = name.strip()
        if same_id := self._by_id.get(_fold(name)):
            same_case = [task for task in same_id if task.id == name]
            return same_case or same_id
        where, _, id = name.replace("\\", "/").rpartition("#")
        if in_place := [task for task in self._by_id.get(_fold(id), ()) if f"/{where}/" in f"/{task.path}/"]:
            return in_place
        words = words_of(name)
        return [task for task in self.tasks if task.place == name or (words and words_of(task.title) == words)]

    def choose(self, name: str, found: list[Task]) -> Task:
        """Return the only task that was found, or raise a `DaypackError` that offers names to ask for."""
        if len(found) > 1:
            places = " and ".join(task.place for task in found[:_MOST_PLACES])
            if len(found) > _MOST_PLACES:
                places += f" and {len(found) - _MOST_PLACES} more"
            raise DaypackError(f"Task {echo(name)!r} is at {places}. Ask for one, such as {self.label(found[0])}.")
        if not found:
            offer = ", ".join(map(echo, self._near_labels(name[:200])))
            raise DaypackError(f"There is no task {echo(name)!r}. The nearest: {offer}. Mode handover lists open ones.")
        return found[0]

    def unresolved(self, task: Task) -> Unresolved:
        """Return all that a task still waits on, the nearest first."""
        reached, seen = [task], {task}
        for current in reached:  # the list grows as it is walked
            fresh = [need for need in self.live_needs(current) if need not in seen]
            seen.update(fresh)
            reached += fresh
        direct = set(self.needs[task])
        open_needs = [need for need in reached[1:] if need.status != "completed"]
        return Unresolved(
            direct=[need for need in open_needs if need in direct],
            indirect=[need for need in open_needs if need not in direct],
            cycle=self.cycle_among(reached),
        )

    def cycle_among(self, tasks: Iterable[Task]) -> list[Task]:
        """Return one cycle of unresolved dependencies, with its first task again at its end, or an empty list."""
        try:
            graphlib.TopologicalSorter({task: self.live_needs(task) for task in tasks}).prepare()
        except graphlib.CycleError as error:
            _, cycle = error.args
            return list(reversed(cycle))
        return []

    def live_needs(self, task: Task) -> list[Task]:
        """Return the direct dependencies that are unresolved or lead to one that is."""
        return [need for need in self.needs.get(task, ()) if need.status != "completed" or need in self.waiting]

    def _near_labels(self, name: str) -> list[str]:
        """Return the labels of the tasks whose titles have all the words of a name, then those spelled like it."""
        words = set(words_of(name))
        by_title = [self.label(task) for task in self.tasks if words and words <= set(words_of(task.title))]
        labels = {_fold(self.label(task)): self.label(task) for task in self.tasks}
        # With no match by title, the nearest ids are offered however far they are.
        by_id = difflib.get_close_matches(_fold(name), labels, n=_MOST_NEAR, cutoff=0.6 if by_title else 0)
        return list(dict.fromkeys([*by_title[:_MOST_NEAR], *(labels[key] for key in by_id)]))

    def _direct_needs(self, task: Task) -> list[Task]:
        ids = [*task.needs, *(id for id in task.may_need if _fold(id) in self._by_id)]
        return list(dict.fromkeys(self._dependency(task, id) for id in ids))

    def _dependency(self, task: Task, id: str) -> Task:
        """Return the task that an id means. Each checklist may count from T001 again, so its own file comes first."""
        same = self._by_file.get((task.path, id)) or self._by_id.get(_fold(id), [])
        if len(same) == 1:
            return same[0]
        stand_in = Task(id, task.path, task.line, title="", status="ambiguous id" if same else MISSING)
        return self._stand_ins.setdefault(id, stand_in)

    def _find_waiting(self) -> set[Task]:
        """Return the tasks with an unresolved dependency, however indirect."""
        dependants: dict[Task, list[Task]] = defaultdict(list)
        for task, needs in self.needs.items():
            for need in needs:
                dependants[need].append(task)
        waiting: set[Task] = set()
        pending = [need for need in dependants if need.status != "completed"]
        while pending:
            fresh = [task for task in dependants.get(pending.pop(), ()) if task not in waiting]
            waiting.update(fresh)
            pending += fresh
        return waiting

    def _label_shared_ids(self) -> dict[Task, str]:
        """Return a label for each task that shares its id: by its folder, else by its file, else its place."""
        labels: dict[Task, str] = {}
        for same in self._by_id.values():
            if len(same) > 1:
                parts = Counter(part for task in same for part in set(task.path.split("/")))
                for task in same:
                    folder, file = posixpath.split(task.path)
                    where = next((name for name in (posixpath.basename(folder), file) if parts[name] == 1), "")
                    labels[task] = f"{where}#{task.id}" if where else task.place
        return labels


@functools.lru_cache(maxsize=4)
def work_of(plans: tuple[Plan, ...]) -> Work:
    """Return the graph of some plans. It is built again only when one of their files has changed."""
    return Work(plans)


def _aim_key(reference: str) -> str:
    """Return the id that a reference to an aim ends with: `g1` for both `goal#g1` and `GOALS.md#g1`."""
    _, _, id = reference.rpartition("#")
    return _fold(id)


def _fold(id: str) -> str:
    return id.casefold().removeprefix("#")


def _duplicate(same: list[Task]) -> str:
    return f"duplicate id {echo(same[0].id)} at {same[0].place} and {same[1].place}"
