"""Edges that must and must not exist in Java."""

from support.inline import check_calls, check_edges

SHOP = """
    # file: main/shop/Cart.java
    package shop;
    public class Cart implements Saver<Item> {
      public Cart() { this(1); }
      public Cart(int size) {}
      public void add(Item item) {}
      public void add(String name) {}
      public void add(String name, int... counts) {}
      public void save(Item item) {}
      public static Cart empty() { return new Cart(); }
      public static class Line { void print() { empty(); } }  // => Cart.empty
    }
    # file: main/shop/Item.java
    package shop;
    public class Item { public void add(String tag) {} public int size() { return 0; } }
    # file: main/shop/Saver.java
    package shop;
    public interface Saver<T> { void save(T value); }
    # file: main/other/Item.java
    package other;
    public class Item { public int size() { return 1; } }
    # file: test/app/Main.java
    package app;
    import static shop.Cart.empty;
    import java.util.List;
    import shop.*;
    class Main {
      Cart empty;
      void run(List<Item> items, Saver<Item> saver) {
        empty().add("a");  // => Cart.empty, main/shop/Cart.java:Cart.add@6
        empty.add(items.get(0));  // => main/shop/Cart.java:Cart.add@5
        empty.add("a", 1, 2);  // => main/shop/Cart.java:Cart.add@7
        items.size();  // => nothing
        for (var item : items) item.size();  // => main/shop/Item.java:Item.size
        items.forEach(item -> item.size());  // => main/shop/Item.java:Item.size
        new other.Item().size();  // => main/other/Item.java:Item, main/other/Item.java:Item.size
        Saver<Item> lambda = item -> item.size();  // => main/shop/Item.java:Item.size
        saver.save(null);  // => Saver.save
        new Cart(2) {
          public void save(Item item) { add(item); }  // => main/shop/Cart.java:Cart.add@5
        };
      }
      void pass(List<Item> items) { items.forEach(empty::save); }
    }
"""


def test_packages_imports_overloads_and_lambdas():
    check_calls(SHOP)


def test_an_overload_that_a_library_declares_is_no_edge():
    check_calls("""
        # file: Names.java
        class Names extends ArrayList<String> {
          void add(String first, String last, int age) {
            add(first);  // => nothing
          }
        }
        class Plain {
          String toString(int indent) { return toString(); }  // => nothing
        }
    """)


def test_arguments_choose_the_constructor():
    check_edges(SHOP, "callers", "main/shop/Cart.java:Cart.Cart@3", ["calls Cart.empty"])
    check_edges(
        SHOP, "callers", "main/shop/Cart.java:Cart.Cart@4", ["calls main/shop/Cart.java:Cart.Cart@3", "calls Main.run"]
    )


def test_overriders_include_anonymous_classes():
    check_edges(SHOP, "implementations", "Saver.save", ["overrides Cart.save", "overrides Main.run.save"])
    expected = ["calls Main.run via Saver.save", "overrides Main.run.save", "passes Main.pass"]
    check_edges(SHOP, "references", "Cart.save", expected)


def test_a_class_may_begin_with_a_sign_and_so_may_a_package():
    check_calls("""
        # file: a/_impl/$Checks.java
        package a._impl;
        class $Checks { static void check() {} }
        # file: b/Use.java
        package b;
        import static a._impl.$Checks.check;
        class Use {
            void run() {
                check();  // => $Checks.check
            }
        }
    """)
