"""`context` with a `task`: its required facts, then what it is for, then its code.

Invariant: either every required fact is in the pack, word for word, or the pack opens by saying that it is incomplete.
"""

from collections.abc import Iterator, Mapping, Sequence

from ...indexer.config import MAX_BUDGET
from ...indexer.errors import DaypackError
from ...indexer.text.globs import normalize
from ..context import code_for
from ..packing.pack import Draft, Form, Item, Shown, echo, plural
from ..request import Request
from .model import Rule, Task
from .rules import cost, opening, render, rules_for, verbatim, with_rules
from .sources import CHECKLISTS, Plans, read_plans
from .work import Unresolved, Work, work_of

# Code is worth at most 1. A long text about a goal or a soft rule must not crowd it out.
_ESSENTIAL, _BACKGROUND, _ASIDE = 3.0, 2.0, 0.3
_LONG_TEXT = 600  # characters
_PER_LINE = 10  # dependencies
_CYCLE_SHOWN = 12


def task_pack(request: Request, name: str, query: str = "") -> Draft:
    """Return the draft for the task with this id, title or place. A query adds words to the search for its code."""
    read = read_plans(request)
    work = work_of(read.plans)
    task = _find_task(request, name, work, read)
    rules = rules_for(task, work.rules, request.view.paths)
    unresolved = work.unresolved(task)
    facts = [*warning_lines(work, read.problems), *_required_facts(work, task, rules, unresolved)]
    head = "\n".join(facts)
    if (needed := cost(head)) > request.budget:
        return _cut_facts(facts, needed)
    background = dict(_background(work, task, rules, unresolved.direct))
    code = _code(request, task, query, plan_files=read.files)
    draft = Draft(
        head,
        [*background, *code.items],
        ending=lambda shown: _endings(background, code, shown),
        reserve=code.reserve,
        complete=code.complete and not read.problems,
    )
    return with_rules(request, draft, included=rules)


def _find_task(request: Request, name: str, work: Work, read: Plans) -> Task:
    """Return the one task that a name means, or raise a `DaypackError` that says why there is none."""
    found = work.find(name)
    if not found and read.problems:
        raise DaypackError(f"Task {echo(name)!r} is not in the plan files that can be read. {read.problems[0]}")
    if not work.tasks:
        places = ", ".join(sorted(read.files) or ("work-ledger.yaml", *CHECKLISTS))
        raise DaypackError(
            f"No tasks were found in {echo(places, 200)}. Name other plan files as `ledger` in daypack.toml."
        )
    in_scope = [task for task in found if request.covers(task.path)]
    return work.choose(name, in_scope or found)


def _required_facts(work: Work, task: Task, rules: Sequence[Rule], unresolved: Unresolved) -> Iterator[str]:
    yield from _own_facts(work, task)
    yield from (render(rule) for rule in rules if rule.severity == "hard")
    yield from _dependencies(work, "waits on", unresolved.direct)
    yield from _dependencies(work, "waits indirectly on", unresolved.indirect)
    if unresolved.cycle:
        yield describe_cycle(work, unresolved.cycle)
    yield from (f"{opening(rule)} ({rule.place})" for rule in rules if not rule.severity)


def _code(request: Request, task: Task, query: str, plan_files: set[str]) -> Draft:
    """Return the draft of the code that a task's words and paths lead to."""
    words = "\n".join([f"{task.title} {query}".strip(), task.next_action, *task.acceptance, task.summary]).strip()
    if not words:
        return Draft()
    return code_for(request, words, paths=[normalize(path) for path in task.paths], exclude=plan_files)


def _endings(background: Mapping[Item, str], code: Draft, shown: Shown) -> list[str]:
    """Return the wordings of the closing lines, which name what a larger budget would add."""
    left_out = [label for item, label in background.items() if shown.get(item) != item.forms[-1]]
    shown_code = {item: form for item, form in shown.items() if item not in background}
    if code.items and not shown_code:
        left_out.append("code")
    note = f"… a larger budget adds: {', '.join(dict.fromkeys(left_out))}" if left_out else ""
    code_endings = code.ending(shown_code) if shown_code else [""]
    endings = ["\n".join(filter(None, [text, note])) for text in code_endings]
    # The required facts may fill the budget, and leave no room for any ending.
    return endings if shown else [*endings, ""]


def warning_lines(work: Work, problems: Sequence[str]) -> Iterator[str]:
    """Yield a line for the problems of the plan files, and one for the ids that are repeated within a file."""
    for label, texts in ("incomplete", problems), ("warning", work.duplicates):
        if texts:
            others = f" (and {len(texts) - 1} more)" if len(texts) > 1 else ""
            yield f"{label}: {texts[0]}{others}"


def describe_cycle(work: Work, cycle: Sequence[Task]) -> str:
    """Return a cycle of dependencies in one line. Of a long one, the middle is left out."""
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
    """Return a draft of as many required facts as fit, which opens with the budget that all of them need."""
    remedy = f", over the most ({MAX_BUDGET}); read the plan file" if needed > MAX_BUDGET else ""
    items = [Item([Form(fact)]) for fact in facts]

    def ending(shown: Shown) -> list[str]:
        left = sum(fact.count("\n") + 1 for fact in facts[len(shown) :])
        return [f"… {plural(left, 'more line')}"]

    head = f"incomplete: the required facts need a budget of {needed}{remedy}"
    return Draft(head, items, ending, in_order=True, complete=False)


def _background(work: Work, task: Task, rules: Sequence[Rule], direct: Sequence[Task]) -> Iterator[tuple[Item, str]]:
    """Yield each item of background, with the name that it goes by if it is left out."""
    for key in task.goals:
        yield _aim_item(work, "goal", key), "goal"
    if task.milestone:
        yield _aim_item(work, "milestone", task.milestone), "milestone"
    if task.summary:
        yield Item([Form(verbatim(f"summary: {task.summary}"), _ESSENTIAL)]), "summary"
    yield Item([Form(verbatim(_details(task)), _BACKGROUND)]), "place"
    for need in direct[:_PER_LINE]:
        if need.title:
            yield Item([Form(f"{work.label(need)} is: {echo(need.title, 120)}", _BACKGROUND)]), "dependency titles"
    for rule in rules:
        if rule.severity in ("soft", "info"):
            yield Item([Form(render(rule), _ASIDE)]), "soft rules"
        elif rule.body and not rule.severity:
            yield Item([_text_form(f"rule {rule.id} says: {rule.body}")]), "the text of undecided rules"


def _aim_item(work: Work, kind: str, key: str) -> Item:
    """Return a goal or a milestone as its title, and as its whole text if it has one."""
    aim = work.aim(kind, key)
    line = f"{kind}: {aim.title or aim.id}" if aim else f"{kind}: {key}"
    forms = [Form(verbatim(line), _ESSENTIAL)]
    if aim and aim.details and key != aim.title:  # the text under a checklist's heading is only the other tasks
        forms.append(_text_form(f"{line}\n{aim.details}"))
    return Item(forms)


def _details(task: Task) -> str:
    """Return a task's minor fields in one line, except those that its title already gives."""
    fields = {
        "priority": task.priority,
        "owner": task.owner,
        "paths": ", ".join(task.paths),
        "evidence": ", ".join(task.evidence),
        "from": task.place,
    }
    return "; ".join(f"{name} {value}" for name, value in fields.items() if value and value not in task.title)


def _text_form(text: str) -> Form:
    return Form(verbatim(text), _BACKGROUND if len(text) <= _LONG_TEXT else _ASIDE)
