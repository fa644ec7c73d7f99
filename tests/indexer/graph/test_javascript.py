"""Edges that must and must not exist in JavaScript and TypeScript."""

from support.inline import InlineProject, check_calls, check_edges


def test_barrels_defaults_and_aliases():
    check_calls("""
        # file: lib/a.ts
        function run() {}
        export default function main() { run() }
        export const stop = () => {}
        # file: lib/b.ts
        export function run() {}
        export default () => {}
        # file: lib/index.ts
        export * from './a'
        export * from './b.js'
        export * from './index'
        export * as bs from './b'
        export { default as start, stop as halt } from './a'
        # file: app.tsx
        import { run, start, halt as quit, bs } from './lib'
        import Anything from './lib/b'
        import * as lib from './lib'
        import { stop } from 'react'
        run()  // => lib/b.ts:run
        start()  // => main
        quit()  // => stop
        bs.run()  // => lib/b.ts:run
        lib.stop()  // => stop
        stop()  // => nothing
        const page = <Anything />  // => default
    """)


def test_tsconfig_paths_and_workspaces():
    check_calls("""
        # file: tsconfig.base.json
        { /* shared */ "compilerOptions": { "paths": { "@app/*": ["./apps/web/src/*"], }, } }
        # file: apps/web/tsconfig.json
        { "extends": "../../tsconfig.base" }
        # file: apps/web/src/util.ts
        export function slug() {}
        # file: packages/ui/package.json
        { "name": "@acme/ui", "exports": { ".": { "import": "./dist/index.js" }, "./*": "./dist/*.js" } }
        # file: packages/ui/src/index.ts
        export function slug() {}
        # file: packages/ui/src/forms.ts
        export function field() {}
        # file: apps/web/src/page.ts
        import { slug } from '@app//util'
        import { slug as other } from '@acme/ui'
        import { field } from '@acme/ui/forms'
        slug()  // => apps/web/src/util.ts:slug
        other()  // => packages/ui/src/index.ts:slug
        field()  // => field
    """)


def test_a_broken_tsconfig_costs_only_its_own_project_certainty():
    written = """
        # file: a/tsconfig.json
        { "compilerOptions": {
        # file: a/util.ts
        export function one() {}
        # file: a/main.ts
        import { one } from 'app/util'
        one()  // => one?
        # file: b/tsconfig.json
        { "compilerOptions": { "baseUrl": "." } }
        # file: b/util.ts
        export function two() {}
        # file: b/main.ts
        import { two } from 'util'
        two()  // => two
    """
    check_calls(written)
    assert [path for path, _ in InlineProject(written).graph.problems()] == ["a/tsconfig.json"]


def test_commonjs_and_prototypes():
    check_calls("""
        # file: view.js
        module.exports = View
        function View() {}
        View.prototype.render = function () {
          this.lookup()  // => View.lookup
        }
        View.prototype.lookup = function lookup() {}
        # file: app.js
        var app = exports = module.exports = {}
        app.init = function () {
          this.use()  // => app.use
        }
        app.use = function () {}
        # file: util.js
        exports.one = function () {}
        exports.two = function () {
          exports.one()  // => one
        }
        # file: more.js
        function three() {}
        module.exports = { three, four() {} }
        # file: main.js
        const View = require('./view')
        const util = require('./util')
        const { three, four: last } = require('./more')
        const app = require('./app')
        new View().render()  // => View, View.render
        util.one()  // => one
        three()  // => three
        last()  // => four
        app.use()  // => app.use
    """)


