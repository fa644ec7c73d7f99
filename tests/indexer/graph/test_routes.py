import pytest
from daypack.indexer.errors import DaypackError
from support.inline import InlineProject
from support.links import check_routes


def test_express():
    check_routes(
        """
        # file: app.js
        const express = require('express'), axios = require('axios')
        const app = express(), V1 = '/v1'
        app.use(`/api${V1}`, auth, require('./users'))
        app.use(process.env.BASE + '/admin', admin())
        require('./health')(app)
        function admin() { const router = express.Router(); router.all('/', () => {}); return router }
        app.get('view engine', fallback)
        axios.get('/users', () => {})
        cache.get('/users', 1)
        # file: users.js
        const router = require('express').Router(), pages = require('./pages')
        router.get('/users/:id', auth, wrap(pages.show))
        router.route('/users').get(auth, pages.list).post(function () {})
        module.exports = router
        # file: pages.js
        exports.show = () => {}
        exports.list = () => {}
        # file: health.js
        module.exports = function health(server) { server.get(['/up', '/ok'], () => {}) }
        # file: tests/users.test.js
        require('express')().use('/test', require('../users'))
        """,
        """
        GET /api/v1/users/:id show
        GET /api/v1/users list
        POST /api/v1/users -
        ANY /{*process.env.BASE}/admin/ -
        GET /up -
        GET /ok -
        """,
    )


def test_hono():
    check_routes(
        """
        # file: index.ts
        import { Hono } from 'hono'
        import books from './books'
        const app = new Hono().basePath('/api')
        app.route('/books', books).route('/again', app)
        app.on(['PUT', 'DELETE'], '/cache', (c) => c.text(''))
        # file: books.ts
        import { Hono } from 'hono'
        const save = (c) => c.text('')
        export default new Hono<Env>().get('/:id', (c) => c.get('user')).post(save)
        """,
        """
        PUT|DELETE /api/cache -
        GET /api/books/:id -
        POST /api/books/:id save
        """,
    )


def test_flask():
    check_routes(
        """
        # file: app.py
        from flask import Flask
        import shop
        app = Flask(__name__)
        app.register_blueprint(shop.cart, url_prefix="/basket")
        app.register_blueprint(shop.items)
        class Info: ...
        app.add_url_rule("/info", view_func=Info.as_view("info"))
        @mock.patch("a.b")
        def other(): ...
        # file: shop.py
        cart = Blueprint("cart", __name__, url_prefix="/cart")
        items = Blueprint("items", __name__, url_prefix="/items")
        @cart.route("/", strict_slashes=False, methods=["GET", "POST"])
        def edit(): ...
        @items.route("/<int:id>")
        @login_required
        def show(id): ...
        """,
        """
        ANY /info Info
        GET|POST /basket/ edit
        GET /items/<int:id> show
        """,
    )


def test_methods_in_a_constant_are_read_and_unknown_ones_are_not_guessed():
    check_routes(
        """
        # file: app.py
        from flask import Flask
        from settings import OTHER_METHODS
        app = Flask(__name__)
        INPUT_METHODS = ["POST"]
        @app.route("/a", methods=INPUT_METHODS)
        def take(): ...
        @app.route("/b", methods=OTHER_METHODS)
        def other(): ...
        # file: main.go
        package main
        import "github.com/gorilla/mux"
        const write = "PUT"
        func save() {}
        func main() { r := mux.NewRouter(); r.HandleFunc("/c", save).Methods(write) }
        # file: server.js
        const fastify = require('fastify')(), WRITES = ['PATCH', 'DELETE']
        function change() {}
        fastify.route({ method: WRITES, url: '/d', handler: change })
        """,
        """
        POST /a take
        ANY /b other
        PUT /c save
        PATCH|DELETE /d change
        """,
    )


def test_fastapi():
    check_routes(
        """
        # file: main.py
        from fastapi import FastAPI
        from users import router as users
        VERSION = "v1"
        def make():
            app = FastAPI()
            app.include_router(users, tags=["a"], prefix=f"/{VERSION}")
        # file: users.py
        router = APIRouter(prefix="/users")
        @router.delete(path="/{id}")
        async def remove(id): ...
        @router.get("")
        def index(): ...
        """,
        """
        DELETE /v1/users/{id} remove
        GET /v1/users index
        """,
    )


DJANGO = r"""
    # file: site/urls.py
    from blog import views
    extra = [path("about/", views.about)]
    urlpatterns = [
        path("blog/", include("blog.urls")),
        re_path(r"^(?P<lang>\w+)/", include([path("more/", include(extra))])),
        path("admin/", admin.site.urls),
    ]
    # file: blog/urls.py
    from .views import Post
    urlpatterns = [re_path(r"^(?P<year>[0-9]{4})/(?P<rest>.+)\.html$", login_required(Post.as_view()))]
    # file: blog/views.py
    def about(request): ...
    class Post(View):
        def get(self, request): ...
"""


