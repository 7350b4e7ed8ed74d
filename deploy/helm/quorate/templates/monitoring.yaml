{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: quorate
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
      # The alerts tell services apart by job, and clusters by this label. A pod keeps its name, and not its address.
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_container_name], targetLabel: job, replacement: quorate-$1 }
        - { sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance }
        - { targetLabel: cluster, replacement: "{{ .Release.Namespace }}/{{ .Release.Name }}" }
{{- with .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $.Release.Name }}
  labels: {{ toJson $.Values.monitoring.labels }}
spec: {{- . | nindent 2 }}
{{- end }}
{{- end }}
