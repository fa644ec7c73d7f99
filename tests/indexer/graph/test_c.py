import pytest
from support.inline import check_calls, check_edges, check_outline


def test_c_links_across_files_except_what_is_static():
    check_calls("""
        # file: include/list.h
        struct list { int size; };
        int list_push(struct list *list, int item);
        static inline int list_empty(struct list *list) { return !list->size; }
        #define PUSH_ZERO(list) \\
          list_push(list, 0) // => list.c:list_push
        # file: list.c
        #include "list.h"
        static void grow(void) {}
        int list_push(struct list *list, int item) {
          grow(); // => list.c:grow
        }
        # file: unix.c
        void now(void) {}
        static void grow(void) {}
        # file: win.c
        void stray(void) {}
        void now(void) {}
        # file: main.c
        #include <list.h>
        int list_push(struct list *, int);
        int main(void) {
          list_push(0, 1); // => list.c:list_push
          list_empty(0); // => list_empty
          PUSH_ZERO(0); // => PUSH_ZERO
          grow(); // => nothing
          stray(); // => stray?
          now(); // => unix.c:now?, win.c:now?
          printf("grow()"); // => nothing
        }
        void each(int (*list_empty)(int)) {
          list_empty(1); // => nothing
        }
    """)


def test_cpp_binds_through_namespaces_receivers_and_overloads():
    check_calls("""
        # file: db.h
        namespace store {
        class Table { public: void Close(); void reset() {} };
        class Db {
         public:
          explicit Db(int size);
          void Put(const Table&, bool sync = false);
          void Put();
          void Close();
          Table* Open() { return table_; }
         private:
          Table* table_;
        };
        void Flush();
        }
        namespace other { inline void Flush() {} }
        # file: db.cc
        namespace store {
        namespace { void Log() {} }
        void Table::Close() {}
        void Db::Put(const Table& table, bool sync) {}
        void Db::Put() {}
        void Db::Close() {
          table_->Close(); // => db.cc:store.Table.Close
          Put(); // => db.cc:store.Db.Put@5
          Log(); // => db.cc:store.Log
        }
        }
        void store::Flush() {}
        # file: log.cc
        namespace store { namespace { void Log() {} } }
        # file: main.cc
        #include "db.h"
        using store::Db;
        int main() {
          Db db(1); // => store.Db
          db.Put(*db.Open()); // => db.cc:store.Db.Put@4, store.Db.Open
          auto table = std::make_unique<store::Table>(); // => store.Table
          table->Close(); // => db.cc:store.Table.Close
          table.reset(); // => nothing
          store::Flush(); // => db.cc:store.Flush
          other::Flush(); // => other.Flush
          std::ifstream file; file.Close(); // => nothing
        }
    """)


def test_the_includes_choose_among_types_of_one_name():
    check_calls("""
        # file: unix.h
        struct Lock { void take(int times /* at most */); };
        inline void Lock::take(int times) {}
        # file: win.h
        struct Lock { void take(int times) {} };
        # file: one.cc
        #include "win.h"
        void run(Lock lock) { lock.take(1); } // => win.h:Lock.take
        # file: any.cc
        void run(Lock lock) { lock.take(1); } // => unix.h:Lock.take@2?, win.h:Lock.take?
    """)


def test_macros_and_conditions_do_not_hide_definitions():
    check_outline(
        "lib.h",
        """
        #ifdef __cplusplus
        extern "C" {
        #endif
        LIB_BEGIN_NAMESPACE
        LIB_PUBLIC(char *) dump(int depth);
        int WINAPI start(void);
        template <typename T, LIB_ENABLE_IF(is_small<T>::value)>
        LIB_CONSTEXPR auto size(T value) -> int { return 1; }
        class LIB_API View : public Base {
          LIB_CONSTEXPR View(int n) : n_(n) {}
          void Lock() LOCKS(mu_);
          int n_ GUARDED_BY(mu_);
        };
        #if OLD
        int run(int a) {
        #else
        int run(long a) {
        #endif
        }
        #if 0
        not code at all
        #endif
        typedef struct { int (*call)(int); } Hook;
        TEST(View, Locks) {}
        LIB_END_NAMESPACE
        #ifdef __cplusplus
        }
        #endif
        """,
        """function dump 5-5; function start 6-6; function size 7-8; class View 9-13; constructor View.View 10-10
        method View.Lock 11-11; field View.n_ 12-12; function run 15-19; struct Hook 23-23; field Hook.call 23-23
        test View, Locks 24-24""",
    )


INCLUDES = """
    # file: include/lib/shape.h
    struct Shape { virtual int area() = 0; };
    # file: src/box.cc
    #include "lib/shape.h"
    #include <vector>
    struct Box : Shape { int area() override { return 1; } };
    int total(Shape& shape) { return shape.area(); }
"""


