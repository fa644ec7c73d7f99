"""Check a pack against the records that its project was written from. Shares no code with daypack's reader."""

import re
from typing import NamedTuple

from .projects import Rule, SyntheticProject, WorkItem

_WITH_STATUS = re.compile(r"([A-Z]+-\d+)\W{1,3}([a-z_]+)")


class Verdict(NamedTuple):
    required: int
    missing: list[str]
    strays: list[str]  # other tasks' criteria, hard rules that do not apply, and tasks that it does not wait on


class Oracle:
    def __init__(self, project: SyntheticProject) -> None:
        self._rules, self._items = project.rules, {item.id: item for item in project.items}
        self._by_number = {re.findall(r"\d+", item.acceptance[0])[0]: item for item in project.items}

    def judge(self, item: WorkItem, text: str) -> Verdict:
        """Find the facts that the task's pack must hold and lacks, and those that it holds and should not."""
        hard_rules = {rule.text: _applies(rule, item) for rule in self._rules if rule.severity == "hard"}
        required = [item.id, item.title, item.next_action, *item.acceptance]
        if item.blocker:
            required.append(item.blocker)
        required += [rule for rule, applies in hard_rules.items() if applies]
        statuses = {(item.id, item.status), *self._unresolved(item)}
        stated = set(_WITH_STATUS.findall(text))
        missing = [fact for fact in required if fact not in text]
        missing += sorted(f"{id} {status}" for id, status in statuses - stated)
        # Each criterion holds its task's number, which spares a search for all of them.
        numbers = sorted(set(re.findall(r"\d+", text)))
        mentioned = [self._by_number[number] for number in numbers if number in self._by_number]
        candidates = [*hard_rules, *(criterion for other in mentioned for criterion in other.acceptance)]
        strays = [fact for fact in candidates if fact in text and fact not in required]
        strays += sorted({id for id, _ in stated} - {id for id, _ in statuses})
        return Verdict(len(required) + len(statuses), missing, strays)

    def _unresolved(self, item: WorkItem) -> set[tuple[str, str]]:
        """Return the id and status of each task that this one waits on, directly or not, and that is not completed."""
        seen: dict[str, str] = {}
        pending = list(item.depends_on)
        while pending:
            id = pending.pop()
            if isinstance(id, str) and id not in seen:  # a dependency written as a table is optional
                other = self._items.get(id)
                seen[id] = other.status if other else "missing"
                pending += other.depends_on if other else []
        return {(id, status) for id, status in seen.items() if status != "completed"}


def _applies(rule: Rule, item: WorkItem) -> bool:
    if rule.scope == "path":
        return any(path.startswith(rule.value.removesuffix("**")) for path in item.paths)
    if rule.scope == "tag":
        return rule.value in item.tags
    return rule.scope == "project" or rule.value == item.id
