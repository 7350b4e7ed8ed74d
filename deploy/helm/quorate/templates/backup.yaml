{{- if .Values.backup.enabled }}
{{- $backup := list . "backup" -}}
{{- $values := .Values.backup -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "quorate.metadata" $backup | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-backup
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "quorate.selector" $backup | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quorate.selector" $backup | nindent 8 }}
    spec:
      {{- include "quorate.pod" $backup | nindent 6 }}
      containers:
        - {{- include "quorate.container" $backup | nindent 10 }}
            {{- include "quorate.clientEnv" . | nindent 12 }}
          args: [backup, /data/backups, --every, {{ quote $values.every }}, --keep, {{ quote $values.keep }}, --metrics-listen, "0.0.0.0:9464"]
          {{- include "quorate.probes" . | nindent 10 }}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            {{- include "quorate.mounts" . | nindent 12 }}
            - { name: data, mountPath: /data }
      volumes: {{- include "quorate.volumes" (list . "admin") | nindent 8 }}
  {{- include "quorate.claim" $values.storage | nindent 2 }}
{{- end }}
