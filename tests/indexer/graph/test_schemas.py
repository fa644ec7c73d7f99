"""The definitions of schemas and infrastructure, and the lines that refer to them."""

from daypack.indexer.graph.graph import Graph
from support.inline import InlineProject, check_outline


def check_references(written):
    """Check the edges of the marked lines that lead to schemas, and that `references` finds each of them."""
    project = InlineProject(written)
    assert project.marks
    for (path, line), expected in project.marks.items():
        edges = [edge for edge in project.graph.edges(path) if edge.line == line and edge.target.kind != "class"]
        found = sorted({project.label(edge.target) + ("" if edge.certain else "?") for edge in edges})
        assert (found or ["nothing"]) == sorted(expected), f"{path}:{line}: {project.line(path, line)} => {found}"
        assert all(edge in Graph(project.snapshot).references(edge.target) for edge in edges), (path, line)


def test_terraform_addresses_hold_within_a_module_and_across_its_calls():
    check_references("""
        # file: main.tf
        variable "name" {
          description = "Unlike var.name, a { brace" # => nothing
        }
        locals {
          label = "${lookup(var.name, "}")}-local.label" # => main.tf:var.name
        }
        resource "aws_s3_bucket" "assets" {
          policy = <<-EOT
            "local.label # => nothing
            ${local.label} # => local.label
          EOT
          arn = data.aws_s3_bucket.assets.arn # => data.aws_s3_bucket.assets
          url = module.site[0].url # => module.site, output.url
        }
        data "aws_s3_bucket" "assets" {}
        module "site" {
          source = "./site"
          name = aws_s3_bucket.assets.id # => site/main.tf:var.name, aws_s3_bucket.assets
          tags = {
            name = 1 # => nothing
          }
        }
        # file: site/main.tf
        variable "name" {}
        output "url" {
          value = "${var.name}${local.label}" # => site/main.tf:var.name
        }
    """)


def test_terraform_outline():
    source = 'locals {\n  a = [\n    1,\n  ]\n  b = 2\n}\nresource "x" "y" {\n  z {\n  }\n}\n'
    check_outline("a.tf", source, "key local.a 2-4; key local.b 5-5; key x.y 7-10")


def test_make_targets_are_used_by_rules_and_commands_but_not_by_words():
    check_references("""
        # file: Makefile
        .PHONY: build test # => nothing
        FLAGS := build # => nothing
        test: build | out # => Makefile:build
        \tgo build ./... # => nothing
        \t$(MAKE) -C web build # => web/Makefile:build
        build:
        \techo test # => nothing
        # file: web/Makefile
        build: test # => nothing
        # file: ci.yml
        run: cd x && make -j4 V=1 test # => test
        name: steps that make test runs pass # => nothing
        other: make build # => Makefile:build?
    """)


def test_make_outline():
    source = "A ?= x:y\none two: a \\\n  b\n\techo a: b\n\n\techo\n\none: V = 1\ndefine T\nx: y\nendef\n%.o: %.c\n"
    check_outline("Makefile", source, "section one 2-6; section two 2-6; section %.o 12-12")


def test_docker_stages():
    check_references("""
        # file: Dockerfile
        FROM node AS node # => nothing
        FROM --platform=$P node as build # => node
        RUN npm run build # => nothing
        FROM nginx
        COPY --from=build /a /b # => build
        COPY --from=build:1 /a /b # => nothing
        # file: other/Dockerfile.dev
        FROM build # => nothing
        # file: compose.yml
        target: build # => build
        # file: settings.yml
        target: build # => nothing
    """)
    check_outline("Dockerfile", "FROM a AS one\nRUN x\n\n# Next\nFROM one\nRUN y\n", "section one 1-2")


PRISMA = """
    # file: schema.prisma
    enum Role {
      ADMIN
    }
    model User {
      id    Int
      name  String // Post # => nothing
      role  Role @default(ADMIN) # => Role, Role.ADMIN
      posts Post[] # => Post
    }
    model Post {
      id     Int
      name   String
      userId Int
      user   User @relation(fields: [userId], references: [id]) # => User, Post.userId, User.id
    }
    # file: app.ts
    import { Prisma, Role } from '@prisma/client' # => Role
    const users = await prisma.user.findMany({ # => User
      where: { name, role: Role.ADMIN }, # => User.name, User.role, Role, Role.ADMIN
      include: { posts: { select: { name: true } } }, # => User.posts, Post.name
      take: limit({ id: 1 }), # => nothing
    })
    api.post.create({ name: 'prisma.user.count()' }) # => Post?, Post.name?
    let where: Prisma.PostWhereInput # => Post
    const other = { name: User } # => nothing
"""


