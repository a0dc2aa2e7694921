"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path

from symsel.errors import SymselError


def write(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at ``path``. If that fails, what was there is untouched."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            Path(path).write_bytes(content)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".symsel-{os.getpid()}.part")
        try:
            draft.write_bytes(content)
            if target.exists():
                target.open("ab").close()  # a read-only file stays so
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SymselError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
