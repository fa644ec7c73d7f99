"""Make up the two projects: one of the shape of AWR's benchmark, and a harder one. Both are seeded."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

AREAS = ("catalogue", "loans", "members", "branches", "fines", "events")
_THINGS = ("export", "search page", "reminder", "import", "audit trail", "receipt", "report", "kiosk flow", "archive")
_VERBS = ("Rebuild", "Localise", "Speed up", "Secure", "Simplify", "Document", "Monitor")
_OPEN = ("ready", "in_progress", "planned", "claimed")
_MANIFEST = "".join(
    f'[[sources]]\ndomain = "{domain}"\npath = "{path}"\n[sources.options]\n{options}\n'
    for domain, path, options in (
        ("ledger", "work-ledger.yaml", ""),
        ("goal", "GOALS.md", 'key_prefix = "goal"\n'),
        ("rules", "RULES.md", ""),
    )
)


@dataclass
class WorkItem:
    id: str
    title: str
    status: str
    goal: str
    milestone: str
    summary: str
    next_action: str
    acceptance: list[str]
    blocker: str = ""
    depends_on: list[str | dict[str, str | bool]] = field(default_factory=list[str | dict[str, str | bool]])
    tags: list[str] = field(default_factory=list[str])
    paths: list[str] = field(default_factory=list[str])


class Rule(NamedTuple):
    id: str
    severity: str
    scope: str
    value: str
    text: str


class SyntheticProject(NamedTuple):
    name: str
    items: list[WorkItem]
    rules: list[Rule]

    @property
    def active(self) -> list[WorkItem]:
        return [item for item in self.items if item.status != "completed"]


_PROJECT_RULES = [
    Rule("privacy", "hard", "project", "*", "A member's borrowing history never leaves the library's own servers."),
    Rule(
        "proof", "hard", "project", "*", "No task is closed until each of its criteria has been checked and recorded."
    ),
]


def small() -> SyntheticProject:
    """Make 150 tasks: 111 completed and 39 active, of which 13 wait on another and 13 have a blocker."""
    items = [_item(number, active=number > 111) for number in range(1, 151)]
    for at in range(111, 150):
        waits_on_active_task = at % 3 == 2
        dependency = items[at - 1] if waits_on_active_task else items[at - 111]
        items[at].depends_on = [dependency.id]
    return SyntheticProject("150 tasks", items, _PROJECT_RULES)


def large(count: int = 5000) -> SyntheticProject:
    """Make `count` tasks. A quarter is active, in chains of up to 40 with side links.

    The completed tasks form one chain under them all.
    """
    generator = random.Random(0)
    done = count * 3 // 4
    items = [_item(number, active=number > done) for number in range(1, count + 1)]
    for at, item in enumerate(items):
        area = generator.choice(AREAS)
        item.paths = [f"library/{area}/part{generator.randrange(8)}/work{at}.py" for _ in range(generator.randrange(3))]
        item.tags = generator.sample(AREAS, generator.randrange(3))
        place_in_chain = (at - done) % 40 if at > done else 0
        starts_chain = at >= done and place_in_chain == 0
        if at > 0:
            dependency = items[generator.randrange(done)] if starts_chain else items[at - 1]
            item.depends_on = [dependency.id]
        if place_in_chain > 2 and generator.random() < 0.3:
            item.depends_on.append(items[at - generator.randint(2, place_in_chain)].id)
        if at > done and generator.random() < 0.2:
            item.depends_on.append({"id": items[generator.randrange(done, count)].id, "required": False})
        if at > done and generator.random() < 0.01:
            item.depends_on.append(f"GONE-{at}")
    scopes = [
        *(("path", f"library/{area}/**") for area in AREAS),
        *(("path", f"library/{area}/part{part}/**") for area in AREAS for part in range(4)),
        *(("tag", area) for area in AREAS),
        *(("work_item", item.id) for item in generator.sample(items[done:], 12)),
    ]
    rules = [
        Rule(f"r{at}", "hard" if at % 4 else "soft", scope, value, f"Changes here pass checklist {at} before a merge.")
        for at, (scope, value) in enumerate(scopes)
    ]
    return SyntheticProject(f"{count:,} tasks", items, _PROJECT_RULES + rules)


def _item(number: int, active: bool) -> WorkItem:
    area = AREAS[number % 6]
    thing = f"{area} {_THINGS[number // 6 % 9]}"
    blocked = active and number % 3 == 1
    if blocked:
        status = "blocked"
    elif active:
        status = _OPEN[number // 3 % 4]
    else:
        status = "completed"
    return WorkItem(
        id=f"LIB-{number:04}",
        title=f"{_VERBS[number % 7]} the {thing}",
        status=status,
        goal=f"goal#g{number % 6 + 1}",
        milestone=f"M{number % 6 + 1}",
        summary=(
            f"Staff at desk {number} rely on the {thing} daily. "
            "It fails them at busy times, and they fall back on paper."
        ),
        next_action=f"Walk through case {number} with the {area} team and write down each step that fails.",
        acceptance=[
            f"The {thing} handles sample {number} with no manual step.",
            f"A librarian at a second branch has signed off trial {number}.",
        ],
        blocker=f"The supplier has not answered request {number}." if blocked else "",
    )


def files(project: SyntheticProject) -> dict[str, str]:
    """Return the text of the project's plan files, by path."""
    goals = (
        f"# Run {area} without paper {{#g{at} status=active}}\n\nEvery branch handles {area} on the shared system.\n\n"
        for at, area in enumerate(AREAS, 1)
    )
    rules = (
        f"# About {rule.id} {{#{rule.id} severity={rule.severity} scope={rule.scope} value={rule.value}}}\n\n"
        f"{rule.text}\n\n"
        for rule in project.rules
    )
    return {
        ".awr/project.toml": _MANIFEST,
        "work-ledger.yaml": "".join(_ledger(project)),
        "GOALS.md": "".join(goals),
        "RULES.md": "".join(rules),
    }


def _ledger(project: SyntheticProject) -> Iterator[str]:
    yield "milestones:\n"
    for at, area in enumerate(AREAS, 1):
        yield f"- id: M{at}\n  title: The {area} release\n  status: in_progress\n"
    yield "work_items:\n"
    for item in project.items:
        for name, value in vars(item).items():
            opening = f"{'-' if name == 'id' else ' '} {name}:"
            if name == "acceptance":
                yield f"{opening}\n" + "".join(f"  - {criterion}\n" for criterion in item.acceptance)
            elif value:
                yield f"{opening} {value if isinstance(value, str) else json.dumps(value)}\n"
