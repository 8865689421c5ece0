"""`python -m exactrank` is the `exactrank` command."""

from exactrank.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
