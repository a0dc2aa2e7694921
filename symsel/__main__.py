"""``python -m symsel`` is the ``symsel`` command."""

from symsel.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
