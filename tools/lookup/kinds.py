"""Tell what a file is to someone who searches: the product's code, something beside it, or bulk that nobody reads."""

import functools
import re

from ...indexer.languages import is_code
from ...indexer.storage.table import StoredFile
from ...indexer.storage.view import View
from ...indexer.text.roles import is_template, role_of

PRODUCT_KINDS = ("source", "template", "config")
BULK_KINDS = ("locale", "test data", "generated", "vendored")

_LOCALE_FOLDER = r"(^|/)(_?locales?|i18n|l10n|langs?|languages|translations?|messages)/"
_LANGUAGE_CODE = r"[a-z]{2}([-_][A-Za-z]{2,4})?"
_LOCALE = re.compile(
    r"\.(pot?|xlf|xliff|arb|ftl|strings|stringsdict|xcstrings|resx)$"
    r"|(^|/)values[\w+-]*/strings\.xml$|(^|/)messages(_\w+)?\.properties$"
    rf"|{_LOCALE_FOLDER}(.*/)?(\w+[._-])?{_LANGUAGE_CODE}(\.\w+|/.*)$"
)
_TEST_DATA = re.compile(r"(^|/)(testdata|test[_-]data|_*fixtures_*|_*snapshots_*|goldens?|cassettes)/")
_GENERATED_FOLDER = re.compile(r"(^|/)(_*generated_*|\.sqlx)/|\.(gen|generated)\.\w+$|(openapi|swagger).*\.json$")


def kind_of(view: View, path: str) -> str:
    """Return one of `PRODUCT_KINDS` or `BULK_KINDS`, or else "test", "docs" or "example"."""
    return _kind_of_file(view.files[path])


@functools.lru_cache(maxsize=100_000)
def _kind_of_file(file: StoredFile) -> str:
    path, role = file.path, role_of(file.path)
    if role == "vendored":
        return role
    if role == "source" and _LOCALE.search(path):
        return "locale"
    # A note says that only the path is indexed, as for minified code and large data.
    if role == "generated" or file.generated or _GENERATED_FOLDER.search(path) or (file.note and not file.words):
        return "generated"
    has_code = is_code(file.language) and not is_template(path)
    if (role == "test" and "/testdata/" in f"/{path}") or (
        not has_code and (role == "test" or _TEST_DATA.search(path))
    ):
        return "test data"
    if role != "source" or has_code:
        return role
    return "template" if is_template(path) else "config"
