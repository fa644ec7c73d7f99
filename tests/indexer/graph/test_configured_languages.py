"""The graph reads a file in the language that the index stored for it, whatever its extension suggests."""

import pytest


@pytest.mark.parametrize("extension", ["pyx", "rb"])
def test_callers_and_routes_are_found_in_files_of_a_configured_language(make_project, extension):
    project = make_project(
        {
            "daypack.toml": f'languages = {{".{extension}" = "python"}}\n',
            "billing.py": "def total():\n    return 1\n",
            f"web.{extension}": (
                "from flask import Flask\nfrom billing import total\n\napp = Flask(__name__)\n\n"
                '@app.get("/due")\ndef show_due():\n    return total()\n'
            ),
        }
    )
    callers = project.session.call("explore", target="total", show="callers").text
    assert f"web.{extension}:8 show_due" in callers
    assert "1 caller" in callers
    assert "def show_due" in project.session.call("explore", target="route:GET /due").text
