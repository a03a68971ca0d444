"""Playing and reading the coin game, on a phone or the shared screen."""

TWELVE = [
    *("Kim Minsu", "Kim Minji", "Kim Mina", "Ben", "Ben", "민수"),
    *("Alexandria", "민지", "Sora", "Joon", "Priya", "Mateo"),
]


def throw(player, first, second):
    player.do("coin", coinType="first", state=first)
    player.do("coin", coinType="second", state=second)


def seats(tab):
    return tab.page.get_by_role("list", name="Players in turn order").get_by_role("listitem")


def whose_turn(tab):
    return tab.page.locator("[aria-current=true] bdi")


def verdict(tab):
    return tab.page.get_by_role("region", name="Lee Soon Sin!")
