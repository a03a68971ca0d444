"""What the games' tests ask of any screen."""

SMALL_SCREENS = [{"width": 640, "height": 360}, {"width": 375, "height": 600}]


def is_above_the_fold(tab, selector):
    """Whether there are such elements, and all can be seen whole from the top of the page."""
    tab.page.evaluate("scrollTo(0, 0)")
    return tab.page.locator(selector).evaluate_all(
        """elements => elements.length > 0 && elements.every((element) => {
            const { top, left, bottom, right } = element.getBoundingClientRect();
            return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
        })"""
    )


def standings(tab):
    return tab.page.get_by_role("region", name="Standings").get_by_role("listitem")


def let_a_minute_pass(tab):
    """For the clocks that the page draws. No timer goes off."""
    tab.page.evaluate("() => { const { now } = Date; Date.now = () => now() + 60_000; }")
