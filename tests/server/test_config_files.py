import pytest

from spacy_nlpext.core.errors import DataError, NlpextError, NlpextWarning
from spacy_nlpext.server.config_files import Endpoint, read_channels, read_endpoints
from spacy_nlpext.server.settings import Settings


@pytest.fixture
def settings(tmp_path):
    def write(name, text, **more):
        (tmp_path / f"{name}.yml").write_text(text, "utf-8-sig", newline="\r\n")
        return Settings(project_folder=tmp_path, **more)

    return write


@pytest.mark.parametrize(
    ("section", "location"),
    [
        ("", None),
        ("{type: SQL, dialect: sqlite, db: talks.db}", "talks.db"),
        ("{type: sql, url: 'postgresql://db/talks'}", "postgresql://db/talks"),
        (
            "{type: SQL, dialect: postgresql, url: db, port: 6432, db: talks, username: ann,"
            " password: '${DB_PASSWORD}', query: {sslmode: require}}",
            "postgresql://ann:p%40ss%2F1@db:6432/talks?sslmode=require",
        ),
    ],
)
def test_the_tracker_store(settings, monkeypatch, section, location):
    monkeypatch.setenv("DB_PASSWORD", "p@ss/1")
    assert read_endpoints(settings("endpoints", f"tracker_store: {section}")) == (location, None)


def test_the_action_endpoint_and_options_that_override_the_file(settings):
    text = (
        "action_endpoint:\n  url: http://localhost:5055/webhook\n  token: a b\n"
        "  basic_auth: {username: Aladdin, password: open sesame}\ntracker_store:\n  type: redis\n"
    )
    with pytest.raises(DataError, match=r"endpoints.yml:6: conversations cannot be kept in redis"):
        read_endpoints(settings("endpoints", text))
    login = {"Authorization": "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="}  # the example of RFC 7617
    actions = Endpoint("http://localhost:5055/webhook?token=a+b", login)
    assert read_endpoints(settings("endpoints", text, store="db")) == ("db", actions)
    own = settings("endpoints", text, store="db", action_url="http://localhost:1/")
    assert read_endpoints(own)[1] == Endpoint("http://localhost:1/")


def test_other_channels_are_named(settings):
    with pytest.warns(NlpextWarning, match=r"credentials.yml:2: slack$"):
        channels = read_channels(settings("credentials", "rest:\nslack: {a: b}\nrasa: {url: x}"))
    assert (channels.lists_rest, channels.socketio, channels.callback) == (True, None, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("callback: {}", "'url' must be a text"),
        ("callback: {url: localhost}", "must start with http"),
        ("socketio: {jwt_key: '${NO_SUCH_KEY}'}", "NO_SUCH_KEY is not set"),
        ("socketio: {jwt_key: '${EMPTY_KEY}'}", "jwt_key is empty"),
        ("socketio: {session_persistence: true/false}", "must be true or false"),
    ],
)
def test_a_wrong_channel(settings, monkeypatch, text, cause):
    monkeypatch.setenv("EMPTY_KEY", "")
    with pytest.raises(DataError, match=f"credentials.yml:1: .*{cause}"):
        read_channels(settings("credentials", text))


@pytest.mark.parametrize("origin", ["example.org", "https://example.org/chat"])
def test_cors_takes_origins(origin):
    with pytest.raises(NlpextError, match="--cors takes"):
        Settings(cors=[origin])
