"""Minesweeper, alone and as a duel."""

from client.console.messages import Phrase, UserCommand

LEVEL_SIZE = Phrase("{width}×{height}, {mines} mines", "{width}×{height}, 지뢰 {mines}개")
ASK_LEVEL = Phrase("Choose a difficulty, by name or number:", "난이도를 이름이나 번호로 선택하세요:")
CAN_CONTINUE = Phrase(
    "'continue' brings back the board that you left.", "하던 게임을 이어 하려면 '계속'을 입력하세요."
)
UNKNOWN_LEVEL = Phrase(
    "There is no such difficulty. Choose easy, normal or hard.",
    "존재하지 않는 난이도입니다. 쉬움, 보통, 어려움 중에서 선택하세요.",
)

FLAGS_LEFT = Phrase("Flags left: {count}", "남은 깃발: {count}")
NEEDS_A_CELL = Phrase(
    "Give a column and a row, as in '{move} 3 4'.", "열과 행을 함께 입력하세요. 예: {move} 3 4"
)
NOT_A_NUMBER = Phrase(
    "Coordinates are numbers, and '{word}' is not one.", "좌표는 숫자로 입력하세요: '{word}'"
)
OUT_OF_RANGE = Phrase(
    "That cell is off the board: x is 1 to {width}, and y is 1 to {height}.",
    "좌표가 범위를 벗어났습니다. x는 1~{width}, y는 1~{height}입니다.",
)
FLAG_ON_OPEN = Phrase("An open cell cannot take a flag.", "이미 열린 칸에는 깃발을 꽂을 수 없습니다.")

HINT = Phrase("This cell is safe: {x} {y}", "안전한 칸: {x} {y}")
HINT_FLAGGED = Phrase("This cell is safe, despite its flag: {x} {y}", "깃발이 꽂혀 있지만 안전한 칸: {x} {y}")
HINT_FIRST = Phrase(
    "The first open is always safe. Try the middle: {x} {y}", "처음 여는 칸은 항상 안전합니다. 예: {x} {y}"
)
NO_HINT = Phrase(
    "No cell is provably safe. You have to guess.", "확실히 안전한 칸이 없습니다. 운에 맡기세요."
)

EXPLODED = Phrase("The mine that went off: {cell}", "터진 지뢰: {cell}")
WRONG_FLAGS = Phrase("Wrong flags (X): {cells}", "잘못 꽂은 깃발(X): {cells}")
LOST = Phrase("You stepped on a mine! 💣 💣 Game over🥺", "지뢰를 밟았습니다! 💣 💣 게임 종료🥺")
WON = Phrase("You found every mine! 🎉 🎉", "모든 지뢰를 찾았습니다! 🎉 🎉")
TOTAL_TIME = Phrase("Total time: {time}", "총 소요 시간: {time}")
BEST_TIME = Phrase("best {time}", "최고 기록 {time}")
NEW_BEST = Phrase("That is your best time!", "최고 기록입니다!")

WAITING = Phrase("Waiting for another player...", "다른 플레이어를 기다리는 중...")
MOVES = {
    "open": Phrase("{name} opened {x} {y}.", "{name} 님이 {x} {y} 칸을 열었습니다."),
    "flag": Phrase("{name} flagged {x} {y}.", "{name} 님이 {x} {y} 칸에 깃발을 꽂았습니다."),
    "unflag": Phrase("{name} took the flag off {x} {y}.", "{name} 님이 {x} {y} 칸의 깃발을 뽑았습니다."),
    "chord": Phrase("{name} opened around {x} {y}.", "{name} 님이 {x} {y} 주변을 열었습니다."),
}
HIT_A_MINE = Phrase("{name} stepped on a mine! 💣", "{name} 님이 지뢰를 밟았습니다! 💣")
CLEARED = Phrase("{name} cleared the board! 🎉", "{name} 님이 마지막 칸을 열었습니다! 🎉")
OPPONENT_LEFT = Phrase("Your opponent has quit the game.", "상대가 게임을 종료했습니다.")

OPEN = UserCommand(
    Phrase("open", "열기"),
    Phrase("open column x, row y (also: o 3,4 or just 3 4)", "x열 y행의 칸을 엽니다 (줄여서 o 3,4 또는 3 4)"),
    "x y",
    ("o",),
)
FLAG = UserCommand(
    Phrase("flag", "깃발"),
    Phrase("plant a flag or take it off (also: f)", "깃발을 꽂거나 뽑습니다 (줄여서 f)"),
    "x y",
    ("f",),
)
CHORD = UserCommand(
    Phrase("chord", "주변"),
    Phrase(
        "open around a number that has all its flags (also: c)",
        "깃발을 다 꽂은 숫자의 주변을 엽니다 (줄여서 c)",
    ),
    "x y",
    ("c", "주변열기", "주변 열기"),
)
HINT_COMMAND = UserCommand(
    Phrase("hint", "힌트"), Phrase("name a cell that is provably safe", "확실히 안전한 칸을 알려 줍니다")
)
CONTINUE = UserCommand(Phrase("continue", "계속"), Phrase("play the saved board", "하던 게임을 이어 합니다"))
