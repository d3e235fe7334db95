# TLS for gRPC and the web page, on top of compose.yaml. See docs/reference/deploying.md.
services:
  analytics:
    environment:
      ASSAY_GRPC_TLS_CERT: /etc/tls/tls.crt
      ASSAY_GRPC_TLS_KEY: /etc/tls/tls.key
    ports: !override ["${ASSAY_PUBLISH:-127.0.0.1}:50051:50051", "${ASSAY_PUBLISH:-127.0.0.1}:8470:8470"]
    volumes: ["./tls:/etc/tls:ro"]
