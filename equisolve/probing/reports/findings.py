"""What a report found, in a few plain sentences. They are filled in from its figures, and model-labelled."""

from equisolve.probing.reports.report import Report, Row


def findings(report: Report) -> list[str]:
    """The sentences in the order in which they matter. The last says what stays unexplained."""
    said = _program(report) if report.program else []
    if report.plan:
        said += [_readings(report.plan), *_patches(report.plan)]
    return [*said, *_statements(report), _unexplained(report)]


def _percent(share: float) -> str:
    return f"{share:z.0%}".replace("-", "−")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _program(report: Report) -> list[str]:
    program = report.program
    first, last = program["by_ahead"][0], program["by_ahead"][-1]
    weights = len(program["weights"]) + len(program["steps"]) + (program["idle"] != 0)
    best = max(program["by_score"], key=lambda row: row["explained"])
    idle = f" Shunning the moves that change nothing explains {_percent(program['by_idle'])} by itself."
    return [
        f"A program of {weights} weights, which looks {_count(last['moves ahead'], 'move')} ahead, explains "
        f"{_percent(last['explained'])} of the variance of the network's logits on walks of 10 to 20 moves, "
        f"and picks the same move in {_percent(last['agreement'])} of those states. Fitted to an untrained "
        f"network, it explains {_percent(last['explained, untrained'])}." + (idle if program["idle"] else ""),
        f"Looking one move ahead explains {_percent(first['explained'])}, and the score that does most by "
        f"itself is that of the {best['score']}. Playing its likeliest move, the program solves "
        f"{_percent(last['solves'])} of short scrambles, and the network "
        f"{_percent(report.about['solve_rate'])}.",
    ]


def _readings(plan: Row) -> str:
    def best(source: str) -> str:
        rows = [row for row in plan["readings"] if row["source"] == source]
        shares = [_percent(max(row[move] for row in rows)) for move in ("second", "third", "fourth")]
        return f"{shares[0]}, {shares[1]} and {shares[2]}"

    said = (
        f"The second, third and fourth moves of the way back can be read from the network's best layers in "
        f"{best('network')} of states, and from its input in {best('input')}."
    )
    if plan["heads"]:
        said += f" Its training asked for {_count(plan['heads'], 'later move')}, through lookahead heads."
    if plan["control"]:
        heads = "which had some too" if plan["control_heads"] else "which had none"
        return f"{said} The control {plan['control']}, {heads}, gives {best('control')}."
    return said + (
        " No network without them was compared." if plan["heads"] else " It had no lookahead heads."
    )


def _patches(plan: Row) -> list[str]:
    if not plan["patches"]:
        return []
    row = max(plan["patches"], key=lambda row: row["second follows"] - row["second follows, random"])
    return [
        f"Patching another state's later moves into {row['point']} makes the last layer read that state's "
        f"second move in {_percent(row['second follows'])} of pairs, against "
        f"{_percent(row['second follows, random'])} for a random change. The network keeps its first move in "
        f"{_percent(row['first stays'])} of them, and in {_percent(row['first stays, other first'])} if "
        "those later moves belong to another first move."
    ]


def _statements(report: Report) -> list[str]:
    qualities = [row["statement"]["quality"] for row in report.features if "statement" in row]
    if not qualities:
        return []
    good, partial = (qualities.count(quality) or "none" for quality in ("good", "partial"))
    return [
        f"Of the {_count(len(qualities), 'feature')} described, a plain statement explains half of the "
        f"variance for {good}, and from a quarter to a half for {partial}."
    ]


def _unexplained(report: Report) -> str:
    if not report.program:
        return "The policy as a whole stays unexplained, since this report fitted no program to it."
    deepest = report.program["by_depth"][-1]
    return (
        f"{_percent(1 - report.program['explained'])} of the variance stays unexplained. It is "
        f"{_percent(1 - report.program['median'])} in the median state, and "
        f"{_percent(1 - deepest['explained'])} on walks of {deepest['walk']} moves. The program is a search. "
        "It predicts what the network answers, which does not show that the network searches too."
    )
