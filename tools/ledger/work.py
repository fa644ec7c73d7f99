"""The tasks of all plan files as one graph: which task an id means, and what each one waits on.

Invariant: no walk recurses, and a question about one task visits only tasks that lead to an unresolved one.
"""

import difflib
import functools
import graphlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ...indexer.errors import DaypackError
from ..packing.pack import echo
from .model import Aim, Plan, Task, words_of

MISSING = "missing"  # the status of a dependency that no file lists


class Work:
    def __init__(self, plans: Sequence[Plan]) -> None:
        self.tasks = [task for plan in plans for task in plan.tasks]
        self.rules = [rule for plan in plans for rule in plan.rules]
        self._aims = {(aim.kind, _fold(aim.id.rpartition("#")[2])): aim for plan in plans for aim in plan.aims}
        self._by_id: dict[str, list[Task]] = defaultdict(list)
        self._by_file: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for task in self.tasks:
            self._by_id[_fold(task.id)].append(task)
            self._by_file[task.path, task.id].append(task)
        self.duplicates = [_duplicate(same) for same in self._by_file.values() if len(same) > 1]
        self._labels = self._label_shared_ids()
        stand_ins: dict[str, Task] = {}
        self.needs: dict[Task, list[Task]] = {}
        for task in self.tasks:
            ids = *task.needs, *(id for id in task.may_need if _fold(id) in self._by_id)
            self.needs[task] = list(dict.fromkeys(self._dependency(task, id, stand_ins) for id in ids))
        self.waiting = self._find_waiting()

    def label(self, task: Task) -> str:
        """The shortest name that `find` takes for this task alone."""
        return self._labels.get(task, task.id)

    def aim(self, kind: str, key: str) -> Aim | None:
        """`goal#g1` and `GOALS.md#g1` both mean `g1`."""
        return self._aims.get((kind, _fold(key.rpartition("#")[2])))

    def find(self, name: str) -> list[Task]:
        """By id, by `folder#id` or `file#id`, by `path:line`, or by whole title."""
        name = name.strip()
        if same := self._by_id.get(_fold(name)):
            return [task for task in same if task.id == name] or same
        where, _, id = name.replace("\\", "/").rpartition("#")
        same = [task for task in self._by_id.get(_fold(id), ()) if f"/{where}/" in f"/{task.path}/"]
        words = words_of(name)
        return same or [task for task in self.tasks if task.place == name or (words and words_of(task.title) == words)]

    def choose(self, name: str, found: list[Task]) -> Task:
        if len(found) > 1:
            places = " and ".join(task.place for task in found[:5])
            if len(found) > 5:
                places += f" and {len(found) - 5} more"
            raise DaypackError(f"Task {echo(name)!r} is at {places}. Ask for one, such as {self.label(found[0])}.")
        if not found:
            labels = {_fold(self.label(task)): self.label(task) for task in self.tasks}
            words = set(words_of(name[:200]))
            near = [self.label(task) for task in self.tasks if words and words <= set(words_of(task.title))][:3]
            near += (
                labels[key] for key in difflib.get_close_matches(_fold(name[:200]), labels, 3, 0 if not near else 0.6)
            )
            offer = ", ".join(map(echo, dict.fromkeys(near)))
            raise DaypackError(f"There is no task {echo(name)!r}. The nearest: {offer}. Mode handover lists open ones.")
        return found[0]

    def unresolved(self, task: Task) -> tuple[list[Task], list[Task], list[Task]]:
        """The direct dependencies that are not completed, the indirect ones, and a cycle among them if there is one."""
        reached, seen = [task], {task}
        for current in reached:
            fresh = [need for need in self.live_needs(current) if need not in seen]
            seen.update(fresh)
            reached += fresh
        direct = set(self.needs[task])
        left = [need for need in reached[1:] if need.status != "completed"]
        return [t for t in left if t in direct], [t for t in left if t not in direct], self.cycle_among(reached)

    def cycle_among(self, tasks: Iterable[Task]) -> list[Task]:
        try:
            graphlib.TopologicalSorter({task: self.live_needs(task) for task in tasks}).prepare()
        except graphlib.CycleError as error:
            return error.args[1][::-1]
        return []

    def live_needs(self, task: Task) -> list[Task]:
        """The direct dependencies that are unresolved or lead to one that is."""
        return [need for need in self.needs.get(task, ()) if need.status != "completed" or need in self.waiting]

    def _dependency(self, task: Task, id: str, stand_ins: dict[str, Task]) -> Task:
        """Each feature's checklist may count from T001 again, so an id means its own file's task first."""
        same = self._by_file.get((task.path, id)) or self._by_id.get(_fold(id), [])
        if len(same) == 1:
            return same[0]
        return stand_ins.setdefault(id, Task(id, task.path, task.line, "", "ambiguous id" if same else MISSING))

    def _find_waiting(self) -> set[Task]:
        """The tasks with an unresolved dependency, however indirect."""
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
    return Work(plans)


def _fold(id: str) -> str:
    return id.casefold().removeprefix("#")


def _duplicate(same: list[Task]) -> str:
    return f"duplicate id {echo(same[0].id)} at {same[0].place} and {same[1].place}"
