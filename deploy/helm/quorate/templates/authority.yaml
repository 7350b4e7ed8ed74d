{{- $authority := list . "authority" -}}
{{- $values := .Values.authority -}}
{{- if eq (empty $values.tlsSecret) (not $values.insecurePlaintext) }}
{{- fail "set either authority.tlsSecret or, to let tokens cross the network unencrypted, authority.insecurePlaintext=true" }}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "quorate.selector" $authority | nindent 4 }}
spec:
  type: {{ $values.serviceType }}
  selector: {{- include "quorate.selector" $authority | nindent 4 }}
  ports:
    - { name: api, port: 7400 }
---
{{ include "quorate.budget" $authority }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "quorate.metadata" $authority | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- include "quorate.selector" $authority | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quorate.selector" $authority | nindent 8 }}
    spec:
      {{- include "quorate.pod" $authority | nindent 6 }}
      {{- include "quorate.spread" $authority | nindent 6 }}
      containers:
        - {{- include "quorate.container" $authority | nindent 10 }}
            {{- include "quorate.serviceEnv" . | nindent 12 }}
            - { name: QUORATE_LISTEN, value: "0.0.0.0:7400" }
            - { name: QUORATE_NODES, value: {{ include "quorate.seeds" . | quote }} }
            {{- if .Values.audit.enabled }}
            - { name: QUORATE_AUDIT, value: "{{ .Release.Name }}-audit.{{ .Release.Namespace }}.svc:7402" }
            {{- end }}
            {{- if $values.tlsSecret }}
            - { name: QUORATE_TLS_CERT, value: /tls/tls.crt }
            - { name: QUORATE_TLS_KEY, value: /tls/tls.key }
            {{- else }}
            - { name: QUORATE_INSECURE_PLAINTEXT, value: "true" }
            {{- end }}
            {{- if $values.oidcCaConfigMap }}
            - { name: QUORATE_OIDC_CA_FILE, value: /oidc/ca.crt }
            {{- end }}
          args: {{ include "quorate.args" (concat (list "serve" "authority") $values.args) }}
          {{- include "quorate.probes" . | nindent 10 }}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            {{- include "quorate.mounts" . | nindent 12 }}
            {{- if $values.tlsSecret }}
            - { name: tls, mountPath: /tls, readOnly: true }
            {{- end }}
            {{- if $values.oidcCaConfigMap }}
            - { name: oidc, mountPath: /oidc, readOnly: true }
            {{- end }}
      volumes:
        {{- include "quorate.volumes" $authority | nindent 8 }}
        {{- with $values.tlsSecret }}
        - { name: tls, projected: { defaultMode: 0440, sources: [{ secret: { name: {{ quote . }} } }] } }
        {{- end }}
        {{- with $values.oidcCaConfigMap }}
        - { name: oidc, projected: { sources: [{ configMap: { name: {{ quote . }} } }] } }
        {{- end }}
