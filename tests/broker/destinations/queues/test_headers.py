"""What other brokers act on is honoured or refused by name."""

import re
from pathlib import Path

import pytest

from broker.destinations.queues.headers import HEADER_RULES
from tests.broker.destinations.queues.clients import QueueClient


@pytest.fixture
def fresh(broker_on, running):
    broker = running(broker_on("memory"))
    return lambda destination: QueueClient(broker, destination)


@pytest.mark.parametrize(
    ("command", "destination", "lines"),
    [
        (
            "SUBSCRIBE",
            "/topic/a",
            "selector:a=1 browser:true activemq.noLocal:true no-local:TRUE x-max-length:5",
        ),
        ("SUBSCRIBE", "/topic/a", "activemq.retroactive:true subscription-type:ANYCAST x-message-ttl:5"),
        ("SUBSCRIBE", "/user/queue/a", "selector:a=1 durable:true browser:true"),
        ("SUBSCRIBE", "/temp-queue/a", "selector:a=1 browser:true"),
        ("SUBSCRIBE", "/queue/a", "exclusive:true activemq.exclusive:true activemq.subscriptionName:n"),
        ("SUBSCRIBE", "/queue/a", "x-queue-type:stream activemq.priority:5 subscription-type:MULTICAST"),
        ("SUBSCRIBE", "/queue/a", "activemq.browser:true activemq.selector:a=1"),
        ("SEND", "/queue/a", "JMSXGroupID:g AMQ_SCHEDULED_REPEAT:9 priority:9 x-dead-letter-exchange:x"),
        ("SEND", "/queue/a", "_AMQ_DUPL_ID:7 destination-type:MULTICAST reply-to:/temp-topic/a"),
        ("SEND", "/topic/a", "AMQ_SCHEDULED_DELAY:5 AMQ_SCHEDULED_CRON:*"),
        ("SEND", "/user/ann/queue/a", "x-delay:5"),
        ("SUBSCRIBE", "/topic/session-created", "selector:a=1 durable:true activemq.subscriptionName:n"),
        ("SUBSCRIBE", "/topic/session/a/state", "selector:a=1 persistent:true browser:true"),
        ("SUBSCRIBE", "/user/queue/errors", "selector:a=1 durable:true"),
        ("SEND", "/app/create-session", "x-delay:5 AMQ_SCHEDULED_REPEAT:9"),
    ],
)
def test_what_is_not_built_is_refused_by_name(fresh, command, destination, lines):
    for name, value in (line.split(":") for line in lines.split()):
        error = fresh(destination).refused(command, **{name: value})
        assert error.headers["message"] == "unsupported-header" and f"`{name}`" in error.body.decode()


def test_a_value_that_asks_for_nothing_passes(fresh):
    quiet = {
        "selector": " ",
        "exclusive": "false",
        "browser": "False",
        "x-queue-type": "quorum",
        "durable": "true",
    }
    own = {"priority": "4", "destination-type": "ANYCAST", "persistent": "true", "x-mine": "1"}
    (message,) = fresh("/queue/a").subscribe(**quiet).send("a", **own).take()
    assert own.items() <= message.headers.items()
    assert fresh("/topic/a,b").subscribe("auto", exclusive="true").send("a", priority=9).bodies(1) == ["a"]


@pytest.mark.parametrize("command", ["SEND", "SUBSCRIBE"])
def test_other_brokers_special_names_are_refused(fresh, command):
    names = (
        "/queue/a,/queue/b /queue/a,b /topic/a,/topic/b /queue/a.* /queue/> /queue/a?consumer.exclusive=true"
    )
    names += " /queue/Consumer.A.VirtualTopic.b /queue/ActiveMQ.DLQ /topic/ActiveMQ.Scheduler.Management"
    for name in f"{names} /exchange/a /temp-topic/a".split():
        error = fresh(name).refused(command)
        assert error.headers["message"] == "bad-destination" and name in error.body.decode()


def test_a_value_that_cannot_be_read_is_named(fresh):
    for command, name, value in (
        ("SEND", "x-delay", "1.5s"),
        ("SUBSCRIBE", "browser", "yes"),
        ("SEND", "x-expires", "0"),
    ):
        error = fresh("/queue/a").refused(command, **{name: value})
        assert error.headers["message"] == "bad-header" and name in error.body.decode()


def test_the_manual_has_the_same_table():
    page = (Path(__file__).parents[4] / "docs" / "messaging.md").read_text(encoding="utf-8")
    table = page.partition("## Other brokers' headers")[2].partition("\n## ")[0]
    in_manual = {
        name for row in re.findall(r"^\|[^|]*\|([^|]*)", table, re.M) for name in re.findall("`(.*?)`", row)
    }
    assert in_manual == {name for rules in HEADER_RULES.values() for rule in rules for name in rule.names}
