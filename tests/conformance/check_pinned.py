"""Each golden, wild and field design has the verdict and coverage of pinned_verdicts.tsv.

The table says what aiesim answers, not what is right, so that no change goes unseen.
`make update-verdicts` rewrites it.
"""

from __future__ import annotations

import sys
from pathlib import Path

from check_verdicts import OVERRUN_THEIR_TYPES, design_words, read_case, source_words
from corpus import Score, aiesim, findings, in_parallel, read_table, shared

TABLE = Path(__file__).with_name("pinned_verdicts.tsv")
COLUMNS = ["design", "verdict", "coverage", "first error"]


def folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir())


def commands() -> dict[str, list[str | Path]]:
    words: dict[str, list[str | Path]] = {}
    for folder in folders(shared() / "golden" / "designs"):
        words[f"golden/{folder.name}"] = [folder]
        if folder.name in OVERRUN_THEIR_TYPES:
            words[f"golden/{folder.name} with true sizes"] = design_words({"folder": str(folder)})
    for folder in folders(shared() / "wild"):
        words[f"wild/{folder.name}"] = [folder]
    for folder in folders(shared() / "field"):
        for twin in ("bad", "good"):
            words[f"field/{folder.name}/{twin}"] = source_words(read_case(folder), twin)
            built = [folder / f"{twin}.physical.mlir", folder / f"{twin}.insts.bin"]
            words[f"field/{folder.name}/{twin} as built"] = list(built)
    return words


def outcome(words: list[str | Path]) -> list[str]:
    report = aiesim(*words)
    errors = findings(report, "error")
    return [report["verdict"], report.get("coverage", "-"), errors[0]["kind"] if errors else "-"]


def change(pinned: list[str] | None, seen: list[str] | None) -> str | None:
    return None if pinned == seen else f"{' '.join(pinned or ['absent'])} has become {' '.join(seen or ['absent'])}"


def main() -> None:
    words = commands()
    seen = dict(zip(words, in_parallel(outcome, words.values())))
    if "--update" in sys.argv:
        rows = [COLUMNS] + [[name, *cells] for name, cells in seen.items()]
        TABLE.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
        return
    pinned = {row["design"]: [row[column] for column in COLUMNS[1:]] for row in read_table(TABLE)}
    score = Score()
    score.count(
        "designs whose verdict is as pinned",
        {name: change(pinned.get(name), seen.get(name)) for name in pinned | seen},
    )
    if score.missed:
        print("if these changes are meant, run `make update-verdicts` and commit the table")
    score.finish()


if __name__ == "__main__":
    main()
