# Each alert has an entry in docs/runbook.md. Targets need a job name that starts with "quorate-" and, where one
# Prometheus watches several clusters, a `cluster` label.
groups:
  - name: quorate-quorum
    rules:
      # A voter that is down on purpose is not counted.
      - record: quorate:voter_down
        expr: |
          (max by (cluster, member) (quorate_member_healthy) == 0)
            and on (cluster, member) (quorate_member_voter == 1 and on (cluster, instance) quorate_leader == 1)
            unless on (cluster, member) quorate_member_maintenance == 1
      # Targets that a service discovery has dropped leave no `up` behind, so this looks back.
      - alert: QuorateDown
        expr: count by (cluster) (last_over_time(up{job=~"quorate-.*"}[1h])) unless count by (cluster) (quorate_term)
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "No node answers Prometheus."
          runbook: docs/runbook.md#quoratedown
      - alert: QuorateNoLeader
        expr: max by (cluster) (quorate_leader) == 0
        for: 15s
        labels: { severity: critical }
        annotations:
          summary: "No node leads, so nothing commits."
          runbook: docs/runbook.md#quoratenoleader
      - alert: QuorateNoFailureTolerance
        expr: |
          min by (cluster) (quorate_failure_tolerance) == 0
            unless on (cluster) (quorate_member_maintenance == 1 unless on (cluster) quorate:voter_down)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "One more failed voter loses the quorum."
          runbook: docs/runbook.md#quoratenofailuretolerance
      - alert: QuorateVoterDown
        expr: quorate:voter_down
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The leader cannot count on the voter {{ $labels.member }}."
          runbook: docs/runbook.md#quoratevoterdown
      - alert: QuorateZoneAtRisk
        expr: |
          min by (cluster) (quorate_zone_tolerance) == 0
            and on (cluster) max_over_time(quorate_zone_tolerance[1d]) == 1
            unless on (cluster) (quorate:voter_down or quorate_member_maintenance == 1)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The voters are no longer spread so that any one zone can fail."
          runbook: docs/runbook.md#quoratezoneatrisk
      - alert: QuorateStateDisputed
        expr: max by (cluster) (quorate_state_disputed) == 1
        labels: { severity: critical }
        annotations:
          summary: "The voters' states differ, and no majority agrees."
          runbook: docs/runbook.md#quoratestatedisputed
      - alert: QuorateStateDiverged
        expr: quorate_state_diverged == 1
        labels: { severity: warning }
        annotations:
          summary: "The state of {{ $labels.instance }} differs from the majority's."
          runbook: docs/runbook.md#quoratestatediverged
      # A rolling restart can move leadership once for each voter.
      - alert: QuorateFrequentElections
        expr: |
          max by (cluster) (changes(quorate_term[15m]))
            > 4 + count by (cluster) (max by (cluster, member) (quorate_member_voter) == 1)
        labels: { severity: warning }
        annotations:
          summary: "The term changed {{ $value }} times in 15 minutes."
          runbook: docs/runbook.md#quoratefrequentelections
      - alert: QuorateMemberLagging
        expr: |
          max by (cluster, member) (quorate_member_lag_entries) > 10000
            unless on (cluster, member) quorate_member_maintenance == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.member }} is {{ $value }} entries behind the leader."
          runbook: docs/runbook.md#quoratememberlagging

  - name: quorate-services
    rules:
      - alert: QuorateServiceDown
        expr: |
          up{job=~"quorate-.*"} == 0
            unless on (cluster, instance)
              (last_over_time(quorate_node_info[7d]) and on (cluster, member) quorate_member_maintenance == 1)
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}, of the job {{ $labels.job }}, does not answer."
          runbook: docs/runbook.md#quorateservicedown
      - alert: QuorateNodeWithoutLeader
        expr: quorate_has_leader == 0 and on (cluster) quorate_leader == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} hears no leader. It is cut off, blank or removed."
          runbook: docs/runbook.md#quoratenodewithoutleader
      - alert: QuorateAuthorityIsolated
        expr: quorate_authority_nodes_answering == 0 and on (cluster) quorate_term
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The authority {{ $labels.instance }} reaches no node, although some run."
          runbook: docs/runbook.md#quorateauthorityisolated
      - alert: QuorateAuditBehind
        expr: quorate_audit_lag > 0 or (quorate_audit_nodes_followed == 0 and on (cluster) quorate_leader == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The audit sink is behind, or reaches no node."
          runbook: docs/runbook.md#quorateauditbehind
      - alert: QuorateAuditGap
        # Not a delta: a gap follows a long absence of the sink, so its first sample afterwards already shows it.
        expr: |
          max by (cluster) (quorate_audit_gaps) > 0
            unless max by (cluster) (quorate_audit_gaps) <= max by (cluster) (max_over_time(quorate_audit_gaps[7d] offset 1h))
        labels: { severity: warning }
        annotations:
          summary: "The audit sink has missed records for good."
          runbook: docs/runbook.md#quorateauditgap
      - alert: QuorateUpgradeUnfinished
        expr: |
          min by (cluster) (quorate_max_cluster_version) > max by (cluster) (quorate_cluster_version)
            and count by (cluster) (quorate_max_cluster_version) == count by (cluster) (quorate_term)
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: "Every node runs newer software than the cluster uses."
          runbook: docs/runbook.md#quorateupgradeunfinished
      - alert: QuorateCertificateExpiring
        expr: quorate_certificate_expiry_timestamp_seconds{role!="public"} - time() < 30 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.role }} certificate of {{ $labels.instance }}, or its CA, expires within 30 days."
          runbook: docs/runbook.md#quoratecertificateexpiring
      # Issuers that renew by themselves do so with 30 days left.
      - alert: QuoratePublicCertificateExpiring
        expr: quorate_certificate_expiry_timestamp_seconds{role="public"} - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The --tls-cert of {{ $labels.instance }} expires within 14 days. Get a new one from its issuer."
          runbook: docs/runbook.md#quoratepubliccertificateexpiring
      - alert: QuorateCertificateAboutToExpire
        expr: min by (cluster, role) (quorate_certificate_expiry_timestamp_seconds) - time() < 86400
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.role }} certificate expires within a day, or has expired."
          runbook: docs/runbook.md#quoratecertificateabouttoexpire
      # What `backup --every` has verified counts before what an authority has only sent.
      - alert: QuorateBackupOld
        expr: |
          time() - (
            max by (cluster) (max_over_time(quorate_backup_saved_timestamp_seconds[7d]))
              or max by (cluster) (max_over_time(quorate_backup_served_timestamp_seconds[7d]))
          ) > 26 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The newest backup is more than a day old."
          runbook: docs/runbook.md#quoratebackupold

  - name: quorate-capacity
    rules:
      - alert: QuorateNearLimit
        expr: |
          max by (cluster) (quorate_state_bytes / quorate_state_max_bytes) > 0.9
            or max by (cluster) (quorate_state_names / quorate_state_max_names) > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 90% of max_bytes or max_keys is used."
          runbook: docs/runbook.md#quoratenearlimit
      - alert: QuorateDiskFilling
        expr: quorate_disk_free_bytes < quorate_database_bytes + 256 * 1024 * 1024
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The disk of {{ $labels.instance }} has {{ $value | humanize1024 }}B free."
          runbook: docs/runbook.md#quoratediskfilling
      - alert: QuorateSlowCommits
        expr: histogram_quantile(0.99, sum by (cluster, le) (rate(quorate_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One commit in a hundred takes over 500 ms."
          runbook: docs/runbook.md#quorateslowcommits
      - alert: QuorateSlowDisk
        expr: |
          histogram_quantile(0.99, sum by (cluster, instance, le) (rate(quorate_disk_write_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One write in a hundred takes over 100 ms on {{ $labels.instance }}."
          runbook: docs/runbook.md#quorateslowdisk
      - alert: QuorateOverloaded
        expr: sum by (cluster) (rate(quorate_refusals_total{reason="OVERLOADED"}[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Calls are refused because a share is full."
          runbook: docs/runbook.md#quorateoverloaded
      - alert: QuorateManyDenials
        expr: sum by (cluster) (rate(quorate_denials_total[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Calls are being denied."
          runbook: docs/runbook.md#quoratemanydenials
