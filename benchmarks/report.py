"""Printing results as Markdown tables."""


def table(*headings):
    print()
    row(*headings)
    print("|" + "---|" * len(headings))


def row(*cells):
    texts = (
        f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}" if isinstance(cell, int) else cell for cell in cells
    )
    print(f"| {' | '.join(texts)} |", flush=True)
