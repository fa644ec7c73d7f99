"""What a change breaks. A line that ends in `BROKEN` must be named as broken, one in `MAYBE` as possibly so."""

import pytest

# The files, the one that defines `total`, that definition, and how it gains a parameter.
SHOPS = {
    "python": (
        {
            "shop/__init__.py": "",
            "shop/price.py": "def total(n):\n    return n\n\ndef other():\n    return total(2)  # BROKEN\n",
            "shop/cart.py": "from . import price\n\ndef pay(x):\n    x.total(1)\n    return price.total(1)  # BROKEN\n",
            "shop/own.py": "def total(n): ...\ntotal(3)\n",
        },
        "shop/price.py",
        "def total(n):\n    return n\n",
        ("total(n)", "total(n, tax)"),
    ),
    "typescript": (
        {
            "price.ts": "export function total(n: number) { return n }\nconst other = () => total(2) // BROKEN\n",
            "cart.ts": "import * as price from './price'\nfunction pay() {\n  price.total(1) // BROKEN\n}\n",
            "own.ts": "function total(n: number) {}\nexport const x = total(3)\n",
        },
        "price.ts",
        "export function total(n: number) { return n }\n",
        ("total(n: number)", "total(n: number, tax: number)"),
    ),
    "go": (
        {
            "go.mod": "module shop\n",
            "price/price.go": "package price\n\nfunc Total(n int) int { return n }\n",
            "price/more.go": "package price\n\nfunc other() int {\n\treturn Total(2) // BROKEN\n}\n",
            "main.go": 'package main\n\nimport "shop/price"\n\nfunc main() {\n\tprice.Total(1) // BROKEN\n}\n',
            "own/own.go": "package own\n\nfunc Total(n int) int { return Total(3) }\n",
        },
        "price/price.go",
        "func Total(n int) int { return n }\n",
        ("Total(n int)", "Total(n, tax int)"),
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/price.rs": "pub fn total(n: i32) -> i32 { n }\npub fn other() -> i32 {\n    total(2) // BROKEN\n}\n",
            "src/lib.rs": "mod price;\nmod own;\npub fn pay() -> i32 {\n    price::total(1) // BROKEN\n}\n",
            "src/own.rs": "fn total(n: i32) -> i32 { total(3) }\n",
        },
        "src/price.rs",
        "pub fn total(n: i32) -> i32 { n }\n",
        ("total(n: i32)", "total(n: i32, tax: i32)"),
    ),
    "java": (
        {
            "shop/Price.java": "package shop;\nclass Price implements Cloneable {\n  int total(int n) { return n; }\n"
            "  int other() {\n    return total(2); // BROKEN\n  }\n}\n",
            "shop/Cart.java": "package shop;\nclass Cart {\n  void f(Price p) {\n p.total(1); // BROKEN\n  }\n}\n",
            "shop/Own.java": "package shop;\nclass Own {\n  int total(int n) { return total(3); }\n}\n",
        },
        "shop/Price.java",
        "  int total(int n) { return n; }\n",
        ("total(int n)", "total(int n, int tax)"),
    ),
}


@pytest.mark.parametrize("language", SHOPS)
def test_a_removed_function_breaks_each_use(check, language):
    files, path, definition, _ = SHOPS[language]
    assert "otal removed" in check(files, (path, definition, ""))


@pytest.mark.parametrize("language", SHOPS)
def test_a_new_required_parameter_breaks_each_call(check, language):
    files, path, _, edit = SHOPS[language]
    assert "otal (signature)" in check(files, (path, *edit))


def test_a_rename_breaks_what_was_not_updated(check):
    files = {
        "a.py": "def total(n):\n    return n + 1\n",
        "b.py": "from a import total  # BROKEN\n\ntotal(1)  # BROKEN\nrun(total)  # BROKEN\n",
        "c.py": "from a import total\n\ntotal(1)\n",
        "d.py": "from a import total as due  # BROKEN\n",
    }
    reply = check(files, ("a.py", "total", "amount"), ("c.py", "total", "amount"))
    assert "amount (renamed from total)" in reply and "broken: total renamed to amount" in reply


def test_lines_are_those_of_the_new_revision(check):
    files = {"a.py": "def f(): ...\ndef g(): ...\n", "b.py": "import a\n\ndef run():\n    a.f()  # BROKEN\n"}
    check(files, ("a.py", "def f(): ...\n", ""), ("b.py", "def run", "X = 1\nY = 2\n\ndef run"))


def test_a_deleted_or_moved_file_breaks_its_importers(check):
    body = "def f():\n    return 1\n"
    files = {"a.py": body, "b.py": "from a import f  # BROKEN\nf()  # BROKEN\n"}
    assert "a.py (deleted)" in check(files, ("a.py", None))
    assert "c.py (renamed from a.py)" in check(files, ("a.py", None), ("c.py", body))


def test_a_changed_constructor_breaks_constructions(check):
    files = {"a.py": "class Cart:\n    def __init__(self):\n        pass\n", "b.py": "import a\na.Cart()  # BROKEN\n"}
    check(files, ("a.py", "(self)", "(self, owner)"))


