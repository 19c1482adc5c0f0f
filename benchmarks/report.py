"""Printing results as Markdown tables."""


def table(*headings):
    print()
    row(*headings)
    print("|" + "---|" * len(headings))


def row(*cells):
    print(f"| {' | '.join(map(_text, cells))} |", flush=True)


def with_interval(values, sign=""):
    """The mean of an array, and half its 95% interval."""
    return f"{values.mean():{sign}.3f} ± {1.96 * values.std(ddof=1) / len(values) ** 0.5:.3f}"


def _text(cell):
    if isinstance(cell, float):
        return f"{cell:.3f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return cell
