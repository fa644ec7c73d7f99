"""The routes of each framework that `graph/test_routes.py` does not cover."""

from support.links import check_routes


def test_routes_by_the_paths_of_files():
    check_routes(
        """
        # file: app/(shop)/api/books/[id]/route.ts
        export async function GET() {}
        const remove = () => {}
        export { remove as DELETE }
        # file: app/books/page.tsx
        export default function Books() {}
        # file: pages/api/files/[...path].ts
        export default function serve() {}
        # file: src/routes/feed/[[lang]]/+server.js
        export const POST = () => {}
        # file: server/api/users/index.get.ts
        export default defineEventHandler(() => {})
        # file: src/pages/Home.tsx
        export default function Home() {}
        """,
        """
        GET /api/books/{id} GET
        DELETE /api/books/{id} remove
        GET /books Books
        ANY /api/files/{*path} serve
        POST /feed/:lang? POST
        GET /api/users default
        """,
    )


def test_nestjs_fastify_and_koa():
    check_routes(
        """
        # file: nest/main.ts
        app.setGlobalPrefix('api')
        # file: nest/books.ts
        import { Controller, Get } from '@nestjs/common'
        @Controller('books')
        export class Books {
          @Get(':isbn')
          one() {}
        }
        # file: fastify/app.js
        import pets from './pets.js'
        const app = Fastify()
        app.register(pets, { prefix: '/pets' })
        app.route({ method: 'PUT', url: '/flag', handler: raise })
        function raise() {}
        # file: fastify/pets.js
        export default async function (server) { server.get('/:id', { schema }, function pet() {}) }
        # file: koa.js
        const outer = new Router({ prefix: '/v1' }), inner = new Router()
        function list() {}
        inner.get('/', list)
        outer.use('/toys', inner.routes())
        """,
        """
        GET /api/books/:isbn Books.one
        PUT /flag raise
        GET /pets/:id default.pet
        GET /v1/toys/ list
        """,
    )


def test_ninja():
    check_routes(
        """
        # file: urls.py
        from books import router
        api = NinjaAPI()
        api.add_router("/books", router)
        urlpatterns = [path("api/", api.urls)]
        # file: books.py
        router = Router()
        @router.get("/{id}")
        def one(request, id): ...
        """,
        "GET /api/books/{id} one",
    )


def test_go():
    check_routes(
        """
        # file: go.mod
        module shop
        # file: std.go
        package shop
        import "net/http"
        func show() {}
        func std(mux *http.ServeMux) {
            mux.HandleFunc("GET /std/{id}", show)
            router.HandleFunc("/gorilla", show).Methods("PUT")
        }
        # file: chi.go
        package shop
        import "github.com/go-chi/chi/v5"
        func admin() chi.Router { r := chi.NewRouter(); r.Delete("/{id}", show); return r }
        func wire() {
            r := chi.NewRouter()
            r.Route("/chi", func(r chi.Router) {
                r.With(auth).Get("/{id}", show)
                r.Mount("/admin", admin())
            })
            cache.Get("/key", value)
        }
        # file: echo.go
        package shop
        import "github.com/labstack/echo/v4"
        func echoes(e *echo.Echo) { e.Group("/echo").POST("/a", show, auth) }
        # file: fiber.go
        package shop
        import "github.com/gofiber/fiber/v2"
        func fibers() { app := fiber.New(); v1 := app.Group("/fiber"); v1.Get("/:id", show) }
        """,
        """
        GET /std/{id} show
        PUT /gorilla show
        GET /chi/{id} show
        DELETE /chi/admin/{id} show
        POST /echo/a show
        GET /fiber/:id show
        """,
    )


def test_actix_and_rocket():
    check_routes(
        """
        # file: Cargo.toml
        [package]
        name = "shop"
        # file: src/main.rs
        mod pets;
        #[get("/{id}")]
        async fn book() {}
        async fn save() {}
        fn main() {
            App::new().service(web::scope("/books").service(book).route("/new", web::post().to(save)));
            rocket::build().mount("/pets", pets::routes());
        }
        # file: src/pets.rs
        pub fn routes() -> Vec<Route> { routes![pet] }
        #[delete("/<id>?<force>")]
        fn pet() {}
        """,
        """
        GET /books/{id} book
        POST /books/new save
        DELETE /pets/<id> pet
        """,
    )


