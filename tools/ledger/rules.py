"""Decide which rules apply, and add to any pack the hard rules of the paths that it shows."""

import functools
import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace

from ...indexer.text.globs import covers, normalize
from ..packing.pack import Draft, Item, Shown, plural
from ..packing.quote import guard
from ..packing.tokens import count_tokens
from ..request import Request
from .model import Rule, Task
from .sources import read_plans

_SHARE = 3  # rules push out at most a third of a pack; past that, their ids stand for them
_LONGEST = 200_000  # characters; a longer text fits no budget, and is not counted


def rules_for(task: Task, rules: Iterable[Rule], files: Collection[str]) -> list[Rule]:
    """Those that apply, and those for which that cannot be decided, such as a rule that binds one agent."""
    named = [normalize(path) or "." for path in task.paths]
    broad = [path for path in named if path not in files]  # a folder, a glob, or a file that is yet to be made
    concerned = functools.cache(lambda: [file for path in broad for file in files if covers(path, file)])

    def applies(rule: Rule) -> bool:
        if rule.scope == "path":
            inside = any(covers(path, normalize(rule.value)) for path in broad)
            return inside or any(covers(rule.value, path) for path in itertools.chain(named, concerned()))
        if rule.scope in ("tag", "work_item"):
            values = {value.strip().casefold() for value in rule.value.split(",")}
            own = [task.id] if rule.scope == "work_item" else task.tags
            return any(name.casefold() in values or "*" in values for name in own)
        return True

    return list(filter(applies, rules))


def opening(rule: Rule) -> str:
    """Return a rule's first line: its severity, id, scope and title."""
    notes = [] if rule.severity else ["severity undecided"]
    if not rule.scope:
        notes.append("scope undecided")
    elif rule.scope == "agent":
        notes.append(f"only if you are agent {rule.value}")
    elif rule.scope != "project":
        notes.append(rule.value)
    remark = f" ({', '.join(notes)})" if notes else ""
    return f"{rule.severity} rule {rule.id}{remark}: {rule.title}".strip()


def render(rule: Rule) -> str:
    return f"{opening(rule)}\n{verbatim(rule.body)}".rstrip()


def verbatim(text: str) -> str:
    return "\n".join(map(guard, text.split("\n")))


def cost(text: str) -> int:
    """Tokens; an estimate for a text that fits no budget."""
    return count_tokens(text) if len(text) <= _LONGEST else count_tokens(text[:_LONGEST]) * len(text) // _LONGEST


def with_rules(request: Request, draft: Draft, included: Collection[Rule] = ()) -> Draft:
    """Add to a draft's ending the hard rules of the paths that it shows, except those already included."""
    if not any(item.path or any(form.spans for form in item.forms) for item in draft.items):
        return draft
    plans, _, problems = read_plans(request, ["rules"])
    rules = [r for plan in plans for r in plan.rules if (r.severity, r.scope) == ("hard", "path") and r not in included]
    if not rules and not problems:
        return draft

    def wordings(paths: Iterable[str]) -> list[str]:
        distinct = set(filter(None, paths))
        due = [rule for rule in rules if any(covers(rule.value, path) for path in distinct)]
        if not due:
            return [f"\nhard rules may be missing: {problems[0]}", ""] if problems and distinct else [""]
        file = due[0].place.rpartition(":")[0]
        ids = f"\nhard rules in {file}: " + ", ".join(rule.id for rule in due)
        return ["\n" + "\n".join(map(render, due)), ids, f"\n{plural(len(due), 'hard rule')} in {file}"]

    def fitting(paths: Iterable[str]) -> list[str]:
        """The wordings down to the first that is worth pushing items out for."""
        texts = wordings(paths)
        enough = next((at for at, text in enumerate(texts) if cost(text) <= request.budget // _SHARE), len(texts))
        return texts[: enough + 1]

    def ending(shown: Shown) -> list[str]:
        texts = fitting(path for item, form in shown.items() for path in (item.path, *(s.path for s in form.spans)))
        return ["\n".join(filter(None, [own, text])) for text in texts for own in draft.ending(shown)]

    best = max(draft.items, key=_value_if_about_a_file)
    return replace(draft, ending=ending, reserve=draft.reserve + cost(fitting([best.path])[-1]))


def _value_if_about_a_file(item: Item) -> float:
    return max((form.value for form in item.forms), default=0) if item.path else 0
