"""What every tool is given."""

from dataclasses import dataclass

from ..indexer.config import Config
from ..indexer.graph.graph import Graph
from ..indexer.packages import ProjectPackages
from ..indexer.storage.view import View


@dataclass(frozen=True)
class Request:
    view: View
    graph: Graph
    config: Config
    budget: int
    scope: str = ""  # the file or folder that narrows the answer; "" for the whole tree
    packages: ProjectPackages | None = None  # None if the settings turn dependencies off

    def covers(self, path: str) -> bool:
        return is_under(path, self.scope)

    @property
    def generosity(self) -> float:
        """Who gives more than the usual budget wants less likely things too."""
        return max(1, self.budget / Config().budget) ** 2

    @property
    def where(self) -> str:
        """For messages: " in src/app", or nothing."""
        return f" in {self.scope}" if self.scope else ""


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
