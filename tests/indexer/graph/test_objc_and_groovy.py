"""The definitions and edges of Objective-C and Groovy."""

from daypack.indexer import languages
from support.inline import check_calls, check_edges, check_outline

OBJC = """
    # file: Cart.h
    #import <UIKit/UIKit.h>
    NS_ASSUME_NONNULL_BEGIN
    @protocol Payer <NSObject>
    - (void)pay:(int)amount;
    @end
    @interface Cart : NSObject
    @property (nonatomic, weak, nullable) id<Payer> payer;
    + (instancetype)shared;
    - (void)add:(NSString *)item;
    - (void)add:(NSString *)item count:(int)count NS_SWIFT_NAME(add(_:count:));
    - (void)add:(NSString *)item price:(int)price;
    @end
    NS_ASSUME_NONNULL_END
    # file: Cart.m
    #import "Cart.h"
    #include "tax.h"
    @implementation Cart
    + (instancetype)shared { return nil; }
    - (void)add:(NSString *)item {
        [self add:item count:1]; // => Cart.m:Cart.add@8
    }
    - (void)add:(NSString *)item count:(int)count {
        [self.payer pay:tax(count)]; // => Payer.pay, tax.c:tax
        [_payer pay:1]; // => Payer.pay
        [item add:item]; // => nothing
    }
    - (void)add:(NSString *)item price:(int)price {}
    @end
    # file: tax.h
    int tax(int n);
    # file: tax.c
    #include "tax.h"
    int tax(int n) { return n; }
    # file: Shop.m
    #import "Cart.h"
    @interface Card : NSObject <Payer>
    @end
    @implementation Card
    - (void)pay:(int)amount {
        Cart *cart = [[Cart alloc] init]; // => Cart.h:Cart
        [cart add:@"a" price:2]; // => Cart.m:Cart.add@13
        [[Cart shared] add:@"a"]; // => Cart.m:Cart.add@5, Cart.m:Cart.shared
        [cart add:@"a" weight:2]; // => nothing
        pay(1); // => nothing
    }
    @end
"""


def test_objective_c_messages_bind_by_their_whole_selector():
    check_calls(OBJC)
    check_edges(OBJC, "implementations", "Payer.pay", ["overrides Card.pay"])


def test_a_selector_is_a_target_and_a_class_is_one_meaning(make_project):
    header = "@interface Cart : NSObject\n- (void)add:(int)a;\n@end\n"
    methods = "- (void)add:(int)a {}\n- (void)add:(int)a\n    count:(int)n { [self add:a]; }\n"
    project = make_project({"Cart.h": header, "Cart.m": f"@implementation Cart\n{methods}@end\n"})
    for target in ("add:count:", "Cart.add:count:", "-[Cart add:count:]"):
        assert project.explore(target).startswith("Cart.m:3-4 Cart.add\n")
    assert "ambiguous" not in project.explore("Cart", show="references")
    assert project.explore("Cart.h:2", show="callers").startswith("Cart.add (Cart.h:2): 1 caller")


def test_objective_c_enums_that_a_macro_declares():
    source = "typedef NS_ENUM(NSInteger, Mode) {\n  ModeFast,\n};\n"
    check_outline("a.m", source, "enum Mode 1-3; constant Mode.ModeFast 2-2")


def test_matlab_and_c_headers_are_no_objective_c():
    assert languages.language_of("a.m", "function y = f(x)\n  y = x;\nend\n") == ""
    assert languages.language_of("a.h", "/** @endcode */\nint f(void);\n") == "cpp"


def test_groovy_calls_bind_through_types_and_into_java():
    check_calls("""
        # file: shop/Tax.java
        package shop;
        public class Tax { public static int of(int n) { return n; } }
        # file: shop/Cart.groovy
        package shop
        class Cart extends Base {
            Item first = new Item(1) // => Item
            Cart(int size) { }
            def add(String name, count = 1) {
                first.price() // => Item.price
                log "added ${Tax.of(count)} of(2)" // => Base.log, Tax.of
                def pattern = /log(x)'/ // => nothing
                // log(1) // => nothing
                name.price() // => nothing
                [1].each { Item item -> item?.price() } // => Item.price
                retry(times: 2, wait: 1) { } // => shop/Base.groovy:Base.retry@4
                retry { } // => shop/Base.groovy:Base.retry@5
            }
        }
        # file: shop/Base.groovy
        package shop
        abstract class Base {
            protected void log(String text) throws IOException { }
            def retry(Map options, Closure work) { }
            def retry(Closure work) { }
        }
        class Item { int price() { 1 } }
        # file: CartSpec.groovy
        import shop.Cart as Basket
        class CartSpec extends Specification {
            def "adds an item"() {
                def cart = new Basket(1) // => Cart
                cart.add 'a' // => Cart.add
                helper() // => nothing
            }
        }
        # file: Jenkinsfile
        def helper() { }
        node { stage('a') { helper() } } // => helper
    """)


def test_groovy_definitions():
    source = """
        enum Size { SMALL, LARGE }
        interface Payer {
            void pay(int amount)
        }
        class CartSpec {
            static final LIMIT = 3
            CartSpec() { }
            @Unroll
            def "adds up"() {
                if (x) { def local = 1 }
            }
        }
    """
    expected = """enum Size 1-1; constant Size.SMALL 1-1; constant Size.LARGE 1-1; interface Payer 2-4
        method Payer.pay 3-3; class CartSpec 5-12; field CartSpec.LIMIT 6-6; constructor CartSpec.CartSpec 7-7
        test adds up 8-11"""
    check_outline("a.groovy", source, expected)
    check_outline("A.groovy", "@interface Library {\n}\n", "interface Library 1-2")
