"""What the library says about a design."""

from __future__ import annotations

import json
from types import SimpleNamespace
from typing import Any


class Report(str):
    """The text report, with every field of the JSON report in `json`.

    It is a string, since pytest cuts any other message of a failed assertion short.
    """

    json: dict[str, Any]
    ok: bool
    verdict: str
    findings: list[SimpleNamespace]
    coverage: str | None
    cycles: int | None

    @classmethod
    def of(cls, status: int, text: str, json_text: str) -> Report:
        report = cls(text.rstrip("\n"))
        report.json = json.loads(json_text)
        report.ok = status == 0
        report.verdict = report.json["verdict"]
        report.findings = [SimpleNamespace(**finding) for finding in report.json["findings"]]
        report.coverage = report.json.get("coverage")
        report.cycles = report.json.get("cycles")
        return report

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return str(self)
