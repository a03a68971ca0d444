"""Lee Soon Sin."""

from client.console.messages import Phrase, UserCommand

SIDES = {"head": Phrase("head", "앞면"), "tail": Phrase("tail", "뒷면")}
PLACES = {"first": Phrase("first", "첫째"), "second": Phrase("second", "둘째")}
FORCE = Phrase("force", "강제")

ORDERING = Phrase("Choosing the order", "순서 등록")
ORDER = Phrase("Order", "순서")
NOT_REGISTERED = Phrase("Not registered yet: {names}", "아직 등록하지 않음: {names}")
ALL_REGISTERED = Phrase("Everyone has a place.", "모두 순서를 등록했습니다.")
CLOCKWISE = Phrase("clockwise", "시계 방향")
ANTICLOCKWISE = Phrase("counter-clockwise", "반시계 방향")
COINS = Phrase("Coins", "동전")
AWAY = Phrase("Away: {names}", "자리 비움: {names}")
NOBODYS_TURN = Phrase("Nobody is at the table.", "자리에 아무도 없습니다.")
TOSSED = Phrase("{name} tossed {first} and {second}.", "{name} 님의 동전: {first}, {second}")
REVERSED = Phrase("Two tails: the direction turns {direction}.", "뒷면 두 개! 이제 {direction}으로 돕니다.")

BANNER = Phrase("LEE SOON SIN!", "이순신!")
TWO_HEADS = Phrase("Two heads.", "앞면이 두 개 나왔습니다.")
OUT_OF_TIME = Phrase("The time ran out.", "시간이 다 되었습니다.")
PAYS = Phrase("{name} pays the forfeit.", "{name} 님이 벌칙을 받습니다.")
FORFEIT = Phrase("Forfeit: {forfeit}", "벌칙: {forfeit}")
TALLY = Phrase("Forfeits", "벌칙 횟수")

COIN_USAGE = Phrase("Name a coin and its side: coin first head", "동전과 면을 입력하세요: 동전 첫째 앞면")

PLAY_USAGE = Phrase("Type 'play' or 'play force'.", "'진행' 또는 '진행 강제'를 입력하세요.")

REGISTER = UserCommand(
    Phrase("register", "등록"), Phrase("take the next place in the order", "다음 순서에 등록합니다")
)
PLAY = UserCommand(
    Phrase("play", "진행"),
    Phrase(
        "begin play; 'play force' waits for nobody (president)",
        "첫 차례를 시작합니다. '진행 강제'는 기다리지 않습니다 (방장)",
    ),
    "",
    ("플레이",),
)
TOSS = UserCommand(Phrase("toss", "던지기"), Phrase("toss both coins", "동전 두 개를 던집니다"))
COIN = UserCommand(
    Phrase("coin", "동전"),
    Phrase(
        "report a real coin, or both: coin head tail",
        "진짜 동전의 결과를 입력합니다. 둘 다 입력하려면: 동전 앞 뒤",
    ),
    Phrase("first head", "첫째 앞면"),
)
NEXT = UserCommand(
    Phrase("next", "다음"),
    Phrase("pass the coins on; two tails reverse", "차례를 넘깁니다. 뒷면 두 개면 방향이 바뀝니다"),
)
SKIP = UserCommand(
    Phrase("skip", "건너뛰기"),
    Phrase("pass without tossing", "던지지 않고 차례를 넘깁니다"),
    aliases=("패스",),
)
CONTINUE = UserCommand(
    Phrase("continue", "계속"),
    Phrase("play on after a forfeit (loser or president)", "벌칙 뒤에 계속합니다 (당첨자, 방장)"),
)
