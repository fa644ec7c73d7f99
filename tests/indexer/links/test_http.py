"""Requests are linked to the handlers of the routes that serve them."""

from support.links import check_links

SHOP = """
    # file: api/main.py
    from fastapi import APIRouter, FastAPI
    app, router = FastAPI(), None
    orders = APIRouter(prefix="/orders")
    @orders.get("/")
    def index(): ...
    @orders.post("/")
    def create(): ...
    @orders.get("/open")
    def open_orders(): ...
    @orders.get("/{id}")
    def show(id): ...
    @orders.put("/{id}/pay")
    def pay(id): ...
    def make():
        server = FastAPI()
        server.include_router(orders, prefix="/api")
"""


def test_clients_of_scripts():
    check_links(
        SHOP
        + """
    # file: web/paths.ts
    export const BASE = '/api'
    export const paths = { open: `${BASE}/orders/open`, pay: (id) => `${BASE}/orders/${id}/pay` }
    # file: web/orders.ts
    import { BASE, paths } from './paths'
    export class Orders {
      private url = `${BASE}/orders`
      load(id, query, options) {
        fetch('/api/orders')  =>> http index
        fetch(this.url, { method: 'POST' })  =>> http create
        fetch(`${this.url}/${id}?full=1`)  =>> http show
        fetch(`/api/orders${query}`)  =>> http index
        fetch('/api/orders', options)  =>> http index?, http create?
        this.http.get<Order[]>(paths.open)  =>> http open_orders
        client.put(paths.pay(id))  =>> http pay
        api.get('/orders/' + id)  =>> http show
        cy.request('POST', '/api/orders', { type: 'gift' })  =>> http create
        api.post('/api/orders', { url: 'http://localhost/open' })  =>> http create
        ky.post('orders')  =>> http create
        $api.useMutation('put', '/api/orders/{id}/pay')  =>> http pay
        send(config, {
          method: 'POST',
          url: '/api/orders/',  =>> http create
        })
        talk('/api/orders/open')  =>> http open_orders?
      }
    }
    """
    )


def test_clients_of_other_languages_and_test_clients():
    check_links(
        SHOP
        + """
    # file: tests/test_orders.py
    def test_pay(client):
        url = "/api/orders/%s/pay" % 7
        client.put(url)  =>> http pay
        client.get(f"/api/orders/{7}")  =>> http show
    # file: cli/main.go
    package main
    func pay(id int) {
        http.NewRequest(http.MethodPut, fmt.Sprintf("%s/api/orders/%d/pay", host, id), nil)  =>> http api/main.py:pay
    }
    # file: app/Orders.kt
    interface Orders {
        @GET("api/orders/{id}")  =>> http show
        fun one(id: Int): Order
    }
    # file: Remote.java
    @FeignClient(name = "shop", path = "/api")
    interface Remote {
        @PostMapping("/orders") void add();  =>> http create
    }
    """.replace("=>> http pay", "=>> http api/main.py:pay")
    )


def test_what_is_no_request_or_cannot_be_read_gives_no_link():
    check_links(
        SHOP
        + """
    # file: web/other.ts
    const GITHUB = 'https://api.github.com'
    export function other(url, a, b) {
      fetch(url)
      fetch(`/api/${a}/${b}`)
      fetch(`${GITHUB}/api/orders`)
      fetch('/api/orders', { method: 'DELETE' })
      cache.get('/api/orders')
      url.startsWith('/api/orders')
      security.requestMatchers('/api/orders')
      // fetch('/api/orders')
    }
    # file: lib/report.rb
    def rows(data) = data.fetch("orders")
    """
    )


def test_a_client_with_an_unknown_base_may_mean_either_route():
    check_links(
        """
    # file: server.js
    const app = require('express')()
    function page() {}
    function list() {}
    app.get('/users', page)
    app.get('/api/users', list)
    # file: web.js
    fetch('/users')  =>> http page
    client.get('/users')  =>> http page?, http list?
    """
    )


