"""Opening a user's document or table."""

from pathlib import Path

from elan_strokes.core.errors import StrokesError

LARGEST_MB = 200


def read_bytes(path: Path, limit: int = -1) -> bytes:
    try:
        if not path.is_file():
            cause = "is not a file" if path.exists() else "does not exist"
            raise StrokesError(f"{path} {cause}: check the name and the folder.")
        if path.stat().st_size > LARGEST_MB * 1_000_000:
            raise StrokesError(f"{path} is over {LARGEST_MB} MB: export just the tiers that are needed.")
        with path.open("rb") as file:
            content = file.read(limit)
    except OSError as error:
        raise StrokesError(f"Cannot read {path} ({error.strerror}): check that you may open it.") from error
    if not content:
        raise StrokesError(f"{path} is empty: save or copy it again.")
    return content
