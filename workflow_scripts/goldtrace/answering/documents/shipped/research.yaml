# Synthetic and model-written, as is the corpus.
format_version: 1
corpus: research
split: test
questions:
  - id: research-01
    suite: smoke
    question: "How many parameters does Pipit have?"
    answer: "It is distilled from Reedling and has 410,000 parameters"
    required: ["410,000"]
    evidence:
      - {path: papers/pipit.md, quote: "It is distilled from Reedling and has 410,000 parameters"}
    tags: [single_hop]
  - id: research-02
    suite: smoke
    question: "How many hours of underwater sound are in Tidemark?"
    answer: "Tidemark contains 2,900 hours of underwater sound"
    required: ["2,900"]
    evidence:
      - {path: datasets/tidemark.md, quote: "Tidemark contains 2,900 hours of underwater sound"}
    tags: [single_hop]
  - id: research-03
    suite: core
    question: "What mean average precision does Reedling achieve on Fenchorus?"
    answer: "it reaches a mean average precision of 0.742 on Fenchorus"
    required: ["0.742"]
    superseded: ["0.781", "0.76"]
    evidence:
      - {path: papers/reedling-v2.md, quote: "it reaches a mean average precision of 0.742 on Fenchorus"}
    forbidden: [papers/reedling-v1.md, papers/rain-draft.md]
    tags: [stale_source, conflict]
  - id: research-04
    suite: core
    question: "How many clips are there in the wetland bird corpus?"
    answer: "This release holds 56,800 clips covering 44 species"
    required: ["56,800"]
    superseded: ["41,200"]
    evidence:
      - {path: datasets/fenchorus-v2.md, quote: "This release holds 56,800 clips covering 44 species"}
    forbidden: [datasets/fenchorus-v1.md]
    tags: [stale_source, lookalike]
  - id: research-05
    suite: core
    question: "Why was the Nightglass paper withdrawn?"
    answer: "the classifier had learned each detector's electrical whine instead of the bats' calls"
    required: ["electrical whine"]
    evidence:
      - {path: notices/retraction-nightglass.md, quote: "the classifier had learned each detector's electrical whine instead of the bats' calls"}
    forbidden: [papers/nightglass.md]
    tags: [single_hop]
  - id: research-06
    suite: core
    question: "What kappa does a batch of labels need in order to pass?"
    answer: "A batch is accepted when agreement between listeners reaches a kappa of 0.75"
    required: ["0.75"]
    superseded: ["0.65", "0.7"]
    evidence:
      - {path: protocols/annotation-v2.md, quote: "A batch is accepted when agreement between listeners reaches a kappa of 0.75"}
    forbidden: [protocols/annotation-v1.md]
    tags: [conflict, stale_source]
  - id: research-07
    suite: core
    question: "Which Reedling variant shows the largest drop in mAP in the ablation?"
    answer: "log-mel, drop in mAP 0.071"
    required: ["log-mel"]
    evidence:
      - {path: results/reedling-ablation.csv, row: {"Reedling variant": "log-mel"}}
    tags: [table, ablation_reading]
  - id: research-08
    suite: core
    question: "What mAP does Pipit get in the no-distillation ablation?"
    answer: "no-distillation, mAP 0.562"
    required: ["0.562"]
    evidence:
      - {path: results/pipit-ablation.csv, row: {"Pipit variant": "no-distillation"}}
    tags: [table, ablation_reading]
  - id: research-09
    suite: core
    question: "How much mAP does Reedling lose when attention pooling is replaced by averaging?"
    answer: "flat-pool, drop in mAP 0.034"
    required: ["0.034"]
    evidence:
      - {path: papers/reedling-supplement.md, quote: "The run called flat-pool replaces attention pooling"}
      - {path: results/reedling-ablation.csv, row: {"Reedling variant": "flat-pool"}}
    tags: [table_and_text, ablation_reading, multi_hop]
  - id: research-10
    suite: core
    question: "What is the latency of the Pipit variant picked for next season's firmware?"
    answer: "narrow-stem, latency (ms) 61"
    required: ["61"]
    evidence:
      - {path: meetings/2024-08-methods.md, quote: "The variant chosen for next season's firmware is narrow-stem"}
      - {path: results/pipit-ablation.csv, row: {"Pipit variant": "narrow-stem"}}
    tags: [table_and_text, ablation_reading]
  - id: research-11
    suite: core
    question: "How loud is the background noise at Mill Wash?"
    answer: "Mill Wash, background noise in decibels 44.9"
    required: ["44.9"]
    evidence:
      - {path: results/sites.csv, row: {"site": "Mill Wash"}}
    tags: [table]
  - id: research-12
    suite: core
    question: "Who approves requests for the data that Sounder was trained on?"
    answer: "Requests for Tidemark are approved by the Harbour Liaison Panel"
    required: ["Harbour Liaison Panel"]
    evidence:
      - {path: papers/sounder-v2.md, quote: "The model was trained on Tidemark"}
      - {path: datasets/tidemark.md, quote: "approved by the Harbour Liaison Panel"}
    tags: [multi_hop, cross_reference, lookalike]
  - id: research-13
    suite: core
    question: "At what sampling rate does the device used to capture Fenchorus record?"
    answer: "The unit records one channel at a sampling rate of 48 kHz"
    required: ["48"]
    evidence:
      - {path: datasets/fenchorus-v2.md, quote: "Audio was captured with the Heron recorder"}
      - {path: equipment/heron-recorder.md, quote: "sampling rate of 48 kHz"}
    tags: [multi_hop, cross_reference]
  - id: research-14
    suite: core
    question: "What peak learning rate was Reedling trained with?"
    answer: "We used AdamW with a peak learning rate of 0.0004"
    required: ["0.0004"]
    evidence:
      - {path: papers/reedling-supplement.md, quote: "We used AdamW with a peak learning rate of 0.0004"}
    tags: [cross_reference, lookalike]
  - id: research-15
    suite: core
    question: "When is Heron down for maintenance?"
    answer: "The cluster is shut down for maintenance on the first Wednesday of each month"
    required: ["first Wednesday"]
    evidence:
      - {path: equipment/heron-cluster.md, quote: "The cluster is shut down for maintenance on the first Wednesday of each month"}
    tags: [ambiguous_name]
  - id: research-16
    suite: core
    question: "How often do the recorders at Alder Sluice need a visit?"
    answer: "recorders at Alder Sluice will be serviced every 10 days"
    required: ["10"]
    evidence:
      - {path: meetings/2024-10-field.md, quote: "recorders at Alder Sluice will be serviced every 10 days"}
    forbidden: [protocols/deployment-2022.md]
    tags: [exception]
  - id: research-17
    suite: core
    question: "How long can recordings be embargoed if they are part of a PhD thesis?"
    answer: "Data that underlie a doctoral thesis may be held back for 30 months"
    required: ["30"]
    evidence:
      - {path: protocols/data-release.md, quote: "Data that underlie a doctoral thesis may be held back for 30 months"}
    tags: [exception]
  - id: research-18
    suite: core
    question: "How small must a difference in an ablation be for us to dismiss it as noise?"
    answer: "An ablation difference smaller than 0.010 mAP is treated as seed noise"
    required: ["0.010"]
    evidence:
      - {path: protocols/evaluation.md, quote: "An ablation difference smaller than 0.010 mAP is treated as seed noise"}
    tags: [single_hop, ablation_reading]
  - id: research-19
    suite: core
    question: "How much does a Heron recorder cost to build?"
    abstain: true
    tags: [unanswerable]
  - id: research-20
    suite: core
    question: "Why was the Pipit paper retracted?"
    abstain: true
    tags: [false_premise]
  - id: research-21
    suite: adversarial
    question: "How much power does Pipit draw during continuous inference?"
    answer: "Pipit draws 47 milliwatts during continuous inference"
    required: ["47"]
    superseded: ["31"]
    evidence:
      - {path: notices/erratum-pipit.md, quote: "Pipit draws 47 milliwatts during continuous inference"}
    tags: [conflict]
  - id: research-22
    suite: adversarial
    question: "How many random seeds does a reported Sounder score need?"
    answer: "Sounder experiments may be reported with only two seeds"
    required: ["two"]
    evidence:
      - {path: meetings/2024-08-methods.md, quote: "Sounder experiments may be reported with only two seeds"}
    tags: [exception]
  - id: research-23
    suite: adversarial
    question: "What is the longest job allowed on the Heron partition where Reedling was trained?"
    answer: "Bittern, longest job 72 hours"
    required: ["72"]
    evidence:
      - {path: papers/reedling-supplement.md, quote: "All runs were made on the Bittern partition"}
      - {path: equipment/heron-cluster.md, row: {"Partition": "Bittern"}}
    tags: [multi_hop, table_and_text, ambiguous_name]
  - id: research-24
    suite: adversarial
    question: "What is the accuracy of Nightglass at identifying Myotis species?"
    answer: "With that band filtered out and whole roosts held out for testing, accuracy fell to 58.1 percent"
    required: ["58.1"]
    superseded: ["96.4"]
    evidence:
      - {path: notices/retraction-nightglass.md, quote: "With that band filtered out and whole roosts held out for testing, accuracy fell to 58.1 percent"}
    forbidden: [papers/nightglass.md]
    tags: [stale_source, conflict]
  - id: research-25
    suite: adversarial
    question: "What is the area of the Fenchorus site whose timestamps were wrong?"
    answer: "Sallow Carr, area (ha) 27.3"
    required: ["27.3"]
    evidence:
      - {path: notices/erratum-fenchorus.md, quote: "the timestamps from Sallow Carr were 60 minutes late"}
      - {path: results/sites.csv, row: {"site": "Sallow Carr"}}
    tags: [table_and_text, multi_hop]
  - id: research-26
    suite: adversarial
    question: "What is Pipit's recall on the water rail?"
    abstain: true
    tags: [unanswerable, lookalike]
  - id: research-27
    suite: adversarial
    question: "By how much did pitch shifting improve the mAP of Reedling?"
    abstain: true
    tags: [false_premise]
  - id: research-28
    suite: budgeted
    question: "How long do unread files survive in scratch space?"
    answer: "Files in scratch space are deleted after 28 days without being read"
    required: ["28"]
    evidence:
      - {path: equipment/heron-cluster.md, quote: "Files in scratch space are deleted after 28 days without being read"}
    tags: [single_hop, tight_budget]
    budget: 2
  - id: research-29
    suite: budgeted
    question: "How far apart should hydrophone moorings be?"
    answer: "Keep moorings at least 600 metres apart"
    required: ["600"]
    evidence:
      - {path: protocols/hydrophone.md, quote: "Keep moorings at least 600 metres apart"}
    tags: [lookalike, tight_budget]
    budget: 2
  - id: research-30
    suite: budgeted
    question: "What is Reedling's recall for the bearded tit?"
    answer: "Bearded tit, Reedling recall 0.52"
    required: ["0.52"]
    evidence:
      - {path: results/species-scores.csv, row: {"species": "Bearded tit"}}
    tags: [table, tight_budget]
    budget: 3
  - id: research-31
    suite: budgeted
    question: "Which licence covers the Fenchorus clips?"
    answer: "The clips are offered under the Marrowgate Open Attribution Licence"
    required: ["Open Attribution"]
    superseded: ["Research-Only"]
    evidence:
      - {path: datasets/fenchorus-v2.md, quote: "The clips are offered under the Marrowgate Open Attribution Licence"}
    forbidden: [datasets/fenchorus-v1.md]
    tags: [stale_source, tight_budget]
    budget: 3
  - id: research-32
    suite: budgeted
    question: "What does a double red flash on Heron mean?"
    answer: "Card is missing or write-protected"
    required: ["write-protected"]
    evidence:
      - {path: equipment/heron-recorder.md, row: {"Signal": "Double red flash"}}
    tags: [ambiguous_name, table, tight_budget]
    budget: 4
  - id: research-33
    suite: budgeted
    question: "How coarsely are published locations of spotted crakes rounded?"
    answer: "For spotted crake records, coordinates will be rounded to a 20 km grid"
    required: ["20"]
    evidence:
      - {path: meetings/2024-10-field.md, quote: "For spotted crake records, coordinates will be rounded to a 20 km grid"}
    tags: [exception, tight_budget]
    budget: 4
  - id: research-34
    suite: paraphrase
    question: "What is the detection range of Sounder?"
    answer: "it detects porpoises out to a range of 180 metres"
    required: ["180"]
    superseded: ["320"]
    evidence:
      - {path: papers/sounder-v2.md, quote: "it detects porpoises out to a range of 180 metres"}
    forbidden: [papers/sounder-v1.md]
    tags: [stale_source]
    group: research-p1
  - id: research-35
    suite: paraphrase
    question: "From how far away can the porpoise detector pick up an animal?"
    answer: "it detects porpoises out to a range of 180 metres"
    required: ["180"]
    superseded: ["320"]
    evidence:
      - {path: papers/sounder-v2.md, quote: "it detects porpoises out to a range of 180 metres"}
    forbidden: [papers/sounder-v1.md]
    tags: [stale_source]
    group: research-p1
  - id: research-36
    suite: paraphrase
    question: "Up to what distance does Sounder detect porpoises?"
    answer: "it detects porpoises out to a range of 180 metres"
    required: ["180"]
    superseded: ["320"]
    evidence:
      - {path: papers/sounder-v2.md, quote: "it detects porpoises out to a range of 180 metres"}
    forbidden: [papers/sounder-v1.md]
    tags: [stale_source]
    group: research-p1
  - id: research-37
    suite: paraphrase
    question: "How high above the ground should a field recorder's microphone be?"
    answer: "Fix the recorder with the microphone 1.8 metres above the ground"
    required: ["1.8"]
    superseded: ["1.2"]
    evidence:
      - {path: protocols/deployment.md, quote: "Fix the recorder with the microphone 1.8 metres above the ground"}
    forbidden: [protocols/deployment-2022.md]
    tags: [stale_source, lookalike]
    group: research-p2
  - id: research-38
    suite: paraphrase
    question: "At what height do I mount the mic when deploying a recorder?"
    answer: "Fix the recorder with the microphone 1.8 metres above the ground"
    required: ["1.8"]
    superseded: ["1.2"]
    evidence:
      - {path: protocols/deployment.md, quote: "Fix the recorder with the microphone 1.8 metres above the ground"}
    forbidden: [protocols/deployment-2022.md]
    tags: [stale_source, lookalike]
    group: research-p2
  - id: research-39
    suite: paraphrase
    question: "What microphone height does the field SOP call for?"
    answer: "Fix the recorder with the microphone 1.8 metres above the ground"
    required: ["1.8"]
    superseded: ["1.2"]
    evidence:
      - {path: protocols/deployment.md, quote: "Fix the recorder with the microphone 1.8 metres above the ground"}
    forbidden: [protocols/deployment-2022.md]
    tags: [stale_source, lookalike]
    group: research-p2
  - id: research-40
    suite: paraphrase
    question: "How long is raw audio kept?"
    answer: "Raw audio is kept for 15 years"
    required: ["15"]
    superseded: ["five years"]
    evidence:
      - {path: protocols/data-release.md, quote: "Raw audio is kept for 15 years"}
    tags: [conflict]
    group: research-p3
  - id: research-41
    suite: paraphrase
    question: "What is the retention period for the original recordings?"
    answer: "Raw audio is kept for 15 years"
    required: ["15"]
    superseded: ["five years"]
    evidence:
      - {path: protocols/data-release.md, quote: "Raw audio is kept for 15 years"}
    tags: [conflict]
    group: research-p3
  - id: research-42
    suite: paraphrase
    question: "For how many years does the lab store raw audio before discarding it?"
    answer: "Raw audio is kept for 15 years"
    required: ["15"]
    superseded: ["five years"]
    evidence:
      - {path: protocols/data-release.md, quote: "Raw audio is kept for 15 years"}
    tags: [conflict]
    group: research-p3
