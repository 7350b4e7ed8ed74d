groups:
  - name: quorate
    rules:
      - alert: QuorateNoLeader
        expr: max(quorate_leader) == 0
        for: 15s
        labels: { severity: critical }
        annotations:
          summary: "No node leads, so nothing commits. Run `quorate status` to see who is missing."
      - alert: QuorateNoFailureTolerance
        expr: min(quorate_failure_tolerance) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "One more failed voter loses the quorum. Bring a voter back, or replace it."
      - alert: QuorateStateDisputed
        expr: max(quorate_state_disputed) == 1
        labels: { severity: critical }
        annotations:
          summary: "The voters' states differ, and no majority agrees. See docs/guarantees.md#members-compare-their-states."
      - alert: QuorateStateDiverged
        expr: quorate_state_diverged == 1
        labels: { severity: warning }
        annotations:
          summary: "The state of {{ $labels.instance }} differs from the majority's. Run `quorate member reseat`."
      - alert: QuorateUpgradeUnfinished
        expr: min(quorate_max_cluster_version) > max(quorate_cluster_version) and count(quorate_max_cluster_version) == count(quorate_term)
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: "Every node runs newer software than the cluster uses. Run `quorate upgrade finish`."
      - alert: QuorateServiceDown
        expr: up{job=~"quorate-.*"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: QuorateNodeWithoutLeader
        expr: quorate_has_leader == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} hears no leader. It is cut off, blank or removed."
      - alert: QuorateFrequentElections
        expr: max(changes(quorate_term[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: "The term changed {{ $value }} times in 15 minutes. Check the network and the disks."
      - alert: QuorateMemberLagging
        expr: quorate_member_lag_entries > 10000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.member }} is {{ $value }} entries behind the leader."
      - alert: QuorateSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(quorate_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One commit in a hundred takes over 500 ms."
      - alert: QuorateSlowDisk
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(quorate_disk_write_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One write in a hundred takes over 100 ms on {{ $labels.instance }}."
      - alert: QuorateOverloaded
        expr: sum(rate(quorate_refusals_total{reason="OVERLOADED"}[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Calls are refused because a queue is full."
      - alert: QuorateManyDenials
        expr: sum(rate(quorate_denials_total[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Calls are being denied. Run `quorate audit list --result denied`."
      - alert: QuorateAuditBehind
        expr: quorate_audit_lag > 0 or quorate_audit_nodes_followed == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The audit sink is behind, or reaches no node."
      - alert: QuorateAuditGap
        expr: delta(quorate_audit_gaps[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The audit sink has missed records for good. Run `quorate audit verify`."
      - alert: QuorateCertificateExpiring
        expr: quorate_certificate_expiry_timestamp_seconds - time() < 30 * 86400
        labels: { severity: warning }
        annotations:
          summary: "A certificate of {{ $labels.instance }} expires within 30 days. Run `quorate cert renew`."
