"""The process that ELAN starts.

It only talks to ELAN, and a child does the work. So the bar moves while a library loads or computes,
Cancel takes effect at once, and a crash still ends with a reason.
"""

from elan_strokes.elan.channel import Channel


def main() -> None:
    channel = Channel.take_over_stdout()
    channel.progress(0.01, "Starting")

    # The first line does not wait for these imports.
    from elan_strokes.elan.supervisor import serve

    raise SystemExit(0 if serve(channel) else 1)
