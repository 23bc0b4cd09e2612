"""The index of a folder of recorded pages."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import read_text, writing

INDEX_FILE = "index.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recorded:
    request: str
    status: int
    headers: dict[str, str]
    file: str


@dataclass
class Recording:
    parameters: dict[str, str]
    limit: int | None
    responses: list[Recorded]

    @classmethod
    def load(cls, folder: Path) -> Self:
        file, cure = folder / INDEX_FILE, "make it again with `desdl test --record`"
        try:
            index = json.loads(read_text(file))
            if index["format"] > FORMAT_VERSION:
                raise InputError("it is of a newer format", at=file, cure="upgrade desdl-scrapy")
            responses = [Recorded(**each) for each in index["responses"]]
            return cls(dict(index["parameters"]), index["limit"], responses)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"it is not a recording ({error})", at=file, cure=cure) from error

    def save(self, folder: Path) -> None:
        index = {"format": FORMAT_VERSION, **asdict(self)}
        with writing(folder / INDEX_FILE) as file:
            file.write(json.dumps(index, ensure_ascii=False, indent=1).encode() + b"\n")