def test_annotations():
    check_routes(
        """
        # file: Books.kt
        @RestController
        @RequestMapping("/books")
        class Books {
            @GetMapping("/{id}")
            fun one(id: Long) = 1
        }
        # file: Pets.java
        @Path("pets")
        class Pets { @PUT @Path("{id}") void save() {} }
        interface Api { @GetMapping("/lions") void lions(); }
        @RestController @RequestMapping("/zoo")
        class Zoo implements Api, Serializable {
            public void lions() {}
            @GetMapping void all() {}
        }
        @FeignClient("rates")
        interface Rates { @GetMapping("/rates") String rates(); }
        # file: src/Tickets.php
        <?php
        #[Route('/tickets')]
        class Tickets {
            #[IsGranted('admin')]
            #[Route('/{id}', name: 'ticket', methods: ['GET', 'HEAD'])]
            public function show() {}
        }
        """,
        """
        GET /books/{id} Books.one
        PUT /pets/{id} Pets.save
        GET /zoo/lions Zoo.lions
        GET /zoo Zoo.all
        GET|HEAD /tickets/{id} Tickets.show
        """,
    )


def test_asp_net():
    check_routes(
        """
        # file: Api.cs
        [ApiController, Route("api/[controller]")]
        public class TaxesController {
            [HttpGet("{id:int}")] public Tax One(int id) { return null; }
            [HttpPost] [Route("/bulk")] public void Add() {}
        }
        public class HomeController { public IActionResult About() { return null; } }
        class Program {
            static void Ping() {}
            static void Main() { var v1 = app.MapGroup("/v1"); v1.MapGet("/ping", Ping); }
        }
        """,
        """
        GET /api/Taxes/{id:int} TaxesController.One
        POST /bulk TaxesController.Add
        ANY /Home/About/{id?} HomeController.About
        GET /v1/ping Program.Ping
        """,
    )


def test_laravel():
    check_routes(
        r"""
        # file: routes/api.php
        <?php
        use App\BookController;
        Route::middleware('auth')->prefix('v1')->group(function () {
            Route::apiResource('books', BookController::class)->except(['destroy']);
            Route::group(['prefix' => 'old'], function () { Route::post('find', 'BookController@index'); });
        });
        Route::get('/search', \App\Search::class);
        # file: app/Books.php
        <?php
        namespace App;
        class BookController { public function index() {} public function update() {} public function destroy() {} }
        class Search { public function __invoke() {} }
        """,
        """
        GET /api/v1/books BookController.index
        PUT|PATCH /api/v1/books/{book} BookController.update
        POST /api/v1/old/find BookController.index
        GET /api/search Search.__invoke
        """,
    )


def test_rails():
    check_routes(
        """
        # file: config/routes.rb
        Rails.application.routes.draw do
          root "pages#home"
          get "about" => "pages#home"
          namespace :admin do
            resources :books, only: %i[index show] do
              member do
                patch :lend
              end
              resource :cover, only: :show
            end
          end
        end
        # file: app/controllers/pages_controller.rb
        class PagesController
          def home; end
        end
        # file: app/controllers/admin/books_controller.rb
        class BooksController
          def index; end
          def create; end
          def lend; end
        end
        # file: app/controllers/admin/covers_controller.rb
        class CoversController
          def show; end
        end
        """,
        """
        GET / PagesController.home
        GET /about PagesController.home
        GET /admin/books BooksController.index
        PATCH /admin/books/:id/lend BooksController.lend
        GET /admin/books/:book_id/cover CoversController.show
        """,
    )


