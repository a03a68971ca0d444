"""The commands that are not particular to one game."""

from client.console.messages import Phrase, UserCommand

HELP = UserCommand(
    Phrase("help", "도움말"), Phrase("list the commands", "명령어를 보여 줍니다"), aliases=("?", "도움")
)
QUIT = UserCommand(
    Phrase("quit", "종료"),
    Phrase("leave the game; Ctrl-C keeps your seat", "게임에서 나갑니다. Ctrl-C는 자리를 남겨 둡니다"),
    aliases=("exit", "q", "나가기", "leave"),
)

# Offline
EXIT = UserCommand(
    Phrase("exit", "종료"),
    Phrase("stop; the game is saved for next time", "종료합니다. 다음에 이어 할 수 있습니다"),
    aliases=QUIT.words,
)
NEW = UserCommand(
    Phrase("new", "새게임"),
    Phrase("drop this game and start another", "이 게임을 버리고 새로 시작합니다"),
    aliases=("새 게임",),
)
RETRY = UserCommand(
    Phrase("retry", "다시"), Phrase("play again", "다시 합니다"), aliases=("재시작", "다시하기")
)

# Online
SAY = UserCommand(
    Phrase("say", "채팅"),
    Phrase("send a message to the room", "방에 메시지를 보냅니다"),
    Phrase("TEXT", "내용"),
    ("chat", "말", "말하기"),
)
WHO = UserCommand(
    Phrase("who", "참가자"),
    Phrase("list the players, the standings and the entry code", "참가자와 순위, 입장 코드를 보여 줍니다"),
    aliases=("players", "누구", "standings", "순위"),
)
REMATCH = UserCommand(
    Phrase("rematch", "재대결"),
    Phrase("after the end, play again with the same people", "게임이 끝난 뒤 같은 사람들과 다시 합니다"),
    "",
    RETRY.words,
)

# The president's
NAME = Phrase("NAME", "이름")
START = UserCommand(
    Phrase("start", "시작"), Phrase("start the game", "게임을 시작합니다"), aliases=("start-game",)
)
BOT = UserCommand(
    Phrase("bot", "봇"),
    Phrase(
        "add a bot; 'bot NAME' plays for someone who is away",
        "봇을 추가합니다. '봇 이름'은 자리를 비운 사람을 대신합니다",
    ),
    "",
    ("add-bot",),
)
END = UserCommand(
    Phrase("end", "끝내기"), Phrase("end it for everyone", "모두의 게임을 끝냅니다"), aliases=("끝", "delete")
)
KICK = UserCommand(
    Phrase("kick", "강퇴"),
    Phrase("remove and ban someone", "내보내고 재입장을 막습니다"),
    NAME,
    ("내보내기",),
)
REMOVE = UserCommand(
    Phrase("remove", "빼기"), Phrase("remove someone, with no ban", "내보내되 재입장은 허용합니다"), NAME
)
PRESIDENT = UserCommand(
    Phrase("president", "방장"),
    Phrase("hand the room over", "방장을 넘깁니다"),
    NAME,
    ("make-president", "위임"),
)
GAME = UserCommand(Phrase("game", "게임"), Phrase("choose the next game", "다음 게임을 고릅니다"), NAME)
SET = UserCommand(
    Phrase("set", "설정"),
    Phrase("change an option of the game or the room", "게임이나 방의 옵션을 바꿉니다"),
    Phrase("NAME=VALUE", "이름=값"),
)
LOCK = UserCommand(Phrase("lock", "잠금"), Phrase("let nobody new in", "방을 잠급니다"))
UNLOCK = UserCommand(Phrase("unlock", "잠금해제"), Phrase("open the room", "방을 엽니다"))
PAUSE = UserCommand(Phrase("pause", "일시정지"), Phrase("stop time", "게임을 멈춥니다"))
UNPAUSE = UserCommand(Phrase("unpause", "재개"), Phrase("play on", "게임을 재개합니다"))
