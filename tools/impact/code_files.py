"""Tell code from other text, without reading or parsing a file.

Invariant: where the index has stored a file's language, nothing else is asked.
"""

from ...indexer import languages
from ..request import Request


def is_code_file(request: Request, path: str) -> bool:
    """Tells whether a file of any revision is written in a programming language.

    The index has no language for a file that is not in the work tree or could not be parsed. Such a file gets the one
    that the index would try: the configured one, or else that of its extension.
    """
    stored = request.view.files.get(path)
    if stored and (stored.language or not stored.note):
        return languages.is_code(stored.language)
    configured = request.config.language_for(path)
    return languages.is_code(languages.language_of(path, "") if configured is None else configured)
