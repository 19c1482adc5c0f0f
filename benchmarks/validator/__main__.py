"""Score the validator's shipped weights on pairs with no context, or with --write refit them.

python -m benchmarks.validator DATABASE [--write]

The database must hold English and Japanese. The first run takes about 12 core-minutes on an AMD EPYC, most of it in the
models, whose outputs are then kept in the benchmarks' work folder.
"""

import click

import ppdb
from benchmarks.validator import fit, report
from benchmarks.validator.cache import CachedModels
from benchmarks.validator.pairs import training_pairs


@click.command(help=__doc__)
@click.argument("database")
@click.option("--write", is_flag=True, help="Replace the files in query/validate/weights.")
def main(database, write):
    db, models = ppdb.open(database), CachedModels()
    pairs = training_pairs(db)
    fitted, rows = fit.fit_probes_and_rows(pairs, fit.evidence_of(models, db, pairs))
    if write:
        fit.write_weights(pairs, fitted, rows)
    else:
        report.report(models, db, without_realignment=fit.fit_score(pairs, fit.without_realignment(rows)))


main()
