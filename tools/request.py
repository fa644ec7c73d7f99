"""What every tool is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from ..indexer.config import Config
from ..indexer.graph.graph import Graph
from ..indexer.packages import ProjectPackages
from ..indexer.storage.view import View
from .scope import Scope
from .scope import is_under as is_under

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """The state of the project, and the limits that one call puts on its answer."""

    view: View
    graph: Graph
    config: Config
    budget: int
    scope: Scope = field(default_factory=Scope)
    packages: ProjectPackages | None = None  # None if the settings turn dependencies off

    def covers(self, path: str) -> bool:
        """Tell whether the call's `path` lets a file into the answer."""
        return self.scope.covers(path)

    def until_deadline(self, items: Iterable[T]) -> Iterator[T]:
        """Yield items until the call's time is up. The reply then says that it is incomplete."""
        for item in items:
            if not self.view.check_deadline():
                return
            yield item

    @property
    def generosity(self) -> float:
        """A factor of 1 or more. A caller who gives more than the usual budget wants less likely things too."""
        return max(1, self.budget / Config().budget) ** 2

    @property
    def where(self) -> str:
        """The words that name the scope in a message, such as " in src/app", or "" for the whole tree."""
        return f" in {self.scope}" if self.scope else ""
