"""The menu, the way in, and what all games on a broker share."""

from client.console.messages import Phrase

TITLE = Phrase("Turtleship", "거북선")
GAMES = {
    "lee-soon-sin": Phrase("Lee Soon Sin", "이순신 게임"),
    "minesweeper": Phrase("Minesweeper", "지뢰 찾기"),
    "minesweeper-solo": Phrase("Minesweeper solo", "지뢰 찾기 솔로"),
    "2048": Phrase("2048", "2048"),
}
COIN_WORDS = {
    "field.forfeit": Phrase("Forfeit", "벌칙"),
    "field.serverCoins": Phrase("The broker tosses the coins", "서버가 동전을 던짐"),
    "field.turnSeconds": Phrase("Seconds for a turn, or 0 for no limit", "차례당 제한 시간(초, 0은 무제한)"),
}
MINE_WORDS = {
    "field.difficulty": Phrase("Difficulty", "난이도"),
    "value.easy": Phrase("easy", "쉬움"),
    "value.normal": Phrase("normal", "보통"),
    "value.hard": Phrase("hard", "어려움"),
}
OPTION_WORDS = {"lee-soon-sin": COIN_WORDS, "minesweeper-solo": MINE_WORDS}

MENU_REPLAY = Phrase("Replay a recent game", "지난 게임 다시 보기")
MENU_NAME = Phrase("Change your name ({name})", "이름 바꾸기 ({name})")
MENU_QUIT = Phrase("Quit", "종료")
MENU_BACK = Phrase("Back", "뒤로")
BACK_TO_MENU = Phrase("Press Enter for the menu.", "메뉴로 돌아가려면 Enter를 누르세요.")
CHOOSE = Phrase("Choose a number:", "번호를 선택하세요:")
WRONG_NUMBER = Phrase(
    "That is not on the menu. Type a number from 0 to {last}.",
    "잘못된 번호입니다. 0부터 {last}까지의 번호를 입력하세요.",
)

ASK_NAME = Phrase("What should other players call you?", "다른 플레이어에게 보일 이름을 입력하세요:")
ASK_FORFEIT = Phrase(
    "What does the loser have to do? (Enter skips this)", "벌칙을 입력하세요 (없으면 Enter):"
)
ASK_LISTED = Phrase(
    "Show this room to anyone who looks for an open one?", "이 방을 열린 방 목록에 공개할까요?"
)
BAD_TEXT = Phrase("Type 1 to {longest} visible characters.", "눈에 보이는 글자로 1~{longest}자를 입력하세요.")

