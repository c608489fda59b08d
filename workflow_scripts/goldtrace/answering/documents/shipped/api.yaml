# Synthetic and model-written, as is the corpus.
format_version: 1
corpus: api
split: dev
questions:
  - id: api-01
    suite: smoke
    question: "How long does Tarnpost keep request logs?"
    answer: "We keep request logs for 13 days"
    required: ["13"]
    evidence:
      - {path: support/errors.md, quote: "We keep request logs for 13 days"}
    tags: [single_hop]
  - id: api-02
    suite: smoke
    question: "What caused the webhook delay in March 2025?"
    answer: "The delay was caused by an expired certificate on the queue broker"
    required: ["certificate"]
    evidence:
      - {path: support/incident-2025-03.md, quote: "The delay was caused by an expired certificate on the queue broker"}
    tags: [single_hop]
  - id: api-03
    suite: core
    question: "How long can I use a production access token before it expires?"
    answer: "An access token is valid for 45 minutes"
    required: ["45"]
    superseded: ["12 hours"]
    evidence:
      - {path: guides/authentication.md, quote: "An access token is valid for 45 minutes"}
    forbidden: [legacy/authentication-v2.md]
    tags: [stale_source, lookalike]
  - id: api-04
    suite: core
    question: "Which algorithm were callbacks signed with in the old v2 API?"
    answer: "Callbacks in v2 are signed with HMAC-SHA1"
    required: ["SHA1"]
    evidence:
      - {path: legacy/webhooks-v2.md, quote: "Callbacks in v2 are signed with HMAC-SHA1"}
    forbidden: [webhooks/signatures.md]
    tags: [single_hop, lookalike]
  - id: api-05
    suite: core
    question: "How much clock skew should I tolerate when verifying a webhook?"
    answer: "Reject any event whose timestamp is more than 240 seconds away from your own clock"
    required: ["240"]
    superseded: ["600"]
    evidence:
      - {path: webhooks/signatures.md, quote: "Reject any event whose timestamp is more than 240 seconds away from your own clock"}
    forbidden: [support/forum-tips.md]
    tags: [conflict]
  - id: api-06
    suite: core
    question: "What does error TP-4227 mean?"
    answer: "Tariff code missing"
    required: ["Tariff code"]
    evidence:
      - {path: tables/errors.csv, row: {"code": "TP-4227"}}
    tags: [table]
  - id: api-07
    suite: core
    question: "What is the base price of Petrel Chilled?"
    answer: "base price EUR: 19.25"
    required: ["19.25"]
    evidence:
      - {path: tables/services.csv, row: {"service": "Petrel Chilled"}}
    tags: [table]
  - id: api-08
    suite: core
    question: "What is the oldest Python version that the official SDK runs on?"
    answer: "Avocet, minimum runtime 3.10"
    required: ["3.10"]
    evidence:
      - {path: sdks/libraries.md, quote: "Avocet is the Python library"}
      - {path: sdks/libraries.md, row: {"package": "Avocet"}}
    tags: [table_and_text, multi_hop]
  - id: api-09
    suite: core
    question: "How heavy may a parcel be if I create a shipment without choosing a service?"
    answer: "Heron Standard, maximum weight 31.5 kg"
    required: ["31.5"]
    evidence:
      - {path: endpoints/shipments.md, quote: "If you name no service, we use Heron Standard"}
      - {path: tables/services.csv, row: {"service": "Heron Standard"}}
    tags: [table_and_text, cross_reference]
  - id: api-10
    suite: core
    question: "We are getting TP-5044. What should our integration do?"
    answer: "Switch to another carrier service or queue the work for 20 minutes"
    required: ["20"]
    evidence:
      - {path: tables/errors.csv, row: {"code": "TP-5044"}}
      - {path: support/errors.md, quote: "Switch to another carrier service"}
    tags: [table_and_text, multi_hop]
  - id: api-11
    suite: core
    question: "Who has to sign off the change to how volumetric weight is rounded?"
    answer: "They need sign-off from the Compatibility Council"
    required: ["Compatibility Council"]
    evidence:
      - {path: releases/3.5.md, quote: "Volumetric weight is now rounded up"}
      - {path: tables/changes.csv, row: {"change": "CH-351"}}
      - {path: releases/review.md, quote: "sign-off from the Compatibility Council"}
    tags: [release_risk, multi_hop, table_and_text]
  - id: api-12
    suite: core
    question: "How risky was the switch to strict address validation judged to be?"
    answer: "CH-343, risk grade amber"
    required: ["amber"]
    evidence:
      - {path: releases/3.4.md, quote: "Address validation is now strict by default"}
      - {path: tables/changes.csv, row: {"change": "CH-343"}}
    tags: [release_risk, cross_reference, table_and_text]
  - id: api-13
    suite: core
    question: "Which change in release 3.5 affects the most accounts?"
    answer: "CH-352, accounts affected 3940"
    required: ["CH-352"]
    evidence:
      - {path: tables/changes.csv, row: {"change": "CH-352"}}
    tags: [release_risk, table]
  - id: api-14
    suite: core
    question: "How long do I have to void a Bittern Freight label?"
    answer: "a Bittern Freight label can be voided only within 2 hours of purchase"
    required: ["2 hours"]
    evidence:
      - {path: endpoints/pickups.md, quote: "a Bittern Freight label can be voided only within 2 hours of purchase"}
    forbidden: [legacy/labels-v2.md]
    tags: [exception, cross_reference]
  - id: api-15
    suite: core
    question: "We are on the Sovereign plan. When do we lose the v2 API?"
    answer: "they keep v2 access until 31 March 2027"
    required: ["31 March 2027"]
    evidence:
      - {path: guides/versioning.md, quote: "they keep v2 access until 31 March 2027"}
    tags: [exception]
  - id: api-16
    suite: core
    question: "How long does Relay keep events when my machine is offline?"
    answer: "Relay holds undelivered events for 25 minutes while your laptop is disconnected"
    required: ["25"]
    evidence:
      - {path: sdks/relay.md, quote: "Relay holds undelivered events for 25 minutes while your laptop is disconnected"}
    forbidden: [endpoints/relay.md]
    tags: [ambiguous_name]
  - id: api-17
    suite: core
    question: "What does the manifest of a bulk export contain?"
    answer: "an index file that lists every part with its row count and a SHA-256 checksum"
    required: ["row count", "checksum"]
    evidence:
      - {path: endpoints/exports.md, quote: "an index file that lists every part with its row count and a SHA-256 checksum"}
    forbidden: [endpoints/labels.md, legacy/labels-v2.md]
    tags: [ambiguous_name]
  - id: api-18
    suite: core
    question: "What uptime percentage does Tarnpost guarantee on the Enterprise plan?"
    abstain: true
    tags: [unanswerable]
  - id: api-19
    suite: core
    question: "Which IP addresses are webhooks sent from?"
    abstain: true
    tags: [unanswerable]
  - id: api-20
    suite: core
    question: "Why did release 3.5 remove ZPL labels?"
    abstain: true
    tags: [false_premise]
  - id: api-21
    suite: adversarial
    question: "How quickly must my webhook endpoint answer before the delivery counts as failed?"
    answer: "Your endpoint must answer with a 2xx status within 8 seconds"
    required: ["8 seconds"]
    superseded: ["20 seconds", "3 seconds"]
    evidence:
      - {path: webhooks/delivery.md, quote: "Your endpoint must answer with a 2xx status within 8 seconds"}
    forbidden: [legacy/webhooks-v2.md, releases/3.6-proposal.md]
    tags: [conflict, stale_source]
  - id: api-22
    suite: adversarial
    question: "How long is a dedupe key remembered when I book a driver to collect parcels?"
    answer: "idempotency keys on pickup bookings are kept for 10 days"
    required: ["10 days"]
    evidence:
      - {path: endpoints/pickups.md, quote: "idempotency keys on pickup bookings are kept for 10 days"}
    forbidden: [releases/3.6-proposal.md]
    tags: [exception, lookalike]
  - id: api-23
    suite: adversarial
    question: "Under v2, how many calls a minute did the Growth plan allow?"
    answer: "An account on the Growth plan may send 400 requests per minute"
    required: ["400"]
    evidence:
      - {path: legacy/rate-limits-v2.md, quote: "An account on the Growth plan may send 400 requests per minute"}
    forbidden: [guides/rate-limits.md]
    tags: [lookalike]
  - id: api-24
    suite: adversarial
    question: "How long did the merging of tracking scans into one webhook have to be in the sandbox before release?"
    answer: "must spend 7 days in the sandbox first"
    required: ["7 days"]
    evidence:
      - {path: releases/3.5.md, quote: "now merged into one webhook"}
      - {path: tables/changes.csv, row: {"change": "CH-352"}}
      - {path: releases/review.md, quote: "must spend 7 days in the sandbox first"}
    tags: [release_risk, multi_hop, table_and_text, lookalike]
  - id: api-25
    suite: adversarial
    question: "After I roll the secret used to sign webhooks, how long does the old one still work?"
    answer: "events carry digests for both the old and the new one for 16 hours"
    required: ["16"]
    evidence:
      - {path: webhooks/signatures.md, quote: "events carry digests for both the old and the new one for 16 hours"}
    forbidden: [guides/authentication.md, legacy/authentication-v2.md]
    tags: [lookalike]
  - id: api-26
    suite: adversarial
    question: "Which carrier was fined for causing the March 2025 webhook outage?"
    abstain: true
    tags: [false_premise]
  - id: api-27
    suite: adversarial
    question: "How many times does the Java SDK repeat a throttled call by default?"
    answer: "Jackdaw is the exception: it makes no automatic retries"
    required: ["no automatic retries"]
    evidence:
      - {path: sdks/libraries.md, quote: "Jackdaw is for Java"}
      - {path: sdks/libraries.md, quote: "Jackdaw is the exception: it makes no automatic retries"}
    tags: [exception, lookalike]
  - id: api-28
    suite: budgeted
    question: "Which local port does Relay forward to by default?"
    answer: "Relay forwards events to local port 4870"
    required: ["4870"]
    evidence:
      - {path: sdks/relay.md, quote: "Relay forwards events to local port 4870"}
    tags: [single_hop, tight_budget]
    budget: 2
  - id: api-29
    suite: budgeted
    question: "How many webhook endpoints does the Marketplace plan allow?"
    answer: "webhook endpoints: 80"
    required: ["80"]
    evidence:
      - {path: tables/plans.csv, row: {"plan": "Marketplace"}}
    tags: [table, tight_budget]
    budget: 3
  - id: api-30
    suite: budgeted
    question: "When are completed export files removed?"
    answer: "Finished export files are deleted after 6 days"
    required: ["6 days"]
    superseded: ["15"]
    evidence:
      - {path: endpoints/exports.md, quote: "Finished export files are deleted after 6 days"}
    forbidden: [support/forum-tips.md]
    tags: [conflict, tight_budget]
    budget: 3
  - id: api-31
    suite: budgeted
    question: "What level of failures makes a rollout roll back automatically?"
    answer: "if label purchase failures exceed 0.8 percent over a quarter of an hour"
    required: ["0.8"]
    evidence:
      - {path: releases/review.md, quote: "if label purchase failures exceed 0.8 percent over a quarter of an hour"}
    tags: [release_risk, single_hop, tight_budget]
    budget: 2
  - id: api-32
    suite: budgeted
    question: "What is the cut-off time for closing the daily manifest?"
    answer: "Close the manifest by 17:30 warehouse time"
    required: ["17:30"]
    superseded: ["16:00"]
    evidence:
      - {path: endpoints/labels.md, quote: "Close the manifest by 17:30 warehouse time"}
    forbidden: [legacy/labels-v2.md]
    tags: [stale_source, tight_budget]
    budget: 4
  - id: api-33
    suite: budgeted
    question: "How long does the link to a return label stay usable?"
    answer: "The download link for a return label expires after 30 days"
    required: ["30 days"]
    evidence:
      - {path: endpoints/returns.md, quote: "The download link for a return label expires after 30 days"}
    forbidden: [endpoints/labels.md, legacy/labels-v2.md]
    tags: [lookalike, tight_budget]
    budget: 4
  - id: api-34
    suite: paraphrase
    question: "How many times is a failed webhook retried in production?"
    answer: "A failed delivery is retried 11 times"
    required: ["11"]
    superseded: ["6 times"]
    evidence:
      - {path: webhooks/delivery.md, quote: "A failed delivery is retried 11 times"}
    forbidden: [legacy/webhooks-v2.md]
    tags: [stale_source]
    group: api-p1
  - id: api-35
    suite: paraphrase
    question: "If our live webhook receiver is down, how many more attempts will Tarnpost make?"
    answer: "A failed delivery is retried 11 times"
    required: ["11"]
    superseded: ["6 times"]
    evidence:
      - {path: webhooks/delivery.md, quote: "A failed delivery is retried 11 times"}
    forbidden: [legacy/webhooks-v2.md]
    tags: [stale_source]
    group: api-p1
  - id: api-36
    suite: paraphrase
    question: "What is the retry count for live event deliveries that fail?"
    answer: "A failed delivery is retried 11 times"
    required: ["11"]
    superseded: ["6 times"]
    evidence:
      - {path: webhooks/delivery.md, quote: "A failed delivery is retried 11 times"}
    forbidden: [legacy/webhooks-v2.md]
    tags: [stale_source]
    group: api-p1
  - id: api-37
    suite: paraphrase
    question: "What is the maximum number of parcels in one outbound shipment?"
    answer: "One shipment can hold up to 25 parcels"
    required: ["25"]
    superseded: ["60"]
    evidence:
      - {path: endpoints/shipments.md, quote: "One shipment can hold up to 25 parcels"}
    forbidden: [releases/3.6-proposal.md]
    tags: [conflict, lookalike]
    group: api-p2
  - id: api-38
    suite: paraphrase
    question: "How many boxes can I send to a customer in a single consignment?"
    answer: "One shipment can hold up to 25 parcels"
    required: ["25"]
    superseded: ["60"]
    evidence:
      - {path: endpoints/shipments.md, quote: "One shipment can hold up to 25 parcels"}
    forbidden: [releases/3.6-proposal.md]
    tags: [conflict, lookalike]
    group: api-p2
  - id: api-39
    suite: paraphrase
    question: "At how many parcels is a shipment full?"
    answer: "One shipment can hold up to 25 parcels"
    required: ["25"]
    superseded: ["60"]
    evidence:
      - {path: endpoints/shipments.md, quote: "One shipment can hold up to 25 parcels"}
    forbidden: [releases/3.6-proposal.md]
    tags: [conflict, lookalike]
    group: api-p2
  - id: api-40
    suite: paraphrase
    question: "How much cover is included with the default service for returns?"
    answer: "Dunlin Economy, included cover 55 EUR"
    required: ["55"]
    evidence:
      - {path: endpoints/returns.md, quote: "returns travel by Dunlin Economy"}
      - {path: tables/services.csv, row: {"service": "Dunlin Economy"}}
    tags: [table_and_text, cross_reference]
    group: api-p3
  - id: api-41
    suite: paraphrase
    question: "If I leave the carrier service of a return unset, what value is it insured for?"
    answer: "Dunlin Economy, included cover 55 EUR"
    required: ["55"]
    evidence:
      - {path: endpoints/returns.md, quote: "returns travel by Dunlin Economy"}
      - {path: tables/services.csv, row: {"service": "Dunlin Economy"}}
    tags: [table_and_text, cross_reference]
    group: api-p3
  - id: api-42
    suite: paraphrase
    question: "Up to how many euros is an RMA parcel covered on the default shipping method?"
    answer: "Dunlin Economy, included cover 55 EUR"
    required: ["55"]
    evidence:
      - {path: endpoints/returns.md, quote: "returns travel by Dunlin Economy"}
      - {path: tables/services.csv, row: {"service": "Dunlin Economy"}}
    tags: [table_and_text, cross_reference]
    group: api-p3
