entities:
  - name: Reedling
    kind: model
    aliases: [large bird detector, teacher model]
    documents: [papers/reedling-v2.md, papers/reedling-supplement.md, results/reedling-ablation.csv, results/species-scores.csv]
    relations: {trained_on: Fenchorus, runs_on: Heron cluster, built_by: Detection Group}
  - name: Pipit
    kind: model
    aliases: [edge model, on-device detector]
    documents: [papers/pipit.md, notices/erratum-pipit.md, results/pipit-ablation.csv]
    relations: {distilled_from: Reedling, runs_on: Heron recorder}
  - name: Nightglass
    kind: model
    aliases: [Myotis classifier]
    documents: [papers/nightglass.md, notices/retraction-nightglass.md]
    relations: {trained_on: Duskwing}
  - name: Sounder
    kind: model
    aliases: [porpoise detector]
    documents: [papers/sounder-v2.md]
    relations: {trained_on: Tidemark, built_by: Marine Group}
  - name: Fenchorus
    kind: dataset
    aliases: [FC2, wetland bird corpus]
    documents: [datasets/fenchorus-v2.md, notices/erratum-fenchorus.md, results/sites.csv]
    relations: {recorded_with: Heron recorder, labelled_under: Annotation protocol}
  - name: Duskwing
    kind: dataset
    aliases: [bat corpus]
    documents: [datasets/duskwing.md]
  - name: Tidemark
    kind: dataset
    aliases: [strait archive]
    documents: [datasets/tidemark.md]
    relations: {collected_under: Hydrophone deployment}
  - name: Heron recorder
    kind: instrument
    aliases: [Heron, ARU, field logger]
    documents: [equipment/heron-recorder.md]
    relations: {deployed_under: Field recorder deployment}
  - name: Heron cluster
    kind: facility
    aliases: [Heron, HPC]
    documents: [equipment/heron-cluster.md]
  - name: Annotation protocol
    kind: protocol
    aliases: [labelling SOP]
    documents: [protocols/annotation-v2.md]
  - name: Field recorder deployment
    kind: protocol
    aliases: [field SOP]
    documents: [protocols/deployment.md, meetings/2024-10-field.md]
  - name: Hydrophone deployment
    kind: protocol
    aliases: [mooring SOP]
    documents: [protocols/hydrophone.md]
  - name: Evaluation protocol
    kind: protocol
    aliases: [scoring rules]
    documents: [protocols/evaluation.md, meetings/2024-08-methods.md]
  - name: Data release
    kind: protocol
    aliases: [embargo policy]
    documents: [protocols/data-release.md]
  - name: Detection Group
    kind: team
    aliases: [bird team]
    documents: [meetings/2024-08-methods.md]
    relations: {follows: Evaluation protocol}
  - name: Marine Group
    kind: team
    aliases: [porpoise team]
    documents: [meetings/2024-08-methods.md]
    relations: {follows: [Evaluation protocol, Hydrophone deployment]}
