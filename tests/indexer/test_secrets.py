"""What is masked, what is left alone, and that nothing masked is stored or returned."""

import pytest
from daypack.indexer.text.secrets import MASK, is_secret_file, mask
from hypothesis import given
from hypothesis import strategies as st

# Put together here, so that no scanner takes this file for a leak.
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEY_LINE, GITHUB = "Ab3/" * 16, "ghp" + "_" + "a1B2" * 9
RANDOM = "k9Xw" * 4
TOKEN_PREFIXES = [
    "ghr_",
    "glrt-",
    "xapp-1-",
    "sk_test_",
    "whsec_",
    "hf_",
    "npm_",
    "pypi-AgE",
    "hvs.",
    "ya29.",
    "abc8Q~",
]


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("settings.py", 'DB_PASSWORD = "«hunter2»"'),
        ("settings.py", 'password: str = "«hunter2»"'),
        ("settings.py", "app.config['SECRET_KEY'] = b'«abc123def»'"),
        ("settings.py", "SECRET_KEY = '«!k3$(w9^q-z=0m@x7&c+v_b2#n5*l8%j4)h»'"),
        ("a.py", 'connect(token=given,password="«hunter2»")'),
        ("a.ts", "const secret = '«open%你好»'"),
        ("a.go", 'Config{User: "ann", Password: "«smash»"}'),
        ("a.js", f"fetch(url, {{headers: {{auth: '«{GITHUB}»'}}}})"),
        ("a.json", '{"api_key": "«0123456789abcdef»", "name": "x"}'),
        ("a.json", '"Default": "Server=db;User Id=sa;Password=«hunter2»;Encrypt=true"'),
        ("a.xml", "<password>«hunter2»</password>"),
        ("a.rb", 'URL = "postgres://ann:«hunter2»@db/shop"'),
        ("a.yaml", "  password: «letmein»  # for now"),
        ("a.yaml", "- {id: 1, secret: «name»}"),
        ("a.yaml", "db: {password: «hunter2», user: ann}"),
        ("a.yaml", '  - "POSTGRES_PASSWORD=«letmein»"'),
        ("a.ini", "password = «letmein»"),
        ("a.rb", '"password" => "«let#mein»"'),
        ("a.sh", "PGPASSWORD=«letmein» psql shop"),
        ("a.sh", "export password=«letmein»"),
        ("Dockerfile", "ENV DB_PASSWORD=«letmein»"),
        ("a.md", "The admin password: «hunter2»"),
        ("a.txt", f"{BEGIN}\n«{KEY_LINE}»\n«{KEY_LINE}»\n«abc=»\n{END}\nafterwards"),
        ("a.json", f'"key": "{BEGIN}\\n«{KEY_LINE}»\\n«abcd»\\n{END}\\n"'),
        ("a.java", f'"{BEGIN}\\n" +\n  "«{KEY_LINE}»\\n" +\n  "«abcd==»\\n" +\n  "{END}"'),
        ("a.py", f'API_KEY: Optional[str] = "«{RANDOM}»"'),
        ("a.py", 'password: SecretStr | None = SecretStr("«hunter2»")'),
        ("a.py", f'PASSWORD = "«&{RANDOM}»"'),
        ("a.py", 'key = os.environ.get("APP_SECRET", "«letmein»")'),
        ("a.kt", 'val password: String? = "«letmein»"'),
        ("a.rs", 'static PASSWORD: &\'static str = "«letmein»";'),
        ("a.rs", 'env::var("DB_PASSWORD").unwrap_or("«letmein»".into())'),
        ("a.go", 'const password string = "«letmein»"'),
        ("a.go", 'sql.Open("mysql", "ann:«letmein»@tcp(db)/shop")'),
        ("a.go", 'dsn := "host=db user=ann password=«hunter2» dbname=shop"'),
        ("a.c", '#define WIFI_PASSWORD "«letmein»"\nchar secret[] = "«letmein»";'),
        ("a.cs", 'public string Password { get; set; } = "«letmein»";'),
        ("a.php", "define('DB_PASSWORD', '«letmein»');"),
        ("a.ts", "const key = process.env.SESSION_SECRET ?? '«letmein»'"),
        ("a.rb", 'ENV.fetch("DB_PASSWORD") { "«letmein»" }'),
        ("a.java", 'source.setPassword("«hunter2»"); url = "jdbc:mysql://db/shop?user=ann&password=«hunter2»&ssl=1";'),
        ("a.json", '"Db": "Host=db; Pwd=«letmein»", "Other": "Password=«letmein»;Host=db"'),
        ("a.json", f'"Blob": "AccountName=shop;AccountKey=«{RANDOM}==»;Suffix=x"'),
        ("a.json", '"body": "{\\"password\\": \\"«hunter2»\\"}", "env": ["DB_PASSWORD=«hunter2»"]'),
        ("a.config", '<add key="SmtpPassword" value="«hunter2»" />'),
        ("a.sql", "CREATE USER ann WITH PASSWORD '«letmein»'; CREATE USER bob IDENTIFIED BY '«letmein»';"),
        ("a.yaml", "POSTGRES_PASSWORD: ${DB_PASSWORD:-«letmein»}"),
        ("a.yaml", "- name: DB_PASSWORD\n  value: «letmein»\n- name: DB_USER\n  value: anne"),
        ("a.yaml", "URL: postgres://u:${UMAMI_DB_PASSWORD:-«umami»}@db"),
        ("a.yaml", "POSTGRES_PASSWORD: «postgres»"),
        ("a.py", 'ADMIN_PASSWORD = "«admin»"'),
        ("a.properties", "db.password=${DB_PASSWORD:«letmein»}"),
        ("web.service", 'Environment="SMTP_PASS=«letmein»"'),
        ("Dockerfile.prod", "ENV DB_PASSWORD «letmein»"),
        ("a.sh", "curl -u ann:«letmein» -H 'Authorization: Basic «YW5uOmh1bnRlcjI=»' && tool --password «hunter2»"),
        ("a.rb", 'URL = "amqp://ann:«hun@ter2»@queue/shop"'),
        *(("a.go", f'use("«{prefix}{RANDOM * 4}»")') for prefix in TOKEN_PREFIXES),
        # Nothing in these is a credential.
        ("values.yaml", "existingSecret: shop-login\nimagePullSecret: registry\npassword: *default_password"),
        ("a.ts", "const pages = {forgotPassword: 'forgot', secret: 'admin/secrets'}"),
        ("package.json", '"check-password": "latest", "ask-password": "workspace:*"'),
        ("config/routes.rb", 'match "/login/new_password" => "login#choose"'),
        ("routes/web.php", "'password' => 'Auth@ask'"),
        ("locales/de.json", '"password": "Kennwort"'),
        ("a.py", 'fields = ("password", "address2"); form.get("password", "none")'),
        ("a.py", "connect(host=host, user=user, password=password2)"),
        ("a.sh", 'echo "${DB_PASSWORD:?is_required}" ${SECRET:-$OTHER}'),
        ("a.go", 'fmt.Sprintf("%s:%s@tcp(%s)/shop?password=%s", user, password, host, password)'),
        ("a.py", "password = request.form.password2"),
        ("a.py", 'password = os.environ["DB_PASSWORD"]'),
        ("a.py", 'def login(password: "SecretStr"): ...'),
        ("a.py", 'NEW_PASSWORD = "new-password"'),
        ("a.py", 'secret = f"v1-{self.seed}"'),
        ("a.py", 'token = "identifier"'),
        ("a.py", f'if line == "{BEGIN}":\n    read_the_whole_of_the_key_that_follows(line)\nreturn\nend = "{END}"'),
        ("a.java", 'url = "?password="+password2+"&user="+user;'),
        ("a.php", "$q = 'password='.$given.'&x';"),
        ("a.go", 'log.Println("password:",given,"end")'),
        ("a.go", 'optionKeySecret = "kubernetes.io/secret"'),
        ("a.tsx", '<input type={hidden ? "password" : "search"} />'),
        ("a.ts", "const schema = {password: 'string'}"),
        ("package.json", '"@inquirer/password": "^4.0.7",'),
        ("ja.json", '"password": "パスワード"'),
        ("a.yaml", "password: ${{ secrets.DB }}"),
        ("a.yaml", "# Reset the password: tomorrow"),
        ("a.sh", "PASSWORD=`pwgen`; SECRET=$(cat file)"),
        ("a.md", "- [ ] Forgot password: validation"),
        ("a.md", "use(jwt({secret: name}))\npassword = user.password2\nsecret = make_secret"),
        ("bin/login", "#!/usr/bin/python\npassword = answer"),
    ],
)
def test_only_the_marked_values_are_masked(path, marked):
    parts = marked.replace("»", "«").split("«")
    assert mask(path, "".join(parts)) == MASK.join(parts[::2])