def test_a_handler_that_is_written_in_place_is_a_definition():
    project = check_links(
        """
    # file: server.js
    const express = require('express')
    function load() {}
    function routes() {
      const router = express.Router()
      router.get('/books/:id', (request) => { load() })
      router.post('/books', (request) => {})
      return router
    }
    express().use('/api', (request) => { const books = routes(); books(request) })
    # file: web.js
    fetch('/api/books/1')  =>> http GET /books/:id
    """
    )
    (call,) = project.graph.callers(project.symbol("load"))
    assert call.origin.name == "GET /books/:id"
    assert {edge.origin.name for edge in project.graph.references(call.origin)} == {"routes", "web.js"}


def test_named_routes_and_forms_of_django():
    check_links(
        """
    # file: shop/urls.py
    from . import views
    router = DefaultRouter()
    router.register("tags", views.TagViewSet, basename="tag")
    urlpatterns = [path("cart/", views.Cart.as_view(), name="cart"), path("api/", include(router.urls))]
    # file: shop/views.py
    class Cart(View):
        def post(self, request): ...
    class TagViewSet(viewsets.GenericViewSet):
        def list(self, request): ...
        @action(detail=True, methods=["post"])
        def merge(self, request, pk): ...
    # file: shop/templates/cart.html
    <form method="post" action="{% url 'shop:cart' %}"></form>  =>> http Cart, http Cart.post
    <script>fetch(`/api/tags/${id}/merge/`, {method: "POST"}).then(show)</script>  =>> http TagViewSet.merge
    <!-- <a href="/cart/"></a> -->
    # file: shop/tests/test_tags.py
    def test_list(client):
        client.get(reverse("shop:tag-list"))  =>> http TagViewSet.list
    """
    )


def test_helpers_of_rails():
    check_links(
        """
    # file: config/routes.rb
    Rails.application.routes.draw do
      resources :books do
        post :lend, on: :member
      end
    end
    # file: app/controllers/books_controller.rb
    class BooksController < ApplicationController
      def show; end
      def destroy; end
      def lend
        redirect_to book_path(@book)  =>> http BooksController.show
      end
    end
    # file: app/views/books/_row.html.erb
    <%= button_to "Lend", lend_book_path(book) %>  =>> http BooksController.lend
    <%= button_to "Remove", book_path(book), method: :delete %>  =>> http BooksController.destroy
    """
    )


def test_pages_and_form_actions_of_sveltekit():
    check_links(
        """
    # file: src/routes/(shop)/cart/+page.server.ts
    export const load = async () => {}
    const order = async () => {}
    export const actions = { empty: async () => {}, 'check-out': order }
    # file: src/routes/+page.server.ts
    export const actions = { language: async () => {} }
    # file: src/routes/logout/+server.ts
    export const POST = async () => {}
    # file: src/lib/Menu.svelte
    <button formaction="?/check-out"></button>  =>> http order
    <form method="POST" action="/?/language"></form>  =>> http actions.language
    <button onclick={async () => { await fetch("/logout", { method: "POST" }) }}></button>  =>> http POST
    # file: src/routes/(shop)/cart/+page.svelte
    <form method="POST" action="?/empty"></form>  =>> http actions.empty
    <a href="/cart">Cart</a>  =>> http load
    """
    )


def test_a_call_that_completes_a_path_and_the_wrappers_of_tests_and_hooks():
    check_links(
        SHOP
        + """
    # file: web/orders.ts
    export class Orders {
      base = this.config.getEndpointFor('api/orders')  =>> http index?, http create?
      load(id) {
        this.http.get(`${this.base}/${id}`)  =>> http show
        useUpdateMutation(`/orders/${id}/pay`)  =>> http pay
      }
    }
    # file: tests/OrdersTest.php
    <?php
    $this->getAs('api/orders/open', $admin);  =>> http open_orders
    # file: web/page.gohtml
    <a href="{{ routePath "/api/orders/%d" .ID }}"></a>  =>> http show
    """
    )


