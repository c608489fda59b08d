# yaml-language-server: $schema=schema.json
#
# The embedded default: what runs when no repository, task file or suite is named. It needs no network.
# docs/configuration.md lists every key.
repos:
  - builtin:sample # a small, synthetic history in five languages
  - location: builtin:self # this project's own history, when the checkout has all of it
    skip_commits_touching: ["/workflow_scripts/goldtrace/**/sample/*.yaml", "/workflow_scripts/goldtrace/**/documents/shipped/"]

arms:
  - bm25
  - bm25_okapi
  - lexical
  - grep
  - repomap
  - hybrid
  - learned
  - learned_nohistory
  - rrf
  - grep_agent
  - search_agent
  # These answer the shipped questions on documents.
  - static_topk
  - decompose
  - iterative
  - graph_navigator
  - verify_then_answer
