"""Links that rest on a framework's conventions, where no URL is simply given to a client."""

from support.links import check_links, check_routes


def test_a_view_class_without_the_method_is_only_possible():
    check_links(
        """
    # file: shop/urls.py
    from django.urls import path
    from . import views
    urlpatterns = [
        path("cart/", views.Cart.as_view()),
        path("gift/", views.Gift.as_view()),
        path("books/", views.Books.as_view()),
        path("login/", views.Login.as_view()),
    ]
    # file: shop/views.py
    from django.views import View
    from rest_framework import generics
    from accounts_library import SignIn
    class Cart(View):
        def get(self, request): ...
    class Gift(Cart):
        def post(self, request): ...
    class Books(generics.ListCreateAPIView): ...
    class Login(SignIn):
        def get(self, request): ...
    # file: web/shop.js
    axios.get('/cart/')  =>> http Cart, http Cart.get
    axios.post('/cart/')  =>> http Cart?
    axios.get('/gift/')  =>> http Gift
    axios.post('/books/')  =>> http Books
    axios.delete('/books/')  =>> http Books?
    axios.post('/login/')  =>> http Login
    """
    )


def test_endpoints_of_rtk_query_reach_wrapped_handlers():
    check_links(
        """
    # file: api/books.js
    export const list = guarded(async (req, res) => {})
    export const show = guarded(async (req, res) => {})
    export const create = guarded(async (req, res) => {})
    # file: api/routes.js
    import * as books from './books'
    export function attach(app) {
      app.get('/api/books', books.list)
      app.get('/api/books/:id', books.show)
      app.post('/api/books', books.create)
    }
    # file: web/paths.js
    export const BOOKS_URL = '/api/books'
    # file: web/books.js
    import { BOOKS_URL } from './paths'
    export const books = base.injectEndpoints({ endpoints: (build) => ({
      all: build.query({ query: () => 'books' }),  =>> http list
      one: build.query({ query: (id) => ({ url: `${BOOKS_URL}/${id}` }) }),  =>> http show
      add: build.mutation({ query: (body) => ({ url: BOOKS_URL, method: 'POST', body }) }),  =>> http create
      any: build.mutation({ query: (method) => ({ url: BOOKS_URL, method }) }),
    }) })
    # file: web/client.js
    http.get({ url: route(`/books/${id}`) })  =>> http show
    """
    )


def test_a_move_in_the_browser_reaches_only_pages():
    check_links(
        """
    # file: pages/books/[id].vue
    <template><p /></template>
    # file: server/routes/report/[id].get.ts
    export default defineEventHandler(report)
    function report() {}
    # file: components/Shelf.vue
    <template>
      <NuxtLink :to="`/books/${id}`" />  =>> http pages/books/[id].vue
      <NuxtLink :to="'/books/' + id" />  =>> http pages/books/[id].vue
      <NuxtLink to="/books/1" />  =>> http pages/books/[id].vue
      <NuxtLink to="/report/1" />
      <a :href="`/report/${id}`" />  =>> http default, http report
    </template>
    <script setup>
    router.push(`/books/${id}`)  =>> http pages/books/[id].vue
    navigateTo({ path: '/books/1' })  =>> http pages/books/[id].vue
    router.push('/report/1')
    paths.push('/books/1')
    </script>
    """
    )


def test_procedures_of_trpc_that_are_defined_apart_from_their_routers():
    check_links(
        """
    # file: books/procedures.ts
    export const getBook = baseProcedure.query(() => 1)
    export const getReview = baseProcedure.query(() => 2)
    # file: books/index.ts
    import { router } from '../trpc'
    import { getBook, getReview } from './procedures'
    const bookReviewsRouter = router({ get: getReview })
    export const booksRouter = router({ get: getBook, reviews: bookReviewsRouter })
    # file: page.ts
    trpc.books.get.useQuery()  =>> rpc getBook
    trpc.books.reviews.get.useQuery()  =>> rpc getReview
    """
    )


