"""Edges that must and must not exist, in each language that has no test file of its own."""

from support.inline import check_calls, check_edges, check_outline


def test_csharp():
    check_calls("""
        # file: Shop/Shop.csproj
        # file: Shop/Usings.cs
        global using Shop.Data;
        # file: Shop/Cart.cs
        namespace Shop.Data {
            public partial class Cart : Base {
                public Line First { get; set; }
                public void Add(int count) { }
                public void Add(Line line, params string[] notes) { }
            }
            public class Base { public virtual void Save() { } }
            public class Line { public void Save() { } }
        }
        # file: Shop/Cart.Totals.cs
        namespace Shop.Data;
        partial class Cart {
            public int Total() {
                Add(1); // => Shop/Cart.cs:Cart.Add@4
                base.Save(); // => Base.Save
                First?.Save(); // => Line.Save
            }
        }
        public static class Queries {
            public static int Query(this IDbConnection connection, string sql) => 1;
        }
        # file: Other/Cart.cs
        namespace Other;
        class Cart { public int Total() => 0; }
        # file: Shop/App.cs
        using Row = Shop.Data.Line;
        namespace Shop.Web;
        class App {
            void Run(IDbConnection db, List<Row> rows, dynamic any, Stream stream) {
                var cart = new Cart(); // => Shop/Cart.cs:Cart
                cart.Total(); // => Shop/Cart.Totals.cs:Cart.Total
                cart.Add(rows[0]); // => Shop/Cart.cs:Cart.Add@5
                rows.ForEach(row => row.Save()); // => Line.Save
                new Other.Cart().Total(); // => Other/Cart.cs:Cart, Other/Cart.cs:Cart.Total
                db.Query("x"); // => Queries.Query
                any.Save(); // => Base.Save?, Line.Save?
                stream.Save(); // => nothing
            }
        }
    """)


def test_php():
    check_calls(r"""
        # file: src/Log.php
        <?php
        namespace App\Log;
        trait Flushes { function flush() {} }
        class Base { function write() {} }
        class Logger extends Base {
            use Flushes;
            function __construct(private readonly Sink $sink) {}
            static function make(): static { return new static(); } // => Logger
            function write() {
                parent::write(); // => Base.write
                $this->sink?->write(); // => Sink.write
                $this->flush(); // => Flushes.flush
                flush(); // => nothing
                helper(); // => helper
            }
        }
        class Sink { function write() {} }
        # file: helpers.php
        <?php
        function helper() {}
        # file: app.php
        <?php
        namespace App;
        use App\Log\{Logger as Log};
        use Vendor\Sink;
        function run(Sink $sink, $any) {
            $log = Log::make(); // => Logger.make
            $log->write(); // => Logger.write
            $sink->write(); // => nothing
            $any->flush(); // => Flushes.flush?
            new \App\Log\Sink; // => Sink
            \helper(); // => helper
        }
    """)


def test_swift():
    check_calls("""
        # file: Sources/Shop/Cart.swift
        public struct Cart {
            var lines: [Line] = []
            func add(line: Line) {}
            func add(count: Int, note: String = "") {}
            func each(_ body: (Line) -> Void) {}
        }
        class Line { func save() {} }
        private func log() {}
        # file: Sources/Shop/Totals.swift
        private func log() {}
        extension Cart {
            func first() async throws -> Line? {
                add(count: 1) // => Sources/Shop/Cart.swift:Cart.add@4
                log() // => Sources/Shop/Totals.swift:log
                for line in lines { line.save() } // => Sources/Shop/Cart.swift:Line.save
            }
        }
        extension String { func split(words: Int) {} }
        # file: Sources/Other/Line.swift
        class Line { func save() {} }
        # file: Tests/ShopTests/CartTests.swift
        @testable import Shop
        func check(text: String) {
            let cart = Cart() // => Cart
            guard let line = try await cart.first() else { return } // => Cart.first
            line.save() // => Sources/Shop/Cart.swift:Line.save
            cart.add(line: line) // => Sources/Shop/Cart.swift:Cart.add@3
            cart.each { item in item.save() } // => Cart.each, Sources/Shop/Cart.swift:Line.save
            text.split(words: 2) // => String.split
            text.split(separator: " ") // => nothing
        }
    """)


def test_kotlin():
    check_calls("""
        # file: shop/Store.java
        package shop;
        public class Store { public void save() {} }
        # file: shop/Cart.kt
        package shop
        open class Base {
            fun clear() {}
        }
        class Cart(private val store: Store) : Base() { // => Base
            fun save() {
                store.save() // => Store.save
                clear() // => Base.clear
            }
            companion object {
                fun empty(): Cart = Cart(Store()) // => Cart, Store
            }
        }
        fun Cart.total(): Int = 1
        private fun log() {}
        # file: shop/Log.kt
        package shop
        private fun log() {}
        fun audit() {
            log() // => shop/Log.kt:log
        }
        # file: app/Main.kt
        package app
        import shop.Cart as Basket
        import shop.*
        import java.io.File
        fun main(file: File) {
            val cart = Basket.empty() // => Cart.empty
            cart!!.save() // => Cart.save
            cart.total() // => Cart.total
            audit() // => audit
            file.save() // => nothing
            file.let { it.clear() } // => Base.clear?
        }
    """)


