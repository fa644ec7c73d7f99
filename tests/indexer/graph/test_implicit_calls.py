"""Calls that do not spell their callee's name, or not in the usual way."""

from support.inline import check_calls, check_edges, check_outline


def test_javascript_calls_through_call_apply_and_a_quoted_key():
    check_calls("""
        # file: a.js
        function start() {}
        function Queue() { this.push = () => {} }
        const rpc = { call() {}, stop() {} }
        start.call(null) // => start
        rpc.stop.apply(rpc, []) // => rpc.stop
        rpc.call('start') // => rpc.call
        rpc['stop']() // => rpc.stop
        rpc[stop](); // => nothing
        (0, start)() // => start
        new Queue().push() // => Queue, Queue.push
    """)


def test_calling_an_object():
    check_calls("""
        # file: a.py
        from torch import nn
        class Rule:
            def __call__(self): ...
        class Layer(nn.Module):
            def forward(self): ...
        class Mail:
            def forward(self): ...
        def run(rule: Rule, layer: Layer, mail: Mail):
            rule() # => Rule.__call__
            layer() # => Layer.forward
            mail() # => nothing
            Rule() # => Rule
        # file: B.kt
        class LoadUser { operator fun invoke() {} }
        fun show(load: LoadUser) {
            load() // => LoadUser.invoke
        }
    """)


def test_a_test_calls_the_nearest_fixture_of_each_parameter():
    check_calls("""
        # file: conftest.py
        import pytest
        class Shop:
            def close(self): ...
        class File:
            def close(self): ...
        @pytest.fixture
        def shop():
            yield Shop()
        def helper(): ...
        # file: inner/conftest.py
        import pytest
        @pytest.fixture
        def shop(shop): # => conftest.py:shop
            return shop
        # file: inner/test_a.py
        import pytest
        def test_closes(shop, helper): # => inner/conftest.py:shop
            shop.close() # => Shop.close
        @pytest.mark.parametrize("size, shop", [])
        def test_given(size, shop): ... # => nothing
        def ordinary(shop): ... # => nothing
    """)


def test_ruby_setters_super_concerns_and_jobs():
    check_calls("""
        # file: a.rb
        module Findable
          class_methods do
            def look_up; end
          end
          module ClassMethods
            def forget; end
          end
        end
        class Base
          def save; end
        end
        class Note < Base
          include Findable
          attr_accessor :color
          belongs_to :owner
          def text; end
          def text=(value); end
          def save
            self.text = 1 # => Note.text=
            self.text # => Note.text
            self.color = 1 # => Note.color
            self.owner = 1 # => Note.owner
            super # => Base.save
          end
        end
        class Sweep
          def perform; end
        end
        Note.look_up # => Findable.look_up
        Note.forget # => Findable.ClassMethods.forget
        Sweep.perform_later # => Sweep.perform
        Note.perform_later # => nothing
    """)


def test_php_scopes_and_parent_constructors():
    check_calls("""
        # file: a.php
        <?php
        class Entry extends Model {
          function __construct() {}
          function scopeRecent($query) {}
        }
        class Draft extends Entry {
          function __construct() {
            parent::__construct(); // => Entry.__construct
            Draft::recent(); // => Entry.scopeRecent
            Draft::oldest(); // => nothing
          }
        }
    """)


def test_a_delegate_calls_its_target():
    check_calls("""
        # file: a.ex
        defmodule Stock do
          def count(item), do: item
        end
        defmodule Front do
          defdelegate count(item), to: Stock # => Stock.count
        end
    """)


