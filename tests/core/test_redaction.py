import os
from pathlib import Path

import pytest
from driving import cli

import exolab
from exolab.config.plan import make_plan
from exolab.redaction import Redactor, is_secret_name, redact, redact_config


@pytest.mark.parametrize(
    "text",
    [
        "mongodb://me:s3cret@host/db",
        "https://s3cret@host/repo.git",
        "https://host/?a=1&token=s3cret&b=2",
        "password:   s3cret",
        "user: me pass: s3cret",
        '{"api_key": "s3cret"}',
        'api_key: str | None = "s3cret"',
        "Authorization: Bearer s3cret",
        "Authorization: Basic s3cret==",
        "redis://:s3/cret-s3cret@host",
        "run with --db-pwd s3cret and wait",
        "AWS_ACCESS_KEY_ID=AKIAs3cret",
        "the password is s3cret, sorry",
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAxs3cret\ns3cret==\n-----END RSA",
    ],
)
def test_credentials_in_text(text):
    assert "s3cret" not in redact(text) + Redactor().note(text)


def test_configs_lose_their_secrets_and_nothing_else(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "a-long-s3cret-value")
    monkeypatch.setenv("DB_PASSWORD", "moonnet")
    secret = {
        "header": "a-long-s3cret-value",
        "api_keys": ["s3cret"],
        "deep": {"hf_token": "s3cret"},
    }
    assert "s3cret" not in str(redact_config(secret))
    plain = {"low_pass": "boxcar", "pad_token": "x", "tokenizer": "y", "classifier": "moonnet"}
    assert redact_config(plain) == plain


def test_a_refused_password_is_not_repeated():
    with pytest.raises(exolab.InputError) as refusal:
        make_plan("mine", {"task": "probe", "password": 12345678})
    assert redact(str(refusal.value)) == "password: should be a valid string"


def test_names():
    secret = (
        "db_pwd MYSQL_PWD dbPwd AWS_ACCESS_KEY AWS_ACCESS_KEY_ID PGPASSWORD SMTP_PASS password2"
    )
    plain = "PWD OLDPWD sort_key key max_tokens oov_token bypass first_pass author SSH_AUTH_SOCK"
    assert [name for name in f"{secret} {plain}".split() if is_secret_name(name)] == secret.split()


def test_numbers_and_mappings_are_secrets_too():
    secret = {"password": 12, "token": 902113, "credentials": {"user": "me", "phrase": "open"}}
    assert redact_config(secret) == dict.fromkeys(secret, "<hidden>")
    plain = {"pass": 2, "eos_token": 50256, "auth": {"on": False}, "pwd": "/home", "password": ""}
    assert redact_config(plain) == plain


@pytest.mark.parametrize(
    "note",
    [
        "the secret: more data",
        "no moon in KIC 12345678",
        "first pass: moon; 2nd pass: Kepler-1625b",
        "password: see the wiki; token: moon dips",
        "Bearer of bad news, at ssh://git@example.org and http://host:8080/@me",
        "use mongodb://me:$DB_PASSWORD@host, or password=os.environ['X']",
    ],
)
def test_a_note_without_a_secret_is_unchanged(monkeypatch, note):
    monkeypatch.setenv("POSTGRES_PASSWORD", "moon")
    monkeypatch.setenv("DB_PWD", "12345678")
    assert Redactor().note(note) == note


def test_an_ordinary_word_is_hidden_where_it_stands_as_a_password(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "moon")
    note = "no moon, but the password is moon for db://me:moon@host; token=moon"
    assert Redactor().note(note) == note.replace("me:", "").replace("moon", "<hidden>").replace(
        "no <hidden>", "no moon"
    )


def test_a_message_keeps_the_names_that_hold_an_ordinary_word(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "moon")
    monkeypatch.setenv("LAB_TOKEN", "ab12cd")
    assert redact("moon: try has_moon or moon_radius, my_ab12cd") == (
        "<hidden>: try has_moon or moon_radius, my_<hidden>"
    )


INNOCENT = """
token = tokens[0]  # the secret: more data
class Options:
    password: str
    api_key: str | None = None
    hf_token: str = Field("", description="Where to log in")
def parse(token: str, password=None, max_tokens=4096):
    if token == "(" or secret:
        return sorted(tokens, key=lambda token: token.kind)
    connect(f"db://{user}:{password}@host", password=password, token=os.environ["MY_TOKEN"])
    return {"token": token, "verdict": "no moon", "prompt": "password: ", "text": f"token={token}"}
"""


