"""Decide which rules apply, and add to any pack the hard rules of the paths that it shows."""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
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
    """Return the rules that apply to a task, and those that may, such as a rule that binds one agent."""
    named = [normalize(path) or "." for path in task.paths]
    patterns = [path for path in named if path not in files]  # folders, globs, and files that are yet to be made

    @functools.cache
    def task_paths() -> list[str]:
        return named + [file for pattern in patterns for file in files if covers(pattern, file)]

    def applies(rule: Rule) -> bool:
        if rule.scope == "path":
            is_inside_task = any(covers(pattern, normalize(rule.value)) for pattern in patterns)
            return is_inside_task or any(covers(rule.value, path) for path in task_paths())
        if rule.scope == "tag":
            return _names_any(rule, task.tags)
        if rule.scope == "work_item":
            return _names_any(rule, [task.id])
        return True

    return [rule for rule in rules if applies(rule)]


def _names_any(rule: Rule, names: Iterable[str]) -> bool:
    """Tell whether a rule's value, a list joined by commas in which `*` is any name, has one of the names."""
    values = {value.strip().casefold() for value in rule.value.split(",")}
    return any(name.casefold() in values or "*" in values for name in names)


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
    """Return a rule's first line and its text."""
    return f"{opening(rule)}\n{verbatim(rule.body)}".rstrip()


def verbatim(text: str) -> str:
    """Return a text word for word, but with a mark on each line that imitates a header."""
    return "\n".join(map(guard, text.split("\n")))


def cost(text: str) -> int:
    """Return the number of tokens in a text. For a text that fits no budget, it is an estimate."""
    return count_tokens(text) if len(text) <= _LONGEST else count_tokens(text[:_LONGEST]) * len(text) // _LONGEST


def with_rules(request: Request, draft: Draft, included: Collection[Rule] = ()) -> Draft:
    """Add to a draft's ending the hard rules of the paths that it shows, except those already included."""
    if not any(map(_is_about_a_file, draft.items)):
        return draft
    read = read_plans(request, ["rules"])
    rules = [rule for plan in read.plans for rule in plan.rules if _is_hard_path_rule(rule) and rule not in included]
    if not rules and not read.problems:
        return draft

    def wordings_for(paths: Iterable[str]) -> list[str]:
        return _down_to_affordable(_wordings(rules, read.problems, set(filter(None, paths))), request.budget)

    def ending(shown: Shown) -> list[str]:
        wordings = wordings_for(_shown_paths(shown))
        return ["\n".join(filter(None, [own, wording])) for wording in wordings for own in draft.ending(shown)]

    best = max(draft.items, key=_value_if_about_a_file)
    shortest = wordings_for([best.path])[-1]
    return replace(draft, ending=ending, reserve=draft.reserve + cost(shortest))


def _wordings(rules: Sequence[Rule], problems: Sequence[str], paths: set[str]) -> list[str]:
    """Return the ways to state the rules of some paths, the fullest first: their texts, their ids, and their count."""
    due = [rule for rule in rules if any(covers(rule.value, path) for path in paths)]
    if not due:
        return [f"\nhard rules may be missing: {problems[0]}", ""] if problems and paths else [""]
    file, _, _ = due[0].place.rpartition(":")
    return [
        "\n" + "\n".join(map(render, due)),
        f"\nhard rules in {file}: " + ", ".join(rule.id for rule in due),
        f"\n{plural(len(due), 'hard rule')} in {file}",
    ]


def _down_to_affordable(wordings: list[str], budget: int) -> list[str]:
    """Drop the wordings after the first that fits the rules' share of the budget, so that items make room for it."""
    for position, wording in enumerate(wordings):
        if cost(wording) <= budget // _SHARE:
            return wordings[: position + 1]
    return wordings


def _shown_paths(shown: Shown) -> Iterator[str]:
    for item, form in shown.items():
        yield item.path
        yield from (span.path for span in form.spans)


def _is_hard_path_rule(rule: Rule) -> bool:
    return rule.severity == "hard" and rule.scope == "path"


def _is_about_a_file(item: Item) -> bool:
    return bool(item.path) or any(form.spans for form in item.forms)


def _value_if_about_a_file(item: Item) -> float:
    return max((form.value for form in item.forms), default=0) if item.path else 0
