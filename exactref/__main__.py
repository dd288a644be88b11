"""The program's entry point."""

import sys


def main() -> None:
    try:
        from exactref import cli
    except KeyboardInterrupt:  # Once it is loaded, the command line answers this itself.
        print("exactref: interrupted", file=sys.stderr)
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