def test_sources_without_secrets_are_unchanged(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "moon")
    redactor, root = Redactor(), Path(__file__).parents[2]
    assert redactor.source("mine.py", INNOCENT) == INNOCENT
    paths = [*root.glob("experiments/*.yaml"), *root.glob("plugins/*/*.py")]
    texts = {str(path): path.read_text() for path in paths}
    assert [name for name, text in texts.items() if redactor.source(name, text) != text] == []


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("a.py", 'é = 1; db_pwd: str = "open"  # é', 'é = 1; db_pwd: str = "<hidden>"  # é'),
        ("a.py", 'SECRET = """one\ntwo"""\nx = 1', 'SECRET = "<hidden>"\nx = 1'),
        ("a.py", "f(password=1234, n=1234)", 'f(password="<hidden>", n=1234)'),
        ("a.py", 'p = getenv("DB_PASSWORD", "open")', 'p = getenv("DB_PASSWORD", "<hidden>")'),
        ("a.py", 'd = {"auth": SecretStr("open")}', 'd = {"auth": SecretStr("<hidden>")}'),
        (
            "a.py",
            'u = "db://a:open@h"  # token: ab12cd',
            'u = "db://<hidden>@h"  # token: <hidden>',
        ),
        ("a.yaml", "password: |\n  one\n  two\nx: 1\n", "password: <hidden>\nx: 1\n"),
        ("a.yaml", "secrets:\n  a: [7, b]\nx: 7", "secrets:\n  a: [<hidden>, <hidden>]\nx: 7"),
        ("a.yaml", "a: &p open\nb.db_pwd: *p", "a: &p <hidden>\nb.db_pwd: *p"),
        ("a.yaml", "dsn: open\nlabel: open", "dsn: <hidden>\nlabel: open"),
    ],
)
def test_a_source_loses_its_secrets_alone(name, text, left):
    assert Redactor({"dsn": "*" * 10}, ["open"]).source(name, text) == left


def test_a_secret_that_is_an_ordinary_word_changes_nothing_else(database, monkeypatch, script):
    monkeypatch.setenv("POSTGRES_PASSWORD", "moon")
    monkeypatch.setenv("DB_PWD", "4096")
    result = {"verdict": "no moon", "n": 4096, "text": "4096 curves", "token": "the", "pass": 2}
    result["fit"] = {"pass": "coarse-2"}
    run = exolab.run("probe", script(f"result = {result}"), tags=["moon"])
    assert (run.result, run.tags) == (result | {"score": run.result["score"]}, ["moon"])
    assert cli("runs", "note", 1, "no moon", "--json").json["notes"] == "no moon"
    lab = Path(os.environ["PYTHONPATH"], "lab_components.py")
    assert run.artifact("sources/lab_components.py") == lab.read_bytes()


def test_secrets_of_every_shape_reach_no_document(all_stored, monkeypatch, script, capsys):
    monkeypatch.setenv("DEPLOY_SECRET", "first-line-0f-it\nsecond-line-0f-it")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIAIOSFODNN7")
    Path("mine.yaml").write_text(
        "task: probe\npassword: swordfish\n"
        "extra:\n  db_pwd: 90211345\n  credentials:\n    phrase: |\n      sesame\n      mellon\n"
    )
    code = """
        import os, sys
        lines = os.environ["DEPLOY_SECRET"]
        print(options, lines, [lines], os.environ["AWS_ACCESS_KEY_ID"], options.extra["db_pwd"])
        sys.stdout.writelines(f"> {line}\\r\\n" for line in lines.split())
        result = {"echo": f"{options.password} {lines}", "given": options.extra}
    """
    exolab.run("mine.yaml", script(code))
    everything = all_stored() + capsys.readouterr().out.encode()
    leaks = (b"line-0f-it", b"AKIA", b"swordfish", b"90211345", b"sesame", b"mellon")
    assert [leak for leak in leaks if leak in everything] == []
    assert exolab.get_run(1).result["given"]["db_pwd"] == "<hidden>"
