apiVersion: v2
name: quorate
description: Leases, leader election and partition groups, on a Raft cluster that is safe and easy to operate
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
