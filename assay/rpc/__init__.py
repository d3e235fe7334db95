"""What both ends of a gRPC call agree on."""
