"""A link is an edge like any other in each of the tools."""

import json

import pytest

SERVER = """
    from fastapi import APIRouter
    router = APIRouter(prefix="/api/orders")

    @router.post("/pay")
    def pay(order):
        return order
"""
WEB = """
    export function checkout() {
      return fetch('/api/orders/pay', { method: 'POST' })
    }
    export function onClick() {
      checkout()
      bus.emit('cart:emptied')
    }
"""
BADGE = "function refresh() {}\nbus.on('cart:emptied', refresh)\n"
REQUEST = "web.js:2 checkout: return fetch('/api/orders/pay', { method: 'POST' })"
MARK = "[http POST /api/orders/pay]"


@pytest.fixture
def shop(make_project):
    test = "def test_checkout(client):\n    client.post('/api/orders/pay')\n"
    project = make_project({"server.py": SERVER, "web.js": WEB, "badge.js": BADGE, "tests/test_shop.py": test})
    project.commit()
    return project


def test_explore_and_export_follow_a_link(shop):
    assert f"{REQUEST} {MARK}" in shop.explore("pay", show="callers")
    assert f"def pay(order) {MARK}" in shop.explore("checkout", show="callees")
    assert "2 steps away (1):\nweb.js: onClick" in shop.explore("pay", show="impact")
    assert "tests/test_shop.py (calls pay): test_checkout" in shop.explore("pay", show="tests")
    assert shop.explore("onClick -> pay").startswith("flow: onClick → checkout → pay")
    rows = [json.loads(line) for line in shop.cli("export", "--format", "jsonl").stdout.splitlines()]
    links = {(row["from_name"], row["link"], row["key"], row["to_name"]) for row in rows if "link" in row}
    assert ("onClick", "event", "cart:emptied", "refresh") in links


@pytest.mark.parametrize(
    "server", [SERVER.replace("/pay", "/settle"), SERVER.replace("/orders", "/carts"), SERVER.replace("post", "put")]
)
def test_a_request_for_a_route_that_has_changed_may_be_broken(shop, server):
    text = shop.write({"server.py": server}).changes()
    assert f"possibly broken: pay no longer answers POST /api/orders/pay\n{REQUEST}" in text


def test_a_message_whose_listener_has_another_key_may_be_broken(shop):
    text = shop.write({"badge.js": BADGE.replace("emptied", "cleared")}).changes()
    assert "possibly broken: refresh no longer answers cart:emptied\nweb.js:6" in text


@pytest.mark.parametrize(
    "edits",
    [
        {"server.py": SERVER.replace("def pay(order)", "def pay(order, session)")},
        {"server.py": SERVER.replace("def pay(", "def settle(")},
        {"server.py": None, "orders.py": SERVER},
        {
            "server.py": SERVER.replace("/pay", "/settle"),
            "web.js": WEB.replace("/pay", "/settle"),
            "tests/test_shop.py": None,
        },
    ],
)
def test_a_request_that_is_still_served_is_not_broken(shop, edits):
    assert "broken" not in shop.write(edits).changes()


def test_a_listener_that_nothing_sends_to_points_to_its_registration(make_project):
    text = make_project({"badge.js": BADGE}).explore("refresh", show="callers")
    assert "no calls found. 1 other use, such as badge.js:2: show=references" in text
