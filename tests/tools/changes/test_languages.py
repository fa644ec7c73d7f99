"""A file's language is the one that the index stored, whatever its extension says."""

import pytest

CONFIG = 'languages = { ".pyx" = "python" }\n'
SOURCES = {
    "price": 'def total(items):\n    raise ValueError("the cart is empty")\n',
    "other/stock": "def count(shelf):\n    return shelf.reserved_items\n",
    "tests/test_price": "from price import total\n\n\ndef test_total():\n    total([])\n",
    "tests/test_wording": 'def test_wording(error):\n    assert error == "the cart is empty"\n',
}
EDITED = 'def total(items):\n    raise ValueError("nothing was ordered", items.reserved_items)\n'


def listed_tests(project):
    return project.session.run("detect_changes", {}, flags={"tests_only": True}).text.split()


@pytest.mark.parametrize("extension", [".py", ".pyx"])
def test_a_configured_extension_is_code_like_any_other(make_project, extension):
    files = {name + extension: text for name, text in SOURCES.items()}
    project = make_project(files | {"daypack.toml": CONFIG})
    project.commit()
    project.write({"price" + extension: EDITED})
    reply = project.changes()
    assert f"other/stock{extension} (has reserved_items)" in reply
    assert f'tests/test_wording{extension} (has "the cart is empty")' in reply
    assert f"tests/test_price{extension}" in listed_tests(project)
    assert f"tests/test_price{extension}" in project.explore("total", show="tests")


def test_an_extension_configured_as_text_is_not_called_unparsed_code(make_project):
    project = make_project({"notes.py": "one\n", "daypack.toml": 'languages = { ".py" = "text" }\n'})
    project.commit()
    assert "\nnotes.py\n" in project.write({"notes.py": "two\n"}).changes()
