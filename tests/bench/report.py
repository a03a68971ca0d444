"""The results as Markdown, which also reads well on a terminal."""

from statistics import median

from tests.bench.plan import BASELINE, GOALS, OURS, describe_measure
from tests.bench.results import figure

BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"


COMPARISON = ["Workload", "Measure", "Turtleship", "Compared with", "Ratio"]


def report(results):
    """Every figure, and how each goal stands."""
    goals = [[*row, *verdicts(goal, value)] for goal, row, value in comparisons(results)]
    return "\n\n".join(
        [
            *([table([*COMPARISON, "Must reach", "Aim"], goals)] if goals else []),
            table(["Workload", "Measure", "Server", "Median", "Range"], figure_rows(results)),
            conditions(results),
            *(f"**FAILED** {failure}" for failure in results.failures),
        ]
    )


def summary(results):
    """The figures for the manual: a row for each of ours, with all that it is compared with."""
    rivals, neighbours = {}, {}
    for goal, (*ours, rival, ratio), value in comparisons(results):
        if goal.workload == "neighbours":
            neighbours[f"{ours[-1]} beside {goal.measure}"] = value
        elif BASELINE not in goal.against:
            rivals.setdefault(tuple(ours), []).extend([f"{rival} ({ratio})"] if rival else [])
    rows = [[*ours, "; ".join(others)] for ours, others in rivals.items()]
    if slowest := sorted(neighbours, key=neighbours.get, reverse=True)[:3]:
        measure = f"a bystander's slowest move, in the worst 3 of {len(neighbours)} cases"
        rows.append(["`neighbours`", measure, "; ".join(slowest), ""])
    header = [*COMPARISON[:3], "Compared with (and our ratio to it)"]
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([*lines, "", conditions(results)])


def conditions(results):
    method = f"Medians of {results.rounds} interleaved rounds of {results.seconds:g} s on {results.hardware}"
    versions = "; ".join(each for each in results.versions if not each.startswith("baseline"))
    return f"{method}; `history`, `party` and `neighbours` run once. {versions}."


def comparisons(results):
    """Each goal that was run, its row, and the value that its bounds apply to."""
    for goal in GOALS:
        medians = results.medians(goal.workload, goal.measure)
        if goal.server not in medians or not all(server in medians for server in goal.against):
            continue
        ours = medians[goal.server]
        description, unit = describe_measure(goal.workload, goal.measure)
        row = [f"`{goal.workload}`", description, labelled(goal.server, figure(ours, unit))]
        if rival := min(goal.against, key=medians.get, default=None):
            ratio = ours / medians[rival]
            yield goal, [*row, labelled(rival, figure(medians[rival], unit)), f"{ratio:.2f}×"], ratio
        else:
            yield goal, [*row, "", ""], ours


def labelled(server, text):
    name = server.removeprefix(OURS).removeprefix(", ")
    return f"{name}: {text}" if name else text


def verdicts(goal, value):
    unit = "×" if goal.against else f" {describe_measure(goal.workload, goal.measure)[1]}"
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


def with_summary(page, results):
    """The page with the summary in place of whatever stood between its two marks."""
    before, begin, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"the page needs a line {BEGIN} and, below it, a line {END}")
    return f"{before}{begin}\n\n{summary(results)}\n\n{end}{after}"
