{{- $check := list . "upgrade-check" -}}
{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-node" .Release.Name) }}
# Kubernetes would stop a member that still votes, or restart one while another is down. `--no-hooks` skips this.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "quorate.metadata" $check | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "quorate.selector" $check | nindent 8 }}
    spec:
      {{- include "quorate.pod" $check | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "quorate.container" $check | nindent 10 }}
            {{- include "quorate.clientEnv" $ | nindent 12 }}
          command:
            - sh
            - -ec
            - |
              status=$(quorate status --wait-healthy --timeout 10s --json) || { echo "$status"; exit 1; }
              for n in {{ untilStep (int $.Values.node.replicas) (int .spec.replicas) 1 | join " " }}; do
                name={{ $.Release.Name }}-node-$n
                case $status in *"\"$name.{{ include "quorate.nodeSuffix" $ }}\""*)
                  echo "$name is still a member: first run \`quorate member remove $name\`"; exit 1
                esac
              done
          volumeMounts: {{- include "quorate.mounts" $ | nindent 12 }}
      volumes: {{- include "quorate.volumes" (list $ "admin") | nindent 8 }}
{{- end }}
