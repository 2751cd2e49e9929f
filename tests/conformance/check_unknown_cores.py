"""Without their MLIR, designs that pass on silicon are never a fault."""

from __future__ import annotations

from pathlib import Path

from corpus import Score, aiesim, cause, in_parallel, silicon_designs


def check(score: Score, names: list[str]) -> None:
    cases = {row["design"]: [Path(row["folder"], n) for n in names] for row in silicon_designs()}
    cases = {design: files for design, files in cases.items() if all(map(Path.exists, files))}
    reports = in_parallel(lambda files: aiesim(*files), cases.values())
    verdicts = [report["verdict"] for report in reports]
    print(", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts))))
    score.count(
        f"no fault from {' + '.join(names)}",
        {
            design: None if report["verdict"] in ("ok", "undecided", "race") else cause(report)
            for design, report in zip(cases, reports)
        },
    )


def main() -> None:
    score = Score()
    check(score, ["insts.bin"])
    check(score, ["config.bin", "insts.bin"])
    check(score, ["ctrlpkt.bin", "ctrlpkt_dma_seq.bin", "config.base.bin"])
    score.finish()


if __name__ == "__main__":
    main()
