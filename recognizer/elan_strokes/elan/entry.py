"""The process that ELAN starts.

It only talks to ELAN, and a child does the work. So the bar moves while a library loads or computes,
Cancel takes effect at once, and a crash still ends with a reason.
"""

from elan_strokes.elan.channel import Channel


def main() -> None:
    channel = Channel.take_over_stdout()
    channel.progress(0.01, "Starting")

    try:
        # The first line does not wait for these imports.
        from elan_strokes.elan.supervisor import serve

        succeeded = serve(channel)
    except Exception as error:
        # A traceback would go nowhere.
        channel.fail(f"The recognizer cannot run ({error!r}): install elan-strokes again.")
        succeeded = False
    raise SystemExit(0 if succeeded else 1)
