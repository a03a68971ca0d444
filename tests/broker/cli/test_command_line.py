"""`python -m broker`, as whoever runs it meets it."""

import dataclasses
import json
import re
import signal
import sys
from types import SimpleNamespace

import jwt
import pytest

from broker import Settings
from broker.__main__ import main
from broker.cli import banner
from client.__main__ import main as console
from tests.support.pages import fetch
from tests.support.players import Player, coin_table, pack
from tests.support.plugins import install_games
from tests.support.processes import BrokerProcess
from tests.support.waiting import until


@pytest.fixture
def failure(monkeypatch, capfd):
    """Gives the one line with which the broker refuses to start."""

    def start(*flags, **env):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", ["broker", "--port", "0", *map(str, flags)])
            for name, value in env.items():
                patch.setenv(name, value)
            main()
        printed = capfd.readouterr()
        assert ended.value.code != 0
        assert printed.out == ""
        (line,) = printed.err.splitlines()
        return line

    return start


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--prot", "1"], "--prot"),
        (["--game-seconds", "nan"], "--game-seconds must be from"),
        (["--store", "postgres://x"], "sqlite:PATH"),
        (["--tls-cert", "missing.pem"], "missing.pem"),
        (["--jwt-public-key", "missing.pem"], "missing.pem"),
    ],
)
def test_a_bad_flag_gets_one_line_that_names_it(failure, flags, cause):
    assert cause in failure(*flags)


def test_a_bad_or_empty_variable_does_too(failure):
    assert "TURTLESHIP_LOGIN is empty" in failure(TURTLESHIP_LOGIN="")
    assert "'lots' is not a valid integer" in failure(TURTLESHIP_RATE_LIMIT="lots")


@pytest.mark.parametrize("name", ["TURTLESHIP_JWT_KEY", "TURTLESHIP_COLOUR", "turtleship_login"])
def test_a_variable_that_nothing_reads_stops_the_start(failure, name):
    assert f"{name} is not a setting" in failure(**{name: "a:b"})


def test_the_consoles_kubernetess_and_other_programs_variables_pass():
    names = ["SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP", "PORT", "PORT_80_TCP", "PORT_80_TCP_ADDR"]
    variables = {
        f"TURTLESHIP_{service}{name}": "tcp://10.0.0.1:80" for service in ("", "TCP_") for name in names
    }
    variables |= {flag.envvar: "name:passcode" for flag in console.params if flag.envvar}
    assert "TURTLESHIP_URL" in variables
    with BrokerProcess(env=variables | {"TURBO_PORT": "1"}) as broker:
        assert fetch(broker, "/health").status == 200


def test_help_shows_about_a_dozen_settings_and_help_all_shows_every_one(monkeypatch, capsys):
    def settings_under(flag):
        monkeypatch.setattr(sys, "argv", ["broker", flag])
        main()
        shown = re.findall(r"^  --([\w-]+)", capsys.readouterr().out, re.MULTILINE)
        return {name.replace("-", "_") for name in shown} - {"help_all", "version"}

    assert {"host", "store", "login"} < settings_under("--help")
    assert len(settings_under("--help")) <= 14
    assert settings_under("--help-all") == {field.name for field in dataclasses.fields(Settings)}


def test_a_game_that_fails_to_load_is_named_in_the_banner_and_its_traceback_logged(tmp_path):
    (tmp_path / "broken_game.py").write_text("1 / 0")
    install_games(tmp_path, {"broken": "broken_game:Broken"})
    with BrokerProcess(env={"PYTHONPATH": str(tmp_path)}) as broker:
        broker.stop()
    assert "The game broken did not load: ZeroDivisionError" in broker.output
    assert 'broken_game.py", line 1' in broker.logged("game-not-loaded")[0]["exception"]


