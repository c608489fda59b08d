# Synthetic and model-written, as is the corpus.
format_version: 1
corpus: fleet
split: dev
questions:
- id: fleet-01
  suite: smoke
  question: Who holds the spare keys for the fleet?
  answer: held by the Northgate parts store
  required: [Northgate]
  evidence:
  - {path: depots/northgate.md, quote: Spare keys for the entire fleet}
  tags: [single_hop]
- id: fleet-02
  suite: smoke
  question: How long are inspection sheets kept?
  answer: Inspection sheets are kept for 18 months
  required: ['18']
  evidence:
  - {path: maintenance/heavy-inspections.md, quote: Inspection sheets are kept}
  tags: [single_hop]
- id: fleet-03
  suite: smoke
  question: Who can release a van from quarantine?
  answer: Only the Head of Fleet Engineering
  required: [Head of Fleet Engineering]
  evidence:
  - {path: incidents/battery-damage.md, quote: can release a van from quarantine}
  tags: [single_hop]
- id: fleet-04
  suite: core
  question: How often does a Corvane D35 on ordinary work need an oil change?
  answer: every 24,000 km or twelve months, whichever comes first
  required: ['24,000']
  evidence:
  - {path: maintenance/diesel-van-servicing.md, quote: Change the engine oil and filter}
  superseded: ['30,000']
  forbidden: [archive/diesel-van-servicing-2022.md]
  tags: [stale_source]
- id: fleet-05
  suite: core
  question: How much can I spend per day on the fuel card for a van?
  answer: A van's fuel card is limited to 180 euros a day
  required: ['180']
  evidence:
  - {path: energy/fuel-cards.md, quote: limited to 180 euros}
  superseded: ['120']
  forbidden: [archive/fuel-cards-2022.md]
  tags: [stale_source]
- id: fleet-06
  suite: core
  question: Two vehicles collided, no one was injured, and ours needs towing. What severity is that?
  answer: A collision in which nobody is hurt but a vehicle has to be towed is Severity 2
  required: [Severity 2]
  evidence:
  - {path: incidents/triage.md, quote: a vehicle has to be towed}
  superseded: [Severity 3]
  forbidden: [archive/triage-2023.md]
  tags: [incident_triage, stale_source]
- id: fleet-07
  suite: core
  question: A lorry has had a rollover. Who must be alerted, and how quickly?
  answer: Operations Director within 15 minutes
  required: [Operations Director, '15']
  evidence:
  - {path: incidents/triage.md, quote: any rollover is Severity 1}
  - path: tables/escalation.csv
    row: {event: Severity 1}
  forbidden: [archive/triage-2023.md]
  tags: [incident_triage, table_and_text, multi_hop]
- id: fleet-08
  suite: core
  question: What is the attendance time of the firm that recovers our broken-down lorries?
  answer: Greyfell Heavy Haul, attendance time 95 minutes
  required: ['95']
  evidence:
  - {path: incidents/breakdowns.md, quote: Lorries and trailers are recovered by}
  - path: tables/suppliers.csv
    row: {supplier: Greyfell Heavy Haul}
  tags: [table_and_text, multi_hop, cross_reference]
- id: fleet-09
  suite: core
  question: When does our contract with the maker of the Kestrel tracking unit end?
  answer: Quillon Systems, contract ends 2027-09-30
  required: ['2027-09-30']
  evidence:
  - {path: telematics/kestrel-unit.md, quote: 'its maker, Quillon Systems'}
  - path: tables/suppliers.csv
    row: {supplier: Quillon Systems}
  tags: [table_and_text, multi_hop]
- id: fleet-10
  suite: core
  question: What does electricity cost at night at Fenwick Quay?
  answer: night price 0.21 EUR/kWh
  required: ['0.21']
  evidence:
  - path: tables/charging-tariffs.csv
    row: {depot: Fenwick Quay}
  tags: [table]