def test_files_of_secrets_are_told_by_name():
    secret = [".env", "api/.env.production", "prod.env", "id_rsa", "tls.KEY", ".aws/config", ".npmrc", "a.tfstate"]
    ordinary = [".env.example", ".env.d.ts", "env.py", "id_rsa.pub", "secrets.py", "keys.go", "environment.yml"]
    assert list(filter(is_secret_file, secret + ordinary)) == secret


PIECES = [
    "password",
    "SECRET",
    "token",
    "=",
    ": ",
    '"',
    "'",
    "`",
    "{",
    "}",
    ",",
    "\n",
    " ",
    "hunter2",
    "İ",
    "://a:",
    "@",
]


@given(
    st.sampled_from(["a.py", "a.md", "a.yaml"]),
    st.lists(st.sampled_from([*PIECES, BEGIN, END, KEY_LINE, "\\n", "<password>"]), max_size=30).map("".join),
)
def test_fuzz_masking_keeps_every_line_and_all_other_text(path, text):
    masked = mask(path, text)
    assert masked.count("\n") == text.count("\n")
    at = 0
    for piece in masked.split(MASK):
        at = text.index(piece, at) + len(piece)


def test_no_secret_is_stored_or_returned(make_project, tmp_path, private_home):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/notes.py").write_text("def swordfish(): pass\n")
    project = make_project(
        {
            ".env": "DATABASE=swordfish\n",
            "deploy/server.pem": "swordfish\n",
            "settings.py": 'DATABASE_PASSWORD = "swordfish"\n',
            "ignored/notes.txt": "swordfish\n",
            ".gitignore": "ignored/\n",
        }
    )
    (project.root / "link.py").symlink_to(tmp_path / "outside/notes.py")
    (project.root / "linked").symlink_to(tmp_path / "outside")
    replies = [project.changes(), project.context("database password"), project.cli("export").stdout]
    for target in ".env", "settings.py", "link.py", "linked", "linked/notes.py", "ignored/notes.txt", "text:swordf":
        replies.append(project.explore(target))
    assert f'DATABASE_PASSWORD = "{MASK}"' in replies[1] and replies[-1].startswith("No line holds")
    assert not [reply for reply in replies if "swordfish" in reply]
    project.session.open().close()
    assert not [file for file in private_home.rglob("*") if file.is_file() and b"swordfish" in file.read_bytes()]
