"""Edges that must and must not exist in Python."""

from support.inline import check_calls, check_edges


def test_imports_aliases_and_reexports_lead_past_namesakes():
    check_calls("""
        # file: src/shop/__init__.py
        from .billing import total as amount
        from . import report
        # file: src/shop/billing.py
        def total(): ...
        def tax(): ...
        # file: src/shop/report.py
        from .billing import *
        def total():
            tax()  # => tax
        # file: tests/test_shop.py
        import json
        import shop.billing as b
        import shop.report
        from shop import amount
        def test(tax):
            amount()  # => src/shop/billing.py:total
            b.total()  # => src/shop/billing.py:total
            shop.report.total()  # => src/shop/report.py:total
            shop.report.tax()  # => tax
            json.total()  # => nothing
            tax()  # => nothing
            total()  # => nothing
    """)


def test_receivers_are_typed_by_declarations():
    check_calls("""
        # file: a.py
        class Cart:
            def save(self): ...
            def get(self): ...
            def __enter__(self): return self
            @classmethod
            def new(cls) -> "Cart":
                return cls()  # => Cart
        class Draft:
            def save(self): ...
        # file: b.py
        from typing import Optional, cast
        from a import Cart, Draft
        class Shop:
            draft: Optional[Draft]
            def __init__(self, carts: dict[str, Cart]):
                self.cart = Cart()
                self.all = carts
            @property
            def last(self) -> Draft | None: ...
            def run(self, unknown, drafts: list[Draft], d: dict):
                self.draft.save()  # => Draft.save
                self.cart.save()  # => Cart.save
                self.last.save()  # => Draft.save
                self.all["x"].save()  # => Cart.save
                Cart.new().save()  # => Cart.new, Cart.save
                cast(Draft, unknown).save()  # => Draft.save
                for key, cart in self.all.items():
                    cart.save()  # => Cart.save
                [each.save() for each in drafts]  # => Draft.save
                with Cart() as held:
                    held.save()  # => Cart.save
                unknown.save()  # => Cart.save?, Draft.save?
                d.get()  # => nothing
                {}.get()  # => nothing
                if isinstance(unknown, Cart):
                    unknown.save()  # => Cart.save
    """)


def test_a_variable_has_the_values_that_reach_it():
    check_calls("""
        # file: a.py
        class A:
            def go(self): ...
        class B:
            def go(self): ...
        def f(flag, given, typed: A = None):
            x = A()
            x.go()  # => A.go
            x = B()
            x.go()  # => B.go
            if flag:
                x = A()
                given = B()
                typed = make()
            x.go()  # => A.go?, B.go?
            given.go()  # => A.go?, B.go?
            typed.go()  # => A.go
            build = B
            build()  # => B
    """)


def test_inheritance_follows_the_method_order_and_cycles_end():
    check_calls("""
        # file: a.py
        from b import Loop
        class Base:
            def run(self): ...
        class Left(Base): ...
        class Right(Base):
            def run(self):
                super().run()  # => Base.run
        class Both(Left, Right):
            def start(self):
                self.run()  # => Right.run
                type(self).run(self)  # => Right.run
                run()  # => nothing
        class Ring(Loop):
            def spin(self):
                self.turn()  # => Loop.turn
                self.start()  # => nothing
        # file: b.py
        from a import Ring, lost
        from b import lost
        class Loop(Ring):
            def turn(self):
                lost()  # => nothing
    """)


def test_delegation_is_no_recursion_and_languages_do_not_mix():
    check_calls("""
        # file: a.py
        class Outbox:
            def send(self):
                self.mailer.send()  # => nothing
        # file: a.js
        export class Mailer { send() {} }
    """)


SHAPES = """
    # file: shapes.py
    SIDES = 4
    class Shape:
        def __init__(self, name): ...
        def area(self): ...
    class Square(Shape):
        def area(self):
            return SIDES
    class Tile(Square):
        def area(self): ...
    class Circle(Shape):
        def __init__(self): ...
        def area(self): ...
    # file: api/__init__.py
    from shapes import SIDES as N, Square
    # file: use.py
    from api import N, Square
    from shapes import Circle, Shape
    def any_shape(s: Shape): return s.area()
    def circle(c: Circle): return c.area()
    def square(): return Square("a").area() * N
    def guess(x): return x.area(), Circle()
    def passes(s: "Square"): return map(Square.area, [s])
    def shadows(N):
        # N, SIDES
        return N, "SIDES are four", dict(SIDES=1)
"""


def test_callers_include_calls_through_a_base_but_not_through_a_sibling():
    expected = ["calls any_shape via Shape.area", "calls square", "calls guess?"]
    check_edges(SHAPES, "callers", "Square.area", expected)


def test_callers_of_a_constructor_include_the_subclasses_that_inherit_it():
    check_edges(SHAPES, "callers", "Shape.__init__", ["calls square"])


def test_references_follow_aliases_and_skip_what_binds_elsewhere():
    expected = ["uses Square.area", "imports api/__init__.py", "imports use.py", "uses square"]
    check_edges(SHAPES, "references", "SIDES", expected)


def test_subtypes_and_overriders_are_transitive():
    check_edges(SHAPES, "implementations", "Shape", ["extends Square", "extends Tile", "extends Circle"])
    check_edges(SHAPES, "implementations", "Square.area", ["overrides Tile.area"])
    check_edges(SHAPES, "bases", "Tile", ["extends Square", "extends Shape"])
    check_edges(SHAPES, "bases", "Tile.area", ["overrides Square.area", "overrides Shape.area"])


def test_uses_and_imports():
    check_edges(SHAPES, "uses", "passes", ["uses Square", "passes Square.area"])
    check_edges(SHAPES, "importers", "api/__init__.py", ["imports use.py"])
    expected = ["imports SIDES", "imports Square", "imports api/__init__.py", "imports Circle", "imports Shape"]
    check_edges(SHAPES, "imports", "use.py", expected)


def test_each_name_of_a_chained_assignment_is_a_definition():
    check_calls("""
        # file: a.py
        class Log:
            def warn(self): ...
        log = logger = Log()
        # file: b.py
        from a import log, logger
        log.warn() # => Log.warn
        logger.warn() # => Log.warn
    """)


def test_a_mixin_may_call_what_the_other_bases_of_its_subclasses_define():
    check_calls("""
        # file: a.py
        class Retrying:
            def retry(self):
                self.fetch()  # => Client.fetch?
        class Stranger:
            def fetch(self): ...
        # file: b.py
        from a import Retrying
        class Client:
            def fetch(self): ...
        class Api(Retrying, Client): ...
    """)