def test_django():
    check_routes(DJANGO, "ANY /<lang>/more/about/ about\nANY /blog/<int:year>/{*rest}.html Post")
    project = InlineProject(DJANGO)
    assert [route.methods for route in project.graph.routes().handled_by(project.symbol("Post.get"))] == [("GET",)]


def test_gin():
    check_routes(
        """
        # file: go.mod
        module shop
        # file: main.go
        package main
        import ("shop/users"; "github.com/gin-gonic/gin")
        func main() {
            r := gin.Default()
            v1 := r.Group("/v1", auth)
            users.Register(1, v1.Group("users"))
            r.Handle(http.MethodPut, "/ping", func(c *gin.Context) {})
            mux.Handle("/other", handler)
        }
        # file: users/users.go
        package users
        type API struct{}
        func (a *API) Show(c *gin.Context) {}
        func Register(n int, group *gin.RouterGroup) {
            api := &API{}
            group.GET("/:id", auth, api.Show)
        }
        """,
        """
        PUT /ping -
        GET /v1/users/:id API.Show
        """,
    )


def test_axum():
    check_routes(
        """
        # file: Cargo.toml
        [package]
        name = "shop"
        # file: src/main.rs
        use axum::{Router, routing::get};
        mod users;
        fn main() {
            let api = Router::new().nest("/users", users::router());
            let app = Router::new().route("/", get(|| async {})).nest("/api", api).layer(trace);
            headers.get(name);
        }
        # file: src/users.rs
        pub fn router() -> Router {
            Router::new().route("/{id}", get(show).delete(remove)).with_state(state)
        }
        async fn show() {}
        async fn remove() {}
        """,
        """
        GET / -
        GET /api/users/{id} show
        DELETE /api/users/{id} remove
        """,
    )


def test_spring():
    check_routes(
        """
        # file: Users.java
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping(Users.BASE + "/users")
        class Users {
            static final String BASE = "/api";
            @GetMapping void index() {}
            @PostMapping(produces = "a/b", value = {"/a", "b"}) void save() {}
            @RequestMapping(path = "/{id}", method = RequestMethod.DELETE) void remove() {}
            @Cacheable("x") void other() {}
        }
        """,
        """
        GET /api/users Users.index
        POST /api/users/a Users.save
        POST /api/users/b Users.save
        DELETE /api/users/{id} Users.remove
        """,
    )


@pytest.fixture
def shop(make_project):
    app = """
        import express from 'express'
        import { show } from './pages'
        const app = express()
        app.get('/users/:id', show)
        app.get('/users/me', (req) => {
          return 'me'
        })
        app.post('/orders/:id(\\\\d+)/:note?', show)
        app.get('/files/*', show)
    """
    return make_project({"app.js": app, "pages.js": "export function show() {\n  load()\n}\nfunction load() {}\n"})


@pytest.mark.parametrize(
    "target", ["GET /users/42", "/users/:id", "get http://localhost:80/users/42/?a=1", "users/{id}"]
)
def test_a_request_gives_the_registration_and_the_handler(shop, target):
    expected = "GET /users/:id\napp.js:4\napp.get('/users/:id', show)\npages.js:1-3 show\nexport function show() {"
    assert shop.explore(f"route:{target}") == expected + "\n  load()\n}"


def test_the_route_that_spells_out_most_comes_first(shop):
    text = shop.explore("route:GET /users/me")
    assert text.startswith("GET /users/me\napp.js:5-7\n")
    assert text.endswith("also match: GET /users/:id app.js:4")


@pytest.mark.parametrize(
    ("target", "served"),
    [("/orders/1", True), ("/orders/1/x", True), ("/orders/x", False), ("/files/a/b", True), ("/filesystem", False)],
)
def test_parameters(shop, target, served):
    assert shop.explore(f"route:{target}").startswith("No route serves") != served


def test_no_match_lists_the_nearest(shop):
    assert shop.explore("route:GET /order/7").split("\n")[1].startswith("POST /orders/")
    assert shop.explore("route:PUT /users/7").split("\n")[1] == "GET /users/:id: pages.js:1-3 show"
    assert shop.explore("route:").startswith("4 routes\n")


def test_other_views_are_of_the_handler(shop):
    assert "load" in shop.explore("route:GET /users/42", show="callees")


def test_a_bad_target_and_a_project_without_routes(shop, make_project):
    with pytest.raises(DaypackError, match="route:GET /users/42"):
        shop.explore("route:FETCH /users")
    assert make_project({"a.py": "x = 1\n"}).explore("route:/a").startswith("Found no routes")
