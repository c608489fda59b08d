# yaml-language-server: $schema=schema.json
#
# The run on which benchmarks/dense_cpu.py holds int8 against float32: docs/results.md.
repos:
  - go-chi/chi@735ae2b87f8c733d616e809ae86e0985c1bc3350

mine: {per_kind: 120}

arms: [bm25, dense]
