"""All that players read. The page and the console look these keys up, and the screen adds its own."""

TITLE = {"en": "Werewolf", "ko": "늑대인간"}
SUMMARY = {
    "en": "Some of you are wolves. Find them before they outnumber you.",
    "ko": "여러분 중에 늑대가 숨어 있습니다. 늦기 전에 찾아내세요.",
}

_PHRASES = {
    "stage.night": ("Night", "밤"),
    "stage.day": ("Day", "낮"),
    "move.choose": ("Choose", "지목"),
    "move.vote": ("Vote", "투표"),
    "move.abstain": ("Abstain", "기권"),
    "value.wolf": ("Wolf", "늑대"),
    "value.seer": ("Seer", "예언자"),
    "value.villager": ("Villager", "주민"),
    "field.daySeconds": ("Seconds in a day", "낮 시간(초)"),
    "field.nightSeconds": ("Seconds in a night", "밤 시간(초)"),
    "field.target": ("Who", "대상"),
    "field.round": ("Round", "라운드"),
    "field.alive": ("Alive", "생존자"),
    "field.revealed": ("Revealed roles", "공개된 역할"),
    "field.votes": ("Votes", "투표 현황"),
    "field.role": ("Your role", "내 역할"),
    "field.known": ("You know", "내가 아는 역할"),
    "field.choices": ("Chosen tonight", "오늘 밤의 지목"),
    "event.killed": (
        "{target} ({role}) was killed in the night.",
        "밤사이 {target} 님({role})이 죽었습니다.",
    ),
    "event.voted-out": ("{target} ({role}) was voted out.", "{target} 님({role})이 투표로 추방되었습니다."),
    "event.fled": ("{target} ({role}) has left the village.", "{target} 님({role})이 마을을 떠났습니다."),
    "event.undecided": ("Nobody was voted out.", "아무도 추방되지 않았습니다."),
    "event.seen": ("Only you know: {target} is a {role}.", "나만 아는 사실: {target} 님은 {role}입니다."),
    "refusal.dead": ("The dead cannot act or speak.", "죽은 사람은 행동하거나 말할 수 없습니다."),
    "refusal.asleep": ("Only wolves talk at night.", "밤에는 늑대만 말할 수 있습니다."),
    "refusal.bad-target": ("You cannot name that player.", "그 사람은 고를 수 없습니다."),
    "refusal.not-night": ("The night is over.", "밤이 끝났습니다."),
    "refusal.not-day": ("Votes are taken by day.", "투표는 낮에 합니다."),
    "result.wolves-win": ("The wolves have taken the village.", "늑대가 마을을 차지했습니다."),
    "result.village-wins": ("The last wolf is gone.", "마지막 늑대가 사라졌습니다."),
    "card.show": ("Show or hide your role", "내 역할 보기 / 숨기기"),
    "card.wolf": (
        "At night, choose a victim. Only wolves hear your chat then.",
        "밤에 희생자를 고르세요. 밤의 채팅은 늑대만 봅니다.",
    ),
    "card.seer": (
        "At night, choose someone to learn their role.",
        "밤에 한 명을 고르면 그 사람의 역할을 알게 됩니다.",
    ),
    "card.villager": (
        "At night, choose anyone. It only hides who has a real move.",
        "밤에는 아무나 고르세요. 누가 진짜로 행동하는지 숨기기 위해서입니다.",
    ),
    "prompt.night": ("Everyone chooses someone, in secret.", "모두 몰래 한 명을 고릅니다."),
    "prompt.day": ("Talk, then vote someone out.", "토론한 뒤 추방할 사람에게 투표하세요."),
    "prompt.waiting": (
        "Waiting for the others. You can still change your mind.",
        "다른 사람을 기다리는 중입니다. 선택은 바꿀 수 있습니다.",
    ),
    "prompt.dead": ("You are out. Watch in silence.", "탈락했습니다. 조용히 지켜봐 주세요."),
}

WORDS = {
    "en": {key: english for key, (english, _) in _PHRASES.items()},
    "ko": {key: korean for key, (_, korean) in _PHRASES.items()},
}
