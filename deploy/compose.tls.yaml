# TLS for gRPC and the web page, on top of compose.yaml.
#
# Put tls.crt and tls.key in deploy/tls/, readable by user 10001. Then, with a Compose that knows !override:
#   printf 'COMPOSE_FILE=compose.yaml:compose.tls.yaml\nASSAY_PUBLISH=0.0.0.0\n' >> .env
#   docker compose up -d --wait
# After renewing the certificate, run `docker compose restart analytics`.
services:
  analytics:
    environment:
      ASSAY_GRPC_TLS_CERT: /etc/tls/tls.crt
      ASSAY_GRPC_TLS_KEY: /etc/tls/tls.key
    ports: !override ["${ASSAY_PUBLISH:-127.0.0.1}:50051:50051", "${ASSAY_PUBLISH:-127.0.0.1}:8470:8470"]
    volumes: ["./tls:/etc/tls:ro"]
