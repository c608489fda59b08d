# yaml-language-server: $schema=schema.json
#
# The second round of the models that ship in the package: more trees for files, and those for functions.
# docs/rankers.md says what the task file holds, which models to start from, and where the new ones go.
#
#   snakemake --cores N --configfile config/train_further.yaml -- train
repos:
  - allenai/allennlp@458c4c2baa85798d50b435bed31c7a00e18531d5
  - apache/mxnet@7b281b47df1a05550086fcd0c624e94c53a25510
  - astral-sh/uv@030d47765318f7b142402685e3fd51103473acd1
  - autogluon/autogluon@28f5df3a9366b2224bebd7f4a3a81307662378eb
  - aws/sagemaker-python-sdk@7f9ab2b5c14ba78fce8e65df00dfec793b77c8ac
  - awslabs/gluonts@13dd13a75264557977b282ac65a0eb87a8f5fa58
  - bentoml/BentoML@a3dcce5253f085ba9bf5fece51f0c4fc3e10c9b0
  - bpmn-io/bpmn-js@460125a6038e980cce05962a80721fbf75bbdcb4
  - chartjs/Chart.js@201ddffa1d0d0bf61a4372ff1386dbcffd606850
  - deepforge-dev/deepforge@ec23bbc9c007547265c5ef7e55188568197e3d33
  - deepset-ai/FARM@f1c02ee99d090ce7e986d0fe1c4598af592287f9
  - deepset-ai/haystack@46307d157153147b5743d5840109f29f9a30caea
  - dmlc/dgl@9d90faf0b9ce7b312f05e3ddcc505e39242b74d2
  - dmlc/gluon-nlp@0484e6494edf0a40c7bac220b5a10d8245324750
  - Drakkar-Software/OctoBot@f3fb786fc7ed9190dd42f2dc8930e7ac91dc8340
  - facebookresearch/fairseq@de977736f91d23c53e6a60c45822973a615daa15
  - fepegar/torchio@c9ed60a5e8ae77eef5e8f06a55edba58de4875c5
  - horovod/horovod@a9b17f74adf0747a2bbaee13638cd7679af7c34a
  - keras-team/autokeras@07f47c682d468f6477bcf2dcfddbb8b582c2ccda
  - Lightning-AI/pytorch-lightning@4e6a871710055bb64f9eb0fa2e2efd19de064389
  - ludwig-ai/ludwig@ab9e7a569730f17e0d168585fe3064c3264efe8d
  - markedjs/marked@ffcca4128a98557e1202323146361e11e851537d
  - microsoft/nni@bf8be1e705cdc0c153d6f38d1a83bd3fe55d7a1e
  - openlayers/openlayers@78a22e75102a452ed15aadaf194ad931e93a0205
  - OpenNMT/OpenNMT-tf@f28e56f6d10235250545ec7f6f802ba2f6b8f57b
  - photoprism/photoprism@b433c630edb6a3077d129a36a4fd580f90031bd7
  - Project-MONAI/MONAI@012cf625723d796e451d1b01059c3b477a5feaa4
  - pyro-ppl/pyro@68aad8c8e94dadecf522e3836550b6f5812be852
  - pytorch/ignite@cc098a487b16e925edf58dcc2e20d59001c33a82
  - pytorchbearer/torchbearer@1ee52cea20c78dee19efccb82438eb1b72d62ddc
  - rlworkgroup/garage@a5cc9f17be705d47c9bb9761b0efafdd2d1ebb94
  - SciSharp/TensorFlow.NET@14c26e7e070e038768410320e515c8de3f3d9d07
  - sql-machine-learning/sqlflow@dbefee47f00e032078e3a60ae9d803aae54b417e
  - Tencent/ncnn@2785398ecaeb598106f4e918012128897195e727
  - tensorflow/addons@09befb1ae1d202429f7a0b1cd2d14e349b0107cb
  - tensorpack/tensorpack@7e7e577fe301302632d0232967c39f26d2908849
  - ultralytics/yolov5@86f4247515dfb4cccd413c236ff26b31d8e066b4

tasks: [results/fixed_issues.jsonl]
mine:
  per_kind: 15

arms: [bm25]
train:
  split: all
  start: shipped
  trees: 100
  models:
    learned: []
    learned_nohistory: [history]
out: results/train_further