def test_an_optional_parameter_does_not_hide_shifted_arguments(check):
    files = {"a.py": "def f(n, tax=0): ...\n", "b.py": "import a\na.f(1)  # BROKEN\na.f(1, 2)  # MAYBE\n"}
    check(files, ("a.py", "(n, ", "(n, unit, "))


def test_a_call_whose_arguments_cannot_be_checked_may_lack_a_new_parameter(check):
    check({"a.py": "@wrapped\ndef f(n): ...\nf(1)  # MAYBE\n"}, ("a.py", "(n)", "(n, unit)"))


def test_a_call_that_may_spread_a_result_may_lack_a_new_parameter(check):
    code = "package a\nfunc f(n int) {}\nfunc one() int { return 1 }\nfunc g() { f(one()) } // MAYBE\n"
    check({"a.go": code}, ("a.go", "(n int)", "(n int, unit int)"))


def test_a_function_inside_another_is_followed_too(check):
    code = "def run():\n    def step(n):\n        return n\n    return step(1)  # {}\n"
    check({"a.py": code.format("BROKEN")}, ("a.py", "(n)", "(n, unit)"))
    check({"a.py": code.format("MAYBE")}, ("a.py", "    def step(n):\n        return n\n", ""))
    check(
        {"a.py": code.format("")},
        ("a.py", "def run():\n    def step(n):\n        return n", "def step(n): ...\ndef run():"),
    )


def test_an_overload_does_not_hide_a_break(check):
    price = "class Price {\n  int total(int n) { return n; }\n  int total() { return 0; }\n}\n"
    cart = "class Cart {\n  void pay(Price p) {\n    p.total();\n    p.total(1); // BROKEN\n  }\n}\n"
    check({"Price.java": price, "Cart.java": cart}, ("Price.java", "(int n)", "(int n, int tax)"))
    check({"Price.java": price, "Cart.java": cart}, ("Price.java", "  int total(int n) { return n; }\n", ""))


USER = {"a.py": "def f(n):\n    return n\n", "b.py": "import a\na.f(1)\n"}


@pytest.mark.parametrize(
    "edits",
    [
        [("a.py", "(n)", "(n, tax=0)")],
        [("a.py", "(n)", "(*ns)")],
        [("a.py", "def f(n)", "@inject\ndef f(db, n)")],
        [("a.py", "(n)", "(n, tax)"), ("b.py", "(1)", "(1, 2)")],
        [("a.py", "from c import f\n"), ("c.py", "def f(n):\n    return n\n")],
        [("a.py", "def g(n):\n    return n\n\nf = g\n")],
        [("a.py", None), ("a/__init__.py", "def f(n):\n    return n\n")],
        [("a.py", None), ("b.py", None)],
    ],
)
def test_a_complete_change_breaks_nothing(check, edits):
    check(USER, *edits)


@pytest.mark.parametrize(
    "text", ["from math import fabs as f\n", "from lib import *\n", "def __getattr__(name): ...\n"]
)
def test_a_name_that_may_come_from_elsewhere_is_not_surely_broken(check, text):
    check(USER | {"b.py": "import a\na.f(1)  # MAYBE\n"}, ("a.py", text))


def test_a_removed_override_falls_back_on_its_base(check):
    method = "    def save(self):\n        return 2\n"
    text = "class Base:\n    def save(self): ...\n\nclass Cart(Base):\n    x = 1\n" + method
    check({"a.py": text, "b.py": "from a import Cart\nCart().save()\n"}, ("a.py", method, ""))
    text = "from lib import Model\n\nclass Cart(Model):\n    x = 1\n" + method
    check({"a.py": text, "b.py": "from a import Cart\nCart().save()  # MAYBE\n"}, ("a.py", method, ""))


def test_a_function_that_the_language_also_has_is_not_surely_broken(check):
    own = "func min(a, b int) int { return a }\n"
    files = {"go.mod": "module m\n", "a.go": f"package m\n\n{own}\nfunc f() int {{\n\treturn min(1, 2) // MAYBE\n}}\n"}
    check(files, ("a.go", own, ""))


def test_a_call_that_was_wrong_before_or_is_meant_to_be_is_not_broken_now(check):
    user = "import a\na.f()\n\n\nwith pytest.raises(TypeError):\n    a.f(1)  # MAYBE\n"
    check(USER | {"b.py": user}, ("a.py", "(n)", "(n, tax)"))


def test_annotations_and_parameter_names_leave_nothing_behind(check):
    text = "class A:\n    def f(self, x):\n        pass\n"
    files = {"a.py": text, "b.py": "import a\n" + text.replace("A", "B(a.A)")}
    check(files, ("a.py", "(self, x)", "(self, y: int) -> str"))