- id: fleet-11
  suite: core
  question: Which depot has the most parking bays?
  answer: Oxley Cross, 140 parking bays
  required: [Oxley Cross]
  evidence:
  - path: tables/depots.csv
    row: {depot: Oxley Cross}
  tags: [table]
- id: fleet-12
  suite: core
  question: How often is an artic due for its safety inspection?
  answer: Brannock T44 tractor, inspection interval 6 weeks
  required: [6 weeks]
  evidence:
  - path: maintenance/heavy-inspections.md
    row: {Equipment: Brannock T44 tractor}
  tags: [table, lookalike]
- id: fleet-13
  suite: core
  question: At what level does overnight charging stop at the depots?
  answer: Overnight depot charging stops at 85 percent
  required: ['85']
  evidence:
  - {path: energy/charging.md, quote: Overnight depot charging stops}
  superseded: ['95']
  forbidden: [energy/charging-proposal.md]
  tags: [conflict]
- id: fleet-14
  suite: core
  question: What time does Kestrel open on a Tuesday?
  answer: Kestrel opens its gates at 04:30 on weekdays
  required: ['04:30']
  evidence:
  - {path: depots/kestrel-park.md, quote: opens its gates}
  tags: [ambiguous_name, lookalike]
- id: fleet-15
  suite: core
  question: What is the oil change interval for a D35 that mostly delivers to quarries?
  answer: oil changed every 12,000 km
  required: ['12,000']
  evidence:
  - {path: maintenance/severe-duty.md, quote: have their oil changed every}
  forbidden: [archive/diesel-van-servicing-2022.md]
  tags: [exception, cross_reference]
- id: fleet-16
  suite: core
  question: What is the one extension to the daily driving limit, and how long does it allow?
  answer: During a declared snow emergency, driving may be extended to 10.5 hours
  required: ['10.5', snow]
  evidence:
  - {path: drivers/hours.md, quote: The only extension is the one described}
  - {path: drivers/winter.md, quote: driving may be extended}
  forbidden: [archive/hours-2023.md]
  tags: [cross_reference, exception, multi_hop]
- id: fleet-17
  suite: core
  question: Where do vehicles from the port depot go when there is an amber tide warning?
  answer: moved to the Oxley Cross overflow yard
  required: [Oxley Cross]
  evidence:
  - {path: depots/saltmarsh.md, quote: On an amber tide warning}
  tags: [single_hop]
- id: fleet-18
  suite: core
  question: An E40 hit debris and its battery may be damaged. How long must it stay outside?
  answer: parked outdoors for 72 hours
  required: [72 hours]
  evidence:
  - {path: incidents/battery-damage.md, quote: parked outdoors for}
  tags: [incident_triage, single_hop]
- id: fleet-19
  suite: core
  question: Who signs off when the police ask for dashcam video?
  answer: approved by the Data Protection Lead
  required: [Data Protection Lead]
  evidence:
  - {path: telematics/harrier-camera.md, quote: Requests from the police}
  tags: [single_hop]
- id: fleet-20
  suite: core
  question: What is the insurance excess on a van collision claim?
  abstain: true
  tags: [unanswerable]
- id: fleet-21
  suite: core
  question: How much extra are mentors paid for taking an apprentice?
  abstain: true
  tags: [unanswerable]
- id: fleet-22
  suite: adversarial
  question: A driver scraped a railway bridge. Nobody is hurt and the lorry is fit to drive. Which severity applies?
  answer: Every bridge strike is handled as Severity 1
  required: [Severity 1]
  evidence:
  - {path: incidents/bridge-strikes.md, quote: Every bridge strike is handled}
  superseded: [Severity 3]
  forbidden: [archive/triage-2023.md]
  tags: [incident_triage, exception, cross_reference]