def test_the_client_of_another_service_gives_no_certain_link():
    check_links(
        SHOP
        + """
    # file: api/supplier.py
    def sync(base):
        requests.get(f"{base}/api/orders/open")  =>> http open_orders?
        requests.get(f"{base}/api/parcels")
        requests.get(f"{base}/api/prices")
    # file: app/Form.php
    <?php
    $form->get('orders');
    """
    )


def test_a_url_that_is_only_named_is_no_certain_request():
    check_links(
        """
    # file: urls.py
    def home(request): ...
    def status(request): ...
    urlpatterns = [path(route="", view=home, name="home"), path("status", status)]
    # file: tests/test_home.py
    def test_home(self):
        self.client.get(reverse(viewname="home"))  =>> http home
        self.assertRedirects(response, reverse("home"))  =>> http home?
        url = reverse("home")  =>> http home?
        self.client.get(url)  =>> http home
    # file: headers_test.go
    package headers
    func TestHeaders() { http.NewRequest("GET", "/", nil) }
    # file: cache/cache_test.go
    package cache
    func TestCache() { httptest.NewRequest("GET", "/status", nil) }  =>> http status?
    # file: index.html
    <base href="/">
    """
    )


def test_tag_helpers_redirects_and_pages_of_asp_net():
    check_links(
        """
    # file: Controllers/BooksController.cs
    class BooksController {
        [HttpGet] public IActionResult Edit() { return Ok(); }
        [HttpPost] public IActionResult Save() { return RedirectToAction(nameof(Edit)); }  =>> http BooksController.Edit
    }
    # file: Pages/Cart/Index.cshtml.cs
    class CartModel : PageModel {
        public void OnGet() {}
        public void OnPostClearAsync() {}
    }
    # file: Views/Books/List.cshtml
    <form asp-action="Save" method="post">  =>> http BooksController.Save
    <a asp-page="/Cart/Index">  =>> http CartModel.OnGet
    <button asp-page="/Cart/Index" asp-page-handler="Clear">  =>> http CartModel.OnPostClearAsync
    """
    )


def test_forms_hooks_and_wrapped_exports_of_routes_in_files():
    check_links(
        """
    # file: app/api/books/route.ts
    function create() {}
    export function GET() {}
    export const POST = guarded(create)
    # file: app/form.tsx
    useSWR('/api/books', fetcher)  =>> http GET
    const form = <form action="/api/books" method="post" />  =>> http POST, http create
    const link = <a href="/books" />
    # file: List.vue
    <script setup>
    useFetch(() => `/api/books`)  =>> http GET
    </script>
    # file: src/test/kotlin/BooksTest.kt
    fun list() { mockMvc.get("/api/books") }  =>> http GET
    # file: src/routes/login/+page.server.ts
    export const actions = { default: async () => {} }
    # file: src/routes/login/+page.svelte
    <form method="POST" use:enhance>  =>> http actions.default
    """
    )


def test_a_wrapper_of_the_project_completes_the_url_that_it_is_given():
    check_links(
        SHOP
        + """
    @app.put("/api/pay")
    def pay_all(): ...
    # file: web/order.ts
    export class Order {
      request = (method: string, path: string) =>
        fetch(`/api/orders/${this.id}${path}`, { method })  =>> http show?
      pay() { this.request('PUT', '/pay') }  =>> http pay
      load() { this.request('GET', '/') }  =>> http show
    }
    function bankRequest(path) { return fetch(`https://bank.example.com${path}`) }
    bankRequest('/api/orders/open')
    # file: Client.cs
    class Client {
        void Load() { _http.HttpGet<Page>($"orders?page=1"); }  =>> http index
    }
    """
    )


