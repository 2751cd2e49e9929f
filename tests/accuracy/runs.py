"""Runs a scenario, and reads times from its report and its trace."""

from __future__ import annotations

import json
import os
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Slice(NamedTuple):
    start: int
    end: int
    name: str
    words: int

    @property
    def cycles(self) -> int:
        return self.end - self.start


def cycle(microseconds: float) -> int:
    return round(microseconds * 1000)


class Run:
    def __init__(self, scenario: Path) -> None:
        self.scenario = scenario

    def aiesim(self, *options: str) -> Json:
        command = [os.environ.get("AIESIM", "build/aiesim"), str(self.scenario), "--json", *options]
        report: Json = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        if report["verdict"] == "rejected":
            raise RuntimeError(f"{self.scenario}: {report['findings'][0]['message']}")
        return report

    @cached_property
    def report(self) -> Json:
        return self.aiesim()

    @cached_property
    def events(self) -> list[Json]:
        path = self.scenario.with_suffix(".json")
        self.aiesim("--trace", str(path))
        return list(json.loads(path.read_text(encoding="utf-8"))["traceEvents"])

    @property
    def hangs(self) -> bool:
        return any(
            finding["kind"] == "deadlock" and finding["severity"] == "error"
            for finding in self.report["findings"]
        )

    def time(self, key: str) -> float:
        if self.report["verdict"] != "ok":
            raise RuntimeError(f"{self.scenario} is not ok, so its time means nothing")
        return float(self.report[key])

    def thread(self, name: str) -> list[Json]:
        names = (event for event in self.events if event.get("name") == "thread_name")
        thread = next((event["tid"] for event in names if event["args"]["name"] == name), None)
        return [event for event in self.events if event["tid"] == thread]

    def slices(self, thread: str, prefix: str = "") -> list[Slice]:
        return [
            Slice(
                cycle(event["ts"]),
                cycle(event["ts"] + event["dur"]),
                event["name"],
                event.get("args", {}).get("words", 0),
            )
            for event in self.thread(thread)
            if event["ph"] == "X" and event["name"].startswith(prefix)
        ]

    def instructions(self, prefix: str = "") -> list[Slice]:
        return self.slices("instructions", prefix)

    def tasks(self, channel: str) -> list[Slice]:
        """As a hardware trace shows them: a shim reports a read's start while another still runs."""
        tasks = self.slices(f"{channel} tasks")
        if "MM2S" not in channel or "shim" not in channel:
            return tasks
        pushes = self.instructions(f"push {channel}")
        return [task._replace(start=push.end) for task, push in zip(tasks, pushes)]

    def rate(self) -> float:
        """GB/s through the shims, both ways together."""
        totals = self.report["totals"]
        moved = totals["shim_mm2s_bytes"] + totals["shim_s2mm_bytes"]
        return float(moved / self.time("array_us") / 1000)
