"""Edges that must and must not exist in Rust."""

from support.inline import InlineProject, check_calls, check_edges, check_outline

SHOP = """
    # file: core/Cargo.toml
    [package]
    name = "shop-core"
    # file: core/src/lib.rs
    mod cart;
    pub mod total;
    pub use cart::*;
    pub use total::total;
    pub trait Save { fn save(&self); }
    #[macro_export]
    macro_rules! shout { () => {} }
    # file: core/src/total.rs
    pub fn total() -> u8 { 0 }
    pub fn any() {}
    #[cfg(any(unix))]
    pub struct Draft;
    impl Draft { pub fn add(&self) {} }
    # file: core/src/cart/mod.rs
    mod save;
    use crate::total::{self, Draft};
    pub struct Cart { drafts: Vec<Draft>, last: Option<Box<Draft>> }
    pub enum Slot { Full(Draft), Empty }
    impl Cart {
        pub fn new() -> Result<Self, ()> { todo!() }
        pub fn add(&self, slot: Slot) {
            total::total();  // => total
            self.drafts.iter().for_each(|d| d.add());  // => Draft.add
            if let Some(d) = &self.last { d.add() }  // => Draft.add
            match slot {
                Slot::Full(d) => d.add(),  // => Draft.add
                Slot::Empty => {}
            }
        }
    }
    #[cfg(test)]
    mod tests {
        use super::*;
        fn t() { assert!(Cart::new().is_ok()); }  // => Cart.new
    }
    # file: core/src/cart/save.rs
    impl crate::Save for super::Cart {
        fn save(&self) {
            Self::new();  // => Cart.new
        }
    }
    # file: app/Cargo.toml
    [package
    # file: app/src/main.rs
    use shop_core::{total as sum, Cart, Save};
    fn run<S: Save>(any: S, boxed: Box<dyn Save>, text: String) -> Result<(), ()> {
        let cart = Cart::new()?;
        cart.save();  // => Cart.save
        let cart = cart.add(todo!());  // => Cart.add
        any.save();  // => Save.save
        boxed.save();  // => Save.save
        text.add();  // => nothing
        other!(1, sum());  // => total
        shop_core::shout!();  // => shout
    }
"""


def test_crates_modules_impls_and_macros():
    check_calls(SHOP)


def test_traits():
    check_edges(SHOP, "implementations", "Save", ["implements Cart"])
    check_edges(SHOP, "implementations", "Save.save", ["overrides Cart.save"])
    check_edges(SHOP, "callers", "Cart.save", ["calls run"] + ["calls run via Save.save"] * 2)


def test_awaiting_a_builder_does_not_give_the_builder():
    check_calls("""
        # file: main.rs
        struct Builder;
        impl Builder { fn json(&self, body: u8) {} }
        impl IntoFuture for Builder { fn into_future(self) {} }
        async fn f(b: Builder) {
            b.await.json();  // => Builder.json?
        }
    """)


def test_an_attribute_calls_nothing():
    check_edges(SHOP, "callers", "any", [])


def test_a_broken_manifest_is_reported():
    assert [path for path, _ in InlineProject(SHOP).graph.problems()] == ["app/Cargo.toml"]


def test_bitflags_are_definitions():
    text = "bitflags! {\n  pub struct Mode: u8 {\n    const VI = 1;\n    const ALL = Self::VI.bits() | 2;\n  }\n}"
    check_outline("a.rs", text, "enum Mode 2-5; constant Mode.VI 3-3; constant Mode.ALL 4-4")


def test_property_tests_are_definitions():
    text = """
        proptest! {
            #![proptest_config(Config::with_cases(9))]
            fn fits(
                s in r"[^x]+".prop_filter("a", |s| s.len() > 1),
                n in select(vec![1, 2]),
            ) {
            }
            fn packs(count in 0u64..=40, size in 1u64..=8) {
            }
        }
        use proptest::prelude::*;
    """
    check_outline("a.rs", text, "function fits 3-7; function packs 8-9")


def test_an_inner_module_s_import_from_its_file_is_a_reference():
    written = "# file: src/lib.rs\nstruct Cell;\nmod tests {\n    use super::Cell;\n}"
    check_edges(written, "references", "Cell", ["imports tests"])


def test_a_path_means_a_module_and_a_macro_may_declare_a_variable():
    check_calls("""
        # file: src/lib.rs
        mod render;
        pub struct Page;
        impl Page { fn flush(&self) {} }
        pub fn render() {
            render::start(); // => start
            with_page!(page => { page.flush() }); // => Page.flush?
            stdout::flush(); // => nothing
            pair!(render, (1)); // => nothing
        }
        # file: src/render.rs
        pub fn start() {}
    """)


def test_traits_that_are_implemented_for_every_type_or_for_a_library_s():
    project = """
        # file: src/lib.rs
        mod other;
        pub trait Handler { fn boxed(self) {} fn run(self); }
        impl<F> Handler for F { fn run(self) {} }
        pub struct Frame;
        impl From<Frame> for Vec<u8> { fn from(frame: Frame) -> Self { todo!() } }
        fn index() {}
        fn serve(text: String) {
            index.boxed(); // => Handler.boxed
            index.run(); // => F.run
            text.boxed(); // => Handler.boxed?
            Vec::from(text); // => Vec.from?
        }
        fn any() { Handler::run(index) }
        # file: src/other.rs
        fn without_the_trait(text: String) { text.boxed() } // => nothing
    """
    check_calls(project)


def test_deref_lends_members_and_a_cell_does_not():
    check_calls("""
        # file: src/lib.rs
        struct Head;
        impl Head { fn close(&self) {} fn get_mut(&self) {} fn clone(&self) {} }
        struct Boxed(Box<Head>);
        impl std::ops::Deref for Boxed { type Target = Head; }
        fn run(boxed: Boxed, cell: RefCell<Head>, shared: Arc<Mutex<Head>>) {
            boxed.close(); // => Head.close
            boxed.clone(); // => nothing
            cell.get_mut(); // => nothing
            cell.borrow().close(); // => Head.close
            shared.lock().unwrap().close(); // => Head.close
        }
    """)


def test_a_glob_import_hides_nothing_outside_its_module_or_when_it_is_lost():
    check_calls("""
        # file: src/lib.rs
        pub mod bytes { pub use crate::on_bytes::*; }
        pub use crate::on_text::made_by_a_macro::*;
        pub use crate::on_text::Pattern;
        mod on_bytes;
        mod on_text;
        fn run() {
            use crate::on_bytes::columns::*;
            Pattern::new(); // => src/on_text.rs:Pattern.new
            crate::Pattern::new(); // => src/on_text.rs:Pattern.new
            bytes::Pattern::new(); // => src/on_bytes.rs:Pattern.new
        }
        # file: src/on_bytes.rs
        pub struct Pattern;
        impl Pattern { pub fn new() {} }
        # file: src/on_text.rs
        pub struct Pattern;
        impl Pattern { pub fn new() {} }
    """)