@pytest.mark.parametrize(
    ("question", "asked", "expected"),
    [
        ("importers", "include/lib/shape.h", ["imports src/box.cc"]),
        ("implementations", "Shape", ["extends Box"]),
        ("callers", "Box.area", ["calls total via Shape.area"]),
    ],
)
def test_includes_and_virtual_calls(question, asked, expected):
    check_edges(INCLUDES, question, asked, expected)


def test_a_name_means_the_body_and_not_its_prototype(make_project):
    project = make_project({"a.h": "int run(void);\n", "a.c": "int run(void) {}\n", "b.c": "void go() { run(); }\n"})
    assert "b.c:1 go" in project.explore("run", show="callers")
    assert "b.c:1 go" in project.explore("a.h:run", show="callers")


def test_the_macros_of_bsd_style_hide_no_definitions():
    check_outline(
        "a.c",
        """
        enum key { ANY, MOUSE_KEYS(DOWN), LAST };
        struct pane {
            TAILQ_ENTRY(pane) entry;
            TAILQ_HEAD(, pane) children;
        };
        static void printflike(1, 2)
        say(const char *format, ...)
        {
        }
        """,
        "enum key 1-1; constant key.ANY 1-1; constant key.LAST 1-1; struct pane 2-5; field pane.entry 3-3\n"
        "field pane.children 4-4; function say 6-9",
    )


def test_a_loop_that_a_macro_spells_keeps_its_calls():
    check_calls("""
        # file: a.c
        #define LIST_FOREACH(item, list) for (item = list; item; item = item->next)
        struct pane *first(void) { return 0; }
        void draw(struct pane *pane) {}
        void pane_for_each(int n) { first(); } // => first
        void all(struct pane *pane) {
            pane_for_each(1); // => pane_for_each
            LIST_FOREACH(pane, first()) { // => LIST_FOREACH, first
                draw(pane); // => draw
            }
            LIST_FOREACH(pane, first()) // => LIST_FOREACH, first
                draw(pane); // => draw
        }
    """)


@pytest.mark.parametrize("directive", ['pragma GCC diagnostic ignored "-Wall"', 'error "no" "way" /* a\nb */'])
def test_the_string_of_a_directive_hides_no_definition(directive):
    lines = directive.count("\n")
    check_outline("a.c", f"#{directive}\nstatic size_t\nf(char *s)\n{{\n}}", f"function f {2 + lines}-{5 + lines}")


def test_a_function_hides_the_struct_of_its_name_and_any_macro_can_call_it():
    check_calls("""
        # file: a.h
        struct parse { int n; };
        int parse(struct parse *p);
        # file: a.c
        #include "a.h"
        int parse(struct parse *p) { return 0; }
        # file: b.c
        #include "a.h"
        #define PARSED parse(0) // => a.c:parse
        int run(void) { return parse(0); } // => a.c:parse
    """)


def test_qt_s_signals_and_slots():
    check_calls("""
        # file: a.cpp
        class Button : public QObject {
            Q_OBJECT
            bool down{ false };
        signals:
            void clicked(int times);
        private slots:
            void press() {
                Q_UNUSED(down)
                emit clicked(1); // => Button.clicked
                Q_EMIT clicked(2); // => Button.clicked
            }
        public Q_SLOTS:
            void hit() { press(); } // => Button.press
        };
    """)


def test_an_opaque_struct_is_used_outside_its_source_file_and_a_namesake_stays_apart():
    written = """
        # file: queue.h
        struct queue;
        # file: queue.c
        #include "queue.h"
        struct queue { int size; };
        # file: app.c
        #include "queue.h"
        void run(struct queue *q) {}
        # file: other.c
        struct queue { int size; };
        int count(struct queue *q) { return q->size; }
    """
    check_edges(written, "references", "queue.c:queue", ["uses queue.h?", "uses run?"])
    check_edges(written, "references", "other.c:queue.size", ["uses count"])
    check_edges(written, "references", "queue.c:queue.size", [])


CONSTANTS = """
    # file: a.h
    enum side { LEFT };
    struct pane {
        int flags;
    #define DEAD 0x1
    };
    class Tool { public: enum Type { ARROW }; enum class Mode { FAST }; int kind() { return ARROW; } };
    # file: b.c
    #include "a.h"
    int test(void) { return LEFT | DEAD; }
    # file: c.cpp
    #include "a.h"
    int pick() { return Tool::ARROW; }
    int full() { return Tool::Type::ARROW; }
    int wrong() { return Tool::FAST; }
"""


@pytest.mark.parametrize(
    ("constant", "users"),
    [("side.LEFT", "test"), ("pane.DEAD", "test"), ("Tool.Type.ARROW", "Tool.kind pick full?"), ("Tool.Mode.FAST", "")],
)
def test_a_plain_enum_s_constants_are_names_of_the_scope_around_it(constant, users):
    """`full` should be certain, but of `A::B::C` only `B` is taken for the receiver."""
    check_edges(CONSTANTS, "references", constant, [f"uses {user}" for user in users.split()])
