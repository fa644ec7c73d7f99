"""A small run of random calls, and proof that the run would notice a fault."""

import random

from click.testing import CliRunner
from daypack.bench.cli import bench
from daypack.bench.fuzz import fuzz_checkout
from daypack.server import calls

FILES = {
    "cart.py": "class Cart:\n    def add_item(self):\n        return total([1])\n\ndef total(items): ...\n# end",
    "api/main.go": 'package api\n\nfunc Serve() {\n\tr.GET("/cart", showCart)\n}\n\nfunc showCart() {}\n',
    "web/cart.ts": "export const loadCart = () => fetch('/cart')\nloadCart()\n",
    "web/page.html": '<a onclick="loadCart()">{{ cart.add_item }}</a>\n',
    "settings.yml": "cart:\n  most_items: 3\n",
}


def test_random_calls_on_half_saved_files_give_no_internal_error(make_project):
    shop = make_project(FILES)
    shop.commit()
    counts = fuzz_checkout(shop.root, 200, random.Random(0))
    assert counts["failed"] == 0 and counts["answered"] > 100
    assert shop.git("status", "--porcelain") == ""


def test_an_internal_error_is_printed_and_fails_the_command(make_project, tmp_path, monkeypatch):
    shop = make_project(FILES)
    shop.commit()
    monkeypatch.setattr(calls, "answer", lambda *arguments: [][0])
    options = ["--clone", str(shop.root), "--work", str(tmp_path / "work"), "--calls", "10"]
    result = CliRunner().invoke(bench, ["fuzz", *options])
    assert result.exit_code == 1 and "Internal error, IndexError" in result.stdout
