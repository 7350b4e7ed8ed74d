"""The worker of examples/counting in Python, with code generated from the protos alone. The two can share a group.

Usage: worker.py NAME INBOX. The steps are those of the comment on `Group` in groups.proto, and
docs/ownership.md says how to generate the `quorate` package that this imports.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlparse

import grpc
from google.protobuf.duration_pb2 import Duration
from quorate.v1 import groups_pb2, ownership_pb2, ownership_pb2_grpc

GROUP, PARTITIONS, TTL = "numbers", 256, 4
MARGIN = TTL / 10
Code = grpc.StatusCode
PASSING = {Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.RESOURCE_EXHAUSTED}
# PRESENCE_ENDED, CONDITION_FAILED and STALE_EPOCH travel under these.
LOST = {Code.FAILED_PRECONDITION, Code.ABORTED}

member, inbox = sys.argv[1:]
channel = grpc.insecure_channel(urlparse(os.environ["QUORATE_URL"]).netloc, [("grpc.enable_http_proxy", 0)])
ownership = ownership_pb2_grpc.OwnershipServiceStub(channel)
metadata = [("authorization", "Bearer " + os.environ["QUORATE_TOKEN"])]
leaving = threading.Event()


class Lost(Exception):
    """The worker has to join again."""


def call(method, request, until, timeout=TTL / 3):
    """Sends a request again through an outage, for as long as `until()` is in the future."""
    while time.monotonic() < until():
        try:
            return method(request, metadata=metadata, timeout=timeout)
        except grpc.RpcError as error:
            if error.code() in LOST:
                raise Lost(error.details()) from error
            if error.code() not in PASSING:
                raise
            time.sleep(0.1)
    raise Lost("the time is up")


def within(seconds):
    end = time.monotonic() + seconds
    return lambda: end


class Stay:
    """One stay in the group, in a presence of its own."""

    def __init__(self):
        self.safe_until = time.monotonic() + TTL - MARGIN
        self.version = 0
        self.held = {}
        self.saves = 0
        self.over = threading.Event()
        request = ownership_pb2.OpenPresenceRequest(holder=member, ttl=Duration(seconds=TTL))
        self.presence = self.call(ownership.OpenPresence, request).presence
        self.place = {"presence": self.presence, "claim": 1}

    def call(self, method, request, **options):
        """Step 5: nothing is sent once the time is up, so no work goes on."""
        return call(method, request, lambda: self.safe_until, **options)

    def join(self, first, previous):
        """Step 1."""
        request = groups_pb2.JoinGroupRequest(
            **self.place,
            group=GROUP,
            partitions=PARTITIONS,
            member=member,
            first_presence=first,
            previous_presence=previous,
        )
        self.call(ownership.JoinGroup, request)
        threading.Thread(target=self.keep_alive, daemon=True).start()

    def keep_alive(self):
        """Step 4. `follow` stops a partition's work before it moves `version` on, so one time serves for the rest."""
        with suppress(Lost):
            while not self.over.wait(TTL / 3):
                sent = time.monotonic()
                news = self.call(ownership.RenewPresence, ownership_pb2.RenewPresenceRequest(presence=self.presence)).news
                if all(each.version <= self.version for each in news.overdue):
                    self.safe_until = sent + TTL - MARGIN
        self.safe_until = 0

    def follow(self):
        """Steps 2 and 3. Work and this take turns, so a partition that must go has nothing left to save."""
        request = groups_pb2.GetAssignmentRequest(**self.place, after_version=self.version, wait=True)
        answer = self.call(ownership.GetAssignment, request, timeout=1)
        for each in answer.changes:
            if each.give_up:
                self.held.pop(each.number, None)
                release = groups_pb2.ReleasePartitionRequest(**self.place, partition=each.number, epoch=each.epoch)
                self.call(ownership.ReleasePartition, release)
            else:
                tally = json.loads(each.checkpoint) if each.HasField("checkpoint") else {"count": 0, "sum": 0}
                self.held[each.number] = (each.epoch, tally)
        self.version = answer.version

    def work(self):
        for number, (epoch, before) in self.held.items():
            items = Path(inbox, str(number)).read_text().split("\n")[before["count"] : -1]
            if not items:
                continue
            tally = {"count": before["count"] + len(items), "sum": before["sum"] + sum(map(int, items))}
            self.saves += 1
            request = groups_pb2.SaveCheckpointRequest(
                group=GROUP, partition=number, epoch=epoch, checkpoint=json.dumps(tally).encode(), sequence=self.saves
            )
            self.call(ownership.SaveCheckpoint, request)
            self.held[number] = (epoch, tally)
            print(json.dumps({"partition": number, "from": before["count"], "to": tally["count"]}), flush=True)

    def close(self):
        """Step 6. If this fails, the presence runs out."""
        self.over.set()
        with suppress(Lost):
            call(ownership.ClosePresence, ownership_pb2.ClosePresenceRequest(presence=self.presence), within(1))


signal.signal(signal.SIGTERM, lambda *_: leaving.set())
stay, first = None, 0
while not leaving.is_set():
    try:
        former, stay = stay, Stay()
        previous = former.presence if former else 0
        first = first or previous
        stay.join(first, previous)
        if former:
            former.close()
        while not leaving.is_set():
            stay.follow()
            stay.work()
    except Lost as lost:
        print("joining again:", lost, file=sys.stderr)
        if stay:
            stay.over.set()
        leaving.wait(0.2)
    except grpc.RpcError as error:
        # A namesake, another number of partitions or a bad token: trying again cannot help.
        sys.exit(f"{error.code().name}: {error.details()}")
if stay:
    stay.close()
