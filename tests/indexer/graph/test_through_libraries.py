"""The project's objects and functions keep their edges when they pass through a library or a bundler."""

from support.inline import InlineProject, check_calls, check_edges, check_outline


def test_a_locator_gives_an_instance_of_the_class_that_it_is_asked_for():
    check_calls("""
        # file: a.ts
        import { inject, ask, ref, reactive, useRef } from 'framework'
        class Mailer { send() {} }
        class Pager { send() {} }
        function find<T>(name: string): T { return lookUp(name) }
        class Page {
          private mailer = inject(Mailer)
          go() {
            this.mailer.send() // => Mailer.send
            ask(Mailer).send() // => Mailer.send?, Pager.send?
            ask<Mailer>('m').send() // => Mailer.send?, Pager.send?
            ask('m').send() // => nothing
            find<Pager>('p').send() // => find, Pager.send
            useRef<Pager>(null).current.send() // => Pager.send
          }
          watch(pager: Pager) {
            ref(pager).value.send() // => Pager.send
            reactive(pager).send() // => Pager.send
          }
        }
        # file: b.cs
        class Till { public void Open() {} }
        class Door { public void Open() {} }
        class Shop {
          void Run(IServiceProvider services, IOptions<Door> door) {
            services.GetRequiredService<Till>().Open(); // => Till.Open
            door.Value.Open(); // => Door.Open
            services.Describe().Open(); // => nothing
          }
        }
        # file: c.php
        <?php
        class Bank { function pay() {} }
        class Purse { function pay() {} }
        class Money extends Facade { static function getFacadeAccessor() { return Bank::class; } }
        app(Purse::class)->pay(); // => Purse.pay
        app()->make(Purse::class)->pay(); // => Purse.pay
        $container->make(Bank::class)->pay(); // => Bank.pay
        Money::pay(); // => Bank.pay
        # file: D.kt
        class Clock { fun tick() {} }
        class Bomb { fun tick() {} }
        class Screen {
            private val clock by inject<Clock>()
            private val bomb by lazy { Bomb() }
            fun show() {
                clock.tick() // => Clock.tick
                bomb.tick() // => Bomb.tick
            }
        }
        # file: src/lib.rs
        struct Pool;
        impl Pool { fn drain_all(&self) {} }
        fn a(pool: web::Data<Pool>) { pool.drain_all() } // => Pool.drain_all
        fn b(State(pool): State<Arc<Pool>>) { pool.drain_all() } // => Pool.drain_all
        fn c(pools: Vec<Pool>) { pools.drain_all() } // => nothing
    """)


def test_a_relation_holds_an_instance_of_its_model():
    check_calls("""
        # file: models.py
        from django.db import models
        class Author(models.Model):
            def notify(self): ...
        class Editor(models.Model):
            def notify(self): ...
        class Book(models.Model):
            author = models.ForeignKey(
                Author, on_delete=models.CASCADE, related_name="written_books", null=True, blank=True, db_index=True
            )
            editor = models.ForeignKey("staff.Editor")
            title = models.CharField()
            def publish(self):
                self.author.notify() # => Author.notify
                self.editor.notify() # => Author.notify?, Editor.notify?
                self.title.notify() # => nothing
    """)


def test_a_store_has_the_members_that_are_written_in_it():
    check_calls("""
        # file: stores.ts
        import { defineStore, create } from 'stores'
        export const useUser = defineStore('user', { actions: { wipe() {} } })
        export const useList = defineStore('list', () => {
          function wipe() {}
          return { wipe }
        })
        export const useTabs = create<Tabs>()((set) => ({ closeTab: () => {} }))
        # file: page.ts
        import { useUser, useList, useTabs } from './stores'
        function page() {
          useUser().wipe() // => useUser, useUser.wipe
          const list = useList()
          list.wipe() // => useList.wipe
          const close = useTabs((state) => state.closeTab)
          close() // => useTabs.closeTab
          useTabs.getState().closeTab() // => useTabs.closeTab
        }
    """)


def test_an_action_of_a_slice_may_run_its_reducer():
    project = """
        # file: slice.js
        import { createSlice } from 'redux'
        const slice = createSlice({ reducers: { paid() {} } })
        export const { paid } = slice.actions
        # file: page.js
        import { paid } from './slice'
        function pay(dispatch) { dispatch(paid()) }
    """
    check_edges(project, "callers", "slice.paid", ["calls pay?"])
    check_edges(project, "callers", "paid", ["calls pay"])


