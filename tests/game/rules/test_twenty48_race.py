from random import Random

import msgspec

from game.rules.contract import NoFields, Room
from game.rules.twenty48.board import Board, Direction, Status
from game.rules.twenty48.bot import choose_direction
from game.rules.twenty48.race import Lane, Race, Slide, Track, slide
from game.wire.dto import MemberDto, Result

RACE = Race()
ROOM = Room((), "ann", 0, Random(0))
NEARLY_WON = Lane(Board.load([[1024, 1024, 0, 0], *[[0] * 4] * 3]))


def stuck(score):
    return Lane(Board.load([[2, 4, 2, 4], [4, 2, 4, 2]] * 2, score))


def test_the_first_2048_tile_wins_whatever_the_scores():
    track = Track(1, {"ann": stuck(99_999), "bob": NEARLY_WON, "cy": NEARLY_WON})
    assert RACE.result(track, ROOM) is None
    won = slide(track, ROOM, "cy", Slide(Direction.LEFT))
    assert RACE.result(won, ROOM) == Result("reached-2048", ("cy",), ("ann", "bob"))


def test_a_stuck_player_waits_for_the_others():
    assert RACE.view(Track(1, {"ann": stuck(8), "bob": NEARLY_WON}), ROOM).movers == ("bob",)


def test_when_every_board_is_stuck_the_highest_scores_win():
    track = Track(1, {"ann": stuck(40), "bob": stuck(36), "cy": stuck(40)}, is_race=True)
    assert RACE.result(track, ROOM) == Result("no-moves", ("ann", "cy"), ("bob",))


def test_a_lone_player_who_is_stuck_has_lost():
    assert RACE.result(Track(1, {"ann": stuck(40)}), ROOM) == Result("no-moves", (), ("ann",))


def test_the_score_of_a_player_who_leaves_still_counts():
    track = RACE.leave(Track(1, {"ann": stuck(864), "bob": stuck(1_140)}, is_race=True), ROOM, "bob")
    assert RACE.result(track, ROOM) == Result("no-moves", ("bob",), ("ann",))


def test_nobody_waits_for_a_player_who_has_left_with_moves_to_make():
    track = RACE.leave(Track(1, {"ann": stuck(864), "bob": NEARLY_WON}, is_race=True), ROOM, "bob")
    assert RACE.result(track, ROOM) == Result("no-moves", ("ann",), ("bob",))


def test_a_race_stored_before_there_was_a_countdown_gets_a_whole_one():
    lanes = {"ann": stuck(864), "bob": NEARLY_WON}
    track = msgspec.convert({"seed": 1, "lanes": msgspec.to_builtins(lanes), "is_race": True}, Track)
    members = tuple(MemberDto(name, name, None, connected=name == "ann", bot=False) for name in lanes)
    room = Room(members, "ann", 900_000, Random(0))
    assert RACE.deadline(track, room) < room.now
    assert RACE.deadline(RACE.expire(track, room), room) == 915_000


def test_a_stored_race_comes_back_the_same():
    members = (MemberDto("ann", "Ann", None, connected=True, bot=False),)
    track = RACE.start(RACE.setup(NoFields()), Room(members, "ann", 0, Random(1)))
    assert msgspec.json.decode(msgspec.json.encode(track), type=Track) == track


def test_the_bot_takes_a_win():
    assert choose_direction(NEARLY_WON.board, Random(0)) in (Direction.LEFT, Direction.RIGHT)


def test_the_bot_gets_further_than_chance_does():
    random = Random(1)
    board = Board.start(random)
    while board.status is Status.RUNNING and max(map(max, board.tiles)) < 512:
        board = board.move(choose_direction(board, random), random)
    assert board.status is Status.RUNNING
