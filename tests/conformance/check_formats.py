"""Every stream and configuration in wild/ is read, with the counts that its tables give."""

from __future__ import annotations

from corpus import Report, Score, aiesim, cause, in_parallel, read_table, shared

WILD = shared() / "wild"
SHARED_COUNTS = ["bd_writes", "shim_bd_writes", "columns_written"]
STREAM_COUNTS = [
    "version",
    "device",
    "ops",
    "queue_pushes",
    "shim_pushes",
    "shim_mm2s_bytes",
    "shim_s2mm_bytes",
    "pushes_of_unwritten_bd",
]
KINDS = ["write", "blockwrite", "maskwrite"]


def as_cell(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def differences(row: dict[str, str], found: Report) -> str | None:
    wrong = [
        f"{key} is {as_cell(value)}, not {row[key]}"
        for key, value in found.items()
        if as_cell(value) != row[key]
    ]
    return "; ".join(wrong) or None


def check_stream(row: dict[str, str]) -> str | None:
    report = aiesim("dump", "--summary", WILD / row["file"])
    if "must be rejected" in row["remark"]:
        told = report["status"] == 2 and "truncated" in cause(report)
        return None if told else f"not refused as truncated: {cause(report)}"
    if report["status"] != 0:
        return cause(report)
    stream = report
    if row["section"]:
        stream = next(part for part in report["streams"] if part["section"] == row["section"])
    found = {key: stream[key] for key in STREAM_COUNTS + SHARED_COUNTS}
    # A legacy shim BD op becomes a block write and a patch, which the table counts apart.
    if row["version"] != "legacy":
        kinds = stream["kinds"]
        found |= {key: kinds[key] for key in [*KINDS, "preempt", "load_pdi", "merge_sync"]}
        found |= {"tct": kinds["sync"], "ddr_patch": kinds["patch"]}
        found |= {"header_columns": stream["header_columns"]}
    return differences(row, found)


def check_configuration(row: dict[str, str]) -> str | None:
    report = aiesim("dump", "--summary", WILD / row["file"])
    if report["status"] != 0:
        return cause(report)
    part = report["configurations"][int(row["pdi_index"])]
    found = {key: part[key] for key in [*SHARED_COUNTS, "master_ports_enabled", "cores_enabled"]}
    found |= {key: part["kinds"][key] for key in KINDS} | {"queue_starts": part["queue_pushes"]}
    if report["format"] == "xclbin":
        found |= {key: report[key] for key in ("column_width", "start_columns")}
    return differences(row, found)


def main() -> None:
    score = Score()
    streams = read_table(WILD / "facts.tsv")
    names = [f"{row['file']} {row['section']}".strip() for row in streams]
    score.count("wild streams", dict(zip(names, in_parallel(check_stream, streams))))
    configurations = read_table(WILD / "config-facts.tsv")
    names = [f"{row['file']} {row['pdi_index']}" for row in configurations]
    problems = in_parallel(check_configuration, configurations)
    score.count("wild configurations", dict(zip(names, problems)))
    score.finish()


if __name__ == "__main__":
    main()
