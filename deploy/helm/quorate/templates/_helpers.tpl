{{/* Those that take a list take the root context first, and then the component's name. */}}

{{- define "quorate.selector" -}}
app.kubernetes.io/name: quorate
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "quorate.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
labels: {{- include "quorate.selector" . | nindent 2 }}
{{- end }}

{{- define "quorate.url" -}}
{{ if .Values.authority.tlsSecret }}https{{ else }}http{{ end }}://{{ .Release.Name }}.{{ .Release.Namespace }}.svc:7400
{{- end }}

{{- define "quorate.nodeSuffix" -}}
{{ .Release.Name }}-node.{{ .Release.Namespace }}.svc:7401
{{- end }}

{{/* Only the first three, so that scaling restarts nothing. */}}
{{- define "quorate.seeds" -}}
{{- range until (min 3 .Values.node.replicas | int) -}}
{{ if . }},{{ end }}{{ $.Release.Name }}-node-{{ . }}.{{ include "quorate.nodeSuffix" $ }}
{{- end -}}
{{- end }}

{{- define "quorate.pod" -}}
{{- $values := (first .).Values -}}
automountServiceAccountToken: false
# They would set variables such as QUORATE_PORT.
enableServiceLinks: false
imagePullSecrets: {{ toJson $values.imagePullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{/* A preference, because a cluster that has no zones must run the pods too. */}}
{{- define "quorate.spread" -}}
topologySpreadConstraints:
{{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "quorate.selector" $ | nindent 8 }}
{{- end }}
{{- end }}

{{/* It ends in the list of variables, to which the caller adds. */}}
{{- define "quorate.container" -}}
{{- $values := (first .).Values -}}
name: {{ last . }}
image: {{ required "set image: build deploy/Dockerfile, and push it to your registry" $values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
terminationMessagePolicy: FallbackToLogsOnError
env:
{{- range $name, $value := $values.env }}
  - { name: {{ quote $name }}, value: {{ include "quorate.text" $value }} }
{{- end }}
{{- end }}

{{/* A number in a values file is a float, which `quote` writes as 2e+06. */}}
{{- define "quorate.text" -}}
{{ if kindIs "float64" . }}{{ toJson . | quote }}{{ else }}{{ quote . }}{{ end }}
{{- end }}

{{- define "quorate.args" -}}
[{{ range $place, $arg := . }}{{ if $place }}, {{ end }}{{ include "quorate.text" $arg }}{{ end }}]
{{- end }}

{{- define "quorate.serviceEnv" -}}
- { name: QUORATE_CREDENTIALS, value: /credentials }
- { name: QUORATE_METRICS_LISTEN, value: "0.0.0.0:9464" }
{{- end }}

{{- define "quorate.caEnv" -}}
{{ if .Values.authority.tlsSecret }}- { name: QUORATE_CA_FILE, value: /credentials/api-ca.crt }{{ end }}
{{- end }}

{{- define "quorate.clientEnv" -}}
- { name: QUORATE_URL, value: {{ include "quorate.url" . | quote }} }
- { name: QUORATE_TOKEN_FILE, value: /credentials/admin.token }
{{ include "quorate.caEnv" . }}
{{- end }}

{{- define "quorate.probes" -}}
ports:
  - { name: metrics, containerPort: 9464 }
{{- /* A node reads its whole state before it answers. */}}
startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300 }
livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 2, timeoutSeconds: 2 }
{{- end }}

{{- define "quorate.mounts" -}}
- { name: credentials, mountPath: /credentials, readOnly: true }
- { name: tmp, mountPath: /tmp }
{{- end }}

{{/* The last item names one of `secrets`. */}}
{{- define "quorate.volumes" -}}
{{- $root := first . -}}
- { name: tmp, emptyDir: {} }
- name: credentials
  projected:
    defaultMode: 0440
    sources:
      - secret: { name: {{ get $root.Values.secrets (last .) | default (printf "%s-%s" $root.Release.Name (last .)) | quote }} }
      {{- with $root.Values.authority.tlsSecret }}
      - secret: { name: {{ quote . }}, items: [{ key: ca.crt, path: api-ca.crt }] }
      {{- end }}
{{- end }}

{{- define "quorate.claim" -}}
volumeClaimTemplates:
  - metadata: { name: data }
    spec:
      accessModes: [ReadWriteOnce]
      resources: { requests: { storage: {{ quote .size }} } }
      {{- with .className }}
      storageClassName: {{ quote . }}
      {{- end }}
{{- end }}

{{- define "quorate.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "quorate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "quorate.selector" . | nindent 6 }}
{{- end }}
