"""The results as Markdown, which also reads well on a terminal."""

from statistics import median

from tests.bench.plan import GOALS, describe_measure
from tests.bench.results import figure

BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"


def report(results):
    goals = [row for goal in GOALS if (row := goal_row(goal, results))]
    parts = [
        table(["Workload", "Measure", "Server", "Median", "Range"], figure_rows(results)),
        f"{results.rounds} interleaved rounds of {results.seconds:g} s on {results.hardware}.",
        "; ".join(results.versions) + ".",
        *(f"**FAILED** {failure}" for failure in results.failures),
    ]
    if goals:
        parts.insert(
            0, table(["Workload", "Measure", "Ours", "Against", "Ratio", "Must reach", "Aim"], goals)
        )
    return "\n\n".join(parts)


def goal_row(goal, results):
    medians = results.medians(goal.workload, goal.measure)
    if goal.server not in medians:
        return None
    ours = medians[goal.server]
    description, unit = describe_measure(goal.workload, goal.measure)
    start = [f"`{goal.workload}`", description, figure(ours, unit)]
    if not goal.against:
        return [*start, "", "", *verdicts(goal, ours, f" {unit}")]
    if not all(server in medians for server in goal.against):
        return [*start, f"not run: {' or '.join(goal.against)}", "", "", ""]
    rival = min(goal.against, key=medians.get)
    ratio = ours / medians[rival]
    return [*start, f"{rival}: {figure(medians[rival], unit)}", f"{ratio:.2f}×", *verdicts(goal, ratio, "×")]


def verdicts(goal, value, unit):
    return [
        "" if bound is None else f"{bound:g}{unit}: {'met' if value <= bound else 'missed'}"
        for bound in (goal.must, goal.aim)
    ]


def figure_rows(results):
    for workload, measures in results.samples.items():
        for measure, by_server in measures.items():
            description, unit = describe_measure(workload, measure)
            for server, values in by_server.items():
                spread = f"{figure(min(values))} to {figure(max(values))}"
                yield [f"`{workload}`", description, server, figure(median(values), unit), spread]


def table(header, rows):
    rows = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def with_report(page, results):
    """The page with the report in place of whatever stood between its two marks."""
    before, begin, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"the page needs a line {BEGIN} and, below it, a line {END}")
    return f"{before}{begin}\n\n{report(results)}\n\n{end}{after}"
