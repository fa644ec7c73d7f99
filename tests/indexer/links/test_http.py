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
