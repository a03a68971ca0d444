"""2048, alone and as a race."""

from client.console.messages import Phrase, UserCommand

SCORE = Phrase("Score {score}", "점수 {score}")
BEST = Phrase("Best {score}", "최고 점수 {score}")
KEYS = Phrase("Slide with the arrow keys, WASD or hjkl.", "방향키, WASD, hjkl로 타일을 움직입니다.")
WIN = Phrase("WIN! You made 2048.", "WIN! 2048을 만들었습니다.")
GAME_OVER = Phrase("GAME_OVER: no move is left.", "GAME_OVER: 더 움직일 수 없습니다.")
REACHED = Phrase("WIN! {names} made 2048.", "WIN! {names} 님이 2048을 만들었습니다.")
ENDS_IN = Phrase("The race ends in {seconds} s.", "{seconds}초 뒤에 경주가 끝납니다.")
MOVE_OR_ENDS_IN = Phrase(
    "Move, or the race ends in {seconds} s.", "움직이지 않으면 {seconds}초 뒤에 경주가 끝납니다."
)
TIME_UP = Phrase(
    "Time is up: the highest score wins.", "시간이 다 되었습니다. 점수가 가장 높은 사람이 이깁니다."
)
LEFT_TAG = Phrase("left", "나감")
STUCK = Phrase(
    "Your board is stuck. The others play on.", "더 움직일 수 없습니다. 다른 플레이어를 기다립니다."
)

UP = UserCommand(
    Phrase("up", "위"), Phrase("slide every tile up", "모든 타일을 위로 밉니다"), aliases=("w", "k", "위쪽")
)
DOWN = UserCommand(
    Phrase("down", "아래"),
    Phrase("slide every tile down", "모든 타일을 아래로 밉니다"),
    aliases=("s", "j", "아래쪽"),
)
LEFT = UserCommand(
    Phrase("left", "왼쪽"), Phrase("slide every tile left", "모든 타일을 왼쪽으로 밉니다"), aliases=("a", "h")
)
RIGHT = UserCommand(
    Phrase("right", "오른쪽"),
    Phrase("slide every tile right", "모든 타일을 오른쪽으로 밉니다"),
    aliases=("d", "l"),
)