def test_scala():
    check_calls("""
        # file: Cart.scala
        package shop
        trait Saves { def save(): Unit = () }
        class Line { def save(): Unit = () }
        case class Cart(line: Line) extends Saves {
          def first: Line = line
          def add(count: Int): Cart = {
            save() // => Saves.save
            line.save() // => Line.save
          }
        }
        object Cart { def empty(): Cart = new Cart(new Line) } // => Cart.scala:Cart@4, Line
        # file: Main.scala
        package app
        import shop.{Cart => Basket}, java.io.File
        object Main {
          def run(file: File) = {
            val cart = Basket.empty() // => Cart.empty
            cart add 1 // => Cart.add
            cart.first.save() // => Line.save
            file.save() // => nothing
          }
        }
    """)


def test_ruby():
    check_calls("""
        # file: lib/shop/cart.rb
        module Shop
          module Saves
            def save; end
          end
          class Cart
            include Saves
            attr_reader :owner
            def initialize
              @line = Line.new # => Shop.Line
            end
            def self.call
              new.call # => lib/shop/cart.rb:Shop.Cart, lib/shop/cart.rb:Shop.Cart.call@14
            end
            def call(owner = nil)
              save # => Shop.Saves.save
              @line.save # => Shop.Line.save
              puts owner # => nothing
              empty? # => Shop.Cart.empty?
            end
          end
        end
        # file: lib/shop/line.rb
        module Shop
          class Line
            def save; end
          end
        end
        # file: lib/shop/more.rb
        class Shop::Cart
          def empty?
            owner.save # => Shop.Cart.owner, Shop.Line.save?, Shop.Saves.save?
          end
        end
        # file: app.rb
        cart = Shop::Cart.new # => lib/shop/cart.rb:Shop.Cart
        cart.call # => lib/shop/cart.rb:Shop.Cart.call@14
        Shop::Cart.call # => lib/shop/cart.rb:Shop.Cart.call@11
        File.new("a").save # => nothing
    """)


def test_dart():
    check_calls("""
        # file: pubspec.yaml
        name: shop
        # file: lib/shop.dart
        export 'src/cart.dart';
        # file: lib/src/cart.dart
        part 'line.dart';
        mixin Saves { void save() {} }
        class Cart with Saves {
          final Line line;
          Cart(this.line);
          factory Cart.empty() => Cart(Line()); // => Cart, Line
          Future<Line> first({required Line other}) async {
            other.save(); // => Line.save
            this.line.save(); // => Line.save
            save(); // => Saves.save
          }
        }
        int total() => 1;
        # file: lib/src/line.dart
        part of 'cart.dart';
        class Line { void save() => total(); } // => lib/src/cart.dart:total
        # file: lib/other.dart
        int total() => 2;
        # file: bin/main.dart
        import 'dart:io';
        import 'package:shop/shop.dart';
        import '../lib/other.dart' as other;
        void main(File file) async {
          final cart = Cart.empty(); // => Cart.empty
          final line = await cart.first(); // => Cart.first
          line?.save(); // => Line.save
          cart..save(); // => Saves.save
          total(); // => lib/src/cart.dart:total
          other.total(); // => lib/other.dart:total
          file.save(); // => nothing
        }
    """)


def test_lua():
    check_calls("""
        # file: lua/shop/cart.lua
        local Cart = {}
        local function log() end
        function Cart.new() log() end -- => lua/shop/cart.lua:log
        function Cart:save() end
        function Cart:close()
          self:save() -- => Cart.save
        end
        function shout() end
        return Cart
        # file: lua/shop/init.lua
        local function log() end
        return { log = log, setup = function() end }
        # file: main.lua
        local cart = require("shop.cart")
        local shop = require "shop"
        local json = require("cjson")
        local function run(item)
          cart.new() -- => Cart.new
          shop.log() -- => lua/shop/init.lua:log
          shop.setup() -- => setup
          require("shop.cart").close() -- => Cart.close
          shout() -- => shout
          item:save() -- => Cart.save?
          json.new() -- => nothing
          log() -- => nothing
        end
    """)


