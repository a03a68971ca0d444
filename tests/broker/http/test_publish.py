"""POST /publish/…"""

import http.client
import socket

import pytest

from tests.broker.access.test_access import SECRET, signed
from tests.support.pages import fetch, refusals_by_limit

pytestmark = pytest.mark.turtleship(jwt_secret=SECRET, admin_token="sesame", results="results")

ANN = signed(stomp={"send": ["/topic/*", "/queue/*", "/user/*/inbox"]})
HEAD = f"POST /publish/topic/a HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ANN}\r\n".encode()


@pytest.fixture
def post(turtleship_broker):
    connection = http.client.HTTPConnection("127.0.0.1", turtleship_broker.port, timeout=15)

    def post(path, body=b"x", token=ANN, **headers):
        authorization = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("POST", f"/publish/{path}", body, authorization | headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    yield post
    connection.close()


@pytest.fixture
def admin(dial):
    return dial().connect({"admin-token": "sesame", "login": "sales/안", "client-id": "c"})


@pytest.fixture
def raw(turtleship_broker):
    with socket.create_connection(("127.0.0.1", turtleship_broker.port), 15) as connection:
        yield connection


def test_topics_queues_and_users_get_the_body_and_the_headers(post, admin, event_loop_runner):
    body = bytes(range(256)) * 1_000
    assert post("queue/jobs?user-id=ann&note=a%0Ab&access_token=t", body) == (204, "")
    admin.subscribe("/topic/뉴스"), admin.subscribe("/user/inbox")
    assert post("topic/%EB%89%B4%EC%8A%A4", iter([b"in ", b"chunks"]), **{"Content-Type": "a/b"})[0] == 204
    assert post("user/sales%2F%EC%95%88/inbox", b"", "sesame")[0] == 204
    news, mail = admin.drain()
    assert (news.body, news.headers["content-type"], mail.body) == (b"in chunks", "a/b", b"")
    admin.send("SUBSCRIBE", {"destination": "/queue/jobs", "id": 1})
    job = admin.frame()
    assert (job.body, job.headers["user-id"], job.headers["note"]) == (body, "ann", r"a\nb")
    assert "access_token" not in job.headers


def test_a_durable_subscription_keeps_what_is_published(post, admin):
    durable = {"durable-subscription-name": "d"}
    admin.subscribe("/topic/a", **durable)
    admin.ask("UNSUBSCRIBE", {"id": "/topic/a"})
    assert post("topic/a", b"kept", Priority="u=1")[0] == 204
    admin.send("SUBSCRIBE", {"destination": "/topic/a", "id": 1} | durable)
    assert admin.frame().body == b"kept"


@pytest.mark.turtleship(max_queue_messages=1, max_frame_bytes=2_000)
def test_each_refusal_has_its_status_and_delivers_nothing(turtleship_broker, post, admin):
    admin.subscribe("/topic/**")
    assert post("queue/full")[0] == 204
    for status, path, options in [
        (401, "topic/a", {"token": None}),
        (401, f"topic/a?access_token={ANN}", {"token": None}),
        (401, "topic/a", {"token": "guess"}),
        (401, "topic/a", {"token": signed(exp=1)}),
        (403, "topic/a.b", {}),
        (403, "topic/a?user-id=bo", {}),
        (403, "queue/results", {}),
        (404, "app/create-session", {"token": "sesame"}),
        (404, "topic/session/1", {"token": "sesame"}),
        (404, "", {}),
        (400, "topic/a%00", {}),
        (400, "topic/%FF", {}),
        (400, "queue/a?expires=soon", {}),
        (400, "topic/a", {"AMQ_SCHEDULED_DELAY": "1500"}),
        (400, "queue/a?reply-to=/temp-queue/x", {}),
        (413, "topic/a", {"body": b"x" * 2_001}),
        (413, "topic/a", {"body": iter([b"x" * 1_500] * 2)}),
        (431, "topic/a?a=" + "x" * 9_000, {}),
        (503, "queue/full", {}),
    ]:
        assert post(path, **options)[0] == status, (path[:40], options)
    assert fetch(turtleship_broker, "/publish/topic/a").status == 405
    assert admin.drain() == []


@pytest.mark.turtleship(jwt_secret=None, admin_token=None, test_controls=True, allow_send=["/**"])
def test_no_broker_is_so_open_that_it_needs_no_token(post):
    assert [post("topic/a", token=token)[0] for token in (None, "any", ANN)] == [401] * 3


@pytest.mark.turtleship(login="team:암호")
def test_a_jwt_needs_the_login_too_if_a_connection_would(post, admin):
    admin.subscribe("/topic/a")
    login = {"Login": "team", "Passcode": "암호".encode()}
    for wrong in {}, login | {"Passcode": b"\xff"}, login | {"token": None}:
        assert post("topic/a", **wrong)[0] == 401
    assert [post("topic/a", **login)[0], post("topic/a", token="sesame")[0]] == [204, 204]
    assert ["passcode" in each.headers for each in admin.drain()] == [False, False]


def test_a_client_that_asks_first_is_told_to_go_on_and_may_pipeline(raw, admin):
    admin.subscribe("/topic/a")
    raw.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: 3\r\n\r\n")
    assert raw.recv(100).startswith(b"HTTP/1.1 100")
    raw.sendall(b"one" + HEAD + b"Content-Length: 3\r\n\r\ntwo" + HEAD + b"Content-Length: 9\r\n\r\ncut")
    raw.shutdown(socket.SHUT_WR)
    assert [each[:3] for each in raw.makefile("rb").read().split(b"HTTP/1.1 ")[1:]] == [
        b"204",
        b"204",
        b"400",
    ]
    assert [each.body for each in admin.drain()] == [b"one", b"two"]


@pytest.mark.turtleship(connect_seconds=0.5)
def test_a_body_that_stalls_is_given_up(raw):
    raw.sendall(HEAD + b"Content-Length: 9\r\n\r\nhalf")
    assert raw.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.turtleship(max_buffer_bytes=50_000)
def test_a_body_counts_towards_the_brokers_memory(turtleship_broker, post):
    assert post("topic/a", b"x" * 100_000)[0] == 503
    assert post("topic/a", b"x" * 50_000)[0] == 204
    assert refusals_by_limit(turtleship_broker) == {"max-buffer-bytes": 1}
