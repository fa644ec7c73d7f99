"""Components are linked by their events and their contexts."""

from support.inline import InlineProject
from support.links import check_links


def test_an_event_of_a_vue_component_leads_only_to_its_own_parents():
    check_links(
        """
    # file: src/Page.vue
    <template>
      <Editor @saved-draft="reload" />  =>> template src/form/Editor.vue, template reload
      <other-list @saved-draft="other()" />
      <a :href="url('users.index')"></a>
    </template>
    <script setup>
    import Editor from './form/Editor.vue'
    function reload() {}
    function other() {}
    </script>
    # file: src/form/Editor.vue
    <script setup>
    const save = () => emit('savedDraft')  =>> event reload
    </script>
    # file: src/old/Editor.vue
    <script setup>
    const save = () => emit('savedDraft')
    </script>
    # file: routes/web.php
    <?php Route::get('users', fn () => 1)->name('users.index');
    """
    )


def test_a_method_of_vue_listens_to_a_bus():
    check_links(
        """
    # file: List.vue
    <script>
    export default {
      methods: { reload() {} },
      mounted() { this.$root.$on('page.refresh', this.reload) },
    }
    </script>
    # file: App.vue
    <script>
    export default { mounted() { this.$root.$emit('page.refresh') } }  =>> event default.reload
    </script>
    """
    )


def test_a_function_that_passes_through_a_context_of_react():
    check_links(
        """
    # file: provider.tsx
    export function Provider() {
      const login = () => {}
      const leave = () => {}
      const value = useMemo(() => ({ login, logout: leave }), [])
      return <AuthContext.Provider value={value} />
    }
    # file: menu.tsx
    export function Menu() {
      const { login } = useAuth()
      const { logout } = useContext(AuthContext)
      login()  =>> context Provider.login
      logout()  =>> context Provider.leave
    }
    # file: other.tsx
    export function Other() {
      const { login } = useShop()
      login()
    }
    """
    )


def test_an_output_of_angular_and_an_inline_template():
    check_links(
        """
    # file: child.ts
    @Component({
      selector: 'app-child',
      template: `<b (click)="pick()"></b>`,  =>> template Child.pick
    })
    export class Child {
      pick() { this.picked.emit() }  =>> event Parent.show
    }
    # file: parent.ts
    @Component({ templateUrl: './parent.html' })  =>> template parent.html
    export class Parent { show() {} total() {} }
    # file: parent.html
    <app-child (picked)="show()" />  =>> template Child, template Parent.show
    @if (total() > 1) {}  =>> template Parent.total
    """
    )


def test_an_object_that_vue_gives_to_every_component():
    check_links(
        """
    # file: src/api.js
    export const saveList = () => {}
    # file: src/other.js
    export const saveList = () => {}
    # file: src/dates.js
    export default class Dates { spell() {} }
    # file: src/main.js
    import * as api from './api'
    import Dates from './dates'
    Vue.prototype.$api = api
    app.config.globalProperties.$dates = new Dates()
    # file: src/Form.vue
    <template><p>{{ $dates.spell() }}</p></template>  =>> context Dates.spell
    <script>
    export default { methods: { submit() {
      this.$api.saveList()  =>> context src/api.js:saveList
      this.$store.saveList()
    } } }
    </script>
    """
    )


def test_the_state_of_svelte_is_the_object_that_it_is_given():
    project = InlineProject(
        """
    # file: lists.ts
    export class Lists { save() {} }
    # file: Page.svelte
    <script>
    import { Lists } from './lists'
    const lists = $derived(new Lists())
    lists.save()
    </script>
    """
    )
    assert [edge.certain for edge in project.graph.callers(project.symbol("Lists.save"))] == [True]