def test_elixir():
    check_calls(r"""
        # file: lib/cart.ex
        defmodule Shop.Cart do
          @spec add(t, term) :: t # => nothing
          def add(cart, nil), do: cart # => nothing
          def add(cart, item) when is_map(item), do: log(item) # => Shop.Cart.log
          def add(cart), do: cart
          def total(cart, tax \\ 0), do: 1
          defp log(item), do: item
        end
        # file: lib/line.ex
        defmodule Shop.Line do
          def total(line), do: 1
          def save(line), do: 1
        end
        # file: lib/app.ex
        defmodule Shop.App do
          alias Shop.{Cart}
          import Shop.Line, only: [save: 1]
          def run(cart) do
            cart |> Cart.add(1) # => lib/cart.ex:Shop.Cart.add@3
            Cart.add(cart) # => lib/cart.ex:Shop.Cart.add@5
            Cart.total(cart) # => Shop.Cart.total
            Shop.Line.total(cart) # => Shop.Line.total
            cart |> save # => Shop.Line.save
            store.save(cart) # => Shop.Line.save?
            total(cart, 1) # => Shop.Cart.total?
            Enum.total(cart) # => nothing
            log(cart) # => nothing
          end
        end
    """)


def test_bash():
    check_calls("""
        # file: lib/log.sh
        log() { echo "$1"; }
        # file: other/log.sh
        log() { :; }
        die() { :; }
        # file: bin/deploy
        #!/usr/bin/env bash
        source "$(dirname "$0")/../lib/log.sh"
        cleanup() { :; }
        trap cleanup EXIT # => cleanup
        name=$(log start) # => lib/log.sh:log
        die # => die?
        echo log cleanup # => nothing
    """)


def test_the_scripts_of_vue_and_svelte():
    check_calls("""
        # file: api.ts
        export function load() {}
        export function save() {}
        # file: App.vue
        <template><p>größe save()</p></template> // => nothing
        <b @click="load(1)">{{ save(2) }}</b> // => load
        <!-- <script>save()</script> --> // => nothing
        <script setup lang="ts" generic="T extends Map<A, B>">
        import { load } from './api'
        load() // => load
        </script>
        # file: Page.svelte
        <script module>import { save } from './api'</script>
        <p>save()</p> // => nothing
        {#if ready}<b onclick={() => save()}>a</b>{/if} // => save
        <script>
          save() // => save
          load() // => nothing
        </script>
    """)


def test_markup_refers_to_the_functions_of_its_script():
    project = """
        # file: Card.vue
        <template><b @click="close">close</b></template>
        <script setup>function close() {}</script>
    """
    check_edges(project, "references", "close", ["calls Card.vue", "passes Card.vue"])  # the call is a link


def test_a_component_has_importers():
    project = """
        # file: Card.vue
        <template><p/></template>
        # file: main.ts
        import Card from './Card.vue'
    """
    check_edges(project, "importers", "Card.vue", ["imports main.ts"])


def test_annotations_do_not_hide_kotlin_s_top_level():
    check_outline(
        "a.kt",
        """
        @Preview(name = "a", size = of(1))
        @Composable
        private fun Card() {
        }
        @RunWith(Runner::class)
        @Config(sdk = [35])
        class CardTest {
            fun shows() {}
        }
        @Module
        @InstallIn(App::class)
        class Wiring(val size: Int)
        fun last() {}
        """,
        "function Card 1-4; class CardTest 5-9; method CardTest.shows 8-8; class Wiring 10-12\n"
        "field Wiring.size 12-12; function last 13-13",
    )


def test_ruby_calls_methods_by_their_symbols():
    check_calls("""
        # file: base.rb
        class Base
          def check; end
          def stale?; end
          def show; end
          def title; end
        end
        # file: pages.rb
        class Pages < Base
          before_action :check, only: :show # => Base.check
          validates :show, if: :stale? # => Base.stale?
          def titles(pages)
            pages.map(&:title) # => Base.title?
          end
        end
    """)


def test_csharp_s_extension_blocks_add_to_their_type():
    check_calls("""
        # file: Paint.cs
        public record Brush(int Size);
        public static class Paint {
            extension(Color color) {
                public Color Fade(int alpha) => color;
                public Color Hide() => color.Fade(0); // => Paint.Color.Fade
            }
            extension(Path) { public static string Escape(string name) => name; }
            extension(Brush brush) { public void Dip() {} }
        }
        # file: App.cs
        class App {
            void Run(Color color, Brush brush, Pen pen) {
                color.Hide(); // => Paint.Color.Hide
                Path.Escape("a"); // => Paint.Path.Escape
                brush.Dip(); // => Paint.Brush.Dip
                pen.Dip(); // => nothing
            }
        }
    """)


def test_php_s_define_makes_a_constant():
    check_edges(
        "# file: a.php\n<?php\ndefine('ROOT', 1);\nfunction f() { return ROOT; }", "references", "ROOT", ["uses f"]
    )
