"""Lay the files of another state of the tree over the index.

Invariant: a file that the configuration excludes is never read, in any revision.
"""

from collections.abc import Mapping

from ...indexer.revisions.overlay import Revision, Source
from ...indexer.sync.discover import matcher
from ..request import Request


def revision_with(request: Request, sources: Mapping[str, Source]) -> Revision:
    """Returns the work tree as it would be if these files came from `sources`."""
    is_excluded = matcher(request.config.exclude) if request.config.exclude else None
    hidden = [path for path in sources if not path.isprintable() or (is_excluded and is_excluded(path))]
    return Revision(request.view, request.config, sources, hidden)
