import json
import multiprocessing
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import spacy

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.server.settings import Settings
from tests.server.helpers import refusal

FLIGHT = "Help me book a flight to Beijing tomorrow"
pytestmark = pytest.mark.slow


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def test_annotation_equals_the_pipelines(http, url, pipeline):
    texts = [FLIGHT, "", "Why is the sky blue?"]
    batch = http.post(f"{url}/annotate/batch", json={"texts": texts}).json()
    for doc, record in zip(spacy.load(pipeline).pipe(texts), batch, strict=True):
        assert record["tokens"] == [token.text for token in doc]
        assert record["subword_ids"] == doc._.subword_ids
        assert (record["intent"], record["response"]) == (doc._.intent, doc._.response)
    assert (
        http.post(f"{url}/annotate", json={"text": FLIGHT}).json()["parses"] == batch[0]["parses"]
    )
    assert http.post(f"{url}/annotate/batch", json={"texts": []}).json() == []


def test_parse_has_rasas_shape(http, url):
    body = json.dumps({"text": "fly me to  Oslo", "message_id": "1"})
    reply = http.post(f"{url}/model/parse", data=body).json()
    assert list(reply) == ["text", "text_tokens", "intent", "intent_ranking", "entities"]
    assert reply["text_tokens"] == [[0, 3], [4, 6], [7, 9], [11, 15]]
    assert reply["intent"] == reply["intent_ranking"][0]
    assert reply["intent"]["name"] == "book_flight"
    (entity,) = reply["entities"]
    assert 0 < entity.pop("confidence_entity") == entity.pop("confidence_role") <= 1
    assert entity == {
        "entity": "city",
        "start": 11,
        "end": 15,
        "role": "destination",
        "value": "Oslo",
        "extractor": "nlpext_nlu",
    }


@pytest.mark.parametrize(
    ("text", "intent"),
    [("xkqzvw", "nlu_fallback"), ("", None), ('/greet{"city": "Oslo"}', "greet")],
)
def test_parse_without_a_prediction(http, url, text, intent):
    assert http.post(f"{url}/model/parse", json={"text": text}).json()["intent"]["name"] == intent


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("", 400),
        ("{", 400),
        ("[]", 400),
        ('{"text": null}', 400),
        ('{"text": "\\ud800"}', 400),
        ("{}", 500),
    ],
)
def test_a_bad_body_gets_rasas_error(http, url, body, status):
    assert refusal(http.post(f"{url}/model/parse", data=body)) == status


def test_a_conversation(http, url):
    def say(sender, message, query=""):
        body = {"sender": sender, "message": message}
        return http.post(f"{url}/webhooks/rest/webhook{query}", json=body)

    (question, *_) = say("ann", FLIGHT).json()
    assert question["recipient_id"] == "ann"
    assert "from" in question["text"]
    streamed = say(7, FLIGHT, "?stream=true").text.splitlines()
    assert json.loads(streamed[0])["recipient_id"] == "7"


def test_requests_at_once_each_get_their_own_result(url):
    def tokens(text):
        with requests.Session() as http:
            http.trust_env = False
            return http.post(f"{url}/annotate", json={"text": text}).json()["tokens"]

    texts = [f"word{n} " * (1 + n % 3) for n in range(60)]
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(tokens, texts)) == [text.split() for text in texts]


def test_routes_that_the_pipeline_cannot_serve(serve, http):
    with serve("blank:en") as url:
        assert refusal(http.post(f"{url}/model/parse", json={"text": "a"})) == 409
        assert refusal(http.post(f"{url}/webhooks/rest/webhook", json={"message": "a"})) == 409


def test_a_text_past_a_components_limit_starts_no_worker(http, url):
    reply = http.post(f"{url}/annotate/batch", json={"texts": ["a", "word " * 199_800]})
    assert refusal(reply) == 422
    assert reply.json()["message"].startswith("text 1: nlpext_nlu reads at most 100,000")
    assert not multiprocessing.active_children()


def test_openapi_describes_the_bodies(http, url):
    paths = http.get(f"{url}/openapi.json").json()["paths"]
    schema = paths["/model/parse"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert schema["required"] == ["text"]
    assert refusal(http.get(f"{url}/nothing")) == 404


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "example.org"])
def test_another_address_needs_a_token(host):
    with pytest.raises(NlpextError, match="needs a token"):
        Settings(host)
    assert Settings(host, "secret").token == "secret"


@pytest.mark.parametrize("header", [{"Origin": "http://example.org"}, {"Host": "example.org"}])
def test_another_sites_page_is_refused(http, url, header):
    assert refusal(http.post(f"{url}/annotate", json={"text": "a"}, headers=header)) == 403


def test_the_token_and_the_limits(serve, http):
    with serve("blank:en", token="sécret", max_body_bytes=100, max_requests=1) as url:
        text = {"text": "a"}
        assert http.get(f"{url}/health").json() == {"status": "ok"}
        assert refusal(http.post(f"{url}/annotate", json=text)) == 401
        assert refusal(http.get(f"{url}/openapi.json", params={"token": "wrong"})) == 401
        assert http.post(f"{url}/annotate", json=text, params={"token": "sécret"}).ok
        http.headers["Authorization"] = "Bearer sécret".encode()
        assert refusal(http.post(f"{url}/annotate", json={"text": "a" * 100})) == 413
        assert refusal(http.post(f"{url}/annotate", data=iter([b"a" * 60] * 2))) == 413
        with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as waiting:
            waiting.sendall(
                b"POST /annotate?token=s%C3%A9cret HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Length: 9\r\nExpect: 100-continue\r\n\r\n"
            )
            assert b"100 Continue" in waiting.recv(100)
            assert refusal(http.post(f"{url}/annotate", json=text)) == 503
        assert any(http.post(f"{url}/annotate", json=text).ok for _ in range(20))
