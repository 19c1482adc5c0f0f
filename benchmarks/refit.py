"""Refit every model that ppdb ships, each after those whose results it reads.

python -m benchmarks.refit [STEP]...

Each step is a process of its own, so that it reads the weights that those before it wrote.
"""

import subprocess
import sys

from benchmarks.lexicons import WORK

DATABASE, LANGUAGES = str(WORK / "default.ppdb"), str(WORK / "languages.ppdb")
_PIVOTS = [f"--pivot={lang}" for lang in ("en", "fr", "es", "zh", "ru")]
STEPS = {
    "ranker": ["benchmarks.ranking.fit"],
    "database": ["ppdb", "build", "--lang=ja", "--db", DATABASE, "--force"],
    "languages": ["ppdb", "build", "--lang=de", *_PIVOTS, "--method=statistical", "--db", LANGUAGES, "--force"],
    "sapphire": ["benchmarks.sapphire", "fit", DATABASE],
    "context": ["benchmarks.context.fit", DATABASE, LANGUAGES],
    "validator": ["benchmarks.validator", DATABASE, "--write"],
}


def main(*names):
    if unknown := set(names) - STEPS.keys():
        sys.exit(f"there is no step {unknown.pop()!r}; give some of {', '.join(STEPS)}, or none for all")
    for name, command in STEPS.items():
        if name in names or not names:
            subprocess.run([sys.executable, "-m", *command], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