def test_receivers_and_callback_parameters_are_typed_by_declarations():
    check_calls("""
        # file: core.ts
        export class Context { text = () => 1; #hide() {} }
        export class Other { text() {}; map() {} }
        export type Handler<C = Context> = (c: Context) => unknown
        export interface Route {
          <P extends string>(path: P, handler: Handler): App
          <P>(handler: Handler): App
        }
        export class App {
          get!: Route
          constructor(private other: Other, public all: Map<string, Other>) {}
          async load(): Promise<Context[]> {
            this.other.text()  // => Other.text
            this.all.get('a')?.text()  // => Other.text
            setTimeout(function () { this.text() })  // => Context.text?, Other.text?, f.text?
          }
        }
        export class Box<T> { open(): T {} }
        export const isOther = (x: unknown): x is Other => true
        # file: use.ts
        import { App, Box, Context, Other, isOther, type Handler } from './core'
        let app: App
        app.get('/', (c) =>
          c.text())  // => Context.text
        const handler: Handler = (c) => c.text()  // => Context.text
        const make = (): Handler => async function named(c) { c.text() }  // => Context.text
        async function f({ other }: { n: number; other: Other }, box: Box<Other>, x: unknown) {
          const all = await app.load()
          all.map((each) => each.text())  // => Context.text
          other.text()  // => Other.text
          box.open().text()  // => Box.open, Other.text
          ;(x as Other).text()  // => Other.text
          if (isOther(x)) {
            x.text()  // => Other.text
          }
          const local = { text() {} }
          local.text()  // => f.text
        }
    """)


def test_objects_hand_out_their_functions():
    check_calls("""
        # file: a.ts
        export function useTimer() { function start() {}; return { start } }
        export default { install() {} }
        # file: b.ts
        import plugin, { useTimer } from './a'
        const { start: begin } = useTimer()
        begin()  // => useTimer.start
        plugin.install()  // => default.install
        let all: Record<string, typeof plugin>
        all.first.install()  // => default.install
    """)


def test_references_to_a_field_include_shorthands():
    written = """
        # file: a.ts
        interface Options { size: number }
        function typed(o: Options) { const { size } = o }
        function builds(size: number) { return { size } }
        function unrelated(size: number, all: Map<string, string>) { return size + all.size }
    """
    check_edges(written, "references", "Options.size", ["uses typed", "uses builds?"])


def test_patching_a_global_in_one_file_does_not_capture_its_calls():
    check_calls("""
        # file: a.test.ts
        export {}
        console.log = () => {}
        # file: b.ts
        export {}
        console.log(1)  // => nothing
    """)


STORES = """
    # file: store.ts
    export interface Store { load(id: string): void }
    export class Disk implements Store { load(id: string) {} }
    export const memory: Store = { load(id) {} }
    export function pick(a: string): Store
    export function pick(a: number): Store
    export function pick(a: unknown) { return memory }
    # file: index.ts
    export { Disk as Drive, pick } from './store'
    # file: use.ts
    import { Drive, pick } from './index'
    function any() { pick('a').load('x') }
    function exact(d: Drive) { d.load('x'); return { Drive: 1, pick } }
"""


def test_interfaces():
    check_edges(STORES, "callers", "Disk.load", ["calls any via Store.load", "calls exact"])
    check_edges(STORES, "implementations", "Store.load", ["overrides Disk.load", "overrides memory.load"])


def test_a_call_goes_to_the_body_behind_overload_signatures():
    check_edges(STORES, "callees", "any", ["calls store.ts:pick@6", "calls Store.load"])


def test_references_and_importers_go_through_a_barrel():
    check_edges(STORES, "references", "Disk", ["imports index.ts", "imports use.ts", "uses exact"])
    check_edges(
        STORES, "references", "store.ts:pick@6", ["imports index.ts", "imports use.ts", "calls any", "passes exact"]
    )
    check_edges(STORES, "importers", "store.ts", ["imports index.ts"] * 2 + ["imports use.ts"] * 2)


def test_a_script_sees_the_classes_of_other_scripts():
    check_calls("""
        # file: keys.js
        class Keys { listen() {} }
        # file: module.js
        export class Map { get() {} }
        # file: app.js
        /* We import nothing. */
        const keys = new Keys() // => Keys?
        keys.listen() // => Keys.listen?
        new Map().get() // => nothing
    """)
