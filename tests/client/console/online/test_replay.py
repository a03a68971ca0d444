import signal

from tests.client.console.reading import assert_in_order, minefields


def test_a_recent_game_is_stepped_through_in_either_language(start, transcript, turtleship_broker):
    assert "played no game" in transcript("replay", exit_code=1)
    moves = ["open 5 5", "flag 1 1", "end"]
    played = minefields(transcript("--name", "Mina", "create", "--game", "minesweeper-solo", typing=moves))
    output = transcript("replay", typing=["1", "next", "nxt", "99", "back", "first", "quit"])
    last = len(played) - 1
    assert minefields(output) == [played[at] for at in (0, 1, last, last - 1, 0)]
    assert_in_order(output, "Step 1 of", "Mina: open", "Did you mean 'next'?", "The game is over.")

    console = start("--lang", "ko", "replay", terminal=True)
    console.type("1")
    console.see("중 1단계")
    console.press("\r\x1b[C\x1b[D")
    console.see("중 2단계")


def test_a_game_that_is_still_running_says_so(start, transcript, turtleship_broker):
    mina = start("create")
    mina.expect("Waiting room")
    mina.kill(signal.SIGTERM)
    assert "already under way" in transcript("replay", typing=["1"], exit_code=1)