UNREACHABLE = Phrase(
    "Cannot reach the broker at {url}: {cause}", "서버({url})에 접속하지 못했습니다: {cause}"
)
NOBODY_LISTENING = Phrase("nothing is listening there", "그 주소에서 실행 중인 서버가 없습니다")
START_A_BROKER = Phrase("To run one on this machine:", "이 컴퓨터에서 서버를 실행하려면:")
ASK_ADDRESS = Phrase(
    "Press Enter to try again, or type another address, or 'quit':",
    "다시 시도하려면 Enter를 누르고, 아니면 다른 주소나 '종료'를 입력하세요:",
)
BAD_ADDRESS = Phrase("Cannot use that address: {cause}", "쓸 수 없는 주소입니다: {cause}")
LOGIN_REFUSED = Phrase(
    "The broker did not let you in. Check --login NAME:PASSCODE or --token. ({cause})",
    "서버가 로그인을 거부했습니다. --login 이름:암호 또는 --token을 확인하세요. ({cause})",
)
TOKEN_EXPIRED = Phrase(
    "Your token has expired. Get a new one, and give it with --token.",
    "토큰이 만료되었습니다. 새 토큰을 받아 --token으로 지정하세요.",
)
PASSCODE = Phrase("Passcode for {login}", "{login}의 암호")
ASK_CODE = Phrase(
    "Type the six-digit entry code, or 'quit':", "여섯 자리 입장 코드 또는 '종료'를 입력하세요:"
)
PRIVATE_BROKER = Phrase(
    "No broker to use at {url}, so this console starts its own.",
    "{url}에 쓸 수 있는 서버가 없어 직접 서버를 실행합니다.",
)
PRIVATE_BROKER_FAILED = Phrase("The broker did not start: {cause}", "서버를 실행하지 못했습니다: {cause}")
NO_SUCH_GAME = Phrase(
    "This broker has no game '{game}'. It has: {games}.",
    "이 서버에 '{game}' 게임은 없습니다. 있는 게임: {games}.",
)
NO_BOTS = Phrase("{game} has no bots.", "{game}에는 봇이 없습니다.")
NO_ROOMS = Phrase(
    "No room is open. 'create --listed' opens one.", "열린 방이 없습니다. create --listed로 만들 수 있습니다."
)
IN_PLAY = Phrase("in play", "게임 중")
ALREADY_JOINED = Phrase(
    "You have a seat in that game already. 'resume {code}' moves it here.",
    "이미 참여한 게임입니다. resume {code} 명령으로 자리를 옮길 수 있습니다.",
)
RESUME_NEEDS_TOKEN = Phrase(
    "No seat with that code is saved here. Taking one from another device needs --token.",
    "그 코드의 자리가 저장되어 있지 않습니다. 다른 기기의 자리를 가져오려면 --token이 필요합니다.",
)
STILL_PLAYING = Phrase("The others are still playing.", "게임은 계속되고 있습니다.")
TO_JOIN_AGAIN = Phrase("To join them:", "다시 참여하려면:")
ASK_JOIN_AGAIN = Phrase("Join them?", "다시 참여할까요?")
NOTHING_TO_RESUME = Phrase("There is no game to resume.", "돌아갈 게임이 없습니다.")
NO_SEAT_FOR_NAME = Phrase(
    "{name} has no game to resume. There is one for: {others}",
    "{name} 님은 돌아갈 게임이 없습니다. 저장된 자리: {others}",
)
SEAT_GONE = Phrase("That game is over, or your seat has expired.", "끝난 게임이거나 자리가 만료되었습니다.")
SEAT_IN_USE = Phrase("open in another console", "다른 콘솔에서 사용 중")
SEAT_KEPT = Phrase("Your seat is kept for a while. To come back:", "자리는 잠시 유지됩니다. 돌아오려면:")
NOT_SAVED = Phrase(
    "Cannot save {path} ({cause}). The game goes on.",
    "{path}에 저장하지 못했습니다({cause}). 게임은 계속됩니다.",
)
DAMAGED_FILE = Phrase(
    "{name} is damaged, so a new one was started. The old one is now {kept}",
    "{name} 파일이 손상되어 새로 만들었습니다. 이전 파일: {kept}",
)
NEWER_FILE = Phrase("a newer Turtleship wrote it", "더 새로운 버전이 만든 파일")

ENTRY_CODE = Phrase("Entry code: {code}", "입장 코드: {code}")
TO_JOIN = Phrase("A friend joins with:", "친구는 이 명령으로 참여합니다:")
IN_A_BROWSER = Phrase("Or in a browser:", "브라우저에서는:")
TO_WATCH = Phrase("Anyone can watch with:", "관전은 이 명령으로 합니다:")
ONLY_HERE = Phrase(
    "That address works on this machine only. For friends elsewhere, run the broker with "
    "--host 0.0.0.0 and give them this machine's address after --url.",
    "이 주소는 이 컴퓨터에서만 통합니다. 다른 컴퓨터의 친구를 부르려면 서버를 "
    "--host 0.0.0.0으로 실행하고 --url 뒤에 이 컴퓨터의 주소를 쓰게 하세요.",
)
OWN_TOKEN = Phrase("Each friend adds a --token of their own.", "친구마다 자신의 --token을 덧붙여야 합니다.")