def test_a_wrapped_or_lazily_loaded_function_keeps_its_callers():
    check_calls("""
        # file: Cell.tsx
        import { memo, connect, describe } from 'ui'
        function Cell() {}
        export function Form() {}
        export function Plot() {}
        export const Wired = connect(null)(Form)
        export default memo(Cell)
        # file: Sheet.tsx
        import { lazy } from 'ui'
        import Box, { Wired } from './Cell'
        const Later = lazy(() => import('./Cell'))
        const LaterPlot = lazy(() =>
          import('./Cell').then((theModuleThatWasLoadedJustNow) => ({ default: theModuleThatWasLoadedJustNow.Plot })),
        )
        function withFrame(Inner) {
          function Frame() {}
          return Frame
        }
        const Framed = Object.assign(withFrame(() => {}), {})
        function Sheet() {
          <Box />; // => Cell
          <Later />; // => Later, Cell
          <LaterPlot />; // => LaterPlot, Plot
          <Framed />; // => Framed
          <Wired />; // => Wired, Form?
          import('./Cell').then((loaded) => loaded.Plot()) // => Plot
          import('elsewhere').then((loaded) => loaded.Plot()) // => nothing
          require('./Cell').Form() // => Form
        }
    """)


def test_a_wrapper_may_change_the_parameters():
    project = InlineProject("""
        # file: a.ts
        const show = asyncHandler((request, response) => {})
        show(1, 2, 3)
    """)
    (call,) = project.graph.callers(project.symbol("show"))
    assert project.graph.fits(call) is None


def test_wrapped_functions_exports_and_columns_are_definitions():
    check_outline(
        "a.js",
        """
        exports.list = guard(() => {})
        exports.other = require('./other')
        export const { enter, leave: exit } = makeAuth()
        function Page() {
          const save = useCallback(() => {}, [])
          const names = rows.map(() => {})
          this.load = () => {}
        }
        const api = router({ byId: open.query(() => {}), ids: rows.map(() => {}) })
        const users = pgTable('users', { email: text() })
        """,
        """variable list 1-1; variable enter 3-3; variable exit 3-3; function Page 4-8; function Page.save 5-5
        method Page.load 7-7; variable api 9-9; method api.byId 9-9; variable users 10-10; field users.email 10-10""",
    )
    check_outline(
        "db/schema.rb",
        """
        create_table "users" do |t|
          t.string "email"
          t.index "email"
        end
        """,
        "key users 1-4; key users.email 2-2",
    )
    check_outline("up.php", "<?php $table->string('email'); $table->dropColumn('age');", "key email 1-1")


def test_the_aliases_of_bundlers_and_import_maps():
    check_calls("""
        # file: web/vite.config.ts
        export default { resolve: { alias: [
          { find: 'tools', replacement: fileURLToPath(new URL('./src/tools', import.meta.url)) },
        ] } }
        # file: web/src/tools/dates.js
        export function day() {}
        # file: web/src/main.js
        import { day } from 'tools/dates'
        import { day as other } from 'toolshed/dates'
        day() // => day
        other() // => nothing
        # file: admin/webpack.config.js
        module.exports = { resolve: { alias: { '@ui': path.resolve(__dirname, 'app', 'ui'), vue$: 'vue/vue.js' } } }
        # file: admin/app/ui/index.js
        export function draw() {}
        # file: admin/app/main.js
        import { draw } from '@ui'
        import { day } from 'tools/dates'
        draw() // => draw
        day() // => nothing
        # file: kit/svelte.config.js
        export default {}
        # file: kit/src/lib/shop.ts
        export function buy() {}
        # file: kit/src/routes/page.ts
        import { buy } from '$lib/shop'
        buy() // => buy
        # file: edge/deno.json
        { "imports": { "shop": "../kit/src/lib/shop.ts" } }
        # file: edge/main.ts
        import { buy } from 'shop'
        buy() // => buy
    """)


def test_markup_calls_members_and_renders_components():
    project = """
        # file: player.ts
        export const player = { pause() {} }
        # file: composables/useSong.ts
        export function useSong() {}
        # file: SongRow.vue
        <template>
          <b @click="player.pause()" /> // => player.pause
          <b @click="skip(1)" /> // => default.skip
          <b>skip(1)</b> // => nothing
        </template>
        <script>
        import { player } from './player'
        useSong() // => useSong?
        export default { methods: { skip() {} } }
        </script>
        # file: Album.vue
        <template><song-row /></template>
        <script setup>import SongRow from './SongRow.vue'</script>
        # file: Radio.vue
        <template><SongRow /></template>
        # file: Other.vue
        <template><SongRow /><!-- <song-row /> --></template>
        <script setup>import SongRow from 'library'</script>
    """
    check_calls(project)
    check_edges(project, "importers", "SongRow.vue", ["imports Album.vue", "uses Album.vue", "uses Radio.vue?"])
