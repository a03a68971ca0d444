"""How each game is played, so that a state shows which commands it holds.

`progress` gives counts that no step lowers. `applied_once` compares the states before and after
a command, in a part of the board that only its sender changes.
"""

from client import Phase
from game.rules.twenty48.board import Board, Direction

CLOCK_SECONDS = 1  # a state gives its deadline in whole seconds, so no two of a game's are alike


class Script:
    players = 2
    endings = ()
    races = ()  # the refusals that a player can get through no fault of the broker's

    def applied_once(self, command):
        return True


class CoinScript(Script):
    """Nobody tosses two heads, so each loss is one deadline."""

    game = "lee-soon-sin"
    players = 3
    deadlines = 2
    endings = ("deleted",)
    races = (
        "NOT_CURRENT_TURN",
        "WRONG_GAME_STATE",
        "COIN_NOT_SET",
        "NOT_LEE_SOON_SIN_STATE",
        "NOT_PRESIDENT",
        "ORDER_NOT_REGISTERED",
        "INSUFFICIENT_PLAYERS",
    )

    def move(self, state, user_id, random):
        if state.game_state is Phase.WAITING_ROOM:
            return start_when_full(state, self.players)
        if state.game_state is Phase.ORDER_REGISTER:
            if all(player.user_id != user_id for player in state.players):
                # A player who is reconnecting can see a state without them, though they have a place.
                is_here = any(each.user_id == user_id and each.connected for each in state.members)
                return ("register-order", {}) if is_here else None
            ready = state.is_president and len(state.players) == self.players
            return ("start-playing", {}) if ready else None
        if state.is_president and losses(state) >= self.deadlines:
            return "delete", {}
        return self._take_turn(state, random) if state.is_my_turn else None

    def progress(self, state):
        return state.board["losses"]

    def _take_turn(self, state, random):
        if state.game_state is Phase.LEE_SOON_SIN:
            return "continue-lee-soon-sin", {}
        if state.first_coin_state is None:
            return "coin", {"coinType": "first", "state": "tail"}
        if state.second_coin_state is None:
            return "coin", {"coinType": "second", "state": random.choice(["head", "tail"])}
        return "next-turn", {}


class DuelScript(Script):
    """Each player counts in Gray code with five flags: one move a number, and a repeat counts back."""

    game = "minesweeper"
    endings = ("mine", "cleared")
    races = ("INVALID_MOVE", "WRONG_GAME_STATE")
    top = 31

    def move(self, state, user_id, random):
        if state.game_state is Phase.WAITING_ROOM:
            return None
        counts = self._counts(state)
        if (count := counts[user_id]) < self.top:
            changed = gray(count) ^ gray(count + 1)
            return "flag", {"x": changed.bit_length() - 1, "y": list(counts).index(user_id)}
        if min(counts.values()) < self.top:
            return None
        rows = state.board["rows"]
        x, y = random.choice([(x, y) for y in range(9) for x in range(9) if rows[y][x] == "#"])
        return "open", {"x": x, "y": y}

    def progress(self, state):
        return self._counts(state) | {"opened": opened(state)}

    def applied_once(self, command):
        before, after = (self._counts(state)[command.user_id] for state in (command.before, command.after))
        return command.verb != "flag" or after == before + 1

    def _counts(self, state):
        user_ids = [member.user_id for member in state.members]
        if opened(state) or state.result:
            return dict.fromkeys(user_ids, self.top)
        numbers = {gray(count): count for count in range(self.top + 1)}
        return {
            user_id: numbers[sum(1 << x for x, cell in enumerate(row) if cell == "F")]
            for user_id, row in zip(user_ids, state.board["rows"], strict=False)
        }


class RaceScript(Script):
    """Random moves until every board is stuck. Each must slide its own board and add one tile."""

    game = "2048"
    endings = ("no-moves",)

    def move(self, state, user_id, random):
        if state.game_state is Phase.WAITING_ROOM:
            return start_when_full(state, self.players)
        board = lane(state, user_id)
        directions = [direction for direction in Direction if board.slide(direction) != board]
        return ("move", {"direction": random.choice(directions)}) if directions else None

    def progress(self, state):
        return {user_id: sum(map(sum, each["tiles"])) for user_id, each in state.board["players"].items()}

    def applied_once(self, command):
        if command.verb != "move":
            return True
        slid = lane(command.before, command.user_id).slide(command.body["direction"])
        outcomes = (slid.with_tile(*cell, tile) for cell in slid.empty_cells() for tile in (2, 4))
        return lane(command.after, command.user_id) in outcomes


class EveningScript(Script):
    """An Evening makes its own moves."""

    game = "rooms with a rematch"
    endings = ("deleted",)
    races = ("INSUFFICIENT_PLAYERS", "INVALID_REQUEST")

    def progress(self, state):
        return {"former members": len(state.former_members), "rematch": bool(state.rematch)}


class KeptRoomScript(EveningScript):
    game = "kept rooms"


SCRIPTS = CoinScript(), DuelScript(), RaceScript()


def start_when_full(state, players):
    return ("start-game", {}) if state.is_president and len(state.players) == players else None


def losses(state):
    return sum(state.board["losses"].values())


def gray(number):
    return number ^ number >> 1


def opened(state):
    return sum(cell.isdigit() for row in state.board["rows"] for cell in row)


def lane(state, user_id):
    seen = state.board["players"][user_id]
    return Board.load(seen["tiles"], seen["score"])