def test_constructors_that_are_called_without_their_name():
    check_calls("""
        # file: a.cpp
        struct Pen { Pen(int width) {} };
        struct Desk : Pen {
          Pen spare;
          Pen *lent;
          Desk()
            : Pen(1), // => Pen
              spare(2), // => Pen
              lent(nullptr) {} // => nothing
        };
        # file: b.cs
        class Cup { public Cup(int size) {} }
        class Mug() : Cup(2) {} // => Cup
        class Shelf {
          Cup First { get; } = new(1); // => Cup
          async Task<Cup> Take() { return new(1); } // => Cup
          Uri Link() => new("a"); // => nothing
          void Put(int row, Cup cup) {
            Put(1, new(1)); // => Shelf.Put, Cup
            cup = new(2); // => Cup
          }
        }
        # file: C.kt
        open class Shape(size: Int)
        class Dot : Shape {
            constructor() : super(1) // => Shape
        }
    """)


def test_csharp_attributes_and_initializers():
    project = """
        # file: a.cs
        class TimedAttribute : Attribute { }
        class Timed { }
        class Required { }
        class Task { public bool Late { get; set; } }
        class Train { public bool Late { get; set; } }
        # file: b.cs
        class Plan {
          [Timed] // => TimedAttribute
          [Required] // => nothing
          object Make() => new Task { Late = true };
        }
    """
    check_calls(project)
    check_edges(project, "references", "Task.Late", ["uses Plan.Make"])
    check_edges(project, "references", "Train.Late", [])


def test_generated_accessors_and_calls_between_java_and_kotlin():
    project = """
        # file: Trip.java
        @Getter
        class Trip {
          private Guide guide;
          @Setter private int days;
        }
        class Guide {
          private String name;
          void greet() {}
          String getName() { return name; }
          void setName(String other) {}
        }
        record Stop(Guide host) {}
        # file: Maps.kt
        class Atlas { var pages: Int = 0 }
        object Compass { fun north() {} }
        fun distance() = 1
        fun read(guide: Guide) = guide.name
        fun write(guide: Guide) { guide.name = "a" }
        # file: Use.java
        class Use {
          void use(Trip trip, Stop stop, Atlas atlas, Object any) {
            trip.getGuide().greet(); // => Trip.guide, Guide.greet
            trip.setDays(1); // => Trip.days
            trip.setGuide(null); // => nothing
            stop.host().greet(); // => Stop.host, Guide.greet
            if (any instanceof Stop(Guide found)) found.greet(); // => Guide.greet
            atlas.getPages(); // => Atlas.pages
            Compass.INSTANCE.north(); // => Compass.north
            MapsKt.distance(); // => distance
            OtherKt.distance(); // => nothing
          }
        }
    """
    check_calls(project)
    check_edges(project, "callers", "Guide.getName", ["calls read"])
    check_edges(project, "callers", "Guide.setName", ["calls write"])


def test_a_string_that_spells_a_path_is_a_possible_reference():
    project = """
        # file: app/hooks.py
        class Audit: ...
        # file: settings.py
        HOOKS = ["app.hooks.Audit"]
        OTHERS = ["library.hooks.Audit"]
        # file: src/lib.rs
        fn usual_size() {}
        struct Page {
            #[serde(default = "usual_size")]
            size: u8,
        }
        fn shout() { shout!("usual_size") }
        # file: a.php
        <?php
        class Blog {
          function boot() { add_action('init', [$this, 'load']); }
          function say() { log(['a', 'b', 'load']); }
          function load() {}
        }
    """
    check_edges(project, "references", "Audit", ["uses HOOKS?"])
    check_edges(project, "references", "usual_size", ["passes Page?"])
    check_edges(project, "references", "Blog.load", ["passes Blog.boot?"])


def test_the_items_inside_rust_macros_are_definitions():
    check_outline(
        "a.rs",
        """
        cfg_if::cfg_if! {
            if #[cfg(unix)] {
                fn home() {
                }
            } else {
                fn drive() {}
            }
        }
        lazy_static! {
            static ref NAMES: Names = Names::new();
        }
        thread_local! {
            static LEVEL: u8 = 0;
        }
        bitflags::bitflags! {
            pub struct Mode: u8 { const READ = 1; }
        }
        """,
        """function home 3-4; function drive 6-6; constant NAMES 10-10; constant LEVEL 13-13; enum Mode 16-16
        constant Mode.READ 16-16""",
    )
