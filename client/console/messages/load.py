"""The load tool."""

from client.console.messages import Phrase

SEATING = Phrase(
    "Seating {games} × {players} players at {url}", "{url}에 {players}인 게임 {games}개를 준비합니다"
)
SEATED = Phrase("  {ready} of {games} games ready", "  {games}개 중 {ready}개 준비됨")
PROGRESS = Phrase(
    "  {seconds} s: {commands} commands, {errors} errors", "  {seconds}초: 명령 {commands}개, 오류 {errors}개"
)
TOTAL = Phrase(
    "Commands: {commands} in {seconds} s, {rate} a second. Games: {games}",
    "명령: 게임 {games}개에서 {seconds}초 동안 {commands}개, 초당 {rate}개",
)
LATENCY = Phrase("Latency (ms): {figures}", "지연 시간(ms): {figures}")
ERRORS = Phrase("Errors: {count}", "오류: {count}")
BUSY = Phrase(
    "This tool kept its own core busy, so the broker may be faster than this. Run several at once.",
    "이 도구가 코어 하나를 다 썼으므로 서버는 더 빠를 수 있습니다. 여러 개를 동시에 실행해 보세요.",
)
