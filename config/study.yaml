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

  # The 274 rows that papers on localization use, with their list of functions.
  lite:
    prepare: [benchmarks/function_tasks.py, "{data}/swebench/lite.jsonl", "{data}/swebench/lite_274_functions.jsonl"]
    config:
      repos: # forks that hold every base commit, and are far smaller
        - {name: django/django, location: charettes/django}
        - {name: matplotlib/matplotlib, location: jklymak/matplotlib}
        - {name: scikit-learn/scikit-learn, location: thomasjpfan/scikit-learn}
      tasks: ["{out}/lite.jsonl"]
      mine: {per_kind: 0}
      arms: [bm25, hybrid, learned_nohistory, learned]

  # semble's benchmark, less the repositories whose names begin with a to e, on which `search` was tuned.
  everyday:
    prepare: [benchmarks/semble_tasks.py, pmbaumgartner/semble@49bd6e216d7f35f45c4626de35763b3c6f7c9c3f]
    finish: benchmarks/semble_scores.py
    config:
      repos:
        - {name: fastapi, location: fastapi/fastapi@c3c9dd6b1a08bcda766e7b43eafe72c4c5e9e193, paths: {include: [/fastapi]}}
        - {name: flask, location: pallets/flask@258d68b6ff5e2244386540f48b48bab90d6ab827, paths: {include: [/src/flask]}}
        - {name: fmtlib, location: fmtlib/fmt@382609a920d2c43c00f2951233bc0d578a783982, paths: {include: [/include/fmt]}}
        - {name: gin, location: gin-gonic/gin@d3ffc9985281dcf4d3bef604cce4e662b1a327a6}
        - {name: gson, location: google/gson@f4d371d29c04066dbe7fdb31f642831f9c7f40cd, paths: {include: [/gson]}}
        - {name: kotlinx-coroutines, location: Kotlin/kotlinx.coroutines@643c1aa554139a82f60724a59e79b801f303fdfe, paths: {include: [/kotlinx-coroutines-core/common/src]}}
        - {name: ktor, location: ktorio/ktor@5913745a96101e8c78e47565e52d2baa8414441f, paths: {include: [/ktor-client/ktor-client-core/common/src]}}
        - {name: laravel-framework, location: laravel/framework@0dcc8d2ba7f41bc8376a08e9ccd5d7b83e6a6d90, paths: {include: [/src/Illuminate]}}
        - {name: lazy.nvim, location: folke/lazy.nvim@306a05526ada86a7b30af95c5cc81ffba93fef97, paths: {include: [/lua/lazy]}}
        - {name: libuv, location: libuv/libuv@40178b916e5937ed43c557aa051bdb3f86f6ca93, paths: {include: [/src]}}
        - {name: messagepack-csharp, location: MessagePack-CSharp/MessagePack-CSharp@84db9f79e3ecc5f4e8b7c7f77cd15d7745f5f2a7, paths: {include: [/src/MessagePack]}}
        - {name: mini.nvim, location: nvim-mini/mini.nvim@29447d7b0e1fc9bc9d0384953e63be3fae816736, paths: {include: [/lua/mini]}}
        - {name: model2vec, location: MinishLab/model2vec@b3012ee04e41c634383a5d735cb3c7c51e806a18, paths: {include: [/model2vec]}}
        - {name: monolog, location: Seldaek/monolog@68b974809baff3f071893de61447212e9e688ee7, paths: {include: [/src/Monolog]}}
        - {name: newtonsoft-json, location: JamesNK/Newtonsoft.Json@4f73e74372445108d2c1bda37b36e6f5e43402e0, paths: {include: [/Src/Newtonsoft.Json]}}
        - {name: nvm, location: nvm-sh/nvm@d200a215594bdda07e130117c9d392fff29cba84}
        - {name: pandoc, location: jgm/pandoc@d9838eba11ae18216f52e233dbbca735f0f97ccb, paths: {include: [/src/Text/Pandoc]}}
        - {name: phoenix, location: phoenixframework/phoenix@c88da921ef8009e0aca8643d5334585cd35d5573, paths: {include: [/lib]}}
        - {name: plug, location: elixir-plug/plug@47649aa7bb910f481b66cc3e98c14b2c3b761c3c, paths: {include: [/lib/plug]}}
        - {name: pydantic, location: pydantic/pydantic@82c15f0ba8a9f8d8d6ba595df73ad20e2ee2eccf, paths: {include: [/pydantic]}}
        - {name: rack, location: rack/rack@ca8a404704ed043797c4f9d482c97d722c0dc719, paths: {include: [/lib/rack]}}
        - {name: rails, location: rails/rails@75f9e28379ac7418b82fa950cfa81f6147275308, paths: {include: [/railties/lib/rails]}}
        - {name: redux, location: reduxjs/redux@aaa04ae8402ba2caba55a9c75bfa8d3df6c78f8c, paths: {include: [/src]}}
        - {name: requests, location: psf/requests@ef439eb779c1eba7cbdeeeb302b11e1e061b4b7d, paths: {include: [/src/requests]}}
        - {name: serde, location: serde-rs/serde@fa7da4a93567ed347ad0735c28e439fca688ef26}
        - {name: sinatra, location: sinatra/sinatra@f891dd2b6f4911e356600efe6c3b82af97d262c6, paths: {include: [/lib]}}
        - {name: starlette, location: Kludex/starlette@1894d0d89badf43bc8bfe03ed221a8b2e100b2ab, paths: {include: [/starlette]}}
        - {name: telescope.nvim, location: nvim-telescope/telescope.nvim@471eebb1037899fd942cc0f52c012f8773505da1, paths: {include: [/lua/telescope]}}
        - {name: tokio, location: tokio-rs/tokio@5db10f538b683fe88d699dfd11be31d193db011c, paths: {include: [/tokio/src]}}
        - {name: trpc, location: trpc/trpc@c188dab0822caf3615199e4ac95147bc7560d26f, paths: {include: [/packages/server/src]}}
        - {name: vapor, location: vapor/vapor@cfd8f434843ac7850e2d97f46c1aa5ddb906cf1c, paths: {include: [/Sources/Vapor]}}
        - {name: vitest, location: vitest-dev/vitest@596f73986abe2161a9a06f0ca03df68e82690b21, paths: {include: [/packages/vitest/src]}}
        - {name: xmonad, location: xmonad/xmonad@59107a6c6f30d82d74449795a5c9149503f176ac, paths: {include: [/src/XMonad]}}
        - {name: zig-clap, location: Hejsil/zig-clap@fc1e5cc3f6d9d3001112385ee6256d694e959d2f}
        - {name: zls, location: zigtools/zls@295cedd8ddd040c77e6666ddab6ef6da8c0beffa, paths: {include: [/src]}}
        - {name: zod, location: colinhacks/zod@c7805073fef5b6b8857307c3d4b3597a70613bc2, paths: {include: [/packages/zod/src]}}
      tasks: ["{out}/everyday.jsonl"]
      mine: {per_kind: 0}
      run: {depth: 10}
      compare: {primary_metric: ndcg@10}
      arms: [bm25, search]

  # Real sessions with Claude Code and Gemini CLI. `goldtrace sessions` was developed on the ids below 80.
  sessions:
    prepare: [benchmarks/session_tasks.py, 394f81fab87f71aa8938d91ff7a067c524ff344b, "80"]
    finish: benchmarks/session_edits.py
    config:
      repos: [entireio/cli@f446dcfc09fda981a5c373a5f47c54363761fa6e]
      tasks: ["{out}/episodes/tasks.jsonl"]
      mine: {per_kind: 0}
      arms:
        bm25:
        learned:
        search:
        agent: {ranker: sessions, episodes: "{out}/episodes"}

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

  # Real questions on 14 guides of AWS. Those about two of them are for tuning, and are left out.
  aws:
    prepare: benchmarks/aws_questions.py
    config:
      repos: [siagholami/aws-documentation@2d06ee9011f3192b2ff38c09f04e01f1ea9e0191]
      questions: {suites: ["{out}/aws_set/aws.csv"], corpus: "{out}/aws_set/aws-guides", budgets: [], ablate: false}
      arms:
        static_topk:
        decompose:
        iterative:
        graph_navigator:
        verify_then_answer:
        static_topk_models: {ranker: static_topk, models: true}
        verify_then_answer_models: {ranker: verify_then_answer, models: true}
