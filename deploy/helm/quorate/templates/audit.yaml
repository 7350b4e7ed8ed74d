{{- if .Values.audit.enabled }}
{{- $audit := list . "audit" -}}
apiVersion: v1
kind: Service
metadata: {{- include "quorate.metadata" $audit | nindent 2 }}
spec:
  selector: {{- include "quorate.selector" $audit | nindent 4 }}
  ports:
    - { name: sink, port: 7402 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "quorate.metadata" $audit | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-audit
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "quorate.selector" $audit | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quorate.selector" $audit | nindent 8 }}
    spec:
      {{- include "quorate.pod" $audit | nindent 6 }}
      containers:
        - {{- include "quorate.container" $audit | nindent 10 }}
            {{- include "quorate.serviceEnv" . | nindent 12 }}
            - { name: QUORATE_LISTEN, value: "0.0.0.0:7402" }
            - { name: QUORATE_DATA_DIR, value: /data/audit }
            - { name: QUORATE_NODES, value: {{ include "quorate.seeds" . | quote }} }
          args: {{ include "quorate.args" (concat (list "serve" "audit") .Values.audit.args) }}
          {{- include "quorate.probes" . | nindent 10 }}
          resources: {{ toJson .Values.audit.resources }}
          volumeMounts:
            {{- include "quorate.mounts" . | nindent 12 }}
            - { name: data, mountPath: /data }
      volumes: {{- include "quorate.volumes" $audit | nindent 8 }}
  {{- include "quorate.claim" .Values.audit.storage | nindent 2 }}
{{- end }}
