"""The tests of a change to a type, to a file's top level, or to a file of data."""

import pytest

FILES = {
    "shop/limits.toml": "fee = 5\n",
    "shop/settings.py": 'import tomllib\n\nLIMITS = tomllib.load(open("limits.toml", "rb"))\n',
    "shop/money.py": "from shop.settings import LIMITS\n\ndef fee():\n    return LIMITS\n\ndef idle():\n    return 1\n",
    "tests/test_bill.py": "from shop.pay import pay\n\ndef test_bill():\n    assert pay()\n",
    "tests/test_other.py": "def test_other():\n    assert True\n",
    "shop/pay.py": "from shop.money import fee\n\ndef pay():\n    return fee()\n",
    "src/main/java/Tier.java": "enum Tier {\n    GOLD,\n}\n",
    "src/main/java/Bank.java": "class Bank {\n    static int fee(Tier tier) { return 1; }\n}\n",
    "src/test/java/LoanTest.java": "class LoanTest {\n    @Test void charges() { Bank.fee(null); }\n}\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "test", "reason"),
    [
        ("shop/limits.toml", "5", "6", "tests/test_bill.py", "reaches settings.py, which names it"),
        ("shop/settings.py", "import tomllib", "import tomli as tomllib", "tests/test_bill.py", "reaches settings.py"),
        ("src/main/java/Tier.java", "GOLD,", "GOLD,\n    IRON,", "src/test/java/LoanTest.java", "reaches Tier.java"),
        ("shop/money.py", "return 1", "return 2", "", ""),
    ],
)
def test_a_change_outside_functions_gets_the_tests_that_reach_its_file(make_project, path, old, new, test, reason):
    project = make_project(FILES)
    project.commit()
    project.write({path: FILES[path].replace(old, new)})
    assert project.session.run("detect_changes", {}, flags={"tests_only": True}).text == test
    assert (f"tests:\n{test} ({reason})" if test else "No test found") in project.changes()