def test_prisma_models_and_fields_lead_to_their_queries():
    check_references(PRISMA)


def test_graphql_types_fragments_and_selected_fields():
    check_references('''
        # file: schema.graphql
        type User implements Node { # => Node
          """A Post""" # => nothing
          name: String
          posts(order: Order = NEW): [Post!]! # => Order, Post
        }
        interface Node { id: ID }
        enum Order { NEW }
        type Post { name: String, type: String }
        union Result = User | Post # => User, Post
        extend type Query {
          user(name: String): User # => User
        }
        fragment Card on Post { type } # => Post, Post.type
        # file: page.ts
        const PAGE = gql`query Page($order: Order) { # => Order
          name: user(name: $name) { # => Query.user
            posts { name ...Card } # => User.posts, Post.name, Card
            ... on User { name } # => User, User.name
          }
        }`
        const prose = `query { user }` # => nothing
        # file: cart.graphql
        query cart { cart }
        query Own { own }
        # file: own.ts
        export function useOwnQuery() {}
        # file: cart.ts
        import { CartDocument, type CardFragment } from "./generated" # => cart, Card
        send(CartDocument) # => cart
        useCartLazyQuery() # => cart
        // CartDocument # => nothing
        import { useOwnQuery } from "./own" # => useOwnQuery
    ''')


def test_graphql_outline():
    source = "type A {\n  b(\n    c: Int\n  ): Int\n  d: Int\n}\nscalar Day\nquery Q {\n  a\n}\n"
    check_outline("a.graphql", source, "struct A 1-6; key A.b 2-4; key A.d 5-5; type Day 7-7; function Q 8-10")


def test_rails_tables_and_columns_lead_to_their_models():
    check_references("""
        # file: db/schema.rb
        create_table "stories" do |t|
          t.string "title"
          t.boolean "is_hidden"
        end
        create_table "people" do |t|
          t.boolean "is_hidden"
        end
        # file: app/models/story.rb
        class Story < ApplicationRecord # => stories
          validates :title, presence: true # => stories.title
          def gone?
            is_hidden? || title_changed? # => stories.is_hidden, stories.title
            Person.where(is_hidden: true) # => people.is_hidden
            other.is_hidden + "title" # => nothing
            where("people.is_hidden = 1") # => people.is_hidden
          end
        end
        # file: app/views/show.html.erb
        <%= @story.title %> # => stories.title?
        # file: db/migrate/1_add.rb
        add_column :people, :is_hidden, :boolean # => people, people.is_hidden
    """)


def test_a_plain_word_is_not_offered_as_a_use_of_a_target_or_a_field(make_project):
    files = {
        "Makefile": "build:\n\techo\nall: build\n",
        "schema.prisma": "model User {\n  name String\n}\nmodel Post {\n  name String\n}\n",
        "a.ts": "run('build'); x.build(); x.name\ndb.post.findMany({ where: { name } })\n",
    }
    project = make_project(files)
    assert project.explore("build", show="references").startswith("build (Makefile:1): 1 reference\n")
    reply = project.explore("User.name", show="references")
    assert "possible" not in reply
    assert "a.ts:2" not in reply
    assert "schema.prisma:5" not in reply


def test_a_model_or_field_is_found_before_the_code_that_is_generated_from_it(make_project):
    generated = "export type User = {}\nexport type UserInput = { name: string }\n"
    project = make_project({"schema.prisma": "model User {\n  name String\n}\n", "generated/User.ts": generated})
    assert project.explore("User", show="references").startswith("User (schema.prisma:1)")
    assert project.explore("User.name", show="references").startswith("User.name (schema.prisma:2)")
    project.write({"user.ts": "export interface User { name: string }\n"})
    assert all(path in project.explore("User.name", show="references") for path in ("schema.prisma:2", "user.ts:1"))


def test_a_variable_of_another_module_is_not_offered_as_a_use(make_project):
    module = 'variable "bucket_name" {}\noutput "a" { value = var.bucket_name }\n'
    project = make_project({"a/main.tf": module, "b/main.tf": module})
    assert "a/main.tf:1 var.bucket_name" in project.explore("a/main.tf:2", show="callees")
    reply = project.explore("a/main.tf:bucket_name", show="references")
    assert project.explore("a/main.tf:bucket_name", show="callers") == reply
    assert "a/main.tf:2" in reply
    assert "b/main.tf" not in reply