- id: fleet-23
  suite: adversarial
  question: How long can the engine run while parked before the idling alert goes off?
  answer: An idling alert is raised after 5 minutes stationary
  required: [5 minutes]
  evidence:
  - {path: telematics/kestrel-unit.md, quote: An idling alert is raised}
  superseded: [10 minutes]
  forbidden: [drivers/canteen-tips.md]
  tags: [conflict]
- id: fleet-24
  suite: adversarial
  question: How long does it take to complete Harrier?
  answer: Harrier lasts 14 months from enrolment to the final assessment
  required: ['14']
  evidence:
  - {path: drivers/apprentices.md, quote: Harrier lasts}
  forbidden: [telematics/harrier-camera.md]
  tags: [ambiguous_name]
- id: fleet-25
  suite: adversarial
  question: What is the youngest age at which an apprentice can drive one of our vans?
  answer: from the age of 19, provided that a mentor sits beside them
  required: ['19']
  evidence:
  - {path: drivers/apprentices.md, quote: Apprentices may drive vans}
  tags: [exception, lookalike]
- id: fleet-26
  suite: adversarial
  question: How many chargers are there at the depot where Saltmarsh sends its vehicles in a flood?
  answer: Oxley Cross, 30 chargers
  required: ['30']
  evidence:
  - {path: depots/saltmarsh.md, quote: On an amber tide warning}
  - path: tables/depots.csv
    row: {depot: Oxley Cross}
  tags: [multi_hop, table_and_text, lookalike]
- id: fleet-27
  suite: adversarial
  question: How often is the timing belt replaced on the Elmora E40?
  abstain: true
  tags: [false_premise, lookalike]
- id: fleet-28
  suite: adversarial
  question: In which year did the Northgate depot close down?
  abstain: true
  tags: [false_premise]
- id: fleet-29
  suite: adversarial
  question: For how long does Harrier keep ordinary footage that is not part of a claim?
  answer: Routine footage is kept for 28 days
  required: ['28']
  evidence:
  - {path: telematics/harrier-camera.md, quote: Routine footage is kept}
  superseded: ['90']
  forbidden: [drivers/canteen-tips.md]
  tags: [conflict, ambiguous_name, lookalike]
- id: fleet-30
  suite: budgeted
  question: How soon after a wheel change do the nuts need retorquing?
  answer: retorqued after 50 km of driving
  required: ['50']
  evidence:
  - {path: maintenance/tyres.md, quote: Wheel nuts must be retorqued}
  superseded: ['100']
  forbidden: [archive/tyres-2021.md]
  tags: [tight_budget, stale_source]
  budget: 3
- id: fleet-31
  suite: budgeted
  question: Who should be alerted about a diesel spill?
  answer: Environment Officer within 20 minutes
  required: [Environment Officer]
  evidence:
  - path: tables/escalation.csv
    row: {event: Diesel spill}
  tags: [tight_budget, table, incident_triage]
  budget: 2
- id: fleet-32
  suite: budgeted
  question: How frequently does Kestrel report where a vehicle is?
  answer: every 20 seconds while the ignition is on
  required: ['20']
  evidence:
  - {path: telematics/kestrel-unit.md, quote: sends its position}
  tags: [tight_budget, ambiguous_name]
  budget: 3
- id: fleet-33
  suite: budgeted
  question: At what wind speed must empty curtain-siders stay in the yard?
  answer: when gusts exceed 80 km/h
  required: ['80']
  evidence:
  - {path: depots/saltmarsh.md, quote: Empty curtain-siders}
  tags: [tight_budget, single_hop]
  budget: 2
- id: fleet-34
  suite: budgeted
  question: What attendance time applies to the contractor that fixes faulty chargers?
  answer: Lumen Reach, attendance time 6 hours
  required: [6 hours]
  evidence:
  - {path: energy/charging.md, quote: Charger faults go to}
  - path: tables/suppliers.csv
    row: {supplier: Lumen Reach}
  tags: [tight_budget, multi_hop, table_and_text]
  budget: 4
