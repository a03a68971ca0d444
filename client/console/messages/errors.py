"""A plain sentence for every error code."""

from client.console.messages import Phrase
from game import ErrorType

SENTENCES: dict[str, Phrase] = {
    ErrorType.SESSION_NOT_FOUND: Phrase("There is no such game.", "게임을 찾을 수 없습니다."),
    ErrorType.SESSION_CREATION_FAILED: Phrase(
        "The broker cannot open another game now.", "지금은 새 게임을 만들 수 없습니다."
    ),
    ErrorType.SESSION_FULL: Phrase("The game is full.", "빈자리가 없습니다."),
    ErrorType.INVALID_ENTRY_CODE: Phrase("No game has that entry code.", "그 입장 코드의 게임이 없습니다."),
    ErrorType.PLAYER_NOT_FOUND: Phrase("You have no seat in this game.", "이 게임에 내 자리가 없습니다."),
    ErrorType.PLAYER_ALREADY_JOINED: Phrase("You are in this game already.", "이미 참여한 게임입니다."),
    ErrorType.NOT_PRESIDENT: Phrase("Only the president can do that.", "방장만 할 수 있습니다."),
    ErrorType.NOT_CURRENT_TURN: Phrase("It is not your turn.", "아직 내 차례가 아닙니다."),
    ErrorType.GAME_IN_PROGRESS: Phrase("The game is already under way.", "게임이 이미 진행 중입니다."),
    ErrorType.GAME_NOT_STARTED: Phrase("The game has not started yet.", "아직 게임이 시작되지 않았습니다."),
    ErrorType.WRONG_GAME_STATE: Phrase("You cannot do that right now.", "지금은 할 수 없습니다."),
    ErrorType.NOT_LEE_SOON_SIN_STATE: Phrase("Nobody is paying a forfeit.", "지금은 벌칙 시간이 아닙니다."),
    ErrorType.INSUFFICIENT_PLAYERS: Phrase("There are not enough players.", "플레이어가 부족합니다."),
    ErrorType.ORDER_NOT_REGISTERED: Phrase(
        "Not everyone has registered. 'play force' begins anyway.",
        "아직 순서를 등록하지 않은 사람이 있습니다. 그래도 시작하려면 '진행 강제'를 입력하세요.",
    ),
    ErrorType.ALREADY_ORDERED: Phrase("You have your place already.", "이미 순서를 등록했습니다."),
    ErrorType.COIN_NOT_SET: Phrase("Toss both coins first.", "먼저 동전 두 개를 모두 던지세요."),
    ErrorType.INVALID_COIN_TYPE: Phrase("A coin is 'first' or 'second'.", "동전은 '첫째' 또는 '둘째'입니다."),
    ErrorType.INVALID_COIN_STATE: Phrase(
        "A side is 'head' or 'tail', and only a game with real coins lets you name it.",
        "동전 면은 '앞면' 또는 '뒷면'이며, 진짜 동전을 쓰는 게임에서만 직접 입력할 수 있습니다.",
    ),
    ErrorType.INVALID_MOVE: Phrase("The rules do not allow that move.", "규칙에 맞지 않는 수입니다."),
    ErrorType.PLAYER_DISCONNECTED: Phrase("{name} has disconnected.", "{name} 님의 연결이 끊겼습니다."),
    ErrorType.PLAYER_TIMEOUT: Phrase("{name} took too long.", "{name} 님이 제한 시간을 넘겼습니다."),
    ErrorType.TURN_SKIPPED: Phrase("{name}'s turn was skipped.", "{name} 님의 차례를 건너뜁니다."),
    ErrorType.GAME_TIME_EXPIRED: Phrase("Time is up!", "게임 시간이 끝났습니다!"),
    ErrorType.PRESIDENT_LEFT: Phrase("The president has left.", "방장이 나갔습니다."),
    ErrorType.CONNECTION_LOST: Phrase(
        "Your seat was resumed somewhere else.", "다른 곳에서 내 자리로 다시 접속했습니다."
    ),
    ErrorType.INVALID_REQUEST: Phrase(
        "The broker cannot accept that: {detail}", "서버가 받을 수 없는 요청입니다: {detail}"
    ),
    ErrorType.INVALID_MESSAGE_TYPE: Phrase(
        "This broker does not offer that in this game.", "이 서버의 이 게임에서는 쓸 수 없는 기능입니다."
    ),
    ErrorType.RATE_LIMIT_EXCEEDED: Phrase(
        "Too many tries. Wait a little.", "요청이 너무 많습니다. 잠시 후 다시 시도하세요."
    ),
    ErrorType.NETWORK_TIMEOUT: Phrase(
        "The broker's store did not answer in time.", "서버의 저장소가 제때 응답하지 않았습니다."
    ),
    ErrorType.INTERNAL_SERVER_ERROR: Phrase(
        "The broker had a problem, and nothing changed. Try again.",
        "서버에 문제가 생겨 처리하지 못했습니다. 다시 시도하세요.",
    ),
}

REASONS = {
    "already-open": Phrase("That cell is already open.", "이미 열린 칸입니다."),
    "flagged": Phrase(
        "That cell has a flag. Take it off first.", "깃발이 꽂힌 칸은 열 수 없습니다. 먼저 깃발을 뽑으세요."
    ),
    "no-flags-left": Phrase("There are no flags left.", "남은 깃발이 없습니다."),
    "cannot-chord": Phrase(
        "A chord needs an open number with that many flags around it, and a cell left to open.",
        "주변 열기는 숫자만큼 깃발이 꽂혀 있고 열 칸이 남은 숫자 칸에서만 쓸 수 있습니다.",
    ),
    "no-change": Phrase("Nothing moves that way.", "그 방향으로는 움직일 타일이 없습니다."),
    "kicked": Phrase("The president removed you from the game.", "방장이 나를 게임에서 내보냈습니다."),
    "not-allowed": Phrase(
        "The broker does not let you do that: {detail}", "서버가 허용하지 않습니다: {detail}"
    ),
    "no-history": Phrase(
        "The broker no longer has that game.", "서버에 그 게임의 기록이 남아 있지 않습니다."
    ),
    "rules-changed": Phrase("The rules have changed since that game.", "그 게임 뒤로 규칙이 바뀌었습니다."),
    "locked": Phrase("That room is locked.", "잠긴 방입니다."),
    "paused": Phrase("You cannot move while the game is paused.", "일시정지 중에는 움직일 수 없습니다."),
    "too-many-players": Phrase(
        "That game has too few seats for this room.", "그 게임은 이 방의 인원을 다 받을 수 없습니다."
    ),
    "stage-changed": Phrase(
        "The game moved on while you typed, so that was not sent.",
        "입력하는 동안 게임 단계가 바뀌어 메시지를 보내지 않았습니다.",
    ),
}

UNKNOWN = Phrase("{detail} ({code})", "서버 알림: {detail} ({code})")


def explain(code: str, detail: str, reason: str | None = None, name: str = "?") -> str:
    """Our own sentence. For a code or reason that came after this release, the broker's."""
    is_games_own = code == ErrorType.INVALID_MOVE and reason
    phrase = REASONS.get(reason or "", UNKNOWN if is_games_own else SENTENCES.get(code, UNKNOWN))
    return phrase(code=code, detail=detail, name=name)
