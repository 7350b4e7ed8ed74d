"""Takes, renews and releases a lease, and reads the roster, with code generated from the protos alone.

docs/ownership.md says how to generate the `quorate` package that this imports.
"""

import os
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

status = membership_pb2_grpc.MembershipServiceStub(channel).GetStatus(membership_pb2.GetStatusRequest(), **call)
print("voters:", *[member.name for member in status.members if member.role == roster_pb2.ROLE_VOTER])
