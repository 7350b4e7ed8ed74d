# docs/kubernetes.md explains these. NAME stands for the release's name.

# Required: deploy/Dockerfile, built and pushed to your registry, with its tag.
image: ""
imagePullSecrets: []

# You make these from `quorate init`. Empty means NAME-node, NAME-authority, NAME-audit and NAME-admin.
secrets:
  node: ""
  authority: ""
  audit: ""
  admin: ""

# For every pod: variables such as OTEL_EXPORTER_OTLP_ENDPOINT, and where it may run.
env: {}
nodeSelector: {}
tolerations: []

node:
  replicas: 3
  # More flags for `quorate serve node`.
  args: []
  # Twice the policy's max_bytes, and 384 more.
  heapMiB: 896
  resources:
    requests: { cpu: 250m, memory: 1Gi }
  storage: { size: 8Gi, className: "" }
  # True keeps the pods and their volumes, and runs no node in them, for `quorate recover` and `quorate restore`.
  paused: false

authority:
  replicas: 2
  args: []
  # A Secret with tls.crt, tls.key and ca.crt, for the name NAME.NAMESPACE.svc.
  tlsSecret: ""
  # In place of tlsSecret, where the network is encrypted by other means. Tokens then cross it as they are.
  insecurePlaintext: false
  serviceType: ClusterIP
  # A ConfigMap whose ca.crt signed the OIDC issuer's certificate.
  oidcCaConfigMap: ""
  resources:
    requests: { cpu: 250m, memory: 256Mi }

audit:
  enabled: true
  args: []
  resources:
    requests: { cpu: 50m, memory: 128Mi }
  storage: { size: 8Gi, className: "" }

bootstrap:
  # False founds no cluster, which a restore into new volumes needs.
  enabled: true
  # The first policy. Later, change it with `quorate policy set`.
  args: [--target-voters, "3"]

backup:
  enabled: false
  every: 1h
  keep: 48
  resources:
    requests: { cpu: 50m, memory: 256Mi }
  storage: { size: 16Gi, className: "" }

# Needs the Prometheus Operator.
monitoring:
  enabled: false
  # Those by which your Prometheus selects monitors and rules.
  labels: {}
  # The alerts: --set-file monitoring.rules=deploy/alerts.yml
  rules: ""
