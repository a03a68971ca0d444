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
START = UserCommand(
    Phrase("start", "시작"),
    Phrase("start the game (president)", "게임을 시작합니다 (방장)"),
    aliases=("start-game",),
)
BOT = UserCommand(
    Phrase("bot", "봇"),
    Phrase(
        "add a bot; 'bot NAME' plays for someone who is away (president)",
        "봇을 추가합니다. '봇 이름'은 자리를 비운 사람을 대신합니다 (방장)",
    ),
    "",
    ("add-bot",),
)
END = UserCommand(
    Phrase("end", "끝내기"),
    Phrase("end the game for everyone (president)", "모두의 게임을 끝냅니다 (방장)"),
    aliases=("끝", "delete"),
)
SAY = UserCommand(
    Phrase("say", "채팅"),
    Phrase("send a message to the room", "방에 메시지를 보냅니다"),
    Phrase("TEXT", "내용"),
    ("chat", "말", "말하기"),
)
WHO = UserCommand(
    Phrase("who", "참가자"),
    Phrase(
        "list the players and the standings, with the entry code", "참가자와 순위, 입장 코드를 보여 줍니다"
    ),
    aliases=("players", "누구", "standings", "순위"),
)
KICK = UserCommand(
    Phrase("kick", "강퇴"),
    Phrase(
        "remove someone, and bar them from the room (president)",
        "내보내고 다시 들어오지 못하게 합니다 (방장)",
    ),
    Phrase("NAME", "이름"),
    ("내보내기",),
)
REMOVE = UserCommand(
    Phrase("remove", "빼기"),
    Phrase("remove someone, who may join again (president)", "내보내되 다시 들어올 수 있게 합니다 (방장)"),
    Phrase("NAME", "이름"),
)
PRESIDENT = UserCommand(
    Phrase("president", "방장"),
    Phrase("make someone else the president (president)", "방장을 넘깁니다 (방장)"),
    Phrase("NAME", "이름"),
    ("make-president", "위임"),
)
REMATCH = UserCommand(
    Phrase("rematch", "재대결"),
    Phrase("after the end, play again with the same people", "게임이 끝난 뒤 같은 사람들과 다시 합니다"),
    "",
    RETRY.words,
)
GAME = UserCommand(
    Phrase("game", "게임"),
    Phrase(
        "choose the next game, as in 'game 2048' (president)", "다음 게임을 고릅니다. 예: 게임 2048 (방장)"
    ),
    Phrase("NAME", "이름"),
)
SET = UserCommand(
    Phrase("set", "설정"),
    Phrase("change an option of the game or the room (president)", "게임이나 방의 옵션을 바꿉니다 (방장)"),
    Phrase("NAME=VALUE", "이름=값"),
)
LOCK = UserCommand(Phrase("lock", "잠금"), Phrase("let nobody new in (president)", "방을 잠급니다 (방장)"))
UNLOCK = UserCommand(Phrase("unlock", "잠금해제"), Phrase("open the room (president)", "방을 엽니다 (방장)"))
PAUSE = UserCommand(Phrase("pause", "일시정지"), Phrase("stop time (president)", "게임을 멈춥니다 (방장)"))
UNPAUSE = UserCommand(Phrase("unpause", "재개"), Phrase("play on (president)", "게임을 재개합니다 (방장)"))
