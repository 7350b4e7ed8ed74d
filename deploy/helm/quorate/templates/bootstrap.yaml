{{- define "quorate.bootstrapPod" -}}
{{- $bootstrap := list . "bootstrap" -}}
metadata:
  labels: {{- include "quorate.selector" $bootstrap | nindent 4 }}
spec:
  {{- include "quorate.pod" $bootstrap | nindent 2 }}
  restartPolicy: OnFailure
  containers:
    - {{- include "quorate.container" $bootstrap | nindent 6 }}
        {{- include "quorate.clientEnv" . | nindent 8 }}
      args: {{ include "quorate.args" (concat (list "bootstrap") .Values.bootstrap.args) }}
      volumeMounts: {{- include "quorate.mounts" . | nindent 8 }}
  volumes: {{- include "quorate.volumes" (list . "admin") | nindent 4 }}
{{- end }}

{{- if .Values.bootstrap.enabled }}
{{- $pod := include "quorate.bootstrapPod" . }}
# It changes nothing if a cluster exists. It is no hook, because `--wait` would hold a hook until the nodes are ready,
# and they need it for that. A Job cannot be changed, so its name follows its pod.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-bootstrap-{{ sha256sum $pod | trunc 8 }}
  labels: {{- include "quorate.selector" (list . "bootstrap") | nindent 4 }}
spec:
  backoffLimit: 20
  template: {{- $pod | nindent 4 }}
{{- end }}
