# Three kinds of external arm. From this folder: goldtrace run REPO --config outside.yaml
# It needs ripgrep, and `pip install bm25s`.
arms:
  bm25:
  learned_nohistory:
  ripgrep:
    command: [rg, --line-number, --ignore-case, --fixed-strings, "--regexp={words}"]
    order: matches
    version: [rg, --version]
  bm25s:
    python: bm25s_arm.py:Bm25s
    options: {b: 0.75}
  served:
    mcp: [goldtrace, mcp, --no-ignore]
    version: [goldtrace, --version]
    env: {GOLDTRACE_CACHE: "{state}"}
    status: {tool: status, size: files}
    ready: {stable_polls: 1, sample: 0}
    arguments: {query: "{title}", body: "{body}", diff: "{diff}", given: "{given}", want: "{want}", limit: "{limit}"}
