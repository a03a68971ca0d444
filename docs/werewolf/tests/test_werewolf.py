"""Run these with `pytest`, after `pip install .`."""

import pytest
from werewolf import Werewolf

from game import GameEventDto, Refusal
from game.testing import Table

NAMES = ("ann", "bo", "cy", "di", "ed", "flo", "gus")


def started(players=5, seed=0):
    """A table on its first night, with its wolves, its seer and its villagers."""
    table = Table(Werewolf, *NAMES[:players], seed=seed)
    table.send("ann", "start-game")
    return table, *(table.state.living(role) for role in ("wolf", "seer", "villager"))


def everyone(table, verb, target, **others):
    """Each living player names `target`, or whom `others` says. The target names the first they can."""
    for player in table.state.alive:
        choices = table.view(player).available_moves[verb]["target"]
        table.send(player, verb, target=others.get(player, target if target in choices else choices[0]))


def heard(table, player):
    return [(each.name, each.data) for each in table.messages(player) if isinstance(each, GameEventDto)]


def reason_refused(table, player, verb, **body):
    with pytest.raises(Refusal) as refused:
        table.send(player, verb, **body)
    return refused.value.reason


def test_players_know_their_own_role_and_wolves_know_each_other():
    table, (wolf, mate), (seer,), villagers = started(7)
    public = {"round": 1, "alive": list(NAMES)}
    assert table.view().board == public
    assert table.view(seer).board == public | {"role": "seer"}
    assert table.view(villagers[0]).board == public | {"role": "villager"}
    assert table.view(wolf).board == public | {"role": "wolf", "known": {mate: "wolf"}}


def test_at_dawn_all_hear_of_the_victim_and_only_the_seer_of_the_finding():
    table, (wolf,), (seer,), (victim, *_) = started()
    everyone(table, "choose", victim, **{seer: wolf})
    death = ("killed", {"target": victim, "role": "villager"})
    assert heard(table, seer) == [("seen", {"target": wolf, "role": "wolf"}), death]
    assert heard(table, wolf) == heard(table, None) == [death]
    assert [each.user_id for each in table.messages()] == [None]
    assert (table.view(seer).stage, table.view(seer).board["known"]) == ("day", {wolf: "wolf"})


def test_a_watcher_sees_the_same_night_whoever_is_the_wolf():
    def night_as_watched(seed):
        table, *_ = started(seed=seed)
        seen = []
        for player in NAMES[:4]:
            table.send(player, "choose", target="ed")
            seen.append(table.view())
        return [(view.version, view.board, view.remaining_ms, view.current_player) for view in seen]

    tables = {started(seed=seed)[1]: seed for seed in range(20)}
    nights = [night_as_watched(seed) for wolves, seed in tables.items() if wolves != ("ed",)]
    assert len(nights) == 4
    assert all(night == nights[0] for night in nights)


def test_wolves_talk_at_night_and_the_dead_never_do():
    table, (wolf, mate), (seer,), (victim, *_) = started(7)
    assert reason_refused(table, seer, "say", text="Anyone up?") == "asleep"
    table.send(wolf, "say", text="Who?")
    assert [each for each in (*NAMES, None) if table.messages(each)] == [wolf, mate]
    everyone(table, "choose", victim)
    assert reason_refused(table, victim, "say", text="It was...") == "dead"
    table.send(seer, "say", text="Morning")
    assert heard(table, victim)[-1] == ("chat", {"text": "Morning"})


def test_a_mistake_is_refused_in_private():
    table, (wolf, mate), _, (villager, *_) = started(7)
    assert reason_refused(table, wolf, "choose", target=mate) == "bad-target"
    assert reason_refused(table, wolf, "vote", target=villager) == "not-day"
    assert table.messages(villager) == table.messages() == []


def test_a_night_ends_on_time_with_a_victim_even_if_the_wolf_is_away():
    table, (wolf,), _, _ = started()
    table.drop(wolf)
    table.advance(44)
    assert table.view().stage == "night"
    table.advance(1)
    assert (table.view().stage, len(table.state.alive)) == ("day", 4)


def test_a_tie_votes_nobody_out():
    table, _, _, (victim, *_) = started()
    everyone(table, "choose", victim)
    a, b, c, d = table.state.alive
    everyone(table, "vote", a, **{a: b, c: b, d: a})
    assert heard(table, None)[-1] == ("undecided", None)
    assert (table.view().stage, table.view().board["round"], len(table.state.alive)) == ("night", 2, 4)


def test_the_village_wins_together_with_a_victim_who_has_gone_home():
    table, (wolf,), _, (victim, *_) = started()
    everyone(table, "choose", victim)
    assert table.send(victim, "leave").result is None
    everyone(table, "vote", wolf)
    final = table.view()
    assert (final.result.reason, final.result.loser_ids) == ("village-wins", (wolf,))
    assert victim in final.result.winner_ids
    assert victim in [member.user_id for member in final.members]
    assert final.board["revealed"] == table.state.roles


def test_the_wolves_win_once_they_are_half_of_the_living():
    table, (wolf,), _, (first, second, third) = started()
    everyone(table, "choose", first)
    table.send(second, "leave")
    everyone(table, "vote", third)
    assert (table.view().result.reason, table.view().result.winner_ids) == ("wolves-win", (wolf,))


def test_one_person_can_play_with_bots():
    table = Table(Werewolf, "ann", options={"daySeconds": 20, "nightSeconds": 10})
    for verb in ["add-bot"] * 6 + ["start-game"]:
        table.send("ann", verb)
    table.advance(180)
    assert table.view().result.reason in ("wolves-win", "village-wins")


@pytest.mark.parametrize("seed", range(10))
def test_random_play_breaks_nothing(seed):
    table = Table(Werewolf, *NAMES, seed=seed)
    table.play_at_random(steps=2_000)
    assert table.view().result
