"""The class that the broker loads."""

from pathlib import Path
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from game import Announcement, ErrorType, Game, GameStateDto, Move, Outcome, Refusal, Result, Room, View
from werewolf import bots, rules, views
from werewolf.state import Board, Options, Target, Village
from werewolf.words import SUMMARY, TITLE, WORDS

BOT_SECONDS = {"night": 3, "day": 8}  # by stage and never by role, since everyone sees when a step happens


class Werewolf(Game[Village]):
    """The game `werewolf`."""

    title, summary, words = TITLE, SUMMARY, WORDS
    screen = Path(__file__).with_name("screen")
    state_type, board_type, options_type = Village, Board, Options
    min_players, max_players = 5, 12
    min_players_to_continue = 1  # whoever leaves dies, and `result` decides when it is over
    moves = {
        "choose": Move(rules.choose, Target),
        "vote": Move(rules.vote, Target),
        "abstain": Move(rules.abstain),
    }

    def setup(self, options: Options) -> Village:
        return Village(options)

    def start(self, state: Village, room: Room) -> Village:
        return rules.deal(state, room)

    def view(self, state: Village, room: Room) -> View:
        public = views.public_board(state)
        return View(
            board=public,
            private_boards={player: views.own_board(state, public, player) for player in state.roles},
            stage=state.stage,
            moves={player: views.moves_of(state, player) for player in state.alive},
            movers=tuple(player for player in state.alive if player not in state.choices),
            ends_at=self.deadline(state, room),
        )

    def say(self, state: Village, room: Room, user_id: str, text: str) -> Announcement:
        rules.require_alive(state, user_id)
        if state.stage == "day":
            return Announcement("chat", {"text": text})
        if state.roles[user_id] != "wolf":
            raise Refusal(ErrorType.INVALID_MOVE, "Only wolves talk at night.", "asleep")
        return Announcement("chat", {"text": text}, to=state.living("wolf"))

    def deadline(self, state: Village, room: Room) -> int:
        seconds = state.options.night_seconds if state.stage == "night" else state.options.day_seconds
        return max(state.began_at, room.recovered_at) + seconds * 1000

    def expire(self, state: Village, room: Room) -> Outcome[Village]:
        return rules.end_stage(state, room)

    def result(self, state: Village, room: Room) -> Result | None:
        wolves = tuple(player for player, role in state.roles.items() if role == "wolf")
        others = tuple(player for player in state.roles if player not in wolves)
        match rules.winning_team(state):
            case "wolves":
                return Result("wolves-win", wolves, others)
            case "village":
                return Result("village-wins", others, wolves)
        return None

    def is_contest(self, state: Village) -> bool:
        return True  # or a losing president could end the game, or kick the seer

    def leave(self, state: Village, room: Room, user_id: str) -> Village | Outcome[Village]:
        if user_id not in state.alive:
            return state
        state, death = rules.kill(state, user_id, "fled")
        after = rules.end_stage_if_ready(state, room)
        return Outcome(after.state, (death, *after.events))

    def abandon(self, state: Village, room: Room) -> Village:
        return replace(state, abandoned=True)

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        return BOT_SECONDS[view.stage] if view.stage and view.is_my_turn else None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        verb = "choose" if view.stage == "night" else "vote"
        choices = (view.available_moves or {})[verb]["target"]
        return verb, Target(bots.pick_target(view.board, list(choices), random))
