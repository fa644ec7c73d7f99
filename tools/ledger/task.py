"""`context` with a `task`: its required facts, then what it is for, then its code.

Invariant: either every required fact is in the pack, word for word, or the pack opens by saying that it is incomplete.
"""

from collections.abc import Iterator, Sequence

from ...indexer.config import MAX_BUDGET
from ...indexer.errors import DaypackError
from ...indexer.text.globs import normalize
from ..context import code_for
from ..packing.pack import Draft, Form, Item, Shown, echo, plural
from ..request import Request
from .model import Rule, Task
from .rules import cost, opening, render, rules_for, verbatim, with_rules
from .sources import CHECKLISTS, read_plans
from .work import Work, work_of

# Code is worth at most 1. A long text about a goal or a soft rule must not crowd it out.
_ESSENTIAL, _BACKGROUND, _ASIDE = 3.0, 2.0, 0.3
_LONG_TEXT = 600  # characters
_PER_LINE = 10  # dependencies
_CYCLE_SHOWN = 12


def task_pack(request: Request, name: str, query: str = "") -> Draft:
    plans, files, problems = read_plans(request)
    work = work_of(plans)
    found = work.find(name)
    if not found and problems:
        raise DaypackError(f"Task {echo(name)!r} is not in the plan files that can be read. {problems[0]}")
    if not work.tasks:
        places = ", ".join(sorted(files) or ("work-ledger.yaml", *CHECKLISTS))
        raise DaypackError(
            f"No tasks were found in {echo(places, 200)}. Name other plan files as `ledger` in daypack.toml."
        )
    task = work.choose(name, [task for task in found if request.covers(task.path)] or found)
    rules = rules_for(task, work.rules, request.view.paths)
    direct, indirect, cycle = work.unresolved(task)
    facts = [
        *warnings(work, problems),
        *_own_facts(work, task),
        *(render(rule) for rule in rules if rule.severity == "hard"),
        *_dependencies(work, "waits on", direct),
        *_dependencies(work, "waits indirectly on", indirect),
        *([describe_cycle(work, cycle)] if cycle else []),
        *(f"{opening(rule)} ({rule.place})" for rule in rules if not rule.severity),
    ]
    head = "\n".join(facts)
    if (needed := cost(head)) > request.budget:
        return _cut_facts(facts, needed)
    background = dict(_background(work, task, rules, direct))
    words = "\n".join([f"{task.title} {query}".strip(), task.next_action, *task.acceptance, task.summary]).strip()
    code = code_for(request, words, paths=[normalize(path) for path in task.paths], exclude=files) if words else Draft()

    def ending(shown: Shown) -> list[str]:
        left = list(dict.fromkeys(label for item, label in background.items() if shown.get(item) != item.forms[-1]))
        has_code = any(item in shown for item in code.items)
        if code.items and not has_code:
            left.append("code")
        note = f"… a larger budget adds: {', '.join(left)}" if left else ""
        own = code.ending({item: form for item, form in shown.items() if item not in background}) if has_code else [""]
        endings = ["\n".join(filter(None, [text, note])) for text in own]
        # The required facts may fill the budget, and leave no room for any ending.
        return endings if shown else [*endings, ""]

    draft = Draft(head, [*background, *code.items], ending, code.reserve, complete=code.complete and not problems)
    return with_rules(request, draft, included=rules)


def warnings(work: Work, problems: Sequence[str]) -> Iterator[str]:
    """Each unread file leaves the pack incomplete."""
    for label, texts in ("incomplete", problems), ("warning", work.duplicates):
        if texts:
            others = f" (and {len(texts) - 1} more)" if len(texts) > 1 else ""
            yield f"{label}: {texts[0]}{others}"


def describe_cycle(work: Work, cycle: Sequence[Task]) -> str:
    labels = [work.label(task) for task in cycle]
    if len(labels) > _CYCLE_SHOWN:
        labels[_CYCLE_SHOWN - 2 : -1] = [f"… {len(labels) - _CYCLE_SHOWN + 1} more"]
    return "dependency cycle: " + " → ".join(labels)


def _own_facts(work: Work, task: Task) -> Iterator[str]:
    yield verbatim(f"task {work.label(task)} [{task.status}] {task.title}".rstrip())
    if task.next_action:
        yield verbatim(f"next: {task.next_action}")
    if task.blocker:
        yield verbatim(f"blocker: {task.blocker}")
    for number, criterion in enumerate(task.acceptance):
        yield verbatim(f"done when:\n- {criterion}" if number == 0 else f"- {criterion}")


def _dependencies(work: Work, label: str, tasks: Sequence[Task]) -> Iterator[str]:
    for at in range(0, len(tasks), _PER_LINE):
        listed = ", ".join(f"{work.label(task)} [{task.status}]" for task in tasks[at : at + _PER_LINE])
        yield listed if at else f"{label}: {listed}"


def _cut_facts(facts: Sequence[str], needed: int) -> Draft:
    remedy = f", over the most ({MAX_BUDGET}); read the plan file" if needed > MAX_BUDGET else ""
    items = [Item([Form(fact)]) for fact in facts]

    def ending(shown: Shown) -> list[str]:
        left = sum(fact.count("\n") + 1 for fact in facts[len(shown) :])
        return [f"… {plural(left, 'more line')}"]

    head = f"incomplete: the required facts need a budget of {needed}{remedy}"
    return Draft(head, items, ending, in_order=True, complete=False)


def _background(work: Work, task: Task, rules: Sequence[Rule], direct: Sequence[Task]) -> Iterator[tuple[Item, str]]:
    """Each item, with what to call it if it is left out."""
    aims = [("goal", key) for key in task.goals]
    if task.milestone:
        aims.append(("milestone", task.milestone))
    for kind, key in aims:
        aim = work.aim(kind, key)
        line = f"{kind}: {aim.title or aim.id}" if aim else f"{kind}: {key}"
        forms = [Form(verbatim(line), _ESSENTIAL)]
        if aim and aim.details and key != aim.title:  # under a checklist's heading stand the other tasks
            forms.append(_text_form(f"{line}\n{aim.details}"))
        yield Item(forms), kind
    if task.summary:
        yield Item([Form(verbatim(f"summary: {task.summary}"), _ESSENTIAL)]), "summary"
    listed = {"priority": task.priority, "owner": task.owner, "paths": ", ".join(task.paths)}
    listed |= {"evidence": ", ".join(task.evidence), "from": task.place}
    line = "; ".join(f"{name} {value}" for name, value in listed.items() if value and value not in task.title)
    yield Item([Form(verbatim(line), _BACKGROUND)]), "place"
    for need in direct[:_PER_LINE]:
        if need.title:
            yield Item([Form(f"{work.label(need)} is: {echo(need.title, 120)}", _BACKGROUND)]), "dependency titles"
    for rule in rules:
        if rule.severity in ("soft", "info"):
            yield Item([Form(render(rule), _ASIDE)]), "soft rules"
        elif rule.body and not rule.severity:
            yield Item([_text_form(f"rule {rule.id} says: {rule.body}")]), "the text of undecided rules"


def _text_form(text: str) -> Form:
    return Form(verbatim(text), _BACKGROUND if len(text) <= _LONG_TEXT else _ASIDE)