WAITING_ROOM = Phrase("Waiting room", "대기실")
WATCHING = Phrase("watching", "관전 중")
YOU = Phrase("you", "나")
PRESIDENT = Phrase("president", "방장")
BOT = Phrase("bot", "봇")
AWAY = Phrase("away", "자리 비움")
AWAITED = Phrase("not here yet", "기다리는 중")
SOMEONE = Phrase("Someone", "누군가")
AWAITING_PRESIDENT = Phrase("Waiting for {name} to start.", "{name} 님이 시작하기를 기다리는 중입니다.")
START_WHEN_READY = Phrase("Start when everyone is in.", "모두 들어오면 시작하세요.")
NEEDS_PLAYERS = Phrase(
    "It takes {count} players: invite friends, or add bots.",
    "{count}명이 필요합니다. 친구를 부르거나 봇을 추가하세요.",
)
WAITING_FOR_PLAYERS = Phrase("Waiting for another player...", "다른 플레이어를 기다리는 중...")
JOINED = Phrase("{name} joined.", "{name} 님이 들어왔습니다.")
CAME_BACK = Phrase("{name} is back.", "{name} 님이 돌아왔습니다.")
LEFT = Phrase("{name} left the game.", "{name} 님이 게임에서 나갔습니다.")
KICKED = Phrase("The president removed {name}.", "방장이 {name} 님을 내보냈습니다.")
TIMED_OUT = Phrase(
    "{name} did not come back, and is out of the game.", "{name} 님이 돌아오지 않아 게임에서 빠졌습니다."
)
NEW_PRESIDENT = Phrase("{name} is now the president.", "이제 {name} 님이 방장입니다.")
YOU_PRESIDE = Phrase("You are now the president.", "이제 내가 방장입니다.")
YOUR_TURN = Phrase("Your turn!", "내 차례입니다!")
YOU_LEFT = Phrase("You left the game.", "게임에서 나왔습니다.")
STARTED = Phrase("The game begins!", "게임 시작!")
THEIR_TURN = Phrase("It is {name}'s turn.", "{name} 님의 차례입니다.")
TIME_LEFT = Phrase("{time} left", "남은 시간 {time}")
GAME_OVER = Phrase("The game is over.", "게임이 끝났습니다.")
ENDED_BY_PRESIDENT = Phrase("The president ended the game.", "방장이 게임을 끝냈습니다.")
GAME_FAILED = Phrase("An error in the game has ended it.", "게임에 오류가 생겨 끝났습니다.")
WINNERS = Phrase("Winner: {names}", "승자: {names}")
YOU_WIN = Phrase("You win!", "승리했습니다!")
YOU_LOSE = Phrase("You lose.", "패배했습니다.")

REMATCH_OPEN = Phrase("A rematch is open.", "재대결 방이 열렸습니다.")
REMATCH_TOO_EARLY = Phrase(
    "A rematch comes after the end of the game.", "재대결은 게임이 끝난 뒤에 할 수 있습니다."
)
NO_REMATCH_YET = Phrase("No player has opened a rematch yet.", "아직 재대결 방을 연 플레이어가 없습니다.")
CHAT_LENGTH = Phrase(
    "Type 'say' and then 1 to {longest} characters.", "'채팅' 뒤에 1~{longest}자를 입력하세요."
)
PRIVATE = Phrase("(private)", "(비공개)")
NEXT_GAME = Phrase("The next game is {game}.", "다음 게임: {game}")
WHICH_ONE = Phrase("Name one of: {names}.", "다음 중에서 고르세요: {names}.")
WHAT_TO_SET = Phrase("You can set: {options}", "바꿀 수 있는 항목: {options}")
ONLY_WHILE_WAITING = Phrase("That can change only in the waiting room.", "대기실에서만 바꿀 수 있습니다.")
ROOM_OPTIONS = {
    "locked": Phrase("Room locked", "방 잠금"),
    "listed": Phrase("Room listed", "방 공개"),
    "public_chat": Phrase("Watchers read the chat", "관전자에게 채팅 공개"),
    "late_join": Phrase("Joining after the start", "시작 후 참여"),
    "handover": Phrase("Someone takes over from the president", "방장 자동 위임"),
}
PAUSED = Phrase("The game is paused.", "게임이 일시정지되었습니다.")
UNPAUSED = Phrase("The game goes on.", "게임을 재개합니다.")
NOT_IN_CONTEST = Phrase("A race or a duel does not allow that.", "경주나 대결에서는 할 수 없습니다.")
STAND_IN = Phrase("played by a bot", "봇이 대신하는 중")
STANDS_IN = Phrase("A bot plays for {name}.", "봇이 {name} 님을 대신합니다.")
NOT_AWAY = Phrase(
    "A bot can play only for a person who is away.", "자리를 비운 사람만 봇이 대신할 수 있습니다."
)
STANDINGS = Phrase("Standings|Games|Wins|Losses", "순위|게임|승|패")
NO_SUCH_PLAYER = Phrase("Nobody here is called '{name}'.", "'{name}' 님은 이 방에 없습니다.")
KICK_YOURSELF = Phrase("To leave the game yourself, type 'quit'.", "직접 나가려면 '종료'를 입력하세요.")
CANNOT_PRESIDE = Phrase(
    "{name} cannot become the president: choose another connected person.",
    "{name} 님에게는 넘길 수 없습니다. 접속 중인 다른 사람에게만 넘길 수 있습니다.",
)

