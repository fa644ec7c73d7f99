"""Templates are linked to the code around them, and settings to their declarations."""

from support.links import check_links


def test_django_templates():
    check_links(
        """
    # file: shop/views.py
    def cart(request):
        return render(request, "shop/cart.html")  =>> template shop/templates/shop/cart.html
    # file: shop/templatetags/money.py
    @register.filter(name="euro")
    def in_euros(value): ...
    # file: shop/models.py
    class Cart:
        def total_price(self): ...
    # file: shop/templates/shop/cart.html
    {% extends "base.html" %}  =>> template templates/base.html
    {{ cart.total_price|euro }}  =>> template in_euros, template Cart.total_price?
    {# {{ 1|euro }} #}
    # file: templates/base.html
    # file: blog/templates/blog/base.html
    """
    )


def test_rails_views():
    check_links(
        """
    # file: app/controllers/books_controller.rb
    class BooksController
      def show; end  =>> template app/views/books/show.html.erb
    end
    # file: app/helpers/covers_helper.rb
    module CoversHelper
      def cover(book); end
    end
    # file: app/views/books/show.html.erb
    <%= render "row" %>  =>> template app/views/books/_row.html.erb
    <%= cover @book %>  =>> template CoversHelper.cover
    <b data-action="click->book-list#expand"></b>  =>> template default.expand
    # file: app/views/books/_row.html.erb
    # file: app/views/users/_row.html.erb
    # file: app/javascript/controllers/book_list_controller.js
    export default class extends Controller { expand() {} }
    """
    )


def test_blade_livewire_and_twig():
    check_links(
        """
    # file: app/Counter.php
    <?php
    class Counter {
        public function render() { return view('livewire.counter'); }  =>> template views/livewire/counter.blade.php
        public function raise() {}
    }
    class Extension {
        public function getFilters() { return [new TwigFilter('price', [$this, 'formatPrice'])]; }
        public function formatPrice() {}
    }
    # file: views/livewire/counter.blade.php
    <x-ui.button wire:click="raise" />  =>> template Counter.raise, template views/components/ui/button.blade.php
    <span wire:loading wire:target="raise"></span>
    # file: views/components/ui/button.blade.php
    # file: templates/row.html.twig
    {{ 1|price }}  =>> template Extension.formatPrice
    """
    )


def test_angular():
    check_links(
        """
    # file: cart/cart.component.ts
    @Component({ selector: 'app-cart', templateUrl: './cart.component.html' })  =>> template cart/cart.component.html
    export class CartComponent { empty() {} }
    # file: other.component.ts
    export class Other { empty() {} }
    # file: cart/cart.component.html
    <button (click)="empty()"></button>  =>> template CartComponent.empty
    # file: app.component.html
    <app-cart></app-cart>  =>> template CartComponent
    """
    )


def test_settings():
    project = check_links(
        """
    # file: .env.example
    # The database
    DATABASE_HOST=localhost
    # file: site/settings.py
    PAGE_SIZE = 20
    HOST = os.environ.get("DATABASE_HOST")  =>> setting .env.example
    # file: shop/views.py
    from django.conf import settings
    size = settings.PAGE_SIZE  =>> setting PAGE_SIZE
    # file: src/main/resources/application.yml
    shop:
      currency: EUR
    # file: Prices.java
    class Prices { @Value("${shop.currency}") String unit; }  =>> setting shop.currency
    """
    )
    assert [edge.link.line for edge in project.graph.edges("site/settings.py") if edge.link] == [2]


def test_a_variable_of_a_template_is_not_the_helper_of_its_name():
    check_links(
        """
    # file: app/helpers/tags_helper.rb
    module TagsHelper
      def tag(name); end
      def icon(name); end
    end
    # file: app/views/tags/index.html.erb
    <% @tags.each do |tag| %>
    <%= tag.name %>
    <%= tag "br" %>  =>> template TagsHelper.tag
    <% if icon %>  =>> template TagsHelper.icon?
    """
    )


def test_a_setting_is_not_read_in_a_comment_or_by_an_assignment_or_from_an_example():
    check_links(
        """
    # file: .env.example
    API_URL=
    # file: examples/next/.env
    API_TOKEN=
    # file: src/config.ts
    // Set process.env.API_URL first.
    process.env.API_URL = 'a'
    process.env.API_TOKEN
    this.configService.get<string>('API_URL')  =>> setting .env.example
    """
    )


def test_settings_of_flask():
    check_links(
        """
    # file: config.py
    class Config:
        PER_PAGE = 25
    class TestingConfig(Config):
        PER_PAGE = 1
    # file: views.py
    size = current_app.config["PER_PAGE"]  =>> setting Config.PER_PAGE
    current_app.config["PER_PAGE"] = 1
    """
    )


def test_named_templates_of_go():
    check_links(
        """
    # file: site/base.html
    {{ define "header" }}{{ end }}
    # file: mail/base.html
    {{ define "header" }}{{ end }}
    # file: site/notice.html
    {{ define "message" }}
    {{ template "header" . }}  =>> template site/base.html
    {{ end }}
    # file: cmd/names.go
    package main
    const noticePage = "message"
    # file: cmd/pages.go
    package main
    func show(c Context, name string) {
        c.Render(200, noticePage, nil)  =>> template site/notice.html
        pages.ExecuteTemplate(c, "message", nil)  =>> template site/notice.html
        c.Render(200, name, nil)
    }
    """
    )


def test_the_class_of_a_razor_view_is_reached_like_its_file():
    project = check_links(
        """
    # file: Views/Shared/_Menu.cshtml
    <p>@Model.Name</p>
    # file: Views/Home/Index.cshtml
    <partial name="_Menu" />  =>> template Views/Shared/_Menu.cshtml
    """
    )
    callers = project.graph.callers(project.symbol("_Menu.cshtml"))
    assert [edge.origin.path for edge in callers] == ["Views/Home/Index.cshtml"]


def test_templates_that_are_found_by_a_search_path():
    check_links(
        """
    # file: Views/Shared/_Menu.cshtml
    <a href="/Admin">Admin</a>  =>> http AdminController.Index
    # file: Views/Admin/Users.cshtml
    @await Html.PartialAsync("_Menu")  =>> template Views/Shared/_Menu.cshtml
    # file: AdminController.cs
    class AdminController {
        public IActionResult Index() { return PartialView("_Menu"); }  =>> template Views/Shared/_Menu.cshtml
    }
    # file: templates/pages/base.html.twig
    <p></p>
    # file: templates/home.html.twig
    {% extends '@shop/pages/base.html.twig' %}  =>> template templates/pages/base.html.twig?
    {% include '@Library/base.html.twig' %}
    """
    )
