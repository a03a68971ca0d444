"""Replaying a finished game."""

from client.console.messages import Phrase, UserCommand

NO_GAMES = Phrase("You have played no game on a broker yet.", "아직 서버에서 한 게임이 없습니다.")
STEP = Phrase("Step {number} of {count} · {time}", "{count}단계 중 {number}단계 · {time}")
NUMBER = Phrase("a step's number", "단계 번호")

NEXT = UserCommand(Phrase("next", "다음"), Phrase("one step on", "다음 단계"), aliases=("n",))
BACK = UserCommand(Phrase("back", "이전"), Phrase("one step back", "이전 단계"), aliases=("b", "뒤로"))
FIRST = UserCommand(Phrase("first", "처음"), Phrase("the first step", "첫 단계"))
LAST = UserCommand(Phrase("last", "마지막"), Phrase("the last step", "마지막 단계"), aliases=("끝",))