def test_what_is_not_used_is_not_imported():
    with BrokerProcess(env={"PYTHONPROFILEIMPORTTIME": "1"}) as broker:
        Player(broker.url).create()
        broker.stop()
    imported = {line.rpartition("|")[2].strip() for line in broker.logs}
    assert "websockets" in imported
    assert not imported & {"structlog", "rich", "segno", "prometheus_client", "jwt", "redis", "client"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"port": 65_536}, "--port must be from 0 to 65535"),
        ({"rate_limit": -1}, "--rate-limit must be at least 0"),
        ({"max_unsent_bytes": 2**31}, "from 1 to 2147483647"),
        ({"login": "name"}, "NAME:PASSCODE"),
        ({"jwt_secret": ""}, "must not be empty"),
        ({"jwt_secret": "a", "jwt_public_key": "b"}, "only one of"),
        ({"tls_key": "key.pem"}, "needs --tls-cert"),
        ({"allow_origin": ["example.com"]}, "needs its scheme"),
        ({"allow_origin": "https://example.com"}, "a list"),
        ({"trusted_proxy": ["proxy"]}, "not an address"),
        ({"log_level": "loud"}, "one of debug"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Settings(**settings)


def test_a_port_in_use_gets_one_line(failure, turtleship_broker):
    for flag in ("--port", "--tcp-port"):
        assert "already in use" in failure(flag, turtleship_broker.port)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly_and_tells_clients_to_come_back(number):
    with BrokerProcess() as broker:
        player = Player(broker.url)
        assert broker.stop(number) == 0
        assert (player.wire.frame(), player.wire.close_code) == (None, 1012)
        assert "Traceback" not in "".join(broker.logs)


@pytest.mark.skipif(sys.platform != "linux", reason="the state directory is set by XDG_STATE_HOME")
def test_by_default_games_are_kept_in_a_file_named_after_the_port(tmp_path):
    broker = BrokerProcess(env={"XDG_STATE_HOME": str(tmp_path), "TURTLESHIP_ERROR_PREFIX": "true"})
    broker.command = [word for word in broker.command if word not in ("--store", "memory")]
    with broker:
        assert Player(broker.url).join("123456")["errorType"] == "ERROR_INVALID_ENTRY_CODE"
    assert (tmp_path / "turtleship" / f"broker-{broker.port}.sqlite").exists()


def banner_for(**settings):
    broker = SimpleNamespace(url="ws://127.0.0.1:1/ws", http_url="http://127.0.0.1:1", port=1, tcp_port=None)
    broker.broken_games = {}
    return banner.banner(broker, Settings(**settings))


def test_on_loopback_the_banner_says_how_to_let_friends_in():
    assert "--host 0.0.0.0" in banner_for()


def test_the_banner_gives_friends_the_public_url():
    text = banner_for(public_url="https://games.example/party")
    assert "Friends can open https://games.example/party" in text
    assert "█" in text


def test_the_banner_warns_of_test_controls():
    assert "TEST CONTROLS ARE ON" in banner_for(test_controls=True)
    assert "TEST CONTROLS" not in banner_for()


def test_on_every_interface_it_gives_the_lan_address_and_a_qr_code(monkeypatch):
    monkeypatch.setattr(banner, "lan_address", lambda: "192.0.2.7")
    text = banner_for(host="0.0.0.0", store="redis://:hunter2@127.0.0.1")
    assert "http://192.0.2.7:1/" in text
    assert "█" in text
    assert "hunter2" not in text


def test_the_log_has_connections_commands_and_endings_but_no_secret():
    with BrokerProcess("--login", "host:hunter2", "--log-level", "debug") as broker:
        ann = Player(broker.url, "ann", {"login": "host", "passcode": "hunter2"})
        ann.create()
        ann.resume(ann.token)
        ann.refused("start-game")
        ann.do("delete")
        ann.wire.cut()
        (disconnect,) = until(lambda: broker.logged("disconnect"))
    assert disconnect["connection"] == broker.logged("connect")[0]["connection"]
    assert [
        (each["verb"], each["outcome"], each["session_id"], each["user_id"])
        for each in broker.logged("command")
    ] == [
        ("create-session", "ok", ann.session_id, "ann"),
        ("resume-session", "ok", ann.session_id, "ann"),
        ("start-game", "INSUFFICIENT_PLAYERS", ann.session_id, "ann"),
        ("delete", "ok", ann.session_id, "ann"),
    ]
    assert [(each["session_id"], each["reason"]) for each in broker.logged("game-ended")] == [
        (ann.session_id, "deleted")
    ]
    assert not any(secret in line for line in broker.logs for secret in ("hunter2", ann.token))


@pytest.mark.parametrize("style", ["console", "json"])
def test_a_clients_text_cannot_forge_a_log_line_or_reach_the_terminal(style):
    with BrokerProcess("--log-format", style) as broker:
        Player(broker.url).wire.ask("SEND", {"destination": "/app/session/\x1b\x9b2J\x7f\\nforged/\u2028x"})
        until(lambda: "forged" in "".join(broker.logs))
    assert len("".join(broker.logs).splitlines()) == 2
    assert all(line.rstrip("\n").isprintable() for line in broker.logs)


def test_a_flood_of_commands_does_not_flood_the_log():
    with BrokerProcess("--rate-limit", 1, "--rate-burst", 3) as broker:
        wire = Player(broker.url).wire
        wire.write(pack("SEND", {"destination": "/app/leave"}) * 100)
        assert {wire.frame().json["kind"] for _ in range(100)} == {"refusal"}
        broker.stop()
    assert 0 < len(broker.logged("command")) < 20


@pytest.mark.filterwarnings("ignore:The HMAC key")
def test_a_short_jwt_secret_is_warned_of_in_the_banner_and_not_in_the_log():
    assert "could be guessed" in banner_for(jwt_secret="short")
    with BrokerProcess("--jwt-secret", "short") as broker:
        Player(broker.url, "ann", {"passcode": jwt.encode({"sub": "ann"}, "short")})
        broker.stop()
    assert [json.loads(line)["event"] for line in broker.logs] == ["connect", "disconnect"]


def test_games_go_on_when_the_log_cannot_be_written():
    broker = BrokerProcess()
    broker.command = ["sh", "-c", 'exec "$@" 2</dev/null', "sh", *broker.command]
    with broker:
        assert coin_table(broker.url, "ann", "bo")[0].do("skip-turn")["currentPlayerIndex"] == 1
        assert fetch(broker, "/health").status == 200
