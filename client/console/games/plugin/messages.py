"""What the console says about any game's fields and moves."""

from client.console.messages import Phrase

MISSING = Phrase("{field} is missing.", "빠진 값이 있습니다: {field}")
TOO_MUCH = Phrase("'{rest}' is more than was needed.", "필요 없는 값이 있습니다: '{rest}'")
USAGE = Phrase("Type it as: {usage}", "이렇게 입력하세요: {usage}")
NO_SUCH_FIELD = Phrase(
    "There is no '{name}' to set. There is: {known}.", "'{name}' 항목은 없습니다. 있는 항목: {known}."
)
NO_FIELDS = Phrase("There is no '{name}' to set.", "'{name}' 항목은 없습니다.")
NOT_A_CHOICE = Phrase("'{word}' is not one of: {choices}.", "'{word}' 대신 다음 중에서 고르세요: {choices}.")
NOT_A_NUMBER = Phrase("'{word}' is not a number.", "숫자가 아닙니다: '{word}'")
NOT_WHOLE = Phrase("'{word}' is not a whole number.", "정수가 아닙니다: '{word}'")
TOO_SMALL = Phrase("{field} must be at least {limit}.", "{field}: {limit} 이상이어야 합니다.")
TOO_LARGE = Phrase("{field} must be at most {limit}.", "{field}: {limit} 이하여야 합니다.")
NOT_JSON = Phrase("'{word}' has an unfinished bracket or quote.", "괄호나 따옴표가 맞지 않습니다: '{word}'")

SEAT = Phrase("NAME", "이름")
PRESIDENTS = Phrase("(president)", "(방장)")
