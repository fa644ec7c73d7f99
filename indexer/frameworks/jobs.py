"""Tell by their names which types are messages and which methods run a job. Finding and joining both need this."""

import re

from ..facts import Symbol
from ..languages.shared.base import words

RUN_METHODS = words("handle run perform doWork execute process __invoke Execute ExecuteAsync Run Work work")
MESSAGE_TYPE = re.compile(r"(Event|Job|Command|Query|Args|Message|Task|Notification|Worker|Runnable)$")


def may_be_job(owner: Symbol, runner: Symbol) -> bool:
    """Tell whether a class or object is a job. Many other things have a method called `execute` or `process`."""
    return runner.name.lower() not in ("execute", "process") or MESSAGE_TYPE.search(owner.name) is not None
