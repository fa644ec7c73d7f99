"""A route leads to its own handler, and not to what wraps it."""

from support.links import check_links, check_routes


def test_a_wrapper_may_take_the_handler_first():
    check_routes(
        """
        # file: main.go
        package main
        func guarded(next Handler, right string) Handler { return next }
        func logged(next Handler) Handler { return next }
        func listing(db DB) Handler { return nil }
        func show() {}
        func routes(g *echo.Group, db DB) {
            g.GET("/a", guarded(show, "read"))
            g.GET("/b", guarded(logged(show), "read"))
            g.GET(path.Join("/c", "d"), listing(db))
        }
        """,
        """
        GET /a show
        GET /b show
        GET /c/d listing
        """,
    )


def test_a_bound_method_of_an_exported_instance_on_a_router_in_a_field():
    check_links(
        """
    # file: users.js
    class Users { list() {} }
    module.exports = new Users()
    # file: api.js
    const users = require('./users')
    class Api {
      constructor() {
        this.router = express.Router()
        this.router.get('/users', users.list.bind(this))
      }
    }
    module.exports = Api
    # file: server.js
    const Api = require('./api')
    class Server {
      constructor() { this.api = new Api() }
      start() { express().use('/inner', this.api.router) }
    }
    # file: web.js
    fetch('/inner/users')  =>> http Users.list
    """
    )


def test_a_wrapper_of_a_handler_that_cannot_be_bound_is_only_possible():
    check_links(
        """
    # file: a.js
    export class A { list() {} }
    export class B { list() {} }
    # file: server.js
    function guarded(handler) {}
    export function serve(users) { express().get('/api/users', guarded(users.list)) }
    # file: web.js
    fetch('/api/users')  =>> http guarded?
    """
    )


def test_a_rails_action_may_be_inherited_or_be_only_a_view():
    check_routes(
        """
        # file: config/routes.rb
        Rails.application.routes.draw do
          resources :loans, only: %i[index new show]
          namespace :webhooks do
            post "stripe"
          end
          get "/top(/:period)/page/:page" => "loans#index"
        end
        # file: app/controllers/concerns/listing.rb
        module Listing
          def index; end
        end
        # file: app/controllers/loans_controller.rb
        class LoansController
          include Listing
        end
        # file: app/controllers/webhooks_controller.rb
        class WebhooksController
          def stripe; end
        end
        # file: app/views/loans/new.html.erb
        """,
        """
        GET /loans Listing.index
        GET /loans/new app/views/loans/new.html.erb
        POST /webhooks/stripe WebhooksController.stripe
        GET /top/page/:page Listing.index
        GET /top/:period/page/:page Listing.index
        """,
    )
