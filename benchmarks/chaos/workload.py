"""The requests of a chaos run. Each carries a word of its own, by which its calls are told."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Any

from tests.drawing import encoded, page


@dataclass(frozen=True)
class Request:
    word: str
    path: str
    body: dict[str, Any]  # keyword arguments for httpx


class Workload:
    def __init__(self, rng: Random, folder: Path, folder_url: str) -> None:
        self._rng, self._folder, self._folder_url = rng, folder, folder_url

    def request(self) -> Request:
        word = "".join(self._rng.choices(ascii_lowercase, k=12))
        kinds = {self._upload: 3, self._urls: 2, self._summary: 2, self._report: 2, self._sheet: 1}
        [make] = self._rng.choices(list(kinds), list(kinds.values()))
        return Request(word, *make(word))

    def _upload(self, word: str) -> tuple[str, dict[str, Any]]:
        pages = [page(f"{word} {n}", width=320) for n in range(self._rng.randint(1, 3))]
        files = [("files", ("scan.pdf", encoded(*pages, kind="PDF")))]
        files += [("files", ("damaged.png", b"\x89PNG\r\n\x1a\n"))] * (self._rng.random() < 0.2)
        return "/ocr/batches", {"files": files}

    def _urls(self, word: str) -> tuple[str, dict[str, Any]]:
        (self._folder / f"{word}.png").write_bytes(encoded(page(word, width=320)))
        names = [word] * self._rng.randint(1, 2) + ["missing"] * (self._rng.random() < 0.2)
        return "/ocr/batches", {"json": {"urls": [f"{self._folder_url}/{n}.png" for n in names]}}

    def _summary(self, word: str) -> tuple[str, dict[str, Any]]:
        text = f"The shop {word} opened. It sells bread. Its shelves are clean. Trade is good."
        return "/summaries", {"json": {"text": text, "style": "brief"}}

    def _report(self, word: str) -> tuple[str, dict[str, Any]]:
        items = [
            {"name": name, "result": "0.55g/kg", "limit": "≤0.25g/kg"}
            for name in self._rng.sample(["山梨酸", "苯甲酸", "甜蜜素"], self._rng.randint(1, 3))
        ]
        facts = {"enterprise_name": word, "food_name": word, "food_category": "糕点"}
        facts |= {"sample_link": "生产环节"}
        return "/reports", {"json": {"template": "help-report", "input": facts | {"items": items}}}

    def _sheet(self, word: str) -> tuple[str, dict[str, Any]]:
        sheet = "被抽样单位名称,食品名称,不合格项目,检验结果,标准值\n"
        sheet += f"{word},面包,铅,0.9mg/kg,≤0.5mg/kg\n"
        return "/inspections/imports", {"files": {"file": ("sheet.csv", sheet.encode())}}
