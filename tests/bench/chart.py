"""The comparisons as an SVG. It brings its own background, so it reads on a light or a dark page."""

from html import escape

from tests.bench.plan import BASELINE, NO_HISTORY, OURS, describe_measure
from tests.bench.results import figure

PANELS = (
    ("games", "cpu", "250 games of four"),
    ("rooms", "cpu", "250 topics, 4 subscribers each"),
    ("fanout", "cpu", "1 topic, 1,000 subscribers"),
    ("queues", "cpu", "20 stored queues"),
    ("idle", "memory", "5,000 idle connections"),
)
WIDTH, MARGIN, ROW = 760, 20, 24
BARS_AT, LONGEST_BAR = 190, 470
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #22272e }
.title { font-weight: 600 } .note { font-size: 11px; fill: #59636e }
.page { fill: #fff } .peer { fill: #a3adb8 } .ours { fill: #0b7a6b }
@media (prefers-color-scheme: dark) {
  text { fill: #e3e8ee } .note { fill: #9ba5b0 }
  .page { fill: #14181e } .peer { fill: #5d6773 } .ours { fill: #3cc9b0 }
}
"""


def chart(results):
    shapes, y = [], MARGIN
    for workload, measure, title in PANELS:
        medians = results.medians(workload, measure)
        medians = {server: value for server, value in medians.items() if server not in (BASELINE, NO_HISTORY)}
        if medians:
            description, unit = describe_measure(workload, measure)
            shapes.append(text(MARGIN, y, f"{title}: {description}", "title"))
            for server in sorted(medians, key=medians.get):
                y += ROW
                shapes += bar(
                    y, server, medians[server] / max(medians.values()), figure(medians[server], unit)
                )
            y += 2 * ROW - 8
    note = f"Shorter is better. Medians of {results.rounds} interleaved rounds on {results.hardware}."
    shapes.append(text(MARGIN, y - 8, note, "note"))
    height = y + ROW
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}">',
            "<title>What Turtleship and its peers cost to run</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" width="{WIDTH}" height="{height}" rx="8"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def bar(y, server, share, label):
    length = round(LONGEST_BAR * share)
    kind = "ours" if server == OURS else "peer"
    return [
        text(MARGIN, y, server),
        f'<rect class="{kind}" x="{BARS_AT}" y="{y}" width="{length}" height="17" rx="2"/>',
        text(BARS_AT + length + 8, y, label),
    ]


def text(x, y, words, kind="label"):
    return f'<text class="{kind}" x="{x}" y="{y + 13}">{escape(words)}</text>'
