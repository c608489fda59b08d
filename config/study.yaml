# The runs behind the figures of the docs. docs/results.md says what it needs and how long it takes.
#
#   snakemake --cores N --configfile config/study.yaml

data: ../shared/data # the public task files

study:
  # Seven repositories in seven languages. No shipped model or policy was fitted on them.
  mined:
    config:
      <<: &unseen
        repos:
          - &sinatra sinatra/sinatra@cb22afd7902b566b6eaba6c4ea89739494a65d12
          - &serilog serilog/serilog@60935b4d7abad71cf6157b45a10f5c3c65ead527
          - &httpx encode/httpx@ae1b9f66238f75ced3ced5e4485408435de10768
          - &gson google/gson@9835b6f90192f79cdf5300c528fc6212455fb6c1
          - &axum tokio-rs/axum@3d78036dcac289d6c1d54934708acb6a5bd73686
          - fastify/fastify@83e69762aff047940b376fc2a266d143499ef727
          - nats-io/nats.go@850f889cf3d63bfd1a549ab9af59f0145146fb41
        mine: {per_kind: 25}
      arms:
        bm25:
        bm25_okapi:
        lexical:
        grep:
        repomap:
        rrf: {of: [bm25, lexical, grep, repomap]}
        hybrid:
        learned_nohistory:
        learned:

  # The first five of the seven, with few tasks, since these tools take a second or more for each.
  # `make search-tools` installs all but ripgrep. semble's model is a stand-in; see docs/results.md.
  outside:
    config:
      repos: [*sinatra, *serilog, *httpx, *gson, *axum]
      mine: {per_kind: 6}
      arms: [bm25, lexical, hybrid, learned, ripgrep, probe, codebase-index, aider-repomap, semble-stand-in]

  agents:
    config:
      <<: *unseen
      arms:
        bm25:
        learned:
        grep_agent:
        search_agent:
        search_agent.bm25: {varies: search_agent, search: bm25}
        # What grep_agent must at least match: reading the grep arm's files in order, whole or cut.
        grep_agent.in_order: &in_order
          {varies: grep_agent, max_turns: 0, seed: ranker, seed_from: grep, seed_files: 30, seed_file_tokens: 32000}
        grep_agent.in_order_cut: {<<: *in_order, seed_file_tokens: 2000}
      sweeps:
        grep_agent: {seed: [random, ranker, oracle]}

  switches:
    config:
      <<: *unseen
      arms:
        hybrid: {preset: scores}
        hybrid_ranks: {ranker: hybrid, preset: ranks}
        lexical:
      ablations:
        # Less the switches for what mined tasks lack: misspelt names, named files and generated gold.
        hybrid:
          [symbols, text, paths, fuse_scores, file_agreement, exact_symbols, title, diff_in_text_only, file_text,
           file_tf_idf, stems, synonyms, lower_documentation, lower_unwanted, deduplicate, mmr]
      compare: {baseline: hybrid}

  strata:
    prepare: benchmarks/query_strata.py
    config:
      <<: *unseen
      tasks: ["{out}/strata.jsonl"]
      mine: {per_kind: 0}
      arms: {hybrid: {preset: scores}, lexical: {}, bm25: {}}
      ablations:
        hybrid: [symbols, exact_symbols, typos, acronyms, lower_documentation, lower_unwanted]
      compare: {baseline: hybrid}

  # Small models, each without some signals, from five of the shipped models' training repositories.
  models:
    trains: true
    config:
      repos:
        - Textualize/rich@42899d8a0a96b121a514516f4be9db44ff7aeaf3
        - go-chi/chi@735ae2b87f8c733d616e809ae86e0985c1bc3350
        - hyperium/hyper@8fcaf1a62787b824fdd7b95a3e7c9ea81acd3449
        - honojs/hono@28a9c128912de19f3fb28b00ae289c9b93f6f392
        - jhy/jsoup@46b620860af930eedc193a705eaf7cea5aec89a6
      arms: [bm25]
      train:
        split: all
        start: nothing
        trees: 200
        models:
          whole: []
          no_given: [given]
          no_history: [history]
          no_lexical: [lexical]
          no_symbol: [symbol]
          no_path: [path]
          no_graph: [graph]
          no_tests: [tests]
          no_trace: [trace]
          no_structure: [symbol, path, graph, tests, trace]

  signals:
    needs: [models]
    config:
      <<: *unseen
      arms:
        learned: {model: "{out}/models/models/whole.npz"}
      sweeps:
        learned:
          model:
            no_given: "{out}/models/models/no_given.npz"
            no_history: "{out}/models/models/no_history.npz"
            no_lexical: "{out}/models/models/no_lexical.npz"
            no_symbol: "{out}/models/models/no_symbol.npz"
            no_path: "{out}/models/models/no_path.npz"
            no_graph: "{out}/models/models/no_graph.npz"
            no_tests: "{out}/models/models/no_tests.npz"
            no_trace: "{out}/models/models/no_trace.npz"
            no_structure: "{out}/models/models/no_structure.npz"

  # The same fixes, asked by the real issue and by the change's title. Nothing was tuned on these repositories.
  # They are the smallest of nine that were set aside, taken until they gave 100 fixes.
  agreement:
    needs: [models]
    prepare: [benchmarks/agreement_tasks.py, "{data}/issues_for_tuning.jsonl"]
    finish: benchmarks/agreement.py
    config:
      repos:
        - anuraghazra/github-readme-stats@5df91f9bfa89c356a55cbb3c2bbc164fdbf94a86
        - sharkdp/fd@ee20f426ddf338ac7ead5c5f00ea49258005caaf
        - iamkun/dayjs@0f6c19e3b63bcc3ff74917cb3a60125020c75648
        - jqlang/jq@579e6f76cffd7643ba4002a2c3618a5ea710589a
        - tokio-rs/tracing@f40ccdaa03cf114c7ee1ef14949207626bf6be57
        - BurntSushi/ripgrep@3fce3b5bb0236da2df6d99672afb8a719642eca7
        - fmtlib/fmt@60ccad511fd680cb91d8b60a315759f71c67bef9
      tasks: ["{out}/agreement.jsonl"]
      mine: {per_kind: 0}
      score: {roles: wanted}
      arms:
        bm25:
        lexical:
        grep:
        repomap:
        hybrid:
        # The shipped model was trained on such issues. This one has seen none.
        learned_small: {ranker: learned, model: "{out}/models/models/whole.npz"}
        ripgrep: # but no probe, which takes a quarter of a minute or more for a query on fmt
        codebase-index:
        aider-repomap:
        semble-stand-in:

  # One repository of the seven, so that a CPU is enough.
  # In float32, since int8 rounds differently on each kind of processor.
  dense:
    config:
      repos: [*httpx]
      mine: {per_kind: 40}
      arms:
        bm25:
        learned:
        dense: {dtype: float32, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
        rerank: {of: bm25, dtype: float32, revision: 233902d25c440f23af6f7d6e94d2946bac0bee0a}
        bm25+dense: {ranker: rrf, of: [bm25, dense]}
        bm25+rerank: {ranker: rrf, of: [bm25, rerank]}

  arb:
    config: &arb
      tasks: ["{data}/arb/test.jsonl"]
      arms: [bm25, lexical, repomap, hybrid, learned_nohistory, learned]

  # As the benchmark's own evaluator ranks: with the given files.
  arb_kept:
    config: {<<: *arb, run: {given: keep}}

  lite:
    config:
      <<: *arb
      tasks: ["{data}/swebench/lite.jsonl"]
      tasks_of:
        - sympy/sympy
        - pytest-dev/pytest
        - sphinx-doc/sphinx
        - pylint-dev/pylint
        - psf/requests
        - pydata/xarray
        - pallets/flask

  # The rows for which the figures of Agent Retrieval Bench's own baselines are known.
  baselines:
    config: &baselines
      tasks: ["{data}/arb/dev.jsonl", "{data}/arb/test.jsonl"]
      tasks_of: [gin-gonic/gin, pallets/click, caddyserver/caddy, clap-rs/clap, pytest-dev/pytest]
      arms: [bm25, lexical, repomap]

  baselines_kept:
    config: {<<: *baselines, run: {given: keep}}

  abstention:
    prepare: [benchmarks/natural_abstention.py, "{data}/arb/no_gold.jsonl", "{data}/swebench/lite.jsonl"]
    config:
      tasks: ["{out}/abstention.jsonl"]
      arms: [bm25, repomap, learned]

  documents:
    config:
      questions: {suites: [all]}