def test_pages_of_inertia_and_a_form_that_names_the_route_which_shows_it():
    check_links(
        """
    # file: routes/web.php
    <?php
    Route::get('login', [LoginController::class, 'create'])->name('login');
    Route::post('login', [LoginController::class, 'store']);
    # file: app/LoginController.php
    <?php
    class LoginController {
        function create() { return Inertia::render('login'); }  =>> template Login
        function store() { return inertia('Books/Index'); }  =>> template resources/js/Pages/Books/Index.vue
    }
    # file: resources/js/pages/login.tsx
    export default function Login() {}
    # file: resources/js/Pages/Books/Index.vue
    <template><p /></template>
    # file: resources/views/login.blade.php
    <form method="POST" action="{{ route('login') }}"></form>  =>> http LoginController.store
    """
    )


def test_records_of_rails():
    check_links(
        """
    # file: config/routes.rb
    resources :books
    # file: app/controllers/books_controller.rb
    class BooksController
      def show; end
      def create
        redirect_to @book, notice: "Saved"  =>> http BooksController.show?
        # redirect_to @book
      end
      def update; end
      def destroy; end
    end
    # file: app/views/books/_book.html.erb
    <%= link_to "Show", @book %>  =>> http BooksController.show?
    <%= button_to "Remove", @book, method: :delete %>  =>> http BooksController.destroy?
    <%= form_with model: book do |form| %>  =>> http BooksController.create?, http BooksController.update?
    <%= form_with model: book, url: book_path(book) do |form| %>  =>> http BooksController.update
    <%= button_to "Go", book_path(book), method: chosen %>  =>> http BooksController.show?
    # file: app/views/shelves/show.html.erb
    <%= render @shelf.books %>  =>> template app/views/books/_book.html.erb
    <%= render @book.cover %>
    # file: app/views/shelves/show.json.jbuilder
    json.partial! "books/book"  =>> template app/views/books/_book.html.erb
    """
    )


def test_middleware_after_a_handler_of_go_is_not_the_handler():
    check_routes(
        """
        # file: routes.go
        package main
        import "github.com/go-chi/chi/v5"
        func login() http.Handler { return nil }
        func books() http.Handler { return nil }
        func mwLimit(next http.Handler) http.Handler { return next }
        func mount(r chi.Router, userMW []Middleware) {
            r.Post("/login", chain.Then(login(), mwLimit))
            r.Get("/books", chain.Then(books(), userMW...))
        }
        """,
        """
        POST /login login
        GET /books books
        """,
    )


def test_components_that_nuxt_names_after_their_folders():
    check_links(
        """
    # file: components/base/Button.vue
    <template><p /></template>
    # file: components/shop/cart/CartLine.vue
    <template><p /></template>
    # file: app.vue
    <template>
      <BaseButton />  =>> template components/base/Button.vue
      <lazy-base-button />  =>> template components/base/Button.vue
      <ShopCartLine />  =>> template components/shop/cart/CartLine.vue
    </template>
    # file: other.vue
    <template><BaseButton /></template>
    <script setup>
    import { BaseButton } from 'a-library'
    </script>
    """
    )


def test_templates_that_django_names_after_a_model():
    check_links(
        """
    # file: shop/urls.py
    urlpatterns = [path("books/<int:pk>/pin/", pin)]
    def pin(request, pk):
        render_to_string("mail/pinned.txt")  =>> template shop/templates/mail/pinned.txt
    # file: shop/views.py
    from django.views import generic
    class Books(generic.ListView):
        model = models.Book  =>> template shop/templates/shop/book_list.html
    class Offers(generic.ListView):
        model = models.Book
        template_name = OFFERS
    # file: shop/templates/shop/book_list.html
    <button data-url="/books/{{ book.pk }}/pin/"></button>  =>> http pin
    # file: shop/templates/mail/pinned.txt
    Pinned.
    """
    )
