"""The tests that construct a type come before those that are only named like it."""

import pytest

PYTHON = {
    "order.py": "class Order:\n    total: int\n\n\ndef describe(): ...\n",
    "tests/test_order.py": "from order import describe\n\ndef test_it():\n    describe()\n",
    "tests/conftest.py": "from order import Order\n\n@fixture\ndef paid_order():\n    return Order()\n",
    "tests/test_bill.py": "def test_it(paid_order):\n    assert paid_order\n",
}
GO = {
    "go.mod": "module shop\n",
    "order.go": "package shop\n\ntype Order struct {\n\ttotal int\n}\n\nfunc describe() {}\n",
    "order_test.go": "package shop\n\nfunc TestIt(t *testing.T) {\n\tdescribe()\n}\n",
    "util_test.go": "package shop\n\nfunc paid() any {\n\treturn &Order{1}\n}\n\nfunc late() any { return paid() }\n",
    "bill_test.go": "package shop\n\nfunc TestBill(t *testing.T) {\n\tlate()\n}\n",
}
TYPESCRIPT = {
    "order.ts": "export interface Order {\n  total: number\n}\nexport function describe() {}\n",
    "order.test.ts": "import { describe } from './order'\nit('a', () => { describe() })\n",
    "test/make.ts": "import { Order } from '../order'\nexport function paid(): Order {\n  return { total: 1 }\n}\n",
    "bill.test.ts": "import { paid } from './test/make'\nit('b', () => { paid() })\n",
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (PYTHON, "tests/test_bill.py (constructs Order through paid_order"),
        (GO, "bill_test.go (constructs Order through late"),
        (TYPESCRIPT, "bill.test.ts (constructs Order through paid"),
    ],
)
def test_a_test_that_constructs_a_type_through_a_helper_comes_first(make_project, files, expected):
    project = make_project(files)
    for target in ("Order", "Order.total"):
        reply = project.explore(target, show="tests")
        tests = [line for line in reply.split("\n")[1:] if not line.startswith("util_test.go")]
        assert tests[0].startswith(expected), reply