- id: fleet-35
  suite: budgeted
  question: How long does a driver have to hand in a written report after an incident?
  answer: due within 12 hours of the incident
  required: ['12']
  evidence:
  - {path: incidents/triage.md, quote: written report is due}
  superseded: ['48']
  forbidden: [archive/triage-2023.md]
  tags: [tight_budget, stale_source, incident_triage]
  budget: 4
- id: fleet-36
  suite: paraphrase
  question: At what tread depth are van tyres replaced?
  answer: replaced when the tread is down to 3 mm
  required: [3 mm]
  evidence:
  - {path: maintenance/tyres.md, quote: Van tyres are replaced}
  superseded: [2 mm]
  forbidden: [archive/tyres-2021.md]
  tags: [stale_source, lookalike]
  group: fleet-p1
- id: fleet-37
  suite: paraphrase
  question: How worn can a van's tyres get before we fit new ones?
  answer: replaced when the tread is down to 3 mm
  required: [3 mm]
  evidence:
  - {path: maintenance/tyres.md, quote: Van tyres are replaced}
  superseded: [2 mm]
  forbidden: [archive/tyres-2021.md]
  tags: [stale_source, lookalike]
  group: fleet-p1
- id: fleet-38
  suite: paraphrase
  question: What is the minimum tread allowed on a van?
  answer: replaced when the tread is down to 3 mm
  required: [3 mm]
  evidence:
  - {path: maintenance/tyres.md, quote: Van tyres are replaced}
  superseded: [2 mm]
  forbidden: [archive/tyres-2021.md]
  tags: [stale_source, lookalike]
  group: fleet-p1
- id: fleet-39
  suite: paraphrase
  question: When must a driver take a break, and for how long?
  answer: a break of 45 minutes after 4 hours at the wheel
  required: ['45', 4 hours]
  evidence:
  - {path: drivers/hours.md, quote: Drivers must take a break}
  superseded: [30 minutes]
  forbidden: [archive/hours-2023.md]
  tags: [stale_source]
  group: fleet-p2
- id: fleet-40
  suite: paraphrase
  question: How long can I drive before I have to stop, and how long is the stop?
  answer: a break of 45 minutes after 4 hours at the wheel
  required: ['45', 4 hours]
  evidence:
  - {path: drivers/hours.md, quote: Drivers must take a break}
  superseded: [30 minutes]
  forbidden: [archive/hours-2023.md]
  tags: [stale_source]
  group: fleet-p2
- id: fleet-41
  suite: paraphrase
  question: What is the rule on breaks from driving during a shift?
  answer: a break of 45 minutes after 4 hours at the wheel
  required: ['45', 4 hours]
  evidence:
  - {path: drivers/hours.md, quote: Drivers must take a break}
  superseded: [30 minutes]
  forbidden: [archive/hours-2023.md]
  tags: [stale_source]
  group: fleet-p2
- id: fleet-42
  suite: paraphrase
  question: At what battery state of health do we open a warranty claim for an E40?
  answer: when the state of health falls below 72 percent
  required: [72 percent]
  evidence:
  - {path: maintenance/electric-van-servicing.md, quote: Open a warranty claim}
  tags: [single_hop]
  group: fleet-p3
- id: fleet-43
  suite: paraphrase
  question: How far must an electric van's battery degrade before we claim on the warranty?
  answer: when the state of health falls below 72 percent
  required: [72 percent]
  evidence:
  - {path: maintenance/electric-van-servicing.md, quote: Open a warranty claim}
  tags: [single_hop]
  group: fleet-p3
- id: fleet-44
  suite: paraphrase
  question: What capacity test result triggers a warranty claim on an Elmora battery?
  answer: when the state of health falls below 72 percent
  required: [72 percent]
  evidence:
  - {path: maintenance/electric-van-servicing.md, quote: Open a warranty claim}
  tags: [single_hop]
  group: fleet-p3
