"""Lee Soon Sin."""

from client.console.messages.phrase import Phrase

SIDES = {"head": Phrase("head", "앞면"), "tail": Phrase("tail", "뒷면")}

ORDERING = Phrase("Choosing the order", "순서 등록")
ORDER = Phrase("Order", "순서")
NOT_REGISTERED = Phrase("Not registered yet: {names}", "아직 등록하지 않음: {names}")
ALL_REGISTERED = Phrase("Everyone has a place.", "모두 순서를 등록했습니다.")
TIME_LEFT = Phrase("{time} left", "남은 시간 {time}")
CLOCKWISE = Phrase("clockwise", "시계 방향")
ANTICLOCKWISE = Phrase("counter-clockwise", "반시계 방향")
COINS = Phrase("Coins", "동전")
AWAY = Phrase("Away: {names}", "자리 비움: {names}")
YOUR_TURN = Phrase("Your turn!", "내 차례입니다!")
NOBODYS_TURN = Phrase("Nobody is at the table.", "자리에 아무도 없습니다.")
TOSSED = Phrase("{name} tossed {first} and {second}.", "{name} 님의 동전: {first}, {second}")
REVERSED = Phrase("Two tails: the direction turns {direction}.", "뒷면 두 개! 이제 {direction}으로 돕니다.")

BANNER = Phrase("LEE SOON SIN!", "이순신!")
TWO_HEADS = Phrase("Two heads.", "앞면이 두 개 나왔습니다.")
OUT_OF_TIME = Phrase("The time ran out.", "시간이 다 되었습니다.")
PAYS = Phrase("{name} pays the forfeit.", "{name} 님이 벌칙을 받습니다.")
FORFEIT = Phrase("Forfeit: {forfeit}", "벌칙: {forfeit}")
TALLY = Phrase("Forfeits", "벌칙 횟수")

COIN_USAGE = Phrase("Name a coin and its side: coin first head", "동전과 면을 입력하세요: coin first head")

HELP = {
    "register": Phrase("take the next place in the order", "다음 순서에 등록합니다"),
    "play": Phrase(
        "begin play; 'play force' waits for nobody (president)",
        "게임을 시작합니다. play force는 기다리지 않습니다 (방장)",
    ),
    "toss": Phrase("toss both coins", "동전 두 개를 던집니다"),
    "coin first head": Phrase(
        "report a real coin: first or second, head or tail",
        "진짜 동전의 결과를 입력합니다: first/second, head/tail",
    ),
    "next": Phrase("pass the coins on; two tails reverse", "차례를 넘깁니다. 뒷면 두 개면 방향이 바뀝니다"),
    "skip": Phrase("pass without tossing", "던지지 않고 차례를 넘깁니다"),
    "continue": Phrase("play on after a forfeit (loser or president)", "벌칙 뒤에 계속합니다 (당첨자, 방장)"),
}
