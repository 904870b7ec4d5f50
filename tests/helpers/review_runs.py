"""A running review, and a stand-in for its page."""

import asyncio
import json
import queue
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.review.handover import Destination
from elan_strokes.review.running import serve

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def span_of(told):
    return Span(told["start"], told["end"], told.get("label", ""))


def spans_of(told):
    return [span_of(each) for each in told]


class Refused(Exception):
    pass


class Client:
    """Asks what the page would ask. `state` is what it was last told."""

    def __init__(self, address):
        self.address, self.state, self.handed = address, {}, []

    def fetch(self, path, body=None, **headers):
        data = None if body is None else json.dumps(body).encode()
        try:
            with _DIRECT.open(
                urllib.request.Request(self.address + path, data, headers), timeout=120
            ) as response:
                self.headers = response.headers
                return response.read()
        except urllib.error.HTTPError as error:
            with error:
                raise Refused(f"{error.code} {error.read().decode()}") from None

    def post(self, path, **body):
        known = {"tier": self.state["tier"], "revision": self.state["revision"]}
        self.state = json.loads(self.fetch(path, known | body))
        return self.state

    def settle(self):
        """Until all is tracked and learnt."""
        tier = f"&tier={self.state['tier']}" if self.state else ""
        state = {"version": -1}
        while not (state.get("settled") and state["tracked"] == 1):
            assert not state.get("ended"), state
            state = json.loads(self.fetch(f"state?after={state['version']}{tier}"))
        self.state = state
        return self

    @property
    def entries(self):
        return spans_of(self.state["entries"])

    @property
    def proposals(self):
        return [card for card in self.state["cards"] if card["kind"] == "proposal"]

    def decide(self, card, spans=None):
        """Leave these spans on the card. None accepts it as it is."""
        parts = [part | {"was": part} for part in card["parts"]]
        if spans is not None:
            origins = [*parts, *[{"made": "hand"}] * len(spans)]
            parts = [
                o | {"start": s.start, "end": s.end, "label": s.label}
                for o, s in zip(origins, spans, strict=False)
            ]
        offered = [part for part in card["parts"] if part["made"] == "proposal"]
        replaces = [part for part in card["parts"] if part not in offered]
        return self.post("decide", decision=card | {"parts": parts, "offered": offered, "replaces": replaces})

    def finish(self, **choices):
        names = {tier["id"]: tier["name"] for tier in self.state["tiers"] if tier["open"]}
        self.fetch("finish", {"names": names, "marks": True, "reviewed": False} | choices)
        return self.handed[-1].tiers if self.handed else None


def inputs_for(video, keypoints=None, annotations=(), offset_ms=0, **settings):
    examples = read_examples(annotations)
    return Inputs(
        video, (examples,), Settings(**settings), MediaOffset(offset_ms, "for the test"), keypoints=keypoints
    )


@contextmanager
def running(inputs, deliver=None):
    """Leaving the block stops the review as Cancel does."""
    addresses, handed, loop = queue.Queue(), [], asyncio.new_event_loop()
    destination = Destination("Hand over", "It is done.", deliver or (lambda found, _: handed.append(found)))
    task = loop.create_task(serve(inputs, destination, addresses.put))

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)
        loop.run_until_complete(loop.shutdown_default_executor())

    task.add_done_callback(lambda _: addresses.put(None))
    thread = threading.Thread(target=run)
    thread.start()
    try:
        client = Client(addresses.get() or task.result())
        client.handed = handed
        yield client.settle()
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()
