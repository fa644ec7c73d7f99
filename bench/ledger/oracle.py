"""Check a pack against the records that its project was written from. Shares no code with daypack's reader."""

import re
from typing import NamedTuple

from .projects import MadeUp, Rule, WorkItem

_WITH_STATUS = re.compile(r"([A-Z]+-\d+)\W{1,3}([a-z_]+)")


class Verdict(NamedTuple):
    required: int
    missing: list[str]
    strays: list[str]  # other tasks' criteria, hard rules that do not apply, and tasks that it does not wait on


class Oracle:
    def __init__(self, project: MadeUp) -> None:
        self._rules, self._items = project.rules, {item.id: item for item in project.items}
        self._by_number = {re.findall(r"\d+", item.acceptance[0])[0]: item for item in project.items}

    def judge(self, item: WorkItem, text: str) -> Verdict:
        hard = {rule.text: _applies(rule, item) for rule in self._rules if rule.severity == "hard"}
        texts = [item.id, item.title, item.next_action, *item.acceptance, *filter(None, [item.blocker])]
        texts += (rule for rule, due in hard.items() if due)
        statuses = {(item.id, item.status), *self._unresolved(item)}
        stated = set(_WITH_STATUS.findall(text))
        missing = [fact for fact in texts if fact not in text] + sorted(map(" ".join, statuses - stated))
        # Each criterion holds its task's number, which spares a search for all of them.
        hinted = filter(None, map(self._by_number.get, sorted(set(re.findall(r"\d+", text)))))
        foreign = [*hard, *(criterion for other in hinted for criterion in other.acceptance)]
        strays = [fact for fact in foreign if fact in text and fact not in texts]
        strays += sorted({id for id, _ in stated} - {id for id, _ in statuses})
        return Verdict(len(texts) + len(statuses), missing, strays)

    def _unresolved(self, item: WorkItem) -> set[tuple[str, str]]:
        seen: dict[str, str] = {}
        pending = list(item.depends_on)
        while pending:
            if isinstance(id := pending.pop(), str) and id not in seen:  # the others are optional
                other = self._items.get(id)
                seen[id] = other.status if other else "missing"
                pending += other.depends_on if other else []
        return {(id, status) for id, status in seen.items() if status != "completed"}


def _applies(rule: Rule, item: WorkItem) -> bool:
    if rule.scope == "path":
        return any(path.startswith(rule.value.removesuffix("**")) for path in item.paths)
    return rule.scope == "project" or rule.value in (item.tags if rule.scope == "tag" else [item.id])
