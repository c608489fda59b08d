# yaml-language-server: $schema=schema.json
#
# trace2code tasks from two public repositories, pinned: the run that docs/results.md reports.
# It runs their tests, so it needs bubblewrap, Go, and a Python environment for rich in results/rich-env.
repos:
  - location: Textualize/rich@42899d8a0a96b121a514516f4be9db44ff7aeaf3
    reproduce:
      toolchains: [results/rich-env]
      timeout_s: 30  # some of its bugs are endless loops
  - location: go-chi/chi@735ae2b87f8c733d616e809ae86e0985c1bc3350
    reproduce:
      environment: {CGO_ENABLED: "0"}  # so that no C compiler is needed

mine:
  kinds: [trace2code]
  per_kind: 25

arms: [bm25, lexical, grep, repomap, rrf]
out: results/traces