QUIT_OFFLINE = Phrase("you quit before it came back", "다시 접속되기 전에 종료했습니다")
STALE_STATE = Phrase(
    "The broker has gone back to an earlier point of this game. Play on from here.",
    "서버가 게임을 이전 시점으로 되돌렸습니다. 여기서부터 계속합니다.",
)

YOU_CAN_TYPE = Phrase("Type:", "입력:")
ON_ENTER = Phrase("[Enter: {line}]", "[Enter 키: {line}]")
TYPING_A_COMMAND = Phrase("[Enter runs this, Esc clears it]", "[Enter 키로 실행, Esc 키로 지우기]")
UNKNOWN_COMMAND = Phrase("There is no command '{word}'.", "존재하지 않는 명령어입니다: '{word}'.")
PRESIDENTS_HELP = Phrase("The president can also type:", "방장 명령어:")
SEE_HELP = Phrase("'?' lists them.", "?를 입력하면 목록을 볼 수 있습니다.")
DID_YOU_MEAN = Phrase("Did you mean '{word}'?", "혹시 '{word}'인가요?")
NO_ARGUMENTS = Phrase("Type '{word}' with nothing after it.", "'{word}' 뒤에는 아무것도 붙이지 마세요.")
YES = Phrase("yes", "예")
NO = Phrase("no", "아니요")
Y_N = Phrase("(y/n)", "(예/아니요)")
YES_OR_NO = Phrase("Answer yes or no.", "예 또는 아니요로 답하세요.")
CONFIRM_END = Phrase("End the game for everyone?", "모두의 게임을 끝낼까요?")
CONFIRM_KICK = Phrase(
    "Without {name}, the game may end. Remove them?",
    "{name} 님이 빠지면 게임이 끝날 수 있습니다. 내보낼까요?",
)
CONFIRM_QUIT = Phrase(
    "If you leave, the game may end for everyone. Leave?", "나가면 모두의 게임이 끝날 수 있습니다. 나갈까요?"
)
CONTINUING = Phrase(
    "Here is the game that you left. 'new' starts another.",
    "하던 게임을 이어 합니다. 새로 하려면 '새게임'을 입력하세요.",
)
ONLY_WATCHING = Phrase("You are only watching.", "관전 중에는 게임에 참여할 수 없습니다.")
ASK_RETRY = Phrase(
    "Type 'retry' to play again, or 'exit':", "다시 하려면 '다시'(retry), 끝내려면 '종료'(exit)를 입력하세요:"
)
WRONG_RETRY = Phrase("That is neither 'retry' nor 'exit'.", "잘못된 입력입니다. '다시' 또는 '종료'만 됩니다.")
