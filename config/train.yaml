# yaml-language-server: $schema=schema.json
#
# The first round of the models that ship in the package.
# docs/rankers.md says how to get the two task files.
#
#   snakemake --cores N --configfile config/train.yaml -- train
repos:
  - Textualize/rich@42899d8a0a96b121a514516f4be9db44ff7aeaf3
  - aio-libs/aiohttp@495e778360d1924da63e16dba0f0d76baf56a56a
  - go-chi/chi@735ae2b87f8c733d616e809ae86e0985c1bc3350
  - helm/helm@e9b85e4de16ad45805843fb121748018cf89094b
  - hyperium/hyper@8fcaf1a62787b824fdd7b95a3e7c9ea81acd3449
  - rust-lang/cargo@af373f761aa4e42b093c2e453078fd73c8ce54dd
  - honojs/hono@28a9c128912de19f3fb28b00ae289c9b93f6f392
  - sveltejs/kit@aa810a04146b98b77592f7b384347140d29ff599
  - jhy/jsoup@46b620860af930eedc193a705eaf7cea5aec89a6
  - netty/netty@0bb88a3e061f77355627e7fd7fc170ffdada7578
  - libuv/libuv@6179e7af87413396d5853a1c3722c8b5749336c8
  - gabime/spdlog@62302019babd8fdf63c1c6dc4c9faa48d441a7f0
  - zeromicro/go-zero@11f21098ddd95a58f801920fea4f0543d4d01586
  - grpc/grpc-go@4793ad0474669eafbd5346c8a3d098fdfa542498
  - tokio-rs/tracing@f40ccdaa03cf114c7ee1ef14949207626bf6be57
  - BurntSushi/ripgrep@3fce3b5bb0236da2df6d99672afb8a719642eca7
  - sharkdp/bat@2ba8db9c14e5794572f5ea338c2b90404c9769cb
  - iamkun/dayjs@0f6c19e3b63bcc3ff74917cb3a60125020c75648
  - huggingface/trl@f2cd57710ae345ea6428ae95363267fcf38a3dc8
  - DS4SD/docling@7df157204b7027090b66104f6e987f08fa77c431
  - sqlfluff/sqlfluff@e8e8c5d24dee8371acb94177fd8a7a86a783151c
  - modin-project/modin@7ca200b08597ed6ecfd2db2d08bd322f83c2cec1

tasks: [results/traces.jsonl, results/issues_for_tuning.jsonl]
mine:
  per_kind: 80

arms: [bm25]
train:
  split: all
  start: nothing
  trees: 300
  models:
    learned: []
    learned_nohistory: [history]
out: results/train
