"""The forms, links and redirects of pages lead to their handlers, often by a route's name or helper."""

from support.links import check_links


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
