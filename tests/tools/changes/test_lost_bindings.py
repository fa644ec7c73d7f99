"""Lines that no longer reach a definition which still exists. `BROKEN` and `MAYBE` mark them, as in `test_broken`."""

PRICE = "def total(n):\n    return n\n"


def test_a_dropped_export_breaks_those_who_import_through_it(check):
    reply = check(
        {
            "shop/__init__.py": "from .price import total\nfrom . import price\n",
            "shop/price.py": PRICE,
            "app.py": "import shop\nfrom shop import total  # BROKEN\nshop.total(1)  # BROKEN\n",
            "direct.py": "from shop.price import total\nfrom shop import price\n",
            "lazy/__init__.py": "from shop.price import total\ndef __getattr__(name): ...\n",
            "late.py": "from lazy import total  # MAYBE\n",
            "web/text.ts": "export default function cut() {}\nexport function slug() {}\nexport function pad() {}\n",
            "web/more.ts": "export function wrap() {}\n",
            "web/index.ts": "export { slug, pad } from './text'\nexport * from './more'\n",
            "web/a.ts": "import cut from './text' // BROKEN\nimport { slug } from './index' // BROKEN\n",
            "web/b.ts": "import { wrap } from './index' // BROKEN\nimport { pad } from './index'\n",
            "web/page.ts": "export default function page() {}\n",
            "web/c.ts": "import page from './page'\nimport { slug } from './text'\n",
        },
        ("shop/__init__.py", ""),
        ("lazy/__init__.py", "from shop.price import total\n", ""),
        ("web/text.ts", "export default", "export"),
        ("web/index.ts", "export { pad } from './text'\n"),
        ("web/page.ts", "function page() {}\nexport default [page][0]\n"),
    )
    assert "broken: web/index.ts no longer exports slug" in reply


def test_a_dropped_import_breaks_the_uses_that_nothing_else_declares(check):
    check(
        {
            "price.py": PRICE,
            "a.py": "import os, json\nfrom price import total\nfrom io import open\n"
            "def pay(json):\n    total(json, os=1)  # BROKEN\n    open(os.sep)  # BROKEN\n    return json.total\n",
            "b.py": "from price import total\ntotal(1)\n",
            "c.py": "import os, re\nfound = [os for os in 'ab']\nwith found as re:\n    print(re, 'os')\n",
            "row.tsx": "export function Row() {}\nexport type Box2<T> = T[]\n",
            "list.tsx": "import { Row, Box2 } from './row'\nimport path from 'path'\nimport { it } from 'vitest'\n"
            "export const a = <Row /> // BROKEN\nlet b: Box2<string> // BROKEN\nit('a') // MAYBE\n"
            "const c = <path d='' />\ntype F = (path: string) => { path: 1 }\n",
            "go.mod": "module shop\n",
            "main.go": 'package main\nimport "fmt"\nimport "log"\ntype T struct{ log int }\n'
            "func main() {\n\tfmt.Println(T{log: 1}) // BROKEN\n}\n",
            "a/Fee.java": "package a;\npublic class Fee {}\n",
            "a/Near.java": "package a;\nimport a.Fee;\nimport java.util.List;\nclass Near { List<Fee> fees; }\n",
            "b/Old.java": "package b;\nimport static lib.Assert.fail;\nclass Old extends Case { void a() { fail(); } }",
            "src/lib.rs": "use db::users;\nfn all() { query! { users::table } }\n",
            "b/Far.java": "package b;\nimport a.Fee;\nclass Far {\n  Fee fee; // BROKEN\n}\n",
        },
        ("a.py", "import os, json\nfrom price import total\nfrom io import open\n", ""),
        ("b.py", "import total", "import *"),
        ("c.py", "import os, re\n", ""),
        ("list.tsx", "import { Row, Box2 } from './row'\nimport path from 'path'\nimport { it } from 'vitest'\n", ""),
        ("main.go", 'import "fmt"\nimport "log"\n', ""),
        ("a/Near.java", "import a.Fee;\nimport java.util.List;", "import java.util.*;"),
        ("b/Old.java", "import static lib.Assert.fail;\n", ""),
        ("src/lib.rs", "use db::users;\n", ""),
        ("b/Far.java", "import a.Fee;\n", ""),
    )


def test_moved_code_loses_what_its_old_place_gave_it(check):
    fee = "def fee():\n    a = total(1)  # BROKEN\n    b = RATE  # BROKEN\n    return math.floor(a * b)\n"
    head = "import math\nfrom price import total\nRATE = 2\n"
    text = "import { most } from './limits' // BROKEN\nimport x from './absent'\nexport const cut = () => most\n"
    check(
        {"price.py": PRICE, "cart.py": head + fee, "limits.ts": "export const most = 1\n", "text.ts": text},
        ("cart.py", head),
        ("fees.py", "import math\n" + fee),
        ("text.ts", None),
        ("util/text.ts", text),
    )


def test_a_lost_base_breaks_the_uses_of_its_members(check):
    check(
        {
            "models.py": "from lib import Model\nclass Base:\n    def show(self): ...\n    def save(self): ...\n"
            "class Plain:\n    def save(self): ...\n"
            "class Order(Base): ...\nclass Rush(Order): ...\nclass Note(Base): ...\nclass Row(Base): ...\n",
            "app.py": "from models import *\nOrder().show()  # BROKEN\nRush().show()  # BROKEN\n"
            "Order().save()\nNote().show()\nRow().show()  # MAYBE\n",
            "go.mod": "module shop\n",
            "count.go": "package shop\nfunc (c *Counter) Hit() {}\n",
            "mem.go": "package shop\ntype Counter struct{}\ntype Mem struct {\n\tCounter\n\tn int\n}\n"
            "func use(m *Mem, c Counter) {\n\tc.Hit()\n\tm.Hit() // BROKEN\n}\n",
            "Base.java": "class Base {\n  void audit() {}\n  void fee() {}\n}\n",
            "Fees.java": "class Fees extends Base {\n  @Override\n  void fee() { // MAYBE\n"
            "    audit(); // BROKEN\n  }\n}\n",
        },
        ("models.py", "Order(Base)", "Order(Plain)"),
        ("models.py", "Row(Base)", "Row(Model)"),
        ("mem.go", "\tCounter\n", ""),
        ("Fees.java", " extends Base", ""),
    )


def test_a_renamed_method_leaves_its_interface_unimplemented(check):
    reply = check(
        {
            "go.mod": "module shop\n",
            "api.go": "package shop\ntype Store interface {\n\tGet(id int) int // MAYBE\n}\n"
            "type Sink interface {\n\tPut(id int)\n}\n",
            "mem.go": "package shop\ntype Mem struct{}\nfunc (m *Mem) Get(id int) int { return id + 1 }\n"
            "func (m *Mem) Put(id int) { print(id) }\n",
        },
        ("mem.go", "Get(", "Fetch("),
        ("mem.go", "Put(", "Add("),
        ("api.go", "Put(", "Add("),
    )
    assert "Mem no longer implements Store" in reply
