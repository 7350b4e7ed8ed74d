"""Holds one lease by itself and several through a presence, with code generated from the protos alone.

docs/ownership.md says how to generate the `quorate` package that this imports.
"""

import os
import time
import uuid
from urllib.parse import urlparse

import grpc
from google.protobuf.duration_pb2 import Duration
from quorate.v1 import membership_pb2, membership_pb2_grpc, ownership_pb2, ownership_pb2_grpc, roster_pb2

channel = grpc.insecure_channel(urlparse(os.environ["QUORATE_URL"]).netloc, [("grpc.enable_http_proxy", 0)])
call = {"metadata": [("authorization", "Bearer " + os.environ["QUORATE_TOKEN"])], "timeout": 30}
ownership = ownership_pb2_grpc.OwnershipServiceStub(channel)


def acquire(holder):
    request = ownership_pb2.AcquireLeaseRequest(
        name="reports", holder=holder, ttl=Duration(seconds=30), idempotency_key=str(uuid.uuid4())
    )
    return ownership.AcquireLease(request, **call).lease


lease = acquire("python")
print("acquired", lease.name, "at epoch", lease.epoch)

try:
    acquire("rival")
except grpc.RpcError as error:
    print("a rival got", error.code().name)

renewed = ownership.RenewLease(ownership_pb2.RenewLeaseRequest(name=lease.name, epoch=lease.epoch), **call).lease
print("renewed at epoch", renewed.epoch)

released = ownership.ReleaseLease(ownership_pb2.ReleaseLeaseRequest(name=lease.name, epoch=lease.epoch), **call).lease
print("released at epoch", released.epoch)

# One heartbeat keeps any number of leases alive, and no call needs an idempotency key.
TTL = 6
presence = ownership.OpenPresence(ownership_pb2.OpenPresenceRequest(holder="python", ttl=Duration(seconds=TTL)), **call).presence
names = ["shard/1", "shard/2", "shard/3"]
try:
    safe_until = time.monotonic() + 0.9 * TTL
    for claim, name in enumerate(names, start=1):
        ownership.ClaimLease(ownership_pb2.ClaimLeaseRequest(presence=presence, claim=claim, name=name), **call)
    for _ in range(4):
        time.sleep(TTL / 3)  # The work goes here.
        sent = time.monotonic()
        news = ownership.RenewPresence(ownership_pb2.RenewPresenceRequest(presence=presence), **call).news
        if news.lost or time.monotonic() > safe_until:
            raise SystemExit("a lease was lost, so the work stops")
        safe_until = sent + 0.9 * TTL
    held = ownership.ListLeases(ownership_pb2.ListLeasesRequest(prefix="shard/"), **call).leases
    print("one presence kept", *[each.name for each in held], "for longer than their time")
finally:
    ownership.ClosePresence(ownership_pb2.ClosePresenceRequest(presence=presence), **call)
print("closing it left", len(ownership.ListLeases(ownership_pb2.ListLeasesRequest(prefix="shard/"), **call).leases))

status = membership_pb2_grpc.MembershipServiceStub(channel).GetStatus(membership_pb2.GetStatusRequest(), **call)
print("voters:", *[member.name for member in status.members if member.role == roster_pb2.ROLE_VOTER])
