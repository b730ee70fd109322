"""The entry point of the `pydt` program. Imports are lazy so that Ctrl-C is handled in them."""

lazy import traceback
lazy from contextlib import suppress

lazy from pydt import cli
lazy from pydt.util import process


def main() -> None:
    try:
        process.configure_standard_streams()
        process.install_signal_handlers()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    try:
        cli.main(prog_name="pydt")
    except Exception:
        with suppress(OSError):
            traceback.print_exc()
        raise SystemExit(2) from None  # Python's own code, 1, means that a proof failed
    finally:
        process.discard_unwritable_output()


if __name__ == "__main__":
    main()
