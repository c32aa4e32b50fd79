"""What a folder holds: a hidden manifest names the run that wrote it, and its files with their hashes."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

MANIFEST = ".modelsearch.json"
RECORD = "result.json"
PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}")
# The first manifests name no command. The first of these keys that their result.json has tells it.
_TELLING_KEYS = {
    "marginals": "whatif",
    "parts": "dueto",
    "trace": "explain",
    "nested": "compare",
    "distinct_models": "search",
    "diagnostics": "fit",
}


@dataclass(frozen=True)
class Manifest:
    """`run_id` stands for the command, its data and its options."""

    command: str | None
    run_id: str
    hashes: Mapping[str, object]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Anyone may have written the file, so it counts only if it is what we would write."""
        match content := read_json(folder / MANIFEST):
            case {"run_id": str(run_id), "sha256": dict(hashes)} if all(map(PLAIN_NAME.fullmatch, hashes)):
                return cls(content.get("command") or _command_of(folder), run_id, hashes)
        return None

    def encode(self) -> bytes:
        content = {"command": self.command, "run_id": self.run_id, "sha256": self.hashes}
        return f"{json.dumps(content, indent=1, sort_keys=True)}\n".encode()

    def unedited(self, folder: Path) -> list[str]:
        """A file is ours only while it matches its hash."""
        return [name for name, digest in self.hashes.items() if _has_hash(folder / name, digest)]


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is absent or holds no JSON object."""
    with suppress(OSError, ValueError, RecursionError):
        if _is_regular(path) and isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _command_of(folder: Path) -> str | None:
    record = read_json(folder / RECORD)
    return next((command for key, command in _TELLING_KEYS.items() if key in record), None)


def _has_hash(path: Path, digest: object) -> bool:
    with suppress(OSError):
        if _is_regular(path):
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
    return False


def _is_regular(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
