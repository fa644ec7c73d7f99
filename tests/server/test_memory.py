"""The collector runs seldom, and does not see what a syntax tree weighs. So what a call makes must end with it."""

import gc

import pytest

APP = {
    "app.py": """
        from flask import Blueprint, Flask
        from cart import total
        app = Flask("a")
        api = Blueprint("b", "b")
        app.register_blueprint(api, url_prefix="/api")
        @api.get("/total")
        def show():
            return total([])
        """,
    "cart.py": "class Cart:\n    def add(self): return total([])\ndef total(items):\n    return sum(items)\n",
    "test_cart.py": "from cart import total\ndef test_total(): total([])\n",
    "TODO.md": "- [ ] T1 Round the total\n",
}
CALLS = [
    ("context", {"query": "How is the total shown?"}),
    ("context", {"query": "fix: round the total"}),
    ("context", {"mode": "handover"}),
    *(("explore", {"target": "total", "show": show}) for show in ("references", "impact", "tests")),
    *(("explore", {"target": target}) for target in ("route:GET /api/total", "show -> total", ".")),
    ("detect_changes", {}),
]


@pytest.mark.parametrize("edit", [False, True], ids=["asked again", "after a save"])
def test_a_call_leaves_nothing_of_ours_to_the_collector(make_project, edit):
    project = make_project(APP)
    project.commit()

    def ask_all(text):
        project.write({"cart.py": APP["cart.py"].replace("(items)", text)})
        assert "GET /api/total" in [project.session.run(*call).text for call in CALLS][-1]

    ask_all("(goods)")
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        ask_all("(wares)" if edit else "(goods)")
        gc.collect()
        left = {type(found) for found in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not {kind for kind in left if kind.__module__.startswith(("daypack", "tree_sitter"))}
