"""What the library says about a design."""

from __future__ import annotations

import json
from types import SimpleNamespace
from typing import Any


class Report:
    """str() is the text report, and `json` has every field of the JSON report."""

    def __init__(self, status: int, text: str, json_text: str) -> None:
        self.json: dict[str, Any] = json.loads(json_text)
        self.ok = status == 0
        self.verdict: str = self.json["verdict"]
        self.findings = [SimpleNamespace(**finding) for finding in self.json["findings"]]
        self.coverage: str | None = self.json.get("coverage")
        self.cycles: int | None = self.json.get("cycles")
        self._text = text.rstrip("\n")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__
