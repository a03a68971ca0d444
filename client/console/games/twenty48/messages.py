"""2048, alone and as a race."""

from client.console.messages.phrase import Phrase

SCORE = Phrase("Score {score}", "점수 {score}")
BEST = Phrase("Best {score}", "최고 점수 {score}")
KEYS = Phrase("Slide with the arrow keys, WASD or hjkl.", "방향키, WASD, hjkl로 타일을 움직입니다.")
CONTINUING = Phrase(
    "Here is the game that you left. 'new' starts another.", "하던 게임을 이어 합니다. 새 게임은 new입니다."
)
WIN = Phrase("WIN! You made 2048.", "WIN! 2048을 만들었습니다.")
GAME_OVER = Phrase("GAME_OVER: no move is left.", "GAME_OVER: 더 움직일 수 없습니다.")
REACHED = Phrase("WIN! {names} made 2048.", "WIN! {names} 님이 2048을 만들었습니다.")
STUCK = Phrase(
    "Your board is stuck. The others play on.", "더 움직일 수 없습니다. 다른 플레이어를 기다립니다."
)

HELP = {"up, down, left, right": Phrase("slide every tile that way", "모든 타일을 그 방향으로 밉니다")}
HELP_NEW = Phrase("drop this game and start another", "이 게임을 버리고 새로 시작합니다")
HELP_EXIT = Phrase("stop; the game is there next time", "종료합니다. 다음에 이어 할 수 있습니다")
