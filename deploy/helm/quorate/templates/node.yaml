{{- $node := list . "node" -}}
apiVersion: v1
kind: Service
metadata: {{- include "quorate.metadata" $node | nindent 2 }}
spec:
  clusterIP: None
  # A node becomes ready only once the others have reached it.
  publishNotReadyAddresses: true
  selector: {{- include "quorate.selector" $node | nindent 4 }}
  ports:
    - { name: peer, port: 7401 }
---
{{ include "quorate.budget" $node }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "quorate.metadata" $node | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-node
  replicas: {{ .Values.node.replicas }}
  # No node is ready without a quorum, so they cannot start in turn. An upgrade still restarts one at a time.
  podManagementPolicy: Parallel
  minReadySeconds: 5
  selector:
    matchLabels: {{- include "quorate.selector" $node | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quorate.selector" $node | nindent 8 }}
    spec:
      {{- include "quorate.pod" $node | nindent 6 }}
      {{- include "quorate.spread" $node | nindent 6 }}
      containers:
        - {{- include "quorate.container" $node | nindent 10 }}
            {{- include "quorate.serviceEnv" . | nindent 12 }}
            {{- include "quorate.caEnv" . | nindent 12 }}
            - { name: NODE_OPTIONS, value: --max-old-space-size={{ .Values.node.heapMiB }} }
            - { name: QUORATE_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - name: QUORATE_ZONE
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['topology.kubernetes.io/zone']" } }
            - { name: QUORATE_LISTEN, value: "0.0.0.0:7401" }
            - { name: QUORATE_ADVERTISE, value: "$(QUORATE_NAME).{{ include "quorate.nodeSuffix" . }}" }
            - { name: QUORATE_DATA_DIR, value: /data/node }
            - { name: QUORATE_JOIN, value: {{ include "quorate.url" . | quote }} }
          {{- if .Values.node.paused }}
          command: [node, --eval, "process.on('SIGTERM', () => process.exit()); setInterval(() => {}, 1e9)"]
          {{- else }}
          args: {{ include "quorate.args" (concat (list "serve" "node") .Values.node.args) }}
          {{- include "quorate.probes" . | nindent 10 }}
          {{- end }}
          resources: {{ toJson .Values.node.resources }}
          volumeMounts:
            {{- include "quorate.mounts" . | nindent 12 }}
            - { name: data, mountPath: /data }
      volumes: {{- include "quorate.volumes" $node | nindent 8 }}
  {{- include "quorate.claim" .Values.node.storage | nindent 2 }}