def test_a_gateway_takes_its_prefix_off():
    check_links(
        """
    # file: gateway/application.yml
    routes:
      - id: files
        predicates:
          - Path=/api/file/**
      - id: people
        predicates:
          - Path=/api/people/**
        filters:
          - StripPrefix=2
    # file: people/Owners.java
    class Owners { @GetMapping("/owners") void list() {} }
    # file: gateway/app.js
    $http.get('api/people/owners')  =>> http Owners.list
    $http.get('api/file/owners')
    """
    )


def test_resources_of_flask_and_a_path_that_a_function_completes():
    check_links(
        """
    # file: app.py
    from flask import Flask
    app = Flask(__name__)
    class Books:
        def get(self): ...
    api.add_team_resource(Books, "/api/books", "/api/shelf", endpoint="books")
    @app.route(scoped("/account/forgot"))
    def forgot():
        return url_for("books")  =>> http Books
    # file: web/app.js
    axios.get('api/shelf')  =>> http Books, http Books.get
    axios.get('/account/forgot')  =>> http forgot
    """
    )


def test_routes_of_symfony_in_comments_and_with_defaults():
    check_links(
        """
    # file: src/BookController.php
    <?php
    /** @Route("/books") */
    class BookController {
        /**
         * @Route(
         *     "/{id}/edit", name="book_edit", methods={"POST"}
         * )
         */
        public function edit() {}
        #[Route('/list/{page}.{_format}', defaults: ['page' => 1, '_format' => 'json'])]
        public function index() {}
        #[Route('/{id}.{format}')]
        public function export() {}
    }
    # file: tests/BookTest.php
    <?php
    $client->request('POST', '/books/1/edit');  =>> http BookController.edit
    $client->request('GET', '/books/1/edit');
    $client->request('GET', '/books/1.csv');  =>> http BookController.export
    $client->request('GET', '/books/newest');
    $client->request('GET', '/books/list');  =>> http BookController.index
    """
    )


def test_a_method_that_is_named_like_a_helper_of_rails_and_a_url_that_is_only_a_base():
    check_links(
        """
    # file: config/routes.rb
    root "books#index"
    resources :books
    # file: app/controllers/books_controller.rb
    class BooksController
      def index; end
      def show
        url = root_url + "logo.png"
        url = "#{root_url}settings"
        url = "#{root_url}?page=2"  =>> http BooksController.index
        url = @shelf.books_path(1)  =>> http BooksController.index?
        redirect_to Rails.application.routes.url_helpers.books_path  =>> http BooksController.index
      end
    end
    """
    )


def test_relative_pages_redirects_and_endpoint_classes_of_asp_net():
    check_links(
        """
    # file: Pages/Cart/Done.cshtml.cs
    class DoneModel : PageModel { public void OnGet() {} public void OnPost() {} }
    # file: Pages/Cart/Pay.cshtml.cs
    class PayModel : PageModel {
        public IActionResult OnPost() { return RedirectToPage("Done"); }  =>> http DoneModel.OnGet
    }
    # file: Pages/Cart/Pay.cshtml
    <a asp-page="./Done">Done</a>  =>> http DoneModel.OnGet
    # file: SignIn.cs
    class SignIn : Endpoint {
        [HttpPost("api/session")]
        public void Answer() {}
    }
    # file: web/app.js
    axios.post('/api/session')  =>> http SignIn.Answer
    """
    )


def test_a_route_without_the_start_of_a_url_is_certain_only_if_a_proxy_may_take_it_away():
    pages = """
    # file: app.py
    from flask import Flask
    app = Flask(__name__)
    @app.get("/teams/<id>")
    def team_page(id): ...
    """
    check_links(
        pages
        + """
    # file: web/app.js
    fetch('/api/teams/1')  =>> http team_page
    # file: tests/test_teams.py
    client.get("/api/teams/1")  =>> http team_page?
    """
    )
    check_links(
        pages
        + """
    @app.get("/api/users")
    def users(): ...
    # file: web/app.js
    fetch('/api/teams/1')  =>> http team_page?
    """
    )
