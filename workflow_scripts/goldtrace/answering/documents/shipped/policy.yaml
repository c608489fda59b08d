# Synthetic and model-written, as is the corpus.
format_version: 1
corpus: policy
split: test
questions:
  - id: policy-01
    suite: smoke
    question: "How long before chat messages are deleted?"
    answer: "Chat messages are deleted automatically after 120 days."
    required: ["120"]
    evidence:
      - {path: retention/records-retention.md, quote: "deleted automatically after 120 days"}
    tags: [single_hop]
  - id: policy-02
    suite: smoke
    question: "What is the standard payment term for supplier invoices?"
    answer: "Our standard payment term is 40 days from a correct invoice."
    required: ["40"]
    evidence:
      - {path: procurement/purchasing.md, quote: "standard payment term is 40 days"}
    tags: [single_hop]
  - id: policy-03
    suite: smoke
    question: "What is the most valuable gift I can accept?"
    answer: "You may accept a gift worth up to 60 euros."
    required: ["60"]
    evidence:
      - {path: conduct/gifts.md, quote: "gift worth up to 60 euros"}
    tags: [single_hop]
  - id: policy-04
    suite: core
    question: "How long must a flight be before I can book business class?"
    answer: "Business class is allowed when a single flight lasts more than 9 hours."
    required: ["9"]
    evidence:
      - {path: travel/business-travel.md, quote: "more than 9 hours"}
    superseded: ["6 hours"]
    forbidden: ["travel/business-travel-2022.md"]
    tags: [stale_source]
  - id: policy-05
    suite: core
    question: "What is the deadline for putting in an expense claim?"
    answer: "within 45 days of the date of spending"
    required: ["45"]
    evidence:
      - {path: travel/expenses.md, quote: "within 45 days"}
    superseded: ["90 days", "60 days"]
    forbidden: ["travel/expenses-2023.md", "travel/sales-team-tips.md"]
    tags: [conflict, stale_source]
  - id: policy-06
    suite: core
    question: "How much paid parental leave does a secondary caregiver get?"
    answer: "The secondary caregiver receives 8 weeks at full pay"
    required: ["8"]
    evidence:
      - {path: leave/parental-leave.md, quote: "secondary caregiver receives 8 weeks"}
    superseded: ["14 weeks"]
    forbidden: ["leave/family-leave-proposal.md"]
    tags: [conflict, lookalike]
  - id: policy-07
    suite: core
    question: "What is the daily meal allowance in Osaka?"
    answer: "Daily meal allowance (euros): 61.50"
    required: ["61.50"]
    evidence:
      - {path: tables/city-bands.csv, row: {"City": "Osaka"}}
    tags: [table]
  - id: policy-08
    suite: core
    question: "How much may I spend on a hotel night in Lyon?"
    answer: "175 euros in band B"
    required: ["175"]
    evidence:
      - {path: tables/city-bands.csv, row: {"City": "Lyon"}}
      - {path: travel/business-travel.md, quote: "175 euros in band B"}
    superseded: ["130"]
    forbidden: ["travel/business-travel-2022.md"]
    tags: [table_and_text, multi_hop]
  - id: policy-09
    suite: core
    question: "How often is Corrowby Circuits audited?"
    answer: "Critical suppliers are audited on site every 12 months."
    required: ["12"]
    evidence:
      - {path: tables/suppliers.csv, row: {"Supplier": "Corrowby Circuits"}}
      - {path: procurement/supplier-onboarding.md, quote: "audited on site every 12 months"}
    tags: [table_and_text, multi_hop]
  - id: policy-10
    suite: core
    question: "Up to what amount can the Finance Director sign off consultancy?"
    answer: "Finance Director; Limit (euros): 70000"
    required: ["70000"]
    evidence:
      - {path: tables/approval-limits.csv, row: {"Approver": "Finance Director"}}
    tags: [table]
  - id: policy-11
    suite: core
    question: "Who operates the Beacon that I would call about misconduct?"
    answer: "an outside firm, Quillon Assurance"
    required: ["Quillon Assurance"]
    evidence:
      - {path: conduct/speaking-up.md, quote: "Quillon Assurance"}
    forbidden: ["procurement/supplier-onboarding.md"]
    tags: [ambiguous_name]
  - id: policy-12
    suite: core
    question: "I am employed in Jena. When do I need a sick note?"
    answer: "a doctor's certificate is required from the fourth calendar day of illness"
    required: ["fourth"]
    evidence:
      - {path: regions/germany.md, quote: "from the fourth calendar day"}
    tags: [exception, lookalike]
  - id: policy-13
    suite: core
    question: "The retention policy says deletion is suspended under a preservation notice. Who can end that suspension?"
    answer: "can be lifted only by the General Counsel, in writing"
    required: ["General Counsel"]
    evidence:
      - {path: retention/legal-hold.md, quote: "lifted only by the General Counsel"}
    tags: [cross_reference]
  - id: policy-14
    suite: core
    question: "A payroll file was emailed to someone outside the company. What severity is this incident?"
    answer: "SEV1: Restricted data has been exposed"
    required: ["SEV1"]
    evidence:
      - {path: security/classification.md, quote: "Restricted data includes payroll files"}
      - {path: security/incident-response.md, quote: "SEV1: Restricted data has been exposed"}
    forbidden: ["security/incident-response-2023.md"]
    tags: [incident_triage, multi_hop, cross_reference]
  - id: policy-15
    suite: core
    question: "An administrator account was taken over on Saturday night. Who leads the response?"
    answer: "Lead: On-call security engineer"
    required: ["On-call security engineer"]
    evidence:
      - {path: security/incident-response.md, quote: "an administrator account has been taken over"}
      - {path: tables/escalation.csv, row: {"Severity": "SEV2", "Period": "Nights and weekends"}}
    forbidden: ["security/incident-response-2023.md"]
    tags: [incident_triage, table_and_text, multi_hop]
  - id: policy-16
    suite: core
    question: "What is the minimum password length for an admin account?"
    answer: "Passwords for administrator accounts must have at least 20 characters"
    required: ["20"]
    evidence:
      - {path: security/access-control.md, quote: "at least 20 characters"}
    tags: [lookalike]
  - id: policy-17
    suite: core
    question: "A breakdown has halted the production line. How much can be spent without getting quotes?"
    answer: "the duty plant manager may spend up to 20,000 euros without quotes or a purchase order"
    required: ["20,000"]
    evidence:
      - {path: procurement/purchasing.md, quote: "may spend up to 20,000 euros"}
    tags: [exception]
  - id: policy-18
    suite: core
    question: "How long do we keep the applications of candidates we did not hire?"
    answer: "Unsuccessful job applications; Kept for: 9 months"
    required: ["9 months"]
    evidence:
      - {path: retention/records-retention.md, row: {"Record": "Unsuccessful job applications"}}
    tags: [table]
  - id: policy-19
    suite: core
    question: "What percentage of salary does the company contribute to my pension?"
    abstain: true
    tags: [unanswerable]
  - id: policy-20
    suite: core
    question: "How many days of bereavement leave do employees get?"
    abstain: true
    tags: [unanswerable, lookalike]
  - id: policy-21
    suite: core
    question: "Why was the Halifax office closed?"
    abstain: true
    tags: [false_premise]
  - id: policy-22
    suite: adversarial
    question: "The sales team says small items need no receipt. Above what amount is one really required?"
    answer: "A receipt is needed for any item above 25 euros."
    required: ["25"]
    evidence:
      - {path: travel/expenses.md, quote: "any item above 25 euros"}
    superseded: ["10 euros", "40 euros"]
    forbidden: ["travel/expenses-2023.md", "travel/sales-team-tips.md"]
    tags: [conflict, stale_source]
  - id: policy-23
    suite: adversarial
    question: "How soon does a new vendor hear back after signing up in Beacon?"
    answer: "Registration in Beacon is normally reviewed within 7 working days."
    required: ["7"]
    evidence:
      - {path: procurement/supplier-onboarding.md, quote: "reviewed within 7 working days"}
    forbidden: ["conduct/speaking-up.md"]
    tags: [ambiguous_name, lookalike]
  - id: policy-24
    suite: adversarial
    question: "An employee accuses an executive committee member of fraud. Who should the case go to?"
    answer: "the chair of the board's Audit Committee, who appoints an independent investigator"
    required: ["Audit Committee"]
    evidence:
      - {path: conduct/speaking-up.md, quote: "appoints an independent investigator"}
    tags: [incident_triage, exception]
  - id: policy-25
    suite: adversarial
    question: "I am an engineer on Halyard. How many days a year can I work from another country?"
    answer: "Engineers assigned to Project Halyard may not work abroad at all"
    required: ["Halyard"]
    evidence:
      - {path: remote/working-abroad.md, quote: "may not work abroad at all"}
    superseded: ["60"]
    forbidden: ["remote/remote-work-2021.md"]
    tags: [exception, stale_source]
  - id: policy-26
    suite: adversarial
    question: "What recurring check applies to the firm that hosts our backups?"
    answer: "Elevated suppliers complete a security questionnaire every 18 months."
    required: ["18"]
    evidence:
      - {path: tables/suppliers.csv, row: {"Supplier": "Tessaly Cloud"}}
      - {path: procurement/supplier-onboarding.md, quote: "security questionnaire every 18 months"}
    tags: [table_and_text, multi_hop]
  - id: policy-27
    suite: adversarial
    question: "How many unused vacation days can someone in Halifax roll into next year?"
    answer: "Employees in Canada may carry over up to 8 unused days"
    required: ["8"]
    evidence:
      - {path: regions/canada.md, quote: "carry over up to 8 unused days"}
    superseded: ["10"]
    forbidden: ["leave/annual-leave-2022.md"]
    tags: [exception, lookalike]
  - id: policy-28
    suite: adversarial
    question: "What is the daily meal allowance in Madrid?"
    abstain: true
    tags: [unanswerable, lookalike]
  - id: policy-29
    suite: adversarial
    question: "On which date each quarter are staff forced to change their Tallybook PIN?"
    abstain: true
    tags: [false_premise]
  - id: policy-30
    suite: budgeted
    question: "Who has to approve travel to a high-risk country?"
    answer: "written approval from the Head of Corporate Security"
    required: ["Head of Corporate Security"]
    evidence:
      - {path: travel/business-travel.md, quote: "Head of Corporate Security"}
    superseded: ["Chief Operating Officer"]
    forbidden: ["travel/business-travel-2022.md"]
    budget: 3
    tags: [tight_budget, stale_source]
  - id: policy-31
    suite: budgeted
    question: "When does the contract with Veldrane Logistics end?"
    answer: "Contract ends: 2026-05-31"
    required: ["2026-05-31"]
    evidence:
      - {path: tables/suppliers.csv, row: {"Supplier": "Veldrane Logistics"}}
    budget: 3
    tags: [tight_budget, table, ambiguous_name]
  - id: policy-32
    suite: budgeted
    question: "How often must service account secrets be rotated?"
    answer: "rotated every 180 days"
    required: ["180"]
    evidence:
      - {path: security/access-control.md, quote: "rotated every 180 days"}
    budget: 2
    tags: [tight_budget, single_hop]
  - id: policy-33
    suite: budgeted
    question: "What is the hotel cap for a stay in Brno?"
    answer: "120 euros in band C"
    required: ["120"]
    evidence:
      - {path: tables/city-bands.csv, row: {"City": "Brno"}}
      - {path: travel/business-travel.md, quote: "120 euros in band C"}
    superseded: ["130"]
    forbidden: ["travel/business-travel-2022.md"]
    budget: 4
    tags: [tight_budget, table_and_text]
  - id: policy-34
    suite: budgeted
    question: "Who decides whether we tell the regulator about a personal data breach?"
    answer: "Only the Data Protection Officer decides whether a regulator is notified"
    required: ["Data Protection Officer"]
    evidence:
      - {path: security/incident-response.md, quote: "Only the Data Protection Officer decides"}
    superseded: ["General Counsel"]
    forbidden: ["security/incident-response-2023.md"]
    budget: 4
    tags: [tight_budget, incident_triage, stale_source]
  - id: policy-35
    suite: budgeted
    question: "Whose signature is needed to buy from a sole source?"
    answer: "a sole-source waiver must be signed by the Head of Procurement"
    required: ["Head of Procurement"]
    evidence:
      - {path: procurement/purchasing.md, quote: "sole-source waiver"}
    budget: 2
    tags: [tight_budget, single_hop]
  - id: policy-36
    suite: paraphrase
    question: "How much is the home office allowance?"
    answer: "a one-off home office allowance of 650 euros"
    required: ["650"]
    evidence:
      - {path: remote/remote-work.md, quote: "allowance of 650 euros"}
    superseded: ["400"]
    forbidden: ["remote/remote-work-2021.md"]
    group: "policy-p1"
    tags: [stale_source]
  - id: policy-37
    suite: paraphrase
    question: "What will the company pay towards a desk and chair for working at home?"
    answer: "a one-off home office allowance of 650 euros"
    required: ["650"]
    evidence:
      - {path: remote/remote-work.md, quote: "allowance of 650 euros"}
    superseded: ["400"]
    forbidden: ["remote/remote-work-2021.md"]
    group: "policy-p1"
    tags: [stale_source]
  - id: policy-38
    suite: paraphrase
    question: "How big is the one-time WFH furniture budget?"
    answer: "a one-off home office allowance of 650 euros"
    required: ["650"]
    evidence:
      - {path: remote/remote-work.md, quote: "allowance of 650 euros"}
    superseded: ["400"]
    forbidden: ["remote/remote-work-2021.md"]
    group: "policy-p1"
    tags: [stale_source]
  - id: policy-39
    suite: paraphrase
    question: "How quickly must a suspected security incident be reported?"
    answer: "to the Security Operations desk within 2 hours of noticing it"
    required: ["2 hours"]
    evidence:
      - {path: security/incident-response.md, quote: "within 2 hours of noticing it"}
    superseded: ["24 hours"]
    forbidden: ["security/incident-response-2023.md"]
    group: "policy-p2"
    tags: [incident_triage, stale_source]
  - id: policy-40
    suite: paraphrase
    question: "I think my laptop has been hacked. How long do I have to report it?"
    answer: "to the Security Operations desk within 2 hours of noticing it"
    required: ["2 hours"]
    evidence:
      - {path: security/incident-response.md, quote: "within 2 hours of noticing it"}
    superseded: ["24 hours"]
    forbidden: ["security/incident-response-2023.md"]
    group: "policy-p2"
    tags: [incident_triage, stale_source]
  - id: policy-41
    suite: paraphrase
    question: "What is the time limit for telling the SOC about a possible incident?"
    answer: "to the Security Operations desk within 2 hours of noticing it"
    required: ["2 hours"]
    evidence:
      - {path: security/incident-response.md, quote: "within 2 hours of noticing it"}
    superseded: ["24 hours"]
    forbidden: ["security/incident-response-2023.md"]
    group: "policy-p2"
    tags: [incident_triage, stale_source]
  - id: policy-42
    suite: paraphrase
    question: "How many days of annual leave do full-time employees in Germany get?"
    answer: "Full-time employees in Germany receive 30 days of paid annual leave."
    required: ["30"]
    evidence:
      - {path: regions/germany.md, quote: "receive 30 days of paid annual leave"}
    superseded: ["24"]
    forbidden: ["leave/annual-leave-2022.md"]
    group: "policy-p3"
    tags: [exception, lookalike]
  - id: policy-43
    suite: paraphrase
    question: "What is the yearly holiday entitlement for full-time staff at the Jena site?"
    answer: "Full-time employees in Germany receive 30 days of paid annual leave."
    required: ["30"]
    evidence:
      - {path: regions/germany.md, quote: "receive 30 days of paid annual leave"}
    superseded: ["24"]
    forbidden: ["leave/annual-leave-2022.md"]
    group: "policy-p3"
    tags: [exception, lookalike]
  - id: policy-44
    suite: paraphrase
    question: "How much PTO does a full-timer at Harrowmere GmbH have?"
    answer: "Full-time employees in Germany receive 30 days of paid annual leave."
    required: ["30"]
    evidence:
      - {path: regions/germany.md, quote: "receive 30 days of paid annual leave"}
    superseded: ["24"]
    forbidden: ["leave/annual-leave-2022.md"]
    group: "policy-p3"
    tags: [exception, lookalike]