def test_versions_of_nestjs():
    check_routes(
        """
        # file: main.ts
        app.enableVersioning({ defaultVersion: '1', type: VersioningType.URI })
        app.setGlobalPrefix('api')
        # file: users.ts
        import { Controller, Get } from '@nestjs/common'
        @Controller('users')
        class Users {
          @Get() list() {}
          @Get() @Version('2') newer() {}
          @Get('me') @Version(VERSION_NEUTRAL) me() {}
        }
        """,
        """
        GET /api/v1/users Users.list
        GET /api/v2/users Users.newer
        GET /api/users/me Users.me
        """,
    )


def test_a_django_project_whose_root_is_a_package():
    check_routes(
        """
        # file: backend/__init__.py
        # file: backend/manage.py
        # file: backend/config/__init__.py
        # file: backend/config/urls.py
        urlpatterns = [path("v1/", include("roles.urls"))]
        # file: backend/roles/__init__.py
        # file: backend/roles/urls.py
        def roles(request): ...
        urlpatterns = [path(route="roles", view=roles)]
        """,
        "ANY /v1/roles roles",
    )


def test_files_of_routes_that_laravel_loads_in_a_group():
    check_routes(
        """
        # file: app/Provider.php
        <?php
        class Users { public function index() {} }
        Route::prefix('admin')->group(base_path('routes/admin.php'));
        Route::prefix('rest')->group(base_path('routes/api.php'));
        # file: routes/admin.php
        <?php Route::get('users', [Users::class, 'index']);
        # file: routes/api.php
        <?php Route::prefix('v2')->group(function () { require __DIR__.'/v2.php'; });
        # file: routes/v2.php
        <?php Route::get('users', [Users::class, 'index']);
        """,
        """
        GET /admin/users Users.index
        GET /rest/v2/users Users.index
        """,
    )


def test_a_named_route_of_koa_and_a_handler_that_is_a_method_of_its_record():
    check_routes(
        """
        # file: app.js
        function show() {}
        new Router().get('user', '/users/:id', show)
        fastify().route({ method: 'PUT', url: '/pets', async handler(request) { return 1 } })
        """,
        """
        GET /users/:id show
        PUT /pets handler
        """,
    )


def test_javalin():
    check_routes(
        """
        # file: App.java
        import io.javalin.Javalin;
        class App {
            static void show(Context context) {}
            void start(Javalin app) { app.get("/users/{id}", App::show); }
        }
        """,
        "GET /users/{id} App.show",
    )


def test_ktor():
    check_routes(
        """
        # file: App.kt
        import io.ktor.server.routing.*
        fun Application.module() {
            routing {
                route("/api") { userRoutes() }
                get("/health") { call.respond(1) }
            }
        }
        fun Route.userRoutes() {
            route("/users") {
                get { call.respond(2) }
                post("{id}") { call.respond(3) }
            }
        }
        """,
        """
        GET /health -
        GET /api/users -
        POST /api/users/{id} -
        """,
    )


def test_namespaces_of_flask_restx():
    check_routes(
        """
        # file: api.py
        from flask import Blueprint
        from flask_restx import Api, Namespace
        blueprint = Blueprint("api", __name__, url_prefix="/api")
        api = Api(blueprint)
        books = Namespace("books")
        tags = Namespace("tags")
        @books.route("")
        class Books: ...
        @tags.route("/<id>")
        class Tag: ...
        api.add_namespace(books)
        api.add_namespace(tags, "/labels")
        """,
        """
        ANY /api/books Books
        ANY /api/labels/<id> Tag
        """,
    )


def test_chains_of_gorilla():
    check_routes(
        """
        # file: routes.go
        package api
        import "github.com/gorilla/mux"
        func list() {}
        func ping() {}
        func routes() {
            r := mux.NewRouter()
            api := r.PathPrefix("/api").Subrouter()
            api.Path("/keys").HandlerFunc(list).Methods("GET", "HEAD")
            health := r.Path("/ping").Subrouter()
            health.Methods("GET").HandlerFunc(ping)
        }
        """,
        """
        GET|HEAD /api/keys list
        GET /ping ping
        """,
    )