def test_implementations_left_behind(check):
    files = {
        "Shape.java": "interface Shape {\n  int area();\n}\n",
        "Box.java": "class Box implements Shape {\n  public int area() { return 1; } // MAYBE\n}\n",
        "Dot.java": "class Dot implements Shape {\n  public int area() { return 0; }\n}\n",
    }
    check(files, ("Shape.java", "area()", "area(int scale)"), ("Dot.java", "area()", "area(int scale)"))
    check(files, ("Shape.java", "int area", "long area"), ("Dot.java", "int area", "long area"))
    files = {
        "go.mod": "module m\n",
        "shape.go": "package m\n\ntype Shape interface {\n\tArea() int\n}\n",
        "box.go": "package m\n\ntype Box struct{} // MAYBE\n\nfunc (Box) Area() int { return 1 }\n",
        "dot.go": "package m\n\ntype Dot struct{}\n\nfunc (Dot) Area() int { return 0 }\n"
        "func (Dot) Edge() int { return 0 }\n",
    }
    assert "Shape.Edge is new" in check(files, ("shape.go", "Area() int\n", "Area() int\n\tEdge() int\n"))


ITEMS = """from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, NamedTuple
from lib import Model

@dataclass(frozen=True)
class Item:
    name: str
    tags: list[str] = field(default_factory=list)

@dataclass
class Gift(Item):
    note: str = ""

@dataclass
class Row(Model):
    name: str

class Pair(NamedTuple):
    name: str

@dataclass
class Free:
    title: str
"""


def test_a_new_field_breaks_the_constructions_that_lack_it(check):
    calls = """from a import *
Item("a")  # BROKEN
Item(name="a", tags=[])  # BROKEN
Item("a", sku="b")
Item(**values)
Gift("a", note="b")  # BROKEN
Row("a")
Pair("a")  # BROKEN
Item()
Free("a")
"""
    harmless = "title: str\n    n: ClassVar[int]\n    m: int = field(init=False)\n    _: KW_ONLY\n    k: int = 0"
    edits = ("a.py", "name: str", "name: str\n    sku: str"), ("a.py", "title: str", harmless)
    check({"a.py": ITEMS, "b.py": calls}, *edits)


def test_a_new_head_or_a_first_constructor_breaks_constructions(check):
    files = {
        "Tag.java": "record Tag(int a) {\n  Tag {}\n  Tag() { this(1); } // BROKEN\n}\n",
        "Fee.java": "class Fee {\n  int n;\n}\n",
        "Use.java": "class Use {\n  Object a = new Tag(1); // BROKEN\n  Object b = new Tag();\n"
        "  Object c = new Fee(); // BROKEN\n}\n",
        "Box.kt": "data class Box(val a: Int, val z: Int = 0)\n",
        "use.kt": "fun f() {\n  Box(1) // MAYBE\n  Box(b = 2, a = 1)\n}\n",
        "Pin.cs": "record Pin(int a);\n",
        "Use.cs": "class Other {\n  object a = new Pin(1); // MAYBE\n  object b = new Pin(b: 1, a: 2);\n}\n",
    }
    check(
        files,
        ("Tag.java", "(int a)", "(int a, int b)"),
        ("Fee.java", "int n;", "int n;\n  Fee(int n) {}"),
        ("Box.kt", "val a: Int", "val a: Int, val b: Int"),
        ("Pin.cs", "(int a)", "(int a, int b)"),
    )


def test_a_renamed_keyword_breaks_the_calls_that_pass_it(check):
    files = {
        "cart.rb": "class Cart\n  def total(off: 0, tax: 0)\n  end\n  def ship(fast: true)\n  end\nend\n",
        "use.rb": "Cart.new.total(off: 1) # BROKEN\nCart.new.total(tax: 1)\nCart.new.ship(fast: false)\n",
    }
    check(files, ("cart.rb", "off:", "rebate:"), ("cart.rb", "fast: true", "options = {}"))


def test_an_attribute_that_is_no_longer_assigned(check):
    files = {
        "a.py": "class Base:\n    def __init__(self, x):\n        self.owner = x\n        self.due_date = x\n"
        "        self.size = x\n\nclass Order(Base): ...\n\n"
        "class Pet:\n    def __init__(self):\n        self.owner = 1\n",
        "b.py": "from a import Order, Pet\ndef f(order: Order, pet: Pet, any):\n    print(order.owner)  # BROKEN\n"
        "    print(pet.owner, any.owner, order.size)\n    print(any.due_date)  # MAYBE\n",
        "c.js": "class Car {\n  constructor(x) { this.owner = x }\n  f() { return this.owner } // MAYBE\n}\n",
        "d.rb": "class Van\n  attr_reader :owner # MAYBE\n  def initialize(x)\n    @owner = x\n  end\n"
        "  def f\n    @owner # MAYBE\n  end\nend\nclass Bus\n  def f\n    @owner\n  end\nend\n",
        "e.php": "<?php\nclass Cab {\n  function __construct($x) { $this->owner = $x; }\n"
        "  function f() { return $this->owner; } // MAYBE\n}\n",
    }
    check(
        files,
        ("a.py", "self.due_date", "self.due"),
        ("a.py", "self.size = x", "self.size, self.unit = x"),
        *((path, "owner = x", "buyer = x") for path in ("a.py", "c.js", "d.rb")),
        ("e.php", "owner = ", "buyer = "),
    )
